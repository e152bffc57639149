//! Draws the panel over the lower part of the grid.

use bevy::prelude::*;
use glyphstage_cells::{Canvas, Cell, CellColor, CellStyle, Layer, Modifier, Painter, StyledText};
use glyphstage_core::{CellPoint, Clock, Placements, Roster, View, WorldPoint};
use glyphstage_replay::Rewind;

use crate::pages::{Link, Page, Row};
use crate::{Inspector, Panel, Prompt};

const LAYER: Layer = Layer::new("inspector", i32::MAX);
const SURFACE: CellColor = CellColor::Rgb([0x14, 0x16, 0x1E]);
const BAR: CellColor = CellColor::Rgb([0x2C, 0x32, 0x44]);
const TEXT: CellColor = CellColor::Rgb([0xE0, 0xE4, 0xEC]);
const MUTED: CellColor = CellColor::Rgb([0x94, 0xA0, 0xB4]);
const ACCENT: CellColor = CellColor::Rgb([0xFF, 0xD0, 0x70]);
const HELP: &str = "←→ step  [] second  Space run  Tab page  / search  : line  z size  Esc close";
/// The most rows that the row under the cursor, or a message, wraps to.
const MAX_WRAPPED: usize = 4;

fn styled(text: &str, foreground: CellColor, background: CellColor) -> StyledText {
    let mut text = StyledText::plain(&text.replace('\n', "⏎"));
    for cell in text.cells_mut() {
        cell.style = CellStyle::colored(foreground).on(background);
    }
    text
}

/// The panel leaves the middle of the grid free, where the player mostly is.
pub(crate) fn top_row(panel: &Panel, grid: UVec2) -> i32 {
    if panel.is_tall {
        0
    } else {
        grid.y as i32 / 2 + 1
    }
}

fn footer(panel: &Panel, width: u16) -> StyledText {
    let (text, color) = match panel.prompt {
        Some(Prompt::Search) => (format!("/{}▏", panel.search), TEXT),
        Some(Prompt::Line) => (format!(":{}▏", panel.line), TEXT),
        None if panel.message.is_empty() => (HELP.to_owned(), MUTED),
        None => (panel.message.clone(), ACCENT),
    };
    let wrapped = styled(&text, color, BAR).wrapped(width);
    let skipped = panel
        .prompt
        .map_or(0, |_| wrapped.rows().count().saturating_sub(MAX_WRAPPED));
    StyledText::from_rows(
        wrapped
            .rows()
            .skip(skipped)
            .take(MAX_WRAPPED)
            .map(<[_]>::to_vec),
    )
}

/// A row with its note at the right. Under the cursor it wraps, and otherwise it is cut.
fn lines_of(row: &Row, has_cursor: bool, width: u16) -> Vec<Vec<Cell>> {
    let background = if has_cursor { BAR } else { SURFACE };
    let cells = |text: &str, color| {
        styled(text, color, background)
            .rows()
            .flatten()
            .copied()
            .collect::<Vec<_>>()
    };
    let mut line = cells(
        &format!("{} {}", if has_cursor { ">" } else { " " }, row.text),
        TEXT,
    );
    let columns = |cells: &[Cell]| cells.iter().map(Cell::width).sum::<usize>();
    let mut note = cells(&row.note, MUTED);
    let width = usize::from(width);
    if !has_cursor {
        // A path's end says the most.
        note.drain(..note.len().saturating_sub(width * 2 / 5));
        let room = width.saturating_sub(columns(&note) + 2);
        if columns(&line) > room {
            line.truncate(room.saturating_sub(1));
            while columns(&line) >= room && line.pop().is_some() {}
            line.extend(cells("…", MUTED));
        }
    }
    let gap = width
        .saturating_sub(columns(&line) + columns(&note) + 1)
        .max(1);
    line.extend(cells(&" ".repeat(gap), TEXT).into_iter().chain(note));
    let wrapped = StyledText::from_rows([line]).wrapped(width as u16);
    let mut lines: Vec<_> = wrapped.rows().map(<[_]>::to_vec).collect();
    // The last line has the note.
    lines.drain(lines.len().min(MAX_WRAPPED) - 1..lines.len() - 1);
    lines
}

/// The lines between the header and the footer, each with the index of its row.
fn body(panel: &Panel, grid: UVec2) -> Vec<(usize, Vec<Cell>)> {
    let width = grid.x as u16;
    let room =
        (grid.y as i32 - top_row(panel, grid) - 1 - footer(panel, width).size().y).max(1) as usize;
    let own = panel
        .rows
        .get(panel.cursor)
        .map_or(1, |row| lines_of(row, true, width).len());
    let before = room.saturating_sub(own);
    let first = panel
        .cursor
        .saturating_sub(before / 2)
        .min(panel.rows.len().saturating_sub(before + 1));
    let rows = panel.rows.iter().enumerate().skip(first);
    let lines = rows.flat_map(|(index, row)| {
        lines_of(row, index == panel.cursor, width)
            .into_iter()
            .map(move |line| (index, line))
    });
    lines.take(room).collect()
}

/// The index of the row that shows on a row of the grid.
pub(crate) fn row_at(panel: &Panel, grid: UVec2, y: i32) -> Option<usize> {
    let line = usize::try_from(y - top_row(panel, grid) - 1).ok()?;
    body(panel, grid).get(line).map(|&(index, _)| index)
}

fn draw_header(painter: &mut Painter, panel: &Panel, status: &str, (top, width): (i32, i32)) {
    let mut at = ivec2(0, top);
    let status = styled(status, TEXT, BAR);
    let all_tabs: usize = Page::ALL
        .iter()
        .map(|page| format!(" {page:?} ").len())
        .sum();
    let has_room = all_tabs as i32 + status.size().x <= width;
    for page in Page::ALL
        .into_iter()
        .filter(|&page| has_room || page == panel.page)
    {
        let mut tab = styled(
            &format!(" {page:?} "),
            if page == panel.page { ACCENT } else { MUTED },
            BAR,
        );
        if page == panel.page {
            tab.cells_mut()
                .for_each(|cell| cell.style.modifiers = Modifier::REVERSED);
        }
        painter.print(CellPoint(at), &tab);
        at.x += tab.size().x;
    }
    painter.print(CellPoint(ivec2(width - status.size().x, top)), &status);
}

pub(crate) fn draw(
    (inspector, rewind, clock, view, roster): (
        Res<Inspector>,
        Res<Rewind>,
        Res<Clock>,
        Res<View>,
        Res<Roster>,
    ),
    placements: Placements,
    mut canvas: ResMut<Canvas>,
) {
    let Some(panel) = &inspector.panel else {
        return;
    };
    let grid = canvas.size();
    let (top, size) = (top_row(panel, grid), grid.as_ivec2());
    if let Some(images) = canvas.images_mut() {
        images.retain(|image| image.cells.max.y <= top);
    }
    let mut painter = canvas.layer(LAYER);
    let pointed = match panel
        .rows
        .get(panel.cursor)
        .and_then(|row| row.link.as_ref())
    {
        Some(&Link::Actor(key)) => Some(key),
        _ => None,
    };
    let actor = panel.actor.or(pointed).and_then(|key| roster.entity(key));
    if let Some((pose, _)) = actor.and_then(|actor| placements.drawn(actor)) {
        let cell = *view.world_to_cell(WorldPoint(pose.translation));
        for (columns, mark) in [(-3, "▶"), (2, "◀")] {
            let at = CellPoint(cell.saturating_add(ivec2(columns, 0)));
            painter.put_see_through(at, Cell::new(mark, CellStyle::colored(ACCENT)));
        }
    }

    let footer = footer(panel, grid.x as u16);
    let bottom = size.y - footer.size().y;
    for (from, to, color) in [(top, size.y, BAR), (top + 1, bottom, SURFACE)] {
        painter.fill(
            IRect::new(0, from, size.x, to),
            Cell::new(" ", CellStyle::default().on(color)),
        );
    }
    let state = match rewind.range().end() - rewind.position() {
        _ if panel.is_running => "running".to_owned(),
        0 => "stopped".to_owned(),
        ticks => format!("{ticks} back"),
    };
    draw_header(
        &mut painter,
        panel,
        &format!(" tick {}, {state} ", clock.tick()),
        (top, size.x),
    );
    if panel.rows.is_empty() {
        let text = if panel.search.is_empty() {
            panel.page.when_empty()
        } else {
            "Nothing matches."
        };
        painter.print(CellPoint(ivec2(2, top + 1)), &styled(text, MUTED, SURFACE));
    }
    let lines = StyledText::from_rows(body(panel, grid).into_iter().map(|(_, line)| line));
    painter.print(CellPoint(ivec2(0, top + 1)), &lines);
    painter.print(CellPoint(ivec2(0, bottom)), &footer);
}

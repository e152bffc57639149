//! Turns the difference between two frames into escape sequences.

use bevy::prelude::*;
use glyphstage_cells::{Cell, CellColor, Screen};

use crate::escapes::EscapeWriter;
use crate::palette::{ColorReducer, Palette};

/// The furthest vertical scroll that the encoder looks for, in rows.
const MAX_SCROLL: i32 = 8;
/// How many cells of each row are compared to detect a scroll.
const SAMPLED_COLUMNS: usize = 12;

/// Where the grid's top left is when it is centred. A grid that is too large is cropped.
pub(crate) fn margin(terminal: UVec2, grid: UVec2) -> IVec2 {
    (terminal.as_ivec2() - grid.as_ivec2()) / 2
}

fn blank() -> Cell {
    let mut cell = Cell::default();
    cell.style.background = Some(CellColor::Default);
    cell
}

/// The cells of the part of a terminal that the grid covers.
#[derive(Default)]
struct FrameBuffer {
    terminal: UVec2,
    corner: UVec2,
    size: UVec2,
    cells: Vec<Cell>,
}

impl FrameBuffer {
    /// Fills the buffer from `screen`. A wide grapheme that the terminal's edge cuts becomes a
    /// blank.
    fn lay_out(&mut self, screen: &Screen, terminal: UVec2) {
        let margin = margin(terminal, screen.size());
        let cropped = (-margin).max(IVec2::ZERO).as_uvec2();
        self.terminal = terminal;
        self.corner = margin.max(IVec2::ZERO).as_uvec2();
        self.size = screen.size().min(terminal);
        self.cells.clear();
        let blank = blank();
        let columns = self.size.x;
        for row in 0..self.size.y {
            self.cells.extend((0..columns).map(|column| {
                let is_whole = |cell: &&Cell| match cell.width() {
                    0 => column > 0,
                    width => column + width as u32 <= columns,
                };
                let cell = screen.cell(cropped + uvec2(column, row));
                *cell.filter(is_whole).unwrap_or(&blank)
            }));
        }
    }

    fn is_laid_out_like(&self, other: &Self) -> bool {
        (self.terminal, self.size) == (other.terminal, other.size)
    }

    fn row(&self, row: i32) -> Option<&[Cell]> {
        let columns = self.size.x as usize;
        let start = usize::try_from(row).ok()? * columns;
        self.cells.get(start..start + columns)
    }

    /// How many of a sample of cells would be left to draw, had `shown` first moved up by
    /// `distance`. Counting stops once it reaches `enough`.
    fn sampled_changes(&self, shown: &Self, distance: i32, enough: usize) -> usize {
        let stride = (self.size.x as usize).div_ceil(SAMPLED_COLUMNS).max(1);
        let blank = blank();
        let mut changes = 0;
        for row in 0..self.size.y as i32 {
            let (new, old) = (self.row(row).unwrap_or_default(), shown.row(row + distance));
            let differs = |&column: &usize| new[column] != *old.map_or(&blank, |old| &old[column]);
            // Each row starts at another column, so that the sample covers every column.
            let columns = (row as usize % stride..new.len()).step_by(stride);
            changes += columns.filter(differs).count();
            if changes >= enough {
                break;
            }
        }
        changes
    }

    /// The scroll that leaves the least to draw, if any more than halves the drawing.
    fn best_scroll(&self, shown: &Self) -> Option<i32> {
        let unmoved = self.sampled_changes(shown, 0, usize::MAX);
        if unmoved < SAMPLED_COLUMNS {
            return None;
        }
        let mut best = None;
        let mut fewest = unmoved / 2;
        for distance in (1..=MAX_SCROLL.min(self.size.y as i32 - 1)).flat_map(|up| [up, -up]) {
            let changes = self.sampled_changes(shown, distance, fewest);
            if changes < fewest {
                best = Some(distance);
                fewest = changes;
            }
        }
        best
    }

    fn scroll(&mut self, distance: i32) {
        let moved = distance.unsigned_abs() as usize * self.size.x as usize;
        let kept = self.cells.len() - moved;
        if distance > 0 {
            self.cells.copy_within(moved.., 0);
            self.cells[kept..].fill(blank());
        } else {
            self.cells.copy_within(..kept, moved);
            self.cells[..moved].fill(blank());
        }
    }
}

/// Works out what to send to a terminal to show each frame, writing only what has changed.
///
/// The terminal renderer has an encoder. Use your own to show a game on another stream, such as an
/// SSH session. The terminal at the other end must have line wrapping off.
pub struct FrameEncoder {
    reducer: ColorReducer,
    escapes: EscapeWriter,
    /// What the terminal shows now, or `None` if that is unknown.
    shown: Option<FrameBuffer>,
    /// The frame before that, whose allocation the next frame reuses.
    spare: FrameBuffer,
}

impl FrameEncoder {
    /// An encoder for a terminal with these colours.
    pub fn new(palette: Palette) -> Self {
        Self {
            reducer: ColorReducer::new(palette),
            escapes: EscapeWriter::default(),
            shown: None,
            spare: FrameBuffer::default(),
        }
    }

    /// Makes the next frame start from a cleared screen.
    #[doc(alias("reset", "invalidate"))]
    pub fn forget(&mut self) {
        self.shown = None;
    }

    /// The bytes that show `screen` in the middle of a terminal of these columns and rows.
    pub fn encode(&mut self, screen: &Screen, terminal: UVec2) -> &[u8] {
        let mut buffer = std::mem::take(&mut self.spare);
        buffer.lay_out(screen, terminal);
        self.escapes.begin();
        let shown = self.shown.take();
        let mut shown = shown
            .filter(|shown| shown.is_laid_out_like(&buffer))
            .unwrap_or_else(|| {
                self.escapes.clear();
                FrameBuffer {
                    cells: vec![blank(); buffer.cells.len()],
                    ..buffer
                }
            });
        if let Some(distance) = buffer.best_scroll(&shown) {
            self.escapes
                .scroll(buffer.corner.y..buffer.corner.y + buffer.size.y, distance);
            shown.scroll(distance);
        }
        for row in 0..buffer.size.y as i32 {
            let [new, old] = [&buffer, &shown].map(|buffer| buffer.row(row).unwrap_or_default());
            for (column, (new, old)) in (0..).zip(new.iter().zip(old)) {
                if new != old && new.width() > 0 {
                    let at = buffer.corner + uvec2(column, row as u32);
                    self.escapes.draw(at, new, self.reducer.reduce(new));
                }
            }
        }
        self.shown = Some(buffer);
        self.spare = shown;
        self.escapes.finish()
    }
}

#[cfg(test)]
mod tests {
    use glyphstage_cells::{Canvas, CellsPlugin, Compose, Layer, Modifier, StyledText, compose};
    use glyphstage_core::{CellPoint, Random, View};
    use rand::RngExt;

    use super::*;

    const GRID: UVec2 = uvec2(40, 20);
    const PIECES: [&str; 6] = [
        "a",
        "<fg=bright-red>b</>",
        "<fg=red>界</>",
        "<bg=#102030;options=bold>x y</>",
        "<fg=#ff0080;options=underline>e\u{301}</>",
        "\x1b[48;5;100m ",
    ];

    /// The first row of the ground that shows.
    #[derive(Resource, Default)]
    struct Top(i32);

    fn scribble(mut canvas: ResMut<Canvas>, mut random: ResMut<Random>, top: Res<Top>) {
        for row in 0..GRID.y as i32 {
            let mut ground = Random::new((row + top.0) as u64);
            let ground = ground.stream("ground");
            let text: String = (0..30).map(|_| PIECES[ground.random_range(0..5)]).collect();
            let at = CellPoint(ivec2(0, row));
            canvas
                .layer(Layer::TERRAIN)
                .print(at, &StyledText::parse(&text));
        }
        let random = random.stream("scribbles");
        for _ in 0..6 {
            let text = StyledText::parse(PIECES[random.random_range(0..PIECES.len())]);
            let at = ivec2(random.random_range(-1..40), random.random_range(0..20));
            canvas.layer(Layer::UI).print(CellPoint(at), &text);
        }
    }

    fn panned_screens() -> impl FnMut(i32) -> Screen {
        let mut app = App::new();
        app.add_plugins(CellsPlugin)
            .init_resource::<Top>()
            .add_systems(Compose, scribble);
        app.world_mut().resource_mut::<View>().grid = GRID;
        move |rows| {
            app.world_mut().resource_mut::<Top>().0 += rows;
            compose(app.world_mut()).flatten()
        }
    }

    fn emulated(color: CellColor) -> vt100::Color {
        match color {
            CellColor::Default => vt100::Color::Default,
            CellColor::Indexed(index) => vt100::Color::Idx(index),
            CellColor::Rgb([red, green, blue]) => vt100::Color::Rgb(red, green, blue),
        }
    }

    fn assert_shows(emulator: &vt100::Screen, screen: &Screen, terminal: UVec2) {
        for at in (0..terminal.y).flat_map(|y| (0..terminal.x).map(move |x| uvec2(x, y))) {
            let on_grid = (at.as_ivec2() - margin(terminal, GRID)).try_into().ok();
            let wanted = on_grid.and_then(|on_grid| screen.cell(on_grid));
            let wanted = wanted.filter(|cell| at.x + cell.width() as u32 <= terminal.x);
            let wanted = wanted.copied().unwrap_or_default();
            let shown = emulator.cell(at.y as u16, at.x as u16).unwrap();
            assert_eq!(shown.contents().trim(), wanted.symbol().trim(), "at {at}");
            if wanted.width() > 0 {
                let style = wanted.style;
                assert_eq!(shown.fgcolor(), emulated(style.foreground));
                assert_eq!(
                    shown.bgcolor(),
                    emulated(style.background.unwrap_or_default())
                );
                assert_eq!(shown.bold(), style.modifiers.contains(Modifier::BOLD));
                assert_eq!(
                    shown.underline(),
                    style.modifiers.contains(Modifier::UNDERLINED)
                );
            }
        }
    }

    #[test]
    fn an_emulator_ends_up_showing_each_frame_and_a_repeat_costs_nothing() {
        let (mut pan, mut random) = (panned_screens(), Random::new(4));
        // With margins, exact, and cropped.
        for terminal in [uvec2(47, 25), GRID, uvec2(31, 13)] {
            let [columns, rows] = terminal.to_array().map(|n| (n as u16).try_into().unwrap());
            let mut emulator = vt100::Parser::new(rows, columns, 0);
            let mut encoder = FrameEncoder::new(Palette::Rgb);
            for _ in 0..100 {
                let screen = pan(random.stream("pans").random_range(-10..=10));
                emulator.process(encoder.encode(&screen, terminal));
                assert_shows(emulator.screen(), &screen, terminal);
                assert_eq!(encoder.encode(&screen, terminal), b"");
            }
        }
    }

    #[test]
    fn a_vertical_pan_scrolls_in_one_synchronised_update() {
        let (mut pan, mut encoder) = (panned_screens(), FrameEncoder::new(Palette::Rgb));
        let whole = encoder.encode(&pan(0), GRID).len();
        for rows in [1, -1, 2] {
            let bytes = encoder.encode(&pan(rows), GRID);
            assert!(bytes.starts_with(b"\x1b[?2026h") && bytes.ends_with(b"\x1b[?2026l"));
            assert!(bytes.len() < whole / 4, "{} of {whole}", bytes.len());
        }
    }
}

//! A list or a table whose rows come from the game's data.

use std::ops::Range;

use bevy::prelude::*;
use glyphstage_cells::StyledText;
use glyphstage_core::Value;
use glyphstage_schema::Kinds;
use glyphstage_text::LiveText;
use serde::{Deserialize, Serialize};

use super::{move_cursor, paint_item};
use crate::paint_context::{GUTTER, PaintContext, cells_width, first_row};
use crate::widget::{EventContext, IntrinsicSize, Response, TextMeasurer, Widget, WidgetInput};
use crate::{Scroll, UiValue};

/// The columns between two of the table's.
const GAP: i32 = 2;
/// How many rows decide the widths: at the top, and on each side of the cursor.
const SAMPLE: usize = 24;

/// A row for each item of an expression, with a cursor. `confirm` or a click commits one.
///
/// Its templates and conditions can name the row's `item` and its `index` among all the items. Only
/// the rows in view and near the cursor are worked out, unless it has a filter.
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Scroll)]
#[doc(alias = "Table", alias = "DataGrid")]
pub struct List {
    /// An expression for a list, a `#tag`, or a record, whose names are then the items.
    pub items: String,
    /// A template for each column: by default one, with the item.
    pub columns: Vec<String>,
    /// A template over each column.
    pub headers: Vec<String>,
    /// An expression without which a row is left out.
    pub filter: Option<String>,
    /// An expression without which a row is greyed out, and cannot be chosen.
    pub enabled: Option<String>,
    /// A template that shows when there are no rows.
    pub empty: String,
    /// The row that the cursor is on, among those that show.
    pub selected: usize,
    /// The count of rows and the width of each column, as last measured.
    #[serde(skip)]
    #[reflect(ignore, clone)]
    measured: (usize, Vec<i32>),
    /// The item under the cursor then. A rule cannot work it out, since it holds the variables.
    #[serde(skip)]
    #[reflect(ignore, clone)]
    pub(crate) shown_item: Value,
}

impl Default for List {
    fn default() -> Self {
        Self::new("[]", ["{item}"])
    }
}

/// A list's rows as the world is now.
struct Rows {
    items: Value,
    /// The indices of the items that the filter lets through, if there is one.
    kept: Option<Vec<usize>>,
}

impl Rows {
    fn count(&self) -> usize {
        self.kept
            .as_ref()
            .map_or(self.items.as_list().unwrap_or_default().len(), Vec::len)
    }

    /// A row's item and index.
    fn get(&self, row: usize) -> Option<[Value; 2]> {
        let index = self
            .kept
            .as_ref()
            .map_or(Some(row), |kept| kept.get(row).copied())?;
        Some([
            self.items.as_list()?.get(index)?.clone(),
            Value::Whole(index as i64),
        ])
    }
}

impl List {
    /// The items of an expression, with a template for each column.
    pub fn new(
        items: impl Into<String>,
        columns: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self {
            items: items.into(),
            columns: columns.into_iter().map(Into::into).collect(),
            headers: Vec::new(),
            filter: None,
            enabled: None,
            empty: String::new(),
            selected: 0,
            measured: default(),
            shown_item: default(),
        }
    }

    /// The item under the cursor of this entity's list, unless that has no rows.
    pub fn chosen(world: &World, entity: Entity) -> Option<Value> {
        let list = world.get::<Self>(entity)?;
        let rows = list.rows(LiveText::of(world).on(entity));
        rows.get(list.selected.min(rows.count().checked_sub(1)?))
            .map(|[item, _]| item)
    }

    /// Whether this entity is a list whose cursor is on a row that cannot be chosen.
    pub(crate) fn refuses(world: &World, entity: Entity) -> bool {
        let texts = LiveText::of(world).on(entity);
        world.get::<Self>(entity).is_some_and(|list| {
            list.rows(texts)
                .get(list.selected)
                .is_none_or(|row| !list.is_enabled(texts, &row))
        })
    }

    fn rows(&self, texts: LiveText) -> Rows {
        // A variable that was never set is 0, and as good as empty.
        let items = match texts.value(&self.items, Kinds::LIST | Kinds::RECORD | Kinds::NUMBER) {
            Some(Value::Record(record)) => Value::list(record.iter().map(|(name, _)| name.clone())),
            items => items.unwrap_or_default(),
        };
        let mut rows = Rows { items, kept: None };
        if let Some(filter) = &self.filter {
            let passes = |&index: &usize| {
                rows.get(index)
                    .and_then(|row| texts.in_row(&row).is_true(filter))
                    == Some(true)
            };
            rows.kept = Some((0..rows.count()).filter(passes).collect());
        }
        rows
    }

    fn is_enabled(&self, texts: LiveText, row: &[Value; 2]) -> bool {
        self.enabled
            .as_ref()
            .is_none_or(|it| texts.in_row(row).is_true(it) == Some(true))
    }

    fn cells(&self, texts: LiveText, row: &[Value; 2]) -> Vec<StyledText> {
        self.columns
            .iter()
            .map(|it| texts.in_row(row).resolve(it))
            .collect()
    }

    fn header_rows(&self) -> usize {
        (!self.headers.is_empty()).into()
    }

    fn near_cursor(&self) -> Range<usize> {
        self.selected.saturating_sub(SAMPLE)..self.selected.saturating_add(SAMPLE)
    }

    /// The words of each row near the cursor, whether the cursor is on it, and whether it is enabled.
    pub(crate) fn describe(&self, texts: LiveText) -> Vec<(usize, String, bool)> {
        let rows = self.rows(texts);
        let describe = |index| {
            let row = rows.get(index)?;
            let words: Vec<_> = self
                .cells(texts, &row)
                .iter()
                .map(StyledText::to_plain)
                .collect();
            Some((index, words.join(", "), self.is_enabled(texts, &row)))
        };
        self.near_cursor().map_while(describe).collect()
    }
}

fn widen(widths: &mut Vec<i32>, cells: &[StyledText]) {
    widths.resize(widths.len().max(cells.len()), 0);
    for (width, cell) in widths.iter_mut().zip(cells) {
        *width = cells_width(first_row(cell)).max(*width);
    }
}

fn paint_cells(
    context: &mut PaintContext,
    row: i32,
    (cells, widths): (&[StyledText], &[i32]),
    has_cursor: bool,
) {
    paint_item(context, row, "", has_cursor);
    let style = if has_cursor {
        context.control_style()
    } else {
        context.text_style()
    };
    let mut column = GUTTER;
    for (cell, width) in cells.iter().zip(widths) {
        context.print_cells(
            ivec2(column, row),
            first_row(cell),
            style,
            context.size().x - column,
        );
        column += width + GAP;
    }
}

impl Widget for List {
    fn measure(&mut self, texts: &mut TextMeasurer) -> IntrinsicSize {
        let live = texts.volatile();
        if !live.is_hidden() {
            let (rows, mut widths) = (self.rows(live), Vec::new());
            self.selected = self.selected.min(rows.count().saturating_sub(1));
            widen(
                &mut widths,
                &self
                    .headers
                    .iter()
                    .map(|it| live.resolve(it))
                    .collect::<Vec<_>>(),
            );
            let near = self.near_cursor();
            for row in (0..SAMPLE.min(near.start))
                .chain(near)
                .map_while(|row| rows.get(row))
            {
                widen(&mut widths, &self.cells(live, &row));
            }
            self.measured = (rows.count(), widths);
            self.shown_item = rows
                .get(self.selected)
                .map(|[item, _]| item)
                .unwrap_or_default();
        }
        let (count, widths) = &self.measured;
        let width = widths.iter().map(|width| width + GAP).sum::<i32>() - GAP;
        let mut intrinsic =
            IntrinsicSize::of_control("", width.max(texts.width(&self.empty)) + 1, texts);
        intrinsic.size.y = (self.header_rows() + count.max(&1)) as i32;
        intrinsic
    }

    fn paint(&self, context: &mut PaintContext) {
        let (texts, visible, top) = (
            context.texts,
            context.visible_rows(),
            self.header_rows() as i32,
        );
        let (rows, mut widths) = (self.rows(texts), self.measured.1.clone());
        let work_out = |line: i32| {
            let row = rows.get(usize::try_from(line - top).ok()?)?;
            Some((line, self.cells(texts, &row), self.is_enabled(texts, &row)))
        };
        let shown: Vec<_> = visible.clone().filter_map(work_out).collect();
        for (_, cells, _) in &shown {
            widen(&mut widths, cells);
        }
        let is_disabled = context.interaction.is_disabled;
        for (line, cells, is_enabled) in &shown {
            context.interaction.is_disabled = is_disabled || !is_enabled;
            paint_cells(
                context,
                *line,
                (cells, &widths),
                (line - top) as usize == self.selected,
            );
        }
        // What is no row is in the muted colour, and the headers stay in view.
        context.interaction.is_disabled = true;
        if rows.count() == 0 {
            paint_cells(context, top, (&[texts.resolve(&self.empty)], &[0]), false);
        }
        if top > 0 {
            let headers: Vec<_> = self.headers.iter().map(|it| texts.resolve(it)).collect();
            paint_cells(context, visible.start, (&headers, &widths), false);
        }
    }

    fn value(&self) -> UiValue {
        UiValue::Index(self.selected)
    }

    fn handle(&mut self, input: WidgetInput, context: &mut EventContext) -> Response {
        let (count, top) = (self.measured.0, self.header_rows() as i32);
        match input {
            WidgetInput::Confirm => Response::Commit,
            WidgetInput::Click(at) if (0..count as i32).contains(&(at.y - top)) => {
                self.selected = (at.y - top) as usize;
                Response::Commit
            }
            _ => {
                let Some(next) = move_cursor(
                    self.selected,
                    count,
                    input,
                    (context.page - top).max(1),
                    true,
                ) else {
                    return Response::Ignored;
                };
                // Going up, the row above comes into view too, for the headers to cover.
                context.reveal = Some(next as i32 + if next < self.selected { 0 } else { top });
                self.selected = next;
                Response::Handled
            }
        }
    }
}

//! A list to choose from.

use bevy::prelude::*;
use glyphstage_cells::Cell;
use serde::{Deserialize, Serialize};

use crate::paint_context::{GUTTER, PaintContext, first_row};
use crate::widget::{EventContext, IntrinsicSize, Response, TextMeasurer, Widget, WidgetInput};
use crate::{Scroll, UiValue, scrolling};

/// Items of markup, one to a row, with a cursor. `confirm` or a click commits one.
///
/// Only the rows in view are drawn, so the list can be of any length.
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Scroll)]
#[doc(alias = "ListBox")]
pub struct MenuList {
    items: Vec<String>,
    /// The index of the item that the cursor is on.
    pub selected: usize,
    /// Whether the cursor wraps at the ends, as by default, or moves on to the next control.
    pub looping: bool,
    /// The widest item's width, so that moving the cursor need not measure them all.
    #[serde(skip)]
    widest: Option<i32>,
    /// The last position of the cursor that was scrolled into view.
    #[serde(skip)]
    pub(super) revealed: usize,
    #[serde(skip)]
    pub(super) is_popup: bool,
}

impl Default for MenuList {
    fn default() -> Self {
        Self::new([""; 0])
    }
}

impl MenuList {
    /// A list with the cursor on its first item.
    pub fn new(items: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            items: items.into_iter().map(Into::into).collect(),
            selected: 0,
            looping: true,
            widest: None,
            revealed: 0,
            is_popup: false,
        }
    }

    /// The list's items.
    pub fn items(&self) -> &[String] {
        &self.items
    }

    /// The list's items, to change.
    pub fn items_mut(&mut self) -> &mut Vec<String> {
        self.widest = None;
        &mut self.items
    }
}

/// Scrolls to each cursor that has moved, once its list has been laid out.
pub(crate) fn reveal_cursors(
    mut lists: Query<(Entity, &mut MenuList), Changed<MenuList>>,
    mut commands: Commands,
) {
    for (entity, mut list) in &mut lists {
        if list.revealed != list.selected {
            let row = list.selected;
            list.bypass_change_detection().revealed = row;
            commands.queue(move |world: &mut World| {
                scrolling::reveal_row(world, entity, row as i32);
            });
        }
    }
}

/// The row that an input moves a cursor to, among `count` rows. Returns `None` if the input is not
/// a move that the list can make.
pub(crate) fn move_cursor(
    cursor: usize,
    count: usize,
    input: WidgetInput,
    page: i32,
    looping: bool,
) -> Option<usize> {
    let last = count.checked_sub(1)?;
    match input {
        WidgetInput::Arrow(IVec2 { x: 0, y }) => match cursor.checked_add_signed(y as isize) {
            Some(next) if next <= last => Some(next),
            _ if !looping => None,
            _ if y > 0 => Some(0),
            _ => Some(last),
        },
        WidgetInput::Key(key) => match key.key {
            KeyCode::Home => Some(0),
            KeyCode::End => Some(last),
            KeyCode::PageUp => Some(cursor.saturating_sub(page as usize)),
            KeyCode::PageDown => Some((cursor + page as usize).min(last)),
            _ => None,
        },
        _ => None,
    }
}

/// Draws one row of a list. The cursor shows differently while its list has the focus.
pub(crate) fn paint_item(context: &mut PaintContext, row: i32, markup: &str, has_cursor: bool) {
    let text = context.texts.resolve(markup);
    paint_rows_of_item(context, row, [first_row(&text)], has_cursor);
}

/// Like [`paint_item`], for an item of any number of rows.
pub(crate) fn paint_rows_of_item<'a>(
    context: &mut PaintContext,
    first: i32,
    rows: impl IntoIterator<Item = &'a [Cell]>,
    has_cursor: bool,
) {
    let width = context.size().x;
    let is_focused = context.interaction.is_focused;
    let style = if has_cursor || context.interaction.is_disabled {
        context.control_style()
    } else {
        context.text_style()
    };
    for (row, cells) in (first..).zip(rows) {
        context.fill_row(row, 0..width, " ", style);
        context.print_cells(ivec2(GUTTER, row), cells, style, width - GUTTER);
    }
    if has_cursor {
        context.print_plain(ivec2(0, first), if is_focused { ">" } else { "·" }, style);
    }
}

impl Widget for MenuList {
    fn measure(&mut self, texts: &mut TextMeasurer) -> IntrinsicSize {
        self.selected = self.selected.min(self.items.len().saturating_sub(1));
        let widest = self.widest.unwrap_or_else(|| {
            let widths = self.items.iter().map(|item| texts.width(item));
            widths.max().unwrap_or(0)
        });
        // Live text can change width while the items stay the same, so its width is not cached.
        self.widest = (!texts.has_live_text()).then_some(widest);
        let mut intrinsic = IntrinsicSize::of_control("", widest + 1, texts);
        intrinsic.size.y = self.items.len().max(1) as i32;
        intrinsic
    }

    fn paint(&self, context: &mut PaintContext) {
        for row in context.visible_rows() {
            if let Some(item) = self.items.get(row as usize) {
                paint_item(context, row, item, row as usize == self.selected);
            }
        }
    }

    fn value(&self) -> UiValue {
        UiValue::Index(self.selected)
    }

    fn handle(&mut self, input: WidgetInput, context: &mut EventContext) -> Response {
        let count = self.items.len();
        match input {
            WidgetInput::Confirm if count > 0 => Response::Commit,
            WidgetInput::Click(at) if (0..count as i32).contains(&at.y) => {
                self.selected = at.y as usize;
                Response::Commit
            }
            WidgetInput::Outside if self.is_popup => Response::Cancel,
            _ => {
                let Some(next) =
                    move_cursor(self.selected, count, input, context.page, self.looping)
                else {
                    return Response::Ignored;
                };
                self.selected = next;
                context.reveal = Some(next as i32);
                Response::Handled
            }
        }
    }
}

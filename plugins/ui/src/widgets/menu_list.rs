//! A list to choose from.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::brush::{Brush, GUTTER};
use crate::widget::{Context, Input, Measurer, Natural, Reply, Widget};
use crate::{Scroll, UiValue};

/// Items of markup, one to a row, with a cursor. `confirm` or a click commits one.
///
/// Only the rows in view are drawn, so it can be of any length.
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Scroll)]
pub struct MenuList {
    items: Vec<String>,
    /// The item that the cursor is on.
    pub selected: usize,
    /// Whether its ends are joined, as by default, or else lead to the controls beyond them.
    pub looping: bool,
    /// The widest item's width, so that moving the cursor need not measure them all.
    #[serde(skip)]
    widest: Option<i32>,
    /// The cursor that has been scrolled into view.
    #[serde(skip)]
    revealed: usize,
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

    /// Its items.
    pub fn items(&self) -> &[String] {
        &self.items
    }

    /// Its items, to change.
    pub fn items_mut(&mut self) -> &mut Vec<String> {
        self.widest = None;
        &mut self.items
    }
}

/// Scrolls to each cursor that has moved, once its list has been laid out.
pub(super) fn reveal_cursors(
    mut lists: Query<(Entity, &mut MenuList), Changed<MenuList>>,
    mut commands: Commands,
) {
    for (entity, mut list) in &mut lists {
        if list.revealed != list.selected {
            let row = list.selected;
            list.bypass_change_detection().revealed = row;
            commands.queue(move |world: &mut World| {
                crate::scroll::reveal_row(world, entity, row as i32);
            });
        }
    }
}

/// Where input takes a cursor among `count` rows, if anywhere.
pub(crate) fn moved_cursor(
    cursor: usize,
    count: usize,
    input: Input,
    page: i32,
    looping: bool,
) -> Option<usize> {
    let last = count.checked_sub(1)?;
    match input {
        Input::Arrow(IVec2 { x: 0, y }) => {
            let next = cursor
                .checked_add_signed(y as isize)
                .filter(|&it| it <= last);
            next.or(looping.then_some(if y > 0 { 0 } else { last }))
        }
        Input::Key(key) => match key.key {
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
pub(crate) fn paint_item(brush: &mut Brush, row: i32, markup: &str, has_cursor: bool) {
    let (width, is_focused) = (brush.size().x, brush.standing.is_focused);
    let style = if has_cursor {
        brush.control()
    } else {
        brush.plain()
    };
    brush.rule(row, 0..width, " ", style);
    if has_cursor {
        brush.write(ivec2(0, row), if is_focused { ">" } else { "·" }, style);
    }
    brush.markup(ivec2(GUTTER, row), markup, style, width - GUTTER);
}

impl Widget for MenuList {
    fn measure(&mut self, texts: &mut Measurer) -> Natural {
        self.selected = self.selected.min(self.items.len().saturating_sub(1));
        let widest = self.widest.unwrap_or_else(|| {
            let widths = self.items.iter().map(|item| texts.width(item));
            widths.max().unwrap_or(0)
        });
        self.widest = (!texts.is_live()).then_some(widest);
        let mut natural = Natural::control("", widest + 1, texts);
        natural.size.y = self.items.len().max(1) as i32;
        natural
    }

    fn paint(&self, brush: &mut Brush) {
        for row in brush.rows() {
            if let Some(item) = self.items.get(row as usize) {
                paint_item(brush, row, item, row as usize == self.selected);
            }
        }
    }

    fn value(&self) -> UiValue {
        UiValue::Index(self.selected)
    }

    fn handle(&mut self, input: Input, context: &mut Context) -> Reply {
        let count = self.items.len();
        match input {
            Input::Confirm if count > 0 => Reply::Commit,
            Input::Click(at) if (0..count as i32).contains(&at.y) => {
                self.selected = at.y as usize;
                Reply::Commit
            }
            Input::Outside if self.is_popup => Reply::Cancel,
            _ => {
                let next = moved_cursor(self.selected, count, input, context.page, self.looping);
                self.selected = next.unwrap_or(self.selected);
                context.reveal = next.map(|row| row as i32);
                next.map_or(Reply::Ignored, |_| Reply::Taken)
            }
        }
    }
}

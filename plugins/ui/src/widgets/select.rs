//! One of a few options.

use bevy::prelude::*;
use glyphstage_cells::Border;
use serde::{Deserialize, Serialize};

use super::{CONTROL_WIDTH, part_beside};
use crate::brush::Brush;
use crate::widget::{self, Context, Input, Measurer, Natural, Reply, Widget};
use crate::{Cancelled, Committed, Layout, MenuList, Modal, Panel, UiValue};

/// The most options that its list shows at once.
const LIST_ROWS: u32 = 8;

/// Goes through its options on left and right, and lists them on `confirm` or a click.
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Layout)]
#[non_exhaustive]
pub struct Select {
    /// Markup before it.
    pub label: String,
    /// Markup.
    pub options: Vec<String>,
    /// The first by default.
    pub selected: usize,
    /// Its columns: 16 by default.
    pub width: u16,
}

impl Default for Select {
    fn default() -> Self {
        Self::new("", [""; 0], 0)
    }
}

impl Select {
    /// One that is on the option at this index.
    pub fn new(
        label: impl Into<String>,
        options: impl IntoIterator<Item = impl Into<String>>,
        selected: usize,
    ) -> Self {
        Self {
            label: label.into(),
            options: options.into_iter().map(Into::into).collect(),
            selected,
            width: CONTROL_WIDTH,
        }
    }

    fn open(&self, context: &mut Context) {
        let part = part_beside(&self.label, context.area.width(), self.width);
        let mut list = MenuList::new(&self.options);
        (list.selected, list.is_popup) = (self.selected, true);
        let layout = Layout {
            min: Some(uvec2(part.len() as u32, 3)),
            max: Some(uvec2(u32::MAX, LIST_ROWS + 2)),
            offset: context.area.min + ivec2(part.start, 1),
            ..default()
        };
        let (panel, owner) = (Panel::default().with_border(Border::Plain), context.entity);
        let choose = move |chosen: On<Committed>, mut commands: Commands| {
            commands.entity(chosen.entity).try_despawn();
            if let UiValue::Index(index) = chosen.value {
                commands.queue(move |world: &mut World| take_choice(world, owner, index));
            }
        };
        let close = move |closed: On<Cancelled>, mut commands: Commands| {
            commands.entity(closed.entity).try_despawn();
            commands.queue(move |world: &mut World| {
                crate::events::announce(world, Cancelled { entity: owner });
            });
        };
        context.commands.push(move |world: &mut World| {
            let mut popup = world.spawn((list, layout, panel, Modal::default()));
            popup.observe(choose).observe(close);
        });
    }
}

fn take_choice(world: &mut World, owner: Entity, index: usize) {
    if let Some(mut select) = world.get_mut::<Select>(owner)
        && index < select.options.len()
    {
        select.selected = index;
        widget::report(world, owner, Reply::Commit, UiValue::Index(index));
    }
}

impl Widget for Select {
    fn measure(&mut self, texts: &mut Measurer) -> Natural {
        self.selected = self.selected.min(self.options.len().saturating_sub(1));
        Natural::control(&self.label, self.width.into(), texts)
    }

    fn paint(&self, brush: &mut Brush) {
        let (part, style) = (
            part_beside(&self.label, brush.size().x, self.width),
            brush.control(),
        );
        brush.begin_control(&self.label, part.start);
        brush.rule(0, part.clone(), " ", style);
        brush.write(ivec2(part.start, 0), "‹", style);
        brush.write(ivec2(part.end - 1, 0), "›", style);
        if let Some(option) = self.options.get(self.selected) {
            brush.centered(part.start + 1..part.end - 1, option, style);
        }
    }

    fn value(&self) -> UiValue {
        UiValue::Index(self.selected)
    }

    fn handle(&mut self, input: Input, context: &mut Context) -> Reply {
        let part = part_beside(&self.label, context.area.width(), self.width);
        let count = self.options.len();
        let way = match input {
            _ if count == 0 => return Reply::Ignored,
            Input::Arrow(IVec2 { x, y: 0 }) => x,
            Input::Click(at) if (part.start..part.start + 2).contains(&at.x) => -1,
            Input::Click(at) if (part.end - 2..part.end).contains(&at.x) => 1,
            Input::Confirm | Input::Click(_) => {
                self.open(context);
                return Reply::Taken;
            }
            _ => return Reply::Ignored,
        };
        self.selected = (self.selected + count).saturating_add_signed(way as isize) % count;
        if count > 1 {
            Reply::Commit
        } else {
            Reply::Taken
        }
    }
}

//! A drop-down choice among a few options.

use bevy::prelude::*;
use glyphstage_cells::Border;
use glyphstage_text::LiveText;
use serde::{Deserialize, Serialize};

use super::row::{CONTROL_WIDTH, control_columns};
use crate::events::emit;
use crate::paint_context::PaintContext;
use crate::widget::{EventContext, IntrinsicSize, Response, TextMeasurer, Widget, WidgetInput};
use crate::{Cancelled, Committed, Layout, MenuList, Modal, Panel, UiValue, dispatch};

/// The most options that the pop-up list shows at once.
const LIST_ROWS: u32 = 8;

/// A choice of one option. Left and right cycle through the options, and `confirm` or a click lists
/// them.
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Layout)]
#[non_exhaustive]
#[doc(alias = "Dropdown", alias = "ComboBox")]
pub struct Select {
    /// Markup before the chosen option.
    pub label: String,
    /// The options, as markup.
    pub options: Vec<String>,
    /// The index of the chosen option: the first by default.
    pub selected: usize,
    /// The width without the label, in columns: 16 by default.
    pub width: u16,
}

impl Default for Select {
    fn default() -> Self {
        Self::new("", [""; 0], 0)
    }
}

impl Select {
    /// A select with the option at index `selected` chosen.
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

    fn open(&self, context: &mut EventContext) {
        let part = control_columns(&self.label, context.area.width(), self.width);
        let (options, selected) = (self.options.clone(), self.selected);
        let layout = Layout {
            min: Some(uvec2(part.len() as u32, 3)),
            max: Some(uvec2(u32::MAX, LIST_ROWS + 2)),
            offset: context.area.min + ivec2(part.start, 1),
            ..default()
        };
        let panel = Panel::default().with_border(Border::Plain);
        let owner = context.entity;
        context.commands.push(move |world: &mut World| {
            // The popup is another entity, for which `{self.name}` would mean something else.
            let texts = LiveText::of(world).on(owner);
            let mut list = MenuList::new(options.iter().map(|option| texts.fill(option)));
            list.selected = selected;
            list.is_popup = true;
            world.spawn((list, layout, panel, Modal::default(), PopupOf(owner)));
        });
    }
}

/// The open list of a [`Select`], with the entity of that.
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component)]
#[relationship(relationship_target = Popups)]
pub(crate) struct PopupOf(Entity);

#[derive(Component)]
#[relationship_target(relationship = PopupOf, linked_spawn)]
pub(crate) struct Popups(Vec<Entity>);

/// A load and an undo add the link too, so a list that they bring back still works.
pub(super) fn watch_popup(added: On<Add, PopupOf>, mut commands: Commands) {
    commands.entity(added.entity).observe(choose).observe(close);
}

fn choose(chosen: On<Committed>, popups: Query<&PopupOf>, mut commands: Commands) {
    if let (Ok(&PopupOf(owner)), &UiValue::Index(index)) =
        (popups.get(chosen.entity), &chosen.value)
    {
        commands.entity(chosen.entity).try_despawn();
        commands.queue(move |world: &mut World| take_choice(world, owner, index));
    }
}

fn close(closed: On<Cancelled>, popups: Query<&PopupOf>, mut commands: Commands) {
    if let Ok(&PopupOf(owner)) = popups.get(closed.entity) {
        commands.entity(closed.entity).try_despawn();
        commands.queue(move |world: &mut World| emit(world, Cancelled { entity: owner }));
    }
}

fn take_choice(world: &mut World, owner: Entity, index: usize) {
    if let Some(mut select) = world.get_mut::<Select>(owner)
        && index < select.options.len()
    {
        select.selected = index;
        dispatch::report(world, owner, Response::Commit, UiValue::Index(index));
    }
}

impl Widget for Select {
    fn measure(&mut self, texts: &mut TextMeasurer) -> IntrinsicSize {
        self.selected = self.selected.min(self.options.len().saturating_sub(1));
        IntrinsicSize::of_control(&self.label, self.width.into(), texts)
    }

    fn paint(&self, context: &mut PaintContext) {
        let part = control_columns(&self.label, context.size().x, self.width);
        let style = context.control_style();
        context.begin_control(&self.label, part.start);
        context.fill_row(0, part.clone(), " ", style);
        context.print_plain(ivec2(part.start, 0), "‹", style);
        context.print_plain(ivec2(part.end - 1, 0), "›", style);
        if let Some(option) = self.options.get(self.selected) {
            context.print_centered(part.start + 1..part.end - 1, option, style);
        }
    }

    fn value(&self) -> UiValue {
        UiValue::Index(self.selected)
    }

    fn handle(&mut self, input: WidgetInput, context: &mut EventContext) -> Response {
        let part = control_columns(&self.label, context.area.width(), self.width);
        let count = self.options.len();
        let direction = match input {
            _ if count == 0 => return Response::Ignored,
            WidgetInput::Arrow(IVec2 { x, y: 0 }) => x,
            WidgetInput::Click(at) if (part.start..part.start + 2).contains(&at.x) => -1,
            WidgetInput::Click(at) if (part.end - 2..part.end).contains(&at.x) => 1,
            WidgetInput::Confirm | WidgetInput::Click(_) => {
                self.open(context);
                return Response::Handled;
            }
            _ => return Response::Ignored,
        };
        self.selected = (self.selected + count).saturating_add_signed(direction as isize) % count;
        if count > 1 {
            Response::Commit
        } else {
            Response::Handled
        }
    }
}

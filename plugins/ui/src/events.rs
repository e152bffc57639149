//! What widgets tell the game. Each is a message, and an event on the widget.

use bevy::prelude::*;
use glyphstage_core::SimulationMessageApp;

pub(crate) fn plugin(app: &mut App) {
    app.add_simulation_message::<ValueChanged>()
        .add_simulation_message::<Committed>()
        .add_simulation_message::<Cancelled>();
}

/// A widget's value.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum UiValue {
    /// A button has none.
    #[default]
    None,
    /// A checkbox's.
    Bool(bool),
    /// A slider's or a number input's.
    Number(f64),
    /// The place of a select's option, a menu's item or a dialogue's choice, from 0.
    Index(usize),
    /// A text input's.
    Text(String),
}

/// A widget's value has become another.
#[derive(EntityEvent, Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ValueChanged {
    /// The widget.
    pub entity: Entity,
    /// The new value.
    pub value: UiValue,
    /// False if the game set it.
    pub by_player: bool,
}

impl ValueChanged {
    pub(crate) fn new(entity: Entity, value: UiValue, by_player: bool) -> Self {
        Self {
            entity,
            value,
            by_player,
        }
    }
}

/// The player has pressed a button, chosen an item, finished a change or come to a dialogue's end.
#[derive(EntityEvent, Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Committed {
    /// The widget.
    pub entity: Entity,
    /// Its value.
    pub value: UiValue,
}

/// An edit or a drag was broken off, or the player backed out of a modal.
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cancelled {
    /// The widget or the modal.
    pub entity: Entity,
}

/// Sends an event both ways, and lets its observers have their effect.
pub(crate) fn announce<E>(world: &mut World, event: E)
where
    E: Message + Clone + for<'a> Event<Trigger<'a>: Default>,
{
    world.write_message(event.clone());
    world.trigger(event);
    world.flush();
}

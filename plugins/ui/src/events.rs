//! The events that widgets send to the game. Each is both a message and an event on the widget.

use bevy::prelude::*;
use glyphstage_core::{Phase, SimulationMessageApp, Value};
use serde::{Deserialize, Serialize};

pub(crate) fn plugin(app: &mut App) {
    app.add_state_message::<ValueChanged>("kit.value_changed", Phase::First, |it, map| {
        it.entity = map(it.entity);
    })
    .add_state_message::<Committed>("kit.committed", Phase::First, |it, map| {
        it.entity = map(it.entity);
    })
    .add_state_message::<Cancelled>("kit.cancelled", Phase::First, |it, map| {
        it.entity = map(it.entity);
    });
}

/// A widget's value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum UiValue {
    /// No value, as for a button.
    #[default]
    None,
    /// Whether a checkbox is checked.
    Bool(bool),
    /// The number of a slider or a number input.
    Number(f64),
    /// The index of a select's option, a menu's item or a dialogue's choice, from 0.
    Index(usize),
    /// The accepted text of a text input.
    Text(String),
}

impl UiValue {
    /// The value as rules have it. A number with no fraction is a whole number.
    pub fn to_value(&self) -> Option<Value> {
        Some(match self {
            Self::None => return None,
            Self::Bool(is_on) => (*is_on).into(),
            Self::Number(number) => {
                let decimal = Value::from(*number);
                decimal.as_whole().map_or(decimal, Value::Whole)
            }
            Self::Index(index) => Value::Whole(*index as i64),
            Self::Text(text) => text.as_str().into(),
        })
    }
}

/// Sent when a widget's value changes, whether the player or the game changed it.
#[derive(EntityEvent, Message, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ValueChanged {
    /// The widget.
    #[serde(with = "glyphstage_core::entity_as_key")]
    pub entity: Entity,
    /// The new value.
    pub value: UiValue,
    /// Whether the player made the change. False if the game set the value.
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
#[derive(EntityEvent, Message, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias = "Submit", alias = "Activate")]
pub struct Committed {
    /// The widget.
    #[serde(with = "glyphstage_core::entity_as_key")]
    pub entity: Entity,
    /// The widget's value.
    pub value: UiValue,
}

/// Sent when an edit or a drag is abandoned, or the player backs out of a modal.
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cancelled {
    /// The widget or the modal.
    #[serde(with = "glyphstage_core::entity_as_key")]
    pub entity: Entity,
}

/// Writes an event as a message and triggers it, then applies its observers' commands.
pub(crate) fn emit<E>(world: &mut World, event: E)
where
    E: Message + Clone + for<'a> Event<Trigger<'a>: Default>,
{
    world.write_message(event.clone());
    world.trigger(event);
    world.flush();
}

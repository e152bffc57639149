//! What an action is: its kind, its default controls and its options.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::processors::Pipeline;
use crate::{Control, DeviceKind};

/// What sort of value an action has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ActionKind {
    /// Held or not.
    Button,
    /// A number from −1 to 1.
    Axis,
    /// A vector with y up.
    Axis2d,
}

/// A binding slot: the part of an action, such as one direction, that controls are bound to.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect, Serialize, Deserialize,
)]
#[non_exhaustive]
#[doc(alias = "binding slot")]
pub enum Lane {
    /// The only lane of a button.
    Press,
    /// An axis towards −1.
    Negative,
    /// An axis towards 1.
    Positive,
    /// A 2D axis upwards.
    Up,
    /// A 2D axis leftwards.
    Left,
    /// A 2D axis downwards.
    Down,
    /// A 2D axis rightwards.
    Right,
}

impl Lane {
    /// What the lane adds to its action's value when fully pushed.
    pub(crate) fn direction(self) -> Vec2 {
        match self {
            Self::Press | Self::Positive | Self::Right => Vec2::X,
            Self::Negative | Self::Left => Vec2::NEG_X,
            Self::Up => Vec2::Y,
            Self::Down => Vec2::NEG_Y,
        }
    }
}

/// The controls that are bound to each lane of one action.
pub(crate) type Lanes = BTreeMap<Lane, Vec<Control>>;

/// An action's kind, default controls and options.
#[derive(Clone, Debug, PartialEq, Reflect, Deserialize)]
#[serde(from = "RawActionDef")]
pub struct ActionDef {
    pub(crate) kind: ActionKind,
    pub(crate) lanes: Lanes,
    pub(crate) contexts: Vec<String>,
    pub(crate) pad: Option<u8>,
    pub(crate) normalize: bool,
    /// Whether its chords hide their controls from other actions, and theirs from this one.
    pub(crate) can_clash: bool,
    #[reflect(ignore)]
    pub(crate) pipelines: Vec<Pipeline>,
}

impl ActionDef {
    /// A button, held while any of `controls` is.
    pub fn button(controls: impl IntoIterator<Item = Control>) -> Self {
        Self::unbound(ActionKind::Button, &[Lane::Press]).with(Lane::Press, controls)
    }

    /// An axis with the lanes `Negative` and `Positive`.
    pub fn axis() -> Self {
        Self::unbound(ActionKind::Axis, &[Lane::Negative, Lane::Positive])
    }

    /// A 2D axis with the lanes `Up`, `Left`, `Down` and `Right`, never longer than 1.
    pub fn axis_2d() -> Self {
        Self::unbound(
            ActionKind::Axis2d,
            &[Lane::Up, Lane::Left, Lane::Down, Lane::Right],
        )
    }

    /// A 2D axis on the arrows, WASD, the left stick and the d-pad.
    pub fn directions() -> Self {
        use Control::{Pad, PadNegative, PadPositive};
        use GamepadAxis::{LeftStickX, LeftStickY};
        use GamepadButton::{DPadDown, DPadLeft, DPadRight, DPadUp};
        use KeyCode::{ArrowDown, ArrowLeft, ArrowRight, ArrowUp, KeyA, KeyD, KeyS, KeyW};

        Self::axis_2d()
            .with_keys([ArrowUp, ArrowLeft, ArrowDown, ArrowRight])
            .with_keys([KeyW, KeyA, KeyS, KeyD])
            .with(Lane::Up, [PadPositive(LeftStickY), Pad(DPadUp)])
            .with(Lane::Left, [PadNegative(LeftStickX), Pad(DPadLeft)])
            .with(Lane::Down, [PadNegative(LeftStickY), Pad(DPadDown)])
            .with(Lane::Right, [PadPositive(LeftStickX), Pad(DPadRight)])
    }

    /// Binds more controls to a lane.
    ///
    /// # Panics
    /// If this kind of action has no such lane.
    #[must_use]
    #[track_caller]
    pub fn with(mut self, lane: Lane, controls: impl IntoIterator<Item = Control>) -> Self {
        let Some(bound) = self.lanes.get_mut(&lane) else {
            panic!("a {:?} action has no {lane:?} lane", self.kind);
        };
        bound.extend(controls);
        self
    }

    /// Binds one key to each lane of a 2D axis, in the order of W, A, S and D.
    #[must_use]
    #[track_caller]
    pub fn with_keys(self, [up, left, down, right]: [KeyCode; 4]) -> Self {
        self.with(Lane::Up, [Control::Key(up)])
            .with(Lane::Left, [Control::Key(left)])
            .with(Lane::Down, [Control::Key(down)])
            .with(Lane::Right, [Control::Key(right)])
    }

    /// Limits the action to a context. An action with no context works in all of them.
    ///
    /// See [`Actions::push_context`](crate::Actions::push_context).
    #[must_use]
    pub fn in_context(mut self, context: impl Into<String>) -> Self {
        self.contexts.push(context.into());
        self
    }

    /// Listens only to the gamepad in this slot. Pads take the lowest free slot, from 0.
    #[must_use]
    pub fn on_pad(mut self, slot: u8) -> Self {
        self.pad = Some(slot);
        self
    }

    /// Lets a 2D axis reach 1 on both axes at once, so that a diagonal is longer than 1.
    #[must_use]
    pub fn unnormalized(mut self) -> Self {
        self.normalize = false;
        self
    }

    /// What sort of value the action has.
    pub fn kind(&self) -> ActionKind {
        self.kind
    }

    fn unbound(kind: ActionKind, lanes: &[Lane]) -> Self {
        Self {
            kind,
            lanes: lanes.iter().map(|&lane| (lane, Vec::new())).collect(),
            contexts: Vec::new(),
            pad: None,
            normalize: true,
            can_clash: true,
            pipelines: Vec::new(),
        }
    }

    pub(crate) fn works_in(&self, context: &str) -> bool {
        self.contexts.is_empty() || self.contexts.iter().any(|allowed| allowed == context)
    }

    /// Whether one press of `control` can reach both actions.
    pub(crate) fn competes_with(&self, other: &Self, control: Control) -> bool {
        let on_separate_pads = control.device() == DeviceKind::Gamepad
            && self.pad.zip(other.pad).is_some_and(|(a, b)| a != b);
        let share_a_context = self.contexts.is_empty()
            || other.contexts.is_empty()
            || self
                .contexts
                .iter()
                .any(|context| other.contexts.contains(context));
        share_a_context && !on_separate_pads
    }
}

/// How `game.ron` spells an action.
#[derive(Deserialize)]
#[serde(rename = "Authored", deny_unknown_fields)]
enum RawActionDef {
    Button {
        #[serde(default)]
        controls: Vec<Control>,
        #[serde(default)]
        contexts: Vec<String>,
        pad: Option<u8>,
    },
    Axis {
        #[serde(default)]
        negative: Vec<Control>,
        #[serde(default)]
        positive: Vec<Control>,
        #[serde(default)]
        contexts: Vec<String>,
        pad: Option<u8>,
    },
    Axis2d {
        #[serde(default)]
        up: Vec<Control>,
        #[serde(default)]
        left: Vec<Control>,
        #[serde(default)]
        down: Vec<Control>,
        #[serde(default)]
        right: Vec<Control>,
        normalize: Option<bool>,
        #[serde(default)]
        contexts: Vec<String>,
        pad: Option<u8>,
    },
}

impl From<RawActionDef> for ActionDef {
    #[rustfmt::skip]
    fn from(raw: RawActionDef) -> Self {
        match raw {
            RawActionDef::Button { controls, contexts, pad } => {
                Self { contexts, pad, ..Self::button(controls) }
            }
            RawActionDef::Axis { negative, positive, contexts, pad } => {
                Self { contexts, pad, ..Self::axis() }
                    .with(Lane::Negative, negative)
                    .with(Lane::Positive, positive)
            }
            RawActionDef::Axis2d { up, left, down, right, normalize, contexts, pad } => {
                Self { contexts, pad, normalize: normalize.unwrap_or(true), ..Self::axis_2d() }
                    .with(Lane::Up, up)
                    .with(Lane::Left, left)
                    .with(Lane::Down, down)
                    .with(Lane::Right, right)
            }
        }
    }
}

//! Defining actions.

use std::collections::BTreeMap;

use bevy::prelude::*;
use glyphstage_core::RequirePlugin;
use leafwing_input_manager::Actionlike;
use serde::{Deserialize, Serialize};

use crate::{Actions, ActionsPlugin, Bindings, Control, typed};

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

/// A part of an action that controls are bound to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Lane {
    /// The whole of a button.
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

pub(crate) type Lanes = BTreeMap<Lane, Vec<Control>>;

/// An action's kind, default controls and options.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "Authored")]
pub struct ActionDef {
    pub(crate) kind: ActionKind,
    pub(crate) lanes: Lanes,
    pub(crate) contexts: Vec<String>,
    pub(crate) pad: Option<u8>,
    pub(crate) normalize: bool,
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

    /// Limits the action to a context; see [`Actions::push_context`]. With none it works in all.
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

    /// Lets a 2D axis reach 1 both ways at once.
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
        }
    }

    /// Whether one press of `control` can reach both actions.
    pub(crate) fn competes_with(&self, other: &Self, control: Control) -> bool {
        let on_separate_pads = control.device() == crate::DeviceKind::Gamepad
            && self.pad.zip(other.pad).is_some_and(|(a, b)| a != b);
        let share_a_context = self.contexts.is_empty()
            || other.contexts.is_empty()
            || self.contexts.iter().any(|c| other.contexts.contains(c));
        share_a_context && !on_separate_pads
    }
}

/// How `game.ron` spells an action.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
enum Authored {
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

impl From<Authored> for ActionDef {
    #[rustfmt::skip]
    fn from(authored: Authored) -> Self {
        match authored {
            Authored::Button { controls, contexts, pad } => {
                Self { contexts, pad, ..Self::button(controls) }
            }
            Authored::Axis { negative, positive, contexts, pad } => {
                Self { contexts, pad, ..Self::axis() }
                    .with(Lane::Negative, negative)
                    .with(Lane::Positive, positive)
            }
            Authored::Axis2d { up, left, down, right, normalize, contexts, pad } => {
                Self { contexts, pad, normalize: normalize.unwrap_or(true), ..Self::axis_2d() }
                    .with(Lane::Up, up)
                    .with(Lane::Left, left)
                    .with(Lane::Down, down)
                    .with(Lane::Right, right)
            }
        }
    }
}

pub(crate) fn standard_actions() -> [(&'static str, ActionDef); 3] {
    use Control::{Key, Pad};
    use GamepadButton::{East, South};

    let movement = ActionDef::directions().in_context(Actions::FIELD);
    let confirm = ActionDef::button([Key(KeyCode::Enter), Key(KeyCode::Space), Pad(South)]);
    let cancel = ActionDef::button([Key(KeyCode::Escape), Pad(East)]);
    [("move", movement), ("confirm", confirm), ("cancel", cancel)]
}

/// Defines actions from Rust.
pub trait ActionApp: glyphstage_core::Sealed {
    /// Defines an action, or replaces the one of that name.
    fn add_action(&mut self, name: &str, definition: ActionDef) -> &mut Self;

    /// Defines one player's actions from a leafwing [`Actionlike`] enum; see [`Controller`].
    ///
    /// Each is named `controller/Variant`, for bindings, hints and input scripts.
    ///
    /// # Panics
    /// If a definition is not of the kind that the enum gives its action.
    ///
    /// [`Controller`]: crate::Controller
    fn add_controller<A: Actionlike>(
        &mut self,
        controller: &str,
        actions: impl IntoIterator<Item = (A, ActionDef)>,
    ) -> &mut Self;
}

impl ActionApp for App {
    fn add_action(&mut self, name: &str, definition: ActionDef) -> &mut Self {
        self.require_plugin::<ActionsPlugin>();
        Actions::define(self.world_mut(), name, definition);
        self
    }

    #[track_caller]
    fn add_controller<A: Actionlike>(
        &mut self,
        controller: &str,
        actions: impl IntoIterator<Item = (A, ActionDef)>,
    ) -> &mut Self {
        for (action, definition) in actions {
            let name = format!("{controller}/{action:?}");
            assert!(
                action.input_control_kind() == definition.kind.into(),
                "{name} is defined as a {:?}, but its enum makes it a {:?}",
                definition.kind,
                action.input_control_kind(),
            );
            self.add_action(&name, definition);
            typed::link(self, controller, action, name);
        }
        self
    }
}

impl Actions {
    /// Defines an action in a running world, as [`ActionApp::add_action`] does in an app.
    #[doc(hidden)]
    pub fn define(world: &mut World, name: &str, definition: ActionDef) {
        world.resource_mut::<Self>().insert(name, &definition);
        world.resource_mut::<Bindings>().insert(name, definition);
    }
}

//! Everything that enters one tick from outside.

use std::time::Duration;

use bevy::prelude::*;
use glyphstage_core::{CellPoint, ScreenPoint, SecondaryViews, Stage, View, WorldPoint};
use serde::{Deserialize, Serialize};

use crate::{Actions, Control, DeviceKind, PadFamily, Typed};

/// Where a device says the pointer is.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PointerPosition {
    /// On a cell, which is all that a terminal can tell.
    Cell(CellPoint),
    /// On an exact point.
    Screen(ScreenPoint),
    /// On an exact point, under a host's camera that shows this point of the world there.
    Projected(ScreenPoint, WorldPoint),
}

impl PointerPosition {
    /// The position on the screen, and in the world.
    pub fn locate(self, view: &View) -> (ScreenPoint, WorldPoint) {
        match self {
            Self::Cell(cell) => (view.cell_to_screen(cell), view.cell_to_world(cell)),
            Self::Screen(point) => (point, view.screen_to_world(point)),
            Self::Projected(point, world) => (point, world),
        }
    }

    /// The point of the world under it in the topmost view, and whether the world shows there.
    pub fn in_world(self, main: &View, others: &SecondaryViews) -> (WorldPoint, bool) {
        let point = self.locate(main).0;
        let view = others.at(point).unwrap_or(main);
        (
            self.locate(view).1,
            matches!(self, Self::Projected(..)) || view.shows(point),
        )
    }
}

/// What a pointer did.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PointerKind {
    /// The pointer moved, or left the display.
    Move,
    /// The primary button went down, or a finger.
    Down,
    /// The primary button came up, or a finger was lifted.
    Up,
    /// The system cancelled a touch.
    Cancel,
    /// The wheel turned, by columns to the right and rows down.
    Wheel(Vec2),
}

/// One thing that the mouse or a finger did.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PointerEvent {
    /// 0 is the mouse, and each finger has another.
    pub pointer: u8,
    /// What the pointer did.
    pub kind: PointerKind,
    /// Where the pointer is, unless it has left the display.
    pub position: Option<PointerPosition>,
}

/// Everything that enters this tick from outside. A recording is a sequence of these.
#[derive(Resource, Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Resource)]
#[serde(default)]
pub struct InputFrame {
    /// One value for each action, in the order of their names. Buttons and axes use only x.
    #[serde(skip)]
    pub(crate) values: Vec<Vec2>,
    pub(crate) typed: Vec<Typed>,
    pub(crate) pointer_events: Vec<PointerEvent>,
    pub(crate) device: DeviceKind,
    #[serde(skip_serializing_if = "PadFamily::is_default")]
    pub(crate) pad_family: PadFamily,
    pub(crate) captured: Option<Control>,
    pub(crate) pointer: Option<PointerPosition>,
    pub(crate) pointer_held: bool,
    pub(crate) focus_lost: bool,
    /// The columns and rows of a display that cannot show a grid of any size.
    pub(crate) grid: Option<UVec2>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) key_repeat_delay: Option<Duration>,
}

impl InputFrame {
    /// The family of the pad that was used last.
    pub fn pad_family(&self) -> PadFamily {
        self.pad_family
    }

    /// The actions that are not idle, by name. Serialising a frame leaves them out.
    pub fn values<'a>(&'a self, actions: &'a Actions) -> impl Iterator<Item = (&'a str, Vec2)> {
        let all = actions.defined().zip(&self.values);
        all.filter_map(|((name, _), &value)| (value != Vec2::ZERO).then_some((name, value)))
    }

    /// Gives each action the value that `value_of` has for its name.
    pub fn set_values(&mut self, actions: &Actions, value_of: impl Fn(&str) -> Vec2) {
        self.values = actions.defined().map(|(name, _)| value_of(name)).collect();
    }

    /// What was typed or pasted, with no control characters but line feeds.
    pub fn text(&self) -> String {
        let texts = self.typed.iter().filter_map(|typed| match typed {
            Typed::Text(text) => Some(text.as_str()),
            _ => None,
        });
        texts.collect()
    }

    /// Text and the keys that edit it, in order.
    pub fn typed(&self) -> &[Typed] {
        &self.typed
    }

    /// What the mouse and fingers did, in order.
    pub fn pointer_events(&self) -> &[PointerEvent] {
        &self.pointer_events
    }

    /// The device on which the player last pressed something.
    pub fn device(&self) -> DeviceKind {
        self.device
    }

    /// How long the keyboard waits before it repeats a key, if it is in use and reports no releases.
    pub fn key_repeat_delay(&self) -> Option<Duration> {
        self.key_repeat_delay
            .filter(|_| self.device == DeviceKind::Keyboard)
    }

    /// Whether the game lost the focus just before this tick.
    pub fn focus_lost(&self) -> bool {
        self.focus_lost
    }
}

/// The mouse in this tick, and its primary button.
#[derive(Resource, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Resource)]
pub struct Pointer {
    cell: Option<CellPoint>,
    world: Option<WorldPoint>,
    held: bool,
    was_held: bool,
    is_consumed: bool,
}

impl Pointer {
    /// The cell under the mouse, unless the mouse is off the grid.
    pub fn cell(&self) -> Option<CellPoint> {
        self.cell
    }

    /// The world point under the mouse, unless the mouse is outside the viewport or on a letterbox
    /// bar.
    pub fn world(&self) -> Option<WorldPoint> {
        self.world
    }

    /// Whether the button is held.
    pub fn pressed(&self) -> bool {
        self.held && !self.is_consumed
    }

    /// Whether the button went down in this tick.
    pub fn just_pressed(&self) -> bool {
        self.pressed() && !self.was_held
    }

    /// Whether the button came up in this tick.
    pub fn just_released(&self) -> bool {
        !self.held && self.was_held && !self.is_consumed
    }

    /// Hides the button from the game until it has been released. The UI does this for the presses
    /// that it handles.
    pub fn consume(&mut self) {
        self.is_consumed = true;
    }
}

pub(crate) fn apply_to_view_and_pointer(
    frame: Res<InputFrame>,
    stage: Res<Stage>,
    mut view: ResMut<View>,
    others: Res<SecondaryViews>,
    mut pointer: ResMut<Pointer>,
) {
    view.grid = frame.grid.map_or(stage.grid, |display_size| {
        display_size.min(stage.largest_grid())
    });
    view.cell_size = stage.cell_size;
    let cell = frame
        .pointer
        .map(|at| view.screen_to_cell(at.locate(&view).0));
    let in_world = frame.pointer.map(|at| at.in_world(&view, &others));
    *pointer = Pointer {
        cell: cell.filter(|&cell| view.contains(cell)),
        world: in_world.and_then(|(point, shows)| shows.then_some(point)),
        held: frame.pointer_held,
        was_held: pointer.held && !frame.focus_lost,
        is_consumed: pointer.is_consumed && pointer.held,
    };
}

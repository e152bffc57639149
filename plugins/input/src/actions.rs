//! The state of every action in this tick.

use std::time::Duration;

use bevy::platform::time::Instant;
use bevy::prelude::*;
use glyphstage_core::{CellPoint, Clock, SceneEnding};
use leafwing_input_manager::prelude::ActionState;
use leafwing_input_manager::{Actionlike, InputControlKind};

use crate::{ActionDef, ActionKind, Control, InputFrame};

const REPEAT_DELAY: Duration = Duration::from_millis(400);
const REPEAT_INTERVAL: Duration = Duration::from_millis(100);

/// An action defined at run time, as leafwing sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect)]
pub(crate) struct ActionId {
    serial: usize,
    kind: ActionKind,
}

impl Actionlike for ActionId {
    fn input_control_kind(&self) -> InputControlKind {
        self.kind.into()
    }
}

impl From<ActionKind> for InputControlKind {
    fn from(kind: ActionKind) -> Self {
        match kind {
            ActionKind::Button => Self::Button,
            ActionKind::Axis => Self::Axis,
            ActionKind::Axis2d => Self::DualAxis,
        }
    }
}

struct Entry {
    name: String,
    id: ActionId,
    contexts: Vec<String>,
    normalize: bool,
    repeat: AutoRepeat,
    is_consumed: bool,
    is_admitted: bool,
}

/// Fires when a direction is first pushed, and then at a steady rate while it stays pushed.
#[derive(Default)]
struct AutoRepeat {
    direction: IVec2,
    until_next: Duration,
    fired: bool,
}

impl AutoRepeat {
    fn advance(&mut self, value: Vec2, delta: Duration) {
        let direction = value.round().as_ivec2();
        let is_new = direction != std::mem::replace(&mut self.direction, direction);
        self.until_next = self.until_next.saturating_sub(delta);
        self.fired = direction != IVec2::ZERO && (is_new || self.until_next.is_zero());
        if self.fired {
            self.until_next = if is_new {
                REPEAT_DELAY
            } else {
                REPEAT_INTERVAL
            };
        }
    }
}

/// What the player is doing in this tick, by action name.
///
/// An action that is not defined, or not part of the current context, reads as untouched.
#[derive(Resource, Default)]
pub struct Actions {
    /// Sorted by name, which is the order of the values in an [`InputFrame`].
    entries: Vec<Entry>,
    pub(crate) state: ActionState<ActionId>,
    contexts: Vec<String>,
    caret: Option<CellPoint>,
    capturing: bool,
    captured: Option<Control>,
    was_paused: bool,
    times_cleared: u64,
    /// Tells the sampler to let go of what it holds.
    pub(crate) cleared: bool,
}

impl Actions {
    /// The context when no other has been pushed.
    pub const FIELD: &str = "field";

    /// Whether a button is held.
    pub fn pressed(&self, action: &str) -> bool {
        self.button(action).is_some_and(|id| self.state.pressed(id))
    }

    /// Whether a button went down in this tick.
    pub fn just_pressed(&self, action: &str) -> bool {
        self.button(action)
            .is_some_and(|id| self.state.just_pressed(id))
    }

    /// Whether a button came up in this tick.
    pub fn just_released(&self, action: &str) -> bool {
        self.button(action)
            .is_some_and(|id| self.state.just_released(id))
    }

    /// The value of an axis, from −1 to 1. A held button counts as 1.
    pub fn value(&self, action: &str) -> f32 {
        self.axis_pair(action).x
    }

    /// The value of a 2D axis, with y up.
    pub fn axis_pair(&self, action: &str) -> Vec2 {
        self.entry(action)
            .map_or(Vec2::ZERO, |Entry { id, .. }| match id.kind {
                ActionKind::Button => vec2(self.state.button_value(id), 0.0),
                ActionKind::Axis => vec2(self.state.value(id), 0.0),
                ActionKind::Axis2d => self.state.axis_pair(id),
            })
    }

    /// Menu auto-repeat: true when the action is pushed, 400 ms later, and then every 100 ms.
    pub fn repeated(&self, action: &str) -> bool {
        self.repeated_direction(action) != IVec2::ZERO
    }

    /// The way an axis points in the ticks when [`Self::repeated`] is true, and otherwise zero.
    pub fn repeated_direction(&self, action: &str) -> IVec2 {
        let fired = self.entry(action).filter(|entry| entry.repeat.fired);
        fired.map_or(IVec2::ZERO, |entry| entry.repeat.direction)
    }

    /// The defined actions with their kinds, sorted by name.
    pub fn defined(&self) -> impl Iterator<Item = (&str, ActionKind)> {
        self.entries
            .iter()
            .map(|entry| (entry.name.as_str(), entry.id.kind))
    }

    /// The kind of an action, if it is defined.
    pub fn kind(&self, action: &str) -> Option<ActionKind> {
        Some(self.entries[self.position(action).ok()?].id.kind)
    }

    /// The context that has the input.
    pub fn context(&self) -> &str {
        self.contexts.last().map_or(Self::FIELD, String::as_str)
    }

    /// Gives the input to a menu or a dialogue, and calls [`Self::clear`].
    pub fn push_context(&mut self, context: impl Into<String>) {
        self.contexts.push(context.into());
        self.clear();
    }

    /// Gives the input back to the context before, and calls [`Self::clear`].
    pub fn pop_context(&mut self) {
        if self.contexts.pop().is_some() {
            self.clear();
        }
    }

    /// Like [`Self::pop_context`], for the latest of this name, wherever it is in the stack.
    pub fn remove_context(&mut self, context: &str) {
        if let Some(index) = self.contexts.iter().rposition(|own| own == context) {
            self.contexts.remove(index);
            self.clear();
        }
    }

    /// Makes an action read as untouched for the rest of this tick.
    pub fn consume(&mut self, action: &str) {
        if let Ok(index) = self.position(action) {
            self.entries[index].is_consumed = true;
        }
    }

    /// Lets an action work in the next tick, whatever the context.
    pub fn admit(&mut self, action: &str) {
        if let Ok(index) = self.position(action) {
            self.entries[index].is_admitted = true;
        }
    }

    /// The cell of the caret, while the player is typing in a field.
    pub fn typing(&self) -> Option<CellPoint> {
        self.caret
    }

    /// Says where the player is typing, if anywhere. While they are, keys set off no action.
    pub fn set_typing(&mut self, caret: Option<CellPoint>) {
        if std::mem::replace(&mut self.caret, caret).is_none() && caret.is_some() {
            self.clear();
        }
    }

    /// Lets go of every action at once, with no release, and cancels any capture.
    ///
    /// A key that is down does nothing until it is pressed again.
    pub fn clear(&mut self) {
        self.state = ActionState::default();
        for entry in &mut self.entries {
            entry.repeat = AutoRepeat::default();
        }
        self.capturing = false;
        self.cleared = true;
        self.times_cleared += 1;
    }

    /// Counts the calls of [`Self::clear`]. Forget input that you have kept when it changes.
    #[doc(hidden)]
    pub fn times_cleared(&self) -> u64 {
        self.times_cleared
    }

    /// Mutes the devices until the player presses something, which [`Self::captured`] then gives.
    pub fn begin_capture(&mut self) {
        self.clear();
        self.capturing = true;
    }

    /// Whether a capture is waiting. Focus loss, pause and a change of scene cancel one.
    pub fn is_capturing(&self) -> bool {
        self.capturing
    }

    /// The control that ended a capture in this tick. It has not been bound to anything.
    pub fn captured(&self) -> Option<Control> {
        self.captured
    }

    pub(crate) fn insert(&mut self, name: &str, definition: &ActionDef) {
        let position = self.position(name);
        let serial = position.map_or(self.entries.len(), |index| self.entries[index].id.serial);
        let entry = Entry {
            name: name.to_owned(),
            id: ActionId {
                serial,
                kind: definition.kind,
            },
            contexts: definition.contexts.clone(),
            normalize: definition.normalize,
            repeat: AutoRepeat::default(),
            is_consumed: false,
            is_admitted: false,
        };
        match position {
            Ok(index) => self.entries[index] = entry,
            Err(index) => self.entries.insert(index, entry),
        }
    }

    pub(crate) fn id(&self, action: &str) -> Option<&ActionId> {
        self.entry(action).map(|entry| &entry.id)
    }

    fn position(&self, action: &str) -> Result<usize, usize> {
        self.entries
            .binary_search_by(|entry| entry.name.as_str().cmp(action))
    }

    fn entry(&self, action: &str) -> Option<&Entry> {
        let index = self.position(action).inspect_err(|_| {
            warn_once!("no action is named {action:?}");
        });
        let entry = index.ok().map(|index| &self.entries[index]);
        entry.filter(|entry| !entry.is_consumed)
    }

    fn button(&self, action: &str) -> Option<&ActionId> {
        self.id(action).filter(|id| id.kind == ActionKind::Button)
    }
}

pub(crate) fn apply_frame(frame: Res<InputFrame>, time: Res<Time>, mut actions: ResMut<Actions>) {
    if frame.focus_lost {
        actions.clear();
        // The sampler has already let go, and may have seen new presses since.
        actions.cleared = false;
    }
    actions.captured = frame.captured.filter(|_| actions.capturing);
    actions.capturing &= frame.captured.is_none();

    let Actions {
        entries,
        state,
        contexts,
        ..
    } = &mut *actions;
    // Only leafwing's `timing` feature reads these instants.
    let now = Instant::now();
    state.tick(now, now);

    let context = contexts.last().map_or(Actions::FIELD, String::as_str);
    for (index, entry) in entries.iter_mut().enumerate() {
        let is_live = std::mem::take(&mut entry.is_admitted)
            || entry.contexts.is_empty()
            || entry.contexts.iter().any(|c| c == context);
        let sampled = frame
            .values
            .get(index)
            .filter(|value| is_live && value.is_finite());
        let value = sampled.copied().unwrap_or_default();
        entry.is_consumed = false;
        entry.repeat.advance(value, time.delta());
        match entry.id.kind {
            ActionKind::Button if value.x > 0.0 => state.press(&entry.id),
            ActionKind::Button => state.release(&entry.id),
            ActionKind::Axis => state.set_value(&entry.id, value.x),
            ActionKind::Axis2d if entry.normalize => {
                state.set_axis_pair(&entry.id, value.clamp_length_max(1.0));
            }
            ActionKind::Axis2d => state.set_axis_pair(&entry.id, value),
        }
    }
}

pub(crate) fn clear_when_pause_changes(clock: Res<Clock>, mut actions: ResMut<Actions>) {
    if actions.was_paused != clock.is_paused() {
        actions.was_paused = clock.is_paused();
        actions.clear();
    }
}

pub(crate) fn clear_when_scene_ends(_: On<SceneEnding>, mut actions: ResMut<Actions>) {
    actions.contexts.clear();
    actions.clear();
}

//! The state of every action in this tick.

use std::time::Duration;

use bevy::platform::time::Instant;
use bevy::prelude::*;
use glyphstage_core::{CellPoint, Clock, PlayerSettings, SceneEnding};
use leafwing_input_manager::buttonlike::ButtonState;
use leafwing_input_manager::prelude::ActionState;
use leafwing_input_manager::{Actionlike, InputControlKind};

use crate::mistakes::WrongNames;
use crate::steering::{HoldGuess, Repeats};
use crate::{ActionDef, ActionKind, Bindings, Control, InputFrame, Steering};

const REPEAT_DELAY: Duration = Duration::from_millis(400);
const REPEAT_INTERVAL: Duration = Duration::from_millis(100);

/// In a frame, the value of a button that is held and has not just been pressed.
pub(crate) const HELD_ALREADY: Vec2 = Vec2::ONE;

/// An action defined at run time, as leafwing sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect)]
pub(crate) struct ActionId {
    /// The order in which the action was defined. Unlike its index, this stays the same when more
    /// actions are added.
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

/// One action's options, and the part of its state that leafwing does not keep.
#[derive(Reflect, Clone)]
struct ActionEntry {
    name: String,
    id: ActionId,
    contexts: Vec<String>,
    normalize: bool,
    repeat: AutoRepeat,
    hold: HoldGuess,
    is_consumed: bool,
    /// Whether [`Actions::admit`] has let the action work in the next tick, whatever the context.
    is_admitted: bool,
}

/// Fires when a direction is first pushed, and then at a steady rate while it stays pushed.
#[derive(Default, Reflect, Clone)]
struct AutoRepeat {
    direction: IVec2,
    until_next: Duration,
    fired: bool,
    /// The parts of the direction that are new in this tick.
    pushed: IVec2,
}

impl AutoRepeat {
    fn advance(&mut self, value: Vec2, delta: Duration) {
        let direction = value.round().as_ivec2();
        let before = std::mem::replace(&mut self.direction, direction);
        let is_new = direction != before;
        self.pushed = IVec2::select(direction.cmpne(before), direction, IVec2::ZERO);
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
/// An action that is not part of the current context reads as untouched. So does one that is not
/// defined, which is a [`Fault`](glyphstage_core::Fault).
#[derive(Resource, Default, Reflect, Clone)]
#[reflect(Resource)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub struct Actions {
    /// Sorted by name, which is the order of the values in an [`InputFrame`].
    entries: Vec<ActionEntry>,
    #[reflect(ignore)]
    pub(crate) state: ActionState<ActionId>,
    pub(crate) contexts: Vec<String>,
    caret: Option<CellPoint>,
    capturing: bool,
    captured: Option<Control>,
    was_paused: bool,
    /// Whether the actions have been cleared in this tick.
    is_blank: bool,
    times_cleared: u64,
    /// Tells the sampler to drop the presses that it has latched.
    pub(crate) cleared: bool,
    /// Tells the sampler that a scene has ended since the last tick began.
    pub(crate) has_scene_ended: bool,
    #[reflect(ignore)]
    pub(crate) wrong_names: WrongNames,
}

impl Actions {
    /// The action that pages through descriptions.
    pub const INFO: &str = "info";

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
            .map_or(Vec2::ZERO, |ActionEntry { id, .. }| match id.kind {
                ActionKind::Button => vec2(self.state.button_value(id), 0.0),
                ActionKind::Axis => vec2(self.state.value(id), 0.0),
                ActionKind::Axis2d => self.state.axis_pair(id),
            })
    }

    /// Like [`Self::axis_pair`], for steering something that moves for as long as a key is held.
    ///
    /// Where keys report no releases, the direction lasts until the keyboard would have begun to
    /// repeat, or with [`PlayerSettings::keeps_walking`] until another key is pressed.
    pub fn steering(&self, action: &str) -> Steering {
        match self.entry(action) {
            Some(entry) if !self.is_blank => entry.hold.steering,
            _ => Steering {
                is_interrupted: true,
                ..default()
            },
        }
    }

    /// Whether a direction that began before this tick may still be only a tap, which a keyboard
    /// with no releases makes last for some ticks.
    pub fn may_be_tap(&self, action: &str) -> bool {
        self.entry(action)
            .is_some_and(|entry| entry.hold.is_held_by_one_report())
    }

    /// Menu auto-repeat: true when the action is pushed, 400 ms later, and then every 100 ms.
    pub fn repeated(&self, action: &str) -> bool {
        self.repeated_direction(action) != IVec2::ZERO
    }

    /// The way an axis points in the ticks when [`Self::repeated`] is true, and otherwise zero.
    pub fn repeated_direction(&self, action: &str) -> IVec2 {
        match self.entry(action) {
            Some(entry) if entry.repeat.fired => entry.repeat.direction,
            _ => IVec2::ZERO,
        }
    }

    /// The way that an axis has just been pushed, or zero. A direction that was held already is left out.
    pub fn pushed_direction(&self, action: &str) -> IVec2 {
        self.entry(action)
            .map_or(IVec2::ZERO, |entry| entry.repeat.pushed)
    }

    /// The defined actions with their kinds, sorted by name.
    pub fn defined(&self) -> impl Iterator<Item = (&str, ActionKind)> {
        self.entries
            .iter()
            .map(|entry| (entry.name.as_str(), entry.id.kind))
    }

    /// The kind of an action, if it is defined.
    pub fn kind(&self, action: &str) -> Option<ActionKind> {
        Some(self.entries[self.index_of(action).ok()?].id.kind)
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

    /// Like [`Self::pop_context`], for the latest context of this name, wherever it is in the
    /// stack.
    pub fn remove_context(&mut self, context: &str) {
        if let Some(index) = self.contexts.iter().rposition(|pushed| pushed == context) {
            self.contexts.remove(index);
            self.clear();
        }
    }

    /// Makes an action read as untouched for the rest of this tick.
    pub fn consume(&mut self, action: &str) {
        if let Some(index) = self.find(action) {
            self.entries[index].is_consumed = true;
        }
    }

    /// Lets an action work in the next tick, whatever the context.
    #[doc(alias = "allow")]
    pub fn admit(&mut self, action: &str) {
        if let Some(index) = self.find(action) {
            self.entries[index].is_admitted = true;
        }
    }

    /// The cell of the caret, while the player is typing in a field.
    pub fn typing(&self) -> Option<CellPoint> {
        self.caret
    }

    /// Sets the cell of the caret, or `None` when typing ends. While there is a caret, keys trigger
    /// no action.
    pub fn set_typing(&mut self, caret: Option<CellPoint>) {
        let starts_typing = self.caret.is_none() && caret.is_some();
        self.caret = caret;
        if starts_typing {
            self.clear();
        }
    }

    /// Resets every action at once, without reporting a release, and cancels any capture.
    ///
    /// A key that is down presses no button until it is pressed again. A direction that is held works
    /// again from the next tick, while the context is [`Self::FIELD`].
    pub fn clear(&mut self) {
        self.state = ActionState::default();
        for entry in &mut self.entries {
            entry.repeat = AutoRepeat::default();
        }
        self.capturing = false;
        self.cleared = true;
        self.is_blank = true;
        self.times_cleared += 1;
    }

    /// How many times [`Self::clear`] has been called.
    ///
    /// A system that buffers input, such as a queued step, should drop its buffer when this number
    /// changes. Otherwise a press from before a menu opened would act after the menu closes.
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

    /// The control that ended a capture in this tick. Capturing a control does not bind it.
    pub fn captured(&self) -> Option<Control> {
        self.captured
    }

    /// Defines an action in a running world, or replaces the one of that name.
    ///
    /// This is [`add_action`](crate::ActionApp::add_action) for code that has no `App`, such as a
    /// loader of game files. If the definition is unchanged, the player's bindings are kept.
    ///
    /// # Panics
    /// If the world's app lacks [`ActionsPlugin`](crate::ActionsPlugin).
    pub fn define(world: &mut World, name: &str, definition: ActionDef) {
        world.resource_mut::<Self>().insert(name, &definition);
        world.resource_mut::<Bindings>().insert(name, definition);
    }

    fn insert(&mut self, name: &str, definition: &ActionDef) {
        let found = self.index_of(name);
        let serial = found.map_or(self.entries.len(), |index| self.entries[index].id.serial);
        let entry = ActionEntry {
            name: name.to_owned(),
            id: ActionId {
                serial,
                kind: definition.kind,
            },
            contexts: definition.contexts.clone(),
            normalize: definition.normalize,
            repeat: AutoRepeat::default(),
            hold: HoldGuess::default(),
            is_consumed: false,
            is_admitted: false,
        };
        match found {
            Ok(index) => self.entries[index] = entry,
            Err(index) => self.entries.insert(index, entry),
        }
    }

    pub(crate) fn id(&self, action: &str) -> Option<&ActionId> {
        self.entry(action).map(|entry| &entry.id)
    }

    fn index_of(&self, action: &str) -> Result<usize, usize> {
        self.entries
            .binary_search_by(|entry| entry.name.as_str().cmp(action))
    }

    /// Like [`Self::index_of`], and notes a name that is not defined.
    fn find(&self, action: &str) -> Option<usize> {
        self.index_of(action)
            .inspect_err(|_| self.wrong_names.insert(action))
            .ok()
    }

    /// Looks up an action for reading. Returns `None` if the action is consumed or not defined.
    fn entry(&self, action: &str) -> Option<&ActionEntry> {
        Some(&self.entries[self.find(action)?]).filter(|entry| !entry.is_consumed)
    }

    fn button(&self, action: &str) -> Option<&ActionId> {
        let id = self.id(action)?;
        if id.kind != ActionKind::Button {
            self.wrong_names.insert(action);
            return None;
        }
        Some(id)
    }
}

/// Updates every action from this tick's frame.
pub(crate) fn apply_frame(
    frame: Res<InputFrame>,
    time: Res<Time>,
    settings: Res<PlayerSettings>,
    mut actions: ResMut<Actions>,
) {
    if frame.focus_lost {
        actions.clear();
        // The sampler has already let go, and may have seen new presses since.
        actions.cleared = false;
    }
    actions.is_blank = false;
    actions.captured = if actions.capturing {
        frame.captured
    } else {
        None
    };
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
    let repeats = frame.key_repeat_delay().map(|delay| Repeats {
        delay,
        keeps_walking: settings.keeps_walking,
        has_key_press: !frame.typed.is_empty(),
    });
    for (index, entry) in entries.iter_mut().enumerate() {
        let is_enabled = std::mem::take(&mut entry.is_admitted)
            || entry.contexts.is_empty()
            || entry.contexts.iter().any(|allowed| allowed == context);
        let value = match frame.values.get(index) {
            Some(&value) if is_enabled && value.is_finite() => value,
            _ => Vec2::ZERO,
        };
        let was_consumed = std::mem::take(&mut entry.is_consumed);
        if frame.focus_lost || was_consumed {
            entry.hold.interrupt();
        }
        if !is_enabled {
            entry.hold.interrupt();
        } else if entry.normalize {
            entry
                .hold
                .advance(value.clamp_length_max(1.0), time.delta(), repeats);
        } else {
            entry.hold.advance(value, time.delta(), repeats);
        }
        entry.repeat.advance(value, time.delta());
        match entry.id.kind {
            ActionKind::Button if value == HELD_ALREADY => {
                state.press(&entry.id);
                state.button_data_mut_or_default(&entry.id).state = ButtonState::Pressed;
            }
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
    actions.has_scene_ended = true;
    actions.clear();
}

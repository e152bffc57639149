//! Keeps the changes of state that come from outside the tick, for a recording to carry.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy::reflect::GetTypeRegistration;
use bevy::reflect::serde::{TypedReflectDeserializer, TypedReflectSerializer};
use bevy::state::state::{FreelyMutableState, StateTransitionSystems};
use glyphstage_core::serde_json::{self, Value};
use glyphstage_core::{Checkpoint, RequirePlugin, Sealed, StateApp, StateDef};
use serde::de::DeserializeSeed;
use serde::{Deserialize, Serialize};

use crate::ScenesPlugin;

/// A state that a recording can carry: one that derives `States` and `Reflect`.
pub trait RecordedState: FreelyMutableState + FromReflect + TypePath + GetTypeRegistration {}

impl<S: FreelyMutableState + FromReflect + TypePath + GetTypeRegistration> RecordedState for S {}

/// A state's new value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StateChange {
    /// The short name of its type.
    state: String,
    value: Value,
    /// Whether it leaves the state and enters it again, if it has that value already.
    reenters: bool,
    /// Whether it was made in one transition with the change before it.
    #[serde(default)]
    joins: bool,
}

impl StateChange {
    fn to<S: RecordedState>(state: &S, reenters: bool, types: &AppTypeRegistry) -> Option<Self> {
        Some(Self {
            state: S::short_type_path().to_owned(),
            value: serde_json::to_value(TypedReflectSerializer::new(state, &types.read())).ok()?,
            reenters,
            joins: false,
        })
    }

    fn request<S: RecordedState>(&self, world: &mut World) -> Option<()> {
        let types = world.resource::<AppTypeRegistry>().clone();
        let value = TypedReflectDeserializer::of::<S>(&types.read())
            .deserialize(&self.value)
            .ok()?;
        let state = S::from_reflect(&*value)?;
        *world.get_resource_mut()? = if self.reenters {
            NextState::Pending(state)
        } else {
            NextState::PendingIfNeq(state)
        };
        Some(())
    }

    /// Asks for the change, and returns its kind, unless the app has no such state.
    fn ask(&self, world: &mut World) -> Option<Kind> {
        let kind = *world
            .resource::<RecordedStates>()
            .kinds
            .get(self.state.as_str())?;
        (kind.request)(self, world).map(|()| kind)
    }

    /// Makes these changes now, in the transitions that they were made in.
    pub fn apply_all(changes: &[Self], world: &mut World) {
        for together in changes.chunk_by(|_, next| next.joins) {
            if together
                .iter()
                .filter_map(|change| change.ask(world))
                .count()
                > 0
            {
                world.run_schedule(StateTransition);
            }
        }
    }
}

/// One type of state, with the type erased.
#[derive(Clone, Copy)]
struct Kind {
    current: fn(&World) -> Option<StateChange>,
    request: fn(&StateChange, &mut World) -> Option<()>,
    is_pending: fn(&World) -> bool,
    /// Gives the state the value that has been requested, with no transition.
    skip_transition: fn(&mut World),
}

/// The states that recordings carry.
#[derive(Resource, Default)]
pub struct RecordedStates {
    kinds: BTreeMap<&'static str, Kind>,
    pub(super) changes: Vec<StateChange>,
    /// Whether the transition that is under way has noted a change.
    has_noted: bool,
}

impl RecordedStates {
    /// The changes since the last tick, in order.
    pub fn changes(&self) -> &[StateChange] {
        &self.changes
    }

    /// Replaces the [changes](Self::changes) with those that bring a new app to the present states.
    pub fn begin_recording(world: &mut World) {
        world.resource_mut::<Self>().changes = Self::current(world);
    }

    /// Restores a checkpoint. If that changes a state, Bevy's `OnExit` and `OnEnter` run as well.
    pub fn restore(checkpoint: &Checkpoint, world: &mut World) {
        let before = Self::current(world);
        checkpoint.restore(world);
        let after = Self::current(world);
        if before != after {
            for change in before {
                if let Some(kind) = change.ask(world) {
                    (kind.skip_transition)(world);
                }
            }
            StateChange::apply_all(&after, world);
            // What they do to the game is in the checkpoint already.
            checkpoint.restore(world);
        }
    }

    fn current(world: &World) -> Vec<StateChange> {
        let kinds = world.resource::<Self>().kinds.values();
        let changes = kinds.filter_map(|kind| (kind.current)(world));
        changes
            .map(|change| StateChange {
                joins: true,
                ..change
            })
            .collect()
    }

    pub(super) fn any_is_pending(world: &World) -> bool {
        world
            .resource::<Self>()
            .kinds
            .values()
            .any(|kind| (kind.is_pending)(world))
    }
}

/// Lets the simulation depend on a state.
pub trait StatesApp: Sealed {
    /// Has recordings carry the changes to `S` that are made outside the tick, and checkpoints its value.
    fn record_state<S: RecordedState>(&mut self) -> &mut Self;
}

impl StatesApp for App {
    fn record_state<S: RecordedState>(&mut self) -> &mut Self {
        let kind = Kind {
            skip_transition: |world| {
                if let NextState::Pending(state) | NextState::PendingIfNeq(state) =
                    std::mem::take(&mut *world.resource_mut::<NextState<S>>())
                {
                    world.insert_resource(State::new(state));
                }
            },
            current: |world| {
                StateChange::to(
                    world.get_resource::<State<S>>()?.get(),
                    false,
                    world.resource(),
                )
            },
            request: StateChange::request::<S>,
            is_pending: |world| {
                !matches!(
                    world.get_resource::<NextState<S>>(),
                    None | Some(NextState::Unchanged)
                )
            },
        };
        let mut states = self
            .require_plugin::<ScenesPlugin>()
            .world_mut()
            .resource_mut::<RecordedStates>();
        if states.kinds.insert(S::short_type_path(), kind).is_some() {
            return self;
        }
        // Bevy orders this schedule's sets only if it makes the schedule itself.
        bevy::state::state::setup_state_transitions_in_world(self.world_mut());
        let name = format!("kit.state.{}", S::type_path());
        let def = StateDef::<State<S>>::copied_by(&name, |state| State::new(state.get().clone()));
        let note = note_change::<S>
            .run_if(resource_exists::<Messages<StateTransitionEvent<S>>>)
            .in_set(StateTransitionSystems::TransitionSchedules);
        self.register_type::<S>()
            .register_resource_state(def.owned_by_player())
            .add_systems(
                StateTransition,
                (
                    note,
                    begin_transition.before(StateTransitionSystems::TransitionSchedules),
                ),
            )
    }
}

fn begin_transition(mut states: ResMut<RecordedStates>) {
    states.has_noted = false;
}

fn note_change<S: RecordedState>(
    mut transitions: MessageReader<StateTransitionEvent<S>>,
    types: Res<AppTypeRegistry>,
    mut states: ResMut<RecordedStates>,
) {
    for transition in transitions.read() {
        let is_same = transition.exited == transition.entered;
        if let Some(state) = &transition.entered
            && (!is_same || transition.allow_same_state_transitions)
        {
            let joins = std::mem::replace(&mut states.has_noted, true);
            let change = StateChange::to(state, is_same, &types);
            states
                .changes
                .extend(change.map(|change| StateChange { joins, ..change }));
        }
    }
}

//! Starts, pauses and ends the game with a state.

use bevy::prelude::*;
use bevy::state::state::StateTransitionSystems;
use glyphstage_core::{
    Checkpoint, Clock, Fault, Faults, FirstSystems, Phase, Profile, Simulation, Variables,
};

use super::{RecordedState, StatesApp};
use crate::change_scene::change_scene;
use crate::{Game, Scenes, end_scene_and_persistent};

const PAUSE_OWNER: &str = "kit.state";

/// Runs the game only in some values of a state. In the others no tick runs.
///
/// To enter one of them from outside starts the game, just before `OnEnter`. To leave them ends it,
/// just after `OnExit`, and puts all registered state back as it was before the start.
///
/// ```
/// # use bevy::prelude::*;
/// # use glyphstage_scene::GameStatePlugin;
/// #[derive(States, Reflect, Clone, Debug, Default, PartialEq, Eq, Hash)]
/// enum Screen {
///     #[default]
///     Menu,
///     Playing,
///     Paused,
/// }
///
/// App::new()
///     .add_plugins(bevy::state::app::StatesPlugin)
///     .init_state::<Screen>()
///     .add_plugins(GameStatePlugin::playing_in(Screen::Playing).paused_in(Screen::Paused));
/// ```
#[derive(Resource, Clone)]
pub struct GameStatePlugin<S: RecordedState> {
    playing: Vec<S>,
    paused: Vec<S>,
}

impl<S: RecordedState> GameStatePlugin<S> {
    /// The game plays in this state.
    pub fn playing_in(state: S) -> Self {
        Self {
            playing: vec![state],
            paused: Vec::new(),
        }
    }

    /// The game plays on in this state too.
    #[must_use]
    pub fn and_in(mut self, state: S) -> Self {
        self.playing.push(state);
        self
    }

    /// The game goes on in this state, with its world paused.
    #[must_use]
    pub fn paused_in(mut self, state: S) -> Self {
        self.paused.push(state);
        self
    }
}

impl<S: RecordedState> Plugin for GameStatePlugin<S> {
    fn build(&self, app: &mut App) {
        // An exclusive system that is ordered between two sets sees the commands of the first.
        let follow = start_or_end::<S>
            .after(StateTransitionSystems::TransitionSchedules)
            .before(StateTransitionSystems::EnterSchedules);
        app.record_state::<S>()
            .insert_resource(self.clone())
            .add_systems(StateTransition, follow)
            .add_systems(
                Simulation,
                hold_pause::<S>
                    .in_set(Phase::First)
                    .before(FirstSystems::Actions),
            );
        app.world_mut().resource_mut::<Clock>().set_stopped(true);
    }

    fn finish(&self, app: &mut App) {
        if !app
            .world()
            .contains_resource::<Messages<StateTransitionEvent<S>>>()
        {
            let cause = "the app has no such state, so the game never starts; call `init_state`";
            let fault = Fault::new("missing-state", S::short_type_path(), cause);
            app.world_mut().resource_mut::<Faults>().report(fault);
        }
    }
}

/// Triggered when a [`GameStatePlugin`] starts the game, before its first scene is spawned.
#[derive(Event, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct GameStarting;

/// Triggered when a [`GameStatePlugin`] ends the game, while that is still whole.
#[derive(Event, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct GameEnding;

/// The world as it was before the game that is running.
#[derive(Resource)]
pub(crate) struct BeforeGame(Checkpoint);

fn hold_pause<S: RecordedState>(
    states: Res<GameStatePlugin<S>>,
    state: If<Res<State<S>>>,
    mut clock: ResMut<Clock>,
) {
    clock.set_paused_by(PAUSE_OWNER, states.paused.contains(state.get()));
}

fn start_or_end<S: RecordedState>(world: &mut World) {
    let GameStatePlugin { playing, paused } = world.resource::<GameStatePlugin<S>>();
    let state = world.get_resource::<State<S>>();
    let should_run = state.is_some_and(|state| playing.contains(state) || paused.contains(state));
    match (world.contains_resource::<BeforeGame>(), should_run) {
        (false, true) => start(world),
        (true, false) => end(world),
        _ => {}
    }
}

fn start(world: &mut World) {
    let before = Checkpoint::take_for_new_game(world);
    world.insert_resource(BeforeGame(before));
    world.resource_mut::<Clock>().set_stopped(false);
    world.trigger(GameStarting);
    world.flush();
    glyphstage_core::end_scene(world);
    change_scene(world);
}

fn end(world: &mut World) {
    world.trigger(GameEnding);
    world.flush();
    let mut profile = Variables::default();
    Profile::carry_over(world, &mut profile);
    end_scene_and_persistent(world);
    if let Some(BeforeGame(before)) = world.remove_resource() {
        before.restore(world);
    }
    world.resource_mut::<Clock>().set_stopped(true);
    // The game may have come, or been reloaded, since the checkpoint.
    if let Some(game) = world.remove_resource::<Game>() {
        world.insert_resource(Scenes::default());
        game.start(world);
    }
    world.resource_mut::<Variables>().overlay(&profile);
}

//! Undo and restart.

use glyphstage_input::Actions;
use std::collections::VecDeque;
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_core::{
    BeforeTick, Checkpoint, Clock, EndOfTick, FirstSystems, Phase, Simulation, StateApp,
    StateClass, StateDef,
};
use glyphstage_scene::{SceneCause, SceneStarted, Scenes};

use crate::{SaveSystems, service};

pub(crate) fn plugin(app: &mut App) {
    let is_kept = resource_exists::<History>;
    let take_start = take_start.run_if(|history: Option<Res<History>>| {
        history.is_some_and(|history| history.start.is_none())
    });
    app.init_resource::<TickStart>()
        .register_resource_state(StateDef::<History>::transient("kit.history").left_by_undo())
        .register_unkept::<TickStart>(StateClass::Derived)
        .add_observer(forget)
        .add_systems(
            BeforeTick,
            take_tick_start
                .run_if(is_kept)
                .in_set(SaveSystems::Remember),
        )
        .add_systems(
            Simulation,
            take_start
                .in_set(Phase::First)
                .after(FirstSystems::SceneChange)
                .before(FirstSystems::Transition),
        )
        .add_systems(EndOfTick, serve.run_if(is_kept));
}

/// Triggered once an undo or a restart has taken the world back.
#[derive(Event, Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Undone;

#[derive(Clone, Copy)]
enum Request {
    Checkpoint,
    Undo,
    Restart,
}

/// A scene as it started. It has neither form after the load of a save that did not carry it.
#[derive(Clone)]
pub(crate) struct Start {
    /// There is none after a load, until the first restart.
    checkpoint: Option<Checkpoint>,
    /// The same as a save, which later saves of the scene carry.
    pub(crate) file: Option<Arc<str>>,
}

/// The states that the game can go back to. It is there if the game's rules use it. To use it from
/// Rust, add it with `app.init_resource::<History>()`.
///
/// Requests are served in order when the tick ends. They leave the input, the count of ticks and the
/// [`Profile`](glyphstage_core::Profile) alone. A new game and a load forget the checkpoints.
///
/// ```
/// # use bevy::prelude::*;
/// # use glyphstage_input::Actions;
/// # use glyphstage_save::History;
/// fn take_back(actions: Res<Actions>, mut history: ResMut<History>) {
///     if actions.repeated("move") {
///         history.checkpoint();
///     } else if actions.just_pressed("cancel") {
///         history.undo();
///     }
/// }
/// ```
#[derive(Resource, Clone, Reflect)]
#[reflect(Resource, Default)]
pub struct History {
    /// The most checkpoints to keep, past which the oldest goes: 1,000 by default.
    pub limit: usize,
    /// Each with the start of its scene.
    #[reflect(ignore)]
    kept: VecDeque<(Checkpoint, Option<Start>)>,
    #[reflect(ignore)]
    pub(crate) start: Option<Start>,
    #[reflect(ignore)]
    requests: Vec<Request>,
}

impl Default for History {
    fn default() -> Self {
        Self {
            limit: 1000,
            kept: VecDeque::new(),
            start: None,
            requests: Vec::new(),
        }
    }
}

impl History {
    /// Keeps the world as it was when this tick began.
    pub fn checkpoint(&mut self) {
        if !matches!(self.requests.last(), Some(Request::Checkpoint)) {
            self.requests.push(Request::Checkpoint);
        }
    }

    /// Goes back to the last checkpoint that was kept, and drops it. With none, it does nothing.
    pub fn undo(&mut self) {
        self.requests.push(Request::Undo);
    }

    /// Goes back to the start of the scene. The checkpoints stay.
    pub fn restart(&mut self) {
        self.requests.push(Request::Restart);
    }

    /// How many checkpoints there are.
    pub fn count(&self) -> usize {
        self.kept.len()
    }

    /// Begins afresh from a save, which may carry the start of its scene.
    pub(crate) fn resume(&mut self, start: Option<String>) {
        self.kept.clear();
        self.set_start(start);
    }

    pub(crate) fn set_start(&mut self, start: Option<String>) {
        self.start = Some(Start {
            checkpoint: None,
            file: start.map(Arc::from),
        });
    }
}

#[derive(Resource, Default)]
struct TickStart(Option<Checkpoint>);

fn forget(started: On<SceneStarted>, mut history: If<ResMut<History>>) {
    match started.cause {
        SceneCause::Load | SceneCause::Resume => {}
        SceneCause::Change | SceneCause::Return => history.start = None,
        _ => (history.kept, history.start) = default(),
    }
}

fn take_tick_start(world: &mut World) {
    let is_needed =
        world.resource::<History>().limit > 0 && !world.resource::<Clock>().is_stalled();
    world.resource_mut::<TickStart>().0 = is_needed.then(|| Checkpoint::take_for_undo(world));
}

fn take_start(world: &mut World) {
    let file = service::encode_start(world).ok().map(Arc::from);
    let checkpoint = Some(Checkpoint::take_for_undo(world));
    world.resource_mut::<History>().start = Some(Start { checkpoint, file });
}

fn serve(world: &mut World) {
    if world.resource::<History>().requests.is_empty() {
        return;
    }
    let mut requests = std::mem::take(&mut world.resource_mut::<History>().requests)
        .into_iter()
        .peekable();
    while let Some(request) = requests.next() {
        let tick_start = world.resource::<TickStart>().0.clone();
        let mut history = world.resource_mut::<History>();
        match request {
            Request::Checkpoint => {
                let start = history.start.clone();
                history
                    .kept
                    .extend(tick_start.map(|checkpoint| (checkpoint, start)));
                let excess = history.kept.len().saturating_sub(history.limit);
                history.kept.drain(..excess);
            }
            // Many actors can ask at once, and the world need go back only for the last.
            Request::Undo
                if history.kept.len() > 1 && matches!(requests.peek(), Some(Request::Undo)) =>
            {
                _ = history.kept.pop_back();
            }
            Request::Restart if matches!(requests.peek(), Some(Request::Restart)) => {}
            Request::Undo => {
                if let Some((checkpoint, start)) = history.kept.pop_back() {
                    history.start = start;
                    checkpoint.restore(world);
                    world.trigger(Undone);
                }
            }
            Request::Restart => restart(world),
        }
    }
}

fn restart(world: &mut World) {
    let Some(Start { checkpoint, file }) = world.resource::<History>().start.clone() else {
        return;
    };
    if let Some(checkpoint) = checkpoint {
        checkpoint.restore(world);
        world.trigger(Undone);
    } else if file.as_ref().is_some_and(|file| load_start(world, file)) {
        let checkpoint = Some(Checkpoint::take_for_undo(world));
        world.resource_mut::<History>().start = Some(Start { checkpoint, file });
    } else {
        // To enter the scene afresh is the nearest thing to a start that is not known.
        let mut scenes = world.resource_mut::<Scenes>();
        if let Some(scene) = scenes.current().map(String::from) {
            scenes.go_to(scene.as_str());
        }
    }
}

/// Says whether it worked. Unlike a load, it leaves the keys that are held alone.
fn load_start(world: &mut World, file: &str) -> bool {
    let held = world.resource::<Actions>().clone();
    let outcome = service::load_start(world, file);
    let mut actions = world.resource_mut::<Actions>();
    if actions.context() == held.context() {
        *actions = held;
    }
    outcome
        .inspect_err(|cause| warn!("cannot load the scene's start: {cause}"))
        .is_ok()
}

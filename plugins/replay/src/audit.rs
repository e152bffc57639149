//! Finds shared state that a game's systems change outside the tick, which no recording holds.

use std::sync::Arc;

use bevy::ecs::change_detection::Tick;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{
    Actor, BeforeTick, BetweenTicks, Fault, FaultReporter, Faults, LookOnly, SpawnKey, StateApp,
    StateClass, StateHash, state_hashes,
};
use glyphstage_save::SaveSystems;
use glyphstage_scene::{ApplyStateSystems, Game, RecordedStates, Scenes};

use crate::Playback;

const CODE: &str = "outside-tick";
const ADVICE: &str =
    "outside the tick, so a replay would differ; do that in the `Simulation` schedule";
/// A recording carries what the host does to these.
const RECORDED: [&str; 2] = ["kit.clock", "kit.scenes"];

/// Whether it is a fault for a system to change shared state outside the tick while a scene plays.
///
/// It is on in a build with debug assertions. Set it to `ReplayAudit(false)` if you need no replays.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Resource)]
pub struct ReplayAudit(pub bool);

impl Default for ReplayAudit {
    fn default() -> Self {
        Self(cfg!(debug_assertions))
    }
}

/// The hashes when the frame began or the last tick ended. What a test does between frames is its own affair.
#[derive(Resource, Default)]
struct Watched {
    hashes: Option<(Tick, Vec<(Arc<str>, StateHash)>)>,
    is_in_frame: bool,
}

pub(crate) fn plugin(app: &mut App) {
    let is_on = || resource_equals(ReplayAudit(true));
    let in_frame =
        |is_in_frame| move |mut watched: ResMut<Watched>| watched.is_in_frame = is_in_frame;
    app.init_resource::<ReplayAudit>()
        .init_resource::<Watched>()
        .register_unkept::<Watched>(StateClass::Local)
        .add_systems(First, in_frame(true).pipe(begin).run_if(is_on()))
        .add_systems(
            BeforeTick,
            compare
                .run_if(is_on())
                .after(ApplyStateSystems)
                .before(SaveSystems::Prepare),
        )
        .add_systems(BetweenTicks, begin.run_if(is_on()).after(ApplyStateSystems))
        .add_systems(Last, in_frame(false).pipe(compare).run_if(is_on()));
}

fn begin(world: &mut World) {
    // A playback checks its own hashes, and jumps when it seeks.
    let is_watched = world.resource::<Watched>().is_in_frame
        && world.resource::<Scenes>().current().is_some()
        && !world.contains_resource::<Playback>();
    let watched = is_watched.then(|| (world.increment_change_tick(), state_hashes(world)));
    world.resource_mut::<Watched>().hashes = watched;
}

/// Excuses what has changed since the last tick, and what changes before the next.
pub(crate) fn excuse(world: &mut World) {
    world.resource_mut::<Watched>().hashes = None;
}

fn compare(world: &mut World) {
    let Some((since, before)) = world.resource_mut::<Watched>().hashes.take() else {
        return;
    };
    let now = world.change_tick();
    let is_reloaded = world
        .get_resource_ref::<Game>()
        .is_some_and(|game| game.last_changed().is_newer_than(since, now));
    if is_reloaded || !world.resource::<RecordedStates>().changes().is_empty() {
        return;
    }
    for ((name, old), (_, new)) in before.into_iter().zip(state_hashes(world)) {
        if old == new || RECORDED.contains(&&*name) {
            continue;
        }
        if &*name == "kit.transform"
            && let Some(actor) = first_moved(world, since)
        {
            let report = |In(actor), mut faults: FaultReporter| {
                faults.report(actor, CODE, format_args!("it was moved {ADVICE}"));
            };
            let _ = world.run_system_cached_with(report, actor);
        } else {
            let fault = Fault::new(
                CODE,
                format!("state {name:?}"),
                format!("it was changed {ADVICE}"),
            );
            world.resource_mut::<Faults>().report(fault);
        }
    }
}

/// One actor is enough to find the system, and a crowd would fill the log.
fn first_moved(world: &mut World, since: Tick) -> Option<Entity> {
    let now = world.change_tick();
    let mut actors = world.query_filtered::<(&SpawnKey, Entity, Ref<Transform>), (With<Actor>, Without<LookOnly>, Allow<Disabled>)>();
    let moved = actors
        .iter(world)
        .filter(|(.., transform)| transform.last_changed().is_newer_than(since, now));
    moved
        .map(|(key, entity, _)| (key, entity))
        .min()
        .map(|(_, entity)| entity)
}

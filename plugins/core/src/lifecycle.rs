//! How a scene begins and ends, as far as any plugin needs to know.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::relationship::Relationship;
use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;

use crate::placement::MAX_DEPTH;
use crate::{Actor, Persistent, Sealed, SimTimer, SpawnKey, TimerOf};

pub(crate) fn plugin(app: &mut App) {
    app.add_owner_link::<ChildOf>()
        .add_owner_link::<TimerOf>()
        .edit_schedule(AfterSceneStart, |schedule| {
            schedule.set_executor(SingleThreadedExecutor::new());
            schedule.configure_sets((SceneStartSystems::Layout, SceneStartSystems::View).chain());
        });
}

/// Runs once a scene's actors are all there, so that its first picture is right before any tick.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct AfterSceneStart;

/// The order within [`AfterSceneStart`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SceneStartSystems {
    /// The UI is laid out, which decides how much room the world has.
    Layout,
    /// The view is pointed through the camera.
    View,
}

/// Triggered on an actor that a change of scene has put on a spawn point, before it is moved there.
#[derive(EntityEvent, Clone, Copy, Debug)]
pub struct Arrived {
    /// The player, or a persistent actor.
    pub entity: Entity,
    /// The actor that it arrives on.
    pub spawn_point: Entity,
}

/// Triggered just before the scene's actors and timers are despawned.
#[derive(Event, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SceneEnding;

#[derive(Resource, Default)]
struct OwnerLinks(Vec<fn(EntityRef) -> Option<Entity>>);

/// Tells the kit which entities belong to which.
pub trait OwnerApp: Sealed {
    /// Has [`owner_of`] follow a relationship, as it does `ChildOf` and [`TimerOf`].
    fn add_owner_link<R: Relationship>(&mut self) -> &mut Self;
}

impl OwnerApp for App {
    fn add_owner_link<R: Relationship>(&mut self) -> &mut Self {
        let mut links = self.world_mut().get_resource_or_init::<OwnerLinks>();
        links.0.push(|entity| entity.get::<R>().map(R::get));
        self
    }
}

/// The entity that another belongs to: its parent, or the actor whose timer or tween it is.
pub fn owner_of(world: &World, entity: Entity) -> Option<Entity> {
    let entity = world.get_entity(entity).ok()?;
    let links = world.get_resource::<OwnerLinks>()?;
    links.0.iter().find_map(|link| link(entity))
}

/// Triggers [`SceneEnding`], then despawns in spawn order every actor and timer that is not
/// [`Persistent`].
pub fn end_scene(world: &mut World) {
    world.trigger(SceneEnding);
    world.flush();
    let mut owned: Vec<_> = world
        .query_filtered::<(&SpawnKey, Entity), (Or<(With<Actor>, With<SimTimer>)>, Allow<Disabled>)>()
        .iter(world)
        .map(|(key, entity)| (*key, entity))
        .collect();
    owned.retain(|&(_, entity)| !persists(world, entity));
    owned.sort_unstable();
    for (_, entity) in owned {
        // Children and owned timers have gone with their owner by now.
        if let Ok(entity) = world.get_entity_mut(entity) {
            entity.despawn();
        }
    }
}

fn persists(world: &World, entity: Entity) -> bool {
    let owners = std::iter::successors(Some(entity), |&owned| owner_of(world, owned));
    owners
        .take(MAX_DEPTH)
        .any(|owner| world.get::<Persistent>(owner).is_some())
}

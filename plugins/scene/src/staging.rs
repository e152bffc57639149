//! Prepares a scene while the old one still stands, and then swaps it in.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::BoxedSystem;
use bevy::prelude::*;
use glyphstage_camera::aim_view;
use glyphstage_core::{
    Fault, Faults, Persistent, Placements, Random, Roster, Teleport, Variables, end_scene,
};
use glyphstage_motion::{ActionMovement, Facing};
use glyphstage_ui::settle;
use serde::{Deserialize, Serialize};

use crate::cast::{Home, Origin, Spawner, release_persistent, spawned_since};
use crate::scene::SceneData;
use crate::{Game, SceneChange, Scenes};

type Builder = BoxedSystem<(), Result>;

#[derive(Resource, Default)]
pub(crate) struct Builders(pub(crate) BTreeMap<String, Arc<dyn Fn() -> Builder + Send + Sync>>);

/// Adds scenes that Rust builds.
pub trait SceneApp: glyphstage_core::Sealed {
    /// Has a system build the scene with this ID, after what a RON file of the same ID holds.
    ///
    /// It runs while the old scene still stands, and its commands are applied once that has gone.
    /// If it fails they are dropped, and the old scene plays on. Loading a save runs it again, with
    /// the [`Random`] and the [`Variables`] that it first had.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use glyphstage_core::Actor;
    /// # use glyphstage_scene::*;
    /// fn cave(mut commands: Commands) -> Result {
    ///     commands.spawn(Actor::new("bat"));
    ///     Ok(())
    /// }
    ///
    /// App::new().add_plugins(ScenesPlugin).add_scene("cave", cave);
    /// ```
    fn add_scene<M>(
        &mut self,
        id: &str,
        build: impl IntoSystem<(), Result, M> + Clone + Send + Sync + 'static,
    ) -> &mut Self;
}

impl SceneApp for App {
    fn add_scene<M>(
        &mut self,
        id: &str,
        build: impl IntoSystem<(), Result, M> + Clone + Send + Sync + 'static,
    ) -> &mut Self {
        let make = move || -> Builder { Box::new(IntoSystem::into_system(build.clone())) };
        let mut builders = self.world_mut().get_resource_or_init::<Builders>();
        builders.0.insert(id.to_owned(), Arc::new(make));
        self
    }
}

/// Triggered once a scene's actors are all there. The old one ended with a
/// [`SceneEnding`](glyphstage_core::SceneEnding).
#[derive(Event, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SceneStarted {
    /// The scene's ID.
    pub scene: String,
    /// Why it started.
    pub cause: SceneCause,
    /// Where the player arrived, if the change named a place.
    pub spawn_point: Option<String>,
}

/// Why a scene started.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SceneCause {
    /// The game went there.
    Change,
    /// The game began again there.
    NewGame,
    /// A save was loaded.
    Load,
    /// Its files were read again.
    Reload,
}

/// What a Rust scene was built from.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Ingredients(Random, Variables);

impl Ingredients {
    pub(crate) fn of(world: &World) -> Self {
        Self(
            world.resource::<Random>().clone(),
            world.resource::<Variables>().clone(),
        )
    }

    pub(crate) fn give_to(self, world: &mut World) {
        world.insert_resource(self.0);
        world.insert_resource(self.1);
    }
}

/// How the scene that is playing began.
#[derive(Resource, Default)]
pub(crate) struct Opening {
    pub(crate) cast: Vec<Origin>,
    pub(crate) ingredients: Option<Ingredients>,
}

pub(crate) struct Staged {
    id: String,
    data: Option<Arc<SceneData>>,
    built: Option<(Builder, Ingredients)>,
}

impl Staged {
    pub(crate) fn prepare(world: &mut World, id: &str) -> Result<Self, Fault> {
        let fault = |code, cause: String| Fault::new(code, format!("scene {id:?}"), cause);
        let data = world
            .get_resource::<Game>()
            .and_then(|it| it.scenes.get(id).cloned());
        let mut built = None;
        if let Some(make) = world.resource::<Builders>().0.get(id).cloned() {
            let (mut builder, ingredients) = (make(), Ingredients::of(world));
            builder.initialize(world);
            let cause = match builder.run_without_applying_deferred((), world) {
                Ok(Ok(())) => None,
                Ok(Err(error)) => Some(error.to_string()),
                Err(error) => Some(error.to_string()),
            };
            if let Some(cause) = cause {
                ingredients.give_to(world);
                return Err(fault(
                    "scene",
                    cause.lines().next().unwrap_or_default().into(),
                ));
            }
            built = Some((builder, ingredients));
        } else if data.is_none() {
            return Err(fault("unknown-scene", "the game has no such scene".into()));
        }
        let id = id.to_owned();
        Ok(Self { id, data, built })
    }

    pub(crate) fn enter(self, world: &mut World, change: &SceneChange) {
        let mut cause = SceneCause::Change;
        if change.is_new_game {
            cause = SceneCause::NewGame;
            release_persistent(world);
        }
        end_scene(world);
        if let Some(game) = world.get_resource::<Game>().filter(|_| change.is_new_game) {
            let mut variables = game.first_variables();
            for name in &change.keep {
                variables.set(name, world.resource::<Variables>().get(name));
            }
            world.insert_resource(variables);
        }
        self.raise(world, |world| {
            if let Some(id) = &change.spawn_point {
                arrive_at(world, id);
            }
        });
        begin(world, cause, change.spawn_point.clone());
    }

    /// Spawns the scene on an empty stage. The camera comes after `arrive`, to find its target.
    pub(crate) fn raise(self, world: &mut World, arrive: impl FnOnce(&mut World)) {
        let before = world.resource::<Roster>().latest();
        world.resource_mut::<Scenes>().current = Some(self.id.clone());
        let mut spawner = Spawner::new(world, Home::Scene(self.id));
        let data = self.data.unwrap_or_default();
        for map in &data.maps {
            let map = map.spawn(spawner.world);
            spawner.adopt(map, "map");
        }
        for actor in &data.actors {
            spawner.spawn(actor, None);
        }
        let ingredients = self.built.map(|(mut builder, ingredients)| {
            builder.apply_deferred(spawner.world);
            ingredients
        });
        spawner.world.flush();
        arrive(spawner.world);
        if let Some(camera) = &data.camera {
            let camera = camera.spawn(spawner.world);
            spawner.adopt(camera, "camera");
        }
        spawner.adopt_strays(before);
        let cast = spawned_since(world, before)
            .into_iter()
            .filter_map(|(_, it)| world.get::<Origin>(it).cloned())
            .collect();
        world.insert_resource(Opening { cast, ingredients });
    }
}

/// Tells the game of its scene, and readies the picture.
pub(crate) fn begin(world: &mut World, cause: SceneCause, spawn_point: Option<String>) {
    let scene = world
        .resource::<Scenes>()
        .current
        .clone()
        .unwrap_or_default();
    world.trigger(SceneStarted {
        scene,
        cause,
        spawn_point,
    });
    world.flush();
    settle(world);
    aim_view(world);
}

/// The actors that a spawn point takes, and whose place a reload keeps.
pub(crate) type Travels = (
    Or<(With<Persistent>, With<ActionMovement>)>,
    Without<ChildOf>,
    Allow<Disabled>,
);

fn arrive_at(world: &mut World, id: &str) {
    let locate = |In(id): In<String>, roster: Res<Roster>, placements: Placements| {
        let point = roster.find(&id)?;
        Some((point, placements.position(point)?.truncate()))
    };
    let Ok(Some((point, at))) = world.run_system_cached_with(locate, id.to_owned()) else {
        let cause = "the scene has no actor with this ID";
        let fault = Fault::new("unknown-spawn-point", format!("spawn point {id:?}"), cause);
        return world.resource_mut::<Faults>().report(fault);
    };
    let facing = world.get::<Facing>(point).copied();
    let mut travellers = world.query_filtered::<Entity, Travels>();
    for traveller in travellers.iter(world).collect::<Vec<_>>() {
        if let Some((mut own, facing)) = world.get_mut(traveller).zip(facing) {
            *own = facing;
        }
        Teleport(at).apply(world.entity_mut(traveller));
    }
}

/// Spawns again a persistent actor that another scene wrote, or an instance of a prefab.
pub(crate) fn respawn(world: &mut World, origin: &Origin) {
    match &origin.home {
        Home::Scene(id) => {
            let scene = world
                .resource::<Game>()
                .scenes
                .get(id)
                .cloned()
                .unwrap_or_default();
            let mut actors = scene.actors.iter();
            if let Some(actor) = actors.find(|it| it.id.as_ref() == Some(&origin.name)) {
                Spawner::new(world, origin.home.clone()).spawn(actor, None);
            }
        }
        Home::Prefab(id, serial) if origin.name.is_empty() => {
            let entity = world.spawn_empty().id();
            if !crate::prefabs::dress(world, entity, id, Some(*serial), Vec2::ZERO) {
                world.despawn(entity);
            }
        }
        Home::Prefab(..) => {}
    }
}

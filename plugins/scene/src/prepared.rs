//! Prepares a scene while the old one still stands, and then spawns it.

use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_core::{AfterSceneStart, Fault, Roster};
use glyphstage_schema::{ErrorMessage, ReservedActors, SceneDef};

use crate::builders::{BuildInputs, Builder, Builders};
use crate::origin::{MADE_IN_RUST, MADE_ON_START, Origin, OriginFile};
use crate::spawn::{Spawner, spawned_since};
use crate::{Game, Scenes};

/// Triggered once a scene's actors are all there. The old one ended with a
/// [`SceneEnding`](glyphstage_core::SceneEnding).
#[derive(Event, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SceneStarted {
    /// The scene's ID.
    pub scene: String,
    /// Why the scene started.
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
    /// The game's files were read again.
    Reload,
    /// The scene that was pushed over it has been popped, and it goes on as it was.
    Resume,
    /// The game went there, and it is remembered as it was left.
    Return,
}

impl SceneStarted {
    /// Triggers this event for the scene that is playing. Follow it with [`AfterSceneStart`].
    pub fn trigger(world: &mut World, cause: SceneCause, spawn_point: Option<String>) {
        let scene = world
            .resource::<Scenes>()
            .current()
            .unwrap_or_default()
            .to_owned();
        let (file, before) = (
            OriginFile::Scene(scene.clone()),
            world.resource::<Roster>().latest(),
        );
        world.trigger(Self {
            scene,
            cause,
            spawn_point,
        });
        world.flush();
        if world.resource::<Roster>().latest() != before {
            let spawned = spawned_since(world, before)
                .into_iter()
                .map(|(_, entity)| entity);
            let origins = Spawner::new(world, file).name_runtime_entities(spawned, MADE_ON_START);
            world
                .resource_mut::<InitialScene>()
                .made_in_rust
                .extend(origins);
        }
    }

    /// Triggers this event for the scene that is playing, and runs [`AfterSceneStart`].
    pub(crate) fn announce(world: &mut World, cause: SceneCause, spawn_point: Option<String>) {
        Self::trigger(world, cause, spawn_point);
        world.run_schedule(AfterSceneStart);
    }
}

/// What the scene that is playing began with.
#[derive(Resource, Default, Reflect, Clone)]
#[reflect(Component, from_reflect = false)]
#[non_exhaustive]
pub struct InitialScene {
    /// The origin of each entity that Rust spawned with it, whether or not it is still there.
    pub made_in_rust: Vec<Origin>,
    /// What its Rust part was built from.
    #[reflect(ignore)]
    pub build_inputs: BuildInputs,
}

/// A scene that can no longer fail to start. Preparing it leaves the scene that is playing alone.
pub struct PreparedScene {
    id: String,
    definition: Arc<SceneDef>,
    /// A system that has run, and whose commands wait.
    built: Option<(Builder, BuildInputs)>,
}

impl PreparedScene {
    /// Prepares a scene of the world's [`Game`], by running the system that builds it, if it has one.
    pub fn new(world: &mut World, id: &str) -> Result<Self, Fault> {
        let game = world.get_resource::<Game>();
        let definition = game.and_then(|game| game.definition.scenes.get(id).cloned());
        Self::with_definition(world, id, definition)
    }

    pub(crate) fn with_definition(
        world: &mut World,
        id: &str,
        definition: Option<Arc<SceneDef>>,
    ) -> Result<Self, Fault> {
        let fault = |code, cause: &str| Fault::new(code, format!("scene {id:?}"), cause);
        let mut built = None;
        if let Some(mut builder) = world.resource::<Builders>().get(id) {
            let inputs = BuildInputs::of(world);
            builder.initialize(world);
            let outcome = builder.run_without_applying_deferred((), world);
            let outcome = outcome.map_err(|error| error.to_string());
            if let Err(cause) = outcome.and_then(|ran| ran.map_err(|error| error.to_string())) {
                inputs.install(world);
                // The lines after the first are a backtrace.
                return Err(fault("scene", cause.lines().next().unwrap_or_default()));
            }
            built = Some((builder, inputs));
        } else if definition.is_none() {
            let known = world
                .get_resource::<Game>()
                .into_iter()
                .flat_map(Game::scene_ids);
            let message = ErrorMessage::from("the game has no such scene").suggesting(id, known);
            return Err(fault("unknown-scene", &message.to_string()));
        }
        Ok(Self {
            id: id.to_owned(),
            definition: definition.unwrap_or_default(),
            built,
        })
    }

    /// Spawns the scene, once the old one has ended. Follow it with [`SceneStarted::trigger`].
    ///
    /// `place_actors` runs before the cameras are spawned, so that they start where their targets are.
    pub fn spawn(self, world: &mut World, place_actors: impl FnOnce(&mut World)) {
        crate::game_wide::spawn(world);
        let before = world.resource::<Roster>().latest();
        let build_inputs = self
            .built
            .as_ref()
            .map_or_else(|| BuildInputs::of(world), |(_, inputs)| inputs.clone());
        world.resource_mut::<Scenes>().current = Some(self.id.clone());
        let mut spawner = Spawner::new(world, OriginFile::Scene(self.id));
        for map in &self.definition.maps {
            spawner.spawn_fixture(&map.actor);
        }
        for actor in &self.definition.actors {
            spawner.spawn(actor, None);
        }
        if let Some((mut builder, _)) = self.built {
            builder.apply_deferred(spawner.world);
        }
        spawner.world.flush();
        place_actors(spawner.world);
        for camera in &self.definition.cameras {
            spawner.spawn_fixture(camera);
        }
        spawner.world.flush();
        ReservedActors::release(spawner.world);
        let entities = spawned_since(spawner.world, before)
            .into_iter()
            .map(|(_, entity)| entity);
        let made_in_rust = spawner.name_runtime_entities(entities, MADE_IN_RUST);
        world.insert_resource(InitialScene {
            made_in_rust,
            build_inputs,
        });
    }
}

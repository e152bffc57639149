//! Scenes that Rust builds.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::ecs::system::BoxedSystem;
use bevy::prelude::*;
use glyphstage_core::{Random, Variables};
use serde::{Deserialize, Serialize};

pub(crate) type Builder = BoxedSystem<(), Result>;

#[derive(Resource, Default)]
pub(crate) struct Builders(BTreeMap<String, Arc<dyn Fn() -> Builder + Send + Sync>>);

impl Builders {
    pub(crate) fn ids(&self) -> impl Iterator<Item = String> {
        self.0.keys().cloned()
    }

    /// A fresh copy of a scene's system, so that nothing carries over from an earlier visit.
    pub(crate) fn get(&self, id: &str) -> Option<Builder> {
        self.0.get(id).map(|make| make())
    }
}

/// Adds scenes that Rust builds.
pub trait SceneApp: glyphstage_core::Sealed {
    /// Has a system build the scene with this ID, after what a RON file of the same ID holds.
    ///
    /// The system runs while the old scene still stands, and its commands are applied once that has gone.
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

/// What a Rust scene is built from. With the same, it comes out the same.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct BuildInputs(pub Random, pub Variables);

impl BuildInputs {
    /// Copies the world's.
    pub fn of(world: &World) -> Self {
        Self(
            world.resource::<Random>().clone(),
            world.resource::<Variables>().clone(),
        )
    }

    /// Makes them the world's.
    pub fn install(self, world: &mut World) {
        world.insert_resource(self.0);
        world.insert_resource(self.1);
    }
}

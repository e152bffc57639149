//! A whole game, loaded and checked.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use bevy::prelude::*;
use glyphstage_core::{
    GameFiles, Profile, Random, Stage, StepMode, Variables, View, register_reflected,
};
use glyphstage_schema::{GameDef, Report, Symbols};

use crate::manifest::Manifests;
use crate::renamed::Renamed;
use crate::{GameSource, Scenes};

/// A game whose every file has been read and checked, so that none can fail while it plays.
#[derive(Resource, Reflect)]
#[reflect(Component, from_reflect = false)]
pub struct Game {
    #[reflect(ignore)]
    pub(crate) source: GameSource,
    #[reflect(ignore)]
    pub(crate) definition: GameDef,
    pub(crate) stage: Stage,
    pub(crate) start: String,
    pub(crate) first_variables: Variables,
    pub(crate) profile: Profile,
    pub(crate) id: Option<String>,
    pub(crate) seed: Option<u64>,
    pub(crate) step_mode: StepMode,
    #[reflect(ignore)]
    pub(crate) renamed: Renamed,
    #[reflect(ignore)]
    pub(crate) manifests: Manifests,
}

/// The files as the latest attempt to load them found them, whether or not it succeeded.
#[derive(Resource)]
pub(crate) struct LatestAttempt(pub(crate) GameSource);

impl Game {
    /// Makes this the world's game. Its first scene is spawned at startup, or on the next tick.
    pub fn start(self, world: &mut World) {
        let seed = self.source.seed.or(self.seed);
        world.insert_resource(Random::new(
            seed.unwrap_or_else(|| world.resource::<Random>().seed()),
        ));
        world.insert_resource(View::of(&self.stage));
        world.resource_mut::<Scenes>().go_to(self.start.as_str());
        self.declare_variables(world);
        self.install(world);
    }

    /// Gives the variables that the world lacks their first values.
    pub(crate) fn declare_variables(&self, world: &mut World) {
        let mut variables = self.first_variables.clone();
        variables.overlay(world.resource());
        world.insert_resource(variables);
    }

    /// What the game leaves at its default stays as the host has it.
    pub(crate) fn install(self, world: &mut World) {
        if let Some(old) = world.remove_resource::<Self>() {
            for setting in &old.definition.settings {
                setting.revert(world);
            }
        }
        let actors = self.definition.all_actors();
        let written = actors.iter().flat_map(|actor| actor.components.iter());
        let written: BTreeMap<_, _> = written
            .map(|it| (it.reflect_type_path(), it.component_type()))
            .collect();
        for type_id in written.into_values() {
            register_reflected(world, type_id);
        }
        world.insert_resource(self.profile.clone());
        world.insert_resource(self.stage.clone());
        world.insert_resource(self.source.files.clone());
        world.insert_resource(LatestAttempt(self.source.clone()));
        for setting in &self.definition.settings {
            setting.apply(world);
        }
        world.insert_resource(self);
    }

    /// The `id` in its `game.ron`, which its saves and their folder are known by.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// What it was loaded from.
    pub fn source(&self) -> &GameSource {
        &self.source
    }

    /// Its files, which know what loading has read of them.
    pub fn files(&self) -> &GameFiles {
        &self.source.files
    }

    /// The folder that the game was opened from, or its lone scene there, whichever scene it starts at.
    pub fn location(&self) -> Option<PathBuf> {
        self.path()?;
        let folder = self.source.files.folder()?.canonicalize().ok()?;
        Some(
            self.source
                .lone_scene
                .iter()
                .fold(folder, |folder, scene| folder.join(scene)),
        )
    }

    /// The values that its variables begin with.
    pub fn first_variables(&self) -> &Variables {
        &self.first_variables
    }

    /// The `stepping` in its `game.ron`.
    pub fn step_mode(&self) -> StepMode {
        self.step_mode
    }

    /// The game's title.
    pub fn title(&self) -> &str {
        &self.stage.title
    }

    /// The ID of the scene that the game starts at.
    pub fn start_scene(&self) -> &str {
        &self.start
    }

    /// The IDs of the game's scenes, sorted.
    pub fn scene_ids(&self) -> impl Iterator<Item = &str> {
        self.definition.scene_ids.iter().map(String::as_str)
    }

    /// The absolute path that the game was opened from, unless it is part of the program.
    pub fn path(&self) -> Option<&Path> {
        self.source.path.as_deref()
    }

    /// A hash of what the game's RON and maps say. Comments, layout and images are no part of it.
    pub fn content_hash(&self) -> u64 {
        self.definition.content_hash
    }

    /// What is odd about the game, but does not stop it from running.
    pub fn warnings(&self) -> &Report {
        &self.definition.report
    }

    /// Where each scene, prefab, actor, variable and signal is defined and used.
    pub fn symbols(&self) -> &Symbols {
        &self.definition.symbols
    }

    /// The scenes and prefabs as they were read, and the texts that spans point into.
    pub fn definition(&self) -> &GameDef {
        &self.definition
    }
}

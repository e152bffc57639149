//! A whole game, loaded and checked.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_core::{Clock, FileError, Random, Stage, Variables, View};
use glyphstage_input::Actions;
use glyphstage_ui::Themes;
use glyphstage_visual::Pictures;

use crate::actors::ActorData;
use crate::game_file::{MAX_CELL_SIDE, Settings};
use crate::loader::Loader;
use crate::report::suggestion;
use crate::scene::SceneData;
use crate::source::{GAME_FILE, SCENE_SUFFIX, is_map, scene_id};
use crate::staging::Builders;
use crate::{GameSource, Problem, Report, Scenes};

/// A game whose every file has been read and checked, so that none can fail while it plays.
#[derive(Resource)]
pub struct Game {
    pub(crate) source: GameSource,
    settings: Settings,
    stage: Stage,
    start: String,
    scene_ids: Vec<String>,
    pub(crate) scenes: BTreeMap<String, Arc<SceneData>>,
    pub(crate) prefabs: BTreeMap<String, Arc<ActorData>>,
    /// The files that it was read from.
    pub(crate) paths: Vec<String>,
    pictures: Pictures,
    content_hash: u64,
    warnings: Report,
}

impl Game {
    /// Reads a game, with the components, actions and scenes that `world` has registered.
    ///
    /// The world must have had [`ScenesPlugin`](crate::ScenesPlugin) added.
    pub fn load(source: &GameSource, world: &World) -> Result<Self, Report> {
        let (files, mut report) = (&source.files, Report::default());
        // Without this, a mistyped path such as `/` would be searched for scenes.
        if let (None, Err(error @ FileError::Missing)) = (&source.lone_scene, files.read(GAME_FILE))
        {
            let cause = format!("{error}; a game's folder needs one, if only `Game()`");
            return Err(Problem::in_file(files.display(GAME_FILE), cause).into());
        }
        let registry = world.resource::<AppTypeRegistry>().read();
        let mut loader = Loader::new(files, world, &registry);
        let paths = loader.by_id(source.scene_paths(), "scene", &mut report);
        loader.known.prefab_paths = loader.by_id(source.prefab_paths(), "prefab", &mut report);
        loader.names.built = world.resource::<Builders>().0.keys().cloned().collect();
        let mut ids = loader.names.built.clone();
        ids.extend(paths.keys().cloned());
        loader.known.scene_ids = ids.into_iter().collect();

        let settings = match source.lone_scene {
            Some(_) => Some(Settings::default()),
            None => loader.read(GAME_FILE, &mut report, Loader::game_file),
        };
        if let Some(settings) = &settings {
            let built_in = world.resource::<Actions>().defined();
            let authored = settings
                .actions
                .iter()
                .map(|(name, it)| (name.as_str(), it.kind()));
            let actions = built_in
                .chain(authored)
                .map(|(name, kind)| (name.to_owned(), kind));
            (loader.known.actions, loader.cell_size) =
                (Some(actions.collect()), settings.cell_size);
        }
        for id in loader.known.prefab_paths.clone().into_keys() {
            loader.prefab(&id, &mut report);
        }
        let mut scenes = BTreeMap::new();
        for (id, path) in paths {
            let scene = loader.read(&path, &mut report, |loader, document| {
                if is_map(&path) {
                    return Some(loader.map_as_scene(document, &id, &path));
                }
                loader.scene(document, &id)
            });
            let lost = SceneData {
                lost_a_map: true,
                ..default()
            };
            scenes.insert(id, Arc::new(scene.unwrap_or(lost)));
        }
        loader.names.report(&scenes, &mut report);
        let settings = settings.unwrap_or_default();
        let start = choose_start(source, &settings, &loader.known.scene_ids, &mut report);
        report.sort();
        if report.has_errors() {
            return Err(report);
        }
        let pictures = loader.pictures.paths().map(String::from);
        Ok(Self {
            source: source.clone(),
            stage: stage_for(
                &settings,
                source,
                scenes.get(&start).into_iter().chain(scenes.values()),
            ),
            settings,
            start,
            scene_ids: loader.known.scene_ids,
            scenes,
            prefabs: loader.prefabs,
            paths: loader.paths.into_iter().chain(pictures).collect(),
            pictures: loader.pictures,
            content_hash: loader.content.digest(),
            warnings: report,
        })
    }

    /// Makes this the world's game. Its first scene is spawned at startup, or on the next tick.
    pub fn start(self, world: &mut World) {
        world.insert_resource(Random::new(self.source.seed));
        world.insert_resource(View::of(&self.stage));
        world.resource_mut::<Scenes>().go_to(self.start.as_str());
        self.install(world);
    }

    /// What the game leaves at its default stays as the host has it.
    pub(crate) fn install(mut self, world: &mut World) {
        let old = world
            .remove_resource::<Self>()
            .map(|it| it.settings)
            .unwrap_or_default();
        for (name, definition) in &self.settings.actions {
            Actions::define(world, name, definition.clone());
        }
        if self.settings.stepping != old.stepping {
            world
                .resource_mut::<Clock>()
                .set_mode(self.settings.stepping);
        }
        if old.theme.is_some() {
            world.insert_resource(Themes::default());
        }
        if let Some(theme) = &self.settings.theme {
            theme.apply(&mut world.resource_mut());
        }
        let mut variables = self.first_variables();
        for (name, value) in world.resource::<Variables>().iter() {
            variables.set(name, value);
        }
        world.insert_resource(variables);
        world.insert_resource(self.stage.clone());
        world.insert_resource(self.source.files.clone());
        world.insert_resource(std::mem::take(&mut self.pictures));
        world.insert_resource(self);
    }

    pub(crate) fn first_variables(&self) -> Variables {
        self.settings.variables.clone()
    }

    /// Its title.
    pub fn title(&self) -> &str {
        &self.stage.title
    }

    /// The ID of the scene it starts at.
    pub fn start_scene(&self) -> &str {
        &self.start
    }

    /// The IDs of its scenes, sorted.
    pub fn scene_ids(&self) -> impl Iterator<Item = &str> {
        self.scene_ids.iter().map(String::as_str)
    }

    /// The absolute path that it was opened from, unless it is part of the program.
    pub fn path(&self) -> Option<&Path> {
        self.source.path.as_deref()
    }

    /// A hash of its RON and Tiled files, whatever their line endings. Images are no part of it.
    #[doc(hidden)]
    pub fn content_hash(&self) -> u64 {
        self.content_hash
    }

    /// What is odd about it, but does not stop it from running.
    pub fn warnings(&self) -> &Report {
        &self.warnings
    }
}

fn choose_start(
    source: &GameSource,
    settings: &Settings,
    ids: &[String],
    report: &mut Report,
) -> String {
    let name = source
        .files
        .display(source.lone_scene.as_deref().unwrap_or(GAME_FILE));
    if ids.is_empty() {
        report.add(|| Problem::in_file(name, format!("the game has no `*{SCENE_SUFFIX}` file")));
    } else if let Some(id) = source.scene.as_ref().filter(|id| !ids.contains(id)) {
        let hint = suggestion(id, ids.iter().map(String::as_str));
        let cause = format!("there is no scene `{id}` among: {}{hint}", ids.join(", "));
        report.add(|| Problem::in_file(name, cause));
    }
    let fallback = ids.iter().find(|id| *id == "main").or(ids.first());
    source
        .scene
        .as_ref()
        .or(settings.start.as_ref())
        .or(fallback)
        .cloned()
        .unwrap_or_default()
}

/// The cell of a game that does not choose one.
pub(crate) fn cell_size_for(tile_size: Vec2) -> UVec2 {
    let cell = (tile_size / vec2(2.0, 1.0)).round().as_uvec2();
    cell.clamp(UVec2::ONE, UVec2::splat(MAX_CELL_SIDE))
}

fn stage_for<'a>(
    settings: &Settings,
    source: &GameSource,
    mut scenes: impl Iterator<Item = &'a Arc<SceneData>>,
) -> Stage {
    let mut stage = Stage::default();
    let to_fit_tiles = scenes
        .find_map(|it| it.floor())
        .map(|(tiles, _)| cell_size_for(tiles.tile_size()));
    let lone_title = source
        .lone_scene
        .as_deref()
        .map(|path| scene_id(path).to_owned());
    stage.title = settings.title.clone().or(lone_title).unwrap_or(stage.title);
    stage.grid = settings.grid.unwrap_or(stage.grid);
    stage.cell_size = settings
        .cell_size
        .or(to_fit_tiles)
        .unwrap_or(stage.cell_size);
    stage.window_scale = settings.window_scale.unwrap_or(stage.window_scale);
    stage.whole_scale = settings.whole_scale;
    stage.pixel_snap = settings.pixel_snap.unwrap_or(stage.pixel_snap);
    stage.font.clone_from(&settings.font);
    stage
}

//! A whole game, loaded and checked.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_core::{Clock, FileError, Random, Stage, View};
use glyphstage_input::Actions;
use glyphstage_visual::Pictures;
use xxhash_rust::xxh3::Xxh3;

use crate::components::Catalogue;
use crate::document::Document;
use crate::game_file::{self, MAX_CELL_SIDE, Settings};
use crate::report::suggestion;
use crate::scene::{Loader, SceneData};
use crate::source::{GAME_FILE, SCENE_SUFFIX, is_map, scene_id};
use crate::{GameSource, Problem, Report, Scenes};

/// A game whose every scene has been read and checked, so that none can fail while it plays.
#[derive(Resource)]
pub struct Game {
    source: GameSource,
    settings: Settings,
    stage: Stage,
    start: String,
    pub(crate) scenes: BTreeMap<String, Arc<SceneData>>,
    pictures: Pictures,
    content_hash: u64,
    warnings: Report,
}

/// Reads a game's text files, and hashes them as it goes.
struct Reader<'a> {
    source: &'a GameSource,
    content: Xxh3,
    report: Report,
}

impl Reader<'_> {
    fn read<T>(&mut self, path: &str, parse: impl FnOnce(&mut Document) -> Option<T>) -> Option<T> {
        let name = self.source.files.display(path);
        let text = match self.source.files.read_text(path) {
            Ok(text) => text,
            Err(error) => {
                let is_no_game = matches!(error, FileError::Missing) && path == GAME_FILE;
                let hint = if is_no_game {
                    "; a game's folder needs one, if only `Game()`"
                } else {
                    ""
                };
                self.report
                    .add(|| Problem::in_file(name, format!("{error}{hint}")));
                return None;
            }
        };
        if text.trim().is_empty() {
            self.report
                .add(|| Problem::in_file(name, "the file is empty"));
            return None;
        }
        for part in [scene_id(path), "\0", &text, "\0"] {
            self.content.update(part.as_bytes());
        }
        let report = &mut self.report;
        let parsed = parse(&mut Document {
            name,
            text: &text,
            report,
        });
        self.report.sort_last_file();
        parsed
    }

    /// Reads files of one kind, by their IDs.
    fn read_all<T>(
        &mut self,
        paths: &[String],
        kind: &str,
        mut parse: impl FnMut(&mut Document, &str) -> Option<T>,
    ) -> BTreeMap<String, Arc<T>> {
        let mut all = BTreeMap::new();
        for path in paths {
            let id = scene_id(path);
            if let Some(parsed) = self.read(path, |document| parse(document, path))
                && all.insert(id.to_owned(), Arc::new(parsed)).is_some()
            {
                let cause = format!("another {kind} file has the ID `{id}` too");
                let name = self.source.files.display(path);
                self.report.add(|| Problem::in_file(name, cause));
            }
        }
        all
    }
}

impl Game {
    /// Reads a game, with the components and actions that `world` has registered.
    ///
    /// The world must have had [`RonScenesPlugin`](crate::RonScenesPlugin) added.
    pub fn load(source: &GameSource, world: &World) -> Result<Self, Report> {
        let mut reader = Reader {
            source,
            content: Xxh3::new(),
            report: Report::default(),
        };
        if source.lone_scene.is_none()
            && matches!(source.files.read(GAME_FILE), Err(FileError::Missing))
        {
            // Without this, a mistyped path such as `/` would be searched for scenes.
            reader.read(GAME_FILE, |_| Some(()));
            return Err(reader.report);
        }
        let paths = source.scene_paths();
        let ids: Vec<String> = paths.iter().map(|path| scene_id(path).to_owned()).collect();
        let settings = match source.lone_scene {
            Some(_) => Some(Settings::default()),
            None => reader.read(GAME_FILE, |document| {
                game_file::read(document, &source.files, &ids)
            }),
        };

        let registry = world.resource::<AppTypeRegistry>().read();
        let mut loader = Loader {
            catalogue: Catalogue::new(&registry),
            checks: world.resource(),
            files: &source.files,
            pictures: Pictures::default(),
            scene_ids: &ids,
            actions: settings.as_ref().map(|settings| {
                let authored = settings
                    .actions
                    .iter()
                    .map(|(name, action)| (name.as_str(), action.kind()));
                world
                    .resource::<Actions>()
                    .defined()
                    .chain(authored)
                    .collect()
            }),
            cell_size: settings.as_ref().and_then(|settings| settings.cell_size),
            prefabs: BTreeMap::new(),
            imported: Xxh3::new(),
        };
        let prefabs = source.prefab_paths();
        loader.prefabs = reader.read_all(&prefabs, "prefab", |document, _| loader.prefab(document));
        let scenes = reader.read_all(&paths, "scene", |document, path| {
            if is_map(path) {
                Some(loader.map_as_scene(document, path))
            } else {
                loader.scene(document)
            }
        });
        (reader.content).update(&loader.imported.digest().to_le_bytes());
        let pictures = loader.pictures;
        let settings = settings.unwrap_or_default();
        let start = choose_start(source, &settings, &ids, &mut reader.report);
        if reader.report.has_errors() {
            return Err(reader.report);
        }
        Ok(Self {
            source: source.clone(),
            stage: stage_for(&settings, source, &scenes[&start]),
            settings,
            start,
            scenes,
            pictures,
            content_hash: reader.content.digest(),
            warnings: reader.report,
        })
    }

    /// Makes this the world's game. Its first scene is spawned at startup, or on the next tick.
    pub fn start(mut self, world: &mut World) {
        for (name, definition) in &self.settings.actions {
            Actions::define(world, name, definition.clone());
        }
        if self.settings.stepping != default() {
            world
                .resource_mut::<Clock>()
                .set_mode(self.settings.stepping);
        }
        if let Some(theme) = &self.settings.theme {
            theme.apply(&mut world.resource_mut());
        }
        world.insert_resource(Random::new(self.source.seed));
        world.insert_resource(View::of(&self.stage));
        world.insert_resource(self.stage.clone());
        world.insert_resource(self.source.files.clone());
        world.insert_resource(std::mem::take(&mut self.pictures));
        world.resource_mut::<Scenes>().go_to(&self.start);
        world.insert_resource(self);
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
        self.scenes.keys().map(String::as_str)
    }

    /// The absolute path that it was opened from, unless it is part of the program.
    pub fn path(&self) -> Option<&Path> {
        self.source.path.as_deref()
    }

    /// A hash of its RON and Tiled files, whatever their line endings. Images are no part of it.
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

fn stage_for(settings: &Settings, source: &GameSource, start: &SceneData) -> Stage {
    let mut stage = Stage::default();
    let to_fit_tiles = (start.floor()).map(|(tiles, _)| cell_size_for(tiles.tile_size()));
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

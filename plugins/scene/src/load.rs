//! Reads and checks a whole game.

use std::collections::BTreeMap;

use bevy::prelude::*;
use glyphstage_core::{AddedPlugins, FileError, Stage, StepMode};
use glyphstage_schema::{ErrorMessage, GameDef, Language, Problem, Reader, Report, SymbolKind};

use crate::actors::ActorReader;
use crate::builders::Builders;
use crate::game_file::{self, GameFile};
use crate::imports::{Imports, importer_of};
use crate::source::{GAME_FILE, SCENE_SUFFIX, id_of, is_ron};
use crate::{Game, GameSource, game_wide, scene_file};

/// Says that the program has systems of the game's own, which may do what no rule does. `run` inserts it.
#[derive(Resource, Clone, Copy, Debug, Default)]
pub struct HasOwnRust;

impl Game {
    /// Reads a game, with the components, words, actions and scenes that `world` has registered.
    pub fn load(source: &GameSource, world: &World) -> Result<Self, Report> {
        Self::read(source.reopened(), world)
    }

    /// Leaves in `source`'s files a record of what was read, even if the game has errors.
    pub(crate) fn read(source: GameSource, world: &World) -> Result<Self, Report> {
        let game = Self::read_despite_errors(source, world, |_| {})?;
        if game.definition.report.has_errors() {
            return Err(game.definition.report);
        }
        Ok(game)
    }

    /// Reads as much of a game as its errors allow, for a tool. Its problems are in the result's `report`.
    ///
    /// What the source's files have read or decoded already is used again. `more` can read further files,
    /// before the checks that need the whole game.
    pub fn analyze(source: GameSource, world: &World, more: impl FnOnce(&mut Reader)) -> GameDef {
        match Self::read_despite_errors(source, world, more) {
            Ok(game) => game.definition,
            Err(report) => {
                let mut nothing = GameDef::default();
                nothing.report = report;
                nothing
            }
        }
    }

    fn read_despite_errors(
        mut source: GameSource,
        world: &World,
        more: impl FnOnce(&mut Reader),
    ) -> Result<Self, Report> {
        AddedPlugins::require(world, "ScenesPlugin", "loading a game").map_err(|fault| {
            Problem::in_file(
                source.files.display(GAME_FILE),
                ErrorMessage::new(fault.code, fault.cause),
            )
        })?;
        let language = world.resource::<Language>();
        check_entry(&source, language)?;
        let types = world.resource::<AppTypeRegistry>().read();
        let mut reader = Reader::new(source.files.clone(), world, &types);
        let mut scene_paths = by_id(&mut reader, source.scene_paths(), "scene");
        let prefab_paths = by_id(&mut reader, source.prefab_paths(), "prefab");
        let game = &mut reader.game;
        game.built_in_rust = world.resource::<Builders>().ids().collect();
        game.scene_ids = (scene_paths.keys().chain(&game.built_in_rust))
            .cloned()
            .collect();
        game.prefab_ids = prefab_paths.keys().cloned().collect();

        let imports = Imports::survey(&mut reader, language, &mut scene_paths, &mut source.scene);

        let mut file = GameFile::default();
        if let Some(path) = &source.lone_scene {
            id_of(path).clone_into(&mut file.stage.title);
        } else if let Some(read) = game_file::read(&mut reader, language) {
            file = read;
        } else {
            reader.game.lost_game_file = true;
        }
        let mut actors = ActorReader::new(&mut reader, language, prefab_paths);
        actors.read_prefabs();
        for id in scene_paths.keys() {
            scene_file::read(&mut actors, &imports, &scene_paths, id);
        }
        game_wide::read(&mut actors, &imports, &file.game_wide);
        imports.read_unnamed(&mut reader, scene_file::finish);

        let has_rust =
            world.contains_resource::<HasOwnRust>() || !reader.game.built_in_rust.is_empty();
        let is_stepped = reader.game.asks_for_steps || has_rust;
        if file.step_mode == StepMode::Manual && !is_stepped {
            let cause = "no rule has `Step`, so the world stands still unless Rust calls `Clock::request_step`";
            reader.warn(file.stepping_at, ErrorMessage::new("never-stepped", cause));
        }
        more(&mut reader);
        let mut definition = reader.finish();
        // A recording names the scene that it began at, as that was called then.
        if let Some(scene) = &mut source.scene {
            let is_there = |id: &str| definition.scene_ids.contains(id);
            *scene = file
                .renamed
                .follow(SymbolKind::Scene, scene, is_there)
                .unwrap_or(scene)
                .to_owned();
        }
        let start = choose_start(&source, file.start, &mut definition);
        let mut stage = file.stage;
        stage.cell_size = cell_size(&definition, &start).unwrap_or(stage.cell_size);
        Ok(Self {
            source,
            definition,
            stage,
            start,
            first_variables: file.variables,
            profile: file.profile,
            id: file.id,
            seed: file.seed,
            step_mode: file.step_mode,
            renamed: file.renamed,
            manifests: default(),
        })
    }
}

/// Without this, a mistyped path such as `/` would be searched for scenes.
fn check_entry(source: &GameSource, language: &Language) -> Result<(), Report> {
    let fail = |path, cause| {
        Err(Problem::in_file(source.files.display(path), ErrorMessage::new("file", cause)).into())
    };
    if let Some(path) = source.opened_file().filter(|path| !is_ron(path))
        && importer_of(language, path).is_none()
    {
        let suffixes = language
            .importers()
            .flat_map(|(_, importer)| &importer.format.suffixes);
        let maps = suffixes.map(|suffix| format!(", `{suffix}`"));
        return fail(
            path,
            format!(
                "expected a game's folder, or a file that ends in one of `{SCENE_SUFFIX}`{}",
                maps.collect::<String>()
            ),
        );
    }
    if source.lone_scene.is_none()
        && let Err(error @ FileError::Missing) = source.files.read(GAME_FILE)
    {
        return fail(
            GAME_FILE,
            format!("{error}; a game's folder needs one, if only `Game()`"),
        );
    }
    Ok(())
}

/// The paths of files of one kind, by their IDs.
fn by_id(reader: &mut Reader, paths: Vec<String>, kind: &str) -> BTreeMap<String, String> {
    let mut all = BTreeMap::new();
    for path in paths {
        let id = id_of(&path);
        if *all.entry(id.to_owned()).or_insert_with(|| path.clone()) != path {
            reader.file_error(
                &path,
                format_args!("another {kind} file has the ID `{id}` too"),
            );
        }
    }
    all
}

fn choose_start(source: &GameSource, written: Option<String>, game: &mut GameDef) -> String {
    let ids: Vec<_> = game.scene_ids.iter().map(String::as_str).collect();
    let unknown = |cause: String| ErrorMessage::new("unknown-scene", cause);
    let error = match &source.scene {
        _ if ids.is_empty() => Some(unknown(format!("the game has no `*{SCENE_SUFFIX}` file"))),
        Some(id) if !game.scene_ids.contains(id) => {
            let message = unknown(format!(
                "there is no scene `{id}` among: {}",
                ids.join(", ")
            ));
            Some(message.suggesting(id, ids.iter().copied()))
        }
        _ => None,
    };
    if let Some(message) = error {
        let name = source
            .files
            .display(source.lone_scene.as_deref().unwrap_or(GAME_FILE));
        game.report.add_error(|| Problem::in_file(name, message));
    }
    let fallback = game.scene_ids.get("main").or(game.scene_ids.first());
    source
        .scene
        .clone()
        .or(written)
        .or(fallback.cloned())
        .unwrap_or_default()
}

/// What `game.ron` asks for, or else what suits the tiles of the first scene that has some.
fn cell_size(game: &GameDef, start: &str) -> Option<UVec2> {
    game.cell_size.or_else(|| {
        let mut scenes = game
            .scenes
            .get(start)
            .into_iter()
            .chain(game.scenes.values());
        let (tiles, _) = scenes.find_map(|scene| scene.floor())?;
        Some(Stage::cell_size_for(tiles.tile_size(), tiles.orientation()))
    })
}

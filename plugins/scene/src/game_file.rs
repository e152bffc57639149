//! Reads `game.ron`.

use bevy::prelude::*;
use glyphstage_core::{Clock, Profile, Stage, StepMode, Variables};
use glyphstage_schema::{
    Language, Reader, Role, Setting, Span, SymbolKind, SyntaxNode, SyntaxValue,
};
use serde::Deserialize;

use crate::game_wide;
use crate::renamed::Renamed;
use crate::source::GAME_FILE;

const MAX_GRID_SIDE: u32 = 512;
const OWN_FIELDS: [&str; 14] = [
    "id",
    "title",
    "start",
    "seed",
    "grid",
    "max_grid",
    "cell_size",
    "window_scale",
    "whole_scale",
    "pixel_snap",
    "stepping",
    "variables",
    "profile",
    "renamed",
];

/// The fields that belong to no plugin.
#[derive(Default)]
pub(crate) struct GameFile {
    pub(crate) start: Option<String>,
    /// The stage's cell size is still to be settled.
    pub(crate) stage: Stage,
    /// With those of the profile.
    pub(crate) variables: Variables,
    pub(crate) profile: Profile,
    pub(crate) id: Option<String>,
    pub(crate) seed: Option<u64>,
    pub(crate) step_mode: StepMode,
    /// Where `stepping` is written.
    pub(crate) stepping_at: Span,
    pub(crate) renamed: Renamed,
    /// The sections that are read along with the scenes.
    pub(crate) game_wide: Vec<(&'static str, SyntaxNode)>,
}

#[derive(Deserialize)]
enum Stepping {
    Fixed,
    Variable,
    Manual,
}

/// `Fixed` is never applied, so that a host's own mode stays unless the game asks for another.
struct StepModeSetting(StepMode);

impl Setting for StepModeSetting {
    fn apply(&self, world: &mut World) {
        world.resource_mut::<Clock>().set_mode(self.0);
    }

    fn revert(&self, world: &mut World) {
        world.resource_mut::<Clock>().set_mode(StepMode::Fixed);
    }
}

pub(crate) fn read(reader: &mut Reader, language: &Language) -> Option<GameFile> {
    let node = reader.open_ron(GAME_FILE)?;
    let added = language.game_sections().map(|(name, _)| name);
    let mut fields: Vec<_> = OWN_FIELDS.into_iter().chain(added).collect();
    let of_scenes = language.scene_sections();
    let mut shared = game_wide::SECTIONS.to_vec();
    shared.retain(|name| !fields.contains(name) && of_scenes.iter().any(|(own, _)| own == name));
    fields.extend(&shared);
    reader.record(&node, "Game", &fields)?;
    reader.game.lost_game_file = reader.is_damaged(node.span.file);

    let mut size = |field, name, max: u32| {
        let is_valid = |size: &UVec2| size.min_element() >= 1 && size.max_element() <= max;
        reader.checked(
            node.get(field),
            is_valid,
            &format!("each side of the {name} must be from 1 to {max}"),
        )
    };
    let mut game = GameFile::default();
    let stage = &mut game.stage;
    stage.grid = size("grid", "grid", MAX_GRID_SIDE).unwrap_or(stage.grid);
    stage.max_grid = size("max_grid", "grid", MAX_GRID_SIDE);
    reader.game.cell_size = size("cell_size", "cell", Stage::MAX_CELL_SIDE);
    if let Some((max_grid, field)) = stage.max_grid.zip(node.get("max_grid"))
        && max_grid != stage.largest_grid()
    {
        reader.error(field.span, "`max_grid` must be at least as large as `grid`");
    }
    if let Some(title) = reader.optional(node.get("title")) {
        stage.title = title;
    }
    let is_scale = |scale: &u32| (1..=8).contains(scale);
    let scale = reader.checked(
        node.get("window_scale"),
        is_scale,
        "the window's scale must be from 1 to 8",
    );
    stage.window_scale = scale.unwrap_or(stage.window_scale);
    stage.whole_scale = reader
        .optional(node.get("whole_scale"))
        .unwrap_or(stage.whole_scale);
    stage.pixel_snap = reader
        .optional(node.get("pixel_snap"))
        .unwrap_or(stage.pixel_snap);

    game.seed = reader.optional(node.get("seed"));
    game.start = reader.optional(node.get("start"));
    if let Some((id, field)) = game.start.as_ref().zip(node.get("start")) {
        let verdict = reader.require_scene(field.span, id);
        reader.accept(field.span, verdict);
    }
    let mode = match reader.optional(node.get("stepping")) {
        Some(Stepping::Variable) => Some(StepMode::VARIABLE),
        Some(Stepping::Manual) => Some(StepMode::Manual),
        Some(Stepping::Fixed) | None => None,
    };
    if let Some(mode) = mode {
        game.step_mode = mode;
        game.stepping_at = node.get("stepping").unwrap_or(&node).span;
        reader.game.settings.push(Box::new(StepModeSetting(mode)));
    }
    game.variables = reader.variables(node.get("variables"), SymbolKind::Variable);
    game.id = reader.checked(node.get("id"), |id: &String| is_id(id), ID_RULE);
    read_profile(reader, node.get("profile"), &mut game);
    game.renamed = Renamed::read(reader, node.get("renamed"));
    game.game_wide = (shared.into_iter())
        .filter_map(|name| Some((name, node.get(name)?.clone())))
        .collect();
    for (name, read) in language.game_sections() {
        if let Some(section) = node.get(name) {
            read(reader, section);
        }
    }
    Some(game)
}

const ID_RULE: &str =
    "an `id` has 1 to 64 letters, digits, `-`, `_` and `.`, and begins with a letter or a digit";

fn is_id(id: &str) -> bool {
    id.starts_with(char::is_alphanumeric)
        && id.chars().count() <= 64
        && id.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
}

/// Reads first values, as `variables` has them, or a list of names.
fn read_profile(reader: &mut Reader, node: Option<&SyntaxNode>, game: &mut GameFile) {
    let profile = &mut game.profile.0;
    if let Some(SyntaxValue::List(names)) = node.map(|node| &node.value) {
        for item in names.iter() {
            if let Some(name) = reader.value::<String>(item) {
                reader.symbol(item.span, SymbolKind::Variable, &name, Role::Read);
                profile.set_value(&name, game.variables.value(&name).clone());
            }
        }
    } else if let Some(node) = node {
        *profile = reader.variables(Some(node), SymbolKind::Variable);
        if let Some((name, _)) = game
            .variables
            .iter()
            .find(|&(name, _)| profile.contains(name))
        {
            reader.error(
                node.span,
                format!("`{name}` is in `variables` too; keep one of the two"),
            );
        }
    }
    game.variables.overlay(profile);
}

//! Reads `game.ron`.

use std::collections::BTreeMap;

use bevy::prelude::*;
use glyphstage_core::{StepMode, Variables};
use glyphstage_input::ActionDef;
use glyphstage_visual::Pictures;
use serde::Deserialize;

use crate::document::{Document, Entries, Piece};
use crate::loader::Loader;
use crate::names::NameKind;
use crate::theme::AuthoredTheme;

const MAX_GRID_SIDE: u32 = 512;
pub(crate) const MAX_CELL_SIDE: u32 = 256;

#[derive(Default, Deserialize)]
#[serde(
    rename = "Game",
    default,
    deny_unknown_fields,
    bound(deserialize = "'de: 'a")
)]
struct Authored<'a> {
    title: Option<String>,
    start: Option<Piece<'a>>,
    grid: Option<Piece<'a>>,
    cell_size: Option<Piece<'a>>,
    window_scale: Option<Piece<'a>>,
    whole_scale: bool,
    pixel_snap: Option<bool>,
    font: Option<Piece<'a>>,
    theme: Option<Piece<'a>>,
    stepping: Stepping,
    actions: Entries<'a>,
    variables: Entries<'a>,
}

#[derive(Default, Deserialize)]
enum Stepping {
    #[default]
    Fixed,
    Variable,
    Manual,
}

#[derive(Default)]
pub(crate) struct Settings {
    pub(crate) title: Option<String>,
    pub(crate) start: Option<String>,
    pub(crate) grid: Option<UVec2>,
    pub(crate) cell_size: Option<UVec2>,
    pub(crate) window_scale: Option<u32>,
    pub(crate) whole_scale: bool,
    pub(crate) pixel_snap: Option<bool>,
    pub(crate) font: Option<String>,
    pub(crate) theme: Option<AuthoredTheme>,
    pub(crate) stepping: StepMode,
    pub(crate) actions: BTreeMap<String, ActionDef>,
    pub(crate) variables: Variables,
}

impl Loader<'_> {
    pub(crate) fn game_file(&mut self, document: &mut Document) -> Option<Settings> {
        let game: Authored = document.parse(document.whole())?;
        let mut size = |piece, name, max: u32| {
            let is_valid = |size: &UVec2| size.min_element() >= 1 && size.max_element() <= max;
            document.field(
                piece,
                is_valid,
                &format!("each side of the {name} must be from 1 to {max}"),
            )
        };
        let (grid, cell_size) = (
            size(game.grid, "grid", MAX_GRID_SIDE),
            size(game.cell_size, "cell", MAX_CELL_SIDE),
        );
        let scale_rule = "the window's scale must be from 1 to 8";
        let window_scale = document.field(
            game.window_scale,
            |scale| (1..=8).contains(scale),
            scale_rule,
        );

        let start: Option<String> = game.start.and_then(|piece| document.parse(piece));
        if let Some((id, piece)) = start.as_ref().zip(game.start) {
            self.context(&default())
                .at(document, piece, |it| it.require_scene(id));
        }
        let mut variables = Variables::default();
        for (name, value) in self.variables(document, &game.variables, NameKind::Variable) {
            variables.set(&name, value);
        }

        let font: Option<String> = game.font.and_then(|piece| document.parse(piece));
        if let Some((path, piece)) = font.as_ref().zip(game.font)
            && let Err(error) = Pictures::font(self.files, path)
        {
            document.error(piece, format!("{path}: {error}"));
        }

        let mut actions = BTreeMap::new();
        for (key, definition) in game.actions.0 {
            if let (Some(name), Some(definition)) =
                (document.parse::<String>(key), document.parse(definition))
                && actions.insert(name.clone(), definition).is_some()
            {
                document.error(key, format!("the action `{name}` is defined twice"));
            }
        }
        Some(Settings {
            title: game.title,
            start,
            grid,
            cell_size,
            window_scale,
            whole_scale: game.whole_scale,
            pixel_snap: game.pixel_snap,
            font,
            theme: game.theme.and_then(|piece| document.parse(piece)),
            stepping: match game.stepping {
                Stepping::Fixed => StepMode::Fixed,
                Stepping::Variable => StepMode::VARIABLE,
                Stepping::Manual => StepMode::Manual,
            },
            actions,
            variables,
        })
    }
}

//! Reading a scene.

use std::collections::BTreeSet;

use bevy::prelude::*;
use glyphstage_core::TileGrid;
use serde::Deserialize;

use crate::actors::{ActorData, MAX_ACTORS};
use crate::camera::CameraData;
use crate::document::{Document, Piece};
use crate::loader::Loader;
use crate::maps::MapData;
use crate::reading::RuleOwner;
use crate::report::suggestion;

/// The kind of the actor that holds a scene's own rules.
const DIRECTOR: &str = "rules";

#[derive(Default, Deserialize)]
#[serde(
    rename = "Scene",
    default,
    deny_unknown_fields,
    bound(deserialize = "'de: 'a")
)]
struct Authored<'a> {
    tiled: Option<Piece<'a>>,
    maps: Vec<Piece<'a>>,
    actors: Vec<Piece<'a>>,
    ui: Vec<Piece<'a>>,
    camera: Option<Piece<'a>>,
    rules: Vec<Piece<'a>>,
}

#[derive(Default)]
pub(crate) struct SceneData {
    /// A prefab is read into a scene that has none.
    pub(crate) id: Option<String>,
    pub(crate) maps: Vec<MapData>,
    /// Whether something was left out for its faults, so that what refers to it is not blamed too.
    pub(crate) lost_a_map: bool,
    pub(crate) lost_an_actor: bool,
    pub(crate) ids: BTreeSet<String>,
    pub(crate) actors: Vec<ActorData>,
    pub(crate) camera: Option<CameraData>,
}

impl SceneData {
    fn named(id: &str) -> Self {
        Self {
            id: Some(id.to_owned()),
            ..default()
        }
    }

    /// The first map of tiles, and its corner.
    pub(crate) fn floor(&self) -> Option<(&TileGrid, Vec2)> {
        let mut maps = self.maps.iter();
        maps.find_map(|map| Some((map.tiles()?, map.position.truncate())))
    }

    pub(crate) fn lacks_a_floor(&self) -> bool {
        self.floor().is_none() && !self.lost_a_map && self.id.is_some()
    }

    pub(crate) fn map(&self, id: &str) -> Result<&MapData, String> {
        let found = self.maps.iter().find(|map| map.id.as_deref() == Some(id));
        found.ok_or_else(|| {
            let hint = suggestion(id, self.maps.iter().filter_map(|map| map.id.as_deref()));
            format!("there is no map `{id}`{hint}")
        })
    }

    /// Fails unless a map, or else the first, can have this tile in this cell.
    pub(crate) fn check_tile(
        &self,
        map: Option<&String>,
        cell: Option<UVec2>,
        symbol: char,
    ) -> Result<(), String> {
        let map = match map {
            Some(id) => Some(self.map(id)?),
            None => self.maps.iter().find(|map| map.tiles().is_some()),
        };
        let legend = map.and_then(MapData::legend);
        let legend = legend.ok_or("there is no map of tiles to change")?;
        let size = legend.authored().size();
        if cell.is_some_and(|cell| cell.cmpge(size).any()) {
            return Err(format!(
                "this tile is outside the map, which is {}×{}",
                size.x, size.y
            ));
        }
        let tile = legend.tile(symbol).map(drop);
        tile.ok_or_else(|| format!("{symbol:?} is not in the map's legend"))
    }

    /// Parses the ID of a map or an actor, and sees that it is the only one.
    pub(crate) fn claim_id(
        &mut self,
        document: &mut Document,
        piece: Option<Piece>,
    ) -> Option<String> {
        let id: String = document.field(
            piece,
            |id: &String| !id.is_empty(),
            "an ID must not be empty",
        )?;
        if self.id.is_none() {
            document.error(piece?, "a prefab can be used many times, so it has no IDs");
        } else if !self.ids.insert(id.clone()) {
            document.error(piece?, format!("the ID `{id}` is used twice in this scene"));
        }
        Some(id)
    }
}

impl Loader<'_> {
    pub(crate) fn scene(&mut self, document: &mut Document, id: &str) -> Option<SceneData> {
        let authored: Authored = document.split(document.whole())?;
        if let Some(&piece) = authored.actors.iter().chain(&authored.ui).nth(MAX_ACTORS) {
            document.error(piece, format!("a scene is limited to {MAX_ACTORS} actors"));
            return None;
        }
        let mut scene = SceneData::named(id);
        if let Some(piece) = authored.tiled
            && let Some(path) = document.parse::<String>(piece)
        {
            match self.read_import(&path) {
                Ok(text) => {
                    let mut map = Document::new(self.files.display(&path), &text, document.report);
                    self.import(&mut map, &path, &mut scene);
                }
                Err(error) => {
                    document.error(piece, format!("{path}: {error}"));
                    scene.lost_a_map = true;
                }
            }
        }
        for piece in authored.maps {
            let map = self.map(document, piece, &mut scene);
            scene.lost_a_map |= map.is_none();
            scene.maps.extend(map);
        }
        let rules = self.rules(document, &authored.rules, RuleOwner::Scene, &scene);
        if !rules.is_empty() {
            let kind = DIRECTOR.to_owned();
            scene.actors.insert(
                0,
                ActorData {
                    kind,
                    rules,
                    ..default()
                },
            );
        }
        let actors = self.actors(document, &authored.actors, 0.0, &mut scene);
        scene.actors.extend(actors);
        for mut root in self.actors(document, &authored.ui, 0.0, &mut scene) {
            root.is_node = true;
            scene.actors.push(root);
        }
        if scene
            .actors
            .iter()
            .map(|it| it.descendants + 1)
            .sum::<usize>()
            > MAX_ACTORS
        {
            let cause =
                format!("with its prefabs it comes to more than the limit of {MAX_ACTORS} actors");
            document.error(document.whole(), cause);
        }
        scene.camera = (authored.camera).and_then(|piece| self.camera(document, piece, &scene));
        Some(scene)
    }

    /// A map from Tiled as a scene by itself, with a free camera.
    pub(crate) fn map_as_scene(
        &mut self,
        document: &mut Document,
        id: &str,
        path: &str,
    ) -> SceneData {
        let mut scene = SceneData::named(id);
        self.import(document, path, &mut scene);
        scene.camera = Some(CameraData::free(&scene));
        scene
    }
}

//! Reading a scene, and putting it on the stage.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_camera::aim_view;
use glyphstage_core::{Fault, Faults, FileError, GameFiles, Preferences, TileGrid, end_scene};
use glyphstage_input::ActionKind;
use glyphstage_ui::{Covered, Transition, TransitionKind, settle};
use glyphstage_visual::Pictures;
use serde::Deserialize;
use xxhash_rust::xxh3::Xxh3;

use crate::Game;
use crate::actors::ActorData;
use crate::camera::{self, CameraData};
use crate::checks::Checks;
use crate::components::Catalogue;
use crate::document::{Document, Piece};
use crate::maps::MapData;
use crate::report::suggestion;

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
}

#[derive(Default)]
pub(crate) struct SceneData {
    pub(crate) maps: Vec<MapData>,
    /// Whether a map was left out for its faults, so that what refers to it is not blamed too.
    pub(crate) lost_a_map: bool,
    pub(crate) ids: BTreeSet<String>,
    /// The IDs that components refer to, each with the offset of its component.
    pub(crate) wanted_actors: Vec<(usize, String)>,
    pub(crate) actors: Vec<ActorData>,
    camera: Option<CameraData>,
    is_prefab: bool,
}

impl SceneData {
    /// What a prefab is read into, since its scene is not known.
    pub(crate) fn for_prefab() -> Self {
        Self {
            is_prefab: true,
            ..default()
        }
    }

    /// The first map of tiles, and its corner.
    pub(crate) fn floor(&self) -> Option<(&TileGrid, Vec2)> {
        let mut maps = self.maps.iter();
        maps.find_map(|map| Some((map.tiles()?, map.position.truncate())))
    }

    pub(crate) fn lacks_a_floor(&self) -> bool {
        self.floor().is_none() && !self.lost_a_map && !self.is_prefab
    }

    /// Reports an ID that no actor has, unless it may have been in a map that was left out.
    pub(crate) fn check_actor(&self, document: &mut Document, piece: Piece, id: &str) {
        if !(self.ids.contains(id) || self.lost_a_map || document.report.is_full()) {
            let hint = suggestion(id, self.ids.iter().map(String::as_str));
            document.error(piece, format!("there is no actor `{id}`{hint}"));
        }
    }

    /// Parses the ID of a map or an actor, and sees that it is the only one.
    pub(crate) fn claim_id<'a>(
        &mut self,
        document: &mut Document<'a, '_>,
        piece: Option<Piece<'a>>,
    ) -> Option<String> {
        let id: String = document.field(
            piece,
            |id: &String| !id.is_empty(),
            "an ID must not be empty",
        )?;
        if self.is_prefab {
            document.error(piece?, "a prefab can be used many times, so it has no IDs");
        } else if !self.ids.insert(id.clone()) {
            document.error(piece?, format!("the ID `{id}` is used twice in this scene"));
        }
        Some(id)
    }
}

/// What all the scenes of a game are checked against.
pub(crate) struct Loader<'a> {
    pub(crate) catalogue: Catalogue<'a>,
    pub(crate) checks: &'a Checks,
    pub(crate) files: &'a GameFiles,
    pub(crate) pictures: Pictures,
    pub(crate) scene_ids: &'a [String],
    /// `None` if `game.ron` could not be read.
    pub(crate) actions: Option<BTreeMap<&'a str, ActionKind>>,
    pub(crate) cell_size: Option<UVec2>,
    pub(crate) prefabs: BTreeMap<String, Arc<ActorData>>,
    /// Hashes the files that scenes refer to.
    pub(crate) imported: Xxh3,
}

impl Loader<'_> {
    pub(crate) fn scene(&mut self, document: &mut Document) -> Option<SceneData> {
        let authored: Authored = document.parse(document.whole())?;
        let mut scene = SceneData::default();
        if let Some(piece) = authored.tiled
            && let Some(path) = document.parse::<String>(piece)
        {
            match self.read_import(&path) {
                Ok(ref text) => {
                    let (name, report) = (self.files.display(&path), &mut *document.report);
                    self.import(&mut Document { name, text, report }, &path, &mut scene);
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
        let actors = self.actors(document, &authored.actors, 0.0, &mut scene);
        scene.actors.extend(actors);
        for mut root in self.actors(document, &authored.ui, 0.0, &mut scene) {
            root.make_node();
            scene.actors.push(root);
        }
        for (offset, id) in &scene.wanted_actors {
            scene.check_actor(document, Piece(&document.text[*offset..]), id);
        }
        scene.camera = authored
            .camera
            .and_then(|piece| camera::read(document, piece, &scene));
        Some(scene)
    }

    /// A map from Tiled as a scene by itself, with a free camera.
    pub(crate) fn map_as_scene(&mut self, document: &mut Document, path: &str) -> SceneData {
        let mut scene = SceneData::default();
        self.import(document, path, &mut scene);
        scene.camera = Some(CameraData::free(&scene));
        scene
    }

    pub(crate) fn read_import(&mut self, path: &str) -> Result<String, FileError> {
        let text = self.files.read_text(path)?;
        self.imported.update(text.as_bytes());
        Ok(text)
    }
}

/// Which scene is playing, and which is next.
#[derive(Resource, Debug, Default)]
pub struct Scenes {
    current: Option<String>,
    requested: Option<(String, TransitionKind)>,
    behind_cover: Option<String>,
}

impl Scenes {
    /// The ID of the scene that is playing.
    pub fn current(&self) -> Option<&str> {
        self.current.as_deref()
    }

    /// The change that the next tick will begin with, if any.
    pub fn requested(&self) -> Option<(&str, TransitionKind)> {
        let (id, transition) = self.requested.as_ref()?;
        Some((id, *transition))
    }

    /// Ends the scene at the start of the next tick, and spawns this one afresh.
    ///
    /// The last request in a tick wins. An unknown ID is reported, and the old scene plays on.
    pub fn go_to(&mut self, id: &str) {
        self.go_to_with(id, TransitionKind::Cut);
    }

    /// Like [`Self::go_to`], but the old scene plays on until a transition has covered it.
    pub fn go_to_with(&mut self, id: &str, transition: TransitionKind) {
        self.requested = Some((id.to_owned(), transition));
    }
}

pub(crate) fn change_behind_cover(_: On<Covered>, mut scenes: ResMut<Scenes>) {
    if let Some(id) = scenes.behind_cover.take() {
        scenes.go_to(&id);
    }
}

pub(crate) fn change_scene(world: &mut World) {
    let Some((id, transition)) = world.resource_mut::<Scenes>().requested.take() else {
        return;
    };
    let Some(scene) = world
        .get_resource::<Game>()
        .and_then(|game| game.scenes.get(&id).cloned())
    else {
        let fault = Fault::new(
            "unknown-scene",
            format!("scene {id:?}"),
            "the game has no such scene",
        );
        return world.resource_mut::<Faults>().report(fault);
    };
    if transition != TransitionKind::Cut && !world.resource::<Preferences>().reduced_motion {
        world.resource_mut::<Scenes>().behind_cover = Some(id);
        return world.resource_mut::<Transition>().play(transition);
    }
    end_scene(world);
    let mut scenes = world.resource_mut::<Scenes>();
    (scenes.current, scenes.behind_cover) = (Some(id), None);

    let registry = world.resource::<AppTypeRegistry>().clone();
    for map in &scene.maps {
        map.spawn(world);
    }
    for actor in &scene.actors {
        actor.spawn(world, None, &registry.read());
    }
    if let Some(camera) = &scene.camera {
        camera.spawn(world);
    }
    settle(world);
    aim_view(world);
}

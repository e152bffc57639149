//! Joins a level to the others of its file.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_camera::CameraBounds;
use glyphstage_core::Persistent;
use glyphstage_schema::{ActorDef, Import, Reader, SceneDef, SyntaxNode};

use super::Y_UP;
use crate::free_camera::add_free_camera;
use crate::neighbors::{Level, Neighbors, is_player};

/// The levels of each file, which all its scenes share.
#[derive(Default)]
struct Worlds(BTreeMap<String, Arc<[Level]>>);

/// The area of a level whose top left and size are in an editor's pixels.
pub(crate) fn level_area(corner: Vec2, size: Vec2) -> Rect {
    Rect::from_corners(corner * Y_UP, (corner + size) * Y_UP)
}

/// For a level that no scene names, the scene that it follows, with its options.
pub(crate) fn model_of<'i>(
    import: &Import<'i>,
) -> Option<&'i (&'i SceneDef, Option<&'i SyntaxNode>)> {
    import
        .siblings
        .iter()
        .min_by_key(|(scene, _)| !scene.actors.iter().any(is_player))
}

/// Ends a scene's import. `places` has the origin, the area and the plane of each of the file's levels.
pub(crate) fn finish_level(
    reader: &mut Reader,
    import: &Import,
    places: impl Iterator<Item = (Vec2, Rect, i64)>,
) {
    let levels = reader
        .data::<Worlds>()
        .0
        .entry(import.path.to_owned())
        .or_insert_with(|| {
            let level = |((origin, area, plane), scenes): (_, &Vec<String>)| Level {
                scenes: scenes.clone(),
                origin,
                area,
                plane,
            };
            places.zip(import.scenes.values()).map(level).collect()
        });
    if let Some(neighbors) =
        Neighbors::new(levels.clone(), import.level).filter(|_| import.scenes.len() > 1)
    {
        let mut actor = ActorDef::of_kind("neighbors");
        actor.editor_id = Some("neighbors".into());
        actor.insert(neighbors);
        reader.scene.actors.push(actor);
    }
    if let Some((sibling, _)) = model_of(import) {
        borrow_from(sibling, &mut reader.scene);
    } else if import.is_whole_scene {
        add_free_camera(&mut reader.scene);
    }
}

/// Gives a level that no scene names what a scene has that belongs to no one level.
fn borrow_from(sibling: &SceneDef, scene: &mut SceneDef) {
    for actor in sibling
        .actors
        .iter()
        .filter(|actor| actor.editor_id.is_none() && actor.kind != "rules")
    {
        let has_no_place = actor.transform.translation.xy() == Vec2::ZERO;
        let is_wanted =
            has_no_place || is_player(actor) || actor.component::<Persistent>().is_some();
        if is_wanted && actor.id.as_ref().is_none_or(|id| scene.claim_id(id)) {
            scene.actors.push(actor.clone());
        }
    }
    let bounds = scene
        .maps
        .iter()
        .filter(|map| map.tiles().is_some())
        .map(|map| map.bounds)
        .reduce(|a, b| a.union(b));
    for mut camera in sibling.cameras.iter().cloned() {
        if let Some(bounds) = bounds.filter(|_| camera.inserted::<CameraBounds>().is_some()) {
            camera.insert(CameraBounds(bounds));
        }
        scene.cameras.push(camera);
    }
}

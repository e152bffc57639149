//! A camera for looking round a scene.

use bevy::prelude::*;
use glyphstage_camera::StageCamera;
use glyphstage_core::{Phase, Simulation, TileChunk, View};
use glyphstage_input::Actions;
use glyphstage_scene::Scenes;
use glyphstage_schema::{ActorDef, SceneDef};

use crate::neighbors::Neighbors;

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Simulation, pan_and_zoom.in_set(Phase::LateUpdate));
}

/// Pans by `move` within this area, zooms in by `confirm` and out by `cancel`. It goes to another level
/// at an edge.
#[derive(Component, Clone, Copy)]
struct FreeCamera(Rect);

/// Gives a scene a camera that the player moves over its maps, for a map that is played by itself.
///
/// The camera starts in the middle, unless there is nothing to see there.
pub(crate) fn add_free_camera(scene: &mut SceneDef) {
    let all = scene
        .maps
        .iter()
        .map(|map| map.bounds)
        .reduce(|a, b| a.union(b));
    let area = all.unwrap_or(Rect::from_center_size(Vec2::ZERO, Vec2::splat(1e4)));
    let chunks = scene.maps.iter().filter_map(|map| {
        let tiles = map.tiles()?;
        let layout = tiles.layout(map.corner());
        let chunks = tiles.chunks_in(tiles.area()).into_iter();
        Some(chunks.map(move |at| layout.bounds_of(at * TileChunk::SIDE + TileChunk::SIDE / 2)))
    });
    let middles: Vec<_> = chunks.flatten().collect();
    let reach = |tile: &Rect| tile.size().max_element() * TileChunk::SIDE as f32;
    let start = if middles
        .iter()
        .any(|tile| tile.inflate(reach(tile)).contains(area.center()))
    {
        None
    } else {
        middles
            .iter()
            .map(Rect::center)
            .min_by(|a, b| a.length().total_cmp(&b.length()))
    };
    let mut camera = ActorDef::of_kind("camera");
    camera.transform.translation = start.unwrap_or(area.center()).extend(0.0);
    camera.insert((StageCamera::default(), FreeCamera(area)));
    scene.cameras.push(camera);
}

fn pan_and_zoom(
    time: Res<Time>,
    actions: Res<Actions>,
    view: Res<View>,
    (neighbors, mut scenes): (Query<&Neighbors>, Option<ResMut<Scenes>>),
    mut cameras: Query<(&FreeCamera, &mut StageCamera, &mut Transform)>,
) {
    for (FreeCamera(area), mut camera, mut transform) in &mut cameras {
        let speed = view.extent().min_element();
        let step = actions.axis_pair("move") * speed * time.delta_secs();
        let at = (transform.translation.xy() + step).clamp(area.min, area.max);
        if let Some((neighbors, scenes)) = neighbors.iter().next().zip(scenes.as_mut()) {
            let wanted = transform.translation.xy() + step;
            let level = neighbors
                .beyond(wanted)
                .map(|(level, _)| level)
                .or(neighbors.in_turn(wanted));
            if let Some(id) = level.and_then(|level| level.scenes.first()) {
                scenes.go_to(id.as_str());
            }
        }
        transform.translation = at.extend(transform.translation.z);
        for (action, factor) in [("confirm", 2.0), ("cancel", 0.5)] {
            if actions.just_pressed(action) {
                camera.zoom = (camera.zoom * factor).clamp(0.25, 8.0);
            }
        }
    }
}

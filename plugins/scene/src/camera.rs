//! A scene's `camera`.

use bevy::prelude::*;
use glyphstage_camera::{CameraBounds, CameraFollow, StageCamera};
use glyphstage_core::{Actor, Roster, Scaling, TileChunk};
use serde::Deserialize;

use crate::actors::position;
use crate::document::{Document, Piece};
use crate::free_camera::FreeCamera;
use crate::loader::Loader;
use crate::maps::MapData;
use crate::scene::SceneData;

#[derive(Default, Deserialize)]
#[serde(
    rename = "Camera",
    default,
    deny_unknown_fields,
    bound(deserialize = "'de: 'a")
)]
struct Authored<'a> {
    at: Option<Piece<'a>>,
    follow: Option<Piece<'a>>,
    responsiveness: Option<Piece<'a>>,
    zoom: Option<Piece<'a>>,
    bounds: Option<Piece<'a>>,
    dead_zone: Option<Piece<'a>>,
    viewport: Option<Piece<'a>>,
    scaling: Option<Piece<'a>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Viewport {
    #[serde(default)]
    at: UVec2,
    size: UVec2,
}

#[derive(Deserialize)]
#[serde(rename = "Scaling")]
enum AuthoredScaling {
    Adaptive,
    Fit(u16, u16),
    Fill(u16, u16),
    Whole(u16, u16),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
enum Bounds {
    Map(String),
    Area { min: Vec2, max: Vec2 },
}

#[derive(Default)]
pub(crate) struct CameraData {
    camera: StageCamera,
    at: Option<Vec2>,
    follow: Option<String>,
    responsiveness: f32,
    dead_zone: Vec2,
    bounds: Option<Rect>,
    free: Option<FreeCamera>,
}

impl CameraData {
    /// One that roams a scene's maps. It starts in the middle, unless there is nothing to see there.
    pub(crate) fn free(scene: &SceneData) -> Self {
        let all = scene
            .maps
            .iter()
            .map(MapData::bounds)
            .reduce(|a, b| a.union(b));
        let area = all.unwrap_or(Rect::from_center_size(Vec2::ZERO, Vec2::splat(1e4)));
        let chunks = scene.maps.iter().filter_map(|map| {
            let tiles = map.tiles()?;
            let layout = tiles.layout(map.position.truncate());
            let chunks = tiles.chunks_in(tiles.area()).into_iter();
            Some(chunks.map(move |at| layout.bounds_of(at * TileChunk::SIDE + TileChunk::SIDE / 2)))
        });
        let middles: Vec<_> = chunks.flatten().collect();
        let reach = |tile: &Rect| tile.size().max_element() * TileChunk::SIDE as f32;
        let is_near = |tile: &Rect| tile.inflate(reach(tile)).contains(area.center());
        let nearest = (middles.iter().map(Rect::center))
            .min_by(|a, b| a.length().total_cmp(&b.length()))
            .filter(|_| !middles.iter().any(is_near));
        Self {
            at: nearest.or(all.as_ref().map(Rect::center)),
            free: Some(FreeCamera(area)),
            ..default()
        }
    }

    pub(crate) fn spawn(&self, world: &mut World) -> Entity {
        let target = self
            .follow
            .as_ref()
            .and_then(|id| world.resource::<Roster>().find(id));
        let on_target =
            target.and_then(|target| Some(world.get::<Transform>(target)?.translation.truncate()));
        let at = Transform::from_translation(self.at.or(on_target).unwrap_or_default().extend(0.0));
        let mut entity = world.spawn((Actor::default(), self.camera, at));
        if let Some(target) = target {
            let follow = CameraFollow::new(target).with_responsiveness(self.responsiveness);
            entity.insert(follow.with_dead_zone(self.dead_zone));
        }
        if let Some(bounds) = self.bounds {
            entity.insert(CameraBounds(bounds));
        }
        if let Some(free) = self.free {
            entity.insert(free);
        }
        entity.id()
    }
}

impl Loader<'_> {
    pub(crate) fn camera(
        &mut self,
        document: &mut Document,
        piece: Piece,
        scene: &SceneData,
    ) -> Option<CameraData> {
        let authored: Authored = document.parse(piece)?;
        let follow: Option<String> = authored.follow.and_then(|piece| document.parse(piece));
        if let Some((id, piece)) = follow.as_ref().zip(authored.follow) {
            self.context(scene).at(document, piece, |it| {
                it.require_actor(id);
                Ok(())
            });
        }
        let is_zoom = |zoom: &f32| (1.0 / 64.0..=64.0).contains(zoom);
        let is_amount = |amount: &f32| amount.is_finite() && *amount >= 0.0;
        let mut camera = StageCamera::default();
        camera.zoom = document
            .field(authored.zoom, is_zoom, "the zoom must be from 1/64 to 64")
            .unwrap_or(1.0);
        camera.viewport = document
            .field(
                authored.viewport,
                |viewport: &Viewport| viewport.size.min_element() > 0,
                "a viewport needs at least one cell",
            )
            .map(|Viewport { at, size }| URect::from_corners(at, at.saturating_add(size)));
        camera.scaling = authored
            .scaling
            .and_then(|piece| read_scaling(document, piece))
            .unwrap_or_default();
        let dead_zone = document.field(
            authored.dead_zone,
            |size: &Vec2| size.to_array().iter().all(is_amount),
            "each side of the dead zone must be 0 or more",
        );
        let bounds = authored
            .bounds
            .and_then(|piece| read_bounds(document, piece, scene));
        let responsiveness = document.field(
            authored.responsiveness,
            is_amount,
            "the responsiveness must be 0 or more",
        );
        Some(CameraData {
            camera,
            at: position(document, authored.at),
            follow,
            responsiveness: responsiveness.unwrap_or(0.0),
            dead_zone: dead_zone.unwrap_or_default(),
            bounds,
            free: None,
        })
    }
}

fn read_scaling(document: &mut Document, piece: Piece) -> Option<Scaling> {
    let (scaling, width, height): (fn(Vec2) -> Scaling, _, _) = match document.parse(piece)? {
        AuthoredScaling::Adaptive => return Some(Scaling::Adaptive),
        AuthoredScaling::Fit(width, height) => (Scaling::Fit, width, height),
        AuthoredScaling::Fill(width, height) => (Scaling::Fill, width, height),
        AuthoredScaling::Whole(width, height) => (Scaling::Whole, width, height),
    };
    if width == 0 || height == 0 {
        document.error(piece, "each side of the size to show must be at least 1");
    }
    Some(scaling(vec2(width.into(), height.into())))
}

fn read_bounds(document: &mut Document, piece: Piece, scene: &SceneData) -> Option<Rect> {
    match document.parse(piece)? {
        Bounds::Area { min, max } if (max - min).is_finite() => {
            return Some(Rect::from_corners(min, max));
        }
        Bounds::Area { .. } => document.error(piece, "the bounds must be finite"),
        Bounds::Map(id) => match scene.map(&id) {
            Ok(map) => return Some(map.bounds()),
            Err(_) if scene.lost_a_map => {}
            Err(cause) => document.error(piece, cause),
        },
    }
    None
}

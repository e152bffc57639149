//! Looks that move with the view: parallax, and images that repeat.

use std::sync::Arc;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use glyphstage_core::{Off, Placements, SpawnKey, TileGrid, TileId, View};
use glyphstage_schema::ActorDef;
use serde::{Deserialize, Serialize};

use crate::{TileFace, TileLook, Tileset};

/// Draws a map, or an actor with its children and its light, as if it were further away or nearer.
/// It collides where it is.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Parallax {
    /// How fast it scrolls beside the world, along each axis. At 0 it is fixed to the screen.
    pub factor: Vec2,
    /// When the view is centred on this point, it is drawn where it is.
    pub origin: Vec2,
}

impl Default for Parallax {
    fn default() -> Self {
        Self::new(Vec2::ONE, Vec2::ZERO)
    }
}

impl Parallax {
    /// Sets both fields.
    pub fn new(factor: Vec2, origin: Vec2) -> Self {
        Self { factor, origin }
    }

    /// How far from its place it is drawn in a view.
    #[inline]
    pub fn offset(&self, view: &View) -> Vec2 {
        (view.center - self.origin) * (1.0 - self.factor)
    }
}

/// Finds the [`Parallax`] that an entity is drawn with.
#[derive(SystemParam)]
pub struct Parallaxes<'w, 's> {
    own: Query<'w, 's, &'static Parallax, Without<Off<Parallax>>>,
    placements: Placements<'w, 's>,
}

impl Parallaxes<'_, '_> {
    /// The entity's own, or else that of its nearest ancestor that has one.
    pub fn of(&self, entity: Entity) -> Option<Parallax> {
        let ancestry = self.placements.ancestry(entity);
        self.own.iter_many(ancestry).next().copied()
    }

    /// How far from its place the entity is drawn in a view.
    pub fn offset(&self, entity: Entity, view: &View) -> Vec2 {
        self.of(entity).map_or(Vec2::ZERO, |it| it.offset(view))
    }
}

/// A picture among the maps, which has no cells and is never the floor. Its entity is at its top left.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(opaque, Component)]
#[require(SpawnKey, Transform)]
#[doc(alias("background", "backdrop"))]
pub struct ImageLayer {
    tiles: Arc<TileGrid>,
    tileset: Arc<Tileset>,
}

impl ImageLayer {
    /// How far it goes on along an axis on which it repeats. It moves to stay round the view.
    const SPAN: f32 = 32_768.0;

    /// A look of this size, which is repeated without end along the axes of `repeats`.
    pub fn new(look: impl Into<TileLook>, size: Vec2, repeats: BVec2) -> Self {
        let copies = (Self::SPAN / size)
            .ceil()
            .as_uvec2()
            .clamp(UVec2::splat(3), UVec2::splat(512));
        let copies = UVec2::select(repeats, copies, UVec2::ONE);
        Self {
            tiles: Arc::new(TileGrid::generate(copies, size, |_| Some(TileId(0)))),
            tileset: Arc::new(Tileset::new([look])),
        }
    }

    /// One colour, everywhere.
    pub fn filled(color: [u8; 3]) -> Self {
        let markup = format!("<bg={}> ", Srgba::from_u8_array_no_alpha(color).to_hex());
        Self::new(TileFace::glyph(&markup), Vec2::splat(256.0), BVec2::TRUE)
    }

    /// The actor that puts one colour under everything in a scene.
    pub fn background(color: [u8; 3]) -> ActorDef {
        let mut actor = ActorDef::of_kind("background");
        actor.transform.translation.z = -1000.0;
        actor.insert(Self::filled(color));
        actor
    }

    /// The picture as a map with one kind of tile, which is how a renderer draws it.
    pub fn as_map(&self) -> (&Arc<TileGrid>, &Arc<Tileset>) {
        (&self.tiles, &self.tileset)
    }
}

/// How a map moves with the view.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scroll {
    parallax: Parallax,
    /// The size of an image, and how many copies of it there are.
    copies: Option<(Vec2, UVec2)>,
}

impl Scroll {
    /// That of a map with this parallax, which may be an image.
    pub fn new(parallax: Option<Parallax>, image: Option<&ImageLayer>) -> Self {
        Self {
            parallax: parallax.unwrap_or_default(),
            copies: image.map(|image| (image.tiles.tile_size(), image.tiles.size())),
        }
    }

    /// Where a map that is at `position` is drawn in a view.
    pub fn apply(&self, position: Vec2, view: &View) -> Vec2 {
        let position = position + self.parallax.offset(view);
        let Some((size, copies)) = self.copies else {
            return position;
        };
        let middle = position + size * copies.as_vec2() * vec2(0.5, -0.5);
        let whole_images = ((view.center - middle) / size).round() * size;
        position + Vec2::select(copies.cmpgt(UVec2::ONE), whole_images, Vec2::ZERO)
    }
}

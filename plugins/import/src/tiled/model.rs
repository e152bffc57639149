//! What Tiled's files say, whichever format they are in. Positions are its pixels, with y down.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_core::{Orientation, TileLayout};
use glyphstage_schema::Span;
use glyphstage_tilemap::RenderOrder;

use super::data::Gid;
use super::properties::Properties;
use crate::common::Y_UP;

/// Why a file that another names cannot be used. That is an error only if something needs it.
#[derive(Clone)]
pub(super) struct Missing {
    pub(super) place: Span,
    pub(super) cause: String,
}

/// Tilesets by the global ID of their first tile.
pub(super) type Tilesets = Arc<BTreeMap<u32, Result<Arc<Tileset>, Missing>>>;

pub(super) struct Map {
    pub(super) place: Span,
    pub(super) orientation: Orientation,
    pub(super) render_order: RenderOrder,
    pub(super) size: UVec2,
    pub(super) tile_size: Vec2,
    /// The cells that the map and its layers take, from `(0, 0)` or before.
    pub(super) extent: IRect,
    pub(super) background: Option<Srgba>,
    pub(super) parallax_origin: Vec2,
    pub(super) properties: Properties,
    pub(super) tilesets: Tilesets,
    pub(super) layers: Vec<Layer>,
    /// What `solid` could name.
    pub(super) names: BTreeSet<String>,
    /// A hash of its file, and of those that it names.
    pub(super) digest: u64,
}

pub(super) struct Layer {
    pub(super) place: Span,
    pub(super) id: u32,
    pub(super) name: String,
    pub(super) class: String,
    pub(super) offset: Vec2,
    pub(super) parallax: Vec2,
    /// With its opacity.
    pub(super) tint: Vec4,
    pub(super) is_visible: bool,
    pub(super) properties: Properties,
    pub(super) content: Content,
}

pub(super) enum Content {
    /// Each area of cells with its tiles, row by row.
    Tiles(Vec<(IRect, Vec<Gid>)>),
    Objects {
        objects: Vec<Object>,
        is_top_down: bool,
    },
    Image {
        image: Option<Result<Image, Missing>>,
        repeats: BVec2,
    },
    Group(Vec<Layer>),
}

#[derive(Clone)]
pub(super) struct Image {
    /// What [`Picture::read`](glyphstage_pictures::Picture::read) knows it by.
    pub(super) path: String,
    pub(super) size: UVec2,
    pub(super) transparent: Option<[u8; 3]>,
}

pub(super) struct Tileset {
    pub(super) name: String,
    pub(super) class: String,
    pub(super) tile_size: UVec2,
    pub(super) margin: u32,
    pub(super) spacing: u32,
    pub(super) offset: Vec2,
    /// How far across and down a tile object its position is, unless the map's orientation decides.
    pub(super) alignment: Option<Vec2>,
    /// Whether its tiles are drawn at the size of the map's.
    pub(super) has_grid_size: bool,
    pub(super) keeps_proportions: bool,
    /// The size of the diamond that its collision shapes are drawn on, if they are isometric.
    pub(super) diamond: Option<Vec2>,
    pub(super) image: Option<Result<Image, Missing>>,
    pub(super) properties: Properties,
    pub(super) tiles: BTreeMap<u32, Tile>,
    pub(super) digest: u64,
}

#[derive(Default)]
pub(super) struct Tile {
    pub(super) class: String,
    pub(super) properties: Properties,
    pub(super) image: Option<Result<Image, Missing>>,
    /// The part of its own image that it is.
    pub(super) pixels: Option<URect>,
    /// Each frame's tile, and its milliseconds.
    pub(super) frames: Vec<(u32, u32)>,
    pub(super) shapes: Vec<Object>,
}

/// An object, with what it has from its template.
#[derive(Clone, Default)]
pub(super) struct Object {
    pub(super) place: Span,
    pub(super) id: u32,
    pub(super) name: String,
    pub(super) class: String,
    pub(super) position: Vec2,
    pub(super) size: Vec2,
    /// In degrees, clockwise round its position.
    pub(super) rotation: f32,
    pub(super) opacity: f32,
    pub(super) is_visible: bool,
    pub(super) shape: Shape,
    /// With the defaults of its class.
    pub(super) properties: Properties,
}

#[derive(Clone, Default)]
pub(super) enum Shape {
    #[default]
    Rectangle,
    Ellipse,
    Capsule,
    Point,
    Polygon(Arc<[Vec2]>),
    Polyline(Arc<[Vec2]>),
    Text(String, Srgba),
    Tile(Gid, Tilesets),
}

impl Map {
    /// Where Tiled has its cells.
    pub(super) fn layout(&self) -> TileLayout {
        TileLayout::new(Vec2::ZERO, self.size, self.tile_size).with_orientation(self.orientation)
    }

    fn grid_at(&self, corner: Vec2) -> TileLayout {
        TileLayout::new(corner, self.extent.size().as_uvec2(), self.tile_size)
            .with_orientation(self.orientation)
    }

    /// The position of a grid that has all the cells of its extent.
    pub(super) fn corner(&self) -> Vec2 {
        if self.orientation.is_orthogonal() {
            return self.extent.min.as_vec2() * self.tile_size * Y_UP;
        }
        self.layout().center_of_place(self.extent.min)
            - self.grid_at(Vec2::ZERO).center_of(UVec2::ZERO)
    }

    /// The part of the world that those cells cover.
    pub(super) fn bounds(&self) -> Rect {
        self.grid_at(self.corner()).bounds()
    }
}

impl Layer {
    /// It and all below it, in the file's order.
    pub(super) fn with_descendants(&self) -> Vec<&Self> {
        let inner = match &self.content {
            Content::Group(layers) => &layers[..],
            _ => &[],
        };
        [self]
            .into_iter()
            .chain(inner.iter().flat_map(Self::with_descendants))
            .collect()
    }

    pub(super) fn objects(&self) -> &[Object] {
        match &self.content {
            Content::Objects { objects, .. } => objects,
            _ => &[],
        }
    }
}

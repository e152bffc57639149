//! Collision for the tiles of a map.

use std::collections::BTreeMap;

use bevy::prelude::*;
use glyphstage_core::{TileChunk, TileGrid, TileId};
use serde::{Deserialize, Serialize};

use crate::filter::Filter;
use crate::geometry::{Convex, WorldShape};
use crate::{Collider, ColliderError, ColliderShape, CollisionResponse, OneWay};

/// How a tile collides. The fields mean what they do on a [`Collider`].
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TileRule {
    /// Whether the tile blocks.
    pub response: CollisionResponse,
    /// The layers that the tile is on.
    pub layer: u32,
    /// The layers that the tile meets.
    pub mask: u32,
    /// The part of the tile that collides: all of it by default. It must fit inside the tile.
    #[serde(default)]
    pub shape: Option<ColliderShape>,
    /// Where the shape's centre is, from the tile's.
    #[serde(default)]
    pub offset: Vec2,
    /// Makes a wall block from one side only.
    #[serde(default)]
    pub one_way: Option<OneWay>,
}

impl TileRule {
    /// A wall on layer 1 that meets everything.
    pub const SOLID: Self = Self::new(CollisionResponse::Solid, 1, u32::MAX);
    /// A trigger on layer 1 that meets everything.
    pub const TRIGGER: Self = Self::new(CollisionResponse::Trigger, 1, u32::MAX);

    /// A rule with layers of its own.
    pub const fn new(response: CollisionResponse, layer: u32, mask: u32) -> Self {
        Self {
            response,
            layer,
            mask,
            shape: None,
            offset: Vec2::ZERO,
            one_way: None,
        }
    }

    /// Sets [`Self::shape`].
    #[must_use]
    pub fn with_shape(mut self, shape: ColliderShape) -> Self {
        self.shape = Some(shape);
        self
    }

    /// Sets [`Self::one_way`].
    #[must_use]
    pub fn with_one_way(mut self, side: OneWay) -> Self {
        self.one_way = Some(side);
        self
    }

    /// Says what is wrong with the rule's shape for tiles of this size, if anything is.
    pub fn check(&self, tile_size: Vec2) -> Result<(), ColliderError> {
        let Some(shape) = self.shape else {
            return Ok(());
        };
        Collider::from(shape).check(&Transform::IDENTITY)?;
        if self
            .reach()
            .is_some_and(|reach| reach.cmple(tile_size * 0.5001).all())
        {
            Ok(())
        } else {
            Err(ColliderError::OutsideTile)
        }
    }

    /// How far its shape reaches from the tile's centre.
    fn reach(&self) -> Option<Vec2> {
        let Rect { min, max } = self.shape?.bounds();
        Some((min + self.offset).abs().max((max + self.offset).abs()))
    }

    /// The shape of a tile with this centre.
    #[inline]
    pub(crate) fn placed<'a>(&'a self, center: Vec2, tiles: &'a TileGrid) -> Convex<'a> {
        let (shape, points): (_, &[Vec2]) = match (&self.shape, tiles.cell_polygon()) {
            (Some(ColliderShape::Polygon { points }), _) => {
                (WorldShape::polygon(points, center + self.offset), points)
            }
            (Some(shape), _) => (WorldShape::upright(shape, center + self.offset), &[]),
            (None, Some(points)) => (WorldShape::polygon(points, center), points),
            (None, None) => (
                WorldShape::aligned_box(center, tiles.tile_size() / 2.0),
                &[],
            ),
        };
        let mut placed = Convex::from(shape);
        placed.points = points;
        placed.one_way = self.one_way;
        placed
    }

    pub(crate) fn filter(&self) -> Filter {
        Filter {
            layer: self.layer,
            mask: self.mask,
            solid: self.response == CollisionResponse::Solid,
        }
    }
}

/// Makes the [`TileGrid`] on the same entity collide, with no entity for any tile.
///
/// ```
/// # use bevy::prelude::*;
/// # use glyphstage_collision::*;
/// # use glyphstage_core::*;
/// const WALL: TileId = TileId(0);
///
/// let floor = Grid::new(uvec2(100, 1), Some(WALL))?;
/// let mut terrain = Terrain::default().with_rule(WALL, TileRule::SOLID);
/// terrain.override_cell(uvec2(40, 0), None); // a secret passage
/// World::new().spawn((TileGrid::new(&floor, Vec2::splat(16.0)), terrain));
/// # Ok::<(), GridError>(())
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component)]
#[doc(alias = "TilemapCollider")]
pub struct Terrain {
    rules: Vec<Option<TileRule>>,
    /// By row, then by column.
    overrides: BTreeMap<u32, BTreeMap<u32, Option<TileRule>>>,
    /// By tile, the rules after its first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    more_parts: Vec<Vec<TileRule>>,
    /// How far from its cell's centre a shape of [`Self::set_parts`] reaches.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reach: Option<Vec2>,
}

impl Terrain {
    /// Gives every tile with this ID a rule.
    #[must_use]
    pub fn with_rule(mut self, tile: TileId, rule: TileRule) -> Self {
        self.set_rule(tile, Some(rule));
        self
    }

    /// Sets or removes the rule of every tile with this ID.
    pub fn set_rule(&mut self, tile: TileId, rule: Option<TileRule>) {
        let index = usize::from(tile.0);
        self.rules.resize(self.rules.len().max(index + 1), None);
        self.rules[index] = rule;
        if let Some(more) = self.more_parts.get_mut(index) {
            more.clear();
        }
    }

    /// Gives every tile with this ID several shapes, which may reach outside its cell. Each makes its
    /// own contacts. Paths and sight count them in the tile's own cell.
    pub fn set_parts(&mut self, tile: TileId, parts: &[TileRule]) {
        self.set_rule(tile, parts.first().copied());
        if let [_, more @ ..] = parts
            && !more.is_empty()
        {
            let index = usize::from(tile.0);
            self.more_parts
                .resize(self.more_parts.len().max(index + 1), Vec::new());
            self.more_parts[index] = more.to_vec();
        }
        for reach in parts.iter().filter_map(TileRule::reach) {
            self.reach = Some(self.reach.unwrap_or_default().max(reach));
        }
    }

    /// [`Self::rule_of`], and then the tile's other [parts](Self::set_parts).
    #[inline]
    pub fn parts_of(&self, cell: UVec2, tile: Option<TileId>) -> impl Iterator<Item = &TileRule> {
        let more = tile.and_then(|tile| self.more_parts.get(usize::from(tile.0)));
        let more = more.filter(|_| {
            !self
                .overrides
                .get(&cell.y)
                .is_some_and(|row| row.contains_key(&cell.x))
        });
        self.rule_of(cell, tile)
            .into_iter()
            .chain(more.into_iter().flatten())
    }

    /// Whether any kind of tile is solid.
    pub fn has_walls(&self) -> bool {
        self.rules
            .iter()
            .flatten()
            .any(|rule| rule.response == CollisionResponse::Solid)
    }

    /// `area`, with a margin for the shapes that reach into it from the cells around.
    #[inline]
    pub(crate) fn around(&self, area: Rect, tiles: &TileGrid) -> Rect {
        self.reach.map_or(area, |reach| {
            let inside = if tiles.orientation().is_orthogonal() {
                tiles.tile_size() / 2.0
            } else {
                Vec2::ZERO
            };
            let margin = (reach - inside).max(Vec2::ZERO);
            Rect {
                min: area.min - margin,
                max: area.max + margin,
            }
        })
    }

    /// Gives one cell, even an empty one, a rule of its own. With `None` it does not collide.
    pub fn override_cell(&mut self, cell: UVec2, rule: Option<TileRule>) {
        self.overrides
            .entry(cell.y)
            .or_default()
            .insert(cell.x, rule);
    }

    /// Lets a cell follow its tile's rule again.
    pub fn reset_cell(&mut self, cell: UVec2) {
        if let Some(row) = self.overrides.get_mut(&cell.y) {
            row.remove(&cell.x);
        }
    }

    /// The rule in force in a cell.
    #[inline]
    pub fn rule_at(&self, tiles: &TileGrid, cell: UVec2) -> Option<TileRule> {
        self.rule_of(cell, tiles.tile(cell)).copied()
    }

    /// The rule in force in a cell that holds `tile`.
    #[inline]
    pub fn rule_of(&self, cell: UVec2, tile: Option<TileId>) -> Option<&TileRule> {
        match self.overrides.get(&cell.y).and_then(|row| row.get(&cell.x)) {
            Some(rule) => rule.as_ref(),
            None => self.rules.get(usize::from(tile?.0))?.as_ref(),
        }
    }

    /// Whether any rule has a [shape](TileRule::shape) of its own.
    pub fn has_shapes(&self) -> bool {
        let overrides = self.overrides.values().flat_map(BTreeMap::values);
        (self.rules.iter().chain(overrides).flatten()).any(|rule| rule.shape.is_some())
    }

    /// The places of the chunks in `area` that may have a cell with a rule, row by row.
    pub(crate) fn chunks_in(&self, tiles: &TileGrid, area: URect) -> Vec<UVec2> {
        let mut places = tiles.chunks_in(area);
        if !area.is_empty() {
            for (&row, columns) in self.overrides.range(area.min.y..area.max.y) {
                let columns = columns.range(area.min.x..area.max.x);
                places.extend(columns.map(|(&column, _)| uvec2(column, row) / TileChunk::SIDE));
            }
        }
        places.sort_unstable_by_key(|place| (place.y, place.x));
        places.dedup();
        places
    }

    /// Whether [`Self::chunks_in`] would find nothing. On a dense map, one lookup answers that.
    pub(crate) fn is_empty_in(&self, tiles: &TileGrid, area: URect) -> bool {
        tiles.chunk(area.min / TileChunk::SIDE).is_none() && self.chunks_in(tiles, area).is_empty()
    }
}

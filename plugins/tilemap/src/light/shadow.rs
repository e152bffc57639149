//! The shadows of solid tiles, from the same field of view as sight.

use std::sync::Arc;

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use glyphstage_core::TileLayout;

use super::Light;
use crate::{Floor, FloorVersion, field_of_view};

/// The furthest that a light can reach and have shadows, in tiles.
const MAX_REACH: f32 = 64.0;
const MAX_CACHED_TILES: usize = 1 << 25;

/// How much of a light falls on each tile of a square round it, from 0 to 1.
#[derive(Clone, Debug)]
pub(super) struct Shadow {
    layout: TileLayout,
    /// The square's top left, in axial coordinates.
    first: IVec2,
    side: i32,
    shares: Vec<f32>,
    /// For rectangular tiles: the centre of the first, and the tiles to each world unit.
    origin: Vec2,
    scale: Vec2,
}

impl Shadow {
    #[inline]
    fn share(&self, at: IVec2) -> f32 {
        let at = at.clamp(IVec2::ZERO, IVec2::splat(self.side - 1));
        self.shares[(at.y * self.side + at.x) as usize]
    }

    /// The share of the light that reaches a point within its radius.
    #[inline]
    pub(super) fn at(&self, point: Vec2) -> f32 {
        let orientation = self.layout.orientation();
        if !orientation.is_orthogonal() {
            return self.share(orientation.axial_of(self.layout.place_at(point)) - self.first);
        }
        let along = (point - self.origin) * self.scale;
        let tile = along.as_ivec2();
        let into = along - tile.as_vec2();
        let [top, bottom] = [tile, tile + IVec2::Y]
            .map(|left| self.share(left).lerp(self.share(left + IVec2::X), into.x));
        // The blend is a half at the far side of a wall, and no light may get past that.
        (2.0 * top.lerp(bottom, into.y) - 1.0).max(0.0)
    }
}

/// What can be seen from one tile.
struct Field {
    is_in_wall: bool,
    /// For each tile of a square round it. With no wall in that square there is no list.
    seen: Option<Vec<bool>>,
}

impl Field {
    fn of(floor: &Floor, eye: IVec2, reach: i32, mask: u32) -> Self {
        let (side, orientation) = (2 * reach + 1, floor.layout().orientation());
        let is_wall = |index: i32| {
            let axial = eye + ivec2(index % side, index / side) - reach;
            floor.is_opaque(orientation.cell_of_axial(axial), mask)
        };
        let walls: Vec<_> = (0..side * side).map(is_wall).collect();
        let index_of = |offset: IVec2| {
            let is_inside = offset.abs().max_element() <= reach;
            is_inside.then(|| ((offset.y + reach) * side + offset.x + reach) as usize)
        };
        let seen = walls.contains(&true).then(|| {
            let is_opaque = |offset| index_of(offset).is_some_and(|index| walls[index]);
            let mut seen = vec![false; walls.len()];
            let offsets = field_of_view(IVec2::ZERO, reach as u32, is_opaque);
            for index in offsets.into_iter().filter_map(index_of) {
                seen[index] = true;
            }
            seen
        });
        Self {
            is_in_wall: walls[walls.len() / 2],
            seen,
        }
    }
}

/// Fields of view by tile, reach and mask, for as long as the floor stays as it is.
#[derive(Default)]
pub(super) struct ShadowCache {
    version: FloorVersion,
    fields: HashMap<(IVec2, i32, u32), Arc<Field>>,
    tiles: usize,
}

impl ShadowCache {
    pub(super) fn follow(&mut self, version: FloorVersion) {
        if version != self.version || self.tiles > MAX_CACHED_TILES {
            *self = Self {
                version,
                ..default()
            };
        }
    }

    fn field(&mut self, floor: &Floor, eye: IVec2, reach: i32, mask: u32) -> Arc<Field> {
        let field = self.fields.entry((eye, reach, mask)).or_insert_with(|| {
            self.tiles += (2 * reach + 1).pow(2) as usize;
            Arc::new(Field::of(floor, eye, reach, mask))
        });
        field.clone()
    }

    /// The shadows of a light at a position, unless it has none.
    pub(super) fn cast(&mut self, floor: &Floor, position: Vec2, light: &Light) -> Option<Shadow> {
        let layout = floor.layout();
        let tiles = (light.radius / layout.inner_size().min_element()).ceil();
        let is_near = layout.bounds().inflate(light.radius).contains(position);
        if light.mask == 0 || tiles > MAX_REACH || !is_near {
            return None;
        }
        let reach = tiles as i32 + 2;
        let own = layout.orientation().axial_of(layout.place_at(position));
        let (corner, weights) = eyes(layout, position, own);
        let mut fields = Vec::new();
        for (index, weight) in (0..).zip(weights).filter(|&(_, weight)| weight > 0.0) {
            let offset = ivec2(index % 2, index / 2);
            let field = self.field(floor, corner + offset, reach, light.mask);
            if !field.is_in_wall || corner + offset == own {
                fields.push((offset, weight, field));
            }
        }
        if fields.iter().all(|(.., field)| field.seen.is_none()) {
            return None;
        }

        let side = 2 * reach + 2;
        let total: f32 = fields.iter().map(|(_, weight, _)| weight).sum();
        let mut shares = vec![0.0; (side * side) as usize];
        for (offset, weight, field) in fields {
            let (width, weight) = (side as usize - 1, weight / total);
            for row in 0..width {
                let start = (row + offset.y as usize) * side as usize + offset.x as usize;
                let shares = &mut shares[start..][..width];
                match &field.seen {
                    None => shares.iter_mut().for_each(|share| *share += weight),
                    Some(seen) => {
                        for (share, &is_seen) in shares.iter_mut().zip(&seen[row * width..]) {
                            *share += weight * f32::from(is_seen);
                        }
                    }
                }
            }
        }
        let first = corner - reach;
        Some(Shadow {
            layout,
            first,
            side,
            shares,
            origin: layout.center_of_place(first),
            scale: vec2(1.0, -1.0) / layout.tile_size(),
        })
    }
}

/// The first of the four tiles round a position, and the weight of each. To blend their fields of
/// view keeps shadows from jumping as a light crosses into another tile.
fn eyes(layout: TileLayout, position: Vec2, own: IVec2) -> (IVec2, [f32; 4]) {
    if !layout.orientation().is_orthogonal() {
        return (own, [1.0, 0.0, 0.0, 0.0]);
    }
    let along = layout.along(position) - 0.5;
    let Vec2 { x, y } = along.fract_gl().as_vec2();
    let weights = [(1.0 - x) * (1.0 - y), x * (1.0 - y), (1.0 - x) * y, x * y];
    (along.floor().as_ivec2(), weights)
}

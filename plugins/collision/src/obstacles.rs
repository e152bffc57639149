//! Searches colliders and tiles through one interface.

use std::ops::ControlFlow;

use bevy::prelude::*;
use glyphstage_core::{Off, SpawnKey, TileChunk, TileGrid, cells_of};

use crate::Terrain;
use crate::broad_phase::BroadPhase;
use crate::filter::Filter;
use crate::geometry::{Convex, WorldShape, cast};
use crate::proxies::Proxies;

pub(crate) type TerrainQuery<'w, 's> =
    Query<'w, 's, (&'static TileGrid, &'static Terrain), Without<Off<Terrain>>>;

/// A map that collides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Map {
    pub(crate) key: SpawnKey,
    pub(crate) entity: Entity,
    pub(crate) corner: Vec2,
    /// How far the map has moved in this pass.
    pub(crate) travel: Vec2,
}

/// One cell of one map. Tiles sort by map in spawn order, and then row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Tile {
    pub(crate) map_key: SpawnKey,
    row: u32,
    column: u32,
    /// Which of the tile's shapes it is.
    pub(crate) part: u16,
    pub(crate) map: Entity,
}

impl Tile {
    #[inline]
    pub(crate) fn new(map: &Map, cell: UVec2, part: u16) -> Self {
        Self {
            map_key: map.key,
            row: cell.y,
            column: cell.x,
            part,
            map: map.entity,
        }
    }

    pub(crate) fn cell(self) -> UVec2 {
        uvec2(self.column, self.row)
    }
}

/// Identifies a collider by its slot, or a tile. The order breaks ties between hits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Target {
    Collider(u32),
    Tile(Tile),
}

/// A collider or a tile that a search found.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Obstacle<'a> {
    pub(crate) target: Target,
    pub(crate) shape: Convex<'a>,
    pub(crate) filter: Filter,
    /// How far the obstacle has moved in this pass.
    pub(crate) travel: Vec2,
}

/// The maps, in spawn order, with their tiles as they are now.
#[derive(Clone, Copy)]
pub(crate) struct Maps<'a> {
    pub(crate) list: &'a [Map],
    pub(crate) terrain: &'a TerrainQuery<'a, 'a>,
}

impl<'a> Maps<'a> {
    fn each(self) -> impl Iterator<Item = (&'a Map, (&'a TileGrid, &'a Terrain))> {
        let maps = self.list.iter();
        maps.filter_map(move |map| Some((map, self.terrain.get(map.entity).ok()?)))
    }

    /// Visits the colliding tiles that touch `area`, in order.
    pub(crate) fn query(
        self,
        area: Rect,
        mut visit: impl FnMut(Obstacle<'a>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.each()
            .try_for_each(|(map, parts)| tiles_in(map, parts, area, &mut visit))
    }

    /// Like [`Self::query`], with the tiles that have passed through `area` in this pass.
    pub(crate) fn query_passing(
        self,
        area: Rect,
        mut visit: impl FnMut(Obstacle<'a>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.each().try_for_each(|(map, parts)| {
            let moved = Rect {
                min: area.min + map.travel,
                max: area.max + map.travel,
            };
            tiles_in(map, parts, area.union(moved), &mut visit)
        })
    }

    pub(crate) fn any_solid(self, area: Rect) -> bool {
        self.query_passing(area, |tile| stop_if(tile.filter.solid))
            .is_break()
    }

    /// Visits, perhaps more than once, the tiles that `shape` may meet on its way.
    ///
    /// `visit` returns the distance up to which the search goes on.
    pub(crate) fn along(
        self,
        shape: &Convex,
        direction: Vec2,
        mut limit: f32,
        mut visit: impl FnMut(Obstacle<'a>) -> f32,
    ) {
        for (map, (tiles, terrain)) in self.each() {
            let layout = tiles.layout(map.corner);
            let bounds = terrain.around(layout.bounds(), tiles);
            let whole = WorldShape::aligned_box(bounds.center(), bounds.half_size());
            let Some(arrival) = cast(shape, direction, limit, &whole.into()) else {
                continue;
            };
            // Short stretches keep a diagonal from visiting the whole square that it spans.
            let stretch = 4.0 * tiles.tile_size().max(shape.half).max_element();
            let crossing = 2.0 * (whole.half.length() + shape.half.length());
            let distance = |step: u64| arrival.distance + step as f32 * stretch;
            let mut step = 0;
            let mut stride = 1;
            while step <= u64::from((crossing / stretch) as u32) && distance(step) <= limit {
                let end = limit.min(distance(step + stride));
                let area = swept_bounds(shape, direction, distance(step), end);
                // Strides grow over empty chunks, and shrink again at the next that is not.
                let is_empty =
                    terrain.is_empty_in(tiles, layout.cells_in(terrain.around(area, tiles)));
                if is_empty {
                    step += stride;
                    stride *= 2;
                } else if stride > 1 {
                    stride /= 2;
                } else {
                    let _ = tiles_in(map, (tiles, terrain), area, &mut |tile| {
                        limit = visit(tile);
                        ControlFlow::Continue(())
                    });
                    step += 1;
                }
            }
        }
    }
}

pub(crate) fn stop_if(found: bool) -> ControlFlow<()> {
    if found {
        ControlFlow::Break(())
    } else {
        ControlFlow::Continue(())
    }
}

fn tiles_in<'a>(
    map: &Map,
    (tiles, terrain): (&'a TileGrid, &'a Terrain),
    area: Rect,
    visit: &mut impl FnMut(Obstacle<'a>) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let layout = tiles.layout(map.corner);
    // Neighbouring cells mostly share a chunk, which is then looked up once.
    let mut chunk = (UVec2::MAX, None);
    let mut visit_cell = |cell: UVec2| {
        let place = cell / TileChunk::SIDE;
        if chunk.0 != place {
            chunk = (place, tiles.chunk(place));
        }
        for (part, rule) in
            (0..=u16::MAX).zip(terrain.parts_of(cell, chunk.1.and_then(|chunk| chunk.tile(cell))))
        {
            visit(Obstacle {
                target: Target::Tile(Tile::new(map, cell, part)),
                shape: rule.placed(layout.center_of(cell), tiles),
                travel: map.travel,
                filter: rule.filter(),
            })?;
        }
        ControlFlow::Continue(())
    };
    let cells = layout.cells_in(terrain.around(area, tiles));
    if cells.is_empty() {
        return ControlFlow::Continue(());
    }
    if cells.size().max_element() <= 2 * TileChunk::SIDE {
        return cells_of(cells).try_for_each(visit_cell);
    }
    // A large area skips its empty chunks, but is still visited row by row.
    let chunks = terrain.chunks_in(tiles, cells);
    for band in chunks.chunk_by(|a, b| a.y == b.y) {
        for row in 0..TileChunk::SIDE {
            for place in band {
                let min = place * TileChunk::SIDE + uvec2(0, row);
                let max = min + uvec2(TileChunk::SIDE, 1);
                cells_of(cells.intersect(URect { min, max })).try_for_each(&mut visit_cell)?;
            }
        }
    }
    ControlFlow::Continue(())
}

/// The bounds of `shape` as it travels from distance `start` to `end`.
fn swept_bounds(shape: &Convex, direction: Vec2, start: f32, end: f32) -> Rect {
    let bounds_at = |distance| shape.at(shape.center + direction * distance).bounds(0.0);
    bounds_at(start).union(bounds_at(end))
}

/// A view of every collider and tile.
#[derive(Clone, Copy)]
pub(crate) struct Obstacles<'a> {
    pub(crate) proxies: &'a Proxies,
    pub(crate) broad_phase: &'a BroadPhase,
    pub(crate) maps: Maps<'a>,
}

impl<'a> Obstacles<'a> {
    /// Visits, once each, the colliders and tiles that may touch `area`.
    pub(crate) fn query(
        self,
        area: Rect,
        mut visit: impl FnMut(Obstacle<'a>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.broad_phase
            .query(self.proxies, area, |slot| visit(self.obstacle(slot)))?;
        self.maps.query(area, visit)
    }

    /// Like [`Maps::along`], for colliders as well.
    pub(crate) fn along(
        self,
        shape: &Convex,
        direction: Vec2,
        mut limit: f32,
        mut visit: impl FnMut(Obstacle<'a>) -> f32,
    ) {
        // Near things usually end the search, so each stretch doubles the way covered.
        let (mut start, mut end) = (0.0, 64.0_f32.max(4.0 * shape.half.max_element()));
        while start <= limit {
            let area = swept_bounds(shape, direction, start, limit.min(end));
            let _ = self.broad_phase.query(self.proxies, area, |slot| {
                limit = visit(self.obstacle(slot));
                ControlFlow::Continue(())
            });
            (start, end) = (end, 2.0 * end);
        }
        self.maps.along(shape, direction, limit, visit);
    }

    /// Whether the obstacle and the collider in `slot` are solid to each other.
    pub(crate) fn blocks(self, slot: u32, obstacle: &Obstacle) -> bool {
        self.proxies[slot].filter.solid && obstacle.filter.solid && self.meets(slot, obstacle)
    }

    /// Whether the obstacle and the collider in `slot` can be in contact.
    pub(crate) fn meets(self, slot: u32, obstacle: &Obstacle) -> bool {
        let filter = self.proxies[slot].filter;
        match obstacle.target {
            Target::Collider(other) => other != slot && self.proxies.can_collide(slot, other),
            Target::Tile(_) => filter.accepts(obstacle.filter),
        }
    }

    pub(crate) fn is_body(self, target: Target) -> bool {
        matches!(target, Target::Collider(slot) if self.proxies[slot].is_dynamic())
    }

    /// Whether the obstacle blocks the collider in `slot`, and cannot be pushed.
    pub(crate) fn is_wall(self, slot: u32, obstacle: &Obstacle) -> bool {
        !self.is_body(obstacle.target) && self.blocks(slot, obstacle)
    }

    pub(crate) fn obstacle(self, slot: u32) -> Obstacle<'a> {
        Obstacle {
            target: Target::Collider(slot),
            shape: self.proxies.convex(slot),
            travel: self.proxies[slot].travel(),
            filter: self.proxies[slot].filter,
        }
    }
}

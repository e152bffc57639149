//! Finds what blocks a mover, and paths round it.

use std::collections::BTreeMap;

use bevy::ecs::system::SystemParam;
use bevy::math::DVec2;
use bevy::prelude::*;
use glyphstage_collision::{
    Collider, ColliderShape, CollisionResponse, SpatialFilter, SpatialQuery,
};
use glyphstage_core::{Off, Placements, SpawnKey, TileLayout};
use glyphstage_tilemap::{Floor, Ground};

use crate::{Gate, GridWalker, Motion, Obstacle};

/// The most points of a straight line that are tested for walls.
const MAX_PROBES: f32 = 4096.0;
/// Ends the walk up a hierarchy that has been bent into a loop.
const MAX_DEPTH: usize = 256;

/// The mover that a query is for: its key, so that it does not block itself, and the layers that
/// block it.
#[derive(Clone, Copy)]
pub(crate) struct Mover {
    pub(crate) key: SpawnKey,
    pub(crate) mask: u32,
}

type Collides = (With<Collider>, Without<Off<Collider>>);

/// Reads everything in the world that can block a mover.
#[derive(SystemParam)]
pub(crate) struct ObstacleQuery<'w, 's> {
    pub(crate) placements: Placements<'w, 's>,
    ground: Ground<'w, 's>,
    space: Option<SpatialQuery<'w, 's>>,
    colliders: Query<'w, 's, (&'static SpawnKey, Entity, &'static Collider), Collides>,
    gates: Query<'w, 's, (&'static SpawnKey, Entity, &'static Gate), Without<Off<Gate>>>,
    walkers:
        Query<'w, 's, (&'static SpawnKey, Entity), (With<GridWalker>, Without<Off<GridWalker>>)>,
    movers: Query<'w, 's, (), With<Motion>>,
    enabled: Query<'w, 's, (), With<Transform>>,
    parents: Query<'w, 's, &'static ChildOf>,
}

impl ObstacleQuery<'_, '_> {
    /// Takes a snapshot of the walkers, shut gates and new solids.
    pub(crate) fn obstacles(&self) -> Obstacles<'_> {
        let floor = self.ground.floor();
        let cell_of = |entity| {
            let position = self.placements.to_world(entity)?.translation;
            floor.as_ref()?.layout().cell_at(position)
        };
        let walker_entry = |(&key, entity)| Some(((cell_of(entity)?.to_array(), key), entity));
        let gate_entry = |(&key, entity, gate): (&SpawnKey, Entity, &Gate)| {
            if gate.open {
                return None;
            }
            let position = self.placements.to_world(entity)?.translation;
            let first = floor.as_ref()?.layout().along(position).floor();
            let [min, max] = [first, first + gate.size.as_dvec2()].map(DVec2::as_uvec2);
            Some((key, (entity, URect { min, max })))
        };
        let solid = |(&key, entity, &collider): (&SpawnKey, Entity, &Collider)| {
            (collider.response == CollisionResponse::Solid).then_some((key, (entity, collider)))
        };
        Obstacles {
            query: self,
            walkers: self.walkers.iter().filter_map(walker_entry).collect(),
            gates: self.gates.iter().filter_map(gate_entry).collect(),
            new_solids: self
                .colliders
                .iter_many(self.space.iter().flat_map(SpatialQuery::unindexed))
                .filter_map(solid)
                .collect(),
            floor,
        }
    }

    pub(crate) fn is_enabled(&self, entity: Entity) -> bool {
        self.enabled.contains(entity)
    }

    fn self_and_ancestors(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        let ancestors = self.parents.iter_ancestors(entity).take(MAX_DEPTH);
        [entity].into_iter().chain(ancestors)
    }

    fn is_part_of_walker(&self, entity: Entity) -> bool {
        self.self_and_ancestors(entity)
            .any(|part| self.walkers.contains(part))
    }

    /// The solid colliders in an area, where the last pass left them.
    fn solids_in(&self, area: Rect, mask: u32) -> impl Iterator<Item = Entity> {
        let (width, height) = area.size().into();
        let filter = SpatialFilter::default().solid().on_layers(mask);
        let found = self.space.iter().flat_map(move |space| {
            space.in_shape(ColliderShape::Box { width, height }, area.center(), &filter)
        });
        found
            .filter(|found| found.cell.is_none() && self.colliders.contains(found.entity))
            .map(|found| found.entity)
    }
}

/// The obstacles of one tick. Each mover sees the steps of those that moved before it.
pub(crate) struct Obstacles<'a> {
    query: &'a ObstacleQuery<'a, 'a>,
    pub(crate) floor: Option<Floor<'a>>,
    walkers: BTreeMap<([u32; 2], SpawnKey), Entity>,
    gates: BTreeMap<SpawnKey, (Entity, URect)>,
    /// Solid colliders that are so new that collision's queries may not find them yet.
    new_solids: BTreeMap<SpawnKey, (Entity, Collider)>,
}

impl Obstacles<'_> {
    /// The layout of the first map. With no map, tiles are 16 units wide and start at the origin.
    pub(crate) fn layout(&self) -> TileLayout {
        match &self.floor {
            Some(floor) => floor.layout(),
            None => TileLayout::new(Vec2::ZERO, UVec2::ZERO, Vec2::splat(16.0)),
        }
    }

    /// The cell that a step leads to, or else the first cell that blocks it and what is there.
    pub(crate) fn probe(
        &self,
        mover: Mover,
        from: UVec2,
        step: IVec2,
    ) -> Result<UVec2, (IVec2, Obstacle)> {
        let clear = |offset: IVec2| {
            let place = from.as_ivec2() + offset;
            let floor = self.floor.as_ref().ok_or((place, Obstacle::Edge))?;
            let cell = floor.cell(place).ok_or((place, Obstacle::Edge))?;
            let obstacle = self
                .obstacle(floor, mover, from, cell)
                .or_else(|| self.new_solid_in(floor.room_in(cell), mover));
            obstacle.map_or(Ok(cell), |obstacle| Err((place, obstacle)))
        };
        let to = clear(step)?;
        // A diagonal step may not cut a corner.
        if step.cmpne(IVec2::ZERO).all() {
            clear(step.with_y(0))?;
            clear(step.with_x(0))?;
        }
        Ok(to)
    }

    pub(crate) fn move_walker(&mut self, mover: Mover, from: UVec2, to: UVec2) {
        if let Some(entity) = self.walkers.remove(&(from.to_array(), mover.key)) {
            self.walkers.insert((to.to_array(), mover.key), entity);
        }
    }

    /// The centres of the cells on a grid walker's path. The last cell may hold an actor, which the
    /// walker will bump into.
    pub(crate) fn grid_path(
        &self,
        mover: Mover,
        [from, to]: [Vec2; 2],
        limit: usize,
    ) -> Option<Vec<Vec2>> {
        let floor = self.floor.as_ref()?;
        let layout = floor.layout();
        let (from, to) = (layout.cell_at(from)?, layout.cell_at(to)?);
        let path = floor.find_path_where(from, to, limit, |cell| {
            let obstacle = self.obstacle(floor, mover, from, cell);
            obstacle.is_none() || (cell == to && matches!(obstacle, Some(Obstacle::Actor(_))))
        })?;
        Some(path.into_iter().map(|at| layout.center_of(at)).collect())
    }

    /// The points on a free mover's path: straight to the goal if that is clear, or else from cell
    /// to cell.
    pub(crate) fn free_path(
        &self,
        mover: Mover,
        [from, to]: [Vec2; 2],
        limit: usize,
    ) -> Option<Vec<Vec2>> {
        let on_floor = self.floor.as_ref().and_then(|floor| {
            let layout = floor.layout();
            let area = layout
                .bounds()
                .inflate(-layout.tile_size().min_element() / 4.0);
            let nearest = |point: Vec2| layout.cell_at(point.max(area.min).min(area.max));
            Some((floor, nearest(from)?, nearest(to)?))
        });
        let Some((floor, first, last)) = on_floor else {
            return Some(vec![to]);
        };
        if self.is_line_clear(mover, [from, to]) {
            return Some(vec![to]);
        }
        let path = floor.find_path_where(first, last, limit, |cell| {
            cell == last || self.is_passable(floor, mover, floor.room_in(cell))
        })?;
        let corners = path.into_iter().filter(|&cell| cell != last);
        let corners = corners.map(|cell| floor.layout().center_of(cell));
        Some(corners.chain([to]).collect())
    }

    /// Whether a straight line is clear of fixed obstacles, for a free mover of about a tile's
    /// size.
    pub(crate) fn is_line_clear(&self, mover: Mover, [from, to]: [Vec2; 2]) -> bool {
        self.floor.as_ref().is_none_or(|floor| {
            let size = floor.layout().tile_size() * 0.75;
            let probes = (2.0 * (to - from) / size).length().ceil().min(MAX_PROBES);
            (1..=probes as u32).all(|probe| {
                let center = from.lerp(to, probe as f32 / probes);
                self.is_passable(floor, mover, Rect::from_center_size(center, size))
            })
        })
    }

    /// Whether `area` is clear of walls and fixed solids. Solids that can move may be gone by the
    /// time the mover arrives.
    fn is_passable(&self, floor: &Floor, mover: Mover, area: Rect) -> bool {
        let query = self.query;
        let is_mobile = |solid| {
            query
                .self_and_ancestors(solid)
                .any(|part| query.movers.contains(part))
        };
        floor.wall_in(area, mover.mask).is_none()
            && query.solids_in(area, mover.mask).all(is_mobile)
    }

    /// What keeps a walker at `from` out of `cell`: a wall, or else an actor, or else a gate.
    fn obstacle(&self, floor: &Floor, mover: Mover, from: UVec2, cell: UVec2) -> Option<Obstacle> {
        let area = floor.room_in(cell);
        let walker = || {
            let mut onwards = self.walkers.range((cell.to_array(), default())..);
            let (&(place, key), &entity) = onwards.next()?;
            (place == cell.to_array() && key != mover.key).then_some(entity)
        };
        let solid = || {
            let mut solids = self.query.solids_in(area, mover.mask);
            solids.find(|&solid| !self.query.is_part_of_walker(solid))
        };
        let gate = || {
            let holds =
                |area: URect, at: UVec2| at.cmpge(area.min).all() && at.cmplt(area.max).all();
            let mut gates = self.gates.values();
            let found = gates.find(|&&(_, area)| holds(area, cell) && !holds(area, from));
            found.map(|&(gate, _)| Obstacle::Gate(gate))
        };
        (floor.wall_in(area, mover.mask).map(Obstacle::Wall))
            .or_else(|| walker().or_else(solid).map(Obstacle::Actor))
            .or_else(gate)
    }

    fn new_solid_in(&self, area: Rect, mover: Mover) -> Option<Obstacle> {
        let query = self.query;
        let found = self.new_solids.values().find(|&&(entity, collider)| {
            let to_world = query.placements.to_world(entity).unwrap_or_default();
            collider.layer & mover.mask != 0
                && collider.touches(&to_world, area)
                && !query.is_part_of_walker(entity)
        });
        found.map(|&(entity, _)| Obstacle::Actor(entity))
    }
}

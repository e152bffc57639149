//! What is in a mover's way.

use std::collections::BTreeMap;

use bevy::ecs::system::SystemParam;
use bevy::math::DVec2;
use bevy::prelude::*;
use glyphstage_collision::{
    Collider, ColliderShape, CollisionResponse, SpatialFilter, SpatialQuery,
};
use glyphstage_core::{Off, Placements, SpawnKey};
use glyphstage_tilemap::{Floor, Ground};
use serde::{Deserialize, Serialize};

use crate::{GridWalker, Motion};

/// The most points of a straight line that are tested for walls.
const MAX_PROBES: f32 = 4096.0;
/// Ends the walk up a hierarchy that has been bent into a loop.
const MAX_DEPTH: usize = 256;

/// While it is shut, no [`GridWalker`] enters its cells. One that is inside moves freely.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Transform, SpawnKey)]
#[non_exhaustive]
pub struct Gate {
    /// False by default.
    pub open: bool,
    /// Its columns and rows, from the entity's cell to the right and down: one of each by default.
    pub size: UVec2,
}

impl Default for Gate {
    fn default() -> Self {
        Self {
            open: false,
            size: UVec2::ONE,
        }
    }
}

/// What a [`GridWalker`] bumped into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Obstacle {
    /// The edge of the map.
    Edge,
    /// A solid tile of this map.
    Wall(Entity),
    /// Another walker, or a solid collider.
    Actor(Entity),
    /// A shut [`Gate`].
    Gate(Entity),
}

/// Who is asking.
#[derive(Clone, Copy)]
pub(crate) struct Mover {
    pub(crate) key: SpawnKey,
    pub(crate) mask: u32,
}

type Collides = (With<Collider>, Without<Off<Collider>>);

#[derive(SystemParam)]
pub(crate) struct Survey<'w, 's> {
    pub(crate) placements: Placements<'w, 's>,
    ground: Ground<'w, 's>,
    space: Option<SpatialQuery<'w, 's>>,
    colliders: Query<'w, 's, (), Collides>,
    new_colliders:
        Query<'w, 's, (&'static SpawnKey, Entity, &'static Collider), (Collides, Added<Collider>)>,
    gates: Query<'w, 's, (&'static SpawnKey, Entity, &'static Gate), Without<Off<Gate>>>,
    walkers:
        Query<'w, 's, (&'static SpawnKey, Entity), (With<GridWalker>, Without<Off<GridWalker>>)>,
    movers: Query<'w, 's, (), With<Motion>>,
    enabled: Query<'w, 's, (), With<Transform>>,
    parents: Query<'w, 's, &'static ChildOf>,
}

impl Survey<'_, '_> {
    pub(crate) fn surroundings(&self) -> Surroundings<'_> {
        let floor = self.ground.floor();
        let cell_of = |entity| {
            let position = self.placements.to_world(entity)?.translation;
            floor.as_ref()?.layout().cell_at(position)
        };
        let standing = |(&key, entity)| Some(((cell_of(entity)?.to_array(), key), entity));
        let shut = |(&key, entity, gate): (&SpawnKey, Entity, &Gate)| {
            let position = self
                .placements
                .to_world(entity)
                .filter(|_| !gate.open)?
                .translation;
            let first = floor.as_ref()?.layout().along(position).floor();
            let [min, max] = [first, first + gate.size.as_dvec2()].map(DVec2::as_uvec2);
            Some((key, (entity, URect { min, max })))
        };
        let solid = |(&key, entity, &collider): (&SpawnKey, Entity, &Collider)| {
            (collider.response == CollisionResponse::Solid).then_some((key, (entity, collider)))
        };
        Surroundings {
            survey: self,
            walkers: self.walkers.iter().filter_map(standing).collect(),
            gates: self.gates.iter().filter_map(shut).collect(),
            new_solids: self.new_colliders.iter().filter_map(solid).collect(),
            floor,
        }
    }

    pub(crate) fn is_enabled(&self, entity: Entity) -> bool {
        self.enabled.contains(entity)
    }

    fn lineage(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        let ancestors = self.parents.iter_ancestors(entity).take(MAX_DEPTH);
        [entity].into_iter().chain(ancestors)
    }

    fn is_part_of_walker(&self, entity: Entity) -> bool {
        self.lineage(entity).any(|part| self.walkers.contains(part))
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

/// The world as movers find it in one tick. Each sees the steps of those before it.
pub(crate) struct Surroundings<'a> {
    survey: &'a Survey<'a, 'a>,
    pub(crate) floor: Option<Floor<'a>>,
    walkers: BTreeMap<([u32; 2], SpawnKey), Entity>,
    gates: BTreeMap<SpawnKey, (Entity, URect)>,
    /// Those that no pass of collision may have seen yet.
    new_solids: BTreeMap<SpawnKey, (Entity, Collider)>,
}

impl Surroundings<'_> {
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

    /// The centres of the cells on a walker's way. An actor in the last one is left to be bumped.
    pub(crate) fn way_to_walk(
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

    /// The points on a free mover's way: straight there if it can, or else from cell to cell.
    pub(crate) fn way_to_roam(
        &self,
        mover: Mover,
        [from, to]: [Vec2; 2],
        limit: usize,
    ) -> Option<Vec<Vec2>> {
        let on_floor = self.floor.as_ref().and_then(|floor| {
            let layout = floor.layout();
            let room = layout
                .bounds()
                .inflate(-layout.tile_size().min_element() / 4.0);
            let nearest = |point: Vec2| layout.cell_at(point.max(room.min).min(room.max));
            Some((floor, nearest(from)?, nearest(to)?))
        });
        let Some((floor, first, last)) = on_floor.filter(|_| !self.is_straight(mover, [from, to]))
        else {
            return Some(vec![to]);
        };
        let path = floor.find_path_where(first, last, limit, |cell| {
            cell == last || self.is_roomy(floor, mover, floor.room_in(cell))
        })?;
        let corners = path.into_iter().filter(|&cell| cell != last);
        let corners = corners.map(|cell| floor.layout().center_of(cell));
        Some(corners.chain([to]).collect())
    }

    /// Whether a free mover of about a tile's size has nothing fixed on a straight line.
    pub(crate) fn is_straight(&self, mover: Mover, [from, to]: [Vec2; 2]) -> bool {
        self.floor.as_ref().is_none_or(|floor| {
            let size = floor.layout().tile_size() * 0.75;
            let probes = (2.0 * (to - from) / size).length().ceil().min(MAX_PROBES);
            (1..=probes as u32).all(|probe| {
                let center = from.lerp(to, probe as f32 / probes);
                self.is_roomy(floor, mover, Rect::from_center_size(center, size))
            })
        })
    }

    fn is_roomy(&self, floor: &Floor, mover: Mover, area: Rect) -> bool {
        let survey = self.survey;
        let is_mobile = |solid| survey.lineage(solid).any(|it| survey.movers.contains(it));
        floor.wall_in(area, mover.mask).is_none()
            && survey.solids_in(area, mover.mask).all(is_mobile)
    }

    fn obstacle(&self, floor: &Floor, mover: Mover, from: UVec2, cell: UVec2) -> Option<Obstacle> {
        let room = floor.room_in(cell);
        let walker = || {
            let mut onwards = self.walkers.range((cell.to_array(), default())..);
            let (&(place, key), &entity) = onwards.next()?;
            (place == cell.to_array() && key != mover.key).then_some(entity)
        };
        let solid = || {
            let mut solids = self.survey.solids_in(room, mover.mask);
            solids.find(|&solid| !self.survey.is_part_of_walker(solid))
        };
        let gate = || {
            let holds =
                |area: URect, at: UVec2| at.cmpge(area.min).all() && at.cmplt(area.max).all();
            let mut gates = self.gates.values();
            let found = gates.find(|&&(_, area)| holds(area, cell) && !holds(area, from));
            found.map(|&(gate, _)| Obstacle::Gate(gate))
        };
        (floor.wall_in(room, mover.mask).map(Obstacle::Wall))
            .or_else(|| walker().or_else(solid).map(Obstacle::Actor))
            .or_else(gate)
    }

    fn new_solid_in(&self, room: Rect, mover: Mover) -> Option<Obstacle> {
        let survey = self.survey;
        let found = self.new_solids.values().find(|&&(entity, collider)| {
            let to_world = survey.placements.to_world(entity).unwrap_or_default();
            collider.layer & mover.mask != 0
                && collider.touches(&to_world, room)
                && !survey.is_part_of_walker(entity)
        });
        found.map(|&(entity, _)| Obstacle::Actor(entity))
    }
}

//! Finds what blocks a mover.

use std::collections::BTreeMap;

use bevy::ecs::system::SystemParam;
use bevy::math::DVec2;
use bevy::prelude::*;
use glyphstage_collision::{
    BodyType, Collider, CollisionBody, CollisionResponse, Contacts, SpatialFilter, SpatialQuery,
};
use glyphstage_core::{Off, Placements, SpawnKey, TileLayout};
use glyphstage_tilemap::{Floor, Ground};

use crate::navigation::{FixedObstacles, Profile};
use crate::{ActionMovement, Chase, Gate, GridWalker, Motion, Obstacle, Patrol, Route, Wander};

/// The most points of a straight line that are tested for walls.
const MAX_PROBES: f32 = 4096.0;
/// Ends the walk up a hierarchy that has been bent into a loop.
const MAX_DEPTH: usize = 256;

/// The mover that a query is for: who it is, so that it does not block itself, and the layers that
/// block it.
#[derive(Clone, Copy)]
pub(crate) struct Mover {
    pub(crate) entity: Entity,
    pub(crate) key: SpawnKey,
    pub(crate) mask: u32,
}

/// Whatever has one of these may move on by itself, and is worth waiting for.
type IsSteered = Or<(
    With<ActionMovement>,
    With<Route>,
    With<Chase>,
    With<Patrol>,
    With<Wander>,
)>;
type Collides = (With<Collider>, Without<Off<Collider>>);

/// Reads everything in the world that can block a mover.
#[derive(SystemParam)]
pub(crate) struct ObstacleQuery<'w, 's> {
    pub(crate) placements: Placements<'w, 's>,
    ground: Ground<'w, 's>,
    space: Option<SpatialQuery<'w, 's>>,
    contacts: Option<Contacts<'w, 's>>,
    keys: Query<'w, 's, &'static SpawnKey>,
    colliders: Query<'w, 's, (&'static SpawnKey, Entity, &'static Collider), Collides>,
    gates: Query<'w, 's, (&'static SpawnKey, Entity, &'static Gate), Without<Off<Gate>>>,
    walkers:
        Query<'w, 's, (&'static SpawnKey, Entity), (With<GridWalker>, Without<Off<GridWalker>>)>,
    movers: Query<'w, 's, (), With<Motion>>,
    steered: Query<'w, 's, (), IsSteered>,
    bodies: Query<'w, 's, &'static CollisionBody, Without<Off<CollisionBody>>>,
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
            let first = floor.as_ref()?.layout().place_at(position).as_dvec2();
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

    /// Whether a solid may be gone from its place by the time that a mover gets there.
    fn is_mobile(&self, solid: Entity) -> bool {
        self.bodies
            .get(solid)
            .is_ok_and(|body| body.motion == BodyType::Dynamic)
            || self
                .self_and_ancestors(solid)
                .any(|part| self.movers.contains(part))
    }

    /// Whether an obstacle is something that moves on by itself.
    pub(crate) fn is_passer_by(&self, obstacle: Obstacle) -> bool {
        matches!(obstacle, Obstacle::Actor(actor) if self.self_and_ancestors(actor).any(|part| self.steered.contains(part)))
    }

    /// The passer-by that a body is walking into, if there is one.
    pub(crate) fn passer_by_ahead(&self, body: Entity, heading: Vec2) -> Option<Obstacle> {
        let is_dynamic = self
            .bodies
            .get(body)
            .is_ok_and(|body| body.motion == BodyType::Dynamic);
        let contacts = self.contacts.as_ref().filter(|_| is_dynamic)?.of(body);
        contacts
            .filter(|contact| {
                contact.response == CollisionResponse::Solid && contact.cell.is_none()
            })
            .filter(|contact| contact.normal.dot(heading) > 0.75)
            .map(|contact| Obstacle::Actor(contact.other))
            .find(|&other| self.is_passer_by(other))
    }

    /// Whether an obstacle is an actor that was spawned before the one with this key.
    pub(crate) fn is_older(&self, obstacle: Obstacle, key: SpawnKey) -> bool {
        matches!(obstacle, Obstacle::Actor(actor) if self.keys.get(actor).is_ok_and(|&own| own < key))
    }

    /// Brings `revision` up to date, and says whether a solid that is not mobile has changed since.
    pub(crate) fn have_fixed_solids_changed(&self, revision: &mut u64) -> bool {
        self.space.as_ref().is_some_and(|space| {
            let changed = space.walls_changed_since(std::mem::replace(revision, space.revision()));
            // A wall that has just become a body was a fixed obstacle until now.
            let was_mobile = |&wall: &Entity| {
                self.self_and_ancestors(wall)
                    .any(|part| self.movers.contains(part))
            };
            changed.is_none_or(|walls| !walls.iter().all(was_mobile))
        })
    }

    /// The solid colliders in an area, where the last pass left them. With a `direction`, the one-way
    /// walls that let it through are left out.
    fn solids_in(
        &self,
        area: Rect,
        mask: u32,
        direction: Option<Vec2>,
    ) -> impl Iterator<Item = Entity> {
        let filter = SpatialFilter::default()
            .solid()
            .on_layers(mask)
            .without_tiles();
        let found = self
            .space
            .iter()
            .flat_map(move |space| space.outlines(area, &filter));
        found
            .filter(move |solid| {
                solid
                    .one_way
                    .zip(direction)
                    .is_none_or(|(side, direction)| side.dot(direction) < -0.1)
            })
            .map(|solid| solid.found.entity)
            .filter(|&solid| self.colliders.contains(solid))
    }
}

/// The obstacles of one tick. Each mover sees the steps of those that moved before it.
pub(crate) struct Obstacles<'a> {
    pub(crate) query: &'a ObstacleQuery<'a, 'a>,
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
        let orientation = self.layout().orientation();
        let clear = |offset: IVec2| {
            let place = orientation.step(from.as_ivec2(), offset);
            let floor = self.floor.as_ref().ok_or((place, Obstacle::Edge))?;
            let cell = floor.cell(place).ok_or((place, Obstacle::Edge))?;
            let obstacle = self
                .obstacle(
                    floor,
                    mover,
                    from,
                    cell,
                    Some(step.as_vec2() * vec2(1.0, -1.0)),
                )
                .or_else(|| self.new_solid_in(floor.room_in(cell), mover));
            obstacle.map_or(Ok(cell), |obstacle| Err((place, obstacle)))
        };
        let to = clear(step)?;
        // A diagonal step may not cut a corner.
        if step.cmpne(IVec2::ZERO).all() && !orientation.is_hexagonal() {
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

    /// Whether a box of this size can go in a straight line, past no fixed obstacle or dearer tile.
    pub(crate) fn is_line_clear(
        &self,
        mask: u32,
        size: Vec2,
        [from, to]: [Vec2; 2],
        max_cost: u8,
    ) -> bool {
        self.floor.as_ref().is_none_or(|floor| {
            let pitch = size.max(floor.layout().tile_size() / 2.0) / 2.0;
            let probes = ((to - from) / pitch).length().ceil().min(MAX_PROBES);
            let box_at =
                |probe: u32| Rect::from_center_size(from.lerp(to, probe as f32 / probes), size);
            (1..=probes as u32).all(|probe| {
                floor.cost_at(box_at(probe).center()) <= max_cost
                    && self.is_passable(floor, mask, box_at(probe).union(box_at(probe - 1)))
            })
        })
    }

    /// Whether `area` is clear of walls and fixed solids.
    fn is_passable(&self, floor: &Floor, mask: u32, area: Rect) -> bool {
        floor.wall_in(area, mask).is_none()
            && self
                .query
                .solids_in(area, mask, None)
                .all(|solid| self.query.is_mobile(solid))
    }

    /// The solids in an area that may move, other than the mover's own.
    pub(crate) fn mobile_solids_in(
        &self,
        area: Rect,
        mover: Mover,
    ) -> impl Iterator<Item = Entity> {
        let is_own = move |solid| {
            self.query
                .self_and_ancestors(solid)
                .any(|part| part == mover.entity)
        };
        (self.query.solids_in(area, mover.mask, None))
            .filter(move |&solid| self.query.is_mobile(solid) && !is_own(solid))
    }

    /// The area that a mover needs in a cell of its graph, unless that reaches off the floor.
    pub(crate) fn room_for(&self, profile: Profile, cell: UVec2) -> Option<Rect> {
        let floor = self.floor.as_ref()?;
        let last = floor.cell((cell + profile.span - 1).as_ivec2())?;
        Some(floor.room_in(cell).union(floor.room_in(last)))
    }

    /// The cost of a cell of a graph, unless a fixed obstacle is there.
    pub(crate) fn fixed_cost(&self, profile: Profile, cell: UVec2) -> Option<u8> {
        let floor = self.floor.as_ref()?;
        let area = self.room_for(profile, cell)?;
        let is_taken = profile.is_walker
            && (self
                .walkers_in(cell)
                .any(|(_, walker)| !self.query.steered.contains(walker))
                || self.is_in_gate(cell));
        (!is_taken && self.is_passable(floor, profile.mask, area))
            .then(|| floor.cost_at(area.center()))
    }

    pub(crate) fn fixed(&self) -> FixedObstacles {
        let still = self
            .walkers
            .iter()
            .filter(|&(_, &walker)| !self.query.steered.contains(walker));
        FixedObstacles {
            floor: self.query.ground.version(),
            gates: self.gates.values().map(|&(_, area)| area).collect(),
            still_walkers: still.map(|(&(cell, _), _)| cell).collect(),
        }
    }

    pub(crate) fn is_in_gate(&self, cell: UVec2) -> bool {
        self.gates.values().any(|&(_, area)| holds(area, cell))
    }

    fn walkers_in(&self, cell: UVec2) -> impl Iterator<Item = (SpawnKey, Entity)> {
        let onwards = self.walkers.range((cell.to_array(), default())..);
        onwards.map_while(move |(&(place, key), &walker)| {
            (place == cell.to_array()).then_some((key, walker))
        })
    }

    /// What keeps a walker at `from` out of `cell`, whichever way it comes.
    pub(crate) fn obstacle_in(&self, mover: Mover, from: UVec2, cell: UVec2) -> Option<Obstacle> {
        self.obstacle(self.floor.as_ref()?, mover, from, cell, None)
    }

    /// What keeps a walker at `from` out of `cell`: a wall, or else an actor, or else a gate.
    fn obstacle(
        &self,
        floor: &Floor,
        mover: Mover,
        from: UVec2,
        cell: UVec2,
        direction: Option<Vec2>,
    ) -> Option<Obstacle> {
        let area = floor.room_in(cell);
        let walker = || {
            self.walkers_in(cell)
                .find(|&(key, _)| key != mover.key)
                .map(|(_, walker)| walker)
        };
        let solid = || {
            let mut solids = self.query.solids_in(area, mover.mask, direction);
            solids.find(|&solid| !self.query.is_part_of_walker(solid))
        };
        let gate = || {
            let mut gates = self.gates.values();
            let found = gates.find(|&&(_, area)| holds(area, cell) && !holds(area, from));
            found.map(|&(gate, _)| Obstacle::Gate(gate))
        };
        let wall = match direction {
            Some(direction) => floor.wall_against(area, mover.mask, direction),
            None => floor.wall_in(area, mover.mask),
        };
        (wall.map(Obstacle::Wall))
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

fn holds(area: URect, cell: UVec2) -> bool {
    cell.cmpge(area.min).all() && cell.cmplt(area.max).all()
}

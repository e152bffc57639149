//! Brings the proxies up to date with the world, touching only what changed.

use bevy::ecs::change_detection::{ContiguousRef, Tick};
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use glyphstage_core::{FaultReporter, Glide, Off, Placements, SpawnKey, TileGrid};

use crate::filter::Filter;
use crate::geometry::{OwnedShape, WorldShape};
use crate::obstacles::Map;
use crate::proxies::{Proxies, Status, SweepRule};
use crate::tracking::{Origin, SlotHint, Stale};
use crate::world::CollisionWorld;
use crate::{Collider, ColliderError, CollisionBody, ReportStay, Riding, Swept, Terrain};

#[derive(QueryData)]
pub(crate) struct Details {
    key: &'static SpawnKey,
    collider: &'static Collider,
    transform: &'static Transform,
    body: Option<&'static CollisionBody>,
    riding: Option<&'static Riding>,
    glides: Has<Glide>,
    swept: Has<Swept>,
    reports_stay: Has<ReportStay>,
    disabled: Has<Disabled>,
    collider_off: Has<Off<Collider>>,
    body_off: Has<Off<CollisionBody>>,
    swept_off: Has<Off<Swept>>,
}

type Scanned = (
    Entity,
    &'static SpawnKey,
    &'static mut SlotHint,
    Ref<'static, Transform>,
    Ref<'static, Collider>,
    Option<Ref<'static, CollisionBody>>,
    Has<ChildOf>,
);

#[derive(SystemParam)]
pub(crate) struct Colliders<'w, 's> {
    scanned: Query<'w, 's, Scanned, Without<Off<Collider>>>,
    details: Query<'w, 's, Details>,
    moved_parents: Query<'w, 's, &'static Children, Changed<Transform>>,
    children: Query<'w, 's, &'static Children, Allow<Disabled>>,
    parents: Query<'w, 's, &'static ChildOf, Allow<Disabled>>,
}

pub(crate) fn sync_proxies(
    mut world: ResMut<CollisionWorld>,
    mut stale: ResMut<Stale>,
    mut colliders: Colliders,
    mut faults: FaultReporter,
    mut ordered: Local<Vec<(SpawnKey, Entity)>>,
    placements: Placements,
    maps: Query<(Entity, &SpawnKey, Ref<TileGrid>, Ref<Terrain>), Without<Off<Terrain>>>,
) {
    let world = &mut *world;
    let Stale {
        entities: stale,
        origins,
    } = &mut *stale;
    world.wall_changes.begin_pass();
    world.has_new_walls = false;
    colliders.add_descendants(stale);
    colliders.scan(&mut world.proxies, stale);

    // Slots are handed out in spawn order, so that results never depend on entity IDs.
    let keyed = |entity| Some((*colliders.details.get(entity).ok()?.key, entity));
    ordered.clear();
    ordered.extend(stale.drain(..).filter_map(keyed));
    ordered.sort_unstable();
    ordered.dedup();
    for &(key, entity) in &ordered {
        if let Ok(details) = colliders.details.get(entity) {
            world
                .proxies
                .insert(key, entity, Filter::of(details.collider));
        }
    }
    if let Some(moved_to) = world.proxies.compact() {
        world.caches.renumber(&moved_to);
        world.broad_phase.rebuild_resting(&world.proxies);
    }
    for &(key, entity) in &ordered {
        let Some(slot) = world.proxies.find(key) else {
            continue;
        };
        let before = world.proxies[slot];
        if let Err(error) = colliders.refresh(&mut world.proxies, slot, &placements) {
            world.proxies[slot].status = Status::Inactive;
            faults.report(entity, error.code(), error);
        }
        let now = &world.proxies[slot];
        if before.is_wall() && before.is_active() {
            world.wall_changes.entities.push(entity);
        }
        world.has_new_walls |= now.is_wall()
            && (!before.is_wall()
                || (before.filter, before.shape.one_way) != (now.filter, now.shape.one_way));
    }
    sync_maps(world, &maps, &placements, &mut faults);
    for origin in origins.drain(..) {
        colliders.start_at(origin, &mut world.proxies, &placements);
        if let Some(map) = world
            .maps
            .iter_mut()
            .find(|map| map.entity == origin.entity)
        {
            map.travel = Vec2::ZERO;
        }
    }
}

impl Colliders<'_, '_> {
    /// Adds the children of moved entities, and all descendants of stale ones, to `stale`.
    fn add_descendants(&self, stale: &mut Vec<Entity>) {
        /// Ends the walk round a hierarchy that has been bent into a loop.
        const MAX_DEPTH: usize = 256;
        stale.extend(self.moved_parents.iter().flatten());
        let mut generation = 0..stale.len();
        for _ in 0..MAX_DEPTH {
            for index in generation.clone() {
                stale.extend(self.children.get(stale[index]).into_iter().flatten());
            }
            generation = generation.end..stale.len();
            if generation.is_empty() {
                break;
            }
        }
    }

    /// Places the root colliders that only moved, and marks other changes as stale.
    fn scan(&mut self, proxies: &mut Proxies, stale: &mut Vec<Entity>) {
        /// Rows are checked in blocks, which is several times faster where nothing moves.
        const BLOCK: usize = 64;
        let Ok(tables) = self.scanned.contiguous_iter_mut() else {
            // A host's sparse-set disabling component rules out reading by table.
            return stale.extend(self.scanned.iter().map(|(entity, ..)| entity));
        };
        for (entities, keys, mut hints, transforms, colliders, bodies, is_child) in tables {
            let hints = hints.bypass_change_detection();
            let moved = ChangedRows::of(&transforms);
            let edited = ChangedRows::of(&colliders);
            let body_edited = bodies.as_ref().map(ChangedRows::of);
            for start in (0..entities.len()).step_by(BLOCK) {
                let rows = start..entities.len().min(start + BLOCK);
                for changes in [Some(edited), body_edited, is_child.then_some(moved)]
                    .iter()
                    .flatten()
                {
                    stale.extend(changes.among(rows.clone()).map(|row| entities[row]));
                }
                if is_child {
                    continue;
                }
                for row in moved.among(rows) {
                    let SlotHint(hint) = &mut hints[row];
                    let is_own = |slot| {
                        proxies
                            .get(slot)
                            .filter(|proxy| proxy.entity == entities[row])
                    };
                    if is_own(*hint).is_none() {
                        *hint = proxies.find(keys[row]).unwrap_or(u32::MAX);
                    }
                    let (slot, transform) = (*hint, &transforms[row]);
                    // Adding the offset of zero turns -0 into 0, as it does for any other shape.
                    let center = transform.translation.truncate() + Vec2::ZERO;
                    let is_upright = transform.rotation == Quat::IDENTITY
                        && transform.scale.truncate() == Vec2::ONE;
                    match is_own(slot).filter(|proxy| proxy.is_active()) {
                        // Most colliders only move, and leaving theirs unread saves much of the time.
                        Some(proxy)
                            if proxy.is_plain
                                && is_upright
                                && proxy.shape.at(center).in_range().is_ok() =>
                        {
                            proxies.move_to(slot, center);
                        }
                        Some(_)
                            if let Some(shape) =
                                WorldShape::of_root(&colliders[row], transform) =>
                        {
                            proxies.place(slot, shape);
                            proxies[slot].is_plain =
                                is_upright && colliders[row].offset == Vec2::ZERO;
                        }
                        _ => stale.push(entities[row]),
                    }
                }
            }
        }
    }

    /// Reads the collider in `slot` again in full.
    fn refresh(
        &self,
        proxies: &mut Proxies,
        slot: u32,
        placements: &Placements,
    ) -> Result<(), ColliderError> {
        let entity = proxies[slot].entity;
        let mut ancestors = self.parents.iter_ancestors(entity).take(256);
        proxies[slot].parent =
            ancestors.find_map(|ancestor| proxies.find(*self.details.get(ancestor).ok()?.key));
        let (Ok(details), Some(to_world)) = (self.details.get(entity), placements.to_world(entity))
        else {
            return Ok(());
        };
        let is_on = !details.disabled && !details.collider_off;
        let shape = if is_on {
            OwnedShape::of(details.collider, &to_world)?
        } else {
            None
        };
        let Some(shape) = shape else {
            proxies[slot].status = Status::Inactive;
            return Ok(());
        };
        let inverse_mass = match details.body {
            Some(body) if !details.body_off => body.inverse_mass()?,
            _ => 0.0,
        };

        proxies.place_owned(slot, shape);
        let proxy = &mut proxies[slot];
        proxy.filter = Filter::of(details.collider);
        proxy.inverse_mass = if proxy.filter.solid {
            inverse_mass
        } else {
            0.0
        };
        proxy.sweep = if details.swept && !details.swept_off {
            SweepRule::Always
        } else if details.glides {
            SweepRule::WhenFastAlongAxis
        } else {
            SweepRule::WhenFast
        };
        proxy.riding = details.riding.copied();
        proxy.drops_through = details.body.is_some_and(|body| body.drops_through);
        proxy.reports_stay = details.reports_stay;
        Ok(())
    }

    /// Makes a collider's travel in this pass start at its origin.
    fn start_at(&self, origin: Origin, proxies: &mut Proxies, placements: &Placements) {
        if let Ok(details) = self.details.get(origin.entity)
            && let Some(slot) = proxies.find(*details.key)
            && proxies[slot].is_active()
        {
            let proxy = &mut proxies[slot];
            let arrival = proxy.arrival.max(Some(origin.arrival));
            proxy.settle();
            proxy.arrival = arrival;
            let travel = details.transform.translation.truncate() - origin.translation;
            if travel != Vec2::ZERO && travel.is_finite() {
                proxy.previous -= placements
                    .parent_to_world(origin.entity)
                    .transform_vector2(travel);
            }
        }
    }
}

/// Which rows of a table column have changed since this system last ran.
#[derive(Clone, Copy)]
struct ChangedRows<'a> {
    ticks: &'a [Tick],
    now: u32,
    age_of_last_run: u32,
}

impl<'a> ChangedRows<'a> {
    fn of<T>(column: &ContiguousRef<'a, T>) -> Self {
        let now = column.this_run_tick().get();
        Self {
            ticks: column.changed_ticks_slice(),
            now,
            age_of_last_run: now.wrapping_sub(column.last_run_tick().get()),
        }
    }

    #[inline]
    fn among(self, rows: std::ops::Range<usize>) -> impl Iterator<Item = usize> {
        let is_new = move |tick: &Tick| self.now.wrapping_sub(tick.get()) < self.age_of_last_run;
        // Folding without an early exit lets the compiler compare many ticks at once.
        let any = self.ticks[rows.clone()]
            .iter()
            .fold(false, |any, tick| any | is_new(tick));
        (if any { rows } else { 0..0 }).filter(move |&row| is_new(&self.ticks[row]))
    }
}

/// Lists the maps that collide, in spawn order, and notes whether any has changed.
fn sync_maps(
    world: &mut CollisionWorld,
    maps: &Query<(Entity, &SpawnKey, Ref<TileGrid>, Ref<Terrain>), Without<Off<Terrain>>>,
    placements: &Placements,
    faults: &mut FaultReporter,
) {
    let known = world.maps.len();
    world.terrain_changed = false;
    for (entity, &key, tiles, terrain) in maps {
        let corner = placements.position(entity).unwrap_or_default().truncate();
        if tiles.tile_size().min_element() > 0.0 && tiles.layout(corner).bounds().size().is_finite()
        {
            world.terrain_changed |= tiles.is_changed() || terrain.is_changed();
            let before = world.maps[..known].iter().find(|map| map.key == key);
            let travel = before.map_or(Vec2::ZERO, |map| corner - map.corner);
            world.maps.push(Map {
                key,
                entity,
                corner,
                travel,
            });
        } else {
            let cause = "a map's position must be finite, and its tile size greater than 0";
            faults.report(entity, "map-geometry", cause);
        }
    }
    let (before, now) = world.maps.split_at_mut(known);
    now.sort_unstable_by_key(|map| map.key);
    world.terrain_changed |= before != now;
    world.maps.drain(..known);
}

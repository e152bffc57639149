//! One pass of collision, on the proxies alone.
//!
//! 1. Index the awake proxies, and pair up those that are near each other (`pairing`).
//! 2. Move each body along its way, as far as walls allow (`walls`).
//! 3. Move the walls, which push and carry bodies (`moving_walls`).
//! 4. Push bodies apart (`solver`), with walls having the last word.
//! 5. Record everything that touches at the corrected positions (`narrow_phase`), or did on the
//!    way there (`sweep`).

mod constraint;
mod context;
mod moving_walls;
mod narrow_phase;
mod pairing;
mod scratch;
mod solver;
mod sweep;
mod walls;

use bevy::prelude::*;
use glyphstage_core::Placements;

use self::context::Pass;
use crate::checked_paths::PathLog;
use crate::listeners::StayListeners;
use crate::obstacles::{Maps, TerrainQuery};
use crate::world::CollisionWorld;
use crate::{CollisionSettings, CollisionStats};

pub(crate) use self::scratch::Scratch;

pub(crate) fn run(
    mut world: ResMut<CollisionWorld>,
    settings: Res<CollisionSettings>,
    terrain: TerrainQuery,
    listeners: StayListeners,
    mut paths: ResMut<PathLog>,
) {
    let world = &mut *world;
    world.stats = CollisionStats::default();
    world.by_second_slot.take();
    let paths = paths.paths();
    paths.sort();
    let mut pass = Pass {
        wall_changes: &mut world.wall_changes,
        paths,
        has_new_walls: world.has_new_walls || world.terrain_changed,
        proxies: &mut world.proxies,
        broad_phase: &mut world.broad_phase,
        caches: &mut world.caches,
        stats: &mut world.stats,
        scratch: &mut world.scratch,
        maps: Maps {
            list: &world.maps,
            terrain: &terrain,
        },
        settings: *settings,
    };
    pass.index_awake();
    pass.find_pairs();
    pass.move_bodies();
    pass.pair_escapes();
    pass.move_walls();
    pass.pair_escapes();
    pass.solve();
    pass.move_attached();
    pass.find_contacts(world.terrain_changed);
    pass.finish(world.terrain_changed, &listeners);
    paths.clear();
}

/// Copies the corrections to `Transform`s. Children come last, since converting a correction to a
/// parent's space reads other transforms.
pub(crate) fn write_positions(
    world: Res<CollisionWorld>,
    mut access: ParamSet<(Query<(&mut Transform, Has<ChildOf>)>, Placements)>,
    mut children: Local<Vec<(Entity, Vec2)>>,
) {
    let mut transforms = access.p0();
    for body in &world.scratch.bodies {
        if body.anchor == body.placed {
            continue;
        }
        let entity = world.proxies[body.slot].entity;
        match transforms.get_mut(entity) {
            Ok((mut transform, false)) => {
                // Taking the offset off the corrected centre adds no rounding when there is none.
                let offset = body.placed - transform.translation.truncate();
                transform.translation = (body.anchor - offset).extend(transform.translation.z);
            }
            _ => children.push((entity, body.anchor - body.placed)),
        }
    }
    for (entity, correction) in children.drain(..) {
        let correction = access.p1().parent_to_world(entity).matrix2.inverse() * correction;
        if let Ok((mut transform, _)) = access.p0().get_mut(entity)
            && correction.is_finite()
        {
            transform.translation += correction.extend(0.0);
        }
    }
}

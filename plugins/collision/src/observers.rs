//! Notes the changes to colliders that change detection misses: comings, goings and jumps.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{Off, SpawnKey, Teleported};

use crate::proxies::Status;
use crate::tracking::{Arrival, Origin, Stale};
use crate::world::CollisionWorld;
use crate::{Collider, CollisionBody, ReportStay, Riding, Swept, Terrain};

/// Components whose coming or going changes how an entity collides.
type Structure = (
    Collider,
    CollisionBody,
    Swept,
    ReportStay,
    Riding,
    ChildOf,
    Disabled,
    Off<Collider>,
    Off<CollisionBody>,
    Off<Swept>,
);

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Stale>()
        .add_observer(mark_stale::<Insert>)
        .add_observer(mark_stale::<Remove>)
        .add_observer(remove_proxy)
        .add_observer(deactivate_proxy)
        .add_observer(record_spawn_point)
        .add_observer(record_jump::<Teleported, ()>)
        .add_observer(record_jump::<Remove, (Disabled, Off<Collider>)>);
}

fn mark_stale<E: EntityEvent>(
    event: On<E, Structure>,
    relevant: Query<(), (Or<(With<Collider>, With<Children>)>, Allow<Disabled>)>,
    mut stale: ResMut<Stale>,
) {
    let entity = event.event_target();
    if relevant.contains(entity) && stale.entities.last() != Some(&entity) {
        stale.entities.push(entity);
    }
}

fn remove_proxy(
    removed: On<Remove, Collider>,
    keys: Query<&SpawnKey, Allow<Disabled>>,
    mut world: ResMut<CollisionWorld>,
) {
    if let Some(slot) = keys
        .get(removed.entity)
        .ok()
        .and_then(|&key| world.proxies.find(key))
    {
        if world.proxies[slot].is_wall() {
            world.wall_changes.invalidate();
        }
        world.proxies.remove(slot);
    }
}

/// Hides a collider from queries and observers at once, without waiting for the next pass.
fn deactivate_proxy(
    disabled: On<Add, (Disabled, Off<Collider>)>,
    keys: Query<&SpawnKey, (With<Collider>, Allow<Disabled>)>,
    mut world: ResMut<CollisionWorld>,
) {
    if let Some(slot) = keys
        .get(disabled.entity)
        .ok()
        .and_then(|&key| world.proxies.find(key))
        && world.proxies[slot].is_active()
    {
        if world.proxies[slot].is_wall() {
            world.wall_changes.invalidate();
        }
        world.proxies[slot].status = Status::Inactive;
    }
}

/// Starts the first travel at the spawn point, since a bullet has usually moved once before its
/// first pass. Once a pass has read the collider, inserting a `Transform` is a move.
fn record_spawn_point(
    inserted: On<Insert, (Collider, Transform)>,
    colliders: Query<(&SpawnKey, &Transform), (With<Collider>, Allow<Disabled>)>,
    world: Res<CollisionWorld>,
    mut stale: ResMut<Stale>,
) {
    if let Ok((&key, transform)) = colliders.get(inserted.entity)
        && world.proxies.find_present(key).is_none()
    {
        stale.origins.push(Origin {
            entity: inserted.entity,
            translation: transform.translation.truncate(),
            arrival: Arrival::Spawned,
        });
    }
}

fn record_jump<E: EntityEvent, B: Bundle>(
    jumped: On<E, B>,
    colliders: Query<&Transform, (Or<(With<Collider>, With<Terrain>)>, Allow<Disabled>)>,
    mut stale: ResMut<Stale>,
) {
    let entity = jumped.event_target();
    if let Ok(transform) = colliders.get(entity) {
        stale.entities.push(entity);
        stale.origins.push(Origin {
            entity,
            translation: transform.translation.truncate(),
            arrival: Arrival::Jumped,
        });
    }
}

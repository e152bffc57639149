//! What of collision is state.

use bevy::prelude::*;
use glyphstage_core::{StateApp, StateClass, StateDef};

use crate::checked_paths::PathLog;
use crate::listeners::StayObservers;
use crate::tracking::{SlotHint, Stale};
use crate::world::CollisionWorld;
use crate::{
    Collider, CollisionBody, CollisionSettings, CollisionStats, ReportStay, Riding, Swept, Terrain,
    save,
};

pub(crate) fn plugin(app: &mut App) {
    let world = StateDef::copied_by("kit.contacts", copy)
        .with_entities(map_entities)
        .put_back_by(put_back)
        .resource_saved_as(save::store, save::restore);
    let stale =
        StateDef::<Stale>::transient("kit.stale_colliders").with_entities(Stale::map_entities);
    app.register_component_state(StateDef::<Collider>::shared("kit.collider"))
        .register_component_state(StateDef::<CollisionBody>::shared("kit.collision_body"))
        .register_component_state(StateDef::<Swept>::shared("kit.swept"))
        .register_component_state(StateDef::<Terrain>::shared("kit.terrain").compared())
        .register_component_state(StateDef::<ReportStay>::marker("kit.report_stay"))
        .register_component_state(StateDef::<Riding>::look("kit.riding").compared())
        .register_resource_state(StateDef::<PathLog>::transient("kit.checked_paths"))
        .register_resource_state(StateDef::<CollisionSettings>::transient(
            "kit.collision_settings",
        ))
        .register_resource_state(world)
        .register_resource_state(stale)
        .register_unkept::<CollisionStats>(StateClass::Derived)
        .register_unkept::<SlotHint>(StateClass::Derived)
        .register_unkept::<StayObservers>(StateClass::Derived);
}

/// Copying the indices costs much less than building them again.
fn copy(world: &CollisionWorld) -> CollisionWorld {
    CollisionWorld {
        proxies: world.proxies.clone(),
        broad_phase: world.broad_phase.clone(),
        caches: world.caches.clone(),
        maps: world.maps.clone(),
        terrain_changed: world.terrain_changed,
        ..default()
    }
}

fn put_back(world: &mut World, kept: CollisionWorld) {
    world.resource_mut::<CollisionWorld>().replace(kept);
}

fn map_entities(world: &mut CollisionWorld, map: &mut dyn FnMut(Entity) -> Entity) {
    for slot in 0..world.proxies.len() {
        world.proxies[slot].entity = map(world.proxies[slot].entity);
    }
    let tiles = world
        .caches
        .tiles
        .current
        .iter_mut()
        .map(|((_, tile), _)| &mut tile.map);
    for entity in world
        .maps
        .iter_mut()
        .map(|own| &mut own.entity)
        .chain(tiles)
    {
        *entity = map(*entity);
    }
}

//! Tells the entities that belong to the app from those that belong to the game being played.
//!
//! A load replaces the game's, and leaves the app's in place: its camera, say, or its cursor.

use bevy::prelude::*;
use glyphstage_core::{Actor, SimTimer, SpawnKey, has_shared_state, owner_of};
use glyphstage_scene::{Names, Origin, OriginFile, spawned_since};

/// Gives an [`Origin`] to each entity of the app that has none, and returns them all.
///
/// Those are the ones that are no actor or timer, and no part of one, and that either were there
/// `at_startup` or have only looks. Each is named after what it is made of, so that it cannot be
/// taken for another in the next run.
pub(crate) fn name_hosts(world: &mut World, at_startup: bool) -> Vec<(Origin, Entity)> {
    let (mut hosts, mut unnamed) = (Vec::new(), Vec::new());
    for (_, entity) in spawned_since(world, SpawnKey::default()) {
        match world.get::<Origin>(entity) {
            Some(origin) if origin.file == OriginFile::Host => hosts.push((origin.clone(), entity)),
            None if !is_in_scene(world, entity)
                && (at_startup || !has_shared_state(world, entity)) =>
            {
                unnamed.push(entity);
            }
            _ => {}
        }
    }
    let taken: std::collections::BTreeSet<_> = hosts
        .iter()
        .map(|(origin, _)| origin.name.clone())
        .collect();
    let mut names = Names::default();
    for entity in unnamed {
        let description = describe(world, entity);
        let name = std::iter::repeat_with(|| names.unique(description.clone()))
            .find(|name| !taken.contains(name));
        let origin = Origin {
            file: OriginFile::Host,
            name: name.unwrap_or_default(),
        };
        world.entity_mut(entity).insert(origin.clone());
        hosts.push((origin, entity));
    }
    hosts
}

fn is_in_scene(world: &World, entity: Entity) -> bool {
    let mut owners = std::iter::successors(Some(entity), |&owned| owner_of(world, owned)).take(256);
    owners
        .any(|owner| world.get::<Actor>(owner).is_some() || world.get::<SimTimer>(owner).is_some())
}

fn describe(world: &World, entity: Entity) -> String {
    let name = world.get::<Name>(entity).map_or("", Name::as_str);
    let mut parts: Vec<_> = glyphstage_core::saved_names(world, entity).collect();
    parts.sort_unstable();
    format!("{name}({})", parts.join(","))
}

//! Takes the players along into a scene that lies next to theirs.

use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{Actor, Persistent, Seamless, Teleport, owner_of};

use crate::change_scene::travellers;
use crate::{Game, Origin, OriginFile};

/// Each traveller, where it is to arrive, and whether it persists only for this change.
pub(crate) struct Crossing(Vec<(Entity, Vec2, bool)>);

impl Crossing {
    pub(crate) fn begin(world: &mut World, shift: Vec2) -> Self {
        let all = travellers(world).into_iter().filter_map(|entity| {
            let mut traveller = world.entity_mut(entity);
            let at = traveller.get::<Transform>()?.translation.truncate() + shift;
            let is_guest = !traveller.contains::<Persistent>();
            traveller.insert((Persistent, Seamless));
            Some((entity, at, is_guest))
        });
        Self(all.collect())
    }

    pub(crate) fn end(self, world: &mut World, scene: &str) {
        let written = world
            .resource::<Game>()
            .definition
            .scenes
            .get(scene)
            .cloned()
            .unwrap_or_default();
        // The level's own player, if it has no ID to be replaced by, would be a second one.
        for native in travellers(world) {
            let actor = world.entity(native);
            if !actor.contains::<Persistent>() && actor.get::<Actor>().and_then(Actor::id).is_none()
            {
                world.despawn(native);
            }
        }
        let mut stand_ins = EntityHashSet::new();
        for (entity, at, is_guest) in self.0 {
            let Ok(mut traveller) = world.get_entity_mut(entity) else {
                continue;
            };
            if is_guest {
                traveller.remove::<Persistent>();
                let id = traveller.get::<Actor>().and_then(Actor::id);
                stand_ins.extend(
                    id.is_some_and(|id| written.ids.contains(id))
                        .then_some(entity),
                );
            }
            Teleport(at).apply(traveller);
            world.flush();
            if let Ok(mut traveller) = world.get_entity_mut(entity) {
                traveller.remove::<Seamless>();
            }
        }
        // One that has taken the place of the new scene's own actor is that actor to a save.
        let mut origins = world.query_filtered::<(Entity, &Origin), Allow<Disabled>>();
        let is_part = |&(entity, origin): &(Entity, &Origin)| {
            let mut owners =
                std::iter::successors(Some(entity), |&part| owner_of(world, part)).take(128);
            origin.scene().is_some() && owners.any(|owner| stand_ins.contains(&owner))
        };
        let parts: Vec<_> = origins
            .iter(world)
            .filter(is_part)
            .map(|(entity, _)| entity)
            .collect();
        for part in parts {
            if let Some(mut origin) = world.get_mut::<Origin>(part) {
                origin.file = OriginFile::Scene(scene.to_owned());
            }
        }
    }
}

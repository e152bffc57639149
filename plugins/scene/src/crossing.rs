//! Takes the players along into a scene that lies next to theirs.

use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{
    Actor, Persistent, Player, Roster, Seamless, SpawnKey, Tags, Teleport, owner_of,
};

use crate::change_scene::travellers;
use crate::{Game, Origin, OriginFile};

/// Each traveller, where it is to arrive, and whether it persists only for this change.
pub(crate) struct Crossing(Vec<(SpawnKey, Vec2, bool)>);

fn is_player(world: &World, actor: Entity) -> bool {
    world.get::<Player>(actor).is_some()
        || world
            .get::<Tags>(actor)
            .is_some_and(|it| it.contains(Player::TAG))
}

impl Crossing {
    pub(crate) fn begin(world: &mut World, shift: Vec2) -> Self {
        let mut travellers = travellers(world);
        travellers.retain(|&it| {
            !world.get::<Origin>(it).is_some_and(Origin::is_game_wide) || is_player(world, it)
        });
        let all = travellers.into_iter().filter_map(|entity| {
            let mut traveller = world.entity_mut(entity);
            let at = traveller.get::<Transform>()?.translation.truncate() + shift;
            let is_guest = !traveller.contains::<Persistent>();
            traveller.insert(Persistent);
            Some((*traveller.get()?, at, is_guest))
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
        // Those who were left behind join the one who has walked over.
        let is_inside = |at: &Vec2| written.maps.iter().any(|map| map.bounds.contains(*at));
        let leader = self.0.iter().map(|&(_, at, _)| at).find(is_inside);
        for (key, at, is_guest) in self.0 {
            let at = leader.filter(|_| !is_inside(&at)).unwrap_or(at);
            // A remembered scene brings its travellers back as new entities.
            let Some(entity) = world.resource::<Roster>().entity(key) else {
                continue;
            };
            let mut traveller = world.entity_mut(entity);
            traveller.insert(Seamless);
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

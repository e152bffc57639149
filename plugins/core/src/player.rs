//! Who the player is.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::{SpawnKey, Tags};

/// Gives an actor the tag `player` for as long as it has this component.
///
/// The kit's `ActionMovement` brings it. Have a controller of your own `#[require(Player)]`, or
/// write the tag in RON. Rules, pickups, doors, prompts, spawn points and chasers all ask
/// [`TagLookup`], so they agree.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(SpawnKey)]
pub struct Player;

impl Player {
    /// The tag that makes an actor the player.
    pub const TAG: &str = "player";
}

/// Finds actors by their [`Tags`], counting a [`Player`] as one. It sees disabled actors too.
#[derive(SystemParam)]
pub struct TagLookup<'w, 's> {
    tagged: Query<'w, 's, (&'static SpawnKey, Entity, &'static Tags), Allow<Disabled>>,
    players: Query<'w, 's, (&'static SpawnKey, Entity), (With<Player>, Allow<Disabled>)>,
}

impl TagLookup<'_, '_> {
    /// Whether an entity has a tag.
    pub fn has(&self, entity: Entity, tag: &str) -> bool {
        (tag == Player::TAG && self.players.contains(entity))
            || (self.tagged.get(entity)).is_ok_and(|(.., tags)| tags.contains(tag))
    }

    /// The actors that have a tag, in spawn order.
    pub fn find(&self, tag: &str) -> Vec<Entity> {
        let tagged = self.tagged.iter().filter(|(.., tags)| tags.contains(tag));
        let mut found: Vec<_> = tagged.map(|(key, entity, _)| (key, entity)).collect();
        if tag == Player::TAG {
            found.extend(&self.players);
        }
        found.sort_unstable();
        found.dedup();
        found.into_iter().map(|(_, entity)| entity).collect()
    }

    /// Whether an entity is the player, or one of several.
    pub fn is_player(&self, entity: Entity) -> bool {
        self.has(entity, Player::TAG)
    }

    /// The players, in spawn order.
    pub fn players(&self) -> Vec<Entity> {
        self.find(Player::TAG)
    }
}

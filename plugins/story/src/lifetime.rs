//! How actors end.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{Clock, Off, PendingDespawn, Roster, SpawnKey, StateApp, StateDef};
use glyphstage_schema::CheckApp;
use serde::{Deserialize, Serialize};

use crate::inbox::Inbox;
use crate::rules::state::RuleStates;

/// Forgives the rounding of sums of ticks.
const SLACK: f32 = 1e-4;

pub(crate) fn plugin(app: &mut App) {
    app.register_type::<Lifetime>()
        .register_component_state(StateDef::<Lifetime>::shared("kit.lifetime"))
        .add_component_check::<Lifetime>(|lifetime, _| match lifetime.seconds {
            0.0.. => Ok(()),
            _ => Err("a lifetime must not be negative".into()),
        });
}

/// Despawns its actor when the time is up.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(SpawnKey)]
#[non_exhaustive]
pub struct Lifetime {
    /// The world's time that is left: 1 by default.
    pub seconds: f32,
}

impl Lifetime {
    /// Lasts this long.
    pub fn new(seconds: f32) -> Self {
        Self { seconds }
    }
}

impl Default for Lifetime {
    fn default() -> Self {
        Self::new(1.0)
    }
}

/// The entity and all below it.
pub(crate) fn family(world: &World, root: Entity) -> Vec<Entity> {
    let (mut family, mut next) = (vec![root], 0);
    while let Some(&parent) = family.get(next) {
        let children = world.get::<Children>(parent).into_iter().flatten();
        // A hierarchy that has been bent into a loop comes back to the root.
        family.extend(children.filter(|&&child| child != root));
        next += 1;
    }
    family
}

/// Takes an actor out of the game, and ends the rules of its family that are waiting.
pub(crate) fn despawn_after_rules(world: &mut World, actor: Entity) {
    for member in family(world, actor) {
        RuleStates::stop_all(world, member);
    }
    if let Ok(mut actor) = world.get_entity_mut(actor) {
        actor.insert((PendingDespawn, Disabled));
    }
    world.flush();
}

pub(crate) fn count_down(
    world: &mut World,
    timed: &mut QueryState<(&SpawnKey, Entity, &mut Lifetime), Without<Off<Lifetime>>>,
) {
    let clock = world.resource::<Clock>();
    if !world.resource::<Inbox>().has_stepped(clock) {
        return;
    }
    let (delta, mut expired) = (clock.delta().as_secs_f32(), Vec::new());
    world.resource_scope(|world, roster: Mut<Roster>| {
        for (&key, entity, mut lifetime) in timed.iter_mut(world) {
            if !roster.is_newborn(key) {
                lifetime.seconds -= delta;
                if lifetime.seconds <= SLACK {
                    expired.push(entity);
                }
            }
        }
    });
    // The actor is not disabled yet, so what it has touched in its last step still counts.
    for entity in expired {
        for member in family(world, entity) {
            RuleStates::stop_all(world, member);
        }
        world.entity_mut(entity).insert(PendingDespawn);
    }
}

pub(crate) fn despawn_pending(
    world: &mut World,
    pending: &mut QueryState<(&SpawnKey, Entity), (With<PendingDespawn>, Allow<Disabled>)>,
) {
    let mut pending: Vec<_> = pending
        .iter(world)
        .map(|(&key, entity)| (key, entity))
        .collect();
    pending.sort_unstable();
    for (_, entity) in pending {
        let is_busy = |&member: &Entity| world.get(member).is_some_and(RuleStates::is_busy);
        let lingers = family(world, entity).iter().any(is_busy);
        match world.get_entity_mut(entity) {
            Ok(mut entity) if lingers => _ = entity.insert_if_new(Disabled),
            Ok(entity) => entity.despawn(),
            Err(_) => {}
        }
    }
    world.flush();
}

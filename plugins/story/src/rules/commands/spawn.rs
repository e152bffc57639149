//! Commands that bring actors into the game and take them out.

use bevy::ecs::entity_disabling::Disabled;
use bevy::math::Affine2;
use bevy::prelude::*;
use glyphstage_core::StateApp;
use glyphstage_motion::{Chase, Facing, GridWalker, Motion, Patrol, Wander};
use glyphstage_scene::PrefabCommands;
use glyphstage_scene::reading::rotation_about_z;
use serde::{Deserialize, Serialize};

use crate::Lifetime;
use crate::lifetime::{Doomed, doom, family};
use crate::rules::call::{Call, Word};
use crate::rules::scope::Scope;
use crate::rules::subjects::{Place, Target};

/// The most actors that rules have spawned and that still exist.
const MAX_SPAWNED: usize = 20_000;

pub(super) fn plugin(app: &mut App) {
    app.store_state_as(
        "kit.spawned",
        |&it: &Spawned, _, _| it,
        |entity, spawned| {
            if let Some(spawned) = spawned {
                entity.insert(spawned);
            }
        },
    );
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Spawned;

pub(super) const WORDS: &[Word<()>] = &[
    Word(
        "Spawn(prefab, at, offset, ahead, towards, veer, turn, parent, lifetime)",
        |call| {
            let spawn = Spawn::read(call);
            call.step(move |scope| _ = spawn.run(scope));
        },
    ),
    Word("Despawn(who)", |call| {
        let who = call.who();
        call.step(move |scope| {
            scope
                .all(&who)
                .into_iter()
                .for_each(|it| doom(scope.world, it));
        });
    }),
    Word("Enable(who)", |call| {
        let who = call.who();
        call.step(move |scope| {
            let actors = scope.all(&who);
            scope.each_of(actors, enable);
        });
    }),
    Word("Disable(who)", |call| {
        let who = call.who();
        call.step(move |scope| scope.each(&who, |actor| _ = actor.insert(Disabled)));
    }),
];

pub(super) fn enable(actor: &mut EntityWorldMut) {
    if !actor.contains::<Doomed>() {
        actor.remove::<Disabled>();
    }
}

struct Spawn {
    prefab: String,
    at: Place,
    offset: Vec2,
    ahead: Option<f32>,
    towards: Option<Place>,
    veer: Option<f32>,
    turns: bool,
    parent: Option<Target>,
    lifetime: Option<f32>,
}

impl Spawn {
    fn read(call: &mut Call) -> Self {
        let (offset, is_finite) = (call.given("offset"), |offset: &Vec2| offset.is_finite());
        Self {
            prefab: call.checked("prefab", |id: &String, context| context.require_prefab(id)),
            at: call.place("at").unwrap_or(Place::Actor(Target::Own)),
            offset: call
                .document
                .field(offset, is_finite, "an offset must be finite")
                .unwrap_or_default(),
            ahead: call.number("ahead"),
            towards: call.place("towards"),
            veer: call.number("veer"),
            turns: call.optional("turn").unwrap_or(false),
            parent: call.optional_target("parent"),
            lifetime: call
                .time(call.given("lifetime"))
                .map(|time| time.as_secs_f32()),
        }
    }

    /// Nothing is spawned if an actor that it names is not there.
    fn run(&self, scope: &mut Scope) -> Option<()> {
        let (origin, heading) = self.aim(scope)?;
        let parent = match &self.parent {
            Some(parent) => Some(scope.nearest(parent)?.0),
            None => None,
        };
        if scope.world.run_system_cached(count_spawned).ok()? >= MAX_SPAWNED {
            scope.excess = Some(format!(
                "rules have spawned {MAX_SPAWNED} actors that are all still there"
            ));
            return None;
        }
        let to_world =
            parent.and_then(|it| scope.sense(|senses, _| senses.placements.to_world(it)));
        let to_parent = to_world.map_or(Affine2::IDENTITY, |it| it.inverse());
        let at = to_parent.transform_point2(origin + heading * self.ahead.unwrap_or(0.0));
        let entity = scope
            .world
            .commands()
            .spawn_prefab(&self.prefab, at.is_finite().then_some(at)?)
            .id();
        scope.world.flush();
        scope.has_stirred = true;
        scope.each_of(family(scope.world, entity), |member| {
            _ = member.insert(Spawned);
        });

        let mut actor = scope.world.get_entity_mut(entity).ok()?;
        if let Some(seconds) = self.lifetime {
            actor.insert(Lifetime::new(seconds));
        }
        if self.ahead.is_some() || self.towards.is_some() || self.veer.is_some() || self.turns {
            self.orient(&mut actor, heading, to_parent.transform_vector2(heading));
        }
        if let Some(parent) = parent {
            actor.insert(ChildOf(parent));
        }
        Some(())
    }

    /// Where it sets out from, and which way.
    fn aim(&self, scope: &mut Scope) -> Option<(Vec2, Vec2)> {
        let (source, origin) = match &self.at {
            Place::Actor(target) => scope.nearest(target)?,
            spot @ Place::Spot(_) => (scope.owner, scope.point(spot)?),
        };
        let origin = origin + self.offset;
        let facing = *scope
            .world
            .get::<Facing>(source)
            .copied()
            .unwrap_or_default()
            .direction();
        let heading = match &self.towards {
            Some(goal) => (scope.point(goal)? - origin).normalize_or(facing),
            None => facing,
        };
        let (sin, cos) = ops::sin_cos(self.veer.unwrap_or(0.0));
        Some((origin, vec2(cos, sin).rotate(heading)))
    }

    fn orient(&self, actor: &mut EntityWorldMut, heading: Vec2, in_parent: Vec2) {
        actor.insert(Facing::of(heading).unwrap_or_default());
        let is_steered =
            actor.contains::<Chase>() || actor.contains::<Patrol>() || actor.contains::<Wander>();
        let stays_square = actor.contains::<GridWalker>();
        if let Some(mut motion) = actor.get_mut::<Motion>().filter(|_| !is_steered) {
            motion.direction = if stays_square {
                heading
            } else {
                in_parent.normalize_or_zero()
            };
        }
        if let Some(mut transform) = actor.get_mut::<Transform>().filter(|_| self.turns) {
            transform.rotation = rotation_about_z(ops::atan2(in_parent.y, in_parent.x));
        }
    }
}

fn count_spawned(spawned: Query<(), (With<Spawned>, Allow<Disabled>)>) -> usize {
    spawned.count()
}

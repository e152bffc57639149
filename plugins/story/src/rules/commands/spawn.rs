//! The command that spawns a prefab.

use bevy::ecs::entity_disabling::Disabled;
use bevy::math::Affine2;
use bevy::prelude::*;
use glyphstage_core::{StateApp, StateDef, rotation_about_z};
use glyphstage_motion::{Chase, Facing, GridWalker, Motion, Patrol, Wander};
use glyphstage_scene::PrefabCommands;
use glyphstage_schema::{Arguments, Place, RuleCommand, RuleContext, Target, WordApp};
use serde::{Deserialize, Serialize};

use crate::lifetime::{Lifetime, family};

/// The most actors that rules have spawned and that still exist.
const MAX_SPAWNED: usize = 20_000;

pub(super) fn plugin(app: &mut App) {
    app.add_command_word(
        "Spawn(prefab, at, offset, ahead, towards, veer, turn, parent, lifetime)",
        Spawn::read,
    )
    .register_component_state(StateDef::<Spawned>::transient("kit.spawned").saved());
}

/// Counts towards [`MAX_SPAWNED`].
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Spawned;

#[derive(Debug)]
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

impl RuleCommand for Spawn {
    fn run(&self, context: &mut RuleContext) {
        self.spawn(context);
    }
}

impl Spawn {
    fn read(arguments: &mut Arguments) -> Option<Self> {
        let prefab = arguments.checked("prefab", |id: &String, context| context.require_prefab(id));
        let offset = arguments.optional_node("offset");
        let offset = arguments.reader.checked(
            offset,
            |offset: &Vec2| offset.is_finite(),
            "an offset must be finite",
        );
        Some(Self {
            at: arguments
                .optional("at", Arguments::place)
                .unwrap_or(Place::Actor(Target::Own)),
            offset: offset.unwrap_or_default(),
            ahead: arguments.optional("ahead", Arguments::number),
            towards: arguments.optional("towards", Arguments::place),
            veer: arguments.optional("veer", Arguments::number),
            turns: arguments
                .optional("turn", Arguments::value)
                .unwrap_or(false),
            parent: arguments.optional("parent", Arguments::target),
            lifetime: arguments
                .optional("lifetime", Arguments::time)
                .map(|time| time.as_secs_f32()),
            prefab: prefab?,
        })
    }

    /// Nothing is spawned if an actor that it names is not there.
    fn spawn(&self, context: &mut RuleContext) -> Option<()> {
        let (origin, heading) = self.aim(context)?;
        let parent = match &self.parent {
            Some(parent) => Some(context.nearest(parent)?.0),
            None => None,
        };
        if context.world.run_system_cached(count_spawned).ok()? >= MAX_SPAWNED {
            context.limit_error = Some(format!(
                "rules have spawned {MAX_SPAWNED} actors that are all still there"
            ));
            return None;
        }
        let to_world =
            parent.and_then(|parent| context.look_up(|lookup| lookup.placements.to_world(parent)));
        let to_parent = to_world.map_or(Affine2::IDENTITY, |to_world| to_world.inverse());
        let at = to_parent.transform_point2(origin + heading * self.ahead.unwrap_or(0.0));
        let entity = context
            .world
            .commands()
            .spawn_prefab(&self.prefab, at.is_finite().then_some(at)?)
            .id();
        context.world.flush();
        context.is_dirty = true;
        context.for_each_of(&family(context.world, entity), |member| {
            _ = member.insert(Spawned);
        });

        let mut actor = context.world.get_entity_mut(entity).ok()?;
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

    /// Where the actor sets out from, and which way.
    fn aim(&self, context: &mut RuleContext) -> Option<(Vec2, Vec2)> {
        let (source, origin) = match &self.at {
            Place::Actor(target) => context.nearest(target)?,
            fixed => (context.owner, context.point(fixed)?),
        };
        let origin = origin + self.offset;
        let facing = *context
            .world
            .get::<Facing>(source)
            .copied()
            .unwrap_or_default()
            .direction();
        let heading = match &self.towards {
            Some(goal) => (context.point(goal)? - origin).normalize_or(facing),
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

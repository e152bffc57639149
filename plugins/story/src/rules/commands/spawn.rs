//! The command that spawns a prefab.

use std::time::Duration;

use bevy::ecs::entity_disabling::Disabled;
use bevy::math::Affine2;
use bevy::prelude::*;
use glyphstage_core::{
    ActorVariables, StateApp, StateDef, Text, Variables, placement_of, rotation_about_z,
};
use glyphstage_motion::{Chase, Facing, GridWalker, Motion, Patrol, Wander};
use glyphstage_scene::{Game, PrefabCommands};
use glyphstage_schema::{
    Arguments, Computed, Expression, Local, Place, RuleCommand, RuleContext, RuleError, RuleResult,
    Target, WordApp, ensure,
};
use serde::{Deserialize, Serialize};

use crate::lifetime::{Lifetime, family};
use crate::rules::scripts::named_values;

/// The most actors that rules have spawned and that still exist.
const MAX_SPAWNED: usize = 20_000;
/// The steps that each new actor counts as.
const STEPS_PER_ACTOR: u64 = 256;

pub(super) fn plugin(app: &mut App) {
    app.add_command_word(
        "Spawn(prefab, at, offset, ahead, towards, veer, turn, parent, lifetime, variables, as)",
        Spawn::read,
    )
    .register_component_state(StateDef::<Spawned>::transient("kit.spawned").saved());
}

/// Counts towards [`MAX_SPAWNED`].
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Spawned;

#[derive(Debug)]
struct Spawn {
    prefab: Computed<String>,
    at: Place,
    offset: Computed<Vec2>,
    ahead: Option<Computed<f32>>,
    towards: Option<Place>,
    veer: Option<Computed<f32>>,
    turns: Computed<bool>,
    parent: Option<Target>,
    lifetime: Option<Computed<Duration>>,
    variables: Vec<(Text, Expression)>,
    local: Option<Local>,
}

impl RuleCommand for Spawn {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        let actor = self.spawn(context)?;
        if let Some(local) = self.local {
            *context.run.local_mut(local) = context.actor_value(actor);
        }
        Ok(())
    }
}

impl Spawn {
    fn read(arguments: &mut Arguments) -> Option<Self> {
        let prefab = arguments.name("prefab", |id, context| context.require_prefab(id));
        let offset = arguments.optional("offset", |arguments, name| {
            arguments.computed(name, |it: &Vec2| {
                ensure(it.is_finite(), "an offset must be finite")
            })
        });
        let (given, mut variables) = (arguments.optional_node("variables"), Vec::new());
        for (name, at, node) in named_values(arguments.reader, given) {
            variables.extend(arguments.actor_variable((at, &name), node));
        }
        Some(Self {
            at: arguments
                .optional("at", Arguments::place)
                .unwrap_or(Place::Actor(Target::Own)),
            offset: offset.unwrap_or_default(),
            ahead: arguments.optional("ahead", Arguments::number),
            towards: arguments.optional("towards", Arguments::place),
            veer: arguments.optional("veer", Arguments::number),
            turns: arguments
                .optional("turn", |it, name| it.computed(name, |_| Ok(())))
                .unwrap_or_default(),
            parent: arguments.optional("parent", Arguments::target),
            lifetime: arguments.optional("lifetime", Arguments::time),
            variables,
            local: arguments.optional("as", Arguments::local),
            prefab: prefab?,
        })
    }

    /// Nothing is spawned if an actor that it names is not there.
    fn spawn(&self, context: &mut RuleContext) -> RuleResult<Option<Entity>> {
        let prefab = context.get(&self.prefab)?;
        let Some((origin, heading)) = self.aim(context)? else {
            return Ok(None);
        };
        let parent = match self
            .parent
            .as_ref()
            .map(|it| context.nearest(it))
            .transpose()?
        {
            Some(None) => return Ok(None),
            parent => parent.flatten().map(|(parent, _)| parent),
        };
        let ahead = context.get_optional(self.ahead.as_ref())?.unwrap_or(0.0);
        let (lifetime, turns) = (
            context.get_optional(self.lifetime.as_ref())?,
            context.get(&self.turns)?,
        );
        let variables = self.variables.iter().map(|(name, expression)| {
            let value = context.value(expression)?;
            context.make_room_for(&value)?;
            Ok((name.clone(), value))
        });
        let variables: Variables = variables.collect::<RuleResult<_>>()?;

        let to_world = parent.and_then(|parent| placement_of(context.world(), parent));
        let to_parent = to_world.map_or(Affine2::IDENTITY, |to_world| to_world.inverse());
        let at = to_parent.transform_point2(origin + heading * ahead);
        if !at.is_finite() {
            return Ok(None);
        }
        let entity = instantiate(context, &prefab, at)?;
        let Ok(mut actor) = context.world().get_entity_mut(entity) else {
            return Ok(None);
        };
        if !variables.is_empty() {
            actor
                .entry::<ActorVariables>()
                .or_default()
                .get_mut()
                .overlay(&variables);
        }
        if let Some(time) = lifetime {
            actor.insert(Lifetime::new(time.as_secs_f32()));
        }
        if self.ahead.is_some() || self.towards.is_some() || self.veer.is_some() || turns {
            orient(
                &mut actor,
                heading,
                to_parent.transform_vector2(heading),
                turns,
            );
        }
        if let Some(parent) = parent {
            actor.insert(ChildOf(parent));
        }
        Ok(Some(entity))
    }

    /// Where the actor sets out from, and which way.
    fn aim(&self, context: &mut RuleContext) -> RuleResult<Option<(Vec2, Vec2)>> {
        let start = match &*context.resolve_place(&self.at)? {
            Place::Actor(target) => context.nearest(target)?,
            fixed => context.point(fixed)?.map(|at| (context.owner, at)),
        };
        let goal = self
            .towards
            .as_ref()
            .map(|it| context.point(it))
            .transpose()?;
        let (Some((source, origin)), None | Some(Some(_))) = (start, goal) else {
            return Ok(None);
        };
        let origin = origin + context.get(&self.offset)?;
        let facing = *context
            .component::<Facing>(source)
            .copied()
            .unwrap_or_default()
            .direction();
        let heading = goal
            .flatten()
            .map_or(facing, |goal| (goal - origin).normalize_or(facing));
        let (sin, cos) = ops::sin_cos(context.get_optional(self.veer.as_ref())?.unwrap_or(0.0));
        Ok(Some((origin, vec2(cos, sin).rotate(heading))))
    }
}

pub(super) fn instantiate(context: &mut RuleContext, prefab: &str, at: Vec2) -> RuleResult<Entity> {
    let world = context.world();
    if world
        .get_resource::<Game>()
        .is_some_and(|it| !it.definition().prefabs.contains_key(prefab))
    {
        return Err(RuleError::new(
            "unknown-prefab",
            format_args!("there is no prefab `{prefab}`"),
        ));
    }
    if world.run_system_cached(count_spawned).unwrap_or_default() >= MAX_SPAWNED {
        return Err(RuleError::past_limit(format_args!(
            "rules have spawned {MAX_SPAWNED} actors that are all still there"
        )));
    }
    let entity = world.commands().spawn_prefab(prefab, at).id();
    world.flush();
    let family = family(world, entity);
    context.is_dirty = true;
    context.for_each_of(&family, |member| _ = member.insert(Spawned));
    context
        .work()
        .spend(STEPS_PER_ACTOR * family.len() as u64)?;
    Ok(entity)
}

fn orient(actor: &mut EntityWorldMut, heading: Vec2, in_parent: Vec2, turns: bool) {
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
    if let Some(mut transform) = actor.get_mut::<Transform>().filter(|_| turns) {
        transform.rotation = rotation_about_z(ops::atan2(in_parent.y, in_parent.x));
    }
}

fn count_spawned(spawned: Query<(), (With<Spawned>, Allow<Disabled>)>) -> usize {
    spawned.count()
}

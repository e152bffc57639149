//! The commands `Push` and `Route`, the condition `RouteFailed`, and the fields of what moves.

use std::time::Duration;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{Roster, TileGrid, Value};
use glyphstage_schema::{
    Arguments, CheckContext, Computed, FunctionApp, Kinds, Place, RuleCommand, RuleCondition,
    RuleContext, RuleResult, Target, WordApp, point_value,
};

use super::checks::check_steps;
use crate::task::MoveTask;
use crate::{Facing, Knockback, Motion, Platformer, PlatformerState, Route, RouteStep};

/// The seconds for each tile of a route, for an actor that has no speed of its own.
const STEP_TIME: f32 = 0.25;

pub(super) fn plugin(app: &mut App) {
    app.add_command_word("Push(who, distance, from, seconds)", Push::read)
        .add_command_word("Route(who, steps, step_time, patience)", FollowRoute::read)
        .add_condition_word("RouteFailed(who)", |arguments| {
            Some(RouteFailed(arguments.who()))
        })
        .add_actor_property("facing", Kinds::TEXT, |world, actor| {
            Some(facing_of(world, actor).name().into())
        })
        .add_actor_property("direction", Kinds::RECORD, |world, actor| {
            let way = facing_of(world, actor).direction().as_ivec2();
            Some(Value::record([("x", way.x), ("y", way.y)]))
        })
        .add_actor_property("velocity", Kinds::RECORD, |world, actor| {
            let steered = world.get(actor).map(|it: &Motion| it.direction * it.speed);
            let velocity = world.get(actor).map(PlatformerState::velocity).or(steered);
            Some(point_value(velocity.unwrap_or_default()))
        });
}

fn facing_of(world: &World, actor: Entity) -> Facing {
    world.get(actor).copied().unwrap_or_default()
}

#[derive(Debug)]
struct Push {
    who: Target,
    from: Place,
    time: Computed<Duration>,
    distance: Computed<f32>,
}

impl Push {
    fn read(arguments: &mut Arguments) -> Option<Self> {
        let who = arguments.who();
        let pusher = if who.is_own() {
            Target::Other
        } else {
            Target::Own
        };
        Some(Self {
            who,
            from: arguments
                .optional("from", Arguments::place)
                .unwrap_or(Place::Actor(pusher)),
            time: arguments.seconds_or(0.15),
            distance: arguments.distance("distance")?,
        })
    }

    /// A map's corner says nothing of where its tile was, so a map gives no origin.
    fn origin(&self, context: &mut RuleContext) -> RuleResult<Option<Vec2>> {
        match &*context.resolve_place(&self.from)? {
            Place::Actor(target) => {
                let is_map =
                    |context: &RuleContext, it| context.component::<TileGrid>(it).is_some();
                let nearest = context.nearest(target)?;
                Ok(nearest
                    .filter(|&(it, _)| !is_map(context, it))
                    .map(|(_, at)| at))
            }
            fixed => context.point(fixed),
        }
    }
}

impl RuleCommand for Push {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        let origin = self.origin(context)?;
        let (distance, time) = (context.get(&self.distance)?, context.get(&self.time)?);
        for actor in context.actors(&self.who)? {
            let back = -*facing_of(context.world(), actor).direction();
            let ends = context.position(actor).zip(origin);
            let away = ends.map_or(back, |(at, origin)| (at - origin).normalize_or(back));
            let knockback = Knockback::new(away * distance, time.as_secs_f32());
            context.for_each_of(&[actor], |actor| _ = actor.insert(knockback));
        }
        Ok(())
    }
}

#[derive(Debug)]
struct FollowRoute {
    who: Target,
    step_time: Option<Computed<Duration>>,
    patience: Option<Computed<Duration>>,
    steps: Computed<Vec<RouteStep>>,
}

impl FollowRoute {
    fn read(arguments: &mut Arguments) -> Option<Self> {
        let (who, step_time) = (
            arguments.who(),
            arguments.optional("step_time", Arguments::time),
        );
        let patience = arguments.optional("patience", Arguments::time);
        let steps: Computed<Vec<_>> = arguments.computed("steps", |_| Ok(()))?;
        if let Some(steps) = steps.fixed() {
            let node = arguments.node_of("steps")?;
            CheckContext::new(arguments.reader, node, None)
                .run(|context| check_steps(steps, context));
        }
        Some(Self {
            who,
            step_time,
            patience,
            steps,
        })
    }
}

impl RuleCommand for FollowRoute {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        let (movers, steps) = (context.actors(&self.who)?, context.get(&self.steps)?);
        let step_time = context.get_optional(self.step_time.as_ref())?;
        let patience = context.get_optional(self.patience.as_ref())?;
        let [step_time, patience] =
            [step_time, patience].map(|time| time.map(|it| it.as_secs_f32()));
        context.for_each_of(&movers, |actor| {
            let has_speed = actor.contains::<Platformer>()
                || actor
                    .get::<Motion>()
                    .is_some_and(|motion| motion.speed > 0.0);
            let mut route = Route::new(steps.iter().copied());
            route.step_time = step_time.or((!has_speed).then_some(STEP_TIME));
            route.patience = patience;
            actor.insert(route);
        });
        context.wait_until_done(&movers);
        Ok(())
    }

    fn is_done(&self, context: &mut RuleContext) -> RuleResult<bool> {
        let (awaited, world) = (context.awaited().to_vec(), &*context.world());
        let roster = world.resource::<Roster>();
        let mut movers =
            (awaited.into_iter()).filter_map(|key| world.get_entity(roster.entity(key)?).ok());
        Ok(!movers.any(|mover| mover.contains::<Route>() && !mover.contains::<Disabled>()))
    }
}

#[derive(Debug)]
struct RouteFailed(Target);

impl RuleCondition for RouteFailed {
    fn holds(&self, context: &mut RuleContext) -> RuleResult<bool> {
        let movers = context.actors(&self.0)?.into_iter();
        let mut tasks = movers.filter_map(|mover| context.component::<MoveTask>(mover));
        Ok(tasks.any(|task| task.has_route_failed))
    }
}

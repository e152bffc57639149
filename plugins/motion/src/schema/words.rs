//! The commands `Push` and `Route`, and the condition `RouteFailed`.

use std::time::Duration;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{Roster, TileGrid};
use glyphstage_schema::{
    Arguments, Place, RuleCommand, RuleCondition, RuleContext, Target, WordApp,
};

use super::checks::check_steps;
use crate::task::MoveTask;
use crate::{Facing, Knockback, Motion, Platformer, Route, RouteStep};

/// The seconds for each tile of a route, for an actor that has no speed of its own.
const STEP_TIME: f32 = 0.25;

pub(super) fn plugin(app: &mut App) {
    app.add_command_word("Push(who, distance, from, seconds)", Push::read)
        .add_command_word("Route(who, steps, step_time, patience)", FollowRoute::read)
        .add_condition_word("RouteFailed(who)", |arguments| {
            Some(RouteFailed(arguments.who()))
        });
}

#[derive(Debug)]
struct Push {
    who: Target,
    from: Place,
    time: Duration,
    distance: f32,
}

impl Push {
    fn read(arguments: &mut Arguments) -> Option<Self> {
        let who = arguments.who();
        let pusher = if who == Target::Own {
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
    fn origin(&self, context: &mut RuleContext) -> Option<Vec2> {
        if let Place::Actor(target) = &self.from
            && (context.actors(target).iter())
                .any(|&actor| context.world.get::<TileGrid>(actor).is_some())
        {
            return None;
        }
        context.point(&self.from)
    }
}

impl RuleCommand for Push {
    fn run(&self, context: &mut RuleContext) {
        let origin = self.origin(context);
        for actor in context.actors(&self.who) {
            let back = -*context
                .world
                .get::<Facing>(actor)
                .copied()
                .unwrap_or_default()
                .direction();
            let ends = context.position(actor).zip(origin);
            let away = ends.map_or(back, |(at, origin)| (at - origin).normalize_or(back));
            let knockback = Knockback::new(away * self.distance, self.time.as_secs_f32());
            context.for_each_of(&[actor], |actor| _ = actor.insert(knockback));
        }
    }
}

#[derive(Debug)]
struct FollowRoute {
    who: Target,
    step_time: Option<f32>,
    patience: Option<f32>,
    steps: Vec<RouteStep>,
}

impl FollowRoute {
    fn read(arguments: &mut Arguments) -> Option<Self> {
        Some(Self {
            who: arguments.who(),
            step_time: arguments
                .optional("step_time", Arguments::time)
                .map(|time| time.as_secs_f32()),
            patience: arguments
                .optional("patience", Arguments::time)
                .map(|time| time.as_secs_f32()),
            steps: arguments.checked("steps", |steps: &Vec<RouteStep>, context| {
                check_steps(steps, context)
            })?,
        })
    }
}

impl RuleCommand for FollowRoute {
    fn run(&self, context: &mut RuleContext) {
        let movers = context.actors(&self.who);
        context.for_each_of(&movers, |actor| {
            let has_speed = actor.contains::<Platformer>()
                || actor
                    .get::<Motion>()
                    .is_some_and(|motion| motion.speed > 0.0);
            let mut route = Route::new(self.steps.iter().copied());
            route.step_time = self.step_time.or((!has_speed).then_some(STEP_TIME));
            route.patience = self.patience;
            actor.insert(route);
        });
        context.wait_until_done(&movers);
    }

    fn is_done(&self, context: &mut RuleContext) -> bool {
        let roster = context.world.resource::<Roster>();
        let mut movers = context
            .awaited()
            .iter()
            .filter_map(|&key| context.world.get_entity(roster.entity(key)?).ok());
        !movers.any(|mover| mover.contains::<Route>() && !mover.contains::<Disabled>())
    }
}

#[derive(Debug)]
struct RouteFailed(Target);

impl RuleCondition for RouteFailed {
    fn holds(&self, context: &mut RuleContext) -> bool {
        let movers = context.actors(&self.0).into_iter();
        movers
            .filter_map(|mover| context.world.get::<MoveTask>(mover))
            .any(|task| task.has_route_failed)
    }
}

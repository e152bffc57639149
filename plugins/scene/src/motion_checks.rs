//! What the components that move an actor must satisfy.

use bevy::prelude::*;
use glyphstage_collision::{Collider, CollisionBody, CollisionResponse};
use glyphstage_input::ActionKind;
use glyphstage_motion::{
    ActionMovement, Chase, Gate, GridWalker, Motion, Patrol, Route, RouteStep, Spot, Wander,
};
use glyphstage_visual::Character;

use crate::checks::ensure;
use crate::{CheckApp, CheckContext};

const SPEED_RULE: &str = "a speed must not be negative";
const TIME_RULE: &str = "a time must not be negative";

pub(crate) fn plugin(app: &mut App) {
    app.add_component_check::<Motion>(|motion, _| ensure(motion.speed >= 0.0, SPEED_RULE))
        .add_component_check::<ActionMovement>(|movement, context| {
            let rule = "a movement's scale must not be negative";
            ensure(movement.scale >= 0.0, rule)?;
            context.require_action(&movement.action, Some(ActionKind::Axis2d))
        })
        .add_component_check::<Character>(|character, context| {
            ensure(character.speed >= 0.0, SPEED_RULE)?;
            warn_of_a_ghost(context);
            context.require_action(&character.action, Some(ActionKind::Axis2d))
        })
        .add_component_check::<Gate>(|gate, _| {
            ensure(
                gate.size.min_element() > 0,
                "a gate needs at least one tile",
            )
        })
        .add_component_check::<Chase>(|chase, context| {
            context.require_actor(&chase.target);
            let rule = "a distance must not be negative";
            ensure(chase.range.min(chase.stop_at) >= 0.0, rule)?;
            require_speed(context)
        })
        .add_component_check::<Patrol>(|patrol, context| {
            ensure(!patrol.points.is_empty(), "a `Patrol` needs `points`")?;
            ensure(patrol.pause >= 0.0, TIME_RULE)?;
            check_spots(patrol.points.iter().copied(), context)?;
            require_speed(context)
        })
        .add_component_check::<Wander>(|wander, context| {
            let (least, most) = wander.pause;
            ensure(wander.radius >= 0.0, "a radius must not be negative")?;
            ensure(least >= 0.0, TIME_RULE)?;
            check_spots(wander.home, context)?;
            ensure(least <= most, "a `pause` gives the fewest seconds first")?;
            require_speed(context)
        })
        .add_component_check(check_route);
}

fn warn_of_a_ghost(context: &mut CheckContext) {
    let is_solid = context
        .sibling::<Collider>()
        .is_some_and(|it| it.response == CollisionResponse::Solid);
    let is_stopped =
        context.sibling::<CollisionBody>().is_some() || context.sibling::<GridWalker>().is_some();
    if is_solid && !is_stopped {
        context.warn(
            "walls stop a solid `Character` only if it has a `CollisionBody` or a `GridWalker`",
        );
    }
}

fn check_route(route: &Route, context: &mut CheckContext) -> Result<(), String> {
    let waits = route.steps.iter().filter_map(|step| match step {
        RouteStep::Wait(seconds) => Some(*seconds),
        _ => None,
    });
    let mut times = waits.chain(route.step_time);
    ensure(times.all(|seconds| seconds >= 0.0), TIME_RULE)?;
    let goals = route.steps.iter().filter_map(|step| match step {
        RouteStep::To(spot) => Some(*spot),
        _ => None,
    });
    check_spots(goals, context)?;
    if route.step_time.is_some() && context.sibling::<GridWalker>().is_some() {
        return Ok(());
    }
    require_speed(context)
}

pub(crate) fn check_spots(
    spots: impl IntoIterator<Item = Spot>,
    context: &CheckContext,
) -> Result<(), String> {
    for spot in spots {
        if let (Spot::Tile(column, row), Some(UVec2 { x, y })) = (spot, context.floor_size)
            && (column >= x || row >= y)
        {
            return Err(format!(
                "`{spot:?}` is outside the first map, which is {x}×{y}"
            ));
        }
    }
    Ok(())
}

fn require_speed(context: &CheckContext) -> Result<(), String> {
    let motion = context.sibling::<Motion>().map(|motion| motion.speed);
    let speed = motion.or(context.sibling::<Character>().map(|it| it.speed));
    let rule = "it cannot move without a speed, such as `Motion(speed: 48)`";
    ensure(speed.is_some_and(|speed| speed != 0.0), rule)
}

//! What the components that move an actor must satisfy.

use bevy::prelude::*;
use glyphstage_core::Player;
use glyphstage_input::{ActionKind, CheckActions};
use glyphstage_schema::{CheckApp, CheckContext, Reader, Role, SymbolKind, WrittenActor, ensure};

use crate::{
    ActionMovement, Chase, Gate, GridWalker, Motion, Patrol, Platformer, Route, RouteStep, Spot,
    TakesTurns, Wander,
};

const TIME_RULE: &str = "a time must not be negative";

pub(super) fn plugin(app: &mut App) {
    app.add_component_check::<Motion>(|motion, _| {
        ensure(motion.speed >= 0.0, "a speed must not be negative")
    })
    .add_component_check::<ActionMovement>(|movement, context| {
        context.symbol(SymbolKind::Tag, Player::TAG, Role::Define);
        ensure(
            movement.scale >= 0.0,
            "a movement's scale must not be negative",
        )?;
        ensure(
            movement.corner_slip.is_none_or(|slip| slip >= 0.0),
            "a distance must not be negative",
        )?;
        context.require_action(&movement.action, Some(ActionKind::Axis2d))
    })
    .add_component_check::<Gate>(|gate, _| {
        ensure(
            gate.size.min_element() > 0,
            "a gate needs at least one tile",
        )
    })
    .add_component_check::<Chase>(|chase, context| {
        match chase.target.strip_prefix('#') {
            Some(tag) => context.symbol(SymbolKind::Tag, tag, Role::Read),
            None => context.require_actor(&chase.target),
        }
        ensure(
            chase.range.min(chase.stop_at) >= 0.0,
            "a distance must not be negative",
        )?;
        require_speed(context)
    })
    .add_component_check::<Patrol>(|patrol, context| {
        ensure(!patrol.points.is_empty(), "a `Patrol` needs `points`")?;
        ensure(patrol.pause >= 0.0, TIME_RULE)?;
        patrol
            .points
            .iter()
            .try_for_each(|&spot| check_spot(spot, context))?;
        require_speed(context)
    })
    .add_component_check::<Wander>(|wander, context| {
        let (least, most) = wander.pause;
        ensure(wander.radius >= 0.0, "a radius must not be negative")?;
        ensure(least >= 0.0, TIME_RULE)?;
        wander
            .home
            .map_or(Ok(()), |spot| check_spot(spot, context))?;
        ensure(least <= most, "a `pause` gives the fewest seconds first")?;
        require_speed(context)
    })
    .add_component_check::<Route>(|route, context| {
        check_steps(&route.steps, context)?;
        ensure(
            route
                .step_time
                .into_iter()
                .chain(route.patience)
                .all(|seconds| seconds >= 0.0),
            TIME_RULE,
        )?;
        if route.step_time.is_some() && context.sibling::<GridWalker>().is_some() {
            return Ok(());
        }
        require_speed(context)
    })
    .add_actor_check(require_a_map_to_walk_on);
}

fn require_a_map_to_walk_on(reader: &mut Reader, written: &WrittenActor) {
    let scene = &reader.scene;
    let is_walker = written.actor.component::<GridWalker>().is_some();
    if is_walker && scene.id.is_some() && !scene.lost_a_map && scene.floor().is_none() {
        reader.error(
            written.span_of("GridWalker"),
            "a `GridWalker` needs the scene to have a map",
        );
    }
}

pub(super) fn check_steps<'s>(
    steps: impl IntoIterator<Item = &'s RouteStep>,
    context: &mut CheckContext,
) -> Result<(), String> {
    steps.into_iter().try_for_each(|step| match *step {
        RouteStep::To(spot) => check_spot(spot, context),
        RouteStep::Wait(seconds) => ensure(
            (0.0..=f32::MAX).contains(&seconds),
            "a wait must be finite, and not negative",
        ),
        _ => Ok(()),
    })
}

fn check_spot(spot: Spot, context: &mut CheckContext) -> Result<(), String> {
    match spot {
        Spot::Tile(column, row) => context.reader().scene.require_cell(uvec2(column, row)),
        Spot::At(x, y) => ensure(vec2(x, y).is_finite(), "a position must be finite"),
    }
}

fn require_speed(context: &CheckContext) -> Result<(), String> {
    let speed = context
        .sibling::<Platformer>()
        .map(|platformer| platformer.speed);
    let speed = speed.or_else(|| context.sibling::<Motion>().map(|motion| motion.speed));
    let speed = speed.or_else(|| context.implied::<Motion>().map(|motion| motion.speed));
    let goes_by_turns =
        context.sibling::<TakesTurns>().is_some() && context.sibling::<GridWalker>().is_some();
    ensure(
        goes_by_turns || speed.is_some_and(|speed| speed != 0.0),
        "it cannot move without a speed, such as `Motion(speed: 48)`",
    )
}

//! Moves the goals of saved movers along with a map that an update has changed.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{Baseline, MapMoved};

use crate::task::{MoveTask, Task};
use crate::{Patrol, Route, RouteStep, Spot, Wander};

/// Whether play has changed this part of a component. Today's files give the other parts.
fn is_changed<C: Component, T: PartialEq>(
    component: &C,
    baseline: Option<&Baseline>,
    part: fn(&C) -> &T,
) -> bool {
    baseline.and_then(Baseline::get).map(part) != Some(part(component))
}

pub(crate) fn follow_map(
    moved: On<MapMoved>,
    mut movers: Query<
        (
            &mut MoveTask,
            Option<&mut Route>,
            Option<&mut Patrol>,
            Option<&mut Wander>,
            Option<&Baseline>,
        ),
        Allow<Disabled>,
    >,
) {
    let move_spot = |spot: &mut Spot| match spot {
        Spot::Tile(column, row) => (*column, *row) = moved.tile(uvec2(*column, *row)).into(),
        Spot::At(x, y) => (*x, *y) = moved.point(vec2(*x, *y)).into(),
    };
    for (mut move_task, route, patrol, wander, baseline) in &mut movers {
        if let Some((_, Task::Go(path))) = &mut move_task.task {
            for point in &mut path.points {
                *point = moved.point(*point);
            }
        }
        if let Some(leg) = &mut move_task.leg {
            leg.goal = moved.point(leg.goal);
        }
        if let Some(mut route) = route.filter(|it| is_changed(&**it, baseline, |it| &it.steps)) {
            for step in &mut route.steps {
                if let RouteStep::To(spot) = step {
                    move_spot(spot);
                }
            }
        }
        if let Some(mut patrol) = patrol.filter(|it| is_changed(&**it, baseline, |it| &it.points)) {
            patrol.points.iter_mut().for_each(move_spot);
        }
        if let Some(mut wander) = wander.filter(|it| is_changed(&**it, baseline, |it| &it.home)) {
            wander.home.iter_mut().for_each(move_spot);
        }
    }
}

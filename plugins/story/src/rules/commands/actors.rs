//! Commands that change and move actors, and tiles.

use bevy::prelude::*;
use glyphstage_core::{Tags, Teleport, TileGrid};
use glyphstage_motion::{Facing, Knockback, Motion, Route, RouteStep, Spot};
use glyphstage_scene::reading::{ComponentEdit, Legend};

use crate::rules::call::{Call, Word};
use crate::rules::scope::Scope;
use crate::rules::state::Wait;
use crate::rules::subjects::{Place, Target};

/// The seconds for each tile of a route, for an actor that has no speed of its own.
const STEP_TIME: f32 = 0.25;

pub(super) const WORDS: &[Word<()>] = &[
    Word("Tag(who, tag)", |call| {
        let (who, tag) = (call.who(), call.tag(true));
        call.step(move |scope| {
            scope.each(&who, |it| {
                _ = it
                    .entry::<Tags>()
                    .or_default()
                    .get_mut()
                    .insert(tag.clone());
            });
        });
    }),
    Word("Untag(who, tag)", |call| {
        let (who, tag) = (call.who(), call.tag(false));
        call.step(move |scope| {
            scope.each(&who, |it| {
                _ = it.get_mut::<Tags>().map(|mut tags| tags.remove(&tag));
            });
        });
    }),
    Word("Edit(who, component)", |call| {
        let (who, component) = (call.who(), call.needed("component"));
        if let Some(edit) =
            component.and_then(|it| ComponentEdit::read(call.document, it, call.context))
        {
            call.step(move |scope| scope.each(&who, |actor| edit.apply(actor)));
        }
    }),
    Word("SetTile(at, tile, map)", set_tile),
    Word("Teleport(who, to)", teleport),
    Word("Push(who, distance, from, seconds)", push),
    Word("Route(who, steps, step_time)", route),
];

fn set_tile(call: &mut Call) {
    let (place, map) = (call.needed_place("at"), call.optional::<String>("map"));
    let symbol = call.checked("tile", |&symbol: &char, context| {
        let fixed = match place {
            Place::Spot(Spot::Tile(column, row)) => Some(uvec2(column, row)),
            _ => None,
        };
        context.require_tile(map.clone(), fixed, symbol);
        Ok(())
    });
    let map = map.map(Target::Id);
    call.step(move |scope| {
        let map = match &map {
            Some(map) => scope.actors(map).pop(),
            None => scope.sense(|senses, _| senses.first_map()),
        };
        let cells = map
            .map(|map| cells_at(scope, map, &place))
            .unwrap_or_default();
        let tile = map.and_then(|map| scope.world.get::<Legend>(map)?.tile(symbol));
        match map
            .and_then(|map| scope.world.get_mut::<TileGrid>(map))
            .zip(tile)
        {
            // An actor that is off the map has no tile to change.
            Some((mut tiles, tile)) => cells.into_iter().for_each(|cell| _ = tiles.set(cell, tile)),
            None => scope.fault(
                "unknown-tile",
                format!("this scene has no such map with {symbol:?} in its legend"),
            ),
        }
    });
}

fn cells_at(scope: &mut Scope, map: Entity, place: &Place) -> Vec<UVec2> {
    let points: Vec<_> = match place {
        Place::Spot(Spot::Tile(column, row)) => return vec![uvec2(*column, *row)],
        Place::Spot(_) => scope.point(place).into_iter().collect(),
        Place::Actor(who) => scope
            .actors(who)
            .into_iter()
            .filter_map(|it| scope.position(it))
            .collect(),
    };
    let corner = scope.position(map).unwrap_or_default();
    let layout = scope
        .world
        .get::<TileGrid>(map)
        .map(|tiles| tiles.layout(corner));
    points
        .into_iter()
        .filter_map(|point| layout?.cell_at(point))
        .collect()
}

fn teleport(call: &mut Call) {
    let (who, to) = (call.who(), call.needed_place("to"));
    call.step(move |scope| {
        let Some(to) = scope.point(&to) else { return };
        for actor in scope.actors(&who) {
            let to_world = scope.sense(|senses, _| senses.placements.parent_to_world(actor));
            let at = to_world.inverse().transform_point2(to);
            if let Some(actor) = scope
                .world
                .get_entity_mut(actor)
                .ok()
                .filter(|_| at.is_finite())
            {
                Teleport(at).apply(actor);
            }
        }
    });
}

fn push(call: &mut Call) {
    let (who, distance) = (call.who(), call.needed("distance"));
    let (distance, seconds) = (
        call.distance(distance).unwrap_or_default(),
        call.seconds(Some(0.15)),
    );
    let pusher = if who == Target::Own {
        Target::Other
    } else {
        Target::Own
    };
    let from = call.place("from").unwrap_or(Place::Actor(pusher));
    call.step(move |scope| {
        // A map's corner says nothing of where its tile was.
        let is_a_map = |scope: &mut Scope, target| {
            scope
                .actors(target)
                .iter()
                .any(|&it| scope.world.get::<TileGrid>(it).is_some())
        };
        let from = match &from {
            Place::Actor(target) if is_a_map(scope, target) => None,
            _ => scope.point(&from),
        };
        for actor in scope.actors(&who) {
            let back = -*scope
                .world
                .get::<Facing>(actor)
                .copied()
                .unwrap_or_default()
                .direction();
            let away = scope
                .position(actor)
                .zip(from)
                .map_or(back, |(at, from)| (at - from).normalize_or(back));
            scope.each_of(vec![actor], |it| {
                _ = it.insert(Knockback::new(away * distance, seconds.as_secs_f32()));
            });
        }
    });
}

fn route(call: &mut Call) {
    let who = call.who();
    let steps = call.checked("steps", |steps: &Vec<RouteStep>, context| {
        steps.iter().try_for_each(|step| match *step {
            RouteStep::To(spot) => context.require_spot(spot),
            RouteStep::Wait(seconds) if !(0.0..=f32::MAX).contains(&seconds) => {
                Err("a wait must be finite, and not negative".into())
            }
            _ => Ok(()),
        })
    });
    let step_time = call
        .time(call.given("step_time"))
        .map(|time| time.as_secs_f32());
    call.step(move |scope| {
        let mut movers = Vec::new();
        scope.each(&who, |actor| {
            let has_speed = actor
                .get::<Motion>()
                .is_some_and(|motion| motion.speed > 0.0);
            let mut route = Route::new(steps.iter().copied());
            route.step_time = step_time.or((!has_speed).then_some(STEP_TIME));
            movers.extend(
                actor
                    .insert(route)
                    .get::<glyphstage_core::SpawnKey>()
                    .copied(),
            );
        });
        scope.run.wait = Some(Wait::Routes(movers));
    });
}

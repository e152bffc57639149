//! Functions of actors and places, and the fields that every actor has.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{Actor, Clock, Player, SpawnKey, Tags, Value, placement_of};

use super::{FunctionApp, FunctionCall};
use crate::expression::operators::{decimal, equals};
use crate::expression::{Kinds, RuleResult};
use crate::rules::{Target, floor_of};

/// A position as a value: `{x: 8.0, y: -24.0}`.
pub fn point_value(point: Vec2) -> Value {
    Value::record([("x", point.x), ("y", point.y)])
}

/// A cell as a value: `{column: 0, row: 1}`.
pub fn tile_value(cell: IVec2) -> Value {
    Value::record([("column", cell.x), ("row", cell.y)])
}

pub(super) fn plugin(app: &mut App) {
    app.add_rule_function("actors(who: actors) -> list", |call| {
        if let Some(Target::Tag(_)) = call.target(0) {
            return Ok(call.value(0)?.into_owned());
        }
        let actors = enabled(call)?;
        Ok(list_of(call, actors))
    })
    .add_rule_function("actor(who: actors) -> actor", |call| {
        let first = match call.target(0) {
            Some(target) => call.scope.first(target),
            None => call.actors(0)?.first().copied(),
        };
        Ok(call.actor(first))
    })
    .add_rule_function("count(who: actors, item?) -> number", count)
    .add_rule_function("nearest(who: actors, from?: place) -> actor", nearest)
    .add_rule_function(
        "within(who: actors, distance: number, from?: place) -> list",
        within,
    )
    .add_rule_function("actors_at(place: place) -> list", |call| {
        let point = call.point(0)?;
        let cell = call.floor().1.place_at(point);
        let actors = call
            .scope
            .cache
            .index
            .in_block(call.scope.world, cell, UVec2::ONE);
        call.scope.cache.work.spend(actors.len() as u64)?;
        Ok(list_of(call, actors))
    })
    .add_rule_function("distance(from: place, to: place) -> number", |call| {
        let (x, y) = offset(call)?;
        decimal((x * x + y * y).sqrt())
    })
    .add_rule_function("angle(from: place, to: place) -> number", |call| {
        let (x, y) = offset(call)?;
        decimal(libm::atan2(y, x))
    })
    .add_rule_function("at(x: number, y: number) -> record", |call| {
        Ok(Value::record([
            ("x", call.number(0)?),
            ("y", call.number(1)?),
        ]))
    })
    .add_rule_function("tile(column: number, row: number) -> record", |call| {
        Ok(Value::record([
            ("column", call.whole(0)?),
            ("row", call.whole(1)?),
        ]))
    })
    .add_rule_function("time() -> number", |call| {
        decimal(call.world().resource::<Clock>().elapsed().as_secs_f64())
    });
    add_fields(app);
}

fn add_fields(app: &mut App) {
    fn position(world: &World, actor: Entity) -> Option<Vec2> {
        Some(placement_of(world, actor)?.translation)
    }
    fn cell(world: &World, actor: Entity) -> Option<IVec2> {
        Some(floor_of(world).place_at(position(world, actor)?))
    }
    app.add_actor_property("x", Kinds::NUMBER, |world, it| {
        Some(position(world, it)?.x.into())
    })
    .add_actor_property("y", Kinds::NUMBER, |world, it| {
        Some(position(world, it)?.y.into())
    })
    .add_actor_property("position", Kinds::RECORD, |world, it| {
        position(world, it).map(point_value)
    })
    .add_actor_property("column", Kinds::NUMBER, |world, it| {
        Some(cell(world, it)?.x.into())
    })
    .add_actor_property("row", Kinds::NUMBER, |world, it| {
        Some(cell(world, it)?.y.into())
    })
    .add_actor_property("tile", Kinds::RECORD, |world, it| {
        cell(world, it).map(tile_value)
    })
    .add_actor_property("id", Kinds::TEXT, |world, it| {
        Some(world.get(it).and_then(Actor::id).unwrap_or_default().into())
    })
    .add_actor_property("enabled", Kinds::NUMBER, |world, it| {
        Some(world.get::<Disabled>(it).is_none().into())
    })
    .add_actor_property("tags", Kinds::LIST, |world, it| {
        let mut tags = world.get::<Tags>(it).cloned().unwrap_or_default();
        tags.extend(world.get::<Player>(it).map(|_| Player::TAG.to_owned()));
        Some(Value::list(tags.0))
    });
}

fn list_of(call: &FunctionCall, actors: impl IntoIterator<Item = Entity>) -> Value {
    Value::list(actors.into_iter().map(|actor| call.actor(Some(actor))))
}

fn enabled(call: &mut FunctionCall) -> RuleResult<Vec<Entity>> {
    let mut actors = call.actors(0)?;
    actors.retain(|&actor| call.world().get::<Disabled>(actor).is_none());
    Ok(actors)
}

fn count(call: &mut FunctionCall) -> RuleResult<Value> {
    let count = match (call.count(), call.target(0)) {
        (1, Some(Target::Tag(tag))) => call.scope.cache.index.enabled(call.scope.world, tag).len(),
        (1, _) => enabled(call)?.len(),
        _ => {
            let (items, wanted) = (call.list(0)?, call.value(1)?);
            call.spend(items.len().saturating_mul(wanted.size() - 1))?;
            items.iter().filter(|item| equals(item, &wanted)).count()
        }
    };
    Ok(Value::Whole(count as i64))
}

/// The place that an optional argument gives, or else `self`.
fn origin(call: &mut FunctionCall, index: usize) -> RuleResult<(Option<Entity>, Vec2)> {
    let own = (Some(call.scope.owner), call.scope.here());
    Ok(call.optional(index, FunctionCall::place)?.unwrap_or(own))
}

fn nearest(call: &mut FunctionCall) -> RuleResult<Value> {
    let (itself, from) = origin(call, 1)?;
    let found = if let Some(Target::Tag(tag)) = call.target(0) {
        call.scope
            .cache
            .index
            .placed(call.scope.world, tag)
            .nearest(from, itself)
    } else {
        let mut actors = enabled(call)?;
        actors.retain(|&actor| Some(actor) != itself);
        call.scope.nearest_of(&actors, from)
    };
    Ok(call.actor(found.map(|(actor, _)| actor)))
}

fn within(call: &mut FunctionCall) -> RuleResult<Value> {
    let (distance, (itself, from)) = (call.number(1)? as f32, origin(call, 2)?);
    let mut found: Vec<_> = if let Some(Target::Tag(tag)) = call.target(0) {
        let placed = call.scope.cache.index.placed(call.scope.world, tag);
        placed
            .within(from, distance)
            .map(|(actor, _)| actor)
            .collect()
    } else {
        let mut actors = enabled(call)?;
        actors.retain(|&it| {
            call.scope
                .position(it)
                .is_some_and(|at| at.distance(from) <= distance)
        });
        actors
    };
    found.retain(|&actor| Some(actor) != itself);
    call.scope.cache.work.spend(4 * found.len() as u64)?;
    found.sort_by_cached_key(|&actor| call.world().get::<SpawnKey>(actor).copied());
    Ok(list_of(call, found))
}

fn offset(call: &mut FunctionCall) -> RuleResult<(f64, f64)> {
    let (from, to) = (call.point(0)?.as_dvec2(), call.point(1)?.as_dvec2());
    Ok((to - from).into())
}

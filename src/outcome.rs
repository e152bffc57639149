//! The state of a game as JSON, which `sim` prints and a page gives.

use std::collections::BTreeMap;

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use serde::Serialize;
use serde_json::Value as Json;

use crate::cells::compose;
use crate::core::{
    Actor, ActorVariables, Placements, Roster, SpawnKey, TileGrid, Value, Variables, state_hash,
};
use crate::scene::Scenes;
use crate::tilemap::ColorMap;

#[derive(Serialize)]
pub(crate) struct Outcome {
    tick: u64,
    scene: Option<String>,
    hash: String,
    actors: BTreeMap<String, ActorSummary>,
    maps: BTreeMap<String, MapSummary>,
    variables: Json,
    #[serde(skip_serializing_if = "Option::is_none")]
    screen: Option<Vec<String>>,
}

#[derive(Serialize)]
struct ActorSummary {
    x: f32,
    y: f32,
    variables: Json,
}

#[derive(Serialize)]
struct MapSummary {
    size: UVec2,
    tiles: usize,
}

type AnyMap = AnyOf<(&'static TileGrid, &'static ColorMap)>;

impl MapSummary {
    fn of((tiles, colors): (Option<&TileGrid>, Option<&ColorMap>)) -> Option<Self> {
        let (size, tiles) = match (tiles, colors) {
            (Some(tiles), _) => (tiles.size(), tiles.count()),
            (_, map) => {
                let colors = &map?.colors;
                (colors.size(), colors.iter().filter_map(|it| *it.1).count())
            }
        };
        Some(Self { size, tiles })
    }
}

/// Unlike the clock, it is not set back when the game loads a save.
#[derive(Resource, Default)]
pub(crate) struct TicksRun(pub(crate) u64);

pub(crate) fn count_tick(mut ticks: ResMut<TicksRun>) {
    ticks.0 += 1;
}

pub(crate) fn outcome(world: &mut World, with_screen: bool) -> Outcome {
    let outcome = Outcome {
        tick: world.resource::<TicksRun>().0,
        scene: world.resource::<Scenes>().current().map(String::from),
        hash: state_hash(world).to_string(),
        actors: BTreeMap::new(),
        maps: BTreeMap::new(),
        variables: variables_as_json(world.resource(), world),
        screen: with_screen.then(|| compose(world).flatten().rows()),
    };
    let list = |In(mut outcome): In<Outcome>,
                actors: Query<(Entity, &Actor, &SpawnKey, Option<AnyMap>), Allow<Disabled>>,
                placements: Placements,
                world: &World| {
        for (entity, actor, key, map) in &actors {
            if let Some(summary) = map.and_then(MapSummary::of) {
                outcome.maps.insert(name(Some(actor), *key), summary);
            } else if let Some((id, Vec3 { x, y, .. })) =
                actor.id().zip(placements.position(entity))
            {
                let own = world
                    .get::<ActorVariables>(entity)
                    .cloned()
                    .unwrap_or_default();
                let variables = variables_as_json(&own, world);
                outcome
                    .actors
                    .insert(id.to_owned(), ActorSummary { x, y, variables });
            }
        }
        outcome
    };
    world
        .run_system_once_with(list, outcome)
        .expect("the queries are always valid")
}

fn variables_as_json(variables: &Variables, world: &World) -> Json {
    variables
        .values()
        .map(|(name, value)| (name, as_json(value, world)))
        .collect()
}

/// An actor is its [`name`], or `null` if it is gone.
fn as_json(value: &Value, world: &World) -> Json {
    match value {
        Value::List(items) => items.iter().map(|item| as_json(item, world)).collect(),
        Value::Record(record) => record
            .iter()
            .map(|(name, it)| (&**name, as_json(it, world)))
            .collect(),
        Value::Actor(key) => {
            let actor = world.resource::<Roster>().entity(*key);
            actor.map(|actor| name(world.get(actor), *key)).into()
        }
        plain => serde_json::json!(plain),
    }
}

/// An actor's ID, or else its place in spawn order.
pub(crate) fn name(actor: Option<&Actor>, key: SpawnKey) -> String {
    actor
        .and_then(Actor::id)
        .map_or_else(|| key.to_string(), String::from)
}

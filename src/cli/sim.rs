//! `sim`, and the JSON it prints.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::{self, Write};

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::RunSystemOnce;
use bevy::log::LogPlugin;
use bevy::prelude::*;
use serde::Serialize;

use super::arguments::SimOptions;
use super::{Failure, Launcher, tell, tell_warnings};
use crate::Harness;
use crate::collision::{Contact, ContactEnter, ContactExit};
use crate::core::{Actor, AfterTick, Faults, Placements, SpawnKey, TileGrid, Variables};
use crate::replay::{Recorder, Script};
use crate::scene::{GameSource, Scenes};
use crate::tilemap::ColorMap;

#[derive(Serialize)]
struct Outcome {
    tick: u64,
    scene: Option<String>,
    hash: String,
    actors: BTreeMap<String, Position>,
    maps: BTreeMap<String, MapSummary>,
    variables: Variables,
    #[serde(skip_serializing_if = "Option::is_none")]
    contacts: Option<Vec<ContactEntry>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    screen: Option<Vec<String>>,
}

#[derive(Serialize)]
struct Position {
    x: f32,
    y: f32,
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

#[derive(Serialize)]
struct ContactEntry {
    tick: u64,
    kind: &'static str,
    actor: String,
    other: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    cell: Option<UVec2>,
    normal: Vec2,
    depth: f32,
}

#[derive(Resource, Default)]
struct ContactLog {
    /// Kept after an actor has gone, since its partners' exits come later.
    names: EntityHashMap<String>,
    entries: Vec<ContactEntry>,
}

/// Unlike the clock, it is not set back when the game loads a save.
#[derive(Resource, Default)]
struct TicksRun(u64);

impl Launcher {
    pub(super) fn sim(mut self, options: &SimOptions) -> Result<(), Failure> {
        let source = self
            .source(options.path.as_deref())?
            .with_seed(options.seed);
        self.app
            .init_resource::<TicksRun>()
            .add_systems(AfterTick, count_tick);
        if options.contacts {
            self.app
                .init_resource::<ContactLog>()
                .add_observer(note_name)
                .add_systems(AfterTick, log_contacts.after(count_tick));
        }
        if !self.app.is_plugin_added::<LogPlugin>() {
            // Faults are told at the end, in plain words.
            self.app.add_plugins(LogPlugin {
                filter: "glyphstage_core::faults=off".into(),
                ..default()
            });
        }
        let mut game = Harness::start(
            self.app,
            &options.scene.iter().fold(source, GameSource::starting_at),
        )?;
        tell_warnings(game.world().resource());
        if let Some(file) = &options.input {
            let script = Script::open(file, game.world().resource())?;
            game.world_mut().spawn(script);
        }
        if let Some(file) = &options.record {
            Recorder::start(game.world_mut(), file)
                .map_err(|error| Failure::in_file(file, error))?;
        }
        for _ in 0..options.ticks {
            if game.step(1).app_mut().should_exit().is_some() {
                break;
            }
        }
        if let Some(file) = &options.record {
            Recorder::finish(game.world_mut()).map_err(|error| Failure::in_file(file, error))?;
        }
        print(&outcome(&mut game, options.screen))?;

        let faults = game.world().resource::<Faults>().all();
        for fault in faults {
            tell(format!("error: {fault}"));
        }
        if faults.is_empty() {
            Ok(())
        } else {
            Err(Failure::Status(1))
        }
    }
}

fn count_tick(mut ticks: ResMut<TicksRun>) {
    ticks.0 += 1;
}

fn print(outcome: &Outcome) -> Result<(), Failure> {
    let json = serde_json::to_string_pretty(outcome).map_err(io::Error::from);
    match json.and_then(|json| writeln!(io::stdout().lock(), "{}", escape_controls(&json))) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::Other(format!("cannot write the result: {error}")))
        }
        _ => Ok(()),
    }
}

/// JSON must escape only the controls below a space, and a terminal obeys those from DEL up too.
fn escape_controls(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        if character.is_control() && character > ' ' {
            let _ = write!(escaped, "\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

fn outcome(game: &mut Harness, with_screen: bool) -> Outcome {
    let outcome = Outcome {
        tick: game.world().resource::<TicksRun>().0,
        scene: game
            .world()
            .resource::<Scenes>()
            .current()
            .map(String::from),
        hash: game.hash().to_string(),
        actors: BTreeMap::new(),
        maps: BTreeMap::new(),
        variables: game.world().resource::<Variables>().clone(),
        contacts: game
            .world_mut()
            .remove_resource::<ContactLog>()
            .map(|log| log.entries),
        screen: with_screen.then(|| game.screen()),
    };
    let list = |In(mut outcome): In<Outcome>,
                actors: Query<(Entity, &Actor, &SpawnKey, Option<AnyMap>), Allow<Disabled>>,
                placements: Placements| {
        for (entity, actor, key, map) in &actors {
            if let Some(summary) = map.and_then(MapSummary::of) {
                outcome.maps.insert(name(Some(actor), *key), summary);
            } else if let Some((id, Vec3 { x, y, .. })) =
                actor.id().zip(placements.position(entity))
            {
                outcome.actors.insert(id.to_owned(), Position { x, y });
            }
        }
        outcome
    };
    game.world_mut()
        .run_system_once_with(list, outcome)
        .expect("the queries are always valid")
}

/// An actor's ID, or else its place in spawn order.
fn name(actor: Option<&Actor>, key: SpawnKey) -> String {
    actor
        .and_then(Actor::id)
        .map_or_else(|| key.to_string(), String::from)
}

fn note_name(
    inserted: On<Insert, (Actor, SpawnKey)>,
    actors: Query<(Option<&Actor>, &SpawnKey), Allow<Disabled>>,
    mut log: ResMut<ContactLog>,
) {
    if let Ok((actor, &key)) = actors.get(inserted.entity) {
        log.names.insert(inserted.entity, name(actor, key));
    }
}

fn log_contacts(
    mut exits: MessageReader<ContactExit>,
    mut enters: MessageReader<ContactEnter>,
    ticks: Res<TicksRun>,
    mut log: ResMut<ContactLog>,
) {
    let ContactLog { names, entries } = &mut *log;
    let entry = |kind, entity, contact: Contact| ContactEntry {
        tick: ticks.0,
        kind,
        actor: names.get(&entity).cloned().unwrap_or_default(),
        other: names.get(&contact.other).cloned().unwrap_or_default(),
        cell: contact.cell,
        // Adding zero turns -0 into 0.
        normal: contact.normal + 0.0,
        depth: contact.depth,
    };
    entries.extend(
        exits
            .read()
            .map(|exit| entry("exit", exit.entity, exit.contact)),
    );
    entries.extend(
        enters
            .read()
            .map(|enter| entry("enter", enter.entity, enter.contact)),
    );
}

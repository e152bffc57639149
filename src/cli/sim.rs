//! `sim`, and the JSON it prints.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::path::Path;

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use serde::Serialize;

use super::arguments::SimOptions;
use super::progress::Progress;
use super::{Failure, Launcher, ensure_replaceable, prepare_for, tell, tell_faults, tell_warnings};
use crate::collision::{Contact, ContactEnter, ContactExit};
use crate::core::{Actor, AfterTick, FolderStorage, SpawnKey, Storage, read_text};
use crate::outcome::{Outcome, TicksRun, count_tick, name, outcome};
use crate::raster::Raster;
use crate::replay::{Playback, Recorder, Recording, ReplayError, Script, ScriptStart};
use crate::save::Saves;
use crate::scene::GameSource;
use crate::story::RuleTrace;

#[derive(Serialize)]
struct Printed {
    #[serde(flatten)]
    outcome: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    contacts: Option<Vec<ContactEntry>>,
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

impl Launcher {
    pub(super) fn sim(mut self, options: &SimOptions) -> Result<(), Failure> {
        let open = |file| Recording::open(file).map_err(|error| Failure::in_file(file, error));
        let recording = options
            .input
            .as_deref()
            .filter(|file| Recording::is_at(file))
            .map(open)
            .transpose()?;
        let recorded_game = recording.as_ref().and_then(Recording::game_path);
        let source = self.source(options.path.as_deref().or(recorded_game))?;
        let source = recording
            .iter()
            .fold(source, |source, recording| recording.prepare(source));
        let start = match (&options.input, &recording) {
            (Some(file), None) => {
                let text = read_text(file).map_err(|error| Failure::in_file(file, error))?;
                ScriptStart::parse(&file.display().to_string(), &text)?
            }
            _ => ScriptStart::default(),
        };
        let source = prepare_for(&start, source);
        let source = options.seed.into_iter().fold(source, GameSource::with_seed);
        add_observers(&mut self.app, options);
        let mut game =
            self.start_headless(&options.scene.iter().fold(source, GameSource::starting_at))?;
        let mut player = None;
        tell_warnings(game.world().resource());
        match (&options.input, recording) {
            (Some(file), Some(recording)) => {
                Playback::start(game.world_mut(), recording)
                    .map_err(|error| Failure::in_file(file, error))?;
                game.world_mut()
                    .resource_mut::<Playback>()
                    .play_past_divergence();
            }
            (Some(file), None) => {
                let script = Script::open(file, game.world().resource())?;
                player = Some(game.world_mut().spawn(script).id());
            }
            (None, _) => {}
        }
        if let Some(language) = options.language {
            super::translate::speak(game.world_mut(), language)?;
        }
        let scripts_save = (options.input.as_ref().zip(start.save))
            .map(|(script, save)| script.with_file_name(save));
        if let Some(file) = options.load.as_ref().or(scripts_save.as_ref()) {
            let text = read_text(file).map_err(|error| Failure::in_file(file, error))?;
            Saves::import(game.world_mut(), text).map_err(|error| Failure::in_file(file, error))?;
        }
        if let Some(file) = &options.record {
            Recorder::start(game.world_mut(), file)
                .map_err(|error| Failure::in_file(file, error))?;
        }
        if options.ticks == 0 {
            Saves::deliver_now(game.world_mut());
        }
        let mut progress = Progress::new("Running", options.ticks);
        for tick in 0..options.ticks {
            progress.show(tick);
            if let Some(file) = &options.input {
                end_playback(game.world_mut()).map_err(|error| Failure::in_file(file, error))?;
            }
            if game.step(1).app_mut().should_exit().is_some() {
                break;
            }
        }
        drop(progress);
        if let Some(player) = player {
            Script::catch_up(game.world_mut(), player);
            if game.world().get(player).is_some_and(Script::has_checks) {
                tell("warning: the run ended before all that the script expects had been checked");
            }
        }
        if let Some(file) = &options.record {
            Recorder::finish(game.world_mut()).map_err(|error| Failure::in_file(file, error))?;
        }
        if let Some(file) = &options.save {
            write_save(game.world_mut(), file).map_err(|error| Failure::in_file(file, error))?;
        }
        if let Some(file) = &options.png {
            write_png(game.world_mut(), file)?;
        }
        print(&Printed {
            outcome: outcome(game.world_mut(), options.screen),
            contacts: game
                .world_mut()
                .remove_resource::<ContactLog>()
                .map(|log| log.entries),
        })?;
        tell_faults(game.world(), player.and_then(|it| game.world().get(it)))
    }
}

fn tell_trace(mut trace: ResMut<RuleTrace>) {
    trace.take().iter().for_each(tell);
}

/// Once a recording has run out, the game goes on with no input.
fn end_playback(world: &mut World) -> Result<(), ReplayError> {
    match world.get_resource().and_then(Playback::outcome) {
        None => return Ok(()),
        Some(Ok(_) | Err(ReplayError::Diverged(_))) => {}
        Some(Err(error)) => return Err(error),
    }
    world.remove_resource::<Playback>();
    world.insert_resource(Saves::default());
    Ok(())
}

fn write_png(world: &mut World, file: &Path) -> Result<(), Failure> {
    ensure_replaceable(file, b"\x89PNG", "a PNG")?;
    let picture = Raster::default().draw(world).to_image();
    picture
        .save_with_format(file, image::ImageFormat::Png)
        .map_err(|error| Failure::in_file(file, error))
}

fn write_save(world: &mut World, file: &Path) -> Result<(), String> {
    let is_save = |text: String| {
        text.trim().is_empty() || text.trim_start().starts_with(r#"{"glyphstage_save""#)
    };
    if file.is_file() && !read_text(file).is_ok_and(is_save) {
        return Err("it is not a save, so it is not written over".into());
    }
    let folder = file.parent().unwrap_or(Path::new(""));
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    FolderStorage(folder.into())
        .write(&name, &Saves::export(world)?)
        .map_err(|error| error.to_string())
}

fn print(outcome: &Printed) -> Result<(), Failure> {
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

/// Adds what counts the ticks, and what lists the contacts and traces the rules if those are asked for.
fn add_observers(app: &mut App, options: &SimOptions) {
    app.init_resource::<TicksRun>()
        .add_systems(AfterTick, count_tick);
    if options.contacts {
        app.init_resource::<ContactLog>()
            .add_observer(note_name)
            .add_systems(AfterTick, log_contacts.after(count_tick));
    }
    if options.trace {
        app.init_resource::<RuleTrace>()
            .add_systems(AfterTick, tell_trace);
    }
}

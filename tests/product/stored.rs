//! Files of every format, which stand for all that players have stored.

use std::fs;

use bevy::prelude::*;
use glyphstage::core::{PlayerSettings, snapshot};
use glyphstage::prelude::*;
use glyphstage::replay::Recording;
use glyphstage::save::SaveEnded;
use serde_json::Value;

use crate::support::{Run, clock, empty_game, faults, fixture, folder_of, go_to, program, signal};

#[derive(Resource)]
struct Loaded(Value);

/// The fields that the migration from format 1 rewrites.
const MIGRATED: &[&str] = &[
    "fingerprint",
    "has_paused",
    "holds_camera",
    "holds_input",
    "pause",
    "paused",
    "spent_rules",
    "wait",
];

/// A later release may hold more, but no less.
#[track_caller]
fn assert_within(stored: &Value, loaded: &Value, path: &str, skipped: &[&str]) {
    match stored {
        Value::Object(fields) => {
            for (name, field) in fields
                .iter()
                .filter(|(name, _)| !skipped.contains(&name.as_str()))
            {
                assert_within(field, &loaded[name], &format!("{path}/{name}"), skipped);
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                assert_within(item, &loaded[index], &format!("{path}/{index}"), skipped);
            }
        }
        _ => assert_eq!(stored, loaded, "{path}"),
    }
}

/// Between them they have every type that the kit saves.
#[test]
fn saves_open_whole() {
    for name in ["busy", "talk"] {
        let (old, new) = (format!("{name}-v1.save"), format!("{name}-v2.save"));
        assert_opens_as(&old, &old, MIGRATED);
        assert_opens_as(&new, &new, &[]);
    }
}

/// The two were saved on the same tick of the same game.
#[test]
fn a_save_of_the_first_format_becomes_what_the_second_stores() {
    // An edit keeps the label that it was logged under, which is used only to drop repeats.
    assert_opens_as("busy-v1.save", "busy-v2.save", &["kit.edits"]);
}

fn assert_opens_as(save: &str, expected: &str, skipped: &[&str]) {
    let read = |name| fs::read_to_string(fixture(name)).unwrap();
    let folder = folder_of(&[("quick.save", &read(save))]);
    let mut game = Harness::new(&GameSource::open(fixture("busy")).unwrap(), ()).unwrap();
    let mut saves = Saves::in_folder(folder.path());
    saves.load(SaveSlot::Quick);
    game.world_mut().insert_resource(saves);
    game.world_mut()
        .add_observer(|ended: On<SaveEnded>, mut commands: Commands| {
            assert_eq!(ended.error, None);
            commands.queue(|world: &mut World| {
                let state = serde_json::to_value(snapshot(world).unwrap()).unwrap();
                world.insert_resource(Loaded(state));
            });
        });
    let stored: Value = serde_json::from_str(read(expected).lines().nth(1).unwrap()).unwrap();
    let Loaded(loaded) = game.step(120).world().resource();
    for part in ["entities", "resources"] {
        assert_within(&stored["state"][part], &loaded[part], part, skipped);
    }
    assert_eq!(faults(game.world()), [""; 0]);
}

#[test]
fn settings_open_whole() {
    let mut game = empty_game();
    ui::SettingsFile::open(game.world_mut(), fixture("settings-v1.ron")).unwrap();
    let settings = game.world().resource::<PlayerSettings>();
    assert_eq!(
        (
            settings.reduced_motion,
            settings.light_theme,
            settings.text_speed
        ),
        (true, Some(true), 2.0)
    );
}

/// The golden recording has no rules, walkers or menus, whose hashes must hold too.
#[test]
fn a_recording_of_much_state_verifies() {
    let recording = Recording::open(fixture("busy-v2.replay")).unwrap();
    assert!(recording.has_comparable_hashes());
    let source = recording.prepare(GameSource::open(fixture("busy")).unwrap());
    let mut game = Harness::new(&source, ()).unwrap();
    assert_eq!(game.verify(recording).unwrap(), 480);
}

#[test]
fn a_recording_of_an_older_simulation_plays_its_input_and_says_so() {
    for (file, ticks) in [("golden.replay", 600), ("busy-v1.replay", 480)] {
        let message =
            format!("played the input of all {ticks} ticks; its hashes cannot be compared");
        Run::of(program("replay --verify").arg(file)).assert_ends(0, &message);
    }
    let [old, new] = ["golden.replay", "golden-v2.replay"].map(|file| {
        let recording = Recording::open(fixture(file)).unwrap();
        let source = recording.prepare(GameSource::open(fixture("yard")).unwrap());
        let mut game = Harness::new(&source, ()).unwrap();
        game.verify(recording).unwrap();
        game.hash()
    });
    assert_eq!(old, new, "the two hold the same input");
}

#[test]
fn the_first_formats_rules_pause_and_player_go_on_as_they_were() {
    let folder = folder_of(&[(
        "quick.save",
        &fs::read_to_string(fixture("paused-v1.save")).unwrap(),
    )]);
    let mut game = Harness::new(&GameSource::open(fixture("paused")).unwrap(), ()).unwrap();
    let mut saves = Saves::in_folder(folder.path());
    saves.load(SaveSlot::Quick);
    game.world_mut().insert_resource(saves);
    assert!(clock(game.step(60)).is_paused());
    assert_eq!(game.variable("players"), 0);

    assert_eq!(signal(&mut game, "resume").step(30).variable("players"), 1);
    assert_eq!(go_to(&mut game, "main").step(60).variable("gifts"), 1);
    assert!(!clock(&mut game).is_paused());
}

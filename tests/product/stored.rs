//! Files of every format, which stand for all that players have stored.

use std::fs;
use std::path::Path;

use bevy::prelude::*;
use glyphstage::core::{PlayerSettings, snapshot};
use glyphstage::prelude::*;
use glyphstage::replay::Recording;
use serde_json::Value;

use crate::support::{Run, clock, empty_game, faults, fixture, folder_of, go_to, program, signal};

/// What a migration gives another shape. Playing on from the newest format checks these instead.
const MIGRATED: &[&str] = &[
    "has_paused",
    "is_off",
    "is_waiting",
    "kit.edits",
    "kit.modal_hides",
    "kit.origin",
    "kit.rules",
    "kit.terrain",
    "kit.tiles",
    "pause",
    "paused",
    "spent_rules",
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
fn loaded(game: &Path, save: &str) -> Harness {
    let mut game = Harness::new(&GameSource::open(game).unwrap(), ()).unwrap();
    Saves::import(game.world_mut(), fs::read_to_string(fixture(save)).unwrap()).unwrap();
    Saves::deliver_now(game.world_mut());
    game
}

#[track_caller]
fn assert_holds_every_value(game: &mut Harness, save: &str) {
    let text = fs::read_to_string(fixture(save)).unwrap();
    let mut stored: Value = serde_json::from_str(text.lines().nth(1).unwrap()).unwrap();
    // Emberwick's third map held only the art of its edges, which autotiles draw.
    let entities = stored["state"]["entities"].as_object_mut().unwrap();
    entities.retain(|_, entity| {
        !(save.starts_with("emberwick") && entity["kit.origin"]["name"] == "/map#2")
    });
    let state = serde_json::to_value(snapshot(game.world_mut()).unwrap()).unwrap();
    for part in ["entities", "resources"] {
        // A collider that has not moved since the last pass needs no centre.
        assert_within(
            &stored["state"][part],
            &state[part],
            part,
            &[MIGRATED, &["centers"]].concat(),
        );
    }
}

#[test]
fn saves_of_every_format_open_whole_and_play_on_alike() {
    for name in ["busy", "talk"] {
        let outcomes = [1, 2, 3].map(|format| {
            let save = format!("{name}-v{format}.save");
            let mut game = loaded(&fixture("busy"), &save);
            if format < 3 {
                assert_holds_every_value(&mut game, &save);
            }
            game.play(&"wait 20\ntap confirm\n".repeat(8)).unwrap();
            assert_eq!(faults(game.world()), [""; 0]);
            (game.hash(), game.screen())
        });
        assert_eq!(outcomes[1], outcomes[2], "{name}");
        assert_eq!(outcomes[0].1, outcomes[2].1, "{name}");
        // The first release's dialogue had a timer of its own, which its save still holds.
        assert!(name == "talk" || outcomes[0].0 == outcomes[2].0);
    }
}

#[test]
fn the_first_releases_save_of_the_bundled_game_opens_in_todays() {
    let mut game = loaded(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("assets"),
        "emberwick-v1.save",
    );
    assert_holds_every_value(&mut game, "emberwick-v1.save");
    assert_eq!(faults(game.step(120).world()), [""; 0]);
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
    let recording = Recording::open(fixture("busy-v5.replay")).unwrap();
    assert!(recording.has_comparable_hashes());
    let source = recording.prepare(GameSource::open(fixture("busy")).unwrap());
    let mut game = Harness::new(&source, ()).unwrap();
    assert_eq!(game.verify(recording).unwrap(), 480);
}

#[test]
fn a_recording_of_an_older_simulation_plays_its_input_and_says_so() {
    for (file, ticks) in [
        ("golden.replay", 600),
        ("golden-v4.replay", 600),
        ("busy-v1.replay", 480),
        ("busy-v2.replay", 480),
        ("busy-v3.replay", 480),
        ("busy-v4.replay", 480),
    ] {
        let message =
            format!("played the input of all {ticks} ticks; its hashes cannot be compared");
        Run::of(program("replay --verify").arg(file)).assert_ends(0, &message);
    }
    let hashes = ["golden.replay", "golden-v2.replay", "golden-v3.replay"].map(|file| {
        let recording = Recording::open(fixture(file)).unwrap();
        let source = recording.prepare(GameSource::open(fixture("yard")).unwrap());
        let mut game = Harness::new(&source, ()).unwrap();
        game.verify(recording).unwrap();
        game.hash()
    });
    assert_eq!(hashes, [hashes[2]; 3], "the three hold the same input");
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

//! Files of the first formats, which stand for all that players have stored.

use std::fs;

use bevy::prelude::*;
use glyphstage::core::{PlayerSettings, snapshot};
use glyphstage::prelude::*;
use glyphstage::replay::Recording;
use glyphstage::save::SaveEnded;
use serde_json::Value;

use crate::support::{empty_game, faults, fixture, folder_of};

#[derive(Resource)]
struct Loaded(Value);

/// A later release may hold more, but no less.
#[track_caller]
fn assert_within(stored: &Value, loaded: &Value, path: &str) {
    match stored {
        Value::Object(fields) => {
            for (name, field) in fields {
                assert_within(field, &loaded[name], &format!("{path}/{name}"));
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                assert_within(item, &loaded[index], &format!("{path}/{index}"));
            }
        }
        _ => assert_eq!(stored, loaded, "{path}"),
    }
}

/// Between them they have every type that the kit saves.
#[test]
fn saves_open_whole() {
    assert_opens_whole("busy-v1.save");
    assert_opens_whole("talk-v1.save");
}

fn assert_opens_whole(save: &str) {
    let text = fs::read_to_string(fixture(save)).unwrap();
    let folder = folder_of(&[("quick.save", &text)]);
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
    let stored: Value = serde_json::from_str(text.lines().nth(1).unwrap()).unwrap();
    let Loaded(loaded) = game.step(120).world().resource();
    for part in ["entities", "resources"] {
        assert_within(&stored["state"][part], &loaded[part], part);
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
    let recording = Recording::open(fixture("busy-v1.replay")).unwrap();
    let source = recording.prepare(GameSource::open(fixture("busy")).unwrap());
    let mut game = Harness::new(&source, ()).unwrap();
    assert_eq!(game.verify(recording).unwrap(), 480);
}

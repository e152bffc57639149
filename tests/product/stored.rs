//! Files of the first formats, which stand for all that players have stored.

use std::fs;

use bevy::prelude::*;
use glyphstage::core::{PlayerSettings, snapshot};
use glyphstage::prelude::*;
use glyphstage::story::SaveEnded;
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

#[test]
fn a_save_opens_whole() {
    let text = fs::read_to_string(fixture("busy-v1.save")).unwrap();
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

//! The example that has every widget.

#[path = "../../../examples/gallery/gallery.rs"]
mod example;

use bevy::prelude::*;
use glyphstage::input::{DeviceEvent, Devices};
use glyphstage::prelude::*;
use glyphstage::replay::{Recorder, Recording};
use rand::RngExt;

use super::Player;
use crate::support::{faults, seeded};

fn log(game: &mut Harness) -> Vec<String> {
    let messages = game
        .actor("log")
        .get::<ui::MessageLog>()
        .unwrap()
        .messages
        .clone();
    let plain = |markup: &String| {
        let text = StyledText::parse(markup);
        text.rows()
            .flatten()
            .map(glyphstage::cells::Cell::symbol)
            .collect()
    };
    messages.iter().skip(1).map(plain).collect()
}

/// Plays the gallery, sees that its recording ends the same, and returns its log.
fn recorded(play: impl FnOnce(&mut Harness)) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("gallery.replay");
    let mut game = Harness::new(&example::source(), example::plugin).unwrap();
    Recorder::start(game.world_mut(), &file).unwrap();
    play(&mut game);
    assert_eq!(faults(game.world()), [""; 0]);
    let (values, screen) = (log(&mut game), game.screen());
    drop(game);

    let recording = Recording::open(&file).unwrap();
    let mut replay = Harness::new(&recording.prepare(example::source()), example::plugin).unwrap();
    replay.verify(recording).unwrap();
    assert_eq!((&log(&mut replay), replay.screen()), (&values, screen));
    values
}

#[test]
fn the_keyboard_and_the_mouse_come_to_the_same_values() {
    let keys = "key Tab; type Ada; key Tab; key Right; key Tab; key Right; key Down; key End; \
        key Down; key Enter; key Tab; key Tab; hold confirm for 20; wait 1; key Down; key Down; \
        key Left; key Enter";
    let mouse = "click 20 2; type Ada; click 35 3; click 34 4; drag 20 5 36 5; click 5 8; \
        click 43 11; click 26 15";
    for script in [keys, mouse] {
        let play = |game: &mut Harness| {
            let start = game.position("hero");
            assert!(
                game.does(script).position("hero").x < start.x,
                "a hold button walks"
            );
        };
        assert_eq!(
            recorded(play)[..5],
            [
                "name: Ada",
                "class: item 2",
                "level: 4",
                "vigour: 100",
                "cloak: true"
            ]
        );
    }
}

#[test]
fn random_input_on_grids_of_any_size_never_panics_and_replays() {
    let keys = [
        "Tab",
        "Shift+Tab",
        "Up",
        "Down",
        "Left",
        "Right",
        "Enter",
        "Escape",
        "End",
        "PageUp",
        "Backspace",
    ];
    for seed in 0..4 {
        let mut random = seeded(seed);
        recorded(|game| {
            let mut room = uvec2(80, 24);
            for _ in 0..400 {
                let mut place = || {
                    format!(
                        "{} {}",
                        random.random_range(0..=room.x),
                        random.random_range(0..=room.y)
                    )
                };
                let (from, to) = (place(), place());
                match random.random_range(0..20) {
                    0 => {
                        let most =
                            [uvec2(6, 4), uvec2(30, 12), uvec2(100, 30)][random.random_range(0..3)];
                        room = uvec2(
                            random.random_range(0..most.x),
                            random.random_range(0..most.y),
                        );
                        game.world_mut()
                            .resource_mut::<Devices>()
                            .set_room(Some(room));
                    }
                    1 => _ = game.does(&format!("wheel {from} 3")),
                    2 => _ = game.does("type é界1"),
                    3 => _ = game.sends([DeviceEvent::FocusLost]),
                    4..7 => _ = game.does(&format!("drag {from} {to}")),
                    7..12 => _ = game.does(&format!("click {from}")),
                    _ => {
                        game.does(&format!("key {}", keys[random.random_range(0..keys.len())]));
                    }
                }
                game.screen();
                // The recording ends if the pause menu's Quit is hit on.
                if !game.step(1).world().contains_resource::<Recorder>() {
                    break;
                }
            }
        });
    }
}

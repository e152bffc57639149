//! Going back and playing again gives the same game.

use std::fs;
use std::path::Path;
use std::process::Command;

use bevy::prelude::*;
use glyphstage::input::{Devices, Keystroke};
use glyphstage::prelude::*;
use glyphstage::replay::{Playback, PlaybackControls, Recorder, Recording, ReplayError};
use rand::RngExt;

use crate::support::*;

fn open(folder: &str) -> GameSource {
    GameSource::open(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap()
}

fn record(mut game: Harness, script: &str) -> Recording {
    let file = tempfile::NamedTempFile::new().unwrap();
    Recorder::start(game.world_mut(), file.path()).unwrap();
    Recorder::finish(game.play(script).unwrap().world_mut()).unwrap();
    Recording::open(file.path()).unwrap()
}

fn assert_in_sync(source: &GameSource, script: &str) {
    let start = || Harness::new(source, ()).unwrap();
    let (recording, mut game) = (record(start(), script), start());
    let ticks = recording.ticks();
    assert_eq!(
        game.sync_test(recording, 4)
            .map_err(|error| error.to_string()),
        Ok(ticks)
    );
    assert_eq!(faults(game.world()), [""; 0]);
}

#[test]
fn every_tick_of_the_bundled_game_can_be_played_again() {
    assert_in_sync(
        &open("assets"),
        &fs::read_to_string(fixture("../../assets/tests/story.input")).unwrap(),
    );
}

#[test]
fn so_can_menus_widgets_loads_and_undos() {
    let undoing = r#"Scene(actors: [(id: "hero", components: [Character, PauseMenu(saves: true)])], rules: [
        (when: Every(0.1), do: [Checkpoint, Add("laps")]), (when: Every(0.37), do: Undo), (when: Pressed("confirm"), if: Chance(0.2), do: Restart),
    ])"#;
    for source in [
        open("assets"),
        open("examples/gallery"),
        open("tests/fixtures/busy"),
        open("tests/fixtures/arena"),
        GameSource::from_scene(undoing),
    ] {
        for seed in 0..2 {
            assert_in_sync(&source, &restless(seed, 200));
        }
    }
}

#[test]
fn so_can_the_examples() {
    let folder = folder_of(&[("run.input", &restless(3, 80))]);
    for name in [
        "bullets",
        "custom_component",
        "custom_renderer",
        "minimal",
        "picking",
        "platformer",
        "roguelike",
        "two_players",
    ] {
        let example = Path::new(PROGRAM).with_file_name("examples").join(name);
        let run = |arguments: &str| {
            Run::of(
                Command::new(&example)
                    .args(arguments.split(' '))
                    .current_dir(folder.path()),
            )
        };
        assert!(
            example
                .with_extension(std::env::consts::EXE_EXTENSION)
                .exists(),
            "run `cargo build --examples` first"
        );
        run("sim --ticks 400 --input run.input --record run.replay").assert_ends(0, "");
        let result = run("replay run.replay --sync-test 4");
        assert!(
            result.messages.contains("all 400 ticks match"),
            "{name}: {result:#?}"
        );
    }
}

#[test]
fn the_sync_test_finds_state_that_is_not_registered() {
    let count = |mut total: Local<i64>, mut variables: ResMut<Variables>| {
        *total += 1;
        variables.set("total", *total);
    };
    let start =
        || game_with(move |app| _ = app.add_systems(Simulation, count.in_set(Phase::Update)));
    assert!(matches!(
        start().sync_test(record(start(), "wait 9"), 4),
        Err(ReplayError::OutOfSync { tick: 1, .. })
    ));
}

#[derive(Resource, Default)]
struct Sounds(u32);

#[test]
fn a_seek_lands_on_the_same_game_in_silence() {
    let script = fs::read_to_string(fixture("../../assets/tests/story.input")).unwrap();
    let script = script.lines().take(250).collect::<Vec<_>>().join("\n");
    let listen = |app: &mut App| {
        _ = app
            .init_resource::<Sounds>()
            .add_observer(|_: On<Sound>, mut sounds: ResMut<Sounds>| sounds.0 += 1);
    };
    // A seek brings no particles back.
    let screen_of = |game: &mut Harness| {
        game.world_mut().insert_resource(Particles::default());
        game.screen()
    };
    let start = || Harness::new(&open("assets"), listen).unwrap();
    let (recording, mut game) = (record(start(), &script), start());
    let ticks = recording.ticks();
    Playback::start(game.world_mut(), recording).unwrap();
    game.world_mut().resource_mut::<Playback>().allow_seeking();
    let mut random = seeded(1);
    let mut seen = Vec::new();
    for tick in 1..=ticks {
        game.step(1);
        if random.random_ratio(1, 60) {
            seen.insert(
                random.random_range(0..=seen.len()),
                (tick, game.hash(), screen_of(&mut game)),
            );
        }
    }
    let sounds = game.world().resource::<Sounds>().0;
    assert!(sounds > 0 && seen.len() > 20);
    for (tick, hash, screen) in seen {
        Playback::seek(game.world_mut(), tick, 120);
        assert_eq!(
            (
                game.world().resource::<Playback>().position(),
                game.hash(),
                screen_of(&mut game)
            ),
            (tick, hash, screen)
        );
    }
    assert_eq!(game.world().resource::<Sounds>().0, sounds);
}

#[test]
fn a_viewer_pauses_steps_speeds_up_and_seeks() {
    let mut game = empty_game();
    Playback::start(game.world_mut(), record(empty_game(), "wait 1200")).unwrap();
    game.world_mut().init_resource::<PlaybackControls>();
    set_frame_rate(&mut game, 60);
    let mut press = |key| {
        game.world_mut()
            .resource_mut::<Devices>()
            .tap(Keystroke::key(key));
        let before = game.step(8).world().resource::<Playback>().position();
        (
            before,
            game.step(10).world().resource::<Playback>().position() - before,
        )
    };
    assert!((19..=21).contains(&press(KeyCode::ArrowUp).1));
    assert_eq!(press(KeyCode::Space).1, 0);
    let keys = [
        KeyCode::Digit5,
        KeyCode::Period,
        KeyCode::ArrowLeft,
        KeyCode::Comma,
        KeyCode::ArrowRight,
    ];
    assert_eq!(
        keys.map(&mut press),
        [600, 601, 301, 300, 600].map(|tick| (tick, 0))
    );
    assert_on_screen(&mut game, "0:10 ━━");
    assert_on_screen(&mut game, "── 0:20  tick 600");
}

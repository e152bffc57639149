//! Recording, and playing back.

use std::fs;
use std::path::{Path, PathBuf};

use bevy::prelude::*;
use glyphstage::input::{Devices, Keystroke};
use glyphstage::prelude::*;
use glyphstage::replay::{Ending, Playback, Recorder, Recording, ReplayError};
use glyphstage::scene::Game;
use rand::RngExt;
use tempfile::TempDir;

use crate::support::{Run, clock, fixture, program, seeded, set_frame_rate};

const GOLDEN_TICKS: u64 = 600;

fn golden() -> Recording {
    Recording::open(fixture("golden-v5.replay")).unwrap()
}

fn yard() -> GameSource {
    GameSource::open(fixture("yard")).unwrap()
}

fn ready_for(recording: &Recording) -> Harness {
    Harness::new(&recording.prepare(yard()), ()).unwrap()
}

fn scratch_file() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("session.replay");
    (folder, file)
}

fn verify(file: &Path) -> Run {
    Run::of(program("replay --verify --game yard").arg(file))
}

#[test]
fn the_golden_recording_verifies() {
    let result = Run::of(&mut program("replay golden-v5.replay --verify"));
    assert_eq!(
        (result.status, &*result.messages),
        (0, "golden-v5.replay: all 600 ticks match\n"),
        "players' recordings would break too; see docs/reference/replay.md before changing the rules"
    );
}

#[test]
fn the_golden_recording_covers_coins_a_pause_and_a_new_scene() {
    let mut game = ready_for(&golden());
    game.verify(golden()).unwrap();
    assert_eq!(
        (
            game.variable("coins"),
            game.world().resource::<Scenes>().current()
        ),
        (2, Some("pit"))
    );
    assert!(clock(&mut game).steps() < GOLDEN_TICKS);
    assert!(game.position("ball").distance(vec2(-16.0, 3.0)) > 8.0);
}

#[test]
fn it_verifies_at_any_frame_rate_whatever_the_devices_do() {
    for rate in [30, 144] {
        let mut game = ready_for(&golden());
        set_frame_rate(&mut game, rate);
        game.world_mut()
            .resource_mut::<Devices>()
            .tap(Keystroke::key(KeyCode::Escape));
        game.world_mut()
            .resource_mut::<Devices>()
            .set_room(Some(uvec2(20, 10)));
        // `Harness::verify` would choose a frame rate of its own.
        Playback::start(game.world_mut(), golden()).unwrap();
        let mut frames = 0;
        let outcome = loop {
            frames += 1;
            if let Some(outcome) = game.step(1).world().resource::<Playback>().outcome() {
                break outcome;
            }
        };
        assert_eq!(outcome.unwrap(), GOLDEN_TICKS);
        assert!(
            u64::abs_diff(frames, GOLDEN_TICKS * u64::from(rate) / 60) <= 3,
            "{frames}"
        );
    }
}

#[test]
fn it_verifies_on_one_thread_and_on_many() {
    for threads in ["1", "8"] {
        let mut command = std::process::Command::new(std::env::current_exe().unwrap());
        command
            .args(["--exact", "replay::it_verifies_in_a_hosts_app"])
            .env("POOL_THREADS", threads);
        let result = Run::of(&mut command);
        assert!(result.output.contains("1 passed"), "{result:#?}");
    }
}

/// A process has one task pool, so the test above runs this one again in processes of its own.
#[test]
fn it_verifies_in_a_hosts_app() {
    let threads = std::env::var("POOL_THREADS").map_or(2, |count| count.parse().unwrap());
    let pool = TaskPoolPlugin {
        task_pool_options: TaskPoolOptions::with_num_threads(threads),
    };
    let mut app = App::new();
    app.add_plugins((MinimalPlugins.set(pool), TransformPlugin, GlyphstagePlugins))
        .insert_resource(bevy::time::TimeUpdateStrategy::FixedTimesteps(3));
    Game::load(&golden().prepare(yard()), app.world())
        .unwrap()
        .start(app.world_mut());
    Playback::start(app.world_mut(), golden()).unwrap();
    (0..GOLDEN_TICKS).for_each(|_| app.update());
    assert_eq!(
        app.world()
            .resource::<Playback>()
            .outcome()
            .unwrap()
            .unwrap(),
        GOLDEN_TICKS
    );
}

#[test]
fn it_verifies_among_unrelated_entities() {
    let churn = |world: &mut World| {
        let crowd: Vec<_> = world
            .spawn_batch((0..1000).map(|_| Transform::default()))
            .collect();
        for index in 0..1000 {
            world.despawn(crowd[index * 37 % 1000]);
        }
    };
    let plugin = move |app: &mut App| {
        churn(app.world_mut());
        app.add_systems(Update, churn);
    };
    let mut game = Harness::new(&golden().prepare(yard()), plugin).unwrap();
    assert_eq!(game.verify(golden()).unwrap(), GOLDEN_TICKS);
}

#[test]
fn random_sessions_verify_in_every_step_mode() {
    let (_folder, file) = scratch_file();
    for (seed, mode) in (0..).zip([StepMode::Fixed, StepMode::VARIABLE, StepMode::Manual]) {
        let plugin = move |app: &mut App| {
            let gamble = |mut random: ResMut<Random>, mut variables: ResMut<Variables>| {
                variables.add("luck", random.stream("luck").random_range(0..9));
            };
            app.add_systems(Simulation, gamble.in_set(Phase::Update));
            app.world_mut().resource_mut::<Clock>().set_mode(mode);
        };
        let mut game =
            Harness::new(&yard().starting_at("pit").with_seed(seed + 5), plugin).unwrap();
        Recorder::start(game.world_mut(), &file).unwrap();
        let mut random = seeded(seed);
        for _ in 0..300 {
            match random.random_range(0..12) {
                0 => clock(&mut game).pause(),
                1 | 2 => clock(&mut game).resume(),
                3 => set_frame_rate(&mut game, random.random_range(20..240)),
                4 if random.random_ratio(1, 8) => {
                    game.world_mut().resource_mut::<Scenes>().go_to("yard");
                }
                5..8 => clock(&mut game).request_step(),
                _ => _ = game.hold("move", Vec2::from_angle(random.random_range(0.0..6.3))),
            }
            game.step(random.random_range(0..4));
        }
        Recorder::finish(game.world_mut()).unwrap();
        let recording = Recording::open(&file).unwrap();
        let mut again = Harness::new(&recording.prepare(yard()), plugin).unwrap();
        assert_eq!(again.verify(recording).unwrap(), clock(&mut game).tick());
        assert_eq!(again.hash(), game.hash());
    }
}

#[test]
fn a_divergence_is_reported_with_its_first_tick() {
    let mut game = ready_for(&golden());
    let nudge = |clock: Res<Clock>, mut hero: Single<&mut Transform, With<Swept>>| {
        if clock.tick() == 77 {
            hero.translation.x = hero.translation.x.next_up();
        }
    };
    game.app_mut()
        .add_systems(Simulation, nudge.in_set(Phase::Settled));
    assert!(matches!(
        game.verify(golden()),
        Err(ReplayError::Diverged(77))
    ));
}

#[test]
fn a_reload_ends_the_recording_cleanly() {
    let (_folder, file) = scratch_file();
    let mut game = Harness::new(&yard(), ()).unwrap();
    Recorder::start(game.world_mut(), &file).unwrap();
    game.hold("move", Vec2::X).step(70);
    Game::load(&yard(), game.world())
        .unwrap()
        .start(game.world_mut());
    game.step(70);
    assert_eq!(Recording::open(&file).unwrap().ending(), Ending::Clean);
    verify(&file).assert_ends(0, "all 70 ticks match");
}

#[test]
fn a_changed_game_is_played_up_to_the_tick_that_differs_and_can_be_updated() {
    let folder = tempfile::tempdir().unwrap();
    for entry in fs::read_dir(fixture("yard")).unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
    }
    let with_pit = |from, to| {
        let text = fs::read_to_string(fixture("yard/pit.scene.ron")).unwrap();
        fs::write(folder.path().join("pit.scene.ron"), text.replace(from, to)).unwrap();
        Run::of(program("replay golden-v5.replay --verify --game").arg(folder.path()))
    };
    with_pit("\n", "\r\n").assert_ends(0, "ticks match");
    with_pit("speed: 90", "speed: /* brisk */ 90").assert_ends(0, "ticks match");
    with_pit("speed: 90", "speed: 91").assert_ends(1, "diverges from the recording at tick");

    let file = folder.path().join("copy.replay");
    fs::copy(fixture("golden.replay"), &file).unwrap();
    let replay = |flag| Run::of(program(flag).arg(&file).arg("--game").arg(folder.path()));
    replay("replay --update").assert_ends(0, "wrote the hashes of all 600 ticks");
    replay("replay --verify").assert_ends(0, "all 600 ticks match");
}

#[test]
fn a_bad_file_gets_a_message_that_says_why() {
    let (_folder, file) = scratch_file();
    let with = |edit: &dyn Fn(&mut Vec<u8>)| {
        let mut bytes = fs::read(fixture("golden-v5.replay")).unwrap();
        edit(&mut bytes);
        fs::write(&file, bytes).unwrap();
        verify(&file)
    };
    with(&|bytes| bytes[0] = b'#')
        .assert_ends(1, "session.replay: it is not a Glyphstage recording");
    with(&|bytes| bytes[8] = 4).assert_ends(1, "newer format version 4");
    with(&|bytes| bytes.truncate(40)).assert_ends(1, "truncated after tick 0");
    with(&|bytes| bytes.truncate(bytes.len() - 20)).assert_ends(1, "truncated after tick 540");
    with(&|bytes| *bytes.iter_mut().nth_back(20).unwrap() ^= 1)
        .assert_ends(1, "damaged after tick 540");
}

#[test]
fn no_part_of_a_recording_passes_for_the_whole() {
    let (_folder, file) = scratch_file();
    let bytes = fs::read(fixture("golden-v5.replay")).unwrap();
    for length in 0..bytes.len() {
        fs::write(&file, &bytes[..length]).unwrap();
        assert!(!Recording::open(&file).is_ok_and(|recording| recording.ending() == Ending::Clean));
    }
}

#[test]
fn actions_go_by_name_and_a_new_one_is_idle() {
    for file in ["golden.replay", "golden-v5.replay"] {
        let recording = Recording::open(fixture(file)).unwrap();
        let plugin = |app: &mut App| _ = app.add_action("attack", ActionDef::button([]));
        let mut game = Harness::new(&recording.prepare(yard()), plugin).unwrap();
        assert_eq!(game.verify(recording).unwrap(), GOLDEN_TICKS);
        assert_eq!(game.variable("coins"), 2);
    }
}

#[test]
fn sim_takes_a_recordings_input_and_goes_on_past_its_end() {
    let sim = |input| {
        Run::of(&mut program(&format!(
            "sim yard --ticks 700 --input {input}"
        )))
        .json()
    };
    assert_eq!(sim("golden-v5.replay"), sim("golden.input"));
}

#[test]
fn only_a_recording_is_written_over() {
    let folder = crate::support::folder_of(&[("main.scene.ron", "Scene()")]);
    let record =
        |name| Run::of(program("sim yard --ticks 3 --record").arg(folder.path().join(name)));
    record("main.scene.ron").assert_ends(1, "it is not written over");
    assert_eq!(
        fs::read_to_string(folder.path().join("main.scene.ron")).unwrap(),
        "Scene()"
    );
    record("twice.replay").assert_ends(0, "");
    record("twice.replay").assert_ends(0, "");
}

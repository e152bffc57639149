//! What several groups of tests need.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use glyphstage::core::Faults;
use glyphstage::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

pub(crate) const PROGRAM: &str = env!("CARGO_BIN_EXE_glyphstage");

pub(crate) fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/fixtures")
        .join(name)
}

pub(crate) fn at(x: f32, y: f32) -> Transform {
    Transform::from_xyz(x, y, 0.0)
}

pub(crate) fn seeded(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

#[track_caller]
pub(crate) fn assert_near(actual: Vec2, expected: impl Into<Vec2>) {
    let expected = expected.into();
    assert!(
        actual.abs_diff_eq(expected, 0.01),
        "{actual} is not {expected}"
    );
}

/// A game of one empty scene.
pub(crate) fn game_with(plugin: impl Fn(&mut App) + Send + Sync + 'static) -> Harness {
    Harness::new(&GameSource::from_scene("Scene()"), plugin).unwrap()
}

pub(crate) fn empty_game() -> Harness {
    game_with(|_| {})
}

/// A game in memory, from pairs of path and text.
pub(crate) fn source(files: &[(&str, &str)]) -> GameSource {
    GameFiles::from_memory(
        files
            .iter()
            .map(|&(path, text)| (path, text.as_bytes().to_vec())),
    )
    .into()
}

/// A game of these files and, unless they have one, a `game.ron` that leaves everything at its default.
pub(crate) fn with_defaults(files: &[(&str, &str)]) -> GameSource {
    source(&[files, &[("game.ron", "Game()")]].concat())
}

pub(crate) fn game_of(files: &[(&str, &str)]) -> Harness {
    Harness::new(&with_defaults(files), ()).unwrap()
}

/// A folder with these files, for as long as the value lives.
pub(crate) fn folder_of(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

pub(crate) fn png(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::GrayImage::new(width, height)
        .write_to(&mut bytes, image::ImageFormat::Png)
        .unwrap();
    bytes.into_inner()
}

pub(crate) fn go_to(game: &mut Harness, change: impl Into<SceneChange>) -> &mut Harness {
    game.world_mut().resource_mut::<Scenes>().go_to(change);
    game.step(1)
}

pub(crate) fn scene_of(game: &Harness) -> &str {
    game.world().resource::<Scenes>().current().unwrap()
}

pub(crate) fn signal<'a>(game: &'a mut Harness, name: &str) -> &'a mut Harness {
    game.world_mut().trigger(Signal::new(name));
    game.step(1)
}

pub(crate) fn save_and_load(game: &mut Harness) {
    game.world_mut()
        .resource_mut::<Saves>()
        .save(SaveSlot::Quick);
    game.step(1);
    game.world_mut()
        .resource_mut::<Saves>()
        .load(SaveSlot::Quick);
    game.step(1);
}

#[track_caller]
pub(crate) fn variable_of(game: &mut Harness, id: &str, name: &str) -> i64 {
    let actor = game.actor(id);
    actor.get::<ActorVariables>().map_or(0, |it| it.get(name))
}

/// The enabled actors that have a tag, in spawn order.
pub(crate) fn tagged(game: &Harness, tag: &str) -> Vec<Entity> {
    let world = game.world();
    let has_it = |&actor: &Entity| {
        let actor = world.entity(actor);
        !actor.contains::<Disabled>() && actor.get::<Tags>().is_some_and(|it| it.contains(tag))
    };
    world.resource::<Roster>().iter().filter(has_it).collect()
}

pub(crate) fn is_on_screen(game: &mut Harness, text: &str) -> bool {
    game.screen().iter().any(|row| row.contains(text))
}

#[track_caller]
pub(crate) fn assert_on_screen(game: &mut Harness, text: &str) {
    assert!(
        is_on_screen(game, text),
        "no {text:?} in {:#?}",
        game.screen()
    );
}

/// Each problem of a game that must not load, as `line:column cause`.
pub(crate) fn problems(source: &GameSource) -> Vec<String> {
    let report = Harness::new(source, ()).err().expect("the game has faults");
    let describe = |problem: &glyphstage::scene::Problem| {
        let (line, column) = problem.place.unwrap_or_default();
        format!("{line}:{column} {}", problem.message())
    };
    report.problems().iter().map(describe).collect()
}

pub(crate) fn clock(game: &mut Harness) -> Mut<'_, Clock> {
    game.world_mut().resource_mut()
}

/// From now on, `Harness::step` counts frames of this rate rather than ticks.
pub(crate) fn set_frame_rate(game: &mut Harness, frames_per_second: u32) {
    let frame = Duration::from_secs(1) / frames_per_second;
    game.app_mut()
        .insert_resource(TimeUpdateStrategy::ManualDuration(frame));
}

pub(crate) fn faults(world: &World) -> Vec<String> {
    world
        .resource::<Faults>()
        .all()
        .iter()
        .map(ToString::to_string)
        .collect()
}

/// Like [`faults`], for a test that means the game to have some.
pub(crate) fn faults_of(game: &mut Harness) -> Vec<String> {
    game.faults().iter().map(ToString::to_string).collect()
}

/// What a run of the program came to.
#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) status: i32,
    pub(crate) output: String,
    pub(crate) messages: String,
}

impl Run {
    pub(crate) fn of(command: &mut Command) -> Self {
        let result = command.output().unwrap();
        Self {
            status: result.status.code().unwrap(),
            output: String::from_utf8(result.stdout).unwrap(),
            messages: String::from_utf8(result.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub(crate) fn assert_ends(&self, status: i32, message: &str) {
        assert!(
            self.status == status && self.messages.contains(message),
            "{self:#?}"
        );
        assert!(!self.messages.contains("panicked"), "{self:#?}");
    }

    #[track_caller]
    pub(crate) fn json(&self) -> serde_json::Value {
        self.assert_ends(0, "");
        serde_json::from_str(&self.output).unwrap()
    }
}

/// The program, in the fixtures' folder, with no display and no terminal.
pub(crate) fn program(arguments: &str) -> Command {
    let mut command = Command::new(PROGRAM);
    command
        .args(arguments.split_whitespace())
        .current_dir(fixture(""));
    for variable in ["XDG_CONFIG_HOME", "XDG_DATA_HOME"] {
        command.env(variable, env!("CARGO_TARGET_TMPDIR"));
    }
    for variable in ["DISPLAY", "WAYLAND_DISPLAY", "GLYPHSTAGE_RENDERER"] {
        command.env_remove(variable);
    }
    command
}

/// Looks again and again until what it sees is right. The limit only ends a test that has failed.
#[track_caller]
pub(crate) fn wait_until<T: std::fmt::Debug>(
    mut look: impl FnMut() -> T,
    is_right: impl Fn(&T) -> bool,
) -> T {
    let start = Instant::now();
    loop {
        let seen = look();
        if is_right(&seen) {
            return seen;
        }
        assert!(
            start.elapsed() < Duration::from_mins(2),
            "gave up at {seen:#?}"
        );
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A script that walks, presses, clicks and types at random.
pub(crate) fn restless(seed: u64, lines: usize) -> String {
    let mut random = seeded(seed);
    let line = |_| {
        let [x, y] = [(); 2].map(|()| random.random_range(-1..=1));
        match random.random_range(0..12) {
            0..3 => format!("hold move {x} {y} for {}\n", random.random_range(1..20)),
            3..5 => format!("tap navigate {x} {y}\n"),
            5..8 => "tap confirm\n".into(),
            8 => "tap cancel\n".into(),
            9 => "key Tab\n".into(),
            10 => "type 42\n".into(),
            _ => format!(
                "click {} {}\n",
                random.random_range(0..80),
                random.random_range(0..24)
            ),
        }
    };
    (0..lines).map(line).collect()
}

/// Makes the keyboard like that of a terminal which reports no releases, and repeats after 0.5 s.
pub(crate) fn without_key_releases(game: &mut Harness) {
    let mut devices = game
        .world_mut()
        .resource_mut::<glyphstage::input::Devices>();
    devices.set_key_repeat_delay(Some(std::time::Duration::from_millis(560)));
}

/// Holds a key for some ticks, as such a terminal does: for 7 after one report, and longer for repeats.
pub(crate) fn report_key(game: &mut Harness, key: KeyCode, ticks: u64) -> &mut Harness {
    use glyphstage::input::{DeviceEvent, Devices, EditKey, Keystroke};

    let send = |game: &mut Harness, event| game.world_mut().resource_mut::<Devices>().send(event);
    send(game, DeviceEvent::KeyDown(Keystroke::key(key)));
    send(game, DeviceEvent::Edit(EditKey::new(key)));
    send(game.step(ticks), DeviceEvent::KeyUp(Keystroke::key(key)));
    game
}

/// A process that ends with the test.
#[cfg(target_os = "linux")]
pub(crate) struct Owned(pub(crate) std::process::Child);

#[cfg(target_os = "linux")]
impl Drop for Owned {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// The picture that the raster draws now.
pub(crate) fn raster_of(game: &mut Harness) -> image::RgbaImage {
    glyphstage::raster::Raster::default()
        .draw(game.world_mut())
        .to_image()
}

/// The colour that the raster draws at a point of the world.
pub(crate) fn color_at(game: &mut Harness, point: (f32, f32)) -> [u8; 3] {
    let at = game
        .world()
        .resource::<View>()
        .world_to_screen(WorldPoint(point.into()));
    let [red, green, blue, _] = raster_of(game)[(at.x as u32, at.y as u32)].0;
    [red, green, blue]
}

/// Saves a game, and loads that into another version of it.
pub(crate) fn load_into(game: &mut Harness, newer: &GameSource) -> Harness {
    let text = Saves::export(game.world_mut()).unwrap();
    let mut game = Harness::new(newer, ()).unwrap();
    Saves::import(game.world_mut(), text).unwrap();
    Saves::deliver_now(game.world_mut());
    game
}

/// A PNG of a row of tiles of 16×16, each of one colour.
pub(crate) fn swatches(colors: &[[u8; 3]]) -> Vec<u8> {
    let pixels = image::RgbImage::from_fn(16 * colors.len() as u32, 16, |x, _| {
        colors[x as usize / 16].into()
    });
    let mut file = std::io::Cursor::new(Vec::new());
    pixels.write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

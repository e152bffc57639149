//! Leaves a log of a panic, with the recording that led to it.

use std::backtrace::Backtrace;
use std::io;
use std::panic::{self, PanicHookInfo};
use std::path::PathBuf;
use std::sync::Once;
use std::time::SystemTime;
use std::{env, fs};

use bevy::prelude::*;

use super::tell;
use crate::replay::{CrashRecording, FinishedRecording, Recorder};
use crate::scene::Game;

pub(super) fn log_panics(world: &World) {
    let title = world.resource::<Game>().title().to_owned();
    let recording = world
        .get_resource()
        .map(Recorder::for_crash)
        .unwrap_or_default();
    // One panic sets off others as it unwinds through Bevy.
    let (first, print_panic) = (Once::new(), panic::take_hook());
    panic::set_hook(Box::new(move |panic| {
        print_panic(panic);
        first.call_once(|| match write_log(&title, panic, &recording) {
            Ok((log, replay)) => tell(format!(
                "The game has crashed. The crash log is {}\n{replay}",
                log.display()
            )),
            Err(error) => tell(format!(
                "The game has crashed, and no log can be written: {error}"
            )),
        });
    }));
}

/// Gives the log's path, and a sentence about the recording.
fn write_log(
    title: &str,
    panic: &PanicHookInfo,
    recording: &CrashRecording,
) -> io::Result<(PathBuf, String)> {
    let users = dirs::state_dir()
        .or_else(dirs::cache_dir)
        .unwrap_or_else(env::temp_dir);
    let folder = users.join("glyphstage").join("crashes");
    fs::create_dir_all(&folder)?;
    let seconds = SystemTime::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_secs();
    let log = folder.join(format!("crash-{seconds}-{}.log", std::process::id()));
    let replay = match recording.finish() {
        Some(FinishedRecording::File(file)) => Some(std::path::absolute(file)?),
        Some(FinishedRecording::Bytes(bytes)) => {
            let file = log.with_extension("replay");
            fs::write(&file, bytes).ok().map(|()| file)
        }
        None => None,
    };
    let replay = replay.map_or("There is no recording of what led to it.".into(), |file| {
        format!("The recording that led to it is {}", file.display())
    });
    let (version, system, backtrace) = (
        env!("CARGO_PKG_VERSION"),
        env::consts::OS,
        Backtrace::force_capture(),
    );
    fs::write(
        &log,
        format!(
            "{title}, with Glyphstage {version} on {system}\n{panic}\n{replay}\n\n{backtrace}\n"
        ),
    )?;
    Ok((log, replay))
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::process::Command;

    use super::super::arguments::PlayOptions;
    use super::*;
    use crate::Launcher;
    use crate::prelude::*;
    use crate::replay::Recording;

    const IS_GAME: &str = "PLAY_AND_CRASH";

    fn crash_at_the_third_tick(app: &mut App) {
        let check = |clock: Res<Clock>| assert!(clock.tick() < 3, "the floor gave way");
        app.add_systems(Simulation, check.in_set(Phase::Update));
    }

    #[test]
    fn a_panic_leaves_a_log_and_a_recording_that_comes_to_the_same_panic() {
        let source = GameSource::from_scene("Scene()");
        if env::var_os(IS_GAME).is_some() {
            let launcher = Launcher::new(source)
                .with_plugins(crash_at_the_third_tick)
                .with_renderer("headless");
            return drop(launcher.play(None, &PlayOptions::default()));
        }
        let (home, name) = (
            tempfile::tempdir().unwrap(),
            std::thread::current().name().unwrap().to_owned(),
        );
        let mut game = Command::new(env::current_exe().unwrap());
        game.args(["--exact", "--nocapture", &name])
            .env_clear()
            .env(IS_GAME, "1")
            .env("HOME", home.path());
        let messages = String::from_utf8(game.output().unwrap().stderr).unwrap();
        let path_after = |words| {
            messages
                .split(words)
                .nth(1)
                .expect(&messages)
                .lines()
                .next()
                .unwrap()
        };
        assert!(
            fs::read_to_string(path_after("The crash log is "))
                .unwrap()
                .contains("the floor gave way")
        );

        let recording = Recording::open(path_after("The recording that led to it is ")).unwrap();
        let mut again = Harness::new(&recording.prepare(source), crash_at_the_third_tick).unwrap();
        assert!(panic::catch_unwind(panic::AssertUnwindSafe(|| again.verify(recording))).is_err());
    }
}

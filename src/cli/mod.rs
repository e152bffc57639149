//! The command line that the `glyphstage` program and every game share.

mod arguments;
mod folders;
mod new;
mod play;
mod renderer;
mod replay;
mod sim;
mod test;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use bevy::app::Plugins;
use bevy::log::LogPlugin;
use bevy::prelude::*;
use clap::Parser;

use crate::Harness;
use crate::app::base_app;
use crate::core::{Faults, printable};
use crate::replay::{Script, ScriptStart};
use crate::scene::{Game, GameSource, Report};
use arguments::{Arguments, Command};

/// Gives a game the whole command line: `play`, `sim`, `replay`, `check`, `test` and `new`.
///
/// `game` is what they use when given no path, and `plugins` is the game's own Rust, or `()`.
pub fn run<M>(game: impl Into<GameSource>, plugins: impl Plugins<M>) -> ExitCode {
    Launcher::new(game).with_plugins(plugins).run()
}

/// Like [`run`], for a program that also chooses its renderer.
pub struct Launcher {
    app: App,
    game: GameSource,
    renderer: Option<String>,
}

impl Launcher {
    /// A launcher whose commands use `game` when given no path.
    pub fn new(game: impl Into<GameSource>) -> Self {
        Self {
            app: base_app(),
            game: game.into(),
            renderer: None,
        }
    }

    /// Adds the game's own plugins. They may register renderers.
    #[must_use]
    pub fn with_plugins<M>(mut self, plugins: impl Plugins<M>) -> Self {
        self.app.add_plugins(plugins);
        self
    }

    /// Plays in this renderer, whatever `--renderer` and `GLYPHSTAGE_RENDERER` say.
    #[must_use]
    pub fn with_renderer(mut self, id: impl Into<String>) -> Self {
        self.renderer = Some(id.into());
        self
    }

    /// Does what the program's arguments say.
    ///
    /// The status is 0 on success, 1 for a fault in the game's data or a failed verification, and
    /// 2 for wrong usage.
    pub fn run(self) -> ExitCode {
        let Arguments { command, options } = Arguments::parse();
        let outcome = match command.unwrap_or(Command::Play {
            path: None,
            options,
        }) {
            Command::Play { path, options } => self.play(path.as_deref(), &options),
            Command::Sim(options) => self.sim(&options),
            Command::Replay(options) => self.replay(&options),
            Command::Check { path } => self.check(path.as_deref()),
            Command::Test(options) => self.test(&options),
            Command::New { folder } => new::write_game(&folder),
        };
        outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
    }

    fn source(&self, path: Option<&Path>) -> Result<GameSource, Report> {
        path.map_or_else(|| Ok(self.game.clone()), GameSource::open)
    }

    /// Starts a game headless. Its faults are left for [`tell_faults`], which tells them in plain words.
    fn start_headless(mut self, source: &GameSource) -> Result<Harness, Report> {
        if !self.app.is_plugin_added::<LogPlugin>() {
            self.app.add_plugins(LogPlugin {
                filter: "glyphstage_core::faults=off".into(),
                ..default()
            });
        }
        Harness::start(self.app, source)
    }

    fn check(self, path: Option<&Path>) -> Result<(), Failure> {
        let game = Game::load(&self.source(path)?, self.app.world())?;
        tell_warnings(&game);
        let scenes: Vec<_> = game.scene_ids().collect();
        tell(format!(
            "{}: no faults in {}",
            game.title(),
            scenes.join(", ")
        ));
        Ok(())
    }
}

/// Why a command failed.
enum Failure {
    /// The game's files have faults.
    Data(Report),
    Usage(String),
    Other(String),
    /// The failure has been explained already, and this is the exit status.
    Status(u8),
}

impl Failure {
    fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::Other(format!("{}: {cause}", path.display()))
    }

    fn report(self) -> ExitCode {
        match &self {
            Self::Data(report) => tell(report),
            Self::Usage(message) | Self::Other(message) => tell(format!("error: {message}")),
            Self::Status(_) => {}
        }
        ExitCode::from(match self {
            Self::Data(_) | Self::Other(_) => 1,
            Self::Usage(_) => 2,
            Self::Status(status) => status,
        })
    }
}

impl From<Report> for Failure {
    fn from(report: Report) -> Self {
        Self::Data(report)
    }
}

/// Writes a message to standard error, if there is anyone left to read it.
fn tell(message: impl Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&message.to_string()));
}

fn tell_warnings(game: &Game) {
    if !game.warnings().problems().is_empty() {
        tell(game.warnings());
    }
}

/// A game as a script wants it started, but for its save.
fn prepare_for(start: &ScriptStart, source: GameSource) -> GameSource {
    let source = start.seed.into_iter().fold(source, GameSource::with_seed);
    start.scene.iter().fold(source, GameSource::starting_at)
}

/// Tells what has gone wrong in a headless run, and fails if anything has.
fn tell_faults(world: &World, script: Option<&Script>) -> Result<(), Failure> {
    let (faults, failure) = (
        world.resource::<Faults>().all(),
        script.and_then(Script::failure),
    );
    for fault in faults {
        tell(format!("error: {fault}"));
    }
    if let Some(failure) = failure {
        tell(failure);
    }
    if faults.is_empty() && failure.is_none() {
        Ok(())
    } else {
        Err(Failure::Status(1))
    }
}

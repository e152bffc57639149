//! The command line that the `glyphstage` program and every game share.

mod arguments;
mod folders;
mod new;
mod play;
mod renderer;
mod replay;
mod sim;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use bevy::app::Plugins;
use bevy::prelude::*;
use clap::Parser;

use crate::app::base_app;
use crate::core::printable;
use crate::scene::{Game, GameSource, Report};
use arguments::{Arguments, Command};

/// Gives a game the whole command line: `play`, `sim`, `replay`, `check` and `new`.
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
            Command::New { folder } => new::write_game(&folder),
        };
        outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
    }

    fn source(&self, path: Option<&Path>) -> Result<GameSource, Report> {
        path.map_or_else(|| Ok(self.game.clone()), GameSource::open)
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

//! The command line that the `glyphstage` program and every game share.

mod arguments;
mod check;
mod crash;
mod export;
mod folders;
mod gif;
mod new;
mod play;
mod progress;
mod renderer;
mod replay;
mod sim;
mod test;
mod translate;

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::ExitCode;

use bevy::log::LogPlugin;
use bevy::prelude::*;
use clap::Parser;

use crate::core::{Faults, printable};
use crate::replay::{Script, ScriptStart};
use crate::scene::{Game, GameSource, Report};
use crate::{Harness, Launcher};
use arguments::{Arguments, Command};

impl Launcher {
    pub(crate) fn run_command(mut self) -> ExitCode {
        let Arguments { command, options } = Arguments::parse();
        if let Err(failure) = self.take_exported_game() {
            return failure.report();
        }
        let outcome = match command.unwrap_or(Command::Play {
            path: None,
            options,
        }) {
            Command::Play { path, options } => self.play(path.as_deref(), &options),
            Command::Sim(options) => self.sim(&options),
            Command::Replay(options) => self.replay(&options),
            Command::Check { path, json } => self.check(path.as_deref(), json),
            Command::Lsp { .. } => self.serve_editor(),
            Command::Test(options) => self.test(&options),
            Command::Export(options) => self.export(&options),
            Command::Licenses => export::print_licenses(self.game.files()),
            Command::New { folder, template } => new::write_game(&folder, template),
            Command::Translate { path, language } => self.translate(path.as_deref(), language),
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

/// Refuses a file that has something in it, unless that begins as one of its kind does.
fn ensure_replaceable(file: &Path, start: &[u8], kind: &str) -> Result<(), Failure> {
    let mut found = Vec::new();
    if file.is_file() {
        let read =
            File::open(file).and_then(|it| it.take(start.len() as u64).read_to_end(&mut found));
        read.map_err(|error| Failure::in_file(file, error))?;
    }
    if found.is_empty() || found == start {
        return Ok(());
    }
    Err(Failure::in_file(
        file,
        format_args!("it is not {kind}, so it is not written over"),
    ))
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

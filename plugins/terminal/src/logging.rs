//! Sends logs to a file while the game has the screen.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::OnceLock;

use bevy::log::LogPlugin;
use bevy::log::tracing_subscriber::fmt::Layer;
use bevy::prelude::*;

/// The log file and its path, created by the first line that is logged.
static LOG: OnceLock<Option<(PathBuf, File)>> = OnceLock::new();

fn create_log() -> Option<(PathBuf, File)> {
    let folder = dirs::state_dir()
        .or_else(dirs::cache_dir)?
        .join("glyphstage");
    fs::create_dir_all(&folder).ok()?;
    let path = folder.join("terminal.log");
    File::create(&path).ok().map(|file| (path, file))
}

fn writer() -> Box<dyn Write> {
    match LOG.get_or_init(create_log) {
        Some((_, file)) => Box::new(file),
        None => Box::new(io::sink()),
    }
}

/// Sends logs to the file, unless the host has set up logging of its own.
pub(crate) fn redirect_to_file(app: &mut App) {
    if !app.is_plugin_added::<LogPlugin>() {
        app.add_plugins(LogPlugin {
            fmt_layer: |_| {
                Some(Box::new(
                    Layer::default().with_ansi(false).with_writer(writer),
                ))
            },
            ..default()
        });
    }
}

pub(crate) fn print_log_path() {
    if let Some(Some((path, _))) = LOG.get() {
        print_error(format_args!("The log is in {}", path.display()));
    }
}

/// Like `eprintln!`, but does not panic after a hangup, nor hang on a terminal that is blocked.
pub(crate) fn print_error(message: fmt::Arguments) {
    if !crate::session::is_blocked() {
        let _ = writeln!(io::stderr(), "{message}");
    }
}

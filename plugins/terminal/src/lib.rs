//! Plays a game in a terminal.
//!
//! Where the terminal speaks the kitty keyboard protocol, keys have real presses and releases.
//! Elsewhere a release has to be guessed from the silence after a key's last repeat.

mod decode;
mod display;
mod encode;
mod escapes;
mod keyboard;
mod keys;
mod logging;
mod pacing;
mod palette;
mod reader;
mod runner;
mod session;
mod signals;
mod tokens;
#[cfg(windows)]
mod xinput;

use std::io::{IsTerminal, stdin, stdout};

use bevy::prelude::*;
use glyphstage_cells::CellsPlugin;
use glyphstage_core::{RendererApp, RendererError, RequirePlugin, Trace};
use glyphstage_input::ActionsPlugin;

pub use encode::FrameEncoder;
pub use palette::Palette;

/// Registers the renderer `terminal`.
#[derive(Default)]
pub struct TerminalRendererPlugin;

impl Plugin for TerminalRendererPlugin {
    fn build(&self, app: &mut App) {
        if app.is_repeat::<Self>() {
            return;
        }
        app.register_renderer("terminal", install);
    }

    fn is_unique(&self) -> bool {
        false
    }
}

/// Whether standard input and output are a terminal that can show a game.
pub fn has_terminal() -> bool {
    let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    stdin().is_terminal() && stdout().is_terminal() && !is_dumb
}

fn install(app: &mut App) -> Result<(), RendererError> {
    if !has_terminal() {
        return Err(RendererError::CannotStart(
            "the terminal renderer needs a terminal on standard input and output, and not a dumb \
             one; run it in a terminal emulator, or use the `sim` command"
                .into(),
        ));
    }
    Trace::install(app)?;
    logging::redirect_to_file(app);
    #[cfg(windows)]
    app.add_plugins(xinput::plugin);
    app.require_plugin::<CellsPlugin>()
        .require_plugin::<ActionsPlugin>()
        .add_plugins(glyphstage_core::tick_in_first_frame)
        .set_runner(runner::run);
    Ok(())
}

//! Chooses and installs a renderer.

use bevy::log::LogPlugin;
use bevy::prelude::App;

use super::{Failure, Launcher, tell};
use crate::app::keep_to_one_thread;
use crate::core::{Notice, RendererApp, RendererError, RequirePlugin};

fn best_available() -> Option<&'static str> {
    #[cfg(feature = "window-renderer")]
    if crate::window::has_display() {
        return Some("window");
    }
    terminal()
}

fn terminal() -> Option<&'static str> {
    #[cfg(feature = "terminal-renderer")]
    if crate::terminal::has_terminal() {
        return Some("terminal");
    }
    None
}

/// A Windows console reads pads itself, and a window adds Bevy's backend wherever that is built.
#[cfg(any(
    feature = "gamepad",
    all(target_os = "macos", feature = "terminal-renderer")
))]
fn hear_pads(app: &mut App, is_windows_console: bool) {
    if !is_windows_console {
        app.require_plugin::<bevy::gilrs::GilrsPlugin>();
    }
}

#[cfg(not(any(
    feature = "gamepad",
    all(target_os = "macos", feature = "terminal-renderer")
)))]
fn hear_pads(_: &mut App, _: bool) {}

/// The first choice that is made and is not blank.
fn first_choice(choices: [Option<&str>; 3]) -> Option<&str> {
    choices
        .into_iter()
        .flatten()
        .map(str::trim)
        .find(|id| !id.is_empty())
}

impl Launcher {
    /// Installs the renderer that the code, the flag or the environment asks for, or else the best.
    pub(super) fn install_renderer(&mut self, flag: Option<&str>) -> Result<(), Failure> {
        let variable = std::env::var_os("GLYPHSTAGE_RENDERER");
        let variable = variable.as_ref().map(|value| value.to_string_lossy());
        let choice = first_choice([self.renderer.as_deref(), flag, variable.as_deref()]);
        let mut id = choice.or(best_available()).ok_or_else(|| {
            Failure::Other(
                "there is neither a display nor a terminal to play in; to run a game without them, \
                 use `sim`, as in `sim --ticks 60 --screen`"
                    .into(),
            )
        })?;
        keep_to_one_thread(&mut self.app);
        let mut outcome = self.app.install_renderer(id);
        if let (Err(error @ RendererError::Unavailable(_)), None, Some(terminal)) =
            (&outcome, choice, terminal())
        {
            tell(format!("warning: {error}. The game plays in the terminal."));
            self.app.world_mut().trigger(Notice::new(
                "No window",
                "There is no usable GPU, so the game plays here.",
                6.0,
            ));
            id = terminal;
            outcome = self.app.install_renderer(id);
        }
        outcome.map_err(|error| match error {
            RendererError::Unknown { .. } => Failure::Usage(error.to_string()),
            _ => Failure::Other(error.to_string()),
        })?;
        self.app.require_plugin::<LogPlugin>();
        hear_pads(
            &mut self.app,
            cfg!(windows) && id.eq_ignore_ascii_case("terminal"),
        );
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::GameSource;

    #[test]
    fn a_renderer_set_in_code_wins_over_the_flag() {
        let starts = |in_code, flag| {
            let mut launcher =
                Launcher::new(GameSource::from_scene("Scene()")).with_renderer(in_code);
            launcher.install_renderer(Some(flag)).is_ok()
        };
        assert!(starts("headless", "plotter"));
        assert!(!starts("plotter", "headless"));
    }
}

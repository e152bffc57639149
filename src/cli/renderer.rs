//! Chooses and installs a renderer.

use bevy::log::LogPlugin;

use super::{Failure, Launcher};
use crate::app::keep_to_one_thread;
use crate::core::{RendererApp, RendererError, RequirePlugin};

fn best_available() -> Option<&'static str> {
    #[cfg(feature = "window-renderer")]
    if crate::window::has_display() {
        return Some("window");
    }
    #[cfg(feature = "terminal-renderer")]
    if crate::terminal::has_terminal() {
        return Some("terminal");
    }
    None
}

/// The first choice that is made and is not blank.
fn first_choice(choices: [Option<&str>; 4]) -> Option<&str> {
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
        let choices = [
            self.renderer.as_deref(),
            flag,
            variable.as_deref(),
            best_available(),
        ];
        let id = first_choice(choices).ok_or_else(|| {
            Failure::Other(
                "there is neither a display nor a terminal to play in; to run a game without them, \
                 use `sim`, as in `sim --ticks 60 --screen`"
                    .into(),
            )
        })?;
        keep_to_one_thread(&mut self.app);
        self.app.install_renderer(id).map_err(|error| match error {
            RendererError::Unknown { .. } => Failure::Usage(error.to_string()),
            _ => Failure::Other(error.to_string()),
        })?;
        self.app.require_plugin::<LogPlugin>();
        #[cfg(feature = "gamepad")]
        self.app.require_plugin::<bevy::gilrs::GilrsPlugin>();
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

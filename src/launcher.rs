//! Makes a program of a game.

use std::process::ExitCode;

use bevy::app::Plugins;
use bevy::prelude::*;

use crate::app::base_app;
use crate::core::GameFiles;
use crate::scene::{GameSource, HasOwnRust};

/// Gives a game the whole command line: `play`, `sim`, `replay`, `check`, `lsp`, `test`, `export` and `new`.
/// In a browser it plays the game.
///
/// `game` is what they use when given no path, and `plugins` is the game's own Rust, or `()`.
pub fn run<M>(game: impl Into<GameSource>, plugins: impl Plugins<M>) -> ExitCode {
    Launcher::new(game).with_plugins(plugins).run()
}

/// Like [`run`], for a program that also chooses its renderer.
pub struct Launcher {
    pub(crate) app: App,
    pub(crate) game: GameSource,
    pub(crate) renderer: Option<String>,
    /// What the web player is built from, in the kit's own program.
    pub(crate) kit_source: Option<GameFiles>,
    /// Whether `export` wrote this program.
    #[cfg(not(target_arch = "wasm32"))]
    pub(crate) is_exported: bool,
}

impl Launcher {
    /// A launcher whose commands use `game` when given no path.
    pub fn new(game: impl Into<GameSource>) -> Self {
        Self {
            app: base_app(),
            game: game.into(),
            renderer: None,
            kit_source: None,
            #[cfg(not(target_arch = "wasm32"))]
            is_exported: false,
        }
    }

    /// Adds the game's own plugins. They may register renderers.
    #[must_use]
    pub fn with_plugins<M>(mut self, plugins: impl Plugins<M>) -> Self {
        self.app.add_plugins(plugins).init_resource::<HasOwnRust>();
        self
    }

    /// Plays in this renderer, whatever `--renderer` and `GLYPHSTAGE_RENDERER` say.
    #[must_use]
    pub fn with_renderer(mut self, id: impl Into<String>) -> Self {
        self.renderer = Some(id.into());
        self
    }

    /// Marks the kit's own program, which carries the source that its web player is built from.
    #[doc(hidden)]
    #[must_use]
    pub fn with_kit_source(mut self, files: GameFiles) -> Self {
        self.kit_source = Some(files);
        self
    }

    /// Does what the program's arguments say.
    ///
    /// The status is 0 on success, 1 for a fault in the game's data or a failed verification, and
    /// 2 for wrong usage.
    pub fn run(self) -> ExitCode {
        #[cfg(target_arch = "wasm32")]
        return self.play_in_page();
        #[cfg(not(target_arch = "wasm32"))]
        self.run_command()
    }
}

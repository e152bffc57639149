//! A language server for a game's RON files.
//!
//! It knows no component or word by name. Each answer comes from reading the game with the plugins of
//! an app, so a game's own program serves its own.

mod completion;
mod diagnostics;
mod hover;
mod names;
mod project;
mod reference;
mod rename;
mod server;
mod text;

pub use lsp_server::Connection;
pub use reference::Reference;
pub use server::{serve, serve_stdio};

//! From text to a game: syntax, values, layout, diagnostics, files, and what a game adds to them.

mod diagnostics;
mod edits;
mod extending;
mod files;
mod layout;
mod values;

//! A game's files.

#[cfg(feature = "fs")]
pub(crate) mod disk;
mod error;
mod game_files;
mod source;
mod text;

#[cfg(feature = "fs")]
pub use disk::read_text;
pub use error::{FileError, MAX_FILE_BYTES};
pub use game_files::GameFiles;
pub use text::{decode_text, escape_markup, printable};

//! A game's files as one, which an exported program or page carries.

use serde::{Deserialize, Serialize};

use crate::core::GameFiles;
use crate::scene::GameSource;

/// Only the program that it was written with reads it, so it has no version.
#[derive(Serialize, Deserialize)]
pub(crate) struct Bundle {
    /// Whether it is the program's own game, and so starts as the program's code says.
    pub(crate) is_own: bool,
    pub(crate) files: Vec<(String, Vec<u8>)>,
}

impl Bundle {
    pub(crate) fn read(bytes: &[u8]) -> Result<Self, &'static str> {
        postcard::from_bytes(bytes).map_err(|_| "the game's data is damaged; get the game again")
    }

    /// The game, in a program whose own is `own`.
    pub(crate) fn into_source(self, own: GameSource) -> GameSource {
        let files = GameFiles::from_memory(self.files);
        if self.is_own {
            own.with_files(files)
        } else {
            files.into()
        }
    }
}

//! Why a file cannot be read.

use std::io;

use thiserror::Error;

/// The size of the largest file that the kit reads: 32 MiB.
pub const MAX_FILE_BYTES: u64 = 32 << 20;

/// Why a file could not be read.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum FileError {
    /// There is no such file.
    #[error("there is no such file")]
    Missing,
    /// The path is not of the form that works on every system.
    #[error("a path must be relative, and stay inside the game's folder")]
    BadPath,
    /// The path goes through a symbolic link to somewhere outside the game.
    #[error("a link leads it out of the game's folder, and files must stay inside; copy it in")]
    LinkedOutside,
    /// The path has a backslash, which only Windows reads as a folder's end.
    #[error("a path must use `/`, since `\\` works only on Windows")]
    Backslash,
    /// The path differs from the file's in letter case, which only some systems forgive.
    #[error("the letter case differs from the file's, which is `{0}`")]
    Case(String),
    /// The path names a folder, a device or a pipe.
    #[error("it is not a plain file")]
    NotAFile,
    /// The file is larger than [`MAX_FILE_BYTES`].
    #[error("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    /// The file is not text in a known encoding.
    #[error("line {line} is not valid UTF-8; save the file as UTF-8")]
    Encoding {
        /// The first line that is not.
        line: usize,
    },
    /// The system refused.
    #[error(transparent)]
    Io(io::Error),
}

impl From<io::Error> for FileError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::Missing,
            _ => Self::Io(error),
        }
    }
}

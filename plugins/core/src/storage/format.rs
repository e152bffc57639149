//! How a stored file is versioned.

use thiserror::Error;

use crate::FileError;

/// Why a stored file cannot be used. Such a file must not be written over.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum FormatError {
    /// The file cannot be read.
    #[error(transparent)]
    File(#[from] FileError),
    /// The text is not in the format. This says where and why.
    #[error("{0}")]
    Damaged(String),
    /// A later release wrote the file.
    #[error("it has format version {found}, and this program reads up to {known}")]
    Newer {
        /// The file's version.
        found: u32,
        /// The latest version that this program reads.
        known: u32,
    },
}

/// The contents of a stored file that says which version of its format it has.
///
/// Every older version stays readable, and a newer one is refused before the rest is looked at.
pub trait FileFormat: Sized {
    /// The version that [`Self::encode`] writes.
    const VERSION: u32;

    /// Finds the version in a text of any release, later ones too.
    fn version_of(text: &str) -> Result<u32, FormatError>;

    /// Reads a text whose `version` is at most [`Self::VERSION`].
    fn decode_version(text: &str, version: u32) -> Result<Self, FormatError>;

    /// The text to store.
    fn encode(&self) -> String;

    /// Reads a text of this version or an older one.
    fn decode(text: &str) -> Result<Self, FormatError> {
        let (found, known) = (Self::version_of(text)?, Self::VERSION);
        if found > known {
            return Err(FormatError::Newer { found, known });
        }
        Self::decode_version(text, found)
    }
}

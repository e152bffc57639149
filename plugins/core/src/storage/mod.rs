//! Where a player's saves, bindings and settings are kept.

#[cfg(feature = "fs")]
mod folder;
mod format;
mod traits;

#[cfg(feature = "fs")]
pub use folder::FolderStorage;
pub use format::{FileFormat, FormatError};
pub use traits::{MemoryStorage, Storage, StoredFile};

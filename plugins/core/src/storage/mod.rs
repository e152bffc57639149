//! Where a player's saves, bindings and settings are kept.

#[cfg(all(feature = "fs", not(target_arch = "wasm32")))]
mod folder;
mod format;
mod traits;

#[cfg(all(feature = "fs", not(target_arch = "wasm32")))]
pub use folder::FolderStorage;
pub use format::{FileFormat, FormatError};
pub use traits::{MemoryStorage, Storage, StoredFile};

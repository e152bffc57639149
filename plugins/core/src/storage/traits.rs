//! The storage trait, and storage in memory.

use std::collections::BTreeMap;
use std::fmt::{self, Debug};
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::format::{FileFormat, FormatError};
use crate::FileError;

/// A flat set of named text files that belongs to one game. Implement it to keep them elsewhere.
pub trait Storage: Debug + Send + Sync + 'static {
    /// The text of a file, or [`FileError::Missing`].
    fn read(&self, name: &str) -> Result<String, FileError>;

    /// Replaces a file. A failure or a kill at any point must leave the old text.
    fn write(&self, name: &str, text: &str) -> io::Result<()>;

    /// At least the first `length` bytes of a file, and whether that is all of it.
    fn read_start(&self, name: &str, _length: usize) -> Result<(String, bool), FileError> {
        Ok((self.read(name)?, true))
    }

    /// Gives a file a name that no other has, whatever it holds.
    fn rename(&self, name: &str, new_name: &str) -> io::Result<()>;

    /// The name of each file, with a number that changes when the file does.
    fn list(&self) -> BTreeMap<String, u64>;

    /// How to name a file in a message.
    fn display(&self, name: &str) -> String {
        name.to_owned()
    }
}

/// Files that last until the program ends. Clones share them.
#[derive(Clone, Debug, Default)]
pub struct MemoryStorage(Arc<Mutex<BTreeMap<String, String>>>);

impl MemoryStorage {
    fn files(&self) -> MutexGuard<'_, BTreeMap<String, String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Storage for MemoryStorage {
    fn read(&self, name: &str) -> Result<String, FileError> {
        self.files().get(name).cloned().ok_or(FileError::Missing)
    }

    fn write(&self, name: &str, text: &str) -> io::Result<()> {
        self.files().insert(name.to_owned(), text.to_owned());
        Ok(())
    }

    fn rename(&self, name: &str, new_name: &str) -> io::Result<()> {
        let mut files = self.files();
        let text = files.remove(name).ok_or(io::ErrorKind::NotFound)?;
        files.insert(new_name.to_owned(), text);
        Ok(())
    }

    fn list(&self) -> BTreeMap<String, u64> {
        let revision = |(name, text): (&String, &String)| (name.clone(), xxh3_64(text.as_bytes()));
        self.files().iter().map(revision).collect()
    }
}

/// One file in a [`Storage`]. It displays as a message should name it.
#[derive(Clone, Debug, Reflect)]
#[reflect(opaque)]
pub struct StoredFile {
    storage: Arc<dyn Storage>,
    name: String,
}

impl StoredFile {
    /// The file of this name, which need not exist yet.
    pub fn new(storage: impl Storage, name: impl Into<String>) -> Self {
        Self {
            storage: Arc::new(storage),
            name: name.into(),
        }
    }

    /// Reads the file in any version of its format. Gives `None` if there is no such file.
    pub fn load<F: FileFormat>(&self) -> Result<Option<F>, FormatError> {
        match self.storage.read(&self.name) {
            Err(FileError::Missing) => Ok(None),
            text => F::decode(&text?).map(Some),
        }
    }

    /// Replaces the file with `contents`, in the current version of the format.
    pub fn save(&self, contents: &impl FileFormat) -> io::Result<()> {
        self.storage.write(&self.name, &contents.encode())
    }
}

impl fmt::Display for StoredFile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.storage.display(&self.name))
    }
}

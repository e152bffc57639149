//! Where a game's files are: in memory, or with the feature `fs` in a folder.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::path::Path;
use std::sync::Arc;

use super::error::FileError;

/// What a name in a folder stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    not(feature = "fs"),
    expect(dead_code, reason = "only a disk has links")
)]
pub(super) enum Entry {
    File,
    Folder,
    /// A link to a folder of the same game, whose files have a path without the link too.
    InnerLink,
    /// A link to a folder outside the game.
    OuterLink,
}

/// Paths are relative, with forward slashes, and have been checked. The top folder is `""`.
pub(super) trait Source: Debug + Send + Sync {
    /// What is directly in a folder. One that cannot be listed is empty.
    fn entries(&self, folder: &str) -> BTreeMap<String, Entry>;

    fn read(&self, path: &str) -> Result<Vec<u8>, FileError>;

    /// The top folder on disk, as it was given.
    fn root(&self) -> Option<&Path> {
        None
    }
}

pub(super) struct Memory(pub(super) BTreeMap<String, Cow<'static, [u8]>>);

impl Debug for Memory {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_list().entries(self.0.keys()).finish()
    }
}

impl Source for Memory {
    fn entries(&self, folder: &str) -> BTreeMap<String, Entry> {
        let prefix = join(folder, "");
        let below = self.0.range(prefix.clone()..);
        below
            .map_while(|(path, _)| path.strip_prefix(&prefix))
            .map(|rest| match rest.split_once('/') {
                Some((name, _)) => (name.to_owned(), Entry::Folder),
                None => (rest.to_owned(), Entry::File),
            })
            .collect()
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, FileError> {
        Ok(self.0.get(path).ok_or(FileError::Missing)?.to_vec())
    }
}

/// Another source, with other contents for some of its files.
#[derive(Debug)]
pub(super) struct Overlay {
    pub(super) base: Arc<dyn Source>,
    pub(super) changed: Memory,
}

impl Source for Overlay {
    fn entries(&self, folder: &str) -> BTreeMap<String, Entry> {
        let mut entries = self.changed.entries(folder);
        entries.extend(self.base.entries(folder));
        entries
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, FileError> {
        self.changed.read(path).or_else(|_| self.base.read(path))
    }

    fn root(&self) -> Option<&Path> {
        self.base.root()
    }
}

pub(super) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        name.to_owned()
    } else {
        format!("{folder}/{name}")
    }
}

//! Reads each of a game's files once, and remembers which the game is made of.

use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy::prelude::*;

use super::error::FileError;
use super::source::{Entry, Memory, Overlay, Source, join};
use super::text::decode_text;

const MAX_FOLDER_DEPTH: usize = 16;
/// A link may lead to a whole disk, so the search for misplaced game files behind links is cut short.
const MAX_OUTER_FOLDERS: usize = 1024;
/// A folder that has one of these is another game, or a build's output.
const FOREIGN_MARKERS: [&str; 2] = ["game.ron", "CACHEDIR.TAG"];

/// The files of a game, named by relative paths with forward slashes.
///
/// Each file is read once and then kept, so a game that has loaded does not depend on its disk.
/// Clones share what has been read, and [`Self::reopened`] starts afresh.
#[derive(Resource, Clone, Debug, Reflect)]
#[reflect(opaque, Resource)]
pub struct GameFiles {
    source: Arc<dyn Source>,
    cache: Arc<Mutex<Cache>>,
}

#[derive(Clone, Default)]
struct Cache {
    /// `None` for a file that was asked for and could not be read.
    files: BTreeMap<String, Option<Arc<[u8]>>>,
    folders: BTreeMap<String, Arc<Listing>>,
    searches: BTreeMap<Search, Vec<String>>,
    decoded: BTreeMap<TypeId, BTreeMap<String, Arc<Mutex<dyn Any + Send>>>>,
}

impl std::fmt::Debug for Cache {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_list().entries(self.files.keys()).finish()
    }
}

struct Listing {
    entries: BTreeMap<String, Entry>,
    by_lowercase: BTreeMap<String, String>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Search {
    /// In lower case.
    suffix: String,
    /// The one folder to look in. With none, the whole game is searched.
    folder: Option<String>,
}

impl Default for GameFiles {
    fn default() -> Self {
        Self::new(Memory(BTreeMap::new()))
    }
}

impl GameFiles {
    fn new(source: impl Source + 'static) -> Self {
        Self {
            source: Arc::new(source),
            cache: default(),
        }
    }

    /// Files in memory, from pairs of path and contents. Of two with one path, the first counts.
    pub fn from_memory<P: Into<String>, C: Into<Cow<'static, [u8]>>>(
        files: impl IntoIterator<Item = (P, C)>,
    ) -> Self {
        let mut by_path = BTreeMap::new();
        for (path, bytes) in files {
            by_path.entry(path.into()).or_insert_with(|| bytes.into());
        }
        Self::new(Memory(by_path))
    }

    /// The files in and below a folder on disk.
    #[cfg(feature = "fs")]
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self::new(super::disk::Folder(folder.into()))
    }

    /// The same files as they are now, with nothing read yet.
    #[must_use]
    pub fn reopened(&self) -> Self {
        Self {
            source: self.source.clone(),
            cache: default(),
        }
    }

    /// The same files with other texts for some, such as an editor's that are not saved yet. What has been
    /// read and decoded of the rest is not done again.
    #[must_use]
    pub fn with_texts(&self, texts: impl IntoIterator<Item = (String, String)>) -> Self {
        let (mut cache, mut changed) = (self.cache().clone(), BTreeMap::new());
        for (path, text) in texts {
            if cache.files.remove(&path).flatten().is_none() {
                cache.folders.clear();
            }
            for of_type in cache.decoded.values_mut() {
                of_type.remove(&path);
            }
            changed.insert(path, text.into_bytes().into());
        }
        Self {
            source: Arc::new(Overlay {
                base: self.source.clone(),
                changed: Memory(changed),
            }),
            cache: Arc::new(cache.into()),
        }
    }

    /// The folder on disk, unless the files are in memory.
    pub fn folder(&self) -> Option<&Path> {
        self.source.root()
    }

    /// Whether a file of this name makes the folder that holds it no part of a game above it.
    pub fn marks_a_foreign_folder(name: &str) -> bool {
        FOREIGN_MARKERS.contains(&name)
    }

    /// The bytes of one file.
    pub fn read(&self, path: &str) -> Result<Arc<[u8]>, FileError> {
        if let Some(Some(bytes)) = self.cache().files.get(path) {
            return Ok(bytes.clone());
        }
        if path.contains('\\') {
            return Err(FileError::Backslash);
        }
        if path.contains([':', '\0']) || path.split('/').any(|part| matches!(part, "" | "..")) {
            return Err(FileError::BadPath);
        }
        let spelling = self.spelling(path);
        let bytes = if spelling == path {
            self.source.read(path).map(Arc::from)
        } else {
            Err(FileError::Case(spelling))
        };
        let kept = bytes.as_ref().ok().cloned();
        self.cache().files.insert(path.to_owned(), kept);
        bytes
    }

    /// One file as text; see [`decode_text`].
    pub fn read_text(&self, path: &str) -> Result<String, FileError> {
        decode_text(&self.read(path)?)
    }

    /// What `decode` makes of a file, such as an image's pixels. It runs once for each path and type.
    pub fn decoded<T: Clone + Send + 'static>(&self, path: &str, decode: impl FnOnce() -> T) -> T {
        let known = |cache: &Cache| {
            cache
                .decoded
                .get(&TypeId::of::<T>())?
                .get(path)?
                .lock()
                .ok()?
                .downcast_ref()
                .cloned()
        };
        if let Some(value) = known(&self.cache()) {
            return value;
        }
        let value = decode();
        let mut cache = self.cache();
        let of_type = cache.decoded.entry(TypeId::of::<T>()).or_default();
        of_type.insert(path.to_owned(), Arc::new(Mutex::new(value.clone())));
        value
    }

    /// The paths that have been asked for, whether or not they could be read.
    pub fn paths_in_use(&self) -> Vec<String> {
        self.cache().files.keys().cloned().collect()
    }

    /// The sorted paths that end in `suffix`, in any letter case.
    ///
    /// Hidden files and folders are left out. So is a folder with a `game.ron` of its own, and one
    /// with a `CACHEDIR.TAG`, such as Cargo's `target`.
    pub fn list(&self, suffix: &str) -> Vec<String> {
        self.search(Search {
            suffix: suffix.to_lowercase(),
            folder: None,
        })
    }

    /// Like [`Self::list`], but only what is directly in one folder. The top one is `""`.
    pub fn list_in(&self, folder: &str, suffix: &str) -> Vec<String> {
        self.search(Search {
            suffix: suffix.to_lowercase(),
            folder: Some(folder.to_owned()),
        })
    }

    /// Whether `newer` would give another answer to anything that these files have been asked.
    pub fn differ_from(&self, newer: &Self) -> bool {
        let (files, searches) = {
            let cache = self.cache();
            (cache.files.clone(), cache.searches.clone())
        };
        let mut searches = searches.into_iter();
        searches.any(|(search, found)| newer.search(search) != found)
            || (files.into_iter()).any(|(path, bytes)| newer.read(&path).ok() != bytes)
    }

    /// The folders on disk in which a change could make these files [differ](Self::differ_from).
    pub fn folders_in_use(&self) -> BTreeSet<PathBuf> {
        let Some(root) = self.folder() else {
            return BTreeSet::new();
        };
        let cache = self.cache();
        let listed = cache.folders.keys().map(|folder| root.join(folder));
        // A file that is a link changes in the folder that it leads to.
        let holders = cache.files.keys().filter_map(|path| {
            let resolved = root.join(path).canonicalize().ok()?;
            resolved.parent().map(Path::to_path_buf)
        });
        let folders = listed.filter_map(|folder| folder.canonicalize().ok());
        folders.chain(holders).collect()
    }

    /// How to name one of the files in a message.
    pub fn display(&self, path: &str) -> String {
        match self.folder() {
            Some(folder) if folder != Path::new(".") => {
                let path = folder.join(path);
                let here = std::env::current_dir().ok();
                let nearer = here.and_then(|here| path.strip_prefix(here).ok());
                nearer.unwrap_or(&path).display().to_string()
            }
            _ => path.to_owned(),
        }
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn listing(&self, folder: &str) -> Arc<Listing> {
        let list = || {
            let entries = self.source.entries(folder);
            let names = entries.keys().rev();
            let by_lowercase = names.map(|name| (name.to_lowercase(), name.clone()));
            Arc::new(Listing {
                by_lowercase: by_lowercase.collect(),
                entries,
            })
        };
        let mut cache = self.cache();
        let listing = cache.folders.entry(folder.to_owned()).or_insert_with(list);
        listing.clone()
    }

    /// `path` in the letter case that its folders and its file have.
    fn spelling(&self, path: &str) -> String {
        path.split('/').fold(String::new(), |folder, part| {
            let listing = self.listing(&folder);
            match listing.by_lowercase.get(&part.to_lowercase()) {
                Some(name) if !listing.entries.contains_key(part) => join(&folder, name),
                _ => join(&folder, part),
            }
        })
    }

    fn search(&self, search: Search) -> Vec<String> {
        let mut found = self.walk(search.folder.as_deref());
        found.retain(|path| path.to_lowercase().ends_with(&search.suffix));
        found.sort();
        self.cache().searches.insert(search, found.clone());
        found
    }

    /// The visible files in one folder, or else in the whole game.
    ///
    /// Files behind a link to the outside are listed too, so that reading them refuses them by name.
    fn walk(&self, only: Option<&str>) -> Vec<String> {
        let mut files = Vec::new();
        let mut outer_folders = 0;
        let mut folders = VecDeque::from([(only.unwrap_or_default().to_owned(), 0, false)]);
        while let Some((folder, depth, is_outside)) = folders.pop_front() {
            outer_folders += usize::from(is_outside);
            if is_outside && outer_folders > MAX_OUTER_FOLDERS {
                continue;
            }
            let listing = self.listing(&folder);
            let has = |name: &&str| listing.entries.contains_key(*name);
            if depth > 0 && FOREIGN_MARKERS.iter().any(has) {
                continue;
            }
            let descends = only.is_none() && depth + 1 < MAX_FOLDER_DEPTH;
            for (name, &entry) in &listing.entries {
                match entry {
                    _ if name.starts_with('.') => {}
                    Entry::File => files.push(join(&folder, name)),
                    Entry::Folder | Entry::OuterLink if descends => {
                        let is_outside = is_outside || entry == Entry::OuterLink;
                        folders.push_back((join(&folder, name), depth + 1, is_outside));
                    }
                    _ => {}
                }
            }
        }
        files
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files(pairs: &[(&str, &str)]) -> GameFiles {
        GameFiles::from_memory(pairs.iter().map(|&(path, text)| (path, Vec::from(text))))
    }

    #[test]
    fn hidden_files_other_games_and_build_output_are_not_listed() {
        let paths = [
            "game.ron",
            "a.RON",
            "deep/b.ron",
            ".git/c.ron",
            "demo/game.ron",
            "demo/deep/d.ron",
            "target/CACHEDIR.TAG",
            "target/e.ron",
        ];
        let files = files(&paths.map(|path| (path, "")));
        assert_eq!(files.list(".ron"), ["a.RON", "deep/b.ron", "game.ron"]);
        assert_eq!(files.list_in("deep", ".ron"), ["deep/b.ron"]);
    }

    #[test]
    fn only_what_was_asked_for_makes_a_difference() {
        let old = files(&[("a.ron", "1"), ("notes.txt", "1")]);
        old.list(".ron");
        old.read("a.ron").unwrap();
        old.read("art.png").unwrap_err();
        for (newer, differs) in [
            (&[("a.ron", "1"), ("notes.txt", "2")][..], false),
            (&[("a.ron", "2")], true),
            (&[("a.ron", "1"), ("b.ron", "")], true),
            (&[("a.ron", "1"), ("art.png", "")], true),
        ] {
            assert_eq!(old.differ_from(&files(newer)), differs, "{newer:?}");
        }
    }
}

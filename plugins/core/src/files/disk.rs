//! Files on a disk.

use std::collections::BTreeMap;
use std::fs::{DirEntry, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::error::{FileError, MAX_FILE_BYTES};
use super::source::{Entry, Source};
use super::text::decode_text;

/// Reads a text file of up to [`MAX_FILE_BYTES`]; see [`decode_text`].
pub fn read_text(path: &Path) -> Result<String, FileError> {
    decode_text(&read_bounded(path)?)
}

fn read_bounded(path: &Path) -> Result<Vec<u8>, FileError> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(MAX_FILE_BYTES + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(FileError::TooLarge);
    }
    Ok(bytes)
}

/// Refuses all but plain files, since opening a pipe would wait for ever.
pub(crate) fn read_plain_file(path: &Path) -> Result<Vec<u8>, FileError> {
    if !path.metadata()?.is_file() {
        return Err(FileError::NotAFile);
    }
    read_bounded(path)
}

#[derive(Debug)]
pub(super) struct Folder(pub(super) PathBuf);

impl Folder {
    /// Where a path leads, unless a link takes it out of the folder.
    fn resolve(&self, path: &Path) -> Result<PathBuf, FileError> {
        let resolved = path.canonicalize()?;
        if !resolved.starts_with(self.0.canonicalize()?) {
            return Err(FileError::LinkedOutside);
        }
        Ok(resolved)
    }

    fn classify(&self, entry: &DirEntry) -> Option<(String, Entry)> {
        let (file_type, path) = (entry.file_type().ok()?, entry.path());
        let kind = if file_type.is_dir() {
            Entry::Folder
        } else if !(file_type.is_symlink() && path.is_dir()) {
            Entry::File
        } else if self.resolve(&path).is_ok() {
            Entry::InnerLink
        } else {
            Entry::OuterLink
        };
        Some((entry.file_name().to_string_lossy().into_owned(), kind))
    }
}

impl Source for Folder {
    fn entries(&self, folder: &str) -> BTreeMap<String, Entry> {
        let entries = self.0.join(folder).read_dir().into_iter().flatten();
        entries
            .filter_map(|entry| self.classify(&entry.ok()?))
            .collect()
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, FileError> {
        read_plain_file(&self.resolve(&self.0.join(path))?)
    }

    fn root(&self) -> Option<&Path> {
        Some(&self.0)
    }
}

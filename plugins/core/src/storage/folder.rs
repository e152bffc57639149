//! Storage in a folder on disk.

use std::collections::BTreeMap;
use std::fs::{self, DirEntry, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use super::traits::{Storage, StoredFile};
use crate::files::disk::read_plain_file;
use crate::{FileError, decode_text};

/// Files in a folder, which is made when the first one is written.
#[derive(Clone, Debug)]
pub struct FolderStorage(pub PathBuf);

impl Storage for FolderStorage {
    fn read(&self, name: &str) -> Result<String, FileError> {
        match read_plain_file(&self.0.join(name)) {
            Err(FileError::Io(error)) if error.kind() == io::ErrorKind::NotADirectory => {
                Err(FileError::Missing)
            }
            bytes => decode_text(&bytes?),
        }
    }

    fn write(&self, name: &str, text: &str) -> io::Result<()> {
        fs::create_dir_all(&self.0)?;
        let mut file = AtomicWriteFile::open(self.0.join(name))?;
        // The lock tells another copy of the game that this temporary file is in use.
        let _ = file.as_file().try_lock();
        file.write_all(text.as_bytes())?;
        file.commit()
    }

    fn read_start(&self, name: &str, length: usize) -> Result<(String, bool), FileError> {
        let path = self.0.join(name);
        if !path
            .metadata()
            .is_ok_and(|file| file.is_file() && file.len() > length as u64)
        {
            return Ok((self.read(name)?, true));
        }
        let mut bytes = Vec::new();
        File::open(path)?
            .take(length as u64)
            .read_to_end(&mut bytes)?;
        // The cut can fall inside a character.
        let whole = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        Ok((decode_text(whole.as_bytes())?, false))
    }

    fn rename(&self, name: &str, new_name: &str) -> io::Result<()> {
        fs::rename(self.0.join(name), self.0.join(new_name))
    }

    fn list(&self) -> BTreeMap<String, u64> {
        let describe = |entry: DirEntry| {
            let metadata = entry.path().metadata().ok()?;
            let stamp = (metadata.len(), metadata.modified().ok());
            let revision = BuildHasherDefault::<DefaultHasher>::default().hash_one(stamp);
            Some((entry.file_name().into_string().ok()?, revision))
        };
        let entries = self.0.read_dir().into_iter().flatten().flatten();
        entries
            .filter(|entry| !clear_if_abandoned(entry))
            .filter_map(describe)
            .collect()
    }

    fn display(&self, name: &str) -> String {
        self.0.join(name).display().to_string()
    }
}

/// Removes what a write that was killed has left, such as `.quick.save.a1B2c3`, and says if it has.
fn clear_if_abandoned(entry: &DirEntry) -> bool {
    let name = entry.file_name();
    let parts = name
        .to_str()
        .and_then(|name| name.strip_prefix('.')?.rsplit_once('.'));
    let is_temporary = parts.is_some_and(|(file, suffix)| {
        let is_stored = file
            .rsplit_once('.')
            .is_some_and(|(_, kind)| ["json", "ron", "save"].contains(&kind));
        is_stored && suffix.len() == 6 && suffix.bytes().all(|byte| byte.is_ascii_alphanumeric())
    });
    is_temporary
        && entry.file_type().is_ok_and(|kind| kind.is_file())
        && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok())
        && fs::remove_file(entry.path()).is_ok()
}

impl From<&Path> for StoredFile {
    fn from(path: &Path) -> Self {
        let folder = path.parent().unwrap_or(Path::new(""));
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Self::new(FolderStorage(folder.into()), name)
    }
}

impl From<&PathBuf> for StoredFile {
    fn from(path: &PathBuf) -> Self {
        path.as_path().into()
    }
}

impl From<PathBuf> for StoredFile {
    fn from(path: PathBuf) -> Self {
        path.as_path().into()
    }
}

//! Storage in a folder on disk.

use std::collections::BTreeMap;
use std::fs::{self, DirEntry};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Write};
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
        file.write_all(text.as_bytes())?;
        file.commit()
    }

    fn list(&self) -> BTreeMap<String, u64> {
        let describe = |entry: DirEntry| {
            let metadata = entry.path().metadata().ok()?;
            let stamp = (metadata.len(), metadata.modified().ok());
            let revision = BuildHasherDefault::<DefaultHasher>::default().hash_one(stamp);
            Some((entry.file_name().into_string().ok()?, revision))
        };
        let entries = self.0.read_dir().into_iter().flatten().flatten();
        entries.filter_map(describe).collect()
    }

    fn display(&self, name: &str) -> String {
        self.0.join(name).display().to_string()
    }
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

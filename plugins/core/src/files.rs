//! Where a game's files come from.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use bevy::prelude::*;
use thiserror::Error;
use walkdir::WalkDir;

/// The largest file the kit reads: 32 MiB.
#[doc(hidden)]
pub const MAX_FILE_BYTES: u64 = 32 << 20;

const MAX_FOLDER_DEPTH: usize = 16;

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
    /// The path has a backslash, which only Windows reads as a folder's end.
    #[error("a path must use `/`, since `\\` works only on Windows")]
    Backslash,
    /// The path differs from the file's in letter case, which only some systems forgive.
    #[error("the letter case differs from the file's, which is `{0}`")]
    Case(String),
    /// It is a folder, a device or a pipe.
    #[error("it is not a plain file")]
    NotAFile,
    /// It is larger than [`MAX_FILE_BYTES`].
    #[error("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    /// It is not text in a known encoding.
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

/// The files of a game, named by relative paths with forward slashes.
#[derive(Resource, Clone, Debug)]
#[non_exhaustive]
pub enum GameFiles {
    /// A folder on disk.
    Folder(PathBuf),
    /// Paths with their contents, for a game compiled into its program.
    Memory(Vec<(String, Cow<'static, [u8]>)>),
}

impl Default for GameFiles {
    fn default() -> Self {
        Self::Memory(Vec::new())
    }
}

impl GameFiles {
    /// Files in memory, from pairs of path and contents.
    pub fn from_memory<P: Into<String>, C: Into<Cow<'static, [u8]>>>(
        files: impl IntoIterator<Item = (P, C)>,
    ) -> Self {
        let files = files.into_iter();
        Self::Memory(
            files
                .map(|(path, bytes)| (path.into(), bytes.into()))
                .collect(),
        )
    }

    /// The bytes of one file.
    pub fn read(&self, path: &str) -> Result<Cow<'_, [u8]>, FileError> {
        if path.contains('\\') {
            return Err(FileError::Backslash);
        }
        if path.contains([':', '\0']) || path.split('/').any(|part| matches!(part, "" | "..")) {
            return Err(FileError::BadPath);
        }
        match self {
            Self::Folder(folder) => {
                ensure_case(path, spelling_in(folder, path))?;
                let path = folder.join(path).canonicalize()?;
                if !path.starts_with(folder.canonicalize()?) {
                    return Err(FileError::BadPath);
                }
                // Opening a pipe would wait for ever.
                if !path.metadata()?.is_file() {
                    return Err(FileError::NotAFile);
                }
                read_bounded(&path).map(Cow::Owned)
            }
            Self::Memory(files) => {
                let spelling = spelling_among(files.iter().map(|(name, _)| name.clone()), path);
                ensure_case(path, spelling)?;
                let file = files.iter().find(|(name, _)| name == path);
                Ok(Cow::Borrowed(&file.ok_or(FileError::Missing)?.1))
            }
        }
    }

    /// One file as text; see [`read_text`].
    #[doc(hidden)]
    pub fn read_text(&self, path: &str) -> Result<String, FileError> {
        decode(&self.read(path)?)
    }

    /// The sorted paths that end in `suffix`, in any case, leaving out hidden files and folders.
    pub fn list(&self, suffix: &str) -> Vec<String> {
        let mut paths: Vec<String> = match self {
            Self::Folder(folder) => WalkDir::new(folder)
                .min_depth(1)
                .max_depth(MAX_FOLDER_DEPTH)
                .into_iter()
                .filter_entry(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
                .filter_map(|entry| {
                    let entry = entry.ok()?;
                    let parts = entry.path().strip_prefix(folder).ok()?.iter();
                    Some(
                        parts
                            .map(|part| part.to_string_lossy())
                            .collect::<Vec<_>>()
                            .join("/"),
                    )
                })
                .collect(),
            Self::Memory(files) => files.iter().map(|(path, _)| path.clone()).collect(),
        };
        paths.retain(|path| path.to_lowercase().ends_with(&suffix.to_lowercase()));
        paths.sort();
        paths
    }

    /// How to name one of the files in a message.
    pub fn display(&self, path: &str) -> String {
        match self {
            Self::Folder(folder) if folder != Path::new(".") => {
                let (path, here) = (folder.join(path), std::env::current_dir());
                let nearer = here.ok().and_then(|here| path.strip_prefix(here).ok());
                nearer.unwrap_or(&path).display().to_string()
            }
            _ => path.to_owned(),
        }
    }
}

/// `wanted` as one of `names` spells it, or else as it is.
fn spelling_among(names: impl Iterator<Item = String>, wanted: &str) -> String {
    let lowercase = wanted.to_lowercase();
    let alike = names.filter(|name| name.to_lowercase() == lowercase);
    let nearest = alike.min_by_key(|name| (name != wanted, name.clone()));
    nearest.unwrap_or_else(|| wanted.to_owned())
}

fn spelling_in(folder: &Path, path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/') {
        let entries = folder
            .join(parts.join("/"))
            .read_dir()
            .into_iter()
            .flatten();
        let names = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
        parts.push(spelling_among(names, part));
    }
    parts.join("/")
}

fn ensure_case(path: &str, spelling: String) -> Result<(), FileError> {
    if spelling == path {
        Ok(())
    } else {
        Err(FileError::Case(spelling))
    }
}

/// Writes a file, and any folders above it. A failure or a kill at any point leaves the old file.
#[doc(hidden)]
pub fn write_atomically(path: &Path, contents: &str) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder)?;
    }
    let mut file = AtomicWriteFile::open(path)?;
    file.write_all(contents.as_bytes())?;
    file.commit()
}

/// Reads a text file: UTF-8, or whatever its byte-order mark says, with every line ending as LF.
pub fn read_text(path: &Path) -> Result<String, FileError> {
    decode(&read_bounded(path)?)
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

fn decode(bytes: &[u8]) -> Result<String, FileError> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        let clean_lines = text.lines().take_while(|line| !line.contains('\u{FFFD}'));
        return Err(FileError::Encoding {
            line: clean_lines.count() + 1,
        });
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// `text` with each control character other than a line feed replaced, so that it is safe to print.
#[doc(hidden)]
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{FFFD}")
}

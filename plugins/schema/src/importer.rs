//! What an importer of another program's files is given.

use std::collections::BTreeMap;

use crate::definition::SceneDef;
use crate::reader::Reader;
use crate::syntax::{FileId, SyntaxNode};

/// The files that an importer reads. A suffix by itself converts to one.
#[derive(Clone)]
pub struct FileFormat {
    /// How their names end, in lower case.
    pub suffixes: Vec<String>,
    /// The fields that a scene may write beside `file` and `level`.
    pub options: &'static [&'static str],
    /// The names of a file's levels, if it holds several. Each that no scene names becomes a scene.
    pub levels: fn(&mut Reader, &str, FileId) -> Vec<String>,
}

impl From<&str> for FileFormat {
    fn from(suffix: &str) -> Self {
        Self {
            suffixes: vec![suffix.to_lowercase()],
            options: &[],
            levels: |_, _, _| Vec::new(),
        }
    }
}

/// What [`add_importer`](crate::SchemaApp::add_importer) has registered.
#[non_exhaustive]
pub struct Importer {
    /// The files that it reads.
    pub format: FileFormat,
    /// Adds a file to [`Reader::scene`].
    pub read: Box<dyn Fn(&mut Reader, &Import) + Send + Sync>,
}

/// A file that an importer is to add to [`Reader::scene`].
pub struct Import<'a> {
    /// The file's path in the game.
    pub path: &'a str,
    /// The file's text, in the game's sources.
    pub file: FileId,
    /// Whether the file is being played by itself, and not named by a scene.
    pub is_whole_scene: bool,
    /// What the scene has written, unless that is only the path.
    pub options: Option<&'a SyntaxNode>,
    /// Which of its [levels](FileFormat::levels) to add, by its index.
    pub level: usize,
    /// The IDs of the scenes that show each of those.
    pub scenes: &'a BTreeMap<usize, Vec<String>>,
    /// For a level that no scene names, the scenes that name another, each with its options.
    pub siblings: &'a [(&'a SceneDef, Option<&'a SyntaxNode>)],
}

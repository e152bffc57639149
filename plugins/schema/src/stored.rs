//! Reads the RON files that the kit stores for a player, such as bindings and settings.

use glyphstage_core::FormatError;
use serde::de::DeserializeOwned;

use crate::de::from_node;
use crate::diagnostics::Source;
use crate::syntax::{FileId, Span, SyntaxNode, parse};

/// A stored RON file with a `version` at its top level. Its errors give the line and the column.
pub struct StoredRon {
    source: Source,
    root: SyntaxNode,
}

impl StoredRon {
    /// Parses the file's text.
    pub fn parse(text: &str) -> Result<Self, FormatError> {
        let parsed = parse(FileId::default(), text);
        let file = Self {
            source: Source::new("", text),
            root: parsed.root,
        };
        match parsed.errors.first() {
            Some(error) => Err(file.damaged(error.span, &error.cause)),
            None => Ok(file),
        }
    }

    /// The version of its format, whatever else it holds.
    pub fn version(&self) -> Result<u32, FormatError> {
        let version = self.root.get("version");
        self.read(version.ok_or_else(|| self.damaged(self.root.span, "it needs its `version`"))?)
    }

    /// All that it holds.
    pub fn value<T: DeserializeOwned>(&self) -> Result<T, FormatError> {
        self.read(&self.root)
    }

    fn read<T: DeserializeOwned>(&self, node: &SyntaxNode) -> Result<T, FormatError> {
        from_node(node).map_err(|error| self.damaged(error.span, error.message))
    }

    fn damaged(&self, at: Span, cause: impl std::fmt::Display) -> FormatError {
        let (line, column) = self.source.locate(at.range()).start;
        FormatError::Damaged(format!("line {line}, column {column}: {cause}"))
    }
}

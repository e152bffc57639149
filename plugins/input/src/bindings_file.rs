//! Keeping a player's bindings between runs.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use bevy::prelude::*;
use glyphstage_core::{FileError, read_text, write_atomically};
use serde::{Deserialize, Serialize};
use thiserror::Error;

use crate::Bindings;
use crate::definition::Lanes;

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Bindings", deny_unknown_fields)]
struct Stored {
    version: u32,
    actions: BTreeMap<String, Lanes>,
}

/// All that can be read of a file from any release.
#[derive(Deserialize)]
#[serde(rename = "Bindings")]
struct Versioned {
    version: u32,
}

/// Why stored bindings could not be loaded. The live bindings are unchanged.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum BindingsError {
    /// The file cannot be read.
    #[error(transparent)]
    File(#[from] FileError),
    /// The text is not a set of bindings.
    #[error("line {line}, column {column}: {cause}")]
    Syntax {
        /// The line, from 1.
        line: usize,
        /// The column, from 1.
        column: usize,
        /// What is wrong there.
        cause: String,
    },
    /// A later release wrote it.
    #[error("it has format version {0}, and this program reads up to {FORMAT_VERSION}")]
    Newer(u32),
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, BindingsError> {
    ron::from_str(text).map_err(|error| BindingsError::Syntax {
        line: error.span.start.line,
        column: error.span.start.col,
        cause: error.code.to_string(),
    })
}

impl Bindings {
    /// The bindings in their stored form, which is RON.
    #[expect(clippy::missing_panics_doc, reason = "controls are plain data")]
    pub fn export(&self) -> String {
        let mut actions = self.foreign.clone();
        actions.extend(
            self.all()
                .map(|(name, bound)| (name.to_owned(), bound.live.clone())),
        );
        let stored = Stored {
            version: FORMAT_VERSION,
            actions,
        };
        let layout = ron::ser::PrettyConfig::new().compact_arrays(true);
        ron::ser::to_string_pretty(&stored, layout).expect("bindings serialise") + "\n"
    }

    /// Takes on what [`Self::export`] gave, even for an earlier version of the game.
    ///
    /// An action that the text lacks gets those of its default controls that the player has not
    /// given to something else. An action that the text leaves unbound stays unbound.
    pub fn import(&mut self, text: &str) -> Result<(), BindingsError> {
        let Versioned { version } = parse(text)?;
        if version > FORMAT_VERSION {
            return Err(BindingsError::Newer(version));
        }
        let mut stored = parse::<Stored>(text)?.actions;
        let mut new_actions = Vec::new();
        for (name, bound) in &mut self.actions {
            bound.live.values_mut().for_each(Vec::clear);
            match stored.remove(name) {
                Some(lanes) if lanes.keys().all(|lane| bound.live.contains_key(lane)) => {
                    bound.live.extend(lanes);
                }
                // An action that has become another kind is as good as new.
                _ => new_actions.push((name.clone(), bound.definition.lanes.clone())),
            }
        }
        // Among themselves, new actions share whatever the game meant them to share.
        for (name, lanes) in &mut new_actions {
            for (&lane, controls) in lanes {
                controls.retain(|&control| self.conflicts(name, lane, control).is_empty());
            }
        }
        for (name, lanes) in new_actions {
            self.actions
                .entry(name)
                .and_modify(|bound| bound.live = lanes);
        }
        self.foreign = stored;
        Ok(())
    }

    /// Imports a file, and never writes to it. A file that does not exist changes nothing.
    pub fn load(&mut self, path: &Path) -> Result<(), BindingsError> {
        match read_text(path) {
            Err(FileError::Missing) => Ok(()),
            text => self.import(&text?),
        }
    }

    /// Exports to a file atomically: a failure at any point leaves the file as it was.
    pub fn save(&self, path: &Path) -> io::Result<()> {
        write_atomically(path, &self.export())
    }
}

/// While this resource exists, every rebinding is saved to its path.
#[derive(Resource, Clone, Debug)]
pub struct BindingsFile(pub PathBuf);

pub(crate) fn save_changes(file: Option<Res<BindingsFile>>, mut bindings: ResMut<Bindings>) {
    if let Some(BindingsFile(path)) = file.as_deref()
        && bindings.unsaved
    {
        bindings.unsaved = false;
        if let Err(error) = bindings.save(path) {
            error!("{}: cannot save the bindings: {error}", path.display());
        }
    }
}

//! Keeping a player's bindings between runs.

use std::collections::BTreeMap;
use std::io;

use bevy::prelude::*;
use glyphstage_core::{FileFormat, FormatError, StoredFile};
use glyphstage_schema::StoredRon;
use serde::{Deserialize, Serialize};

use crate::Bindings;
use crate::definition::Lanes;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Bindings")]
struct Contents {
    version: u32,
    actions: BTreeMap<String, Lanes>,
}

impl FileFormat for Contents {
    const VERSION: u32 = 1;

    fn version_of(text: &str) -> Result<u32, FormatError> {
        StoredRon::parse(text)?.version()
    }

    fn decode_version(text: &str, _: u32) -> Result<Self, FormatError> {
        StoredRon::parse(text)?.value()
    }

    fn encode(&self) -> String {
        let layout = ron::ser::PrettyConfig::new().compact_arrays(true);
        ron::ser::to_string_pretty(self, layout).expect("bindings are plain data") + "\n"
    }
}

impl Bindings {
    /// The bindings in their stored form, which is RON.
    pub fn export(&self) -> String {
        self.contents().encode()
    }

    fn contents(&self) -> Contents {
        let mut actions = self.foreign.clone();
        actions.extend(
            self.all()
                .map(|(name, bound)| (name.to_owned(), bound.live.clone())),
        );
        Contents {
            version: Contents::VERSION,
            actions,
        }
    }

    /// Takes on what [`Self::export`] gave, even for an earlier version of the game.
    ///
    /// An action that the text lacks gets those of its default controls that the player has not
    /// given to something else. An action that the text leaves unbound stays unbound.
    pub fn import(&mut self, text: &str) -> Result<(), FormatError> {
        self.take_on(Contents::decode(text)?);
        Ok(())
    }

    fn take_on(&mut self, contents: Contents) {
        let mut stored = contents.actions;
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
    }

    /// Imports a file, and never writes to it. A file that does not exist changes nothing.
    pub fn load(&mut self, file: impl Into<StoredFile>) -> Result<(), FormatError> {
        if let Some(contents) = file.into().load()? {
            self.take_on(contents);
        }
        Ok(())
    }

    /// Exports to a file. A failure at any point leaves the file as it was.
    pub fn save(&self, file: impl Into<StoredFile>) -> io::Result<()> {
        file.into().save(&self.contents())
    }
}

/// While this resource exists, every rebinding is saved to its file.
#[derive(Resource, Clone, Debug, Reflect)]
#[reflect(Resource)]
pub struct BindingsFile(pub StoredFile);

pub(crate) fn save_changes(file: Option<Res<BindingsFile>>, mut bindings: ResMut<Bindings>) {
    if let Some(BindingsFile(file)) = file.as_deref()
        && bindings.unsaved
    {
        bindings.unsaved = false;
        if let Err(error) = bindings.save(file.clone()) {
            error!("{file}: cannot save the bindings: {error}");
        }
    }
}

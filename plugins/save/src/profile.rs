//! Keeps the [`Profile`]'s variables from one run to the next.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_core::{
    FileError, FileFormat, FormatError, Notice, Profile, Resimulating, Storage, Value, Variables,
};
use glyphstage_scene::Game;
use glyphstage_schema::SymbolKind;
use serde::{Deserialize, Serialize};

use crate::Saves;
use crate::store::put_aside;

const NAME: &str = "profile.json";
/// A score that rises on every tick is written this many ticks apart, and when the game ends.
const TICKS_BETWEEN_WRITES: u32 = 60;

#[derive(Default, Serialize, Deserialize)]
struct Contents {
    version: u32,
    variables: BTreeMap<String, Value>,
    /// What each record began as, by which an update's fields are told from play's.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    first_records: BTreeMap<String, Value>,
}

impl FileFormat for Contents {
    const VERSION: u32 = 1;

    fn version_of(text: &str) -> Result<u32, FormatError> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let file: Versioned =
            serde_json::from_str(text).map_err(|error| FormatError::Damaged(error.to_string()))?;
        Ok(file.version)
    }

    fn decode_version(text: &str, _: u32) -> Result<Self, FormatError> {
        serde_json::from_str(text).map_err(|error| FormatError::Damaged(error.to_string()))
    }

    fn encode(&self) -> String {
        let mut file = serde_json::json!(self);
        file["version"] = Self::VERSION.into();
        format!("{file:#}\n")
    }
}

pub(crate) struct ProfileFile {
    storage: Arc<dyn Storage>,
    /// The values that the game was last seen to have. It is not known until the file has been read.
    seen: Option<Variables>,
    first_records: Variables,
    unwritten: BTreeMap<String, Value>,
    ticks_to_wait: u32,
}

impl ProfileFile {
    pub(crate) fn new(storage: Arc<dyn Storage>) -> Self {
        Self {
            storage,
            seen: None,
            first_records: default(),
            unwritten: BTreeMap::new(),
            ticks_to_wait: 0,
        }
    }

    /// A damaged file is put aside, and counts as none.
    fn contents(&self) -> Result<Contents, String> {
        let contents = match self.storage.read(NAME) {
            Err(FileError::Missing) => Ok(default()),
            text => text
                .map_err(FormatError::from)
                .and_then(|text| Contents::decode(&text)),
        };
        let blame =
            |cause: &dyn std::fmt::Display| format!("{}: {cause}", self.storage.display(NAME));
        contents.or_else(|error| match error {
            FormatError::Newer { .. } | FormatError::File(FileError::Io(_)) => Err(blame(&error)),
            _ => {
                warn!("{}; it has been put aside", blame(&error));
                put_aside(&*self.storage, NAME)
                    .map(|()| default())
                    .map_err(|error| blame(&error))
            }
        })
    }

    /// The stored value of each of the game's profile variables that has one.
    pub(crate) fn read(&mut self, world: &World) -> Variables {
        let (profile, mut values) = (world.resource::<Profile>(), Variables::default());
        let Some(game) = world.get_resource::<Game>().filter(|_| !profile.is_empty()) else {
            return values;
        };
        let contents = self.contents().inspect_err(|error| warn!("{error}"));
        let stored = self.with_unwritten(contents.unwrap_or_default());
        let mut first = Variables::default();
        for (old, value) in &stored.variables {
            let name = game.current_name(SymbolKind::Variable, old).unwrap_or(old);
            if profile.contains(name) && (name == old || !stored.variables.contains_key(name)) {
                values.set_value(name, value.clone());
                if let Some(record) = stored.first_records.get(old) {
                    first.set_value(name, record.clone());
                }
            }
        }
        values.rebase(&first, profile);
        self.first_records = profile.records();
        let mut seen = profile.0.clone();
        seen.overlay(&values);
        self.seen = Some(seen);
        values
    }

    fn with_unwritten(&self, mut contents: Contents) -> Contents {
        for (name, value) in &self.unwritten {
            contents.variables.insert(name.clone(), value.clone());
            contents.first_records.remove(name);
            if self.first_records.contains(name) {
                let first = self.first_records.value(name).clone();
                contents.first_records.insert(name.clone(), first);
            }
        }
        contents
    }

    /// Only what this copy of the game has changed is written, so another's values stay.
    pub(crate) fn flush(&mut self) -> Result<(), String> {
        if self.unwritten.is_empty() {
            return Ok(());
        }
        let contents = self.with_unwritten(self.contents()?);
        let written = self.storage.write(NAME, &contents.encode());
        written.map_err(|error| format!("{}: {error}", self.storage.display(NAME)))?;
        self.unwritten.clear();
        Ok(())
    }
}

impl Drop for ProfileFile {
    fn drop(&mut self) {
        if let Err(error) = self.flush() {
            error!("cannot save the profile: {error}");
        }
    }
}

pub(crate) fn write_changes(
    variables: Res<Variables>,
    mut saves: ResMut<Saves>,
    resimulating: Option<Res<Resimulating>>,
    exits: Res<Messages<AppExit>>,
    mut has_failed: Local<bool>,
    mut commands: Commands,
) {
    let Some(store) = saves
        .bypass_change_detection()
        .store
        .as_mut()
        .filter(|_| resimulating.is_none())
    else {
        return;
    };
    let file = &mut store.profile;
    let Some(seen) = &mut file.seen else { return };
    let changed = seen
        .values()
        .map(|(name, old)| (name, old, variables.value(name)))
        .filter(|(_, old, new)| old != new);
    let changed: Vec<_> = changed
        .map(|(name, _, new)| (name.to_owned(), new.clone()))
        .collect();
    for (name, value) in changed {
        seen.set_value(&name, value.clone());
        file.unwritten.insert(name, value);
    }
    file.ticks_to_wait = file.ticks_to_wait.saturating_sub(1);
    if !file.unwritten.is_empty() && (file.ticks_to_wait == 0 || !exits.is_empty()) {
        file.ticks_to_wait = TICKS_BETWEEN_WRITES;
        let outcome = file.flush();
        if let (false, Err(error)) = (
            std::mem::replace(&mut *has_failed, outcome.is_err()),
            outcome,
        ) {
            commands.trigger(Notice::new("Cannot save", error, 6.0));
        }
    }
}

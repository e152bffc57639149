//! The slots of a storage.

use std::collections::BTreeMap;
use std::sync::Arc;

use glyphstage_core::{FileError, MemoryStorage, Storage};

use crate::file::SaveFile;
use crate::slot::{SaveInfo, SaveSlot, SaveStatus};

pub(crate) struct Store {
    storage: Arc<dyn Storage>,
    /// What each file held when it had this revision, so that only a changed file is read again.
    known: BTreeMap<SaveSlot, (u64, SaveInfo)>,
}

impl Default for Store {
    fn default() -> Self {
        Self::new(MemoryStorage::default())
    }
}

fn file_name(slot: SaveSlot) -> String {
    match slot {
        SaveSlot::Numbered(number) => format!("slot-{number}.save"),
        SaveSlot::Auto => "auto.save".into(),
        SaveSlot::Quick | SaveSlot::Latest => "quick.save".into(),
    }
}

fn slot_of(name: &str) -> Option<SaveSlot> {
    let number = name
        .strip_prefix("slot-")
        .and_then(|rest| rest.strip_suffix(".save")?.parse().ok());
    let mut slots = [SaveSlot::Auto, SaveSlot::Quick]
        .into_iter()
        .chain(number.map(SaveSlot::Numbered));
    slots.find(|&slot| file_name(slot) == name)
}

impl Store {
    pub(crate) fn new(storage: impl Storage) -> Self {
        Self {
            storage: Arc::new(storage),
            known: BTreeMap::new(),
        }
    }

    /// How to name a slot's file in a message.
    pub(crate) fn display(&self, slot: SaveSlot) -> String {
        self.storage.display(&file_name(slot))
    }

    pub(crate) fn read(&self, slot: SaveSlot) -> Result<String, FileError> {
        self.storage.read(&file_name(slot))
    }

    pub(crate) fn write(&mut self, slot: SaveSlot, text: &str) -> std::io::Result<()> {
        self.known.remove(&slot);
        self.storage.write(&file_name(slot), text)
    }

    /// What a slot holds right now, for a game of this version. An empty one gives `None`.
    pub(crate) fn inspect(&self, slot: SaveSlot, version: usize) -> Option<SaveInfo> {
        let file = match self.read(slot) {
            Err(FileError::Missing) => return None,
            Err(_) => Err(SaveStatus::Damaged),
            Ok(text) => SaveFile::open(&text, version),
        };
        let status = file.as_ref().err().copied().unwrap_or(SaveStatus::Usable);
        let header = file.map(|file| file.header).unwrap_or_default();
        Some(SaveInfo {
            slot,
            status,
            scene: header.scene,
            played: header.played,
            sequence: header.sequence,
        })
    }

    /// The slots that are not empty, in order.
    pub(crate) fn list(&mut self, version: usize) -> Vec<SaveInfo> {
        let mut known = std::mem::take(&mut self.known);
        for (name, revision) in self.storage.list() {
            // Some file systems open a name in any letter case.
            let Some(slot) = slot_of(&name.to_ascii_lowercase()) else {
                continue;
            };
            let unchanged = known
                .remove(&slot)
                .filter(|(seen, info)| *seen == revision && info.status == SaveStatus::Usable);
            if let Some(info) = unchanged
                .map(|(_, info)| info)
                .or_else(|| self.inspect(slot, version))
            {
                self.known.insert(slot, (revision, info));
            }
        }
        self.known.values().map(|(_, info)| info.clone()).collect()
    }
}

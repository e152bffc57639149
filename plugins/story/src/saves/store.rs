//! Where saves are kept.

use std::collections::BTreeMap;
use std::path::PathBuf;

use glyphstage_core::{FileError, read_text, write_atomically};

use super::{SaveInfo, SaveSlot, SaveStatus, file};

pub(super) enum Store {
    Memory(BTreeMap<SaveSlot, String>),
    Folder(PathBuf),
    /// A recording is playing.
    Recorded,
}

impl Default for Store {
    fn default() -> Self {
        Self::Memory(BTreeMap::new())
    }
}

fn file_name(slot: SaveSlot) -> String {
    match slot {
        SaveSlot::Numbered(number) => format!("slot-{number}.save"),
        SaveSlot::Auto => "auto.save".into(),
        SaveSlot::Quick | SaveSlot::Latest => "quick.save".into(),
    }
}

impl Store {
    /// How to name a slot in a message.
    pub(super) fn name(&self, slot: SaveSlot) -> String {
        match self {
            Self::Folder(folder) => folder.join(file_name(slot)).display().to_string(),
            _ => slot.to_string(),
        }
    }

    pub(super) fn read(&self, slot: SaveSlot) -> Result<String, FileError> {
        match self {
            Self::Memory(saves) => saves.get(&slot).cloned().ok_or(FileError::Missing),
            Self::Folder(folder) => match folder.join(file_name(slot)) {
                path if path.is_file() => read_text(&path),
                path if path.exists() => Err(FileError::NotAFile),
                _ => Err(FileError::Missing),
            },
            Self::Recorded => Err(FileError::Missing),
        }
    }

    pub(super) fn write(&mut self, slot: SaveSlot, text: String) -> std::io::Result<()> {
        match self {
            Self::Memory(saves) => _ = saves.insert(slot, text),
            Self::Folder(folder) => write_atomically(&folder.join(file_name(slot)), &text)?,
            Self::Recorded => {}
        }
        Ok(())
    }

    pub(super) fn list(&self, version: usize) -> Vec<SaveInfo> {
        let slots = (0..=u8::MAX)
            .map(SaveSlot::Numbered)
            .chain([SaveSlot::Quick, SaveSlot::Auto]);
        let describe = |slot| {
            let opened = match self.read(slot) {
                Err(FileError::Missing) => return None,
                Err(_) => Err(SaveStatus::Damaged),
                Ok(text) => file::open(&text, version).map(|(header, _)| header),
            };
            let status = opened.as_ref().err().copied().unwrap_or(SaveStatus::Usable);
            let file::Header {
                scene,
                played,
                sequence,
                ..
            } = opened.unwrap_or_default();
            Some(SaveInfo {
                slot,
                status,
                scene,
                played,
                sequence,
            })
        };
        slots.filter_map(describe).collect()
    }
}

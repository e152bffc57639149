//! The slots of a storage.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_core::{FileError, Storage};

use crate::file::{Header, SaveFile};
use crate::profile::ProfileFile;
use crate::slot::{SaveInfo, SaveSlot, SaveStatus};

/// How many autosaves of one playthrough are kept.
const AUTOSAVES: usize = 3;
/// Listing reads this much of each file, which has its first line.
const PREVIEW_BYTES: usize = 16 << 10;

/// What a file held when it had this revision, so that only a changed one is read again.
struct Seen {
    revision: u64,
    header: Result<Header, SaveStatus>,
    /// Whether all of it has been read, and its checksum with that.
    is_checked: bool,
}

/// A save, and the name of its file.
pub(crate) struct Listed {
    pub(crate) name: String,
    pub(crate) info: SaveInfo,
    playthrough: u64,
}

pub(crate) struct Store {
    pub(crate) storage: Arc<dyn Storage>,
    pub(crate) profile: ProfileFile,
    seen: BTreeMap<String, Seen>,
}

fn autosave_name(number: usize) -> String {
    if number == 1 {
        "auto.save".into()
    } else {
        format!("auto-{number}.save")
    }
}

/// Any autosave's file gives `Auto`. Some file systems open a name in any letter case.
fn slot_of(name: &str) -> Option<SaveSlot> {
    let name = name.to_ascii_lowercase();
    let stem = name.strip_suffix(".save")?;
    let number = |digits: &str| {
        digits
            .parse::<u16>()
            .ok()
            .filter(|number| number.to_string() == digits)
    };
    match stem.split_once('-').unwrap_or((stem, "1")) {
        ("quick", _) if stem == "quick" => Some(SaveSlot::Quick),
        ("auto", digits) => number(digits).map(|_| SaveSlot::Auto),
        ("slot", digits) if stem != "slot" => {
            number(digits)?.try_into().ok().map(SaveSlot::Numbered)
        }
        _ => None,
    }
}

fn is_auto(listed: &Listed) -> bool {
    matches!(listed.info.slot, SaveSlot::Auto | SaveSlot::OlderAuto(_))
}

/// Renames a damaged file so that nothing reads it or writes over it.
pub(crate) fn put_aside(storage: &dyn Storage, name: &str) -> io::Result<()> {
    let taken = storage.list();
    let free = (1..=taken.len() + 1)
        .map(|number| format!("{name}.damaged-{number}"))
        .find(|name| !taken.contains_key(name));
    storage.rename(name, &free.unwrap_or_default())
}

impl Store {
    pub(crate) fn new(storage: impl Storage) -> Self {
        let storage: Arc<dyn Storage> = Arc::new(storage);
        Self {
            profile: ProfileFile::new(storage.clone()),
            storage,
            seen: BTreeMap::new(),
        }
    }

    /// Reads a whole file, and notes what it turns out to be.
    pub(crate) fn check(&mut self, name: &str) -> Result<String, FileError> {
        let text = self.storage.read(name);
        if let Some(seen) = self.seen.get_mut(name) {
            let file = text
                .as_ref()
                .map_or(Err(SaveStatus::Damaged), |text| SaveFile::open(text));
            (seen.header, seen.is_checked) = (file.map(|file| file.header), true);
        }
        text
    }

    fn preview(&self, name: &str, revision: u64) -> Seen {
        let (header, is_checked) = match self.storage.read_start(name, PREVIEW_BYTES) {
            Ok((start, false)) if start.contains('\n') => (Header::read(&start), false),
            Ok((text, true)) => (SaveFile::open(&text).map(|file| file.header), true),
            _ => (
                self.storage
                    .read(name)
                    .map_or(Err(SaveStatus::Damaged), |text| {
                        Ok(SaveFile::open(&text)?.header)
                    }),
                true,
            ),
        };
        Seen {
            revision,
            header,
            is_checked,
        }
    }

    /// The saves in the order of their slots. Only the one that `Latest` would load is read whole.
    pub(crate) fn list(&mut self, world: &World) -> Vec<Listed> {
        let mut before = std::mem::take(&mut self.seen);
        for (name, revision) in self
            .storage
            .list()
            .into_iter()
            .filter(|(name, _)| slot_of(name).is_some())
        {
            let unchanged = before
                .remove(&name)
                .filter(|seen| seen.revision == revision && seen.header.is_ok());
            let seen = unchanged.unwrap_or_else(|| self.preview(&name, revision));
            self.seen.insert(name, seen);
        }
        loop {
            let listing = self.describe(world);
            let usable = listing
                .iter()
                .filter(|save| save.info.status == SaveStatus::Usable);
            match usable.max_by_key(|save| save.info.sequence) {
                Some(latest) if !self.seen[&latest.name].is_checked => _ = self.check(&latest.name),
                _ => return listing,
            }
        }
    }

    pub(crate) fn describe(&self, world: &World) -> Vec<Listed> {
        let describe = |(name, seen): (&String, &Seen)| {
            Some(Listed {
                name: name.clone(),
                info: Header::describe(seen.header.as_ref(), slot_of(name)?, world),
                playthrough: seen.header.as_ref().map_or(0, Header::playthrough),
            })
        };
        let mut listing: Vec<_> = self.seen.iter().filter_map(describe).collect();
        listing.sort_by_key(|save| {
            (
                save.info.slot,
                save.info.status != SaveStatus::Usable,
                Reverse(save.info.sequence),
            )
        });
        let autosaves = listing
            .iter_mut()
            .filter(|save| save.info.slot == SaveSlot::Auto);
        for (save, later) in autosaves.skip(1).zip(1..=u16::MAX) {
            save.info.slot = SaveSlot::OlderAuto(later);
        }
        listing
    }

    fn free_autosave(&self) -> String {
        let is_free = |name: &String| {
            !self
                .seen
                .keys()
                .any(|taken| taken.eq_ignore_ascii_case(name))
        };
        (1..=self.seen.len() + 1)
            .map(autosave_name)
            .find(is_free)
            .unwrap_or_default()
    }

    /// The file to write a save to, once whatever must not be lost is out of the way.
    pub(crate) fn make_room(
        &mut self,
        slot: SaveSlot,
        playthrough: u64,
        world: &World,
    ) -> Result<String, String> {
        let name = match slot {
            SaveSlot::Numbered(number) => format!("slot-{number}.save"),
            SaveSlot::Quick => "quick.save".into(),
            _ => return Ok(self.choose_autosave(playthrough, world)),
        };
        let Some(old) = self
            .describe(world)
            .into_iter()
            .find(|save| save.info.slot == slot)
        else {
            return Ok(name);
        };
        // A file that is to be written over is read whole, whatever its first line says.
        let _ = self.check(&old.name);
        let blame =
            |cause: &dyn std::fmt::Display| format!("{}: {cause}", self.storage.display(&old.name));
        let cleared =
            match Header::describe(self.seen[&old.name].header.as_ref(), slot, world).status {
                SaveStatus::Usable => Ok(()),
                SaveStatus::Damaged => put_aside(&*self.storage, &old.name),
                // Among the autosaves it stays listed, for the update that makes it fit again.
                SaveStatus::Unfit => self.storage.rename(&old.name, &self.free_autosave()),
                SaveStatus::Newer => {
                    return Err(blame(
                        &"it is from a newer version of the game, and is left as it is",
                    ));
                }
            };
        cleared.map_err(|error| blame(&error))?;
        Ok(old.name)
    }

    /// The oldest of this playthrough's three, or else one that an earlier playthrough can spare.
    fn choose_autosave(&mut self, playthrough: u64, world: &World) -> String {
        let listing = self.describe(world);
        for damaged in listing
            .iter()
            .filter(|save| is_auto(save))
            .filter(|save| save.info.status == SaveStatus::Damaged)
        {
            if put_aside(&*self.storage, &damaged.name).is_ok() {
                self.seen.remove(&damaged.name);
            }
        }
        let usable = || {
            listing
                .iter()
                .filter(|save| save.info.status == SaveStatus::Usable)
        };
        let autosaves: Vec<_> = usable().filter(|save| is_auto(save)).collect();
        let own = autosaves
            .iter()
            .filter(|save| save.playthrough == playthrough)
            .count();
        let can_go = |save: &&&Listed| {
            if own >= AUTOSAVES {
                return save.playthrough == playthrough;
            }
            let is_outdated = usable().any(|other| {
                other.playthrough == save.playthrough && other.info.sequence > save.info.sequence
            });
            autosaves.len() >= AUTOSAVES && save.playthrough != playthrough && is_outdated
        };
        let oldest = autosaves
            .iter()
            .filter(can_go)
            .min_by_key(|save| save.info.sequence);
        oldest.map_or_else(|| self.free_autosave(), |save| save.name.clone())
    }

    pub(crate) fn write(&mut self, name: &str, text: &str) -> io::Result<()> {
        self.seen.remove(name);
        self.storage.write(name, text)
    }
}

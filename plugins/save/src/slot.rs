//! Slots, and what is in them.

use std::fmt;
use std::time::Duration;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// A place for one saved game.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect, Serialize, Deserialize,
)]
#[non_exhaustive]
pub enum SaveSlot {
    /// One that the player chooses.
    Numbered(u8),
    /// The quicksave.
    Quick,
    /// The latest autosave, which is written with no notice. Three of them rotate.
    Auto,
    /// Whichever usable save was written last. Saving here writes an autosave, with a notice.
    Latest,
    /// An autosave that this many others have come after. Saving here writes a new one.
    OlderAuto(u16),
}

impl fmt::Display for SaveSlot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Numbered(number) => write!(f, "Slot {number}"),
            Self::Quick => f.write_str("Quicksave"),
            Self::Auto => f.write_str("Autosave"),
            Self::OlderAuto(later) => write!(f, "Autosave {}", u32::from(*later) + 1),
            Self::Latest => f.write_str("Latest save"),
        }
    }
}

/// Whether a save can be loaded. One that cannot is never destroyed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SaveStatus {
    /// The save can be loaded.
    Usable,
    /// The file cannot be read, or is not what was written.
    Damaged,
    /// A later version of the game or of the kit wrote it.
    Newer,
    /// It needs something that the game does not have; see [`SaveInfo::missing`].
    Unfit,
}

/// What is in a slot.
#[derive(Clone, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SaveInfo {
    /// The slot.
    pub slot: SaveSlot,
    /// The rest is known only if it is usable or unfit.
    pub status: SaveStatus,
    /// The ID of the scene that was playing.
    pub scene: String,
    /// The world's time.
    pub played: Duration,
    /// A later save has a higher one.
    pub sequence: u64,
    /// What an unfit save needs, such as `scene "cave"`.
    #[serde(default)]
    pub missing: Vec<String>,
    /// What the game's `summary` came to, if it has one.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub summary: String,
}

impl SaveInfo {
    /// Why it cannot be loaded, unless it can.
    pub(crate) fn refusal(&self) -> Option<String> {
        match self.status {
            SaveStatus::Usable => None,
            SaveStatus::Damaged => Some("it is damaged".into()),
            SaveStatus::Newer => Some("it is from a newer version of the game".into()),
            SaveStatus::Unfit => Some(format!(
                "it does not fit this game, since it needs the {}",
                self.missing.join(", the ")
            )),
        }
    }
}

/// The save to load from a slot.
pub(crate) fn usable(listing: &[SaveInfo], slot: SaveSlot) -> Option<&SaveInfo> {
    let fits = |save: &&SaveInfo| {
        save.status == SaveStatus::Usable && (save.slot == slot || slot == SaveSlot::Latest)
    };
    listing.iter().filter(fits).max_by_key(|save| save.sequence)
}

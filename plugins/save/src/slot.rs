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
    /// The autosave, which is written with no notice.
    Auto,
    /// Whichever usable save was written last. With none, saving takes the quicksave.
    Latest,
}

impl fmt::Display for SaveSlot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Numbered(number) => write!(f, "Slot {number}"),
            Self::Quick => f.write_str("Quicksave"),
            Self::Auto => f.write_str("Autosave"),
            Self::Latest => f.write_str("Latest save"),
        }
    }
}

/// Whether a save can be loaded. One that cannot is never written over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SaveStatus {
    /// The save can be loaded.
    Usable,
    /// The file cannot be read, or is not what was written.
    Damaged,
    /// A later version of the game or of the kit wrote it.
    Newer,
}

/// What is in a slot.
#[derive(Clone, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SaveInfo {
    /// The slot.
    pub slot: SaveSlot,
    /// The rest is known only if it is usable.
    pub status: SaveStatus,
    /// The ID of the scene that was playing.
    pub scene: String,
    /// The world's time.
    pub played: Duration,
    /// A later save has a higher one.
    pub sequence: u64,
}

/// The save to load from a slot.
pub(crate) fn usable(listing: &[SaveInfo], slot: SaveSlot) -> Option<&SaveInfo> {
    let fits = |save: &&SaveInfo| {
        save.status == SaveStatus::Usable && (save.slot == slot || slot == SaveSlot::Latest)
    };
    listing.iter().filter(fits).max_by_key(|save| save.sequence)
}

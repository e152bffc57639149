//! What a game asks of its saves, and what it is told.

use bevy::prelude::*;
use glyphstage_core::Storage;
use serde::{Deserialize, Serialize};

use crate::slot::{SaveInfo, SaveSlot, usable};
use crate::store::Store;

/// Triggered before the next tick, once a save or a load that was asked for has ended.
#[derive(Event, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SaveEnded {
    /// The slot.
    pub slot: SaveSlot,
    /// False if it was a save.
    pub was_load: bool,
    /// Why it failed. The game and the slot are then as they were.
    pub error: Option<String>,
}

/// Something that the game learns of its saves.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Delivery {
    /// What the slots hold.
    Listing(Vec<SaveInfo>),
    /// How a request went.
    Ended(SaveEnded),
    /// The text of a file to load.
    Game(SaveSlot, String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Request {
    List,
    Save(SaveSlot),
    Load(SaveSlot),
}

/// The game's saves. They are kept in memory, unless it is given a folder as `play` does.
///
/// ```
/// # use bevy::prelude::*;
/// # use glyphstage_input::Actions;
/// # use glyphstage_save::*;
/// fn quicksave(actions: Res<Actions>, mut saves: ResMut<Saves>) {
///     if actions.just_pressed("quicksave") {
///         saves.save(SaveSlot::Quick);
///     }
/// }
/// ```
#[derive(Resource, Reflect)]
#[reflect(Resource)]
pub struct Saves {
    /// There is none while a recording plays.
    #[reflect(ignore)]
    pub(crate) store: Option<Store>,
    pub(crate) listing: Vec<SaveInfo>,
    #[reflect(ignore)]
    pub(crate) requests: Vec<Request>,
    #[reflect(ignore)]
    pub(crate) deliveries: Vec<Delivery>,
}

impl Default for Saves {
    fn default() -> Self {
        Self {
            store: Some(Store::default()),
            ..Self::recorded()
        }
    }
}

impl Saves {
    /// Saves that are files in any storage. They are listed before the next tick.
    pub fn in_storage(storage: impl Storage) -> Self {
        Self {
            store: Some(Store::new(storage)),
            requests: vec![Request::List],
            ..default()
        }
    }

    /// Saves that are files in a folder.
    #[cfg(feature = "fs")]
    pub fn in_folder(folder: impl Into<std::path::PathBuf>) -> Self {
        Self::in_storage(glyphstage_core::FolderStorage(folder.into()))
    }

    /// Saves that ignore requests and know only what they are delivered, for playing a recording.
    pub fn recorded() -> Self {
        Self {
            store: None,
            listing: Vec::new(),
            requests: Vec::new(),
            deliveries: Vec::new(),
        }
    }

    /// What the game is about to be told. A recording copies these, and puts them back.
    pub fn deliveries(&mut self) -> &mut Vec<Delivery> {
        &mut self.deliveries
    }

    /// Saves the game as it is when this tick has ended.
    pub fn save(&mut self, slot: SaveSlot) {
        self.request(Request::Save(slot));
    }

    /// Loads a game before the next tick.
    pub fn load(&mut self, slot: SaveSlot) {
        self.request(Request::Load(slot));
    }

    /// The slots that are not empty, in order.
    pub fn list(&self) -> &[SaveInfo] {
        &self.listing
    }

    /// The usable save in a slot.
    pub fn find(&self, slot: SaveSlot) -> Option<&SaveInfo> {
        usable(&self.listing, slot)
    }

    fn request(&mut self, request: Request) {
        if self.store.is_some() && !self.requests.contains(&request) {
            self.requests.push(request);
        }
    }
}

//! What a game asks of its saves, and what it is told.

use std::collections::BTreeMap;
use std::time::Duration;

use bevy::prelude::*;
use glyphstage_core::{MemoryStorage, Remains, StateDef, Storage, Variables};
use serde::{Deserialize, Serialize};

use crate::service;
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
    /// The stored values of the profile's variables.
    Profile(Variables),
    /// The game has been kept from quitting, since a save failed for this reason.
    QuitHeld(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Request {
    /// List the slots, and read the profile.
    Open,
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
    /// There is none from a new game until its first save.
    pub(crate) playthrough: Option<u64>,
    /// Why the latest save failed, until the player has been asked about it.
    pub(crate) failure: Option<String>,
    /// For each save of this run, by its sequence and its time.
    #[reflect(ignore)]
    pub(crate) remains: BTreeMap<(u64, Duration), Remains>,
}

impl Default for Saves {
    fn default() -> Self {
        Self {
            store: Some(Store::new(MemoryStorage::default())),
            ..Self::recorded()
        }
    }
}

impl Saves {
    /// Saves that are files in any storage. They are listed before the next tick.
    pub fn in_storage(storage: impl Storage) -> Self {
        Self {
            store: Some(Store::new(storage)),
            requests: vec![Request::Open],
            ..default()
        }
    }

    /// Saves that are files in a folder.
    #[cfg(all(feature = "fs", not(target_arch = "wasm32")))]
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
            playthrough: None,
            failure: None,
            remains: BTreeMap::new(),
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

    /// The text of a save of the world as it is now, for a file of your own.
    pub fn export(world: &mut World) -> Result<String, String> {
        service::encode(world, default())
    }

    /// Loads the text of a save before the next tick, unless it is damaged or does not fit the game.
    pub fn import(world: &mut World, text: String) -> Result<(), String> {
        let (_, mut saved) = service::decode(world, &text)?;
        saved.translate(world)?;
        saved
            .state
            .check(world)
            .map_err(|error| error.to_string())?;
        world
            .resource_mut::<Self>()
            .deliveries
            .push(Delivery::Game(SaveSlot::Latest, text));
        Ok(())
    }

    /// Tells the game now what it would learn before the next tick, and loads what is to be loaded.
    pub fn deliver_now(world: &mut World) {
        service::deliver(world);
    }

    /// A checkpoint holds what the game knows of its saves, and nothing of the files.
    pub(crate) fn state_def() -> StateDef<Self> {
        let copy = |saves: &Self| Self {
            listing: saves.listing.clone(),
            remains: saves.remains.clone(),
            ..Self::recorded()
        };
        StateDef::copied_by("kit.saves", copy)
            .owned_by_player()
            .put_back_by(|world, kept| {
                let mut saves = world.resource_mut::<Self>();
                (saves.listing, saves.remains) = (kept.listing, kept.remains);
            })
    }

    pub(crate) fn request(&mut self, request: Request) {
        if self.store.is_some() && !self.requests.contains(&request) {
            self.requests.push(request);
        }
    }
}

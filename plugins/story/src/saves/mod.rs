//! Saved games.
//!
//! The game only asks. Files are read and written between ticks, and all that the game learns of
//! them comes as a [`Delivery`], which a recording can carry.

mod file;
mod screens;
mod service;
mod store;

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use bevy::prelude::*;
use glyphstage_core::{AfterTick, BeforeTick, Snapshot};
use glyphstage_input::ActionSystems;
use serde::{Deserialize, Serialize};

pub use screens::{LoadScreen, SaveScreen};
use store::Store;

pub(crate) fn plugin(app: &mut App) {
    let has_requests = |saves: Res<Saves>| !saves.requests.is_empty();
    let has_deliveries = |saves: Res<Saves>| !saves.deliveries.is_empty();
    app.init_resource::<Saves>()
        .init_resource::<Migrations>()
        .add_plugins(screens::plugin)
        .configure_sets(
            BeforeTick,
            (
                SaveSystems::Serve,
                SaveSystems::Deliver,
                ActionSystems::Sample,
            )
                .chain(),
        )
        .add_systems(
            BeforeTick,
            (
                service::serve
                    .run_if(has_requests)
                    .in_set(SaveSystems::Serve),
                service::deliver
                    .run_if(has_deliveries)
                    .in_set(SaveSystems::Deliver),
            ),
        )
        // A game that saves and quits has no next tick.
        .add_systems(
            AfterTick,
            service::serve
                .run_if(has_requests)
                .in_set(SaveSystems::Serve),
        );
}

/// What happens to saves between ticks.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SaveSystems {
    /// Files are read and written.
    Serve,
    /// The game is told.
    Deliver,
}

/// A place for one saved game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SaveStatus {
    /// It can.
    Usable,
    /// It cannot be read, or is not what was written.
    Damaged,
    /// A later version of the game or of the kit wrote it.
    Newer,
}

/// What is in a slot.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
enum Request {
    List,
    Save(SaveSlot),
    Load(SaveSlot),
}

/// The game's saves. They are kept in memory, unless it is given a folder as `play` does.
///
/// ```
/// # use bevy::prelude::*;
/// # use glyphstage_input::Actions;
/// # use glyphstage_story::*;
/// fn quicksave(actions: Res<Actions>, mut saves: ResMut<Saves>) {
///     if actions.just_pressed("quicksave") {
///         saves.save(SaveSlot::Quick);
///     }
/// }
/// ```
#[derive(Resource, Default)]
pub struct Saves {
    store: Store,
    listing: Vec<SaveInfo>,
    requests: Vec<Request>,
    deliveries: Vec<Delivery>,
}

impl Saves {
    /// Saves that are files in a folder. They are listed before the next tick.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self {
            store: Store::Folder(folder.into()),
            requests: vec![Request::List],
            ..default()
        }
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
        if !(matches!(self.store, Store::Recorded) || self.requests.contains(&request)) {
            self.requests.push(request);
        }
    }
}

/// For recordings.
#[doc(hidden)]
impl Saves {
    /// Saves that keep nothing, and know only what they are delivered.
    pub fn recorded() -> Self {
        Self {
            store: Store::Recorded,
            ..default()
        }
    }

    pub fn deliveries(&mut self) -> &mut Vec<Delivery> {
        &mut self.deliveries
    }
}

fn usable(listing: &[SaveInfo], slot: SaveSlot) -> Option<&SaveInfo> {
    let fits = |it: &&SaveInfo| {
        it.status == SaveStatus::Usable && (it.slot == slot || slot == SaveSlot::Latest)
    };
    listing.iter().filter(fits).max_by_key(|it| it.sequence)
}

/// A save's version is how many of them there were when it was written.
#[derive(Resource, Default)]
struct Migrations(Vec<fn(&mut Snapshot) -> Result>);

/// Keeps old saves working.
pub trait SaveApp: glyphstage_core::Sealed {
    /// Raises the version of the game's saves by one, and says how to get there from the last.
    ///
    /// An older save goes through each migration that was added since it was written, in order.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use glyphstage_story::*;
    /// App::new().add_plugins(StoryPlugin).add_save_migration(|state| {
    ///     for components in state.entities.values_mut() {
    ///         let renamed = components.remove("hp");
    ///         components.extend(renamed.map(|value| ("health".to_owned(), value)));
    ///     }
    ///     Ok(())
    /// });
    /// ```
    fn add_save_migration(&mut self, migrate: fn(&mut Snapshot) -> Result) -> &mut Self;
}

impl SaveApp for App {
    fn add_save_migration(&mut self, migrate: fn(&mut Snapshot) -> Result) -> &mut Self {
        self.world_mut()
            .get_resource_or_init::<Migrations>()
            .0
            .push(migrate);
        self
    }
}

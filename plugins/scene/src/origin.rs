//! Which part of a game's files an entity is.

use bevy::prelude::*;
use glyphstage_core::SpawnKey;
use serde::{Deserialize, Serialize};

/// Marks the name of what an observer or a Rust scene spawned.
pub(crate) const MADE_IN_RUST: &str = "/+";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Reflect, Serialize, Deserialize)]
pub(crate) enum OriginFile {
    Scene(String),
    /// With the key that the instance was first given.
    Prefab(String, SpawnKey),
}

/// Which part of the game's files an entity is. An origin holds when other actors are added to them.
#[derive(
    Component, Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Reflect, Serialize, Deserialize,
)]
#[reflect(Component)]
pub struct Origin {
    #[serde(rename = "home")]
    pub(crate) file: OriginFile,
    /// The entity's ID, or else its parent's name with its own kind and place.
    pub(crate) name: String,
}

impl Origin {
    /// The scene that the entity is written in, unless it was spawned from a prefab in play.
    pub fn scene(&self) -> Option<&str> {
        match &self.file {
            OriginFile::Scene(scene) => Some(scene),
            OriginFile::Prefab(..) => None,
        }
    }

    /// A name that is the same on every visit to its [scene](Self::scene).
    pub fn lasting_name(&self) -> Option<String> {
        Some(format!("{}/{}", self.scene()?, self.name))
    }

    /// Whether an observer or a Rust scene spawned the entity as its scene started.
    pub fn is_made_in_rust(&self) -> bool {
        self.name.contains(MADE_IN_RUST)
    }
}

//! Which part of a game's files an entity is.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use glyphstage_core::SpawnKey;
use glyphstage_schema::{ActorDef, GameDef};
use serde::{Deserialize, Serialize};

/// Marks the name of what an observer or a Rust scene spawned.
pub(crate) const MADE_IN_RUST: &str = "/+";
/// Marks the name of what an observer of [`SceneStarted`](crate::SceneStarted) spawned.
pub(crate) const MADE_ON_START: &str = "/+!";

/// Where an entity is written.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum OriginFile {
    /// In the scene of this ID.
    Scene(String),
    /// In the prefab of this ID. The key is the one that the instance was first given.
    Prefab(String, SpawnKey),
    /// In the code of the app, which keeps it from scene to scene.
    Host,
}

/// Which part of the game's files an entity is.
#[derive(
    Component, Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Reflect, Serialize, Deserialize,
)]
#[reflect(Component)]
pub struct Origin {
    /// Where the entity is written.
    #[serde(rename = "home")]
    pub file: OriginFile,
    /// The entity's ID, or else its parent's name with its own kind and place. An update to the game
    /// can change it, and a [`Manifest`](crate::Manifest) then finds the new one.
    pub name: String,
}

impl Origin {
    /// The scene that the entity is written in, unless it was spawned from a prefab in play.
    pub fn scene(&self) -> Option<&str> {
        match &self.file {
            OriginFile::Scene(scene) => Some(scene),
            _ => None,
        }
    }

    /// Whether `game.ron` writes the entity, for every scene.
    pub fn is_game_wide(&self) -> bool {
        self.scene() == Some(GameDef::GAME_WIDE)
    }

    /// A name that is the same on every visit to its [scene](Self::scene).
    pub fn lasting_name(&self) -> Option<String> {
        Some(format!("{}/{}", self.scene()?, self.name))
    }

    /// Whether an observer or a Rust scene spawned the entity along with what the files have.
    pub fn is_made_in_rust(&self) -> bool {
        self.name.contains(MADE_IN_RUST)
    }

    /// Whether an observer of [`SceneStarted`](crate::SceneStarted) spawned the entity.
    pub fn is_made_on_start(&self) -> bool {
        self.name.contains(MADE_ON_START)
    }

    /// The actor as the game's files have it, unless it is a map, a camera or Rust's.
    pub fn definition<'a>(&self, game: &'a GameDef) -> Option<&'a ActorDef> {
        let mut names = Names::default();
        match &self.file {
            OriginFile::Scene(id) => names.find(game.scenes.get(id)?.actors.iter(), "", &self.name),
            OriginFile::Prefab(id, _) => {
                let root = game.prefabs.get(id)?;
                if self.name.is_empty() {
                    return Some(root);
                }
                names.find(root.children.iter().map(|child| &**child), "", &self.name)
            }
            OriginFile::Host => None,
        }
    }

    /// Splits a name into that of an actor in the files, and the rest, which Rust has added.
    pub fn split_name(name: &str) -> (&str, &str) {
        name.split_at(name.find(MADE_IN_RUST).unwrap_or(name.len()))
    }
}

/// Gives out the names of one scene, or of one instance of a prefab.
#[derive(Default)]
pub struct Names(HashMap<String, u32>);

impl Names {
    /// The name itself the first time, and with a number after that.
    pub fn unique(&mut self, name: String) -> String {
        let count = self.0.entry(name.clone()).or_default();
        *count += 1;
        if *count == 1 {
            name
        } else {
            format!("{name}#{count}")
        }
    }

    pub(crate) fn of_actor(&mut self, actor: &ActorDef, parent: &str) -> String {
        let at = actor.transform.translation;
        (actor.id.clone())
            .unwrap_or_else(|| self.unique(format!("{parent}/{}@{},{}", actor.kind, at.x, at.y)))
    }

    /// Names actors and their children as spawning does, until it comes to `wanted`.
    fn find<'a>(
        &mut self,
        actors: impl Iterator<Item = &'a ActorDef>,
        parent: &str,
        wanted: &str,
    ) -> Option<&'a ActorDef> {
        let mut waiting: Vec<_> = actors.map(|actor| (actor, parent.to_owned())).collect();
        waiting.reverse();
        while let Some((actor, parent)) = waiting.pop() {
            let name = self.of_actor(actor, &parent);
            if name == wanted {
                return Some(actor);
            }
            waiting.extend(
                actor
                    .children
                    .iter()
                    .rev()
                    .map(|child| (&**child, name.clone())),
            );
        }
        None
    }

    /// A map or a camera that has no ID goes by its kind, wherever it has moved.
    pub(crate) fn of_fixture(&mut self, actor: &ActorDef) -> String {
        (actor.id.clone()).unwrap_or_else(|| self.unique(format!("/{}", actor.kind)))
    }
}

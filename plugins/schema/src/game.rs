//! All that a game's files have come to.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bevy::prelude::*;

use crate::definition::{ActorDef, SceneDef, Setting};
use crate::diagnostics::{ErrorMessage, Report, Sources};
use crate::symbols::{SymbolKind, Symbols};

/// A game as it has been read.
#[derive(Default)]
#[non_exhaustive]
pub struct GameDef {
    /// The IDs of all its scenes, known before any is read.
    pub scene_ids: BTreeSet<String>,
    /// The IDs of all its prefabs, known before any is read.
    pub prefab_ids: BTreeSet<String>,
    /// The scenes that Rust adds to, whose actors cannot be known.
    pub built_in_rust: BTreeSet<String>,
    /// The IDs of the actors that can outlast their scene.
    pub persistent_ids: BTreeSet<String>,
    /// Whether `game.ron` could not be read, so that what it would define is not missed.
    pub lost_game_file: bool,
    /// Whether a rule asks for steps, as a game that is stepped by hand needs.
    pub asks_for_steps: bool,
    /// The size of a cell, if `game.ron` gives it.
    pub cell_size: Option<UVec2>,
    /// The scenes that have a file. They are read after all the prefabs.
    pub scenes: BTreeMap<String, Arc<SceneDef>>,
    /// The prefabs that have no errors.
    pub prefabs: BTreeMap<String, Arc<ActorDef>>,
    /// What to put into the world when the game starts, in order.
    pub settings: Vec<Box<dyn Setting>>,
    /// Where its names are defined and used.
    pub symbols: Symbols,
    /// The texts that spans point into.
    pub sources: Sources,
    /// The game's errors and warnings.
    pub report: Report,
    /// A hash of what its text files say, which comments and layout do not change.
    pub content_hash: u64,
}

impl GameDef {
    /// The key in [`Self::scenes`] of the rules, UI and actors that `game.ron` gives to every scene.
    pub const GAME_WIDE: &str = "game.ron";

    /// The actors of every scene, and the prefabs, with all their children. A shared child is there once.
    pub fn all_actors(&self) -> Vec<&ActorDef> {
        let in_scenes = self.scenes.values().flat_map(|scene| &scene.actors);
        let mut actors: Vec<_> = in_scenes
            .chain(self.prefabs.values().map(|prefab| &**prefab))
            .collect();
        let (mut seen, mut next) = (BTreeSet::new(), 0);
        while let Some(&actor) = actors.get(next) {
            let unseen = actor
                .children
                .iter()
                .filter(|child| seen.insert(Arc::as_ptr(child)));
            actors.extend(unseen.map(|child| &**child));
            next += 1;
        }
        actors
    }

    /// The scenes in which a name that `scene` uses could be found: that one, or for a prefab all.
    ///
    /// Gives `None` if some of their content is not known, so that no name can be called missing.
    pub fn scenes_seen_from(&self, scene: Option<&str>) -> Option<Vec<&SceneDef>> {
        let scenes: Vec<&SceneDef> = match scene.filter(|&id| id != Self::GAME_WIDE) {
            Some(id) if self.built_in_rust.contains(id) => return None,
            Some(id) => vec![self.scenes.get(id)?],
            None if self.built_in_rust.is_empty() => {
                self.scenes.values().map(|scene| &**scene).collect()
            }
            None => return None,
        };
        let is_whole = |scene: &&SceneDef| !(scene.lost_a_map || scene.lost_an_actor);
        scenes.iter().all(is_whole).then_some(scenes)
    }

    pub(crate) fn check_actor(&self, scene: Option<&str>, id: &str) -> Result<(), ErrorMessage> {
        let Some(scenes) = self.scenes_seen_from(scene) else {
            return Ok(());
        };
        if self.persistent_ids.contains(id) || scenes.iter().any(|scene| scene.ids.contains(id)) {
            return Ok(());
        }
        let message = ErrorMessage::new("unknown-actor", format_args!("there is no actor `{id}`"));
        if self.symbols.is_defined(SymbolKind::Tag, id) {
            return Err(message.replacing(id, format!("#{id}")));
        }
        let ids = scenes
            .iter()
            .flat_map(|scene| &scene.ids)
            .chain(&self.persistent_ids);
        Err(message.suggesting(id, ids.map(String::as_str)))
    }

    pub(crate) fn check_spawn_point(&self, scene: &str, id: &str) -> Result<(), ErrorMessage> {
        match self.scenes_seen_from(Some(scene)).as_deref() {
            Some([only]) if !only.ids.contains(id) => {
                let cause = format!("the scene `{scene}` has no spawn point `{id}`");
                Err(ErrorMessage::new("unknown-actor", cause)
                    .suggesting(id, only.ids.iter().map(String::as_str)))
            }
            _ => Ok(()),
        }
    }

    /// Fails if a word such as `parent` is also an actor's ID, since an author could mean either.
    pub(crate) fn check_not_an_id(
        &self,
        scene: Option<&str>,
        word: &str,
    ) -> Result<(), ErrorMessage> {
        let occurrences = self.symbols.occurrences(SymbolKind::Actor, word);
        let is_taken = occurrences.iter().any(|occurrence| {
            occurrence.role.provides() && (scene.is_none() || occurrence.scene.as_deref() == scene)
        });
        if is_taken || self.persistent_ids.contains(word) {
            let cause = format!(
                "`{word}` has its own meaning in rules, and cannot name the actor with that ID; rename the actor"
            );
            return Err(ErrorMessage::new("reserved-id", cause));
        }
        Ok(())
    }
}

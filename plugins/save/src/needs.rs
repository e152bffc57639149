//! What a game must have for a save to fit it.

use std::collections::{BTreeMap, BTreeSet};

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{Actor, Persistent, SavedEntity, TagLookup};
use glyphstage_scene::{Game, Manifest, Origin, OriginFile, Scenes};
use glyphstage_schema::SymbolKind;
use serde::{Deserialize, Serialize};

use crate::file::Header;
use crate::saved_scene::{SavedScene, origin_of};

/// The names whose loss would lose the player's progress. They are in a save's first line.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Needs {
    /// The players and the persistent actors.
    actors: BTreeSet<String>,
    /// The prefabs that play has spawned.
    prefabs: BTreeSet<String>,
    /// The prefabs that scenes place, each with the digest of its file. One may be deleted, but a
    /// file that says the same under another name shows that it was only renamed.
    placed: BTreeMap<String, u64>,
    /// The scenes that are suspended under the one that is playing.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    suspended: BTreeSet<String>,
}

fn main_actors(
    actors: Query<(Entity, &Actor, &Origin, Has<Persistent>), Allow<Disabled>>,
    tags: TagLookup,
) -> BTreeSet<String> {
    let is_written = |origin: &Origin| {
        origin.scene().is_some() && !origin.is_made_in_rust() && !origin.is_game_wide()
    };
    let main = actors.iter().filter(|&(entity, _, origin, persists)| {
        is_written(origin) && (persists || tags.is_player(entity))
    });
    main.filter_map(|(_, actor, ..)| actor.id().map(String::from))
        .collect()
}

impl Needs {
    pub(crate) fn of(saved: &SavedScene, world: &mut World) -> Self {
        let actors = world.run_system_cached(main_actors).unwrap_or_default();
        let game = world.resource::<Game>();
        let placed = saved.scenes.values().flat_map(Manifest::prefabs);
        let digest = |id: &str| {
            Some((
                id.to_owned(),
                game.manifest(SymbolKind::Prefab, id).digest()?,
            ))
        };
        Self {
            actors,
            prefabs: saved.prefabs.keys().cloned().collect(),
            placed: placed.filter_map(digest).collect(),
            suspended: world
                .resource::<Scenes>()
                .suspended()
                .map(String::from)
                .collect(),
        }
    }

    /// Adds what a kept scene needs, but for what play has gone on without since an update.
    pub(crate) fn add_kept(&mut self, kept: Self, game: &Game) {
        let today = |kind, name: &str| game.current_name(kind, name).map(String::from);
        self.actors.extend(
            kept.actors
                .iter()
                .filter_map(|id| today(SymbolKind::Actor, id)),
        );
        self.prefabs.extend(
            kept.prefabs
                .iter()
                .filter_map(|id| today(SymbolKind::Prefab, id)),
        );
        for id in kept
            .placed
            .keys()
            .filter_map(|id| today(SymbolKind::Prefab, id))
        {
            let digest = game.manifest(SymbolKind::Prefab, &id).digest();
            self.placed.extend(digest.map(|digest| (id, digest)));
        }
    }

    /// Formats 1 and 2 do not list them, so they are looked for in the state.
    pub(crate) fn of_old_save(body: &str) -> Self {
        let mut needs = Self::default();
        let Ok(saved) = serde_json::from_str::<SavedScene>(body) else {
            return needs;
        };
        let is_main = |values: &SavedEntity| {
            values.contains_key("kit.persistent") && values["kit.actor"]["id"].is_string()
        };
        for values in saved
            .state
            .entities
            .values()
            .filter(|values| values.contains_key("kit.actor"))
        {
            match origin_of(values).filter(|origin| !origin.is_made_in_rust()) {
                Some(Origin {
                    file: OriginFile::Prefab(id, _),
                    ..
                }) => _ = needs.prefabs.insert(id),
                Some(Origin { name, .. }) if is_main(values) => _ = needs.actors.insert(name),
                _ => {}
            }
        }
        needs
    }

    /// What `game` lacks, in words.
    pub(crate) fn missing(&self, header: &Header, game: &Game) -> Vec<String> {
        if let (Some(own), Some(id)) = (&header.game, game.id())
            && own != id
        {
            return vec![format!("game {own:?}")];
        }
        let is_gone = |kind, name: &str| {
            game.current_name(kind, name).is_none() && !game.has_removed(kind, name)
        };
        let has_moved = |digest: u64| {
            let mut others = game
                .definition()
                .prefab_ids
                .iter()
                .filter(|id| !self.placed.contains_key(*id));
            others.any(|id| game.manifest(SymbolKind::Prefab, id).digest() == Some(digest))
        };
        let placed = self
            .placed
            .iter()
            .filter(|&(id, &digest)| is_gone(SymbolKind::Prefab, id) && has_moved(digest));
        let mut prefabs: BTreeSet<_> = placed.map(|(id, _)| id).collect();
        prefabs.extend(
            self.prefabs
                .iter()
                .filter(|id| is_gone(SymbolKind::Prefab, id)),
        );

        let scenes = self.suspended.iter().chain([&header.scene]);
        let scenes = scenes.filter(|id| is_gone(SymbolKind::Scene, id));
        let actors = self
            .actors
            .iter()
            .filter(|id| is_gone(SymbolKind::Actor, id));
        (scenes.map(|id| format!("scene {id:?}")))
            .chain(prefabs.iter().map(|id| format!("prefab {id:?}")))
            .chain(actors.map(|id| format!("actor {id:?}")))
            .collect()
    }
}

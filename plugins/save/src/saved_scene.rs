//! What a save holds: how play has changed the scene, and what the game's files were like then.

use std::collections::{BTreeMap, BTreeSet};

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::json::{from_json, to_json};
use glyphstage_core::{
    Clock, Profile, SavedEntity, Snapshot, SpawnKey, Variables, changes, json, owner_of,
};
use glyphstage_scene::{BuildInputs, Game, InitialScene, Manifest, Origin, OriginFile, Scenes};
use glyphstage_schema::SymbolKind;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::History;
use crate::hosts::name_hosts;
use crate::update::SceneMemories;

pub(crate) const ORIGIN: &str = "kit.origin";
pub(crate) const TRANSFORM: &str = "kit.transform";
pub(crate) const VARIABLES: &str = "kit.variables";
pub(crate) const CLOCK: &str = "kit.clock";

/// The body of a save.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedScene {
    pub(crate) scene: String,
    /// The game's content hash, which tells whether it has been updated since.
    #[serde(default)]
    pub(crate) content: Option<u64>,
    /// What Rust spawned at the start that has gone. Formats 1 and 2 list the files' actors too.
    pub(crate) removed: BTreeSet<Origin>,
    /// Of its variables, only those that differ from their first values.
    #[serde(rename = "ingredients")]
    pub(crate) build_inputs: Option<BuildInputs>,
    /// The manifest of each scene and prefab that the state speaks of.
    #[serde(default)]
    pub(crate) scenes: BTreeMap<String, Manifest>,
    #[serde(default)]
    pub(crate) prefabs: BTreeMap<String, Manifest>,
    /// In a game that can restart, a whole save from the start of the scene.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) start: Option<String>,
    pub(crate) state: Snapshot,
}

/// What the app spawned at startup and the manifests of the scenes that the game no longer has. The
/// manifests are saved again, for the day that `renamed` names their scenes.
#[derive(Resource, Clone, Default)]
pub(crate) struct Leftovers {
    pub(crate) hosts: Option<Vec<Origin>>,
    pub(crate) scenes: BTreeMap<String, Manifest>,
}

pub(crate) fn origin_of(values: &SavedEntity) -> Option<Origin> {
    from_json(values.get(ORIGIN)?).ok()
}

/// Whether an entity is part of a menu that Rust has opened, which cannot be built again.
pub(crate) fn is_in_transient_menu(world: &World, entity: Entity) -> bool {
    let mut owners = std::iter::successors(Some(entity), |&owned| owner_of(world, owned)).take(256);
    owners.any(|owner| {
        let owner = world.entity(owner);
        glyphstage_ui::is_menu(owner) && owner.get().is_none_or(Origin::is_made_on_start)
    })
}

impl SavedScene {
    /// Copies the world's scene, or says why that cannot be done.
    pub(crate) fn of(world: &mut World) -> Result<Self, String> {
        let scene = world
            .resource::<Scenes>()
            .current()
            .ok_or("no scene is playing")?
            .to_owned();
        name_hosts(world, false);
        let initial = world.resource::<InitialScene>();
        let hosts = world.resource::<Leftovers>().hosts.iter().flatten();
        let game = world.get_resource::<Game>().ok_or("there is no game")?;
        let BuildInputs(random, variables) = &initial.build_inputs;
        let mut saved = Self {
            content: Some(game.content_hash()),
            removed: initial.made_in_rust.iter().chain(hosts).cloned().collect(),
            build_inputs: Some(BuildInputs(
                random.clone(),
                variables.changed_from(game.first_variables()),
            )),
            scenes: BTreeMap::new(),
            prefabs: BTreeMap::new(),
            start: None,
            state: changes(world).map_err(|error| error.to_string())?,
            scene,
        };
        saved.add_origins(world);
        saved
            .state
            .check(world)
            .map_err(|error| error.to_string())?;
        saved.leave_out_what_the_files_say(world);
        Ok(saved)
    }

    /// Adds the start of the scene, in a game that can restart.
    pub(crate) fn with_start(mut self, world: &World) -> Self {
        let history = world.get_resource::<History>();
        self.start = history
            .and_then(|it| it.start.as_ref()?.file.as_deref())
            .map(String::from);
        self
    }

    fn add_origins(&mut self, world: &mut World) {
        let mut all =
            world.query_filtered::<(&SpawnKey, Entity, Option<&Origin>), Allow<Disabled>>();
        let mut scenes = world.resource::<SceneMemories>().scenes(world);
        scenes.insert(self.scene.clone());
        let game = world.resource::<Game>();
        for (key, entity, origin) in all.iter(world) {
            if let Some(origin) = origin {
                self.removed.remove(origin);
            }
            if is_in_transient_menu(world, entity) {
                self.state.entities.remove(key);
            }
            let (Some(origin), Some(values)) = (origin, self.state.entities.get_mut(key)) else {
                continue;
            };
            values.insert(ORIGIN.into(), json!(origin));
            match &origin.file {
                OriginFile::Scene(id) if *id != self.scene => {
                    scenes.insert(id.clone());
                    keep_position(values, world.entity(entity));
                }
                OriginFile::Prefab(id, _) if !self.prefabs.contains_key(id) => {
                    self.prefabs.insert(
                        id.clone(),
                        Manifest::clone(&game.manifest(SymbolKind::Prefab, id)),
                    );
                }
                _ => {}
            }
        }
        for id in scenes {
            let leftover = world.resource::<Leftovers>().scenes.get(&id).cloned();
            let manifest =
                leftover.unwrap_or_else(|| Manifest::clone(&game.manifest(SymbolKind::Scene, &id)));
            self.scenes.insert(id, manifest);
        }
    }

    fn leave_out_what_the_files_say(&mut self, world: &World) {
        let (game, resources) = (world.resource::<Game>(), &mut self.state.resources);
        let (first, profile) = (game.first_variables(), world.resource::<Profile>());
        let changed = world.resource::<Variables>().changed_from(first);
        let patches = changed
            .values()
            .filter(|(name, _)| !profile.contains(name))
            .map(|(name, value)| {
                let value = json!(value);
                (
                    name,
                    json::diff(&json!(first.value(name)), &value).unwrap_or(value),
                )
            });
        resources.insert(VARIABLES.into(), patches.collect());
        if let Some(clock) = resources
            .get_mut(CLOCK)
            .and_then(|clock| clock.as_object_mut())
            && world.resource::<Clock>().mode() == game.step_mode()
        {
            clock.remove("mode");
        }
    }
}

/// Where an actor stands in another scene than its own has nothing to do with where it is written.
fn keep_position(values: &mut SavedEntity, actor: EntityRef) {
    let Some(transform) = actor
        .get::<Transform>()
        .filter(|_| !actor.contains::<ChildOf>())
    else {
        return;
    };
    let Some(patched) = values
        .get_mut(Snapshot::PATCHED)
        .and_then(|names| names.as_array_mut())
    else {
        return;
    };
    if !patched.contains(&TRANSFORM.into()) {
        patched.push(TRANSFORM.into());
    }
    if let Some(patch) = values
        .entry(TRANSFORM.into())
        .or_insert(json!({}))
        .as_object_mut()
    {
        patch
            .entry("translation")
            .or_insert(to_json(&transform.translation.truncate()).unwrap_or_default());
    }
}

//! Scenes that are suspended or remembered.
//!
//! Each is kept as the text of a save, so that an update reaches it as it does any save.

mod merge;
mod remember;

use std::collections::BTreeMap;

use bevy::prelude::*;
use glyphstage_core::{Persistent, Remains, Snapshot, StateApp, StateClass, StateDef, Text};
use glyphstage_scene::{Game, Origin, SceneCause, SceneChange, SceneKeeper, Scenes};
use glyphstage_schema::{SchemaApp, SectionOrder, SymbolKind};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::SaveApp;
use crate::file::Header;
use remember::RememberedScenes;

pub(crate) const KEPT: &str = "kit.kept_scenes";

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<KeptScenes>()
        .init_resource::<RememberedScenes>()
        .insert_resource(SceneKeeper { keep, restore })
        .register_resource_state(StateDef::<KeptScenes>::look(KEPT))
        .register_unkept::<RememberedScenes>(StateClass::Derived)
        .add_scene_section("remember", SectionOrder::Last, remember::read);
    for name in [
        "kit.contacts",
        "kit.contexts",
        "kit.focus",
        "kit.fog",
        "kit.music",
    ] {
        app.keep_with_scene(name);
    }
}

/// The names of the resources that belong to a scene.
#[derive(Resource, Default)]
pub(crate) struct SceneResources(pub(crate) Vec<String>);

#[derive(Clone, Serialize, Deserialize)]
struct Kept {
    save: Text,
    /// What its scene's `remember` came to as it began.
    key: Option<String>,
    #[serde(skip)]
    remains: Option<Remains>,
}

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct KeptScenes {
    /// From the bottom of the stack.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    suspended: Vec<Kept>,
    /// By scene and key.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    remembered: BTreeMap<String, BTreeMap<String, Kept>>,
    /// The key of the scene that is playing.
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<String>,
}

pub(crate) fn leave_out_suspended(state: &mut Snapshot) {
    if let Some(Value::Object(kept)) = state.resources.get_mut(KEPT) {
        kept.remove("suspended");
    }
}

/// Gives a state the scenes that are suspended now.
pub(crate) fn add_suspended(state: &mut Snapshot, world: &World) {
    if let Some(Value::Object(kept)) = state.resources.get_mut(KEPT) {
        kept.insert(
            "suspended".into(),
            json!(world.resource::<KeptScenes>().suspended),
        );
    }
}

/// The first line of each kept scene's save.
pub(crate) fn headers(world: &World) -> impl Iterator<Item = Header> {
    let all = world.resource::<KeptScenes>();
    let kept = all
        .suspended
        .iter()
        .chain(all.remembered.values().flat_map(BTreeMap::values));
    kept.filter_map(|it| Header::read(&it.save).ok())
}

fn keep(world: &mut World, change: &SceneChange) -> Result<(), String> {
    if change.is_new_game {
        world.insert_resource(KeptScenes::default());
        return Ok(());
    }
    let key = world.resource::<KeptScenes>().key.clone();
    if change.is_push() {
        let is_game_wide = |it: EntityRef| it.get().is_some_and(Origin::is_game_wide);
        let kept = merge::leave(world, key, true, is_game_wide)?;
        world.resource_mut::<KeptScenes>().suspended.push(kept);
    } else if let Some(scene) = world.resource::<Scenes>().current().map(String::from)
        && let Some(key) = remember::key_of(world, &scene, key)?
    {
        // A pushed scene's persistent actors end with it, and so are no part of it on a later visit either.
        let kept = merge::leave(world, Some(key.clone()), false, |it| {
            it.contains::<Persistent>()
        })?;
        let mut all = world.resource_mut::<KeptScenes>();
        all.remembered.entry(scene).or_default().insert(key, kept);
    }
    Ok(())
}

fn restore(world: &mut World, change: &SceneChange) -> Result<bool, String> {
    let (kept, cause) = if change.is_pop() {
        let mut all = world.resource_mut::<KeptScenes>();
        let kept = all.suspended.pop();
        all.key = kept.as_ref().and_then(|it| it.key.clone());
        (kept, SceneCause::Resume)
    } else {
        let key = remember::key_of(world, &change.scene, None);
        world.resource_mut::<KeptScenes>().key = key.clone().unwrap_or_default();
        (
            key?.and_then(|key| take_remembered(world, &change.scene, &key)),
            SceneCause::Return,
        )
    };
    kept.map_or(Ok(false), |kept| {
        merge::come_back(world, &kept, cause).map(|()| true)
    })
}

fn take_remembered(world: &mut World, scene: &str, key: &str) -> Option<Kept> {
    let (all, game) = (
        world.resource::<KeptScenes>(),
        world.get_resource::<Game>()?,
    );
    let is_it = |(id, visits): &(&String, &BTreeMap<_, _>)| {
        visits.contains_key(key) && game.current_name(SymbolKind::Scene, id) == Some(scene)
    };
    let old_id = all.remembered.iter().find(is_it)?.0.clone();
    world
        .resource_mut::<KeptScenes>()
        .remembered
        .get_mut(&old_id)?
        .remove(key)
}

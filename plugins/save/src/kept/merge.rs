//! Parts a scene from the game that goes on without it, and joins the two again.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{Remains, SpawnKey, owner_of};
use glyphstage_scene::{Origin, OriginFile, SceneCause};
use serde_json::{Value, json};

use super::{KEPT, Kept, SceneResources};
use crate::file::Header;
use crate::load::load_translated;
use crate::needs::Needs;
use crate::saved_scene::{CLOCK, SavedScene, origin_of};
use crate::{History, service};

/// The owner of the pause that rules hold until their scene ends.
const RULES_PAUSE: &str = "kit.rules";
/// Ends the walk up a hierarchy that has been bent into a loop.
const MAX_DEPTH: usize = 256;

/// Copies the scene without the app's own entities, those that `goes_on` picks, and what those own.
pub(super) fn leave(
    world: &mut World,
    key: Option<String>,
    keeps_start: bool,
    goes_on: fn(EntityRef) -> bool,
) -> Result<Kept, String> {
    let mut saved = SavedScene::of(world)?;
    if keeps_start {
        saved = saved.with_start(world);
    }
    saved.state.resources.remove(KEPT);
    saved
        .removed
        .retain(|origin| origin.file != OriginFile::Host);
    let mut all = world.query_filtered::<(&SpawnKey, Entity, Option<&Origin>), Allow<Disabled>>();
    for (key, entity, origin) in all.iter(world) {
        let mut owners =
            std::iter::successors(Some(entity), |&it| owner_of(world, it)).take(MAX_DEPTH);
        if origin.is_some_and(|it| it.file == OriginFile::Host)
            || owners.any(|it| goes_on(world.entity(it)))
        {
            saved.state.entities.remove(key);
        }
    }
    let header = Header {
        needs: Needs::of(&saved, world),
        ..default()
    };
    Ok(Kept {
        save: service::write(world, &saved, header)?.into(),
        key,
        remains: Some(Remains::keep(world)),
    })
}

/// Loads a kept scene round what is left of the one that has just ended.
pub(super) fn come_back(world: &mut World, kept: &Kept, cause: SceneCause) -> Result<(), String> {
    let mut old = service::decode_inner(world, &kept.save)?;
    let mut known = old.translate(world)?;
    let mut merged = SavedScene::of(world)?;
    for (file, names) in merged.translate(world)?.names {
        // Only the scene's own manifest knows what an update has added to it.
        known.names.entry(file).or_insert(names);
    }
    merged.state.resources.remove(KEPT);
    for name in &world.resource::<SceneResources>().0 {
        merged
            .state
            .resources
            .extend(old.state.resources.remove_entry(name));
    }
    if let Some(scenes) = merged.state.resources.get_mut("kit.scenes") {
        scenes["current"] = json!(old.scene);
    }
    if cause == SceneCause::Resume
        && pause_owners(&mut old).is_some_and(|owners| owners.contains(&json!(RULES_PAUSE)))
        && let Some(owners) = pause_owners(&mut merged)
    {
        owners.push(json!(RULES_PAUSE));
    }
    // A traveller takes the place of its namesake, which the scene had before there was one.
    let id_of =
        |values: &_| origin_of(values).filter(|it| it.scene().is_some() && !it.name.contains('/'));
    let travellers: Vec<_> = merged.state.entities.values().filter_map(id_of).collect();
    old.state.entities.retain(|_, values| {
        id_of(values).is_none_or(|own| travellers.iter().all(|it| it.name != own.name))
    });
    merged.state.entities.extend(old.state.entities);
    merged
        .removed
        .retain(|origin| origin.file == OriginFile::Host);
    merged.removed.extend(old.removed);
    (merged.scene, merged.content, merged.build_inputs) =
        (old.scene, old.content, old.build_inputs);

    let present = Remains::keep(world);
    let remains: Vec<_> = kept.remains.iter().chain([&present]).collect();
    load_translated(world, merged, known, &remains, cause)?;
    if let (SceneCause::Resume, Some(mut history)) = (cause, world.get_resource_mut::<History>()) {
        history.set_start(old.start);
    }
    Ok(())
}

fn pause_owners(saved: &mut SavedScene) -> Option<&mut Vec<Value>> {
    saved
        .state
        .resources
        .get_mut(CLOCK)?
        .get_mut("pause_owners")?
        .as_array_mut()
}

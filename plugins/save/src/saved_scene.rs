//! The scene as a save holds it: its state, laid over what the game's files say today.

use std::collections::{BTreeMap, BTreeSet};

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{Roster, Snapshot, SpawnKey, StateApp, restore, snapshot};
use glyphstage_scene::{
    BuildInputs, InitialScene, Origin, PreparedScene, SceneCause, SceneStarted, Scenes,
    end_scene_and_persistent, respawn, spawned_since,
};
use glyphstage_schema::{ComponentRegistry, EditLog};
use glyphstage_ui::{Dialogue, Layout};
use serde::{Deserialize, Serialize};

const ORIGIN: &str = "kit.origin";
const EDITS: &str = "kit.edits";

/// A menu that Rust opened, which cannot be built again.
type TransientMenu = (
    With<Layout>,
    Without<Origin>,
    Without<Dialogue>,
    Allow<Disabled>,
);

pub(crate) fn plugin(app: &mut App) {
    fn insert_if_saved<C: Component>(entity: &mut EntityWorldMut, saved: Option<C>) {
        if let Some(component) = saved {
            entity.insert(component);
        }
    }
    app.store_state_as(
        ORIGIN,
        |origin: &Origin, _, _| origin.clone(),
        insert_if_saved,
    )
    .store_state_as(
        EDITS,
        |edits: &EditLog, _, _| edits.clone(),
        insert_if_saved,
    );
}

/// All that a save holds.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedScene {
    scene: String,
    /// What the scene began with that has gone. Anything else that the save lacks is new.
    removed: BTreeSet<Origin>,
    #[serde(rename = "ingredients")]
    build_inputs: Option<BuildInputs>,
    pub(crate) state: Snapshot,
}

impl SavedScene {
    /// Copies the world's scene, or says why that cannot be done.
    pub(crate) fn of(world: &mut World) -> Result<Self, String> {
        let scene = world
            .resource::<Scenes>()
            .current()
            .ok_or("no scene is playing")?
            .to_owned();
        let mut state = snapshot(world).map_err(|error| error.to_string())?;
        for key in world
            .query_filtered::<&SpawnKey, TransientMenu>()
            .iter(world)
        {
            state.entities.remove(key);
        }
        state.check(world).map_err(|error| error.to_string())?;

        let initial = world.resource::<InitialScene>();
        let build_inputs = initial.build_inputs.clone();
        let mut removed: BTreeSet<_> = initial.origins.iter().cloned().collect();
        for origin in world
            .query_filtered::<&Origin, Allow<Disabled>>()
            .iter(world)
        {
            removed.remove(origin);
        }
        Ok(Self {
            scene,
            removed,
            build_inputs,
            state,
        })
    }

    /// Makes this the world's scene. If that fails, nothing has changed.
    pub(crate) fn restore(mut self, world: &mut World) -> Result<(), String> {
        self.state.check(world).map_err(|error| error.to_string())?;
        let scene = self.prepare(world)?;
        // Nothing can fail from here on.
        end_scene_and_persistent(world);
        let mut entities = self.entities_outside_scenes(world);
        let keys = self.keys_by_origin();
        let before = world.resource::<Roster>().latest();
        // A persistent actor goes first, so that it takes the place of its namesake in the scene.
        for origin in keys
            .keys()
            .filter(|origin| origin.scene() != Some(&self.scene))
        {
            respawn(world, origin);
        }
        world.flush();
        scene.spawn(world, |_| {});
        entities.append(&mut self.match_spawned(world, before, &keys));
        entities.retain(|_, entity| world.get_entity(*entity).is_ok());

        // What the author has taken out of the game is not brought back.
        for (origin, key) in &keys {
            if !(entities.contains_key(key) || origin.is_made_in_rust()) {
                self.state.entities.remove(key);
            }
        }
        // Edits come before the registered state, which has the last word.
        self.redo_edits(world, &entities);
        restore(world, &self.state, entities);
        SceneStarted::announce(world, SceneCause::Load, None);
        Ok(())
    }

    /// A scene that Rust builds must see what it saw when it was first built.
    fn prepare(&mut self, world: &mut World) -> Result<PreparedScene, String> {
        let present = BuildInputs::of(world);
        if let Some(inputs) = self.build_inputs.take() {
            inputs.install(world);
        }
        PreparedScene::new(world, &self.scene).map_err(|fault| {
            present.install(world);
            format!("{}: {}", fault.subject, fault.cause)
        })
    }

    fn keys_by_origin(&self) -> BTreeMap<Origin, SpawnKey> {
        let entities = self.state.entities.iter();
        entities
            .filter_map(|(&key, values)| {
                Some((Origin::deserialize(values.get(ORIGIN)?).ok()?, key))
            })
            .collect()
    }

    /// The entities that no scene owns, such as a host's camera, which the save has too.
    fn entities_outside_scenes(&self, world: &mut World) -> BTreeMap<SpawnKey, Entity> {
        let is_owned = |values: &BTreeMap<String, _>| {
            ["kit.actor", "kit.timer", "kit.tweening"]
                .iter()
                .any(|&name| values.contains_key(name))
        };
        let mut all = spawned_since(world, SpawnKey::default());
        all.retain(|(key, _)| {
            self.state
                .entities
                .get(key)
                .is_some_and(|values| !is_owned(values))
        });
        all.into_iter().collect()
    }

    /// Pairs what has just been spawned with the save's keys, and despawns what play had removed.
    fn match_spawned(
        &self,
        world: &mut World,
        before: SpawnKey,
        keys: &BTreeMap<Origin, SpawnKey>,
    ) -> BTreeMap<SpawnKey, Entity> {
        let mut matched = BTreeMap::new();
        for (_, entity) in spawned_since(world, before) {
            let Ok(spawned) = world.get_entity_mut(entity) else {
                continue;
            };
            let origin = spawned.get::<Origin>();
            let is_new_in_files = origin.map_or(spawned.contains::<Layout>(), |origin| {
                origin.scene() == Some(&self.scene) && !self.removed.contains(origin)
            });
            match origin.and_then(|origin| keys.get(origin)) {
                Some(&key) => _ = matched.insert(key, entity),
                None if is_new_in_files => {}
                None => spawned.despawn(),
            }
        }
        world.flush();
        matched
    }

    fn redo_edits(&self, world: &mut World, entities: &BTreeMap<SpawnKey, Entity>) {
        let components = ComponentRegistry::new(&world.resource::<AppTypeRegistry>().read());
        for (key, &entity) in entities {
            if let Some(stored) = self
                .state
                .entities
                .get(key)
                .and_then(|values| values.get(EDITS))
                && let Ok(edits) = EditLog::deserialize(stored)
                && let Ok(mut entity) = world.get_entity_mut(entity)
            {
                edits.redo(&mut entity, &components);
            }
        }
    }
}

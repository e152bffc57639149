//! The scene as a save holds it: its state, laid over what the game's files say today.

use std::collections::{BTreeMap, BTreeSet};

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{Roster, Snapshot, SpawnKey, StateApp, end_scene, restore, snapshot};
use glyphstage_ui::{Dialogue, Layout};
use serde::{Deserialize, Serialize};

use crate::cast::{Home, Origin, release_persistent, spawned_since};
use crate::staging::{Ingredients, Opening, Staged, begin, respawn};
use crate::{SceneCause, Scenes, edits};

const ORIGIN: &str = "kit.origin";

/// A menu that Rust opened, which cannot be built again.
type Passing = (
    With<Layout>,
    Without<Origin>,
    Without<Dialogue>,
    Allow<Disabled>,
);

pub(crate) fn plugin(app: &mut App) {
    app.store_state_as(
        ORIGIN,
        |it: &Origin, _, _| it.clone(),
        |entity, origin| {
            if let Some(origin) = origin {
                entity.insert(origin);
            }
        },
    );
}

/// All that a save holds.
#[derive(Serialize, Deserialize)]
pub struct SavedScene {
    scene: String,
    /// What the scene began with that has gone. Anything else that the save lacks is new.
    removed: BTreeSet<Origin>,
    ingredients: Option<Ingredients>,
    state: Snapshot,
}

impl SavedScene {
    /// Copies the world's, or says why that cannot be done.
    pub fn of(world: &mut World) -> Result<Self, String> {
        let scene = world.resource::<Scenes>().current.clone();
        let mut state = snapshot(world).map_err(|error| error.to_string())?;
        for key in world.query_filtered::<&SpawnKey, Passing>().iter(world) {
            state.entities.remove(key);
        }
        state.check(world).map_err(|error| error.to_string())?;

        let opening = world.resource::<Opening>();
        let ingredients = opening.ingredients.clone();
        let mut removed: BTreeSet<_> = opening.cast.iter().cloned().collect();
        for origin in world
            .query_filtered::<&Origin, Allow<Disabled>>()
            .iter(world)
        {
            removed.remove(origin);
        }
        Ok(Self {
            scene: scene.ok_or("no scene is playing")?,
            removed,
            ingredients,
            state,
        })
    }

    /// Its registered state, to migrate.
    pub fn state_mut(&mut self) -> &mut Snapshot {
        &mut self.state
    }

    /// Makes it the world's. If it says why it cannot, nothing has changed.
    pub fn restore(mut self, world: &mut World) -> Result<(), String> {
        self.state.check(world).map_err(|error| error.to_string())?;
        let present = Ingredients::of(world);
        self.ingredients
            .take()
            .unwrap_or(present.clone())
            .give_to(world);
        let staged = Staged::prepare(world, &self.scene).map_err(|fault| {
            present.give_to(world);
            format!("{}: {}", fault.subject, fault.cause)
        })?;
        release_persistent(world);
        end_scene(world);

        let origin_of = |values: &BTreeMap<_, _>| Origin::deserialize(values.get(ORIGIN)?).ok();
        let origins = self.state.entities.iter();
        let saved: BTreeMap<_, _> = origins
            .filter_map(|(&key, it)| Some((origin_of(it)?, key)))
            .collect();
        let mut entities = self.outlasting(world);
        let (before, home) = (
            world.resource::<Roster>().latest(),
            Home::Scene(self.scene.clone()),
        );
        // A persistent actor goes first, so that it takes the place of its twin here.
        for origin in saved.keys().filter(|it| it.home != home) {
            respawn(world, origin);
        }
        world.flush();
        staged.raise(world, |_| {});

        for (_, entity) in spawned_since(world, before) {
            let Ok(spawned) = world.get_entity_mut(entity) else {
                continue;
            };
            let origin = spawned.get::<Origin>();
            let is_new = origin.map_or(spawned.contains::<Layout>(), |it| {
                it.home == home && !self.removed.contains(it)
            });
            match origin.and_then(|origin| saved.get(origin)) {
                Some(&key) => _ = entities.insert(key, entity),
                None if is_new => {}
                None => spawned.despawn(),
            }
        }
        world.flush();
        entities.retain(|_, entity| world.get_entity(*entity).is_ok());
        // What the author has taken out of the game is not brought back.
        for (origin, key) in &saved {
            if !(entities.contains_key(key) || origin.is_stray()) {
                self.state.entities.remove(key);
            }
        }
        let edited =
            |(key, &entity)| Some((entity, self.state.entities.get(key)?.get("kit.edits")?));
        edits::redo_all(world, entities.iter().filter_map(edited).collect());
        restore(world, &self.state, entities);
        begin(world, SceneCause::Load, None);
        Ok(())
    }

    /// The entities that no scene owns, such as a host's camera, which the save has too.
    fn outlasting(&self, world: &mut World) -> BTreeMap<SpawnKey, Entity> {
        let is_owned = |values: &BTreeMap<String, _>| {
            ["kit.actor", "kit.timer", "kit.tweening"]
                .iter()
                .any(|&name| values.contains_key(name))
        };
        let mut all = spawned_since(world, SpawnKey::default());
        all.retain(|(key, _)| self.state.entities.get(key).is_some_and(|it| !is_owned(it)));
        all.into_iter().collect()
    }
}

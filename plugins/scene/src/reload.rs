//! Reads a game again while it plays.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::Variables;
use glyphstage_core::{ActorVariables, Persistent, Teleport};
use glyphstage_schema::{KeptComponent, Language, LoadError, Problem, Report};

use crate::change_scene::travellers;
use crate::game::LatestAttempt;
use crate::spawn::end_scene_and_persistent;
use crate::{
    BuildInputs, Game, GameSource, Origin, PreparedScene, SceneCause, SceneStarted, Scenes, respawn,
};

/// What a reload keeps of the player, or of a persistent actor.
struct KeptActor {
    origin: Origin,
    at: Vec2,
    variables: Option<ActorVariables>,
    components: Vec<KeptComponent>,
    persists: bool,
}

impl KeptActor {
    fn of(world: &World, entity: Entity) -> Option<Self> {
        let entity = world.entity(entity);
        Some(Self {
            origin: entity.get::<Origin>()?.clone(),
            at: entity.get::<Transform>()?.translation.truncate(),
            variables: entity.get().cloned(),
            components: world.resource::<Language>().kept_on_reload(entity),
            persists: entity.contains::<Persistent>(),
        })
    }

    fn put_back(&self, world: &mut World) {
        let mut all = world.query_filtered::<(&Origin, Entity), Allow<Disabled>>();
        let Some((_, entity)) = all.iter(world).find(|(origin, _)| **origin == self.origin) else {
            return;
        };
        let mut entity = world.entity_mut(entity);
        for insert in &self.components {
            insert(&mut entity);
        }
        if let Some(variables) = &self.variables {
            entity
                .entry::<ActorVariables>()
                .or_default()
                .get_mut()
                .overlay(variables);
        }
        Teleport(self.at).apply(entity);
    }
}

impl Game {
    /// Reads `source` and makes it the world's game, or else inserts a [`LoadError`] and leaves the
    /// game as it is.
    ///
    /// A scene that is playing is spawned afresh. The variables stay, and so do the places and the
    /// variables of the player and of the persistent actors.
    pub fn reload(source: &GameSource, world: &mut World) {
        let source = source.reopened();
        world.remove_resource::<LoadError>();
        world.insert_resource(LatestAttempt(source.clone()));
        if let Err(report) = Self::read(source, world).and_then(|game| game.replace(world)) {
            error!("cannot read the game:\n{report}");
            world.insert_resource(LoadError(report));
        }
    }

    /// Reloads only if a file that the latest load looked at or for is different in `source`.
    ///
    /// Every watcher goes through this, so a change to any other file does nothing.
    pub(crate) fn reload_if_changed(source: &GameSource, world: &mut World) {
        let latest = world.get_resource::<LatestAttempt>();
        if latest.is_none_or(|LatestAttempt(latest)| latest.files.differ_from(&source.files)) {
            Self::reload(source, world);
        }
    }

    fn replace(self, world: &mut World) -> Result<(), Report> {
        let Some(playing) = world.resource::<Scenes>().current.clone() else {
            // The game before has not begun, and must leave neither its first scene nor its first values.
            if let Some(old) = world.get_resource::<Self>() {
                let variables = world
                    .resource::<Variables>()
                    .changed_from(&old.first_variables);
                world.insert_resource(variables);
                world.insert_resource(Scenes::default());
            }
            self.start(world);
            return Ok(());
        };
        let is_still_there = self.definition.scene_ids.contains(&playing);
        let id = if is_still_there {
            playing
        } else {
            self.start.clone()
        };

        // A scene that Rust builds can still fail, so nothing is installed before it has run.
        let before = BuildInputs::of(world);
        self.declare_variables(world);
        let definition = self.definition.scenes.get(&id).cloned();
        let scene = PreparedScene::with_definition(world, &id, definition).map_err(|fault| {
            before.install(world);
            Problem::in_file(fault.subject, fault.cause)
        })?;
        self.install(world);

        let travellers = travellers(world).into_iter();
        let mut kept: Vec<_> = travellers
            .filter_map(|entity| KeptActor::of(world, entity))
            .collect();
        kept.sort_by(|a, b| a.origin.cmp(&b.origin));
        end_scene_and_persistent(world);
        for actor in &kept {
            if actor.persists && actor.origin.scene() != Some(&id) {
                respawn(world, &actor.origin);
            }
        }
        scene.spawn(world, |world| {
            if is_still_there {
                for actor in &kept {
                    actor.put_back(world);
                }
            }
        });
        SceneStarted::announce(world, SceneCause::Reload, None);
        Ok(())
    }
}

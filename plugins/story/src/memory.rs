//! What a game carries from one scene to the next.

use std::collections::{BTreeMap, BTreeSet};

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{
    Actor, ActorVariables, Persistent, SceneEnding, SpawnKey, StateApp, TagLookup,
};
use glyphstage_scene::{Origin, SceneCause, SceneStarted};
use serde::{Deserialize, Serialize};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Arrivals>()
        .init_resource::<Memory>()
        .register_type::<Remembered>()
        .store_state_resource_as(
            "kit.arrivals",
            |world| world.resource::<Arrivals>().clone(),
            World::insert_resource,
        )
        .register_state_resource::<Memory>("kit.memory")
        .add_observer(end_visit)
        .add_observer(note_loss)
        .add_observer(begin_scene);
}

/// On later visits to its scene this actor has the variables that it had, or is gone if it was despawned.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Actor)]
pub struct Remembered;

/// What earlier visits have left, by [lasting names](Origin::lasting_name). A new game forgets it.
#[derive(Resource, Default, Serialize, Deserialize)]
pub(crate) struct Memory {
    gone: BTreeSet<String>,
    variables: BTreeMap<String, ActorVariables>,
    pub(crate) spent_rules: BTreeSet<String>,
}

/// The actors that have been put into the scene since its last step. What they land on does not fire.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Arrivals(pub(crate) BTreeSet<SpawnKey>);

/// Exists between two scenes, when despawning is no event in the story.
#[derive(Resource)]
struct ChangingScene;

fn end_visit(
    _: On<SceneEnding>,
    remembered: Query<
        (&Origin, &ActorVariables),
        (With<Remembered>, Without<Persistent>, Allow<Disabled>),
    >,
    mut memory: ResMut<Memory>,
    mut commands: Commands,
) {
    for (origin, variables) in &remembered {
        memory
            .variables
            .extend(origin.lasting_name().map(|name| (name, variables.clone())));
    }
    commands.insert_resource(ChangingScene);
}

fn note_loss(
    despawned: On<Despawn, Remembered>,
    origins: Query<&Origin, Allow<Disabled>>,
    changing_scene: Option<Res<ChangingScene>>,
    mut memory: ResMut<Memory>,
) {
    let origin = origins
        .get(despawned.entity)
        .ok()
        .filter(|_| changing_scene.is_none());
    memory.gone.extend(origin.and_then(Origin::lasting_name));
}

fn begin_scene(
    started: On<SceneStarted>,
    remembered: Query<(&SpawnKey, Entity, &Origin), (With<Remembered>, Allow<Disabled>)>,
    actors: Query<(&SpawnKey, Entity, Has<Persistent>)>,
    tags: TagLookup,
    mut memory: ResMut<Memory>,
    mut arrivals: ResMut<Arrivals>,
    mut commands: Commands,
) {
    commands.remove_resource::<ChangingScene>();
    match started.cause {
        SceneCause::Load => return,
        SceneCause::NewGame => *memory = Memory::default(),
        _ => {}
    }
    for (_, entity, origin) in remembered.iter().sort::<&SpawnKey>() {
        let (name, mut actor) = (
            origin.lasting_name().unwrap_or_default(),
            commands.entity(entity),
        );
        let kept = memory.variables.remove(&name);
        if memory.gone.contains(&name) {
            actor.try_despawn();
        } else if let Some(kept) = kept {
            // One that the author has added since keeps its first value.
            actor
                .entry::<ActorVariables>()
                .or_default()
                .and_modify(move |mut own| {
                    for (name, value) in kept.iter() {
                        own.set(name, value);
                    }
                });
        }
    }
    let were_placed = started.spawn_point.is_some() || started.cause == SceneCause::Reload;
    let arrived = actors
        .iter()
        .filter(|&(_, actor, persists)| persists || (were_placed && tags.is_player(actor)));
    arrivals.0 = arrived.map(|(&key, ..)| key).collect();
}

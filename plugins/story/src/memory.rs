//! What a game carries from one scene to the next.

use std::collections::{BTreeMap, BTreeSet};

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{Actor, ActorVariables, Persistent, SceneEnding, SpawnKey, StateApp};
use glyphstage_motion::ActionMovement;
use glyphstage_scene::reading::Origin;
use glyphstage_scene::{SceneCause, SceneStarted};
use serde::{Deserialize, Serialize};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Arrivals>()
        .init_resource::<Memory>()
        .register_type::<Remembered>()
        .store_state_resource_as(
            "kit.arrivals",
            |it| it.resource::<Arrivals>().clone(),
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

/// By the names that last from visit to visit. A new game forgets them.
#[derive(Resource, Default, Serialize, Deserialize)]
pub(crate) struct Memory {
    gone: BTreeSet<String>,
    variables: BTreeMap<String, ActorVariables>,
    pub(crate) spent_rules: BTreeSet<String>,
}

/// Those who have been put into the scene since its last step. What they land on does not fire.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Arrivals(pub(crate) BTreeSet<SpawnKey>);

/// Exists between two scenes, when despawning is no event in the story.
#[derive(Resource)]
struct Interlude;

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
    commands.insert_resource(Interlude);
}

fn note_loss(
    despawned: On<Despawn, Remembered>,
    origins: Query<&Origin, Allow<Disabled>>,
    interlude: Option<Res<Interlude>>,
    mut memory: ResMut<Memory>,
) {
    let origin = origins
        .get(despawned.entity)
        .ok()
        .filter(|_| interlude.is_none());
    memory.gone.extend(origin.and_then(Origin::lasting_name));
}

fn begin_scene(
    started: On<SceneStarted>,
    remembered: Query<(&SpawnKey, Entity, &Origin), (With<Remembered>, Allow<Disabled>)>,
    travellers: Query<(&SpawnKey, Has<Persistent>), Or<(With<Persistent>, With<ActionMovement>)>>,
    (mut memory, mut arrivals): (ResMut<Memory>, ResMut<Arrivals>),
    mut commands: Commands,
) {
    commands.remove_resource::<Interlude>();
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
    let arrived = travellers
        .iter()
        .filter(|&(_, persists)| persists || were_placed);
    arrivals.0 = arrived.map(|(&key, _)| key).collect();
}

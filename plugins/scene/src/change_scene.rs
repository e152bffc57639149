//! Carries out a change of scene.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{
    Arrived, Covered, Fault, Faults, Notice, Persistent, Placements, PlayerSettings, Profile,
    Roster, SpawnKey, TagLookup, Teleport, Transition, TransitionKind, Variables, end_scene,
};

use crate::changes::Cover;
use crate::crossing::Crossing;
use crate::spawn::end_scene_and_persistent;
use crate::{
    Game, PreparedScene, SceneCause, SceneChange, SceneChangeFailed, SceneStarted, Scenes,
};

pub(crate) fn note_cover(_: On<Covered>, mut scenes: ResMut<Scenes>) {
    if scenes.cover == Cover::Closing {
        scenes.cover = Cover::Closed;
    }
}

pub(crate) fn change_scene(world: &mut World) {
    let scenes = world.resource::<Scenes>();
    let Some(change) = scenes.waiting.front().cloned() else {
        return;
    };
    let is_cut = change.transition == TransitionKind::Cut
        || world.resource::<PlayerSettings>().reduced_motion;
    match scenes.cover {
        Cover::Open if !is_cut => {
            world.resource_mut::<Scenes>().cover = Cover::Closing;
            return world.resource_mut::<Transition>().play(change.transition);
        }
        Cover::Closing => return,
        Cover::Open | Cover::Closed => {}
    }
    let mut scenes = world.resource_mut::<Scenes>();
    scenes.waiting.pop_front();
    scenes.cover = Cover::Open;
    match PreparedScene::new(world, &change.scene) {
        Ok(scene) => enter(world, scene, change),
        Err(fault) => {
            let cause = fault.cause.clone();
            world.trigger(Notice::new(
                "Cannot change scene",
                format!("{}: {cause}", fault.subject),
                8.0,
            ));
            world.resource_mut::<Faults>().report(fault);
            world.trigger(SceneChangeFailed { change, cause });
        }
    }
}

fn enter(world: &mut World, scene: PreparedScene, change: SceneChange) {
    let crossing = change
        .shift
        .map(|shift| Crossing::begin(world, shift.as_vec2()));
    let cause = if change.is_new_game {
        end_scene_and_persistent(world);
        reset_variables(world, &change.keep);
        SceneCause::NewGame
    } else {
        // A state may have started the game while that was still loading. What its `OnEnter` spawned stays.
        if world.resource::<Scenes>().current().is_some()
            || !world.contains_resource::<crate::states::BeforeGame>()
        {
            end_scene(world);
        }
        SceneCause::Change
    };
    scene.spawn(world, |world| {
        if let Some(crossing) = crossing {
            crossing.end(world, &change.scene);
        }
        if let Some(id) = &change.spawn_point {
            arrive_at(world, id);
        }
    });
    SceneStarted::announce(world, cause, change.spawn_point);
}

fn reset_variables(world: &mut World, keep: &[String]) {
    if let Some(game) = world.get_resource::<Game>() {
        let mut variables = game.first_variables.clone();
        for name in keep {
            variables.set_value(name, world.resource::<Variables>().value(name).clone());
        }
        Profile::carry_over(world, &mut variables);
        world.insert_resource(variables);
    }
}

/// The actors that a spawn point takes, and whose place a reload keeps: the players and the
/// persistent actors at the top level, in spawn order.
pub(crate) fn travellers(world: &mut World) -> Vec<Entity> {
    let find = |roots: Query<
        (&SpawnKey, Entity, Has<Persistent>),
        (Without<ChildOf>, Allow<Disabled>),
    >,
                tags: TagLookup| {
        let travellers = roots
            .iter()
            .filter(|&(_, entity, persists)| persists || tags.is_player(entity));
        let mut travellers: Vec<_> = travellers.map(|(&key, entity, _)| (key, entity)).collect();
        travellers.sort_unstable();
        travellers
            .into_iter()
            .map(|(_, entity)| entity)
            .collect::<Vec<_>>()
    };
    world.run_system_cached(find).unwrap_or_default()
}

fn arrive_at(world: &mut World, id: &str) {
    let locate = |In(id): In<String>, roster: Res<Roster>, placements: Placements| {
        let point = roster.find(&id)?;
        Some((point, placements.position(point)?.truncate()))
    };
    let Ok(Some((spawn_point, at))) = world.run_system_cached_with(locate, id.to_owned()) else {
        let cause = "the scene has no actor with this ID";
        let fault = Fault::new("unknown-spawn-point", format!("spawn point {id:?}"), cause);
        return world.resource_mut::<Faults>().report(fault);
    };
    for entity in travellers(world) {
        world.trigger(Arrived {
            entity,
            spawn_point,
        });
        world.flush();
        if let Ok(traveller) = world.get_entity_mut(entity) {
            Teleport(at).apply(traveller);
        }
    }
}

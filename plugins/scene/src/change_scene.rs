//! Carries out a change of scene.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{
    AfterSceneStart, Arrived, Covered, Fault, Faults, Notice, Persistent, Placements,
    PlayerSettings, Profile, Roster, SpawnKey, TagLookup, Teleport, Transition, TransitionKind,
    Variables, end_scene,
};

use crate::changes::Cover;
use crate::crossing::Crossing;
use crate::spawn::{end_scene_and_persistent, end_scene_keeping};
use crate::{
    Game, Origin, OriginFile, PreparedScene, SceneCause, SceneChange, SceneChangeFailed,
    SceneKeeper, SceneStarted, Scenes, respawn,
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
    let Some(change) = scenes.aim(change) else {
        return;
    };
    if let Err(fault) = carry_out(world, &change) {
        let cause = fault.cause.clone();
        tell(world, "Cannot change scene", fault);
        world.resource_mut::<Scenes>().forget_result();
        world.trigger(SceneChangeFailed { change, cause });
    }
}

fn tell(world: &mut World, title: &str, fault: Fault) {
    world.trigger(Notice::new(
        title,
        format!("{}: {}", fault.subject, fault.cause),
        8.0,
    ));
    world.resource_mut::<Faults>().report(fault);
}

fn carry_out(world: &mut World, change: &SceneChange) -> Result<(), Fault> {
    let fault = |cause: String| Fault::new("scene", format!("scene {:?}", change.scene), cause);
    let keeper = world.get_resource::<SceneKeeper>().copied();
    if change.is_push() && keeper.is_none() {
        return Err(Fault::missing_plugin("SavePlugin", "suspending a scene"));
    }
    if change.is_push() && world.resource::<Scenes>().suspended().len() >= Scenes::MAX_SUSPENDED {
        return Err(fault(format!(
            "at most {} scenes can be suspended",
            Scenes::MAX_SUSPENDED
        )));
    }
    // A pop builds its scene afresh only if that cannot be brought back.
    let prepared = (!change.is_pop())
        .then(|| PreparedScene::new(world, &change.scene))
        .transpose()?;
    let crossing = change
        .shift
        .map(|shift| Crossing::begin(world, shift.as_vec2()));
    match keeper.map(|keeper| (keeper.keep)(world, change)) {
        Some(Err(cause)) if change.is_push() => return Err(fault(cause)),
        Some(Err(cause)) => tell(world, "Cannot remember the scene", fault(cause)),
        _ => {}
    }
    world.resource_mut::<Scenes>().restack(change);
    let cause = end_old_scene(world, change);
    let place = |world: &mut World| {
        if let Some(crossing) = crossing {
            crossing.end(world, &change.scene);
        }
        if let Some(id) = &change.spawn_point {
            arrive_at(world, id);
        }
    };
    match keeper.map(|keeper| (keeper.restore)(world, change)) {
        Some(Ok(true)) if change.is_pop() => return Ok(()),
        Some(Ok(true)) => {
            place_namesakes(world, &change.scene);
            place(world);
            world.flush();
            world.run_schedule(AfterSceneStart);
            return Ok(());
        }
        Some(Err(cause)) => tell(world, "The scene starts afresh", fault(cause)),
        _ => {}
    }
    let scene = prepared.map_or_else(|| PreparedScene::new(world, &change.scene), Ok)?;
    scene.spawn(world, place);
    SceneStarted::announce(world, cause, change.spawn_point.clone());
    Ok(())
}

fn end_old_scene(world: &mut World, change: &SceneChange) -> SceneCause {
    if change.is_new_game {
        end_scene_and_persistent(world);
        reset_variables(world, &change.keep);
        return SceneCause::NewGame;
    }
    if change.stacking.is_some() {
        end_scene_keeping(world, Origin::is_game_wide);
    } else if world.resource::<Scenes>().current().is_some()
        || !world.contains_resource::<crate::states::BeforeGame>()
    {
        // A state may have started the game while that was still loading. What its `OnEnter` spawned stays.
        end_scene(world);
    }
    SceneCause::Change
}

/// Puts each persistent actor where a scene writes the actor of its ID, and spawns one that has not come along.
fn place_namesakes(world: &mut World, id: &str) {
    let scene = world.resource::<Game>().definition.scenes.get(id).cloned();
    for (written, name) in scene
        .iter()
        .flat_map(|it| &it.actors)
        .filter_map(|it| Some((it, it.id.clone()?)))
    {
        match world.resource::<Roster>().find(&name) {
            Some(actor) if world.get::<Persistent>(actor).is_some() => {
                Teleport(written.transform.translation.truncate()).apply(world.entity_mut(actor));
            }
            None if written.component::<Persistent>().is_some() => {
                respawn(
                    world,
                    &Origin {
                        file: OriginFile::Scene(id.to_owned()),
                        name,
                    },
                );
            }
            _ => {}
        }
    }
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

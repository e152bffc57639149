//! What a rule takes from the player for a cutscene. It is given back however the rule ends.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_camera::CameraFollow;
use glyphstage_core::{Clock, Off, Phase, SceneEnding, Simulation, StateApp};
use glyphstage_input::Actions;
use glyphstage_ui::UiSystems;
use serde::{Deserialize, Serialize};

use super::state::RuleStates;

pub(crate) fn plugin(app: &mut App) {
    let is_locked = |holds: Res<Holds>| holds.input;
    app.init_resource::<Holds>()
        .store_state_resource_as(
            "kit.rule_holds",
            |it| *it.resource::<Holds>(),
            World::insert_resource,
        )
        .add_observer(end_pause)
        .add_systems(
            Simulation,
            mute.run_if(is_locked)
                .in_set(Phase::First)
                .after(UiSystems::Input),
        );
}

#[derive(Resource, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Holds {
    pub(crate) input: bool,
    pub(crate) camera: bool,
    /// It outlasts its rule, but not its scene.
    pub(crate) pause: bool,
}

/// The UI has had its share by now, so a cutscene's dialogue still works.
fn mute(mut actions: ResMut<Actions>) {
    let names: Vec<_> = actions.defined().map(|(name, _)| name.to_owned()).collect();
    for name in names {
        actions.consume(&name);
    }
}

fn end_pause(_: On<SceneEnding>, mut holds: ResMut<Holds>, mut clock: ResMut<Clock>) {
    if std::mem::take(&mut holds.pause) {
        clock.resume();
    }
}

pub(crate) fn release(world: &mut World) {
    let holds = world.resource::<Holds>();
    if holds.input || holds.camera {
        let _ = world.run_system_cached(release_unheld);
    }
}

fn release_unheld(
    owners: Query<&RuleStates, Allow<Disabled>>,
    cameras: Query<Entity, With<Off<CameraFollow>>>,
    mut holds: ResMut<Holds>,
    mut commands: Commands,
) {
    let runs = || owners.iter().flat_map(RuleStates::runs);
    holds.input = runs().any(|run| run.holds_input);
    if holds.camera && !runs().any(|run| run.holds_camera) {
        holds.camera = false;
        for camera in &cameras {
            commands.entity(camera).remove::<Off<CameraFollow>>();
        }
    }
}

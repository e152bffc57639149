//! What a rule takes from the player for a cutscene. That is given back however the rule ends.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_camera::CameraFollow;
use glyphstage_core::{Clock, Off, Phase, SceneEnding, Simulation, StateApp, StateDef};
use glyphstage_input::Actions;
use glyphstage_motion::Halted;
use glyphstage_save::{SaveApp, SaveLoaded};
use glyphstage_scene::{SceneChange, Scenes};
use glyphstage_schema::Run;
use glyphstage_ui::UiSystems;
use serde::{Deserialize, Serialize};

use super::commands::Speeches;
use super::rule::Rule;
use super::scripts::Scripts;
use super::state::{RuleStates, Rules};

/// The names in a run's [holds](glyphstage_schema::Run::holds).
pub(crate) const INPUT: &str = "input";
pub(crate) const CAMERA: &str = "camera";
/// A run that has paused the world counts its waits in ticks, since no steps will come.
pub(crate) const PAUSE: &str = "pause";
/// All rules are one owner of the pause, so that one can end what another began.
pub(crate) const PAUSE_OWNER: &str = "kit.rules";

pub(crate) fn plugin(app: &mut App) {
    let is_locked = |locks: Res<Locks>| locks.input;
    app.init_resource::<Locks>()
        .register_resource_state(StateDef::<Locks>::look("kit.rule_holds"))
        .register_component_state(StateDef::<PannedCamera>::marker("kit.panned"))
        .keep_with_scene("kit.rule_holds")
        .add_observer(end_pause)
        .add_observer(end_lost_pause)
        .add_systems(
            Simulation,
            mute.run_if(is_locked)
                .in_set(Phase::First)
                .after(UiSystems::Input),
        );
}

#[derive(Resource, Clone, Copy, Default, Serialize, Deserialize)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub(crate) struct Locks {
    pub(crate) input: bool,
    pub(crate) camera: bool,
    /// Whether a rule that is under way has paused the world, and so may be about to resume it.
    #[serde(default)]
    pub(crate) pause: bool,
    /// Whether an actor has been halted for its dialogue.
    #[serde(default)]
    pub(crate) speakers: bool,
}

/// A camera that follows nothing only because of a `Pan`.
#[derive(Component, Default)]
pub(crate) struct PannedCamera;

/// The UI has had its share by now, so a cutscene's dialogue still works.
fn mute(mut actions: ResMut<Actions>) {
    let names: Vec<_> = actions.defined().map(|(name, _)| name.to_owned()).collect();
    for name in names {
        actions.consume(&name);
    }
}

fn end_pause(_: On<SceneEnding>, mut clock: ResMut<Clock>) {
    clock.set_paused_by(PAUSE_OWNER, false);
}

/// Ends a pause whose rule an update has taken away.
fn end_lost_pause(
    loaded: On<SaveLoaded>,
    owners: Query<(&Rules, &RuleStates), Allow<Disabled>>,
    (locks, scripts): (Res<Locks>, Res<Scripts>),
    mut clock: ResMut<Clock>,
) {
    let mut runs = owners.iter().flat_map(|(_, states)| states.runs());
    let rules = owners.iter().flat_map(|(rules, _)| &rules.list);
    let programs = rules
        .map(|rule| &rule.program)
        .chain(scripts.values().map(|it| &it.program));
    let mut words = programs.flat_map(|program| program.words.values());
    let has_lost_run = locks.pause && !runs.any(|run| run.holds.contains(PAUSE));
    if has_lost_run
        || (loaded.is_updated && !words.any(|word| matches!(word.name(), "Pause" | "Resume")))
    {
        clock.set_paused_by(PAUSE_OWNER, false);
    }
}

/// Gives back what no rule that is under way holds any more.
pub(crate) fn release(world: &mut World) {
    let locks = world.resource::<Locks>();
    if locks.input || locks.camera || locks.pause || locks.speakers {
        let _ = world.run_system_cached(release_unheld);
    }
}

fn release_unheld(
    owners: Query<(&Rules, &RuleStates), Allow<Disabled>>,
    (scripts, scenes): (Res<Scripts>, Res<Scenes>),
    cameras: Query<Entity, (With<PannedCamera>, Allow<Disabled>)>,
    speakers: Query<(Entity, Has<Speeches>), (With<Halted>, Allow<Disabled>)>,
    mut locks: ResMut<Locks>,
    mut commands: Commands,
) {
    // A rule of the whole game holds nothing in the scene that it has pushed.
    let has_pushed = |rule: &Rule, run: &Run| {
        let word = scripts
            .program(run.script.as_ref(), rule)
            .and_then(|it| it.word_at(run.next.checked_sub(1)?));
        word.is_some_and(|it| it.name() == "PushScene")
            && !scenes.waiting().any(SceneChange::is_push)
    };
    let is_held = |name| {
        let mut all = owners
            .iter()
            .flat_map(|(rules, states)| rules.list.iter().zip(&states.0));
        all.any(|(rule, state)| {
            state
                .run
                .as_ref()
                .is_some_and(|run| run.holds.contains(name) && !has_pushed(rule, run))
        })
    };
    locks.input = is_held(INPUT);
    locks.camera = is_held(CAMERA);
    locks.pause = is_held(PAUSE);
    locks.speakers = false;
    for (speaker, is_speaking) in speakers {
        locks.speakers |= is_speaking;
        if !is_speaking {
            commands.entity(speaker).remove::<Halted>();
        }
    }
    if !locks.camera {
        for camera in &cameras {
            commands
                .entity(camera)
                .remove::<(Off<CameraFollow>, PannedCamera)>();
        }
    }
}

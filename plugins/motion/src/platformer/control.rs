//! Decides who steers a platformer, and reads the player's keys for it.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use glyphstage_core::{PlayerSettings, Roster, SpawnKey};
use glyphstage_input::{Actions, InputFrame};

use super::state::{JumpRequest, Stance};
use crate::{ActionMovement, Chase, Motion, Patrol, Platformer, PlatformerState, Wander};

type Steerers<'w, 's> = Query<
    'w,
    's,
    (
        &'static SpawnKey,
        &'static Platformer,
        &'static Motion,
        (Has<Chase>, Has<Patrol>, Has<Wander>),
    ),
    Allow<Disabled>,
>;

/// Whether a platformer that names no action has something else to steer it.
fn is_self_steered(entity: Entity, platformers: &Steerers) -> Option<bool> {
    let (_, platformer, motion, (chases, patrols, wanders)) = platformers.get(entity).ok()?;
    let has_own_way =
        chases || patrols || wanders || platformer.turns() || motion.direction != Vec2::ZERO;
    platformer.action.is_none().then_some(has_own_way)
}

pub(super) fn assign_on_add(
    added: On<Add, Platformer>,
    platformers: Steerers,
    mut commands: Commands,
) {
    if is_self_steered(added.entity, &platformers) == Some(false) {
        commands
            .entity(added.entity)
            .try_insert_if_new(ActionMovement::default());
    }
}

pub(super) fn assign_by_action(
    inserted: On<Insert, Platformer>,
    mut platformers: Query<(&Platformer, Option<&mut ActionMovement>), Allow<Disabled>>,
    mut commands: Commands,
) {
    let Ok((
        Platformer {
            action: Some(action),
            ..
        },
        movement,
    )) = platformers.get_mut(inserted.entity)
    else {
        return;
    };
    match movement {
        _ if action.is_empty() => {
            _ = commands
                .entity(inserted.entity)
                .try_remove::<ActionMovement>();
        }
        Some(mut movement) => movement.action.clone_from(action),
        None => {
            _ = commands
                .entity(inserted.entity)
                .try_insert(ActionMovement::new(action));
        }
    }
}

/// An actor's components arrive one by one, so its behaviour may come after its `Platformer`.
pub(super) fn withdraw_from_self_steered(
    inserted: On<Insert, (Chase, Patrol, Wander, Motion)>,
    platformers: Steerers,
    roster: Res<Roster>,
    mut commands: Commands,
) {
    if is_self_steered(inserted.entity, &platformers) == Some(true)
        && platformers
            .get(inserted.entity)
            .is_ok_and(|(&key, ..)| roster.is_newborn(key))
    {
        commands
            .entity(inserted.entity)
            .try_remove::<ActionMovement>();
    }
}

/// What a platformer is asked to do in one step.
#[derive(Clone, Copy, Default)]
pub(super) struct Intent {
    /// The share of its speed, to the right.
    pub(super) run: f32,
    /// From −1, which is down, to 1.
    pub(super) climb: f32,
    pub(super) holds_jump: bool,
}

impl Intent {
    pub(super) fn of(direction: Vec2) -> Self {
        // A diagonal runs as fast as a direction that is level.
        let longest = direction.abs().max_element();
        let Vec2 { x, y } = if longest > 0.0 {
            direction * (direction.length() / longest)
        } else {
            Vec2::ZERO
        };
        let is_vertical = y.abs() >= 0.7 * x.abs() && y.abs() > 0.3;
        Self {
            run: x,
            climb: if is_vertical { y.clamp(-1.0, 1.0) } else { 0.0 },
            holds_jump: false,
        }
    }
}

#[derive(SystemParam)]
pub(crate) struct Keys<'w> {
    actions: Res<'w, Actions>,
    frame: Res<'w, InputFrame>,
    settings: Res<'w, PlayerSettings>,
}

impl Keys<'_> {
    /// Adds the jump button to the intent of a player's platformer.
    pub(super) fn read(
        &self,
        movement: &ActionMovement,
        platformer: &Platformer,
        state: &mut PlatformerState,
        intent: &mut Intent,
    ) {
        let has_releases = self.frame.key_repeat_delay().is_none();
        let is_in_play = self.actions.context() == Actions::FIELD;
        let is_pressed = is_in_play && self.actions.just_pressed(&platformer.jump);
        if is_pressed {
            state.request = Some(JumpRequest {
                age: 0.0,
                is_full: !has_releases,
            });
        }
        // A pause lets go of the button with no release, which must not cut a jump short.
        intent.holds_jump = self.actions.pressed(&platformer.jump)
            || (state.stance == Stance::Jumping && !self.actions.just_released(&platformer.jump));
        if has_releases {
            (state.kept_run, state.is_run_kept) = (0.0, false);
            return;
        }

        // Pressing jump stops the repeats of the key that runs, so the run is kept until the landing.
        let steering = self.actions.steering(&movement.action);
        let is_jumping = state.is_in_air() || state.request.is_some();
        if steering.direction != Vec2::ZERO {
            state.kept_run = Intent::of(steering.direction).run * movement.scale;
            state.is_run_kept = is_jumping;
        } else if is_pressed {
            state.is_run_kept = true;
        } else if (steering.is_interrupted && !intent.holds_jump)
            || !(state.is_run_kept && (is_jumping || self.settings.keeps_walking))
        {
            (state.kept_run, state.is_run_kept) = (0.0, false);
        }
        if state.is_run_kept {
            intent.run = state.kept_run;
        }
    }
}

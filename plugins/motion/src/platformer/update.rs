//! Runs every platformer's step.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use glyphstage_collision::{Collider, CollisionResponse, Contacts, MoveAndSlide, Riding};
use glyphstage_core::{FaultReporter, FollowOffset, Off, Placements, Roster, SpawnKey};

use super::control::{Intent, Keys};
use super::ladders::Ladders;
use super::state::Stance;
use super::step::{Outcome, Step};
use crate::movement::announce;
use crate::task::MoveTask;
use crate::{
    ActionMovement, Facing, Jumped, Knockback, Landed, Motion, Platformer, PlatformerState, Route,
};

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct PlatformerData {
    entity: Entity,
    key: &'static SpawnKey,
    settings: &'static Platformer,
    state: &'static mut PlatformerState,
    motion: &'static mut Motion,
    facing: &'static mut Facing,
    collider: &'static Collider,
    riding: &'static mut Riding,
    follow_offset: &'static FollowOffset,
    movement: Option<&'static ActionMovement>,
    is_movement_off: Has<Off<ActionMovement>>,
    task: Option<&'static MoveTask>,
    has_route: Has<Route>,
    knockback: Option<&'static mut Knockback>,
    is_child: Has<ChildOf>,
}

/// The results of [`plan_steps`], which reads transforms and so cannot write them.
#[derive(Default)]
pub(crate) struct PendingSteps {
    /// How far each one moves, in its parent's space, and where a camera is then to aim.
    moves: Vec<(Entity, Vec2, FollowOffset)>,
    events: Vec<(SpawnKey, Option<Jumped>, Option<Landed>)>,
}

pub(crate) fn plan_steps(
    (time, roster, keys): (Res<Time>, Res<Roster>, Keys),
    mut platformers: Query<PlatformerData, (Without<Off<Platformer>>, Without<Off<Motion>>)>,
    collision: Option<(MoveAndSlide, Ladders, Contacts)>,
    placements: Placements,
    mut faults: FaultReporter,
    mut commands: Commands,
) -> PendingSteps {
    let mut pending = PendingSteps::default();
    let Some((mut mover, ladders, contacts)) = collision else {
        warn_once!("a `Platformer` needs the `CollisionPlugin`");
        return pending;
    };
    let delta = time.delta_secs();
    for mut actor in &mut platformers {
        let (entity, settings) = (actor.entity, actor.settings);
        if let Err(cause) = settings.check() {
            faults.report(entity, "platformer", cause);
            continue;
        }
        let Some(to_world) = placements
            .to_world(entity)
            .filter(|_| delta > 0.0 && !roster.is_newborn(*actor.key))
        else {
            continue;
        };
        let intent = actor.intent(&keys);
        let shove = actor.take_shove(delta, &mut commands);
        let mask = actor.collider.mask;
        let state = &mut *actor.state;
        let stepped = mover.with_body(entity, &to_world, &|found| ladders.is_top(found), |body| {
            let step = Step {
                settings,
                state,
                body: &mut *body,
                ladders_in: &|area| ladders.in_area(area, mask),
                intent,
                delta,
                shove,
                min_floor_normal: ops::cos(settings.max_slope),
                outcome: Outcome::default(),
            };
            (step.run(), body.offset())
        });
        let Some((outcome, offset)) = stepped else {
            continue;
        };

        let ground_at = outcome
            .ground
            .and_then(|ground| placements.to_world(ground.entity));
        actor.note_ground(
            to_world.translation,
            offset,
            ground_at.map(|at| at.translation),
            delta,
        );
        let aim = actor.steady_aim(offset.y, delta);
        actor.turn(intent.run, &outcome, &contacts);
        if offset != Vec2::ZERO || aim != *actor.follow_offset {
            let to_parent = if actor.is_child {
                placements.parent_to_world(entity).matrix2.inverse()
            } else {
                Mat2::IDENTITY
            };
            pending.moves.push((
                entity,
                to_parent.x_axis * offset.x + to_parent.y_axis * offset.y,
                aim,
            ));
        }
        let landed = outcome
            .ground
            .zip(outcome.landing_speed)
            .map(|(ground, speed)| Landed {
                entity,
                on: ground.entity,
                cell: ground.cell,
                speed,
            });
        if outcome.has_jumped || landed.is_some() {
            pending.events.push((
                *actor.key,
                outcome.has_jumped.then_some(Jumped { entity }),
                landed,
            ));
        }
    }
    pending
}

impl PlatformerDataItem<'_, '_> {
    /// Whether nothing but its own direction steers it.
    fn walks_by_itself(&self) -> bool {
        self.movement.is_none() && self.task.is_none_or(|task| task.task.is_none())
    }

    fn intent(&mut self, keys: &Keys) -> Intent {
        // What steers it may have brought the setting for a world that is seen from above.
        self.riding.set_if_neq(Riding::Always);
        if matches!(*self.facing, Facing::Up | Facing::Down) {
            *self.facing = Facing::Right;
        }
        let is_waiting_to_start =
            self.state.stance == Stance::Placed && self.motion.direction == Vec2::ZERO;
        if is_waiting_to_start && self.settings.turns() && self.walks_by_itself() {
            self.motion.direction = *self.facing.direction();
        }
        let mut intent = Intent::of(self.motion.direction);
        if let Some(movement) = self.movement
            && !self.is_movement_off
            && !self.has_route
        {
            keys.read(movement, self.settings, &mut self.state, &mut intent);
        }
        intent
    }

    /// Turns a knockback into a throw upwards, and a distance sideways for this step.
    fn take_shove(&mut self, delta: f32, commands: &mut Commands) -> Option<f32> {
        let knockback = self.knockback.as_mut()?;
        let height = knockback.take_height();
        if height > 0.0 {
            self.state
                .set_velocity(Vec2::Y * (2.0 * self.settings.gravity() * height).sqrt());
        }
        let (step, is_over) = knockback.take_step(delta);
        if is_over {
            commands.entity(self.entity).remove::<Knockback>();
        }
        Some(step.x)
    }

    /// Works out how fast its ground carries it, which it keeps when it leaves.
    fn note_ground(&mut self, start: Vec2, offset: Vec2, ground_at: Option<Vec2>, delta: f32) {
        let before = std::mem::replace(
            &mut self.state.last_positions,
            ground_at.map(|at| [start + offset, at]),
        );
        if let Some(([own_before, ground_before], ground_at)) = before.zip(ground_at) {
            // A push from another body moves only the platformer, and new ground only seems to move.
            let (moved, ground_moved) = (start - own_before, ground_at - ground_before);
            if ground_moved == Vec2::ZERO || moved == Vec2::ZERO {
                self.state.carried = Vec2::ZERO;
            } else if moved.distance(ground_moved) <= 0.5 * moved.length() {
                self.state.carried = moved / delta;
            }
        }
    }

    /// Takes the height of a jump off where the camera aims, and eases that away on a higher floor.
    fn steady_aim(&self, rise: f32, delta: f32) -> FollowOffset {
        let (height, jump_height) = (-self.follow_offset.y, self.settings.jump_height);
        let height = if self.state.is_in_air() {
            (height + rise).min(
                jump_height
                    * (1.1 + f32::from(self.state.air_jumps_used)).max(height / jump_height),
            )
        } else {
            height + rise.min(0.0) - 3.0 * jump_height * delta
        };
        FollowOffset(vec2(self.follow_offset.x, 0.0 - height.max(0.0)))
    }

    fn turn(&mut self, run: f32, outcome: &Outcome, contacts: &Contacts) {
        if run == 0.0 {
            return;
        }
        let meets_body = || {
            let mut solids = contacts
                .of(self.entity)
                .filter(|contact| contact.response == CollisionResponse::Solid);
            solids.any(|contact| contact.resolved && contact.normal.x * run.signum() > 0.9)
        };
        let is_blocked = outcome.is_at_edge
            || (self.settings.turns_at_walls && (outcome.has_hit_wall || meets_body()));
        let turns = is_blocked && self.walks_by_itself();
        if turns {
            self.motion.direction.x = -self.motion.direction.x;
            self.state.velocity.x = 0.0;
        }
        self.facing.set_if_neq(if (run > 0.0) == turns {
            Facing::Left
        } else {
            Facing::Right
        });
    }
}

pub(crate) fn apply_steps(
    In(mut pending): In<PendingSteps>,
    mut platformers: Query<(&mut Transform, &mut FollowOffset)>,
    mut commands: Commands,
) {
    for (entity, offset, aim) in pending.moves {
        if let Ok((mut transform, mut follow_offset)) = platformers.get_mut(entity)
            && offset.is_finite()
        {
            transform.translation += offset.extend(0.0);
            follow_offset.set_if_neq(aim);
        }
    }
    pending.events.sort_unstable_by_key(|&(key, ..)| key);
    for (_, jumped, landed) in pending.events {
        if let Some(jumped) = jumped {
            announce(&mut commands, jumped);
        }
        if let Some(landed) = landed {
            announce(&mut commands, landed);
        }
    }
}

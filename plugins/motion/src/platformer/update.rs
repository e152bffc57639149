//! Runs every platformer's step.

use bevy::ecs::batching::BatchingStrategy;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::tasks::ComputeTaskPool;
use bevy::utils::Parallel;
use glyphstage_collision::{Collider, CollisionResponse, Contacts, MoveAndSlide, Riding};
use glyphstage_core::{FaultReporter, FollowOffset, Off, Placements, Roster, SpawnKey, planar};

use super::control::{Intent, Keys};
use super::ladders::Ladders;
use super::state::{Grip, Stance};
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
    transform: &'static Transform,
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

/// How many platformers are worth another thread.
const MIN_BATCH: usize = 128;

/// One result of [`plan_steps`], which reads transforms and so cannot write them.
pub(crate) struct PendingStep {
    entity: Entity,
    /// How far the platformer moves, in its parent's space.
    offset: Vec2,
    /// Where a camera is then to aim.
    aim: FollowOffset,
}

/// What is done for a platformer afterwards, in spawn order.
pub(crate) enum Report {
    Fault(&'static str),
    KnockbackEnded,
    Jumped,
    Landed(Landed),
}

#[derive(Default)]
pub(crate) struct PendingSteps {
    steps: Vec<PendingStep>,
    reports: Vec<(SpawnKey, Entity, Report)>,
}

/// All that a platformer's step reads.
#[derive(SystemParam)]
pub(crate) struct Surroundings<'w, 's> {
    time: Res<'w, Time>,
    roster: Res<'w, Roster>,
    keys: Keys<'w>,
    mover: MoveAndSlide<'w, 's>,
    ladders: Ladders<'w, 's>,
    contacts: Contacts<'w, 's>,
    placements: Placements<'w, 's>,
}

impl Surroundings<'_, '_> {
    fn position_of(&self, actor: SpawnKey) -> Option<Vec2> {
        let actor = self.roster.entity(actor)?;
        Some(self.placements.to_world(actor)?.translation)
    }
}

/// Each step reads only what the last pass left, so the steps can run in any order and in parallel.
pub(crate) fn plan_steps(
    mut platformers: Query<PlatformerData, (Without<Off<Platformer>>, Without<Off<Motion>>)>,
    surroundings: Option<Surroundings>,
    mut by_thread: Local<Parallel<PendingSteps>>,
) -> Vec<PendingSteps> {
    let Some(surroundings) = surroundings else {
        warn_once!("a `Platformer` needs the `CollisionPlugin`");
        return Vec::new();
    };
    if platformers.count() < 2 * MIN_BATCH || ComputeTaskPool::try_get().is_none() {
        let mut pending = PendingSteps::default();
        for mut actor in &mut platformers {
            actor.step(&surroundings, &mut pending);
        }
        return vec![pending];
    }
    let batches = platformers
        .par_iter_mut()
        .batching_strategy(BatchingStrategy::fixed(MIN_BATCH));
    batches.for_each_init(
        || by_thread.borrow_local_mut(),
        |pending, mut actor| actor.step(&surroundings, pending),
    );
    by_thread.iter_mut().map(std::mem::take).collect()
}

impl PlatformerDataItem<'_, '_> {
    fn step(&mut self, around: &Surroundings, pending: &mut PendingSteps) {
        let (entity, key, settings) = (self.entity, *self.key, self.settings);
        let mut report = |report| pending.reports.push((key, entity, report));
        if let Err(cause) = settings.check() {
            return report(Report::Fault(cause));
        }
        let delta = around.time.delta_secs();
        if delta <= 0.0 || around.roster.is_newborn(key) {
            return;
        }
        let parent_to_world = self
            .is_child
            .then(|| around.placements.parent_to_world(entity));
        let to_world = parent_to_world.map_or(planar(self.transform), |parent| {
            parent * planar(self.transform)
        });
        let intent = self.intent(&around.keys);
        let shove = self.take_shove(delta);
        if shove.is_some_and(|(_, is_last)| is_last) {
            report(Report::KnockbackEnded);
        }
        let (ladders, mask) = (&around.ladders, self.collider.mask);
        let ladder_offset = self.follow_ladder(to_world.translation, around);
        let stepped =
            around
                .mover
                .with_body(entity, &to_world, &|found| ladders.is_top(found), |body| {
                    let step = Step {
                        settings,
                        state: &mut self.state,
                        body: &mut *body,
                        ladders_in: &|area| ladders.in_area(area, mask),
                        ladder_offset,
                        intent,
                        delta,
                        shove: shove.map(|(distance, _)| distance),
                        min_floor_normal: ops::cos(settings.max_slope),
                        outcome: Outcome::default(),
                    };
                    (step.run(), body.offset(), body.bounds())
                });
        let Some((outcome, offset, bounds)) = stepped else {
            return;
        };
        let held = (self.state.is_climbing()).then(|| ladders.first_in(bounds, mask));
        self.state.grip = held.flatten().and_then(|ladder| {
            Some(Grip {
                ladder,
                ladder_at: around.position_of(ladder)?,
                climber_at: to_world.translation + offset,
            })
        });

        // Ground that has not moved the platformer need not be looked up.
        let is_carried = self
            .state
            .last_positions
            .is_none_or(|[own, _]| !own.abs_diff_eq(to_world.translation, 0.001));
        let ground_at = outcome
            .ground
            .and_then(|ground| match self.state.last_positions {
                Some([_, ground_at]) if !is_carried => Some(ground_at),
                _ => Some(around.placements.to_world(ground.entity)?.translation),
            });
        self.note_ground(to_world.translation, offset, ground_at, delta);
        self.turn(intent.run, &outcome, &around.contacts);
        if outcome.has_jumped {
            report(Report::Jumped);
        }
        if let Some((ground, speed)) = outcome.ground.zip(outcome.landing_speed) {
            report(Report::Landed(Landed {
                entity,
                on: ground.entity,
                cell: ground.cell,
                speed,
            }));
        }
        let aim = self.steady_aim(offset.y, delta);
        if offset != Vec2::ZERO || aim != *self.follow_offset {
            let offset = parent_to_world.map_or(offset, |parent| parent.matrix2.inverse() * offset);
            pending.steps.push(PendingStep {
                entity,
                offset,
                aim,
            });
        }
    }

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

    /// Turns a knockback into a throw upwards, and a distance sideways for this step. Also says
    /// whether that was the last.
    fn take_shove(&mut self, delta: f32) -> Option<(f32, bool)> {
        let knockback = self.knockback.as_mut()?;
        let height = knockback.take_height();
        if height > 0.0 {
            self.state
                .set_velocity(Vec2::Y * (2.0 * self.settings.gravity() * height).sqrt());
        }
        let (step, is_over) = knockback.take_step(delta);
        Some((step.x, is_over))
    }

    /// How far a climber must go to keep up with its ladder, whose speed it keeps when it lets go.
    fn follow_ladder(&mut self, here: Vec2, around: &Surroundings) -> Vec2 {
        let Some(grip) = self.state.grip.filter(|_| self.state.is_climbing()) else {
            return Vec2::ZERO;
        };
        let ladder_at = around.position_of(grip.ladder).unwrap_or(grip.ladder_at);
        let moved = ladder_at - grip.ladder_at;
        self.state.carried = moved / around.time.delta_secs();
        if moved == Vec2::ZERO {
            return moved;
        }
        // A lift under its feet may have carried it already.
        moved - (here - grip.climber_at)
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
    In(batches): In<Vec<PendingSteps>>,
    mut platformers: Query<(&mut Transform, &mut FollowOffset)>,
    mut faults: FaultReporter,
    mut commands: Commands,
) {
    let mut reports = Vec::new();
    for batch in batches {
        reports.extend(batch.reports);
        for PendingStep {
            entity,
            offset,
            aim,
        } in batch.steps
        {
            if let Ok((mut transform, mut follow_offset)) = platformers.get_mut(entity)
                && offset.is_finite()
            {
                transform.translation += offset.extend(0.0);
                follow_offset.set_if_neq(aim);
            }
        }
    }
    reports.sort_by_key(|&(key, ..)| key);
    for (_, entity, report) in reports {
        match report {
            Report::Fault(cause) => faults.report(entity, "platformer", cause),
            Report::KnockbackEnded => _ = commands.entity(entity).try_remove::<Knockback>(),
            Report::Jumped => announce(&mut commands, Jumped { entity }),
            Report::Landed(landed) => announce(&mut commands, landed),
        }
    }
}

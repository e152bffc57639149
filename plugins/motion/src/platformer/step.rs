//! Moves one platformer through one step of the world.

use bevy::prelude::*;
use glyphstage_collision::{MoveHit, MovingBody};

use super::control::Intent;
use super::state::Stance;
use crate::{Platformer, PlatformerState};

/// How near the ground or a wall counts as on it.
const REACH: f32 = 1.0;
/// The most slopes that one move follows.
const MAX_SLOPES: usize = 8;
/// The seconds for which a jump off a wall or a ladder cannot be steered back to it.
const PUSH_OFF_TIME: f32 = 0.16;

/// What happened in a step.
#[derive(Default)]
pub(super) struct Outcome {
    pub(super) has_jumped: bool,
    /// What it stands on at the end.
    pub(super) ground: Option<MoveHit>,
    /// The speed of the fall that ended there.
    pub(super) landing_speed: Option<f32>,
    pub(super) has_hit_wall: bool,
    pub(super) is_at_edge: bool,
}

pub(super) struct Step<'a, 'b> {
    pub(super) settings: &'a Platformer,
    pub(super) state: &'a mut PlatformerState,
    pub(super) body: &'a mut MovingBody<'b>,
    /// The box round the ladders in an area.
    pub(super) ladders_in: &'a dyn Fn(Rect) -> Option<Rect>,
    /// How far the ladder that it holds takes it in this step.
    pub(super) ladder_offset: Vec2,
    pub(super) intent: Intent,
    pub(super) delta: f32,
    /// How far a knockback takes it sideways in this step, in place of its own run.
    pub(super) shove: Option<f32>,
    /// The least upward part of the normal of ground.
    pub(super) min_floor_normal: f32,
    pub(super) outcome: Outcome,
}

impl Step<'_, '_> {
    pub(super) fn run(mut self) -> Outcome {
        self.body.prepare_to_walk(self.likely_reach());
        if self.state.stance == Stance::Placed && !self.snap_to_ground(0.5) {
            self.state.stance = Stance::Thrown;
        }
        if self.ladder_offset != Vec2::ZERO {
            self.body.set_drops_through(true);
            self.body.move_and_slide(self.ladder_offset);
            self.body.set_drops_through(false);
        }
        self.grab_ladder();
        self.accelerate();
        self.drop_through_ledge();
        self.jump();
        match self.state.stance {
            Stance::Climbing => self.climb(),
            Stance::Standing { normal, .. } => self.walk(normal),
            _ => self.fly(),
        }
        let state = self.state;
        state.air_time = if state.is_in_air() {
            state.air_time + self.delta
        } else {
            0.0
        };
        state.unsteered_time = (state.unsteered_time - self.delta).max(0.0);
        self.outcome
    }

    /// The offsets within which this step will most likely stay.
    fn likely_reach(&self) -> Rect {
        let step = self.state.velocity * self.delta;
        let reach = if self.state.is_on_ground() {
            let depth = self.snap_distance(step.x);
            Rect::from_corners(vec2(0.0, -depth), vec2(step.x, depth / 2.0))
        } else {
            Rect::from_corners(Vec2::ZERO, step)
        };
        reach.inflate(REACH / 2.0)
    }

    fn is_floor(&self, hit: &MoveHit) -> bool {
        hit.normal.y >= self.min_floor_normal
    }

    /// How far the ground can fall away over a run that goes up the steepest slope and down another.
    fn snap_distance(&self, run: f32) -> f32 {
        let cosine = self.min_floor_normal;
        REACH + 2.0 * run.abs() * (1.0 - cosine * cosine).sqrt() / cosine
    }

    fn accelerate(&mut self) {
        let (settings, state) = (self.settings, &mut *self.state);
        if state.unsteered_time == 0.0 {
            let control = if state.is_in_air() {
                settings.air_control
            } else {
                1.0
            };
            let most = settings.acceleration * control * self.delta;
            state.velocity.x +=
                (self.intent.run * settings.speed - state.velocity.x).clamp(-most, most);
        }
    }

    fn drop_through_ledge(&mut self) {
        if matches!(
            self.state.stance,
            Stance::Standing {
                is_one_way: true,
                ..
            }
        ) && self.intent.climb < 0.0
        {
            self.body.set_drops_through(true);
            // It must outrun a ledge that is on its way down.
            let sinking = self.state.carried.y.min(0.0);
            let drop = Vec2::Y * (sinking * self.delta - REACH);
            if self.body.cast(drop).is_none() {
                self.body.move_until_hit(drop);
                self.state.velocity.y = sinking;
                self.state.stance = Stance::Thrown;
                self.state.request = None;
            }
            self.body.set_drops_through(false);
        }
    }

    fn jump(&mut self) {
        let settings = self.settings;
        if let Some(mut request) = self.state.request.take() {
            let is_late =
                self.state.stance == Stance::Falling && self.state.air_time <= settings.late_jump;
            let mut speed = settings.jump_speed();
            if !self.state.is_in_air() || is_late {
                speed += self.state.carried.y.max(0.0);
            } else if let Some(side) = self.wall_to_jump_off() {
                self.state.velocity.x = -side * settings.speed;
                self.state.unsteered_time = PUSH_OFF_TIME;
                self.state.kept_run = -side * self.state.kept_run.abs();
            } else if self.state.air_jumps_used < settings.air_jumps {
                self.state.air_jumps_used += 1;
            } else {
                request.age += self.delta;
                self.state.request =
                    (request.age <= settings.early_jump + self.delta).then_some(request);
                return self.cut_jump_short();
            }
            self.state.velocity.y = speed;
            self.state.stance = if request.is_full {
                Stance::Thrown
            } else {
                Stance::Jumping
            };
            self.state.air_time = 0.0;
            self.outcome.has_jumped = true;
        }
        self.cut_jump_short();
    }

    fn cut_jump_short(&mut self) {
        if self.state.stance == Stance::Jumping && !self.intent.holds_jump {
            self.state.stance = Stance::Thrown;
            self.state.velocity.y = self
                .state
                .velocity
                .y
                .min(self.state.velocity.y * self.settings.short_hop);
        }
    }

    fn wall_to_jump_off(&mut self) -> Option<f32> {
        let first = if self.intent.run < 0.0 { -1.0 } else { 1.0 };
        [first, -first]
            .into_iter()
            .find(|&side| self.settings.wall_jumps && self.is_wall_on(side, 3.0 * REACH))
    }

    fn is_wall_on(&mut self, side: f32, within: f32) -> bool {
        self.body
            .cast(vec2(side * within, 0.0))
            .is_some_and(|hit| hit.normal.y.abs() < 0.5)
    }

    fn sideways_step(&self) -> f32 {
        self.shove.unwrap_or(self.state.velocity.x * self.delta)
    }

    fn walk(&mut self, normal: Vec2) {
        let mut run = self.sideways_step();
        if self.settings.turns_at_edges
            && self.shove.is_none()
            && run != 0.0
            && self.is_at_edge(run)
        {
            self.outcome.is_at_edge = true;
            (self.state.velocity.x, run) = (0.0, 0.0);
        }
        self.move_sideways(run, normal);
        if !self.snap_to_ground(self.snap_distance(run)) {
            self.state.stance = Stance::Falling;
            self.state.velocity.y = 0.0;
        }
    }

    /// Whether there is no ground under where the body would be, one body's width further on.
    fn is_at_edge(&mut self, run: f32) -> bool {
        let ahead = run + self.body.bounds().width().copysign(run);
        let depth = self.snap_distance(ahead) / 2.0 + REACH;
        self.body
            .cast_from(vec2(ahead, 0.0), Vec2::NEG_Y * depth)
            .is_none()
            && self.body.cast(vec2(ahead, 0.0)).is_none()
    }

    /// Moves by `run` across, following the ground with this normal and any that it meets.
    fn move_sideways(&mut self, run: f32, mut normal: Vec2) {
        let goal = self.body.offset().x + run;
        let mut left = run;
        for _ in 0..MAX_SLOPES {
            if left * run <= 0.0 {
                return;
            }
            match self
                .body
                .move_until_hit(vec2(left, -left * normal.x / normal.y))
            {
                None => return,
                Some(hit) if self.is_floor(&hit) => normal = hit.normal,
                Some(_) => {
                    self.outcome.has_hit_wall = true;
                    self.state.velocity.x = 0.0;
                    self.state.carried.x = 0.0;
                    return;
                }
            }
            left = goal - self.body.offset().x;
        }
    }

    /// Moves down onto ground that is within `distance`. Returns whether there was any.
    fn snap_to_ground(&mut self, distance: f32) -> bool {
        let least = self.min_floor_normal;
        let was_level = matches!(
            self.state.stance,
            Stance::Standing {
                normal: Vec2::Y,
                ..
            }
        );
        let mut found = None;
        self.body.move_to_hit_if(Vec2::NEG_Y * distance, |hit| {
            found = hit.copied();
            hit.is_some_and(|hit| hit.normal.y >= least)
        });
        match found {
            Some(hit) if self.is_floor(&hit) => self.stand_on(hit, hit.normal),
            Some(hit) if was_level && self.is_wedged(&hit) => self.stand_on(hit, Vec2::Y),
            _ => return false,
        }
        true
    }

    /// Whether the body is held between a steep slope and something opposite.
    fn is_wedged(&mut self, slope: &MoveHit) -> bool {
        let downhill = Vec2::NEG_Y
            .reject_from_normalized(slope.normal)
            .normalize_or_zero();
        self.body
            .cast(downhill * 0.05)
            .is_some_and(|other| other.normal.x * slope.normal.x < 0.0)
    }

    fn stand_on(&mut self, ground: MoveHit, normal: Vec2) {
        if self.state.is_in_air() {
            self.outcome.landing_speed = Some((-self.state.velocity.y).max(0.0));
            self.state.carried = Vec2::ZERO;
        }
        self.state.stance = Stance::Standing {
            normal,
            is_one_way: ground.is_one_way,
        };
        self.state.velocity.y = 0.0;
        self.state.air_jumps_used = 0;
        self.outcome.ground = Some(ground);
    }

    /// Moves each axis by itself, in the order that helps the body onto a ledge.
    fn fly(&mut self) {
        let rise = self.apply_gravity();
        if rise > 0.0 {
            self.rise(rise);
            self.move_sideways(self.sideways_step(), Vec2::Y);
        } else {
            self.move_sideways(self.sideways_step(), Vec2::Y);
            self.fall(-rise);
        }
        // Once it touches a platform, collision carries it instead.
        let drift = self.state.carried.x * self.delta;
        if drift != 0.0 && (rise > 0.0 || !self.snap_to_ground(0.01)) {
            self.move_sideways(drift, Vec2::Y);
        }
    }

    /// Changes the upward speed, and returns the exact height gained on the way.
    fn apply_gravity(&mut self) -> f32 {
        let (gravity, speed) = (self.settings.gravity(), self.state.velocity.y);
        if speed > 0.0 {
            // A step that would pass the top of the jump ends there, so every tick rate reaches it.
            let time = self.delta.min(speed / gravity);
            self.state.velocity.y = if time < self.delta {
                0.0
            } else {
                speed - gravity * time
            };
            return (speed - gravity * time / 2.0) * time;
        }
        let run = self.intent.run;
        let sliding_speed = self
            .settings
            .wall_slide
            .filter(|_| run != 0.0 && self.is_wall_on(run.signum(), REACH));
        if sliding_speed.is_some() {
            self.state.stance = Stance::WallSliding;
        } else if self.state.is_wall_sliding() {
            self.state.stance = Stance::Thrown;
        }
        // A throw downwards keeps its speed.
        let fastest = sliding_speed.unwrap_or(self.settings.max_fall.max(-speed));
        let speed = speed.max(-fastest);
        self.state.velocity.y = (speed - gravity * self.delta).max(-fastest);
        speed.midpoint(self.state.velocity.y) * self.delta
    }

    fn rise(&mut self, height: f32) {
        let goal = self.body.offset().y + height;
        if self.body.move_until_hit(Vec2::Y * height).is_none() {
            return;
        }
        let rest = Vec2::Y * (goal - self.body.offset().y);
        let nudge = self.body.sidestep(rest, self.settings.corner_nudge);
        if let Some(nudge) = nudge.filter(|nudge| nudge.x * self.intent.run >= 0.0) {
            self.body.move_until_hit(nudge);
        }
        // An overhang that is steep enough turns the jump aside, and does not end it.
        let slide = self.body.move_and_slide(rest);
        if slide
            .hits
            .iter()
            .any(|hit| -hit.normal.y >= self.min_floor_normal)
            || slide.hits.len() > 1
        {
            self.state.velocity.y = 0.0;
        }
    }

    fn fall(&mut self, depth: f32) {
        let mut rest = Vec2::NEG_Y * depth;
        for _ in 0..MAX_SLOPES {
            let goal = self.body.offset() + rest;
            let Some(hit) = self.body.move_until_hit(rest) else {
                return;
            };
            if self.is_floor(&hit) {
                return self.stand_on(hit, hit.normal);
            }
            if self.is_wedged(&hit) {
                return self.stand_on(hit, Vec2::Y);
            }
            rest = (goal - self.body.offset()).reject_from_normalized(hit.normal);
        }
    }

    /// The ladder at the body's middle, from `below` its feet to its head.
    fn ladder(&self, below: f32) -> Option<Rect> {
        let body = self.body.bounds();
        let inset = body.width() / 4.0;
        (self.ladders_in)(Rect::new(
            body.min.x + inset,
            body.min.y - below,
            body.max.x - inset,
            body.max.y,
        ))
    }

    fn grab_ladder(&mut self) {
        let (climb, state) = (self.intent.climb, &*self.state);
        let has_just_jumped =
            state.is_in_air() && state.velocity.y > 0.0 && state.air_time < PUSH_OFF_TIME;
        if climb == 0.0 || state.is_climbing() || has_just_jumped {
            return;
        }
        let feet = self.body.bounds().min.y;
        let leads_on = |ladder: Rect| {
            if climb > 0.0 {
                ladder.max.y > feet + 0.05
            } else {
                ladder.min.y < feet - 0.05
            }
        };
        if self.ladder(REACH).is_some_and(leads_on) {
            self.state.stance = Stance::Climbing;
            self.state.carried = Vec2::ZERO;
            self.state.air_jumps_used = 0;
        }
    }

    fn climb(&mut self) {
        let Some(ladder) = self.ladder(REACH) else {
            self.state.stance = Stance::Falling;
            self.state.velocity.y = 0.0;
            return self.fly();
        };
        let (body, speed) = (self.body.bounds(), self.settings.climb_speed);
        self.state.velocity = vec2(self.intent.run, self.intent.climb) * speed;
        let mut step = self.state.velocity * self.delta;
        step.x = self.shove.unwrap_or(step.x);
        // Lining up with a narrow ladder takes the body through the hole that the ladder leads to.
        if step.x == 0.0 && ladder.width() <= 3.0 * body.width() {
            step.x = (ladder.center().x - body.center().x).clamp(-step.y.abs(), step.y.abs());
        }
        let to_top = ladder.max.y - body.min.y;
        self.body.set_drops_through(true);
        let slide = self.body.move_and_slide(step.with_y(step.y.min(to_top)));
        self.body.set_drops_through(false);
        let has_arrived = if step.y > 0.0 {
            to_top - slide.offset.y < 0.01
        } else {
            step.x == 0.0 && slide.hits.iter().any(|hit| self.is_floor(hit))
        };
        if has_arrived && !self.snap_to_ground(REACH) {
            self.state.stance = Stance::Falling;
            self.state.velocity.y = 0.0;
        }
    }
}

//! How a platformer moves.

use bevy::prelude::*;
use glyphstage_collision::{Collider, CollisionBody, Riding};
use glyphstage_core::FollowOffset;
use serde::{Deserialize, Serialize};

use crate::{Facing, Motion, PlatformerState};

/// Makes an actor run, jump and climb under gravity. Distances are in world units, and times in seconds.
///
/// The [`Motion`]'s direction steers it: x runs, up climbs, and down climbs or drops through a one-way
/// ledge. The player sets that direction, unless the actor starts with a `Chase`, a `Patrol`, a
/// `Wander`, a direction or a reason to turn. A ladder is a tile or a collider with the tag `ladder`.
///
/// ```
/// # use bevy::prelude::*;
/// # use glyphstage_motion::Platformer;
/// let mut acrobat = Platformer::new(120.0, 56.0);
/// acrobat.air_jumps = 1;
/// acrobat.wall_jumps = true;
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(
    Motion, Facing, PlatformerState, FollowOffset, CollisionBody,
    Collider = Collider::rectangle(10.0, 14.0).solid(),
    Riding = Riding::Always
)]
#[non_exhaustive]
#[doc(alias = "CharacterController", alias = "gravity")]
pub struct Platformer {
    /// The running speed: 96 by default.
    pub speed: f32,
    /// How high a full jump goes: 40 by default.
    pub jump_height: f32,
    /// The time to the top of a full jump, which with its height gives the gravity: 0.35 by default.
    pub jump_time: f32,
    /// The 2D action that steers it. By default `move`, if nothing else steers it; `""` for none.
    pub action: Option<String>,
    /// The button that makes a player's platformer jump: `confirm` by default.
    pub jump: String,
    /// How fast its running speed changes, per second: 1,000 by default.
    pub acceleration: f32,
    /// Multiplies the acceleration in the air: 0.65 by default.
    pub air_control: f32,
    /// The greatest speed of a fall: 320 by default.
    pub max_fall: f32,
    /// Multiplies the upward speed when the button is let go: 0.45 by default, and 1 for no short hop.
    pub short_hop: f32,
    /// How long after leaving an edge it can still jump: 0.1 by default.
    #[doc(alias = "coyote_time")]
    pub late_jump: f32,
    /// How long before landing a press still counts: 0.12 by default.
    #[doc(alias = "jump_buffer")]
    pub early_jump: f32,
    /// How far a jump is moved sideways to miss a ceiling's corner: 4 by default.
    pub corner_nudge: f32,
    /// The steepest ground, in radians: 0.88 by default, which is 50°.
    pub max_slope: f32,
    /// The speed on a ladder: 64 by default.
    pub climb_speed: f32,
    /// How many more times it can jump before it lands: 1 is a double jump. None by default.
    pub air_jumps: u8,
    /// The greatest speed of a fall while it pushes against a wall. By default walls do not slow it.
    pub wall_slide: Option<f32>,
    /// Whether it can jump off a wall. Not by default.
    pub wall_jumps: bool,
    /// Whether it turns back at a wall or another body. Not by default.
    pub turns_at_walls: bool,
    /// Whether it turns back at an edge, or stops there if a behaviour steers it. Not by default.
    pub turns_at_edges: bool,
}

impl Default for Platformer {
    fn default() -> Self {
        Self::new(96.0, 40.0)
    }
}

impl Platformer {
    /// The tag of the tiles and colliders that can be climbed.
    pub const LADDER: &str = "ladder";

    /// Runs at `speed`, and jumps as high as `jump_height`.
    pub fn new(speed: f32, jump_height: f32) -> Self {
        Self {
            speed,
            jump_height,
            jump_time: 0.35,
            action: None,
            jump: "confirm".into(),
            acceleration: 1000.0,
            air_control: 0.65,
            max_fall: 320.0,
            short_hop: 0.45,
            late_jump: 0.1,
            early_jump: 0.12,
            corner_nudge: 4.0,
            max_slope: 0.88,
            climb_speed: 64.0,
            air_jumps: 0,
            wall_slide: None,
            wall_jumps: false,
            turns_at_walls: false,
            turns_at_edges: false,
        }
    }

    /// The downward acceleration, per second.
    pub fn gravity(&self) -> f32 {
        self.jump_speed() / self.jump_time
    }

    /// The upward speed at which a jump starts.
    pub fn jump_speed(&self) -> f32 {
        2.0 * self.jump_height / self.jump_time
    }

    /// Says why the platformer cannot move, if it cannot.
    pub fn check(&self) -> Result<(), &'static str> {
        let is_amount = |amount: &f32| (0.0..=f32::MAX).contains(amount);
        let amounts = [
            self.speed,
            self.acceleration,
            self.air_control,
            self.max_fall,
            self.late_jump,
            self.early_jump,
            self.corner_nudge,
            self.climb_speed,
            self.wall_slide.unwrap_or_default(),
        ];
        if !(self.jump_height > 0.0 && self.jump_time > 0.0 && self.gravity().is_normal()) {
            Err("`jump_height` and `jump_time` give the gravity, and must be greater than 0")
        } else if !amounts.iter().all(is_amount) {
            Err("a platformer's speeds, times and distances must be finite, and not negative")
        } else if !(0.0..=1.0).contains(&self.short_hop) {
            Err("`short_hop` must be from 0 to 1")
        } else if !(0.0..=1.5).contains(&self.max_slope) {
            Err("`max_slope` is in radians, and must be from 0 to 1.5")
        } else {
            Ok(())
        }
    }

    pub(crate) fn turns(&self) -> bool {
        self.turns_at_walls || self.turns_at_edges
    }
}

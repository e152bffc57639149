//! What a platformer is doing, and the events that tell of it.

use bevy::prelude::*;
use glyphstage_core::{FollowOffset, Seamless, SpawnKey, Teleported};
use serde::{Deserialize, Serialize};

/// What a [`Platformer`](crate::Platformer) is doing now. Through it a game can make one jump, or throw it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component)]
#[serde(default)]
pub struct PlatformerState {
    pub(super) velocity: Vec2,
    pub(super) stance: Stance,
    /// The velocity of the platform that it stands on, or that it last left.
    pub(super) carried: Vec2,
    /// Its own position and its ground's, when its last step ended on the ground.
    pub(super) last_positions: Option<[Vec2; 2]>,
    /// The ladder that it held when its last step ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) grip: Option<Grip>,
    /// The seconds since it left the ground or a ladder.
    pub(super) air_time: f32,
    pub(super) air_jumps_used: u8,
    /// A press that has not become a jump yet.
    pub(super) request: Option<JumpRequest>,
    /// The seconds for which a wall jump ignores the steering.
    pub(super) unsteered_time: f32,
    /// The direction that is kept through a jump, where keys report no releases.
    pub(super) kept_run: f32,
    /// Whether `kept_run` is in force.
    pub(super) is_run_kept: bool,
}

/// Where a climber and its ladder were.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
pub(super) struct Grip {
    pub(super) ladder: SpawnKey,
    pub(super) ladder_at: Vec2,
    pub(super) climber_at: Vec2,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
pub(super) enum Stance {
    /// It has just been spawned or teleported, and has yet to look for the ground.
    #[default]
    Placed,
    Standing {
        normal: Vec2,
        is_one_way: bool,
    },
    Climbing,
    /// It has walked off an edge, and may still jump.
    Falling,
    /// It is rising from a jump that a release cuts short.
    Jumping,
    /// It is in the air, and the button has no more say.
    Thrown,
    WallSliding,
}

#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
pub(super) struct JumpRequest {
    pub(super) age: f32,
    /// Whether the jump goes its full height, whatever the button does.
    pub(super) is_full: bool,
}

impl PlatformerState {
    /// Its own velocity, without that of a platform. On a slope only x counts.
    pub fn velocity(&self) -> Vec2 {
        self.velocity
    }

    /// Throws it, as a spring or a blow does. An upward velocity takes it off the ground, and gives
    /// it back its air jumps. A velocity that is not finite is ignored.
    pub fn set_velocity(&mut self, velocity: Vec2) {
        if !velocity.is_finite() {
            return;
        }
        if (velocity.y > 0.0 && velocity.y != self.velocity.y) || self.is_climbing() {
            self.stance = Stance::Thrown;
            self.air_jumps_used = 0;
        }
        self.velocity = velocity;
    }

    /// Makes it jump its full height in its next step, or as it lands if that is soon.
    pub fn jump(&mut self) {
        self.request = Some(JumpRequest {
            age: 0.0,
            is_full: true,
        });
    }

    /// Whether it stands on the ground, a ledge or another body.
    pub fn is_on_ground(&self) -> bool {
        matches!(self.stance, Stance::Standing { .. })
    }

    /// Whether it is on a ladder.
    pub fn is_climbing(&self) -> bool {
        self.stance == Stance::Climbing
    }

    /// Whether it is sliding down a wall.
    pub fn is_wall_sliding(&self) -> bool {
        self.stance == Stance::WallSliding
    }

    /// Whether it is off the ground and not on a ladder.
    pub fn is_in_air(&self) -> bool {
        !matches!(
            self.stance,
            Stance::Placed | Stance::Standing { .. } | Stance::Climbing
        )
    }
}

/// Sent, and triggered on a [`Platformer`](crate::Platformer), when it jumps.
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Jumped {
    /// The platformer.
    #[serde(with = "glyphstage_core::entity_as_key")]
    pub entity: Entity,
}

/// Sent, and triggered on a [`Platformer`](crate::Platformer), when it comes down from the air.
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Landed {
    /// The platformer.
    #[serde(with = "glyphstage_core::entity_as_key")]
    pub entity: Entity,
    /// The collider or the map that it stands on.
    #[serde(with = "glyphstage_core::entity_as_key")]
    pub on: Entity,
    /// The column and row, if that is a map.
    pub cell: Option<UVec2>,
    /// How fast it was falling.
    pub speed: f32,
}

pub(super) fn stop_after_teleport(
    teleported: On<Teleported>,
    mut platformers: Query<(&mut PlatformerState, &mut FollowOffset, Has<Seamless>)>,
) {
    if let Ok((mut state, mut offset, is_seamless)) = platformers.get_mut(teleported.entity) {
        if is_seamless {
            (state.last_positions, state.grip, *offset) = default();
        } else {
            (*state, *offset) = default();
        }
    }
}

//! Which way an actor looks.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::Arrived;
use glyphstage_core::SpawnKey;
use serde::{Deserialize, Serialize};

/// Which way an actor looks: the way it last moved, or tried to.
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize,
)]
#[reflect(Component, Default, Deserialize)]
#[require(SpawnKey)]
pub enum Facing {
    /// Towards the top of the screen.
    Up,
    /// Towards the bottom of the screen, which is the default.
    #[default]
    Down,
    /// To the left.
    Left,
    /// To the right.
    Right,
}

impl Facing {
    /// All four facings.
    pub const ALL: [Self; 4] = [Self::Up, Self::Down, Self::Left, Self::Right];

    /// The facing nearest to a direction in the world, unless that is zero. A diagonal counts as
    /// sideways.
    pub fn of(direction: Vec2) -> Option<Self> {
        // Rounding must not decide a diagonal.
        let is_sideways = direction.x.abs() >= 0.999 * direction.y.abs();
        (direction.abs().element_sum() > 0.0).then_some(match is_sideways {
            true if direction.x < 0.0 => Self::Left,
            true => Self::Right,
            false if direction.y > 0.0 => Self::Up,
            false => Self::Down,
        })
    }

    /// `up`, `down`, `left` or `right`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Up => "up",
            Self::Down => "down",
            Self::Left => "left",
            Self::Right => "right",
        }
    }

    /// The direction in the world, where y is up.
    pub fn direction(self) -> Dir2 {
        match self {
            Self::Up => Dir2::Y,
            Self::Down => Dir2::NEG_Y,
            Self::Left => Dir2::NEG_X,
            Self::Right => Dir2::X,
        }
    }

    /// The offset from a cell to the one in front, where rows run downwards.
    pub fn step(self) -> IVec2 {
        self.direction().as_ivec2() * ivec2(1, -1)
    }
}

pub(crate) fn face_as_the_spawn_point_does(
    arrived: On<Arrived>,
    mut facings: Query<&mut Facing, Allow<Disabled>>,
) {
    if let Ok(&facing) = facings.get(arrived.spawn_point)
        && let Ok(mut own) = facings.get_mut(arrived.entity)
    {
        *own = facing;
    }
}

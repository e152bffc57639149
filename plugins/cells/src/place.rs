//! Places on the grid.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// A place on the grid to put text against.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Deserialize, Serialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum GridPlace {
    #[default]
    TopLeft,
    Top,
    TopRight,
    Left,
    Center,
    Right,
    BottomLeft,
    Bottom,
    BottomRight,
}

impl GridPlace {
    /// The top left of something of this size, put here in this much room.
    pub fn corner(self, size: IVec2, room: IVec2) -> IVec2 {
        let halves = ivec2(self as i32 % 3, self as i32 / 3);
        (room - size).max(IVec2::ZERO) * halves / 2
    }
}

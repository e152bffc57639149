//! Seeded levels, in which every open cell can be reached from every other.

mod connect;
mod layouts;
mod pieces;
mod plan;

use bevy::prelude::*;
use glyphstage_core::Grid;
use serde::Deserialize;

pub use connect::steps_from;
pub use pieces::Piece;
use plan::{Dice, Plan, Spot};

/// How a level is laid out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub enum LevelKind {
    /// Rectangular rooms, joined by corridors.
    #[default]
    Rooms,
    /// Irregular caves.
    Caves,
    /// Passages of one tile's width, with one way between any two places.
    Maze,
}

/// Makes levels as the characters of a legend. It uses only whole numbers, so each is the same on every platform.
///
/// ```
/// # use bevy::prelude::*;
/// # use glyphstage_tilemap::*;
/// let level = Generator::new(LevelKind::Caves).generate(uvec2(60, 30), 7)?;
/// assert_eq!(level.get(UVec2::ZERO), Some(&'#'));
/// # Ok::<(), String>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Generator {
    /// The layout.
    pub kind: LevelKind,
    /// The character of an open cell: `.` by default.
    pub floor: char,
    /// The character of a wall: `#` by default.
    pub wall: char,
    /// Each is set into the level once.
    pub pieces: Vec<Piece>,
}

impl Generator {
    /// The fewest columns, and the fewest rows.
    pub const MIN_SIDE: u32 = 7;
    /// The most columns, and the most rows.
    pub const MAX_SIDE: u32 = 1024;

    /// Levels of one kind, with no pieces.
    pub fn new(kind: LevelKind) -> Self {
        Self {
            kind,
            floor: '.',
            wall: '#',
            pieces: Vec::new(),
        }
    }

    /// Fails unless a level can have this many columns and rows.
    pub fn check_size(size: UVec2) -> Result<(), String> {
        if size.min_element() < Self::MIN_SIDE || size.max_element() > Self::MAX_SIDE {
            let (least, most) = (Self::MIN_SIDE, Self::MAX_SIDE);
            return Err(format!(
                "a level has {least} to {most} tiles each way, not {}×{}",
                size.x, size.y
            ));
        }
        Ok(())
    }

    /// A level with a wall all round it. It fails if the size is out of range, or the pieces have no room.
    pub fn generate(&self, size: UVec2, seed: u64) -> Result<Grid<char>, String> {
        Self::check_size(size)?;
        let (mut plan, mut dice) = (Plan::solid(size), Dice::new(seed));
        match self.kind {
            LevelKind::Rooms => layouts::rooms(&mut plan, &mut dice),
            LevelKind::Caves => layouts::caves(&mut plan, &mut dice),
            LevelKind::Maze => layouts::maze(&mut plan, &mut dice),
        }
        let symbols = pieces::place_all(&self.pieces, &mut plan, &mut dice)?;
        if self.kind == LevelKind::Caves || !self.pieces.is_empty() {
            connect::connect(&mut plan);
        }
        let symbol = |&spot| {
            if spot == Spot::Open {
                self.floor
            } else {
                self.wall
            }
        };
        let mut cells: Vec<_> = plan.spots.iter().map(symbol).collect();
        for (index, symbol) in symbols {
            cells[index] = symbol;
        }
        Grid::from_vec(size, cells).map_err(|error| error.to_string())
    }
}

//! Moves one body among walls. A pass and [`MoveAndSlide`](crate::MoveAndSlide) both use this.
//!
//! A move is cast, so no size or speed takes a body through a wall. A wall counts as hit only if the
//! body would sink into it by more than a small slop, which lets bodies glide over the seams of a
//! floor that they rest on.

mod depenetrate;
mod planes;
mod slide;
mod surroundings;

pub(crate) use depenetrate::exit_overlap;
pub(crate) use slide::Stop;
pub(crate) use surroundings::{Bodies, Embedded, Moment, Surroundings, Wall};

//! Shapes in world space, and the tests between them.

mod cast;
mod convex;
mod minkowski;
mod overlap;
mod shape;
mod sharp;

pub(crate) use cast::{Impact, cast, cast_inset};
pub(crate) use convex::{Convex, OwnedShape};
pub(crate) use overlap::{Overlap, overlap, within};
pub(crate) use shape::{Kind, MIN_TOLERANCE, WorldShape};

//! Shapes in world space, and the tests between them.

mod cast;
mod overlap;
mod shape;

pub(crate) use cast::{Impact, cast};
pub(crate) use overlap::{Overlap, overlap};
pub(crate) use shape::{MIN_TOLERANCE, WorldShape};

//! Small rectangles that a renderer draws many of at once.

use bevy::prelude::*;
use glyphstage_cells::DrawOrder;

use super::DrawList;
use crate::Renderable;
use crate::particles::Batch;

/// A rectangle in the world, such as a particle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quad {
    /// Where it is.
    pub center: Vec2,
    /// A negative side mirrors it.
    pub size: Vec2,
    /// Radians anticlockwise.
    pub rotation: f32,
    /// The pixels of its batch's art that it shows. If that is empty, it shows all of them.
    pub region: URect,
    /// Multiplies the art's red, green, blue and opacity, in sRGB.
    pub color: [u8; 4],
}

impl Quad {
    /// An upright quad that shows all of its art.
    #[inline]
    pub fn new(center: Vec2, size: Vec2, color: [u8; 4]) -> Self {
        Self {
            center,
            size,
            rotation: 0.0,
            region: URect::default(),
            color,
        }
    }
}

/// Quads that share their art and their order: particles, or what hides the glyphs under a map's.
#[derive(Clone, Debug)]
pub struct QuadBatch(pub(super) Content);

#[derive(Clone, Debug)]
pub(super) enum Content {
    Particles(Batch),
    Boxes(DrawOrder, Vec<Quad>),
}

impl QuadBatch {
    /// What it covers and is covered by. It lies under anything else of the same order.
    pub fn order(&self) -> DrawOrder {
        match &self.0 {
            Content::Particles(batch) => batch.style.order,
            Content::Boxes(order, _) => *order,
        }
    }

    /// The art whose image or shape the quads show. With none they are plain boxes.
    pub fn art(&self) -> Option<&Renderable> {
        match &self.0 {
            Content::Particles(batch) => batch.style.art.as_ref(),
            Content::Boxes(..) => None,
        }
    }

    /// Each quad from the back, at a fraction of the way from the last tick but one to the last.
    #[inline]
    pub fn for_each(&self, list: &DrawList, fraction: f32, mut each: impl FnMut(Quad)) {
        match &self.0 {
            Content::Particles(batch) => batch.for_each(&list.fog, fraction, |quad, _| each(quad)),
            Content::Boxes(_, quads) => quads.iter().copied().for_each(each),
        }
    }
}

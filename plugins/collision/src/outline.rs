//! A collider or a tile as collision sees it.

use std::f32::consts::PI;

use bevy::math::Affine2;
use bevy::prelude::*;

use crate::filter::Filter;
use crate::geometry::{Convex, Kind, OwnedShape, WorldShape, cast};
use crate::{Collider, ColliderShape, CollisionResponse, Found, OneWay, PolygonPoints};

/// A collider or a tile as collision sees it, for drawing and for tests of your own.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "DebugShape")]
pub struct Outline {
    /// The collider or tile that has this outline.
    pub found: Found,
    /// The shape, at its size in the world.
    pub shape: ColliderShape,
    /// The shape's position and rotation in the world.
    pub isometry: Isometry2d,
    /// Whether the shape is solid.
    pub response: CollisionResponse,
    /// The way that the blocking side of a one-way wall faces in the world.
    pub one_way: Option<Vec2>,
}

impl Outline {
    /// The outline of an entity's collider, when `to_world` places it. No pass need have run.
    pub fn of(entity: Entity, collider: &Collider, to_world: &Affine2) -> Option<Self> {
        let shape = OwnedShape::of(collider, to_world).ok()??;
        Some(Self::new(
            Found { entity, cell: None },
            &shape.convex(),
            Filter::of(collider),
        ))
    }

    pub(crate) fn new(found: Found, convex: &Convex, filter: Filter) -> Self {
        let (width, height) = (2.0 * convex.half).into();
        let mut axis = convex.axis;
        let shape = match convex.kind {
            Kind::Circle => ColliderShape::Circle {
                radius: convex.half.x,
            },
            Kind::Box => ColliderShape::Box { width, height },
            Kind::Capsule => {
                if width > height {
                    axis = axis.perp();
                }
                ColliderShape::Capsule {
                    radius: convex.inner_radius,
                    height: width.max(height),
                }
            }
            Kind::Polygon => ColliderShape::Polygon {
                points: PolygonPoints::of_convex(convex.points.iter().copied()),
            },
        };
        Self {
            found,
            shape,
            isometry: Isometry2d::new(
                convex.center,
                Rot2 {
                    cos: axis.x,
                    sin: axis.y,
                },
            ),
            response: filter.response(filter),
            one_way: (convex.one_way).map(|side| convex.to_world(OneWay::direction(side))),
        }
    }

    /// A box round the outline.
    pub fn bounds(&self) -> Rect {
        let shape = self.convex();
        let extent = |direction| shape.extent_along(direction);
        Rect {
            min: shape.center - vec2(extent(Vec2::NEG_X), extent(Vec2::NEG_Y)),
            max: shape.center + vec2(extent(Vec2::X), extent(Vec2::Y)),
        }
    }

    /// Whether a point is inside the outline or on it.
    pub fn contains(&self, point: Vec2) -> bool {
        self.convex().contains(point)
    }

    /// Whether the line between two points touches the outline. The answer is the same both ways.
    pub fn touches_line(&self, a: Vec2, b: Vec2) -> bool {
        let (from, to) = if (a.x, a.y) < (b.x, b.y) {
            (a, b)
        } else {
            (b, a)
        };
        let (direction, length) = (to - from).normalize_and_length();
        cast(&Convex::point(from), direction, length, &self.convex()).is_some()
    }

    /// Points round the outline in the world, anticlockwise, with a corner every 15° of a curve.
    pub fn corners(&self) -> Vec<Vec2> {
        const STEPS: u8 = 12;
        let half = self.shape.bounds().half_size();
        let local = match self.shape {
            ColliderShape::Box { .. } => {
                vec![half, half.with_x(-half.x), -half, half.with_y(-half.y)]
            }
            ColliderShape::Polygon { points } => points.to_vec(),
            ColliderShape::Circle { radius } | ColliderShape::Capsule { radius, .. } => {
                let top = (0..=STEPS).map(|step| {
                    Vec2::from_angle(f32::from(step) * PI / f32::from(STEPS)) * radius
                        + Vec2::Y * (half.y - radius)
                });
                top.clone().chain(top.map(|point| -point)).collect()
            }
        };
        local
            .into_iter()
            .map(|point| self.isometry * point)
            .collect()
    }

    fn convex(&self) -> Convex<'_> {
        let mut convex = Convex::from(WorldShape::upright(&self.shape, self.isometry.translation));
        convex.axis = vec2(self.isometry.rotation.cos, self.isometry.rotation.sin);
        if let ColliderShape::Polygon { points } = &self.shape {
            convex.points = points;
        }
        convex
    }
}

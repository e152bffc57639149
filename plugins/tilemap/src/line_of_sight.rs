//! The one line of sight, which the fog, rules and behaviours share.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use glyphstage_collision::{Collider, CollisionResponse, Outline, SpatialFilter, SpatialQuery};
use glyphstage_core::{Off, Placements};

use crate::sight::is_line_open;
use crate::{Floor, Ground};

/// Says whether two actors can see each other. The answer is the same both ways.
///
/// Whole solid tiles hide one cell of the [`Floor`] from another, as they do in the
/// [`Fog`](crate::Fog). Solid colliders, and tiles with a shape, hide what is exactly behind them.
/// One-way walls hide nothing.
#[derive(SystemParam)]
#[doc(alias = "los", alias = "visibility")]
pub struct LineOfSight<'w, 's> {
    pub(crate) ground: Ground<'w, 's>,
    space: Option<SpatialQuery<'w, 's>>,
    colliders: Query<'w, 's, &'static Collider, Without<Off<Collider>>>,
    pub(crate) placements: Placements<'w, 's>,
}

/// A solid that hides what is exactly behind it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Occluder {
    outline: Outline,
    bounds: Rect,
    /// The position of its actor or tile.
    pub(crate) position: Vec2,
}

impl Occluder {
    /// A solid does not hide a point that is inside it, such as a sign on a wall.
    pub(crate) fn hides(&self, a: Vec2, b: Vec2) -> bool {
        let (center, half, line) = (self.bounds.center(), self.bounds.half_size() + 1.0, b - a);
        let is_near = (a.min(b).cmple(center + half) & a.max(b).cmpge(center - half)).all()
            && line.perp_dot(center - a).abs() <= line.yx().abs().dot(half);
        is_near
            && self.outline.touches_line(a, b)
            && !self.outline.contains(a)
            && !self.outline.contains(b)
    }

    pub(crate) fn belongs_to(&self, actor: Entity) -> bool {
        self.outline.found.entity == actor
    }
}

impl LineOfSight<'_, '_> {
    /// Whether nothing solid on the layers of `mask` lies between two actors, each with its position.
    pub fn is_clear(&self, [(first, a), (second, b)]: [(Entity, Vec2); 2], mask: u32) -> bool {
        let floor = self.ground.floor();
        let is_open = floor.as_ref().is_none_or(|floor| {
            let orientation = floor.layout().orientation();
            let [from, to] = [a, b].map(|at| orientation.axial_of(floor.layout().place_at(at)));
            is_line_open(from, to, |axial| {
                floor.is_opaque(orientation.cell_of_axial(axial), mask)
            })
        });
        let hides = |solid: &Occluder| {
            !solid.belongs_to(first) && !solid.belongs_to(second) && solid.hides(a, b)
        };
        is_open
            && !self
                .occluders(floor.as_ref(), Rect::from_corners(a, b).inflate(1.0), mask)
                .iter()
                .any(hides)
    }

    /// The solid colliders and shaped tiles in an area.
    pub(crate) fn occluders(&self, floor: Option<&Floor>, area: Rect, mask: u32) -> Vec<Occluder> {
        let mut outlines = floor.map_or_else(Vec::new, |floor| floor.shaped_walls_in(area, mask));
        if let Some(space) = &self.space {
            let solids = SpatialFilter::default()
                .solid()
                .on_layers(mask)
                .without_tiles();
            // What no pass has seen yet hides things too, or a new scene's first frame would show all.
            let unindexed = space.unindexed().filter_map(|entity| {
                let collider = self.colliders.get(entity).ok()?;
                let outline = Outline::of(entity, collider, &self.placements.to_world(entity)?)?;
                (outline.response == CollisionResponse::Solid && collider.layer & mask != 0)
                    .then_some(outline)
            });
            let colliders = space.outlines(area, &solids).into_iter().chain(unindexed);
            outlines.extend(colliders.filter_map(|outline| {
                Some((
                    outline,
                    self.placements.to_world(outline.found.entity)?.translation,
                ))
            }));
        }
        let opaque = outlines
            .into_iter()
            .filter(|(outline, _)| outline.one_way.is_none());
        opaque
            .map(|(outline, position)| Occluder {
                outline,
                bounds: outline.bounds(),
                position,
            })
            .collect()
    }
}

//! Ray casts, shape casts and overlap queries.

use std::ops::ControlFlow;

use bevy::ecs::system::SystemParam;
use bevy::math::Affine2;
use bevy::prelude::*;
use glyphstage_core::SpawnKey;

use crate::geometry::{Convex, Impact, OwnedShape, cast, cast_inset, overlap};
use crate::obstacles::{Obstacle, Obstacles, TerrainQuery};
use crate::tracking::Stale;
use crate::world::CollisionWorld;
use crate::{Collider, ColliderShape, Outline};

/// Stands in for an infinite distance.
const FARTHEST: f32 = 1e12;

/// What a [`SpatialQuery`] looks for. The default is everything.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpatialFilter {
    mask: u32,
    solid_only: bool,
    colliders_only: bool,
    excluded: Vec<Entity>,
}

impl Default for SpatialFilter {
    fn default() -> Self {
        Self {
            mask: u32::MAX,
            solid_only: false,
            colliders_only: false,
            excluded: Vec::new(),
        }
    }
}

impl SpatialFilter {
    /// Keeps only what is on one of these layers.
    #[must_use]
    pub fn on_layers(mut self, mask: u32) -> Self {
        self.mask = mask;
        self
    }

    /// Keeps only what is solid.
    #[must_use]
    pub fn solid(mut self) -> Self {
        self.solid_only = true;
        self
    }

    /// Leaves out the tiles of every map.
    #[must_use]
    pub fn without_tiles(mut self) -> Self {
        self.colliders_only = true;
        self
    }

    /// Leaves out this collider or map.
    #[must_use]
    pub fn excluding(mut self, entity: Entity) -> Self {
        self.excluded.push(entity);
        self
    }
}

/// A collider, or one cell of a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "QueryResult")]
pub struct Found {
    /// The collider or the map.
    pub entity: Entity,
    /// The column and row, if the entity is a map.
    pub cell: Option<UVec2>,
}

/// The first hit of a cast.
#[derive(Clone, Copy, Debug, PartialEq, Deref)]
#[non_exhaustive]
#[doc(alias = "RayHit", alias = "ShapeHit")]
pub struct Hit {
    /// The collider or tile that was hit.
    #[deref]
    pub found: Found,
    /// How far the cast travelled: 0 if it started inside.
    pub distance: f32,
    /// Where the ray, or the centre of the shape, was at the hit.
    pub position: Vec2,
    /// The unit vector out of the surface that was hit.
    pub normal: Vec2,
}

/// Ray casts, shape casts, and point and area queries over colliders and terrain.
///
/// Colliders and maps are where the last pass left them, and tile edits show at once. Lists come in
/// spawn order with tiles last, and that order also breaks ties. Input that is not finite finds
/// nothing.
///
/// A cast that starts in touch and moves away or alongside is clear, and one hits a one-way wall only
/// from the side that blocks.
///
/// ```
/// # use bevy::prelude::*;
/// # use glyphstage_collision::*;
/// fn can_see(space: &SpatialQuery, eye: Vec2, target: Vec2) -> bool {
///     let Ok((direction, distance)) = Dir2::new_and_length(target - eye) else {
///         return true;
///     };
///     let walls = SpatialFilter::default().solid().on_layers(1);
///     space.cast_ray(eye, direction, distance, &walls).is_none()
/// }
/// ```
#[derive(SystemParam)]
pub struct SpatialQuery<'w, 's> {
    world: Res<'w, CollisionWorld>,
    stale: Res<'w, Stale>,
    keys: Query<'w, 's, &'static SpawnKey, With<Collider>>,
    terrain: TerrainQuery<'w, 's>,
}

impl SpatialQuery<'_, '_> {
    /// The colliders that have been added since the last pass, which no query finds yet.
    pub fn unindexed(&self) -> impl Iterator<Item = Entity> {
        let proxies = &self.world.proxies;
        let is_new = move |&key| proxies.find_present(key).is_none();
        let stale = self.stale.entities.iter().copied();
        stale.filter(move |&entity| self.keys.get(entity).is_ok_and(is_new))
    }

    /// A number that rises with every pass, for [`Self::walls_changed_since`].
    pub fn revision(&self) -> u64 {
        self.world.wall_changes.revision
    }

    /// The solid colliders with no dynamic body that have come, gone, moved or changed since a
    /// [revision](Self::revision), for a cache of what queries found. `None` means that any may have.
    pub fn walls_changed_since(&self, revision: u64) -> Option<&[Entity]> {
        match self.revision().checked_sub(revision)? {
            0 => Some(&[]),
            1 => Some(&self.world.wall_changes.entities),
            _ => None,
        }
    }

    /// The first thing on a ray. `max_distance` may be infinite.
    #[doc(alias = "raycast")]
    pub fn cast_ray(
        &self,
        origin: Vec2,
        direction: Dir2,
        max_distance: f32,
        filter: &SpatialFilter,
    ) -> Option<Hit> {
        self.cast(point_shape(origin)?, *direction, max_distance, filter)
    }

    /// The first thing that a moving shape meets.
    #[doc(alias = "shapecast")]
    pub fn cast_shape(
        &self,
        shape: ColliderShape,
        start: impl Into<Isometry2d>,
        direction: Dir2,
        max_distance: f32,
        filter: &SpatialFilter,
    ) -> Option<Hit> {
        self.cast(
            placed_shape(shape, start.into())?.convex(),
            *direction,
            max_distance,
            filter,
        )
    }

    /// Everything that holds a point.
    #[doc(alias = "point_intersections")]
    pub fn at_point(&self, point: Vec2, filter: &SpatialFilter) -> Vec<Found> {
        let touching = self.touching(point_shape(point), filter);
        touching
            .iter()
            .map(|obstacle| self.identify(obstacle))
            .collect()
    }

    /// Everything that a shape touches.
    #[doc(alias = "shape_intersections", alias = "overlap")]
    pub fn in_shape(
        &self,
        shape: ColliderShape,
        place: impl Into<Isometry2d>,
        filter: &SpatialFilter,
    ) -> Vec<Found> {
        let shape = placed_shape(shape, place.into());
        let touching = self.touching(shape.as_ref().map(OwnedShape::convex), filter);
        touching
            .iter()
            .map(|obstacle| self.identify(obstacle))
            .collect()
    }

    /// The outline of everything that touches `area`.
    pub fn outlines(&self, area: Rect, filter: &SpatialFilter) -> Vec<Outline> {
        let (width, height) = area.size().into();
        let area = placed_shape(ColliderShape::Box { width, height }, area.center().into());
        let outline = |obstacle: &Obstacle| {
            Outline::new(self.identify(obstacle), &obstacle.shape, obstacle.filter)
        };
        let touching = self.touching(area.as_ref().map(OwnedShape::convex), filter);
        touching.iter().map(outline).collect()
    }

    fn cast(
        &self,
        shape: Convex,
        direction: Vec2,
        limit: f32,
        filter: &SpatialFilter,
    ) -> Option<Hit> {
        if limit.is_nan() {
            return None;
        }
        let mut limit = limit.min(FARTHEST);
        let mut first: Option<(Obstacle, Impact)> = None;
        self.obstacles(filter)
            .along(&shape, direction, limit, |obstacle| {
                if self.passes(filter, &obstacle)
                    && let Some(impact) = first_touch(&shape, direction, limit, &obstacle.shape)
                    && first.is_none_or(|(best, _)| {
                        impact.distance < limit || obstacle.target < best.target
                    })
                {
                    first = Some((obstacle, impact));
                    limit = impact.distance;
                }
                limit
            });
        first.map(|(obstacle, impact)| Hit {
            found: self.identify(&obstacle),
            distance: impact.distance,
            position: shape.center + direction * impact.distance,
            normal: -impact.normal,
        })
    }

    fn touching(&self, shape: Option<Convex>, filter: &SpatialFilter) -> Vec<Obstacle<'_>> {
        let mut touching = Vec::new();
        if let Some(shape) = shape {
            let _ = self.obstacles(filter).query(shape.bounds(0.0), |obstacle| {
                if self.passes(filter, &obstacle) && overlap(&shape, &obstacle.shape, 0.0).is_some()
                {
                    touching.push(obstacle);
                }
                ControlFlow::Continue(())
            });
        }
        touching.sort_unstable_by_key(|obstacle| obstacle.target);
        touching
    }

    fn passes(&self, filter: &SpatialFilter, obstacle: &Obstacle) -> bool {
        obstacle.filter.layer & filter.mask != 0
            && (obstacle.filter.solid || !filter.solid_only)
            && !filter.excluded.contains(&self.identify(obstacle).entity)
    }

    fn identify(&self, obstacle: &Obstacle) -> Found {
        self.world.identify(obstacle.target)
    }

    fn obstacles(&self, filter: &SpatialFilter) -> Obstacles<'_> {
        let mut obstacles = self.world.obstacles(&self.terrain);
        if filter.colliders_only {
            obstacles.maps.list = &[];
        }
        obstacles
    }
}

/// Like [`cast`], but what the shape only leaves or slides along is no hit.
fn first_touch(shape: &Convex, direction: Vec2, limit: f32, target: &Convex) -> Option<Impact> {
    let slop = 2.0 * shape.tolerance().max(target.tolerance());
    let mut impact = cast(shape, direction, limit, target)?;
    let start = overlap(shape, target, slop);
    if start.is_some_and(|start| start.depth >= slop) {
        return Some(impact).filter(|_| target.one_way.is_none());
    }
    if shape.inner_radius > 4.0 * slop {
        let deeper = cast_inset(shape, direction, target, slop)?;
        if start.is_some() {
            impact.normal = deeper.normal;
        }
    } else if start.is_some_and(|start| start.normal.dot(direction) <= 1e-6) {
        // A ray has no slop, which would let it slip along the seam between two walls.
        return None;
    }
    target.blocks_along(impact.normal).then_some(impact)
}

fn point_shape(point: Vec2) -> Option<Convex<'static>> {
    point.is_finite().then(|| Convex::point(point))
}

fn placed_shape(shape: ColliderShape, place: Isometry2d) -> Option<OwnedShape> {
    OwnedShape::of(&shape.into(), &Affine2::from(place)).ok()?
}

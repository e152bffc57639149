//! Ray casts, shape casts and overlap queries.

use crate::Collider;
use crate::proxies::Status;
use crate::sync::Stale;
use glyphstage_core::SpawnKey;
use std::ops::ControlFlow;

use bevy::ecs::system::SystemParam;
use bevy::math::Affine2;
use bevy::prelude::*;

use crate::geometry::{Impact, WorldShape, cast, overlap};
use crate::obstacles::{Maps, Obstacle, Obstacles, Target, TerrainQuery};
use crate::world::CollisionWorld;
use crate::{ColliderShape, CollisionResponse};

/// Stands in for an infinite distance.
const FARTHEST: f32 = 1e12;

/// What a [`SpatialQuery`] looks for. The default is everything.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpatialFilter {
    mask: u32,
    solid_only: bool,
    excluded: Vec<Entity>,
}

impl Default for SpatialFilter {
    fn default() -> Self {
        Self {
            mask: u32::MAX,
            solid_only: false,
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

/// A collider or a tile as collision sees it, for drawing.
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
}

/// Ray casts, shape casts, and point and area queries over colliders and terrain.
///
/// Colliders and maps are where the last pass left them, and tile edits show at once. Lists come in
/// spawn order with tiles last, and that order also breaks ties. Input that is not finite finds
/// nothing.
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
        let is_indexed = |slot| matches!(proxies[slot].status, Status::Active | Status::Inactive);
        let is_new = move |&key| !proxies.find(key).is_some_and(is_indexed);
        let stale = self.stale.0.iter().copied();
        stale.filter(move |&entity| self.keys.get(entity).is_ok_and(is_new))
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
            placed_shape(shape, start.into())?,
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
        let touching = self.touching(placed_shape(shape, place.into()), filter);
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
            let WorldShape { center, half, axis } = obstacle.shape;
            let (width, height) = (2.0 * half).into();
            let (shape, rotation) = if obstacle.shape.is_circle() {
                (ColliderShape::Circle { radius: half.x }, Rot2::IDENTITY)
            } else {
                (
                    ColliderShape::Box { width, height },
                    Rot2::from_sin_cos(axis.y, axis.x),
                )
            };
            Outline {
                found: self.identify(obstacle),
                shape,
                isometry: Isometry2d::new(center, rotation),
                response: obstacle.filter.response(obstacle.filter),
            }
        };
        self.touching(area, filter).iter().map(outline).collect()
    }

    fn cast(
        &self,
        shape: WorldShape,
        direction: Vec2,
        limit: f32,
        filter: &SpatialFilter,
    ) -> Option<Hit> {
        if limit.is_nan() {
            return None;
        }
        let mut limit = limit.min(FARTHEST);
        let mut first: Option<(Obstacle, Impact)> = None;
        self.obstacles()
            .along(&shape, direction, limit, |obstacle| {
                if self.passes(filter, &obstacle)
                    && let Some(impact) = cast(&shape, direction, limit, &obstacle.shape)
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

    fn touching(&self, shape: Option<WorldShape>, filter: &SpatialFilter) -> Vec<Obstacle> {
        let mut touching = Vec::new();
        if let Some(shape) = shape {
            let _ = self.obstacles().query(shape.bounds(0.0), |obstacle| {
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
        let (entity, cell) = match obstacle.target {
            Target::Collider(slot) => (self.world.proxies[slot].entity, None),
            Target::Tile(tile) => (tile.map, Some(tile.cell())),
        };
        Found { entity, cell }
    }

    fn obstacles(&self) -> Obstacles<'_> {
        Obstacles {
            proxies: &self.world.proxies,
            broad_phase: &self.world.broad_phase,
            maps: Maps {
                list: &self.world.maps,
                terrain: &self.terrain,
            },
        }
    }
}

fn point_shape(point: Vec2) -> Option<WorldShape> {
    point.is_finite().then(|| WorldShape::circle(point, 0.0))
}

fn placed_shape(shape: ColliderShape, place: Isometry2d) -> Option<WorldShape> {
    WorldShape::of(&shape.into(), &Affine2::from(place)).ok()?
}

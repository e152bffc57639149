//! Moves a body against walls at once, for character controllers.

use bevy::ecs::system::SystemParam;
use bevy::math::Affine2;
use bevy::prelude::*;
use glyphstage_core::{SpawnKey, planar};
use smallvec::SmallVec;

use crate::checked_paths::{CheckedPath, PathLog};
use crate::contact_cache::Embedding;
use crate::geometry::{Convex, OwnedShape};
use crate::obstacles::TerrainQuery;
use crate::sliding::{Bodies, Embedded, Moment, Stop, Surroundings};
use crate::tracking::SlotHint;
use crate::world::CollisionWorld;
use crate::{Collider, CollisionSettings, Found};

/// Moves solid colliders against walls at once, and says what they hit.
///
/// Use it before [`CollisionSystems`](crate::CollisionSystems), where a pass then takes the body
/// along the same way. Walls are where the last pass left them. Other bodies are not in the way: the
/// pass pushes those.
///
/// ```
/// # use bevy::prelude::*;
/// # use glyphstage_collision::*;
/// #[derive(Component)]
/// struct Velocity(Vec2);
///
/// fn fall(mover: MoveAndSlide, mut bodies: Query<(Entity, &mut Transform, &mut Velocity)>) {
///     for (body, mut transform, mut velocity) in &mut bodies {
///         velocity.0.y -= 10.0;
///         let slide = mover.move_and_slide(body, &mut transform, velocity.0 / 60.0);
///         velocity.0 = slide.clip(velocity.0);
///     }
/// }
///
/// let mut app = App::new();
/// app.add_plugins(CollisionPlugin::in_schedule(Update))
///     .add_systems(Update, fall.before(CollisionSystems));
/// let world = app.world_mut();
/// world.spawn((Collider::rectangle(100.0, 2.0).solid(), Transform::from_xyz(0.0, -20.0, 0.0)));
/// let ball = (Collider::circle(4.0).solid(), CollisionBody::default(), Velocity(Vec2::ZERO));
/// let ball = world.spawn(ball).id();
///
/// for _ in 0..60 {
///     app.update();
/// }
/// assert_eq!(app.world().get::<Transform>(ball).unwrap().translation.y.round(), -15.0);
/// ```
#[derive(SystemParam)]
#[doc(alias = "KinematicCharacterController", alias = "CharacterBody2D")]
pub struct MoveAndSlide<'w, 's> {
    world: Res<'w, CollisionWorld>,
    settings: Res<'w, CollisionSettings>,
    paths: Res<'w, PathLog>,
    colliders: Query<'w, 's, (&'static SpawnKey, &'static Collider, &'static SlotHint)>,
    terrain: TerrainQuery<'w, 's>,
}

/// A wall that stopped a move.
#[derive(Clone, Copy, Debug, PartialEq, Deref)]
#[non_exhaustive]
pub struct MoveHit {
    /// The collider or tile.
    #[deref]
    pub found: Found,
    /// The unit vector out of the wall.
    pub normal: Vec2,
    /// Whether the wall is one-way, so that the body could drop through it.
    pub is_one_way: bool,
}

/// What came of a move.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Slide {
    /// How far the body has moved.
    pub offset: Vec2,
    /// The walls that it hit, in order.
    pub hits: Vec<MoveHit>,
}

impl Slide {
    /// A velocity without the parts that go into the walls that were hit.
    pub fn clip(&self, velocity: Vec2) -> Vec2 {
        (self.hits.iter()).fold(velocity, |velocity, hit| {
            velocity - hit.normal * velocity.dot(hit.normal).min(0.0)
        })
    }

    /// The first hit on a slope of at most `max_slope` radians, with y up.
    pub fn floor(&self, max_slope: f32) -> Option<&MoveHit> {
        self.hits
            .iter()
            .find(|hit| hit.normal.y >= ops::cos(max_slope))
    }
}

impl MoveAndSlide<'_, '_> {
    /// Moves an entity that has no parent by `offset`, sliding along the walls that it meets.
    ///
    /// An entity that no pass has seen as solid is moved all the way. If it is a body, the pass then
    /// stops it.
    pub fn move_and_slide(&self, entity: Entity, transform: &mut Transform, offset: Vec2) -> Slide {
        let slide = self.with_body(entity, &planar(transform), &|_| false, |body| {
            body.move_and_slide(offset)
        });
        let slide = slide.unwrap_or(Slide {
            offset,
            hits: Vec::new(),
        });
        if slide.offset.is_finite() {
            transform.translation += slide.offset.extend(0.0);
        }
        slide
    }

    /// Lets `work` move an entity in several parts, from where `to_world` places it. Afterwards, move
    /// the entity by [`MovingBody::offset`].
    ///
    /// The body can stand on the triggers that `is_ledge` picks, such as the tops of ladders. Returns
    /// `None` if no pass has seen the entity as a solid collider.
    pub fn with_body<T>(
        &self,
        entity: Entity,
        to_world: &Affine2,
        is_ledge: &dyn Fn(Found) -> bool,
        work: impl FnOnce(&mut MovingBody) -> T,
    ) -> Option<T> {
        let world = &*self.world;
        let (&key, collider, &SlotHint(hint)) = self.colliders.get(entity).ok()?;
        let is_hint_right = world
            .proxies
            .get(hint)
            .is_some_and(|proxy| proxy.entity == entity);
        let slot = if is_hint_right {
            hint
        } else {
            world.proxies.find(key)?
        };
        if !(world.proxies[slot].is_active() && world.proxies[slot].filter.solid) {
            return None;
        }
        let shape = OwnedShape::of(collider, to_world).ok()??;
        let is_ledge = |target| is_ledge(world.identify(target));
        let mut body = MovingBody {
            world,
            around: Surroundings::new(world.obstacles(&self.terrain), slot, Moment::After),
            shape: shape.convex(),
            start: shape.shape.center,
            max_offset: self.settings.max_sweep.max(0.0),
            points: SmallVec::from_slice(&[shape.shape.center]),
            began_clear: None,
        };
        body.around.is_ledge = Some(&is_ledge);
        let result = work(&mut body);
        let began_clear = body.began_clear.unwrap_or(false);
        if began_clear || body.points.len() > 1 {
            self.paths.record(
                key,
                CheckedPath {
                    points: &body.points,
                    began_clear,
                },
            );
        }
        Some(result)
    }
}

/// A body that [`MoveAndSlide::with_body`] is moving.
pub struct MovingBody<'a> {
    world: &'a CollisionWorld,
    around: Surroundings<'a>,
    shape: Convex<'a>,
    start: Vec2,
    max_offset: f32,
    points: SmallVec<[Vec2; 8]>,
    /// Whether the body overlapped no wall at the start, once that has been tested.
    began_clear: Option<bool>,
}

impl MovingBody<'_> {
    /// How far the body has moved.
    pub fn offset(&self) -> Vec2 {
        self.shape.center - self.start
    }

    /// The box round the body, where it is now.
    pub fn bounds(&self) -> Rect {
        let extent = |direction| self.shape.extent_along(direction);
        Rect {
            min: self.shape.center - vec2(extent(Vec2::NEG_X), extent(Vec2::NEG_Y)),
            max: self.shape.center + vec2(extent(Vec2::X), extent(Vec2::Y)),
        }
    }

    /// Lets the body stand on other bodies, and finds the walls within `reach` of it once for all its
    /// moves. `reach` holds the offsets that it may move by, and is only a hint.
    pub fn prepare_to_walk(&mut self, reach: Rect) {
        self.around.bodies = Bodies::Ledges;
        self.around.set_moment(Moment::After);
        let Rect { min, max } = self.shape.bounds(0.0);
        let reach = reach.intersect(Rect::new(-32.0, -32.0, 32.0, 32.0));
        self.around.cover(Rect {
            min: min + reach.min,
            max: max + reach.max,
        });
    }

    /// Sets whether the next moves pass through one-way walls.
    pub fn set_drops_through(&mut self, drops_through: bool) {
        self.around.drops_through = drops_through;
    }

    /// The first wall along `offset`. The body does not move.
    pub fn cast(&mut self, offset: Vec2) -> Option<MoveHit> {
        self.cast_from(Vec2::ZERO, offset)
    }

    /// Like [`Self::cast`], as if the body had first been moved by `shift`.
    pub fn cast_from(&mut self, shift: Vec2, offset: Vec2) -> Option<MoveHit> {
        let offset = self.begin(offset);
        let stop = self
            .around
            .cast(&self.shape.at(self.shape.center + shift), offset)?;
        Some(hit_of(self.world, &stop))
    }

    /// Moves by `offset`, or as far as the first wall.
    #[doc(alias = "move_and_collide")]
    pub fn move_until_hit(&mut self, offset: Vec2) -> Option<MoveHit> {
        self.move_to_hit_if(offset, |_| true)
    }

    /// Like [`Self::move_until_hit`], but moves only if `accept` takes what would be hit.
    pub fn move_to_hit_if(
        &mut self,
        offset: Vec2,
        accept: impl FnOnce(Option<&MoveHit>) -> bool,
    ) -> Option<MoveHit> {
        let offset = self.begin(offset);
        let mut moved = self.shape;
        let hit = self
            .around
            .advance(&mut moved, offset)
            .map(|stop| hit_of(self.world, &stop));
        if !accept(hit.as_ref()) {
            return None;
        }
        if moved.center != self.shape.center {
            self.shape = moved;
            self.points.push(moved.center);
        }
        hit
    }

    /// Moves by `offset`, sliding along the walls that it meets.
    pub fn move_and_slide(&mut self, offset: Vec2) -> Slide {
        let (start, offset) = (self.shape.center, self.begin(offset));
        let mut hits = Vec::new();
        self.around.slide(&mut self.shape, offset, |stop, at, _| {
            hits.push(hit_of(self.world, stop));
            self.points.push(at);
        });
        self.points.push(self.shape.center);
        Slide {
            offset: self.shape.center - start,
            hits,
        }
    }

    /// The shortest sidestep, of at most `limit`, that takes the body past a corner which it would hit
    /// along `offset`. The body does not move.
    #[doc(alias = "corner correction")]
    pub fn sidestep(&mut self, offset: Vec2, limit: f32) -> Option<Vec2> {
        /// The most walls, side by side, that one sidestep passes.
        const MAX_WALLS: usize = 4;
        let offset = self.begin(offset);
        let forward = offset.try_normalize()?;
        let first = self.around.cast(&self.shape, offset)?;
        // A gap must be deeper than a mere notch.
        let through = offset * first.after + forward * self.shape.inner_radius.min(limit);
        let mut towards = |side: Vec2| {
            let (mut stop, mut distance) = (first, 0.0_f32);
            for _ in 0..MAX_WALLS {
                distance = distance.max(self.shape.depth_along(-side, &stop.wall.shape));
                if distance > limit + self.shape.tolerance()
                    || self.around.cast(&self.shape, side * distance).is_some()
                {
                    return None;
                }
                match self
                    .around
                    .cast(&self.shape.at(self.shape.center + side * distance), through)
                {
                    Some(next) => stop = next,
                    None => return Some(side * distance),
                }
            }
            None
        };
        let both = [forward.perp(), -forward.perp()].map(&mut towards);
        (both.into_iter().flatten())
            .min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
    }

    /// Looks at the walls that the body starts in, before its first move. Returns `offset` within limits.
    fn begin(&mut self, offset: Vec2) -> Vec2 {
        if self.began_clear.is_none() {
            self.began_clear = Some(self.leave_walls());
        }
        if offset.is_finite() {
            offset.clamp_length_max(self.max_offset)
        } else {
            Vec2::ZERO
        }
    }

    /// Takes the body out of walls that it has sunk into by rounding. Deeper overlaps are for the pass
    /// to deal with, and make the result false.
    fn leave_walls(&mut self) -> bool {
        self.around.cover(self.shape.bounds(0.0));
        let (mut is_sunk, mut deep) = (false, Vec::new());
        for (wall, found) in self.around.touching(&self.shape) {
            let tolerance = wall.tolerance(&self.shape);
            is_sunk |= found.depth > tolerance / 2.0;
            if found.depth <= tolerance || wall.shape.one_way.is_some() {
                continue;
            }
            let before = self.world.caches.get(self.around.slot, wall.target);
            let (embedding, normal) = match before
                .and_then(|before| Some((before.embedding?, before.overlap.normal)))
            {
                Some(known) => known,
                None if found.depth <= 4.0 * tolerance => continue,
                None if wall.shape.contains(self.shape.center) => (Embedding::Free, found.normal),
                None => (Embedding::Pinned, found.normal),
            };
            deep.push(Embedded {
                target: wall.target,
                embedding,
                normal,
            });
        }
        if is_sunk && deep.is_empty() && self.around.push_out(&mut self.shape, |_, _| {}) {
            self.points.push(self.shape.center);
        }
        self.around.embedded.extend(deep);
        self.around.embedded.is_empty()
    }
}

fn hit_of(world: &CollisionWorld, stop: &Stop) -> MoveHit {
    MoveHit {
        found: world.identify(stop.wall.target),
        normal: -stop.normal,
        is_one_way: stop.wall.shape.one_way.is_some() && !stop.wall.is_body,
    }
}

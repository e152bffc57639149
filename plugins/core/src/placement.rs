//! Where entities are in the world right now. `GlobalTransform` is a frame old, so the simulation
//! composes `Transform`s itself.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::math::Affine2;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// Ends the walk up a hierarchy that has been bent into a loop.
pub(crate) const MAX_DEPTH: usize = 256;

/// What `transform` does to the xy plane.
///
/// The function uses scalar arithmetic, so the result is the same with every kind of vector unit.
#[inline]
pub fn planar(transform: &Transform) -> Affine2 {
    let [x, y, z, w] = transform.rotation.to_array();
    let right = vec2(1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y + w * z));
    let up = vec2(2.0 * (x * y - w * z), 1.0 - 2.0 * (x * x + z * z));
    Affine2::from_cols(
        right * transform.scale.x,
        up * transform.scale.y,
        transform.translation.truncate(),
    )
}

/// Like [`Placements::to_world`], for code that has the whole world.
pub fn placement_of(world: &World, entity: Entity) -> Option<Affine2> {
    let lineage = std::iter::successors(world.get_entity(entity).ok(), |child| {
        world.get_entity(child.get::<ChildOf>()?.parent()).ok()
    });
    lineage
        .take(MAX_DEPTH)
        .map_while(|entity| entity.get().map(planar))
        .reduce(|inner, outer| outer * inner)
}

/// A rotation in the xy plane that is the same on every platform, as `Quat::from_rotation_z` need
/// not be.
pub fn rotation_about_z(radians: f32) -> Quat {
    let (sin, cos) = ops::sin_cos(radians / 2.0);
    // Adding zero turns -0 into 0.
    Quat::from_xyzw(0.0, 0.0, sin + 0.0, cos)
}

/// How far the entity and its descendants are drawn from where they are, in world units.
///
/// A glide lets what moves by whole tiles be seen to move smoothly. The kit's renderers and camera heed
/// it, and collision does not.
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Deref, Reflect, Serialize, Deserialize,
)]
#[reflect(Component)]
#[doc(alias = "RenderOffset")]
pub struct Glide(pub Vec2);

/// Where a camera that follows the entity aims, from the entity's position.
///
/// A platformer's controller takes the height of a jump off here, so that the camera does not bob.
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Deref, Reflect, Serialize, Deserialize,
)]
#[reflect(Component)]
pub struct FollowOffset(pub Vec2);

/// How an entity and its descendants are drawn, apart from where they are.
///
/// A pose moves no collider and no camera, and causes no layout. The UI heeds only the offset and the
/// opacity.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DisplayPose {
    /// In world units along the world's axes, or for the UI in columns to the right and rows down.
    pub offset: Vec2,
    /// Radians anticlockwise.
    pub rotation: f32,
    /// 1 each way by default.
    pub scale: Vec2,
    /// From 0 to 1, which is the default.
    pub opacity: f32,
}

impl Default for DisplayPose {
    fn default() -> Self {
        Self {
            offset: Vec2::ZERO,
            rotation: 0.0,
            scale: Vec2::ONE,
            opacity: 1.0,
        }
    }
}

/// Reads current world positions, through any parents.
#[derive(SystemParam)]
#[doc(alias = "WorldTransforms")]
pub struct Placements<'w, 's> {
    transforms: Query<'w, 's, (&'static Transform, Option<&'static ChildOf>), Allow<Disabled>>,
    follow_offsets: Query<'w, 's, &'static FollowOffset, Allow<Disabled>>,
    glides: Query<'w, 's, &'static Glide, Allow<Disabled>>,
    poses: Query<'w, 's, &'static DisplayPose, Allow<Disabled>>,
}

impl Placements<'_, '_> {
    /// The entity's position in the world, with the sum of its and its ancestors' depths as `z`.
    pub fn position(&self, entity: Entity) -> Option<Vec3> {
        let depth = self.lineage(entity).map(|own| own.translation.z).sum();
        Some(self.to_world(entity)?.translation.extend(depth))
    }

    /// How far from its position the entity is drawn: the sum of its and its ancestors' [`Glide`]s.
    pub fn glide(&self, entity: Entity) -> Vec2 {
        let glides = self.glides.iter_many(self.ancestry(entity));
        glides.map(|glide| glide.0).sum()
    }

    /// The entity's [`FollowOffset`], or zero.
    pub fn follow_offset(&self, entity: Entity) -> Vec2 {
        self.follow_offsets
            .get(entity)
            .map_or(Vec2::ZERO, |offset| offset.0)
    }

    /// Like [`Self::to_world`], with every [`Glide`] and [`DisplayPose`], and then its opacity.
    pub fn drawn(&self, entity: Entity) -> Option<(Affine2, f32)> {
        let (mut to_world, mut offset, mut opacity) = (None, self.glide(entity), 1.0);
        for (entity, transform) in self.ancestry(entity).zip(self.lineage(entity)) {
            let mut own = planar(transform);
            if let Ok(pose) = self.poses.get(entity) {
                own.matrix2 *= Mat2::from_scale_angle(pose.scale, pose.rotation);
                offset += pose.offset;
                opacity *= pose.opacity.clamp(0.0, 1.0);
            }
            to_world = Some(to_world.map_or(own, |inner| own * inner));
        }
        Some((Affine2::from_translation(offset) * to_world?, opacity))
    }

    /// The mapping from the entity's own space to the world.
    pub fn to_world(&self, entity: Entity) -> Option<Affine2> {
        self.lineage(entity)
            .map(planar)
            .reduce(|inner, outer| outer * inner)
    }

    /// The mapping to the world from the space that the entity's `Transform` is in.
    pub fn parent_to_world(&self, entity: Entity) -> Affine2 {
        self.lineage(entity)
            .skip(1)
            .fold(Affine2::IDENTITY, |inner, outer| planar(outer) * inner)
    }

    /// The entity, its parent, and so on up to the top level.
    pub fn ancestry(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        let parent = |&child: &Entity| Some(self.transforms.get(child).ok()?.1?.parent());
        std::iter::successors(Some(entity), parent).take(MAX_DEPTH)
    }

    fn lineage(&self, entity: Entity) -> impl Iterator<Item = &Transform> {
        std::iter::successors(self.transforms.get(entity).ok(), |&(_, child_of)| {
            self.transforms.get(child_of?.parent()).ok()
        })
        .map(|(transform, _)| transform)
        .take(MAX_DEPTH)
    }
}

/// A command that moves an entity without travelling: nothing is swept or interpolated.
///
/// ```
/// # use bevy::prelude::*;
/// # use glyphstage_core::{Actor, Teleport};
/// fn send_home(mut commands: Commands, hero: Single<Entity, With<Actor>>) {
///     commands.entity(*hero).queue(Teleport(vec2(24.0, -24.0)));
/// }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Teleport(pub Vec2);

impl EntityCommand for Teleport {
    type Out = ();

    fn apply(self, mut entity: EntityWorldMut) {
        if let Some(mut transform) = entity.get_mut::<Transform>() {
            transform.translation = self.0.extend(transform.translation.z);
        }
        let mut moved = vec![(entity.id(), 0)];
        let world = entity.into_world_mut();
        while let Some((entity, depth)) = moved.pop() {
            if let Some(children) = world.get::<Children>(entity).filter(|_| depth < MAX_DEPTH) {
                moved.extend(children.iter().map(|child| (child, depth + 1)));
            }
            world.trigger(Teleported { entity });
        }
        world.flush();
    }
}

/// Triggered on an entity, and on each of its descendants, after a [`Teleport`].
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Teleported {
    /// The entity that moved.
    pub entity: Entity,
}

/// While an entity has this, a [`Teleport`] is one that a player should not notice, so it keeps its speed.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Seamless;

//! Draws a host's sprites, meshes and texts that are on actors, or under them, as a part of those actors.

use bevy::camera::visibility::{RenderLayers, VisibilityClass};
use bevy::ecs::entity::EntityHashMap;
use bevy::math::Affine3A;
use bevy::prelude::*;
use glyphstage_camera::{CameraFollow, DrawnTarget};
use glyphstage_cells::DrawOrder;
use glyphstage_core::{Actor, AfterTick, Clock, Off, Placements, SpawnKey, Teleported};
use glyphstage_tilemap::Seen;
use glyphstage_visual::{DrawList, Glyph, Interpolation, Renderable, YSort};

use crate::cameras::{ATTACHMENT_LAYER, Output, Role, StageOutput, ViewTransform};
use crate::depth::at_depth;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Attachments>()
        .init_resource::<Poses>()
        .add_observer(|moved: On<Teleported>, mut poses: ResMut<Poses>| {
            _ = poses.0.remove(&moved.entity);
        })
        .add_systems(AfterTick, push_poses)
        .add_systems(
            First,
            restore.run_if(|all: Res<Attachments>| !all.is_empty()),
        );
}

type IsActor = Or<(With<Actor>, With<Renderable>, With<Glyph>)>;

/// The poses of the actors that have attachments or are followed, and whether this frame has used each.
#[derive(Resource, Default)]
pub(crate) struct Poses(EntityHashMap<(Interpolation, bool)>);

impl Poses {
    fn of(&mut self, actor: Entity, placements: &Placements) -> Option<Interpolation> {
        let now = placements.drawn(actor)?.0;
        let (pose, is_used) = self
            .0
            .entry(actor)
            .or_insert((Interpolation::at_rest(now), true));
        *is_used = true;
        Some(*pose)
    }
}

fn push_poses(mut poses: ResMut<Poses>, placements: Placements) {
    for (&actor, (pose, _)) in &mut poses.0 {
        if let Some((now, _)) = placements.drawn(actor) {
            pose.push(now);
        }
    }
}

pub(crate) struct Attachment {
    entity: Entity,
    /// That of its actor.
    pub(crate) order: DrawOrder,
    /// Its z from the actor. Less than 0 is behind that.
    pub(crate) offset: f32,
    pub(crate) depth: f32,
    /// Its transform for drawing, until that is swapped with its true one.
    transform: GlobalTransform,
}

#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct Attachments(Vec<Attachment>);

/// Marks an entity that has been given [`ATTACHMENT_LAYER`] in place of the default one.
#[derive(Component)]
pub(crate) struct Attached;

pub(crate) fn follow_drawn_targets(
    cameras: Query<
        (Entity, &CameraFollow, Has<StageOutput>),
        Or<(With<StageOutput>, With<DrawnTarget>)>,
    >,
    actors: Query<(), IsActor>,
    (placements, clock, fixed): (Placements, Res<Clock>, Res<Time<Fixed>>),
    mut poses: ResMut<Poses>,
    mut commands: Commands,
) {
    for (camera, follow, is_output) in &cameras {
        let is_drawn = is_output && actors.contains(follow.target);
        match is_drawn
            .then(|| poses.of(follow.target, &placements))
            .flatten()
        {
            Some(pose) => commands.entity(camera).insert(DrawnTarget(
                pose.at(DrawList::fraction(&clock, &fixed)).translation,
            )),
            None => commands.entity(camera).remove::<DrawnTarget>(),
        };
    }
}

pub(crate) fn gather(
    carriers: Query<
        (Entity, &SpawnKey, Has<YSort>, Has<Off<YSort>>),
        (IsActor, Or<(With<Children>, With<VisibilityClass>)>),
    >,
    parts: Query<(
        &Transform,
        Option<&Children>,
        Has<VisibilityClass>,
        Option<&RenderLayers>,
    )>,
    (actors, attached): (Query<(), IsActor>, Query<Entity, With<Attached>>),
    (outputs, list, placements): (Query<(&Output, &ViewTransform)>, Res<DrawList>, Placements),
    (mut poses, mut attachments): (ResMut<Poses>, ResMut<Attachments>),
    mut commands: Commands,
) {
    attachments.clear();
    let main = outputs
        .iter()
        .find(|(output, _)| matches!(output.role, Role::View(0) | Role::Free));
    let mut pending = Vec::new();
    for (actor, &key, sorts, is_off) in &carriers {
        pending.push((actor, Affine3A::IDENTITY));
        while let Some((entity, to_actor)) = pending.pop() {
            let Ok((_, children, is_drawn, layers)) = parts.get(entity) else {
                continue;
            };
            for &child in children
                .into_iter()
                .flatten()
                .filter(|&&child| !actors.contains(child))
            {
                pending.extend(
                    parts
                        .get(child)
                        .map(|(local, ..)| (child, to_actor * local.compute_affine())),
                );
            }
            let Some(((pose, position), (_, shown))) = is_drawn
                .then(|| {
                    poses
                        .of(actor, &placements)
                        .zip(placements.position(actor))
                        .zip(main)
                })
                .flatten()
            else {
                continue;
            };
            if layers.is_none_or(|layers| *layers == RenderLayers::default()) {
                commands.entity(entity).queue_silenced(attach);
            }
            let mut to_world = pose.at(shown.fraction);
            to_world.translation = if pose.is_moving() {
                shown.snap.to_view(to_world.translation)
            } else {
                shown.snap.to_world(to_world.translation)
            };
            if list
                .fog()
                .is_some_and(|fog| fog.at(position.truncate()) != Seen::Now)
            {
                to_world.matrix2 = Mat2::ZERO;
            }
            attachments.push(Attachment {
                entity,
                order: DrawOrder::of_actor(
                    position + placements.glide(actor).extend(0.0),
                    sorts && !is_off,
                    key,
                ),
                offset: to_actor.translation.z,
                depth: 0.0,
                transform: (at_depth(to_world, 0.0) * to_actor).into(),
            });
        }
    }
    poses.0.retain(|_, (_, is_used)| std::mem::take(is_used));
    attachments.sort_by_key(|attachment| attachment.entity);
    for entity in attached.iter().filter(|entity| {
        attachments
            .binary_search_by_key(entity, |it| it.entity)
            .is_err()
    }) {
        commands
            .entity(entity)
            .try_remove::<(Attached, RenderLayers)>();
    }
}

fn attach(mut part: EntityWorldMut) {
    part.insert((Attached, RenderLayers::layer(ATTACHMENT_LAYER)));
    let mut entity = part.id();
    let world = part.into_world_mut();
    // Bevy wants every ancestor of what it draws to have a visibility.
    while let Some(parent) = world.get(entity).map(ChildOf::parent) {
        world
            .entity_mut(parent)
            .insert_if_new(Visibility::default());
        entity = parent;
    }
}

/// Gives each attachment its transform for drawing, until the next frame begins.
pub(crate) fn place(
    mut attachments: ResMut<Attachments>,
    mut transforms: Query<&mut GlobalTransform>,
) {
    for attachment in attachments.iter_mut() {
        if let Ok(mut transform) = transforms.get_mut(attachment.entity) {
            let mut drawn = attachment.transform.affine();
            drawn.translation.z = attachment.depth;
            attachment.transform = std::mem::replace(&mut *transform, drawn.into());
        }
    }
}

fn restore(attachments: Res<Attachments>, mut transforms: Query<&mut GlobalTransform>) {
    for attachment in attachments.iter() {
        if let Ok(mut transform) = transforms.get_mut(attachment.entity) {
            *transform = attachment.transform;
        }
    }
}

//! Gives each visible actor a sprite, and moves it smoothly between ticks.

use bevy::camera::visibility::NoFrustumCulling;
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::system::NonSendMarker;
use bevy::math::{Affine2, Affine3A};
use bevy::prelude::*;
use bevy::sprite::Anchor;
use glyphstage_camera::CameraFollow;
use glyphstage_cells::DrawOrder;
use glyphstage_core::{DisplayPose, Glide, Placements, planar};
use glyphstage_tilemap::{Fog, Seen};
use glyphstage_visual::{Looks, LooksStamp};

use super::costumes::Wardrobe;
use crate::lens::Lens;
use crate::poses::{Journey, Moment, Poses};

/// Sprites are spread from 0 up to this depth.
const DEPTH_RANGE: f32 = 900.0;
/// What the camera sees in front of the origin and behind it.
const MAX_DEPTH: f32 = 990.0;

/// The sprite that stands for one actor.
struct Puppet {
    actor: Entity,
    sprite: Option<Entity>,
    journey: Journey,
    order: DrawOrder,
    rank: u32,
    corner: Vec2,
    size: Vec2,
    stamp: LooksStamp,
    opacity: f32,
    is_text: bool,
    is_followed: bool,
    needs_dressing: bool,
}

#[derive(Resource, Default)]
pub(crate) struct Cast {
    /// In the order that the query gives, so that a tick which spawns nothing needs no look-ups.
    puppets: Vec<Puppet>,
    /// Indices of `puppets`, from the back of the picture.
    ranking: Vec<u32>,
    needs_ranking: bool,
    /// Whether any puppet does.
    needs_dressing: bool,
    /// Sprites whose actors have gone.
    retired: Vec<Entity>,
    cell_pixels: UVec2,
}

impl Cast {
    /// The depths between which there is room for something of this order.
    pub(crate) fn gap_for(&self, order: DrawOrder) -> [f32; 2] {
        let is_under = |&index: &u32| self.puppets[index as usize].order <= order;
        let rank = self.ranking.partition_point(is_under);
        let [back, front] = [rank, rank + 1].map(|rank| rank as f32 * self.depth_step());
        [
            if rank == 0 { -MAX_DEPTH } else { back },
            if rank == self.ranking.len() {
                MAX_DEPTH
            } else {
                front
            },
        ]
    }

    fn depth_step(&self) -> f32 {
        DEPTH_RANGE / (self.puppets.len() + 1) as f32
    }

    /// Puts an actor's puppet at `index`, and sets aside those from there on.
    #[cold]
    fn bring_to(&mut self, index: usize, if_new: Puppet, displaced: &mut EntityHashMap<Puppet>) {
        let rest = self.puppets.drain(index..);
        displaced.extend(rest.map(|puppet| (puppet.actor, puppet)));
        let puppet = displaced.remove(&if_new.actor).unwrap_or(if_new);
        self.puppets.push(puppet);
        self.needs_ranking = true;
    }

    fn rank(&mut self) {
        if self.ranking.len() != self.puppets.len() {
            self.ranking = (0..self.puppets.len() as u32).collect();
        }
        // The last order is nearly right, which a stable sort makes use of.
        self.ranking
            .sort_by_key(|&index| self.puppets[index as usize].order);
        for (rank, &index) in (1..).zip(&self.ranking) {
            self.puppets[index as usize].rank = rank;
        }
    }
}

pub(crate) fn remember(
    actors: Query<(
        Entity,
        &Transform,
        (Has<ChildOf>, Has<Glide>, Has<DisplayPose>),
        Looks,
    )>,
    (parents, follows): (Query<&ChildOf>, Query<&CameraFollow>),
    placements: Placements,
    (poses, fog): (Res<Poses>, Res<Fog>),
    mut cast: ResMut<Cast>,
) {
    let cast = &mut *cast;
    let followed: Vec<_> = follows.iter().map(|follow| follow.target).collect();
    let mut displaced = EntityHashMap::<Puppet>::default();
    let mut count = 0;
    actors.iter().for_each(|(actor, local, has, looks)| {
        let (is_child, has_glide, has_pose) = has;
        let (mut to_world, mut position) = (planar(local), local.translation);
        let mut is_followed = followed.contains(&actor);
        if is_child {
            position = placements.position(actor).unwrap_or(position);
            is_followed |= parents
                .get(actor)
                .is_ok_and(|of| followed.contains(&of.parent()));
        }
        if fog.at(position.truncate()) != Seen::Now {
            return;
        }
        let mut opacity = 1.0;
        if is_child || has_glide || has_pose {
            (to_world, opacity) = placements.drawn(actor).unwrap_or((to_world, opacity));
            position += placements.glide(actor).extend(0.0);
        }
        let (stamp, order) = (looks.stamp(), looks.order(position));
        let in_place = cast.puppets.get(count).filter(|next| next.actor == actor);
        let is_shown = in_place.is_some_and(|puppet| puppet.stamp == stamp)
            || looks.art().is_some()
            || looks.glyph().is_some();
        if !(is_shown && to_world.is_finite()) {
            return;
        }
        if in_place.is_none() {
            cast.bring_to(count, Puppet::new(actor, to_world, order), &mut displaced);
        }
        let puppet = &mut cast.puppets[count];
        count += 1;
        if !poses.teleported.is_empty() && poses.teleported.contains(&actor) {
            puppet.journey = Journey::standing(to_world);
        }
        puppet.journey.go_on(to_world);
        puppet.needs_dressing |= puppet.stamp != stamp || puppet.opacity != opacity;
        puppet.opacity = opacity;
        cast.needs_dressing |= puppet.needs_dressing;
        cast.needs_ranking |= puppet.order != order;
        (puppet.order, puppet.stamp, puppet.is_followed) = (order, stamp, is_followed);
    });
    cast.needs_ranking |= count < cast.puppets.len();
    let gone = cast
        .puppets
        .drain(count..)
        .chain(displaced.into_iter().map(|(_, puppet)| puppet));
    cast.retired.extend(gone.filter_map(|puppet| puppet.sprite));
}

impl Puppet {
    fn new(actor: Entity, to_world: Affine2, order: DrawOrder) -> Self {
        Self {
            actor,
            sprite: None,
            journey: Journey::standing(to_world),
            order,
            rank: 0,
            corner: Vec2::ZERO,
            size: Vec2::ZERO,
            stamp: default(),
            opacity: 1.0,
            is_text: false,
            is_followed: false,
            needs_dressing: true,
        }
    }
}

#[derive(Component)]
pub(crate) struct PuppetSprite;

pub(crate) fn dress(
    actors: Query<Looks>,
    lens: Res<Lens>,
    mut cast: ResMut<Cast>,
    mut wardrobe: Wardrobe,
    mut sprites: Query<&mut Sprite, With<PuppetSprite>>,
    mut commands: Commands,
) {
    if std::mem::take(&mut cast.needs_ranking) {
        cast.rank();
    }
    for sprite in cast.retired.drain(..) {
        commands.entity(sprite).try_despawn();
    }
    let cell_pixels = lens.fit.cell_pixels.max(UVec2::ONE);
    let is_resized = std::mem::replace(&mut cast.cell_pixels, cell_pixels) != cell_pixels;
    if wardrobe.follow_files() {
        cast.needs_dressing = true;
        for puppet in &mut cast.puppets {
            puppet.needs_dressing = true;
        }
    }
    let is_text_stale = wardrobe.follow_font() || is_resized;
    if !(std::mem::take(&mut cast.needs_dressing) || is_text_stale) {
        return;
    }
    for puppet in &mut cast.puppets {
        if !(std::mem::take(&mut puppet.needs_dressing) || (is_text_stale && puppet.is_text)) {
            continue;
        }
        let costume = actors.get(puppet.actor).ok().and_then(|looks| {
            let art = looks.art().map(|art| wardrobe.art(art));
            // Art that cannot be shown leaves the old picture, or else the glyph.
            let keeps_old = art.is_some() && puppet.sprite.is_some() && !puppet.is_text;
            let glyph = looks.glyph().filter(|_| !keeps_old);
            art.flatten()
                .or_else(|| wardrobe.glyph(glyph?, cell_pixels))
        });
        let Some(mut costume) = costume else {
            continue;
        };
        let color = &mut costume.sprite.color;
        color.set_alpha(color.alpha() * puppet.opacity);
        (puppet.corner, puppet.is_text) = (costume.corner, costume.is_text);
        puppet.size = costume.sprite.custom_size.unwrap_or_default();
        if let Some(mut sprite) = puppet
            .sprite
            .and_then(|sprite| sprites.get_mut(sprite).ok())
        {
            *sprite = costume.sprite;
        } else {
            let parts = (
                PuppetSprite,
                NoFrustumCulling,
                Anchor::TOP_LEFT,
                costume.sprite,
            );
            puppet.sprite = Some(commands.spawn(parts).remove::<Transform>().id());
        }
    }
}

/// Places and culls the sprites.
///
/// They have no hierarchy and lie in a plane, so Bevy's propagation and frustum test would be waste.
/// It keeps to the main thread, which has the cast in its cache and is otherwise idle here.
pub(crate) fn place(
    _: NonSendMarker,
    (cast, lens, moment): (Res<Cast>, Res<Lens>, Moment),
    mut sprites: Query<
        (&mut GlobalTransform, &mut Visibility),
        (With<PuppetSprite>, Without<Transform>),
    >,
) {
    let (fraction, depth_step) = (moment.fraction(), cast.depth_step());
    let in_cells = Mat2::from_diagonal(lens.view.cell_extent());
    let in_view = lens.area();
    for puppet in &cast.puppets {
        let Some((mut transform, mut visibility)) = puppet
            .sprite
            .and_then(|sprite| sprites.get_mut(sprite).ok())
        else {
            continue;
        };
        let pose = puppet.journey.at(fraction);
        let axes = if puppet.is_text {
            in_cells
        } else {
            pose.matrix2
        };
        let corner = pose.translation + axes * puppet.corner;
        let corner = if puppet.is_followed || puppet.journey.is_moving() {
            lens.snap_to_view(corner)
        } else {
            lens.snap(corner)
        };
        let center = corner + axes * (puppet.size * vec2(0.5, -0.5));
        let reach = (axes.abs() * puppet.size + in_view.size()) / 2.0;
        visibility.set_if_neq(if (center - in_view.center()).abs().cmple(reach).all() {
            Visibility::Inherited
        } else {
            Visibility::Hidden
        });
        transform.set_if_neq(GlobalTransform::from(Affine3A::from_cols(
            axes.x_axis.extend(0.0).into(),
            axes.y_axis.extend(0.0).into(),
            Vec3A::Z,
            corner.extend(puppet.rank as f32 * depth_step).into(),
        )));
    }
}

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

use super::texture_cache::TextureCache;
use crate::interpolation::{Interpolation, Overstep, PoseHistory};
use crate::view_transform::ViewTransform;

/// Sprites are spread from 0 up to this depth.
const DEPTH_RANGE: f32 = 900.0;
/// How far the camera sees in front of the origin and behind it.
const MAX_DEPTH: f32 = 990.0;

/// What the renderer keeps of one actor, with the sprite entity that draws the actor.
struct SpriteProxy {
    actor: Entity,
    sprite: Option<Entity>,
    interpolation: Interpolation,
    order: DrawOrder,
    /// The position in the draw order, from 1 at the back.
    rank: u32,
    /// The offset from the actor's position to the sprite's top left.
    corner: Vec2,
    size: Vec2,
    stamp: LooksStamp,
    opacity: f32,
    is_text: bool,
    /// Whether a camera follows the actor or its parent.
    is_followed: bool,
    /// Whether the sprite must be rebuilt from the actor's looks.
    needs_sprite: bool,
}

#[derive(Resource, Default)]
pub(crate) struct SpriteProxies {
    /// The proxies in the order of the actor query, so that a tick which spawns nothing needs no
    /// look-ups.
    entries: Vec<SpriteProxy>,
    /// Indices of `entries`, from the back of the picture to the front.
    ranking: Vec<u32>,
    needs_ranking: bool,
    /// Whether any proxy needs a new sprite.
    needs_sprite: bool,
    /// The sprites to despawn, whose actors have gone or are hidden.
    to_despawn: Vec<Entity>,
    cell_pixels: UVec2,
}

impl SpriteProxies {
    /// The depths of the two sprites between which something of this order belongs.
    pub(crate) fn gap_for(&self, order: DrawOrder) -> [f32; 2] {
        let is_under = |&index: &u32| self.entries[index as usize].order <= order;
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
        DEPTH_RANGE / (self.entries.len() + 1) as f32
    }

    /// Puts an actor's existing proxy at `index`, or `new_proxy` if the actor has none yet.
    ///
    /// The proxies from `index` on move to `displaced`, where their actors find them later in the
    /// same pass.
    #[cold]
    fn move_to(
        &mut self,
        index: usize,
        new_proxy: SpriteProxy,
        displaced: &mut EntityHashMap<SpriteProxy>,
    ) {
        let rest = self.entries.drain(index..);
        displaced.extend(rest.map(|proxy| (proxy.actor, proxy)));
        let proxy = displaced.remove(&new_proxy.actor).unwrap_or(new_proxy);
        self.entries.push(proxy);
        self.needs_ranking = true;
    }

    fn rank(&mut self) {
        if self.ranking.len() != self.entries.len() {
            self.ranking = (0..self.entries.len() as u32).collect();
        }
        // The previous ranking is nearly sorted, and the stable sort is fast on such input.
        self.ranking
            .sort_by_key(|&index| self.entries[index as usize].order);
        for (rank, &index) in (1..).zip(&self.ranking) {
            self.entries[index as usize].rank = rank;
        }
    }
}

/// Copies the pose and draw order of each visible actor into its proxy, after a tick.
pub(crate) fn extract(
    actors: Query<(
        Entity,
        &Transform,
        (Has<ChildOf>, Has<Glide>, Has<DisplayPose>),
        Looks,
    )>,
    parents: Query<&ChildOf>,
    follows: Query<&CameraFollow>,
    placements: Placements,
    poses: Res<PoseHistory>,
    fog: Res<Fog>,
    mut proxies: ResMut<SpriteProxies>,
) {
    let proxies = &mut *proxies;
    let followed: Vec<_> = follows.iter().map(|follow| follow.target).collect();
    let mut displaced = EntityHashMap::<SpriteProxy>::default();
    let mut count = 0;
    actors.iter().for_each(|(actor, local, has, looks)| {
        let (is_child, has_glide, has_pose) = has;
        let mut to_world = planar(local);
        let mut position = local.translation;
        let mut is_followed = followed.contains(&actor);
        if is_child {
            position = placements.position(actor).unwrap_or(position);
            is_followed |= parents
                .get(actor)
                .is_ok_and(|child_of| followed.contains(&child_of.parent()));
        }
        if fog.at(position.truncate()) != Seen::Now {
            return;
        }
        let mut opacity = 1.0;
        if is_child || has_glide || has_pose {
            (to_world, opacity) = placements.drawn(actor).unwrap_or((to_world, opacity));
            position += placements.glide(actor).extend(0.0);
        }
        let stamp = looks.stamp();
        let order = looks.order(position);
        let in_place = proxies
            .entries
            .get(count)
            .filter(|next| next.actor == actor);
        // An unchanged stamp means that the actor still shows, which saves reading its looks.
        let is_shown = in_place.is_some_and(|proxy| proxy.stamp == stamp)
            || looks.art().is_some()
            || looks.glyph().is_some();
        if !(is_shown && to_world.is_finite()) {
            return;
        }
        if in_place.is_none() {
            proxies.move_to(
                count,
                SpriteProxy::new(actor, to_world, order),
                &mut displaced,
            );
        }
        let proxy = &mut proxies.entries[count];
        count += 1;
        if !poses.teleported.is_empty() && poses.teleported.contains(&actor) {
            proxy.interpolation = Interpolation::at_rest(to_world);
        }
        proxy.interpolation.push(to_world);
        proxy.needs_sprite |= proxy.stamp != stamp || proxy.opacity != opacity;
        proxy.opacity = opacity;
        proxies.needs_sprite |= proxy.needs_sprite;
        proxies.needs_ranking |= proxy.order != order;
        proxy.order = order;
        proxy.stamp = stamp;
        proxy.is_followed = is_followed;
    });
    proxies.needs_ranking |= count < proxies.entries.len();
    let gone = proxies
        .entries
        .drain(count..)
        .chain(displaced.into_iter().map(|(_, proxy)| proxy));
    proxies
        .to_despawn
        .extend(gone.filter_map(|proxy| proxy.sprite));
}

impl SpriteProxy {
    fn new(actor: Entity, to_world: Affine2, order: DrawOrder) -> Self {
        Self {
            actor,
            sprite: None,
            interpolation: Interpolation::at_rest(to_world),
            order,
            rank: 0,
            corner: Vec2::ZERO,
            size: Vec2::ZERO,
            stamp: default(),
            opacity: 1.0,
            is_text: false,
            is_followed: false,
            needs_sprite: true,
        }
    }
}

#[derive(Component)]
pub(crate) struct ActorSprite;

/// Spawns, rebuilds and despawns sprites to match the proxies.
pub(crate) fn update_sprites(
    actors: Query<Looks>,
    view_transform: Res<ViewTransform>,
    mut proxies: ResMut<SpriteProxies>,
    mut textures: TextureCache,
    mut sprites: Query<&mut Sprite, With<ActorSprite>>,
    mut commands: Commands,
) {
    if std::mem::take(&mut proxies.needs_ranking) {
        proxies.rank();
    }
    for sprite in proxies.to_despawn.drain(..) {
        commands.entity(sprite).try_despawn();
    }
    let cell_pixels = view_transform.fit.cell_pixels.max(UVec2::ONE);
    let is_resized = std::mem::replace(&mut proxies.cell_pixels, cell_pixels) != cell_pixels;
    if textures.invalidate_on_reload() {
        proxies.needs_sprite = true;
        for proxy in &mut proxies.entries {
            proxy.needs_sprite = true;
        }
    }
    let is_text_stale = textures.invalidate_on_font_change() || is_resized;
    if !(std::mem::take(&mut proxies.needs_sprite) || is_text_stale) {
        return;
    }
    for proxy in &mut proxies.entries {
        if !(std::mem::take(&mut proxy.needs_sprite) || (is_text_stale && proxy.is_text)) {
            continue;
        }
        let desc = actors.get(proxy.actor).ok().and_then(|looks| {
            if let Some(art) = looks.art() {
                let desc = textures.art(art);
                // Art that cannot be shown leaves the old art in place. With none, the glyph shows.
                let has_old_art = proxy.sprite.is_some() && !proxy.is_text;
                if desc.is_some() || has_old_art {
                    return desc;
                }
            }
            Some(textures.glyph(looks.glyph()?, cell_pixels))
        });
        let Some(mut desc) = desc else {
            continue;
        };
        let color = &mut desc.sprite.color;
        color.set_alpha(color.alpha() * proxy.opacity);
        proxy.corner = desc.corner;
        proxy.is_text = desc.is_text;
        proxy.size = desc.sprite.custom_size.unwrap_or_default();
        if let Some(mut sprite) = proxy.sprite.and_then(|sprite| sprites.get_mut(sprite).ok()) {
            *sprite = desc.sprite;
        } else {
            let bundle = (ActorSprite, NoFrustumCulling, Anchor::TOP_LEFT, desc.sprite);
            // Without a `Transform`, Bevy's propagation leaves the `GlobalTransform` to
            // `place_sprites`.
            proxy.sprite = Some(commands.spawn(bundle).remove::<Transform>().id());
        }
    }
}

/// Positions and culls the sprites.
///
/// The sprites have no hierarchy and lie in one plane, so they skip Bevy's transform propagation
/// and frustum test. `NonSendMarker` keeps this system on the main thread, which has the proxies in
/// its cache and is otherwise idle here.
pub(crate) fn place_sprites(
    _: NonSendMarker,
    proxies: Res<SpriteProxies>,
    view_transform: Res<ViewTransform>,
    overstep: Overstep,
    mut sprites: Query<
        (&mut GlobalTransform, &mut Visibility),
        (With<ActorSprite>, Without<Transform>),
    >,
) {
    let fraction = overstep.fraction();
    let depth_step = proxies.depth_step();
    let in_cells = Mat2::from_diagonal(view_transform.view.cell_extent());
    let in_view = view_transform.area();
    for proxy in &proxies.entries {
        let Some((mut transform, mut visibility)) =
            proxy.sprite.and_then(|sprite| sprites.get_mut(sprite).ok())
        else {
            continue;
        };
        let pose = proxy.interpolation.at(fraction);
        let axes = if proxy.is_text {
            in_cells
        } else {
            pose.matrix2
        };
        let corner = pose.translation + axes * proxy.corner;
        let corner = if proxy.is_followed || proxy.interpolation.is_moving() {
            view_transform.snap_to_view(corner)
        } else {
            view_transform.snap(corner)
        };
        let center = corner + axes * (proxy.size * vec2(0.5, -0.5));
        let reach = (axes.abs() * proxy.size + in_view.size()) / 2.0;
        visibility.set_if_neq(if (center - in_view.center()).abs().cmple(reach).all() {
            Visibility::Inherited
        } else {
            Visibility::Hidden
        });
        transform.set_if_neq(GlobalTransform::from(Affine3A::from_cols(
            axes.x_axis.extend(0.0).into(),
            axes.y_axis.extend(0.0).into(),
            Vec3A::Z,
            corner.extend(proxy.rank as f32 * depth_step).into(),
        )));
    }
}

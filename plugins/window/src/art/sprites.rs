//! Gives each actor of the draw list a sprite, and moves it smoothly between ticks.

use std::mem::replace;

use bevy::camera::visibility::NoFrustumCulling;
use bevy::math::Affine2;
use bevy::prelude::*;
use bevy::sprite::Anchor;
use glyphstage_visual::{DrawList, DrawnSprite};

use super::texture_cache::{SpriteDesc, TextureCache};
use crate::cameras::{Output, ViewTransform};
use crate::depth::at_depth;

/// Sprites are spread from 0 up to this depth.
const DEPTH_RANGE: f32 = 900.0;
/// How far the camera sees in front of the origin and behind it.
const MAX_DEPTH: f32 = 990.0;

/// The sprite entity that draws one actor.
struct SpriteProxy {
    actor: Entity,
    sprite: Entity,
    /// That of the looks which it shows.
    revision: u64,
    /// The offset from the actor's position to the sprite's top left.
    corner: Vec2,
    size: Vec2,
    is_text: bool,
}

#[derive(Component, Default)]
pub(crate) struct SpriteProxies {
    by_slot: Vec<Option<SpriteProxy>>,
    /// That of the draw list when the proxies last matched it, or `None` while they show nothing.
    revision: Option<u64>,
    cell_pixels: UVec2,
}

/// The depths of the two sprites around something that has `rank` sprites behind it.
pub(crate) fn gap_after(list: &DrawList, rank: usize) -> [f32; 2] {
    let [back, front] = [rank, rank + 1].map(|rank| rank as f32 * depth_step(list));
    [
        if rank == 0 { -MAX_DEPTH } else { back },
        if rank == list.sprites().len() {
            MAX_DEPTH
        } else {
            front
        },
    ]
}

fn depth_step(list: &DrawList) -> f32 {
    DEPTH_RANGE / (list.sprites().len() + 1) as f32
}

#[derive(Component)]
pub(crate) struct ActorSprite;

/// Art that cannot be shown leaves the old art in place. With none, the glyph shows.
fn describe(
    drawn: &DrawnSprite,
    has_old_art: bool,
    cell_pixels: UVec2,
    textures: &mut TextureCache,
) -> Option<SpriteDesc> {
    if let Some(art) = drawn.art() {
        if let Some(mut desc) = textures.art(art, drawn.flash.is_some()) {
            desc.sprite.color = drawn.tint(art);
            return Some(desc);
        } else if has_old_art {
            return None;
        }
    }
    let mut desc = textures.glyph(drawn.text()?, drawn.glyph()?.anchor, cell_pixels);
    desc.sprite.color.set_alpha(drawn.opacity);
    Some(desc)
}

/// Spawns, rebuilds and despawns sprites to match the draw list.
pub(crate) fn update_sprites(
    list: Res<DrawList>,
    mut cameras: Query<(&Output, &ViewTransform, &mut SpriteProxies)>,
    mut textures: TextureCache,
    mut sprites: Query<&mut Sprite, With<ActorSprite>>,
    mut commands: Commands,
) {
    let is_reloaded = textures.invalidate_on_reload();
    let has_new_font = textures.invalidate_on_font_change();
    for (&output, view_transform, mut proxies) in &mut cameras {
        let cell_pixels = view_transform.fit.cell_pixels.max(UVec2::ONE);
        let is_text_stale =
            replace(&mut proxies.cell_pixels, cell_pixels) != cell_pixels || has_new_font;
        let revision = super::shows_world(output, view_transform).then(|| list.revision());
        if replace(&mut proxies.revision, revision) != revision || is_reloaded || is_text_stale {
            let wanted = if revision.is_some() {
                list.sprites()
            } else {
                &[]
            };
            let is_stale = |proxy: &SpriteProxy| is_reloaded || (is_text_stale && proxy.is_text);
            proxies.rebuild(
                wanted,
                is_stale,
                output,
                &mut textures,
                &mut sprites,
                &mut commands,
            );
        }
    }
}

impl SpriteProxies {
    fn rebuild(
        &mut self,
        wanted: &[DrawnSprite],
        is_stale: impl Fn(&SpriteProxy) -> bool,
        output: Output,
        textures: &mut TextureCache,
        sprites: &mut Query<&mut Sprite, With<ActorSprite>>,
        commands: &mut Commands,
    ) {
        let mut is_used = vec![false; self.by_slot.len()];
        for drawn in wanted {
            let slot = drawn.slot as usize;
            if slot >= is_used.len() {
                is_used.resize(slot + 1, false);
                self.by_slot.resize_with(slot + 1, || None);
            }
            let proxy = &mut self.by_slot[slot];
            let own = proxy.as_ref().filter(|it| it.actor == drawn.entity);
            is_used[slot] = own.is_some();
            if own.is_some_and(|it| it.revision == drawn.revision && !is_stale(it)) {
                continue;
            }
            let Some(desc) = describe(
                drawn,
                own.is_some_and(|it| !it.is_text),
                self.cell_pixels,
                textures,
            ) else {
                continue;
            };
            let size = desc.sprite.custom_size.unwrap_or_default();
            let sprite = if let Some((old, mut sprite)) = proxy
                .as_ref()
                .and_then(|it| Some((it.sprite, sprites.get_mut(it.sprite).ok()?)))
            {
                *sprite = desc.sprite;
                old
            } else {
                let bundle = (
                    ActorSprite,
                    NoFrustumCulling,
                    Anchor::TOP_LEFT,
                    desc.sprite,
                    output.owns(),
                );
                // Without a `Transform`, Bevy's propagation leaves the `GlobalTransform` to `place_sprites`.
                commands.spawn(bundle).remove::<Transform>().id()
            };
            is_used[slot] = true;
            *proxy = Some(SpriteProxy {
                actor: drawn.entity,
                sprite,
                revision: drawn.revision,
                corner: desc.corner,
                size,
                is_text: desc.is_text,
            });
        }
        for (proxy, is_used) in self.by_slot.iter_mut().zip(is_used) {
            if let Some(gone) = proxy.take_if(|_| !is_used) {
                commands.entity(gone.sprite).try_despawn();
            }
        }
    }
}

/// Positions and culls the sprites.
///
/// The sprites have no hierarchy and lie in one plane, so they skip Bevy's transform propagation
/// and frustum test.
pub(crate) fn place_sprites(
    cameras: Query<(&ViewTransform, &SpriteProxies)>,
    list: Res<DrawList>,
    mut sprites: Query<
        (&mut GlobalTransform, &mut Visibility),
        (With<ActorSprite>, Without<Transform>),
    >,
) {
    let depth_step = depth_step(&list);
    for (view_transform, proxies) in &cameras {
        let in_cells = Mat2::from_diagonal(view_transform.view.cell_extent());
        let in_view = view_transform.area;
        for drawn in list.sprites() {
            let Some(Some(proxy)) = proxies.by_slot.get(drawn.slot as usize) else {
                continue;
            };
            let Ok((mut transform, mut visibility)) = sprites.get_mut(proxy.sprite) else {
                continue;
            };
            let pose = drawn.pose_in(&view_transform.view, view_transform.fraction);
            let axes = if proxy.is_text {
                in_cells
            } else {
                pose.matrix2
            };
            let corner = pose.translation + axes * proxy.corner;
            let corner = if drawn.is_followed || drawn.pose.is_moving() {
                view_transform.snap.to_view(corner)
            } else {
                view_transform.snap.to_world(corner)
            };
            let center = corner + axes * (proxy.size * vec2(0.5, -0.5));
            let reach = (axes.abs() * proxy.size + in_view.size()) / 2.0;
            visibility.set_if_neq(if (center - in_view.center()).abs().cmple(reach).all() {
                Visibility::Inherited
            } else {
                Visibility::Hidden
            });
            let depth = (drawn.rank + 1) as f32 * depth_step;
            transform
                .set_if_neq(at_depth(Affine2::from_mat2_translation(axes, corner), depth).into());
        }
    }
}

//! The actors of the draw list.

use bevy::ecs::entity::EntityHashMap;
use bevy::math::Affine2;
use bevy::prelude::*;
use glyphstage_camera::CameraFollow;
use glyphstage_cells::{Cell, DrawOrder, StyledText};
use glyphstage_core::{DisplayPose, Glide, Placements, View, planar};
use glyphstage_tilemap::{Fog, Parallax, Parallaxes, Seen};

use super::overprint::Overprint;
use super::{DrawList, Interpolation};
use crate::impact::flash_text;
use crate::looks::LooksItem;
use crate::{Glyph, Looks, LooksStamp, Renderable};

/// An actor as a renderer draws it: by its art if that can be shown, and otherwise by its glyph.
#[derive(Debug)]
#[non_exhaustive]
pub struct DrawnSprite {
    /// The actor.
    pub entity: Entity,
    /// From its own space to the world. A glyph takes only the position.
    pub pose: Interpolation,
    /// What it covers and is covered by.
    pub order: DrawOrder,
    /// How many sprites are behind it.
    pub rank: u32,
    /// A small number that no other sprite has while this one shows, to index a renderer's own data by.
    pub slot: u32,
    /// A number that no sprite has had before. It changes with the looks and the opacity.
    pub revision: u64,
    /// Multiplies the opacity of its looks.
    pub opacity: f32,
    /// The colour in sRGB that fills its art during a [`Flash`](crate::Flash).
    pub flash: Option<[u8; 3]>,
    /// Whether a camera follows it or its parent. Snap it to the view's pixels, and it does not jitter.
    pub is_followed: bool,
    parallax: Option<Parallax>,
    stamp: LooksStamp,
    /// Boxed, since the passes over every sprite seldom read them.
    pub(super) looks: Box<SpriteLooks>,
}

#[derive(Debug, Default)]
pub(super) struct SpriteLooks {
    art: Option<Renderable>,
    glyph: Option<Glyph>,
    /// The glyph's cells, if there is no art to take its place.
    pub(super) text: Option<StyledText>,
    /// For each of those, unless all are as they are written.
    pub(super) overprint: Vec<Overprint>,
}

impl SpriteLooks {
    fn of(looks: &LooksItem) -> Self {
        let art = looks.art().map(|art| Renderable::clone(art));
        let shown = looks.glyph().filter(|_| art.is_none());
        Self {
            art,
            glyph: looks.glyph().cloned(),
            text: shown.map(|glyph| StyledText::parse(&glyph.text)),
            overprint: Vec::new(),
        }
    }
}

impl DrawnSprite {
    /// Its [pose](Self::pose) in a view, with any parallax, at a fraction of the way between the ticks.
    #[inline]
    pub fn pose_in(&self, view: &View, fraction: f32) -> Affine2 {
        let mut pose = self.pose.at(fraction);
        if let Some(parallax) = &self.parallax {
            pose.translation += parallax.offset(view);
        }
        pose
    }

    /// Its art.
    pub fn art(&self) -> Option<&Renderable> {
        self.looks.art.as_ref()
    }

    /// The colour to multiply its art by, or during a flash the art's silhouette.
    pub fn tint(&self, art: &Renderable) -> Color {
        let own = art.tint();
        let color = self
            .flash
            .map_or(own, |rgb| Srgba::from_u8_array_no_alpha(rgb).into());
        color.with_alpha(own.alpha() * self.opacity)
    }

    /// Its glyph, with the fields filled in.
    pub fn glyph(&self) -> Option<&Glyph> {
        self.looks.glyph.as_ref()
    }

    /// Its glyph's cells as they are to be drawn: with any flash, and so that no cell has two glyphs.
    pub fn text(&self) -> Option<StyledText> {
        let parse = || Some(StyledText::parse(&self.glyph()?.text));
        let mut text = self.looks.text.clone().or_else(parse)?;
        for (cell, overprint) in text.cells_mut().zip(&self.looks.overprint) {
            match *overprint {
                Overprint::None => {}
                Overprint::Hidden if cell.width() == 2 => *cell = Cell::new("\u{3000}", default()),
                Overprint::Hidden => *cell = Cell::default(),
                Overprint::Backed(color) => _ = cell.style.background.get_or_insert(color),
            }
        }
        if let Some(color) = self.flash {
            flash_text(&mut text, color);
        }
        Some(text)
    }
}

impl DrawList {
    /// Puts an actor's sprite at `index`, with a new one if it has none yet.
    ///
    /// The sprites from `index` on move to `displaced`, where their actors find them later in the
    /// same pass.
    #[cold]
    fn move_to(
        &mut self,
        index: usize,
        (entity, to_world, order): (Entity, Affine2, DrawOrder),
        displaced: &mut EntityHashMap<DrawnSprite>,
    ) {
        displaced.extend(
            self.sprites
                .drain(index..)
                .map(|sprite| (sprite.entity, sprite)),
        );
        let sprite = displaced.remove(&entity).unwrap_or_else(|| DrawnSprite {
            entity,
            pose: Interpolation::at_rest(to_world),
            order,
            rank: 0,
            slot: self.free_slots.pop().unwrap_or_else(|| {
                self.slots += 1;
                self.slots - 1
            }),
            revision: 0,
            opacity: 1.0,
            flash: None,
            is_followed: false,
            parallax: None,
            stamp: default(),
            looks: default(),
        });
        self.sprites.push(sprite);
    }

    fn rank(&mut self) {
        if self.ranking.len() != self.sprites.len() {
            self.ranking = (0..self.sprites.len() as u32).collect();
        }
        // The previous ranking is nearly sorted, and the stable sort is fast on such input.
        self.ranking
            .sort_by_key(|&index| self.sprites[index as usize].order);
        for (rank, &index) in (0..).zip(&self.ranking) {
            self.sprites[index as usize].rank = rank;
        }
    }
}

pub(super) fn update(
    actors: Query<(
        Entity,
        &Transform,
        (Has<ChildOf>, Has<Glide>, Has<DisplayPose>),
        Looks,
    )>,
    parents: Query<&ChildOf>,
    follows: Query<&CameraFollow>,
    (placements, parallaxes): (Placements, Parallaxes),
    fog: Res<Fog>,
    list: ResMut<DrawList>,
) {
    let list = list.into_inner();
    let followed: Vec<_> = follows.iter().map(|follow| follow.target).collect();
    let mut displaced = EntityHashMap::<DrawnSprite>::default();
    let (mut count, mut needs_ranking) = (0, false);
    actors.iter().for_each(|(actor, local, has, looks)| {
        let (is_child, has_glide, has_pose) = has;
        let mut to_world = planar(local);
        let mut position = local.translation;
        let mut is_followed = followed.contains(&actor);
        let mut parallax = looks.parallax();
        if is_child {
            parallax = parallaxes.of(actor);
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
        let flash = looks.apply_impact(&mut to_world, &mut opacity);
        let (stamp, order) = (looks.stamp(), looks.order(position));
        let in_place = list.sprites.get(count).filter(|next| next.entity == actor);
        // An unchanged stamp means that the actor still shows, which saves reading its looks.
        let is_shown = in_place.is_some_and(|sprite| sprite.stamp == stamp)
            || looks.art().is_some()
            || looks.glyph().is_some();
        if !(is_shown && to_world.is_finite()) {
            return;
        }
        if in_place.is_none() {
            list.move_to(count, (actor, to_world, order), &mut displaced);
            needs_ranking = true;
        }
        let sprite = &mut list.sprites[count];
        count += 1;
        if !list.follows_ticks || (!list.teleported.is_empty() && list.teleported.contains(&actor))
        {
            sprite.pose = Interpolation::at_rest(to_world);
        }
        sprite.pose.push(to_world);
        if sprite.stamp != stamp || sprite.opacity != opacity || sprite.flash != flash {
            list.revision += 1;
            list.glyph_count -= usize::from(sprite.looks.text.is_some());
            *sprite.looks = SpriteLooks::of(&looks);
            list.glyph_count += usize::from(sprite.looks.text.is_some());
            sprite.flash = flash;
            (sprite.stamp, sprite.opacity, sprite.revision) = (stamp, opacity, list.revision);
        }
        needs_ranking |= sprite.order != order;
        (sprite.order, sprite.is_followed, sprite.parallax) = (order, is_followed, parallax);
    });
    for gone in list
        .sprites
        .drain(count..)
        .chain(displaced.into_iter().map(|(_, sprite)| sprite))
    {
        list.free_slots.push(gone.slot);
        list.glyph_count -= usize::from(gone.looks.text.is_some());
        list.revision += 1;
        needs_ranking = true;
    }
    if needs_ranking {
        list.rank();
    }
}

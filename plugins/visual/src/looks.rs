//! Which of its looks an entity shows and in what order, which every renderer must agree on.

use bevy::ecs::change_detection::Tick;
use bevy::ecs::query::QueryData;
use bevy::math::Affine2;
use bevy::prelude::*;
use glyphstage_cells::{DrawOrder, Layer};
use glyphstage_core::{FaultReporter, GameFiles, Off, Placements, SpawnKey};
use glyphstage_tilemap::Parallax;

use crate::live_glyph::FilledGlyph;
use crate::{Flash, Glyph, Renderable, Squash};

/// Among looks of equal depth, lets those lower on the screen cover those above.
///
/// Looks that have it cover those of the same depth that do not.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct YSort;

/// A change marker for an entity's looks, from a [`Looks`] query.
///
/// A renderer keeps the stamp with what it drew. While the entity's stamp stays equal, its
/// [`Glyph`] and [`Renderable`] have not changed, and need not be read again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LooksStamp([Option<Tick>; 2]);

/// Query data for the entities that have a [`Glyph`] or a [`Renderable`].
///
/// A renderer uses this to learn which of the two an entity shows, and in what order. The query
/// takes `Off`, [`Renderable::visible`] and [`YSort`] into account, so that all renderers agree.
#[derive(QueryData)]
#[doc(alias = "appearance")]
pub struct Looks {
    key: &'static SpawnKey,
    components: AnyOf<(Ref<'static, Glyph>, Ref<'static, Renderable>)>,
    filled: Option<Ref<'static, FilledGlyph>>,
    is_glyph_off: Has<Off<Glyph>>,
    is_art_off: Has<Off<Renderable>>,
    is_y_sorted: Has<YSort>,
    parallax: Option<&'static Parallax>,
    is_parallax_off: Has<Off<Parallax>>,
    impact: (Option<&'static Flash>, Option<&'static Squash>),
}

impl<'w> LooksItem<'w, '_> {
    /// The entity's art, unless that is off or hidden.
    #[inline]
    pub fn art(&self) -> Option<&Ref<'w, Renderable>> {
        let art = self.components.1.as_ref();
        art.filter(|art| art.visible && !self.is_art_off)
    }

    /// The entity's glyph with its fields filled in, unless that is off, or hidden along with the art.
    #[inline]
    pub fn glyph(&self) -> Option<&Glyph> {
        let (glyph, art) = &self.components;
        let is_hidden = !self.is_art_off && art.as_ref().is_some_and(|art| !art.visible);
        if self.is_glyph_off || is_hidden {
            None
        } else {
            let filled = self.filled.as_deref().map(|filled| &filled.0);
            glyph.as_deref().map(|glyph| filled.unwrap_or(glyph))
        }
    }

    /// The entity's parallax, unless that is off.
    #[inline]
    pub fn parallax(&self) -> Option<Parallax> {
        self.parallax.filter(|_| !self.is_parallax_off).copied()
    }

    /// Applies any squash and flash to how the entity is drawn, and gives the colour that fills it.
    #[inline]
    pub(crate) fn apply_impact(&self, pose: &mut Affine2, opacity: &mut f32) -> Option<[u8; 3]> {
        let (flash, squash) = self.impact;
        if let Some(squash) = squash {
            pose.matrix2 *= squash.scale();
        }
        let (color, share) = flash?.look();
        *opacity *= share;
        color
    }

    /// A change marker for the entity's looks, which is much cheaper than reading them.
    #[inline]
    pub fn stamp(&self) -> LooksStamp {
        let glyph = match &self.components.0 {
            Some(glyph) if !self.is_glyph_off => Some(
                self.filled
                    .as_ref()
                    .map_or(glyph.last_changed(), Ref::last_changed),
            ),
            _ => None,
        };
        let art = match &self.components.1 {
            Some(art) if !self.is_art_off => Some(art.last_changed()),
            _ => None,
        };
        LooksStamp([glyph, art])
    }

    /// The entity's draw order, when it is at `position` in the world.
    #[inline]
    pub fn order(&self, position: Vec3) -> DrawOrder {
        if self.impact.0.is_some_and(|flash| flash.look().0.is_some()) {
            return DrawOrder::of_glowing(*self.key);
        }
        DrawOrder::of_actor(position, self.is_y_sorted, *self.key)
    }
}

/// Reports depths that are out of range and art that cannot be shown.
///
/// This runs in the simulation, so that the faults are the same with any renderer, and with none.
pub(crate) fn report_faults(
    drawn: Query<(Entity, &Transform, Has<ChildOf>), Or<(With<Glyph>, With<Renderable>)>>,
    art: Query<(Entity, &Renderable), Changed<Renderable>>,
    placements: Placements,
    files: Res<GameFiles>,
    mut faults: FaultReporter,
) {
    drawn.iter().for_each(|(entity, transform, has_parent)| {
        let in_world = if has_parent {
            placements.position(entity)
        } else {
            None
        };
        let depth = in_world.unwrap_or(transform.translation).z;
        if Layer::of_sprites(depth).is_none() {
            let cause = format_args!("its depth is {depth}, and must be from 0 to 999");
            faults.report(entity, "depth", cause);
        }
    });
    for (entity, art) in &art {
        if let Err(error) = art.source.region(&files) {
            let path = art.source.path().unwrap_or_default();
            faults.report(entity, "picture", format_args!("{path}: {error}"));
        }
    }
}

//! Which of its looks an entity shows and in what order, which every renderer must agree on.

use bevy::ecs::change_detection::Tick;
use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use glyphstage_cells::{DrawOrder, Layer};
use glyphstage_core::{FaultReporter, GameFiles, Off, Placements, SpawnKey};

use crate::{Glyph, Pictures, Renderable};

/// Among looks of equal depth, lets those lower on the screen cover those above.
///
/// Looks that have it cover those of the same depth that do not.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct YSort;

/// Differs from an entity's earlier stamp if its looks may have changed since.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[doc(hidden)]
pub struct LooksStamp([Option<Tick>; 2]);

/// Queries the entities that have a [`Glyph`] or a [`Renderable`], for a renderer.
#[derive(QueryData)]
#[doc(hidden)]
pub struct Looks {
    key: &'static SpawnKey,
    either: AnyOf<(Ref<'static, Glyph>, Ref<'static, Renderable>)>,
    is_glyph_off: Has<Off<Glyph>>,
    is_art_off: Has<Off<Renderable>>,
    is_y_sorted: Has<YSort>,
}

impl<'w> LooksItem<'w, '_> {
    /// Its art, unless that is off or hidden.
    #[inline]
    pub fn art(&self) -> Option<&Ref<'w, Renderable>> {
        let art = self.either.1.as_ref();
        art.filter(|art| art.visible && !self.is_art_off)
    }

    /// Its glyph, unless that is off, or hidden along with its art.
    #[inline]
    pub fn glyph(&self) -> Option<&Ref<'w, Glyph>> {
        let (glyph, art) = &self.either;
        let is_hidden = !self.is_art_off && art.as_ref().is_some_and(|art| !art.visible);
        glyph.as_ref().filter(|_| !self.is_glyph_off && !is_hidden)
    }

    /// A stamp of its looks, which is much quicker to take than they are to read.
    #[inline]
    pub fn stamp(&self) -> LooksStamp {
        let glyph = self.either.0.as_ref().filter(|_| !self.is_glyph_off);
        let art = self.either.1.as_ref().filter(|_| !self.is_art_off);
        LooksStamp([glyph.map(Ref::last_changed), art.map(Ref::last_changed)])
    }

    /// Its place in the picture, when it is at `position` in the world.
    #[inline]
    pub fn order(&self, position: Vec3) -> DrawOrder {
        DrawOrder::of_actor(position, self.is_y_sorted, *self.key)
    }
}

/// Reports the same faults whichever renderer there is, and with none.
pub(crate) fn report_faults(
    drawn: Query<(Entity, &Transform, Has<ChildOf>), Or<(With<Glyph>, With<Renderable>)>>,
    art: Query<(Entity, &Renderable), Changed<Renderable>>,
    placements: Placements,
    files: Res<GameFiles>,
    mut pictures: ResMut<Pictures>,
    mut faults: FaultReporter,
) {
    drawn.iter().for_each(|(entity, transform, has_parent)| {
        let in_world = has_parent.then(|| placements.position(entity)).flatten();
        let depth = in_world.unwrap_or(transform.translation).z;
        if Layer::of_sprites(depth).is_none() {
            let cause = format_args!("its depth is {depth}, and must be from 0 to 999");
            faults.report(entity, "depth", cause);
        }
    });
    for (entity, art) in &art {
        if let Err(error) = pictures.region(&files, &art.source) {
            let path = art.source.path().unwrap_or_default();
            faults.report(entity, "picture", format_args!("{path}: {error}"));
        }
    }
}

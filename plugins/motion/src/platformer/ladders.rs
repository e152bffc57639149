//! Finds ladders.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use glyphstage_collision::{Found, Outline, SpatialFilter, SpatialQuery};
use glyphstage_core::{SpawnKey, TagLookup, TileGrid};
use glyphstage_tilemap::Legend;

use crate::Platformer;

#[derive(SystemParam)]
pub(crate) struct Ladders<'w, 's> {
    space: SpatialQuery<'w, 's>,
    maps: Query<'w, 's, (&'static TileGrid, &'static Legend)>,
    tags: TagLookup<'w, 's>,
    keys: Query<'w, 's, &'static SpawnKey>,
}

impl Ladders<'_, '_> {
    fn touching(&self, area: Rect, mask: u32) -> impl Iterator<Item = Outline> {
        let filter = SpatialFilter::default().on_layers(mask);
        let outlines = self.space.outlines(area, &filter).into_iter();
        outlines.filter(|outline| self.is_ladder(outline.found.entity, outline.found.cell))
    }

    /// The box round the ladders that touch an area.
    pub(super) fn in_area(&self, area: Rect, mask: u32) -> Option<Rect> {
        let boxes = self.touching(area, mask).map(|ladder| ladder.bounds());
        boxes.reduce(|a, b| a.union(b))
    }

    /// The first of them in spawn order.
    pub(super) fn first_in(&self, area: Rect, mask: u32) -> Option<SpawnKey> {
        let entities = self.touching(area, mask).map(|ladder| ladder.found.entity);
        self.keys.iter_many(entities).min().copied()
    }

    /// Whether a tile or collider is the top of a ladder, which can be stood on.
    pub(super) fn is_top(&self, Found { entity, cell, .. }: Found) -> bool {
        let above = cell.and_then(|cell| cell.checked_sub(UVec2::Y));
        self.is_ladder(entity, cell) && (above.is_none() || !self.is_ladder(entity, above))
    }

    fn is_ladder(&self, entity: Entity, cell: Option<UVec2>) -> bool {
        match (cell, self.maps.get(entity)) {
            (Some(cell), Ok((tiles, legend))) => tiles
                .tile(cell)
                .is_some_and(|tile| legend.is_tagged(tile, Platformer::LADDER)),
            _ => self.tags.has(entity, Platformer::LADDER),
        }
    }
}

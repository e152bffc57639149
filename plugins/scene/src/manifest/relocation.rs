//! Takes the places in a save to where an update has put them.

use std::collections::BTreeMap;

use bevy::prelude::*;
use glyphstage_core::MapMove;

use super::{Entry, Manifest};
use crate::Game;

/// How an update has moved a scene's maps, their rows and columns, and its actors' parents.
#[derive(Default)]
pub struct Relocation {
    maps: Vec<MapShift>,
    /// For an actor that has another parent now, where the old and the new one are written.
    reparented: BTreeMap<String, [Vec2; 2]>,
}

struct MapShift {
    name: String,
    /// The old and the new top left.
    corners: [Vec2; 2],
    /// From a cell to the next on both axes, with rows going down.
    step: Vec2,
    shifts: [Vec<i32>; 2],
}

impl MapShift {
    fn new(old: &Entry, new: &Entry, places: &[[Vec2; 2]]) -> Option<Self> {
        let (before, after) = old.outline.as_ref().zip(new.outline.as_ref())?;
        let mut map = Self {
            name: old.name.clone(),
            corners: [old.at, new.at],
            step: before.tile_size * vec2(1.0, -1.0),
            shifts: default(),
        };
        let cells = |places: &[Vec2; 2]| [0, 1].map(|side| map.cell_at(side, places[side]));
        map.shifts = before.shifts(after, &places.iter().map(cells).collect::<Vec<_>>());
        (before.tile_size == after.tile_size).then_some(map)
    }

    fn cell_at(&self, side: usize, place: Vec2) -> IVec2 {
        ((place - self.corners[side]) / self.step)
            .floor()
            .as_ivec2()
    }

    fn shift_of(&self, cell: IVec2) -> Option<IVec2> {
        let along = |axis: usize| {
            self.shifts[axis]
                .get(usize::try_from(cell[axis]).ok()?)
                .copied()
        };
        Some(ivec2(along(0)?, along(1)?))
    }
}

impl MapMove for Relocation {
    fn point(&self, old: Vec2) -> Vec2 {
        let moved = self.maps.iter().find_map(|map| {
            let shift = map.shift_of(map.cell_at(0, old))?;
            Some(old + (map.corners[1] - map.corners[0] + shift.as_vec2() * map.step))
        });
        moved.unwrap_or(old)
    }

    fn tile(&self, old: UVec2) -> UVec2 {
        let first = self.maps.first();
        let shift = first.and_then(|map| map.shift_of(old.as_ivec2()));
        old.saturating_add_signed(shift.unwrap_or_default())
    }
}

impl Relocation {
    /// The position from its new parent of an actor that has been given one, by its old name.
    pub fn under_new_parent(&self, name: &str, old: Vec2) -> Option<Vec2> {
        let [before, after] = self.reparented.get(name)?;
        Some(self.point(old + before) - after)
    }

    /// Where a cell is now, on the map of this old name.
    pub fn cell(&self, map: &str, old: IVec2) -> IVec2 {
        let map = self.maps.iter().find(|own| own.name == map);
        old + map.and_then(|map| map.shift_of(old)).unwrap_or_default()
    }
}

impl Manifest {
    /// How the places of this scene have moved in `today`.
    pub fn relocation(&self, today: &Self, game: &Game) -> Relocation {
        if self == today || !self.is_sound() {
            return default();
        }
        let partners = self.pair(today, game);
        let pairs = || {
            let all = self.actors.iter().zip(&partners);
            all.filter_map(|(old, &new)| Some((old, &today.actors[new?])))
        };
        let places: Vec<_> = pairs()
            .filter(|(old, new)| old.is_placed() && new.is_placed() && old.at != Vec2::ZERO)
            .map(|(old, new)| [old.at, new.at])
            .collect();
        let reparented = pairs()
            .filter(|(old, new)| old.parent.map(|parent| partners[parent]) != new.parent.map(Some))
            .map(|(old, new)| {
                (
                    old.name.clone(),
                    [self.parents_place(old), today.parents_place(new)],
                )
            });
        Relocation {
            maps: pairs()
                .filter_map(|(old, new)| MapShift::new(old, new, &places))
                .collect(),
            reparented: reparented.collect(),
        }
    }

    /// The names of the actors whose positions are not points on a map: children, and the maps.
    pub fn unplaced(&self) -> impl Iterator<Item = &str> {
        let unplaced = self.actors.iter().filter(|actor| !actor.is_placed());
        unplaced.map(|actor| actor.name.as_str())
    }

    fn parents_place(&self, actor: &Entry) -> Vec2 {
        let parents = std::iter::successors(actor.parent, |&parent| self.actors[parent].parent);
        parents.map(|parent| self.actors[parent].at).sum()
    }
}

impl Entry {
    fn is_placed(&self) -> bool {
        self.parent.is_none() && self.outline.is_none()
    }
}

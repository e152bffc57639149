//! The scene's maps as one grid of walls and open cells, for pathfinding and sight.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use glyphstage_collision::{CollisionResponse, Terrain, TileRule};
use glyphstage_core::{Off, Placements, SpawnKey, TileGrid, TileLayout, cells_of};

use crate::{Geometry, field_of_view};

/// Finds the scene's [`Floor`].
#[derive(SystemParam)]
#[doc(alias = "NavGridQuery")]
pub struct Ground<'w, 's> {
    maps: Query<
        'w,
        's,
        (
            (Entity, &'static SpawnKey, &'static TileGrid),
            (Option<&'static Terrain>, Has<Off<Terrain>>),
        ),
    >,
    placements: Placements<'w, 's>,
}

impl Ground<'_, '_> {
    /// The floor as it is now, unless the scene has no map.
    pub fn floor(&self) -> Option<Floor<'_>> {
        let mut maps: Vec<_> = self.maps.iter().collect();
        maps.sort_unstable_by_key(|((_, key, _), _)| **key);
        let layout_of = |map, tiles: &TileGrid| {
            tiles.layout(self.placements.position(map).unwrap_or_default().truncate())
        };
        let &((first, _, tiles), _) = maps.first()?;
        let walls = maps
            .iter()
            .filter_map(|&((map, _, tiles), (terrain, is_off))| {
                if is_off {
                    return None;
                }
                Some((map, layout_of(map, tiles), tiles, terrain?))
            });
        Some(Floor {
            layout: layout_of(first, tiles),
            size: tiles.size(),
            walls: walls.collect(),
        })
    }
}

/// The cells of the scene's first map, with the solid tiles of all its maps as walls.
///
/// Each `mask` has the collision layers whose tiles count; `u32::MAX` is all of them.
#[doc(alias = "NavGrid", alias = "pathfinding")]
pub struct Floor<'a> {
    layout: TileLayout,
    size: UVec2,
    walls: Vec<(Entity, TileLayout, &'a TileGrid, &'a Terrain)>,
}

impl Floor<'_> {
    /// The most cells that a search for a path expands.
    pub const SEARCH_LIMIT: usize = 1 << 16;

    /// Where the floor's cells are in the world.
    pub fn layout(&self) -> TileLayout {
        self.layout
    }

    /// The cell with this column and row, unless that is beyond the edge.
    pub fn cell(&self, place: IVec2) -> Option<UVec2> {
        let cell = UVec2::try_from(place).ok();
        cell.filter(|cell| cell.cmplt(self.size).all())
    }

    /// The area of the world that must be clear for a cell to be open.
    ///
    /// The cell's rim is left out, so that what only touches the cell from next door does not block
    /// it. Test your own obstacles against this area to agree with [`Self::is_open`].
    pub fn room_in(&self, cell: UVec2) -> Rect {
        Rect::from_center_size(self.layout.center_of(cell), self.layout.tile_size() * 0.875)
    }

    /// The first map, in spawn order, that has a solid tile in an area of the world.
    ///
    /// Unlike [`Self::is_open`], this works for areas that are not cells, and tells which map
    /// blocks.
    pub fn wall_in(&self, area: Rect, mask: u32) -> Option<Entity> {
        let blocks =
            |rule: TileRule| rule.response == CollisionResponse::Solid && rule.layer & mask != 0;
        let found = self.walls.iter().find(|(_, layout, tiles, terrain)| {
            let mut cells = cells_of(layout.cells_in(area));
            cells.any(|cell| terrain.rule_at(tiles, cell).is_some_and(blocks))
        });
        found.map(|&(map, ..)| map)
    }

    /// Whether a cell is on the floor and has no wall.
    pub fn is_open(&self, place: IVec2, mask: u32) -> bool {
        self.cell(place)
            .is_some_and(|cell| self.wall_in(self.room_in(cell), mask).is_none())
    }

    /// A shortest way round the walls, with no diagonals: the cells after `from`, up to `to`.
    #[doc(alias = "astar")]
    pub fn find_path(&self, from: UVec2, to: UVec2, mask: u32) -> Option<Vec<UVec2>> {
        self.find_path_where(from, to, Self::SEARCH_LIMIT, |cell| {
            self.is_open(cell.as_ivec2(), mask)
        })
    }

    /// Like [`Self::find_path`], through the cells that `is_open`, and with a limit of your own.
    pub fn find_path_where(
        &self,
        from: UVec2,
        to: UVec2,
        limit: usize,
        mut is_open: impl FnMut(UVec2) -> bool,
    ) -> Option<Vec<UVec2>> {
        let size = self.layout.tile_size();
        let squares = Geometry::Square { size };
        let (from, to) = (from.as_ivec2(), to.as_ivec2());
        let mut cost = |place| (place == from || is_open(self.cell(place)?)).then_some(1);
        cost(to)?;
        // A short search backwards finds out that a goal is walled in, without combing the floor.
        let short = limit / 16;
        let mut neighbors_tried = 0;
        let back = squares.find_path(to, from, short, |place| {
            neighbors_tried += 1;
            cost(place)
        });
        let path = match back {
            Some(back) => back.into_iter().rev().chain([to]).skip(1).collect(),
            // The search ran out of cells before it reached its limit, so there is no path.
            None if neighbors_tried < 4 * short => return None,
            None => squares.find_path(from, to, limit, cost)?,
        };
        Some(path.into_iter().map(IVec2::as_uvec2).collect())
    }

    /// The cells that can be seen from `eye`; see [`field_of_view`].
    pub fn field_of_view(&self, eye: UVec2, radius: u32, mask: u32) -> Vec<UVec2> {
        let seen = field_of_view(eye.as_ivec2(), radius, |place| !self.is_open(place, mask));
        seen.into_iter().filter_map(|at| self.cell(at)).collect()
    }
}

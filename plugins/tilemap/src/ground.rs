//! The scene's maps as one grid of walls and open cells, for pathfinding and sight.

use bevy::ecs::change_detection::Tick;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::math::Affine2;
use bevy::prelude::*;
use glyphstage_collision::{Collider, CollisionResponse, Outline, Terrain, TileRule};
use glyphstage_core::{Off, Placements, SpawnKey, TileGrid, TileLayout, cells_of};

use crate::{PathSearch, TileCosts, field_of_view};

/// The share of a cell's width that must be clear for the cell to be open.
const ROOM: f32 = 0.875;

/// Finds the scene's [`Floor`].
#[derive(SystemParam)]
#[doc(alias = "NavGridQuery")]
pub struct Ground<'w, 's> {
    maps: Query<'w, 's, MapData>,
    placements: Placements<'w, 's>,
}

#[derive(QueryData)]
struct MapData {
    entity: Entity,
    key: &'static SpawnKey,
    tiles: Ref<'static, TileGrid>,
    terrain: Option<Ref<'static, Terrain>>,
    is_terrain_off: Has<Off<Terrain>>,
    costs: Option<Ref<'static, TileCosts>>,
}

/// Stays equal for as long as the [`Floor`] stays as it is, for a cache of what was found there.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FloorVersion(Vec<(Entity, Vec2, [Option<Tick>; 3])>);

impl Ground<'_, '_> {
    /// The floor as it is now, unless the scene has no map.
    pub fn floor(&self) -> Option<Floor<'_>> {
        let mut maps: Vec<_> = self.maps.iter().collect();
        maps.sort_unstable_by_key(|map| *map.key);
        let first = maps.first()?;
        let mut floor = Floor {
            layout: first.tiles.layout(self.corner_of(first.entity)),
            size: first.tiles.size(),
            walls: Vec::new(),
            costs: Vec::new(),
        };
        for map in maps {
            let tiles = map.tiles.into_inner();
            let layout = tiles.layout(self.corner_of(map.entity));
            if let Some(terrain) = map.terrain
                && !map.is_terrain_off
            {
                floor
                    .walls
                    .push((map.entity, layout, tiles, terrain.into_inner()));
            }
            floor
                .costs
                .extend(map.costs.map(|costs| (layout, tiles, costs.into_inner())));
        }
        Some(floor)
    }

    /// What the floor is made from now.
    pub fn version(&self) -> FloorVersion {
        let version_of = |map: MapDataItem| {
            let terrain = map.terrain.filter(|_| !map.is_terrain_off);
            let changes = [
                Some(map.tiles.last_changed()),
                terrain.map(|terrain| terrain.last_changed()),
                map.costs.map(|costs| costs.last_changed()),
            ];
            (map.entity, self.corner_of(map.entity), changes)
        };
        FloorVersion(self.maps.iter().map(version_of).collect())
    }

    fn corner_of(&self, map: Entity) -> Vec2 {
        self.placements
            .to_world(map)
            .unwrap_or_default()
            .translation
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
    costs: Vec<(TileLayout, &'a TileGrid, &'a TileCosts)>,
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
        Rect::from_center_size(self.layout.center_of(cell), self.layout.inner_size() * ROOM)
    }

    /// The first map, in spawn order, that has a solid tile in an area of the world.
    ///
    /// Unlike [`Self::is_open`], this works for areas that are not cells, and tells which map
    /// blocks.
    pub fn wall_in(&self, area: Rect, mask: u32) -> Option<Entity> {
        self.wall_where(area, mask, |_| true)
    }

    /// Like [`Self::wall_in`], without the one-way tiles that a step in `direction` may enter.
    pub fn wall_against(&self, area: Rect, mask: u32, direction: Vec2) -> Option<Entity> {
        self.wall_where(area, mask, |rule| {
            rule.one_way
                .is_none_or(|side| side.direction().dot(direction) < 0.0)
        })
    }

    fn wall_where(
        &self,
        area: Rect,
        mask: u32,
        counts: impl Fn(&TileRule) -> bool,
    ) -> Option<Entity> {
        let blocks = |rule: &TileRule| is_wall(rule, mask) && counts(rule);
        let found = self.walls.iter().find(|(_, layout, tiles, terrain)| {
            let mut cells = cells_of(layout.cells_in(area));
            cells.any(|cell| {
                terrain.rule_of(cell, tiles.tile(cell)).is_some_and(blocks)
                    && layout.touches(cell, area)
            })
        });
        found.map(|&(map, ..)| map)
    }

    /// Whether a whole solid tile is in a cell, which may be beyond the floor's edge.
    pub(crate) fn is_opaque(&self, place: IVec2, mask: u32) -> bool {
        let area = Rect::from_center_size(
            self.layout.center_of_place(place),
            self.layout.inner_size() * ROOM,
        );
        let is_whole = |rule: &TileRule| rule.shape.is_none() && rule.one_way.is_none();
        self.wall_where(area, mask, is_whole).is_some()
    }

    /// The outline and the centre of each solid tile in an area that has a shape of its own.
    pub(crate) fn shaped_walls_in(&self, area: Rect, mask: u32) -> Vec<(Outline, Vec2)> {
        let mut found = Vec::new();
        for &(map, layout, tiles, terrain) in self
            .walls
            .iter()
            .filter(|(.., terrain)| terrain.has_shapes())
        {
            for (cell, tile) in tiles.tiles_in(layout.cells_in(area)) {
                for rule in terrain
                    .parts_of(cell, Some(tile))
                    .filter(|rule| is_wall(rule, mask))
                {
                    let Some(shape) = rule.shape else { continue };
                    let mut collider = Collider::from(shape).with_offset(rule.offset);
                    collider.one_way = rule.one_way;
                    let center = layout.center_of(cell);
                    let outline = Outline::of(map, &collider, &Affine2::from_translation(center));
                    found.extend(outline.map(|outline| (outline, center)));
                }
            }
        }
        found
    }

    /// What it costs a path to cross a point: the highest of the [`TileCosts`] there, or else 1.
    pub fn cost_at(&self, point: Vec2) -> u8 {
        let costs = (self.costs.iter()).filter_map(|(layout, tiles, costs)| {
            Some(costs.of(tiles.tile(layout.cell_at(point)?)?))
        });
        costs.max().unwrap_or(1)
    }

    /// Whether a cell is on the floor and has no wall.
    pub fn is_open(&self, place: IVec2, mask: u32) -> bool {
        self.cell(place)
            .is_some_and(|cell| self.wall_in(self.room_in(cell), mask).is_none())
    }

    /// A cheapest way round the walls, with no diagonals: the cells after `from`, up to `to`.
    #[doc(alias = "astar")]
    pub fn find_path(&self, from: UVec2, to: UVec2, mask: u32) -> Option<Vec<UVec2>> {
        let cost = |cell: UVec2| {
            self.is_open(cell.as_ivec2(), mask)
                .then(|| self.cost_at(self.layout.center_of(cell)))
        };
        self.search().find(from, to, cost)
    }

    /// Like [`Self::find_path`], through the cells that `is_open`, and with a limit of your own.
    pub fn find_path_where(
        &self,
        from: UVec2,
        to: UVec2,
        limit: usize,
        mut is_open: impl FnMut(UVec2) -> bool,
    ) -> Option<Vec<UVec2>> {
        let cost = |cell: UVec2| (cell.cmplt(self.size).all() && is_open(cell)).then_some(1);
        PathSearch {
            limit,
            ..self.search()
        }
        .find(from, to, cost)
    }

    fn search(&self) -> PathSearch {
        PathSearch {
            orientation: self.layout.orientation(),
            ..default()
        }
    }

    /// The cells that can be seen from `eye` past whole solid tiles; see [`field_of_view`].
    pub fn field_of_view(&self, eye: UVec2, radius: u32, mask: u32) -> Vec<UVec2> {
        let (orientation, eye) = (self.layout.orientation(), eye.as_ivec2());
        // A circle of axial coordinates is an oval of hexagons, so there a wider one is cut down.
        let is_hexagonal = orientation.is_hexagonal();
        let reach = if is_hexagonal {
            radius.saturating_mul(3).div_ceil(2)
        } else {
            radius
        };
        let seen = field_of_view(orientation.axial_of(eye), reach, |axial| {
            let place = orientation.cell_of_axial(axial);
            self.cell(place).is_none() || self.is_opaque(place, mask)
        });
        let places = seen
            .into_iter()
            .map(|axial| orientation.cell_of_axial(axial));
        let near = places
            .filter(|&place| !is_hexagonal || orientation.distance(eye, place) <= radius.into());
        near.filter_map(|place| self.cell(place)).collect()
    }
}

fn is_wall(rule: &TileRule, mask: u32) -> bool {
    rule.response == CollisionResponse::Solid && rule.layer & mask != 0
}

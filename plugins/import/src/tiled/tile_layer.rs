//! Turns a layer of tiles into a map.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use glyphstage_collision::{ColliderShape, Terrain, TileRule};
use glyphstage_core::{Orientation, TileGrid, TileId, Value};
use glyphstage_schema::{MapDef, Span};
use glyphstage_tilemap::{Legend, TileArt, TileFace, TileLook, Tileset};

use super::data::Gid;
use super::layers::{Builder, Inherited};
use super::model::Missing;
use super::tiles::{UsedTile, turned};
use crate::common::{Y_UP, add_tag};

/// What the kinds of tile on a layer have come to, by their IDs.
#[derive(Default)]
struct Kinds {
    looks: Vec<TileLook>,
    terrain: Terrain,
    tags: Vec<Vec<String>>,
    properties: Vec<Value>,
    has_tall: bool,
}

impl Builder<'_, '_> {
    pub(super) fn tile_layer(
        &mut self,
        areas: &[(IRect, Vec<Gid>)],
        place: Span,
        own: &Inherited,
    ) -> Result<MapDef, Missing> {
        let (map, mut kinds) = (self.map, Kinds::default());
        let (size, mut ids) = (map.extent.size().as_uvec2(), HashMap::<Gid, TileId>::new());
        let mut tiles = TileGrid::empty(size, map.tile_size);
        for (area, gids) in areas {
            let mut id_of = |&gid: &Gid| match ids.get(&gid) {
                _ if gid.number() == 0 => Ok(None),
                Some(&id) => Ok(Some(id)),
                None => self
                    .add_kind(gid, place, own, &mut kinds)
                    .map(|id| Some(*ids.entry(gid).or_insert(id))),
            };
            let cells = gids.iter().map(&mut id_of).collect::<Result<Vec<_>, _>>()?;
            let (first, width) = (
                (area.min - map.extent.min).as_uvec2(),
                area.width() as usize,
            );
            let tile_at = |cell: UVec2| cells[cell.y as usize * width + cell.x as usize];
            if *area == map.extent {
                tiles = TileGrid::generate(size, map.tile_size, tile_at);
            } else {
                for cell in glyphstage_core::cells_of(URect::from_corners(
                    UVec2::ZERO,
                    area.size().as_uvec2(),
                )) {
                    tiles
                        .set(first + cell, tile_at(cell))
                        .map_err(|error| Missing {
                            place,
                            cause: error.to_string(),
                        })?;
                }
            }
        }
        let tiles = tiles.with_orientation(map.orientation);
        // Tall tiles are there to sort among the actors.
        let depth = if kinds.has_tall {
            self.scene.depth
        } else {
            self.scene.cover()
        };
        let legend = Legend::new(tiles, kinds.terrain, default(), kinds.tags)
            .with_properties(kinds.properties);
        Ok(legend.into_map(
            Tileset::new(kinds.looks).in_order(map.render_order),
            (map.corner() + own.offset * Y_UP + 0.0).extend(depth),
            own.is_visible,
        ))
    }

    /// What a tile's art covers, from the bottom left of the box round its cell.
    fn area_of(&self, tile: &UsedTile, art: &TileArt) -> Rect {
        let own = art.pixels.size().as_vec2();
        let room = if tile.tileset.has_grid_size {
            self.map.tile_size
        } else if art.flip_diagonal {
            own.yx()
        } else {
            own
        };
        let size = tile.fitted(if art.flip_diagonal { own.yx() } else { own }, room);
        let corner = match self.map.orientation {
            Orientation::Oblique { skew } => skew.max(IVec2::ZERO).as_vec2(),
            _ => Vec2::ZERO,
        };
        Rect::from_center_size(corner + tile.tileset.offset * Y_UP + room / 2.0, size)
    }

    fn add_kind(
        &mut self,
        gid: Gid,
        place: Span,
        layer: &Inherited,
        kinds: &mut Kinds,
    ) -> Result<TileId, Missing> {
        let too_many = |_| Missing {
            place,
            cause: "a layer is limited to 65536 kinds of tile".into(),
        };
        let id = u16::try_from(kinds.looks.len())
            .map(TileId)
            .map_err(too_many)?;
        let tile = UsedTile::new(
            &self.map.tilesets,
            gid,
            self.map.orientation.is_hexagonal(),
            place,
        )?;
        let (own, frames, cell) = (
            tile.properties(),
            tile.frames()?,
            self.map.layout().bounds_of(UVec2::ZERO).size(),
        );
        let properties = own.clone().under(&layer.properties);

        if let Some(rule) = properties.rule(layer.is_wall || tile.is_wall(self.solid)) {
            let (art, _) = &frames[0];
            let area = self.area_of(&tile, art);
            let from_center = Rect::from_center_size(area.center() - cell / 2.0, area.size());
            match tile
                .parts(
                    &properties,
                    art.pixels.size().as_vec2(),
                    from_center,
                    &mut self.scene,
                )
                .as_deref()
            {
                None => kinds.terrain.set_rule(id, Some(rule)),
                Some(&[mut only]) if self.fills_cell(&only) => {
                    (only.shape, only.offset) = (None, Vec2::ZERO);
                    kinds.terrain.set_rule(id, Some(only));
                }
                Some(parts) => kinds.terrain.set_parts(id, parts),
            }
        }
        let face = |(mut art, time): (TileArt, _)| {
            let area = self.area_of(&tile, &art);
            art.tint = layer.tint();
            art.area = Some(area)
                .filter(|&area| tile.turn != 0.0 || area != Rect::from_corners(Vec2::ZERO, cell));
            let art = Some(tile.turn)
                .filter(|&turn| turn != 0.0)
                .and_then(|turn| turned(&art, turn, &self.scene.baker))
                .unwrap_or(art);
            let size = art.area.unwrap_or(area).size();
            let face = match properties.get("glyph") {
                Some(markup) => TileFace::glyph(markup).with_art(art),
                None => self.scene.baker.face(art, size),
            };
            (face, time)
        };
        let look = TileLook::animated(frames.into_iter().map(face));
        kinds.has_tall |= properties.is_tall();
        kinds.looks.push(if properties.is_tall() {
            look.tall()
        } else {
            look
        });
        kinds.properties.push(Value::record(self.values(&own)));
        let mut tags = Vec::new();
        add_tag(self.scene.reader, &mut tags, tile.class(), place);
        kinds.tags.push(tags);
        Ok(id)
    }

    /// A box that is drawn by hand round a whole tile is seldom exact, and would leave seams.
    fn fills_cell(&self, rule: &TileRule) -> bool {
        let is_like_tile = |size: Vec2| {
            ((size - self.map.tile_size).abs() / 2.0 + rule.offset.abs()).max_element() < 0.5
        };
        self.map.orientation.is_orthogonal()
            && matches!(rule.shape, Some(ColliderShape::Box { width, height }) if is_like_tile(vec2(width, height)))
    }
}

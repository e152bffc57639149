//! Turns tile layers into maps, through any groups.

use std::collections::BTreeSet;

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use glyphstage_collision::Terrain;
use glyphstage_core::{Stage, TileGrid, TileId};
use glyphstage_schema::{MapDef, Reader, Role, Span, SymbolKind};
use glyphstage_tilemap::{Legend, Tileset};
use tiled::{ChunkData, LayerTileData, LayerType, TileLayer};

use super::properties::TiledProperties;
use super::tiles::{GlyphBaker, UsedTile};

/// What a layer has from its groups, and then from itself.
#[derive(Clone)]
pub(super) struct Inherited {
    /// With y down.
    pub(super) offset: Vec2,
    pub(super) is_visible: bool,
    tint: Vec4,
    pub(super) properties: TiledProperties,
}

impl Inherited {
    fn with(&self, layer: &tiled::Layer) -> Self {
        let tint = layer.tint_color.map_or(Srgba::WHITE, |color| {
            Srgba::rgba_u8(color.red, color.green, color.blue, color.alpha)
        });
        Self {
            offset: self.offset + vec2(layer.offset_x, layer.offset_y),
            is_visible: self.is_visible && layer.visible,
            tint: self.tint * tint.to_vec4() * Vec3::ONE.extend(layer.opacity),
            properties: self.properties.with(&layer.properties),
        }
    }

    pub(super) fn tint(&self) -> [u8; 4] {
        Srgba::from_vec4(self.tint).to_u8_array()
    }
}

pub(super) struct Importer<'i, 'w> {
    pub(super) reader: &'i mut Reader<'w>,
    pub(super) baker: GlyphBaker,
    warnings: BTreeSet<&'static str>,
    map: &'i tiled::Map,
    extent: IRect,
    places: std::slice::Iter<'i, Span>,
    /// Maps lie under the actors of their depth, so a tile layer over objects needs a greater one.
    pub(super) depth: f32,
    pub(super) has_actors_at_depth: bool,
}

pub(super) fn import(reader: &mut Reader, map: &tiled::Map, places: &[Span], extent: IRect) {
    let tile_size = uvec2(map.tile_width, map.tile_height).as_vec2();
    let cell_size = reader
        .game
        .cell_size
        .unwrap_or(Stage::cell_size_for(tile_size));
    let mut importer = Importer {
        baker: GlyphBaker::new(reader.files().clone(), cell_size),
        reader,
        warnings: BTreeSet::new(),
        map,
        extent,
        places: places.iter(),
        depth: 0.0,
        has_actors_at_depth: false,
    };
    let from_map = Inherited {
        offset: Vec2::ZERO,
        is_visible: true,
        tint: Vec4::ONE,
        properties: TiledProperties::default().with(&map.properties),
    };
    for layer in map.layers() {
        importer.layer(layer, &from_map);
    }
}

impl Importer<'_, '_> {
    /// The place in the file of the next layer or object.
    pub(super) fn next_place(&mut self) -> Span {
        self.places.next().copied().unwrap_or_default()
    }

    pub(super) fn warn_once(&mut self, place: Span, cause: &'static str) {
        if self.warnings.insert(cause) {
            self.reader.warn(place, cause);
        }
    }

    /// A name as an ID, with a number after it if the scene has it already.
    pub(super) fn claim_id(&mut self, name: &str, number: u32, place: Span) -> String {
        let taken = &mut self.reader.scene.ids;
        let numbers = [number as usize].into_iter().chain(taken.len()..);
        let numbered = numbers.map(|number| format!("{name}#{number}"));
        let plain = (!name.is_empty()).then(|| name.to_owned());
        let mut ids = plain.into_iter().chain(numbered);
        let id = ids.find(|id| taken.insert(id.clone())).unwrap_or_default();
        self.reader
            .symbol(place, SymbolKind::Actor, &id, Role::Define);
        id
    }

    fn layer(&mut self, layer: tiled::Layer, outer: &Inherited) {
        let (place, own) = (self.next_place(), outer.with(&layer));
        match layer.layer_type() {
            LayerType::Group(group) => group.layers().for_each(|inner| self.layer(inner, &own)),
            LayerType::Objects(objects) => self.objects(objects, &own),
            LayerType::Tiles(tiles) => match self.tile_layer(&tiles, own) {
                Ok(mut map) => {
                    map.actor.id = Some(self.claim_id(&layer.name, layer.id(), place));
                    self.reader.scene.maps.push(map);
                }
                Err(cause) => {
                    self.reader.error(place, cause);
                    self.reader.scene.lost_a_map = true;
                }
            },
            // Validation has named it and left it out.
            LayerType::Image(_) => {}
        }
    }

    fn tile_layer(&mut self, source: &TileLayer, own: Inherited) -> Result<MapDef, String> {
        let tile_size = uvec2(self.map.tile_width, self.map.tile_height).as_vec2();
        let mut tiles = TileGrid::empty(self.extent.size().as_uvec2(), tile_size);
        let (mut looks, mut terrain, mut ids) = (Vec::new(), Terrain::default(), HashMap::new());
        let mut has_tall_tiles = false;
        for (cell, tile) in cells(source) {
            let flips = [tile.flip_d, tile.flip_h, tile.flip_v];
            let key = (tile.tileset_index(), tile.id(), flips);
            if !ids.contains_key(&key) {
                let id = u16::try_from(looks.len()).map(TileId);
                let id = id.map_err(|_| "a layer is limited to 65536 kinds of tile")?;
                let used = UsedTile {
                    tileset: &self.map.tilesets()[tile.tileset_index()],
                    id: tile.id(),
                    flips,
                    tint: own.tint(),
                };
                let properties = used.properties().under(&own.properties);
                looks.push(self.baker.look(used, &properties, tile_size)?);
                has_tall_tiles |= properties.is_tall();
                terrain.set_rule(id, properties.rule());
                ids.insert(key, id);
            }
            let placed = tiles.set((cell - self.extent.min).as_uvec2(), Some(ids[&key]));
            placed.map_err(|error| error.to_string())?;
        }

        // Tall tiles are there to sort among the actors.
        if self.has_actors_at_depth && !has_tall_tiles {
            self.depth = (self.depth + 1.0).min(999.0);
            self.has_actors_at_depth = false;
        }
        let corner = (self.extent.min.as_vec2() * tile_size + own.offset) * vec2(1.0, -1.0);
        let position = (corner + 0.0).extend(own.properties.depth().unwrap_or(self.depth));
        let legend = Legend::new(tiles, terrain, default(), default());
        let mut map = legend.into_map(Tileset::new(looks), position, own.is_visible);
        map.actor.insert(own.properties);
        Ok(map)
    }
}

/// A layer's tiles, in the same order on every run.
fn cells<'l>(layer: &'l TileLayer) -> impl Iterator<Item = (IVec2, LayerTileData)> + 'l {
    let chunk_size = uvec2(ChunkData::WIDTH, ChunkData::HEIGHT);
    let mut areas: Vec<_> = match layer {
        TileLayer::Finite(all) => vec![(IVec2::ZERO, uvec2(all.width(), all.height()))],
        TileLayer::Infinite(sparse) => (sparse.chunks())
            .map(|(place, _)| (IVec2::from(place) * chunk_size.as_ivec2(), chunk_size))
            .collect(),
    };
    areas.sort_unstable_by_key(|(corner, _)| (corner.y, corner.x));
    let cells = areas.into_iter().flat_map(|(corner, size)| {
        let offsets = glyphstage_core::cells_of(URect::from_corners(UVec2::ZERO, size));
        offsets.map(move |offset| corner + offset.as_ivec2())
    });
    cells.filter_map(|cell| Some((cell, *layer.get_tile(cell.x, cell.y)?)))
}

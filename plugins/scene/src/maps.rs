//! A scene's `maps`.

use std::collections::BTreeMap;

use bevy::prelude::*;
use glyphstage_core::{Actor, Grid, MAX_GRID_CELLS, Off, TileGrid};
use glyphstage_tilemap::{ColorMap, Geometry, TileSheet, Tileset};
use glyphstage_visual::PictureError;
use serde::Deserialize;

use crate::TiledProperties;
use crate::actors::{ActorData, MAX_ACTORS, position};
use crate::document::{Document, Piece, quietly};
use crate::legend::{self, MapSheet};
use crate::loader::Loader;
use crate::scene::SceneData;
use crate::tile_edits::Legend;

const SIZE_RULE: &str = "each side of a tile must be from 1 to 4096";

#[derive(Default, Deserialize)]
#[serde(
    rename = "Map",
    default,
    deny_unknown_fields,
    bound(deserialize = "'de: 'a")
)]
struct Authored<'a> {
    id: Option<Piece<'a>>,
    at: Option<Piece<'a>>,
    depth: Option<Piece<'a>>,
    visible: Option<bool>,
    geometry: Option<Piece<'a>>,
    tile_size: Option<Piece<'a>>,
    sheet: Option<Piece<'a>>,
    frame_size: Option<Piece<'a>>,
    margin: u16,
    spacing: u16,
    legend: Option<Piece<'a>>,
    rows: Vec<Piece<'a>>,
}

pub(crate) enum MapKind {
    Tiles(Legend, Tileset),
    Colors(ColorMap),
}

pub(crate) struct MapData {
    pub(crate) id: Option<String>,
    pub(crate) position: Vec3,
    pub(crate) is_visible: bool,
    pub(crate) kind: MapKind,
    pub(crate) properties: Option<TiledProperties>,
}

impl MapData {
    pub(crate) fn spawn(&self, world: &mut World) -> Entity {
        let mut map = world.spawn((
            self.id.clone().map(Actor::new).unwrap_or_default(),
            Transform::from_translation(self.position),
        ));
        match &self.kind {
            MapKind::Tiles(legend, looks) => {
                let (tiles, terrain) = (legend.authored().clone(), legend.terrain().clone());
                map.insert((tiles, looks.clone(), terrain, legend.clone()))
            }
            MapKind::Colors(colors) => map.insert(colors.clone()),
        };
        match self.kind {
            _ if self.is_visible => {}
            MapKind::Tiles(..) => _ = map.insert(Off::<Tileset>::default()),
            MapKind::Colors(_) => _ = map.insert(Off::<ColorMap>::default()),
        }
        if let Some(properties) = &self.properties {
            map.insert(properties.clone());
        }
        map.id()
    }

    pub(crate) fn legend(&self) -> Option<&Legend> {
        match &self.kind {
            MapKind::Tiles(legend, _) => Some(legend),
            MapKind::Colors(_) => None,
        }
    }

    pub(crate) fn tiles(&self) -> Option<&TileGrid> {
        self.legend().map(Legend::authored)
    }

    pub(crate) fn bounds(&self) -> Rect {
        let origin = self.position.truncate();
        let map = match &self.kind {
            MapKind::Tiles(legend, _) => return legend.authored().layout(origin).bounds(),
            MapKind::Colors(map) => map,
        };
        let last = map.colors.size().as_ivec2() - 1;
        let cells = [IVec2::ZERO, last.with_x(0), last.with_y(0), last];
        let corners = cells.into_iter().flat_map(|at| map.geometry.polygon(at));
        corners.fold(Rect::EMPTY, |all, corner| all.union_point(origin + corner))
    }
}

fn is_tile_size(size: Vec2) -> bool {
    size.cmpge(Vec2::ONE).all() && size.cmple(Vec2::splat(4096.0)).all()
}

impl Loader<'_> {
    pub(crate) fn map(
        &mut self,
        document: &mut Document,
        piece: Piece,
        scene: &mut SceneData,
    ) -> Option<MapData> {
        let map: Authored = document.split(piece)?;
        let id = scene.claim_id(document, map.id);
        let corner = position(document, map.at).unwrap_or_default();
        let is_depth = |depth: &f32| depth.is_finite() && *depth <= 999.0;
        let depth = document.field(map.depth, is_depth, "a map's depth must be at most 999");
        if map.rows.is_empty() {
            document.error(piece, "a map needs at least one row");
        }
        let kind = match map.geometry {
            Some(_) => self.colors(document, &map),
            None => self.tiles(document, (piece, &map), corner, scene),
        };
        Some(MapData {
            id,
            position: corner.extend(depth.unwrap_or(0.0)),
            is_visible: map.visible.unwrap_or(true),
            kind: kind?,
            properties: None,
        })
    }

    fn tiles<'a>(
        &mut self,
        document: &mut Document,
        (piece, map): (Piece<'a>, &Authored<'a>),
        corner: Vec2,
        scene: &mut SceneData,
    ) -> Option<MapKind> {
        let tile_size = document.field(map.tile_size, |&size| is_tile_size(size), SIZE_RULE);
        let tile_size = tile_size.unwrap_or(Vec2::splat(16.0));
        if let Some(cell) = self
            .cell_size
            .filter(|cell| tile_size % cell.as_vec2() != Vec2::ZERO)
        {
            let cause = format!(
                "tiles of {tile_size} do not divide into cells of {cell}, so a terminal shows them unevenly"
            );
            document.warn(map.tile_size.unwrap_or(piece), cause);
        }

        let sheet = self.sheet(document, map, tile_size);
        let read = |loader: &mut Self, document: &mut Document, legend: Piece| {
            loader.tile_kinds(document, legend, &sheet, tile_size)
        };
        let kinds = self.legend(document, map.legend, read)?;
        let symbols = kinds.symbols.keys().map(|&it| (it, Some(it))).collect();
        let symbols = read_rows(document, &map.rows, &symbols)?;
        let tile_at = |cell| kinds.symbols[&(*symbols.get(cell)?)?];
        let tiles = TileGrid::new(&Grid::generate(symbols.size(), tile_at).ok()?, tile_size);

        let placed = symbols
            .iter()
            .filter_map(|(cell, it)| Some((cell, kinds.prefabs.get(&(*it)?)?)));
        for (cell, prefab) in placed.take(MAX_ACTORS + 1) {
            let mut actor = ActorData::clone(prefab);
            let center = tiles.layout(corner).center_of(cell);
            actor.transform.translation = center.extend(actor.transform.translation.z);
            scene.actors.push(actor);
        }
        let legend = Legend::new(tiles, kinds.terrain, kinds.symbols, kinds.tags);
        Some(MapKind::Tiles(legend, Tileset::new(kinds.looks)))
    }

    /// Reads a legend where it is written: in the map, or in the file that the map names.
    fn legend<T: Default>(
        &mut self,
        document: &mut Document,
        piece: Option<Piece>,
        read: impl FnOnce(&mut Self, &mut Document, Piece) -> Option<T>,
    ) -> Option<T> {
        let Some(piece) = piece else {
            return Some(T::default());
        };
        let Some(path) = quietly::<String>(piece) else {
            return read(self, document, piece);
        };
        if let Err(error) = self.files.read(&path) {
            document.error(piece, format!("{path}: {error}"));
            return None;
        }
        self.read(&path, document.report, |loader, file| {
            read(loader, file, file.whole())
        })
    }

    fn sheet(&mut self, document: &mut Document, map: &Authored<'_>, tile_size: Vec2) -> MapSheet {
        let is_valid = |size: &UVec2| is_tile_size(size.as_vec2());
        let frame = document.field(map.frame_size, is_valid, SIZE_RULE);
        let frame = frame.unwrap_or(tile_size.as_uvec2());
        let Some(piece) = map.sheet else {
            return MapSheet::None;
        };
        let Some(path) = document.parse::<String>(piece) else {
            return MapSheet::Faulty;
        };
        let mut sheet =
            TileSheet::new(&path, frame, 0).with_gaps(map.margin.into(), map.spacing.into());
        let error = match self.pictures.size(self.files, &path) {
            Ok(image) if (map.margin, map.spacing) == (0, 0) && image % frame != UVec2::ZERO => {
                PictureError::Uneven { image, frame }
            }
            Ok(image) => {
                let room = sheet.fit(image);
                sheet.columns = room.x;
                return MapSheet::Usable(sheet, room);
            }
            Err(error) => error,
        };
        document.error(piece, format!("{path}: {error}"));
        MapSheet::Faulty
    }
}

impl Loader<'_> {
    fn colors(&mut self, document: &mut Document, map: &Authored<'_>) -> Option<MapKind> {
        let is_valid = |geometry: &Geometry| match *geometry {
            Geometry::Square { size } | Geometry::Triangle { size } => is_tile_size(size),
            Geometry::PointyHex { radius } | Geometry::FlatHex { radius } => {
                is_tile_size(Vec2::splat(radius))
            }
            _ => true,
        };
        let geometry = document.field(map.geometry, is_valid, SIZE_RULE);
        if let Some(piece) = map.tile_size.or(map.sheet).or(map.frame_size) {
            let cause = "a map with a `geometry` has only colours, and no `tile_size` or `sheet`";
            document.error(piece, cause);
        }
        let legend = self.legend(document, map.legend, |_, document, piece| {
            let entries = document.parse(piece)?;
            Some(legend::read(document, &entries, |it, _, piece| {
                legend::color(it, piece)
            }))
        })?;
        let colors = read_rows(document, &map.rows, &legend)?;
        Some(MapKind::Colors(ColorMap::new(geometry?, colors)))
    }
}

fn read_rows<T: Copy>(
    document: &mut Document,
    rows: &[Piece<'_>],
    legend: &BTreeMap<char, Option<T>>,
) -> Option<Grid<Option<T>>> {
    let first: String = document.parse(*rows.first()?)?;
    let width = first.chars().count();
    if !(1..=MAX_GRID_CELLS).contains(&(width as u64 * rows.len() as u64)) {
        let cause = format!(
            "a map needs 1 to {MAX_GRID_CELLS} tiles, not {width}×{}",
            rows.len()
        );
        document.error(rows[0], cause);
        return None;
    }
    let mut tiles = Vec::with_capacity(width * rows.len());
    let mut unknown = Vec::new();
    for (number, &piece) in (1..).zip(rows) {
        let row: String = document.parse(piece)?;
        let length = row.chars().count();
        if length != width {
            document.error(
                piece,
                format!("this row is {length} wide, but the first is {width} wide"),
            );
        }
        for symbol in row.chars().take(width) {
            let entry = legend.get(&symbol).copied();
            if entry.is_none()
                && symbol != ' '
                && !unknown.contains(&symbol)
                && !document.report.is_full()
            {
                unknown.push(symbol);
                let inside = &piece.0[piece.0.find('"').map_or(0, |quote| quote + 1)..];
                let at = Piece(&inside[inside.find(symbol).unwrap_or(0)..]);
                document.error(at, format!("{symbol:?} is not in the legend"));
            }
            tiles.push(entry.flatten());
        }
        tiles.resize(width * number, None);
    }
    Grid::from_vec(uvec2(width as u32, rows.len() as u32), tiles).ok()
}

//! Reads a scene's `maps`.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use glyphstage_core::{Grid, MAX_GRID_CELLS, Off, Orientation, TileGrid};
use glyphstage_pictures::{Picture, PictureError};
use glyphstage_schema::{ActorDef, MapDef, Reader, Span, SyntaxNode};

use super::legend::{self, MapSheet};
use super::{PARALLAX_RULE, autotiles, is_sound};
use crate::{ColorMap, Geometry, Legend, TileSheet};

const SIZE_RULE: &str = "each side of a tile must be from 1 to 4096";
const FIELDS: [&str; 16] = [
    "id",
    "at",
    "depth",
    "visible",
    "parallax",
    "orientation",
    "seed",
    "geometry",
    "tile_size",
    "sheet",
    "frame_size",
    "margin",
    "spacing",
    "legend",
    "rows",
    "size",
];

pub(super) fn read_maps(reader: &mut Reader, list: &SyntaxNode) {
    for node in reader.list(Some(list)) {
        match read_map(reader, node) {
            Some(map) => reader.scene.maps.push(map),
            None => reader.scene.lost_a_map = true,
        }
    }
}

fn is_tile_size(size: Vec2) -> bool {
    size.cmpge(Vec2::ONE).all() && size.cmple(Vec2::splat(4096.0)).all()
}

fn read_map(reader: &mut Reader, node: &SyntaxNode) -> Option<MapDef> {
    reader.record(node, "Map", &FIELDS)?;
    let id = reader.claim_id(node.get("id"));
    let corner = reader.position(node.get("at")).unwrap_or_default();
    let is_depth = |depth: &f32| depth.is_finite() && *depth <= 999.0;
    let depth = reader.checked(
        node.get("depth"),
        is_depth,
        "a map's depth must be at most 999",
    );
    let position = corner.extend(depth.unwrap_or(0.0));
    let is_visible = reader.optional(node.get("visible")).unwrap_or(true);
    let mut map = match node.get("geometry") {
        Some(_) => read_colors(reader, node, position, is_visible)?,
        None => read_tiles(reader, node, position, is_visible)?,
    };
    if let Some(parallax) = reader.checked(node.get("parallax"), is_sound, PARALLAX_RULE) {
        map.actor.insert(parallax);
    }
    map.actor.id = id;
    map.actor.trees.extend(node.get("legend").cloned());
    Some(map)
}

fn read_tiles(
    reader: &mut Reader,
    node: &SyntaxNode,
    position: Vec3,
    is_visible: bool,
) -> Option<MapDef> {
    let tile_size = reader.checked(node.get("tile_size"), |&size| is_tile_size(size), SIZE_RULE);
    let tile_size = tile_size.unwrap_or(Vec2::splat(16.0));
    if let Some(cell) = reader.game.cell_size
        && tile_size % cell.as_vec2() != Vec2::ZERO
    {
        let cause = format!(
            "tiles of {tile_size} do not divide into cells of {cell}, so a terminal shows them unevenly"
        );
        reader.warn(node.get("tile_size").unwrap_or(node).span, cause);
    }
    let is_possible = |orientation: &Orientation| orientation.fits(tile_size);
    let rule = "a hexagon's `side` must fit in its tile, and a `skew` must leave the cells an area";
    let orientation = reader
        .checked(node.get("orientation"), is_possible, rule)
        .unwrap_or_default();
    let sheet = read_sheet(reader, node, tile_size);
    let legend = legend_tree(reader, node).ok()?;
    let mut kinds = legend::read_tiles(reader, legend.as_ref(), &sheet, tile_size);
    let seed = reader.optional(node.get("seed")).unwrap_or(0);
    let tileset = autotiles::read(
        reader,
        &mut kinds,
        &autotiles::Map {
            sheet: &sheet,
            tile_size,
            orientation,
            seed,
        },
    );
    let symbols = kinds
        .symbols
        .keys()
        .map(|&symbol| (symbol, Some(symbol)))
        .collect();
    let symbols = read_rows(reader, node, &symbols)?;
    let tile_at = |cell| kinds.symbols[&(*symbols.get(cell)?)?];
    let tiles = Grid::generate(symbols.size(), tile_at).map_err(|error| error.to_string());
    let tiles =
        TileGrid::new(&reader.accept(node.span, tiles)?, tile_size).with_orientation(orientation);

    let layout = tiles.layout(position.truncate());
    let placed = symbols
        .iter()
        .filter_map(|(cell, symbol)| Some((cell, kinds.prefabs.get(&(*symbol)?)?)));
    // One too many is enough for the loader to refuse the scene.
    let room = (ActorDef::MAX_COUNT + 1).saturating_sub(reader.scene.actors.len());
    for (cell, prefab) in placed.take(room) {
        let mut actor = ActorDef::clone(prefab);
        actor.transform.translation = layout.center_of(cell).extend(actor.transform.translation.z);
        reader.scene.actors.push(actor);
    }
    let prefabs = kinds
        .prefabs
        .iter()
        .filter_map(|(&symbol, it)| Some((symbol, it.prefab.clone()?)));
    let legend = Legend::new(tiles, kinds.terrain, kinds.symbols, kinds.tags)
        .with_prefabs(prefabs.collect());
    let mut map = legend.into_map(tileset, position, is_visible);
    if let Some(costs) = kinds.costs {
        map.actor.insert(costs);
    }
    Some(map)
}

/// A map's legend, if it has one: written in the map, or in the file that the map names.
fn legend_tree(reader: &mut Reader, map: &SyntaxNode) -> Result<Option<SyntaxNode>, ()> {
    let Some(node) = map.get("legend") else {
        return Ok(None);
    };
    let Some(path) = node.as_text() else {
        return Ok(Some(node.clone()));
    };
    let is_there = reader
        .files()
        .read(path)
        .map_err(|error| format!("{path}: {error}"));
    reader.accept(node.span, is_there).ok_or(())?;
    let tree = reader
        .open_ron(path)
        .filter(|tree| !reader.is_damaged(tree.span.file));
    tree.map(Some).ok_or(())
}

fn read_sheet(reader: &mut Reader, map: &SyntaxNode, tile_size: Vec2) -> MapSheet {
    let is_valid = |size: &UVec2| is_tile_size(size.as_vec2());
    let frame = reader
        .checked(map.get("frame_size"), is_valid, SIZE_RULE)
        .unwrap_or(tile_size.as_uvec2());
    let [margin, spacing] =
        ["margin", "spacing"].map(|name| reader.optional::<u16>(map.get(name)).unwrap_or(0));
    let Some(node) = map.get("sheet") else {
        return MapSheet::None;
    };
    let Some(path) = reader.value::<String>(node) else {
        return MapSheet::Faulty;
    };
    let mut sheet = TileSheet::new(&path, frame, 0).with_gaps(margin.into(), spacing.into());
    let error = match Picture::read(reader.files(), &path).map(|picture| picture.size()) {
        Ok(image) if (margin, spacing) == (0, 0) && image % frame != UVec2::ZERO => {
            PictureError::Uneven { image, frame }
        }
        Ok(image) => {
            let room = sheet.fit(image);
            sheet.columns = room.x;
            return MapSheet::Usable(sheet, room);
        }
        Err(error) => error,
    };
    reader.error(node.span, format!("{path}: {error}"));
    MapSheet::Faulty
}

fn read_colors(
    reader: &mut Reader,
    node: &SyntaxNode,
    position: Vec3,
    is_visible: bool,
) -> Option<MapDef> {
    let is_valid = |geometry: &Geometry| match *geometry {
        Geometry::Square { size } | Geometry::Triangle { size } => is_tile_size(size),
        Geometry::PointyHex { radius } | Geometry::FlatHex { radius } => {
            is_tile_size(Vec2::splat(radius))
        }
    };
    let geometry = reader.checked(node.get("geometry"), is_valid, SIZE_RULE);
    if let Some(field) = [
        "tile_size",
        "sheet",
        "frame_size",
        "orientation",
        "parallax",
        "seed",
    ]
    .into_iter()
    .find_map(|name| node.get(name))
    {
        reader.error(
            field.span,
            "a map with a `geometry` has only colours, and no `tile_size`, `sheet`, `orientation`, `parallax` or `seed`",
        );
    }
    let legend = legend_tree(reader, node).ok()?;
    let legend = legend::read_colors(reader, legend.as_ref());
    let colors = read_rows(reader, node, &legend)?;
    let map = ColorMap::new(geometry?, colors);

    let last = map.colors.size().as_ivec2() - 1;
    let cells = [IVec2::ZERO, last.with_x(0), last.with_y(0), last];
    let corners = cells
        .into_iter()
        .flat_map(|cell| map.geometry.polygon(cell));
    let bounds = corners.fold(Rect::EMPTY, |all, corner| {
        all.union_point(position.truncate() + corner)
    });
    let mut actor = ActorDef::of_kind("map");
    actor.transform.translation = position;
    actor.insert(map);
    if !is_visible {
        actor.insert(Off::<ColorMap>::default());
    }
    Some(MapDef { actor, bounds })
}

fn read_rows<T: Copy>(
    reader: &mut Reader,
    map: &SyntaxNode,
    legend: &BTreeMap<char, Option<T>>,
) -> Option<Grid<Option<T>>> {
    if let Some(node) = map.get("size") {
        if map.get("rows").is_some() {
            reader.error(node.span, "a map has either `rows` or a `size`, not both");
        }
        let is_valid =
            |size: &UVec2| (1..=MAX_GRID_CELLS).contains(&size.as_u64vec2().element_product());
        let size = reader.checked(
            Some(node),
            is_valid,
            &format!("a map needs 1 to {MAX_GRID_CELLS} tiles"),
        )?;
        return Grid::new(size, None).ok();
    }
    let rows = reader.list(map.get("rows"));
    let first = reader.accept(map.span, rows.first().ok_or("a map needs at least one row"))?;
    let width = reader.value::<String>(first)?.chars().count();
    if !(1..=MAX_GRID_CELLS).contains(&(width as u64 * rows.len() as u64)) {
        reader.error(
            first.span,
            format!(
                "a map needs 1 to {MAX_GRID_CELLS} tiles, not {width}×{}",
                rows.len()
            ),
        );
        return None;
    }
    let mut tiles = Vec::with_capacity(width * rows.len());
    let mut unknown = BTreeSet::new();
    for (number, node) in (1..).zip(rows) {
        let row: String = reader.value(node)?;
        let length = row.chars().count();
        if length != width {
            reader.error(
                node.span,
                format!("this row is {length} wide, but the first is {width} wide"),
            );
        }
        for symbol in row.chars().take(width) {
            let entry = legend.get(&symbol).copied();
            if entry.is_none() && symbol != ' ' && !reader.is_full() && unknown.insert(symbol) {
                reader.error(
                    span_of(reader, node, symbol),
                    format!("{symbol:?} is not in the legend"),
                );
            }
            tiles.push(entry.flatten());
        }
        tiles.resize(width * number, None);
    }
    Grid::from_vec(uvec2(width as u32, rows.len() as u32), tiles).ok()
}

/// Where a character first stands in a row, unless it is written as an escape.
fn span_of(reader: &Reader, row: &SyntaxNode, symbol: char) -> Span {
    let written = reader.game.sources.text(row.span);
    let inside = written.find('"').map_or(0, |quote| quote + 1);
    written[inside..].find(symbol).map_or(row.span, |offset| {
        let start = row.span.range().start + inside + offset;
        Span::new(row.span.file, start..start + symbol.len_utf8())
    })
}

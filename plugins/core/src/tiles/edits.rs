//! The tiles that play has changed, which a save makes again on today's map.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Result, Value, json};

use super::{SIDE, TileGrid, TileId};
use crate::cells_of;
use crate::state::json::{from_json, to_json};

/// Stands for an empty cell in a row. A legend can give a space a tile.
const EMPTY: char = '\t';

/// The characters that a map's tiles are written with. A save names tiles by them, since a tile's
/// ID changes with the legend.
#[derive(Component, Clone, Debug, Default, Deref, Reflect)]
#[reflect(opaque, Component)]
pub struct TileSymbols(pub Arc<BTreeMap<char, Option<TileId>>>);

/// A map whose tiles were all made in play. A save holds every one, so that no update moves a wall.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component)]
pub struct Generated;

#[derive(Serialize, Deserialize)]
enum Tile {
    Symbol(char),
    Id(TileId),
}

#[derive(Serialize, Deserialize)]
struct Patch {
    /// All the tiles of a [`Generated`] map, as symbols.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    rows: Vec<String>,
    edits: Vec<(UVec2, Option<Tile>)>,
    /// The legend's symbols when they were made, in the order of their tiles.
    #[serde(default)]
    legend: String,
}

/// The symbols that stand for a tile, in the order of their tiles.
fn legend_of(map: EntityRef) -> Vec<(TileId, char)> {
    let symbols = map
        .get::<TileSymbols>()
        .into_iter()
        .flat_map(|symbols| symbols.iter());
    let mut legend: Vec<_> = symbols
        .filter_map(|(&symbol, &tile)| Some((tile?, symbol)))
        .collect();
    legend.sort_unstable();
    legend
}

/// Today's symbol for one of an `old` legend. If it is gone, a new one may have its place.
fn symbol_today(symbol: char, old: &str, map: EntityRef) -> Option<char> {
    let today = map.get::<TileSymbols>()?;
    if today.contains_key(&symbol) {
        return Some(symbol);
    }
    let mut gone = old.chars().filter(|old| !today.contains_key(old));
    let place = gone.position(|gone| gone == symbol)?;
    let legend = legend_of(map).into_iter().map(|(_, new)| new);
    legend.filter(|&new| !old.contains(new)).nth(place)
}

pub(super) fn diff(written: &TileGrid, now: &TileGrid, map: EntityRef) -> Option<Value> {
    if map.contains::<Generated>()
        && let Some(patch) = as_rows(now, map)
    {
        return to_json(&patch).ok();
    }
    if written.layout(Vec2::ZERO) != now.layout(Vec2::ZERO) {
        return Some(json!({"$set": to_json(now).ok()?}));
    }
    let mut places = [written, now].map(|map| map.chunks_in(map.area())).concat();
    places.sort_unstable_by_key(|place| (place.y, place.x));
    places.dedup();
    places.retain(|&place| written.chunk(place) != now.chunk(place));
    let cells = places
        .into_iter()
        .flat_map(|place| cells_of(URect::from_corners(place * SIDE, (place + 1) * SIDE)));
    let legend = legend_of(map);
    let name = |id: TileId| {
        let entry = legend.iter().find(|&&(tile, _)| tile == id);
        entry.map_or(Tile::Id(id), |&(_, symbol)| Tile::Symbol(symbol))
    };
    let edits: Vec<_> = cells
        .filter(|&cell| written.tile(cell) != now.tile(cell))
        .map(|cell| (cell, now.tile(cell).map(name)))
        .collect();
    if edits.is_empty() {
        return None;
    }
    let legend = legend.iter().map(|&(_, symbol)| symbol).collect();
    to_json(&Patch {
        rows: Vec::new(),
        edits,
        legend,
    })
    .ok()
}

/// A whole map, unless it has a tile with no symbol.
fn as_rows(tiles: &TileGrid, map: EntityRef) -> Option<Patch> {
    let legend = legend_of(map);
    let symbols: BTreeMap<_, _> = legend.iter().copied().collect();
    let symbol = |cell| {
        tiles
            .tile(cell)
            .map_or(Some(EMPTY), |id| symbols.get(&id).copied())
    };
    let row = |y| {
        (0..tiles.size().x)
            .map(|x| symbol(uvec2(x, y)))
            .collect::<Option<String>>()
    };
    Some(Patch {
        rows: (0..tiles.size().y).map(row).collect::<Option<_>>()?,
        edits: Vec::new(),
        legend: legend.iter().map(|&(_, symbol)| symbol).collect(),
    })
}

fn from_rows(rows: &[String], legend: &str, written: &TileGrid, map: EntityRef) -> TileGrid {
    let tile = |symbol| {
        *map.get::<TileSymbols>()?
            .get(&symbol_today(symbol, legend, map)?)?
    };
    let tiles: BTreeMap<_, _> = legend
        .chars()
        .map(|symbol| (symbol, tile(symbol)))
        .collect();
    let rows: Vec<Vec<_>> = rows.iter().map(|row| row.chars().collect()).collect();
    let size = uvec2(rows[0].len() as u32, rows.len() as u32);
    let tile_at = |cell: UVec2| *tiles.get(rows[cell.y as usize].get(cell.x as usize)?)?;
    TileGrid::generate(size, written.tile_size(), tile_at).with_orientation(written.orientation())
}

pub(super) fn patch(written: &TileGrid, changes: &Value, map: EntityRef) -> Result<TileGrid> {
    if let Some(whole) = changes.get("$set") {
        return from_json(whole);
    }
    let Patch {
        rows,
        edits,
        legend,
    } = from_json(changes)?;
    if !rows.is_empty() {
        return Ok(from_rows(&rows, &legend, written, map));
    }
    let mut tiles = written.clone();
    for (cell, tile) in edits {
        let tile = match tile {
            Some(Tile::Symbol(symbol)) => symbol_today(symbol, &legend, map)
                .and_then(|symbol| map.get::<TileSymbols>()?.get(&symbol).copied()),
            Some(Tile::Id(id)) => Some(Some(id)),
            None => Some(None),
        };
        if tile.is_none_or(|tile| tiles.set(cell, tile).is_err()) {
            warn!("the saved tile at {cell} is left out, since its cell or its kind is gone");
        }
    }
    Ok(tiles)
}

//! The tiles that play has changed, which a save makes again on today's map.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Result, Value, json};

use super::{SIDE, TileGrid, TileId};
use crate::cells_of;
use crate::state::json::{from_json, to_json};

/// The characters that a map's tiles are written with. A save names tiles by them, since a tile's
/// ID changes with the legend.
#[derive(Component, Clone, Debug, Default, Deref, Reflect)]
#[reflect(opaque, Component)]
pub struct TileSymbols(pub Arc<BTreeMap<char, Option<TileId>>>);

#[derive(Serialize, Deserialize)]
enum Tile {
    Symbol(char),
    Id(TileId),
}

#[derive(Serialize, Deserialize)]
struct Patch {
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
    to_json(&Patch { edits, legend }).ok()
}

pub(super) fn patch(written: &TileGrid, changes: &Value, map: EntityRef) -> Result<TileGrid> {
    if let Some(whole) = changes.get("$set") {
        return from_json(whole);
    }
    let Patch { edits, legend } = from_json(changes)?;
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

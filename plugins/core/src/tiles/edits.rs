//! The tiles that play has changed, which a save makes again on today's map.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Result, Value, json};

use super::{SIDE, TileGrid, TileId};
use crate::cells_of;
use crate::state::json::{from_json, to_json};

/// How far from an edit the tiles are that tell where it belongs.
const REACH: i32 = 2;
/// An edit is looked for at most this many columns or rows from where it was.
const MAX_SHIFT: i32 = 16;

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
    /// The map's size when they were made.
    size: Option<UVec2>,
    edits: Vec<(UVec2, Option<Tile>)>,
    /// For each edit, the tiles that were written round it.
    #[serde(default)]
    surroundings: Vec<String>,
}

type Symbols = BTreeMap<TileId, char>;

fn symbols_of(map: EntityRef) -> Symbols {
    let legend = map
        .get::<TileSymbols>()
        .into_iter()
        .flat_map(|symbols| symbols.iter().rev());
    legend
        .filter_map(|(&symbol, &tile)| Some((tile?, symbol)))
        .collect()
}

fn surroundings(map: &TileGrid, symbols: &Symbols, cell: IVec2) -> impl Iterator<Item = char> {
    let offsets = (-REACH..=REACH).flat_map(|y| (-REACH..=REACH).map(move |x| ivec2(x, y)));
    offsets.map(move |offset| {
        let tile = UVec2::try_from(cell + offset)
            .ok()
            .and_then(|cell| map.tile(cell));
        // An imported tile has no symbol, so a letter stands for its ID.
        let letter = |tile: TileId| char::from(b'!' + (tile.0 % 89) as u8);
        tile.map_or(' ', |tile| {
            symbols.get(&tile).copied().unwrap_or_else(|| letter(tile))
        })
    })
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
    let symbols = symbols_of(map);
    let edit = |cell: UVec2| {
        let tile = now.tile(cell).map(|id| {
            symbols
                .get(&id)
                .map_or(Tile::Id(id), |&symbol| Tile::Symbol(symbol))
        });
        (
            (cell, tile),
            surroundings(written, &symbols, cell.as_ivec2()).collect::<String>(),
        )
    };
    let (edits, surroundings): (Vec<_>, _) = cells
        .filter(|&cell| written.tile(cell) != now.tile(cell))
        .map(edit)
        .unzip();
    if edits.is_empty() {
        return None;
    }
    to_json(&Patch {
        size: Some(now.size),
        edits,
        surroundings,
    })
    .ok()
}

pub(super) fn patch(written: &TileGrid, changes: &Value, map: EntityRef) -> Result<TileGrid> {
    if let Some(whole) = changes.get("$set") {
        return from_json(whole);
    }
    let Patch {
        size,
        edits,
        surroundings,
    } = from_json(changes)?;
    let growth = written.size.as_ivec2()
        - size
            .unwrap_or(written.size)
            .min(UVec2::splat(TileGrid::MAX_SIDE))
            .as_ivec2();
    let (mut tiles, symbols) = (written.clone(), symbols_of(map));
    for (index, (cell, tile)) in edits.into_iter().enumerate() {
        let tile = match tile {
            Some(Tile::Symbol(symbol)) => map
                .get::<TileSymbols>()
                .and_then(|legend| legend.get(&symbol).copied()),
            Some(Tile::Id(id)) => Some(Some(id)),
            None => Some(None),
        };
        let cell = match surroundings.get(index) {
            Some(old) if growth != IVec2::ZERO => relocate(written, &symbols, cell, old, growth),
            _ => cell,
        };
        // An edit is dropped if its cell or its kind of tile is gone.
        let _ = tile.map(|tile| tiles.set(cell, tile));
    }
    Ok(tiles)
}

/// Finds the cell that an edit was made in, now that rows or columns have come or gone.
fn relocate(map: &TileGrid, symbols: &Symbols, cell: UVec2, old: &str, growth: IVec2) -> UVec2 {
    let shifts = |growth: i32| {
        (0..=growth.abs().min(MAX_SHIFT))
            .map(move |step| step * growth.signum())
            .chain([growth])
    };
    let cell = cell.min(UVec2::splat(TileGrid::MAX_SIDE)).as_ivec2();
    let candidates =
        shifts(growth.y).flat_map(|y| shifts(growth.x).map(move |x| cell + ivec2(x, y)));
    let center = old.chars().count() / 2;
    let differences = |&candidate: &IVec2| -> usize {
        let pairs = surroundings(map, symbols, candidate)
            .zip(old.chars())
            .enumerate();
        // The edited tile itself counts for more than all its neighbours.
        pairs
            .map(|(index, (new, old))| {
                usize::from(new != old) * if index == center { 32 } else { 1 }
            })
            .sum()
    };
    let best = candidates
        .filter(|candidate| candidate.min_element() >= 0)
        .min_by_key(differences);
    best.unwrap_or(cell).as_uvec2()
}

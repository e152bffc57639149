//! The functions that ask about tiles.

use bevy::prelude::*;
use glyphstage_collision::{CollisionResponse, Terrain};
use glyphstage_core::{TileGrid, TileSymbols, Value, placement_of};
use glyphstage_schema::{FunctionApp, FunctionCall, RuleResult, Target, tile_value};

use crate::Legend;

/// Keeps the list of `tiles_within` under the limit of a value.
const MAX_REACH: i64 = 128;

pub(super) fn plugin(app: &mut App) {
    app.add_rule_function("tile_at(place: place, map?: actors) -> text", |call| {
        let symbol = cell_at(call, 1)?.and_then(|(map, tiles, cell)| {
            let (symbols, tile) = (map.get::<TileSymbols>()?, tiles.tile(cell));
            // A prefab's character stands for the tile under it too, and is not that tile's own.
            let is_prefab = |symbol| {
                map.get::<Legend>()
                    .is_some_and(|it| it.prefab(symbol).is_some())
            };
            let found = symbols
                .iter()
                .find(|&(&symbol, it)| tile.is_some() && *it == tile && !is_prefab(symbol));
            Some(found.map_or(' ', |(&symbol, _)| symbol))
        });
        Ok(symbol.map(String::from).unwrap_or_default().into())
    })
    .add_rule_function(
        "tile_is(place: place, tag: text, map?: actors) -> number",
        |call| {
            let (found, tag) = (cell_at(call, 2)?, call.text(1)?);
            let is_tagged = |(map, tiles, cell): (EntityRef, _, _)| {
                tile_has_tag(
                    (tiles, map.get(), map.get()),
                    cell,
                    tag.trim_start_matches('#'),
                )
            };
            Ok(found.is_some_and(is_tagged).into())
        },
    )
    .add_rule_function(
        "tiles_within(place: place, steps: number) -> list",
        |call| {
            let (point, steps, (_, layout)) = (
                call.point(0)?,
                call.whole(1)?.clamp(0, MAX_REACH),
                call.floor(),
            );
            let (middle, reach) = (layout.place_at(point), steps as i32);
            let offsets = (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| ivec2(x, y)));
            let mut offsets: Vec<_> = offsets
                .filter(|it| it.length_squared() <= reach * (reach + 1))
                .collect();
            offsets.sort_by_key(|it| it.length_squared());
            call.spend(8 * offsets.len())?;
            let cells = offsets
                .into_iter()
                .map(|offset| middle.saturating_add(offset));
            let on_map =
                cells.filter(|&cell| layout.cell_at(layout.center_of_place(cell)).is_some());
            Ok(Value::list(on_map.map(tile_value)))
        },
    )
    .add_rule_function(
        "tile_property(place: place, name: text, map?: actors)",
        |call| {
            let (point, name, world) = (call.point(0)?, call.text(1)?, call.world());
            let maps = call
                .optional(2, FunctionCall::actors)?
                .unwrap_or_else(|| call.maps());
            let on = |&map: &Entity| {
                let tiles = world.get::<TileGrid>(map)?;
                let cell = tiles
                    .layout(placement_of(world, map)?.translation)
                    .cell_at(point)?;
                world
                    .get::<Legend>(map)?
                    .property(tiles.tile(cell)?, &name)
                    .cloned()
            };
            Ok(maps.iter().rev().find_map(on).unwrap_or_default())
        },
    );
}

/// Whether the tile in a map's cell has a tag in its legend. A solid tile has the tag `wall`.
pub fn tile_has_tag(
    (tiles, legend, terrain): (&TileGrid, Option<&Legend>, Option<&Terrain>),
    cell: UVec2,
    tag: &str,
) -> bool {
    let is_solid = || {
        let rule = terrain.and_then(|terrain| terrain.rule_at(tiles, cell));
        rule.is_some_and(|rule| rule.response == CollisionResponse::Solid)
    };
    (tag == Target::WALL && is_solid())
        || (legend.zip(tiles.tile(cell))).is_some_and(|(legend, tile)| legend.is_tagged(tile, tag))
}

/// The map that an optional argument names, or else the first, with its cell at the first argument.
fn cell_at<'w>(
    call: &mut FunctionCall<'_, 'w>,
    map: usize,
) -> RuleResult<Option<(EntityRef<'w>, &'w TileGrid, UVec2)>> {
    let (point, world) = (call.point(0)?, call.world());
    let map = match call.optional(map, FunctionCall::actors)? {
        Some(maps) => maps.first().copied(),
        None => call.floor().0,
    };
    let found = map.and_then(|map| {
        let to_world = placement_of(world, map)?;
        Some((
            world.get_entity(map).ok()?,
            world.get::<TileGrid>(map)?,
            to_world.translation,
        ))
    });
    let (map, tiles, corner) = found.ok_or("there is no such map of tiles")?;
    Ok(tiles
        .layout(corner)
        .cell_at(point)
        .map(|cell| (map, tiles, cell)))
}

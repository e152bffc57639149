//! The command that places prefabs about a level.

use bevy::prelude::*;
use glyphstage_collision::{Collider, CollisionResponse, Terrain};
use glyphstage_core::TileGrid;
use glyphstage_motion::GridWalker;
use glyphstage_schema::{
    Arguments, Computed, Place, RuleCommand, RuleContext, RuleResult, SyntaxValue, Target, WordApp,
};
use glyphstage_tilemap::steps_from;
use glyphstage_visual::{Glyph, Renderable};

use super::levels::{draw, require_rows};
use super::spawn::instantiate;

const MAX_NUMBER: f64 = 1e6;
/// Weights count to a thousandth.
const WEIGHT_SCALE: f64 = 1000.0;

pub(super) fn plugin(app: &mut App) {
    app.add_command_word(
        "Scatter(prefab, count, from, least, most, farthest)",
        Scatter::read,
    );
}

#[derive(Debug)]
struct Scatter {
    /// Each prefab with its weight.
    table: Vec<(Computed<String>, Computed<f64>)>,
    count: Computed<f64>,
    from: Place,
    /// The least and the most steps.
    range: [Computed<f64>; 2],
    is_farthest: bool,
}

fn read_table(arguments: &mut Arguments) -> Option<Vec<(Computed<String>, Computed<f64>)>> {
    let node = arguments.node_of("prefab")?;
    if !matches!(node.value, SyntaxValue::Map(_)) {
        let only = arguments.name("prefab", |id, context| context.require_prefab(id))?;
        return Some(vec![(only, 1.0.into())]);
    }
    let (reader, mut table) = (&mut *arguments.reader, Vec::new());
    for (key, weight) in reader.entries(Some(node)) {
        let weight = arguments.scope.number(
            reader,
            weight,
            -MAX_NUMBER..=MAX_NUMBER,
            "a weight must be at most 1,000,000",
        );
        if let Some(id) = reader.value::<String>(key) {
            let verdict = reader.require_prefab(key.span, &id);
            table.extend(
                reader
                    .accept(key.span, verdict)
                    .and(weight)
                    .map(|it| (id.into(), it)),
            );
        }
    }
    Some(table)
}

impl Scatter {
    fn read(arguments: &mut Arguments) -> Option<Self> {
        let table = read_table(arguments);
        let mut number = |name, default: f64| {
            let rule = "this must be from 0 to 1,000,000";
            arguments
                .optional(name, |it, name| it.number_in(name, 0.0..=MAX_NUMBER, rule))
                .unwrap_or(default.into())
        };
        Some(Self {
            count: number("count", 1.0),
            range: [number("least", 1.0), number("most", MAX_NUMBER)],
            from: arguments
                .optional("from", Arguments::place)
                .unwrap_or(Place::Actor(Target::player())),
            is_farthest: arguments
                .optional("farthest", Arguments::value)
                .unwrap_or(false),
            table: table?,
        })
    }

    /// The cells in range that can be walked to, the nearest first.
    fn cells(&self, context: &mut RuleContext) -> RuleResult<Vec<UVec2>> {
        let range = context.get(&self.range[0])?..=context.get(&self.range[1])?;
        let (layout, maps) = (context.floor(), context.maps().to_vec());
        let start = context.point(&self.from)?.and_then(|it| layout.cell_at(it));
        let start =
            start.ok_or("`from`, which is the player by default, must be on the first map")?;
        let parts = |&map: &Entity| {
            let tiles = context.component::<TileGrid>(map)?;
            Some((
                tiles,
                tiles.layout(context.position(map)?),
                context.component::<Terrain>(map),
            ))
        };
        let maps: Vec<_> = maps.iter().filter_map(parts).collect();
        maps.iter()
            .take(1)
            .try_for_each(|(tiles, ..)| require_rows(tiles))?;
        let is_open = |cell| {
            let mut rules = maps.iter().filter_map(|(tiles, own, terrain)| {
                (*terrain)?.rule_at(tiles, own.cell_at(layout.center_of(cell))?)
            });
            rules.all(|rule| rule.response != CollisionResponse::Solid)
        };
        let size = maps.first().map_or(UVec2::ZERO, |(tiles, ..)| tiles.size());
        let reached = steps_from(start, size, is_open);
        context.work().spend(reached.len() as u64)?;
        Ok(reached
            .into_iter()
            .filter(|&(_, steps)| range.contains(&steps.into()))
            .map(|(cell, _)| cell)
            .collect())
    }

    fn prefab(&self, context: &mut RuleContext) -> RuleResult<Option<String>> {
        let weights = self
            .table
            .iter()
            .map(|(_, it)| Ok((context.get(it)? * WEIGHT_SCALE) as u64));
        let weights: Vec<_> = weights.collect::<RuleResult<_>>()?;
        let mut drawn = draw(context, weights.iter().sum());
        for ((prefab, _), weight) in self.table.iter().zip(weights) {
            match drawn.checked_sub(weight) {
                Some(rest) => drawn = rest,
                None => return context.get(prefab).map(Some),
            }
        }
        Ok(None)
    }
}

fn is_taken(context: &mut RuleContext, cell: UVec2) -> bool {
    let is_a_thing = |it: EntityRef| {
        it.contains::<Glyph>()
            || it.contains::<Renderable>()
            || it.contains::<Collider>()
            || it.contains::<GridWalker>()
    };
    let actors = context.actors_in_cells(cell.as_ivec2(), UVec2::ONE);
    actors
        .into_iter()
        .any(|it| context.entity(it).is_some_and(is_a_thing))
}

impl RuleCommand for Scatter {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        let (mut left, mut cells) = (context.get(&self.count)? as u64, self.cells(context)?);
        while left > 0 && !cells.is_empty() {
            let index = if self.is_farthest {
                cells.len() - 1
            } else {
                draw(context, cells.len() as u64) as usize
            };
            let cell = cells.swap_remove(index);
            if is_taken(context, cell) {
                continue;
            }
            let Some(prefab) = self.prefab(context)? else {
                break;
            };
            let at = context.floor().center_of(cell);
            instantiate(context, &prefab, at)?;
            left -= 1;
        }
        Ok(())
    }
}

//! The command that generates a level.

use bevy::prelude::*;
use glyphstage_core::rand::Rng;
use glyphstage_core::{Generated, Grid, Orientation, Random, TileGrid};
use glyphstage_schema::{
    Arguments, Computed, ErrorMessage, Local, RuleCommand, RuleContext, RuleResult, SceneDef, Span,
    WordApp, ensure, tile_value,
};
use glyphstage_tilemap::{Fog, Generator, Legend, LevelKind, Piece};

use super::spawn::instantiate;
use crate::unstick::{Stuck, unstick};

/// The random stream of `Generate` and `Scatter`, so that no fight changes the next floor.
pub(super) const STREAM: &str = "levels";

pub(super) fn plugin(app: &mut App) {
    app.add_command_word(
        "Generate(kind, floor, wall, pieces, seed, as)",
        Generate::read,
    );
}

/// A number below `count`, by arithmetic of its own, which no new version of `rand` changes.
pub(super) fn draw(context: &mut RuleContext, count: u64) -> u64 {
    let drawn = context
        .world()
        .resource_mut::<Random>()
        .stream(STREAM)
        .next_u64();
    ((u128::from(drawn) * u128::from(count)) >> 64) as u64
}

#[derive(Clone, Debug)]
struct WrittenPiece {
    rows: Vec<String>,
    count: Computed<f64>,
    at: Span,
}

#[derive(Clone, Debug)]
struct Generate {
    kind: Computed<LevelKind>,
    floor: char,
    wall: char,
    pieces: Vec<WrittenPiece>,
    seed: Option<Computed<f64>>,
    start: Option<Local>,
}

/// Fails for a map whose cells do not touch the four beside them in their row and column.
pub(super) fn require_rows(tiles: &TileGrid) -> Result<(), String> {
    let is_staggered = matches!(tiles.orientation(), Orientation::Staggered(_));
    ensure(
        !is_staggered,
        "this cannot be done on a `Staggered` map; use `Isometric`",
    )
}

fn require_symbol(legend: &Legend, symbol: char) -> Result<(), String> {
    legend
        .tile(symbol)
        .map(drop)
        .ok_or_else(|| format!("{symbol:?} is not in the map's legend"))
}

impl WrittenPiece {
    fn on(&self, legend: &Legend) -> Result<Piece, String> {
        self.rows
            .iter()
            .flat_map(|row| row.chars())
            .try_for_each(|it| require_symbol(legend, it))?;
        Piece::new(&self.rows, |symbol| legend.is_solid(symbol))
    }
}

/// Has a check run on the first map of the rule's scene, if that is known.
fn check_map(
    arguments: &mut Arguments,
    at: Span,
    check: impl FnOnce(&Legend, &TileGrid) -> Result<(), String> + 'static,
) {
    let scene = arguments.reader.scene.id.clone();
    arguments.reader.check_later(at, move |game| {
        let scenes = game.scenes_seen_from(scene.as_deref()).unwrap_or_default();
        let [scene]: [&SceneDef; 1] = match scenes.try_into() {
            Ok(only) => only,
            Err(_) => return Ok(()),
        };
        let map = scene
            .maps
            .iter()
            .find_map(|it| it.actor.inserted::<Legend>().zip(it.tiles()));
        let (legend, tiles) = map.ok_or("there is no map of tiles to fill")?;
        check(legend, tiles).map_err(ErrorMessage::from)
    });
}

impl Generate {
    fn read(arguments: &mut Arguments) -> Option<Self> {
        let mut pieces = Vec::new();
        for node in arguments.reader.list(arguments.optional_node("pieces")) {
            let (reader, rule) = (
                &mut *arguments.reader,
                "a count of pieces must be from 0 to 256",
            );
            reader.record(node, "Piece", &["rows", "count"])?;
            let count = node
                .get("count")
                .and_then(|it| arguments.scope.number(reader, it, 0.0..=256.0, rule));
            let rows = reader.optional(node.get("rows")).unwrap_or_default();
            pieces.push(WrittenPiece {
                rows,
                count: count.unwrap_or(1.0.into()),
                at: node.span,
            });
        }
        let kind = arguments.optional("kind", |it, name| it.computed(name, |_| Ok(())));
        let command = Self {
            kind: kind.unwrap_or_default(),
            floor: arguments.optional("floor", Arguments::value).unwrap_or('.'),
            wall: arguments.optional("wall", Arguments::value).unwrap_or('#'),
            seed: arguments.optional("seed", |it, name| {
                it.number_in(name, -9e15..=9e15, "this seed is too large")
            }),
            start: arguments.optional("as", Arguments::local),
            pieces,
        };
        for piece in command.pieces.iter().cloned() {
            check_map(arguments, piece.at, move |legend, _| {
                piece.on(legend).map(drop)
            });
        }
        let copy = command.clone();
        check_map(arguments, arguments.node.span, move |legend, tiles| {
            copy.check(legend, tiles)?;
            let mut trial = Generator::new(LevelKind::Rooms);
            for written in &copy.pieces {
                let count = written.count.fixed().map_or(1, |&count| count as usize);
                trial.pieces.extend(
                    written
                        .on(legend)
                        .into_iter()
                        .flat_map(|it| std::iter::repeat_n(it, count)),
                );
            }
            trial.generate(tiles.size(), 0).map(drop)
        });
        Some(command)
    }

    fn check(&self, legend: &Legend, tiles: &TileGrid) -> Result<(), String> {
        require_symbol(legend, self.floor)?;
        require_symbol(legend, self.wall)?;
        if legend.is_solid(self.floor) || !legend.is_solid(self.wall) {
            return Err(format!(
                "the wall {:?} must be solid, and the floor {:?} must not",
                self.wall, self.floor
            ));
        }
        require_rows(tiles)?;
        Generator::check_size(tiles.size())
    }

    fn level(
        &self,
        context: &mut RuleContext,
        legend: &Legend,
        tiles: &TileGrid,
    ) -> RuleResult<(Grid<char>, u64)> {
        self.check(legend, tiles)?;
        let size = tiles.size();
        context.work().spend(size.element_product().into())?;
        let mut generator = Generator::new(context.get(&self.kind)?);
        (generator.floor, generator.wall) = (self.floor, self.wall);
        for piece in &self.pieces {
            let count = context.get(&piece.count)? as usize;
            generator
                .pieces
                .extend(std::iter::repeat_n(piece.on(legend)?, count));
        }
        let seed = match context.get_optional(self.seed.as_ref())? {
            Some(seed) => (seed as i64).cast_unsigned(),
            None => draw(context, u64::MAX),
        };
        Ok((generator.generate(size, seed)?, seed))
    }
}

impl RuleCommand for Generate {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        let no_map = "there is no map of tiles to fill";
        let &map = context.maps().first().ok_or(no_map)?;
        let found = context
            .component::<Legend>(map)
            .zip(context.component::<TileGrid>(map));
        let (legend, old) = found
            .map(|(legend, tiles)| (legend.clone(), tiles.clone()))
            .ok_or(no_map)?;
        let (level, seed) = self.level(context, &legend, &old)?;
        let tiles = TileGrid::generate(old.size(), old.tile_size(), |cell| {
            legend.tile(*level.get(cell)?)?
        });
        let world = context.world();
        world
            .entity_mut(map)
            .insert((tiles.with_orientation(old.orientation()), Generated));
        world.resource_mut::<Fog>().forget();
        let _ = world.run_system_cached_with(unstick, Stuck::All);
        let (layout, mut floor) = (context.floor(), Vec::new());
        for (cell, &symbol) in level.iter() {
            floor.extend((symbol == self.floor).then_some(cell));
            if let Some(prefab) = legend.prefab(symbol) {
                instantiate(context, prefab, layout.center_of(cell))?;
            }
        }
        if let Some(local) = self.start {
            let index = Random::new(seed)
                .stream("start")
                .next_u64()
                .checked_rem(floor.len() as u64);
            let cell = floor[index.ok_or("the pieces leave no floor to start on")? as usize];
            *context.run.local_mut(local) = tile_value(cell.as_ivec2());
        }
        Ok(())
    }
}

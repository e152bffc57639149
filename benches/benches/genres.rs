//! Bound lists, turns, and generated levels beside `mapgen`.

use std::hint::black_box;

use bevy::prelude::*;
use glyphstage::cells::compose;
use glyphstage::prelude::*;
use glyphstage::tilemap::{Generator, LevelKind};
use glyphstage_benches::{is_wanted, median, time};
use mapgen::{
    AreaStartingPosition, BspRooms, CellularAutomata, CullUnreachable, MapBuilder, MazeBuilder,
    NearestCorridors, NoiseGenerator, XStart, YStart,
};

const SAMPLES: usize = 200;

/// The median time of `work` on each of two games, which take turns.
fn compare(name: &str, mut games: [Harness; 2], work: fn(&mut Harness)) {
    let mut samples = [Vec::new(), Vec::new()];
    for _ in 0..SAMPLES {
        for (game, samples) in games.iter_mut().zip(&mut samples) {
            samples.push(time(|| work(game)));
        }
    }
    let [small, large] = samples.map(median);
    println!(
        "{name}: {small:.3} to {large:.3} ms ({:.1}×)",
        large / small
    );
}

/// A table in which one row changes on every tick.
fn list(rows: usize, filter: &str) -> Harness {
    let scene = format!(
        r#"Scene(
        ui: [(components: [Layout(height: Cells(20), width: Cells(40)), AutoFocus,
            List(items: "rows", columns: ["Row {{index}}", "{{item.stock:6}}"], enabled: "item.stock % 3", {filter})])],
        rules: [
            (when: Start, do: Set("rows", "map(range({rows}), n => {{stock: n}})")),
            (when: Tick, do: Add("rows[random(0, {rows} - 1)].stock")),
        ])"#
    );
    let mut game = Harness::from_scene(&scene).expect("the scene has no faults");
    game.step(2);
    game
}

/// Monsters with a tile in nine each, half of which chase by a behaviour and half walk by a rule.
fn crowd(monsters: u32) -> Harness {
    let side = (f64::from(monsters).sqrt().ceil() as u32) * 3;
    let monster = |index: u32| {
        let tile = (index % (side / 3) * 3 + 1, index / (side / 3) * 3 + 1);
        let (behaviour, rule) = match index % 2 {
            0 => ("Chase(range: 9999)", ""),
            _ => (
                "",
                r#"(when: Turn, do: Walk("{x: random(-1, 1), y: random(-1, 1)}")),"#,
            ),
        };
        format!(
            r##"(tile: {tile:?}, components: [GridWalker, TakesTurns, {behaviour}],
            rules: [{rule} (when: Bumped("#player"), do: Add("hits"))]),"##
        )
    };
    let scene = format!(
        r#"Scene(maps: [(legend: {{'.': ()}}, rows: {:?})], actors: [
        (tile: (0, 0), components: [Character, GridWalker, TakesTurns], rules: [(when: Tick, do: Spend)]), {}])"#,
        vec![".".repeat(side as usize); side as usize],
        (0..monsters).map(monster).collect::<String>(),
    );
    Harness::from_scene(&scene).expect("the scene has no faults")
}

/// What `mapgen` needs for a connected level of each kind.
fn peer(kind: LevelKind) -> MapBuilder {
    let mut builder = MapBuilder::new(200, 200);
    match kind {
        LevelKind::Rooms => builder.with(BspRooms::new()).with(NearestCorridors::new()),
        LevelKind::Caves => builder
            .with(NoiseGenerator::uniform())
            .with(CellularAutomata::new())
            .with(AreaStartingPosition::new(XStart::CENTER, YStart::CENTER))
            .with(CullUnreachable::new()),
        _ => builder.with(MazeBuilder::new()),
    };
    builder
}

fn main() {
    let scroll = |game: &mut Harness| {
        let game = game.play("key Down").expect("the script has no faults");
        black_box(compose(game.world_mut()));
    };
    if is_wanted("list") {
        compare(
            "list of 100 and of 10,000",
            [100, 10_000].map(|rows| list(rows, "")),
            scroll,
        );
        let filtered = [100, 10_000].map(|rows| list(rows, r#"filter: "index % 2""#));
        compare("the same with a filter", filtered, scroll);
    }
    if is_wanted("turns") {
        compare("turn of 100 and of 1,000", [100, 1000].map(crowd), |game| {
            _ = game.step(1)
        });
    }
    for kind in [LevelKind::Rooms, LevelKind::Caves, LevelKind::Maze]
        .into_iter()
        .filter(|_| is_wanted("levels"))
    {
        let run = |seed| {
            let own =
                time(|| _ = black_box(Generator::new(kind).generate(UVec2::splat(200), seed)));
            (own, time(|| _ = black_box(peer(kind).build())))
        };
        let (own, peers) = (0..15).map(run).unzip();
        let [own, peer] = [own, peers].map(median);
        println!(
            "{kind:?}: {own:.3} ms, and mapgen {peer:.3} ms ({:.1}×)",
            peer / own
        );
    }
}

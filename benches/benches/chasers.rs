//! Chasers in a maze, beside as many patrollers.

use bevy::prelude::*;
use glyphstage::motion::MotionPlugin;
use glyphstage::prelude::*;
use glyphstage_benches::engines::{base_app, started};
use glyphstage_benches::tick_times;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::{IndexedRandom, SliceRandom};

const COUNT: usize = 500;
const SIDE: u32 = 129;
const WALL: TileId = TileId(0);
const WAYS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

/// A maze with one way between any two cells, and its cells in the order that a walk of it visits them.
fn maze() -> (Grid<Option<TileId>>, Vec<UVec2>) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut tiles = Grid::new(UVec2::splat(SIDE), Some(WALL)).expect("the maze is small");
    let (mut stack, mut walk) = (vec![UVec2::ONE], Vec::new());
    while let Some(&cell) = stack.last() {
        walk.push(cell);
        let beyond = WAYS
            .iter()
            .filter_map(|&way| cell.checked_add_signed(2 * way));
        let uncut: Vec<_> = beyond
            .filter(|&next| next != UVec2::ONE && tiles.get(next) == Some(&Some(WALL)))
            .collect();
        let Some(&next) = uncut.choose(&mut random) else {
            stack.pop();
            continue;
        };
        for open in [cell, (cell + next) / 2, next] {
            *tiles.get_mut(open).expect("it is inside") = None;
        }
        stack.push(next);
    }
    (tiles, walk)
}

fn app(is_on_grid: bool, chases: bool) -> App {
    let mut app = base_app();
    app.add_plugins((MotionPlugin, CollisionPlugin::default()));
    let mut app = started(app);
    let (tiles, walk) = maze();
    let tiles = TileGrid::new(&tiles, Vec2::splat(16.0));
    let layout = tiles.layout(Vec2::ZERO);
    let world = app.world_mut();
    world.spawn((tiles, Terrain::default().with_rule(WALL, TileRule::SOLID)));

    let spot = |step: usize| Spot::Tile(walk[step].x, walk[step].y);
    let at = |step: usize| Transform::from_translation(layout.center_of(walk[step]).extend(0.0));
    // The target never stops, and is in nobody's way.
    let round = Patrol::new((1..100).map(spot));
    world.spawn((
        Actor::new("target"),
        at(0),
        Motion::new(Vec2::ZERO, 96.0),
        round,
    ));

    let mut starts: Vec<_> = (100..walk.len() - 10)
        .filter(|&step| !walk[..step].contains(&walk[step]))
        .collect();
    starts.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(2));
    for &start in &starts[..COUNT] {
        let mut mover = world.spawn((at(start), Motion::new(Vec2::ZERO, 64.0)));
        if is_on_grid {
            mover.insert(GridWalker::default());
        } else {
            mover.insert((Collider::circle(6.0).solid(), CollisionBody::default()));
        }
        if chases {
            mover.insert(Chase::new("target", f32::MAX));
        } else {
            mover.insert(Patrol::new([spot(start + 10), spot(start)]));
        }
    }
    app
}

fn main() {
    println!("\nMean and longest ms for an update of {COUNT} movers in a maze of {SIDE}×{SIDE}\n");
    println!("| Movers | Patrollers | Chasers | Chasers cost |");
    println!("|---|---|---|---|");
    for (name, is_on_grid) in [("On the grid", true), ("Free", false)] {
        // Searches come in bursts, which a median would hide.
        let [patrol, chase] =
            tick_times(&mut [app(is_on_grid, false), app(is_on_grid, true)]).map(|times| {
                (
                    times.iter().sum::<f64>() / times.len() as f64,
                    times.into_iter().fold(0.0, f64::max),
                )
            });
        println!(
            "| {name} | {:.2}; {:.2} | {:.2}; {:.2} | {:.1}× |",
            patrol.0,
            patrol.1,
            chase.0,
            chase.1,
            chase.0 / patrol.0
        );
    }
}

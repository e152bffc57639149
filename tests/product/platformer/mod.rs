//! Running, jumping and climbing.

mod example;
mod ground;
mod jumps;
mod steering;

use bevy::prelude::*;
use glyphstage::prelude::*;

const LEGEND: &str = r#"{
    '#': (collision: Solid),
    '=': (collision: Solid, one_way: Up),
    '/': (collision: Solid, shape: Polygon(points: [(-8, -8), (8, -8), (8, 8)])),
    '\\': (collision: Solid, shape: Polygon(points: [(-8, -8), (-8, 8), (8, -8)])),
    'H': (collision: Trigger, tags: ["ladder"]),
    '^': (collision: Solid, tags: ["spring"]),
}"#;

/// A scene whose bottom row has its top at y = 0. `@` is `hero`, whose 10×14 box starts on its tile's
/// floor, and who counts jumps and landings.
fn scene(rows: &[&str], components: &str, actors: &str) -> String {
    let top = 16 * (rows.len() - 1);
    let (column, row) = (0..)
        .zip(rows)
        .find_map(|(y, row)| Some((row.find('@')?, y)))
        .unwrap();
    let (x, y) = (16 * column + 8, top - 16 * row - 9);
    let rows: Vec<_> = rows.iter().map(|row| row.replace('@', " ")).collect();
    format!(
        r##"Scene(
            camera: (follow: "hero"),
            maps: [(at: (0, {top}), legend: {LEGEND}, rows: {rows:?})],
            actors: [
                (id: "hero", at: ({x}, {y}), components: [{components}], rules: [
                    (when: Jumped, do: Add("jumps")),
                    (when: Landed, do: Add("landings")),
                    (when: Landed("#spring"), do: SetVelocity(y: 400)),
                    (when: Crushed, do: Add("crushes")),
                ]),
                {actors}
            ],
        )"##
    )
}

/// The scene, once the hero has found the ground.
fn game_with(rows: &[&str], components: &str, actors: &str) -> Harness {
    let mut game = Harness::from_scene(&scene(rows, components, actors)).unwrap();
    game.step(3);
    game
}

fn game(rows: &[&str], fields: &str) -> Harness {
    game_with(rows, &format!("Platformer({fields})"), "")
}

fn state(game: &mut Harness) -> PlatformerState {
    *game.actor("hero").get().unwrap()
}

/// The height of the hero's feet.
fn feet(game: &mut Harness) -> f32 {
    game.position("hero").y - 7.0
}

/// The highest that the hero's feet get in some ticks.
fn highest(game: &mut Harness, ticks: u32) -> f32 {
    (0..ticks)
        .map(|_| feet(game.step(1)))
        .fold(f32::MIN, f32::max)
}

#[track_caller]
fn assert_about(actual: f32, expected: f32) {
    assert!(
        (actual - expected).abs() < 0.02,
        "{actual} is not {expected}"
    );
}

//! Rules in RON.

mod arena;
mod commands;
mod conditions;
mod flow;
mod presentation;
mod shared;
mod triggers;

use glyphstage::prelude::*;

/// A body that walks one unit a tick.
const HERO: &str =
    "Character(speed: 60), Collider(shape: Circle(radius: 4), response: Solid), CollisionBody";

/// A scene in which `HERO` stands for the components of a player.
#[track_caller]
fn play(scene: &str) -> Harness {
    Harness::from_scene(&scene.replace("HERO", HERO)).unwrap()
}

fn variables<const N: usize>(game: &Harness, names: [&str; N]) -> [i64; N] {
    names.map(|name| game.variable(name))
}

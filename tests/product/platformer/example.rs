//! The platformer in `examples/`.

use bevy::prelude::*;
use glyphstage::prelude::*;

use super::state;
use crate::support::{assert_on_screen, faults, tagged};

/// Steers until `is_done`, and jumps at any beetle that is close ahead.
#[track_caller]
fn go(game: &mut Harness, way: Vec2, is_done: impl Fn(&mut Harness) -> bool) {
    game.hold("move", way);
    for _ in 0..1500 {
        if is_done(game) {
            return;
        }
        let hero = game.position("hero");
        let gaps = tagged(game, "beetle").into_iter().map(|beetle| {
            game.world()
                .get::<Transform>(beetle)
                .unwrap()
                .translation
                .truncate()
                - hero
        });
        let is_close = gaps.into_iter().any(|gap| {
            (0.0..34.0).contains(&(gap.x * way.x)) && gap.y.abs() < 30.0 && way.x != 0.0
        });
        let holds = if state(game).is_on_ground() {
            is_close
        } else {
            state(game).velocity().y > 0.0
        };
        game.hold("jump", Vec2::X * f32::from(holds)).step(1);
    }
    panic!("stuck at {}", game.position("hero"));
}

#[test]
fn it_is_won_by_way_of_the_slopes_the_ladder_and_the_lift() {
    let source =
        GameSource::open(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/platformer")).unwrap();
    let game = &mut Harness::new(&source, ()).unwrap();
    go(game, Vec2::X, |game| {
        game.position("hero").x > 466.0 && state(game).is_on_ground()
    });
    go(game, Vec2::NEG_X, |game| game.position("hero").x < 476.0);
    go(game, Vec2::Y, |game| game.position("hero").y > -105.1);
    go(game, Vec2::X, |game| {
        game.position("hero").x > 720.0 && state(game).is_on_ground()
    });
    go(game, Vec2::ZERO, |game| game.position("lift").y < -259.0);
    go(game, Vec2::X, |game| game.position("hero").x > 770.0);
    go(game, Vec2::ZERO, |game| game.position("hero").y > -105.1);
    go(game, Vec2::X, |game| game.position("hero").x > 900.0);
    assert_on_screen(game.step(30), "You made it");
    assert_eq!(faults(game.world()), [""; 0]);
}

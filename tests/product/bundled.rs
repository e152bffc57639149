//! The game in `assets/`.

use bevy::prelude::*;
use glyphstage::prelude::*;

use crate::support::faults;

/// Steers the hero from tile to tile, and stops early if the scene changes.
#[track_caller]
fn walk(game: &mut Harness, route: &[(u8, u8)]) {
    let hero = game.find("hero");
    for &(column, row) in route {
        let goal = vec2(f32::from(column) + 0.5, -f32::from(row) - 0.5) * 16.0;
        let has_arrived = (0..600).any(|_| {
            let way = goal - game.position("hero");
            game.hold("move", way.normalize_or_zero()).step(1);
            way.length() <= 2.0 || game.find("hero") != hero
        });
        assert!(has_arrived, "{column}, {row}: {:#?}", game.screen());
    }
}

#[test]
fn it_can_be_played_to_its_end() {
    let source = GameSource::open(concat!(env!("CARGO_MANIFEST_DIR"), "/assets")).unwrap();
    let mut game = Harness::new(&source, ()).unwrap();
    let crate_start = game.position("crate");
    walk(&mut game, &[(22, 9)]);
    assert!(game.position("crate").x > crate_start.x + 32.0);
    assert!(game.screen()[0].starts_with(" Garden  $ 3 "));

    walk(&mut game, &[(22, 10), (46, 10), (46, 30), (58, 30)]);
    game.release("move").step(30);
    assert!(game.screen()[0].starts_with(" Cellar  $ 3 "));

    walk(
        &mut game,
        &[(2, 4), (9, 4), (9, 2), (15, 2), (15, 4), (19, 4)],
    );
    walk(
        &mut game,
        &[(19, 2), (25, 2), (25, 5), (22, 5), (22, 9), (25, 10)],
    );
    game.release("move").step(30);
    assert_eq!(
        game.screen()[11].trim(),
        "You are out, with 5 of the 20 coins."
    );
    assert_eq!(faults(game.world()), [""; 0]);
}

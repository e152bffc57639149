//! Each template under random input, with saves, loads and undos at random.

use glyphstage::core::snapshot;
use glyphstage::prelude::*;
use rand::RngExt;

use crate::support::{fixture, load_into, restless, seeded};

/// `GLYPHSTAGE_SOAK` makes it longer.
fn rounds() -> u64 {
    std::env::var("GLYPHSTAGE_SOAK").map_or(40, |rounds| rounds.parse().unwrap())
}

fn soak(template: &str, scenes: &[&str]) {
    let source = GameSource::open(fixture("../../src/cli/templates").join(template)).unwrap();
    let (mut game, mut random) = (Harness::new(&source, ()).unwrap(), seeded(7));
    let mut kept = None;
    for round in 0..rounds() {
        game.play(&restless(round, 12)).unwrap();
        game.cells();
        match random.random_range(0..8) {
            0 => game
                .world_mut()
                .resource_mut::<Saves>()
                .save(SaveSlot::Quick),
            1 => game
                .world_mut()
                .resource_mut::<Saves>()
                .load(SaveSlot::Quick),
            2 => kept = Some((Checkpoint::take(game.world_mut()), game.hash())),
            3 => {
                if let Some((checkpoint, hash)) = &kept {
                    checkpoint.restore(game.world_mut());
                    assert_eq!(game.hash(), *hash, "round {round}");
                }
            }
            4 => {
                let variables = game.world().resource::<Variables>().clone();
                let mut loaded = load_into(&mut game, &source);
                let is_in_profile = |name| {
                    game.world()
                        .resource::<glyphstage::core::Profile>()
                        .contains(name)
                };
                for (name, value) in variables.values().filter(|&(name, _)| !is_in_profile(name)) {
                    assert_eq!(loaded.value(name), value, "{name} in round {round}");
                }
                let counts = [&mut game, &mut loaded]
                    .map(|it| snapshot(it.world_mut()).unwrap().entities.len());
                assert!(
                    counts[1] > 0 && counts[1] <= counts[0],
                    "{counts:?} in round {round}"
                );
                loaded.play(&restless(round, 4)).unwrap();
            }
            5 => {
                let scene = scenes[random.random_range(0..scenes.len())];
                game.world_mut().resource_mut::<Scenes>().go_to(scene);
            }
            _ => {}
        }
    }
    assert_eq!(crate::support::faults(game.world()), [""; 0]);
}

#[test]
fn adventure() {
    soak("adventure", &["hall", "vault"]);
}

#[test]
fn rpg() {
    soak("rpg", &["town", "cave"]);
}

#[test]
fn platformer() {
    soak("platformer", &["level1", "level2", "level3"]);
}

#[test]
fn roguelike() {
    soak("roguelike", &["floor"]);
}

#[test]
fn puzzle() {
    soak("puzzle", &["level1", "level5", "level10"]);
}

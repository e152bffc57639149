//! A million ticks of the bundled game under seeded random input, and the heap as they go.

use std::alloc::System;
use std::error::Error;

use bevy::prelude::*;
use glyphstage::core::Faults;
use glyphstage::prelude::*;
use glyphstage::scene::Game;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const ROUNDS: u64 = 10;
const TICKS_IN_A_ROUND: u64 = 100_000;
/// Chance alone would seldom leave the first scenes, so the game is also sent to each in turn.
const TICKS_IN_A_VISIT: u64 = 4_000;

fn heap_in_mib() -> f64 {
    let stats = ALLOCATOR.stats();
    (stats.bytes_allocated - stats.bytes_deallocated) as f64 / f64::from(1 << 20)
}

fn fidget(game: &mut Harness, actions: &[String], random: &mut Xoshiro256PlusPlus) {
    if random.random_ratio(1, 4)
        && let Some(action) = actions.choose(random)
    {
        let way = ivec2(random.random_range(-1..=1), random.random_range(-1..=1));
        // A menu that opened as often as the rest would keep the world paused.
        if action != "cancel" || random.random_ratio(1, 8) {
            game.hold(action, way.as_vec2());
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let source = GameSource::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../assets"))?;
    let mut game = Harness::new(&source, ())?;
    let world = game.world();
    let actions: Vec<_> = world
        .resource::<Actions>()
        .defined()
        .map(|it| it.0.to_owned())
        .collect();
    let scenes: Vec<_> = world
        .resource::<Game>()
        .scene_ids()
        .map(String::from)
        .collect();
    let (mut visits, mut random) = (scenes.iter().cycle(), Xoshiro256PlusPlus::seed_from_u64(1));

    println!("\n| Ticks | Heap, MiB: least | most | Entities at most | Ticks not paused |");
    for round in 1..=ROUNDS {
        let (mut least, mut most, mut entities, mut unpaused) = (f64::MAX, 0.0_f64, 0, 0);
        for tick in 1..=TICKS_IN_A_ROUND {
            fidget(&mut game, &actions, &mut random);
            game.step(1);
            unpaused += u32::from(!game.world().resource::<Clock>().is_paused());
            if tick % 10 == 0 {
                game.cells();
                (least, most) = (least.min(heap_in_mib()), most.max(heap_in_mib()));
                entities = entities.max(game.world().entities().count_spawned());
            }
            if tick % TICKS_IN_A_VISIT == 0
                && let Some(scene) = visits.next()
            {
                game.world_mut()
                    .resource_mut::<Scenes>()
                    .go_to(scene.as_str());
            }
        }
        let ticks = round * TICKS_IN_A_ROUND;
        println!("| {ticks} | {least:.2} | {most:.2} | {entities} | {unpaused} |");
    }
    for fault in game.world().resource::<Faults>().all() {
        println!("Fault: {fault}");
    }
    Ok(())
}

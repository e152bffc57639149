//! What recording costs in time and space, and how fast a recording verifies.

use std::error::Error;
use std::path::Path;

use bevy::prelude::*;
use glyphstage::prelude::*;
use glyphstage::replay::{Recorder, Recording};
use glyphstage_benches::actors::crowd_of_actors;
use glyphstage_benches::{WARM_UP, median, time};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const TEN_MINUTES: u64 = 10 * 60 * 60;

/// The two games take turns, a second each, so that a flush is in every sample.
fn overhead(file: &Path) -> Result<(), Box<dyn Error>> {
    let mut games = [crowd_of_actors(1_000, ())?, crowd_of_actors(1_000, ())?];
    Recorder::start(games[1].world_mut(), file)?;
    let mut samples = [Vec::new(), Vec::new()];
    for game in &mut games {
        game.step(WARM_UP as u64);
    }
    for _ in 0..100 {
        for (game, samples) in games.iter_mut().zip(&mut samples) {
            samples.push(time(|| _ = game.step(60)) / 60.0);
        }
    }
    let [plain, recorded] = samples.map(median);
    let added = 100.0 * (recorded / plain - 1.0);
    println!(
        "A tick of 1,000 colliding actors: {plain:.4} ms, and {recorded:.4} ms recorded (+{added:.1}%)"
    );
    Ok(())
}

/// A restless player, who changes direction about five times a second.
fn ten_minutes(file: &Path) -> Result<(), Box<dyn Error>> {
    let source = GameSource::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../assets"))?;
    let mut game = Harness::new(&source.clone().starting_at("wilds"), ())?;
    Recorder::start(game.world_mut(), file)?;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..TEN_MINUTES {
        if random.random_ratio(1, 12) {
            let way = ivec2(random.random_range(-1..=1), random.random_range(-1..=1));
            game.hold("move", way.as_vec2());
        }
        game.step(1);
    }
    Recorder::finish(game.world_mut())?;
    println!(
        "Ten minutes of the bundled game: {} KB",
        file.metadata()?.len() / 1000
    );

    let verify = || -> Result<u64, Box<dyn Error>> {
        let recording = Recording::open(file)?;
        Ok(Harness::new(&recording.prepare(source), ())?.verify(recording)?)
    };
    let mut outcome = Ok(0);
    let milliseconds = time(|| outcome = verify());
    let speed = outcome? as f64 / 60.0 / (milliseconds / 1e3);
    println!("Verified in {milliseconds:.0} ms: {speed:.0}× real time");
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    println!();
    overhead(&folder.path().join("crowd.replay"))?;
    ten_minutes(&folder.path().join("bundled.replay"))
}

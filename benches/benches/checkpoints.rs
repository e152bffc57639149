//! What a checkpoint costs beside a snapshot of bevy_ggrs, and what going back and seeking cost in ticks.

use std::error::Error;
use std::path::Path;

use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;
use bevy_ggrs::prelude::*;
use bevy_ggrs::{ConfirmedFrameCount, LoadWorld, RollbackFrameCount, SaveWorld, SnapshotPlugin};
use glyphstage::prelude::*;
use glyphstage::replay::{Playback, Recorder, Recording};
use glyphstage_benches::actors::crowd_of_actors;
use glyphstage_benches::workload::Mover;
use glyphstage_benches::{WARM_UP, median, time};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const ROUNDS: i32 = 100;
const BACK: u64 = 8;
const TEN_MINUTES: u64 = 10 * 60 * 60;

/// The components that the kit's checkpoint has of these actors.
fn peer(app: &mut App) {
    app.add_plugins(SnapshotPlugin)
        .register_required_components::<Mover, Rollback>()
        .rollback_immutable_component_with_clone::<Actor>()
        .rollback_component_with_copy::<SpawnKey>()
        .rollback_component_with_copy::<Transform>()
        .rollback_component_with_copy::<Mover>()
        .rollback_component_with_copy::<Motion>()
        .rollback_component_with_copy::<Collider>()
        .rollback_component_with_copy::<CollisionBody>();
    for label in [SaveWorld.intern(), LoadWorld.intern()] {
        app.edit_schedule(label, |schedule| {
            schedule.set_executor(SingleThreadedExecutor::new());
        });
    }
}

/// In each round both games take a copy, play eight ticks, go back, and play them again.
fn beside_ggrs(count: usize) -> Result<(), Box<dyn Error>> {
    let (mut ours, mut theirs) = (crowd_of_actors(count, ())?, crowd_of_actors(count, peer)?);
    ours.step(WARM_UP as u64);
    theirs.step(WARM_UP as u64);
    let mut samples = [(); 6].map(|()| Vec::new());
    let mut checkpoint = Checkpoint::take(ours.world_mut());
    for round in 0..ROUNDS {
        let take = time(|| checkpoint = Checkpoint::take(ours.world_mut()));
        let tick = time(|| _ = ours.step(BACK)) / BACK as f64;
        let expected = ours.hash();
        let restore = time(|| checkpoint.restore(ours.world_mut()));
        let again = time(|| _ = ours.step(BACK));
        assert_eq!(ours.hash(), expected);

        theirs
            .world_mut()
            .insert_resource(RollbackFrameCount(round));
        theirs
            .world_mut()
            .insert_resource(ConfirmedFrameCount(round));
        let save = time(|| theirs.world_mut().run_schedule(SaveWorld));
        theirs.step(BACK);
        let load = time(|| theirs.world_mut().run_schedule(LoadWorld));
        theirs.step(BACK);
        for (samples, sample) in
            samples
                .iter_mut()
                .zip([take, restore, save, load, tick, (restore + again) / tick])
        {
            samples.push(sample);
        }
    }
    let [take, restore, save, load, tick, back] = samples.map(median);
    println!(
        "{count} actors, {tick:.3} ms a tick: take {take:.3} ms and restore {restore:.3} ms, against {save:.3} and {load:.3} for bevy_ggrs ({:.1}× as fast)",
        (save + load) / (take + restore)
    );
    println!("  going back {BACK} ticks and playing them again costs {back:.1} ticks");
    Ok(())
}

/// The bundled game from its title to its ending, and then again from a new game, for ten minutes.
fn seeking(file: &Path) -> Result<(), Box<dyn Error>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let source = GameSource::open(root.join("assets"))?;
    let script = std::fs::read_to_string(root.join("assets/tests/story.input"))?;
    let mut game = Harness::new(&source, ())?;
    Recorder::start(game.world_mut(), file)?;
    game.play(&script)?
        .world_mut()
        .resource_mut::<Scenes>()
        .go_to("title");
    // The title now offers to continue, above the new game.
    game.play("wait 30\nkey Down")?;
    Recorder::finish(game.play(&script)?.world_mut())?;

    let mut game = Harness::new(&source, ())?;
    Playback::start(game.world_mut(), Recording::open(file)?)?;
    game.world_mut().resource_mut::<Playback>().allow_seeking();
    let tick =
        time(|| Playback::seek(game.world_mut(), TEN_MINUTES, u64::MAX)) / TEN_MINUTES as f64;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut seek = |_| {
        let goal = random.random_range(1..=TEN_MINUTES);
        time(|| Playback::seek(game.world_mut(), goal, u64::MAX)) / tick
    };
    let costs: Vec<_> = (0..500).map(&mut seek).collect();
    let worst = costs.iter().copied().fold(0.0, f64::max);
    assert_eq!(game.world().resource::<Playback>().divergence(), None);
    println!(
        "A seek in ten minutes, at {tick:.3} ms a tick: {:.0} ticks, and {worst:.0} at worst",
        median(costs)
    );
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    println!();
    beside_ggrs(1_000)?;
    beside_ggrs(10_000)?;
    seeking(&tempfile::tempdir()?.path().join("bundled.replay"))
}

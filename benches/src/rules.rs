//! A game whose rules are timed.

use std::time::Instant;

use bevy::prelude::*;
use glyphstage::prelude::*;
use glyphstage::scene::Report;
use glyphstage::story::RuleSystems;
use glyphstage::tween::PresentationTweenSystems;
use glyphstage::ui::UiSystems;

#[derive(Resource)]
struct Stopwatch {
    start: Instant,
    milliseconds: f64,
}

/// Starts a game of these files, in which [`rule_time`] can be read.
pub fn timed_game(files: Vec<(&'static str, Vec<u8>)>) -> Result<Harness, Report> {
    let start = |mut watch: ResMut<Stopwatch>| watch.start = Instant::now();
    let stop = |mut watch: ResMut<Stopwatch>| {
        watch.milliseconds = watch.start.elapsed().as_secs_f64() * 1e3
    };
    Harness::new(
        &GameFiles::from_memory(files).into(),
        move |app: &mut App| {
            let watch = Stopwatch {
                start: Instant::now(),
                milliseconds: 0.0,
            };
            let start = start.after(PresentationTweenSystems).before(RuleSystems);
            let stop = stop.after(RuleSystems).before(UiSystems::Settle);
            app.insert_resource(watch)
                .add_systems(Simulation, (start, stop));
        },
    )
}

/// The milliseconds that the latest tick spent on rules: finding those that were due, and running them.
pub fn rule_time(game: &Harness) -> f64 {
    game.world().resource::<Stopwatch>().milliseconds
}

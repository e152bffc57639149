//! Measures the parts of a tick, while the inspector is there to show them.

use bevy::ecs::schedule::InternedSystemSet;
use bevy::platform::time::Instant;
use bevy::prelude::*;
use glyphstage_core::{Phase, Simulation, StateApp, StateClass};
use glyphstage_story::RuleSystems;
use glyphstage_tween::PresentationTweenSystems;
use glyphstage_ui::UiSystems;

use crate::pages::Row;

const COUNT: usize = 13;
/// The share of the mean that the latest tick makes up.
const WEIGHT: f64 = 1.0 / 30.0;

fn parts() -> [(&'static str, InternedSystemSet); COUNT] {
    [
        ("First", Phase::First.intern()),
        ("Input", Phase::Input.intern()),
        ("Update", Phase::Update.intern()),
        ("Integrate", Phase::Integrate.intern()),
        ("LateUpdate", Phase::LateUpdate.intern()),
        ("Contacts", Phase::Contacts.intern()),
        ("Tweens", Phase::Tweens.intern()),
        ("Timers", Phase::Timers.intern()),
        ("Settled", Phase::Settled.intern()),
        ("Tweens of the UI", PresentationTweenSystems.intern()),
        ("Rules", RuleSystems.intern()),
        ("The UI", UiSystems::Settle.intern()),
        ("Last", Phase::Last.intern()),
    ]
}

#[derive(Resource, Default)]
pub(crate) struct Timing {
    part_began: Option<Instant>,
    /// In seconds.
    means: [Option<f64>; COUNT],
}

pub(crate) fn plugin(app: &mut App) {
    app.register_unkept::<Timing>(StateClass::Local);
    let sets = parts().map(|(_, set)| set);
    for next in 0..=COUNT {
        let ended = next.checked_sub(1);
        let mark = move |mut timing: ResMut<Timing>| {
            let now = Instant::now();
            if let Some((index, began)) = ended.zip(timing.part_began.replace(now)) {
                let taken = (now - began).as_secs_f64();
                let mean = timing.means[index].get_or_insert(taken);
                *mean += (taken - *mean) * WEIGHT;
            }
        };
        // The marks must not move the points at which the game's commands are applied.
        let mut mark = mark.run_if(resource_exists::<Timing>).ambiguous_with_all();
        if let Some(ended) = ended {
            mark = mark.after_ignore_deferred(sets[ended]);
        }
        if let Some(&next) = sets.get(next) {
            mark = mark.before_ignore_deferred(next);
        }
        app.add_systems(Simulation, mark);
    }
}

pub(crate) fn rows(world: &World) -> Vec<Row> {
    let means = world
        .get_resource::<Timing>()
        .map_or([None; COUNT], |timing| timing.means);
    let total: f64 = means.iter().flatten().sum();
    let row = |name: &str, seconds: f64| {
        let bar = "█".repeat((seconds / total * 20.0).round() as usize);
        let milliseconds = seconds * 1e3;
        Row::new(format!("{name:16} {milliseconds:7.3} ms {bar}"), "")
    };
    let measured = parts().into_iter().zip(means);
    let rows = measured.filter_map(|((name, _), mean)| Some(row(name, mean?)));
    (total > 0.0)
        .then(|| row("A whole tick", total))
        .into_iter()
        .chain(rows)
        .collect()
}

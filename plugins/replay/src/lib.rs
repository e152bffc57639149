//! Records a game's input, plays it back tick for tick, and checks that the same game results.
//!
//! [`Recorder`] writes a file, [`Recording`] reads one and [`Playback`] plays it. A [`Script`] is
//! input that a person writes by hand.

mod format;
mod playback;
mod recorder;
mod script;

use bevy::app::MainScheduleOrder;
use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;
use glyphstage_core::{AfterTick, BeforeTick, RequirePlugin};
use glyphstage_input::ActionSystems;
use glyphstage_save::{SavePlugin, SaveSystems};

pub use format::{Ending, Recording, ReplayError, SIMULATION_VERSION};
pub use playback::Playback;
pub use recorder::Recorder;
pub use script::Script;

/// Bevy asks to exit as late as `Last`, when a window closes.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct AfterLast;

/// Runs whichever [`Recorder`], [`Playback`] and [`Script`] the world has.
#[derive(Default)]
pub struct ReplayPlugin;

impl Plugin for ReplayPlugin {
    fn build(&self, app: &mut App) {
        let recording = resource_exists::<Recorder>;
        let playing = resource_exists::<Playback>;
        app.require_plugin::<SavePlugin>()
            .add_systems(
                BeforeTick,
                (
                    (
                        playback::impose_saves.run_if(playing),
                        recorder::note_saves.run_if(recording),
                    )
                        .chain()
                        .after(SaveSystems::Serve)
                        .before(SaveSystems::Deliver),
                    script::feed_input
                        .after(SaveSystems::Deliver)
                        .before(ActionSystems::Sample),
                    (
                        playback::impose_tick.run_if(playing),
                        recorder::note_input.run_if(recording),
                    )
                        .chain()
                        .after(ActionSystems::Sample),
                ),
            )
            .add_systems(
                AfterTick,
                (
                    playback::check_tick.run_if(playing),
                    recorder::record_tick.run_if(recording),
                )
                    .chain()
                    .before(SaveSystems::Serve),
            )
            .edit_schedule(AfterLast, |schedule| {
                schedule
                    .set_executor(SingleThreadedExecutor::new())
                    .add_systems(recorder::finish_on_exit.run_if(on_message::<AppExit>));
            });
        app.world_mut()
            .resource_mut::<MainScheduleOrder>()
            .insert_after(Last, AfterLast);
    }
}

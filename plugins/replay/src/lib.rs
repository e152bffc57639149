//! Records a game's input, plays it back tick for tick, and checks that the same game results.
//!
//! [`Recorder`] writes a file, [`Recording`] reads one and [`Playback`] plays it. A [`Script`] is
//! input that a person writes by hand. [`Rewind`] goes back through a game that is being played.

mod audit;
mod controls;
mod error;
mod format;
mod format_1;
mod playback;
mod recorder;
mod recording;
mod rewind;
mod script;
mod sync_test;
mod tape;

use bevy::app::MainScheduleOrder;
use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;
use glyphstage_cells::{Compose, ComposeSystems};
use glyphstage_core::{AfterTick, BeforeTick, RequirePlugin, StateApp, StateClass};
use glyphstage_input::ActionSystems;
use glyphstage_save::{SavePlugin, SaveSystems};

pub use audit::ReplayAudit;
pub use controls::PlaybackControls;
pub use error::ReplayError;
pub use format::SIMULATION_VERSION;
pub use playback::Playback;
pub use recorder::Recorder;
pub use recording::{Ending, Recording};
pub use rewind::Rewind;
pub use script::{Script, ScriptFailure, ScriptStart};
pub use sync_test::sync_test;
pub use tape::{CrashRecording, FinishedRecording};

/// Bevy asks to exit as late as `Last`, when a window closes.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct AfterLast;

/// Runs whichever [`Recorder`], [`Playback`] and [`Script`] the world has.
#[derive(Default)]
pub struct ReplayPlugin;

impl Plugin for ReplayPlugin {
    fn build(&self, app: &mut App) {
        if app.is_repeat::<Self>() {
            return;
        }
        let recording = || resource_exists::<Recorder>.and_then(not(rewind::is_playing_again));
        let rewinding = resource_exists::<Rewind>;
        let playing = resource_exists::<Playback>;
        let has_controls = resource_exists::<PlaybackControls>;
        app.require_plugin::<SavePlugin>()
            .add_plugins(audit::plugin)
            .add_systems(
                BeforeTick,
                (
                    (
                        (
                            playback::keep_keyframe,
                            playback::impose_states,
                            playback::impose_events,
                        )
                            .chain()
                            .run_if(playing),
                        rewind::begin_tick.run_if(rewinding),
                        recorder::note_host.run_if(recording()),
                    )
                        .chain()
                        .after(SaveSystems::Prepare)
                        .before(SaveSystems::Serve),
                    (
                        rewind::pass_deliveries.run_if(rewinding),
                        recorder::note_saves.run_if(recording()),
                    )
                        .chain()
                        .after(SaveSystems::Serve)
                        .before(SaveSystems::Deliver),
                    script::feed_input
                        .after(SaveSystems::Deliver)
                        .before(ActionSystems::Sample),
                    (
                        playback::impose_input.run_if(playing),
                        rewind::pass_input.run_if(rewinding),
                        recorder::note_input.run_if(recording()),
                    )
                        .chain()
                        .after(ActionSystems::Sample)
                        .before(SaveSystems::Remember),
                ),
            )
            .add_systems(
                AfterTick,
                (
                    playback::check_tick.run_if(playing),
                    recorder::record_tick.run_if(recording()),
                    rewind::end_tick.run_if(rewinding),
                )
                    .chain()
                    .before(SaveSystems::Serve),
            )
            .add_systems(
                RunFixedMainLoop,
                controls::steer
                    .run_if(playing)
                    .run_if(has_controls)
                    .in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
            )
            .add_systems(
                Compose,
                controls::draw_bar
                    .run_if(playing)
                    .run_if(has_controls)
                    .after(ComposeSystems::Interface),
            )
            .register_unkept::<Playback>(StateClass::Local)
            .register_unkept::<Recorder>(StateClass::Local)
            .register_unkept::<Rewind>(StateClass::Local)
            .register_unkept::<Script>(StateClass::Local)
            .edit_schedule(AfterLast, |schedule| {
                schedule
                    .set_executor(SingleThreadedExecutor::new())
                    .add_systems(recorder::finish_on_exit.run_if(on_message::<AppExit>));
            });
        app.world_mut()
            .resource_mut::<MainScheduleOrder>()
            .insert_after(Last, AfterLast);
    }

    fn is_unique(&self) -> bool {
        false
    }
}

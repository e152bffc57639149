//! The app that every renderer starts from, so that they all run the same game.

use std::time::Duration;

use bevy::app::{ScheduleRunnerPlugin, TaskPoolPlugin};
use bevy::diagnostic::FrameCountPlugin;
use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::input::InputPlugin;
use bevy::prelude::*;
use bevy::time::TimePlugin;

use crate::GlyphstagePlugins;
use crate::core::RendererApp;
use crate::save::Unattended;

const TICKS_PER_SECOND: f64 = 60.0;

pub(crate) fn base_app() -> App {
    let mut app = App::new();
    app.add_plugins((
        TaskPoolPlugin::default(),
        FrameCountPlugin,
        TimePlugin,
        InputPlugin,
    ))
    .insert_resource(Time::<Fixed>::from_hz(TICKS_PER_SECOND))
    .add_plugins(GlyphstagePlugins)
    .register_renderer("headless", |app| {
        let frame = Duration::from_secs_f64(TICKS_PER_SECOND.recip());
        app.add_plugins(ScheduleRunnerPlugin::run_loop(frame))
            .insert_resource(Unattended);
        Ok(())
    });
    app
}

/// With no GPU to feed, handing Bevy's few small systems to other threads costs more than it saves.
pub(crate) fn keep_to_one_thread(app: &mut App) {
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
}

//! The window's part of the latency trace.

use std::time::Instant;

use bevy::input::keyboard::KeyboardInput;
use bevy::input::mouse::MouseButtonInput;
use bevy::prelude::*;
use bevy::render::{MainWorld, Render, RenderApp, RenderSystems};
use glyphstage_core::{Trace, TracedFrame};

use crate::text::FillGrids;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<InFlight>()
        .add_systems(PreUpdate, record_input)
        .add_systems(PostUpdate, record_composed.after(FillGrids));
    if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
        render_app
            .init_resource::<InFlight>()
            .add_systems(ExtractSchedule, extract_frames)
            .add_systems(Render, record_presented.in_set(RenderSystems::Cleanup));
    }
}

/// The traced frames that have been composed, and not yet presented.
#[derive(Resource, Default)]
struct InFlight(Vec<TracedFrame>);

fn record_input(
    mut keys: MessageReader<KeyboardInput>,
    mut buttons: MessageReader<MouseButtonInput>,
    mut trace: ResMut<Trace>,
) {
    for kind in keys
        .read()
        .map(|_| "key")
        .chain(buttons.read().map(|_| "mouse"))
    {
        trace.read(kind, Instant::now());
    }
}

fn record_composed(mut trace: ResMut<Trace>, mut in_flight: ResMut<InFlight>) {
    in_flight.0.extend(trace.composed());
}

fn extract_frames(mut main: ResMut<MainWorld>, mut in_flight: ResMut<InFlight>) {
    in_flight.0.append(&mut main.resource_mut::<InFlight>().0);
}

fn record_presented(mut in_flight: ResMut<InFlight>) {
    in_flight.0.drain(..).for_each(TracedFrame::written);
}

//! A camera for looking round a scene.

use bevy::prelude::*;
use glyphstage_camera::StageCamera;
use glyphstage_core::{Phase, Simulation, View};
use glyphstage_input::Actions;

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Simulation, fly.in_set(Phase::LateUpdate));
}

/// Pans by `move` within this area, zooms in by `confirm` and out by `cancel`.
#[derive(Component, Clone, Copy)]
pub(crate) struct FreeCamera(pub(crate) Rect);

fn fly(
    (time, actions, view): (Res<Time>, Res<Actions>, Res<View>),
    mut cameras: Query<(&FreeCamera, &mut StageCamera, &mut Transform)>,
) {
    for (FreeCamera(area), mut camera, mut transform) in &mut cameras {
        let speed = view.extent().min_element();
        let step = actions.axis_pair("move") * speed * time.delta_secs();
        let at = (transform.translation.xy() + step).clamp(area.min, area.max);
        transform.translation = at.extend(transform.translation.z);
        for (action, factor) in [("confirm", 2.0), ("cancel", 0.5)] {
            if actions.just_pressed(action) {
                camera.zoom = (camera.zoom * factor).clamp(0.25, 8.0);
            }
        }
    }
}

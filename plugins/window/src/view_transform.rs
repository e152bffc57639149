//! Maps the world to the window.

use bevy::camera::{CameraOutputMode, ScalingMode, Viewport};
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy::window::PrimaryWindow;
use glyphstage_cells::CellColor;
use glyphstage_core::{Clock, Stage, View};
use glyphstage_raster::PixelSnap;
use glyphstage_visual::{DrawList, DrawnMap};

use crate::fit::GridFit;

/// How this frame maps the world to the window.
#[derive(Resource, Default)]
pub(crate) struct ViewTransform {
    pub(crate) fit: GridFit,
    /// The view, interpolated between the last two ticks.
    pub(crate) view: View,
    pub(crate) snap: PixelSnap,
    /// How far the frame is between the last two ticks.
    pub(crate) fraction: f32,
}

impl ViewTransform {
    /// Where a map is in this frame, snapped.
    pub(crate) fn position_of(&self, map: &DrawnMap) -> Vec3 {
        self.snap
            .to_world(map.pose.at(self.fraction).translation)
            .extend(map.depth)
    }

    /// The part of the world that lies under the whole grid.
    pub(crate) fn area(&self) -> Rect {
        let size = self.view.screen_size() / self.view.scale();
        Rect::from_corners(self.snap.origin, self.snap.origin + size * vec2(1.0, -1.0))
    }
}

#[derive(Component)]
pub(crate) struct WindowCamera;

pub(crate) fn spawn_camera(mut commands: Commands) {
    let [red, green, blue] = CellColor::DEFAULT_BACKGROUND;
    let clear_color = Color::srgb_u8(red, green, blue).into();
    let camera = Camera {
        clear_color,
        // This clear colour fills the window outside the grid's viewport.
        output_mode: CameraOutputMode::Write {
            blend_state: None,
            clear_color,
        },
        ..default()
    };
    commands.spawn((WindowCamera, Camera2d, camera, Msaa::Off, Tonemapping::None));
}

/// Computes this frame's transform, and points the camera accordingly.
pub(crate) fn update(
    window: Single<&Window, With<PrimaryWindow>>,
    camera: Single<(&mut Camera, &mut Projection, &mut Transform), With<WindowCamera>>,
    stage: Res<Stage>,
    list: Res<DrawList>,
    (clock, fixed): (Res<Clock>, Res<Time<Fixed>>),
    mut view_transform: ResMut<ViewTransform>,
) {
    let (mut camera, mut projection, mut transform) = camera.into_inner();
    let fraction = DrawList::fraction(&clock, &fixed);
    let view = list.view(fraction);
    let fit = GridFit::new(&view, window.physical_size(), stage.whole_scale);
    camera.is_active = fit.is_some();
    let Some(fit) = fit else {
        return;
    };
    *view_transform = ViewTransform {
        fit,
        view,
        snap: PixelSnap::new(&view, stage.pixel_snap.then_some(fit.scale)),
        fraction,
    };
    camera.viewport = Some(Viewport {
        physical_position: fit.corner.as_uvec2(),
        physical_size: fit.size.as_uvec2(),
        ..default()
    });
    let (width, height) = (view.screen_size() / view.scale()).into();
    *projection = Projection::Orthographic(OrthographicProjection {
        scaling_mode: ScalingMode::Fixed { width, height },
        viewport_origin: Vec2::Y,
        ..OrthographicProjection::default_2d()
    });
    transform.translation = view_transform.snap.origin.extend(0.0);
}

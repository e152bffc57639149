//! Maps the world to the window.

use bevy::camera::{CameraOutputMode, ScalingMode, Viewport};
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy::window::PrimaryWindow;
use glyphstage_cells::CellColor;
use glyphstage_core::{ScreenPoint, Stage, View};

use crate::fit::GridFit;
use crate::interpolation::{Overstep, PoseHistory};

/// How this frame maps the world to the window.
#[derive(Resource, Default)]
pub(crate) struct ViewTransform {
    pub(crate) fit: GridFit,
    /// The view, interpolated between the last two ticks.
    pub(crate) view: View,
    /// The world point at the grid's top left, snapped to a physical pixel.
    pub(crate) origin: Vec2,
    /// The same point before snapping.
    exact_origin: Vec2,
    /// Physical pixels per world unit, or `None` if pixel snapping is off.
    snapping: Option<f32>,
}

impl ViewTransform {
    fn new(view: View, fit: GridFit, is_snapping: bool) -> Self {
        let exact_origin = *view.screen_to_world(ScreenPoint(Vec2::ZERO));
        let mut view_transform = Self {
            fit,
            view,
            origin: exact_origin,
            exact_origin,
            snapping: is_snapping.then_some(fit.scale * view.scale()),
        };
        view_transform.origin = view_transform.snap(exact_origin);
        view_transform
    }

    /// Snaps a point to a physical pixel of the world, so that a still sprite does not shift
    /// against the map.
    #[inline]
    pub(crate) fn snap(&self, point: Vec2) -> Vec2 {
        // Positions half-way between pixels are common, and rounding noise must not decide them.
        const TIE_BREAK: f32 = 0.5 + 1.0 / 31.0;
        self.snapping.map_or(point, |pixels| {
            // `Vec2::floor` is two calls into libm, and this is one vector operation.
            let whole = Vec3A::from((point * pixels + TIE_BREAK, 0.0)).floor();
            whole.truncate() / pixels
        })
    }

    /// Snaps a point relative to the view, so that a sprite which moves with the camera does not
    /// jitter on the screen.
    #[inline]
    pub(crate) fn snap_to_view(&self, point: Vec2) -> Vec2 {
        self.origin + self.snap(point - self.exact_origin)
    }

    /// The part of the world that lies under the whole grid.
    pub(crate) fn area(&self) -> Rect {
        let size = self.view.screen_size() / self.view.scale();
        Rect::from_corners(self.origin, self.origin + size * vec2(1.0, -1.0))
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
    poses: Res<PoseHistory>,
    overstep: Overstep,
    mut view_transform: ResMut<ViewTransform>,
) {
    let (mut camera, mut projection, mut transform) = camera.into_inner();
    let view = poses.view(overstep.fraction());
    let fit = GridFit::new(&view, window.physical_size(), stage.whole_scale);
    camera.is_active = fit.is_some();
    let Some(fit) = fit else {
        return;
    };
    *view_transform = ViewTransform::new(view, fit, stage.pixel_snap);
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
    transform.translation = view_transform.origin.extend(0.0);
}

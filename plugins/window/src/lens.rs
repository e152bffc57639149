//! Maps the world to the window.

use bevy::camera::{CameraOutputMode, ScalingMode, Viewport};
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy::window::PrimaryWindow;
use glyphstage_cells::CellColor;
use glyphstage_core::{ScreenPoint, Stage, View};

use crate::fit::Fit;
use crate::poses::{Moment, Poses};

/// How this frame maps the world to the window.
#[derive(Resource, Default)]
pub(crate) struct Lens {
    pub(crate) fit: Fit,
    /// The view at this moment, between two ticks.
    pub(crate) view: View,
    /// The world point at the grid's top left, and where it was before it was snapped.
    pub(crate) origin: Vec2,
    exact_origin: Vec2,
    /// Physical pixels per world unit, if things snap to them.
    snapping: Option<f32>,
}

impl Lens {
    fn new(view: View, fit: Fit, is_snapping: bool) -> Self {
        let exact_origin = *view.screen_to_world(ScreenPoint(Vec2::ZERO));
        let mut lens = Self {
            fit,
            view,
            origin: exact_origin,
            exact_origin,
            snapping: is_snapping.then_some(fit.scale * view.scale()),
        };
        lens.origin = lens.snap(exact_origin);
        lens
    }

    /// Snaps a point to a physical pixel, so that it keeps its place on the ground.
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

    /// Snaps a point so that it keeps its place on the screen, if it moves with the view.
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
pub(crate) struct StageView;

pub(crate) fn spawn_camera(mut commands: Commands) {
    let [red, green, blue] = CellColor::DEFAULT_BACKGROUND;
    let clear_color = Color::srgb_u8(red, green, blue).into();
    let camera = Camera {
        clear_color,
        // This one fills the window outside the grid.
        output_mode: CameraOutputMode::Write {
            blend_state: None,
            clear_color,
        },
        ..default()
    };
    commands.spawn((StageView, Camera2d, camera, Msaa::Off, Tonemapping::None));
}

pub(crate) fn aim(
    window: Single<&Window, With<PrimaryWindow>>,
    camera: Single<(&mut Camera, &mut Projection, &mut Transform), With<StageView>>,
    (stage, poses, moment): (Res<Stage>, Res<Poses>, Moment),
    mut lens: ResMut<Lens>,
) {
    let (mut camera, mut projection, mut transform) = camera.into_inner();
    let view = poses.view(moment.fraction());
    let fit = Fit::new(&view, window.physical_size(), stage.whole_scale);
    camera.is_active = fit.is_some();
    let Some(fit) = fit else {
        return;
    };
    *lens = Lens::new(view, fit, stage.pixel_snap);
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
    transform.translation = lens.origin.extend(0.0);
}

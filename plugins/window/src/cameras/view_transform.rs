//! Maps the world to each camera's viewport.

use bevy::camera::{RenderTarget, ScalingMode, Viewport};
use bevy::prelude::*;
use bevy::window::PrimaryWindow;
use glyphstage_core::{Clock, Placements, Stage, View};
use glyphstage_input::Devices;
use glyphstage_raster::PixelSnap;
use glyphstage_visual::{DrawList, DrawnMap};

use super::{Output, OwnCamera, Role};
use crate::fit::GridFit;
use crate::pointer::PointerArea;

/// How this frame maps the world to a camera's target.
#[derive(Component, Default)]
pub(crate) struct ViewTransform {
    /// Whether the camera has anything to show, and room for it. If not, the rest is stale.
    pub(crate) is_shown: bool,
    /// Where the whole grid is in the target, or would be.
    pub(crate) fit: GridFit,
    /// The view, interpolated between the last two ticks.
    pub(crate) view: View,
    pub(crate) snap: PixelSnap,
    /// How far the frame is between the last two ticks.
    pub(crate) fraction: f32,
    /// The camera's viewport, in physical pixels.
    pub(crate) viewport: Rect,
    /// The part of the world that lies under the viewport.
    pub(crate) area: Rect,
}

impl ViewTransform {
    /// Where a map is in this frame, snapped.
    pub(crate) fn position_of(&self, map: &DrawnMap) -> Vec3 {
        self.snap
            .to_world(map.position_in(&self.view, self.fraction))
            .extend(map.depth)
    }

    /// The world point at the grid's top left, and the size of a cell in the world.
    pub(crate) fn grid_in_world(&self) -> (Vec2, Vec2) {
        let pixel = self.area.size() / self.viewport.size();
        let offset = (self.fit.corner - self.viewport.min) * pixel * vec2(1.0, -1.0);
        (
            vec2(self.area.min.x, self.area.max.y) + offset,
            self.fit.size / self.view.grid.as_vec2() * pixel,
        )
    }
}

/// The size of a target in physical pixels. The camera itself learns of a change later in the frame.
fn size_of(
    target: &RenderTarget,
    camera: &Camera,
    windows: &Query<&Window>,
    primary: Option<Entity>,
    images: &Assets<Image>,
) -> Option<UVec2> {
    match target {
        RenderTarget::Window(window) => Some(
            windows
                .get(window.normalize(primary)?.entity())
                .ok()?
                .physical_size(),
        ),
        RenderTarget::Image(image) => images.get(&image.handle).map(Image::size),
        _ => camera.physical_target_size(),
    }
}

/// Where the grid goes and what the viewport is, for a camera that is given `room` in its target.
fn lay_out(
    role: Role,
    is_own: bool,
    view: &View,
    room: URect,
    whole_scale: bool,
) -> Option<(GridFit, Rect)> {
    let is_secondary = matches!(role, Role::View(1..));
    let cells = if is_secondary && !is_own {
        view.cells()
    } else {
        IRect::from_corners(IVec2::ZERO, view.grid.as_ivec2())
    };
    let fit = GridFit::of_cells(view, cells, room, whole_scale)?;
    let to_target = |point: Vec2| (fit.corner + point * fit.scale).round();
    let viewport = match (is_own, is_secondary) {
        (false, _) => room.as_rect(),
        (true, false) => Rect::from_corners(fit.corner, fit.corner + fit.size),
        (true, true) => Rect::from_corners(to_target(view.area().min), to_target(view.area().max))
            .intersect(room.as_rect()),
    };
    (!viewport.is_empty()).then_some((fit, viewport))
}

/// Computes this frame's transforms, and points the cameras accordingly.
pub(crate) fn aim(
    mut cameras: Query<(
        Entity,
        &Output,
        &RenderTarget,
        &mut Camera,
        &mut Projection,
        &mut Transform,
        &mut ViewTransform,
        Has<OwnCamera>,
    )>,
    (windows, primary, images): (
        Query<&Window>,
        Query<Entity, With<PrimaryWindow>>,
        Res<Assets<Image>>,
    ),
    (stage, list, clock, fixed): (Res<Stage>, Res<DrawList>, Res<Clock>, Res<Time<Fixed>>),
    mut devices: ResMut<Devices>,
    mut commands: Commands,
) {
    let fraction = DrawList::fraction(&clock, &fixed);
    for (entity, output, target, mut camera, mut projection, mut transform, mut shown, is_own) in
        &mut cameras
    {
        let size = size_of(target, &camera, &windows, primary.single().ok(), &images);
        let room = size
            .map(|size| URect::from_corners(UVec2::ZERO, size))
            .map(|all| match &camera.viewport {
                Some(Viewport {
                    physical_position: at,
                    physical_size: size,
                    ..
                }) if !is_own => URect::from_corners(*at, at.saturating_add(*size)).intersect(all),
                _ => all,
            });
        if let Some(room) = room
            && matches!(output.role, Role::View(0) | Role::Free)
            && stage.max_grid.is_some()
            && let Some(fit) = GridFit::new(&View::of(&stage), room.size(), stage.whole_scale)
        {
            devices.set_room(Some(stage.grid_to_fill(room.size().as_vec2(), fit.scale)));
        }
        let view = list.views(fraction).nth(output.view().unwrap_or(0));
        let layout = view.zip(room).and_then(|(view, room)| {
            Some((
                view,
                lay_out(output.role, is_own, &view, room, stage.whole_scale)?,
            ))
        });
        let Some((view, (fit, viewport))) = layout.filter(|_| camera.is_active) else {
            camera.is_active &= !is_own;
            shown.is_shown = false;
            commands.entity(entity).remove::<PointerArea>();
            continue;
        };
        let is_free = output.role == Role::Free;
        let snap = PixelSnap::new(&view, (stage.pixel_snap && !is_free).then_some(fit.scale));
        let pixel = view.screen_size() / view.scale() / fit.size * vec2(1.0, -1.0);
        let [top_left, bottom_right] =
            [viewport.min, viewport.max].map(|at| snap.origin + (at - fit.corner) * pixel);
        let area = Rect::from_corners(top_left, bottom_right);
        *shown = ViewTransform {
            is_shown: true,
            fit,
            view,
            snap,
            fraction,
            viewport,
            area,
        };
        if is_free {
            continue;
        }
        commands.entity(entity).insert(PointerArea {
            fit,
            viewport,
            world: None,
        });
        if is_own {
            camera.viewport = Some(Viewport {
                physical_position: viewport.min.as_uvec2(),
                physical_size: viewport.size().as_uvec2(),
                ..default()
            });
        }
        let (width, height) = (viewport.size() * pixel.abs()).into();
        *projection = Projection::Orthographic(OrthographicProjection {
            scaling_mode: ScalingMode::Fixed { width, height },
            viewport_origin: Vec2::Y,
            ..OrthographicProjection::default_2d()
        });
        *transform = Transform::from_translation(top_left.extend(0.0));
    }
}

/// Finds what each camera sees that the host has aimed.
pub(crate) fn measure_free(
    mut cameras: Query<(Entity, &Output, &Projection, &mut ViewTransform)>,
    placements: Placements,
    mut commands: Commands,
) {
    for (camera, output, projection, mut shown) in &mut cameras {
        if output.role == Role::Free
            && shown.is_shown
            && let (Projection::Orthographic(flat), Some(to_world)) =
                (projection, placements.to_world(camera))
        {
            let half_size = to_world.matrix2.abs() * flat.area.half_size();
            shown.area = Rect::from_center_half_size(
                to_world.transform_point2(flat.area.center()),
                half_size,
            );
            commands.entity(camera).insert(PointerArea {
                fit: shown.fit,
                viewport: shown.viewport,
                world: Some(shown.area),
            });
        }
    }
}

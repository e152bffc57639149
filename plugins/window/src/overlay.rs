//! The cell grid over a host's own camera.

use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;
use glyphstage_cells::{Canvas, compose};
use glyphstage_core::{Fault, Faults, RequirePlugin, Stage, View};

use crate::fit::GridFit;
use crate::pointer::{PointerArea, PointerPlugin};
use crate::text::{FillGrids, GridPicture, TextPlugin};

/// Draws each [`GridOverlay`], in an app that has Bevy's `DefaultPlugins` and a camera of its own.
#[derive(Default)]
pub struct GridOverlayPlugin;

impl Plugin for GridOverlayPlugin {
    fn build(&self, app: &mut App) {
        if app.is_repeat::<Self>() {
            return;
        }
        app.require_plugin::<TextPlugin>()
            .require_plugin::<PointerPlugin>()
            .add_observer(remove_plane)
            .add_systems(
                PostUpdate,
                (add_planes, compose_canvas, fill_planes, place_planes)
                    .chain()
                    .run_if(any_with_component::<GridOverlay>)
                    .in_set(FillGrids),
            );
    }

    fn is_unique(&self) -> bool {
        false
    }
}

/// Runs in an app that has only [`WindowRendererPlugin`](crate::WindowRendererPlugin).
pub(crate) fn report_unused(
    overlays: Query<(), Added<GridOverlay>>,
    faults: Option<ResMut<Faults>>,
) {
    if let Some(mut faults) = faults.filter(|_| !overlays.is_empty()) {
        faults.report(Fault::missing_plugin("GridOverlayPlugin", "`GridOverlay`"));
    }
}

/// Shows the whole [`Canvas`] over what this `Camera2d` sees, scaled and centred in its viewport.
///
/// [`View`] gives the grid's columns and rows, and the size of its cells.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component)]
#[require(Camera2d)]
pub struct GridOverlay;

/// Marks the child of an overlay's camera that shows the grid.
#[derive(Component)]
struct OverlayPlane;

fn add_planes(
    cameras: Query<(Entity, Option<&RenderLayers>), Added<GridOverlay>>,
    mut commands: Commands,
) {
    for (camera, layers) in &cameras {
        let layers = layers.cloned().unwrap_or_default();
        commands.spawn((
            OverlayPlane,
            GridPicture::default(),
            layers,
            ChildOf(camera),
        ));
    }
}

fn remove_plane(
    removed: On<Remove, GridOverlay>,
    planes: Query<(Entity, &ChildOf), With<OverlayPlane>>,
    mut commands: Commands,
) {
    for (plane, _) in planes
        .iter()
        .filter(|(_, child_of)| child_of.parent() == removed.entity)
    {
        commands.entity(plane).try_despawn();
    }
    commands.entity(removed.entity).try_remove::<PointerArea>();
}

fn compose_canvas(world: &mut World) {
    compose(world);
}

/// How the grid fits the camera's viewport, and the viewport's size in physical pixels.
fn fit_in(camera: &Camera, view: &View, stage: &Stage) -> Option<(GridFit, Vec2)> {
    let viewport_size = camera.physical_viewport_size()?;
    Some((
        GridFit::new(view, viewport_size, stage.whole_scale)?,
        viewport_size.as_vec2(),
    ))
}

fn fill_planes(
    canvas: Res<Canvas>,
    view: Res<View>,
    stage: Res<Stage>,
    cameras: Query<&Camera>,
    mut planes: Query<(&ChildOf, &mut GridPicture), With<OverlayPlane>>,
) {
    for (child_of, mut picture) in &mut planes {
        if let Ok(camera) = cameras.get(child_of.parent())
            && let Some((fit, _)) = fit_in(camera, &view, &stage)
        {
            picture.set_if_neq(GridPicture {
                screen: canvas.flatten(),
                bars: Vec::new(),
                cell_pixels: fit.cell_pixels,
            });
        }
    }
}

fn place_planes(
    view: Res<View>,
    stage: Res<Stage>,
    cameras: Query<(&Camera, &Projection)>,
    mut planes: Query<(&ChildOf, &mut Transform), With<OverlayPlane>>,
    mut commands: Commands,
) {
    for (child_of, mut transform) in &mut planes {
        if let Ok((camera, Projection::Orthographic(orthographic))) = cameras.get(child_of.parent())
            && let Some((fit, viewport_size)) = fit_in(camera, &view, &stage)
        {
            let pixel = orthographic.area.size() / viewport_size;
            let corner = vec2(orthographic.area.min.x, orthographic.area.max.y)
                + fit.corner * pixel * vec2(1.0, -1.0);
            // Just behind the near plane, so that the grid is in front of everything else.
            transform.translation = corner.extend(-orthographic.near - 0.01);
            transform.scale = (fit.size / view.grid.as_vec2() * pixel).extend(1.0);
            let viewport = camera
                .physical_viewport_rect()
                .unwrap_or_default()
                .as_rect();
            let fit = GridFit {
                corner: viewport.min + fit.corner,
                ..fit
            };
            commands.entity(child_of.parent()).insert(PointerArea {
                fit,
                viewport,
                world: None,
            });
        }
    }
}

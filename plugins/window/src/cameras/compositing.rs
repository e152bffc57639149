//! Stacks the renderer's own cameras under a host's, without changing the host's.

use bevy::camera::visibility::RenderLayers;
use bevy::camera::{CameraOutputMode, MsaaWriteback, RenderTarget};
use bevy::prelude::*;
use bevy::render::camera::ExtractedCamera;
use bevy::render::extract_resource::{ExtractResource, ExtractResourcePlugin};
use bevy::render::render_resource::BlendState;
use bevy::render::sync_world::MainEntity;
use bevy::render::{Render, RenderApp, RenderSystems};
use bevy::window::PrimaryWindow;
use glyphstage_cells::{Canvas, CellColor};
use glyphstage_core::SecondaryViews;
use glyphstage_visual::DrawList;

use super::{OwnCamera, Role};
use crate::attachments::Attachments;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<OverStage>();
    if app.get_sub_app(RenderApp).is_some() {
        app.add_plugins(ExtractResourcePlugin::<OverStage>::default())
            .sub_app_mut(RenderApp)
            .init_resource::<OverStage>()
            .add_systems(Render, make_transparent.in_set(RenderSystems::CreateViews));
    }
}

/// The host's lowest camera that fills the target. It would clear the stage's picture away.
#[derive(Resource, ExtractResource, Clone, Default, PartialEq)]
pub(super) struct OverStage(Option<Entity>);

const BLEND_OVER: CameraOutputMode = CameraOutputMode::Write {
    blend_state: Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
    clear_color: ClearColorConfig::None,
};

fn make_transparent(over: Res<OverStage>, mut cameras: Query<(&MainEntity, &mut ExtractedCamera)>) {
    for (_, mut camera) in cameras
        .iter_mut()
        .filter(|(main, _)| over.0 == Some(main.id()))
    {
        camera.clear_color = Color::NONE.into();
        camera.msaa_writeback = MsaaWriteback::Off;
        if !matches!(camera.output_mode, CameraOutputMode::Skip) {
            camera.output_mode = BLEND_OVER;
        }
    }
}

fn fills_target(camera: &Camera) -> bool {
    (camera.viewport.as_ref())
        .is_none_or(|viewport| Some(viewport.physical_size) == camera.physical_target_size())
}

pub(super) fn arrange(
    mut own: Query<(
        &OwnCamera,
        &RenderTarget,
        &mut Camera,
        &mut Msaa,
        &mut RenderLayers,
    )>,
    others: Query<
        (Entity, &RenderTarget, &Camera, Option<&Msaa>, Has<Camera2d>),
        Without<OwnCamera>,
    >,
    window: Query<Entity, With<PrimaryWindow>>,
    (list, canvas, attachments): (Res<DrawList>, Res<Canvas>, Res<Attachments>),
    mut over: ResMut<OverStage>,
) {
    let normalized = |target: &RenderTarget| target.normalize(window.single().ok());
    let own_target = own
        .iter()
        .next()
        .and_then(|(_, target, ..)| normalized(target));
    let mut hosts: Vec<_> = (others.iter())
        .filter(|(_, target, camera, ..)| {
            camera.is_active && own_target.is_some() && normalized(target) == own_target
        })
        .map(|(entity, _, camera, msaa, is_2d)| (entity, camera, msaa.filter(|_| is_2d)))
        .collect();
    hosts.sort_by_key(|(_, camera, _)| camera.order);
    let cover = hosts.iter().find(|(_, camera, _)| fills_target(camera));
    let is_blank = list.sprites().is_empty()
        && list.maps().is_empty()
        && list.quads().is_empty()
        && canvas.layers().next().is_none()
        && attachments.is_empty();
    let is_active = cover.is_none() || !is_blank;
    over.set_if_neq(OverStage(
        cover.filter(|_| is_active).map(|(entity, ..)| *entity),
    ));

    let [red, green, blue] = CellColor::DEFAULT_BACKGROUND;
    let background = match cover.map(|(_, camera, _)| camera.clear_color) {
        None | Some(ClearColorConfig::None) => Color::srgb_u8(red, green, blue).into(),
        Some(hosts_own) => hosts_own,
    };
    let top = SecondaryViews::MAX as isize + 1;
    let bottom = hosts
        .first()
        .map_or(0, |(_, camera, _)| camera.order.saturating_sub(top + 1));
    // The 2D cameras of one target share a depth texture, so they must sample alike.
    let sampling = hosts.iter().find_map(|(.., msaa)| *msaa);
    for (&OwnCamera(role), _, mut camera, mut msaa, mut layers) in &mut own {
        camera.is_active = is_active;
        msaa.set_if_neq(sampling.copied().unwrap_or(Msaa::Off));
        let Role::View(index) = role else {
            (camera.order, camera.clear_color, camera.output_mode) =
                (bottom + top, Color::NONE.into(), BLEND_OVER);
            continue;
        };
        (camera.order, camera.clear_color) = (bottom + index as isize, background);
        // This clear colour fills the window outside the grid's viewport.
        camera.output_mode = CameraOutputMode::Write {
            blend_state: None,
            clear_color: background,
        };
        // A game with no 2D camera of its own has its loose sprites drawn among the stage's.
        let wanted = if sampling.is_none() {
            layers.clone().with(0)
        } else {
            layers.clone().without(0)
        };
        layers.set_if_neq(wanted);
    }
}

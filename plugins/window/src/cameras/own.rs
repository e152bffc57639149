//! Keeps a camera of the renderer's own for each view that no camera of the host shows.

use bevy::camera::visibility::RenderLayers;
use bevy::camera::{CompositingSpace, MsaaWriteback, RenderTarget};
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use glyphstage_core::{Fault, Faults};
use glyphstage_visual::DrawList;

use super::{Role, StageOutput};

/// Has the renderer's own cameras blend in sRGB, as editors do. Only sprites and colour meshes allow
/// for that, so an app that opens its own window, or has `bevy_ui`, keeps Bevy's linear light.
#[derive(Resource)]
pub(crate) struct SrgbBlending;

pub(crate) fn blends_in_srgb(space: Option<&CompositingSpace>) -> bool {
    space == Some(&CompositingSpace::Srgb)
}

#[derive(Component)]
pub(crate) struct OwnCamera(pub(super) Role);

pub(super) fn spawn_and_despawn(
    list: Res<DrawList>,
    lent: Query<&StageOutput>,
    own: Query<(Entity, &OwnCamera, &RenderTarget)>,
    (srgb, types): (Option<Res<SrgbBlending>>, Res<AppTypeRegistry>),
    mut faults: ResMut<Faults>,
    mut commands: Commands,
) {
    let is_lent = |role: Role| lent.iter().any(|&output| role == output.into());
    let views = (0..list.views(1.0).count().max(1)).map(Role::View);
    let mut wanted: Vec<_> = views.filter(|&role| !is_lent(role)).collect();
    if is_lent(Role::View(0)) || is_lent(Role::Free) {
        for role in wanted.drain(..) {
            if let Role::View(index @ 1..) = role {
                let cause = format!(
                    "no camera has `StageOutput::Secondary({})`, so it does not show",
                    index - 1
                );
                faults.report(Fault::new(
                    "missing-camera",
                    format!("secondary view {}", index - 1),
                    cause,
                ));
            }
        }
    } else if wanted.len() > 1 {
        wanted.push(Role::Interface);
    }

    let mut target = RenderTarget::default();
    for (camera, &OwnCamera(role), own_target) in &own {
        if wanted
            .extract_if(.., |other| *other == role)
            .next()
            .is_some()
        {
            target = own_target.clone();
        } else {
            commands.entity(camera).despawn();
        }
    }
    for role in wanted {
        let camera = Camera {
            msaa_writeback: MsaaWriteback::Off,
            ..default()
        };
        let look = (Msaa::Off, Tonemapping::None, RenderLayers::none());
        let mut camera = commands.spawn((OwnCamera(role), Camera2d, camera, target.clone(), look));
        if srgb.is_some()
            && types
                .read()
                .get_with_type_path("bevy_ui::ui_node::Node")
                .is_none()
        {
            camera.insert(CompositingSpace::Srgb);
        }
    }
}

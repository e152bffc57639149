//! Keeps a camera of the renderer's own for each view that no camera of the host shows.

use bevy::camera::visibility::RenderLayers;
use bevy::camera::{MsaaWriteback, RenderTarget};
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use glyphstage_core::{Fault, Faults};
use glyphstage_visual::DrawList;

use super::{Role, StageOutput};

#[derive(Component)]
pub(crate) struct OwnCamera(pub(super) Role);

pub(super) fn spawn_and_despawn(
    list: Res<DrawList>,
    lent: Query<&StageOutput>,
    own: Query<(Entity, &OwnCamera, &RenderTarget)>,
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
        commands.spawn((OwnCamera(role), Camera2d, camera, target.clone(), look));
    }
}

//! The cameras that draw the stage: the renderer's own, and those that a host lends it.

mod compositing;
mod own;
mod view_transform;

use bevy::camera::visibility::{Layer, RenderLayers};
use bevy::prelude::*;
use glyphstage_core::{Fault, Faults};

pub(crate) use own::{OwnCamera, SrgbBlending, blends_in_srgb};
pub(crate) use view_transform::{ViewTransform, aim, measure_free};

use crate::art::{color_maps, effects, fog, maps, sprites};
use crate::planes;

/// The render layer of a host's sprites that belong to actors. Each camera has one of the next.
pub(crate) const ATTACHMENT_LAYER: Layer = 40;

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins(compositing::plugin)
        .add_observer(release_output)
        .add_observer(despawn_drawings);
}

/// The systems that bring the set of cameras up to date, in their order.
pub(crate) fn update() -> impl IntoScheduleConfigs<bevy::ecs::system::ScheduleSystem, ()> {
    (own::spawn_and_despawn, assign_layers, compositing::arrange).chain()
}

/// Has the window renderer draw through this camera of yours, in place of one of its own.
///
/// The camera keeps its target, viewport, order and effects, so this also draws into a texture. It
/// gains two render layers, from 40 up.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component)]
#[require(Camera2d)]
#[non_exhaustive]
#[doc(alias = "render to texture")]
pub enum StageOutput {
    /// The main view with the interface, fitted to the viewport. The renderer aims the camera.
    Main,
    /// One of the [`SecondaryViews`](glyphstage_core::SecondaryViews), from 0, fitted to the viewport.
    Secondary(usize),
    /// Whatever part of the world you point the camera at, with the interface over it. The camera must
    /// be orthographic and upright.
    Free,
}

/// What a camera shows of the stage.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// The world in the view of this index, of which 0 is the main one.
    View(usize),
    Free,
    /// The interface alone, which then covers the other views.
    Interface,
}

impl From<StageOutput> for Role {
    fn from(output: StageOutput) -> Self {
        match output {
            StageOutput::Main => Self::View(0),
            StageOutput::Secondary(index) => Self::View(index.saturating_add(1)),
            StageOutput::Free => Self::Free,
        }
    }
}

/// A camera that draws the stage. It has entities of its own for that, on a render layer of its own.
#[derive(Component, Clone, Copy)]
#[require(
    ViewTransform,
    planes::Planes,
    maps::DrawnMaps,
    color_maps::ColorMeshes,
    effects::EffectLayers,
    fog::FogSprite,
    sprites::SpriteProxies
)]
pub(crate) struct Output {
    pub(crate) role: Role,
    camera: Entity,
    layer: Layer,
}

impl Output {
    /// What each of its entities needs.
    pub(crate) fn owns(self) -> impl Bundle {
        (DrawnFor(self.camera), RenderLayers::layer(self.layer))
    }

    /// The index of its view, unless it shows no world.
    pub(crate) fn view(self) -> Option<usize> {
        match self.role {
            Role::View(index) => Some(index),
            Role::Free => Some(0),
            Role::Interface => None,
        }
    }
}

/// Not a relationship, since those take time to leave in proportion to their size.
#[derive(Component)]
struct DrawnFor(Entity);

fn assign_layers(
    mut cameras: Query<
        (
            Entity,
            AnyOf<(&StageOutput, &OwnCamera)>,
            Option<&mut Output>,
            Option<&RenderLayers>,
        ),
        With<Camera>,
    >,
    mut commands: Commands,
) {
    let mut taken: Vec<_> = cameras
        .iter()
        .filter_map(|(_, _, output, _)| Some(output?.layer))
        .collect();
    for (camera, (lent, own), output, layers) in &mut cameras {
        let Some(role) = lent.map(|&lent| lent.into()).or(own.map(|own| own.0)) else {
            continue;
        };
        let layer = if let Some(mut output) = output {
            output.role = role;
            output.layer
        } else {
            let is_free = |layer: &Layer| !taken.contains(layer);
            let layer = (ATTACHMENT_LAYER + 1..Layer::MAX)
                .find(is_free)
                .unwrap_or_default();
            taken.push(layer);
            commands.entity(camera).insert(Output {
                role,
                camera,
                layer,
            });
            layer
        };
        let mut wanted = layers.cloned().unwrap_or_default().with(layer);
        if role != Role::Interface {
            wanted = wanted.with(ATTACHMENT_LAYER);
        }
        if layers != Some(&wanted) {
            commands.entity(camera).insert(wanted);
        }
    }
}

fn release_output(
    removed: On<Remove, StageOutput>,
    mut cameras: Query<(&Output, &mut RenderLayers)>,
    mut commands: Commands,
) {
    if let Ok((output, mut layers)) = cameras.get_mut(removed.entity) {
        *layers = layers
            .clone()
            .without(output.layer)
            .without(ATTACHMENT_LAYER);
        commands
            .entity(removed.entity)
            .queue_silenced(|mut camera: EntityWorldMut| {
                camera
                    .remove_with_requires::<Output>()
                    .remove::<crate::pointer::PointerArea>();
            });
    }
}

fn despawn_drawings(
    removed: On<Remove, Output>,
    drawings: Query<(Entity, &DrawnFor)>,
    mut commands: Commands,
) {
    for (entity, _) in drawings
        .iter()
        .filter(|(_, owner)| owner.0 == removed.entity)
    {
        commands.entity(entity).try_despawn();
    }
}

/// Runs in an app that lacks the renderer.
pub(crate) fn report_unused(
    outputs: Query<(), Added<StageOutput>>,
    faults: Option<ResMut<Faults>>,
) {
    if let Some(mut faults) = faults.filter(|_| !outputs.is_empty()) {
        let cause = "it needs the window renderer; call `app.install_renderer(\"window\")`";
        faults.report(Fault::new("missing-plugin", "StageOutput", cause));
    }
}

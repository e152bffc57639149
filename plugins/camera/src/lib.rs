//! A camera that follows an entity, keeps within bounds and shakes.
//!
//! ```
//! # use bevy::prelude::*;
//! # use glyphstage_camera::*;
//! # use glyphstage_core::*;
//! let mut app = App::new();
//! app.add_plugins(StageCameraPlugin);
//! let world = app.world_mut();
//! let hero = world.spawn(Transform::from_xyz(300.0, 40.0, 0.0)).id();
//! world.spawn((StageCamera::default(), CameraFollow::new(hero)));
//!
//! run_tick(world, std::time::Duration::from_millis(16));
//! assert_eq!(world.resource::<View>().center, vec2(300.0, 40.0));
//! ```
//!
//! With the feature `camera2d`, [`CameraFollow`], [`CameraBounds`] and [`CameraShake`] also work
//! on a host's own `Camera2d`.

mod access;
mod bounds;
mod follow;
#[cfg(feature = "camera2d")]
mod host;
mod schedule;
#[cfg(feature = "schema")]
mod schema;
mod shake;
mod stage;
#[cfg(feature = "camera2d")]
mod target_clock;

use bevy::prelude::*;
use glyphstage_core::{
    AfterSceneStart, CorePlugin, Phase, RequirePlugin, SceneStartSystems, Simulation, StateApp,
    StateDef,
};

pub use bounds::CameraBounds;
pub use follow::CameraFollow;
#[cfg(feature = "camera2d")]
pub use host::DrawnTarget;
pub use schedule::CameraSystems;
pub use shake::CameraShake;
pub use stage::{SecondaryCamera, StageCamera};

/// Moves cameras after collision, and points the [`View`](glyphstage_core::View) through the
/// newest.
#[derive(Default)]
pub struct StageCameraPlugin;

impl Plugin for StageCameraPlugin {
    fn build(&self, app: &mut App) {
        if app.is_repeat::<Self>() {
            return;
        }
        app.add_plugins(CorePlugin)
            .init_resource::<stage::ActiveCamera>()
            .register_component_state(StateDef::<StageCamera>::look("kit.camera"))
            .register_component_state(StateDef::<SecondaryCamera>::marker("kit.secondary_camera"))
            .register_component_state(StateDef::<CameraBounds>::look("kit.camera_bounds"))
            .register_component_state(StateDef::<CameraShake>::look("kit.camera_shake"))
            .register_component_state(follow::state_def())
            .register_resource_state(stage::ActiveCamera::state_def())
            .add_observer(follow::cut_to_teleported_target)
            .add_observer(stage::cut_on_teleport)
            .add_systems(
                AfterSceneStart,
                stage::aim_view.in_set(SceneStartSystems::View),
            )
            .add_systems(
                Simulation,
                (
                    (stage::follow, stage::shake).chain().in_set(Phase::Settled),
                    stage::aim_view.in_set(Phase::Last),
                )
                    .in_set(CameraSystems),
            );
        #[cfg(feature = "schema")]
        app.add_plugins(schema::plugin);
        #[cfg(feature = "camera2d")]
        app.add_plugins(host::plugin);
    }

    fn is_unique(&self) -> bool {
        false
    }
}

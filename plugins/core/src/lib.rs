//! The foundation that every Glyphstage plugin builds on.
//!
//! The game runs in one schedule, [`Simulation`], once per tick. Put a system in one of its
//! [`Phase`]s and it runs the same way in a window, in a terminal and in a test:
//!
//! ```
//! # use bevy::prelude::*;
//! # use glyphstage_core::*;
//! fn drift(time: Res<Time>, mut actors: Query<&mut Transform, With<Actor>>) {
//!     for mut transform in &mut actors {
//!         transform.translation.x += 64.0 * time.delta_secs();
//!     }
//! }
//!
//! let mut app = App::new();
//! app.add_plugins(CorePlugin)
//!     .add_systems(Simulation, drift.in_set(Phase::Update));
//! let leaf = app.world_mut().spawn(Actor::new("leaf")).id();
//!
//! run_tick(app.world_mut(), std::time::Duration::from_millis(250));
//! assert_eq!(app.world().get::<Transform>(leaf).unwrap().translation.x, 16.0);
//! ```

mod actor;
mod app;
mod clock;
mod enabling;
mod fault_reporter;
mod faults;
mod files;
mod grid;
mod lifecycle;
mod messages;
mod notice;
mod off;
mod placement;
mod player;
mod random;
mod renderers;
mod schedule;
mod settings;
mod stage;
mod state;
mod storage;
mod tiles;
mod timer;
mod trace;
mod transition;
mod variables;
mod view;

use bevy::prelude::*;

pub use actor::{Actor, Persistent, Roster, SpawnKey};
pub use app::{RequirePlugin, Sealed};
pub use clock::{Clock, StepMode};
pub use enabling::{PendingDespawn, enable};
pub use fault_reporter::FaultReporter;
pub use faults::{Fault, Faults};
#[cfg(feature = "fs")]
pub use files::read_text;
pub use files::{FileError, GameFiles, MAX_FILE_BYTES, decode_text, printable};
pub use grid::{Grid, GridError, MAX_GRID_CELLS, cells_of};
pub use lifecycle::{
    AfterSceneStart, Arrived, OwnerApp, SceneEnding, SceneStartSystems, end_scene, owner_of,
};
pub use messages::SimulationMessageApp;
pub use notice::Notice;
pub use off::Off;
pub use placement::{
    DisplayPose, Glide, Placements, Teleport, Teleported, planar, rotation_about_z,
};
pub use player::{Player, TagLookup};
pub use random::{Random, RandomStream};
pub use renderers::{RendererApp, RendererError, Renderers};
pub use schedule::{AfterTick, BeforeTick, FirstSystems, Phase, Simulation, WorldStep, run_tick};
pub use settings::PlayerSettings;
pub use stage::Stage;
pub use state::{Snapshot, StateApp, StateError, StateHash, restore, snapshot, state_hash};
#[cfg(feature = "fs")]
pub use storage::FolderStorage;
pub use storage::{FileFormat, FormatError, MemoryStorage, Storage, StoredFile};
pub use tiles::{TileChunk, TileGrid, TileId, TileLayout};
pub use timer::{OwnedTimers, SimTimer, TimerFired, TimerOf};
pub use trace::{Trace, TracedFrame};
pub use transition::{Covered, Transition, TransitionKind};
pub use variables::{ActorVariables, Tags, Variables};
pub use view::{CellPoint, Scaling, ScreenPoint, View, WorldPoint};
pub use {rand, serde_json};

/// Runs the [`Simulation`] schedule and keeps its actors, timers and random streams.
///
/// Every other plugin of the kit adds this one, and adding it again does nothing.
#[derive(Default)]
pub struct CorePlugin;

impl Plugin for CorePlugin {
    fn build(&self, app: &mut App) {
        if app.world().contains_resource::<Clock>() {
            return;
        }
        app.init_resource::<Faults>()
            .init_resource::<PlayerSettings>()
            .init_resource::<Random>()
            .init_resource::<Renderers>()
            .init_resource::<Stage>()
            .init_resource::<Variables>()
            .init_resource::<View>()
            .init_resource::<GameFiles>()
            .init_resource::<Roster>()
            .register_state::<Actor>("kit.actor")
            .store_link::<ChildOf>("kit.parent")
            .store_marker::<Persistent>("kit.persistent")
            .store_marker::<Player>("kit.player")
            .add_plugins((
                schedule::plugin,
                enabling::plugin,
                lifecycle::plugin,
                timer::plugin,
                transition::plugin,
            ))
            .register_state::<Transform>("kit.transform")
            .register_state::<DisplayPose>("kit.display_pose")
            .register_state::<TileGrid>("kit.tiles")
            .register_state::<ActorVariables>("kit.actor_variables")
            .register_state::<Tags>("kit.tags")
            .register_state_resource::<Random>("kit.random")
            .register_state_resource::<Variables>("kit.variables");
    }

    fn is_unique(&self) -> bool {
        false
    }
}

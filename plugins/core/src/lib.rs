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
mod language_tag;
mod lifecycle;
mod map_moved;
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
mod value;
mod variables;
mod view;

use bevy::prelude::*;

pub use actor::{Actor, Persistent, Roster, SpawnKey};
pub use app::{AddedPlugins, RequirePlugin, Sealed};
pub use clock::{Clock, StepMode};
pub use enabling::{PendingDespawn, enable};
pub use fault_reporter::FaultReporter;
pub use faults::{Fault, Faults};
#[cfg(feature = "fs")]
pub use files::read_text;
pub use files::{FileError, GameFiles, MAX_FILE_BYTES, decode_text, escape_markup, printable};
pub use grid::{Grid, GridError, MAX_GRID_CELLS, cells_of};
pub use language_tag::{LanguageTag, LanguageTagError};
pub use lifecycle::{
    AfterSceneStart, Arrived, OwnerApp, SceneEnding, SceneStartSystems, end_scene, owner_of,
};
pub use map_moved::{MapMove, MapMoved};
pub use messages::{SimulationMessageApp, clear_messages};
pub use notice::Notice;
pub use off::Off;
pub use placement::{
    DisplayPose, FollowOffset, Glide, Placements, Seamless, Teleport, Teleported, placement_of,
    planar, rotation_about_z,
};
pub use player::{Player, TagLookup};
pub use random::{Random, RandomStream};
pub use renderers::{RendererApp, RendererError, Renderers};
pub use schedule::{
    AfterTick, BeforeTick, BetweenTicks, EndOfTick, FirstSystems, Phase, PositionTweenSystems,
    Simulation, WorldStep, run_tick, tick_in_first_frame,
};
pub use settings::PlayerSettings;
pub use stage::Stage;
pub use state::{
    AssetLinks, Baseline, Checkpoint, LookOnly, Remains, Resimulating, SavedEntity, Snapshot,
    StateApp, StateClass, StateDef, StateError, StateHash, changes, entity_as_key,
    has_shared_state, hash_value, is_restoring, json, register_reflected, restore, saved_names,
    snapshot, state_class, state_hash, state_hashes, state_names,
};
#[cfg(all(feature = "fs", not(target_arch = "wasm32")))]
pub use storage::FolderStorage;
pub use storage::{FileFormat, FormatError, MemoryStorage, Storage, StoredFile};
pub use tiles::{
    Generated, Orientation, Stagger, TileChunk, TileGrid, TileId, TileLayout, TileSymbols,
};
pub use timer::{OwnedTimers, SimTimer, TimerFired, TimerOf};
pub use trace::{Trace, TracedFrame};
pub use transition::{Covered, Transition, TransitionKind};
pub use value::{List, Record, Text, Value};
pub use variables::{ActorVariables, Profile, Tags, Variables};
pub use view::{CellPoint, Scaling, ScreenPoint, SecondaryViews, View, WorldPoint};
pub use {rand, serde_json};

/// Runs the [`Simulation`] schedule and keeps its actors, timers and random streams.
///
/// Every other plugin of the kit adds this one, and adding it again does nothing.
#[derive(Default)]
pub struct CorePlugin;

impl Plugin for CorePlugin {
    fn build(&self, app: &mut App) {
        if app.is_repeat::<Self>() {
            return;
        }
        app.init_resource::<Faults>()
            .init_resource::<PlayerSettings>()
            .init_resource::<Random>()
            .init_resource::<Renderers>()
            .init_resource::<Stage>()
            .init_resource::<Variables>()
            .init_resource::<View>()
            .init_resource::<SecondaryViews>()
            .init_resource::<GameFiles>()
            .init_resource::<Roster>()
            .register_component_state(
                StateDef::copied_by("kit.actor", Actor::clone)
                    .saved()
                    .hashed(),
            )
            .register_component_state(StateDef::<ChildOf>::link("kit.parent"))
            .register_component_state(StateDef::<Persistent>::marker("kit.persistent"))
            .register_component_state(StateDef::<Player>::marker("kit.player"))
            .add_plugins((
                state::plugin,
                schedule::plugin,
                enabling::plugin,
                lifecycle::plugin,
                tiles::plugin,
                timer::plugin,
                transition::plugin,
                variables::plugin,
            ))
            .register_component_state(StateDef::<DisplayPose>::look("kit.display_pose"))
            .register_component_state(StateDef::<Glide>::transient("kit.glide").saved())
            .register_component_state(
                StateDef::<FollowOffset>::transient("kit.follow_offset").saved(),
            )
            .register_resource_state(StateDef::<Random>::shared("kit.random"))
            .register_resource_state(
                StateDef::<PlayerSettings>::transient("kit.settings").owned_by_player(),
            )
            .register_resource_state(
                StateDef::<View>::transient("kit.view").put_back_by(View::put_back),
            )
            .register_resource_state(StateDef::<SecondaryViews>::transient("kit.secondary_views"))
            .register_unkept::<Faults>(StateClass::Local);
    }

    fn finish(&self, app: &mut App) {
        if !app.world().contains_resource::<Time<Fixed>>() {
            let fault = Fault::missing_plugin("TimePlugin", "running ticks");
            app.world_mut().resource_mut::<Faults>().report(fault);
        }
    }

    fn is_unique(&self) -> bool {
        false
    }
}

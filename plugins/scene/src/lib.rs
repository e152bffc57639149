//! Loads a game, merges its prefabs, spawns its scenes, changes between them and reloads them.
//!
//! What a scene can hold comes from the other plugins of the app, through [`glyphstage_schema`].
//!
//! ```
//! # use bevy::prelude::*;
//! # use glyphstage_core::Roster;
//! # use glyphstage_scene::*;
//! let mut app = App::new();
//! app.add_plugins(ScenesPlugin);
//! let source = GameSource::from_scene(r#"Scene(actors: [(id: "hero", components: [Persistent])])"#);
//! Game::load(&source, app.world())?.start(app.world_mut());
//!
//! app.update();
//! assert!(app.world().resource::<Roster>().find("hero").is_some());
//! # Ok::<(), Report>(())
//! ```

mod actors;
mod assets;
mod builders;
mod change_scene;
mod changes;
mod crossing;
mod extends;
mod game;
mod game_file;
mod game_wide;
mod imports;
mod load;
mod manifest;
#[cfg(feature = "fs")]
mod open;
mod origin;
mod prefabs;
mod prepared;
mod reload;
mod renamed;
mod scene_file;
mod source;
mod spawn;
mod stack;
mod states;
#[cfg(all(feature = "watch", not(target_arch = "wasm32")))]
mod watch;
mod words;

use bevy::prelude::*;
use glyphstage_core::{Clock, FirstSystems, RequirePlugin, Simulation, StateApp, StateDef};
use glyphstage_schema::{SchemaApp, SchemaPlugin};

pub use assets::{GameAsset, GameRoot};
pub use builders::{BuildInputs, SceneApp};
pub use changes::{SceneChange, SceneChangeFailed, Scenes};
pub use game::Game;
pub use glyphstage_schema::{CheckApp, CheckContext, LoadError, Problem, Report};
pub use load::HasOwnRust;
pub use manifest::{Manifest, Relocation};
pub use origin::{Names, Origin, OriginFile};
pub use prefabs::{PrefabCommands, respawn};
pub use prepared::{InitialScene, PreparedScene, SceneCause, SceneStarted};
pub use source::GameSource;
pub use spawn::{end_scene_and_persistent, spawned_since};
pub use stack::{SceneKeeper, Stacking};
pub use states::{
    ApplyStateSystems, GameEnding, GameStarting, GameStatePlugin, RecordedState, RecordedStates,
    StateChange, StatesApp,
};
#[cfg(all(feature = "watch", not(target_arch = "wasm32")))]
pub use watch::HotReload;

/// Spawns the scenes of a [`Game`].
#[derive(Default)]
pub struct ScenesPlugin;

impl Plugin for ScenesPlugin {
    fn build(&self, app: &mut App) {
        if app.is_repeat::<Self>() {
            return;
        }
        app.require_plugin::<SchemaPlugin>()
            .add_plugins((states::plugin, words::plugin))
            .add_actor_section("actors", |_| {})
            .init_resource::<Scenes>()
            .init_resource::<builders::Builders>()
            .init_resource::<InitialScene>()
            .register_resource_state(StateDef::<Scenes>::shared("kit.scenes"))
            .register_component_state(StateDef::<Origin>::transient("kit.origin"))
            .register_resource_state(StateDef::<InitialScene>::transient("kit.initial_scene"))
            .add_observer(change_scene::note_cover)
            .add_systems(
                PreStartup,
                change_scene::change_scene.run_if(|clock: Res<Clock>, scenes: Res<Scenes>| {
                    !clock.is_stopped() && scenes.current().is_none()
                }),
            )
            .add_systems(
                Simulation,
                change_scene::change_scene.in_set(FirstSystems::SceneChange),
            );
        #[cfg(all(feature = "watch", not(target_arch = "wasm32")))]
        app.add_systems(
            PreUpdate,
            watch::reload_when_due.run_if(resource_exists::<HotReload>),
        );
    }

    fn finish(&self, app: &mut App) {
        let world = app.world();
        if world.contains_resource::<AssetServer>()
            && !world.contains_resource::<Assets<GameAsset>>()
        {
            assets::plugin(app);
        }
    }

    fn is_unique(&self) -> bool {
        false
    }
}

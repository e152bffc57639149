//! Loads games and scenes from RON, and reports every fault in them with its place.
//!
//! ```
//! # use bevy::prelude::*;
//! # use glyphstage_core::Roster;
//! # use glyphstage_scene::*;
//! let mut app = App::new();
//! app.add_plugins(ScenesPlugin);
//! let source = GameSource::from_scene(r#"Scene(actors: [(id: "hero", components: [Character])])"#);
//! Game::load(&source, app.world())?.start(app.world_mut());
//!
//! app.update();
//! assert!(app.world().resource::<Roster>().find("hero").is_some());
//! # Ok::<(), Report>(())
//! ```

mod actors;
mod assets;
mod camera;
mod cast;
mod changes;
mod checks;
mod components;
mod document;
mod edits;
mod free_camera;
mod game;
mod game_file;
mod legend;
mod loader;
mod look_checks;
mod maps;
mod merge;
mod motion_checks;
mod names;
mod prefabs;
#[doc(hidden)]
pub mod reading;
mod reload;
mod report;
mod saved;
mod scene;
mod skim;
mod source;
mod staging;
mod theme;
mod tile_edits;
mod tmx;
mod ui_checks;
mod watch;

use bevy::prelude::*;
use glyphstage_camera::StageCameraPlugin;
use glyphstage_cells::{Compose, ComposeSystems};
use glyphstage_collision::CollisionPlugin;
use glyphstage_core::{Phase, RequirePlugin, Simulation, StateApp};
use glyphstage_input::ActionSystems;
use glyphstage_tilemap::TilemapsPlugin;
use glyphstage_ui::{UiPlugin, UiSystems};

pub use assets::{GameAsset, GameRoot};
pub use changes::{SceneChange, SceneChangeFailed, Scenes};
pub use checks::{CheckApp, CheckContext};
pub use game::Game;
pub use prefabs::PrefabCommands;
pub use reload::LoadError;
pub use report::{Problem, Report};
pub use source::GameSource;
pub use staging::{SceneApp, SceneCause, SceneStarted};
pub use tmx::{TiledObject, TiledProperties};
pub use watch::HotReload;

/// Spawns the scenes of a [`Game`], with all the plugins whose components they can hold.
#[derive(Default)]
pub struct ScenesPlugin;

impl Plugin for ScenesPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin::<CollisionPlugin>()
            .require_plugin::<StageCameraPlugin>()
            .require_plugin::<TilemapsPlugin>()
            .require_plugin::<UiPlugin>()
            .add_plugins((
                checks::plugin,
                look_checks::plugin,
                motion_checks::plugin,
                ui_checks::plugin,
            ))
            .add_plugins((
                edits::plugin,
                free_camera::plugin,
                saved::plugin,
                tile_edits::plugin,
            ))
            .register_type::<TiledObject>()
            .register_type::<TiledProperties>()
            .init_resource::<Scenes>()
            .init_resource::<staging::Builders>()
            .init_resource::<staging::Opening>()
            .register_state_resource::<Scenes>("kit.scenes")
            .add_observer(changes::note_cover)
            .add_systems(PreStartup, changes::change_scene)
            .add_systems(
                PreUpdate,
                watch::reload_when_due.run_if(resource_exists::<HotReload>),
            )
            .add_systems(
                Simulation,
                changes::change_scene
                    .in_set(Phase::First)
                    .after(ActionSystems::Apply)
                    .before(UiSystems::Input),
            )
            .add_systems(
                Compose,
                (reload::draw.run_if(resource_exists::<LoadError>))
                    .after(ComposeSystems::Interface),
            );
    }

    fn finish(&self, app: &mut App) {
        if app.world().contains_resource::<AssetServer>() {
            assets::plugin(app);
        }
    }
}

//! Loads games and scenes from RON, and reports every fault in them with its place.
//!
//! ```
//! # use bevy::prelude::*;
//! # use glyphstage_core::Roster;
//! # use glyphstage_scene::*;
//! let mut app = App::new();
//! app.add_plugins(RonScenesPlugin);
//! let source = GameSource::from_scene(r#"Scene(actors: [(id: "hero", components: [Character])])"#);
//! Game::load(&source, app.world())?.start(app.world_mut());
//!
//! app.update();
//! assert!(app.world().resource::<Roster>().find("hero").is_some());
//! # Ok::<(), Report>(())
//! ```

mod actors;
mod camera;
mod checks;
mod components;
mod document;
mod free_camera;
mod game;
mod game_file;
mod legend;
mod look_checks;
mod maps;
mod motion_checks;
mod report;
mod scene;
mod source;
mod theme;
mod tmx;
mod ui_checks;

use bevy::prelude::*;
use glyphstage_camera::StageCameraPlugin;
use glyphstage_collision::CollisionPlugin;
use glyphstage_core::{Phase, RequirePlugin, Simulation};
use glyphstage_input::ActionSystems;
use glyphstage_tilemap::TilemapsPlugin;
use glyphstage_ui::{UiPlugin, UiSystems};

pub use checks::{CheckApp, CheckContext};
pub use game::Game;
pub use report::{Problem, Report};
pub use scene::Scenes;
pub use source::GameSource;
pub use tmx::{TiledObject, TiledProperties};

/// Spawns the scenes of a [`Game`], with all the plugins whose components they can hold.
#[derive(Default)]
pub struct RonScenesPlugin;

impl Plugin for RonScenesPlugin {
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
                free_camera::plugin,
            ))
            .register_type::<TiledObject>()
            .register_type::<TiledProperties>()
            .init_resource::<Scenes>()
            .add_observer(scene::change_behind_cover)
            .add_systems(PreStartup, scene::change_scene)
            .add_systems(
                Simulation,
                scene::change_scene
                    .in_set(Phase::First)
                    .after(ActionSystems::Apply)
                    .before(UiSystems::Input),
            );
    }
}

//! Brings other programs' maps into scenes. Each format is a Cargo feature.

mod free_camera;
#[cfg(feature = "tiled")]
mod tmx;

use bevy::prelude::*;
use glyphstage_camera::StageCameraPlugin;
use glyphstage_core::RequirePlugin;
use glyphstage_schema::SchemaApp;
use glyphstage_visual::VisualPlugin;

pub use free_camera::add_free_camera;
#[cfg(feature = "tiled")]
pub use tmx::{TiledObject, TiledProperties};

/// Registers the importers. One whose feature is off says so when a game needs it.
#[derive(Default)]
pub struct ImportPlugin;

impl Plugin for ImportPlugin {
    fn build(&self, app: &mut App) {
        if app.is_repeat::<Self>() {
            return;
        }
        app.require_plugin::<StageCameraPlugin>()
            .require_plugin::<VisualPlugin>()
            .add_plugins(free_camera::plugin);
        #[cfg(feature = "tiled")]
        app.register_type::<TiledObject>()
            .register_type::<TiledProperties>()
            .add_file_suffixes(&[".tsx", ".tx"])
            .add_importer("tiled", ".tmx", tmx::import);
        #[cfg(not(feature = "tiled"))]
        app.add_importer("tiled", ".tmx", |reader, map| {
            reader.file_error(
                map.path,
                "this program was built without the feature `tiled`",
            );
            reader.scene.lost_a_map = true;
            0
        });
    }

    fn is_unique(&self) -> bool {
        false
    }
}

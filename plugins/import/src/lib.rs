//! Brings other programs' maps into scenes. Each format is a Cargo feature.

#[cfg(any(feature = "tiled", feature = "ldtk"))]
mod common;
#[cfg(any(feature = "tiled", feature = "ldtk"))]
mod free_camera;
#[cfg(feature = "ldtk")]
mod ldtk;
#[cfg(any(feature = "tiled", feature = "ldtk"))]
mod neighbors;
#[cfg(feature = "tiled")]
mod tiled;

use bevy::prelude::*;
use glyphstage_camera::StageCameraPlugin;
use glyphstage_core::RequirePlugin;
use glyphstage_schema::{FileFormat, SchemaApp};
use glyphstage_visual::VisualPlugin;

#[cfg(feature = "ldtk")]
pub use ldtk::LdtkEntity;
#[cfg(feature = "tiled")]
pub use tiled::{TiledObject, TiledProperties};

const FORMATS: [(&str, &[&str]); 2] = [
    ("tiled", &[".tmx", ".tmj", ".json", ".world"]),
    ("ldtk", &[".ldtk"]),
];

/// Registers the importers. One whose feature is off says so when a game needs it.
#[derive(Default)]
pub struct ImportPlugin;

impl Plugin for ImportPlugin {
    fn build(&self, app: &mut App) {
        if app.is_repeat::<Self>() {
            return;
        }
        app.require_plugin::<StageCameraPlugin>()
            .require_plugin::<VisualPlugin>();
        #[cfg(any(feature = "tiled", feature = "ldtk"))]
        app.add_plugins((free_camera::plugin, neighbors::plugin));
        for (section, suffixes) in FORMATS {
            let suffixes = suffixes.iter().map(|&suffix| suffix.to_owned()).collect();
            let format = FileFormat {
                suffixes,
                options: &["solid"],
                levels: |_, _, _| Vec::new(),
            };
            match section {
                #[cfg(feature = "tiled")]
                "tiled" => tiled::register(app, format),
                #[cfg(feature = "ldtk")]
                "ldtk" => ldtk::register(app, format),
                _ => {
                    app.add_importer(section, format, move |reader, map| {
                        reader.file_error(
                            map.path,
                            format!("this program was built without the feature `{section}`"),
                        );
                        reader.scene.lost_a_map = true;
                        0
                    });
                }
            }
        }
    }

    fn is_unique(&self) -> bool {
        false
    }
}

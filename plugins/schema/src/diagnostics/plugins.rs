//! Names the plugin that an app lacks, when a file uses a part of the kit that belongs to it.

use bevy::prelude::*;
use glyphstage_core::AddedPlugins;

use super::ErrorMessage;

/// Each plugin with its crate, and the sections and fields that it adds.
const PLUGINS: [(&str, &str, &[&str]); 11] = [
    ("ActionsPlugin", "glyphstage_input", &["actions"]),
    ("CollisionPlugin", "glyphstage_collision", &[]),
    ("ImportPlugin", "glyphstage_import", &["tiled", "ldtk"]),
    ("MotionPlugin", "glyphstage_motion", &[]),
    ("SavePlugin", "glyphstage_save", &[]),
    (
        "StageCameraPlugin",
        "glyphstage_camera",
        &["camera", "views"],
    ),
    ("StoryPlugin", "glyphstage_story", &["rules", "scripts"]),
    ("TilemapsPlugin", "glyphstage_tilemap", &["maps"]),
    ("TweenPlugin", "glyphstage_tween", &[]),
    ("UiPlugin", "glyphstage_ui", &["ui", "theme"]),
    ("VisualPlugin", "glyphstage_visual", &["font"]),
];

fn require(world: &World, plugin: Option<&str>, name: &str) -> Result<(), ErrorMessage> {
    let Some(plugin) = plugin else { return Ok(()) };
    AddedPlugins::require(world, plugin, &format!("`{name}`"))
        .map_err(|fault| ErrorMessage::new(fault.code, fault.cause))
}

/// Fails if a section or a field is one that a missing plugin would add.
pub(crate) fn require_plugin_of_field(world: &World, field: &str) -> Result<(), ErrorMessage> {
    let owner = PLUGINS.iter().find(|(.., fields)| fields.contains(&field));
    require(world, owner.map(|(plugin, ..)| *plugin), field)
}

/// Fails if a component would do nothing. Bevy registers its type whether or not its plugin is there.
pub(crate) fn require_plugin_of_type(
    world: &World,
    info: &bevy::reflect::TypeInfo,
) -> Result<(), ErrorMessage> {
    let path = info.type_path_table();
    let owner = PLUGINS
        .iter()
        .find(|(_, name, _)| path.crate_name() == Some(name));
    require(world, owner.map(|(plugin, ..)| *plugin), path.short_path())
}

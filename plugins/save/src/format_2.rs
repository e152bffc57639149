//! Brings a save of format 2, which holds every value whole and no looks, to format 3.

use bevy::prelude::*;
use glyphstage_core::{SavedEntity, Snapshot, state_names};
use serde_json::{Value, json};

/// The kit's components that format 2 holds, so that an entity without one has lost it.
const HELD: [&str; 43] = [
    "action_movement",
    "bounce",
    "camera",
    "camera_bounds",
    "camera_follow",
    "camera_shake",
    "chase",
    "checkbox",
    "collider",
    "collision_body",
    "color_map",
    "dialogue_queued",
    "disabled",
    "disabled_by_parent",
    "display_pose",
    "errand",
    "facing",
    "gate",
    "grid_walker",
    "input_disabled",
    "knockback",
    "lifetime",
    "menu_list",
    "motion",
    "number_input",
    "panned",
    "parent",
    "patrol",
    "persistent",
    "player",
    "read_only",
    "route",
    "scroll",
    "select",
    "sight",
    "slider",
    "stride",
    "swept",
    "terrain",
    "text_input",
    "timer",
    "tweening",
    "wander",
];

pub(crate) fn migrate(state: &mut Snapshot, world: &World) {
    let was_held = |name: &&str| match name.trim_end_matches(".off").strip_prefix("kit.") {
        Some("sprite_animation" | "tiles") => name.contains(".off"),
        Some(name) => HELD.contains(&name),
        None => !name.starts_with("ron."),
    };
    let held: Vec<_> = state_names(world).filter(was_held).collect();
    for values in state.entities.values_mut() {
        let has_written_terrain = values.get("kit.terrain").is_some_and(Value::is_null);
        let patched = reshape(values);
        let is_lost = |name: &&&str| {
            !(values.contains_key(**name) || (has_written_terrain && **name == "kit.terrain"))
        };
        let removed = json!(held.iter().filter(is_lost).collect::<Vec<_>>());
        values.insert(Snapshot::REMOVED.into(), removed);
        values.insert(Snapshot::PATCHED.into(), json!(patched));
    }
}

/// Gives the names of the values that are now patches.
fn reshape(values: &mut SavedEntity) -> Vec<&'static str> {
    let mut patched = vec!["kit.actor_variables", "kit.sprite_animation"];
    if let Some(animation) = values.get_mut("kit.sprite_animation") {
        let time = animation.get_mut("time").map(Value::take);
        *animation = json!({
            "playing": animation["playing"], "heading": animation["heading"], "progress": animation["progress"],
            "time": {"$set": time},
        });
    }
    if values.get("kit.terrain").is_some_and(Value::is_null) {
        values.remove("kit.terrain");
    }
    if let Some(tiles) = values.get_mut("kit.tiles") {
        if let Some(edits) = tiles.get("Edits") {
            *tiles = json!({"edits": edits});
            patched.push("kit.tiles");
        } else {
            *tiles = tiles["Whole"].clone();
        }
    }
    if values
        .remove("kit.modal_hides")
        .is_some_and(|hides| hides == true)
    {
        values.insert("kit.modal".into(), json!({"dismiss": "Hide"}));
        patched.push("kit.modal");
    }
    for (holder, flag, marker) in [
        ("kit.camera_follow", "is_off", "kit.camera_follow.off"),
        ("kit.dialogue", "is_waiting", "kit.dialogue_queued"),
    ] {
        if values.get(holder).is_some_and(|value| value[flag] == true) {
            values.insert(marker.into(), true.into());
        }
    }
    patched
}

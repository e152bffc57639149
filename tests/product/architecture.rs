//! The crates keep to the layering that `docs/architecture.md` gives.

use std::collections::BTreeSet;
use std::fs;

use bevy::prelude::*;
use bevy::reflect::TypeRegistration;
use glyphstage::prelude::*;

use crate::support::{empty_game, fixture};

fn dependencies(name: &str) -> BTreeSet<String> {
    let manifest =
        fs::read_to_string(fixture(&format!("../../plugins/{name}/Cargo.toml"))).unwrap();
    let names = manifest
        .lines()
        .filter_map(|line| line.strip_prefix("glyphstage_")?.split(['.', ' ']).next());
    names
        .flat_map(|name| dependencies(name).into_iter().chain([name.to_owned()]))
        .collect()
}

#[test]
fn a_crate_depends_only_on_those_that_the_manual_lists_before_it() {
    let page = fs::read_to_string(fixture("../../docs/architecture.md")).unwrap();
    let table = page
        .split("\n## ")
        .find(|section| section.starts_with("The crates"))
        .unwrap();
    let cells = table
        .lines()
        .filter_map(|row| row.strip_prefix("| `")?.split(" | ").next());
    let mut earlier = BTreeSet::new();
    for name in cells
        .flat_map(|cell| cell.split('`').step_by(2))
        .filter(|name| !name.is_empty())
    {
        assert!(dependencies(name).is_subset(&earlier), "{name}");
        earlier.insert(name.to_owned());
    }
    assert_eq!(
        earlier.len(),
        fixture("../../plugins").read_dir().unwrap().count()
    );
}

#[test]
fn the_loader_the_ui_and_recordings_stand_apart() {
    assert_eq!(Vec::from_iter(dependencies("scene")), ["core", "schema"]);
    assert!(!dependencies("ui").contains("motion") && !dependencies("ui").contains("collision"));
    assert!(!dependencies("replay").contains("story"));
}

#[test]
fn an_inspector_can_read_the_public_state() {
    let game = empty_game();
    let registry = game.world().resource::<AppTypeRegistry>().read();
    for name in [
        "Actions",
        "Actor",
        "ActorVariables",
        "CameraFollow",
        "Clock",
        "Focus",
        "Knockback",
        "Origin",
        "Random",
        "Saves",
        "Scenes",
        "SimTimer",
        "StageCamera",
        "Tags",
        "Terrain",
        "TileGrid",
        "Tweening",
        "Variables",
        "View",
    ] {
        let registration = registry.get_with_short_type_path(name);
        assert!(
            registration.is_some_and(TypeRegistration::contains::<ReflectComponent>),
            "{name}"
        );
    }
    assert!(game.world().resource::<Clock>().path::<u64>("tick").is_ok());
}

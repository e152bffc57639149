//! The registry of state.

use std::collections::BTreeSet;

use bevy::prelude::*;
use glyphstage::core::{AfterTick, BeforeTick, state_class};
use glyphstage::prelude::*;
use serde::{Deserialize, Serialize};

use crate::support::*;

#[derive(Resource, Default)]
struct Unclassified(BTreeSet<String>, bevy::ecs::change_detection::Tick);

/// Lists what has changed since the tick began, and has no class.
fn note_changes(world: &mut World) {
    let (since, now) = (world.resource::<Unclassified>().1, world.change_tick());
    let mut names = Vec::new();
    for entity in world.iter_entities() {
        for id in entity.archetype().iter_components() {
            let is_changed = entity
                .get_change_ticks_by_id(id)
                .is_some_and(|ticks| ticks.is_changed(since, now));
            if is_changed && state_class(world, id).is_none() {
                names.push(world.components().get_name(id).unwrap().to_string());
            }
        }
    }
    world
        .resource_mut::<Unclassified>()
        .bypass_change_detection()
        .0
        .extend(names);
}

#[test]
fn all_that_a_tick_can_change_has_a_class() {
    let begin = |world: &mut World| {
        let now = world.increment_change_tick();
        world
            .resource_mut::<Unclassified>()
            .bypass_change_detection()
            .1 = now;
    };
    let watch = move |app: &mut App| {
        app.init_resource::<Unclassified>()
            .init_resource::<History>()
            .add_systems(
                BeforeTick,
                begin.after(glyphstage::save::SaveSystems::Remember),
            )
            .add_systems(AfterTick, note_changes);
    };
    let mut found = BTreeSet::new();
    for folder in [
        "assets",
        "examples/gallery",
        "tests/fixtures/busy",
        "tests/fixtures/arena",
    ] {
        let source = GameSource::open(format!("{}/{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let mut game = Harness::new(&source, watch).unwrap();
        game.play(&restless(1, 300)).unwrap();
        let world = game.world();
        found.extend(world.resource::<Unclassified>().0.clone());
        // A component of the kit needs a class even if no game here has changed it.
        let resources: BTreeSet<_> = world.resource_entities().iter().map(|(id, _)| id).collect();
        let unclassified = world
            .components()
            .iter_registered()
            .filter(|it| !resources.contains(&it.id()) && state_class(world, it.id()).is_none());
        let is_in_use = |id| {
            world
                .archetypes()
                .iter()
                .any(|archetype| archetype.contains(id))
        };
        found.extend(
            unclassified
                .filter(|it| is_in_use(it.id()))
                .map(|it| it.name().to_string())
                .filter(|name| name.starts_with("glyphstage")),
        );
    }
    // Bevy's own bookkeeping: schedules, systems, observers, diagnostics, and the time that the tick lends it.
    found.retain(|name| {
        !["bevy_diagnostic::", "bevy_ecs::", "bevy_time::"]
            .iter()
            .any(|own| name.starts_with(own))
    });
    assert_eq!(found, BTreeSet::new());
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Before {
    points: u32,
}

#[derive(Component, Clone, Default, Serialize, Deserialize)]
struct After {
    limit: Option<u32>,
    is_cursed: bool,
    points: u32,
}

#[derive(Resource, Default, Serialize, Deserialize)]
struct Weather(Vec<u8>, f32);

#[test]
fn a_new_field_or_feature_and_a_look_leave_the_hash_alone() {
    let mut old = game_with(|app| _ = app.register_state::<Before>("mana"));
    old.world_mut()
        .spawn((Actor::default(), Before { points: 3 }, Glyph::new("a")));
    let mut new = game_with(|app| {
        _ = app
            .register_state::<After>("mana")
            .init_resource::<Weather>()
            .register_state_resource::<Weather>("weather");
    });
    let mage = new
        .world_mut()
        .spawn((
            Actor::default(),
            After {
                points: 3,
                ..default()
            },
            Glyph::new("b"),
            DisplayPose::default(),
        ))
        .id();
    assert_eq!(new.step(3).hash(), old.step(3).hash());
    new.world_mut().get_mut::<After>(mage).unwrap().limit = Some(0);
    assert_ne!(new.hash(), old.hash());
}

#[test]
fn the_size_of_the_screen_is_no_part_of_the_hash() {
    let hashes = [None, Some(uvec2(30, 10))].map(|room| {
        let source = GameSource::open(concat!(env!("CARGO_MANIFEST_DIR"), "/assets")).unwrap();
        let mut game = Harness::new(&source.starting_at("wilds"), ()).unwrap();
        game.world_mut()
            .resource_mut::<glyphstage::input::Devices>()
            .set_room(room);
        game.hold("move", Vec2::X).step(90).hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
#[should_panic(expected = "the state name `mana` is registered twice")]
fn a_name_cannot_be_registered_twice() {
    game_with(|app| {
        _ = app
            .register_state::<Before>("mana")
            .register_state::<After>("mana");
    });
}

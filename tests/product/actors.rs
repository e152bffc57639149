//! Actors, their motion, and the registry of state.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage::core::snapshot;
use glyphstage::prelude::*;
use serde::{Deserialize, Serialize};

use crate::support::{assert_near, at, empty_game, faults_of, game_with};

fn in_spawn_order(game: &Harness) -> Vec<&str> {
    let entities = game.world().resource::<Roster>().iter();
    entities
        .filter_map(|entity| game.world().get::<Actor>(entity)?.id())
        .collect()
}

#[test]
fn spawn_order_survives_despawns_and_new_components() {
    let mut game =
        Harness::from_scene(r#"Scene(actors: [(id: "a"), (id: "b"), (id: "c")])"#).unwrap();
    game.actor("a").despawn();
    game.actor("b").insert((Name::new("moved"), Disabled));
    game.world_mut().spawn(Actor::new("a"));
    assert_eq!(in_spawn_order(&game), ["b", "c", "a"]);
}

#[test]
fn a_second_actor_with_an_id_is_reported_and_never_found() {
    let mut game = empty_game();
    let first = game.world_mut().spawn(Actor::new("hero")).id();
    game.world_mut().spawn(Actor::new("hero")).despawn();
    assert_eq!(game.find("hero"), Some(first));
    assert!(faults_of(&mut game)[0].ends_with("[duplicate-id]"));
}

#[test]
fn an_actor_spawned_in_a_tick_collides_in_it_and_moves_in_the_next() {
    let mut game = game_with(|app| {
        let spawn = |mut commands: Commands| {
            commands.spawn((
                Actor::new("shot"),
                Motion::new(Vec2::X, 60.0),
                Collider::circle(1.0),
            ));
        };
        app.add_systems(Simulation, spawn.in_set(Phase::Update).run_if(run_once))
            .add_observer(|_: On<ContactEnter>, mut variables: ResMut<Variables>| {
                variables.add("told", 1);
            });
    });
    game.world_mut().spawn(Collider::circle(1.0));
    assert_eq!(game.step(1).position("shot"), Vec2::ZERO);
    assert_eq!(game.variable("told"), 2);
    assert_near(game.step(1).position("shot"), (1.0, 0.0));
}

#[test]
fn a_removal_holds_for_the_phases_that_remain() {
    let mut game = game_with(|app| {
        let stop = |mover: Single<Entity, With<Motion>>, mut commands: Commands| {
            commands.entity(*mover).remove::<Motion>();
        };
        app.add_systems(Simulation, stop.in_set(Phase::Update));
    });
    game.world_mut()
        .spawn((Actor::new("hero"), Motion::new(Vec2::X, 60.0)));
    assert_eq!(game.step(2).position("hero"), Vec2::ZERO);
}

#[test]
fn disabling_an_actor_stops_its_children_and_keeps_their_own_switch() {
    let mut game = Harness::from_scene(
        r#"Scene(actors: [(id: "cart", children: [
            (id: "on", components: [Motion(direction: (1, 0), speed: 60)]),
            (id: "off", enabled: false, components: [Motion(direction: (1, 0), speed: 60)]),
        ])])"#,
    )
    .unwrap();
    game.actor("cart").insert(Disabled);
    assert_eq!(game.step(5).position("on"), Vec2::ZERO);
    game.actor("cart").remove::<Disabled>();
    assert_near(game.step(5).position("on"), (5.0, 0.0));
    assert_eq!(game.position("off"), Vec2::ZERO);
}

#[test]
fn one_component_can_be_switched_off() {
    let mut game =
        Harness::from_scene(r#"Scene(actors: [(id: "hero", components: [Character(speed: 60)])])"#)
            .unwrap();
    game.actor("hero")
        .insert((Off::<Motion>::default(), Off::<Glyph>::default()));
    assert_eq!(
        game.hold("move", Vec2::X).step(5).position("hero"),
        Vec2::ZERO
    );
    assert_eq!(game.screen().concat().trim(), "");
    game.actor("hero").remove::<Off<Motion>>();
    assert_near(game.step(5).position("hero"), (5.0, 0.0));
}

#[test]
fn motion_is_not_normalised_but_the_move_action_is() {
    let mut game = Harness::from_scene(
        r#"Scene(actors: [
            (id: "arrow", components: [Motion(direction: (3, 4), speed: 10)]),
            (id: "hero", components: [Character(speed: 10), ActionMovement(scale: 2)]),
        ])"#,
    )
    .unwrap();
    game.hold("move", Vec2::ONE).step(60);
    assert_near(game.position("arrow"), (30.0, 40.0));
    assert_near(game.position("hero"), Vec2::ONE.normalize() * 20.0);
}

#[test]
fn a_non_finite_step_is_reported_and_never_taken() {
    for motion in [
        Motion::new(Vec2::NAN, 1.0),
        Motion::new(Vec2::X, f32::INFINITY),
        Motion::new(Vec2::MAX, f32::MAX),
    ] {
        let mut game = empty_game();
        game.world_mut()
            .spawn((Actor::new("hero"), at(1.0, 2.0), motion));
        assert_eq!(game.step(3).position("hero"), vec2(1.0, 2.0));
        let [fault] = &faults_of(&mut game)[..] else {
            panic!("expected one fault")
        };
        assert!(fault.starts_with(r#"actor "hero": "#) && fault.ends_with("[non-finite]"));
    }
}

#[derive(Component, Serialize, Deserialize)]
struct Health(u8);

#[test]
fn a_games_own_component_joins_the_hash_and_the_snapshot() {
    let mut game = game_with(|app| _ = app.register_state::<Health>("health"));
    game.world_mut().spawn((Actor::new("hero"), Health(3)));
    let mut hashes = vec![game.hash()];
    let changes: [fn(EntityWorldMut); 4] = [
        |mut hero| hero.get_mut::<Health>().unwrap().0 = 2,
        |mut hero| _ = hero.insert(Off::<Health>::default()),
        |mut hero| _ = hero.insert(Disabled),
        |mut hero| _ = hero.remove::<Health>(),
    ];
    for change in changes {
        change(game.actor("hero"));
        assert!(!hashes.contains(&game.hash()));
        hashes.push(game.hash());
    }
    game.actor("hero")
        .remove::<(Disabled, Off<Health>)>()
        .insert((Health(3), Name::new("not state")));
    assert_eq!(game.hash(), hashes[0]);
    let state = snapshot(game.world_mut()).unwrap();
    assert_eq!(state.entities.values().next().unwrap()["health"], 3);
}

#[test]
fn a_ball_bounces_round_a_room_at_its_own_angle() {
    let mut game = Harness::from_scene(r#"Scene(
        maps: [(legend: {'x': (collision: Solid), '.': ()}, rows: ["xxxxxxx", "x.....x", "x.....x", "x.....x", "xxxxxxx"])],
        actors: [(id: "ball", tile: (1, 1), components: [
            Bounce, Motion(direction: (0.8, -0.6), speed: 150),
            Collider(shape: Circle(radius: 4), response: Solid), CollisionBody,
        ])],
    )"#).unwrap();
    let mut turns = 0;
    for _ in 0..1200 {
        let before = game.actor("ball").get::<Motion>().unwrap().direction;
        let after = game
            .step(1)
            .actor("ball")
            .get::<Motion>()
            .unwrap()
            .direction;
        assert_near(after.abs(), (0.8, 0.6));
        turns += u32::from(after != before);
    }
    assert!((60..90).contains(&turns), "{turns}");
}

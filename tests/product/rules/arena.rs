//! A room of action in RON alone: `fixtures/arena`.

use bevy::prelude::*;
use glyphstage::prelude::*;

use crate::support::{assert_near, faults, fixture, tagged, variable_of};

fn with_hero_at(x: f32, y: f32) -> Harness {
    let mut game = Harness::new(&GameSource::open(fixture("arena")).unwrap(), ()).unwrap();
    Teleport(vec2(x, y)).apply(game.actor("hero"));
    game
}

fn health(game: &mut Harness, id: &str) -> i64 {
    variable_of(game, id, "health")
}

#[test]
fn the_archer_aims_at_the_hero_whose_wound_knocks_them_back() {
    // Three across and four down from the archer, in steps of 16.
    let start = vec2(136.0, -88.0);
    let mut game = with_hero_at(start.x, start.y);
    let arrow = tagged(game.step(61), "arrow")[0];
    assert_near(
        game.world().get::<Motion>(arrow).unwrap().direction,
        (-0.6, -0.8),
    );
    assert_eq!(health(game.step(50), "hero"), 8);
    assert_near(game.position("hero"), start + vec2(-0.6, -0.8) * 20.0);
    assert_eq!(tagged(&game, "arrow"), []);
}

#[test]
fn the_archer_cannot_see_through_a_wall() {
    let mut game = with_hero_at(24.0, -24.0);
    assert!((0..200).all(|_| tagged(game.step(1), "arrow").is_empty()));
}

#[test]
fn a_wound_leaves_the_hero_briefly_invulnerable() {
    // The corner keeps the hero from being knocked off the spikes.
    let mut game = with_hero_at(22.0, -122.0);
    let samples = [1, 58, 2, 58, 2].map(|ticks| health(game.step(ticks), "hero"));
    assert_eq!(samples, [8, 8, 7, 7, 6]);
    assert_near(game.position("hero"), (22.0, -122.0));
}

#[test]
fn the_sword_hits_what_the_hero_faces_and_a_wall_stops_the_knockback() {
    let mut game = with_hero_at(166.0, -24.0);
    game.play("hold move left for 1\ntap attack\nwait 20")
        .unwrap();
    assert_eq!(health(&mut game, "archer"), 2);
    game.play("hold move right for 1\ntap attack\nwait 20")
        .unwrap();
    assert_eq!(health(&mut game, "archer"), 1);
    assert_near(game.position("archer"), (202.0, -24.0));
    assert_eq!(tagged(&game, "sword"), []);
    game.play("hold move right for 15\ntap attack\nwait 20")
        .unwrap();
    assert_eq!(game.find("archer"), None);
    assert_eq!(faults(game.world()), [""; 0]);
}

#[test]
fn the_gate_is_open_while_anything_stands_on_the_plate() {
    let is_open = |game: &mut Harness| {
        game.actor("gate").get::<Collider>().unwrap().response == CollisionResponse::Trigger
    };
    let mut game = with_hero_at(24.0, -56.0);
    assert!(!is_open(game.step(1)));
    // The hero pushes the crate onto the plate, and leaves it there.
    assert!(is_open(game.play("hold move right for 50").unwrap()));
    assert!(is_open(game.play("hold move left for 30").unwrap()));
    Teleport(vec2(40.0, -24.0)).apply(game.actor("crate"));
    assert!(!is_open(game.step(1)));
    assert!(is_open(game.play("hold move right for 40").unwrap()));
}

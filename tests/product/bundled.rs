//! Emberwick, the game in `assets/`.

use bevy::prelude::*;
use glyphstage::prelude::*;
use glyphstage::visual::Source;

use crate::support::{assert_on_screen, faults, fixture, go_to, is_on_screen, scene_of, tagged};

fn emberwick(scene: &str) -> Harness {
    let source = GameSource::open(concat!(env!("CARGO_MANIFEST_DIR"), "/assets")).unwrap();
    Harness::new(&source.starting_at(scene), ()).unwrap()
}

#[test]
fn a_script_plays_it_from_its_title_to_its_ending() {
    let script = std::fs::read_to_string(fixture("../../assets/tests/story.input")).unwrap();
    let mut game = emberwick("title");
    game.play(&script).unwrap();

    assert_eq!(scene_of(&game), "ending");
    let feats = ["stones", "key", "ember", "falls"].map(|name| game.variable(name));
    assert_eq!(feats, [3, 1, 1, 0]);
    assert_on_screen(&mut game, "The End");
    assert_eq!(faults(game.world()), [""; 0]);
}

#[test]
fn the_goal_and_the_keys_show_within_seconds() {
    let mut game = emberwick("title");
    assert_on_screen(game.step(1), "Bring back its ember.");
    game.tap("confirm").step(120);
    assert_on_screen(&mut game, "walk  Enter talk, use  X sword  Esc menu");
    assert_on_screen(&mut game, "Keeper Maud");
}

#[test]
fn a_fallen_hero_tries_again_with_full_health() {
    let mut game = emberwick("wilds");
    let start = game.step(1).position("hero");
    let monster = tagged(&game, "monster")[0];
    let has_fallen = (0..1000).any(|_| {
        let place = game.position("hero").extend(3.0);
        let mut transform = game.world_mut().get_mut::<Transform>(monster).unwrap();
        transform.translation = place;
        is_on_screen(game.step(1), "You have fallen")
    });
    assert!(has_fallen);
    assert_eq!([game.variable("health"), game.variable("falls")], [0, 1]);

    game.world_mut().despawn(monster);
    game.tap("confirm").step(5);
    assert_eq!(game.variable("health"), 6);
    game.hold("move", Vec2::X).step(20);
    assert!(game.position("hero").x > start.x);
}

#[test]
fn the_title_continues_from_the_autosave() {
    let folder = tempfile::tempdir().unwrap();
    let playing = |scene| {
        let mut game = emberwick(scene);
        let saves = Saves::in_folder(folder.path());
        game.world_mut().insert_resource(saves);
        game
    };
    go_to(&mut playing("wilds"), "barrow").step(60);

    let mut game = playing("title");
    assert_on_screen(game.step(2), "Continue");
    game.tap("confirm").step(5);
    assert_eq!((scene_of(&game), game.variable("sword")), ("barrow", 1));
}

#[test]
fn a_walk_plays_its_clip_and_ends_facing_the_same_way() {
    let mut game = emberwick("wilds");
    let frame = |game: &mut Harness| match &game.actor("hero").get::<Renderable>().unwrap().source {
        Source::Sheet(sheet) => sheet.frame.clone(),
        _ => panic!("the hero is drawn from a sheet"),
    };
    game.hold("move", Vec2::X);
    let mut frames: Vec<_> = (0..28).map(|_| frame(game.step(1))).collect();
    frames.dedup();
    assert_eq!(frames, [8, 9, 10, 11, 8].map(Into::into));
    assert_eq!(frame(game.release("move").step(20)), 8.into());
}

//! Clips.

use bevy::prelude::*;
use glyphstage::prelude::*;
use glyphstage::visual::{Frame, Source};

use super::game_of;
use crate::support::clock;

#[derive(Resource, Default)]
struct Finishes(Vec<(u64, String)>);

/// One cell that shows an animated glyph.
fn flipbook(animation: &str) -> Harness {
    let components = format!("Glyph, Motion(speed: 0.001), SpriteAnimation({animation})");
    let scene = format!(r#"actors: [(id: "it", at: (4, -8), components: [{components}])]"#);
    let mut game = game_of((1, 1), &scene);
    let note = |end: On<ClipFinished>, clock: Res<Clock>, mut all: ResMut<Finishes>| {
        all.0.push((clock.tick(), end.clip.clone()));
    };
    game.app_mut()
        .init_resource::<Finishes>()
        .add_observer(note);
    game
}

fn watch(game: &mut Harness, ticks: usize) -> String {
    (0..ticks).map(|_| game.step(1).screen().concat()).collect()
}

fn control(game: &mut Harness, action: impl FnOnce(&mut SpriteAnimation)) {
    action(&mut game.actor("it").get_mut::<SpriteAnimation>().unwrap());
}

fn push(game: &mut Harness, direction: Vec2) {
    game.actor("it").get_mut::<Motion>().unwrap().direction = direction;
}

#[test]
fn a_clip_that_plays_once_finishes_once_after_its_last_frame() {
    let mut game =
        flipbook(r#"clips: {"pop": (glyphs: ["a", "b", "c"], fps: 20, looping: false)}"#);
    assert_eq!(watch(&mut game, 14), "aabbbccccccccc");
    assert_eq!(game.world().resource::<Finishes>().0, [(9, "pop".into())]);
    control(&mut game, |animation| animation.play("pop"));
    assert_eq!(watch(&mut game, 4), "aabb");
    control(&mut game, SpriteAnimation::stop);
    assert_eq!(watch(&mut game, 12), "a".repeat(12));
    assert_eq!(game.world().resource::<Finishes>().0.len(), 1);
}

#[test]
fn a_loop_can_be_paused_resumed_and_restarted() {
    let mut game = flipbook(r#"clips: {"spin": (glyphs: ["a", "b", "c"], fps: 60)}"#);
    assert_eq!(watch(&mut game, 4), "bcab");
    control(&mut game, SpriteAnimation::pause);
    control(&mut game, |animation| animation.play("spin"));
    assert_eq!(watch(&mut game, 2), "bb");
    control(&mut game, SpriteAnimation::resume);
    assert_eq!(watch(&mut game, 1), "c");
    clock(&mut game).pause();
    assert_eq!(watch(&mut game, 2), "cc");
    clock(&mut game).resume();
    control(&mut game, SpriteAnimation::restart);
    assert_eq!(watch(&mut game, 2), "bc");
}

#[test]
fn four_directions_follow_motion_and_let_an_action_finish() {
    let mut game = flipbook(
        r#"follows_motion: true, clips: {
            "idle_down": (glyphs: ["v"]), "idle_left": (glyphs: ["<"]),
            "walk_left": (glyphs: ["1", "2"], fps: 60), "walk_up": (glyphs: ["3", "4"], fps: 60),
            "hit": (glyphs: ["!"], fps: 20, looping: false),
        }"#,
    );
    assert_eq!(watch(&mut game, 1), "v");
    push(&mut game, vec2(-1.0, 1.0));
    assert_eq!(watch(&mut game, 3), "121");
    push(&mut game, Vec2::ZERO);
    control(&mut game, |animation| animation.play("hit"));
    assert_eq!(watch(&mut game, 4), "!!<<");
    push(&mut game, Vec2::Y);
    assert_eq!(watch(&mut game, 2), "34");
    push(&mut game, Vec2::ZERO);
    assert_eq!(watch(&mut game, 3), "333");
}

#[test]
fn a_clip_can_name_the_frames_of_a_sheet_of_rectangles() {
    let mut game = game_of(
        (1, 1),
        r#"actors: [(id: "it", components: [
            Renderable(source: Sheet(image: "hero.png", rects: [(0, 0, 4, 4), (2, 2, 22, 10)], names: {"big": 1})),
            SpriteAnimation(clips: {"grow": (frames: [0, "big"], fps: 60)}),
        ])]"#,
    );
    let art = game.step(1).actor("it").get::<Renderable>().cloned();
    let Source::Sheet(sheet) = art.unwrap().source else {
        panic!("it is drawn from a sheet");
    };
    assert_eq!(sheet.frame, Frame::from("big"));
    let pixels = sheet.locate(&sheet.frame, uvec2(24, 12)).unwrap();
    assert_eq!(pixels, URect::new(2, 2, 24, 12));
}

//! Input that a person writes.

use bevy::prelude::*;
use glyphstage::input::{InputFrame, Pointer};
use glyphstage::prelude::*;

use super::game_with_actions;
use crate::support::{assert_near, clock};

#[test]
fn a_script_holds_waits_and_taps() {
    let mut game = game_with_actions([]);
    game.world_mut()
        .spawn((Actor::new("hero"), Character::new(60.0)));
    let script = "hold move right for 0.5s # half a second\n\n\thold move up\nwait 10\nrelease move\ntap confirm\ntap confirm";
    assert_near(game.play(script).unwrap().position("hero"), (30.0, 10.0));
    assert_eq!(
        (game.variable("+confirm"), clock(&mut game).tick()),
        (2, 44)
    );
}

#[test]
fn a_script_clicks_and_types() {
    #[derive(Resource, Default)]
    struct Seen(Vec<String>);

    let watch = |pointer: Res<Pointer>, frame: Res<InputFrame>, mut seen: ResMut<Seen>| {
        let click = pointer
            .cell()
            .zip(pointer.world())
            .filter(|_| pointer.just_pressed());
        seen.0.push(click.map_or(frame.text(), |(cell, point)| {
            format!("{} {}", *cell, *point)
        }));
    };
    let mut game = game_with_actions([]);
    game.app_mut()
        .init_resource::<Seen>()
        .add_systems(Simulation, watch.in_set(Phase::Input));
    game.play("click 68 17\ntype Grüße # 1").unwrap();
    assert_eq!(
        game.world().resource::<Seen>().0,
        ["[68, 17] [15, 10]", "", "Grüße # 1"]
    );
}

#[test]
fn every_bad_line_is_reported() {
    let report = game_with_actions([])
        .play("jump\nhold mvoe up\nhold move up 30\nwait -1")
        .err()
        .unwrap();
    let problems: Vec<_> = report
        .problems()
        .iter()
        .map(|problem| (problem.place.unwrap(), &*problem.cause))
        .collect();
    assert_eq!(
        problems,
        [
            (
                (1, 1),
                "unknown command `jump`; expected hold, release, tap, wait, click, drag, wheel, key, type, expect, scene, seed or load"
            ),
            (
                (2, 6),
                "there is no action `mvoe`; the game has: cancel, confirm, move, navigate"
            ),
            (
                (3, 14),
                "`move` takes up, down, left or right, or two numbers; a time goes after `for`"
            ),
            (
                (4, 6),
                "expected ticks such as `30`, or seconds such as `0.5s`"
            ),
        ]
    );
}

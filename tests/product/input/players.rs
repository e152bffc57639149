//! Several controllers, and input that code owns.

use bevy::prelude::*;
use glyphstage::prelude::*;
use leafwing_input_manager::prelude::*;

use super::{Player, game_with_actions, key_button};
use crate::support::{faults_of, game_with, source};

#[derive(Actionlike, Clone, Debug, PartialEq, Eq, Hash, Reflect)]
enum Duel {
    #[actionlike(DualAxis)]
    Run,
    Fire,
}

#[test]
fn two_players_share_a_keyboard_through_their_own_enum() {
    use KeyCode::{KeyA, KeyD, KeyF, KeyI, KeyJ, KeyK, KeyL, KeyP, KeyS, KeyW};

    let mut game = game_with(|app| {
        let layout = |keys, fire| {
            [
                (Duel::Run, ActionDef::axis_2d().with_keys(keys)),
                (Duel::Fire, key_button(fire)),
            ]
        };
        app.add_controller("left", layout([KeyW, KeyA, KeyS, KeyD], KeyF))
            .add_controller("right", layout([KeyI, KeyJ, KeyK, KeyL], KeyP));
    });
    let players = ["left", "right"].map(|name| {
        game.world_mut()
            .spawn((Controller::new(name), ActionState::<Duel>::default()))
            .id()
    });
    let read = |game: &Harness| {
        players.map(|player| {
            let state = game.world().get::<ActionState<Duel>>(player).unwrap();
            (state.axis_pair(&Duel::Run), state.just_pressed(&Duel::Fire))
        })
    };
    game.down(KeyW).down(KeyL).down(KeyP).up(KeyP);
    assert_eq!(read(game.step(1)), [(Vec2::Y, false), (Vec2::X, true)]);
    assert_eq!(read(game.step(1)), [(Vec2::Y, false), (Vec2::X, false)]);
}

#[test]
fn actions_can_be_defined_in_game_ron() {
    let settings = r#"Game(actions: {
        "jump": Button(controls: [Char('J'), Key(KeyK)]),
        "aim": Axis2d(up: [Key(KeyK)], right: [Key(KeyL)], normalize: false),
    })"#;
    let mut game = Harness::new(
        &source(&[("game.ron", settings), ("main.scene.ron", "Scene()")]),
        (),
    )
    .unwrap();
    game.down(KeyCode::KeyK).down(KeyCode::KeyL).step(1);
    assert_eq!(
        (
            game.actions().pressed("jump"),
            game.actions().axis_pair("aim")
        ),
        (true, Vec2::ONE)
    );
}

#[test]
fn a_source_fakes_no_keys_and_lets_go_when_despawned() {
    let mut game = game_with_actions([("jump", key_button(KeyCode::Space))]);
    let mut pilot = ActionSource::default();
    pilot.press("jump");
    pilot.press("fly");
    let pilot = game.world_mut().spawn(pilot).id();
    game.step(1);
    assert!(game.actions().pressed("jump") && !game.actions().pressed("confirm"));
    assert_eq!(
        game.world()
            .resource::<ButtonInput<KeyCode>>()
            .get_pressed()
            .count(),
        0
    );
    assert!(faults_of(&mut game)[0].starts_with(r#"action "fly""#));
    game.world_mut().despawn(pilot);
    assert!(game.step(1).actions().just_released("jump"));
}

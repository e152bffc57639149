//! A host's leafwing `InputMap` as a source of bindings.

use bevy::prelude::*;
use glyphstage::input::{Bindings, DeviceEvent};
use glyphstage::prelude::*;
use glyphstage::replay::{Recorder, Recording};
use leafwing_input_manager::prelude::*;

use super::Player;
use crate::support::{folder_of, game_with};

use KeyCode::{ArrowUp, KeyD, KeyF, KeyJ, KeyW, ShiftLeft};

#[derive(Actionlike, Clone, Debug, PartialEq, Eq, Hash, Reflect)]
enum Ship {
    #[actionlike(DualAxis)]
    Fly,
    #[actionlike(Axis)]
    Zoom,
    Fire,
    Bomb,
}

fn count(ships: Query<(&Actor, &ActionState<Ship>)>, mut variables: ResMut<Variables>) {
    for (actor, state) in &ships {
        for action in [Ship::Fire, Ship::Bomb] {
            variables.add(
                &format!("{}/{action:?}", actor.id().unwrap()),
                state.just_pressed(&action).into(),
            );
        }
    }
}

fn two_players(app: &mut App) {
    let one = InputMap::new([(Ship::Fire, KeyF)])
        .with(
            Ship::Bomb,
            ButtonlikeChord::modified(ModifierKey::Shift, KeyF),
        )
        .with_dual_axis(Ship::Fly, VirtualDPad::wasd().with_circle_bounds(1.0))
        .with_dual_axis(
            Ship::Fly,
            VirtualDPad::arrow_keys().inverted_y().sensitivity(2.0),
        )
        .with_axis(Ship::Zoom, MouseScrollAxis::Y);
    app.add_input_map("one", &one, Some(0))
        .add_input_map("two", &InputMap::new([(Ship::Fire, KeyJ)]), Some(1))
        .add_systems(Simulation, count.in_set(Phase::Update));
}

fn duel() -> GameSource {
    GameSource::from_scene(
        r#"Scene(actors: [(id: "a", components: [Controller("one")]), (id: "b", components: [Controller("two")])])"#,
    )
}

#[test]
fn each_binding_has_its_own_processors() {
    let mut game = Harness::new(&duel(), two_players).unwrap();
    let state = |game: &mut Harness| {
        game.step(1)
            .actor("a")
            .get::<ActionState<Ship>>()
            .unwrap()
            .clone()
    };
    assert!(
        state(game.down(KeyW).down(KeyD))
            .axis_pair(&Ship::Fly)
            .abs_diff_eq(Vec2::ONE.normalize(), 1e-6)
    );
    assert_eq!(
        state(game.up(KeyW).up(KeyD).down(ArrowUp)).axis_pair(&Ship::Fly),
        vec2(0.0, -2.0)
    );
    assert_eq!(
        state(game.send(DeviceEvent::Wheel(vec2(0.0, -3.0)))).value(&Ship::Zoom),
        1.0
    );
}

#[test]
fn taps_clash_rebind_and_replay_for_each_player() {
    let folder = folder_of(&[]);
    let file = folder.path().join("duel.replay");
    let mut game = Harness::new(&duel(), two_players).unwrap();
    Recorder::start(game.world_mut(), &file).unwrap();
    game.down(KeyF)
        .up(KeyF)
        .down(KeyF)
        .up(KeyF)
        .down(KeyJ)
        .up(KeyJ);
    game.down(ShiftLeft)
        .down(KeyF)
        .up(KeyF)
        .up(ShiftLeft)
        .down(ArrowUp)
        .step(6);
    let pad = [Control::Pad(GamepadButton::West)];
    game.world_mut()
        .resource_mut::<Bindings>()
        .rebind("two/Fire", Lane::Press, pad)
        .unwrap();
    for slot in [0, 1] {
        game.send(DeviceEvent::PadButton(slot, GamepadButton::West, 1.0))
            .step(1);
        game.send(DeviceEvent::PadButton(slot, GamepadButton::West, 0.0))
            .step(1);
    }
    let counts =
        |game: &Harness| ["a/Fire", "a/Bomb", "b/Fire", "b/Bomb"].map(|name| game.variable(name));
    assert_eq!(counts(&game), [2, 1, 2, 0]);
    Recorder::finish(game.world_mut()).unwrap();

    let recording = Recording::open(&file).unwrap();
    let mut again = Harness::new(&recording.prepare(duel()), two_players).unwrap();
    again.sync_test(recording, 3).unwrap();
    assert_eq!(counts(&again), [2, 1, 2, 0]);
}

#[test]
fn a_wrong_controller_is_a_fault() {
    let mut game = game_with(two_players);
    game.world_mut().spawn(Controller::new("tow"));
    assert!(game.step(1).faults()[0].to_string().contains("`two`"));
}

#[test]
#[should_panic(expected = "Fly is bound to a `MouseMove`")]
fn an_input_that_no_control_stands_for_is_named() {
    App::new().add_input_map(
        "one",
        &InputMap::default().with_dual_axis(Ship::Fly, MouseMove::default()),
        None,
    );
}

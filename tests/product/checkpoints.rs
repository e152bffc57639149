//! Checkpoints, undo and restart.

use std::time::Duration;

use bevy::prelude::*;
use glyphstage::core::{BeforeTick, SceneEnding};
use glyphstage::input::{ActionSystems, InputFrame};
use glyphstage::prelude::*;

use crate::support::*;

#[derive(Resource, Default)]
struct Heard(Vec<&'static str>);

fn listen(app: &mut App) {
    app.init_resource::<Heard>()
        .add_observer(|_: On<SceneEnding>, mut heard: ResMut<Heard>| heard.0.push("ending"))
        .add_observer(|_: On<SceneStarted>, mut heard: ResMut<Heard>| heard.0.push("started"))
        .add_observer(|_: On<TweenEnded>, mut heard: ResMut<Heard>| heard.0.push("tween"));
}

#[test]
fn a_restore_is_in_place_and_nobody_hears_of_it() {
    let scene = r#"Scene(camera: (follow: "bat"), actors: [
        (id: "hero", components: [Character]),
        (id: "bat", at: (50, 0), components: [Collider, Tween(of: Position, to: (90, 0), seconds: 9)], children: [(id: "a"), (id: "b"), (id: "c")]),
    ])"#;
    let mut game = Harness::new(&GameSource::from_scene(scene), listen).unwrap();
    let fired = |_: On<TimerFired>, mut variables: ResMut<Variables>| variables.add("fired", 1);
    game.step(2)
        .actor("bat")
        .insert((
            Name::new("Bruce"),
            SimTimer::every(Duration::from_millis(100)),
        ))
        .observe(fired);
    let (hero, checkpoint) = (
        game.find("hero").unwrap(),
        Checkpoint::take(game.step(1).world_mut()),
    );
    let expected = (game.step(20).hash(), game.screen(), game.variable("fired"));

    for victim in ["a", "bat", "bat"] {
        game.actor(victim).despawn();
        let horse = game
            .world_mut()
            .spawn(Actor::new("horse"))
            .add_child(hero)
            .id();
        game.step(3).world_mut().insert_resource(Heard::default());
        checkpoint.restore(game.world_mut());
        assert_eq!(game.world().resource::<Heard>().0, [""; 0]);
        assert!(game.find("hero") == Some(hero) && game.world().get_entity(horse).is_err());
        let children = ["a", "b", "c"].map(|id| game.find(id).unwrap());
        assert_eq!(
            game.actor("bat").get::<Children>().unwrap().to_vec(),
            children
        );
        assert_eq!(game.actor("bat").get(), Some(&Name::new("Bruce")));
        assert_eq!(
            (game.step(20).hash(), game.screen(), game.variable("fired")),
            expected
        );
    }
    assert_eq!(faults(game.world()), [""; 0]);
}

#[derive(Resource)]
struct Remote(InputFrame);

#[test]
fn a_held_button_is_not_pressed_again_and_the_context_comes_back() {
    let scene =
        GameSource::from_scene(r#"Scene(rules: [(when: Pressed("confirm"), do: Add("shots"))])"#);
    let impose =
        |remote: If<Res<Remote>>, mut frame: ResMut<InputFrame>| *frame = remote.0.0.clone();
    let mut game = Harness::new(&scene, move |app: &mut App| {
        _ = app.add_systems(BeforeTick, impose.after(ActionSystems::Sample));
    })
    .unwrap();
    game.world_mut()
        .resource_mut::<Actions>()
        .push_context("driving");
    let held = game
        .step(1)
        .press("confirm")
        .step(5)
        .world()
        .resource::<InputFrame>()
        .clone();
    game.world_mut().insert_resource(Remote(held));
    let checkpoint = Checkpoint::take(game.world_mut());
    game.step(5)
        .world_mut()
        .resource_mut::<Actions>()
        .pop_context();
    checkpoint.restore(game.step(5).world_mut());
    assert_eq!(
        (
            game.step(5).variable("shots"),
            game.world().resource::<Actions>().context()
        ),
        (1, "driving")
    );
}

fn puzzle() -> Harness {
    let rules = r#"
        (when: Signal("undo"), do: Undo),
        (when: Pressed("cancel"), do: Undo),
        (when: Signal("restart"), do: Restart),
        (when: Signal("move"), do: [Checkpoint, Add("moves"), Checkpoint]),"#;
    let main = format!(
        r#"Scene(maps: [(legend: {{'.': (glyph: "."), 'x': (glyph: "x")}}, rows: ["..."])], actors: [(id: "crate", at: (0, 60), components: [Glyph(text: "CRATE"), Remembered])], rules: [{rules}
        (when: Signal("smash"), do: [Checkpoint, Wait(0), Despawn("crate"), SetTile(Tile(1, 0), 'x')]),
        (when: Pressed("confirm"), do: [Checkpoint, Add("moves"), GoTo("next")]),
    ])"#
    );
    game_of(&[
        ("main.scene.ron", &main),
        ("next.scene.ron", &format!("Scene(rules: [{rules}])")),
    ])
}

fn moves(game: &mut Harness, count: usize) -> &mut Harness {
    for _ in 0..count {
        game.tap("confirm").step(2);
    }
    game
}

#[test]
fn undo_goes_back_one_checkpoint_at_a_time_and_leaves_the_input_and_the_ticks() {
    let scene = r#"Scene(actors: [(id: "crate", components: [Glyph(text: "CRATE"), Remembered])], rules: [
        (when: Pressed("confirm"), do: [Checkpoint, Add("moves"), Checkpoint]),
        (when: Changed("moves"), if: Equal("moves", 3), do: Despawn("crate")),
        (when: Pressed("cancel"), do: Undo),
    ])"#;
    let mut game = Harness::from_scene(scene).unwrap();
    assert_eq!(moves(game.step(1), 3).find("crate"), None);
    assert_eq!(game.press("cancel").step(30).variable("moves"), 2);
    assert_on_screen(&mut game, "CRATE");
    game.release("cancel")
        .step(1)
        .play(&"tap cancel\n".repeat(5))
        .unwrap();
    assert_eq!((game.variable("moves"), clock(&mut game).tick()), (0, 48));
    assert!(go_to(&mut game, "main").find("crate").is_some());

    game.world_mut().resource_mut::<History>().limit = 2;
    moves(&mut game, 5).play(&"tap cancel\n".repeat(5)).unwrap();
    assert_eq!(game.variable("moves"), 3);
}

#[test]
fn undo_crosses_scenes_and_restart_follows_it() {
    let mut game = puzzle();
    let start = game.step(2).screen();
    game.world_mut().resource_mut::<Variables>().set("moves", 7);
    game.actor("crate").despawn();
    assert_eq!(scene_of(moves(&mut game, 1)), "next");
    game.world_mut()
        .resource_mut::<Variables>()
        .set("moves", 50);
    assert_eq!(signal(&mut game, "restart").variable("moves"), 8);
    game.tap("cancel").step(2);
    assert_eq!((scene_of(&game), game.variable("moves")), ("main", 7));
    assert_eq!(
        (
            signal(&mut game, "restart").variable("moves"),
            game.screen()
        ),
        (0, start)
    );
}

#[test]
fn restart_after_a_load_goes_to_the_start_of_the_scene() {
    let mut game = puzzle();
    let start = game.step(2).screen();
    signal(signal(&mut game, "move"), "smash").step(3);
    for _ in 0..2 {
        let text = Saves::export(game.world_mut()).unwrap();
        game = puzzle();
        Saves::import(game.world_mut(), text).unwrap();
        assert_on_screen(game.step(1), "x");
    }
    for _ in 0..2 {
        let tick = clock(signal(&mut game, "move")).tick();
        assert_eq!(
            (
                signal(&mut game, "restart").variable("moves"),
                game.screen()
            ),
            (0, start.clone())
        );
        assert_eq!(clock(&mut game).tick(), tick + 1);
    }
}

use bevy::prelude::*;
use glyphstage::core::SceneEnding;
use glyphstage::prelude::*;
use glyphstage::scene::SceneChangeFailed;

use crate::support::{
    assert_near, assert_on_screen, faults_of, game_of, go_to, scene_of, tagged, variable_of,
    with_defaults,
};

#[derive(Resource, Default)]
struct Log(Vec<String>);

fn log_scenes(app: &mut App) {
    app.init_resource::<Log>()
        .add_observer(|_: On<SceneEnding>, mut log: ResMut<Log>| log.0.push("end".into()))
        .add_observer(|on: On<SceneStarted>, mut log: ResMut<Log>| log.0.push(on.scene.clone()));
}

#[test]
fn equal_requests_merge_and_different_ones_queue() {
    let files = ["main", "a", "b"].map(|id| format!("{id}.scene.ron"));
    let files = files.each_ref().map(|name| (&**name, "Scene()"));
    let mut game = Harness::new(&with_defaults(&files), log_scenes).unwrap();
    game.world_mut().resource_mut::<Log>().0.clear();
    for id in ["a", "a", "b"] {
        game.world_mut().resource_mut::<Scenes>().go_to(id);
    }
    assert_eq!(scene_of(&game), "main");
    assert_eq!(
        game.step(5).world().resource::<Log>().0,
        ["end", "a", "end", "b"]
    );
}

#[test]
fn a_scene_takes_all_that_it_owned_with_it_and_comes_back_fresh() {
    let scene = r#"Scene(
        maps: [(legend: {'.': (), '#': ()}, rows: ["..."])],
        actors: [
            (id: "cart", components: [Motion(direction: (1, 0), speed: 60)]),
            (id: "coin", components: [Remembered], rules: [(when: After(0.1), do: Despawn)]),
            (id: "bell", components: [Remembered], rules: [(when: Start, do: Add("self.rung"))]),
        ],
        rules: [(when: After(0.1), do: [
            SetTile(Tile(1, 0), '#'),
            Spawn("puff", "cart"),
            Tween("cart", (of: Opacity, to: 0, seconds: 9)),
            Say("Hello"),
        ])],
    )"#;
    let mut game = game_of(&[
        ("main.scene.ron", scene),
        ("puff.prefab.ron", r#"Prefab(tags: ["puff"])"#),
    ]);
    let picture = game.step(1).screen();
    let mut entities = Vec::new();
    for _ in 0..3 {
        assert_eq!(tagged(game.step(30), "puff").len(), 1);
        assert_eq!(go_to(&mut game, "main").screen(), picture);
        assert!(game.position("cart").x < 2.0 && game.find("coin").is_none());
        entities.push(game.world().entities().count_spawned());
    }
    assert_eq!(entities[1], entities[2]);
    assert_eq!(variable_of(&mut game, "bell", "rung"), 4);
}

#[test]
fn a_persistent_actor_arrives_on_a_door_without_setting_it_off() {
    let hero = r#"Prefab(
        variables: {"keys": 0},
        components: [Persistent, Character(speed: 60), Collider(shape: Circle(radius: 4))],
        children: [(tags: ["hat"])],
    )"#;
    let main = r##"Scene(actors: [
        (id: "hero", prefab: "hero"),
        (at: (30, 0), components: [Door(scene: "cave", at: "mouth")], rules: [
            (when: Enter("#player"), do: Add("other.keys")),
        ]),
    ])"##;
    let cave = r#"Scene(actors: [
        (id: "hero", prefab: "hero", at: (0, 500)),
        (at: (0, 500), components: [Pickup(variable: "strays")]),
        (id: "mouth", at: (200, 0), components: [Door(scene: "main"), Facing(Up)], rules: [
            (when: Enter, do: Add("strays")),
            (when: StepOn, do: Add("strays")),
        ]),
    ])"#;
    let mut game = game_of(&[
        ("hero.prefab.ron", hero),
        ("main.scene.ron", main),
        ("cave.scene.ron", cave),
    ]);
    let entity = game.find("hero");
    game.play("hold move right for 11\nwait 30").unwrap();
    assert_eq!((scene_of(&game), game.find("hero")), ("cave", entity));
    assert_near(game.position("hero"), (200.0, 0.0));
    assert_eq!(game.actor("hero").get(), Some(&Facing::Up));
    assert_eq!(
        (
            variable_of(&mut game, "hero", "keys"),
            game.variable("strays")
        ),
        (1, 0)
    );
    assert_eq!(tagged(&game, "hat").len(), 1);
    game.play("hold move up for 30\nhold move down for 20")
        .unwrap();
    assert_eq!(scene_of(&game), "main");
}

#[test]
fn rust_builds_scenes_and_one_that_fails_leaves_the_old_one_playing() {
    fn collapse(mut commands: Commands) -> Result {
        commands.spawn(Actor::new("rubble"));
        Err("the roof fell in".into())
    }
    let bees = |mut commands: Commands| -> Result {
        commands.spawn(Actor::new("bee"));
        Ok(())
    };
    let main = r#"Scene(actors: [(id: "hive"), Door(scene: "mine")])"#;
    let builders = move |app: &mut App| _ = app.add_scene("main", bees).add_scene("mine", collapse);
    let mut game = Harness::new(&with_defaults(&[("main.scene.ron", main)]), builders).unwrap();
    let cast = |game: &Harness| ["hive", "bee", "rubble"].map(|id| game.find(id));
    let note = |on: On<SceneChangeFailed>, mut variables: ResMut<Variables>| {
        variables.add(&on.change.scene, 1);
    };
    game.world_mut().add_observer(note);
    let before = cast(&game);
    assert_eq!(before.map(|it| it.is_some()), [true, true, false]);
    assert_eq!(cast(go_to(&mut game, "mine")), before);
    assert_eq!(
        faults_of(&mut game),
        [r#"scene "mine": the roof fell in [scene]"#]
    );
    assert_on_screen(game.step(30), "Cannot change scene");
    assert_eq!(game.variable("mine"), 1);
}

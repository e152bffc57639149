//! Commands that change the world.

use bevy::prelude::*;
use glyphstage::prelude::*;

use super::play;
use crate::support::{assert_near, assert_on_screen, game_of, signal, tagged, variable_of};

#[test]
fn sums_reach_every_actor_with_a_tag() {
    let mut game = play(
        r##"Scene(
        actors: [(id: "a", tags: ["bat"], variables: {"hp": 3}), (id: "b", tags: ["bat"])],
        rules: [(when: Start, do: [
            Subtract("#bat.hp", 2), Set("copy", "a.hp"),
        ])],
    )"##,
    );
    assert_eq!(game.step(1).variable("copy"), 1);
    assert_eq!(variable_of(&mut game, "b", "hp"), -2);
}

#[test]
fn a_spawn_goes_ahead_of_a_parent_or_towards_a_target_and_lasts_its_time() {
    let scene = r#"Scene(actors: [
        (id: "bow", at: (100, 0), components: [Facing(Up)], rules: [
            (when: Signal("hold"), do: Spawn(prefab: "dart", ahead: 10, parent: "self", lifetime: 0.5)),
            (when: Signal("fire"), do: Spawn(prefab: "dart", towards: "mark", ahead: 5, turn: true)),
        ]),
        (id: "mark", at: (70, 40)),
    ])"#;
    let dart = r#"Prefab(tags: ["dart"], components: [Motion(speed: 60)])"#;
    let mut game = game_of(&[("main.scene.ron", scene), ("dart.prefab.ron", dart)]);
    let pose = |game: &Harness| {
        *game
            .world()
            .get::<Transform>(tagged(game, "dart")[0])
            .unwrap()
    };

    assert_near(
        pose(signal(&mut game, "hold")).translation.xy(),
        (0.0, 10.0),
    );
    assert_eq!(game.actor("bow").get::<Children>().unwrap().len(), 1);
    assert_eq!(tagged(game.step(29), "dart").len(), 1);
    assert_eq!(tagged(game.step(1), "dart").len(), 0);

    let flying = pose(signal(&mut game, "fire").step(45));
    assert_near(flying.translation.xy(), (70.0, 40.0));
    assert_near(flying.right().xy(), (-0.6, 0.8));
}

#[test]
fn actors_are_switched_tagged_edited_moved_and_despawned() {
    let mut game = play(
        r##"Scene(
        actors: [
            (id: "cart", tags: ["cart"], enabled: false, components: [Motion(direction: (1, 0), speed: 6)]),
            (id: "depot", at: (0, 50)),
        ],
        rules: [
            (when: Signal("on"), do: [Enable("#cart"), Edit("cart", Motion(speed: 60)), Tag("cart", "hot")]),
            (when: Signal("off"), do: [Untag("cart", "hot"), Teleport("cart", "depot"), Disable("cart")]),
            (when: Signal("scrap"), do: Despawn("#cart")),
        ],
    )"##,
    );
    assert_near(
        signal(game.step(10), "on").step(10).position("cart"),
        (10.0, 0.0),
    );
    assert_eq!(tagged(&game, "hot").len(), 1);
    assert_near(
        signal(&mut game, "off").step(10).position("cart"),
        (0.0, 50.0),
    );
    assert!(!game.actor("cart").get::<Tags>().unwrap().contains("hot"));
    assert_eq!(signal(&mut game, "scrap").find("cart"), None);
}

#[test]
fn an_edit_of_a_widget_keeps_the_fields_that_it_does_not_name() {
    let mut game = play(
        r#"Scene(ui: [(
        components: [TextInput(label: "Name", text: "Ann")],
        rules: [(when: Start, do: Edit(component: TextInput(text: "Bob")))],
    )])"#,
    );
    assert_on_screen(game.step(2), "Name Bob");
}

#[test]
fn a_tile_that_is_set_shows_and_collides() {
    let mut game = play(
        r#"Scene(
        maps: [(legend: {'.': (), '#': (collision: Solid)}, rows: ["....."])],
        actors: [(id: "hero", tile: (0, 0), components: [HERO])],
        rules: [(when: Start, do: SetTile(Tile(3, 0), '#'))],
    )"#,
    );
    assert_near(
        game.hold("move", Vec2::X).step(60).position("hero"),
        (44.0, -8.0),
    );
    assert_on_screen(&mut game, "@##..");
}

#[test]
fn a_push_goes_its_distance_unless_a_wall_stops_it() {
    let pushed_to = |components: &str, distance: u32| {
        let mut game = play(&format!(
            r#"Scene(
                maps: [(legend: {{'.': (), '#': (collision: Solid)}}, rows: [".....#...."])],
                actors: [
                    (id: "hero", tile: (1, 0), components: [{components}]),
                    (tile: (0, 0), rules: [(when: Start, do: Push("hero", {distance}))]),
                ],
            )"#
        ));
        game.step(30).position("hero").x.round()
    };
    assert_eq!(pushed_to("HERO", 32), 56.0);
    assert_eq!(pushed_to("HERO", 5000), 76.0);
    assert_eq!(pushed_to("Character, GridWalker", 32), 56.0);
    assert_eq!(pushed_to("Character, GridWalker", 5000), 72.0);
}

#[test]
fn a_route_is_waited_for() {
    let mut game = play(
        r#"Scene(
        maps: [(legend: {'.': ()}, rows: ["...."])],
        actors: [(id: "cat", tile: (0, 0), components: [GridWalker], rules: [
            (when: Start, do: [Route(steps: [Go(Right, 3)]), Set("there")]),
        ])],
    )"#,
    );
    assert_eq!(game.step(30).variable("there"), 0);
    assert_eq!(game.step(20).variable("there"), 1);
    assert_near(game.position("cat"), (56.0, -8.0));
}

#[test]
fn quit_ends_the_app() {
    let mut game = play(r#"Scene(rules: [(when: Signal("bye"), do: Quit)])"#);
    assert_eq!(game.step(1).app_mut().should_exit(), None);
    assert_eq!(
        signal(&mut game, "bye").app_mut().should_exit(),
        Some(AppExit::Success)
    );
}

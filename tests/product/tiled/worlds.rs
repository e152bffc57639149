//! A `.world` of maps that lie side by side.

use bevy::prelude::*;
use glyphstage::prelude::*;

use super::{layer, map, source};
use crate::support::{load_into, problems, scene_of, variable_of};

const WORLD: &str =
    r#"{"maps": [{"fileName": "a.tmx", "x": 0, "y": 0}, {"fileName": "b.tmx", "x": 48, "y": 0}]}"#;

/// The second map's bottom left is a wall.
fn world(world: &str, hero: &str) -> GameSource {
    let scene = format!(
        r#"Scene(tiled: "maps/all.world", camera: (follow: "hero"), actors: [HudText(text: "Hi"), (id: "hero", variables: {{"hp": 3}}, {hero})],
        rules: [(when: Start, do: Add("hero.hp", 1))])"#
    );
    let other = map("", &layer("", "1,1,1,2,1,1"));
    source(
        map("", &layer("", "1,1,1,1,1,1")),
        &[
            ("main.scene.ron", &scene),
            ("maps/all.world", world),
            ("maps/b.tmx", &other),
            ("maps/m_1_0.tmx", &other),
            ("maps/m_0_0.tmx", &other),
        ],
    )
}

const MOVERS: [&str; 2] = [
    "Character(speed: 60), GridWalker",
    "Character(speed: 60), Collider(shape: Circle(radius: 4), response: Solid), CollisionBody",
];

fn walk_until(game: &mut Harness, direction: Vec2, scene: &str) {
    game.hold("move", direction);
    assert!((0..200).any(|_| scene_of(game.step(1)) == scene), "{scene}");
    game.release("move").step(30);
}

#[test]
fn the_player_walks_off_one_map_onto_the_next_as_they_are_and_a_save_keeps_that() {
    for mover in MOVERS {
        let source = world(WORLD, &format!("tile: (1, 0), components: [{mover}]"));
        let mut game = Harness::new(&source, ()).unwrap();
        walk_until(&mut game, Vec2::X, "b");
        let at = game.position("hero");
        assert!((0.0..=24.0).contains(&at.x) && at.y == -8.0, "{at}");
        assert!(game.screen()[0].starts_with("Hi"));

        let mut game = load_into(&mut game, &source);
        assert_eq!(
            (
                scene_of(&game).to_owned(),
                game.position("hero"),
                variable_of(&mut game, "hero", "hp")
            ),
            ("b".into(), at, 4)
        );
        walk_until(&mut game, Vec2::NEG_X, "main");
        assert!(game.position("hero").x >= 24.0);
        assert_eq!(variable_of(&mut game, "hero", "hp"), 5);
    }
}

#[test]
fn a_wall_across_the_edge_keeps_the_player_out() {
    for mover in MOVERS {
        let mut game = Harness::new(
            &world(WORLD, &format!("tile: (1, 1), components: [{mover}]")),
            (),
        )
        .unwrap();
        assert_eq!(scene_of(game.hold("move", Vec2::X).step(120)), "main");
        assert!(game.position("hero").x < 48.0);
    }
}

#[test]
fn a_pattern_finds_maps_and_a_missing_one_is_named() {
    let pattern = r#"{"patterns": [{"regexp": "m_(\\d+)_(\\d+)\\.tmx", "multiplierX": 48, "multiplierY": 32}]}"#;
    let mut game =
        Harness::new(&world(pattern, "tile: (1, 0), components: [Character]"), ()).unwrap();
    walk_until(&mut game, Vec2::X, "m_1_0");
    assert_eq!(
        problems(&world(&WORLD.replace("b.tmx", "c.tmx"), ""))[0],
        "1:50 c.tmx: there is no such file"
    );
}

#[test]
fn a_player_from_a_map_comes_back_alone_and_not_to_a_backdrop_or_into_an_object() {
    let start = r#"<objectgroup><object id="1" class="hero" x="24" y="8"/></objectgroup>"#;
    let wall =
        r#"<objectgroup name="Walls"><object id="1" y="16" width="16" height="16"/></objectgroup>"#;
    let ground = layer("", "1,1,1,1,1,1");
    let files = [
        (
            "intro.scene.ron",
            r#"Scene(tiled: (file: "maps/all.world", level: "b"))"#,
        ),
        (
            "cave.scene.ron",
            r#"Scene(tiled: (file: "maps/all.world", solid: ["Walls"]))"#,
        ),
        (
            "main.scene.ron",
            r#"Scene(tiled: (file: "maps/all.world", level: "b", solid: ["Walls"]), actors: [(id: "twin", tags: ["player"], at: (40, -8))])"#,
        ),
        (
            "hero.prefab.ron",
            "Prefab(components: [Character(speed: 60), GridWalker])",
        ),
        ("maps/all.world", WORLD),
        ("maps/b.tmx", &map("", &(ground.clone() + wall))),
    ];
    let mut game = Harness::new(
        &source(map("", &(ground + start)), &files).starting_at("cave"),
        (),
    )
    .unwrap();
    assert_eq!(
        scene_of(
            game.hold("move", Vec2::NEG_Y)
                .step(30)
                .hold("move", Vec2::X)
                .step(90)
        ),
        "cave"
    );
    game.hold("move", Vec2::Y).step(30);
    walk_until(&mut game, Vec2::X, "main");
    crate::support::save_and_load(&mut game);
    walk_until(&mut game, Vec2::NEG_X, "cave");
    assert_eq!(crate::support::tagged(&game, "hero").len(), 1);
    assert_eq!(game.position("twin"), vec2(40.0, -8.0));
}

//! What play has not changed comes from today's files.

use bevy::prelude::*;
use glyphstage::prelude::*;

use super::{across, scene_across};
use crate::support::*;

#[test]
fn new_variables_have_their_first_values_and_changed_ones_stay() {
    let scene = |own| {
        format!(
            r#"Scene(actors: [(id: "hero", variables: {{{own}}})], rules: [(when: Signal("x"), do: [Add("coins"), Add("hero.xp")])])"#
        )
    };
    let mut game = across(
        &[
            ("game.ron", r#"Game(variables: {"coins": 1, "price": 5})"#),
            ("main.scene.ron", &scene(r#""xp": 0, "health": 3"#)),
        ],
        |game| _ = signal(game, "x"),
        &[
            (
                "game.ron",
                r#"Game(variables: {"coins": 7, "price": 6, "stamina": 10})"#,
            ),
            (
                "main.scene.ron",
                &scene(r#""xp": 9, "health": 4, "mana": 5"#),
            ),
        ],
    );
    assert_eq!(
        ["coins", "price", "stamina"].map(|name| game.variable(name)),
        [2, 6, 10]
    );
    assert_eq!(
        ["xp", "health", "mana"].map(|name| variable_of(&mut game, "hero", name)),
        [1, 4, 5]
    );
}

#[test]
fn tuning_arrives_field_by_field() {
    let scene = |speed, radius, door, extra| {
        format!(
            r#"Scene(actors: [
        (id: "hero", components: [Persistent, Character(speed: {speed}), Collider(shape: Circle(radius: {radius}))], {extra}),
        (id: "door", at: ({door}, 0)),
    ], rules: [(when: Start, do: Tag("hero", "brave"))])"#
        )
    };
    let mut game = scene_across(
        &scene(60, 9, 50, ""),
        |game| _ = game.hold("move", Vec2::Y).step(10),
        &scene(150, 5, 90, r#"depth: 3, tags: ["tall"]"#),
    );
    assert_near(game.position("hero"), (0.0, 10.0));
    assert_near(game.position("door"), (90.0, 0.0));
    let hero = game.actor("hero");
    assert_eq!(hero.get(), Some(&Motion::new(Vec2::Y, 150.0)));
    assert_eq!(hero.get(), Some(&Collider::circle(5.0)));
    assert_eq!(hero.get::<Transform>().unwrap().translation.z, 3.0);
    assert_eq!(
        Vec::from_iter(&hero.get::<Tags>().unwrap().0),
        ["brave", "tall"]
    );
}

#[test]
fn components_come_and_go_with_the_files_unless_play_has_had_its_say() {
    let mut game = scene_across(
        r#"Scene(actors: [(id: "rock", components: [Glyph(text: "O"), Motion(speed: 3), Sight])])"#,
        |game| {
            game.actor("rock")
                .remove::<Sight>()
                .get_mut::<Motion>()
                .unwrap()
                .speed = 4.0;
        },
        r#"Scene(actors: [(id: "rock", components: [Glyph(text: "O"), Collider, Sight(radius: 2), Persistent])])"#,
    );
    let rock = game.actor("rock");
    assert!(rock.contains::<Collider>() && rock.contains::<Persistent>());
    assert!(!rock.contains::<Sight>() && !rock.contains::<Motion>());
}

#[test]
fn a_spawned_prefab_is_retuned_where_it_stands() {
    let main = (
        "main.scene.ron",
        r#"Scene(rules: [(when: Start, do: Spawn("bat", At(30, 8)))])"#,
    );
    let bat = |speed| format!(r#"Prefab(tags: ["bat"], components: [Motion(speed: {speed})])"#);
    let game = across(
        &[main, ("bat.prefab.ron", &bat(1))],
        |_| {},
        &[main, ("bat.prefab.ron", &bat(2))],
    );
    let bat = game.world().entity(tagged(&game, "bat")[0]);
    assert_eq!(
        (bat.get::<Motion>().unwrap().speed, bat.get()),
        (2.0, Some(&at(30.0, 8.0)))
    );
}

#[test]
fn a_label_follows_the_files_beside_a_value_that_the_player_chose() {
    let scene = |label| {
        format!(
            r#"Scene(ui: [(components: [Panel, Modal], children: [Checkbox(label: "{label}")])])"#
        )
    };
    let mut game = scene_across(
        &scene("Subtitels"),
        |game| _ = game.tap("confirm").step(2),
        &scene("Subtitles"),
    );
    let world = game.world_mut();
    assert_eq!(
        world.query::<&ui::Checkbox>().single(world).unwrap(),
        &ui::Checkbox::new("Subtitles", true)
    );
}

fn room(rows: &[&str], hero: &str) -> String {
    format!(
        r#"Scene(
        maps: [(id: "map", legend: {{'.': (), '#': (collision: Solid), 'D': (collision: Solid)}}, rows: {rows:?})],
        actors: [(id: "hero", tile: (1, 1), components: [Character(speed: 60), {hero}])],
        rules: [(when: Signal("open"), do: SetTile(Tile(3, 2), '.'))],
    )"#
    )
}

#[test]
fn an_actor_in_a_new_wall_goes_to_the_nearest_free_place() {
    let body = "Collider(shape: Circle(radius: 6), response: Solid), CollisionBody";
    for (hero, place) in [("GridWalker", (56.0, -40.0)), (body, (56.0, -38.0))] {
        let mut game = scene_across(
            &room(&["#####", "#...#", "#...#", "#####"], hero),
            |game| _ = game.hold("move", Vec2::X).step(32).release("move").step(1),
            &room(&["#####", "#.###", "#...#", "#####"], hero),
        );
        assert_near(game.step(5).position("hero"), place);
    }
}

#[test]
fn an_edited_tile_moves_with_its_row_and_column() {
    let mut game = scene_across(
        &room(&["#####", "#...#", "###D#", "#...#"], ""),
        |game| _ = signal(game, "open"),
        &room(
            &["######", "......", ".#####", ".#...#", ".###D#", ".#...#"],
            "",
        ),
    );
    let map = game.actor("map").get::<TileGrid>().unwrap().clone();
    let floor = map.tile(uvec2(0, 1));
    assert_eq!(
        [uvec2(4, 4), uvec2(3, 2)].map(|cell| map.tile(cell) == floor),
        [true, false]
    );
}

#[test]
fn a_save_of_an_untouched_game_holds_none_of_what_the_files_say() {
    let mut game = game_of(&[(
        "main.scene.ron",
        r#"Scene(actors: [(id: "hero", variables: {"stamina": 7}, components: [Character(speed: 4321), Glyph(text: "unmistakable")])])"#,
    )]);
    let text = Saves::export(game.step(5).world_mut()).unwrap();
    for written in ["stamina", "4321.0", "unmistakable", "kit.transform"] {
        assert!(!text.contains(written), "{written} in {text}");
    }
}

#[test]
fn an_actor_that_has_walked_moves_with_its_row_and_column() {
    let old = ["######", "#....#", "#.#..#", "######"];
    let cases: [(&[&str], _); 5] = [
        (
            &["######", "#....#", "######", "#....#", "#.#..#", "######"],
            (3, 3),
        ),
        (&["#######", "##....#", "##.#..#", "#######"], (4, 1)),
        (
            &["#######", "#######", "##....#", "##.#..#", "#######"],
            (4, 2),
        ),
        (&["######", "#....#", "#.#..#", "#....#", "######"], (3, 1)),
        (&["########", "#....###", "#.#..###", "########"], (3, 1)),
    ];
    for (rows, (x, y)) in cases {
        let start = format!("tile: ({}, {y})", x - 2);
        let mut game = scene_across(
            &room(&old, "GridWalker"),
            |game| _ = game.hold("move", Vec2::X).step(24).release("move").step(30),
            &room(rows, "GridWalker").replace("tile: (1, 1)", &start),
        );
        let center = vec2(x as f32 + 0.5, -y as f32 - 0.5) * 16.0;
        assert_eq!(game.step(5).position("hero"), center, "{rows:?}");
    }
}

#[test]
fn a_walker_steps_out_of_a_new_solid_actor() {
    let old = room(&["#####", "#...#", "#...#", "#####"], "GridWalker");
    let statue = "actors: [(tile: (3, 1), components: [Collider(shape: Box(width: 16, height: 16), response: Solid)]), ";
    let walk = |game: &mut Harness| _ = game.hold("move", Vec2::X).step(40).release("move").step(1);
    let mut game = scene_across(&old, walk, &old.replace("actors: [", statue));
    assert_eq!(
        game.step(5).position("hero").distance(vec2(56.0, -24.0)),
        16.0
    );
}

#[test]
fn an_edited_tile_outlasts_a_change_of_its_symbol() {
    let old = room(&["#####", "#####", "###D#", "#.###"], "");
    let new = old.replace("'.'", "'_'").replace("#.###", "#_###");
    let mut game = scene_across(&old, |game| _ = signal(game, "open"), &new);
    let map = game.actor("map").get::<TileGrid>().unwrap().clone();
    assert_eq!(map.tile(uvec2(3, 2)), map.tile(uvec2(1, 3)));
}

#[test]
fn an_actor_stays_where_it_was_under_a_new_parent() {
    let kite = |x| {
        format!(r#"(id: "kite", at: ({x}, 0), components: [Motion(direction: (0, 1), speed: 60)])"#)
    };
    let mut game = scene_across(
        &format!(
            r#"Scene(actors: [(id: "post", at: (100, 0)), {}])"#,
            kite(110)
        ),
        |game| _ = game.step(9),
        &format!(
            r#"Scene(actors: [(id: "post", at: (100, 0), children: [{}])])"#,
            kite(10)
        ),
    );
    assert_eq!(game.step(1).position("kite").x, 110.0);
}

#[test]
fn only_play_sets_off_a_rule_that_waits_for_a_change() {
    let scene = (
        "main.scene.ron",
        r#"Scene(rules: [
            (when: Changed("lives"), do: Add("heard")), (when: Changed("best"), do: Add("heard")),
            (when: Signal("win"), do: [Checkpoint, Add("best")]), (when: Signal("undo"), do: Undo),
        ])"#,
    );
    let settings = |lives| {
        format!(r#"Game(variables: {{"lives": {lives}}}, profile: {{"best": 0, "heard": 0}})"#)
    };
    let mut game = across(
        &[scene, ("game.ron", &settings(3))],
        |_| {},
        &[scene, ("game.ron", &settings(5))],
    );
    let text = Saves::export(game.step(2).world_mut()).unwrap();
    signal(signal(&mut game, "win"), "undo").step(2);
    Saves::import(game.world_mut(), text).unwrap();
    assert_eq!(game.step(3).variable("heard"), 1);
}

#[test]
fn a_restart_works_after_any_load_and_leaves_held_keys_alone() {
    let scene = |dog: &str, command: &str| {
        format!(
            r#"Scene(actors: [(id: "hero", components: [Character(speed: 60)]), {dog}], rules: [(when: Signal("again"), do: {command})])"#
        )
    };
    let dog = r#"(id: "dog", components: [Persistent], rules: [(when: After(0.1), do: Despawn)])"#;
    for (old, has_start) in [(scene(dog, "Restart"), true), (scene("", "Shake"), false)] {
        let walk = |game: &mut Harness| _ = game.play("hold move right for 20").unwrap();
        let mut game = scene_across(&old, walk, &scene("", "Restart"));
        signal(game.step(1).hold("move", Vec2::Y).step(2), "again").step(10);
        let at = game.position("hero");
        assert!(at.x == 0.0 && (at.y > 5.0 || !has_start), "{at}");
        assert_eq!(faults(game.world()), [""; 0]);
    }
}

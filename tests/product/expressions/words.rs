//! Expressions as the arguments of the kit's words.

use bevy::prelude::*;
use glyphstage::prelude::*;

use super::{check, run};
use crate::support::{game_of, save_and_load, scene_of};

#[test]
fn actors_places_distances_and_times_compute() {
    let mut game = run(r#"
        Teleport("nearest(#bat, foe)", Tile("gold / 5", "1 - 1")), Teleport("near", At("foe.x + 1", 0)),
        Set("mark", "tile(1, 1)"), Teleport("foe", "mark"),
        SetTile("tile(hero.column, 1)", "tile_at(tile(4, 0))"),
        Tag("filter(#bat, it => it.y < 5)", "team{gold}"),
        Branch([Near("far", "gold * 4", "hero"), Not(Near("far", "gold", "hero")), Tagged("near", "team{gold}"), Chance("gold / 10")], Set("near_enough")),
        Push("near", "gold / 2", "near.position + {x: 0}", "1 / 20.0"),
        Wait("gold / 100.0"),
        Route("hero", [Go(Right, "gold / 10"), To(Tile("1", "gold - 10")), To("tile(0, 0)"), To("far")]),
        Tween("foe", (of: Position, to: ("gold", "-gold"), seconds: "0.1")),
        Set("ended")"#);
    check(&mut game, "expect far.tile == tile(2, 0) and foe.tile == mark and tile_at(tile(0, 1)) == '#' and near_enough
        expect far.tags == ['bat'] and near.tags == ['bat', 'team10']
        wait until ended within 3s\nwait 9\nexpect hero.column == 2 and foe.position == at(10, -10) and round(near.x) == 62");
}

#[test]
fn the_fields_of_an_edit_compute_and_are_saved() {
    let mut game = run(
        r##"Let("n", 2), Edit("foe", Motion(speed: "gold * n", direction: ("n - 2", "0.0"))),
        Edit("foe", Collider(shape: Box(width: "gold", height: 4), offset: "at(n, 1)", response: "'solid'", layer: "n * 1.0")),
        Edit("foe", Renderable(flip_x: "gold > 1", color: "#ff00{gold}")), Edit("foe", Facing("hero.facing")),
        Edit("foe", Door(scene: "{'ma' + 'in'}")), Edit("foe", HudText(text: "{n} then")), Edit("hero", HudText(text: "{gold} now", place: Bottom)),
        Add("gold")"##,
    );
    save_and_load(&mut game);
    let foe = game.actor("foe");
    let (collider, art) = (
        foe.get::<Collider>().unwrap(),
        foe.get::<Renderable>().unwrap(),
    );
    assert_eq!(foe.get::<Motion>().unwrap().speed, 20.0);
    assert_eq!(
        *collider,
        Collider::rectangle(10.0, 4.0)
            .solid()
            .with_offset(vec2(2.0, 1.0))
            .with_layers(2, collider.mask)
    );
    assert_eq!(
        (art.flip_x, art.tint().to_srgba().to_hex()),
        (true, "#FF0010".into())
    );
    assert_eq!(foe.get::<glyphstage::story::Door>().unwrap().scene, "main");
    check(
        &mut game,
        "expect foe.facing == 'left'\nexpect screen shows '2 then'\nexpect screen shows '11 now'",
    );
}

#[test]
fn a_spawn_gives_variables_and_names_its_actor() {
    let arrow = r#"Prefab(variables: {"damage": 1, "range": 9}, rules: [(when: Start, do: Add("seen", "[[self.damage, self.range, self.by.id]]"))])"#;
    let scene = r#"Scene(actors: [(id: "hero", rules: [(when: Start, do: ForEach("n", [2, 3], [
        Spawn(prefab: "{'arrow'}", variables: {"damage": "n * 10", "by": "self"}, offset: ("n", 0), as: "shot"),
        Add("shot.range", "shot.x"), Wait(0.1), Despawn("shot"), Add("left", "[not shot]"),
    ]))])])"#;
    let mut game = game_of(&[("main.scene.ron", scene), ("arrow.prefab.ron", arrow)]);
    check(
        &mut game,
        "wait 1s\nexpect seen == [[20, 11, 'hero'], [30, 12, 'hero']] and left == [1, 1]",
    );
}

#[test]
fn a_scene_and_a_slot_compute() {
    let mut game = game_of(&[
        (
            "main.scene.ron",
            r#"Scene(rules: [(when: Start, do: [Set("n", 2), Save("n + 1"), Wait(0.1), Branch(Saved("3"), GoTo("level{n}", "door{n}"))])])"#,
        ),
        (
            "level2.scene.ron",
            r#"Scene(actors: [(id: "hero", components: [Character]), (id: "door2", at: (30, 0))])"#,
        ),
    ]);
    assert_eq!(
        (scene_of(game.step(12)).to_owned(), game.position("hero").x),
        ("level2".into(), 30.0)
    );
}

#[test]
fn undos_that_come_together_go_back_as_far_as_they_would_one_by_one() {
    let mut game = super::start(
        "",
        r#"Scene(rules: [
        (when: Signal("move"), do: [Checkpoint, Add("moves")]), (when: Signal("back"), do: Repeat(3, Undo)),
    ])"#,
    );
    for _ in 0..5 {
        crate::support::signal(game.step(1), "move");
    }
    for left in [2, 0] {
        assert_eq!(
            crate::support::signal(game.step(1), "back")
                .step(1)
                .variable("moves"),
            left
        );
    }
}

#[test]
fn tile_at_gives_the_tiles_own_character_and_not_that_of_a_prefab_on_it() {
    let scene =
        r#"Scene(maps: [(legend: {'!': (prefab: "bat", on: '.'), '.': ()}, rows: [".!"])])"#;
    check(
        super::start("", scene).step(1),
        "expect tile_at(tile(0, 0)) == '.' and tile_at(tile(1, 0)) == '.'",
    );
}

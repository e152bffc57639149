//! The triggers for input, endings and conditions, and how triggers meet teleports.

use bevy::prelude::*;
use glyphstage::prelude::*;
use glyphstage::scene::Game;

use super::{check, start};
use crate::support::{go_to, save_and_load};

#[test]
fn a_button_is_released_held_or_repeated_and_a_direction_is_pushed() {
    let mut game = start(
        "",
        r#"Scene(actors: [(rules: [
        (when: Released("confirm"), do: Add("released")), (when: Held("confirm"), do: Add("held")),
        (when: Repeated("confirm"), do: Add("repeated")),
        (when: Pushed(action: "move", as: "way"), do: Add("ways", "[[way.x, way.y]]")),
        (when: Pushed("move", Up), do: Add("ups")), (when: Held("move", Left), do: Add("lefts")),
    ])])"#,
    );
    check(
        &mut game,
        "wait 1\nhold confirm for 40\nexpect [released, held, repeated] == [0, 40, 4]\nwait 1\nexpect released == 1",
    );
    check(&mut game, "hold move up\nwait 40\nhold move up left\nwait 3\nhold move up for 2\nwait 1\ntap move down
        expect ways == [[0, 1], [-1, 0], [0, -1]] and ups == 1 and lefts == 3");
}

#[test]
fn a_click_is_on_an_actor_or_a_tile() {
    let mut game = start(
        "grid: (20, 6), cell_size: (8, 16)",
        r##"Scene(camera: (at: (80, -48)),
        maps: [(legend: {'.': (), '~': (tags: ["water"])}, rows: ["....", "..~."])],
        actors: [(id: "bell", tile: (1, 0), tags: ["loud"], components: [Glyph], rules: [(when: Clicked, do: Add("rung"))])],
        rules: [
            (when: Clicked(as: "spot"), do: Add("cells", "[[spot.column, spot.row]]")),
            (when: Clicked("#water"), do: Add("splashes")),
            (when: Clicked("#loud"), do: Set("who", "other.id")),
        ])"##,
    );
    check(
        &mut game,
        "wait 1\nclick 2 0\nclick 5 1\nclick 19 5
        expect [rung, splashes, who] == [1, 1, 'bell'] and cells == [[1, 0], [2, 1], [9, 5]]",
    );
}

#[test]
fn a_tick_is_a_step_and_a_rule_can_ask_for_one() {
    let scene = r#"Scene(actors: [(id: "hero", components: [Character(speed: 60)])], rules: [(when: Tick, do: Add("steps")), (when: Held("move"), do: Step)])"#;
    let warnings = |game: &Harness| game.world().resource::<Game>().warnings().problems().len();
    let mut game = start("stepping: Manual", scene);
    check(
        &mut game,
        "wait 9\nexpect steps == 0\nhold move right for 10\nwait 9\nexpect steps == 10 and round(hero.x) == 9",
    );
    assert_eq!(
        [
            warnings(&game),
            warnings(&start("stepping: Manual", "Scene()"))
        ],
        [0, 1]
    );
}

#[test]
fn a_condition_fires_each_time_that_it_becomes_true() {
    let mut game = start(
        "",
        r#"Scene(rules: [
        (when: Tick, do: Add("n")),
        (when: Becomes("n % 10 < 3"), do: Add("at", "[n]")),
        (when: Changed("[n / 12]"), do: Add("dozens")),
        (when: Every("0.1 * (1 + dozens)"), cooldown: "dozens", do: Add("times", "[n]")),
    ])"#,
    );
    save_and_load(game.step(10));
    check(
        &mut game,
        "wait until n == 25\nexpect at == [0, 10, 20] and dozens == 2 and times == [6, 12, 24]",
    );
}

#[test]
fn the_end_of_a_clip_a_tween_or_a_route_fires() {
    let mut game = start(
        "",
        r#"Scene(actors: [(id: "imp", components: [Glyph, Motion(speed: 60),
        SpriteAnimation(clips: {"idle": (glyphs: ["a"]), "bow": (glyphs: ["b", "c"], looping: false)})],
        rules: [
            (when: Start, do: Play("self", "bow")),
            (when: ClipEnded("bow"), do: [Add("log", "'clip '"), Tween("self", (of: Opacity, to: 0.5, seconds: 0.1, name: "fade"))]),
            (when: TweenEnded("other"), do: Add("log", "'wrong '")),
            (when: TweenEnded("fade"), do: [Add("log", "'tween '"), Route("self", [Go(Right, 1)])]),
        ])], rules: [(when: RouteEnded("imp"), do: Add("log", "other.id"))])"#,
    );
    check(&mut game, "wait 2s\nexpect log == 'clip tween imp'");
}

#[test]
fn a_despawn_fires_once_however_it_comes_about_but_not_with_the_scene() {
    let mut game = start(
        "",
        r##"Scene(actors: [
        (id: "a", prefab: "bat", rules: [(when: Despawned, do: [Add("last_words"), Wait(0.1), Add("last_words")])]),
        (id: "b", prefab: "bat", components: [Lifetime(seconds: 0.5)]), (id: "c", prefab: "bat"), (id: "d", prefab: "bat"),
        (id: "keeper", components: [Persistent], rules: [(when: Despawned("#bat"), do: Add("gone", "[other.hp]"))]),
    ], rules: [(when: After(0.1), do: [Despawn("a"), Despawn("a")])])"##,
    );
    check(
        &mut game,
        "wait 1s\nexpect gone == [1, 1] and last_words == 2",
    );
    game.actor("c").despawn();
    save_and_load(&mut game);
    check(
        go_to(game.step(1), "main"),
        "wait 2\nexpect gone == [1, 1, 0]",
    );
}

#[test]
fn a_signal_carries_a_value() {
    let mut game = start(
        "",
        r#"Scene(actors: [(id: "foe", rules: [(when: Signal("hit", "blow"), do: Add("log", "[blow]"))])],
        rules: [(when: Start, do: [Signal("hit", "foe", 3), Signal(name: "h{'it'}", value: (by: "'axe'")), Signal("hit", "foe")])])"#,
    );
    game.step(1)
        .world_mut()
        .trigger(Signal::new("hit").with_value("rust"));
    check(
        &mut game,
        "wait 1\nexpect log == [3, {by: 'axe'}, 0, 'rust']",
    );
}

#[test]
fn two_pads_send_the_player_once_and_work_again_afterwards() {
    for (pad, when, hero) in [
        (
            "Collider(shape: Box(width: 12, height: 12))",
            "Enter",
            "Collider(shape: Circle(radius: 4))",
        ),
        ("", "StepOn", "GridWalker"),
    ] {
        let pad = |id, column, to| {
            format!(
                r##"(id: "{id}", tile: ({column}, 0), components: [{pad}], rules: [
                (when: {when}("#player"), do: [Add("jumps"), Teleport("other", "{to}")]), (when: {when}("#player"), do: Add("chimes"))]),"##
            )
        };
        let mut game = start(
            "",
            &format!(
                r#"Scene(maps: [(legend: {{'.': ()}}, rows: ["............"])],
            actors: [(id: "hero", tile: (2, 0), components: [Character(speed: 96), {hero}]), {} {}])"#,
                pad("west", 3, "east"),
                pad("east", 9, "west")
            ),
        );
        check(
            &mut game,
            "wait 1\nhold move right\nwait until jumps\nrelease move\nwait 1s\nexpect [jumps, chimes, hero.column] == [1, 2, 9]",
        );
        check(
            &mut game,
            "hold move right for 9\nwait 9\nhold move left\nwait until jumps > 1\nrelease move\nwait 1s\nexpect jumps == 2 and hero.column == 3",
        );
    }
}

#[test]
fn a_pad_that_is_put_under_a_walker_is_stepped_on_and_off() {
    let mut game = start(
        "",
        r#"Scene(maps: [(legend: {'.': ()}, rows: ["......"])], actors: [
        (id: "hero", tile: (0, 0), components: [Character(speed: 120), GridWalker]),
        (id: "pad", tile: (5, 0), rules: [
            (when: Pressed("confirm"), do: Teleport("self", "hero")),
            (when: StepOn("hero"), do: Add("on")), (when: StepOff("hero"), do: Add("off")),
        ]),
    ])"#,
    );
    check(
        &mut game,
        "wait 5\nhold confirm for 1\nhold move right for 2\nwait 1s\nexpect on == 1 and off == 1",
    );
}

#[test]
fn a_pickup_adds_to_an_actors_variable() {
    let mut game = start(
        "",
        r#"Scene(actors: [(id: "hero", components: [Character, Collider]),
        Pickup(variable: "hero.keys"), Pickup(variable: "other.keys", amount: 2), HudText(text: "keys {hero.keys}")])"#,
    );
    check(&mut game, "wait 2\nexpect screen shows 'keys 3'");
    assert!(game.world().resource::<Variables>().is_empty());
}

#[test]
fn what_is_watched_can_be_set_up_at_the_start() {
    let mut game = start(
        r#"variables: {"grid": []}"#,
        r#"Scene(rules: [
            (when: Becomes("count(#bat) == 0 or grid[0] == 2"), do: Add("won")),
            (when: Changed("grid[0]"), do: Add("changes")),
            (when: Start, do: Signal("build")),
            (when: Signal("build"), do: [Spawn("bat", At(0, 0)), Set("grid", [1])]),
            (when: After(0.1), do: Set("grid[0]", 2)),
        ])"#,
    );
    check(
        &mut game,
        "wait 2\nexpect won + changes == 0\nwait 9\nexpect won == 1 and changes == 1",
    );
}

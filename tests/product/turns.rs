//! Actors that take turns.

use bevy::prelude::*;
use glyphstage::prelude::*;

use crate::support::{assert_on_screen, is_on_screen, load_into, problems, signal, variable_of};

fn scene(actors: &str) -> GameSource {
    GameSource::from_scene(&format!(
        r##"Scene(
        maps: [(legend: {{'.': (), '#': (collision: Solid)}}, rows: ["#...........", "#..........."])],
        actors: [
            (id: "hero", tile: (1, 0), components: [Character, GridWalker, TakesTurns], rules: [
                (when: Turn, do: Add("turns")),
                (when: Pressed("confirm"), do: Spend),
                (when: Signal("rest"), do: Spend(300)),
                (when: Signal("undo"), do: Undo),
                (when: Changed("self.tile"), do: Checkpoint),
                (when: Bumped("#foe"), do: [Subtract("other.hp"), Branch("other.hp == 0", Despawn("other"))]),
                (when: Bumped("#crate"), do: [Walk(by: "self.direction", who: "other", as: "gave"), Branch("gave", Walk("self.direction"))]),
            ]),
            {actors}
        ])"##
    ))
}

fn game(actors: &str) -> Harness {
    let mut game = Harness::new(&scene(actors), ()).unwrap();
    game.step(2);
    game
}

fn column(game: &mut Harness, id: &str) -> i32 {
    (game.position(id).x / 16.0) as i32
}

fn push(game: &mut Harness, way: Vec2) -> &mut Harness {
    game.hold("move", way).step(1).release("move").step(1)
}

const RAT: &str = r##"(id: "rat", tile: (7, 0), tags: ["foe"], variables: {"hp": 2},
    components: [GridWalker, TakesTurns, Chase(range: 999)], rules: [(when: Bumped("#player"), do: Add("bites"))]),"##;

#[test]
fn one_key_resolves_everyones_turn_in_its_tick_and_nothing_happens_meanwhile() {
    let mut game = game(RAT);
    assert_eq!(column(game.step(200), "rat"), 7);
    game.hold("move", Vec2::X).step(1).release("move");
    assert_eq!(
        [column(&mut game, "hero"), column(&mut game, "rat")],
        [2, 6]
    );
    assert_eq!(
        [column(game.step(200), "hero"), column(&mut game, "rat")],
        [2, 6]
    );
    assert_eq!(
        [
            column(game.tap("confirm").step(2), "rat"),
            column(push(&mut game, Vec2::X), "rat")
        ],
        [5, 4]
    );
    assert_eq!(game.variable("bites"), 0);
    push(&mut game, Vec2::X);
    assert_eq!(
        [game.variable("bites"), variable_of(&mut game, "rat", "hp")],
        [1, 1]
    );
    // What is struck down has no last bite.
    assert_eq!(
        (push(&mut game, Vec2::X).variable("bites"), game.find("rat")),
        (1, None)
    );
}

#[test]
fn a_wall_costs_the_player_no_turn() {
    let mut game = game(RAT);
    assert_eq!(
        column(push(push(&mut game, Vec2::NEG_X), Vec2::Y), "rat"),
        7
    );
    assert_eq!(game.variable("turns"), 1);
}

#[test]
fn turns_go_by_speed_and_by_cost() {
    let counter = |id, speed, cost| {
        format!(
            r#"(id: "{id}", components: [TakesTurns(speed: {speed})], rules: [(when: Turn, do: [Add("self.turns"), Spend({cost})])]),"#
        )
    };
    let all = [
        ("quick", 150, 100),
        ("slow", 50, 100),
        ("light", 100, 25),
        ("still", 0, 100),
    ];
    let mut game = game(
        &all.map(|(id, speed, cost)| counter(id, speed, cost))
            .concat(),
    );
    for _ in 0..9 {
        game.tap("confirm").step(2);
    }
    signal(&mut game, "rest");
    assert_eq!(
        all.map(|(id, ..)| variable_of(&mut game, id, "turns")),
        [18, 6, 48, 0]
    );
    assert_eq!(game.variable("turns"), 11);
}

#[test]
fn rules_walk_and_push_and_an_undo_takes_the_whole_turn_back() {
    let mut game = game(
        r##"(id: "crate", tile: (2, 0), tags: ["crate"], components: [GridWalker]), (tile: (5, 0), components: [GridWalker]),
        (id: "dog", tile: (9, 1), components: [GridWalker, TakesTurns], rules: [(when: Turn, do: Walk(towards: Tile(1, 1)))]),
        (tile: (4, 0), rules: [(when: StepOn("#crate"), do: Add("placed"))]),"##,
    );
    let all = |game: &mut Harness| ["hero", "crate", "dog"].map(|id| column(game, id));
    game.hold("move", Vec2::X).step(1).release("move");
    assert_eq!(all(&mut game), [2, 3, 8]);
    assert_eq!(
        game.step(1)
            .hold("move", Vec2::X)
            .step(1)
            .release("move")
            .variable("placed"),
        1
    );
    assert_eq!(all(push(game.step(1), Vec2::X)), [3, 4, 6]);
    assert_eq!(
        (
            all(signal(&mut game, "undo").step(20)),
            game.variable("placed")
        ),
        ([2, 3, 8], 0)
    );
}

#[test]
fn patrols_and_wanderers_take_one_step_a_turn_and_a_save_changes_nothing() {
    let actors = r#"(id: "guard", tile: (5, 1), components: [GridWalker, TakesTurns, Patrol(points: [Tile(7, 1), Tile(5, 1)], pause: 1)]),
        (id: "moth", tile: (10, 0), components: [GridWalker, TakesTurns, Wander(radius: 20, pause: (0, 0))]),"#;
    let play = |saves_at| {
        let (mut game, mut columns, mut moth_steps) = (game(actors), Vec::new(), 0);
        for turn in 0..7 {
            if turn == saves_at {
                game = load_into(&mut game, &scene(actors));
            }
            let before = game.position("moth");
            columns.push(column(game.tap("confirm").step(2), "guard"));
            assert!(game.position("moth").distance(before) <= 16.0);
            moth_steps += i32::from(game.position("moth") != before);
        }
        assert!(
            columns == [6, 7, 7, 6, 5, 5, 6] && moth_steps > 2,
            "{columns:?} {moth_steps}"
        );
        game.hash()
    };
    assert_eq!(play(3), play(99));
}

#[test]
fn a_rule_that_waits_holds_up_all_later_turns() {
    let talker = |name| {
        format!(
            r#"(components: [TakesTurns], rules: [(when: Turn, do: [Add("spoken"), Say("I am {name}.")])]),"#
        )
    };
    let mut game = game(&(talker("one") + &talker("two") + RAT));
    assert_on_screen(game.tap("confirm").step(2).step(30), "I am one.");
    assert_eq!(
        [game.variable("spoken"), column(&mut game, "rat").into()],
        [1, 7]
    );
    assert_on_screen(game.play("key Enter\nwait 30").unwrap(), "I am two.");
    assert!(!is_on_screen(
        game.play("key Enter\nwait 5").unwrap(),
        "I am"
    ));
    assert_eq!(
        [game.variable("turns"), column(&mut game, "rat").into()],
        [2, 6]
    );
}

#[test]
fn with_no_player_turns_go_one_to_a_tick() {
    let scene =
        r#"Scene(actors: [(components: [TakesTurns], rules: [(when: Turn, do: Add("turns"))])])"#;
    assert_eq!(
        Harness::from_scene(scene)
            .unwrap()
            .step(10)
            .variable("turns"),
        10
    );
}

#[test]
fn a_walk_needs_a_way() {
    let found = problems(&scene("(rules: [(when: Turn, do: Walk)])"));
    assert!(
        found[0].ends_with("`Walk` needs either `by` or `towards`"),
        "{found:?}"
    );
}

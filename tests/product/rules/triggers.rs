use bevy::prelude::*;

use super::{play, variables};
use crate::support::{assert_on_screen, clock, is_on_screen, signal, variable_of};

#[test]
fn a_contact_enters_stays_and_exits_for_those_with_the_tag() {
    let mut game = play(
        r##"Scene(actors: [
        (id: "hero", components: [HERO]),
        (at: (20.5, 0), tags: ["rock"], components: [Collider(shape: Circle(radius: 1))]),
        (at: (20.5, 0), components: [Collider(shape: Circle(radius: 1))], rules: [
            (when: Enter("#player"), do: [Add("in"), Set("other.marked")]),
            (when: Stay("#player"), do: Add("during")),
            (when: Exit("#player"), do: Add("out")),
        ]),
    ])"##,
    );
    let counts = ["in", "during", "out"];
    assert_eq!(
        variables(game.hold("move", Vec2::X).step(15), counts),
        [0, 0, 0]
    );
    assert_eq!(variables(game.step(1), counts), [1, 1, 0]);
    assert_eq!(variables(game.step(30), counts), [1, 10, 1]);
    assert_eq!(variable_of(&mut game, "hero", "marked"), 1);
}

#[test]
fn terrain_counts_once_by_contact_and_tile_by_tile_underfoot() {
    let mut game = play(
        r##"Scene(
        maps: [(
            legend: {'.': (), '~': (collision: Trigger, tags: ["water"]), '#': (collision: Solid)},
            rows: [".~~..#"],
        )],
        actors: [(tile: (0, 0), components: [HERO], rules: [
            (when: Enter("#water"), do: Add("splashes")),
            (when: StepOn("#water"), do: Add("on")),
            (when: StepOff("#water"), do: Add("off")),
            (when: Enter("#wall"), do: Add("bumps")),
        ])],
    )"##,
    );
    game.hold("move", Vec2::X).step(120);
    assert_eq!(
        variables(&game, ["splashes", "on", "off", "bumps"]),
        [1, 2, 2, 1]
    );
}

#[test]
fn an_actor_with_no_collider_touches_what_shares_its_tile() {
    let mut game = play(
        r##"Scene(
        maps: [(legend: {'.': (), '#': (collision: Solid)}, rows: ["...#"])],
        actors: [
            (tile: (0, 0), components: [Character(speed: 96), GridWalker], rules: [
                (when: Enter("#wall"), do: Add("bumps")),
            ]),
            (tile: (1, 0), rules: [
                (when: Enter("#player"), do: Add("entered")),
                (when: StepOn, do: Add("on")),
                (when: StepOff, do: Add("off")),
            ]),
        ],
    )"##,
    );
    game.hold("move", Vec2::X).step(60);
    assert_eq!(
        variables(&game, ["entered", "on", "off", "bumps"]),
        [1, 1, 1, 1]
    );
}

#[test]
fn interacting_needs_the_player_to_face_it_and_shows_a_prompt() {
    let mut game = play(
        r#"Scene(actors: [
        (components: [HERO]),
        (at: (16, 0), rules: [
            (when: Interact("Read again"), if: Is("read"), do: Add("reread")),
            (when: Interact("Read"), do: Add("read")),
        ]),
    ])"#,
    );
    game.hold("move", Vec2::NEG_X)
        .step(1)
        .release("move")
        .tap("confirm")
        .step(2);
    assert!(!is_on_screen(&mut game, "Read"));

    game.hold("move", Vec2::X).step(1).release("move").step(1);
    assert_on_screen(&mut game, " Read ");
    assert_eq!(
        variables(game.tap("confirm").step(2), ["read", "reread"]),
        [1, 0]
    );
    assert_on_screen(&mut game, "Read again");
    assert_eq!(
        variables(game.tap("confirm").step(2), ["read", "reread"]),
        [1, 1]
    );
}

#[test]
fn a_gate_refuses_with_a_message_until_its_condition_holds() {
    let mut game = play(
        r#"Scene(
        actors: [
            (id: "hero", components: [HERO]),
            (at: (30, 0), components: [Collider(shape: Box(width: 8, height: 80))], rules: [
                (when: Pass, if: Is("key"), do: Add("passed"), else: [Add("refused"), Toast("Locked")]),
            ]),
        ],
        rules: [(when: Signal("give"), do: Set("key"))],
    )"#,
    );
    game.hold("move", Vec2::X).step(60);
    assert_eq!(game.position("hero").x.round(), 22.0);
    assert_on_screen(&mut game, "Locked");
    signal(&mut game, "give").step(30);
    assert!(game.position("hero").x > 40.0);
    assert_eq!(variables(&game, ["refused", "passed"]), [1, 1]);
}

#[test]
fn timers_count_the_worlds_time_and_only_a_scene_hears_a_press_in_a_pause() {
    let mut game = play(
        r#"Scene(
        actors: [(rules: [(when: Pressed("confirm"), do: Add("actor"))])],
        rules: [
            (when: Start, do: Add("started")),
            (when: After(0.5), do: Add("after")),
            (when: Every(0.25), do: Add("every")),
            (when: Pressed("confirm"), do: Add("scene")),
        ],
    )"#,
    );
    let timers = ["started", "after", "every"];
    assert_eq!(variables(game.step(29), timers), [1, 0, 1]);
    assert_eq!(variables(game.step(1), timers), [1, 1, 2]);
    assert_eq!(variables(game.tap("confirm").step(90), timers), [1, 1, 8]);
    clock(&mut game).pause();
    game.step(1);
    assert_eq!(variables(game.tap("confirm").step(90), timers), [1, 1, 8]);
    assert_eq!(variables(&game, ["actor", "scene"]), [1, 2]);
}

#[test]
fn widgets_report_their_values() {
    let mut game = play(
        r#"Scene(ui: [(
        components: [Panel, Modal(dismiss: Hide)],
        rules: [(when: Cancelled, do: Add("left"))],
        children: [
            (components: [Checkbox(label: "Hard")], rules: [(when: ValueChanged, do: Set("hard", "self.value"))]),
            (components: [Button(text: "Go")], rules: [(when: Committed, do: Add("went"))]),
        ],
    )])"#,
    );
    game.play("key Enter\nkey Tab\nkey Enter\nkey Escape")
        .unwrap();
    assert_eq!(variables(&game, ["hard", "went", "left"]), [1, 1, 1]);
}

#[test]
fn a_change_and_a_signal_are_heard_within_the_tick() {
    let mut game = play(
        r##"Scene(
        actors: [
            (id: "ann", rules: [
                (when: Changed("alarm"), do: Signal("wake", "#guard")),
                (when: Signal("wake"), do: Set("self.awake")),
            ]),
            (id: "bob", tags: ["guard"], rules: [
                (when: Signal("wake"), do: [Set("self.awake"), Add("other.thanked")]),
            ]),
        ],
        rules: [(when: Signal("noise"), do: Set("alarm"))],
    )"##,
    );
    signal(game.step(1), "noise");
    let awake = ["ann", "bob"].map(|id| variable_of(&mut game, id, "awake"));
    assert_eq!(awake, [0, 1]);
    // Setting a variable to the value that it has is no change.
    signal(&mut game, "noise");
    assert_eq!(variable_of(&mut game, "ann", "thanked"), 1);
}

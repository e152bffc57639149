//! What several features share: the pause, the player, templates and the camera.

use bevy::prelude::*;
use glyphstage::core::{Player, SimulationMessageApp};
use glyphstage::prelude::*;

use crate::support::{
    assert_near, assert_on_screen, clock, game_of, game_with, save_and_load, scene_of, signal,
};

#[test]
fn a_pause_lasts_until_the_last_of_its_owners_lets_go() {
    type Switch = fn(&mut Harness, bool);
    let owners: [Switch; 4] = [
        |game, is_on| {
            if is_on {
                clock(game).pause();
            } else {
                clock(game).resume();
            }
        },
        |game, is_on| _ = signal(game, if is_on { "pause" } else { "resume" }),
        |game, is_on| _ = signal(game, if is_on { "open" } else { "close" }),
        |game, _| _ = game.tap("hold").step(2),
    ];
    let source = crate::support::source(&[
        (
            "game.ron",
            r#"Game(actions: {"hold": Button(controls: [Char('p')])})"#,
        ),
        (
            "main.scene.ron",
            r#"Scene(
            actors: [PauseOn(action: "hold")],
            ui: [(id: "menu", enabled: false, components: [Panel, Modal(pauses: true)])],
            rules: [
                (when: Signal("pause"), do: Pause), (when: Signal("resume"), do: Resume),
                (when: Signal("open"), do: Open("menu")), (when: Signal("close"), do: Close("menu")),
            ])"#,
        ),
    ]);
    let pairs = (0..4).flat_map(|first| (0..4).map(move |second| (first, second)));
    for (first, second) in pairs.filter(|(first, second)| first != second) {
        let mut game = Harness::new(&source, ()).unwrap();
        owners[first](game.step(1), true);
        owners[second](game.step(1), true);
        save_and_load(&mut game);
        owners[first](game.step(1), false);
        assert!(
            clock(game.step(2)).is_paused(),
            "{first} ended the pause of {second}"
        );
        owners[second](&mut game, false);
        assert!(!clock(game.step(2)).is_paused(), "{first} and {second}");
    }
}

#[test]
fn a_button_that_pauses_and_closes_its_modal_leaves_the_world_still() {
    let mut game = Harness::from_scene(
        r#"Scene(
        actors: [(id: "ball", components: [Motion(direction: (1, 0), speed: 60)])],
        ui: [(components: [Panel, Modal(pauses: true)], children: [
            (components: [Button(text: "Fight")], rules: [(when: Committed, do: [Pause, Close, Add("pressed")])]),
        ])])"#,
    )
    .unwrap();
    assert_eq!(game.step(1).tap("confirm").step(60).variable("pressed"), 1);
    assert_near(game.position("ball"), (0.0, 0.0));
}

#[derive(Component, Reflect, Default)]
#[reflect(Component, Default)]
#[require(Player)]
struct OwnController;

#[test]
fn every_feature_agrees_on_who_the_player_is() {
    for (tags, marker, is_player) in [
        (r#""player""#, "", true),
        ("", "Player", true),
        ("", "OwnController", true),
        ("", "", false),
    ] {
        let hero = format!(
            "Prefab(tags: [{tags}], components: [Motion(direction: (1, 0), speed: 120), Collider(shape: Circle(radius: 4)), {marker}])"
        );
        let mut game = game_of(&[
            ("hero.prefab.ron", &hero),
            (
                "main.scene.ron",
                r##"Scene(actors: [
                (id: "runner", prefab: "hero"),
                (rules: [(when: Interact("Read"), do: Add("read"))]),
                (id: "dog", at: (0, 60), components: [Motion(speed: 30), Chase]),
                (at: (40, 0), components: [Pickup(variable: "picked")]),
                (at: (40, 0), components: [Collider], rules: [(when: Enter("#player"), do: Add("entered"))]),
                (at: (100, 0), components: [Door(scene: "next", at: "mat")]),
            ])"##,
            ),
            (
                "next.scene.ron",
                r#"Scene(actors: [(id: "runner", prefab: "hero", components: [Motion(speed: 0)]), (id: "mat", at: (7, 7))])"#,
            ),
        ]);
        let is_chased = game.tap("confirm").step(20).position("dog").y < 60.0;
        let has_arrived =
            scene_of(game.step(40)) == "next" && game.position("runner") == vec2(7.0, 7.0);
        let [read, picked, entered] =
            ["read", "picked", "entered"].map(|name| game.variable(name) == 1);
        assert_eq!(
            [is_chased, has_arrived, read, picked, entered],
            [is_player; 5],
            "{hero}"
        );
    }
}

#[test]
fn an_actor_that_loses_its_movement_is_the_player_no_more() {
    let mut game = Harness::from_scene(
        r##"Scene(actors: [(id: "hero", components: [Character])], rules: [(when: Every(0), do: Set("players", Count("#player")))])"##,
    )
    .unwrap();
    assert_eq!(game.step(2).variable("players"), 1);
    game.actor("hero").remove::<ActionMovement>();
    assert_eq!(game.step(1).variable("players"), 0);
    save_and_load(&mut game);
    assert_eq!(game.step(1).variable("players"), 0);
}

#[test]
fn a_command_reads_its_text_when_it_runs_and_a_component_in_every_picture() {
    let mut game = Harness::from_scene(
        r#"Scene(
        actors: [(id: "bat", variables: {"bite": 3}, components: [HudText(text: "hud {n} {self.bite}", place: Left)], rules: [
            (when: Start, do: [Set("n", 1), Toast("toast {n} {bat.bite} {{self.bite}}"), Signal("say"), Wait(0), Set("n", 2), Set("self.bite", 4)]),
            (when: Signal("say"), do: Say("say {n} {bat.bite} {self.bite}")),
        ])],
        ui: [(variables: {"price": 8}, children: [Label(text: "label {n} {parent.price}")])],
    )"#,
    )
    .unwrap();
    game.step(60);
    for text in ["toast 1 3 {3}", "say 1 3 3", "hud 2 4", "label 2 8"] {
        assert_on_screen(&mut game, text);
    }
    game.step(180)
        .world_mut()
        .resource_mut::<ui::Toasts>()
        .show(ui::Toast::new("from Rust {n}"));
    game.step(1)
        .world_mut()
        .resource_mut::<Variables>()
        .set("n", 5);
    assert_on_screen(game.step(30), "from Rust 2");
}

#[test]
fn a_pan_gives_back_only_the_following_that_it_took() {
    for was_off in [false, true] {
        let mut game = Harness::from_scene(
            r#"Scene(actors: [(id: "hero")], camera: (follow: "hero"), rules: [(when: Signal("pan"), do: Pan(At(50, 0), 0.1))])"#,
        )
        .unwrap();
        let world = game.world_mut();
        let camera = world
            .query_filtered::<Entity, With<StageCamera>>()
            .single(world)
            .unwrap();
        if was_off {
            world
                .entity_mut(camera)
                .insert(Off::<CameraFollow>::default());
        }
        save_and_load(signal(&mut game, "pan"));
        let center = game.step(30).world().resource::<View>().center;
        assert_near(center, (if was_off { 50.0 } else { 0.0 }, 0.0));
    }
}

#[test]
fn messages_that_are_sent_during_a_pause_are_bounded_and_the_latest_arrive() {
    #[derive(Message)]
    struct Ping(i64);
    let mut game = game_with(|app| {
        let read = |mut pings: MessageReader<Ping>, mut variables: ResMut<Variables>| {
            for &Ping(number) in pings.read() {
                variables.add("count", 1);
                variables.set("last", number);
            }
        };
        app.add_simulation_message::<Ping>()
            .add_systems(Simulation, read.in_set(Phase::Update));
    });
    clock(&mut game).pause();
    for batch in 0..50 {
        game.world_mut()
            .write_message_batch((1..=1000).map(|number| Ping(batch * 1000 + number)));
        game.step(1);
    }
    clock(&mut game).resume();
    assert_eq!(game.step(1).variable("last"), 50_000);
    assert!(
        (4096..=10_000).contains(&game.variable("count")),
        "{}",
        game.variable("count")
    );
}

#[test]
fn a_selects_list_shows_the_selects_own_variables() {
    let scene = r#"Scene(ui: [(variables: {"n": 7}, components: [AutoFocus, Select(options: ["o{self.n}", "p{self.n}"])])])"#;
    assert_on_screen(
        Harness::from_scene(scene)
            .unwrap()
            .step(1)
            .tap("confirm")
            .step(1),
        "p7",
    );
}

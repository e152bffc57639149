//! `Edit` merges as a prefab override does.

use bevy::prelude::*;
use glyphstage::prelude::*;
use glyphstage::visual::Source;

use crate::support::{
    assert_near, assert_on_screen, faults, faults_of, game_of, png, problems, save_and_load, signal,
};

#[derive(Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Default)]
struct Stats {
    attack: u8,
    defence: u8,
}

#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Default)]
struct Fighter {
    base: Stats,
    bonus: Option<Stats>,
    moves: Vec<String>,
}

#[test]
fn an_edit_gives_what_the_same_override_gives() {
    const PREFAB: &str = r#"Prefab(components: [
        Collider(shape: Box(width: 8, height: 4), layer: 2),
        Glyph,
        SpriteAnimation(clips: {"idle": (glyphs: ["a"], fps: 3)}),
        Fighter(base: (attack: 1, defence: 2), bonus: (attack: 3), moves: ["jab", "hook"]),
        Facing(Left),
    ])"#;
    for written in [
        "Collider(shape: Box(width: 10))",
        "Collider(shape: Circle(radius: 2), response: Solid)",
        "Collider",
        r#"SpriteAnimation(clips: {"idle": (glyphs: ["b"]), "run": (glyphs: ["r"])})"#,
        "Fighter(base: (defence: 9), bonus: (defence: 8))",
        r#"Fighter(bonus: None, moves: ["kick"])"#,
        "Facing(Up)",
        "Facing",
    ] {
        let scene = format!(
            r#"Scene(actors: [
                (id: "overridden", prefab: "p", components: [{written}]),
                (id: "edited", prefab: "p", at: (99, 0), rules: [(when: Start, do: Edit("self", {written}))]),
            ])"#
        );
        let mut game = game_of(&[("p.prefab.ron", PREFAB), ("main.scene.ron", &scene)]);
        game.step(1);
        let [overridden, edited] = ["overridden", "edited"].map(|id| {
            let actor = game.actor(id);
            let clips: Vec<_> = actor.get::<SpriteAnimation>().unwrap().clips().collect();
            format!(
                "{:?}",
                (
                    actor.get::<Collider>(),
                    clips,
                    actor.get::<Fighter>(),
                    actor.get::<Facing>()
                )
            )
        });
        assert_eq!(edited, overridden, "{written}");
    }
}

#[test]
fn an_edit_keeps_what_play_has_changed_even_on_an_actor_from_rust() {
    let mut game = Harness::from_scene(
        r##"Scene(actors: [(id: "written", tags: ["box"], components: [Collider(shape: Box(width: 8, height: 4))])],
            rules: [(when: Signal("go"), do: Edit("#box", Collider(shape: Box(width: 10))))])"##,
    )
    .unwrap();
    game.actor("written").insert(Collider::rectangle(8.0, 6.0));
    let tags = Tags(["box".into()].into());
    game.world_mut()
        .spawn((Actor::new("spawned"), tags, Collider::rectangle(1.0, 6.0)));
    signal(&mut game, "go");
    for id in ["written", "spawned"] {
        assert_eq!(game.actor(id).get(), Some(&Collider::rectangle(10.0, 6.0)));
    }
}

#[test]
fn edits_of_different_nested_fields_all_survive_a_load() {
    let mut game = Harness::from_scene(
        r#"Scene(actors: [(id: "it", components: [Fighter], rules: [(when: Signal("go"), do: [
            Edit("self", Fighter(base: (attack: 1))),
            Edit("self", Fighter(base: (defence: 2))),
            Edit("self", Fighter(base: (attack: 3))),
        ])])])"#,
    )
    .unwrap();
    save_and_load(signal(&mut game, "go"));
    assert_eq!(
        game.actor("it").get::<Fighter>().unwrap().base,
        Stats {
            attack: 3,
            defence: 2
        }
    );
}

#[test]
fn an_edit_can_leave_out_what_the_actor_has_and_is_a_fault_if_it_has_not() {
    let scene = |edit| {
        format!(
            r#"Scene(actors: [(id: "art", components: [Renderable(source: Sheet(image: "a.png", frame_size: (4, 4)))]), (id: "bare")],
                rules: [(when: Signal("art"), do: Edit("art", {edit})), (when: Signal("bare"), do: Edit("bare", {edit}))])"#
        )
    };
    let source = |edit| {
        let files = [
            ("game.ron", b"Game()".to_vec()),
            ("a.png", png(8, 8)),
            ("main.scene.ron", scene(edit).into()),
        ];
        GameSource::from(GameFiles::from_memory(files))
    };
    let mut game = Harness::new(&source("Renderable(source: Sheet(frame: 3))"), ()).unwrap();
    let expected = Sheet::grid("a.png", uvec2(4, 4)).showing(3);
    assert_eq!(
        signal(&mut game, "art")
            .actor("art")
            .get::<Renderable>()
            .unwrap()
            .source,
        Source::Sheet(expected)
    );
    assert!(faults_of(signal(&mut game, "bare"))[0].contains("needs its `image`"));
    assert!(
        problems(&source("Renderable(source: Sheet(frame: 3), opacty: 1)"))[0]
            .contains("`opacity`")
    );
}

#[test]
fn an_edit_of_a_preset_reaches_what_the_preset_became() {
    let mut game = Harness::from_scene(
        r#"Scene(
            actors: [(id: "hero", components: [Character(speed: 60)], rules: [
                (when: Start, do: [Edit("self", Character(speed: 600)), Edit("self", Character(action: "move"))]),
            ])],
            ui: [(id: "slots", enabled: false, components: [SaveScreen(slots: 1)], rules: [])],
            rules: [(when: Signal("save"), do: [Edit("slots", SaveScreen(slots: 5)), Open("slots")])],
        )"#,
    )
    .unwrap();
    assert_near(
        game.step(1).hold("move", Vec2::X).step(6).position("hero"),
        (60.0, 0.0),
    );
    assert_on_screen(signal(&mut game, "save"), "Slot 5");
    assert_eq!(game.actor("slots").get::<Children>().unwrap().len(), 5);
}

fn edited(components: &str, commands: &str) -> GameSource {
    let scene = format!(
        r#"Scene(actors: [(id: "a", components: [{components}], rules: [(when: Start, do: [{commands}])])])"#
    );
    GameFiles::from_memory([
        ("game.ron", "Game()".into()),
        ("main.scene.ron", scene.into_bytes()),
        ("a.png", crate::support::png(32, 16)),
    ])
    .into()
}

#[test]
fn an_edit_is_checked_against_the_components_that_the_game_writes() {
    let sheet = r#"Renderable(source: Sheet(image: "a.png", frame_size: (16, 16)))"#;
    for (written, edit, is_valid) in [
        (
            sheet,
            r#"Renderable(source: Sheet(image: "a.png", frame: 1))"#,
            true,
        ),
        (
            sheet,
            "Renderable(source: Sheet(frame: 1), opacity: 7)",
            false,
        ),
        (
            sheet,
            "Renderable(source: Sheet(frame_size: (0, 0)))",
            false,
        ),
        ("Collider", "Collider(shape: Box(height: -9))", false),
        (
            "Collider(shape: Box(width: 4, height: 4))",
            "Collider(shape: (height: 9))",
            true,
        ),
        ("Slider(max: 1000)", "Slider(value: 500)", true),
        ("Slider(max: 100)", "Slider(value: 500)", false),
    ] {
        let game = Harness::new(&edited(written, &format!("Edit(component: {edit})")), ());
        assert_eq!(game.is_ok(), is_valid, "{edit}");
        if let Ok(mut game) = game {
            assert_eq!(faults(game.step(2).world()), [""; 0]);
        }
    }
}

#[test]
fn a_load_keeps_an_edit_that_builds_on_one_that_was_repeated_later() {
    let sheet = r#"Edit("a", Renderable(source: Sheet(image: "a.png", frame_size: (16, 16))))"#;
    let commands = format!(r#"{sheet}, Edit("a", Renderable(source: Sheet(frame: 1))), {sheet}"#);
    let mut game = Harness::new(&edited("Renderable", &commands), ()).unwrap();
    let look = |game: &mut Harness| format!("{:?}", game.step(1).actor("a").get::<Renderable>());
    let before = look(&mut game);
    save_and_load(&mut game);
    assert_eq!(look(&mut game), before);
}

#[test]
fn an_edit_of_a_save_screen_replaces_only_its_slots() {
    let mut game = Harness::from_scene(
        r#"Scene(ui: [(components: [SaveScreen(slots: 1)], children: [Label(text: "Pick one")], rules: [
            (when: Start, do: Edit("self", SaveScreen(slots: 2))),
        ])])"#,
    )
    .unwrap();
    let screen = game.step(2).screen().concat();
    assert_eq!(
        ["Pick one", "empty"].map(|text| screen.matches(text).count()),
        [1, 2]
    );
}

//! Reading games and scenes from RON.

use bevy::prelude::*;
use glyphstage::prelude::*;

use crate::support::{assert_near, faults_of, fixture, game_of, problems, source, with_defaults};

#[test]
fn the_room_runs_on_defaults() {
    let mut game = Harness::new(&GameSource::open(fixture("room.scene.ron")).unwrap(), ()).unwrap();
    assert_near(game.step(60).position("hero"), (74.0, -24.0));
    let mut expected = vec![" ".repeat(135); 36];
    let rows = [
        "████████████", //
        "██.....$.@██",
        "████████████",
    ];
    expected.splice(18..21, rows.map(|row| format!("{:67}{row:68}", "")));
    assert_eq!(game.screen(), expected);
}

#[test]
fn a_file_as_people_save_it_is_the_same_game() {
    let clean = "Scene(actors: [\n    (id: \"héros\", components: [Glyph(text: \"é\n日\")]),\n])\n";
    let crlf = clean.replace('\n', "\r\n");
    let utf16: Vec<u8> = format!("\u{FEFF}{crlf}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let variants = [
        format!("\u{FEFF}{clean}").into_bytes(),
        format!("\n\n{}\n\n", clean.replace("    ", "\t")).into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        crlf.into_bytes(),
        utf16,
    ];
    let play = |bytes: Vec<u8>| {
        let files =
            GameFiles::from_memory([("game.ron", b"Game()".to_vec()), ("main.scene.ron", bytes)]);
        let mut game = Harness::new(&files.into(), ()).unwrap();
        (game.step(1).hash(), game.screen())
    };
    for bytes in variants {
        assert_eq!(play(bytes), play(clean.into()));
    }
}

#[test]
fn every_fault_is_reported_with_its_place() {
    let scene = r###"Scene(
    maps: [(legend: {'#': ()}, rows: ["##", "#x", "#"])],
    actors: [
        (id: "a", components: [Glyf, Motion(sped: 3)]),
        (id: "a", tile: (9, 9)),
        (id: "egg", scale: (1, 2), components: [Collider(shape: Circle(radius: 2))]),
        (components: [Door(scene: "mian"), Renderable(source: Image("no.png")), Motion(speed: inf)]),
    ],
    camera: (follow: "eg"),
)"###;
    assert_eq!(
        problems(&GameSource::from_scene(scene)),
        [
            "2:47 'x' is not in the legend",
            "2:51 this row is 1 wide, but the first is 2 wide",
            "4:32 unknown component `Glyf`; did you mean `Glyph`?",
            "4:45 unknown field `sped`; did you mean `speed`?",
            "5:14 the ID `a` is used twice in this scene",
            "5:25 this tile is outside the first map, which is 2×3",
            "6:49 actor `egg`: a circle collider must be scaled equally on both axes",
            "7:23 there is no scene `mian`; did you mean `main`?",
            "7:44 no.png: there is no such file",
            "7:81 every number in `Motion` must be finite",
            "9:22 there is no actor `eg`; did you mean `egg`?"
        ]
    );
}

#[test]
fn input_past_a_limit_is_refused() {
    let nested = format!("Scene(actors: [{}", "(children: [".repeat(100_000));
    assert!(
        problems(&GameSource::from_scene(&nested))[0]
            .ends_with("the nesting is deeper than the limit of 128")
    );
    let game = source(&[
        ("game.ron", "Game(grid: (100000, 0))"),
        ("main.scene.ron", "Scene()"),
    ]);
    assert_eq!(
        problems(&game),
        ["1:12 each side of the grid must be from 1 to 512"]
    );
}

#[test]
fn a_damaged_scene_never_panics() {
    use rand::RngExt;

    let clean = std::fs::read_to_string(fixture("yard/pit.scene.ron")).unwrap();
    let mut app = App::new();
    app.add_plugins(GlyphstagePlugins);
    let mut random = crate::support::seeded(1);
    let mut refused = 0;
    for _ in 0..400 {
        let mut text = clean.clone();
        let start = random.random_range(0..text.len() - 4);
        let junk =
            ["", "é", "\"", "(", "-", "9e99", "0", "\u{1b}", "]", "'"][random.random_range(0..10)];
        text.replace_range(start..start + random.random_range(0..4), junk);
        if let Err(report) =
            glyphstage::scene::Game::load(&GameSource::from_scene(&text), app.world())
        {
            assert!(
                report.to_string().contains("main.scene.ron:")
                    && !report.to_string().contains('\u{1b}')
            );
            refused += 1;
        }
    }
    assert!(refused > 100);
}

#[derive(Component, Reflect, Default, Debug, PartialEq)]
#[reflect(Component, Default)]
struct Teleporter {
    to: Vec2,
    uses: u8,
}

mod own {
    use bevy::prelude::*;

    /// It has the name of one of the kit's components, and is not registered by itself.
    #[derive(Component, Reflect)]
    #[reflect(Component, no_auto_register)]
    pub(super) struct Swept(pub(super) u8);
}

#[test]
fn a_games_own_components_go_by_short_name_and_come_first() {
    let scene =
        r#"Scene(actors: [(id: "pad", components: [Teleporter(uses: 2), Swept(7), Name("Pad")])])"#;
    let register = |app: &mut App| _ = app.register_type::<own::Swept>();
    let mut game = Harness::new(&GameSource::from_scene(scene), register).unwrap();
    let pad = game.actor("pad");
    assert_eq!(
        pad.get(),
        Some(&Teleporter {
            to: Vec2::ZERO,
            uses: 2
        })
    );
    assert_eq!(pad.get::<own::Swept>().unwrap().0, 7);
    assert_eq!(pad.get::<Name>().unwrap().as_str(), "Pad");
    assert!(!pad.contains::<Swept>());
}

#[test]
fn an_unknown_scene_is_reported_and_the_old_one_plays_on() {
    let mut game = Harness::from_scene(r#"Scene(actors: [(id: "hero")])"#).unwrap();
    let hero = game.find("hero");
    game.world_mut().resource_mut::<Scenes>().go_to("attic");
    assert_eq!(game.step(1).find("hero"), hero);
    assert_eq!(
        faults_of(&mut game),
        [r#"scene "attic": the game has no such scene [unknown-scene]"#]
    );
}

#[test]
fn the_camera_follows_within_the_map() {
    let mut game = Harness::new(&GameSource::open(fixture("yard")).unwrap(), ()).unwrap();
    let center = |game: &Harness| game.world().resource::<View>().center;
    assert_eq!(center(&game), vec2(320.0, -192.0));
    game.hold("move", Vec2::X).step(100);
    assert_eq!(center(&game), vec2(game.position("hero").x, -192.0));
    assert_eq!(center(game.step(200)), vec2(640.0, -192.0));
}

#[test]
fn a_title_with_no_map_leaves_the_cells_size_to_the_scenes_that_have_one() {
    let level = r#"Scene(maps: [(legend: {'.': ()}, rows: ["."])])"#;
    let game = game_of(&[("main.scene.ron", "Scene()"), ("one.scene.ron", level)]);
    assert_eq!(
        game.world().resource::<glyphstage::core::Stage>().cell_size,
        uvec2(8, 16)
    );
}

#[test]
fn a_slip_of_syntax_or_of_naming_gets_advice() {
    for (scene, advice) in [
        ("# a note\nScene()", "a comment begins with `//`"),
        (
            "Scene(actors: [Glyph(text: \"x\"])",
            "a bracket before it is not closed",
        ),
        (
            r#"Scene(actors: [Glyph(text: "<fg=orange>x")])"#,
            "the tag `<fg=orange>` is not valid",
        ),
        (
            r#"Scene(actors: [(prefab: "ball")])"#,
            "rename `ball.ron` to `ball.prefab.ron`",
        ),
        (
            "Scene(rules: [(when: Start, do: Set(1, 1.5))])",
            "expected a variable",
        ),
        ("Scene(rules: [(when: [Start, Start])])", "one trigger"),
        (
            r#"Scene(rules: [(when: Every("'rate'"))])"#,
            "expected a number",
        ),
        (
            "Scene(actors: [(rules: [(when: Start, do: Teleport(to: (3, 4)))])])",
            "`Tile(3, 4)`",
        ),
        (
            r#"Scene(actors: [(tags: ["goal"], rules: [(when: StepOn("goal"))])])"#,
            "did you mean `#goal`?",
        ),
    ] {
        let problems = problems(&with_defaults(&[
            ("main.scene.ron", scene),
            ("ball.ron", "Prefab()"),
        ]));
        assert!(problems[0].contains(advice), "{problems:?}");
    }
}

#[test]
fn what_is_legal_but_seldom_meant_is_a_warning() {
    let game = Harness::from_scene(
        r#"Scene(actors: [(
        variables: {"hp": 3},
        components: [Character, Collider(response: Solid)],
        rules: [(when: Start, do: Subtract("hp"))],
    )])"#,
    )
    .unwrap();
    let warnings = game
        .world()
        .resource::<glyphstage::scene::Game>()
        .warnings()
        .to_string();
    assert!(
        warnings.contains("`self.hp`") && warnings.contains("`CollisionBody`"),
        "{warnings}"
    );
}

//! The inspector, through its keys.

use bevy::prelude::*;
use glyphstage::input::{DeviceEvent, Devices, Keystroke, PointerPosition};
use glyphstage::inspector::Inspector;
use glyphstage::prelude::*;
use glyphstage::replay::{Recorder, Recording, Rewind};
use rand::RngExt;

use crate::support::{assert_on_screen, fixture, is_on_screen, restless, seeded, source};

const FILES: [(&str, &str); 3] = [
    (
        "game.ron",
        r#"Game(grid: (100, 40), variables: {"gold": 0, "bag": ["herb"]})"#,
    ),
    (
        "bat.prefab.ron",
        "Prefab(\n    tags: [\"foe\"],\n    variables: {\"hp\": 3},\n    components: [Glyph(text: \"b\")],\n)",
    ),
    (
        "main.scene.ron",
        r#"Scene(
    actors: [
        (id: "hero", components: [Character(speed: 60)], children: [(id: "hat")]),
        (prefab: "bat", at: (100, 100), rules: [
            (when: After(1), do: [Subtract("self.hp"), Wait(99)]),
        ]),
    ],
    rules: [
        (when: Every(2), do: [
            Add("gold", 5),
        ]),
    ],
)"#,
    ),
];

fn inspected(source: &GameSource) -> Harness {
    let mut game = Harness::new(source, ()).unwrap();
    Inspector::start(game.world_mut());
    game
}

fn devices(game: &mut Harness) -> Mut<'_, Devices> {
    game.world_mut().resource_mut()
}

fn press(game: &mut Harness, key: KeyCode) -> &mut Harness {
    devices(game).tap(Keystroke::key(key));
    game.step(1)
}

fn write<'a>(game: &'a mut Harness, text: &str) -> &'a mut Harness {
    devices(game).send(DeviceEvent::Text(text.into()));
    game.step(1)
}

fn enter<'a>(game: &'a mut Harness, text: &str) -> &'a mut Harness {
    press(write(game, text), KeyCode::Enter)
}

fn tick(game: &Harness) -> u64 {
    game.world().resource::<Clock>().tick()
}

#[track_caller]
fn assert_row(game: &mut Harness, text: &str, note: &str) {
    let screen = game.screen();
    assert!(
        screen
            .iter()
            .any(|row| row.contains(text) && row.contains(note)),
        "{screen:#?}"
    );
}

#[test]
fn it_stops_the_game_and_shows_each_thing_with_its_file_and_line() {
    let mut game = inspected(&source(&FILES));
    press(game.step(130), KeyCode::F3).step(20);
    assert_eq!(tick(&game), 130);
    assert_on_screen(&mut game, "    hat");
    assert!(!is_on_screen(enter(&mut game, "/foe"), "hero"));
    press(&mut game, KeyCode::Enter);
    assert_row(&mut game, "at (100, 100)", "main.scene.ron:4");
    assert_row(&mut game, "#foe", "bat.prefab.ron:2");
    assert_row(&mut game, "hp = 2", "bat.prefab.ron:3");
    assert_row(&mut game, "Glyph", "bat.prefab.ron:4");
    assert_row(
        &mut game,
        "rule when After(1), waiting at Wait(99)",
        "main.scene.ron:5",
    );
    assert_row(press(&mut game, KeyCode::Tab), "gold = 5", "game.ron:1");
    assert_row(
        press(&mut game, KeyCode::Tab),
        "waits at Wait(99)",
        "main.scene.ron:5",
    );
    write(press(&mut game, KeyCode::Tab), "[");
    assert_on_screen(write(&mut game, "]"), "tick 130, stopped");
    assert_on_screen(press(&mut game, KeyCode::Tab), "no faults");
    assert_row(press(&mut game, KeyCode::Tab), "Rules", " ms");
    assert_eq!(tick(press(&mut game, KeyCode::F3).step(9)), 139);
}

#[test]
fn self_is_the_open_actor_in_an_expression_and_is_refused_in_a_command() {
    let mut game = inspected(&source(&FILES));
    press(
        enter(press(game.step(5), KeyCode::F3), "/foe"),
        KeyCode::Enter,
    );
    assert_on_screen(enter(&mut game, ":self.hp * 7"), "= 21");
    assert_on_screen(enter(&mut game, ":Despawn"), "name an actor");
}

#[test]
fn playing_on_from_the_past_keeps_the_profile() {
    let mut game = inspected(&source(&[
        ("game.ron", r#"Game(profile: {"best": 0})"#),
        (
            "main.scene.ron",
            r#"Scene(rules: [(when: Every(1), do: [Add("score"), Set("best", "max(best, score)")])])"#,
        ),
    ]));
    write(press(game.step(310), KeyCode::F3), "[[[");
    press(&mut game, KeyCode::F3).step(5);
    assert_eq!(["score", "best"].map(|name| game.variable(name)), [2, 5]);
}

#[test]
fn a_click_opens_the_actor_under_it() {
    let mut game = inspected(&source(&FILES));
    let cell = game
        .step(2)
        .world()
        .resource::<View>()
        .world_to_cell(WorldPoint(vec2(100.0, 100.0)));
    devices(press(&mut game, KeyCode::F3)).click(PointerPosition::Cell(cell));
    assert_on_screen(game.step(1), "hp = 3");
}

#[test]
fn it_steps_back_through_half_a_minute_and_play_goes_on_from_there() {
    let mut game = inspected(&source(&FILES));
    game.play("hold move right for 2000").unwrap();
    press(&mut game, KeyCode::F3);
    write(&mut game, &"[".repeat(31));
    press(&mut game, KeyCode::ArrowLeft);
    assert_eq!(
        (
            tick(&game),
            game.position("hero").x.round(),
            game.variable("gold")
        ),
        (139, 139.0, 5)
    );
    assert_eq!(tick(press(&mut game, KeyCode::ArrowRight)), 140);
    press(&mut game, KeyCode::F3)
        .play("hold move up for 10")
        .unwrap();
    assert_eq!(game.position("hero").round(), vec2(140.0, 10.0));
    assert_eq!(*game.world().resource::<Rewind>().range().end(), 150);
}

#[test]
fn from_a_variable_it_goes_back_to_the_command_that_changed_it() {
    let mut game = inspected(&source(&FILES));
    press(game.step(350), KeyCode::F3);
    press(
        enter(press(&mut game, KeyCode::Tab), "/gold"),
        KeyCode::Enter,
    );
    assert_eq!(tick(&game), 240);
    assert_on_screen(
        &mut game,
        r#"gold went from 5 to 10 in this tick, at main.scene.ron:10: Add("gold", 5)"#,
    );
    press(press(&mut game, KeyCode::ArrowLeft), KeyCode::Enter);
    assert_eq!(tick(&game), 120);
    press(press(&mut game, KeyCode::ArrowLeft), KeyCode::Enter);
    assert_on_screen(&mut game, "gold has not changed");
    assert_eq!(tick(&game), 119);
}

#[test]
fn the_line_shows_watches_and_runs() {
    let mut game = inspected(&source(&FILES));
    press(game.step(5), KeyCode::F3);
    assert_on_screen(enter(&mut game, ":bag[0] + '!'"), "= 'herb!'");
    assert_row(
        enter(&mut game, ":watch gold * 2"),
        "gold * 2 = 0",
        "watched",
    );
    assert_on_screen(
        enter(&mut game, r#":Sett("gold", 9)"#),
        "did you mean `Set`",
    );
    enter(
        &mut game,
        r#":[Set("gold", 21), Teleport("hero", At(8, 8))]"#,
    );
    assert_row(&mut game, "gold * 2 = 42", "watched");
    assert_eq!(game.position("hero"), vec2(8.0, 8.0));
    assert_eq!(press(&mut game, KeyCode::ArrowLeft).variable("gold"), 0);
    assert_eq!(press(&mut game, KeyCode::ArrowRight).variable("gold"), 21);
}

#[test]
fn looking_leaves_a_recording_whole_and_an_edit_ends_it_cleanly() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("run.replay");
    let mut game = inspected(&source(&FILES));
    Recorder::start(game.world_mut(), &file).unwrap();
    let hash = game.play("hold move right for 200").unwrap().hash();
    enter(press(&mut game, KeyCode::F3), ":random(1, 6) + gold");
    press(
        enter(press(&mut game, KeyCode::Tab), "/gold"),
        KeyCode::Enter,
    );
    write(write(&mut game, "]"), "]");
    assert_eq!(tick(&game), 240);
    for _ in 0..40 {
        press(&mut game, KeyCode::ArrowLeft);
    }
    assert_eq!(game.hash(), hash);
    enter(write(&mut game, "]"), r#":Set("gold", 1)"#);
    assert!(!game.world().contains_resource::<Recorder>());
    let recording = Recording::open(&file).unwrap();
    let mut again = Harness::new(&recording.prepare(source(&FILES)), ()).unwrap();
    assert_eq!(again.verify(recording).unwrap(), 260);
}

#[test]
fn every_kept_tick_comes_back_with_its_hash_across_saves_loads_and_scenes() {
    #[derive(Resource, Default)]
    struct Hashes(Vec<glyphstage::core::StateHash>);
    let mut game = inspected(&GameSource::open(fixture("../../src/cli/templates/rpg")).unwrap());
    let note = |world: &mut World| {
        let hash = glyphstage::core::state_hash(world);
        world.get_resource_or_init::<Hashes>().0.push(hash);
    };
    game.app_mut()
        .add_systems(glyphstage::core::BetweenTicks, note);
    for round in 0..12 {
        game.play(&restless(round, 10)).unwrap();
        match round % 4 {
            0 => game
                .world_mut()
                .resource_mut::<Scenes>()
                .go_to(["town", "cave"][round as usize / 4 % 2]),
            1 => game
                .world_mut()
                .resource_mut::<Saves>()
                .save(SaveSlot::Quick),
            2 => game
                .world_mut()
                .resource_mut::<Saves>()
                .load(SaveSlot::Quick),
            _ => {}
        }
    }
    let (hashes, mut random) = (game.world().resource::<Hashes>().0.clone(), seeded(1));
    for _ in 0..60 {
        let position = random.random_range(1..=hashes.len());
        Rewind::seek(game.world_mut(), position as u64);
        assert_eq!(game.hash(), hashes[position - 1], "{position}");
    }
}

#[test]
fn a_game_keeps_its_own_function_key_and_can_refuse_the_inspector() {
    let start = |settings| {
        let mut game = Harness::new(
            &source(&[("game.ron", settings), ("main.scene.ron", "Scene()")]),
            (),
        )
        .unwrap();
        Inspector::start_if_wanted(game.world_mut(), true);
        game
    };
    let mut game = start(r#"Game(actions: {"map": Button(controls: [Key(F3)])})"#);
    assert!(!is_on_screen(press(&mut game, KeyCode::F3), "Actors"));
    assert!(is_on_screen(press(&mut game, KeyCode::F4), "Actors"));
    assert!(!is_on_screen(
        press(&mut start("Game(inspector: false)"), KeyCode::F3),
        "Actors"
    ));
}

#[cfg(all(unix, feature = "terminal"))]
#[test]
fn play_has_it_in_a_terminal() {
    let game = (
        "game.ron",
        r#"Game(grid: (80, 24), variables: {"bag": ["herb"]})"#,
    );
    let folder = crate::support::folder_of(&[game, FILES[1], FILES[2]]);
    let mut session = crate::terminal::Session::start("play", Some(folder.path()));
    session.wait_for("@");
    session.send("\x1bOR");
    session.wait_for("Variables");
    session.send(":bag\r");
    session.wait_for("bag = ");
}

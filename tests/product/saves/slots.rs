//! Nothing that a player has saved is lost by default.

use std::fs;
use std::path::Path;

use bevy::prelude::*;
use glyphstage::prelude::*;
use glyphstage::save::SaveStatus;

use super::{load, save, saves, saving_in};
use crate::support::*;

fn playing(folder: &Path) -> Harness {
    let scene = r#"Scene(rules: [
        (when: Signal("new"), do: NewGame("main")),
        (when: Signal("save"), do: Save),
        (when: Signal("leave"), do: [Save(1), Quit]),
        (when: Signal("score"), do: [Checkpoint, Add("best"), Add("coins")]),
        (when: Signal("undo"), do: Undo),
    ])"#;
    saving_in(
        folder,
        &source(&[
            ("game.ron", r#"Game(profile: {"best": 10})"#),
            ("main.scene.ron", scene),
        ]),
    )
}

fn files_in(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

/// The coins in each save, in the order of the list.
fn coins_saved(folder: &Path) -> Vec<i64> {
    let mut game = playing(folder);
    let slots: Vec<_> = saves(game.step(1))
        .list()
        .iter()
        .map(|save| save.slot)
        .collect();
    slots
        .into_iter()
        .map(|slot| load(&mut game, slot).variable("coins"))
        .collect()
}

fn autosave(game: &mut Harness, coins: impl IntoIterator<Item = i64>) {
    for coins in coins {
        game.world_mut()
            .resource_mut::<Variables>()
            .set("coins", coins);
        save(game, SaveSlot::Auto);
    }
}

#[test]
fn three_autosaves_rotate_and_an_earlier_games_last_one_stays() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = playing(folder.path());
    autosave(&mut game, 1..=5);
    assert_eq!(coins_saved(folder.path()), [5, 4, 3]);
    autosave(signal(&mut game, "new").step(1), 11..=19);
    assert_eq!(coins_saved(folder.path()), [19, 18, 17, 5]);
    autosave(load(&mut playing(folder.path()), SaveSlot::Latest), [20]);
    assert_eq!(coins_saved(folder.path()), [20, 19, 18, 5]);
}

#[test]
fn a_save_with_no_slot_leaves_those_that_the_player_chose() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = playing(folder.path());
    save(save(&mut game, SaveSlot::Quick), SaveSlot::Numbered(1));
    signal(signal(&mut game, "score"), "save");
    assert_eq!(coins_saved(folder.path()), [0, 0, 1]);
}

#[test]
fn a_damaged_file_is_put_aside_and_a_killed_saves_is_cleared_up() {
    let folder = folder_of(&[
        ("auto.save", ""),
        ("quick.save", "half a"),
        (".quick.save.a1B2c3", "half"),
        (".notes", "mine"),
    ]);
    save(
        save(&mut playing(folder.path()), SaveSlot::Auto),
        SaveSlot::Quick,
    );
    assert_eq!(
        files_in(folder.path()),
        [
            ".notes",
            "auto.save",
            "auto.save.damaged-1",
            "quick.save",
            "quick.save.damaged-1"
        ]
    );
    assert_eq!(coins_saved(folder.path()), [0, 0]);
}

#[test]
fn a_large_save_is_listed_by_its_first_line_but_continue_never_offers_a_damaged_one() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = playing(folder.path());
    game.world_mut()
        .spawn((Actor::default(), Glyph::new("é".repeat(50_000))));
    for number in 1..=3 {
        save(&mut game, SaveSlot::Numbered(number));
    }
    for name in ["slot-1.save", "slot-3.save"] {
        let text = fs::read_to_string(folder.path().join(name)).unwrap();
        fs::write(folder.path().join(name), text.replace("é\"", "e\"")).unwrap();
    }
    let statuses = |game: &mut Harness| {
        saves(game)
            .list()
            .iter()
            .map(|save| save.status == SaveStatus::Usable)
            .collect::<Vec<_>>()
    };
    let mut game = playing(folder.path());
    assert_eq!(statuses(game.step(1)), [true, true, false]);
    assert_eq!(
        statuses(load(&mut game, SaveSlot::Numbered(1))),
        [false, true, false]
    );
}

#[test]
fn a_failed_save_keeps_the_game_from_quitting_until_the_player_has_chosen() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for (keys, quits) in [("key Enter", false), ("key Down\ntap confirm", true)] {
        let mut game = playing(&file.path().join("below"));
        assert_eq!(signal(&mut game, "leave").app_mut().should_exit(), None);
        assert_on_screen(game.step(1), "The game has not been saved.");
        assert!(!is_on_screen(game.play(keys).unwrap(), "Quit anyway"));
        assert_eq!(game.app_mut().should_exit().is_some(), quits);
    }
}

#[test]
fn the_profile_outlasts_a_new_game_a_load_an_undo_and_the_program() {
    let (folder, recordings) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let scores = |game: &mut Harness| ["best", "coins"].map(|name| game.variable(name));
    let mut game = playing(folder.path());
    assert_eq!(
        scores(signal(save(&mut game, SaveSlot::Quick), "score")),
        [11, 1]
    );
    assert_eq!(scores(signal(&mut game, "undo")), [11, 0]);
    assert_eq!(
        scores(load(signal(&mut game, "score"), SaveSlot::Quick)),
        [12, 0]
    );
    assert_eq!(
        scores(signal(signal(&mut game, "score"), "new").step(1)),
        [13, 0]
    );
    drop(game);

    let (mut game, file) = (playing(folder.path()), recordings.path().join("run.replay"));
    glyphstage::replay::Recorder::start(game.world_mut(), &file).unwrap();
    assert_eq!(scores(game.step(3)), [13, 0]);
    drop(game);
    let mut elsewhere = playing(recordings.path());
    elsewhere
        .verify(glyphstage::replay::Recording::open(file).unwrap())
        .unwrap();
    assert_eq!(scores(&mut elsewhere), [13, 0]);
}

const SAVE_AND_QUIT: (&str, &str) = (
    "main.scene.ron",
    "Scene(rules: [(when: Start, do: [Save(1), Quit])])",
);

fn play(game: &Path, home: &Path) -> Run {
    let mut command = program("play --renderer headless");
    Run::of(
        command
            .arg(game)
            .env("XDG_DATA_HOME", home)
            .env("XDG_CONFIG_HOME", home),
    )
}

#[cfg(target_os = "linux")]
#[test]
fn each_game_has_a_folder_of_its_own_with_one_copy_of_its_old_files() {
    let home = tempfile::tempdir().unwrap();
    let root = home.path().join("glyphstage");
    fs::create_dir_all(root.join("quest")).unwrap();
    fs::write(root.join("quest/slot-9.save"), "old").unwrap();
    let games = [
        r#"title: "Quest""#,
        r#"title: "Quest""#,
        r#"title: "Quest", id: "quest-1""#,
    ];
    let games =
        games.map(|fields| folder_of(&[("game.ron", &format!("Game({fields})")), SAVE_AND_QUIT]));
    for game in &games {
        play(game.path(), home.path()).assert_ends(0, "");
    }
    assert_eq!(files_in(&root).len(), 4);
    assert_eq!(files_in(&root.join("quest")), ["slot-9.save"]);
    fs::remove_file(root.join("quest-1/slot-9.save")).unwrap();
    play(games[2].path(), home.path()).assert_ends(0, "");
    assert_eq!(files_in(&root.join("quest-1")), ["slot-1.save"]);

    let other = folder_of(&[("game.ron", r#"Game(id: "other")"#), SAVE_AND_QUIT]);
    let mut command = program("sim --ticks 1 --load");
    Run::of(
        command
            .arg(root.join("quest-1/slot-1.save"))
            .arg(other.path()),
    )
    .assert_ends(1, r#"it needs the game "quest-1""#);
}

#[cfg(target_os = "linux")]
#[test]
fn with_nobody_to_ask_a_failed_save_is_an_error() {
    let (game, file) = (
        folder_of(&[("game.ron", "Game()"), SAVE_AND_QUIT]),
        tempfile::NamedTempFile::new().unwrap(),
    );
    play(game.path(), file.path()).assert_ends(1, "Cannot save");
}

#[test]
fn new_makes_up_an_id() {
    let ids = [(); 2].map(|()| {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("Älva's Quest");
        Run::of(program("new").arg(&path)).assert_ends(0, "");
        let game = Harness::new(&GameSource::open(path).unwrap(), ()).unwrap();
        game.world()
            .resource::<glyphstage::scene::Game>()
            .id()
            .unwrap()
            .to_owned()
    });
    assert!(
        ids[0].starts_with("lva-s-quest-") && ids[0] != ids[1],
        "{ids:?}"
    );
}

#[test]
fn sim_writes_a_save_and_starts_from_it() {
    let folder = folder_of(&[("notes.txt", "mine")]);
    let file = folder.path().join("kept.save");
    let sim =
        |arguments: &str, file: &Path| Run::of(program(&format!("sim busy {arguments}")).arg(file));
    let saved = sim("--ticks 50 --save", &file).json();
    assert_eq!(sim("--ticks 0 --load", &file).json()["hash"], saved["hash"]);
    assert_eq!(
        sim("--ticks 30 --load", &file).json()["hash"],
        sim("--ticks 80 --save", &file).json()["hash"]
    );
    sim("--ticks 1 --save", &folder.path().join("notes.txt")).assert_ends(1, "it is not a save");
    sim("--ticks 1 --load", &folder.path().join("notes.txt"))
        .assert_ends(1, "notes.txt: it is damaged");
}

//! Which files are a game's, and when it reads them.

use std::fs;
use std::path::Path;

use bevy::prelude::*;
use glyphstage::prelude::*;
use glyphstage::scene::{Game, HotReload, LoadError, SceneCause};

use crate::support::{
    faults, folder_of, is_on_screen, png, problems, signal, wait_until, with_defaults,
};

fn write(folder: &Path, files: &[(&str, &str)]) {
    for (path, text) in files {
        fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
        fs::write(folder.join(path), text).unwrap();
    }
}

fn write_game(folder: &Path, text: &str) {
    write(
        folder,
        &[
            ("game.ron", "Game()"),
            (
                "main.scene.ron",
                &format!("Scene(actors: [HudText(text: {text:?})])"),
            ),
        ],
    );
}

#[derive(Resource, Default)]
struct Reloads(u32);

fn watched(folder: &Path) -> Harness {
    let count = |app: &mut App| {
        app.init_resource::<Reloads>().add_observer(
            |started: On<SceneStarted>, mut reloads: ResMut<Reloads>| {
                reloads.0 += u32::from(started.cause == SceneCause::Reload);
            },
        );
    };
    let mut game = Harness::new(&GameSource::open(folder).unwrap(), count).unwrap();
    HotReload::start(game.world_mut()).unwrap();
    game
}

fn wait_for(game: &mut Harness, text: &str) {
    wait_until(|| is_on_screen(game.step(1), text), |&is_there| is_there);
}

#[test]
fn build_output_and_a_game_within_a_game_are_no_part_of_it() {
    let folder = tempfile::tempdir().unwrap();
    for copy in ["", "demo"] {
        write_game(&folder.path().join(copy), copy);
    }
    write(
        folder.path(),
        &[
            ("target/CACHEDIR.TAG", ""),
            ("target/debug/cave.scene.ron", "oops"),
        ],
    );
    let game = Harness::new(&GameSource::open(folder.path()).unwrap(), ()).unwrap();
    assert_eq!(
        game.world()
            .resource::<Game>()
            .scene_ids()
            .collect::<Vec<_>>(),
        ["main"]
    );
}

#[cfg(unix)]
#[test]
fn a_link_out_of_the_game_is_refused_by_name_only_if_it_holds_game_files() {
    let folder = tempfile::tempdir().unwrap();
    let game = folder.path().join("game");
    write_game(&game, "");
    write(folder.path(), &[("common/notes.txt", "")]);
    std::os::unix::fs::symlink("../common", game.join("levels")).unwrap();
    std::os::unix::fs::symlink(".", game.join("loop")).unwrap();
    let source = GameSource::open(&game).unwrap();
    Harness::new(&source, ()).unwrap();

    write(folder.path(), &[("common/cave.scene.ron", "Scene()")]);
    let report = Harness::new(&source, ()).err().unwrap().to_string();
    assert!(
        report.contains("levels/cave.scene.ron: a link leads it out"),
        "{report}"
    );
}

#[test]
fn only_a_change_to_one_of_the_games_own_files_reloads_it() {
    let folder = tempfile::tempdir().unwrap();
    write_game(folder.path(), "first");
    let mut game = watched(folder.path());
    write_game(folder.path(), "first");
    write(
        folder.path(),
        &[
            (".git/objects/a.ron", ""),
            ("notes.ron", ""),
            ("levels/unused.png", ""),
        ],
    );
    // Nothing is to happen, so this gives the watcher time to be wrong.
    for _ in 0..40 {
        game.step(1);
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    assert_eq!(game.world().resource::<Reloads>().0, 0);

    write(folder.path(), &[("levels/cave.scene.ron", "Scene()")]);
    wait_until(
        || game.step(1).world().resource::<Game>().scene_ids().count(),
        |&count| count == 2,
    );
}

#[test]
fn a_game_is_still_watched_when_its_folder_has_been_replaced() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("game");
    write_game(&folder, "first");
    let mut game = watched(&folder);
    fs::rename(&folder, parent.path().join("old")).unwrap();
    wait_for(&mut game, "no such file");
    for text in ["second", "third"] {
        write_game(&folder, text);
        wait_for(&mut game, text);
    }
}

#[test]
fn a_game_that_has_loaded_needs_its_disk_no_more() {
    let folder = folder_of(&[
        ("game.ron", "Game()"),
        (
            "slash.prefab.ron",
            r#"Prefab(components: [Renderable(source: Image("slash.png"))])"#,
        ),
        (
            "main.scene.ron",
            r#"Scene(rules: [(when: Signal("swing"), do: Spawn("slash", At(0, 0)))])"#,
        ),
    ]);
    fs::write(folder.path().join("slash.png"), png(4, 4)).unwrap();
    let mut game = Harness::new(&GameSource::open(folder.path()).unwrap(), ()).unwrap();
    drop(folder);
    assert_eq!(faults(signal(&mut game, "swing").world()), [""; 0]);
    let read =
        || glyphstage::pictures::Picture::read(game.world().resource(), "slash.png").unwrap();
    assert!(std::sync::Arc::ptr_eq(read().pixels(), read().pixels()));
}

#[test]
fn a_reload_whose_rust_scene_fails_leaves_the_old_game_whole() {
    let build = |variables: Res<Variables>| -> Result {
        if variables.get("broken") == 0 {
            Ok(())
        } else {
            Err("it is broken".into())
        }
    };
    let source = |game_file| {
        crate::support::source(&[("game.ron", game_file), ("main.scene.ron", "Scene()")])
    };
    let mut game = Harness::new(&source(r#"Game(title: "Old")"#), move |app: &mut App| {
        _ = app.add_scene("main", build);
    })
    .unwrap();
    Game::reload(
        &source(r#"Game(title: "New", variables: {"broken": 1})"#),
        game.world_mut(),
    );
    assert!(game.world().contains_resource::<LoadError>());
    assert_eq!(
        (
            game.world().resource::<Game>().title(),
            game.variable("broken")
        ),
        ("Old", 0)
    );
}

#[test]
fn a_file_with_too_many_values_is_refused() {
    let scene = format!(
        "Scene(actors: [({}{})])",
        "0,".repeat((1 << 23) - 9),
        "a,".repeat(9)
    );
    assert!(
        problems(&with_defaults(&[("main.scene.ron", &scene)]))[0]
            .ends_with("limited to 8388608 values")
    );
}

//! `export`. The site itself is played in `tests/browser`.

use std::fs;
use std::process::Command;

use crate::support::{Run, folder_of, png, program};

const SCENE: &str = r#"Scene(
    actors: [(id: "hero", components: [Character])],
    rules: [(when: After(0.1), do: [Set("n", 1), Edit("hero", Renderable(source: Image("art/hero{n}.png")))])],
)"#;

#[test]
fn a_program_plays_its_game_with_the_folder_gone_and_holds_nothing_else() {
    let game = folder_of(&[
        ("game.ron", r#"Game(title: "Gift")"#),
        ("main.scene.ron", SCENE),
        ("LICENSE.txt", "Share and enjoy"),
        ("diary.txt", "a private matter"),
        ("draft.ron", "a private matter"),
        (".env", "a private matter"),
    ]);
    fs::create_dir(game.path().join("art")).unwrap();
    fs::write(game.path().join("art/hero1.png"), png(4, 4)).unwrap();
    let out = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let gift = out.path().join("gift.exe");
    let expected = Run::of(program("sim --ticks 30 --screen").arg(game.path())).json();
    for _ in 0..2 {
        Run::of(program("export --out").arg(&gift).arg(game.path())).assert_ends(0, "plays Gift");
    }
    drop(game);

    let run = |arguments: &str| {
        Run::of(
            Command::new(&gift)
                .args(arguments.split(' '))
                .current_dir(out.path())
                .env_clear(),
        )
    };
    assert_eq!(
        run("sim --ticks 30 --screen --record run.replay").json(),
        expected
    );
    run("replay run.replay --verify").assert_ends(0, "all 30 ticks match");
    let licenses = run("licenses").output;
    assert!(
        ["Share and enjoy", "SIL OPEN FONT LICENSE", "bevy_ecs: MIT"]
            .iter()
            .all(|it| licenses.contains(it))
    );
    let bytes = fs::read(&gift).unwrap();
    assert!(!String::from_utf8_lossy(&bytes[bytes.len() - 4096..]).contains("private matter"));
}

#[test]
fn nothing_is_written_for_a_faulty_game_or_over_what_is_no_export() {
    let folder = folder_of(&[
        ("game.ron", "Game()"),
        ("main.scene.ron", "Scene(actors: [Glpyh])"),
        ("site.zip", "mine"),
    ]);
    let at = |name| folder.path().join(name);
    for command in ["export --out", "export --web --out"] {
        Run::of(program(command).arg(at("new")).arg(folder.path()))
            .assert_ends(1, "did you mean `Glyph`");
        for taken in [at("game.ron"), at("")] {
            Run::of(program(command).arg(taken).arg("yard"))
                .assert_ends(1, "not an earlier export");
        }
    }
    Run::of(program("export yard --web --zip --out").arg(at("site")))
        .assert_ends(1, "not an earlier export");
    assert_eq!(
        (
            folder.path().read_dir().unwrap().count(),
            fs::read(at("game.ron")).unwrap()
        ),
        (3, b"Game()".to_vec())
    );
}

#[test]
fn with_no_rust_the_first_site_says_what_it_needs() {
    let folder = tempfile::tempdir().unwrap();
    let mut export = program("export yard --web --out");
    export
        .arg(folder.path().join("site"))
        .env("PATH", "")
        .env("XDG_CACHE_HOME", folder.path())
        .env("HOME", folder.path());
    Run::of(&mut export).assert_ends(1, "rustup target add wasm32-unknown-unknown");
}

#[cfg(all(unix, feature = "terminal"))]
#[test]
fn a_program_has_the_inspector_only_if_its_author_asks() {
    use crate::terminal::{Session, command};

    // With the inspector open, the letter goes to that and not to the game.
    let scene = r#"Scene(actors: [HudText(text: "n is {n}")], rules: [(when: Pressed("go"), do: Add("n"))])"#;
    for (wish, outcome) in [("", "n is 1"), ("inspector: true", "Variables")] {
        let settings = format!(
            r#"Game(grid: (80, 24), actions: {{"go": Button(controls: [Char('g')])}}, {wish})"#
        );
        let game = folder_of(&[("game.ron", &settings), ("main.scene.ron", scene)]);
        let out = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let gift = out.path().join("gift");
        Run::of(program("export --out").arg(&gift).arg(game.path())).assert_ends(0, "plays");
        let mut session = Session::of(command(&gift, "--renderer terminal"));
        session.wait_for("n is 0");
        session.send("\x1bORg");
        session.wait_for(outcome);
    }
}

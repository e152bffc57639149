//! Bad paths, input past a limit, and damage.

use std::fs;

use bevy::prelude::*;
use glyphstage::prelude::*;
use glyphstage::scene::Game;
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::support::{
    Run, assert_on_screen, fixture, folder_of, png, problems, program, seeded, source,
};

#[test]
fn a_path_that_leaves_the_folder_or_works_on_one_system_only_is_named() {
    let folder = folder_of(&[("game.ron", "Game()")]);
    fs::create_dir(folder.path().join("art")).unwrap();
    fs::write(folder.path().join("art/Cat.png"), png(4, 4)).unwrap();
    fs::write(folder.path().join("wide.png"), png(8193, 1)).unwrap();
    for (path, cause) in [
        ("../cat.png", "stay inside"),
        ("art/../../cat.png", "stay inside"),
        ("/art/Cat.png", "stay inside"),
        (r"art\\Cat.png", "only on Windows"),
        ("art/cat.png", "art/Cat.png"),
        ("Art/Cat.png", "art/Cat.png"),
        ("wide.png", "8192"),
    ] {
        let scene = format!(r#"Scene(actors: [Renderable(source: Image("{path}"))])"#);
        fs::write(folder.path().join("main.scene.ron"), scene).unwrap();
        let problems = problems(&GameSource::open(folder.path()).unwrap());
        assert!(
            problems.len() == 1 && problems[0].contains(cause),
            "{path}: {problems:?}"
        );
    }
}

#[test]
fn a_file_or_a_map_past_its_limit_is_refused() {
    let huge = " ".repeat(33 << 20);
    let row = format!("{:?},", ".".repeat(4097));
    let wide = format!(
        "Scene(maps: [(legend: {{'.': ()}}, rows: [{}])])",
        row.repeat(4097)
    );
    let branches = format!("Scene(rules: [(when: Start, if: {}", "Not(".repeat(100_000));
    for (scene, limit) in [(huge, "32 MiB"), (wide, "16777216"), (branches, "nesting")] {
        let folder = folder_of(&[("game.ron", "Game()"), ("main.scene.ron", &scene)]);
        let problems = problems(&GameSource::open(folder.path()).unwrap());
        assert!(problems[0].contains(limit), "{problems:?}");
    }
}

fn files_of(folder: &std::path::Path) -> Vec<(String, String)> {
    let mut paths: Vec<_> = folder
        .read_dir()
        .unwrap()
        .map(|it| it.unwrap().path())
        .filter(|it| it.extension().is_some_and(|it| it == "ron"))
        .collect();
    paths.sort();
    let read = |path: &std::path::PathBuf| {
        let name = path.file_name().unwrap().to_str().unwrap().to_owned();
        (name, fs::read_to_string(path).unwrap())
    };
    paths.iter().map(read).collect()
}

/// Whatever still loads is played too, since a wrong value is worse than a wrong word.
#[test]
fn a_damaged_game_is_refused_or_plays_and_never_panics() {
    const JUNK: [&str; 20] = [
        "",
        "é",
        "\"",
        "(",
        ")",
        "[",
        "]",
        "{",
        "-",
        "9e99",
        "0",
        "1e30",
        "-1",
        "\u{1b}",
        "'",
        "#",
        "99999999999999999999",
        "\"self\"",
        "\"any\"",
        "/*",
    ];
    let template =
        std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src/cli/templates/adventure");
    let games = [files_of(&fixture("arena")), files_of(&template)];
    let mut app = App::new();
    app.add_plugins(GlyphstagePlugins);
    let rounds = std::env::var("GLYPHSTAGE_FUZZ").map_or(600, |it| it.parse().unwrap());
    let (mut random, mut played) = (seeded(8), 0);
    for _ in 0..rounds {
        let mut files = games.choose(&mut random).unwrap().clone();
        let index = random.random_range(0..files.len());
        let is_edge = |c: char| !c.is_alphanumeric() && c != '.';
        let mut tokens: Vec<_> = files[index].1.split_inclusive(is_edge).collect();
        let (at, stranger) = (
            random.random_range(0..tokens.len()),
            *tokens.choose(&mut random).unwrap(),
        );
        let word = tokens[at].trim_end_matches(is_edge);
        let junk = [
            *JUNK.choose(&mut random).unwrap(),
            stranger.trim_end_matches(is_edge),
        ];
        let damaged = format!(
            "{}{}",
            junk.choose(&mut random).unwrap(),
            &tokens[at][word.len()..]
        );
        tokens[at] = &damaged;
        files[index].1 = tokens.concat();

        let files: Vec<_> = files
            .iter()
            .map(|(name, text)| (&**name, &**text))
            .collect();
        if let Err(report) = Game::load(&source(&files), app.world()) {
            let report = report.to_string();
            assert!(
                report.contains(".ron") && !report.contains('\u{1b}'),
                "{report}"
            );
        } else {
            let mut game = Harness::new(&source(&files), ()).unwrap();
            game.hold("move", vec2(1.0, -0.5))
                .step(62)
                .tap("confirm")
                .step(2)
                .screen();
            played += 1;
        }
    }
    assert!((rounds / 20..rounds).contains(&played));
}

#[test]
fn any_markup_parses_to_text_with_no_control_character() {
    const PARTS: [&str; 18] = [
        "<",
        ">",
        "</>",
        "<fg=",
        "red",
        "#12",
        "#123456",
        ";",
        "bg=",
        "options=bold",
        "\\",
        "{",
        "}",
        "日",
        "e\u{301}",
        "\u{1b}[2J",
        "\n",
        " ",
    ];
    let mut random = seeded(9);
    for _ in 0..5000 {
        let length = random.random_range(0..12);
        let markup: String = (0..length)
            .map(|_| *PARTS.choose(&mut random).unwrap())
            .collect();
        let text = StyledText::parse(&markup).wrapped(random.random_range(1..9));
        assert!(
            !text
                .rows()
                .flatten()
                .any(|cell| cell.symbol().contains(char::is_control)),
            "{markup:?}"
        );
        assert_eq!(
            StyledText::parse(&StyledText::escape(&markup)),
            StyledText::plain(&markup)
        );
    }
}

#[test]
fn new_writes_a_game_that_can_be_won_and_never_overwrites() {
    let folder = tempfile::tempdir().unwrap();
    let game = folder.path().join("my \"quest\"");
    Run::of(program("new").arg(&game)).assert_ends(0, "Wrote a game");
    let check = Run::of(program("check").arg(&game));
    assert_eq!(
        check.messages,
        "my \"quest\": no faults in ending, hall, title, vault\n"
    );

    let mut played =
        Harness::new(&GameSource::open(&game).unwrap().starting_at("hall"), ()).unwrap();
    let script = "hold move up left for 60\nhold move right for 150\nhold move left for 10\nhold move down for 60
        hold move left for 61\nhold move up for 12\ntap confirm\nwait 60\ntap confirm\nwait 5
        hold move right for 20\nhold move up for 11\nhold move right for 200";
    played.play(script).unwrap();
    assert_on_screen(&mut played, "So this is the vault.");

    fs::write(game.join("game.ron"), "mine").unwrap();
    Run::of(program("new").arg(&game)).assert_ends(1, "nothing has been written");
    assert_eq!(fs::read_to_string(game.join("game.ron")).unwrap(), "mine");
}

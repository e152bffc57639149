//! Games in other languages.

use std::fs;

use glyphstage::core::PlayerSettings;
use glyphstage::scene::Game;
use glyphstage::ui::prefer_languages;

use crate::support::{
    assert_on_screen, folder_of, game_of, problems, program, signal, with_defaults,
};

const GAME: &str = r#"Game(grid: (80, 20), variables: {"coins": 2}, translated: ["name"], tables: {"items": [(name: "Rope")]})"#;
const SCENE: &str = r#"Scene(
    actors: [HudText(text: "{coins} {plural(coins, 'coin', 'coins')}, {translate('Open', 'verb')}, {translate(items[0].name)}")],
    ui: [(components: [Label(text: "Gift"), Layout(place: Right)])],
    rules: [
        (when: Signal("talk"), do: [Let("n", 3), Say("Take <fg=red>{n}</> of \"{coins}\"."), Say("Poison")]),
        (when: Signal("five"), do: Set("coins", 5)),
        (when: Pressed("cancel"), do: [Open(Settings)]),
        (when: After(0.1), do: Branch("coins == 9", Signal("talk"))),
    ],
)"#;
const POLISH: &str = r#"# A note at the top.
msgid ""
msgstr ""
"Language: pl\n"
"Plural-Forms: nplurals=3; plural=(n==1 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 "
"|| n%100>=20) ? 1 : 2);\n"

msgid "coin"
msgid_plural "coins"
msgstr[0] "moneta"
msgstr[1] "monety"
msgstr[2] "monet"

# Mind the aspect.
msgctxt "verb"
msgid "Open"
msgstr "Otwórz"

msgid "Rope"
msgstr "Lina"

msgid "Take <fg=red>{n}</> of \"{coins}\"."
msgstr ""
"Z {coins} "
"weź <fg=red>{n}</>."

msgid "Poison"
msgstr "Gift"

msgid "Gift"
msgstr "Prezent"

msgid "Settings"
msgstr "Ustawienia"

#, fuzzy
msgid "Theme"
msgstr "Temat"

msgid "No longer there"
msgstr "Już nie ma"
"#;

fn files(po: &str) -> [(&str, &str); 3] {
    [
        ("game.ron", GAME),
        ("main.scene.ron", SCENE),
        ("languages/pl.po", po),
    ]
}

#[test]
fn texts_fields_plurals_contexts_and_tables_are_translated_however_the_file_is_saved() {
    for po in [
        POLISH.to_owned(),
        format!("\u{feff}{}", POLISH.replace('\n', "\r\n")),
    ] {
        let mut game = game_of(&files(&po));
        assert_on_screen(&mut game, "2 coins, Open, Rope");
        prefer_languages(game.world_mut(), ["C", "sv-SE", "pl_PL"].map(String::from));
        assert_on_screen(game.step(1), "2 monety, Otwórz, Lina");
        assert_on_screen(&mut game, "Prezent");
        assert_on_screen(signal(&mut game, "five"), "5 monet,");
        assert_on_screen(signal(&mut game, "talk").step(40), "Z 5 weź 3.");
        assert_on_screen(game.tap("confirm").step(40), "║ Gift");
    }
}

#[test]
fn the_player_picks_the_language_in_the_settings() {
    let mut game = game_of(&files(POLISH));
    assert_on_screen(game.step(1).tap("cancel").step(3), "English");
    for text in ["Polski", "Ustawienia", "Theme"] {
        let script = if text == "Polski" {
            "key Right"
        } else {
            "wait 1"
        };
        assert_on_screen(game.play(script).unwrap(), text);
    }
    prefer_languages(game.world_mut(), ["en-GB".to_owned()]);
    assert_eq!(
        game.world().resource::<PlayerSettings>().language,
        "pl".parse().ok()
    );
}

#[test]
fn check_names_a_translation_that_differs_and_counts_what_is_missing() {
    for (old, new, expected) in [
        (
            "Z {coins} ",
            "Z {coin} ",
            "23:1 the translation lacks `{coins}`",
        ),
        (
            "weź <fg=red>",
            "weź <fg=blue>",
            "23:1 the translation lacks `<fg=red>`",
        ),
        (
            "\"Lina\"",
            "\"Lina {coins}\"",
            "20:1 the translation has `{coins}`",
        ),
        ("\"Lina\"", "\"Lina", "20:1 this text has no closing quote"),
        (
            "msgstr[2] \"monet\"",
            "",
            "10:1 this has 2 plural forms, and the language has 3",
        ),
        ("? 1 : 2", "? 1 : 3", "3:1 expected `Plural-Forms`"),
        (
            "msgid \"Gift\"",
            "msgid \"Rope\"",
            "31:1 \"Rope\" is translated twice",
        ),
    ] {
        let found = problems(&with_defaults(&files(&POLISH.replace(old, new))));
        assert!(found.iter().any(|it| it.starts_with(expected)), "{found:?}");
    }
    let game = game_of(&files(POLISH));
    let warnings = game.world().resource::<Game>().warnings().problems();
    let count = warnings
        .iter()
        .find(|it| it.cause.ends_with("texts are not translated"))
        .unwrap();
    let numbers: Vec<usize> = count
        .cause
        .split(' ')
        .filter_map(|it| it.parse().ok())
        .collect();
    assert_eq!(numbers[1] - numbers[0], 7);
}

#[test]
fn translate_keeps_the_work_that_is_there_and_a_recording_verifies_in_its_own_language() {
    let folder = folder_of(&[
        ("game.ron", &GAME.replace("2}", "9}")),
        files("")[1],
        ("i.input", "wait 26\ntap confirm\nwait 9\ntap confirm"),
    ]);
    let run = |arguments: &str| {
        let output = program(arguments)
            .current_dir(folder.path())
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    };
    let file = folder.path().join("languages/pl.po");
    let updated = || {
        run("translate --language pl");
        fs::read_to_string(&file).unwrap()
    };
    let fresh = updated();
    for part in [
        "#: main.scene.ron:2\nmsgctxt \"verb\"\nmsgid \"Open\"\n",
        "msgstr[2] \"\"",
        "\nmsgid \"Resume\"\n",
    ] {
        assert!(fresh.contains(part), "{part} in {fresh}");
    }
    fs::write(&file, POLISH).unwrap();
    let merged = updated();
    for part in [
        "# A note at the top.\n",
        "# Mind the aspect.\n#: main",
        "#, fuzzy\nmsgid \"Theme\"",
        "#~ msgstr \"Już nie ma\"",
    ] {
        assert!(merged.contains(part), "{part} in {merged}");
    }
    assert_eq!(updated(), merged);
    assert!(
        run("sim . --ticks 60 --input i.input --language pl-PL --screen --record a.rec")
            .contains("9 monet")
    );
    run("replay a.rec --verify");
}

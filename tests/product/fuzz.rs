//! The kit's own parsers on text that is damaged at random. Those of other editors' files have tests beside theirs.

use glyphstage::cells::StyledText;
use glyphstage::replay::Script;
use glyphstage::scene::Game;
use glyphstage::schema::{FileId, SyntaxNode, parse};
use rand::RngExt;

use crate::support::{empty_game, fixture, seeded, source};

/// Copies of a text, each with a few stretches cut, repeated or replaced. `GLYPHSTAGE_FUZZ` multiplies their number.
pub(crate) fn mutations(text: &str, count: u64) -> impl Iterator<Item = String> {
    const PIECES: [&str; 24] = [
        "\"",
        "'",
        "\\",
        "(",
        ")",
        "[",
        "]",
        "{",
        "}",
        "<",
        ">",
        ",",
        ":",
        "\n",
        "\r",
        "#",
        "/*",
        "r#\"",
        "é",
        "𝄞",
        "\u{200D}",
        "\0",
        "-",
        "99999999999999999999",
    ];
    let factor = std::env::var("GLYPHSTAGE_FUZZ").map_or(1, |factor| factor.parse().unwrap());
    (0..count * factor).map(move |seed| {
        let (mut random, mut text) = (seeded(seed), text.to_owned());
        for _ in 0..random.random_range(1..5) {
            let start = text.floor_char_boundary(random.random_range(0..=text.len()));
            let end = text.ceil_char_boundary((start + random.random_range(0..12)).min(text.len()));
            let new = match random.random_range(0..4) {
                0 => String::new(),
                1 => text[start..end].repeat(3),
                _ => PIECES[random.random_range(0..PIECES.len())].to_owned(),
            };
            text.replace_range(start..end, &new);
        }
        text
    })
}

fn template(path: &str) -> String {
    std::fs::read_to_string(fixture("../../src/cli/templates").join(path)).unwrap()
}

#[test]
fn ron_gives_spans_that_lie_in_its_text_and_a_tree_that_prints_as_itself() {
    fn check_spans(node: &SyntaxNode, text: &str) {
        assert!(text.get(node.span.range()).is_some(), "{text}");
        node.children().for_each(|child| check_spans(child, text));
    }
    for text in mutations(&template("roguelike/game.ron"), 1000) {
        let parsed = parse(FileId::default(), &text);
        check_spans(&parsed.root, &text);
        if parsed.errors.is_empty() {
            let again = parse(FileId::default(), &parsed.root.to_string());
            assert_eq!(again.root.digest(), parsed.root.digest(), "{text}");
        }
    }
}

#[test]
fn markup_never_leaves_a_control_character_or_a_row_too_wide() {
    let markup = "<fg=red;bg=#102030;options=bold>Hi, 世界</> \u{1b}[38;5;200mthere\u{1b}[0m <info>e\u{301}</> well-known";
    for markup in mutations(markup, 2000) {
        let text = StyledText::parse(&markup).wrapped(7);
        assert!(text.size().x <= 7, "{markup:?}");
        assert!(
            !text
                .to_plain()
                .contains(|it: char| it.is_control() && it != '\n'),
            "{markup:?}"
        );
    }
}

#[test]
fn a_script_is_read_or_refused_with_its_place() {
    let game = empty_game();
    let script = "seed 3\nhold move up left for 0.5s\nwait until hero.x >= 2 within 5s\ndrag 1 2 3 4\nkey Shift+Tab\ntype a b\nexpect screen lacks \"x\" # y";
    for text in mutations(script, 2000) {
        if let Err(report) = Script::parse("a.input", &text, game.world().resource()) {
            assert!(
                report.problems().iter().all(|it| it.place.is_some()),
                "{text}"
            );
        }
    }
}

#[test]
fn a_translation_is_read_or_refused_with_its_file() {
    let po = "msgid \"\"\nmsgstr \"Plural-Forms: nplurals=2; plural=(n%10>1 && n!=3 ? 1 : 0);\\n\"\n\n#, fuzzy\nmsgctxt \"a\"\nmsgid \"coin\"\nmsgid_plural \"coins\"\n\
        msgstr[0] \"x\"\nmsgstr[1] \"y\"\n\nmsgid \"Hi {n}\"\nmsgstr \"<fg=red>Ho</> {n}\"\n";
    let (game, scene) = (empty_game(), r#"Scene(actors: [HudText(text: "Hi {n}")])"#);
    for text in mutations(po, 300) {
        let files = source(&[
            ("game.ron", r#"Game(variables: {"n": 1})"#),
            ("main.scene.ron", scene),
            ("languages/eo.po", &text),
        ]);
        if let Err(report) = Game::load(&files, game.world()) {
            assert!(
                report
                    .problems()
                    .iter()
                    .all(|it| it.file.ends_with("eo.po")),
                "{text}\n{report}"
            );
        }
    }
}

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::*;

fn tree(text: &str) -> SyntaxNode {
    let parsed = parse(FileId::default(), text);
    assert_eq!(parsed.errors, [], "{text}");
    parsed.root
}

/// The tree, and each error as the text that it points at.
fn recovered(text: &str) -> (String, Vec<String>) {
    let parsed = parse(FileId::default(), text);
    let describe = |error: &SyntaxError| format!("{} {}", &text[error.span.range()], error.cause);
    (
        parsed.root.to_string(),
        parsed.errors.iter().map(describe).collect(),
    )
}

#[test]
fn every_kind_of_literal_is_read() {
    for (text, expected) in [
        (
            "[1_000, -0x1F, 0b11u8, +0o17, b'a']",
            "[1000, -31, 3, 15, 97]",
        ),
        (
            "[.5, 1., -1e3, 2.5E-1f32, -inf, NaN]",
            "[0.5, 1.0, -1000.0, 0.25, -inf, NaN]",
        ),
        (r"['\u{e9}', '\'', ''', '日']", r"['é', '\'', '\'', '日']"),
        ("\"a\\\n   b\\x41\\t\"", r#""abA\t""#),
        (
            r##"[r#"a"b"#, r"\", b"\xff", br"x"]"##,
            r#"["a\"b", "\\", b"\xff", b"x"]"#,
        ),
        (
            "r#A /* a /* b */ */ (r#if: 1, é: true,) // end",
            "A(if: 1, é: true)",
        ),
        ("#![enable(implicit_some)] A()", "A"),
        ("1..=5", "RangeInclusive(start: 1, end: 5)"),
        ("1..5", "Range(start: 1, end: 5)"),
    ] {
        assert_eq!(tree(text).to_string(), expected);
        assert_eq!(tree(expected).digest(), tree(text).digest(), "{text}");
    }
}

#[test]
fn the_parser_goes_on_after_an_error() {
    for (text, kept, errors) in [
        (
            r#"(a: [G(t: "x"], b: 2)"#,
            r#"(a: [G(t: "x")], b: 2)"#,
            &["] a bracket before it is not closed"][..],
        ),
        (
            "(a: 1 b: @, c: 3)",
            "(a: 1, b: ?, c: 3)",
            &[
                "b expected `,` or `)`",
                "@ this character has no meaning here",
            ],
        ),
        (
            "(a: [1, 2",
            "(a: [1, 2])",
            &["[ this bracket is not closed"],
        ),
        (
            "[1, # one\n2]",
            "[1, 2]",
            &["# one a comment begins with `//`"],
        ),
        (
            "(a: 1, a: 2)",
            "(a: 1)",
            &["a the field `a` is written twice"],
        ),
        (
            r#"{"k": 1, r"k": 2}"#,
            r#"{"k": 1}"#,
            &[r#"r"k" the key "k" is written twice"#],
        ),
    ] {
        let (tree, found) = recovered(text);
        assert_eq!(tree, kept);
        assert_eq!(found, errors);
    }
}

#[test]
fn any_text_parses_and_what_ron_accepts_has_no_syntax_error() {
    const PARTS: [&str; 26] = [
        "(", ")", "(", ")", "[", "]", "{", "}", ",", ",", ":", " ", "a", "B", "r#c", "1", "-2.5",
        "\"é\"", "'x'", "\"", "'", "\\", "/*", "*/", "//\n", "#",
    ];
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut valid = 0;
    for _ in 0..100_000 {
        let length = random.random_range(0..7);
        let text: String = (0..length)
            .map(|_| *PARTS.choose(&mut random).unwrap())
            .collect();
        let parsed = parse(FileId::default(), &text);
        assert!(
            parsed
                .errors
                .iter()
                .all(|error| text.get(error.span.range()).is_some())
        );
        if ron::from_str::<serde::de::IgnoredAny>(&text).is_ok() {
            assert!(
                parsed.errors.iter().all(|error| error.code == "duplicate"),
                "{text}"
            );
            assert_eq!(
                tree(&parsed.root.to_string()).digest(),
                parsed.root.digest()
            );
            valid += 1;
        }
    }
    assert!(valid > 1000);
}

#[test]
fn the_digest_is_fixed_and_ignores_only_the_order_of_fields() {
    let digest = |text| tree(text).digest();
    assert_eq!(
        digest(r#"A(b: [1, -2.5, 'c'], d: {"e": (true, F)})"#),
        16_772_324_449_124_887_509
    );
    assert_eq!(digest("(a: 1, b: 2)"), digest("(b: 2, a: 1)"));
    for (one, other) in [
        ("(a: 1, b: 2)", "(a: 2, b: 1)"),
        ("{1: 1, 2: 2}", "{2: 2, 1: 1}"),
        ("[[1], 2]", "[[1, 2]]"),
        (r#""a b""#, r#""ab""#),
    ] {
        assert_ne!(digest(one), digest(other));
    }
}

#[test]
fn fields_and_entries_merge_and_all_else_is_replaced() {
    for (base, over, expected) in [
        ("A(x: 1, y: 2)", "A /* c */ (y: 3)", "A(x: 1, y: 3)"),
        ("A(x: 1)", "A", "A(x: 1)"),
        ("A(B(x: 1, y: 2))", "A(y: 3)", "A(B(x: 1, y: 3))"),
        ("A(x: 1, y: 2)", "A((y: 3))", "A((x: 1, y: 3))"),
        ("A(Up)", "A", "A(Up)"),
        ("A(Up)", "A(Down)", "A(Down)"),
        ("A(s: B(x: 1, y: 2))", "A(s: (y: 3))", "A(s: B(x: 1, y: 3))"),
        ("A(s: B(x: 1))", "A(s: C(y: 3))", "A(s: C(y: 3))"),
        ("A(B(x: 1))", "A(B(y: 2))", "A(B(x: 1, y: 2))"),
        ("A(s: Some((x: 1)))", "A(s: (y: 2))", "A(s: (x: 1, y: 2))"),
        ("A(s: None)", "A(s: (y: 2))", "A(s: (y: 2))"),
        ("A(s: (y: 2))", "A(s: None)", "A(s: None)"),
        (
            "A(m: {1: (a: 1), 2: 2})",
            "A(m: {0x1: (b: 3)})",
            "A(m: {1: (a: 1, b: 3), 2: 2})",
        ),
        (
            "A(v: (1, 2), l: [1, 2])",
            "A(v: (3, 4), l: [5])",
            "A(v: (3, 4), l: [5])",
        ),
    ] {
        assert_eq!(merge(&tree(base), &tree(over)).to_string(), expected);
    }
}

#[test]
fn an_attribute_must_be_one_of_rons() {
    let errors = |text| parse(FileId::default(), text).errors;
    assert_eq!(
        errors("#![type = \"a::B\"]\n#![enable(implicit_some, unwrap_newtypes,)] A"),
        []
    );
    assert!(
        errors("#![enable(nonsense)] A")[0]
            .cause
            .starts_with("expected one of")
    );
    assert_eq!(
        errors("#![enable(implicit_some)\nA([1])")[0].cause,
        "this attribute is not closed"
    );
}

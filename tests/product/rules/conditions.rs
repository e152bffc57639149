use super::play;

fn holds(condition: &str) -> bool {
    let scene = r#"Scene(
        maps: [(legend: {'.': (), '#': (collision: Solid)}, rows: ["..#..", "....."])],
        actors: [
            (id: "ann", tile: (0, 0), tags: ["hero"], variables: {"keys": 2}, components: [Collider], rules: [
                (when: Start, do: Set("gold", 5)),
                (when: After(0.1), if: CONDITION, do: Set("held")),
            ]),
            (id: "bob", tile: (0, 1), tags: ["foe"], components: [Collider]),
            (id: "cat", tile: (4, 0), tags: ["foe"]),
            (id: "dan", tags: ["foe"], enabled: false),
        ],
    )"#;
    play(&scene.replace("CONDITION", condition))
        .step(10)
        .variable("held")
        == 1
}

#[test]
fn each_condition_tells_true_from_false() {
    let pairs = [
        (r#"Is("gold")"#, r#"Is("bob.keys")"#),
        (r#"Equal("self.keys", 2)"#, r#"Equal("gold", "self.keys")"#),
        (r#"Less("gold", 6)"#, r#"Less("gold", 5)"#),
        (r#"More("gold", 4)"#, r#"More("gold", 5)"#),
        (r#"AtLeast("gold", 5)"#, r#"AtLeast("gold", 6)"#),
        (r#"AtMost("gold", 5)"#, r#"AtMost("gold", 4)"#),
        (
            r##"Equal("self.keys", Count("#foe"))"##,
            r##"Equal("self.keys", Count("#hero"))"##,
        ),
        (r#"Exists("cat")"#, r#"Exists("dan")"#),
        (r#"Tagged("bob", "foe")"#, r#"Tagged(tag: "foe")"#),
        (r##"Touching("#foe")"##, r#"Touching("cat")"#),
        (r#"Near("cat", 64)"#, r#"Near("cat", 63)"#),
        (r#"Sees("bob")"#, r#"Sees("cat")"#),
        (r#"Sees(target: "cat", mask: 2)"#, r#"Sees("bob", 15)"#),
        ("Chance(1)", "Chance(0)"),
        ("Not(Saved)", "Saved(Quick)"),
        ("Any([Chance(0), Chance(1)])", "All([Chance(1), Chance(0)])"),
        ("[Chance(1), Chance(1)]", "[Chance(1), Chance(0)]"),
    ];
    for (truth, falsehood) in pairs {
        assert!(holds(truth), "{truth}");
        assert!(!holds(falsehood), "{falsehood}");
    }
}

#[test]
fn chance_and_dice_keep_to_their_odds() {
    let mut game = play(
        r#"Scene(rules: [
        (when: Every(0), if: Chance(0.25), do: Add("hits")),
        (when: Every(0), do: Set("die", Between(1, 6))),
    ])"#,
    );
    let mut faces: Vec<_> = (0..1000).map(|_| game.step(1).variable("die")).collect();
    faces.sort_unstable();
    faces.dedup();
    assert_eq!(faces, [1, 2, 3, 4, 5, 6]);
    assert!((200..300).contains(&game.variable("hits")));
}

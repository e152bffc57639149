//! Actors and rules are found again after an update, by their looks or by `renamed`.

use bevy::prelude::*;
use glyphstage::prelude::*;

use super::{across, scene_across, version};
use crate::support::*;

const COIN: &str =
    r#"Prefab(tags: ["coin"], components: [Remembered, Collider(shape: Circle(radius: 2))])"#;

fn coins(rows: &[&str], prefab: &str) -> String {
    format!(
        r"Scene(maps: [(legend: {{'.': (), '$': (prefab: {prefab:?}, on: '.')}}, rows: {rows:?})])"
    )
}

fn coin_tiles(game: &Harness) -> Vec<[i32; 2]> {
    let tile = |&coin| {
        (game
            .world()
            .get::<Transform>(coin)
            .unwrap()
            .translation
            .truncate()
            / vec2(16.0, -16.0))
        .as_ivec2()
        .into()
    };
    let mut tiles: Vec<_> = tagged(game, "coin").iter().map(tile).collect();
    tiles.sort_unstable();
    tiles
}

#[test]
fn taken_coins_stay_taken_when_rows_and_columns_come() {
    let cases: [(&[&str], &[[i32; 2]]); 6] = [
        (&["....", "$$..", ".$.$"], &[[1, 1], [3, 2]]),
        (&[".$$..", "..$.$"], &[[2, 0], [4, 1]]),
        (&["$$..", "....", ".$.$"], &[[1, 0], [3, 2]]),
        (&["$$..", "..$.", ".$.$"], &[[1, 0], [2, 1], [3, 2]]),
        (
            &["......", ".$$...", "..$.$.", "$....."],
            &[[0, 3], [2, 1], [4, 2]],
        ),
        (&["$$$.", ".$.$"], &[[1, 0], [2, 0], [3, 1]]),
    ];
    for (rows, left) in cases {
        for leaves_first in [false, true] {
            let shared = [("coin.prefab.ron", COIN), ("other.scene.ron", "Scene()")];
            let take = |game: &mut Harness| {
                for coin in tagged(game, "coin").into_iter().step_by(2) {
                    game.world_mut().despawn(coin);
                }
                if leaves_first {
                    go_to(game, "other");
                }
            };
            let (old, new) = (coins(&["$$..", ".$.$"], "coin"), coins(rows, "coin"));
            let mut game = across(
                &[shared[0], shared[1], ("main.scene.ron", &old)],
                take,
                &[shared[0], shared[1], ("main.scene.ron", &new)],
            );
            if !leaves_first {
                assert_eq!(coin_tiles(&game), left, "{rows:?}");
            }
            assert_eq!(coin_tiles(go_to(&mut game, "main")), left, "{rows:?}");
        }
    }
}

#[test]
fn a_new_or_reworded_sibling_takes_no_others_state() {
    let shop = |wares: &[&str]| {
        let button = |text: &&str| {
            format!(
                r#"(components: [Button(text: "{text}")], rules: [(when: Committed, do: Disable)]),"#
            )
        };
        format!(
            "Scene(ui: [(components: [Panel, Modal], children: [{}])])",
            wares.iter().map(button).collect::<String>()
        )
    };
    for wares in [
        ["potion", "a sowrd", "shield"],
        ["shield", "potion", "a sword"],
        ["shield", "a sword", "potion"],
    ] {
        let mut game = scene_across(
            &shop(&["a sowrd", "shield"]),
            |game| _ = game.tap("confirm").step(3),
            &shop(&wares),
        );
        assert_eq!(
            ["potion", "a s", "shield"].map(|text| is_on_screen(game.step(1), text)),
            [true, false, true],
            "{wares:?}"
        );
    }
}

#[test]
fn a_moved_chest_stays_open_and_a_replaced_one_does_not() {
    let chest = |at, id| {
        format!(
            r#"Scene(actors: [({id} at: ({at}, 0), components: [Gate], rules: [(when: Signal("open"), once: true, do: Add("gold"))])])"#
        )
    };
    for (old, new, gold) in [
        ("", "", 1),
        ("", r#"id: "a","#, 1),
        (r#"id: "a","#, r#"id: "b","#, 2),
    ] {
        let mut game = scene_across(
            &chest(0, old),
            |game| _ = signal(game, "open"),
            &chest(48, new),
        );
        assert_eq!(
            signal(&mut game, "open").variable("gold"),
            gold,
            "{old} {new}"
        );
    }
}

#[test]
fn a_once_rule_stays_spent_however_it_is_reworded() {
    let old = r#"(when: Every(0.05), once: true, do: [Toast("Take tihs."), Add("gold", 100)])"#;
    let gems = r#"(when: Every(0.05), once: true, do: Add("gems"))"#;
    for new in [
        r#"(once: true, /* a gift */ when: Every(0.05), do: [Toast("Take tihs."), Add("gold", 100),])"#,
        r#"(when: Every(0.05), once: true, do: [Toast("With the compliments of the mayor."), Add("gold", 100)])"#,
        r#"(when: Every(0.05), once: true, do: [Add("gold", 150), Toast("Take this."), Shake])"#,
        r#"(when: Every(0.1), once: true, do: [Toast("Take this."), Add("gold", 100)])"#,
        r#"(name: "gift", when: Every(0.05), once: true, do: [Toast("Take this."), Add("gold", 100)])"#,
        r#"(when: Every(0.05), once: true, do: [Toast("A purse for your long journey north", "The king"), Shake(2, 1), Add("gold", 100)])"#,
        r#"(when: Every(0.1), once: true, do: [Toast("With the compliments of the mayor."), Add("gold", 100)])"#,
    ] {
        let mut game = scene_across(
            &format!("Scene(rules: [{old}])"),
            |game| _ = game.step(10),
            &format!("Scene(rules: [{gems}, {new}])"),
        );
        go_to(game.step(20), "main").step(20);
        assert_eq!(
            ["gold", "gems"].map(|name| game.variable(name)),
            [100, 1],
            "{new}"
        );
    }
}

#[test]
fn two_once_rules_cannot_share_a_name_and_two_with_none_both_run() {
    let twice = |name| {
        GameSource::from_scene(&format!(
            "Scene(rules: [{0}, {0}])",
            format!(r#"({name} when: Start, once: true, do: Add("a"))"#)
        ))
    };
    assert!(
        problems(&twice(r#"name: "gift","#))[0]
            .contains("another `once` rule here is named `gift`")
    );
    let mut game = Harness::new(&twice(""), ()).unwrap();
    assert_eq!(go_to(game.step(2), "main").step(2).variable("a"), 2);
}

const HERO: &str = r#"(id: "hero", variables: {"level": 1}, components: [Persistent, Character], children: [(tags: ["hat"])])"#;

#[test]
fn the_hero_outlives_the_scene_that_they_came_from() {
    let (first, cave) = (
        format!("Scene(actors: [{HERO}])"),
        format!("Scene(actors: [{HERO}])"),
    );
    for (game_file, cave) in [
        ("Game()", &*cave),
        ("Game()", "Scene()"),
        (r#"Game(renamed: (scenes: {"main": "intro"}))"#, "Scene()"),
    ] {
        let play = |game: &mut Harness| {
            game.actor("hero")
                .get_mut::<ActorVariables>()
                .unwrap()
                .set("level", 40);
            let hat = tagged(game, "hat")[0];
            go_to(game, "cave").world_mut().despawn(hat);
        };
        let old = [("main.scene.ron", &*first), ("cave.scene.ron", cave)];
        let mut game = across(
            &old,
            play,
            &[("game.ron", game_file), ("intro.scene.ron", &first), old[1]],
        );
        assert_eq!(
            (
                variable_of(&mut game, "hero", "level"),
                tagged(&game, "hat").len()
            ),
            (40, 0)
        );
        assert_eq!(faults(game.world()), [""; 0]);
    }
}

fn named(
    [scene, coin, orb, hero, health, purse]: [&str; 6],
    renamed: &str,
) -> Vec<(String, String)> {
    let cave = format!(
        r##"Scene(
        maps: [(legend: {{'.': (), '$': (prefab: "{coin}", on: '.')}}, rows: [".$$"])],
        actors: [(id: "{hero}", variables: {{"{health}": 9}}, components: [Character])],
        rules: [(when: Start, do: [Despawn("#coin"), Spawn("{orb}", At(0, 0)), Subtract("{hero}.{health}"), Add("{purse}", 5)])],
    )"##
    );
    vec![
        ("game.ron".into(), format!("Game(renamed: ({renamed}))")),
        (format!("{scene}.scene.ron"), cave),
        (format!("{coin}.prefab.ron"), COIN.into()),
        (
            format!("{orb}.prefab.ron"),
            r#"Prefab(tags: ["orb"])"#.into(),
        ),
    ]
}

fn borrowed(files: &[(String, String)]) -> Vec<(&str, &str)> {
    files
        .iter()
        .map(|(name, text)| (&**name, &**text))
        .collect()
}

const OLD: [&str; 6] = ["cave", "coin", "orb", "bob", "hp", "gp"];
const NEW: [&str; 6] = ["cavern", "gold", "sphere", "smith", "health", "purse"];

#[test]
fn renamed_carries_everything_over() {
    let renamed = r#"scenes: {"cave": "grotto", "grotto": "cavern"}, prefabs: {"coin": "gold", "orb": "sphere"},
        actors: {"bob": "smith"}, variables: {"hp": "health", "gp": "purse"}"#;
    let mut game = across(
        &borrowed(&named(OLD, "")),
        |_| {},
        &borrowed(&named(NEW, renamed)),
    );
    assert_eq!(
        (game.step(5).variable("purse"), scene_of(&game)),
        (5, "cavern")
    );
    assert_eq!(variable_of(&mut game, "smith", "health"), 8);
    assert_eq!(["coin", "orb"].map(|tag| tagged(&game, tag).len()), [0, 1]);
    assert_eq!(tagged(go_to(&mut game, "cavern"), "coin"), []);
}

#[test]
fn without_it_the_save_is_listed_with_what_it_needs_and_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let playing = |names, renamed| {
        super::saving_in(folder.path(), &version(&borrowed(&named(names, renamed))))
    };
    super::save(playing(OLD, "").step(2), SaveSlot::Quick);
    let mut game = playing(NEW, "");
    let saves = super::saves(game.step(1));
    assert_eq!(
        saves.list()[0].missing,
        [
            r#"scene "cave""#,
            r#"prefab "coin""#,
            r#"prefab "orb""#,
            r#"actor "bob""#
        ]
    );
    assert_eq!(saves.find(SaveSlot::Latest), None);
    let screen = game.world_mut().spawn(glyphstage::story::LoadScreen).id();
    assert_on_screen(game.step(1), r#"needs scene "cave""#);
    game.world_mut().despawn(screen);

    super::save(&mut game, SaveSlot::Quick);
    let mut game = playing(OLD, "");
    assert_eq!(
        super::saves(game.step(1))
            .find(SaveSlot::Latest)
            .unwrap()
            .scene,
        "cave"
    );
}

#[test]
fn a_prefab_can_be_deleted() {
    let scene =
        r#"Scene(actors: [(prefab: "bat")], rules: [(when: Start, do: Spawn("orb", At(0, 0)))])"#;
    let old = [
        ("main.scene.ron", scene),
        ("bat.prefab.ron", COIN),
        ("orb.prefab.ron", COIN),
    ];
    let new = [
        ("game.ron", r#"Game(renamed: (prefabs: {"orb": ""}))"#),
        ("main.scene.ron", "Scene()"),
    ];
    assert_eq!(tagged(&across(&old, |_| {}, &new), "coin"), []);
}

#[test]
fn check_checks_renamed_and_the_id() {
    for (fields, problem) in [
        (
            r#"renamed: (scenes: {"cave": "mian"})"#,
            "there is no such scene; did you mean `main`?",
        ),
        (
            r#"renamed: (prefabs: {"coin": "gold"})"#,
            "there is no such prefab",
        ),
        (
            r#"renamed: (actors: {"bob": "smith"})"#,
            "there is no such actor",
        ),
        (
            r#"renamed: (variables: {"a": "b", "b": "a"})"#,
            "there is no such variable",
        ),
        (
            r#"variables: {"a": 0, "b": 0}, renamed: (variables: {"a": "b"})"#,
            "still has the variable `a`",
        ),
        ("renamed: (scene: {})", "did you mean `scenes`?"),
        (r#"id: "../up""#, "an `id` has 1 to 64"),
        (
            r#"variables: {"a": 0}, profile: {"a": 0}"#,
            "`a` is in `variables` too",
        ),
    ] {
        let found = problems(&source(&[
            ("game.ron", &format!("Game({fields})")),
            ("main.scene.ron", "Scene()"),
        ]));
        assert!(found[0].contains(problem), "{found:?}");
    }
}

#[test]
fn a_rule_is_known_by_what_it_gives_under_any_name() {
    let scene = |rule: &str| format!("Scene(rules: [{rule}])");
    let gift = |name: &str| {
        scene(&format!(
            r#"(when: Start, once: true, do: Add("{name}", 100))"#
        ))
    };
    let mut game = scene_across(&gift("gold"), |_| {}, &gift("keys"));
    assert_eq!(game.step(2).variable("keys"), 100);

    let renamed = (
        "game.ron",
        r#"Game(renamed: (variables: {"gold": "money"}))"#,
    );
    let mut game = across(
        &[("main.scene.ron", &gift("gold"))],
        |_| {},
        &[renamed, ("main.scene.ron", &gift("money"))],
    );
    assert_eq!(go_to(game.step(2), "main").step(2).variable("money"), 100);

    let timer = |seconds| scene(&format!(r#"(when: After({seconds}), do: Add("gold"))"#));
    let mut game = scene_across(&timer(0.2), |game| _ = game.step(30), &timer(0.3));
    assert_eq!(game.step(60).variable("gold"), 1);
}

#[test]
fn renamed_reaches_what_an_edit_has_written() {
    let scene = |cave: &str, gold: &str| {
        format!(
            r#"Scene(actors: [(id: "door", components: [HudText(text: "shut")])], rules: [(when: Start, do: [
                Set("{gold}", 7), Edit("door", Door(scene: "{cave}")), Edit("door", HudText(text: "Toll {{{gold}}}")),
            ])])"#
        )
    };
    let mut game = across(
        &[
            ("main.scene.ron", &scene("cave", "gold")),
            ("cave.scene.ron", "Scene()"),
        ],
        |_| {},
        &[
            (
                "game.ron",
                r#"Game(renamed: (scenes: {"cave": "cavern"}, variables: {"gold": "coins"}))"#,
            ),
            ("main.scene.ron", &scene("cavern", "coins")),
            ("cavern.scene.ron", "Scene()"),
        ],
    );
    assert_on_screen(game.step(1), "Toll 7");
    assert_eq!(
        game.actor("door")
            .get::<glyphstage::story::Door>()
            .unwrap()
            .scene,
        "cavern"
    );
}

#[test]
fn a_rename_that_is_listed_late_brings_a_value_back_unless_play_has_a_newer_one() {
    let release = |name: &str, renamed: &str| {
        let game =
            format!(r#"Game(variables: {{"{name}": 0}}, renamed: (variables: {{{renamed}}}))"#);
        let scene = format!(r#"Scene(rules: [(when: Signal("earn"), do: Add("{name}"))])"#);
        source(&[("game.ron", &game), ("main.scene.ron", &scene)])
    };
    for name in ["coins", "wealth"] {
        for (earnings, expected) in [(0, 1), (2, 2)] {
            let mut first = Harness::new(&release("gold", ""), ()).unwrap();
            let mut second = load_into(signal(first.step(1), "earn"), &release(name, ""));
            for _ in 0..earnings {
                signal(&mut second, "earn");
            }
            let third = load_into(&mut second, &release(name, &format!(r#""gold": "{name}""#)));
            assert_eq!(third.variable(name), expected, "{name}");
        }
    }
}

//! UI that shows the game's data, and rules that ask the player.

use bevy::prelude::*;
use glyphstage::core::Value;
use glyphstage::input::{DeviceEvent, Devices, PadFamily};
use glyphstage::prelude::*;

use crate::support::{
    assert_on_screen, game_of, is_on_screen, load_into, problems, raster_of, signal, swatches,
    with_defaults,
};

const GAME: &str = r#"Game(grid: (50, 14), cell_size: (8, 16), summary: "{gold} gold",
    variables: {"gold": 10, "volume": 20, "secret": false},
    tables: {"items": {
        "axe": (price: 120, about: "Heavy."),
        "cursed ring": (price: 0, about: ""),
        "herb": (price: 8, about: "one two three four five six seven eight nine ten eleven twelve"),
    }})"#;

const SHOP: &str = r#"Scene(
    ui: [(id: "shop", enabled: false, components: [Panel], children: [
        (id: "wares", components: [List(items: "items", headers: ["Item", "Price"], columns: ["{item}", "{items[item].price:>5}"],
            filter: "items[item].price > 0", enabled: "gold >= items[item].price")],
            rules: [(when: ValueChanged, do: Set("under", "self.chosen"))]),
        Description(text: "{items[wares.chosen].about}"),
    ]), (id: "sure", enabled: false, components: [Panel, Layout(place: Bottom)], children: [(id: "yes", components: [Button(text: "Yes")])])],
    rules: [(when: Signal("shop"), do: While("true", [
        Ask(menu: "shop", as: "item", cancel: [Add("left"), Break]),
        Ask(menu: "sure", as: "answer", cancel: Continue),
        Set("bought", "[item, answer]"),
        Subtract("gold", "items[item].price"),
        Break,
    ]))],
)"#;
const FILES: [(&str, &str); 2] = [("game.ron", GAME), ("main.scene.ron", SHOP)];

fn shop() -> Harness {
    let mut game = game_of(&FILES);
    signal(game.step(1), "shop").step(1);
    game
}

fn keys<'g>(game: &'g mut Harness, keys: &str) -> &'g mut Harness {
    let lines: Vec<_> = keys
        .split(' ')
        .map(|key| format!("key {key}\nwait 1"))
        .collect();
    game.play(&lines.join("\n")).unwrap()
}

#[test]
fn a_list_lines_its_columns_up_filters_and_greys_out() {
    let mut game = shop();
    let rows: Vec<String> = game.screen()[1..4]
        .iter()
        .map(|row| row.chars().skip(2).take(13).collect())
        .collect();
    assert_eq!(rows, ["  Item  Price", "> axe     120", "  herb      8"]);
    assert_on_screen(keys(&mut game, "Enter"), "Heavy.");
    assert_eq!(
        keys(&mut game, "Down").value("under").as_text(),
        Some("herb")
    );
}

#[test]
fn a_rule_waits_for_menus_and_cancel_goes_back_one_level_even_after_a_load() {
    let mut game = shop();
    assert_on_screen(keys(&mut game, "Down Enter"), "Yes");
    assert_on_screen(keys(&mut game, "Escape"), "> herb");
    let mut game = load_into(keys(&mut game, "Enter"), &with_defaults(&FILES));
    assert_eq!(
        keys(&mut game, "Enter").value("bought"),
        &Value::list(["herb", "yes"])
    );
    assert_eq!([game.variable("gold"), game.variable("left")], [2, 0]);
    assert_eq!(
        keys(signal(&mut game, "shop").step(1), "Enter Escape").variable("left"),
        1
    );
    assert!(!is_on_screen(&mut game, "herb"));
}

#[test]
fn info_pages_through_a_description_and_leaves_the_cursor_alone() {
    let mut game = shop();
    assert_on_screen(keys(&mut game, "Down"), "one two");
    assert!(
        !is_on_screen(game.tap("info").step(2), "one two") && is_on_screen(&mut game, "> herb")
    );
    assert_on_screen(keys(&mut game, "Up Down"), "one two");
    assert_eq!(
        Harness::from_scene("Scene()")
            .unwrap()
            .world()
            .resource::<Actions>()
            .kind("info"),
        None
    );
}

#[test]
fn a_long_list_scrolls_under_its_headers_and_follows_its_data() {
    let scene = r##"Scene(actors: [(tags: ["bat"], variables: {"hp": 4})], ui: [
        (components: [List(items: "rows", headers: ["N"], columns: ["row {item}"], empty: "None"), Layout(height: Cells(4), width: Cells(20)), AutoFocus]),
        (components: [List(items: "#bat", columns: ["bat {index}: {item.hp}"]), Layout(place: Bottom)]),
    ], rules: [(when: Signal("fill"), do: Set("rows", "range(10000)")), (when: Signal("cut"), do: [Set("rows", "range(2)"), Add("#bat.hp")])])"##;
    let mut game = Harness::from_scene(scene).unwrap();
    assert_on_screen(game.step(2), "None");
    keys(signal(&mut game, "fill"), "End Up Up Up");
    let screen = game.screen();
    assert!(
        screen[0].starts_with("  N") && screen[1].starts_with("> row 9996"),
        "{screen:#?}"
    );
    assert_on_screen(signal(&mut game, "cut"), "> row 1");
    assert_on_screen(&mut game, "bat 0: 5");
}

#[test]
fn a_widget_follows_its_expressions_and_writes_a_variable_back() {
    let scene = r#"Scene(ui: [(components: [Panel, Modal], children: [
        (id: "slider", components: [Slider(step: 10), Bind(value: "volume", enabled: "gold > 0")]),
        (components: [Label(text: "A secret"), Bind(visible: "secret")]),
    ])], rules: [(when: Signal("go"), do: [Set("secret"), Set("volume", 70), Set("gold", 0)])])"#;
    let mut game = game_of(&[FILES[0], ("main.scene.ron", scene)]);
    assert!(!is_on_screen(&mut game, "A secret"));
    assert_eq!(keys(game.step(1), "Right").variable("volume"), 30);
    assert_on_screen(signal(&mut game, "go"), "A secret");
    assert_eq!(keys(&mut game, "Right").variable("volume"), 70);
    assert_eq!(
        game.actor("slider").get::<ui::Slider>().unwrap().value,
        70.0
    );
}

#[test]
fn the_player_picks_an_actor_or_a_tile_by_key_or_by_click() {
    let scene = r##"Scene(maps: [(at: (-64, 32), legend: {'.': (glyph: " ")}, rows: ["........", "........", "........"])],
        actors: [(id: "a", tile: (1, 1), tags: ["foe"], components: [Glyph(text: "aa", anchor: Center)]), (id: "b", tile: (5, 1), tags: ["foe"])],
        rules: [
            (when: Signal("foe"), do: [Pick("#foe", "foe"), Set("picked", "foe.id"), Float("Ouch", "foe")]),
            (when: Signal("tile"), do: [Pick(among: "tiles_within(a, 1)", as: "place", cancel: Add("refused")), Set("picked", "place")]),
            (when: Signal("none"), do: Pick(among: "[]", cancel: Add("refused"))),
        ])"##;
    let files = [FILES[0], ("main.scene.ron", scene)];
    let mut game = game_of(&files);
    assert_on_screen(signal(game.step(1), "foe"), "[");
    let mut game = load_into(keys(&mut game, "Right"), &with_defaults(&files));
    assert_eq!(
        keys(&mut game, "Enter").value("picked").as_text(),
        Some("b")
    );
    assert!(is_on_screen(&mut game, "Ouch") && !is_on_screen(game.step(60), "Ouch"));
    assert_eq!(
        keys(signal(&mut game, "foe"), "Escape")
            .value("picked")
            .as_text(),
        Some("b")
    );

    let tile = |column, row| Value::record([("column", column), ("row", row)]);
    assert_eq!(
        keys(signal(&mut game, "tile"), "Down Left Enter").value("picked"),
        &tile(0, 2)
    );
    let cell = game
        .world()
        .resource::<View>()
        .world_to_cell(WorldPoint(vec2(-24.0, 24.0)))
        .0;
    signal(&mut game, "tile")
        .play(&format!("click {} {}\nwait 1", cell.x, cell.y))
        .unwrap();
    assert_eq!(game.value("picked"), &tile(2, 0));
    assert_eq!(signal(&mut game, "none").variable("refused"), 1);
}

#[test]
fn icons_and_portraits_are_art_where_art_shows_and_glyphs_elsewhere() {
    let game_file = r#"Game(grid: (60, 14), cell_size: (8, 16),
        portraits: {"Ada": (image: "a.png", frame_size: (16, 16), glyph: "(o_o)", size: (6, 2))})"#;
    let scene = r#"Scene(ui: [Icon(image: "a.png", frame_size: (16, 16), frame: 1, glyph: "<>")], rules: [(when: Start, do: Say("Hi", "Ada"))])"#;
    let files = [
        ("game.ron", game_file.into()),
        ("main.scene.ron", scene.into()),
        ("a.png", swatches(&[[200, 0, 0], [0, 0, 200]])),
    ];
    let mut game = Harness::new(&GameFiles::from_memory::<_, Vec<u8>>(files).into(), ()).unwrap();
    assert!(is_on_screen(game.step(2), "(o_o)") && game.screen()[0].starts_with("<>"));
    let picture = raster_of(&mut game);
    let count = |color: [u8; 4]| picture.pixels().filter(|it| it.0 == color).count();
    assert_eq!(
        [count([200, 0, 0, 255]), count([0, 0, 200, 255])],
        [32 * 32, 16 * 16]
    );
}

#[test]
fn hints_name_a_pads_buttons_as_its_maker_does() {
    let mut game =
        Harness::from_scene(r#"Scene(actors: [HudText(text: "{key:confirm} then {key:cancel}")])"#)
            .unwrap();
    for (slot, vendor, expected) in [
        (0, 0x054c, "× then ○"),
        (1, 0x057e, "B then A"),
        (2, 0x045e, "A then B"),
    ] {
        let mut devices = game.world_mut().resource_mut::<Devices>();
        devices.set_pad_family(slot, PadFamily::of_vendor(vendor));
        devices.send(DeviceEvent::PadButton(slot, GamepadButton::West, 1.0));
        assert_on_screen(game.step(1), expected);
    }
}

#[test]
fn a_slot_shows_the_games_summary() {
    let scene =
        r#"Scene(rules: [(when: Start, do: [Save(1), Wait(0.1), Set("gold", 0), Open(Load)])])"#;
    let mut game = game_of(&[FILES[0], ("main.scene.ron", scene)]);
    assert_on_screen(game.step(200), "10 gold");
}

#[test]
fn a_lists_mistakes_are_found_as_the_game_loads() {
    for (old, new, expected) in [
        ("item].price:>5", "item].prise:>5", "`price`"),
        (
            r#"["Item", "Price"]"#,
            r#"["Item"]"#,
            "as many `headers` as `columns`",
        ),
        ("gold >= items", "glod >= items", "`gold`"),
    ] {
        let found = problems(&with_defaults(&[
            FILES[0],
            ("main.scene.ron", &SHOP.replace(old, new)),
        ]));
        assert!(found[0].contains(expected), "{found:?}");
    }
}

#[test]
fn a_rule_reads_the_chosen_item_of_a_variable_and_can_set_a_bound_value_back() {
    let scene = r#"Scene(ui: [(components: [Panel, Modal], children: [
        (id: "slider", components: [Slider(step: 10), Bind(value: "volume")]),
        (components: [List(items: "[gold, volume]")], rules: [(when: ValueChanged, do: Set("under", "self.chosen"))]),
    ])], rules: [(when: Changed("volume"), do: Set("volume", "min(volume, 20)"))])"#;
    let mut game = game_of(&[FILES[0], ("main.scene.ron", scene)]);
    assert_eq!(
        keys(game.step(1), "Right Right Down Down").variable("under"),
        20
    );
    assert_eq!(
        game.actor("slider").get::<ui::Slider>().unwrap().value,
        20.0
    );
}

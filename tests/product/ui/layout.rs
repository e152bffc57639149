//! Where nodes go, and what a scene's UI must satisfy.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage::cells::CellColor;
use glyphstage::prelude::*;
use glyphstage::tween::Property;

use super::{Player, game};
use crate::support::{problems, source};

#[test]
fn a_panel_has_its_place_its_title_and_its_help_and_wraps_its_text() {
    let panel = r#"(components: [
        Panel(title: "Note", help: "{key:cancel} back", border: Ascii),
        Layout(width: Cells(16), place: BottomRight, offset: (-1, 0)),
    ], children: [Label(text: "The 東 gate is <fg=red>shut</> today")])"#;
    game(20, 6, panel).shows(&[
        "",
        "   +- Note -------+",
        "   | The 東 gate  |",
        "   | is shut      |",
        "   | today        |",
        "   +- Esc back ---+",
    ]);
}

#[test]
fn rows_grow_wrap_and_clip_and_grids_share_their_width() {
    let nodes = r#"(components: [Layout(width: Percent(100))], children: [
        (components: [Layout(flow: Row, gap: (1, 0), padding: (1, 0))], children: [
            Label(text: "a"), (components: [Label(text: "b", align: Center), Layout(grow: 1)]), Label(text: "c"),
        ]),
        (components: [Layout(flow: Row, wrap: true, gap: (2, 0))], children: [
            Label(text: "north"), Label(text: "south"), Label(text: "east"),
        ]),
        (components: [Layout(flow: Grid(3))], children: [
            Label(text: "1"), Label(text: "2"), Label(text: "3"), Label(text: "4"),
        ]),
        (components: [Layout(height: Cells(1), clip: true)], children: [Label(text: "seen\nunseen")]),
        Label(text: "a row that is far too long", wrap: false),
    ])"#;
    game(15, 9, nodes).shows(&[
        " a     b     c",
        "north  south",
        "east",
        "1    2    3",
        "4",
        "seen",
        "a row that is …",
    ]);
}

#[test]
fn children_can_be_moved_hidden_and_cleared() {
    let nodes = r#"(components: [Layout(flow: Row, gap: (1, 0))], children: [
        (id: "left", children: [(id: "a", components: [Label(text: "a")]), Label(text: "b")]),
        (id: "right", children: [Label(text: "c")]),
    ])"#;
    let mut game = game(8, 3, nodes);
    game.shows(&["a c", "b"]);
    let moved = game.actor("a").id();
    game.actor("right").add_child(moved);
    game.step(1).shows(&["b c", "  a"]);
    game.actor("right").insert_children(0, &[moved]);
    game.step(1).shows(&["b a", "  c"]);
    game.actor("a").insert(Disabled);
    game.step(1).shows(&["b c"]);
    game.actor("right").despawn_children();
    game.step(1).shows(&["b"]);
}

#[test]
fn only_a_change_of_size_causes_layout() {
    let nodes = r#"(id: "list", components: [Layout(height: Cells(2)), Scroll], children: [
        Label(text: "$ {coins}"), Button(text: "a"), Button(text: "b"),
    ])"#;
    let mut game = game(12, 3, nodes);
    let layouts = |game: &Harness| game.world().resource::<ui::UiTree>().layouts();
    let before = layouts(&game);
    game.does("key Tab; key Tab; wheel 3 0 -5; hold move left for 5");
    game.actor("list")
        .insert(Tween::of(Property::Offset, vec2(2.0, 1.0), 0.1));
    game.world_mut().resource_mut::<Variables>().add("coins", 7);
    game.step(30).shows(&["", "  $ 7     ┃", "    [ a ] │"]);
    assert_eq!(layouts(&game), before);
    game.world_mut().resource_mut::<Variables>().add("coins", 7);
    assert_eq!(layouts(game.step(5)), before + 1);
}

#[test]
fn a_node_can_be_the_viewport_and_the_rest_ignores_the_camera() {
    let nodes = r#"(components: [Layout(flow: Row, width: Percent(100))], children: [
        Label(text: "HP"),
        (components: [Panel(border: Ascii), WorldView, Layout(grow: 1, height: Cells(5))]),
    ])"#;
    let mut game = game(11, 5, nodes);
    game.actor("hero").insert(Glyph::new("@"));
    game.step(1).shows(&[
        "HP+-------+",
        "  |       |",
        "  |   @   |",
        "  |       |",
        "  +-------+",
    ]);
    game.world_mut()
        .spawn((StageCamera::default(), Transform::from_xyz(20.0, 10.0, 0.0)));
    game.step(2).shows(&[
        "HP+-------+",
        "  |       |",
        "  |       |",
        "  | @     |",
        "  +-------+",
    ]);
}

#[test]
fn a_panel_too_tall_for_the_grid_scrolls_to_its_focus() {
    let buttons = ["a", "b", "c", "d"]
        .map(|it| format!("Button(text: {it:?}),"))
        .concat();
    let mut game = game(
        11,
        4,
        &format!("(components: [Panel, Modal], children: [{buttons}])"),
    );
    game.shows(&["╔═════════╗", "║ > [ a ] ┃", "║   [ b ] │", "╚═════════╝"]);
    game.does("key Up")
        .shows(&["╔═════════╗", "║   [ c ] │", "║ > [ d ] ┃", "╚═════════╝"]);
}

#[test]
fn the_theme_comes_from_the_game_file() {
    let files = [
        (
            "game.ron",
            r##"Game(theme: (base: Light, text: "#102030", border: Rounded))"##,
        ),
        (
            "main.scene.ron",
            r#"Scene(ui: [(components: [Panel, Label(text: "x")])])"#,
        ),
    ];
    let mut game = Harness::new(&source(&files), ()).unwrap();
    let screen = game.step(1).shows(&["╭───╮", "│ x │", "╰───╯"]).cells();
    let (_, letter) = screen
        .cells()
        .find(|(_, cell)| cell.symbol() == "x")
        .unwrap();
    assert_eq!(letter.style.foreground, CellColor::Rgb([0x10, 0x20, 0x30]));
    assert_eq!(letter.style.background, Some(ui::Theme::LIGHT.surface));
}

#[test]
fn faults_in_the_ui_are_named_with_their_places() {
    let scene = r#"Scene(ui: [
Slider(min: 5, max: 1),
Select(options: ["a"], selected: 1),
(components: [Button, Checkbox]),
HoldButton(action: "mvoe"),
Label(text: "{key:confrm}"),
Lable,
Tween(of: Field("Bar.value"), to: 1),
Tween(of: Opacity, to: (1, 1)),
Tween(forever: true),
])"#;
    assert_eq!(
        problems(&GameSource::from_scene(scene)),
        [
            "2:1 `min` must be less than `max`",
            "3:1 `selected` must be one of the `options`",
            "4:23 a node has one widget, and this has a `Button` already",
            "5:1 there is no action `mvoe`; did you mean `move`?",
            "6:1 there is no action `confrm`; did you mean `confirm`?",
            "7:1 unknown component `Lable`; did you mean `Label`?",
            "8:1 there is no `Bar` here to tween",
            "9:1 `Opacity` holds another kind of value",
            "10:1 a tween that repeats for ever must take some time",
        ]
    );
}

#[test]
fn a_filled_row_has_one_surface_and_no_border() {
    let mut game = Harness::from_scene(r#"Scene(ui: [
        (components: [Layout(flow: Row, width: Percent(100), fill: true)], children: [Label(text: "a")]),
    ])"#).unwrap();
    let cells = game.step(1).cells();
    let paper = |x, y| cells.cell(uvec2(x, y)).map(|it| it.style.background);
    assert_eq!(paper(134, 0), paper(0, 0));
    assert_ne!(paper(134, 0), paper(134, 1));
}

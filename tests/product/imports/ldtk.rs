//! Projects from LDtk.

use bevy::prelude::*;
use glyphstage::prelude::*;
use glyphstage::scene::Game;
use rand::RngExt;
use serde_json::{Value as Json, json};

use super::{BLUE, GREEN, RED, source};
use crate::support::{
    Run, color_at, load_into, problems, program, scene_of, seeded, swatches, variable_of,
};

fn layer(name: &str, kind: &str, uid: u32) -> Json {
    json!({"__identifier": name, "__type": kind, "__cWid": 4, "__cHei": 2, "__gridSize": 16, "layerDefUid": uid})
}

fn entity(kind: &str, iid: &str, x: u32, fields: Json) -> Json {
    json!({"__identifier": kind, "iid": iid, "defUid": 9, "__pivot": [0.5, 1], "px": [x, 16], "width": 16, "height": 16, "fieldInstances": fields})
}

/// A floor with a ladder in it, under red tiles of which the second has half of a blue one over it.
fn level(name: &str, x: u32, entities: Json) -> Json {
    let [mut things, mut art, mut walls] = [
        layer("Things", "Entities", 1),
        layer("Art", "AutoLayer", 2),
        layer("Collisions", "IntGrid", 3),
    ];
    things["entityInstances"] = entities;
    art["__tilesetDefUid"] = 5.into();
    art["autoLayerTiles"] = json!([{"px": [0, 0], "src": [0, 0]}, {"px": [16, 0], "src": [0, 0]}, {"px": [24, 0], "src": [16, 0], "t": 1}]);
    walls["intGridCsv"] = json!([0, 0, 0, 0, 1, 1, 1, 2]);
    json!({"identifier": name, "iid": name, "worldX": x, "pxWid": 64, "pxHei": 32, "__bgColor": "#102030", "layerInstances": [things, art, walls],
        "fieldInstances": [{"__identifier": "gravity", "__type": "Float", "__value": 2}]})
}

fn project() -> Json {
    let fields = json!([
        {"__identifier": "opens", "__type": "EntityRef", "__value": {"entityIid": "door-2"}},
        {"__identifier": "path", "__type": "Array<Point>", "__value": [{"cx": 2, "cy": 0}]},
        {"__identifier": "note", "__type": "String", "__value": null},
    ]);
    let entities = json!([
        entity("Lever", "lever-1", 8, fields),
        entity("Door", "door-1", 24, json!([])),
        entity("Door", "door-2", 40, json!([]))
    ]);
    let values = json!([{"value": 1, "identifier": "dirt", "color": "#00FF00"}, {"value": 2, "identifier": "ladder", "color": "#FFFFFF"}]);
    json!({
        "worldLayout": "Free",
        "defs": {
            "layers": [{"uid": 1, "identifier": "Things"}, {"uid": 2, "identifier": "Art"}, {"uid": 3, "identifier": "Collisions", "intGridValues": values}],
            "tilesets": [{"uid": 5, "relPath": "art/tiles.png", "tileGridSize": 16}],
        },
        "levels": [level("West", 0, entities), level("East", 64, json!([]))],
    })
}

fn files(project: &Json) -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("world.ldtk", serde_json::to_vec_pretty(project).unwrap()),
        ("art/tiles.png", swatches(&[RED, BLUE])),
    ]
}

const PLAIN: &str = r#"Scene(ldtk: "world.ldtk")"#;

#[test]
fn layers_become_maps_with_their_stacked_tiles_and_values() {
    let mut game = Harness::new(&source(PLAIN, files(&project())), ()).unwrap();
    let points = [
        (8.0, -8.0),
        (20.0, -8.0),
        (28.0, -8.0),
        (36.0, -8.0),
        (44.0, -8.0),
        (8.0, -24.0),
    ];
    assert_eq!(
        points.map(|at| color_at(&mut game, at)),
        [RED, RED, BLUE, BLUE, [0x10, 0x20, 0x30], GREEN]
    );
    let map = game.actor("Collisions");
    let rule = |column| {
        map.get::<Terrain>()
            .unwrap()
            .rule_at(map.get().unwrap(), uvec2(column, 1))
    };
    assert_eq!(
        [rule(0), rule(3)],
        [Some(TileRule::SOLID), Some(TileRule::TRIGGER)]
    );
}

#[test]
fn entities_have_their_pivots_fields_references_and_prefabs() {
    let scene = r#"Scene(ldtk: (file: "world.ldtk", level: "West"), rules: [(when: Start,
        do: Set("seen", "[actor(Lever.opens).x, actor(Lever.opens).bars, Lever.path[0].x, Lever.note, level.gravity, count('#Door'), tile_is(tile(0, 1), 'dirt')]"))])"#;
    let mut all = files(&project());
    all.push((
        "door.prefab.ron",
        r#"Prefab(variables: {"bars": 3})"#.into(),
    ));
    let mut game = Harness::new(&source(scene, all), ()).unwrap();
    assert_eq!(game.position("Lever"), vec2(8.0, -8.0));
    assert_eq!(
        game.step(1).value("seen").to_string(),
        "[40.0, 3, 40.0, '', 2.0, 2, 1]"
    );
}

#[test]
fn a_platformer_from_a_prefab_runs_into_the_next_level_and_is_saved_there() {
    let mut project = project();
    project["levels"][0]["layerInstances"][0]["entityInstances"] = json!([entity(
        "Player",
        "me",
        8,
        json!([{"__identifier": "life", "__type": "Int", "__value": 7}])
    )]);
    let mut all = files(&project);
    all.push(("player.prefab.ron", "Prefab(components: [Platformer(speed: 96), Collider(shape: Box(width: 10, height: 14), response: Solid)])".into()));
    let source = source(
        r#"Scene(ldtk: "world.ldtk", camera: (follow: "Player", bounds: Map("Art")))"#,
        all,
    );
    let mut game = Harness::new(&source, ()).unwrap();
    game.hold("move", Vec2::X);
    assert!((0..90).any(|_| scene_of(game.step(1)) == "East"));
    let at = game.step(3).position("Player");
    assert!((4.0..10.0).contains(&at.x), "it keeps its speed: {at}");

    let mut game = load_into(&mut game, &source);
    assert_eq!(
        (
            game.position("Player"),
            variable_of(&mut game, "Player", "life")
        ),
        (at, 7)
    );
    game.hold("move", Vec2::NEG_X);
    assert!((0..90).any(|_| scene_of(game.step(1)) == "main"));
    assert!(game.position("Player").x > 55.0);
}

#[test]
fn a_project_by_itself_has_a_scene_for_each_level_of_each_world_and_file() {
    let (mut project, folder) = (project(), tempfile::tempdir().unwrap());
    let east = project["levels"][1].clone();
    project["levels"][1] = json!({"identifier": "East", "pxWid": 64, "pxHei": 32, "externalRelPath": "art/East.ldtkl"});
    project["worlds"] = json!([{"identifier": "Up", "levels": project["levels"].take()}, {"identifier": "Down", "levels": [level("West", 0, json!([]))]}]);
    project["levels"] = json!([]);
    std::fs::create_dir(folder.path().join("art")).unwrap();
    for (path, bytes) in files(&project)
        .into_iter()
        .chain([("art/East.ldtkl", east.to_string().into())])
    {
        std::fs::write(folder.path().join(path), bytes).unwrap();
    }
    let path = folder.path().join("world.ldtk");
    let mut game = Harness::new(&GameSource::open(&path).unwrap(), ()).unwrap();
    assert!(
        game.world()
            .resource::<Game>()
            .scene_ids()
            .eq(["Down.West", "East", "Up.West"])
    );
    assert_eq!(scene_of(&game), "Up.West");
    game.hold("move", Vec2::X);
    assert!((0..60).any(|_| scene_of(game.step(1)) == "East"));
    let result = Run::of(program("sim --ticks 1 --scene East").arg(&path)).json();
    assert_eq!(
        result["maps"]["Collisions"],
        json!({"size": [4, 2], "tiles": 4})
    );

    std::fs::write(
        folder.path().join("art/East.ldtkl"),
        east.to_string().replace("[0,0,0,0,1", "[1,1,1,1,1"),
    )
    .unwrap();
    Game::reload(&GameSource::open(&path).unwrap(), game.world_mut());
    assert_eq!(
        game.actor("Collisions").get::<TileGrid>().unwrap().count(),
        8
    );
}

#[test]
fn faults_are_named_at_their_places() {
    let first =
        |scene: &str, project: &Json| problems(&source(scene, files(project))).swap_remove(0);
    assert_eq!(
        first(
            r#"Scene(ldtk: (file: "world.ldtk", level: "Est"))"#,
            &project()
        ),
        "1:41 unknown level `Est`; did you mean `East`?"
    );
    assert!(
        first(
            r#"Scene(ldtk: (file: "world.ldtk", solid: ["dirty"]))"#,
            &project()
        )
        .ends_with("did you mean `dirt`?")
    );
    for (pointer, value, expected) in [
        (
            "/defs/tilesets/0/relPath",
            json!("gone.png"),
            "gone.png: there is no such file",
        ),
        (
            "/levels/0/layerInstances/2/intGridCsv",
            json!([1]),
            "8 values are needed, but there are 1",
        ),
        (
            "/levels/0/layerInstances/1/autoLayerTiles/0/src",
            json!([64, 0]),
            "tile 0 is not inside `art/tiles.png`",
        ),
        (
            "/levels/0/layerInstances/1/__cWid",
            json!(4_000_000_000_u32),
            "a layer is limited to",
        ),
        ("/levels/0/pxWid", json!("wide"), "invalid type: string"),
    ] {
        let mut project = project();
        *project.pointer_mut(pointer).unwrap() = value;
        let found = first(PLAIN, &project);
        assert!(
            found.contains(expected) && !found.starts_with("1:"),
            "{found}"
        );
    }
}

#[test]
fn a_damaged_project_never_panics() {
    let (text, mut random, mut loaded) = (project().to_string(), seeded(9), 0);
    let digits: Vec<_> = text
        .match_indices(char::is_numeric)
        .map(|(at, _)| at)
        .collect();
    let mut app = App::new();
    app.add_plugins(GlyphstagePlugins);
    for _ in 0..600 {
        let (mut text, at) = (text.clone(), digits[random.random_range(0..digits.len())]);
        text.replace_range(
            at..=at,
            [
                "0",
                "-1",
                "999",
                "65535",
                "2147483647",
                "-2147483648",
                "1e39",
                "null",
                "\"",
            ][random.random_range(0..9)],
        );
        let all = [("world.ldtk", text.into_bytes())]
            .into_iter()
            .chain(files(&Json::Null));
        loaded += usize::from(Game::load(&source(PLAIN, all.collect()), app.world()).is_ok());
    }
    assert!((60..540).contains(&loaded), "{loaded}");
}

#[test]
fn a_save_follows_its_level_when_the_editor_renames_it() {
    let mut game = Harness::new(&source(PLAIN, files(&project())).starting_at("East"), ()).unwrap();
    let mut newer = project();
    newer["levels"][1]["identifier"] = "Far".into();
    newer["levels"]
        .as_array_mut()
        .unwrap()
        .push(level("Added", 128, json!([])));
    newer["levels"][2]["identifier"] = "East".into();
    assert_eq!(
        scene_of(&load_into(game.step(1), &source(PLAIN, files(&newer)))),
        "Far"
    );
}

#[test]
fn an_entitys_art_stands_on_its_pivot() {
    let (mut project, mut tall) = (project(), entity("Post", "post", 56, json!([])));
    (tall["height"], tall["__tile"]) = (
        8.into(),
        json!({"tilesetUid": 5, "x": 0, "y": 0, "w": 16, "h": 16}),
    );
    project["levels"][0]["layerInstances"][0]["entityInstances"] = json!([tall]);
    project["defs"]["entities"] = json!([{"uid": 9, "tileRenderMode": "FullSizeUncropped"}]);
    let mut game = Harness::new(&source(PLAIN, files(&project)), ()).unwrap();
    assert_eq!(
        [-0.5, -15.5, -16.5].map(|y| color_at(&mut game, (56.0, y))),
        [RED, RED, [255; 3]]
    );
}

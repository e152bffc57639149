//! Generated levels.

use bevy::prelude::*;
use glyphstage::core::hash_value;
use glyphstage::prelude::*;
use glyphstage::tilemap::{Generator, LevelKind, Piece, steps_from};
use rand::RngExt;

use crate::support::{game_of, load_into, problems, seeded, tagged, with_defaults};

const KINDS: [LevelKind; 3] = [LevelKind::Rooms, LevelKind::Caves, LevelKind::Maze];
const VAULT: [&str; 4] = ["XXXXX", "X$ $X", "X,,,X", "XX,XX"];

fn is_solid(symbol: char) -> bool {
    "#X".contains(symbol)
}

#[test]
fn every_level_is_connected_and_walled_and_has_its_pieces_whole() {
    let (mut random, vault) = (
        seeded(4),
        Piece::new(&VAULT.map(String::from), is_solid).unwrap(),
    );
    for seed in 0..900 {
        let size = uvec2(random.random_range(7..50), random.random_range(7..40));
        let pieces = if size.min_element() < 22 {
            0
        } else {
            random.random_range(0..4)
        };
        let mut generator = Generator::new(KINDS[seed % 3]);
        generator.pieces = vec![vault.clone(); pieces];
        let level = generator.generate(size, seed as u64).unwrap();
        let open: Vec<_> = level
            .iter()
            .filter(|(_, it)| !is_solid(**it))
            .map(|(cell, _)| cell)
            .collect();
        let reached = steps_from(open[0], size, |cell| !is_solid(*level.get(cell).unwrap()));
        assert_eq!(reached.len(), open.len(), "seed {seed}");
        assert!(
            open.iter()
                .all(|cell| cell.min_element() > 0 && (cell + 1).cmplt(size).all())
        );
        let count = |symbol| level.iter().filter(|(_, it)| **it == symbol).count();
        assert_eq!([count('X'), count('$')], [13 * pieces, 2 * pieces]);
    }
}

#[test]
fn a_seed_gives_the_same_level_on_every_platform() {
    let digest = |kind| {
        let level = Generator::new(kind).generate(uvec2(41, 23), 7).unwrap();
        hash_value(&level.iter().map(|(_, it)| it).collect::<String>())
    };
    assert_eq!(
        KINDS.map(digest),
        [
            4_139_798_797_216_887_123,
            18_031_908_373_212_840_939,
            12_382_841_704_861_549_867
        ]
    );
}

const FLOOR: &str = r#"Scene(
    maps: [(id: "ground", size: (40, 24), legend: {'.': (), '#': (collision: Solid), 'X': (collision: Solid), '$': (prefab: "coin", on: '.')})],
    actors: [(id: "hero", tile: (0, 0), components: [Character, GridWalker])],
    rules: [(when: Start, do: [
        Generate(kind: Rooms, pieces: [(rows: ["XXX", "X$X", "X.X"], count: 2)], as: "start"),
        Teleport("hero", "start"),
        Scatter(prefab: "stairs", farthest: true),
        Scatter(prefab: {"rat": 3, "bat": 1, "orc": "depth - 2"}, count: 80, least: 6),
    ])],
)"#;

fn files(floor: &str) -> [(&str, &str); 7] {
    [
        ("game.ron", r#"Game(variables: {"depth": 1})"#),
        ("main.scene.ron", floor),
        (
            "coin.prefab.ron",
            r#"Prefab(tags: ["coin", "thing"], components: [Glyph])"#,
        ),
        (
            "stairs.prefab.ron",
            r#"Prefab(tags: ["stairs", "thing"], components: [Glyph])"#,
        ),
        (
            "rat.prefab.ron",
            r#"Prefab(tags: ["rat", "thing"], components: [Glyph])"#,
        ),
        (
            "bat.prefab.ron",
            r#"Prefab(tags: ["bat", "thing"], components: [Glyph])"#,
        ),
        (
            "orc.prefab.ron",
            r#"Prefab(tags: ["orc", "thing"], components: [Glyph])"#,
        ),
    ]
}

fn walls(game: &mut Harness) -> Grid<bool> {
    let map = game.actor("ground");
    let (tiles, terrain) = (
        map.get::<TileGrid>().unwrap(),
        map.get::<Terrain>().unwrap(),
    );
    Grid::generate(tiles.size(), |cell| terrain.rule_at(tiles, cell).is_some()).unwrap()
}

fn cell_of(game: &Harness, actor: Entity) -> UVec2 {
    (game
        .world()
        .get::<Transform>(actor)
        .unwrap()
        .translation
        .xy()
        .abs()
        / 16.0)
        .as_uvec2()
}

#[test]
fn prefabs_are_placed_by_weight_and_by_distance_each_on_a_tile_of_its_own() {
    let mut game = game_of(&files(FLOOR));
    let walls = walls(game.step(1));
    let reached = steps_from(
        cell_of(&game, game.find("hero").unwrap()),
        walls.size(),
        |it| !walls.get(it).unwrap(),
    );
    let steps = |actor| {
        reached
            .iter()
            .find(|it| it.0 == cell_of(&game, actor))
            .unwrap()
            .1
    };
    let [coins, rats, bats, orcs] =
        ["coin", "rat", "bat", "orc"].map(|tag| tagged(&game, tag).len());
    assert!(
        (coins, rats + bats, orcs) == (2, 80, 0) && (10..30).contains(&bats),
        "{coins} {rats} {bats} {orcs}"
    );
    assert!(tagged(&game, "rat").into_iter().all(|rat| steps(rat) >= 6));
    assert!(steps(tagged(&game, "stairs")[0]) + 2 >= reached.last().unwrap().1);
    let cells = tagged(&game, "thing")
        .into_iter()
        .map(|it| cell_of(&game, it).to_array());
    assert_eq!(cells.collect::<std::collections::BTreeSet<_>>().len(), 83);
}

#[test]
fn no_update_moves_the_walls_under_a_saved_player() {
    let mut game = game_of(&files(FLOOR));
    let before = (walls(game.step(3)), game.position("hero"));
    let newer = (FLOOR
        .replace("kind: Rooms", "kind: Caves")
        .replace("(40, 24)", "(30, 31)"))
    .replace("legend: {", "legend: {'~': (), ");
    let mut game = load_into(&mut game, &with_defaults(&files(&newer)));
    assert_eq!((walls(game.step(3)), game.position("hero")), before);
    let mut game = load_into(&mut game, &with_defaults(&files(FLOOR)));
    assert_eq!(
        (walls(&mut game), tagged(&game, "thing").len()),
        (before.0, 83)
    );
}

#[test]
fn what_cannot_be_generated_is_refused_as_the_game_loads() {
    for (old, new, expected) in [
        (
            r#""X.X""#,
            r#""XXX""#,
            "there is no way into column 1, row 1 of this piece",
        ),
        (r#""X.X""#, r#""X?X""#, "'?' is not in the map's legend"),
        (
            "kind: Rooms",
            "wall: '.'",
            "the wall '.' must be solid, and the floor '.' must not",
        ),
        (
            "(40, 24)",
            "(4000, 24)",
            "a level has 7 to 1024 tiles each way, not 4000×24",
        ),
        (
            "count: 2",
            "count: 99",
            "the level has no room for a piece of 3×3",
        ),
        (
            "size:",
            "orientation: Staggered(OddRows), size:",
            "`Staggered` map",
        ),
        (r#""bat": 1"#, r#""bot": 1"#, "there is no prefab `bot`"),
    ] {
        let found = problems(&with_defaults(&files(&FLOOR.replace(old, new))));
        assert!(found.iter().any(|it| it.contains(expected)), "{found:?}");
    }
}

#[test]
fn pieces_that_only_just_fit_do_so_with_every_seed() {
    let mut generator = Generator::new(LevelKind::Rooms);
    generator.pieces = vec![Piece::new(&[",,,,"; 4].map(String::from), is_solid).unwrap(); 4];
    for seed in 0..20 {
        let level = generator.generate(UVec2::splat(13), seed).unwrap();
        assert_eq!(level.iter().filter(|(_, it)| **it == ',').count(), 64);
    }
}

#[test]
fn no_mover_is_left_in_a_generated_wall() {
    for seed in 0..12 {
        let scene = format!(
            r#"Scene(
                maps: [(id: "ground", legend: {{'.': (), '#': (collision: Solid)}}, size: (30, 20))],
                actors: [
                    (id: "walker", tile: (0, 0), components: [Character, GridWalker]),
                    (id: "body", tile: (15, 10), components: [Collider(shape: Circle(radius: 6), response: Solid), CollisionBody]),
                ],
                rules: [(when: Start, do: Generate(kind: Caves, seed: {seed}))],
            )"#
        );
        let mut game = game_of(&[("main.scene.ron", &scene)]);
        let walls = walls(game.step(3));
        for id in ["walker", "body"] {
            let actor = game.actor(id).id();
            assert_eq!(
                walls.get(cell_of(&game, actor)),
                Some(&false),
                "{id}, seed {seed}"
            );
        }
    }
}

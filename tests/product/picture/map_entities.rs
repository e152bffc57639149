//! What the window renderer keeps for maps, seen with no display or GPU.

use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::*;
use glyphstage::prelude::*;

use super::sprites::{actor, run, sprites, windowed};

fn entities(app: &mut App) -> EntityHashSet {
    let world = app.world_mut();
    world.query::<Entity>().iter(world).collect()
}

fn spawn_plain(app: &mut App, side: u32) -> Entity {
    let mut tiles = TileGrid::empty(UVec2::splat(side), Vec2::splat(16.0));
    tiles.fill(tiles.area(), Some(TileId(0))).unwrap();
    let looks = Tileset::new([".", "#"].map(TileFace::glyph));
    let corner = Transform::from_xyz(-512.0, 512.0, 0.0);
    let map = app.world_mut().spawn((tiles, looks, corner)).id();
    run(app, 6);
    map
}

#[test]
fn a_huge_map_takes_no_more_entities_than_a_small_one() {
    let [small, huge] = [64, 2048].map(|side| {
        let mut app = windowed((40, 12), "");
        let before = entities(&mut app).len();
        spawn_plain(&mut app, side);
        entities(&mut app).len() - before
    });
    // The map, and the mesh of what is in view.
    assert_eq!([small, huge], [2; 2]);
}

#[test]
fn an_edit_spawns_and_despawns_nothing() {
    let mut app = windowed((40, 12), "");
    let map = spawn_plain(&mut app, 128);
    let before = entities(&mut app);
    for (cell, tile) in [(33, Some(TileId(1))), (33, None), (100, None)] {
        let mut tiles = app.world_mut().get_mut::<TileGrid>(map).unwrap();
        tiles.set(UVec2::splat(cell), tile).unwrap();
        run(&mut app, 6);
        assert_eq!(entities(&mut app), before);
    }
}

#[test]
fn fifty_loads_and_unloads_leave_no_entity_or_texture_behind() {
    let mut app = windowed(
        (40, 12),
        r#"maps: [
            (sheet: "tiles.png", legend: {'.': (frames: [0, 1]), 'T': (frame: 1, tall: true)}, rows: [".T", ".."]),
            (geometry: PointyHex(radius: 9), legend: {'r': (color: "red")}, rows: ["rr"]),
        ],
        actors: [(tile: (0, 0), components: [Sight])]"#,
    );
    let count = |app: &mut App| {
        let images = app.world().resource::<Assets<Image>>().len();
        (entities(app).len(), images)
    };
    let unload = |app: &mut App| {
        glyphstage::core::end_scene(app.world_mut());
        run(app, 6);
    };
    let loaded = count(&mut app);
    unload(&mut app);
    let unloaded = count(&mut app);
    assert!(unloaded.0 < loaded.0);
    for _ in 0..50 {
        app.world_mut().resource_mut::<Scenes>().go_to("main");
        run(&mut app, 6);
        assert_eq!(count(&mut app), loaded);
        unload(&mut app);
        assert_eq!(count(&mut app), unloaded);
    }
}

#[test]
fn a_tall_tile_sorts_among_the_sprites() {
    let mut app = windowed(
        (40, 12),
        r#"maps: [(sheet: "tiles.png", legend: {'T': (frame: 1, tall: true)}, rows: ["T", "T"])],
        actors: [(id: "hero", components: [YSort, Renderable(size: (5, 5))])]"#,
    );
    for (y, place) in [(0.0, 0), (-16.0, 1), (-30.0, 2)] {
        Teleport(vec2(8.0, y)).apply(actor(&mut app, "hero"));
        run(&mut app, 6);
        let is_hero = |(sprite, _): &(Sprite, Vec3)| sprite.custom_size == Some(vec2(5.0, 5.0));
        assert_eq!(sprites(&mut app).iter().position(is_hero), Some(place));
    }
}

#[test]
fn a_walkers_sprite_glides_while_it_stays_on_whole_cells() {
    let mut app = windowed(
        (40, 12),
        r#"maps: [(legend: {'.': ()}, rows: ["......"])],
        actors: [(id: "hero", tile: (0, 0), components: [
            GridWalker, Motion(direction: (1, 0), speed: 64), Renderable,
        ])]"#,
    );
    let mut last = sprites(&mut app)[0].1.x;
    for _ in 0..100 {
        run(&mut app, 1);
        let x = actor(&mut app, "hero")
            .get::<Transform>()
            .unwrap()
            .translation
            .x;
        assert_eq!(x % 16.0, 8.0);
        let drawn = sprites(&mut app)[0].1.x;
        assert!((0.1..0.8).contains(&(drawn - last)), "{last} to {drawn}");
        last = drawn;
    }
}

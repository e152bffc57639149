//! What a map costs as it grows, and beside a plain `bevy_ecs_tilemap` of all of it.

use std::alloc::System;
use std::io::Cursor;

use bevy::asset::RenderAssetUsages;
use bevy::core_pipeline::core_2d::Transparent2d;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::render_phase::ViewSortedRenderPhases;
use bevy::time::TimeUpdateStrategy;
use bevy_ecs_tilemap::prelude::*;
use glyphstage::cells::compose;
use glyphstage::core::{RendererApp, cells_of};
use glyphstage::prelude::*;
use glyphstage_benches::{is_wanted, median, median_ticks, no_gpu, tick_times, time};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const WINDOW: UVec2 = uvec2(1080, 576);
const TILE: f32 = 16.0;
/// The sheet's frames. One of them is a wall.
const KINDS: u16 = 16;
const LOAD_FRAMES: usize = 3;

type Tiles = Grid<Option<TileId>>;

/// Maps of every size agree where they overlap.
fn noise(side: u32) -> Result<Tiles> {
    let tile = |cell: UVec2| {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(u64::from(cell.y << 16 | cell.x));
        Some(TileId(random.random_range(0..KINDS)))
    };
    Ok(Grid::generate(UVec2::splat(side), tile)?)
}

fn sheet() -> Result<Vec<u8>> {
    let pixel = |x, y| image::Rgba([x as u8, y as u8, 0, 255]);
    let mut file = Cursor::new(Vec::new());
    image::RgbaImage::from_fn(64, 64, pixel).write_to(&mut file, image::ImageFormat::Png)?;
    Ok(file.into_inner())
}

#[derive(Component)]
struct Panning;

/// Eight pixels a frame along a diagonal and back, all within the smallest map.
fn pan(mut frames: Local<i32>, mut camera: Single<&mut Transform, With<Panning>>) {
    *frames += 1;
    let along = 8.0 * (*frames % 200 - 100).abs() as f32;
    camera.translation = vec3(600.0 + along, -400.0 - along, 0.0);
}

fn finished(mut app: App) -> App {
    app.finish();
    app.cleanup();
    (0..10).for_each(|_| app.update());
    app
}

fn with_kit(mut app: App) -> Result<App> {
    app.add_plugins(GlyphstagePlugins)
        .insert_resource(GameFiles::from_memory([("tiles.png", sheet()?)]))
        .add_systems(Simulation, pan.in_set(Phase::Update));
    app.world_mut().resource_mut::<View>().cell_size = uvec2(8, 16);
    app.world_mut().spawn((Panning, StageCamera::default()));
    Ok(app)
}

fn headless() -> Result<App> {
    let mut app = App::new();
    app.add_plugins(MinimalPlugins)
        .insert_resource(Time::<Fixed>::from_hz(60.0))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    with_kit(app)
}

fn our_window() -> Result<App> {
    let mut app = with_kit(no_gpu::app(WINDOW)?)?;
    app.install_renderer("window")?;
    Ok(finished(app))
}

fn our_terminal() -> Result<App> {
    let mut app = headless()?;
    app.add_systems(Last, |world: &mut World| {
        std::hint::black_box(compose(world).flatten());
    });
    Ok(finished(app))
}

fn plain_window() -> Result<App> {
    let mut app = no_gpu::app(WINDOW)?;
    app.add_plugins(TilemapPlugin).add_systems(Update, pan);
    (app.world_mut()).spawn((Panning, Camera2d, Msaa::Off, Tonemapping::None));
    Ok(finished(app))
}

fn spawn_ours(world: &mut World, tiles: &Tiles) -> Result {
    let sheet = TileSheet::new("tiles.png", UVec2::splat(16), 4);
    let face = |kind: u16| TileFace::glyph("ab").with_art(sheet.frame(kind.into()));
    world.spawn((
        TileGrid::new(tiles, Vec2::splat(TILE)),
        Tileset::new((0..KINDS).map(face)),
        Terrain::default().with_rule(TileId(0), TileRule::SOLID),
    ));
    Ok(())
}

fn spawn_plain(world: &mut World, tiles: &Tiles) -> Result {
    let pixels = image::load_from_memory(&sheet()?)?;
    let image = Image::from_dynamic(pixels, true, RenderAssetUsages::default());
    let texture = TilemapTexture::Single(world.add_asset(image));
    let (map, size) = (world.spawn_empty().id(), TilemapSize::from(tiles.size()));
    let position = |cell: UVec2| TilePos::new(cell.x, size.y - 1 - cell.y);
    let bundles = tiles.iter().map(|(cell, tile)| TileBundle {
        position: position(cell),
        tilemap_id: TilemapId(map),
        texture_index: TileTextureIndex(tile.map_or(0, |tile| tile.0.into())),
        ..default()
    });
    let mut storage = TileStorage::empty(size);
    for (entity, (cell, _)) in world.spawn_batch(bundles).zip(tiles.iter()) {
        storage.set(&position(cell), entity);
    }
    let tile_size = TilemapTileSize::new(TILE, TILE);
    world.entity_mut(map).insert(TilemapBundle {
        grid_size: tile_size.into(),
        size,
        storage,
        texture,
        tile_size,
        anchor: TilemapAnchor::TopLeft,
        ..default()
    });
    Ok(())
}

/// Spawns a map, and runs the frames that it takes to show.
fn load(app: &mut App, spawn: fn(&mut World, &Tiles) -> Result, tiles: &Tiles) -> Result<f64> {
    let mut outcome = Ok(());
    let taken = time(|| {
        outcome = spawn(app.world_mut(), tiles);
        (0..LOAD_FRAMES).for_each(|_| app.update());
    });
    if let Some(render) = app.get_sub_app(RenderApp) {
        let phases: &ViewSortedRenderPhases<Transparent2d> = render.world().resource();
        if phases.values().all(|phase| phase.items.is_empty()) {
            return Err("nothing was drawn".into());
        }
    }
    outcome.map(|()| taken)
}

/// Chunks come and go only now and then, which a median would hide.
fn mean_frames<const N: usize>(apps: &mut [App; N]) -> [f64; N] {
    tick_times(apps).map(|times| times.iter().sum::<f64>() / times.len() as f64)
}

fn growth(name: &str, build: fn() -> Result<App>) -> Result {
    let mut apps = [build()?, build()?];
    let mut bytes = 0.0;
    for (app, side) in apps.iter_mut().zip([128, 2048]) {
        let (tiles, region) = (noise(side)?, Region::new(ALLOCATOR));
        load(app, spawn_ours, &tiles)?;
        let change = region.change();
        bytes = (change.bytes_allocated - change.bytes_deallocated) as f64 / f64::from(side * side);
    }
    let [small, huge] = mean_frames(&mut apps);
    println!(
        "A {name} frame: {small:.3} ms at 128², {huge:.3} ms at 2048² ({:.2}×), with {bytes:.1} bytes a tile",
        huge / small
    );
    Ok(())
}

fn on_one_thread(mut app: App) -> App {
    let apps = app.sub_apps_mut().iter_mut();
    for mut schedules in apps.map(|app| app.world_mut().resource_mut::<Schedules>()) {
        for (_, schedule) in schedules.iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
    }
    app
}

fn beside_plain(executor: &str, prepare: fn(App) -> App) -> Result {
    let build = || Ok::<_, BevyError>([our_window()?, plain_window()?].map(prepare));
    let (tiles, mut loads) = (noise(512)?, [Vec::new(), Vec::new()]);
    let mut apps = [App::new(), App::new()];
    for _ in 0..5 {
        apps = build()?;
        let spawners = [spawn_ours, spawn_plain];
        for ((app, spawn), loads) in apps.iter_mut().zip(spawners).zip(&mut loads) {
            loads.push(load(app, spawn, &tiles)?);
        }
    }
    let compare = |what: &str, [ours, plain]: [f64; 2]| {
        let ratio = plain / ours;
        println!(
            "{what} at 512², {executor} executor: {ours:.2} ms, and {plain:.2} ms plain ({ratio:.1}×)"
        );
    };
    compare("A load", loads.map(median));
    let ([ours, plain], [our_rest, plain_rest]) = (apps, build()?);
    let [ours, plain, our_rest, plain_rest] = mean_frames(&mut [ours, plain, our_rest, plain_rest]);
    compare("A frame", [ours, plain]);
    compare("The same with no map", [our_rest, plain_rest]);
    compare("The map's share", [ours - our_rest, plain - plain_rest]);
    Ok(())
}

/// 1,000 solid circles on a lattice that is `spread` tiles wide.
fn crowd(side: u32, spread: u32) -> Result<App> {
    let mut app = headless()?;
    let mut tiles = noise(side)?;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for place in cells_of(URect::new(0, 0, 40, 25)) {
        let cell = 24 + place * (spread - 48) / uvec2(40, 25);
        tiles.set(cell, None)?;
        let heading = Vec2::from_angle(random.random_range(0.0..std::f32::consts::TAU));
        let at = (cell.as_vec2() + 0.5) * vec2(TILE, -TILE);
        app.world_mut().spawn((
            Transform::from_translation(at.extend(0.0)),
            Motion::new(heading, 60.0),
            Collider::circle(6.0).solid(),
            CollisionBody::default(),
        ));
    }
    spawn_ours(app.world_mut(), &tiles)?;
    Ok(finished(app))
}

fn main() -> Result {
    if is_wanted("growth") {
        growth("window", our_window)?;
        growth("terminal", our_terminal)?;
    }
    if is_wanted("plain") {
        beside_plain("default", |app| app)?;
        beside_plain("single", on_one_thread)?;
    }
    if is_wanted("bodies") {
        let mut apps = [crowd(128, 128)?, crowd(2048, 128)?, crowd(2048, 2048)?];
        let [small, huge, spread] = median_ticks(&mut apps);
        println!(
            "A tick of 1,000 bodies: {small:.3} ms at 128², {huge:.3} ms at 2048², and {spread:.3} ms when they are spread over it"
        );
    }
    Ok(())
}

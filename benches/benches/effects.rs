//! Lights in a terminal beside none, and particles beside plain Bevy's sprites.

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use glyphstage::core::RendererApp;
use glyphstage::prelude::*;
use glyphstage::terminal::{FrameEncoder, Palette};
use glyphstage_benches::{MEASURED, WARM_UP, is_wanted, median, median_ticks, no_gpu, time, town};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const GRID: UVec2 = uvec2(135, 36);
const COUNT: usize = 10_000;

/// Places and headings that stay in view for the whole run.
fn movers(count: usize) -> impl Iterator<Item = (Transform, Vec2)> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    (0..count).map(move |_| {
        let (x, y) = (
            random.random_range(-400.0..400.0),
            random.random_range(-180.0..180.0),
        );
        let heading = Vec2::from_angle(random.random_range(0.0..std::f32::consts::TAU));
        (Transform::from_xyz(x, y, 0.0), heading)
    })
}

/// The town with one tile in four a wall that casts shadows, and 50 movers that may carry lights.
fn town(is_lit: bool) -> Result<Harness> {
    let mut game = Harness::new(&town::game(town::RGB).into(), ())?;
    let world = game.world_mut();
    let mut terrain = world.query::<&mut Terrain>().single_mut(world)?;
    *terrain = Terrain::default().with_rule(TileId(0), TileRule::SOLID);
    for (at, heading) in movers(50) {
        let mut mover = world.spawn((Actor::default(), at, Motion::new(heading, 20.0)));
        if is_lit {
            mover.insert(Light::new(Srgba::rgb(1.0, 0.7, 0.4), 64.0));
        }
    }
    if is_lit {
        world.spawn(Ambient::new(Srgba::rgb(0.3, 0.3, 0.4)));
    }
    Ok(game)
}

fn lights(palette: Palette) -> Result {
    let mut games = [town(true)?, town(false)?];
    let mut encoders = [(); 2].map(|()| FrameEncoder::new(palette));
    let mut samples: [Vec<f64>; 2] = default();
    for frame in 0..WARM_UP + MEASURED {
        for ((game, encoder), samples) in games.iter_mut().zip(&mut encoders).zip(&mut samples) {
            let world = game.world_mut();
            let mut cameras = world.query_filtered::<&mut Transform, With<StageCamera>>();
            cameras.single_mut(world)?.translation.x += if frame % 20 < 10 { 8.0 } else { -8.0 };
            game.step(1);
            let taken = time(|| _ = encoder.encode(&game.cells(), GRID));
            samples.extend((frame >= WARM_UP).then_some(taken));
        }
    }
    let [lit, unlit] = samples.map(median);
    println!(
        "A pan in {palette:?}: {lit:.2} ms with 50 lights, and {unlit:.2} ms with none ({:.2}×)",
        lit / unlit
    );
    Ok(())
}

#[derive(Component)]
struct Velocity(Vec2);

fn plain(count: usize) -> Result<App> {
    let mut app = no_gpu::app(uvec2(1350, 720))?;
    app.add_systems(
        Update,
        |time: Res<Time>, mut movers: Query<(&mut Transform, &Velocity)>| {
            for (mut transform, velocity) in &mut movers {
                transform.translation += (velocity.0 * time.delta_secs()).extend(0.0);
            }
        },
    );
    app.world_mut()
        .spawn((Camera2d, Msaa::Off, Tonemapping::None));
    let sprite = |(at, heading)| {
        (
            Sprite::from_color(Color::WHITE, Vec2::splat(2.0)),
            at,
            Velocity(heading * 20.0),
        )
    };
    app.world_mut().spawn_batch(movers(count).map(sprite));
    Ok(app)
}

/// Each particle lives for a second, so all are replaced that often.
fn ours(count: usize) -> Result<App> {
    let mut app = no_gpu::app(uvec2(1350, 720))?;
    app.add_plugins(GlyphstagePlugins)
        .install_renderer("window")?;
    let mut emitter = Emitter::default();
    (emitter.rate, emitter.seconds, emitter.area) = (count as f32, (1.0, 1.0), vec2(800.0, 360.0));
    app.world_mut().spawn(emitter);
    Ok(app)
}

fn particles() -> Result {
    let mut apps = [ours(COUNT)?, ours(0)?, plain(COUNT)?, plain(0)?];
    for app in &mut apps {
        app.finish();
        app.cleanup();
    }
    let [ours, our_rest, plain, plain_rest] = median_ticks(&mut apps);
    let count = apps[0].world().resource::<Particles>().count();
    println!("A frame: {ours:.2} ms with {count} particles and {our_rest:.2} ms with none");
    println!("In plain Bevy: {plain:.2} ms with {COUNT} sprites and {plain_rest:.2} ms with none");
    println!(
        "The particles cost {:.2} of the sprites",
        (ours - our_rest) / (plain - plain_rest)
    );
    Ok(())
}

fn main() -> Result {
    if is_wanted("lights") {
        lights(Palette::Rgb)?;
        lights(Palette::Indexed)?;
    }
    if is_wanted("particles") {
        particles()?;
    }
    Ok(())
}

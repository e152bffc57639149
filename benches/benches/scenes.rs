//! Loading a scene, beside the same entities in Bevy's own `.scn.ron`.

use std::error::Error;
use std::fmt::Write;

use bevy::prelude::*;
use bevy::world_serialization::DynamicWorldBuilder;
use bevy::world_serialization::serde::WorldDeserializer;
use glyphstage::prelude::*;
use glyphstage::scene::Game;
use glyphstage_benches::{median, time};
use serde::de::DeserializeSeed;

const RUNS: usize = 7;

/// No two actors have the same text for any component.
fn scene(actors: usize) -> String {
    let mut ron = "Scene(actors: [\n".to_owned();
    for n in 0..actors {
        let (x, y, speed, radius) = (
            n % 300 * 24,
            n / 300 * 24,
            n as f32 / 8.0,
            4.0 + n as f32 / 1e5,
        );
        let _ = writeln!(
            ron,
            "(at: ({x}, {y}), components: [Glyph(text: \"{n}\"), Motion(direction: (1, 0), speed: {speed}), \
             Collider(shape: Circle(radius: {radius}), response: Solid)]),"
        );
    }
    ron + "])"
}

fn app() -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default(), GlyphstagePlugins));
    app.finish();
    app.update();
    app
}

/// From text to entities, with every check.
fn load_ours(world: &mut World, source: &GameSource) {
    Game::load(source, world)
        .expect("the scene has no faults")
        .start(world);
    world.run_schedule(PreStartup);
}

/// What Bevy's asset loader and its spawner do.
fn load_bevys(world: &mut World, text: &str) -> Result<(), Box<dyn Error>> {
    let registry = world.resource::<AppTypeRegistry>().clone();
    let seed = WorldDeserializer {
        type_registry: &registry.read(),
        load_from_path: &mut world.resource::<AssetServer>(),
    };
    let entities = seed.deserialize(&mut ron::Deserializer::from_str(text)?)?;
    Ok(entities.write_to_world(world, &mut default())?)
}

fn colliders(world: &mut World) -> Vec<Entity> {
    world
        .query_filtered::<Entity, With<Collider>>()
        .iter(world)
        .collect()
}

fn as_bevy_writes_it(source: &GameSource) -> Result<String, Box<dyn Error>> {
    let mut app = app();
    let world = app.world_mut();
    load_ours(world, source);
    let (actors, registry) = (colliders(world), world.resource::<AppTypeRegistry>().read());
    let builder = DynamicWorldBuilder::from_world(world, &registry).deny_all();
    let builder = builder
        .allow_component::<Transform>()
        .allow_component::<Glyph>();
    let builder = builder
        .allow_component::<Motion>()
        .allow_component::<Collider>();
    Ok(builder
        .extract_entities(actors.into_iter())
        .build()
        .serialize(&registry)?)
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("\n| Actors | Glyphstage, ms | `.scn.ron`, ms | Faster by | Files, MB |");
    for actors in [1_000, 10_000, 100_000] {
        let ours = scene(actors);
        let source = GameSource::from_scene(&ours);
        let bevys = as_bevy_writes_it(&source)?;
        let mut samples = [Vec::new(), Vec::new()];
        for _ in 0..RUNS {
            let (mut apps, mut outcome) = ([app(), app()], Ok(()));
            samples[0].push(time(|| load_ours(apps[0].world_mut(), &source)));
            samples[1].push(time(|| outcome = load_bevys(apps[1].world_mut(), &bevys)));
            outcome?;
            assert!(
                apps.iter_mut()
                    .all(|app| colliders(app.world_mut()).len() == actors)
            );
        }
        let ([ms, peer], [size, peers]) = (
            samples.map(median),
            [ours, bevys].map(|it| it.len() as f64 / 1e6),
        );
        println!(
            "| {actors} | {ms:.1} | {peer:.1} | {:.2}× | {size:.1}, {peers:.1} |",
            peer / ms
        );
    }
    Ok(())
}

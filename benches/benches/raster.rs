//! Drawing Emberwick's wilds on the CPU, beside copying the frame's pixels once for each layer.

use std::error::Error;
use std::hint::black_box;

use bevy::prelude::*;
use glyphstage::cells::compose_over_art;
use glyphstage::prelude::*;
use glyphstage::raster::Raster;
use glyphstage::visual::DrawList;
use glyphstage_benches::{MEASURED, WARM_UP, median, time};

fn main() -> Result<(), Box<dyn Error>> {
    let source = GameSource::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../assets"))?;
    let mut game = Harness::new(&source.starting_at("wilds"), ())?;
    let mut raster = Raster::default();
    let from = raster.draw(game.step(60).world_mut()).bytes().to_vec();
    let mut to = from.clone();
    // Each map is a layer, and so are the sprites and the interface.
    let layers = game.world().resource::<DrawList>().maps().len() + 2;

    let mut samples = [Vec::new(), Vec::new(), Vec::new()];
    for tick in 0..WARM_UP + MEASURED {
        let way = [Vec2::Y, Vec2::X, Vec2::NEG_Y, Vec2::NEG_X][tick / 40 % 4];
        let world = game.hold("move", way).step(1).world_mut();
        samples[0].push(time(|| _ = compose_over_art(world)));
        samples[1].push(time(|| _ = black_box(raster.draw_composed(world, 1.0))));
        samples[2].push(time(|| {
            (0..layers).for_each(|_| black_box(&mut to).copy_from_slice(black_box(&from)))
        }));
    }
    let [compose, draw, copy] = samples.map(|mut all| median(all.split_off(WARM_UP)));
    println!(
        "\nComposing: {compose:.3} ms. Drawing: {draw:.3} ms. Copying {layers} layers: {copy:.3} ms. Drawing takes {:.1} times as long",
        draw / copy
    );
    Ok(())
}

//! A scroll step in a long list beside the same in a short one, and the layouts of a still tree.

use std::error::Error;

use bevy::prelude::*;
use glyphstage::input::{DeviceEvent, Devices, PointerPosition};
use glyphstage::prelude::*;
use glyphstage_benches::{median, time};

const SIZES: [usize; 2] = [100, 10_000];
const STEPS: usize = 2000;
/// It turns back after this many steps, so that the short list never comes to its end.
const SWING: usize = 50;

type Fill = fn(&mut EntityWorldMut, usize);
type Step = fn(&mut Harness, f32);

fn row(index: usize) -> String {
    format!("Row {index}")
}

fn menu(list: &mut EntityWorldMut, rows: usize) {
    list.insert(ui::MenuList::new((0..rows).map(row)));
}

fn buttons(list: &mut EntityWorldMut, rows: usize) {
    for index in 0..rows {
        list.with_child(ui::Button::new(row(index)));
    }
}

fn wheel(game: &mut Harness, way: f32) {
    let mut devices = game.world_mut().resource_mut::<Devices>();
    let over = PointerPosition::Cell(CellPoint(ivec2(5, 5)));
    devices.send(DeviceEvent::PointerMoved(Some(over)));
    devices.send(DeviceEvent::Wheel(vec2(0.0, way)));
    game.step(1);
}

fn arrow(game: &mut Harness, way: f32) {
    game.hold("navigate", vec2(0.0, -way)).step(1);
    game.release("navigate").step(1);
}

fn layouts(game: &Harness) -> u64 {
    game.world().resource::<ui::UiTree>().layouts()
}

fn compare(name: &str, fill: Fill, step: Step) -> Result<(), Box<dyn Error>> {
    let mut games = Vec::new();
    for rows in SIZES {
        let mut game = Harness::from_scene("Scene()")?;
        let layout = ui::Layout::column().with_width(40).with_height(24);
        let parts = (
            ui::Panel::titled(name),
            ui::Scroll::default(),
            ui::Modal::default(),
        );
        fill(&mut game.world_mut().spawn((layout, parts)), rows);
        let first = time(|| _ = game.step(1));
        let before = layouts(game.step(2));
        games.push((game, before, first, Vec::new()));
    }
    for index in 0..STEPS {
        let way = [1.0, -1.0][index / SWING % 2];
        for (game, _, _, times) in &mut games {
            let shown = game.screen();
            times.push(time(|| {
                step(game, way);
                game.cells();
            }));
            assert_ne!(game.screen(), shown, "every step must show");
        }
    }
    let mut medians = Vec::new();
    for (rows, (mut game, before, first, times)) in SIZES.into_iter().zip(games) {
        let (step, since) = (median(times), layouts(game.step(600)) - before);
        println!(
            "{name}, {rows} rows: {step:.3} ms a step, {since} layouts since the first ({first:.1} ms)"
        );
        medians.push(step);
    }
    println!("{name}: {:.2}×", medians[1] / medians[0]);
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    compare("menu list, wheel", menu, wheel)?;
    compare("menu list, arrows", menu, arrow)?;
    compare("buttons, wheel", buttons, wheel)?;
    compare("buttons, arrows", buttons, arrow)
}

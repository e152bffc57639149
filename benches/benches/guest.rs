//! A whole frame of a host with 10,000 moving sprites of its own, with and without the kit, which has no
//! scene running. Bevy's renderer runs too, on a device that draws nothing.

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use bevy::render::RenderApp;
use glyphstage::core::RendererApp;
use glyphstage::prelude::*;
use glyphstage_benches::{median, median_ticks, no_gpu};

fn turn(time: Res<Time>, mut sprites: Query<&mut Transform, With<Sprite>>) {
    let turn = Quat::from_rotation_z(0.01 * time.delta_secs());
    for mut transform in &mut sprites {
        transform.rotate_around(Vec3::ZERO, turn);
    }
}

fn keep_to_one_thread(world: &mut World) {
    for (_, schedule) in world.resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
}

fn host(has_kit: bool, is_single: bool) -> Result<App> {
    let mut app = no_gpu::app(uvec2(1280, 720))?;
    if has_kit {
        app.add_plugins(GlyphstagePlugins)
            .install_renderer("window")?;
    }
    app.add_systems(Update, turn).finish();
    app.cleanup();
    if is_single {
        keep_to_one_thread(app.world_mut());
        keep_to_one_thread(app.sub_app_mut(RenderApp).world_mut());
    }
    app.world_mut().spawn(Camera2d);
    app.world_mut().spawn_batch((0..10_000).map(|index| {
        let at = (ivec2(index % 100, index / 100) - 50).as_vec2() * 5.0;
        (
            Sprite::from_color(Color::WHITE, Vec2::splat(4.0)),
            Transform::from_translation(at.extend(0.0)),
        )
    }));
    Ok(app)
}

fn main() -> Result {
    println!("\n| Executor | No kit, ms | Empty ticks | Clock stopped |\n|---|---|---|---|");
    for (executor, is_single) in [("default", false), ("single", true)] {
        let mut apps = [
            host(false, is_single)?,
            host(true, is_single)?,
            host(true, is_single)?,
        ];
        // As a `GameStatePlugin` does in the host's menu.
        apps[2]
            .world_mut()
            .resource_mut::<Clock>()
            .set_stopped(true);
        let rounds: Vec<_> = (0..3).map(|_| median_ticks(&mut apps)).collect();
        let [without, ticking, stopped] =
            [0, 1, 2].map(|index| median(rounds.iter().map(|round| round[index]).collect()));
        let [ticking, stopped] = [ticking, stopped].map(|with| (with / without - 1.0) * 100.0);
        println!("| {executor} | {without:.2} | {ticking:+.0}% | {stopped:+.0}% |");
    }
    Ok(())
}

//! Plays a game in a window, with art where there is art and text where there is none.
//!
//! It only reads the simulation. Everything it draws is an entity of its own. [`GridOverlay`] puts
//! the cell grid alone over a camera of your own.

mod art;
mod entry;
mod fit;
mod keys;
mod lens;
mod overlay;
mod planes;
mod poses;
mod stack;
mod startup;
mod text;
mod texture;
mod trace;

use bevy::camera::visibility::VisibilitySystems;
use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;
use bevy::render::RenderApp;
use glyphstage_core::{AfterTick, RendererApp, RendererError, RequirePlugin, Trace};
use glyphstage_input::ActionsPlugin;
use glyphstage_visual::VisualPlugin;

pub use keys::WindowKeys;
pub use overlay::{GridOverlay, GridOverlayPlugin};
pub use startup::has_display;

/// Registers the renderer `window`.
///
/// In an app that has `DefaultPlugins` already, it uses that window, with a camera of its own.
#[derive(Default)]
pub struct WindowRendererPlugin;

impl Plugin for WindowRendererPlugin {
    fn build(&self, app: &mut App) {
        app.register_renderer("window", install);
    }
}

fn install(app: &mut App) -> Result<(), RendererError> {
    app.require_plugin::<VisualPlugin>()
        .require_plugin::<ActionsPlugin>();
    if !app.is_plugin_added::<WindowPlugin>() {
        startup::open_window(app)?;
    }
    if app.get_sub_app(RenderApp).is_some() && !app.is_plugin_added::<art::TilemapPlugin>() {
        app.add_plugins(art::TilemapPlugin);
    }
    if Trace::install(app)? {
        app.add_plugins(trace::plugin);
    }
    let remember = || (art::cast::remember, poses::remember).chain();
    app.require_plugin::<text::TextPlugin>()
        .add_plugins((entry::plugin, keys::plugin))
        .init_resource::<art::cast::Cast>()
        .init_resource::<poses::Poses>()
        .init_resource::<lens::Lens>()
        .add_observer(poses::skip_the_journey)
        .add_observer(poses::cut_to_next_scene)
        .add_systems(Startup, lens::spawn_camera)
        .add_systems(PostStartup, remember())
        .add_systems(AfterTick, remember())
        .add_schedule(drawing())
        .add_systems(Update, draw.in_set(text::FillGrids))
        .add_systems(
            PostUpdate,
            art::cast::place.before(VisibilitySystems::VisibilityPropagate),
        );
    Ok(())
}

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct Drawing;

/// Each step is short and needs the one before, so handing them to other threads would be waste.
fn drawing() -> Schedule {
    let steps = (
        lens::aim,
        art::maps::show,
        art::color_maps::show,
        art::fog::show,
        art::cast::dress,
        planes::compose,
        planes::show,
        stack::arrange,
    );
    let mut schedule = Schedule::new(Drawing);
    schedule
        .set_executor(SingleThreadedExecutor::new())
        .add_systems(steps.chain());
    schedule
}

fn draw(world: &mut World) {
    world.run_schedule(Drawing);
}

//! Plays a game in a window, with art where there is art and text where there is none.
//!
//! The renderer only reads the simulation, and draws with entities of its own. [`GridOverlay`] puts
//! the cell grid alone over a camera of your own.
//!
//! The `clipboard` feature lets the player paste into text fields.

mod art;
#[cfg(feature = "clipboard")]
mod clipboard;
mod depth;
mod fit;
mod input;
mod keys;
mod overlay;
mod planes;
mod startup;
mod text;
mod texture;
mod trace;
mod view_transform;

use bevy::camera::visibility::VisibilitySystems;
use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;
use bevy::render::RenderApp;
use glyphstage_core::{RendererApp, RendererError, RequirePlugin, Trace};
use glyphstage_input::ActionsPlugin;
use glyphstage_visual::{DrawList, VisualPlugin};

pub use keys::WindowKeys;
pub use overlay::{GridOverlay, GridOverlayPlugin};
pub use startup::has_display;

/// Registers the renderer `window`.
///
/// In an app that has `DefaultPlugins` already, the renderer uses that window, with a camera of its
/// own.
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
    #[cfg(feature = "clipboard")]
    app.add_plugins(clipboard::plugin);
    DrawList::follow_ticks(app);
    app.require_plugin::<text::TextPlugin>()
        .add_plugins((input::plugin, keys::plugin))
        .init_resource::<art::sprites::SpriteProxies>()
        .init_resource::<view_transform::ViewTransform>()
        .add_systems(Startup, view_transform::spawn_camera)
        .add_schedule(draw_schedule())
        .add_systems(Update, draw.in_set(text::FillGrids))
        .add_systems(
            PostUpdate,
            art::sprites::place_sprites.before(VisibilitySystems::VisibilityPropagate),
        );
    Ok(())
}

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct DrawFrame;

/// The steps of drawing a frame. Each step is short and needs the one before, so the schedule runs
/// on one thread.
fn draw_schedule() -> Schedule {
    let steps = (
        view_transform::update,
        art::maps::show,
        art::color_maps::show,
        art::fog::show,
        art::sprites::update_sprites,
        planes::compose,
        planes::show,
        depth::assign_depths,
    );
    let mut schedule = Schedule::new(DrawFrame);
    schedule
        .set_executor(SingleThreadedExecutor::new())
        .add_systems(steps.chain());
    schedule
}

fn draw(world: &mut World) {
    world.run_schedule(DrawFrame);
}

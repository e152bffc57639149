//! Plays a game in a window, with art where there is art and text where there is none.
//!
//! The renderer only reads the simulation, and draws with entities of its own. [`GridOverlay`] puts
//! the cell grid alone over a camera of your own.
//!
//! The `clipboard` feature lets the player paste into text fields.

mod art;
mod attachments;
mod cameras;
#[cfg(feature = "clipboard")]
mod clipboard;
mod depth;
mod fit;
mod host_ui;
mod ime;
mod keys;
mod overlay;
mod planes;
mod pointer;
mod startup;
mod text;
mod texture;
mod trace;

use bevy::camera::CameraUpdateSystems;
use bevy::camera::visibility::VisibilitySystems;
use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;
use glyphstage_core::{RendererApp, RendererError, RequirePlugin, Trace};
use glyphstage_input::ActionsPlugin;
use glyphstage_visual::{DrawList, VisualPlugin};

pub use cameras::StageOutput;
pub use keys::WindowKeys;
pub use overlay::{GridOverlay, GridOverlayPlugin};
pub use startup::has_display;

/// Registers the renderer `window`.
///
/// In an app that has `DefaultPlugins` already, the renderer uses that window. It draws under the app's
/// cameras, or through one that has a [`StageOutput`].
#[derive(Default)]
pub struct WindowRendererPlugin;

impl Plugin for WindowRendererPlugin {
    fn build(&self, app: &mut App) {
        if app.is_repeat::<Self>() {
            return;
        }
        app.register_renderer("window", install);
    }

    fn finish(&self, app: &mut App) {
        if !app.world().contains_resource::<attachments::Attachments>() {
            app.add_systems(Last, cameras::report_unused);
        }
        if !app.is_plugin_added::<GridOverlayPlugin>() {
            app.add_systems(Last, overlay::report_unused);
        }
    }

    fn is_unique(&self) -> bool {
        false
    }
}

fn install(app: &mut App) -> Result<(), RendererError> {
    if app.world().contains_resource::<attachments::Attachments>() {
        return Ok(());
    }
    app.require_plugin::<VisualPlugin>()
        .require_plugin::<ActionsPlugin>();
    if !app.is_plugin_added::<WindowPlugin>() {
        startup::open_window(app)?;
        app.add_plugins(glyphstage_core::tick_in_first_frame)
            .init_resource::<WindowKeys>()
            .insert_resource(cameras::SrgbBlending);
    }
    if Trace::install(app)? {
        app.add_plugins(trace::plugin);
    }
    #[cfg(feature = "clipboard")]
    app.add_plugins(clipboard::plugin);
    DrawList::follow_ticks(app);
    app.require_plugin::<text::TextPlugin>()
        .require_plugin::<pointer::PointerPlugin>()
        .add_plugins((
            art::quads::plugin,
            attachments::plugin,
            cameras::plugin,
            ime::plugin,
            keys::plugin,
        ));
    add_drawing(app);
    Ok(())
}

/// The two halves of drawing a frame, before and after Bevy and the host have updated the cameras.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
enum Drawing {
    Aim,
    Draw,
}

/// Each step is short and needs the one before, so each half runs on one thread.
fn add_drawing(app: &mut App) {
    let aim = (
        planes::compose,
        cameras::update(),
        cameras::aim,
        attachments::follow_drawn_targets,
    );
    let draw = (
        cameras::measure_free,
        art::maps::show,
        art::color_maps::show,
        art::effects::show_quads,
        art::effects::show_light,
        art::fog::show,
        art::sprites::update_sprites,
        art::sprites::place_sprites,
        planes::show,
        art::interface::show,
        attachments::gather,
        depth::assign_depths,
    );
    for half in [Drawing::Aim, Drawing::Draw] {
        app.edit_schedule(half, |schedule| {
            _ = schedule.set_executor(SingleThreadedExecutor::new());
        });
    }
    let run = |half: Drawing| move |world: &mut World| world.run_schedule(half.clone());
    app.add_systems(Drawing::Aim, aim.chain())
        .add_systems(Drawing::Draw, draw.chain())
        .add_systems(
            PostUpdate,
            (
                run(Drawing::Aim).before(CameraUpdateSystems),
                run(Drawing::Draw)
                    .in_set(text::FillGrids)
                    .before(bevy::sprite_render::SpriteSystems::ComputeSlices),
                (attachments::place.run_if(|all: Res<attachments::Attachments>| !all.is_empty()))
                    .after(TransformSystems::Propagate)
                    .before(VisibilitySystems::CheckVisibility),
            ),
        );
}

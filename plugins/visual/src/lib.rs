//! How actors look: glyphs for the terminal, art for the window, particles, and the text of the HUD.
//!
//! An actor may have a [`Glyph`], a [`Renderable`] or both. A terminal draws the glyph, or else a
//! block in the art's colour. A window draws the art, or else the glyph.

mod animation;
mod character;
mod clip;
mod debug;
mod draw_list;
mod font;
mod glyph;
mod hud;
mod impact;
mod live_glyph;
mod looks;
mod particles;
mod renderable;
mod schema;
mod sheet;
mod source;
mod tags;

use bevy::prelude::*;
use glyphstage_cells::{CellsPlugin, Compose, ComposeSystems};
use glyphstage_core::{
    AfterSceneStart, Phase, RequirePlugin, SceneStartSystems, Simulation, SimulationMessageApp,
    StateApp, StateDef, is_restoring,
};
use glyphstage_motion::MotionPlugin;
use glyphstage_schema::EditApp;
use glyphstage_text::TemplatesPlugin;
use glyphstage_tilemap::TilemapsPlugin;

pub use animation::{ClipFinished, SpriteAnimation};
pub use character::Character;
pub use clip::Clip;
pub use debug::CollisionOverlay;
pub use draw_list::{
    DrawItem, DrawList, DrawnMap, DrawnSprite, Interpolation, MapContent, Quad, QuadBatch,
};
pub use font::read_font;
pub use glyph::Glyph;
pub use glyphstage_cells::GridPlace;
pub use hud::HudText;
pub use impact::{Flash, Squash};
pub use looks::{Looks, LooksStamp, YSort};
pub use particles::{Emitter, Particles, Trail};
pub use renderable::{Anchor, ImageFit, Renderable, ResolvedArt};
pub use sheet::{Frame, Selection, Sheet};
pub use source::Source;

/// Draws glyphs, the HUD and the collision overlay on the canvas, and plays sprite animations.
#[derive(Default)]
pub struct VisualPlugin;

impl Plugin for VisualPlugin {
    fn build(&self, app: &mut App) {
        if app.is_repeat::<Self>() {
            return;
        }
        app.require_plugin::<CellsPlugin>()
            .require_plugin::<TemplatesPlugin>()
            .require_plugin::<MotionPlugin>()
            .require_plugin::<TilemapsPlugin>()
            .add_plugins((schema::plugin, draw_list::plugin, particles::plugin))
            .register_type::<Character>()
            .register_type::<Glyph>()
            .register_type::<HudText>()
            .register_type::<Renderable>()
            .register_type::<SpriteAnimation>()
            .register_type::<YSort>()
            .add_state_message::<ClipFinished>(
                "kit.clip_finished",
                Phase::LateUpdate,
                |clip, map| clip.entity = map(clip.entity),
            )
            .register_component_state(animation::state_def())
            .register_component_state(renderable::state_def())
            .register_component_state(StateDef::<Character>::transient("kit.character"))
            .register_component_state(StateDef::<Glyph>::look("kit.glyph"))
            .register_component_state(StateDef::<live_glyph::FilledGlyph>::transient(
                "kit.filled_glyph",
            ))
            .register_component_state(StateDef::<HudText>::look("kit.hud_text"))
            .register_component_state(StateDef::<YSort>::marker("kit.y_sort"))
            .register_component_state(StateDef::<Flash>::transient("kit.flash"))
            .register_component_state(StateDef::<Squash>::transient("kit.squash"))
            .add_systems(Simulation, impact::advance.in_set(Phase::Last))
            .add_observer(character::expand.run_if(not(is_restoring)))
            .add_observer(tags::add_clips)
            .add_edit_hook(character::apply_edit)
            .add_systems(Simulation, animation::play.in_set(Phase::LateUpdate))
            .add_systems(
                Simulation,
                (looks::report_faults, live_glyph::fill_glyphs).after(Phase::Last),
            )
            .add_systems(
                AfterSceneStart,
                live_glyph::fill_glyphs.before(SceneStartSystems::Layout),
            )
            .add_systems(
                Compose,
                (
                    glyph::draw_actors.in_set(ComposeSystems::Actors),
                    (
                        hud::draw_hud,
                        debug::draw_overlay.run_if(resource_exists::<CollisionOverlay>),
                    )
                        .chain()
                        .in_set(ComposeSystems::Overlays),
                ),
            );
    }

    fn is_unique(&self) -> bool {
        false
    }
}

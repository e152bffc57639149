//! How the tiles of a [`TileGrid`](glyphstage_core::TileGrid) look, and what can be reached,
//! seen and lit among them.
//!
//! ```
//! # use bevy::prelude::*;
//! # use glyphstage_cells::compose;
//! # use glyphstage_core::*;
//! # use glyphstage_tilemap::*;
//! let mut app = App::new();
//! app.add_plugins(TilemapsPlugin);
//! let mut tiles = TileGrid::empty(uvec2(3, 1), vec2(20.0, 20.0));
//! tiles.fill(tiles.area(), Some(TileId(0)))?;
//! app.world_mut().spawn((tiles, Tileset::new([TileFace::glyph("~≈")])));
//!
//! assert_eq!(compose(app.world_mut()).flatten().rows()[18].trim(), "~≈~≈~≈");
//! # Ok::<(), GridError>(())
//! ```

mod art;
mod autotile;
mod color_map;
mod face;
mod fog;
mod generate;
mod geometry;
mod glyphs;
mod ground;
mod legend;
mod light;
mod line_of_sight;
mod loose;
mod paths;
mod schema;
mod scroll;
mod sight;
mod tileset;

use bevy::prelude::*;
use glyphstage_cells::{CellsPlugin, Compose, ComposeSystems};
use glyphstage_core::{Phase, RequirePlugin, Simulation, StateApp, StateDef};

pub use art::{TileArt, TileSheet};
pub use autotile::{Autotile, Blob};
pub use color_map::ColorMap;
pub use face::TileFace;
pub use fog::{Fog, Seen, Sight};
pub use generate::{Generator, LevelKind, Piece, steps_from};
pub use geometry::Geometry;
pub use ground::{Floor, FloorVersion, Ground};
pub use legend::Legend;
pub use light::{Ambient, Light, LightMap, LightQuery, Lighting};
pub use line_of_sight::LineOfSight;
pub use loose::{LooseTile, RenderOrder};
pub use paths::{FlowField, PathSearch, TileCosts};
pub use schema::tile_has_tag;
pub use scroll::{ImageLayer, Parallax, Parallaxes, Scroll};
pub use sight::{MAX_SIGHT, field_of_view};
pub use tileset::{TileLook, Tileset};

/// Draws and lights maps on the cell grid, and keeps the [`Fog`].
#[derive(Default)]
pub struct TilemapsPlugin;

impl Plugin for TilemapsPlugin {
    fn build(&self, app: &mut App) {
        if app.is_repeat::<Self>() {
            return;
        }
        app.require_plugin::<CellsPlugin>()
            .add_plugins(schema::plugin)
            .init_resource::<Fog>()
            .register_type::<Ambient>()
            .register_type::<Light>()
            .register_component_state(StateDef::<Ambient>::look("kit.ambient"))
            .register_component_state(StateDef::<Light>::look("kit.light"))
            .register_type::<Parallax>()
            .register_type::<Sight>()
            .register_component_state(StateDef::<ImageLayer>::transient("kit.image_layer"))
            .register_component_state(StateDef::<Parallax>::look("kit.parallax"))
            .register_component_state(StateDef::<ColorMap>::shared("kit.color_map").compared())
            .register_component_state(StateDef::<Legend>::transient("kit.legend"))
            .register_component_state(StateDef::<Tileset>::look("kit.tileset").compared())
            .register_component_state(StateDef::<Sight>::shared("kit.sight"))
            .register_component_state(StateDef::<TileCosts>::shared("kit.tile_costs").compared())
            .register_resource_state(StateDef::<Fog>::shared("kit.fog"))
            .add_observer(fog::lift_when_scene_ends)
            .add_systems(Simulation, fog::update_fog.after(Phase::Last))
            .add_systems(
                Compose,
                (glyphs::draw_maps, color_map::draw, light::light_cells)
                    .chain()
                    .in_set(ComposeSystems::Terrain),
            );
    }

    fn is_unique(&self) -> bool {
        false
    }
}

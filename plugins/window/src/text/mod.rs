//! Draws cells as pixels.

mod atlas;
mod bitmap_font;
mod grid;
mod typeface;

use bevy::prelude::*;
use glyphstage_cells::CellsPlugin;
use glyphstage_core::{GameFiles, RequirePlugin, Stage};

pub(crate) use grid::GridPicture;
pub(crate) use typeface::Typeface;

/// The systems that write the contents of each [`GridPicture`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FillGrids;

#[derive(Default)]
pub(crate) struct TextPlugin;

impl Plugin for TextPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin::<CellsPlugin>()
            .init_resource::<GameFiles>()
            .init_resource::<Typeface>()
            .add_systems(
                Update,
                (
                    typeface::load
                        .run_if(resource_changed::<Stage>)
                        .before(FillGrids),
                    grid::draw.after(FillGrids),
                ),
            );
    }
}

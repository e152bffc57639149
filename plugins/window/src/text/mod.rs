//! Draws cells as pixels.

mod atlas;
mod grid;

use bevy::asset::AssetEventSystems;
use bevy::camera::CameraUpdateSystems;
use bevy::prelude::*;
use glyphstage_cells::CellsPlugin;
use glyphstage_core::{Fault, Faults, GameFiles, RequirePlugin, Stage};
use glyphstage_raster::Typeface;

pub(crate) use grid::GridPicture;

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
            .configure_sets(
                PostUpdate,
                FillGrids
                    .after(CameraUpdateSystems)
                    .after(glyphstage_camera::CameraSystems),
            )
            .add_systems(
                PostUpdate,
                (
                    load_font
                        .run_if(resource_changed::<Stage>)
                        .before(FillGrids),
                    grid::draw
                        .after(FillGrids)
                        .before(AssetEventSystems)
                        .before(TransformSystems::Propagate),
                ),
            );
    }
}

fn load_font(
    stage: Res<Stage>,
    files: Res<GameFiles>,
    mut typeface: ResMut<Typeface>,
    mut faults: ResMut<Faults>,
) {
    match typeface.bypass_change_detection().follow(&stage, &files) {
        Ok(true) => typeface.set_changed(),
        Ok(false) => {}
        Err(error) => faults.report(Fault::new(
            "font",
            stage.font.as_deref().unwrap_or_default(),
            error,
        )),
    }
}

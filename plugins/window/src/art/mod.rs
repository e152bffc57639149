//! Draws maps and actors.

mod chunks;
pub(crate) mod color_maps;
pub(crate) mod effects;
pub(crate) mod fog;
mod image_files;
pub(crate) mod interface;
mod loose_tiles;
pub(crate) mod maps;
pub(crate) mod quads;
pub(crate) mod sprites;
mod texture_cache;
mod tile_atlas;

use glyphstage_visual::{DrawList, DrawnMap};

use crate::cameras::{Output, ViewTransform};

fn shows_world(output: Output, view_transform: &ViewTransform) -> bool {
    output.view().is_some() && view_transform.is_shown
}

/// The maps that a camera draws.
fn maps_of<'a>(
    list: &'a DrawList,
    output: Output,
    view_transform: &ViewTransform,
) -> &'a [DrawnMap] {
    if shows_world(output, view_transform) {
        list.maps()
    } else {
        &[]
    }
}

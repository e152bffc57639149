//! Draws maps and actors.

mod chunks;
pub(crate) mod color_maps;
pub(crate) mod fog;
mod image_files;
mod loose_tiles;
pub(crate) mod maps;
pub(crate) mod sprites;
mod texture_cache;
mod tile_atlas;

pub(crate) use bevy_ecs_tilemap::TilemapPlugin;

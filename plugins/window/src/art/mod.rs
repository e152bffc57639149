//! Draws maps and actors.

pub(crate) mod cast;
mod chunks;
pub(crate) mod color_maps;
mod costumes;
pub(crate) mod fog;
mod loose_tiles;
pub(crate) mod maps;
mod shapes;
mod tile_atlas;

pub(crate) use bevy_ecs_tilemap::TilemapPlugin;

//! Draws the chunks of a map that are near the view, with `bevy_ecs_tilemap`.

use std::collections::BTreeMap;

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use glyphstage_cells::DrawOrder;
use glyphstage_core::{TileChunk, TileId};

use super::maps::VisibleMap;
use super::tile_atlas::TileAtlas;
use crate::depth::DrawSlot;

const SIDE: u32 = TileChunk::SIDE;
const CELLS: usize = (SIDE * SIDE) as usize;
/// Bounds the entities when a far zoom shows a great deal of a fine map.
const MAX_CHUNKS: usize = 1024;
/// Giving a chunk other tiles costs far less than despawning one and spawning another.
const MAX_SPARES: usize = 16;

pub(super) type TileFrames<'w, 's> = Query<'w, 's, &'static mut TileTextureIndex>;

/// The tiles of a chunk that are on one page of the atlas.
struct PageTilemap {
    tilemap: Entity,
    tiles: [Option<Entity>; CELLS],
}

#[derive(Default)]
struct Chunk {
    /// The tiles that the chunk shows now, kept so that an edit elsewhere in the map does not
    /// rebuild it.
    source: Option<TileChunk>,
    by_page: BTreeMap<usize, PageTilemap>,
    animated: Vec<(Entity, TileId)>,
    /// Where the chunk is drawn, or `None` if it is hidden or has to be placed again.
    slot: Option<DrawSlot>,
}

pub(super) struct Chunks {
    pub(super) atlas: TileAtlas,
    shown: HashMap<UVec2, Chunk>,
    /// Hidden chunks that wait to be reused.
    spares: Vec<Chunk>,
}

impl Chunks {
    pub(super) fn new(atlas: TileAtlas) -> Self {
        Self {
            atlas,
            shown: HashMap::new(),
            spares: Vec::new(),
        }
    }

    pub(super) fn despawn(self, commands: &mut Commands) {
        for chunk in self.shown.into_values().chain(self.spares) {
            chunk.despawn(commands);
        }
    }

    pub(super) fn update(
        &mut self,
        map: &VisibleMap,
        frames: &mut TileFrames,
        commands: &mut Commands,
    ) {
        let layout = map.layout();
        let tile_size = map.tiles.tile_size();
        let near = layout.cells_in(map.in_view.inflate(tile_size.max_element()));
        let mut positions = map.tiles.chunks_in(near);
        positions.retain(|_| layout.orientation().is_orthogonal());
        if positions.len() > MAX_CHUNKS {
            let middle = near.center() / SIDE;
            positions.sort_by_key(|position| position.chebyshev_distance(middle));
            positions.truncate(MAX_CHUNKS);
        }

        let mut unused = std::mem::take(&mut self.shown);
        for position in positions {
            let reused = unused.remove(&position).or_else(|| self.spares.pop());
            let mut chunk = reused.unwrap_or_default();
            if chunk.source.as_ref() != map.tiles.chunk(position) {
                chunk.source = map.tiles.chunk(position).cloned();
                chunk.fill(&self.atlas, map, frames, commands);
            }
            for &(entity, tile) in &chunk.animated {
                if let Some((_, frame)) = frame_of(tile, &self.atlas, map) {
                    show_frame(entity, frame, frames);
                }
            }
            let first = layout.bounds_of(position * SIDE);
            let slot = DrawSlot::new(
                DrawOrder::of_map(map.position.z, map.key),
                vec2(first.min.x, first.max.y),
                tile_size / self.atlas.metrics.pixels.as_vec2(),
            );
            if chunk.slot.replace(slot) != Some(slot) {
                chunk.insert((slot, Visibility::Inherited), commands);
            }
            self.shown.insert(position, chunk);
        }
        for mut chunk in unused.into_values() {
            if self.spares.len() < MAX_SPARES {
                chunk.slot = None;
                chunk.insert(Visibility::Hidden, commands);
                self.spares.push(chunk);
            } else {
                chunk.despawn(commands);
            }
        }
    }
}

/// The page and the frame that a tile shows now.
fn frame_of(tile: TileId, atlas: &TileAtlas, map: &VisibleMap) -> Option<(usize, u32)> {
    let face = map.tileset.look(tile)?.index_at(map.time);
    atlas.locate(tile.0.into(), face)
}

fn show_frame(tile: Entity, frame: u32, frames: &mut TileFrames) {
    if let Ok(mut shown) = frames.get_mut(tile) {
        shown.set_if_neq(TileTextureIndex(frame));
    }
}

impl Chunk {
    /// Makes the chunk's entities agree with its `source`.
    fn fill(
        &mut self,
        atlas: &TileAtlas,
        map: &VisibleMap,
        frames: &mut TileFrames,
        commands: &mut Commands,
    ) {
        let mut pages = [None; CELLS];
        self.animated.clear();
        for (offset, tile) in self.source.iter().flat_map(TileChunk::iter) {
            let Some((page, frame)) = frame_of(tile, atlas, map) else {
                continue;
            };
            let page_tilemap = self.by_page.entry(page).or_insert_with(|| {
                // The new tilemap has no slot yet, so the chunk must be placed again.
                self.slot = None;
                PageTilemap::spawn(atlas, page, map, commands)
            });
            let index = (offset.y * SIDE + offset.x) as usize;
            let entity = *page_tilemap.tiles[index].get_or_insert_with(|| {
                let bundle = TileBundle {
                    position: TilePos::new(offset.x, SIDE - 1 - offset.y),
                    tilemap_id: TilemapId(page_tilemap.tilemap),
                    texture_index: TileTextureIndex(frame),
                    ..default()
                };
                commands.spawn((bundle, map.output.owns())).id()
            });
            show_frame(entity, frame, frames);
            pages[index] = Some(page);
            if map
                .tileset
                .look(tile)
                .is_some_and(|look| look.faces().len() > 1)
            {
                self.animated.push((entity, tile));
            }
        }
        self.by_page.retain(|&page, page_tilemap| {
            for (tile, wanted) in page_tilemap.tiles.iter_mut().zip(pages) {
                if wanted != Some(page)
                    && let Some(stale) = tile.take()
                {
                    commands.entity(stale).try_despawn();
                }
            }
            let is_used = pages.contains(&Some(page));
            if !is_used {
                commands.entity(page_tilemap.tilemap).try_despawn();
            }
            is_used
        });
    }

    fn insert(&self, bundle: impl Bundle + Copy, commands: &mut Commands) {
        for page_tilemap in self.by_page.values() {
            commands.entity(page_tilemap.tilemap).insert(bundle);
        }
    }

    fn despawn(self, commands: &mut Commands) {
        for page_tilemap in self.by_page.into_values() {
            for entity in page_tilemap
                .tiles
                .into_iter()
                .flatten()
                .chain([page_tilemap.tilemap])
            {
                commands.entity(entity).try_despawn();
            }
        }
    }
}

impl PageTilemap {
    fn spawn(atlas: &TileAtlas, page: usize, map: &VisibleMap, commands: &mut Commands) -> Self {
        let tile_size = TilemapTileSize::from(atlas.metrics.pixels.as_vec2());
        // The `TileStorage` is only for looking tiles up, so it stays empty.
        let mut tilemap = commands.spawn(TilemapBundle {
            grid_size: tile_size.into(),
            size: TilemapSize::new(SIDE, SIDE),
            texture: TilemapTexture::Single(atlas.pages[page].clone()),
            tile_size,
            anchor: TilemapAnchor::TopLeft,
            render_settings: TilemapRenderSettings {
                render_chunk_size: UVec2::splat(SIDE),
                y_sort: false,
            },
            ..default()
        });
        Self {
            tilemap: tilemap.insert(map.output.owns()).id(),
            tiles: [None; CELLS],
        }
    }
}

#[cfg(test)]
mod tests {
    use bevy::ecs::system::SystemState;
    use glyphstage_core::{Random, TileGrid};
    use glyphstage_tilemap::{TileFace, Tileset};
    use rand::RngExt;

    use super::*;

    /// Each visible tile's cell, and its frame counted through the pages.
    fn drawn(world: &mut World, pages: &[Handle<Image>]) -> HashMap<UVec2, u16> {
        let mut tiles = world.query::<(&TilemapId, &TilePos, &TileTextureIndex)>();
        let mut drawn = HashMap::new();
        for (tilemap, at, frame) in tiles.iter(world) {
            let tilemap = world.entity(tilemap.0);
            if tilemap.get() != Some(&Visibility::Hidden) {
                let texture = tilemap.get::<TilemapTexture>().unwrap().image_handles()[0];
                let page = pages.iter().position(|page| page == texture).unwrap();
                let first = tilemap.get::<DrawSlot>().unwrap().corner.abs().as_uvec2();
                let cell = first + uvec2(at.x, SIDE - 1 - at.y);
                assert_eq!(drawn.insert(cell, page as u16 * 256 + frame.0 as u16), None);
            }
        }
        drawn
    }

    #[test]
    fn the_entities_agree_with_the_map_through_pans_and_edits() {
        let (mut world, mut random) = (World::new(), Random::new(6));
        let random = random.stream("pans");
        let atlas = TileAtlas::of_plain_looks(600);
        let (pages, mut chunks) = (atlas.pages.clone(), Chunks::new(atlas));
        let tileset = Tileset::new(vec![TileFace::glyph("."); 600]);
        let mut tiles = TileGrid::empty(UVec2::splat(120), Vec2::ONE);
        let mut state = SystemState::<(TileFrames, Commands)>::new(&mut world);
        for _ in 0..200 {
            let [edited, seen] = [(); 2].map(|()| {
                let min = uvec2(random.random_range(0..80), random.random_range(0..80));
                URect::from_corners(min, min + random.random_range(1..40))
            });
            let tile = Some(TileId(random.random_range(0..800))).filter(|tile| tile.0 < 600);
            tiles.fill(edited, tile).unwrap();
            let [min, max] = [seen.min, seen.max].map(|at| at.as_vec2() * vec2(1.0, -1.0));
            let map = VisibleMap {
                output: crate::cameras::Output::PLACEHOLDER,
                entity: Entity::PLACEHOLDER,
                key: default(),
                tiles: &tiles,
                tileset: &tileset,
                position: Vec3::ZERO,
                in_view: Rect::from_corners(min, max),
                time: default(),
            };
            let (mut frames, mut commands) = state.get_mut(&mut world).unwrap();
            chunks.update(&map, &mut frames, &mut commands);
            state.apply(&mut world);

            let drawn = drawn(&mut world, &pages);
            assert!(
                drawn
                    .iter()
                    .all(|(&at, &id)| tiles.tile(at) == Some(TileId(id)))
            );
            assert!(tiles.tiles_in(seen).all(|(at, _)| drawn.contains_key(&at)));
        }
    }
}

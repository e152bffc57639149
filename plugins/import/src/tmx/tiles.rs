//! The looks of a tileset's tiles.

use std::time::Duration;

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use glyphstage_core::GameFiles;
use glyphstage_pictures::Picture;
use glyphstage_tilemap::{TileArt, TileFace, TileLook, TileSheet};
use image::RgbaImage;
use tiled::{TileRenderSize, Tileset};

use super::paths::path_in_game;
use super::properties::TiledProperties;

const MAX_FACES: usize = TileLook::MAX_FACES;
/// The most cells across and down that blocks are worked out for.
const MAX_BLOCKS: f32 = 64.0;

/// A tile as a layer or an object uses it.
#[derive(Clone, Copy)]
pub(super) struct UsedTile<'m> {
    pub(super) tileset: &'m Tileset,
    pub(super) id: u32,
    /// Diagonally, left to right, and top to bottom.
    pub(super) flips: [bool; 3],
    pub(super) tint: [u8; 4],
}

impl UsedTile<'_> {
    fn missing(&self, id: u32) -> String {
        format!("the tileset `{}` has no tile {id}", self.tileset.name)
    }

    pub(super) fn properties(&self) -> TiledProperties {
        let shared = TiledProperties::default().with(&self.tileset.properties);
        match self.tileset.get_tile(self.id) {
            Some(tile) => shared.with(&tile.properties),
            None => shared,
        }
    }

    /// Each frame's art and time. A tile that stands still has one.
    pub(super) fn frames(&self) -> Result<Vec<(TileArt, Duration)>, String> {
        let tile = self.tileset.get_tile(self.id);
        let tile = tile.ok_or_else(|| self.missing(self.id))?;
        let timed = |frame: &tiled::Frame| {
            let duration = Duration::from_millis(frame.duration.into());
            Ok((self.art(frame.tile_id)?, duration))
        };
        match tile.animation.as_deref().unwrap_or_default() {
            [] => Ok(vec![(self.art(self.id)?, Duration::ZERO)]),
            frames if frames.len() <= MAX_FACES => frames.iter().map(timed).collect(),
            _ => Err(format!("a tile is limited to {MAX_FACES} frames")),
        }
    }

    fn art(&self, id: u32) -> Result<TileArt, String> {
        let tileset = self.tileset;
        let tile = tileset.get_tile(id).ok_or_else(|| self.missing(id))?;
        let image = tile.image.as_ref().or(tileset.image.as_ref());
        let image = image.ok_or_else(|| self.missing(id))?;
        let path = path_in_game(&image.source);
        let mut art = if let Some(rect) = tile.image_rect {
            let min = ivec2(rect.x, rect.y).as_uvec2();
            let max = min + ivec2(rect.width, rect.height).as_uvec2();
            TileArt::new(path, URect { min, max })
        } else {
            let size = uvec2(tileset.tile_width, tileset.tile_height);
            let sheet = TileSheet::new(path, size, tileset.columns);
            sheet.with_gaps(tileset.margin, tileset.spacing).frame(id)
        };
        if !art.fits(ivec2(image.width, image.height).as_uvec2()) {
            let name = &tileset.name;
            return Err(format!("tile {id} of `{name}` is not inside its image"));
        }
        [art.flip_diagonal, art.flip_x, art.flip_y] = self.flips;
        art.tint = self.tint;
        art.transparent = (image.transparent_colour).map(|key| [key.red, key.green, key.blue]);
        Ok(art)
    }

    /// How far its tileset moves it, with y up.
    pub(super) fn offset(&self) -> Vec2 {
        ivec2(self.tileset.offset_x, -self.tileset.offset_y).as_vec2()
    }
}

/// Works out the terminal's look of art that has no glyph.
pub(super) struct GlyphBaker {
    files: GameFiles,
    cell_size: Vec2,
    /// Many objects share one tile.
    drawn: HashMap<(String, URect, UVec2), Vec<(TileArt, TileFace)>>,
}

impl GlyphBaker {
    pub(super) fn new(files: GameFiles, cell_size: UVec2) -> Self {
        Self {
            files,
            cell_size: cell_size.as_vec2(),
            drawn: HashMap::new(),
        }
    }

    /// Blocks for art that is `size` large in the world, and the cells that they take.
    pub(super) fn blocks(&mut self, art: &TileArt, size: Vec2) -> (TileFace, UVec2) {
        let cells = (size / self.cell_size).round();
        let cells = cells.clamp(Vec2::ONE, Vec2::splat(MAX_BLOCKS)).as_uvec2();
        let alike = self
            .drawn
            .entry((art.image.clone(), art.pixels, cells))
            .or_default();
        if let Some((_, blocks)) = alike.iter().find(|(earlier, _)| earlier == art) {
            return (blocks.clone(), cells);
        }
        let picture = Picture::read(&self.files, &art.image).ok();
        let pixels = picture.and_then(|picture| art.cut_from(picture.pixels()));
        let pixels = pixels.unwrap_or_else(|| RgbaImage::new(1, 1));
        let blocks = TileFace::blocks(&pixels, cells);
        alike.push((art.clone(), blocks.clone()));
        (blocks, cells)
    }

    /// The look of a tile on a layer whose cells are `tile_size` large.
    pub(super) fn look(
        &mut self,
        tile: UsedTile,
        properties: &TiledProperties,
        tile_size: Vec2,
    ) -> Result<TileLook, String> {
        let face = |(mut art, time): (TileArt, Duration)| {
            let size = match (tile.tileset.tile_render_size, art.pixels.size().as_vec2()) {
                (TileRenderSize::Grid, _) => tile_size,
                (TileRenderSize::Tile, own) if art.flip_diagonal => own.yx(),
                (TileRenderSize::Tile, own) => own,
            };
            if size != tile_size || tile.offset() != Vec2::ZERO {
                art.area = Some(Rect::from_corners(tile.offset(), tile.offset() + size));
            }
            let text = match properties.get("glyph") {
                Some(markup) => TileFace::glyph(markup),
                None => self.blocks(&art, size).0,
            };
            (text.with_art(art), time)
        };
        let look = TileLook::animated(tile.frames()?.into_iter().map(face));
        Ok(if properties.is_tall() {
            look.tall()
        } else {
            look
        })
    }
}

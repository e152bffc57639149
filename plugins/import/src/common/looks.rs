//! The terminal's look of art that has no glyph.

use std::fmt::Write;

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use glyphstage_cells::CellColor;
use glyphstage_core::GameFiles;
use glyphstage_pictures::Picture;
use glyphstage_tilemap::{TileArt, TileFace};
use glyphstage_visual::{Anchor, Glyph};
use image::RgbaImage;

/// The most cells across and down that blocks are worked out for: of a tile, and of an actor.
const MAX_TILE_CELLS: f32 = 512.0;
const MAX_ACTOR_CELLS: f32 = 64.0;

/// Works out blocks of colour from art.
pub(crate) struct GlyphBaker {
    pub(crate) files: GameFiles,
    cell_size: Vec2,
    /// Many objects share one tile.
    drawn: HashMap<(String, URect, UVec2), Vec<(TileArt, TileFace)>>,
}

impl GlyphBaker {
    pub(crate) fn new(files: GameFiles, cell_size: UVec2) -> Self {
        Self {
            files,
            cell_size: cell_size.as_vec2(),
            drawn: HashMap::new(),
        }
    }

    fn cells(&self, size: Vec2, most: f32) -> UVec2 {
        (size / self.cell_size)
            .round()
            .max(Vec2::ONE)
            .min(Vec2::splat(most))
            .as_uvec2()
    }

    /// The pixels of art, or else one that is clear.
    pub(crate) fn pixels(&self, art: &TileArt) -> RgbaImage {
        let picture = Picture::read(&self.files, &art.image).ok();
        (picture.and_then(|picture| art.cut_from(picture.pixels())))
            .unwrap_or_else(|| RgbaImage::new(1, 1))
    }

    fn blocks(&mut self, art: &TileArt, cells: UVec2) -> TileFace {
        let key = (art.image.clone(), art.pixels, cells);
        if let Some((_, blocks)) = self
            .drawn
            .get(&key)
            .and_then(|alike| alike.iter().find(|(earlier, _)| earlier == art))
        {
            return blocks.clone();
        }
        let blocks = TileFace::blocks(&self.pixels(art), cells);
        self.drawn
            .entry(key)
            .or_default()
            .push((art.clone(), blocks.clone()));
        blocks
    }

    /// Both looks of a tile that is `size` large in the world.
    pub(crate) fn face(&mut self, art: TileArt, size: Vec2) -> TileFace {
        self.blocks(&art, self.cells(size, MAX_TILE_CELLS))
            .with_art(art)
    }

    /// The glyph of an actor that is `size` large in the world.
    pub(crate) fn glyph(&mut self, art: &TileArt, size: Vec2) -> Glyph {
        let size = self.cells(size, MAX_ACTOR_CELLS);
        let mut rows = vec![vec![" ".to_owned(); size.x as usize]; size.y as usize];
        for (at, cell) in self.blocks(art, size).cells(size) {
            let hex = |color: CellColor| Some(Srgba::from_u8_array_no_alpha(color.rgb()?).to_hex());
            let mut tag = format!("<fg={}", hex(cell.style.foreground).unwrap_or_default());
            if let Some(paper) = cell.style.background.and_then(hex) {
                let _ = write!(tag, ";bg={paper}");
            }
            rows[at.y as usize][at.x as usize] = format!("{tag}>{}</>", cell.symbol());
        }
        let rows: Vec<_> = rows.iter().map(|row| row.concat()).collect();
        Glyph::new(rows.join("\n")).with_anchor(Anchor::Center)
    }
}

//! A tile at one moment: its text, and perhaps its art.

use std::sync::LazyLock;

use bevy::prelude::*;
use glyphstage_cells::{Cell, CellColor, StyledText};
use glyphstage_core::{Grid, cells_of};
use image::RgbaImage;
use serde::{Deserialize, Serialize};

use crate::TileArt;

/// The two looks of a tile at one moment: text for a terminal, and perhaps art for a window.
#[derive(Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[doc(alias = "TileFrame")]
pub struct TileFace {
    text: FaceText,
    art: Option<TileArt>,
}

#[derive(Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(opaque, Clone)]
enum FaceText {
    /// Each row by column, with a gap after each wide grapheme.
    Pattern(Vec<Vec<Option<Cell>>>),
    /// Colours that stretch over the tile, two to a cell.
    Blocks(Grid<Option<[u8; 3]>>),
}

/// Where a cell of the grid lies on a face.
#[derive(Clone, Copy)]
pub(crate) struct FaceSample {
    /// In cells from the top left.
    pub(crate) offset: UVec2,
    /// The cell's centre and its height, as fractions of the face.
    pub(crate) center: Vec2,
    pub(crate) height: f32,
}

impl TileFace {
    /// Text with markup, which repeats over the cells that the tile covers.
    pub fn glyph(markup: &str) -> Self {
        let columns = |&cell: &Cell| [Some(cell), None].into_iter().take(cell.width());
        let text = StyledText::parse(markup);
        let rows = text
            .rows()
            .map(|row| row.iter().flat_map(columns).collect());
        Self {
            text: FaceText::Pattern(rows.collect()),
            art: None,
        }
    }

    /// A face of half-block characters in the colours of `pixels`, with as much detail as this many
    /// `cells` can show.
    ///
    /// Use it to give a tile that only has art a look in the terminal.
    pub fn blocks(pixels: &RgbaImage, cells: UVec2) -> Self {
        let size = UVec2::from(pixels.dimensions());
        let samples = cells.saturating_mul(uvec2(1, 2)).min(size).max(UVec2::ONE);
        let mean = |at: UVec2| {
            let [min, max] = [at, at + 1].map(|edge| edge * size / samples);
            mean_color(pixels, URect { min, max })
        };
        Self {
            text: Grid::generate(samples, mean)
                .map_or(FaceText::Pattern(Vec::new()), FaceText::Blocks),
            art: None,
        }
    }

    /// Shows art in a window, in place of the text.
    #[must_use]
    pub fn with_art(mut self, art: TileArt) -> Self {
        self.art = Some(art);
        self
    }

    /// The art that a window shows, if the face has any.
    pub fn art(&self) -> Option<&TileArt> {
        self.art.as_ref()
    }

    /// The face's text over this many cells: each grapheme, with its offset from the top left.
    pub fn cells(&self, size: UVec2) -> impl Iterator<Item = (UVec2, Cell)> {
        cells_of(URect::from_corners(UVec2::ZERO, size)).filter_map(move |offset| {
            let sample = FaceSample {
                offset,
                center: (offset.as_vec2() + 0.5) / size.as_vec2(),
                height: (size.y as f32).recip(),
            };
            Some((offset, self.cell_at(sample)?))
        })
    }

    /// The columns and rows of the face's glyph. Blocks have no size of their own.
    pub(crate) fn glyph_size(&self) -> Option<UVec2> {
        let FaceText::Pattern(rows) = &self.text else {
            return None;
        };
        let width = rows.iter().map(Vec::len).max().unwrap_or(0);
        Some(uvec2(width as u32, rows.len() as u32))
    }

    /// Whether any cell in a row of its text may have a background.
    pub(crate) fn has_background_in(&self, row: u32) -> bool {
        let FaceText::Pattern(rows) = &self.text else {
            return true;
        };
        let row = (row as usize).checked_rem(rows.len()).map(|at| &rows[at]);
        let mut cells = row.into_iter().flatten().flatten();
        cells.any(|cell| cell.style.background.is_some())
    }

    #[inline]
    pub(crate) fn cell_at(&self, sample: FaceSample) -> Option<Cell> {
        match &self.text {
            FaceText::Pattern(rows) => {
                let row = &rows[(sample.offset.y as usize).checked_rem(rows.len())?];
                row[(sample.offset.x as usize).checked_rem(row.len())?]
            }
            FaceText::Blocks(_) => half_blocks(
                [-0.25, 0.25]
                    .map(|down| self.color_at(sample.center + vec2(0.0, down * sample.height))),
            ),
        }
    }

    /// The colour of its blocks at a fraction of the way across and down.
    #[inline]
    pub(crate) fn color_at(&self, fraction: Vec2) -> Option<[u8; 3]> {
        let FaceText::Blocks(colors) = &self.text else {
            return None;
        };
        *colors.get(
            (fraction * colors.size().as_vec2())
                .as_uvec2()
                .min(colors.size() - 1),
        )?
    }
}

/// The cell whose upper and lower halves have these colours.
pub(crate) fn half_blocks(halves: [Option<[u8; 3]>; 2]) -> Option<Cell> {
    // Making a cell measures its grapheme, which is slow beside copying one.
    static BLOCKS: LazyLock<[Cell; 3]> =
        LazyLock::new(|| ["▀", "▄", "█"].map(|symbol| Cell::new(symbol, default())));
    let [top, bottom, whole] = &*BLOCKS;
    let (mut cell, foreground, background) = match halves {
        [None, None] => return None,
        [None, Some(lower)] => (*bottom, lower, None),
        [Some(upper), lower] if lower == Some(upper) => (*whole, upper, lower),
        [Some(upper), lower] => (*top, upper, lower),
    };
    cell.style.foreground = CellColor::Rgb(foreground);
    cell.style.background = background.map(CellColor::Rgb);
    Some(cell)
}

/// The mean of what is opaque in `area`, unless that is less than a third of it.
fn mean_color(pixels: &RgbaImage, area: URect) -> Option<[u8; 3]> {
    let mut sums = [0_u64; 4];
    for at in cells_of(area) {
        let [red, green, blue, alpha] = pixels[(at.x, at.y)].0;
        for (sum, channel) in sums.iter_mut().zip([red, green, blue, 1]) {
            *sum += u64::from(channel) * u64::from(alpha);
        }
    }
    let [red, green, blue, opacity] = sums;
    let least = u64::from(area.size().element_product()) * 255 / 3;
    (opacity > least).then(|| [red, green, blue].map(|sum| (sum / opacity) as u8))
}

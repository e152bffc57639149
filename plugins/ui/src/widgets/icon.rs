//! Art in the interface.

use bevy::prelude::*;
use glyphstage_cells::{Align, CellImage, StyledText};
use glyphstage_core::GameFiles;
use glyphstage_pictures::{Picture, PictureError};
use serde::{Deserialize, Serialize};

use super::paint_rows;
use crate::Layout;
use crate::paint_context::PaintContext;
use crate::rect::contains_cell;
use crate::widget::{IntrinsicSize, TextMeasurer, Widget};

/// An image, such as a portrait, that shows as a glyph where art cannot.
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect, Deserialize, Serialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Layout)]
#[non_exhaustive]
#[doc(alias = "Image", alias = "Portrait")]
pub struct Icon {
    /// The image's path in the game's folder. With none, the glyph always shows.
    pub image: String,
    /// The pixels of a frame, if the image is a sheet.
    pub frame_size: Option<UVec2>,
    /// The frame, counted row by row from 0.
    pub frame: u32,
    /// Markup of any number of rows.
    pub glyph: String,
    /// The columns and rows that it takes: 2 and 1 by default.
    pub size: UVec2,
}

impl Default for Icon {
    fn default() -> Self {
        Self {
            image: String::new(),
            frame_size: None,
            frame: 0,
            glyph: String::new(),
            size: uvec2(2, 1),
        }
    }
}

impl Icon {
    /// The most columns, and the most rows.
    pub(crate) const MAX_SIDE: u32 = 512;

    /// The pixels of its image that it shows.
    pub(crate) fn region(&self, files: &GameFiles) -> Result<URect, PictureError> {
        let image = Picture::read(files, &self.image)?.size();
        let size = self.frame_size.unwrap_or(image).max(UVec2::ONE);
        let room = image / size;
        if self.frame >= room.element_product() {
            return Err(PictureError::NoFrame {
                frame: self.frame.to_string(),
                count: room.element_product(),
            });
        }
        let corner = uvec2(self.frame % room.x, self.frame / room.x) * size;
        Ok(URect::from_corners(corner, corner + size))
    }

    pub(crate) fn cells(&self) -> IVec2 {
        self.size.min(UVec2::splat(Self::MAX_SIDE)).as_ivec2()
    }
}

impl Widget for Icon {
    const IS_CONTROL: bool = false;

    fn measure(&mut self, _: &mut TextMeasurer) -> IntrinsicSize {
        IntrinsicSize {
            size: self.cells(),
            min_width: self.cells().x,
            wrapping_text: None,
        }
    }

    fn paint(&self, context: &mut PaintContext) {
        let size = self.cells().min(context.size());
        let corner = context.area.min + (context.size() - size) / 2;
        let cells = IRect::from_corners(corner, corner + size);
        // Art cannot be clipped or faded as cells are.
        let is_whole = context.opacity == 1.0
            && [cells.min, cells.max - 1]
                .iter()
                .all(|&at| contains_cell(context.clip, at));
        if let Some(images) = context
            .images
            .as_mut()
            .filter(|_| is_whole && !self.image.is_empty())
            && let Ok(region) = self.region(context.texts.world().resource())
        {
            return images.push(CellImage {
                image: self.image.clone(),
                region,
                cells,
            });
        }
        let glyph = StyledText::parse(&self.glyph);
        let blank = std::iter::repeat_n(
            Vec::new(),
            (context.size().y - glyph.size().y).max(0) as usize / 2,
        );
        let rows = StyledText::from_rows(blank.chain(glyph.rows().map(<[_]>::to_vec)));
        paint_rows(context, &rows, Align::Center, false);
    }
}

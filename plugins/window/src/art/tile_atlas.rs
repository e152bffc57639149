//! Packs the faces of a map's tiles into textures.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use glyphstage_core::FaultReporter;
use glyphstage_raster::Typeface;
use glyphstage_tilemap::{TileFace, TileLook, Tileset};
use image::{RgbaImage, imageops};

use super::image_files::ImageFiles;
use crate::cameras::ViewTransform;
use crate::texture::{MAX_TEXTURE_SIDE, pixel_art, texture};

const FACES_PER_PAGE: usize = 256;
const PAGE_COLUMNS: u32 = 16;

/// The sizes that a tileset is drawn at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct TileMetrics {
    /// The cells that a tile's glyph repeats over.
    cells: UVec2,
    /// The size of one tile in the atlas.
    pub(crate) pixels: UVec2,
}

/// The facts about a tileset that decide the size of a tile in its atlas.
#[derive(Clone, Copy)]
pub(crate) struct AtlasSize {
    largest_art: Option<UVec2>,
    has_glyphs: bool,
}

impl AtlasSize {
    pub(crate) fn of(tileset: &Tileset) -> Self {
        let flat = tileset.looks().iter().filter(|look| !look.is_loose());
        let mut arts = flat.flat_map(TileLook::faces).map(TileFace::art);
        let sizes = arts.clone().flatten().filter(|art| !art.pixels.is_empty());
        Self {
            largest_art: sizes.map(|art| art.pixels.size()).reduce(UVec2::max),
            has_glyphs: arts.any(|art| art.is_none()),
        }
    }

    /// Chooses the sizes for this view. Glyphs are drawn at the size that they show, and art is
    /// enlarged only by a whole factor.
    pub(crate) fn metrics(self, tile_size: Vec2, view_transform: &ViewTransform) -> TileMetrics {
        let on_screen = tile_size * view_transform.fit.scale;
        let pixels = self.largest_art.map_or(on_screen.round(), |art| {
            let factor = (on_screen / art.as_vec2()).floor() * f32::from(self.has_glyphs);
            art.as_vec2() * factor.max(Vec2::ONE)
        });
        let max_pixels = UVec2::splat(MAX_TEXTURE_SIDE / PAGE_COLUMNS);
        let pixels = pixels.as_uvec2().clamp(UVec2::ONE, max_pixels);
        let cells = tile_size.as_uvec2() / view_transform.view.cell_size.max(UVec2::ONE);
        TileMetrics {
            cells: cells.clamp(UVec2::ONE, pixels),
            pixels,
        }
    }
}

/// The faces of the tiles that are not loose.
pub(crate) struct TileAtlas {
    pub(crate) metrics: TileMetrics,
    pub(crate) pages: Vec<Handle<Image>>,
    /// For each look, its page and the frame of its first face there.
    locations: Vec<Option<(usize, usize)>>,
}

impl TileAtlas {
    /// The page and the pixels of one face of a look.
    #[inline]
    pub(crate) fn locate(&self, look: usize, face: usize) -> Option<(usize, URect)> {
        let (page, first) = (*self.locations.get(look)?)?;
        let index = (first + face).min(FACES_PER_PAGE - 1) as u32;
        let corner = uvec2(index % PAGE_COLUMNS, index / PAGE_COLUMNS) * self.metrics.pixels;
        Some((
            page,
            URect::from_corners(corner, corner + self.metrics.pixels),
        ))
    }
}

/// Draws the faces of tiles. If a face's art cannot be read, a fault is reported and its glyph is
/// drawn.
#[derive(SystemParam)]
pub(crate) struct AtlasBuilder<'w, 's> {
    pub(crate) images: ResMut<'w, Assets<Image>>,
    pub(crate) typeface: Res<'w, Typeface>,
    image_files: ImageFiles<'w>,
    faults: FaultReporter<'w, 's>,
}

impl AtlasBuilder<'_, '_> {
    pub(crate) fn atlas(
        &mut self,
        map: Entity,
        tileset: &Tileset,
        metrics: TileMetrics,
    ) -> TileAtlas {
        let mut pages = Vec::<Vec<&TileFace>>::new();
        let mut locations = Vec::new();
        for look in tileset.looks() {
            let faces = &look.faces()[..look.faces().len().min(FACES_PER_PAGE)];
            let is_flat = !(look.is_loose() || faces.is_empty());
            locations.push(is_flat.then(|| {
                if pages
                    .last()
                    .is_none_or(|page| page.len() + faces.len() > FACES_PER_PAGE)
                {
                    pages.push(Vec::new());
                }
                let page = pages.len() - 1;
                pages[page].extend(faces);
                (page, pages[page].len() - faces.len())
            }));
        }
        let pages = pages.iter().map(|faces| self.page(map, faces, metrics));
        TileAtlas {
            metrics,
            pages: pages.collect(),
            locations,
        }
    }

    pub(crate) fn art(&mut self, map: Entity, face: &TileFace) -> Option<RgbaImage> {
        let art = face.art()?;
        let image = self.image_files.pixels(&art.image);
        let cause = match image.as_ref().map(|image| art.cut_from(image)) {
            Ok(Some(pixels)) => return Some(pixels),
            Ok(None) => "a tile's pixels are not all inside it".into(),
            Err(error) => error.to_string(),
        };
        let path = &art.image;
        self.faults
            .report(map, "picture", format!("{path}: {cause}"));
        None
    }

    fn page(&mut self, map: Entity, faces: &[&TileFace], metrics: TileMetrics) -> Handle<Image> {
        let TileMetrics { cells, pixels } = metrics;
        let count = faces.len() as u32;
        let columns = count.min(PAGE_COLUMNS);
        let size = uvec2(columns, count.div_ceil(columns)) * pixels;
        let mut page = RgbaImage::new(size.x, size.y);
        for (index, face) in (0..).zip(faces) {
            let tile = self.art(map, face);
            let tile = tile.unwrap_or_else(|| self.typeface.tile_text(face, cells, pixels / cells));
            let tile = imageops::resize(&tile, pixels.x, pixels.y, imageops::Nearest);
            let corner = uvec2(index % columns, index / columns) * pixels;
            imageops::replace(&mut page, &tile, corner.x.into(), corner.y.into());
        }
        self.images.add(texture(page, pixel_art()))
    }
}

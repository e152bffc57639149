//! Makes the sprite for an actor's art or glyph, and caches its texture.

use std::sync::Arc;

use bevy::ecs::system::SystemParam;
use bevy::image::ImageSamplerDescriptor;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use glyphstage_cells::StyledText;
use glyphstage_raster::{Shape, Typeface, silhouette};
use glyphstage_visual::{Anchor, Renderable, ResolvedArt};
use image::RgbaImage;

use super::image_files::ImageFiles;
use crate::texture::{MAX_TEXTURE_SIDE, pixel_art, texture};

/// A sprite, and how to place it relative to its actor.
pub(crate) struct SpriteDesc {
    pub(crate) sprite: Sprite,
    /// The offset from the actor's position to the sprite's top left.
    pub(crate) corner: Vec2,
    /// Whether the sprite shows text. Text is measured in cells, so it does not turn, scale or
    /// zoom.
    pub(crate) is_text: bool,
}

/// Identifies a texture that is generated, not read from a file.
#[derive(Clone, PartialEq, Eq, Hash)]
enum TextureKey {
    Text(StyledText, UVec2),
    Shape(Shape),
}

#[derive(SystemParam)]
pub(crate) struct TextureCache<'w, 's> {
    /// The texture of each picture, or silhouette, by the address of its pixels, which the game's files keep. The
    /// handles are strong, so that a short-lived actor does not upload its image each time that it is spawned.
    from_files: Local<'s, HashMap<(usize, bool), Handle<Image>>>,
    /// The textures of text and shapes. A game can show any number of different texts, so only
    /// sprites hold these, and each is freed with its last sprite.
    generated: Local<'s, HashMap<TextureKey, AssetId<Image>>>,
    images: ResMut<'w, Assets<Image>>,
    image_files: ImageFiles<'w>,
    typeface: Res<'w, Typeface>,
}

impl TextureCache<'_, '_> {
    pub(crate) fn images(&mut self) -> &mut Assets<Image> {
        &mut self.images
    }

    /// Drops every texture if the game's files have been reloaded. Returns whether they have.
    pub(crate) fn invalidate_on_reload(&mut self) -> bool {
        let is_reloaded = self.image_files.is_reloaded();
        if is_reloaded {
            self.from_files.clear();
            self.generated.clear();
        }
        is_reloaded
    }

    /// Drops the textures of text if the font has changed. Returns whether it has.
    pub(crate) fn invalidate_on_font_change(&mut self) -> bool {
        if self.typeface.is_changed() {
            self.generated
                .retain(|key, _| !matches!(key, TextureKey::Text(..)));
        }
        self.typeface.is_changed()
    }

    /// The sprite for art, or `None` if its source cannot be shown. The simulation reports that
    /// fault.
    pub(crate) fn art(&mut self, art: &Renderable, is_silhouette: bool) -> Option<SpriteDesc> {
        let ResolvedArt {
            image,
            area,
            center,
            ..
        } = self.image_files.resolve(art).ok()?;
        let region = image.as_ref().map(|&(_, region)| region);
        let image = if let Some((picture, _)) = image {
            self.picture_texture(picture.pixels(), is_silhouette)
        } else if let Some(shape) = Shape::of(&art.source) {
            self.generated_texture(TextureKey::Shape(shape))
        } else {
            // Bevy's default image is plain white, which is all that a box needs.
            Handle::default()
        };
        let image_mode = region
            .zip(center)
            .map(|(region, center)| sliced(region, center));
        Some(SpriteDesc {
            sprite: Sprite {
                image,
                rect: region.map(|region| region.as_rect()),
                color: art.tint(),
                flip_x: art.flip_x,
                flip_y: art.flip_y,
                custom_size: Some(area.size()),
                image_mode: image_mode.unwrap_or_default(),
                ..default()
            },
            corner: vec2(area.min.x, area.max.y),
            is_text: false,
        })
    }

    pub(crate) fn glyph(
        &mut self,
        text: StyledText,
        anchor: Anchor,
        cell_pixels: UVec2,
    ) -> SpriteDesc {
        let cells = size_in_cells(&text, cell_pixels).as_vec2();
        SpriteDesc {
            sprite: Sprite {
                image: self.generated_texture(TextureKey::Text(text, cell_pixels)),
                custom_size: Some(cells),
                ..default()
            },
            corner: ((cells - 1.0) * anchor.fraction() + 0.5) * vec2(-1.0, 1.0),
            is_text: true,
        }
    }

    fn picture_texture(&mut self, pixels: &Arc<RgbaImage>, is_silhouette: bool) -> Handle<Image> {
        let upload = || {
            let copy = if is_silhouette {
                silhouette
            } else {
                RgbaImage::clone
            };
            self.images.add(texture(copy(pixels), pixel_art()))
        };
        self.from_files
            .entry((Arc::as_ptr(pixels).addr(), is_silhouette))
            .or_insert_with(upload)
            .clone()
    }

    fn generated_texture(&mut self, key: TextureKey) -> Handle<Image> {
        let cached = self.generated.get(&key);
        if let Some(handle) = cached.and_then(|&id| self.images.get_strong_handle(id)) {
            return handle;
        }
        let handle = self.images.add(match &key {
            TextureKey::Shape(shape) => texture(shape.draw(), ImageSamplerDescriptor::linear()),
            TextureKey::Text(text, cell_pixels) => texture(
                draw_text(text, *cell_pixels, &self.typeface),
                ImageSamplerDescriptor::nearest(),
            ),
        });
        // Pruning only when the map is about to grow spreads the cost over many insertions.
        if self.generated.len() == self.generated.capacity() {
            self.generated.retain(|_, id| self.images.contains(*id));
        }
        self.generated.insert(key, handle.id());
        handle
    }
}

/// A nine-slice of a region, whose `center` stretches.
pub(crate) fn sliced(region: URect, center: URect) -> SpriteImageMode {
    SpriteImageMode::Sliced(TextureSlicer {
        border: BorderRect {
            min_inset: (center.min - region.min).as_vec2(),
            max_inset: (region.max - center.max).as_vec2(),
        },
        ..default()
    })
}

/// The text's columns and rows, cut to those that fit in a texture.
fn size_in_cells(text: &StyledText, cell_pixels: UVec2) -> UVec2 {
    text.size()
        .as_uvec2()
        .min(MAX_TEXTURE_SIDE / cell_pixels)
        .max(UVec2::ONE)
}

fn draw_text(text: &StyledText, cell_pixels: UVec2, typeface: &Typeface) -> RgbaImage {
    let cells = size_in_cells(text, cell_pixels);
    let mut pixels = RgbaImage::new(cells.x * cell_pixels.x, cells.y * cell_pixels.y);
    for (row, graphemes) in (0..cells.y).zip(text.rows()) {
        let mut column = 0;
        for cell in graphemes.iter().take(cells.x as usize) {
            typeface.paint(
                &mut pixels,
                uvec2(column, row) * cell_pixels,
                cell,
                cell_pixels,
            );
            column += cell.width() as u32;
        }
    }
    pixels
}

//! Makes the sprite for an actor's art or glyph.

use bevy::ecs::system::SystemParam;
use bevy::image::ImageSamplerDescriptor;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use glyphstage_cells::StyledText;
use glyphstage_core::GameFiles;
use glyphstage_visual::{Glyph, Pictures, Renderable};
use image::RgbaImage;

use super::shapes::Shape;
use crate::text::Typeface;
use crate::texture::{MAX_TEXTURE_SIDE, pixel_art, texture};

pub(crate) struct Costume {
    pub(crate) sprite: Sprite,
    /// From the actor's position to the sprite's top left.
    pub(crate) corner: Vec2,
    /// Text is measured in cells, so it does not turn, scale or zoom.
    pub(crate) is_text: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum TextureKey {
    File(String),
    Text(String, UVec2),
    Shape(Shape),
}

#[derive(SystemParam)]
pub(crate) struct Wardrobe<'w, 's> {
    /// Only sprites hold textures, so each is freed with its last user.
    known: Local<'s, HashMap<TextureKey, AssetId<Image>>>,
    images: ResMut<'w, Assets<Image>>,
    pictures: ResMut<'w, Pictures>,
    files: Res<'w, GameFiles>,
    typeface: Res<'w, Typeface>,
}

impl Wardrobe<'_, '_> {
    /// Forgets the pictures of files that have been read again, and says whether they have.
    pub(crate) fn follow_files(&mut self) -> bool {
        if self.files.is_changed() {
            self.known.clear();
        }
        self.files.is_changed()
    }

    /// Forgets what was drawn in another font, and says whether there was one.
    pub(crate) fn follow_font(&mut self) -> bool {
        if self.typeface.is_changed() {
            self.known
                .retain(|key, _| !matches!(key, TextureKey::Text(..)));
        }
        self.typeface.is_changed()
    }

    /// There is none for a source that cannot be shown. The simulation reports why.
    pub(crate) fn art(&mut self, art: &Renderable) -> Option<Costume> {
        let region = self.pictures.region(&self.files, &art.source).ok()?;
        let file = art.source.path().map(|path| TextureKey::File(path.into()));
        let image = match file.or(Shape::of(&art.source).map(TextureKey::Shape)) {
            Some(key) => self.texture(key)?,
            None => Handle::default(),
        };
        let area = art.area(region);
        Some(Costume {
            sprite: Sprite {
                image,
                rect: region.map(|region| region.as_rect()),
                color: art.tint(),
                flip_x: art.flip_x,
                flip_y: art.flip_y,
                custom_size: Some(area.size()),
                ..default()
            },
            corner: vec2(area.min.x, area.max.y),
            is_text: false,
        })
    }

    pub(crate) fn glyph(&mut self, glyph: &Glyph, cell_pixels: UVec2) -> Option<Costume> {
        let cells = cells_of(&StyledText::parse(&glyph.text), cell_pixels).as_vec2();
        Some(Costume {
            sprite: Sprite {
                image: self.texture(TextureKey::Text(glyph.text.clone(), cell_pixels))?,
                custom_size: Some(cells),
                ..default()
            },
            corner: ((cells - 1.0) * glyph.anchor.fraction() + 0.5) * vec2(-1.0, 1.0),
            is_text: true,
        })
    }

    fn texture(&mut self, key: TextureKey) -> Option<Handle<Image>> {
        let known = self.known.get(&key);
        if let Some(handle) = known.and_then(|&id| self.images.get_strong_handle(id)) {
            return Some(handle);
        }
        let handle = self.images.add(match &key {
            TextureKey::File(path) => {
                texture(Pictures::decode(&self.files, path).ok()?, pixel_art())
            }
            TextureKey::Shape(shape) => texture(shape.draw(), ImageSamplerDescriptor::linear()),
            TextureKey::Text(markup, cell_pixels) => texture(
                draw_text(&StyledText::parse(markup), *cell_pixels, &self.typeface),
                ImageSamplerDescriptor::nearest(),
            ),
        });
        if self.known.len() == self.known.capacity() {
            self.known.retain(|_, id| self.images.contains(*id));
        }
        self.known.insert(key, handle.id());
        Some(handle)
    }
}

/// As many of the text's columns and rows as fit in a texture.
fn cells_of(text: &StyledText, cell_pixels: UVec2) -> UVec2 {
    text.size()
        .as_uvec2()
        .min(MAX_TEXTURE_SIDE / cell_pixels)
        .max(UVec2::ONE)
}

fn draw_text(text: &StyledText, cell_pixels: UVec2, typeface: &Typeface) -> RgbaImage {
    let cells = cells_of(text, cell_pixels);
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

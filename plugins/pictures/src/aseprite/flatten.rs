//! Draws the layers of a frame into one image.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Read;

use bevy::prelude::*;
use flate2::read::ZlibDecoder;
use glyphstage_core::cells_of;
use image::RgbaImage;

use super::blend::{Mode, scale};
use super::damaged;
use super::file::{Cel, Layer, LayerKind, Sprite};
use crate::PictureError;
use crate::sheet::lacks;

/// The most pixels that are unpacked and drawn for one sheet. A small file can ask for any number.
const MAX_WORK: u64 = 1 << 28;
const MAX_LEVELS: u16 = 64;

pub(super) struct Flattener<'s> {
    sprite: &'s Sprite<'s>,
    size: UVec2,
    /// The layers that show, under the nearest group that is blended as one.
    members: BTreeMap<Option<usize>, Vec<usize>>,
    tilesets: BTreeMap<u32, Vec<u8>>,
    work: u64,
}

impl<'s> Flattener<'s> {
    pub(super) fn new(
        sprite: &'s Sprite,
        size: UVec2,
        picked: &[String],
    ) -> Result<Self, PictureError> {
        let names = || sprite.layers.iter().map(|layer| &*layer.name);
        if let Some(unknown) = picked
            .iter()
            .find(|name| names().all(|known| known != *name))
        {
            return Err(lacks("layer", unknown, names()));
        }
        let mut members = BTreeMap::<_, Vec<_>>::new();
        // For each group round the present layer: whether it shows, and what it is blended into.
        let mut groups: Vec<(bool, Option<usize>)> = Vec::new();
        for (index, layer) in sprite.layers.iter().enumerate() {
            if layer.level >= MAX_LEVELS {
                return Err(damaged(format!(
                    "its groups are limited to {MAX_LEVELS} levels"
                )));
            }
            groups.truncate(layer.level.into());
            let (parent_shows, into) = groups.last().copied().unwrap_or((picked.is_empty(), None));
            let shows = (parent_shows && layer.is_visible) || picked.contains(&layer.name);
            let is_blended = layer.mode != Mode::Normal || layer.opacity < u8::MAX;
            let is_drawn = match layer.kind {
                LayerKind::Group => {
                    groups.push((shows, if is_blended { Some(index) } else { into }));
                    is_blended
                }
                kind => shows && kind != LayerKind::Reference,
            };
            if is_drawn {
                members.entry(into).or_default().push(index);
            }
        }
        Ok(Self {
            sprite,
            size,
            members,
            tilesets: BTreeMap::new(),
            work: 0,
        })
    }

    pub(super) fn frame(&mut self, frame: usize) -> Result<RgbaImage, PictureError> {
        self.group(None, frame)
    }

    fn spend(&mut self, pixels: u64) -> Result<(), PictureError> {
        self.work = self.work.saturating_add(pixels);
        if self.work > MAX_WORK {
            return Err(damaged(format!(
                "its layers are limited to {MAX_WORK} pixels in all"
            )));
        }
        Ok(())
    }

    fn group(&mut self, group: Option<usize>, frame: usize) -> Result<RgbaImage, PictureError> {
        let (sprite, mut members) = (
            self.sprite,
            self.members.get(&group).cloned().unwrap_or_default(),
        );
        self.spend(self.size.as_u64vec2().element_product() + 64 * members.len() as u64)?;
        members.sort_by_cached_key(|&index| {
            let z_index = sprite
                .cels
                .get(&(frame, index))
                .map_or(0, |cel| cel.z_index);
            (index as i64 + i64::from(z_index), z_index)
        });
        let mut canvas = RgbaImage::new(self.size.x, self.size.y);
        for index in members {
            let layer = &sprite.layers[index];
            if layer.kind == LayerKind::Group {
                for (under, over) in canvas
                    .pixels_mut()
                    .zip(self.group(Some(index), frame)?.pixels())
                {
                    under.0 = layer.mode.blend(under.0, over.0, layer.opacity);
                }
            } else if let Some(cel) = sprite.cels.get(&(frame, index)) {
                let drawn = self.cel(&mut canvas, layer, cel, frame);
                drawn.map_err(|error| {
                    damaged(format!(
                        "{error}, at frame {} of the layer `{}`",
                        frame + 1,
                        layer.name
                    ))
                })?;
            }
        }
        Ok(canvas)
    }

    /// Exactly `count` items of `width` bytes.
    fn unpack<'d>(
        &mut self,
        data: &'d [u8],
        is_packed: bool,
        count: u64,
        width: usize,
    ) -> Result<Cow<'d, [u8]>, PictureError> {
        self.spend(count)?;
        let (length, mut bytes) = (count * width as u64, Cow::Borrowed(data));
        if is_packed {
            let mut unpacked = Vec::new();
            let read = ZlibDecoder::new(data)
                .take(length)
                .read_to_end(&mut unpacked);
            read.map_err(|error| damaged(format!("it is damaged: {error}")))?;
            bytes = unpacked.into();
        }
        if (bytes.len() as u64) < length {
            return Err(damaged("it is damaged: there are too few pixels"));
        }
        Ok(bytes)
    }

    fn cel(
        &mut self,
        canvas: &mut RgbaImage,
        layer: &Layer,
        cel: &Cel,
        frame: usize,
    ) -> Result<(), PictureError> {
        let (sprite, count) = (self.sprite, cel.size.as_u64vec2().element_product());
        let (width, palette) = (
            sprite.bytes_per_pixel,
            sprite.palettes.range(..=frame).next_back(),
        );
        let mut paint = |at: UVec2, pixels: &[u8], index: usize| {
            let color = match pixels[index * width..][..width] {
                [red, green, blue, alpha] => [red, green, blue, alpha],
                [grey, alpha] => [grey, grey, grey, alpha],
                [index]
                    if index != sprite.transparent_index || layer.kind == LayerKind::Background =>
                {
                    palette.map_or([0; 4], |(_, colors)| colors[usize::from(index)])
                }
                _ => return,
            };
            let at = cel.corner.saturating_add_unsigned(at).as_uvec2();
            if let Some(under) = canvas.get_pixel_mut_checked(at.x, at.y) {
                under.0 = layer.mode.blend(
                    under.0,
                    color,
                    scale(cel.opacity.into(), layer.opacity) as u8,
                );
            }
        };
        let all = |size| cells_of(URect::from_corners(UVec2::ZERO, size));
        let Some([id_bits, flip_x, flip_y, flip_diagonal]) = cel.masks else {
            let pixels = self.unpack(cel.data, cel.is_packed, count, width)?;
            all(cel.size)
                .enumerate()
                .for_each(|(index, at)| paint(at, &pixels, index));
            return Ok(());
        };

        let found = match layer.kind {
            LayerKind::Tilemap(id) => sprite.tilesets.get_key_value(&id),
            _ => None,
        };
        let (&id, tileset) =
            found.ok_or_else(|| damaged("it is damaged: there are tiles with no tileset"))?;
        let (size, area) = (
            tileset.tile_size,
            tileset.tile_size.as_u64vec2().element_product(),
        );
        if !self.tilesets.contains_key(&id) {
            let packed = tileset
                .packed
                .ok_or_else(|| damaged("a tileset in another file is not supported"))?;
            let pixels = self.unpack(packed, true, area * u64::from(tileset.count), width)?;
            self.tilesets.insert(id, pixels.into_owned());
        }
        self.spend(count.saturating_mul(area))?;
        let (tiles, pixels) = (self.unpack(cel.data, true, count, 4)?, &self.tilesets[&id]);
        for (cell, &bytes) in all(cel.size).zip(tiles.as_chunks().0) {
            let tile = u32::from_le_bytes(bytes);
            for at in all(size).filter(|_| tile & id_bits < tileset.count) {
                let flipped = UVec2::select(
                    BVec2::new(tile & flip_x != 0, tile & flip_y != 0),
                    size - 1 - at,
                    at,
                );
                let from = if tile & flip_diagonal == 0 {
                    flipped
                } else {
                    flipped.yx()
                };
                if from.cmplt(size).all() {
                    paint(
                        cell * size + at,
                        pixels,
                        (u64::from(tile & id_bits) * area) as usize
                            + (from.y * size.x + from.x) as usize,
                    );
                }
            }
        }
        Ok(())
    }
}

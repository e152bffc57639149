//! The chunks of an `.aseprite` file. Pixels stay packed until they are drawn.

use std::collections::BTreeMap;

use bevy::prelude::*;

use super::blend::Mode;
use super::{Timeline, damaged, rect};
use crate::{Direction, PictureError, Slice, SliceKey, Tag};

type Parsed<T> = Result<T, PictureError>;

/// The layers, and what is on them.
#[derive(Default)]
pub(super) struct Sprite<'f> {
    /// 4 for RGBA, 2 for grey with opacity, and 1 for an index in the palette.
    pub(super) bytes_per_pixel: usize,
    pub(super) transparent_index: u8,
    /// Each palette, from the frame at which it begins.
    pub(super) palettes: BTreeMap<usize, [[u8; 4]; 256]>,
    pub(super) layers: Vec<Layer>,
    /// By frame, and then by layer.
    pub(super) cels: BTreeMap<(usize, usize), Cel<'f>>,
    pub(super) tilesets: BTreeMap<u32, Tileset<'f>>,
}

pub(super) struct Layer {
    pub(super) name: String,
    pub(super) kind: LayerKind,
    pub(super) level: u16,
    pub(super) is_visible: bool,
    pub(super) mode: Mode,
    pub(super) opacity: u8,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum LayerKind {
    Image,
    Background,
    /// A picture to trace, which the editor never exports.
    Reference,
    Group,
    Tilemap(u32),
}

#[derive(Clone, Copy)]
pub(super) struct Cel<'f> {
    pub(super) corner: IVec2,
    pub(super) opacity: u8,
    pub(super) z_index: i16,
    /// In pixels, or in tiles.
    pub(super) size: UVec2,
    pub(super) data: &'f [u8],
    pub(super) is_packed: bool,
    /// For tiles: the bits of the ID, and of the flips across, down and diagonally.
    pub(super) masks: Option<[u32; 4]>,
}

pub(super) struct Tileset<'f> {
    pub(super) tile_size: UVec2,
    pub(super) count: u32,
    /// There are none if it is in another file.
    pub(super) packed: Option<&'f [u8]>,
}

/// Bytes that are left to read, and where in the file they begin.
struct Cursor<'f> {
    bytes: &'f [u8],
    offset: usize,
}

impl Cursor<'_> {
    fn fail<T>(&self, cause: &str) -> Parsed<T> {
        Err(damaged(format!(
            "it is damaged at byte {}: {cause}",
            self.offset
        )))
    }

    fn part(&mut self, length: usize) -> Parsed<Self> {
        let Some((bytes, rest)) = self.bytes.split_at_checked(length) else {
            return self.fail("it ends too soon");
        };
        let part = Self {
            bytes,
            offset: self.offset,
        };
        (self.bytes, self.offset) = (rest, self.offset + length);
        Ok(part)
    }

    /// A part that begins with its own length.
    fn sized_part(&mut self) -> Parsed<Self> {
        let length = self.dword()?.saturating_sub(4);
        self.part(length as usize)
    }

    fn array<const N: usize>(&mut self) -> Parsed<[u8; N]> {
        let bytes = self.part(N)?.bytes;
        Ok(std::array::from_fn(|index| bytes[index]))
    }

    fn byte(&mut self) -> Parsed<u8> {
        self.array().map(u8::from_le_bytes)
    }

    fn word(&mut self) -> Parsed<u16> {
        self.array().map(u16::from_le_bytes)
    }

    fn dword(&mut self) -> Parsed<u32> {
        self.array().map(u32::from_le_bytes)
    }

    fn size(&mut self) -> Parsed<UVec2> {
        Ok(uvec2(self.word()?.into(), self.word()?.into()))
    }

    fn pair(&mut self) -> Parsed<UVec2> {
        Ok(uvec2(self.dword()?, self.dword()?))
    }

    fn text(&mut self) -> Parsed<String> {
        let length = self.word()?.into();
        Ok(String::from_utf8_lossy(self.part(length)?.bytes).into_owned())
    }
}

pub(super) fn parse(bytes: &[u8]) -> Parsed<(Timeline, Sprite<'_>)> {
    if bytes.get(4..6) != Some(&[0xE0, 0xA5]) {
        return Err(damaged("it is not an Aseprite file"));
    }
    let mut file = Cursor { bytes, offset: 0 };
    let mut header = file.part(128)?;
    header.part(6)?;
    let (frames, frame_size) = (header.word()?, header.size()?);
    let bytes_per_pixel = match header.word()? {
        bits @ (8 | 16 | 32) => usize::from(bits / 8),
        _ => return header.fail("a pixel must have 8, 16 or 32 bits"),
    };
    let (flags, usual_duration) = (header.dword()?, header.word()?);
    header.part(8)?;
    let mut sprite = Sprite {
        bytes_per_pixel,
        transparent_index: header.byte()?,
        ..default()
    };
    let mut timeline = Timeline {
        frame_size,
        durations: vec![0; frames.into()],
        ..default()
    };
    timeline.grid()?;

    let mut has_new_palette = false;
    for index in 0..frames.into() {
        let mut frame = file.sized_part()?;
        if frame.word()? != 0xF1FA {
            return frame.fail("a frame should begin here");
        }
        let (few_chunks, duration, _, chunks) =
            (frame.word()?, frame.word()?, frame.word()?, frame.dword()?);
        timeline.durations[index] = if duration == 0 {
            usual_duration
        } else {
            duration
        }
        .into();
        for _ in 0..if chunks == 0 {
            few_chunks.into()
        } else {
            chunks
        } {
            let chunk = &mut frame.sized_part()?;
            match chunk.word()? {
                kind @ (0x0004 | 0x0011) if !has_new_palette => {
                    old_palette(chunk, sprite.palette_from(index), kind == 0x0011)?;
                }
                0x2004 => sprite.layers.push(layer(chunk, flags)?),
                0x2005 => sprite.add_cel(chunk, index)?,
                0x2018 => timeline.tags = tags(chunk)?,
                0x2019 => {
                    has_new_palette = true;
                    palette(chunk, sprite.palette_from(index))?;
                }
                0x2022 => timeline.slices.push(slice(chunk)?),
                0x2023 => _ = sprite.tilesets.insert(chunk.dword()?, tileset(chunk)?),
                _ => {}
            }
        }
    }
    Ok((timeline, sprite))
}

impl<'f> Sprite<'f> {
    /// The palette that begins at a frame, as a copy of the one before.
    fn palette_from(&mut self, frame: usize) -> &mut [[u8; 4]; 256] {
        let last = self.palettes.values().next_back().copied();
        self.palettes
            .entry(frame)
            .or_insert(last.unwrap_or([[0; 4]; 256]))
    }

    fn add_cel(&mut self, chunk: &mut Cursor<'f>, frame: usize) -> Parsed<()> {
        let layer = chunk.word()?.into();
        let corner = ivec2(
            chunk.word()?.cast_signed().into(),
            chunk.word()?.cast_signed().into(),
        );
        let (opacity, kind, z_index) = (chunk.byte()?, chunk.word()?, chunk.word()?.cast_signed());
        chunk.part(5)?;
        let cel = if kind == 1 {
            let Some(&linked) = self.cels.get(&(chunk.word()?.into(), layer)) else {
                return chunk.fail("a cel is linked to one that is not there");
            };
            Cel { z_index, ..linked }
        } else {
            let size = chunk.size()?;
            let masks = match kind {
                0 | 2 => None,
                3 if chunk.word()? == 32 => {
                    let masks = [
                        chunk.dword()?,
                        chunk.dword()?,
                        chunk.dword()?,
                        chunk.dword()?,
                    ];
                    chunk.part(10)?;
                    Some(masks)
                }
                _ => return chunk.fail("this kind of cel is unknown"),
            };
            Cel {
                corner,
                opacity,
                z_index,
                size,
                data: chunk.bytes,
                is_packed: kind != 0,
                masks,
            }
        };
        self.cels.insert((frame, layer), cel);
        Ok(())
    }
}

fn layer(chunk: &mut Cursor, file_flags: u32) -> Parsed<Layer> {
    let (flags, kind, level, _) = (chunk.word()?, chunk.word()?, chunk.word()?, chunk.size()?);
    let (mode, [opacity, ..], name) = (chunk.word()?, chunk.array::<4>()?, chunk.text()?);
    let kind = match kind {
        1 => LayerKind::Group,
        _ if flags & 64 != 0 => LayerKind::Reference,
        0 if flags & 8 != 0 => LayerKind::Background,
        0 => LayerKind::Image,
        2 => LayerKind::Tilemap(chunk.dword()?),
        _ => return chunk.fail("this kind of layer is unknown"),
    };
    // The header says whether layers have an opacity, and whether groups have one and a mode.
    let is_plain_group = kind == LayerKind::Group && file_flags & 2 == 0;
    let Some(mode) = Mode::numbered(if is_plain_group { 0 } else { mode }) else {
        return chunk.fail("this blend mode is unknown");
    };
    let opacity = if is_plain_group || file_flags & 1 == 0 {
        u8::MAX
    } else {
        opacity
    };
    Ok(Layer {
        name,
        kind,
        level,
        is_visible: flags & 1 != 0,
        mode,
        opacity,
    })
}

fn old_palette(chunk: &mut Cursor, colors: &mut [[u8; 4]; 256], has_six_bits: bool) -> Parsed<()> {
    let mut index = 0;
    for _ in 0..chunk.word()? {
        index += usize::from(chunk.byte()?);
        // A count of 0 stands for 256.
        for _ in 0..=chunk.byte()?.wrapping_sub(1) {
            let [red, green, blue] = chunk.array()?.map(|level| {
                if has_six_bits {
                    level << 2 | level >> 4
                } else {
                    level
                }
            });
            if let Some(color) = colors.get_mut(index) {
                *color = [red, green, blue, u8::MAX];
            }
            index += 1;
        }
    }
    Ok(())
}

fn palette(chunk: &mut Cursor, colors: &mut [[u8; 4]; 256]) -> Parsed<()> {
    let (_, first, last, _) = (
        chunk.dword()?,
        chunk.dword()?,
        chunk.dword()?,
        chunk.pair()?,
    );
    for index in first..=last.min(255) {
        let has_name = chunk.word()? & 1 != 0;
        colors[index as usize] = chunk.array()?;
        if has_name {
            chunk.text()?;
        }
    }
    Ok(())
}

fn tags(chunk: &mut Cursor) -> Parsed<Vec<Tag>> {
    let (count, _) = (chunk.word()?, chunk.pair()?);
    let tag = |_| {
        let frames = chunk.word()?.into()..=chunk.word()?.into();
        let direction = match chunk.byte()? {
            0 => Direction::Forward,
            1 => Direction::Reverse,
            2 => Direction::PingPong,
            3 => Direction::PingPongReverse,
            _ => return chunk.fail("this direction of a tag is unknown"),
        };
        let passes = Some(chunk.word()?).filter(|&passes| passes > 0);
        chunk.part(10)?;
        Ok(Tag {
            name: chunk.text()?,
            frames,
            direction,
            passes,
        })
    };
    (0..count).map(tag).collect()
}

fn slice(chunk: &mut Cursor) -> Parsed<Slice> {
    let (count, flags, _, name) = (
        chunk.dword()?,
        chunk.dword()?,
        chunk.dword()?,
        chunk.text()?,
    );
    let key = |_| {
        let (frame, bounds) = (
            chunk.dword()?,
            rect(chunk.pair()?.as_ivec2(), chunk.pair()?),
        );
        let inside = |chunk: &mut Cursor| Ok(bounds.min.saturating_add(chunk.pair()?.as_ivec2()));
        let center = if flags & 1 == 0 {
            None
        } else {
            Some(rect(inside(chunk)?, chunk.pair()?))
        };
        let pivot = (flags & 2 != 0).then(|| inside(chunk)).transpose()?;
        Ok(SliceKey {
            frame,
            bounds,
            center,
            pivot,
        })
    };
    Ok(Slice {
        name,
        keys: (0..count).map(key).collect::<Parsed<_>>()?,
    })
}

fn tileset<'f>(chunk: &mut Cursor<'f>) -> Parsed<Tileset<'f>> {
    let (flags, count, tile_size) = (chunk.dword()?, chunk.dword()?, chunk.size()?);
    chunk.part(16)?;
    chunk.text()?;
    chunk.part(if flags & 1 == 0 { 0 } else { 8 })?;
    let packed = if flags & 2 == 0 {
        None
    } else {
        Some(chunk.dword().map(|_| chunk.bytes)?)
    };
    Ok(Tileset {
        tile_size,
        count,
        packed,
    })
}

//! What the characters of a map stand for.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use bevy::prelude::*;
use glyphstage_cells::{CellColor, StyledText};
use glyphstage_collision::{CollisionResponse, Terrain, TileRule};
use glyphstage_core::TileId;
use glyphstage_tilemap::{TileArt, TileFace, TileLook, TileSheet};
use glyphstage_visual::PictureError;
use serde::Deserialize;

use crate::actors::ActorData;
use crate::checks::ensure;
use crate::document::{Document, Entries, Fields, Piece};
use crate::loader::Loader;

const MAX_LEGEND: usize = 2048;
pub(crate) const MAX_FACES: usize = 256;

/// Reads each entry's value with `read`.
pub(crate) fn read<'a, T>(
    document: &mut Document,
    entries: &Entries<'a>,
    mut read: impl FnMut(&mut Document, char, Piece<'a>) -> T,
) -> BTreeMap<char, T> {
    if let Some(&(excess, _)) = entries.0.get(MAX_LEGEND) {
        let cause = format!("a legend is limited to {MAX_LEGEND} entries");
        document.error(excess, cause);
    }
    let mut legend = BTreeMap::new();
    for &(key, value) in entries.0.iter().take(MAX_LEGEND) {
        if let Some(symbol) = document.parse(key)
            && legend
                .insert(symbol, read(document, symbol, value))
                .is_some()
        {
            document.error(key, format!("{symbol:?} is in the legend twice"));
        }
    }
    legend
}

#[derive(Default, Deserialize)]
#[serde(rename = "Tile", default, deny_unknown_fields)]
struct AuthoredColor {
    color: Option<String>,
}

pub(crate) fn color(document: &mut Document, piece: Piece) -> Option<[u8; 3]> {
    let name = document.parse::<AuthoredColor>(piece)?.color?;
    let color = CellColor::parse(&name).and_then(CellColor::rgb);
    if color.is_none() {
        document.error(piece, "expected a colour such as \"red\" or \"#ff8800\"");
    }
    color
}

/// A map's sheet.
pub(crate) enum MapSheet {
    None,
    /// It has been reported, so its frames are not.
    Faulty,
    /// With the columns and rows that its image has.
    Usable(TileSheet, UVec2),
}

#[derive(Default, Deserialize)]
#[serde(
    rename = "Tile",
    default,
    deny_unknown_fields,
    bound(deserialize = "'de: 'a")
)]
#[expect(
    clippy::struct_excessive_bools,
    reason = "they are the fields of the file"
)]
struct AuthoredTile<'a> {
    glyph: Option<String>,
    glyphs: Vec<String>,
    frame: Option<u32>,
    frames: Vec<u32>,
    fps: Option<f32>,
    span: Option<UVec2>,
    flip_x: bool,
    flip_y: bool,
    flip_diagonal: bool,
    tall: bool,
    collision: Option<CollisionResponse>,
    layer: Option<u32>,
    mask: Option<u32>,
    tags: Vec<Piece<'a>>,
    prefab: Option<Piece<'a>>,
    on: Option<Piece<'a>>,
}

/// All that a legend says.
#[derive(Default)]
pub(crate) struct TileKinds {
    pub(crate) symbols: BTreeMap<char, Option<TileId>>,
    pub(crate) looks: Vec<TileLook>,
    pub(crate) tags: Vec<Vec<String>>,
    pub(crate) terrain: Terrain,
    pub(crate) prefabs: BTreeMap<char, Arc<ActorData>>,
}

impl Loader<'_> {
    pub(crate) fn tile_kinds(
        &mut self,
        document: &mut Document,
        piece: Piece,
        sheet: &MapSheet,
        tile_size: Vec2,
    ) -> Option<TileKinds> {
        let (entries, mut kinds, mut grounds) =
            (document.parse(piece)?, TileKinds::default(), Vec::new());
        kinds.symbols = read(document, &entries, |document, symbol, piece| {
            let tile: AuthoredTile = document.parse(piece).unwrap_or_default();
            if let Some(prefab) = tile.prefab {
                kinds
                    .prefabs
                    .extend(self.prefab_at(document, prefab).map(|it| (symbol, it)));
                grounds.extend(tile.on.map(|on| (symbol, on)));
                if Fields::of(piece)
                    .is_some_and(|it| it.0.len() > 1 + usize::from(tile.on.is_some()))
                {
                    document.error(
                        piece,
                        "beside a `prefab` there is only `on`, the tile under it",
                    );
                }
                return None;
            }
            if let Some(on) = tile.on {
                document.error(on, "`on` is the tile under a `prefab`, and there is none");
            }
            let id = TileId(kinds.looks.len() as u16);
            kinds.tags.push(self.tags(document, &tile.tags));
            let mut blame = |cause| document.error(piece, cause);
            let look = tile.look(symbol, sheet, tile_size).map_err(&mut blame);
            kinds.looks.push(look.unwrap_or(TileLook::animated([])));
            kinds
                .terrain
                .set_rule(id, tile.rule().map_err(blame).unwrap_or_default());
            Some(id)
        });
        for (symbol, piece) in grounds {
            let is_tile = |on: &char| kinds.symbols.get(on).is_some_and(Option::is_some);
            if let Some(on) = document.field(Some(piece), is_tile, "the legend has no such tile") {
                kinds.symbols.insert(symbol, kinds.symbols[&on]);
            }
        }
        Some(kinds)
    }
}

impl AuthoredTile<'_> {
    fn rule(&self) -> Result<Option<TileRule>, String> {
        ensure(self.layer != Some(0), "a tile's layer must not be 0")?;
        let (layer, mask) = (self.layer.unwrap_or(1), self.mask.unwrap_or(u32::MAX));
        Ok((self.collision).map(|response| TileRule::new(response, layer, mask)))
    }

    fn look(&self, symbol: char, sheet: &MapSheet, tile_size: Vec2) -> Result<TileLook, String> {
        let mut glyphs = one_or_many(self.glyph.as_ref(), &self.glyphs, "glyph")?;
        let frames = one_or_many(self.frame.as_ref(), &self.frames, "frame")?;
        if glyphs.is_empty() {
            glyphs.push(symbol.into());
        }
        for markup in &glyphs {
            StyledText::check(markup).map_err(|error| error.to_string())?;
        }
        let fps = self.fps.unwrap_or(8.0);
        ensure(
            (0.001..=1000.0).contains(&fps),
            "`fps` must be from 0.001 to 1000",
        )?;
        let time = Duration::from_secs_f64(f64::from(fps).recip());

        let face = |index: usize| {
            let text = TileFace::glyph(&glyphs[index % glyphs.len()]);
            let art = match (sheet, index.checked_rem(frames.len())) {
                (_, None) | (MapSheet::Faulty, _) => return Ok((text, time)),
                (MapSheet::None, _) => {
                    Err("a tile with a `frame` needs its map to have a `sheet`")?
                }
                (MapSheet::Usable(sheet, room), Some(index)) => {
                    let art = self.art(frames[index], sheet, *room, tile_size);
                    art.map_err(|cause| format!("{}: {cause}", sheet.image))?
                }
            };
            Ok((text.with_art(art), time))
        };
        let faces: Result<Vec<_>, String> = (0..glyphs.len().max(frames.len())).map(face).collect();
        let look = TileLook::animated(faces?);
        Ok(if self.tall { look.tall() } else { look })
    }

    fn art(
        &self,
        frame: u32,
        sheet: &TileSheet,
        room: UVec2,
        tile_size: Vec2,
    ) -> Result<TileArt, String> {
        let (count, span) = (room.element_product(), self.span.unwrap_or(UVec2::ONE));
        if frame >= count {
            let frame = frame.into();
            return Err(PictureError::NoFrame { frame, count }.to_string());
        }
        let left = room - uvec2(frame % room.x, frame / room.x);
        let fits = span.min_element() > 0 && span.cmple(left).all();
        ensure(fits, "the `span` is empty, or reaches past its edge")?;
        let mut art = sheet.frame(frame);
        (art.flip_x, art.flip_y, art.flip_diagonal) =
            (self.flip_x, self.flip_y, self.flip_diagonal);
        if span == UVec2::ONE {
            return Ok(art);
        }
        ensure(
            sheet.spacing == 0,
            "a `span` needs a sheet with no `spacing`",
        )?;
        art.pixels.max = art.pixels.min + span * sheet.frame_size;
        let size = if self.flip_diagonal { span.yx() } else { span }.as_vec2() * tile_size;
        let center = vec2(tile_size.x, size.y) / 2.0;
        Ok(art.covering(Rect::from_center_size(center, size)))
    }
}

fn one_or_many<T: Clone>(one: Option<&T>, many: &[T], name: &str) -> Result<Vec<T>, String> {
    if one.is_some() && !many.is_empty() {
        return Err(format!("a tile has either `{name}` or `{name}s`, not both"));
    }
    if many.len() > MAX_FACES {
        return Err(format!("a tile is limited to {MAX_FACES} {name}s"));
    }
    Ok(one.into_iter().chain(many).cloned().collect())
}

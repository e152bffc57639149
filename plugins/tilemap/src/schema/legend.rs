//! Reads what the characters of a map stand for.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use bevy::prelude::*;
use glyphstage_cells::{CellColor, StyledText};
use glyphstage_collision::{
    ColliderShape, CollisionResponse, OneWay, PolygonPoints, Terrain, TileRule,
};
use glyphstage_core::TileId;
use glyphstage_pictures::PictureError;
use glyphstage_schema::{ActorDef, ErrorMessage, Reader, SyntaxNode, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::{Light, TileArt, TileCosts, TileFace, TileLook, TileSheet};

const MAX_ENTRIES: usize = 2048;

/// Reads each entry's value with `read`.
fn read_entries<'n, T>(
    reader: &mut Reader,
    legend: Option<&'n SyntaxNode>,
    mut read: impl FnMut(&mut Reader, char, &'n SyntaxNode) -> T,
) -> BTreeMap<char, T> {
    let entries = reader.entries(legend);
    if let Some((excess, _)) = entries.get(MAX_ENTRIES) {
        reader.error(
            excess.span,
            ErrorMessage::new(
                "limit",
                format_args!("a legend is limited to {MAX_ENTRIES} entries"),
            ),
        );
    }
    let mut all = BTreeMap::new();
    for (key, value) in entries.iter().take(MAX_ENTRIES) {
        if let Some(symbol) = reader.value(key) {
            all.insert(symbol, read(reader, symbol, value));
        }
    }
    all
}

pub(super) fn read_colors(
    reader: &mut Reader,
    legend: Option<&SyntaxNode>,
) -> BTreeMap<char, Option<[u8; 3]>> {
    read_entries(reader, legend, |reader, _, node| {
        reader.record(node, "Tile", &["color"])?;
        let name: String = reader.optional(node.get("color"))?;
        let color = CellColor::parse(&name).and_then(CellColor::rgb);
        reader.accept(
            node.span,
            color.ok_or("expected a colour such as \"red\" or \"#ff8800\""),
        )
    })
}

/// A map's sheet.
pub(super) enum MapSheet {
    None,
    /// The sheet's error has been reported, so those of its frames are not.
    Faulty,
    /// With the columns and rows that its image has.
    Usable(TileSheet, UVec2),
}

#[derive(Clone, Default, Deserialize)]
#[serde(rename = "Tile", default)]
#[expect(
    clippy::struct_excessive_bools,
    reason = "they are the fields of the file"
)]
pub(super) struct RawTile {
    pub(super) glyph: Option<String>,
    pub(super) glyphs: Vec<String>,
    pub(super) frame: Option<u32>,
    pub(super) frames: Vec<u32>,
    fps: Option<f32>,
    span: Option<UVec2>,
    flip_x: bool,
    flip_y: bool,
    flip_diagonal: bool,
    tall: bool,
    light: Option<Light>,
    collision: Option<CollisionResponse>,
    layer: Option<u32>,
    mask: Option<u32>,
    shape: Option<ColliderShape>,
    offset: Option<Vec2>,
    one_way: Option<OneWay>,
    cost: Option<u8>,
    // These are read from the tree, where they have their places.
    #[serde(rename = "blob")]
    _blob: IgnoredAny,
    #[serde(rename = "dual")]
    _dual: IgnoredAny,
    #[serde(rename = "lines")]
    _lines: IgnoredAny,
    #[serde(rename = "joins")]
    _joins: IgnoredAny,
    #[serde(rename = "against")]
    _against: IgnoredAny,
    #[serde(rename = "tags")]
    _tags: IgnoredAny,
    #[serde(rename = "prefab")]
    _prefab: IgnoredAny,
    #[serde(rename = "on")]
    _on: IgnoredAny,
}

/// All that a legend says.
#[derive(Default)]
pub(super) struct TileKinds {
    pub(super) symbols: BTreeMap<char, Option<TileId>>,
    pub(super) looks: Vec<TileLook>,
    pub(super) tags: Vec<Vec<String>>,
    pub(super) terrain: Terrain,
    pub(super) costs: Option<TileCosts>,
    pub(super) prefabs: BTreeMap<char, Arc<ActorDef>>,
    /// Each kind's character and entry, by its ID.
    pub(super) entries: Vec<(char, RawTile, SyntaxNode)>,
}

pub(super) fn read_tiles(
    reader: &mut Reader,
    legend: Option<&SyntaxNode>,
    sheet: &MapSheet,
    tile_size: Vec2,
) -> TileKinds {
    let mut kinds = TileKinds::default();
    // Each prefab's character, with the `on` that names the tile under it.
    let mut grounds = Vec::new();
    kinds.symbols = read_entries(reader, legend, |reader, symbol, node| {
        let tile: RawTile = reader.value(node).unwrap_or_default();
        let on = node.get("on");
        if let Some(prefab) = node.get("prefab") {
            kinds
                .prefabs
                .extend(reader.prefab(prefab).map(|prefab| (symbol, prefab)));
            grounds.extend(on.map(|on| (symbol, on)));
            if node.children().count() > 1 + usize::from(on.is_some()) {
                reader.error(
                    node.span,
                    "beside a `prefab` there is only `on`, the tile under it",
                );
            }
            return None;
        }
        if let Some(on) = on {
            reader.error(
                on.span,
                "`on` is the tile under a `prefab`, and there is none",
            );
        }
        let id = TileId(kinds.looks.len() as u16);
        kinds.tags.push(reader.tags(node.get("tags")));
        let look = reader.accept(node.span, tile.look(symbol, sheet, tile_size));
        kinds.looks.push(look.unwrap_or(TileLook::animated([])));
        kinds
            .terrain
            .set_rule(id, reader.accept(node.span, tile.rule(tile_size)).flatten());
        if let Some(cost) = tile.cost {
            reader.accept(
                node.span,
                ensure(cost > 0, "a tile's cost must be from 1 to 255"),
            );
            kinds.costs.get_or_insert_default().set(id, cost);
        }
        kinds.entries.push((symbol, tile, node.clone()));
        Some(id)
    });
    for (symbol, node) in grounds {
        let is_tile = |on: &char| kinds.symbols.get(on).is_some_and(Option::is_some);
        if let Some(on) = reader.checked(Some(node), is_tile, "the legend has no such tile") {
            kinds.symbols.insert(symbol, kinds.symbols[&on]);
        }
    }
    kinds
}

impl RawTile {
    fn rule(&self, tile_size: Vec2) -> Result<Option<TileRule>, String> {
        ensure(self.layer != Some(0), "a tile's layer must not be 0")?;
        let (layer, mask) = (self.layer.unwrap_or(1), self.mask.unwrap_or(u32::MAX));
        ensure(
            self.one_way.is_none() || self.collision == Some(CollisionResponse::Solid),
            "`one_way` is for walls, and needs `collision: Solid`",
        )?;
        ensure(
            self.offset.is_none() || self.shape.is_some(),
            "`offset` moves a `shape`, and there is none",
        )?;
        let Some(response) = self.collision else {
            return ensure(self.shape.is_none(), "a `shape` needs `collision`").map(|()| None);
        };
        let mut rule = TileRule::new(response, layer, mask);
        rule.shape = self
            .shape
            .map(|shape| self.flipped_shape(shape))
            .transpose()?;
        rule.offset = self.flipped(self.offset.unwrap_or_default());
        rule.one_way = self.one_way;
        rule.check(tile_size).map_err(|error| error.to_string())?;
        Ok(Some(rule))
    }

    /// A point of the art, from its centre, once the art is flipped.
    fn flipped(&self, point: Vec2) -> Vec2 {
        let turned = if self.flip_diagonal {
            -point.yx()
        } else {
            point
        };
        Vec2::select(BVec2::new(self.flip_x, self.flip_y), 0.0 - turned, turned)
    }

    fn flipped_shape(&self, shape: ColliderShape) -> Result<ColliderShape, String> {
        Ok(match shape {
            ColliderShape::Polygon { points }
                if self.flip_x || self.flip_y || self.flip_diagonal =>
            {
                let flipped = PolygonPoints::new(points.iter().map(|&point| self.flipped(point)));
                ColliderShape::Polygon {
                    points: flipped.map_err(|error| error.to_string())?,
                }
            }
            ColliderShape::Box { width, height } if self.flip_diagonal => ColliderShape::Box {
                width: height,
                height: width,
            },
            ColliderShape::Capsule { .. } if self.flip_diagonal => {
                Err("a tile with a capsule cannot have `flip_diagonal`")?
            }
            unchanged => unchanged,
        })
    }

    pub(super) fn look(
        &self,
        symbol: char,
        sheet: &MapSheet,
        tile_size: Vec2,
    ) -> Result<TileLook, String> {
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
        let mut look = TileLook::animated(faces?);
        if let Some(light) = self.light {
            light.check()?;
            look = look.with_light(light);
        }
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
            let frame = frame.to_string();
            return Err(PictureError::NoFrame { frame, count }.to_string());
        }
        let left = room - uvec2(frame % room.x, frame / room.x);
        let fits = span.min_element() > 0 && span.cmple(left).all();
        ensure(fits, "the `span` is empty, or reaches past its edge")?;
        let mut art = sheet.frame(frame);
        art.flip_x = self.flip_x;
        art.flip_y = self.flip_y;
        art.flip_diagonal = self.flip_diagonal;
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
    if many.len() > TileLook::MAX_FACES {
        return Err(format!(
            "a tile is limited to {} {name}s",
            TileLook::MAX_FACES
        ));
    }
    Ok(one.into_iter().chain(many).cloned().collect())
}

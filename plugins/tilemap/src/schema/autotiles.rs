//! Reads the fields of a legend that pick looks by neighbours.

use std::collections::BTreeMap;

use bevy::prelude::*;
use glyphstage_cells::StyledText;
use glyphstage_core::{Orientation, Stage, TileId};
use glyphstage_schema::{Reader, SyntaxNode, SyntaxValue};
use serde::Deserialize;

use super::legend::{MapSheet, RawTile, TileKinds};
use crate::{Autotile, Blob, TileLook, Tileset};

const MAX_VARIANTS: usize = 64;

/// What an entry needs to know of its map.
pub(super) struct Map<'a> {
    pub(super) sheet: &'a MapSheet,
    pub(super) tile_size: Vec2,
    pub(super) orientation: Orientation,
    pub(super) seed: u64,
}

#[derive(Clone, Copy, Deserialize)]
enum Lines {
    Single,
    Rounded,
    Double,
    Heavy,
}

impl Lines {
    /// The character for the sides that are joined: up, right, down and left.
    fn character(self, sides: [bool; 4]) -> char {
        let all = match self {
            Self::Single => " │─└││┌├─┘─┴┐┤┬┼",
            Self::Rounded => " │─╰││╭├─╯─┴╮┤┬┼",
            Self::Double => " ║═╚║║╔╠═╝═╩╗╣╦╬",
            Self::Heavy => " ┃━┗┃┃┏┣━┛━┻┓┫┳╋",
        };
        let index = sides
            .iter()
            .rfold(0, |index, &side| index << 1 | usize::from(side));
        all.chars().nth(index).unwrap_or(' ')
    }

    /// The text of a tile that is `cells` large. Its lines meet in its first cell.
    fn text(self, blob: Blob, cells: UVec2) -> String {
        let sides @ [_, right, down, _] = blob.outline();
        let row =
            |first, rest: char| format!("{first}{}", rest.to_string().repeat(cells.x as usize - 1));
        let top = row(
            self.character(sides),
            self.character([false, right, false, right]),
        );
        let below = row(self.character([down, false, down, false]), ' ');
        top + &format!("\n{below}").repeat(cells.y as usize - 1)
    }
}

/// The tileset of a legend's looks, with its autotiles.
pub(super) fn read(reader: &mut Reader, kinds: &mut TileKinds, map: &Map) -> Tileset {
    let mut tileset = Tileset::new(std::mem::take(&mut kinds.looks));
    for (id, (symbol, tile, node)) in (0..=u16::MAX).map(TileId).zip(&kinds.entries) {
        let entry = Entry {
            symbol: *symbol,
            tile,
            node,
            map,
        };
        let [joins, against] =
            ["joins", "against"].map(|name| tiles_named(reader, node.get(name), &kinds.symbols));
        let has = |name| node.get(name).is_some();
        if against.is_some() && !has("dual")
            || joins.is_some() && !["blob", "dual", "lines"].into_iter().any(has)
        {
            reader.error(
                node.span,
                "`joins` needs a `blob`, a `dual` or `lines`, and `against` needs a `dual`",
            );
        }
        let dual = entry
            .dual(reader)
            .map(|dual| against.into_iter().fold(dual, Autotile::against));
        for autotile in entry.blob(reader).into_iter().chain(dual) {
            let autotile = autotile
                .joining(joins.iter().flatten().copied())
                .with_seed(map.seed);
            reader.accept(node.span, tileset.add_autotile(id, autotile));
        }
    }
    tileset
}

fn tiles_named(
    reader: &mut Reader,
    node: Option<&SyntaxNode>,
    symbols: &BTreeMap<char, Option<TileId>>,
) -> Option<Vec<TileId>> {
    let text: String = reader.optional(node)?;
    let tile = |symbol| {
        symbols
            .get(&symbol)
            .copied()
            .flatten()
            .ok_or_else(|| format!("the legend has no tile {symbol:?}"))
    };
    reader.accept(node?.span, text.chars().map(tile).collect::<Result<_, _>>())
}

/// The variants of each of `count` cases. One number stands for that many frames in a row.
fn read_cases(reader: &mut Reader, node: &SyntaxNode, count: u32) -> Option<Vec<Vec<u32>>> {
    let SyntaxValue::List(items) = &node.value else {
        let first: u32 = reader.value(node)?;
        return Some(
            (0..count)
                .map(|case| vec![first.saturating_add(case)])
                .collect(),
        );
    };
    if items.len() != count as usize {
        reader.error(
            node.span,
            format!(
                "this needs {count} cases, and has {}; write `[]` for one with no frame",
                items.len()
            ),
        );
        return None;
    }
    let case = |item: &SyntaxNode| {
        let is_few = item.one_or_many().len() <= MAX_VARIANTS;
        reader.accept(
            item.span,
            is_few
                .then_some(())
                .ok_or(format!("a case is limited to {MAX_VARIANTS} variants")),
        )?;
        item.one_or_many()
            .iter()
            .map(|frame| reader.value(frame))
            .collect()
    };
    items.iter().map(case).collect()
}

struct Entry<'a> {
    symbol: char,
    tile: &'a RawTile,
    node: &'a SyntaxNode,
    map: &'a Map<'a>,
}

impl Entry<'_> {
    /// A look like `base` for each frame, or `base` itself if there is none.
    fn looks(&self, base: &RawTile, frames: &[u32]) -> Result<Vec<TileLook>, String> {
        let look = |tile: &RawTile| tile.look(self.symbol, self.map.sheet, self.map.tile_size);
        if frames.is_empty() {
            return Ok(vec![look(base)?]);
        }
        let with_frame = |&frame: &u32| {
            let mut tile = base.clone();
            (tile.frame, tile.frames) = (Some(frame), Vec::new());
            look(&tile)
        };
        frames.iter().map(with_frame).collect()
    }

    fn blob(&self, reader: &mut Reader) -> Option<Autotile> {
        let (blob, lines) = (self.node.get("blob"), self.node.get("lines"));
        let place = blob.or(lines)?.span;
        if self.map.orientation.is_hexagonal()
            || (lines.is_some() && !self.map.orientation.is_orthogonal())
        {
            reader.error(
                place,
                "a `blob` needs cells with four sides, and `lines` need rectangles",
            );
            return None;
        }
        let cases = match blob {
            Some(node) => read_cases(reader, node, 47)?,
            None => vec![Vec::new(); 47],
        };
        let lines: Option<Lines> = reader.optional(lines);
        let cell = reader.game.cell_size.unwrap_or(Stage::cell_size_for(
            self.map.tile_size,
            self.map.orientation,
        ));
        let cells = (self.map.tile_size.as_uvec2() / cell).clamp(UVec2::ONE, UVec2::splat(64));
        let case = |(blob, frames): (Blob, &Vec<u32>)| {
            let mut base = self.tile.clone();
            // A tile that joins nothing keeps its own glyph.
            if let Some(lines) = lines.filter(|_| blob.bits() != 0) {
                let own = base.glyph.as_ref().or(base.glyphs.first());
                base.glyph = Some(format!(
                    "{}{}",
                    own.map_or("", |own| opening_tags(own)),
                    lines.text(blob, cells)
                ));
                base.glyphs.clear();
            }
            self.looks(&base, frames)
        };
        let looks: Result<Vec<_>, _> = Blob::all().zip(&cases).map(case).collect();
        let mut looks = reader.accept(place, looks)?.into_iter();
        Some(Autotile::blob(|_| looks.next().unwrap_or_default()))
    }

    fn dual(&self, reader: &mut Reader) -> Option<Autotile> {
        let node = self.node.get("dual")?;
        if !self.map.orientation.is_orthogonal() {
            reader.error(node.span, "a `dual` grid needs cells that are rectangles");
            return None;
        }
        let mut base = RawTile::default();
        base.glyph = Some(String::new());
        let case = |frames: &Vec<u32>| {
            if frames.is_empty() {
                Ok(Vec::new())
            } else {
                self.looks(&base, frames)
            }
        };
        let looks: Result<Vec<_>, _> = read_cases(reader, node, 15)?.iter().map(case).collect();
        let mut looks = reader.accept(node.span, looks)?.into_iter();
        Some(Autotile::dual(|_| looks.next().unwrap_or_default()))
    }
}

/// The tags that markup begins with.
fn opening_tags(markup: &str) -> &str {
    let ends = markup.match_indices('>').map(|(at, _)| &markup[..=at]);
    ends.take_while(|start| StyledText::parse(start).size().x == 0)
        .last()
        .unwrap_or("")
}

//! Turns a layer of tiles or of IntGrid values into a map.
//!
//! A map has one tile in a cell. Where the editor has several, or one that is off the grid, they are
//! drawn into one picture, which all the cells that look the same share.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use glyphstage_collision::{Terrain, TileRule};
use glyphstage_core::{MAX_GRID_CELLS, TileGrid, TileId, Value, cells_of};
use glyphstage_pictures::Picture;
use glyphstage_schema::MapDef;
use glyphstage_tilemap::{Legend, TileArt, TileFace, Tileset as Looks};
use image::{RgbaImage, imageops};

use super::level::{Builder, Failure};
use super::model::{Layer, LayerDefinition, Tileset};
use crate::common::{Y_UP, add_tag};

/// The most parts of tiles on one layer.
const MAX_PIECES: usize = 1 << 24;
const MAX_GRID_SIZE: u16 = 1024;

/// A tile as one cell has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Piece {
    id: u32,
    source: [u16; 2],
    /// Of the tile's top left from the cell's.
    offset: IVec2,
    flips: u8,
    opacity: u8,
}

/// A tileset, and the path of its image.
type Sheet<'s> = (&'s Tileset, &'s str);

impl Piece {
    fn art(&self, (tileset, path): Sheet) -> TileArt {
        let corner = UVec2::from(self.source.map(u32::from));
        let mut art = TileArt::new(
            path,
            URect::from_corners(corner, corner + u32::from(tileset.tile_grid_size)),
        );
        (art.flip_x, art.flip_y, art.tint[3]) =
            (self.flips & 1 != 0, self.flips & 2 != 0, self.opacity);
        art
    }
}

/// What lies on each cell, from the bottom up: the index of the cell, and the piece.
fn pieces(layer: &Layer, side: u16) -> Result<Vec<(u32, Piece)>, String> {
    let (grid, last_cell) = (
        i32::from(layer.grid_size.get()),
        uvec2(layer.columns, layer.rows).as_ivec2() - 1,
    );
    let mut pieces = Vec::with_capacity(layer.auto_layer_tiles.len() + layer.grid_tiles.len());
    for tile in layer.auto_layer_tiles.iter().chain(&layer.grid_tiles) {
        let corner = IVec2::from(tile.px);
        let [first, last] = [
            corner,
            corner.saturating_add(IVec2::splat(i32::from(side) - 1)),
        ]
        .map(|at| at.div_euclid(IVec2::splat(grid)));
        let cells = URect {
            min: first.max(IVec2::ZERO).as_uvec2(),
            max: (last.min(last_cell) + 1).max(IVec2::ZERO).as_uvec2(),
        };
        pieces.extend(cells_of(cells).map(|cell| {
            let piece = Piece {
                id: tile.id,
                source: tile.src,
                offset: corner.wrapping_sub(cell.as_ivec2().wrapping_mul(IVec2::splat(grid))),
                flips: tile.flips,
                opacity: (tile.opacity * 255.0).round() as u8,
            };
            (cell.y * layer.columns + cell.x, piece)
        }));
        if pieces.len() > MAX_PIECES {
            return Err(format!("a layer is limited to {MAX_PIECES} tiles"));
        }
    }
    pieces.sort_by_key(|&(cell, _)| cell);
    Ok(pieces)
}

fn check_size(layer: &Layer) -> Result<(), String> {
    let size = uvec2(layer.columns, layer.rows);
    let count = size.as_u64vec2().element_product();
    if count > MAX_GRID_CELLS
        || size.max_element() > TileGrid::MAX_SIDE
        || layer.grid_size.get() > MAX_GRID_SIZE
    {
        return Err(format!(
            "a layer is limited to {MAX_GRID_CELLS} cells, of up to {MAX_GRID_SIZE} pixels"
        ));
    }
    match layer.int_grid_csv.len() as u64 {
        found if found == 0 || found == count => Ok(()),
        found => Err(format!("{count} values are needed, but there are {found}")),
    }
}

/// A cell's IntGrid value, and its pieces.
type Kind<'p> = (u32, &'p [Piece]);

/// The map, in which cells that are alike have one ID, and what each ID stands for.
fn sort_cells<'p>(
    layer: &Layer,
    cells: &[u32],
    pieces: &'p [Piece],
) -> Result<(TileGrid, Vec<Kind<'p>>), String> {
    let (size, tile_size) = (
        uvec2(layer.columns, layer.rows),
        Vec2::splat(layer.grid_size.get().into()),
    );
    if layer.int_grid_csv.is_empty() && cells.is_empty() {
        return Ok((TileGrid::empty(size, tile_size), Vec::new()));
    }
    let (mut kinds, mut ids, mut next) = (Vec::new(), HashMap::<Kind, TileId>::new(), 0);
    let mut dense = vec![None; size.element_product() as usize];
    for (index, tile) in (0..).zip(&mut dense) {
        let stack = &pieces[next..next
            + cells[next..]
                .iter()
                .take_while(|&&cell| cell == index)
                .count()];
        next += stack.len();
        let kind = (
            layer.int_grid_csv.get(index as usize).copied().unwrap_or(0),
            stack,
        );
        if kind != (0, &[][..]) {
            let fresh = u16::try_from(kinds.len())
                .map_err(|_| "a layer is limited to 65535 kinds of cell")?;
            *tile = Some(*ids.entry(kind).or_insert_with(|| {
                kinds.push(kind);
                TileId(fresh)
            }));
        }
    }
    Ok((
        TileGrid::generate(size, tile_size, |cell| {
            dense[(cell.y * size.x + cell.x) as usize]
        }),
        kinds,
    ))
}

impl Builder<'_, '_> {
    pub(super) fn grid_layer(
        &mut self,
        layer: &Layer,
        definition: &LayerDefinition,
    ) -> Result<MapDef, Failure> {
        let place = self.place_of(&layer.identifier);
        check_size(layer).map_err(|cause| (place, cause))?;
        let has_tiles = !(layer.auto_layer_tiles.is_empty() && layer.grid_tiles.is_empty());
        let found = layer
            .tileset
            .filter(|_| has_tiles)
            .map(|uid| self.tileset(uid, place))
            .transpose()?
            .flatten();
        let sheet = found
            .as_ref()
            .map(|(tileset, path, _)| (*tileset, path.as_str()));
        let placed = found
            .as_ref()
            .map_or(Ok(Vec::new()), |(tileset, ..)| {
                pieces(layer, tileset.tile_grid_size)
            })
            .map_err(|cause| (place, cause))?;
        let (cells, pieces): (Vec<_>, Vec<_>) = placed.into_iter().unzip();

        let (tiles, kinds) = sort_cells(layer, &cells, &pieces).map_err(|cause| (place, cause))?;

        let (mut faces, mut terrain, mut tags, mut properties) =
            (Vec::new(), Terrain::default(), Vec::new(), Vec::new());
        for (id, (value, stack)) in (0..=u16::MAX).map(TileId).zip(kinds) {
            let defined = definition
                .int_grid_values
                .iter()
                .find(|it| it.value == value && value > 0);
            let mut names: Vec<_> = defined
                .into_iter()
                .flat_map(|it| definition.names_of(it))
                .collect();
            let mut record =
                Vec::from_iter((value > 0).then(|| ("value", Value::Whole(value.into()))));
            if let Some((tileset, _)) = sheet {
                let is_here = |id: &u32| stack.iter().any(|piece| piece.id == *id);
                names.extend(
                    tileset
                        .enum_tags
                        .iter()
                        .filter(|tag| stack.iter().any(|piece| tag.tile_ids.contains(&piece.id)))
                        .map(|tag| &*tag.enum_value_id),
                );
                record.extend(
                    tileset
                        .custom_data
                        .iter()
                        .rfind(|it| is_here(&it.tile_id))
                        .map(|it| ("data", it.data.as_str().into())),
                );
            }
            let is_ladder = names
                .iter()
                .any(|name| ["ladder", "ladders"].contains(&&*name.to_lowercase()));
            let is_on_walls =
                self.solid.has(&layer.identifier.text) && (value > 0 || layer.kind != "IntGrid");
            if names.iter().any(|name| self.solid.has(name)) || (is_on_walls && !is_ladder) {
                terrain.set_rule(id, Some(TileRule::SOLID));
            } else if is_ladder {
                terrain.set_rule(id, Some(TileRule::TRIGGER));
                names.push("ladder");
            }
            let mut own_tags = Vec::new();
            for name in names {
                add_tag(self.scene.reader, &mut own_tags, name, place);
            }
            // The editor shows a value's colour where its layer has no rules to draw tiles by.
            let color = defined
                .filter(|_| layer.tileset.is_none())
                .and_then(|it| Srgba::hex(&it.color).ok());
            faces.push(
                self.face(layer, stack, sheet, color)
                    .map_err(|cause| (place, cause))?,
            );
            tags.push(own_tags);
            properties.push(Value::record(record));
        }
        let corner = ivec2(layer.offset_x, layer.offset_y).as_vec2() * Y_UP + 0.0;
        let legend = Legend::new(tiles, terrain, default(), tags).with_properties(properties);
        Ok(legend.into_map(
            Looks::new(faces),
            corner.extend(self.scene.cover()),
            layer.visible,
        ))
    }

    fn face(
        &mut self,
        layer: &Layer,
        stack: &[Piece],
        sheet: Option<Sheet>,
        color: Option<Srgba>,
    ) -> Result<TileFace, String> {
        let (baker, side) = (&mut self.scene.baker, u32::from(layer.grid_size.get()));
        let provided = |name: String, draw: &dyn Fn() -> RgbaImage| {
            let picture =
                Picture::provide(&baker.files, &name, draw).map_err(|error| error.to_string())?;
            Ok::<_, String>(TileArt::new(
                name,
                URect::from_corners(UVec2::ZERO, picture.size()),
            ))
        };
        let image = sheet
            .and_then(|(_, path)| Picture::read(&baker.files, path).ok())
            .map_or(UVec2::ZERO, |picture| picture.size());
        if let Some((piece, (_, path))) = stack
            .iter()
            .find(|piece| !UVec2::from(piece.source.map(u32::from)).cmplt(image).all())
            .zip(sheet)
        {
            return Err(format!("tile {} is not inside `{path}`", piece.id));
        }
        let mut art = match (stack, sheet, color) {
            ([only], Some(sheet), _)
                if only.offset == IVec2::ZERO
                    && u32::from(sheet.0.tile_grid_size) == side
                    && only.art(sheet).fits(image) =>
            {
                only.art(sheet)
            }
            ([_, ..], Some(sheet @ (tileset, path)), _) => provided(
                format!(
                    "{path}#{:x}",
                    hash_of(&(side, tileset.tile_grid_size, stack))
                ),
                &|| {
                    let mut pixels = RgbaImage::new(side, side);
                    for piece in stack {
                        // A tile at the image's edge may be only partly there.
                        let mut art = piece.art(sheet);
                        let lacking = art.pixels.max.saturating_sub(image);
                        art.pixels.max -= lacking;
                        let corner = piece.offset
                            + IVec2::select(
                                BVec2::new(art.flip_x, art.flip_y),
                                lacking.as_ivec2(),
                                IVec2::ZERO,
                            );
                        imageops::overlay(
                            &mut pixels,
                            &baker.pixels(&art),
                            corner.x.into(),
                            corner.y.into(),
                        );
                    }
                    pixels
                },
            )?,
            (.., Some(color)) => provided(color.to_hex(), &|| {
                RgbaImage::from_pixel(1, 1, color.to_u8_array().into())
            })?,
            _ => return Ok(TileFace::glyph("")),
        };
        art.tint[3] = (f32::from(art.tint[3]) * layer.opacity).round() as u8;
        Ok(baker.face(art, Vec2::splat(side as f32)))
    }
}

fn hash_of(value: &impl std::hash::Hash) -> u64 {
    std::hash::BuildHasher::hash_one(&xxhash_rust::xxh3::Xxh3DefaultBuilder, value)
}

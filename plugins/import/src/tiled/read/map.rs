//! Reads a map and its layers.

use std::collections::BTreeSet;

use bevy::prelude::*;
use glyphstage_core::{Orientation, Stagger};
use glyphstage_tilemap::RenderOrder;

use super::{Parser, class_of, pair};
use crate::tiled::data::{self, Gid};
use crate::tiled::element::Element;
use crate::tiled::model::{Content, Layer, Map, Tilesets};
use crate::tiled::schema;

/// In all of a map's layers, and in all of a game's maps.
const MAX_CELLS: u64 = 1 << 25;
const MAX_CELLS_IN_GAME: u64 = 1 << 28;

#[derive(Default)]
struct CellsInGame(u64);

fn orientation(map: &Element) -> Orientation {
    let word = |name| map.get(name).unwrap_or_default().trim();
    let stagger = match (word("staggeraxis"), word("staggerindex")) {
        ("x", "even") => Stagger::EvenColumns,
        ("x", _) => Stagger::OddColumns,
        (_, "even") => Stagger::EvenRows,
        _ => Stagger::OddRows,
    };
    match word("orientation") {
        "isometric" => Orientation::Isometric,
        "oblique" => Orientation::Oblique {
            skew: pair(map, ["skewx", "skewy"], 0).into(),
        },
        "staggered" => Orientation::Staggered(stagger),
        "hexagonal" => Orientation::Hexagonal {
            stagger,
            side: map.number("hexsidelength"),
        },
        _ => Orientation::Orthogonal,
    }
}

/// The layers, the classes and the true properties, any of which can mark walls.
fn names_in(layers: &[&Layer], tilesets: &Tilesets) -> BTreeSet<String> {
    let mut names = BTreeSet::<&str>::new();
    for layer in layers {
        names.extend(
            [&*layer.name, &layer.class]
                .into_iter()
                .chain(layer.properties.flags()),
        );
        for object in layer.objects() {
            names.extend(
                [&*object.class]
                    .into_iter()
                    .chain(object.properties.flags()),
            );
        }
    }
    for tileset in tilesets.values().flatten() {
        names.insert(&tileset.class);
        names.extend(
            tileset
                .tiles
                .values()
                .flat_map(|tile| [&*tile.class].into_iter().chain(tile.properties.flags())),
        );
    }
    names
        .into_iter()
        .filter(|name| !name.is_empty())
        .map(str::to_owned)
        .collect()
}

impl Parser<'_, '_> {
    pub(in crate::tiled) fn map(&mut self, map: &Element) -> Option<Map> {
        let (size, tile_size) = (
            UVec2::from(pair(map, ["width", "height"], 0)),
            Vec2::from(pair(map, ["tilewidth", "tileheight"], 1.0)),
        );
        let orientation = orientation(map);
        if !orientation.fits(tile_size) {
            self.error(
                map.at,
                "its `hexsidelength` or its skew does not fit its tiles",
            );
        }
        let tilesets = self.tilesets(map)?;
        let layers = self.layers(map, map, &tilesets);
        let all: Vec<_> = layers.iter().flat_map(Layer::with_descendants).collect();
        let mut extent = IRect::from_corners(IVec2::ZERO, size.as_ivec2());
        for layer in &all {
            if let Content::Tiles(areas) = &layer.content {
                extent = areas.iter().fold(extent, |all, &(area, _)| all.union(area));
            }
        }
        if !orientation.is_orthogonal() {
            // The same lines must stay the odd ones.
            extent.min &= !1;
        }
        Some(Map {
            place: self.place(map.at),
            orientation,
            render_order: match map.get("renderorder").map(str::trim) {
                Some("right-up") => RenderOrder::RightUp,
                Some("left-down") => RenderOrder::LeftDown,
                Some("left-up") => RenderOrder::LeftUp,
                _ => RenderOrder::RightDown,
            },
            size,
            tile_size,
            extent,
            background: map
                .get("backgroundcolor")
                .and_then(schema::color)
                .filter(|color| color.alpha > 0.0),
            parallax_origin: pair(map, ["parallaxoriginx", "parallaxoriginy"], 0.0).into(),
            properties: self.properties(map),
            names: names_in(&all, &tilesets),
            tilesets,
            layers,
            digest: self.digest,
        })
    }

    fn layers(&mut self, parent: &Element, map: &Element, tilesets: &Tilesets) -> Vec<Layer> {
        parent
            .children
            .iter()
            .filter_map(|child| self.layer(child, map, tilesets))
            .collect()
    }

    fn layer(&mut self, layer: &Element, map: &Element, tilesets: &Tilesets) -> Option<Layer> {
        let (mut offset, position) = (
            Vec2::from(pair(layer, ["offsetx", "offsety"], 0.0)),
            Vec2::from(pair(layer, ["x", "y"], 0.0)),
        );
        let content = match layer.name {
            "group" => Content::Group(self.layers(layer, map, tilesets)),
            "layer" => Content::Tiles(self.areas(
                layer,
                position.as_ivec2(),
                map.number::<u8>("infinite") == 1,
            )),
            "objectgroup" => Content::Objects {
                objects: self.objects(layer, tilesets),
                is_top_down: layer.get("draworder").map(str::trim) != Some("index"),
            },
            "imagelayer" => {
                offset += position;
                Content::Image {
                    image: self.image(layer),
                    repeats: pair(layer, ["repeatx", "repeaty"], 0)
                        .map(|flag: u8| flag == 1)
                        .into(),
                }
            }
            _ => return None,
        };
        let tint = layer
            .get("tintcolor")
            .and_then(schema::color)
            .unwrap_or(Srgba::WHITE);
        Some(Layer {
            place: self.place(layer.at),
            id: layer.number("id"),
            name: layer.get("name").unwrap_or_default().to_owned(),
            class: class_of(layer),
            offset,
            parallax: pair(layer, ["parallaxx", "parallaxy"], 1.0).into(),
            tint: tint.to_vec4() * Vec3::ONE.extend(layer.parsed("opacity").unwrap_or(1.0)),
            is_visible: layer.parsed("visible") != Some(0),
            properties: self.properties(layer),
            content,
        })
    }

    fn areas(
        &mut self,
        layer: &Element,
        shift: IVec2,
        is_infinite: bool,
    ) -> Vec<(IRect, Vec<Gid>)> {
        let Some(data) = layer.child("data") else {
            return Vec::new();
        };
        if !is_infinite {
            return Vec::from_iter(self.area(data, data, layer, shift));
        }
        if data.child("chunk").is_none()
            && !(data.text.trim().is_empty() && data.children.is_empty())
        {
            self.error(data.at, "an infinite map's tiles must be in chunks");
        }
        let chunk = |chunk| {
            self.area(
                data,
                chunk,
                chunk,
                shift + IVec2::from(pair(chunk, ["x", "y"], 0)),
            )
        };
        let mut areas: Vec<_> = data.all("chunk").filter_map(chunk).collect();
        areas.sort_by_key(|(area, _)| (area.min.y, area.min.x));
        areas
    }

    /// The tiles in `holder`, whose size `sized` has.
    fn area(
        &mut self,
        data: &Element,
        holder: &Element,
        sized: &Element,
        corner: IVec2,
    ) -> Option<(IRect, Vec<Gid>)> {
        let size = IVec2::from(pair(sized, ["width", "height"], 0));
        // Memory is taken in chunks, however thin a strip of them is used.
        let (count, was_within) = (
            size.max(IVec2::splat(16)).as_u64vec2().element_product(),
            self.cells <= MAX_CELLS,
        );
        self.cells += count;
        if self.cells > MAX_CELLS {
            if was_within {
                self.error(
                    sized.at,
                    format!("a map's layers are limited to {MAX_CELLS} tiles in all"),
                );
            }
            return None;
        }
        let CellsInGame(total) = self.reader.data();
        *total += count;
        if *total > MAX_CELLS_IN_GAME {
            self.cells = u64::from(u32::MAX);
            self.error(
                sized.at,
                format!("a game's maps are limited to {MAX_CELLS_IN_GAME} tiles in all"),
            );
            return None;
        }
        let gids = data::decode(data, holder, size.element_product() as usize);
        Some((
            IRect::from_corners(corner, corner + size),
            self.reader.accept(self.place(holder.at), gids)?,
        ))
    }
}

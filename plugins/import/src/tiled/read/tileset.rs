//! Reads tilesets.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::prelude::*;

use super::{Parser, class_of, pair};
use crate::tiled::element::Element;
use crate::tiled::files;
use crate::tiled::model::{Tile, Tileset, Tilesets};

fn alignment(name: &str) -> Option<Vec2> {
    let along = |start, end| {
        if name.contains(start) {
            0.0
        } else if name.contains(end) {
            1.0
        } else {
            0.5
        }
    };
    (!name.contains("unspecified")).then(|| vec2(along("left", "right"), along("top", "bottom")))
}

impl Parser<'_, '_> {
    /// Those of a map or a template, unless one has errors.
    pub(super) fn tilesets(&mut self, owner: &Element) -> Option<Tilesets> {
        let (mut all, mut is_whole) = (BTreeMap::new(), true);
        for element in owner.all("tileset") {
            let tileset = match element.attribute("source").map(|source| self.link(source)) {
                None => Some(Ok(Arc::new(self.tileset(element)))),
                Some(Ok(path)) => files::tileset(self.reader, &path, self.classes).map(Ok),
                Some(Err(missing)) => Some(Err(missing)),
            };
            if let Some(Ok(tileset)) = &tileset {
                self.digest = self.digest.rotate_left(1) ^ tileset.digest;
            }
            is_whole &= tileset.is_some();
            all.extend(tileset.map(|tileset| (element.number("firstgid"), tileset)));
        }
        is_whole.then(|| Arc::new(all))
    }

    pub(in crate::tiled) fn tileset(&mut self, element: &Element) -> Tileset {
        let (tile_size, image) = (
            UVec2::from(pair(element, ["tilewidth", "tileheight"], 0)),
            self.image(element),
        );
        if image.is_some() && tile_size.min_element() == 0 {
            self.error(element.at, "a tile's size must not be 0");
        }
        let mut tiles = BTreeMap::new();
        for tile in element.all("tile") {
            self.add_to_tile(tile, tiles.entry(tile.number("id")).or_default());
        }
        let is = |name, word| element.get(name).map(str::trim) == Some(word);
        let grid = element
            .child("grid")
            .filter(|grid| grid.get("orientation") == Some("isometric"));
        Tileset {
            name: element.get("name").unwrap_or_default().to_owned(),
            class: class_of(element),
            tile_size,
            margin: element.number("margin"),
            spacing: element.number("spacing"),
            offset: element
                .child("tileoffset")
                .map_or(Vec2::ZERO, |offset| pair(offset, ["x", "y"], 0.0).into()),
            alignment: element.get("objectalignment").and_then(alignment),
            has_grid_size: is("tilerendersize", "grid"),
            keeps_proportions: is("fillmode", "preserve-aspect-fit"),
            diamond: grid.map(|grid| pair(grid, ["width", "height"], 1.0).into()),
            image,
            properties: self.properties(element),
            tiles,
            digest: self.digest,
        }
    }

    /// Old JSON has a tile in two places.
    fn add_to_tile(&mut self, element: &Element, tile: &mut Tile) {
        tile.class += &class_of(element);
        tile.properties = std::mem::take(&mut tile.properties).under(&self.properties(element));
        tile.image = self.image(element).or(tile.image.take());
        let (corner, size) = (
            UVec2::from(pair(element, ["x", "y"], 0)),
            UVec2::from(pair(element, ["width", "height"], 0)),
        );
        tile.pixels = (size.min_element() > 0).then(|| URect::from_corners(corner, corner + size));
        let frames = element
            .all("animation")
            .flat_map(|animation| animation.all("frame"));
        tile.frames.extend(frames.map(|frame| {
            (
                frame.number::<u32>("tileid"),
                frame.number::<u32>("duration"),
            )
        }));
        for group in element.all("objectgroup") {
            tile.shapes.extend(self.objects(group, &default()));
        }
    }
}

//! What the TMX format may hold, and which parts of it are supported.

use std::ops::RangeInclusive;

use glyphstage_core::TileGrid;

/// With a layer's size, this keeps every cell within a map's limit.
const FARTHEST_CHUNK: i64 = TileGrid::MAX_SIDE as i64 / 4;
const LARGEST_NUMBER: f32 = 1e9;

pub(super) enum Element {
    Kept,
    /// The element matters only in the editor.
    Skipped,
    Unsupported(String),
}

pub(super) fn element(parent: &str, name: &str) -> Element {
    let unsupported = |what: &str| Element::Unsupported(what.to_owned());
    match (parent, name) {
        ("map" | "template", "tileset")
        | ("map" | "group", "layer" | "objectgroup" | "group")
        | ("tileset", "tile" | "tileoffset" | "image")
        | ("tile", "image" | "animation")
        | ("animation", "frame")
        | ("layer", "data")
        | ("objectgroup" | "template", "object")
        | ("object", "ellipse" | "capsule" | "point" | "polygon" | "polyline" | "text")
        | ("properties", "property")
        | ("property" | "item", "item")
        | (_, "properties") => Element::Kept,
        (_, "editorsettings" | "wangsets" | "terraintypes" | "transformations" | "grid") => {
            Element::Skipped
        }
        (_, "imagelayer") => unsupported("an image layer"),
        ("tile", "objectgroup") => {
            unsupported("a tile's collision shape, in place of a `collision` property,")
        }
        _ => Element::Unsupported(format!("`<{name}>` in `<{parent}>`")),
    }
}

pub(super) fn required_attributes(element: &str, is_link: bool) -> &'static [&'static str] {
    match element {
        "map" => &["orientation", "width", "height", "tilewidth", "tileheight"],
        "tileset" if !is_link => &["tilewidth", "tileheight"],
        "layer" => &["width", "height"],
        "chunk" => &["x", "y", "width", "height"],
        "tileoffset" => &["x", "y"],
        "tile" => &["id"],
        "frame" => &["tileid", "duration"],
        "polygon" | "polyline" => &["points"],
        "property" => &["name"],
        _ => &[],
    }
}

pub(super) enum Attribute {
    Text,
    Whole(RangeInclusive<i64>),
    Number,
    Color,
    Points,
    OneOf(&'static [&'static str]),
    /// The attribute matters only in the editor, or validation works it out.
    Skipped,
    /// Only this value is supported, and this is what any other asks for.
    Only(&'static str, &'static str),
}

pub(super) fn attribute(element: &str, name: &str) -> Attribute {
    use Attribute::{Color, Number, OneOf, Only, Points, Skipped, Text, Whole};
    match (element, name) {
        // Every property is read as text.
        ("property" | "item", "type") => Skipped,
        ("map" | "layer" | "objectgroup" | "group" | "tileset", "type" | "class") => {
            Only("", "the class of a map, a layer or a tileset")
        }
        (_, "name" | "type" | "class" | "value") => Text,
        (_, "id" | "gid" | "tileid" | "duration") => Whole(0..=u32::MAX.into()),
        (_, "firstgid") => Whole(1..=u32::MAX.into()),
        (_, "visible" | "infinite") => Whole(0..=1),
        ("map", "tilewidth" | "tileheight") => Whole(1..=4096),
        ("map" | "layer" | "chunk", "width" | "height") => Whole(0..=FARTHEST_CHUNK),
        ("chunk", "x" | "y") => Whole(-FARTHEST_CHUNK..=FARTHEST_CHUNK),
        ("tileoffset", "x" | "y") => Whole(-8192..=8192),
        ("tileset", "tilewidth" | "tileheight" | "margin" | "spacing")
        | ("tile", "x" | "y" | "width" | "height") => Whole(0..=8192),
        ("object", "x" | "y" | "width" | "height" | "rotation")
        | (_, "offsetx" | "offsety" | "opacity") => Number,
        (_, "tintcolor" | "trans") | ("text", "color") => Color,
        (_, "points") => Points,
        ("map", "orientation") => OneOf(&["orthogonal"]),
        (_, "draworder") => OneOf(&["topdown", "index"]),
        (_, "tilerendersize") => OneOf(&["tile", "grid"]),
        (_, "objectalignment") => OneOf(&[
            "unspecified",
            "topleft",
            "top",
            "topright",
            "left",
            "center",
            "right",
            "bottomleft",
            "bottom",
            "bottomright",
        ]),
        (_, "parallaxx" | "parallaxy") => Only("1", "parallax"),
        (_, "mode") => Only("normal", "a blend mode"),
        (_, "renderorder") => Only("right-down", "a render order other than right-down"),
        (_, "fillmode") => Only("stretch", "a fill mode other than stretch"),
        (_, "backgroundcolor") => Only("", "a background colour"),
        ("layer", "x" | "y") => Only("0", "a layer's position in tiles"),
        ("text", _) => Only("", "the font and layout of text"),
        _ => Skipped,
    }
}

impl Attribute {
    /// The value as the `tiled` crate reads it, or else what it should have been.
    pub(super) fn check(&self, value: &str) -> Result<String, String> {
        let trimmed = value.trim();
        let is_number = |text: &str| text.parse().is_ok_and(|it: f32| it.abs() <= LARGEST_NUMBER);
        let valid = |is_valid: bool| is_valid.then(|| trimmed.to_owned());
        match self {
            Self::Whole(range) => {
                let number = trimmed.parse().ok().filter(|it| range.contains(it));
                let (least, most) = (range.start(), range.end());
                (number.map(|it| it.to_string()))
                    .ok_or_else(|| format!("a whole number from {least} to {most}"))
            }
            Self::Number => valid(is_number(trimmed))
                .ok_or_else(|| format!("a number no larger than {LARGEST_NUMBER:e}")),
            Self::Color => valid(trimmed.parse::<tiled::Color>().is_ok())
                .ok_or_else(|| "a colour such as #ff8800".to_owned()),
            Self::OneOf(names) => valid(names.contains(&trimmed)).ok_or_else(|| names.join(" or ")),
            Self::Points => {
                let points: Vec<_> = value.split_whitespace().collect();
                let is_point = |point: &&str| {
                    (point.split_once(',')).is_some_and(|(x, y)| is_number(x) && is_number(y))
                };
                (!points.is_empty() && points.iter().all(is_point))
                    .then(|| points.join(" "))
                    .ok_or_else(|| "pairs of numbers such as `0,0 16,8`".to_owned())
            }
            Self::Text | Self::Skipped | Self::Only(..) => Ok(value.to_owned()),
        }
    }
}

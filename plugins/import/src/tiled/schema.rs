//! What the TMX format may hold, and which parts of it are supported.

use std::ops::RangeInclusive;

use bevy::prelude::*;
use glyphstage_core::TileGrid;

/// With a layer's size, this keeps every cell within a map's limit.
const FARTHEST_CHUNK: i64 = TileGrid::MAX_SIDE as i64 / 4;
const LARGEST_NUMBER: f32 = 1e9;

pub(super) enum Support {
    Kept,
    /// The element matters only in the editor, or is checked as it is read.
    Skipped,
    Unsupported(String),
}

pub(super) fn element(parent: &str, name: &str) -> Support {
    match (parent, name) {
        ("map" | "template", "tileset")
        | ("map" | "group", "layer" | "objectgroup" | "imagelayer" | "group")
        | ("tileset", "tile" | "tileoffset" | "grid" | "image")
        | ("tile", "image" | "animation" | "objectgroup")
        | ("imagelayer", "image")
        | ("animation", "frame")
        | ("layer" | "image", "data")
        | ("data", "chunk")
        | ("objectgroup" | "template", "object")
        | ("object", "ellipse" | "capsule" | "point" | "polygon" | "polyline" | "text")
        | ("properties", "property")
        | ("property" | "item", "item")
        | (_, "properties") => Support::Kept,
        (_, "editorsettings" | "wangsets" | "terraintypes" | "transformations")
        | ("data" | "chunk", "tile") => Support::Skipped,
        _ => Support::Unsupported(format!("`<{name}>` in `<{parent}>`")),
    }
}

pub(super) fn required_attributes(element: &str, is_link: bool) -> &'static [&'static str] {
    match element {
        "map" => &["orientation", "width", "height", "tilewidth", "tileheight"],
        "tileset" if !is_link => &["tilewidth", "tileheight"],
        "layer" => &["width", "height"],
        "chunk" => &["x", "y", "width", "height"],
        "tile" => &["id"],
        "frame" => &["tileid", "duration"],
        "polygon" | "polyline" => &["points"],
        "property" => &["name"],
        _ => &[],
    }
}

pub(super) enum Attribute {
    Whole(RangeInclusive<i64>),
    Number,
    Color,
    Points,
    OneOf(&'static [&'static str]),
    /// Any text will do.
    Any,
    /// Only this value is supported, and this is what any other asks for.
    Only(&'static str, &'static str),
}

pub(super) fn attribute(element: &str, name: &str) -> Attribute {
    use Attribute::{Any, Color, Number, OneOf, Only, Points, Whole};
    match (element, name) {
        ("property" | "item", _) | ("tile", "terrain") => Any,
        (_, "id" | "gid" | "tileid" | "duration") => Whole(0..=u32::MAX.into()),
        (_, "firstgid") => Whole(1..=u32::MAX.into()),
        (_, "visible" | "infinite" | "repeatx" | "repeaty") => Whole(0..=1),
        ("map", "tilewidth" | "tileheight") | ("grid", "width" | "height") => Whole(1..=4096),
        ("map", "hexsidelength") => Whole(0..=4096),
        ("map", "skewx" | "skewy") => Whole(-4096..=4096),
        ("map" | "layer" | "chunk", "width" | "height") => Whole(0..=FARTHEST_CHUNK),
        ("chunk" | "layer", "x" | "y") => Whole(-FARTHEST_CHUNK..=FARTHEST_CHUNK),
        ("tileoffset", "x" | "y") => Whole(-8192..=8192),
        ("tileset", "tilewidth" | "tileheight" | "margin" | "spacing")
        | ("tile", "x" | "y" | "width" | "height") => Whole(0..=8192),
        ("object", "x" | "y" | "width" | "height" | "rotation")
        | ("imagelayer", "x" | "y")
        | (
            _,
            "offsetx" | "offsety" | "opacity" | "parallaxx" | "parallaxy" | "parallaxoriginx"
            | "parallaxoriginy",
        ) => Number,
        (_, "tintcolor" | "trans" | "backgroundcolor") | ("text", "color") => Color,
        (_, "points") => Points,
        ("map", "orientation") => OneOf(&[
            "orthogonal",
            "isometric",
            "staggered",
            "hexagonal",
            "oblique",
        ]),
        (_, "staggeraxis") => OneOf(&["x", "y"]),
        (_, "staggerindex") => OneOf(&["odd", "even"]),
        (_, "renderorder") => OneOf(&["right-down", "right-up", "left-down", "left-up"]),
        (_, "fillmode") => OneOf(&["stretch", "preserve-aspect-fit"]),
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
        (_, "mode") => Only("normal", "a blend mode"),
        ("text", _) => Only("", "the font and layout of text"),
        _ => Any,
    }
}

/// A colour as `#rrggbb` or `#aarrggbb`.
pub(super) fn color(text: &str) -> Option<Srgba> {
    let digits = text.trim().trim_start_matches('#');
    let [alpha, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    match digits.len() {
        6 => Some(Srgba::rgb_u8(red, green, blue)),
        8 => Some(Srgba::rgba_u8(red, green, blue, alpha)),
        _ => None,
    }
}

fn number(text: &str) -> Option<f32> {
    text.trim()
        .parse()
        .ok()
        .filter(|number: &f32| number.abs() <= LARGEST_NUMBER)
}

pub(super) fn points(text: &str) -> Option<Vec<Vec2>> {
    let point = |point: &str| {
        point
            .split_once(',')
            .and_then(|(x, y)| Some(vec2(number(x)?, number(y)?)))
    };
    text.split_whitespace().map(point).collect()
}

impl Attribute {
    /// What a value should have been, unless it will do.
    pub(super) fn expected(&self, value: &str) -> Option<String> {
        match self {
            Self::Whole(range) if !value.trim().parse().is_ok_and(|it| range.contains(&it)) => {
                Some(format!(
                    "a whole number from {} to {}",
                    range.start(),
                    range.end()
                ))
            }
            Self::Number if number(value).is_none() => {
                Some(format!("a number no larger than {LARGEST_NUMBER:e}"))
            }
            Self::Color if !value.is_empty() && color(value).is_none() => {
                Some("a colour such as #ff8800".into())
            }
            Self::OneOf(names) if !names.contains(&value.trim()) => Some(names.join(" or ")),
            Self::Points if points(value).is_none() => {
                Some("pairs of numbers such as `0,0 16,8`".into())
            }
            _ => None,
        }
    }
}

//! A `.world`, which says where its maps lie.

use std::collections::BTreeSet;
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_pictures::path_beside;
use glyphstage_schema::Reader;
use regex_lite::Regex;
use serde::Deserialize;

use super::element::Failure;
use super::files;
use super::json::Json;
use super::model::Map;
use crate::common::{Y_UP, digest_of, parse_json};

pub(super) struct MapWorld {
    pub(super) maps: Vec<Entry>,
    /// What `solid` could name in any of them.
    pub(super) names: BTreeSet<String>,
    pub(super) digest: u64,
}

pub(super) struct Entry {
    /// The name of the map's file, without its suffix.
    pub(super) name: String,
    pub(super) origin: Vec2,
    pub(super) area: Rect,
    pub(super) map: Arc<Map>,
}

#[derive(Deserialize)]
struct RawWorld {
    #[serde(default)]
    maps: Vec<RawMap>,
    #[serde(default)]
    patterns: Vec<Pattern>,
}

#[derive(Deserialize)]
struct RawMap {
    #[serde(rename = "fileName")]
    file: String,
    #[serde(default)]
    x: i32,
    #[serde(default)]
    y: i32,
}

/// Finds maps whose names have their column and row.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Pattern {
    regexp: String,
    multiplier_x: Option<f32>,
    multiplier_y: Option<f32>,
    #[serde(default)]
    offset_x: f32,
    #[serde(default)]
    offset_y: f32,
}

pub(super) fn is_one(path: &str) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, suffix)| suffix.eq_ignore_ascii_case("world"))
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The path and the corner of each map.
fn placed_maps(reader: &Reader, path: &str, text: &str) -> Result<Vec<(String, Vec2)>, Failure> {
    let (RawWorld { maps, patterns }, fields) = (parse_json(text)?, Json::new(text)?.fields()?);
    let entries = |list: &str| {
        fields
            .get(list)
            .and_then(|list| list.items().ok())
            .unwrap_or_default()
    };
    let mut placed = Vec::new();
    for (RawMap { file, x, y }, place) in maps.into_iter().zip(entries("maps")) {
        let map = path_beside(path, &file);
        reader
            .files()
            .read(&map)
            .map_err(|error| (place.at, format!("{file}: {error}")))?;
        placed.push((map, ivec2(x, y).as_vec2()));
    }
    for (pattern, place) in patterns.into_iter().zip(entries("patterns")) {
        let regex = Regex::new(&pattern.regexp)
            .map_err(|error| (place.at, format!("this `regexp` is not valid: {error}")))?;
        if regex.captures_len() < 3 {
            return Err((
                place.at,
                "a `regexp` needs two groups, for the column and the row".into(),
            ));
        }
        for map in reader
            .files()
            .list_in(path.rsplit_once('/').map_or("", |(folder, _)| folder), "")
        {
            let number = |found: &regex_lite::Captures, group| {
                found.get(group)?.as_str().parse::<i32>().ok()
            };
            if let Some(cell) = regex
                .captures(file_name(&map))
                .and_then(|found| Some(ivec2(number(&found, 1)?, number(&found, 2)?)))
            {
                let pitch = vec2(
                    pattern.multiplier_x.unwrap_or(1.0),
                    pattern.multiplier_y.unwrap_or(1.0),
                );
                placed.push((
                    map,
                    cell.as_vec2() * pitch + vec2(pattern.offset_x, pattern.offset_y),
                ));
            }
        }
    }
    if placed.is_empty() {
        return Err((0, "this world has no maps".into()));
    }
    Ok(placed)
}

/// The world at a path, if that is one and has no errors.
pub(super) fn read(reader: &mut Reader, path: &str) -> Option<Arc<MapWorld>> {
    is_one(path).then_some(())?;
    files::once(reader, path, |reader, _, text| {
        let mut world = MapWorld {
            maps: Vec::new(),
            names: BTreeSet::new(),
            digest: digest_of(text),
        };
        for (path, corner) in placed_maps(reader, path, text)? {
            let Some(map) = files::map(reader, &path) else {
                return Ok(None);
            };
            let (origin, bounds) = (corner * Y_UP, map.bounds());
            let name = file_name(&path);
            world.names.extend(map.names.iter().cloned());
            world.maps.push(Entry {
                name: name
                    .rsplit_once('.')
                    .map_or(name, |(stem, _)| stem)
                    .to_owned(),
                origin,
                area: Rect {
                    min: origin + bounds.min,
                    max: origin + bounds.max,
                },
                map,
            });
        }
        Ok(Some(world))
    })
}

//! Imports maps from the Tiled editor.
//!
//! The `tiled` crate trusts its input and gives no places. So each file is first validated, with its
//! errors reported where they are, and written out again with only what is supported.

mod data;
mod layers;
mod objects;
mod paths;
mod properties;
mod schema;
mod tiles;
mod validate;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io::{self, Cursor};
use std::path::Path;

use glyphstage_schema::{Import, Reader, Span};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::free_camera::add_free_camera;
use paths::path_in_game;
use validate::{Totals, Validated, validate};

pub use objects::TiledObject;
pub use properties::TiledProperties;

/// Adds a map's layers and objects to the scene, unless it has errors.
pub(crate) fn import(reader: &mut Reader, map: &Import) -> u64 {
    let errors = reader.error_count();
    let mut totals = Totals::default();
    let validated = validate(reader, map.file, map.path, "map", &mut totals);
    let mut digest = validated.digest;
    let mut files = BTreeMap::from([(map.path.to_owned(), validated.xml)]);
    let mut links = validated.links;
    while let Some((path, root)) = links.pop_first() {
        if let Entry::Vacant(entry) = files.entry(path.clone()) {
            let mut linked = match reader.open_text(&path) {
                Ok(file) => validate(reader, file, &path, root, &mut totals),
                Err(error) => {
                    reader.file_error(&path, error);
                    Validated::default()
                }
            };
            digest = xxh3_64_with_seed(&linked.digest.to_le_bytes(), digest);
            links.append(&mut linked.links);
            entry.insert(linked.xml);
        }
    }
    let parsed = (reader.error_count() == errors)
        .then(|| parse(map.path, &files).map_err(|error| error.to_string()));
    match parsed.and_then(|parsed| reader.accept(Span::new(map.file, 0..0), parsed)) {
        Some(parsed) => layers::import(reader, &parsed, &validated.places, totals.extent),
        None => reader.scene.lost_a_map = true,
    }
    if map.is_whole_scene {
        add_free_camera(&mut reader.scene);
    }
    digest
}

fn parse(path: &str, files: &BTreeMap<String, String>) -> tiled::Result<tiled::Map> {
    let read = |path: &Path| {
        let xml = files.get(&path_in_game(path)).map(Cursor::new);
        xml.ok_or_else(|| io::Error::from(io::ErrorKind::NotFound))
    };
    tiled::Loader::with_reader(read).load_tmx_map(format!("/{path}"))
}

//! Imports maps from the Tiled editor.
//!
//! The `tiled` crate trusts its input and gives no places, so each file is first screened: checked,
//! with its faults reported where they are, and written out again with only what is supported.

mod data;
mod layers;
mod objects;
mod properties;
mod schema;
mod screening;
mod tiles;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io::{self, Cursor};
use std::path::Path;

use crate::document::Document;
use crate::loader::Loader;
use crate::scene::SceneData;
use crate::{Problem, Report};
use screening::{Screened, Tally};

pub use objects::TiledObject;
pub use properties::TiledProperties;

pub(crate) const MAP_SUFFIX: &str = ".tmx";

impl Loader<'_> {
    /// Adds a map's layers and objects to a scene, unless it has faults.
    pub(crate) fn import(&mut self, document: &mut Document, path: &str, scene: &mut SceneData) {
        let errors = document.report.error_count();
        let mut tally = Tally::default();
        let map = self.screen(document, (path, "map"), &mut tally);
        let mut files = BTreeMap::from([(path.to_owned(), map.xml)]);
        let mut links = map.links;
        while let Some(link) = links.pop() {
            if let Entry::Vacant(entry) = files.entry(link.path.clone()) {
                let linked = self.screen_link(&link, &mut tally, document.report);
                links.extend(linked.links);
                entry.insert(linked.xml);
            }
        }
        if document.report.error_count() == errors {
            match parse(path, &files) {
                Ok(parsed) => {
                    return layers::import(self, document, &parsed, &map.places, &tally, scene);
                }
                Err(error) => document.error(document.whole(), error),
            }
        }
        scene.lost_a_map = true;
    }

    fn screen_link(&mut self, link: &Link, tally: &mut Tally, report: &mut Report) -> Screened {
        let name = self.files.display(&link.path);
        match self.read_import(&link.path) {
            Ok(ref text) => {
                let mut document = Document::new(name, text, report);
                self.screen(&mut document, (&link.path, link.root), tally)
            }
            Err(error) => {
                report.add(|| Problem::in_file(name, error));
                Screened::default()
            }
        }
    }
}

/// A file that another refers to.
struct Link {
    path: String,
    /// The name of its outermost element.
    root: &'static str,
}

/// The path in the game's folder of what `file` calls `relative`. It keeps a `..` that leaves it.
fn resolve(file: &str, relative: &str) -> String {
    let mut parts: Vec<_> = file.split('/').collect();
    parts.pop();
    for part in relative.split('/').filter(|&part| part != ".") {
        if part == ".." && parts.last().is_some_and(|&last| last != "..") {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    parts.join("/")
}

/// Screened files name each other by absolute paths, which joining leaves as they are.
fn path_in_game(absolute: &Path) -> String {
    let path = absolute.to_string_lossy();
    path.trim_start_matches('/').to_owned()
}

fn parse(path: &str, files: &BTreeMap<String, String>) -> tiled::Result<tiled::Map> {
    let read = |path: &Path| {
        let xml = files.get(&path_in_game(path)).map(Cursor::new);
        xml.ok_or_else(|| io::Error::from(io::ErrorKind::NotFound))
    };
    tiled::Loader::with_reader(read).load_tmx_map(format!("/{path}"))
}

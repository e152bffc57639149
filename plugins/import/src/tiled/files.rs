//! Opens Tiled's files, each only once for a game.

use std::collections::BTreeMap;
use std::sync::Arc;

use glyphstage_schema::{FileId, Reader};

use super::element::{Element, Failure, parse_xml};
use super::json;
use super::model::{Map, Object, Tileset};
use super::project::{self, Classes};
use super::read::Parser;
use super::validate::{place, validate};

/// What has been read, by its path. A file with errors has nothing.
struct Opened<T>(BTreeMap<String, Option<Arc<T>>>);

impl<T> Default for Opened<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

/// What `read` makes of a file, unless that has errors, which are reported the first time.
pub(super) fn once<T: 'static>(
    reader: &mut Reader,
    path: &str,
    read: impl FnOnce(&mut Reader, FileId, &str) -> Result<Option<T>, Failure>,
) -> Option<Arc<T>> {
    let opened = &mut reader.data::<Opened<T>>().0;
    if let Some(known) = opened.get(path) {
        return known.clone();
    }
    // A file that leads back to itself finds this, and goes no further.
    opened.insert(path.to_owned(), None);
    let (errors, file) = (reader.error_count(), reader.open_text(path));
    let file = file.map_err(|error| reader.file_error(path, error)).ok()?;
    let text = reader.game.sources[file].text().clone();
    let made = read(reader, file, &text)
        .map_err(|(offset, cause)| reader.error(place(file, offset), cause));
    let made = made
        .ok()
        .flatten()
        .filter(|_| reader.error_count() == errors)
        .map(Arc::new);
    reader
        .data::<Opened<T>>()
        .0
        .insert(path.to_owned(), made.clone());
    made
}

/// Reads a file of either format, whose outermost element must be named `root`.
fn document<T: 'static>(
    reader: &mut Reader,
    (path, root): (&str, &'static str),
    classes: &Classes,
    read: impl FnOnce(&mut Parser, &Element) -> Option<T>,
) -> Option<Arc<T>> {
    once(reader, path, |reader, file, text| {
        let (body, xml) = (text.trim_start(), std::cell::OnceCell::new());
        let lead = text.len() - body.len();
        let element = if body.starts_with('{') {
            json::root(text, root)?
        } else {
            let document = parse_xml(body).map_err(|(offset, cause)| (lead + offset, cause))?;
            Element::of_xml(xml.get_or_init(|| document).root_element(), lead, 0)?
        };
        if element.name != root {
            return Err((
                element.at,
                format!("expected a {root}, and this is a {}", element.name),
            ));
        }
        let is_valid = validate(reader, file, &element);
        Ok(is_valid
            .then(|| {
                read(
                    &mut Parser::new(reader, path, file, classes, element.digest(0)),
                    &element,
                )
            })
            .flatten())
    })
}

pub(super) fn map(reader: &mut Reader, path: &str) -> Option<Arc<Map>> {
    let classes = project::classes_for(reader, path);
    document(reader, (path, "map"), &classes, |parser, element| {
        parser.map(element)
    })
}

pub(super) fn tileset(reader: &mut Reader, path: &str, classes: &Classes) -> Option<Arc<Tileset>> {
    document(reader, (path, "tileset"), classes, |parser, element| {
        Some(parser.tileset(element))
    })
}

/// A template's object, and a hash of its files.
pub(super) fn template(
    reader: &mut Reader,
    path: &str,
    classes: &Classes,
) -> Option<Arc<(Object, u64)>> {
    document(reader, (path, "template"), classes, |parser, element| {
        parser.template(element)
    })
}

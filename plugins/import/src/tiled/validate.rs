//! Checks the elements and attributes of one of Tiled's files, and names what is left out.

use std::collections::BTreeSet;

use glyphstage_schema::{FileId, Reader, Span};

use super::element::Element;
use super::properties;
use super::schema::{self, Attribute, Support};

struct Validator<'v, 'w> {
    reader: &'v mut Reader<'w>,
    file: FileId,
    /// Each kind of warning is given only where it first shows, so that it cannot crowd out the rest.
    warnings: BTreeSet<String>,
}

/// Returns whether there is no error.
pub(super) fn validate(reader: &mut Reader, file: FileId, root: &Element) -> bool {
    let errors = reader.error_count();
    Validator {
        reader,
        file,
        warnings: BTreeSet::new(),
    }
    .element(root, [""; 2]);
    reader.error_count() == errors && !reader.is_full()
}

pub(super) fn place(file: FileId, offset: usize) -> Span {
    Span::new(file, offset..offset + 1)
}

impl Validator<'_, '_> {
    fn warn_once(&mut self, offset: usize, cause: String) {
        if self.warnings.insert(cause.clone()) {
            self.reader.warn(place(self.file, offset), cause);
        }
    }

    fn unsupported(&mut self, offset: usize, what: &str) {
        self.warn_once(offset, format!("{what} is not supported, and is left out"));
    }

    fn element(&mut self, element: &Element, [grandparent, parent]: [&str; 2]) {
        let name = element.name;
        for attribute in &element.attributes {
            let kind = schema::attribute(name, &attribute.name);
            if let Some(expected) = kind.expected(&attribute.value) {
                self.reader.error(
                    place(self.file, attribute.at),
                    format!("`{}` must be {expected}", attribute.name),
                );
            } else if let Attribute::Only(usual, what) = kind
                && attribute.value != usual
            {
                self.unsupported(attribute.at, what);
            }
        }
        let is_inner_tileset = name == "tileset" && !parent.is_empty();
        let required =
            schema::required_attributes(name, is_inner_tileset && element.get("source").is_some());
        for missing in required
            .iter()
            .chain(is_inner_tileset.then_some(&"firstgid"))
            .filter(|it| element.get(it).is_none())
        {
            self.reader.error(
                place(self.file, element.at),
                format!("`<{name}>` needs `{missing}`"),
            );
        }
        if name == "property"
            && !matches!(grandparent, "property" | "item")
            && let Some(name) = element.get("name")
            && let Some(Err(expected)) =
                properties::check(name, element.get("value").unwrap_or(&element.text))
        {
            self.warn_once(
                element.at,
                format!("the property `{name}` is only a variable, since it is not {expected}"),
            );
        }
        for child in &element.children {
            match schema::element(name, child.name) {
                _ if self.reader.is_full() => break,
                Support::Kept => self.element(child, [parent, name]),
                Support::Skipped => {}
                Support::Unsupported(what) => self.unsupported(child.at, &what),
            }
        }
    }
}

//! Reads validated elements into the model.

mod map;
mod object;
mod tileset;

use bevy::prelude::*;
use glyphstage_pictures::{Picture, path_beside};
use glyphstage_schema::{FileId, Reader, Span};

use super::element::{Attribute, Element};
use super::model::{Image, Missing};
use super::project::Classes;
use super::properties::Properties;
use super::{data, schema, validate};

/// Reads one file.
pub(super) struct Parser<'p, 'w> {
    reader: &'p mut Reader<'w>,
    path: &'p str,
    file: FileId,
    classes: &'p Classes,
    /// A hash of the file, and of those that it has named so far.
    digest: u64,
    /// In all its layers so far.
    cells: u64,
}

fn pair<T: std::str::FromStr + Copy>(element: &Element, names: [&str; 2], usual: T) -> [T; 2] {
    names.map(|name| element.parsed(name).unwrap_or(usual))
}

/// Tiled 1.9 calls it `class` everywhere, and the others `type` on tiles and objects.
fn class_of(element: &Element) -> String {
    let written = ["class", "type"]
        .into_iter()
        .filter_map(|name| element.get(name));
    written
        .into_iter()
        .find(|class| !class.is_empty())
        .unwrap_or_default()
        .to_owned()
}

impl<'p, 'w> Parser<'p, 'w> {
    pub(super) fn new(
        reader: &'p mut Reader<'w>,
        path: &'p str,
        file: FileId,
        classes: &'p Classes,
        digest: u64,
    ) -> Self {
        Self {
            reader,
            path,
            file,
            classes,
            digest: digest.wrapping_add(classes.digest),
            cells: 0,
        }
    }

    fn place(&self, offset: usize) -> Span {
        validate::place(self.file, offset)
    }

    fn error(&mut self, offset: usize, cause: impl Into<String>) {
        self.reader.error(self.place(offset), cause.into());
    }

    fn missing(&self, source: &Attribute, cause: impl std::fmt::Display) -> Missing {
        Missing {
            place: self.place(source.at),
            cause: format!("{}: {cause}", source.value),
        }
    }

    /// The path of the file that an attribute names, if that is there.
    fn link(&self, source: &Attribute) -> Result<String, Missing> {
        let path = path_beside(self.path, &source.value);
        self.reader
            .files()
            .read(&path)
            .map_err(|error| self.missing(source, error))?;
        Ok(path)
    }

    /// An element's own properties, over the defaults of its class.
    fn properties(&self, element: &Element) -> Properties {
        self.classes
            .defaults(&class_of(element))
            .under(&Properties::read(element, self.classes))
    }

    fn image(&self, owner: &Element) -> Option<Result<Image, Missing>> {
        let (element, files) = (owner.child("image")?, self.reader.files());
        let found = if let Some(embedded) = element.child("data") {
            let name = format!("{}#{}", self.path, element.at);
            let bytes =
                data::base64(&embedded.text).map_err(|error| format!("it is not base64: {error}"));
            let picture = bytes.and_then(|bytes| {
                Picture::provide_encoded(files, &name, &bytes).map_err(|error| error.to_string())
            });
            (picture.map(|picture| (name, picture))).map_err(|cause| Missing {
                place: self.place(embedded.at),
                cause: format!("the embedded image: {cause}"),
            })
        } else {
            let source = element
                .attribute("source")
                .filter(|source| !source.value.is_empty())?;
            let path = path_beside(self.path, &source.value);
            (Picture::read(files, &path).map(|picture| (path, picture)))
                .map_err(|error| self.missing(source, error))
        };
        let transparent = element
            .get("trans")
            .and_then(schema::color)
            .map(Srgba::to_u8_array_no_alpha);
        Some(found.map(|(path, picture)| Image {
            path,
            size: picture.size(),
            transparent,
        }))
    }
}

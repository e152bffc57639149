//! The classes of a `.tiled-project`, which give their members' defaults.

use std::collections::BTreeMap;
use std::sync::Arc;

use glyphstage_schema::Reader;

use super::element::{Element, Failure};
use super::files;
use super::json::{self, Json};
use super::properties::Properties;
use super::validate::place;
use crate::common::digest_of;

pub(super) const SUFFIX: &str = ".tiled-project";
/// Classes that hold one another can come to any size.
const MAX_MEMBERS: usize = 4096;
const MAX_LEVELS: usize = 16;

#[derive(Default)]
pub(super) struct Classes {
    defaults: BTreeMap<String, Properties>,
    pub(super) digest: u64,
}

impl Classes {
    pub(super) fn defaults(&self, class: &str) -> Properties {
        self.defaults.get(class).cloned().unwrap_or_default()
    }

    fn read(text: &str) -> Result<Self, Failure> {
        let mut written = BTreeMap::new();
        for kind in Json::new(text)?
            .fields()?
            .get("propertyTypes")
            .map(|list| list.items())
            .transpose()?
            .unwrap_or_default()
        {
            let fields = kind.fields()?;
            if let Some((name, &members)) = fields.get("name").zip(fields.get("members")) {
                written.insert(
                    name.scalar()?.into_owned(),
                    Element {
                        children: vec![json::properties(members, 0)?],
                        ..Element::new("class", kind.at)
                    },
                );
            }
        }
        let mut classes = Self {
            defaults: BTreeMap::new(),
            digest: digest_of(text),
        };
        written
            .keys()
            .try_for_each(|name| classes.add(name, &written, 0))?;
        Ok(classes)
    }

    /// Adds a class, after the classes of its members.
    fn add(
        &mut self,
        name: &str,
        written: &BTreeMap<String, Element>,
        level: usize,
    ) -> Result<(), Failure> {
        let Some(class) = written
            .get(name)
            .filter(|_| !self.defaults.contains_key(name))
        else {
            return Ok(());
        };
        if level > MAX_LEVELS {
            return Err((
                class.at,
                format!(
                    "the class `{name}` holds itself, or is inside more than {MAX_LEVELS} others"
                ),
            ));
        }
        for inner in class
            .children
            .iter()
            .flat_map(|list| &list.children)
            .filter_map(|member| member.get("propertytype"))
        {
            self.add(inner, written, level + 1)?;
        }
        let defaults = Properties::read(class, self);
        if defaults.size() > MAX_MEMBERS {
            return Err((
                class.at,
                format!(
                    "a class is limited to {MAX_MEMBERS} members, with those of its own classes"
                ),
            ));
        }
        self.defaults.insert(name.to_owned(), defaults);
        Ok(())
    }
}

/// The classes of the first project that is beside or above a map, or else anywhere in its game.
pub(super) fn classes_for(reader: &mut Reader, map: &str) -> Arc<Classes> {
    let files = reader.files().clone();
    let mut folders = map
        .rmatch_indices('/')
        .map(|(end, _)| &map[..end])
        .chain([""]);
    let nearest = folders.find_map(|folder| files.list_in(folder, SUFFIX).into_iter().next());
    // The files of a map that has no game are the whole disk.
    let path = nearest.or_else(|| {
        files
            .read("game.ron")
            .ok()
            .and_then(|_| files.list(SUFFIX).into_iter().next())
    });
    let read = |reader: &mut Reader, file, text: &str| {
        let warn = |(offset, cause): Failure| {
            reader.warn(
                place(file, offset),
                format!("{cause}; the defaults of its classes are left out"),
            );
        };
        Ok(Classes::read(text).map_err(warn).ok())
    };
    path.and_then(|path| files::once(reader, &path, read))
        .unwrap_or_default()
}

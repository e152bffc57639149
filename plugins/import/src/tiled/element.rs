//! The one tree that both of Tiled's formats become. It has the names of the XML.

use std::borrow::Cow;
use std::str::FromStr;

use roxmltree::{Document, Node, ParsingOptions};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::common::digest_of;

pub(super) const MAX_DEPTH: usize = 64;

/// An offset in the file, and what is wrong there.
pub(super) type Failure = (usize, String);

#[derive(Default)]
pub(super) struct Element<'t> {
    pub(super) name: &'t str,
    pub(super) at: usize,
    pub(super) attributes: Vec<Attribute<'t>>,
    pub(super) children: Vec<Self>,
    pub(super) text: Cow<'t, str>,
}

pub(super) struct Attribute<'t> {
    pub(super) name: Cow<'t, str>,
    pub(super) value: Cow<'t, str>,
    pub(super) at: usize,
}

pub(super) fn too_deep(at: usize) -> Failure {
    (at, format!("the nesting is deeper than {MAX_DEPTH}"))
}

impl<'t> Element<'t> {
    pub(super) fn new(name: &'t str, at: usize) -> Self {
        Self {
            name,
            at,
            ..Self::default()
        }
    }

    pub(super) fn set(
        &mut self,
        name: impl Into<Cow<'t, str>>,
        value: impl Into<Cow<'t, str>>,
        at: usize,
    ) {
        self.attributes.push(Attribute {
            name: name.into(),
            value: value.into(),
            at,
        });
    }

    pub(super) fn attribute(&self, name: &str) -> Option<&Attribute<'t>> {
        self.attributes
            .iter()
            .find(|attribute| attribute.name == name)
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.attribute(name).map(|attribute| &*attribute.value)
    }

    /// A number or a word, which validation has seen to be right if it is there.
    pub(super) fn parsed<T: FromStr>(&self, name: &str) -> Option<T> {
        self.get(name)?.trim().parse().ok()
    }

    pub(super) fn number<T: FromStr + Default>(&self, name: &str) -> T {
        self.parsed(name).unwrap_or_default()
    }

    pub(super) fn all<'e>(&'e self, name: &'e str) -> impl Iterator<Item = &'e Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub(super) fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    /// A hash of what it says, without its comments, its layout or the folder that it is in.
    pub(super) fn digest(&self, seed: u64) -> u64 {
        let attributes = self
            .attributes
            .iter()
            .flat_map(|attribute| [&*attribute.name, &attribute.value]);
        let own = attributes
            .chain([self.name])
            .fold(seed ^ digest_of(&self.text), |seed, text| {
                xxh3_64_with_seed(text.as_bytes(), seed)
            });
        self.children
            .iter()
            .fold(own, |seed, child| child.digest(seed))
    }

    /// The element of an XML node, in a document that begins at the offset `lead`.
    pub(super) fn of_xml(node: Node<'t, '_>, lead: usize, depth: usize) -> Result<Self, Failure> {
        let mut element = Self::new(node.tag_name().name(), lead + node.range().start);
        if depth > MAX_DEPTH {
            return Err(too_deep(element.at));
        }
        for attribute in node.attributes() {
            element.set(
                attribute.name(),
                attribute.value(),
                lead + attribute.range().start,
            );
        }
        for child in node.children() {
            match child.text().filter(|_| child.is_text()) {
                Some(text) if element.text.is_empty() => element.text = text.into(),
                Some(text) if element.children.is_empty() => *element.text.to_mut() += text,
                None if child.is_element() => {
                    element.children.push(Self::of_xml(child, lead, depth + 1)?);
                }
                _ => {}
            }
        }
        Ok(element)
    }
}

pub(super) fn parse_xml(xml: &str) -> Result<Document<'_>, Failure> {
    if let Some(offset) = xml.find("<!ENTITY") {
        return Err((offset, "XML entities are not supported".into()));
    }
    let options = ParsingOptions {
        allow_dtd: true,
        ..ParsingOptions::default()
    };
    Document::parse_with_options(xml, options).map_err(|error| {
        let at = error.pos();
        let lines = xml.split_inclusive('\n').take(at.row as usize - 1);
        let line_start: usize = lines.map(str::len).sum();
        let columns = xml[line_start..].chars().take(at.col as usize - 1);
        let offset = line_start + columns.map(char::len_utf8).sum::<usize>();
        (offset, format!("this is not valid XML: {error}"))
    })
}

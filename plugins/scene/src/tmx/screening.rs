//! Checks one of Tiled's files, and writes out what is supported of it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use bevy::prelude::*;
use glyphstage_tilemap::TileSheet;
use roxmltree::{Node, ParsingOptions};

use super::data::{self, Gid};
use super::schema::{self, Attribute, Element};
use super::{Link, properties, resolve};
use crate::document::{Document, Piece};
use crate::loader::Loader;

const MAX_DEPTH: usize = 64;
/// In all layers together.
const MAX_CELLS: u64 = 1 << 25;
/// In all tilesets together.
const MAX_TILES: u64 = 1 << 19;

#[derive(Default)]
pub(super) struct Screened {
    pub(super) xml: String,
    pub(super) links: Vec<Link>,
    /// The offset in the file of each layer and object, in their order.
    pub(super) places: Vec<usize>,
}

/// What all the files of a map come to.
#[derive(Default)]
pub(super) struct Tally {
    /// The cells that the map and its layers take, from `(0, 0)` or before.
    pub(super) extent: IRect,
    cells: u64,
    tiles: u64,
}

type Attributes<'n> = BTreeMap<&'n str, String>;

struct Screener<'s, 'l, 'a, 'r> {
    loader: &'s mut Loader<'l>,
    document: &'s mut Document<'a, 'r>,
    tally: &'s mut Tally,
    path: &'s str,
    xml: &'a str,
    out: Screened,
    first_gid: Option<u32>,
    /// The names of tile properties that mean nothing here, and where the first is.
    idle_properties: (BTreeSet<String>, Option<usize>),
}

impl Loader<'_> {
    /// Screens the file at a path, whose outermost element must have this name.
    pub(super) fn screen(
        &mut self,
        document: &mut Document,
        (path, root): (&str, &str),
        tally: &mut Tally,
    ) -> Screened {
        let xml = document.text.trim_start();
        let Some(tree) = parse(document, xml) else {
            return Screened::default();
        };
        let mut screener = Screener {
            loader: self,
            document,
            tally,
            path,
            xml,
            out: Screened::default(),
            first_gid: None,
            idle_properties: default(),
        };
        let node = tree.root_element();
        if node.has_tag_name(root) {
            screener.element(node, 0);
            screener.name_idle_properties();
        } else {
            screener.error(node.range().start, format!("expected `<{root}>`"));
        }
        screener.out
    }
}

fn parse<'a>(document: &mut Document, xml: &'a str) -> Option<roxmltree::Document<'a>> {
    if let Some(offset) = xml.find("<!ENTITY") {
        document.error(Piece(&xml[offset..]), "XML entities are not supported");
        return None;
    }
    if xml.starts_with('{') {
        document.error(Piece(xml), "Tiled's JSON is not supported; save it as XML");
        return None;
    }
    let options = ParsingOptions {
        allow_dtd: true,
        ..default()
    };
    let error = match roxmltree::Document::parse_with_options(xml, options) {
        Ok(tree) => return Some(tree),
        Err(error) => error,
    };
    let at = error.pos();
    let cause = error.to_string().replace(&format!(" at {at}"), "");
    let place = Piece(xml).at(at.row as usize, at.col as usize);
    document.error(place, format!("this is not valid XML: {cause}"));
    None
}

fn number<T: std::str::FromStr + Default>(node: Node, name: &str) -> T {
    let value = node.attribute(name).and_then(|it| it.trim().parse().ok());
    value.unwrap_or_default()
}

fn escaped(text: &str) -> String {
    let pairs = [("&", "&amp;"), ("<", "&lt;"), ("\"", "&quot;")];
    (pairs.iter()).fold(text.to_owned(), |text, (from, to)| text.replace(from, to))
}

impl Screener<'_, '_, '_, '_> {
    fn error(&mut self, offset: usize, cause: impl std::fmt::Display) {
        self.document.error(Piece(&self.xml[offset..]), cause);
    }

    fn warn_once(&mut self, offset: usize, cause: &str) {
        self.document.warn_once(Piece(&self.xml[offset..]), cause);
    }

    fn name_idle_properties(&mut self) {
        if let (names, Some(offset)) = std::mem::take(&mut self.idle_properties) {
            let list = Vec::from_iter(names).join("`, `");
            let cause = format!("these tile properties do nothing on a tile layer: `{list}`");
            self.warn_once(offset, &cause);
        }
    }

    fn unsupported(&mut self, offset: usize, what: &str) {
        self.warn_once(offset, &format!("{what} is not supported, and is left out"));
    }

    fn element(&mut self, node: Node, depth: usize) {
        let (name, start) = (node.tag_name().name(), node.range().start);
        if depth > MAX_DEPTH {
            return self.error(start, format!("the nesting is deeper than {MAX_DEPTH}"));
        }
        let Some(mut attributes) = self.attributes(node) else {
            return;
        };
        match name {
            "data" => return self.data(node),
            "map" => _ = attributes.insert("version", "1.0".into()),
            "tileset" => self.tileset(node, &mut attributes),
            "image" => self.image(node, &mut attributes),
            "object" => self.object(node, &mut attributes),
            "property" | "item" if !self.property(node, &mut attributes) => return,
            _ => {}
        }
        if matches!(name, "map" | "layer") {
            let size = ivec2(number(node, "width"), number(node, "height"));
            self.tally.extent = self.tally.extent.union_point(size);
        }
        if matches!(name, "layer" | "objectgroup" | "group" | "object") {
            self.out
                .places
                .push(self.document.offset_of(Piece(self.xml)) + start);
        }

        self.open(name, &attributes);
        if name == "tileset" && attributes.contains_key("source") {
            // The `tiled` crate would take an end tag here for the end of the whole file.
            return self.out.xml.insert(self.out.xml.len() - 1, '/');
        }
        if matches!(name, "text" | "property" | "item") && node.first_element_child().is_none() {
            self.out.xml += &escaped(node.text().unwrap_or_default());
        }
        for child in node.children().filter(Node::is_element) {
            match schema::element(name, child.tag_name().name()) {
                _ if self.document.report.is_full() => break,
                Element::Kept => self.element(child, depth + 1),
                Element::Skipped => {}
                Element::Unsupported(what) => self.unsupported(child.range().start, &what),
            }
        }
        let _ = write!(self.out.xml, "</{name}>");
    }

    fn open(&mut self, name: &str, attributes: &Attributes) {
        let _ = write!(self.out.xml, "<{name}");
        for (name, value) in attributes {
            let _ = write!(self.out.xml, " {name}=\"{}\"", escaped(value));
        }
        self.out.xml.push('>');
    }

    /// The attributes to keep, unless any is at fault.
    fn attributes<'n>(&mut self, node: Node<'n, '_>) -> Option<Attributes<'n>> {
        let (element, errors) = (node.tag_name().name(), self.document.report.error_count());
        let mut kept = Attributes::new();
        for attribute in node.attributes() {
            let (name, value) = (attribute.name(), attribute.value());
            let start = attribute.range().start;
            match schema::attribute(element, name) {
                Attribute::Only(usual, what) if value != usual => self.unsupported(start, what),
                Attribute::Only(..) | Attribute::Skipped => {}
                kind => match kind.check(value) {
                    Ok(value) => _ = kept.insert(name, value),
                    Err(_) if name == "orientation" => {
                        let cause = format!("{value} maps are not supported, only orthogonal ones");
                        self.error(start, cause);
                    }
                    Err(expected) => self.error(start, format!("`{name}` must be {expected}")),
                },
            }
        }
        let is_inner_tileset = element == "tileset" && node.parent_element().is_some();
        let is_link = is_inner_tileset && node.has_attribute("source");
        let required = schema::required_attributes(element, is_link).iter();
        for name in required.chain(is_inner_tileset.then_some(&"firstgid")) {
            if !node.has_attribute(*name) {
                self.error(node.range().start, format!("`<{element}>` needs `{name}`"));
            }
        }
        let report = &self.document.report;
        (report.error_count() == errors && !report.is_full()).then_some(kept)
    }

    /// Notes the file that an attribute names, if the node has the attribute.
    fn link(&mut self, node: Node, name: &str, root: &'static str) -> Option<String> {
        let attribute = node.attribute_node(name)?;
        let path = resolve(self.path, attribute.value());
        let is_known = self.out.links.iter().any(|link| link.path == path);
        match (!is_known).then(|| self.loader.files.read(&path)) {
            Some(Ok(_)) => self.out.links.push(Link {
                path: path.clone(),
                root,
            }),
            Some(Err(error)) => {
                let cause = format!("{}: {error}", attribute.value());
                self.error(attribute.range().start, cause);
            }
            None => {}
        }
        Some(format!("/{path}"))
    }

    fn tileset(&mut self, node: Node, attributes: &mut Attributes) {
        if node.parent_element().is_some() {
            let first = number(node, "firstgid");
            self.first_gid = Some(self.first_gid.map_or(first, |least| least.min(first)));
            if let Some(path) = self.link(node, "source", "tileset") {
                attributes.insert("source", path);
                return;
            }
        }
        // As in Tiled, the image's own size counts, and not what the file remembers of it.
        let image = node.children().find(|child| child.has_tag_name("image"));
        let path = image.and_then(|image| Some(resolve(self.path, image.attribute("source")?)));
        let size = path.and_then(|path| self.loader.pictures.size(self.loader.files, &path).ok());
        let frame = uvec2(number(node, "tilewidth"), number(node, "tileheight"));
        let (margin, spacing) = (number(node, "margin"), number(node, "spacing"));
        let sheet = TileSheet::new("", frame, 0).with_gaps(margin, spacing);
        let frames = size.map_or(UVec2::ZERO, |size| sheet.fit(size));
        attributes.insert("columns", frames.x.to_string());
        attributes.insert("tilecount", frames.element_product().to_string());
        self.tally.tiles += u64::from(frames.element_product());
        if image.is_some() && frame.min_element() == 0 {
            self.error(node.range().start, "a tile's size must not be 0");
        } else if self.tally.tiles > MAX_TILES {
            let cause = format!("a map's tilesets are limited to {MAX_TILES} tiles");
            self.error(node.range().start, cause);
        }
    }

    fn image(&mut self, node: Node, attributes: &mut Attributes) {
        let Some(source) = node.attribute_node("source") else {
            let cause = "an embedded image is not supported; it needs a `source`";
            return self.error(node.range().start, cause);
        };
        let path = resolve(self.path, source.value());
        match self.loader.pictures.size(self.loader.files, &path) {
            Ok(size) => attributes.extend([
                ("source", format!("/{path}")),
                ("width", size.x.to_string()),
                ("height", size.y.to_string()),
            ]),
            Err(error) => self.error(source.range().start, format!("{}: {error}", source.value())),
        }
    }

    fn object(&mut self, node: Node, attributes: &mut Attributes) {
        let gid = Gid::new(number(node, "gid"));
        if let Err(cause) = gid.check(self.first_gid) {
            self.error(node.range().start, cause);
        }
        (attributes.entry("gid")).and_modify(|value| *value = gid.0.to_string());
        // The `tiled` crate prefers a template's `type` to the object's own `class`.
        if let Some(class) = attributes.remove("class") {
            attributes.insert("type", class);
        }
        let is_template = node.parent().is_some_and(|it| it.has_tag_name("template"));
        if is_template && node.has_attribute("template") {
            self.error(node.range().start, "a template cannot use another");
        } else if let Some(path) = self.link(node, "template", "template") {
            attributes.insert("template", path);
        }
    }

    /// Says whether to keep it.
    fn property(&mut self, node: Node, attributes: &mut Attributes) -> bool {
        if let Some(kind @ ("class" | "list")) = node.attribute("type") {
            attributes.insert("type", kind.to_owned());
        }
        let owner = node.ancestors().nth(2).map(|it| it.tag_name().name());
        let name = node.attribute("name").unwrap_or_default();
        let value = node.attribute("value").or(node.text()).unwrap_or_default();
        let start = node.range().start;
        match (owner.unwrap_or_default(), properties::check(name, value)) {
            ("property" | "item" | "properties", _) => {}
            (_, Some(Err(expected))) => {
                let cause =
                    format!("the property `{name}` is left out, since it is not {expected}");
                self.warn_once(start, &cause);
                return false;
            }
            ("tile" | "tileset", known) if known.is_none() || name == "depth" => {
                self.idle_properties.0.insert(name.to_owned());
                self.idle_properties.1.get_or_insert(start);
            }
            _ => {}
        }
        true
    }

    fn data(&mut self, data: Node) {
        self.out.xml += "<data encoding=\"base64\">";
        let map = data.document().root_element();
        if number::<u8>(map, "infinite") == 0 {
            self.tiles(data, data, data.parent().unwrap_or(data));
        } else if data.text().is_some_and(|text| !text.trim().is_empty()) {
            self.error(
                data.range().start,
                "an infinite map's tiles must be in chunks",
            );
        } else {
            for chunk in data.children().filter(Node::is_element) {
                if !chunk.has_tag_name("chunk") {
                    self.error(chunk.range().start, "expected `<chunk>`");
                } else if let Some(attributes) = self.attributes(chunk) {
                    self.open("chunk", &attributes);
                    self.tiles(data, chunk, chunk);
                    self.out.xml += "</chunk>";
                }
            }
        }
        self.out.xml += "</data>";
    }

    /// Writes the tiles in `node`, whose size and place `sized` has.
    fn tiles(&mut self, data: Node, node: Node, sized: Node) {
        let size = ivec2(number(sized, "width"), number(sized, "height"));
        if sized.has_tag_name("chunk") {
            let corner = ivec2(number(sized, "x"), number(sized, "y"));
            let area = IRect::from_corners(corner, corner + size);
            self.tally.extent = self.tally.extent.union(area);
        }
        // Memory is taken in chunks, however thin a strip of them is used.
        let was_within = self.tally.cells <= MAX_CELLS;
        self.tally.cells += size.max(IVec2::splat(16)).as_u64vec2().element_product();
        if self.tally.cells > MAX_CELLS {
            if was_within {
                let cause = format!("a map's layers are limited to {MAX_CELLS} tiles in all");
                self.error(sized.range().start, cause);
            }
            return;
        }
        let gids = data::decode(data, node, size.element_product() as usize).and_then(|gids| {
            gids.iter().try_for_each(|gid| gid.check(self.first_gid))?;
            Ok(gids)
        });
        match gids {
            Ok(gids) => self.out.xml += &data::encode(&gids),
            Err(cause) => self.error(node.range().start, cause),
        }
    }
}

//! Checks one of Tiled's files, and writes out what is supported of it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use bevy::prelude::*;
use glyphstage_pictures::Picture;
use glyphstage_schema::{FileId, Reader, Span};
use glyphstage_tilemap::TileSheet;
use roxmltree::{Node, ParsingOptions};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::data::{self, Gid};
use super::paths::resolve;
use super::properties;
use super::schema::{self, Attribute, Element};

const MAX_DEPTH: usize = 64;
/// In all layers together.
const MAX_CELLS: u64 = 1 << 25;
/// In all tilesets together.
const MAX_TILES: u64 = 1 << 19;

#[derive(Default)]
pub(super) struct Validated {
    pub(super) xml: String,
    /// The paths of the files that it refers to, each with the name of its outermost element.
    pub(super) links: BTreeMap<String, &'static str>,
    /// Where each layer and object is, in their order.
    pub(super) places: Vec<Span>,
    /// A hash of what it says, without its comments, its layout or the folder that it is in.
    pub(super) digest: u64,
}

/// What all the files of a map come to.
#[derive(Default)]
pub(super) struct Totals {
    /// The cells that the map and its layers take, from `(0, 0)` or before.
    pub(super) extent: IRect,
    cells: u64,
    tiles: u64,
}

type Attributes<'n> = BTreeMap<&'n str, String>;

struct Validator<'s, 'w> {
    reader: &'s mut Reader<'w>,
    totals: &'s mut Totals,
    path: &'s str,
    file: FileId,
    /// The white space before the XML, which its parser does not take.
    lead: usize,
    out: Validated,
    first_gid: Option<u32>,
    /// Each kind of warning is given only where it first shows, so that it cannot crowd out the rest.
    warnings: BTreeSet<String>,
    /// The names of tile properties that mean nothing here, and where the first is.
    idle_properties: (BTreeSet<String>, Option<usize>),
}

/// Validates a file whose outermost element must be named `root`.
pub(super) fn validate(
    reader: &mut Reader,
    file: FileId,
    path: &str,
    root: &str,
    totals: &mut Totals,
) -> Validated {
    let text = reader.game.sources[file].text().clone();
    let xml = text.trim_start();
    let mut validator = Validator {
        reader,
        totals,
        path,
        file,
        lead: text.len() - xml.len(),
        out: Validated::default(),
        first_gid: None,
        warnings: BTreeSet::new(),
        idle_properties: default(),
    };
    match parse(xml) {
        Err((offset, cause)) => validator.error(offset, cause),
        Ok(tree) if !tree.root_element().has_tag_name(root) => {
            validator.error(
                tree.root_element().range().start,
                format!("expected `<{root}>`"),
            );
        }
        Ok(tree) => {
            validator.element(tree.root_element(), 0);
            validator.name_idle_properties();
            validator.out.digest = digest(&tree);
        }
    }
    validator.out
}

fn parse(xml: &str) -> Result<roxmltree::Document<'_>, (usize, String)> {
    if let Some(offset) = xml.find("<!ENTITY") {
        return Err((offset, "XML entities are not supported".into()));
    }
    if xml.starts_with('{') {
        return Err((0, "Tiled's JSON is not supported; save it as XML".into()));
    }
    let options = ParsingOptions {
        allow_dtd: true,
        ..default()
    };
    roxmltree::Document::parse_with_options(xml, options).map_err(|error| {
        let at = error.pos();
        let lines = xml.split_inclusive('\n').take(at.row as usize - 1);
        let line_start: usize = lines.map(str::len).sum();
        let columns = xml[line_start..].chars().take(at.col as usize - 1);
        let offset = line_start + columns.map(char::len_utf8).sum::<usize>();
        (offset, format!("this is not valid XML: {error}"))
    })
}

fn digest(tree: &roxmltree::Document) -> u64 {
    let hash = |seed, text: &str| xxh3_64_with_seed(text.as_bytes(), seed);
    tree.descendants().fold(0, |digest, node| {
        if node.is_text() {
            return node
                .text()
                .unwrap_or_default()
                .split_whitespace()
                .fold(digest, hash);
        }
        let attributes = node
            .attributes()
            .flat_map(|attribute| [attribute.name(), attribute.value()]);
        let name = node.is_element().then(|| node.tag_name().name());
        name.into_iter().chain(attributes).fold(digest, hash)
    })
}

fn number<T: std::str::FromStr + Default>(node: Node, name: &str) -> T {
    let value = node.attribute(name).and_then(|it| it.trim().parse().ok());
    value.unwrap_or_default()
}

fn escaped(text: &str) -> String {
    let pairs = [("&", "&amp;"), ("<", "&lt;"), ("\"", "&quot;")];
    (pairs.iter()).fold(text.to_owned(), |text, (from, to)| text.replace(from, to))
}

impl Validator<'_, '_> {
    fn span(&self, offset: usize) -> Span {
        Span::new(self.file, self.lead + offset..self.lead + offset + 1)
    }

    fn error(&mut self, offset: usize, cause: impl Into<String>) {
        self.reader.error(self.span(offset), cause.into());
    }

    fn warn_once(&mut self, offset: usize, cause: &str) {
        if self.warnings.insert(cause.to_owned()) {
            self.reader.warn(self.span(offset), cause);
        }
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
            self.totals.extent = self.totals.extent.union_point(size);
        }
        if matches!(name, "layer" | "objectgroup" | "group" | "object") {
            self.out.places.push(self.span(start));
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
                _ if self.reader.is_full() => break,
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
        let (element, errors) = (node.tag_name().name(), self.reader.error_count());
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
        (self.reader.error_count() == errors && !self.reader.is_full()).then_some(kept)
    }

    /// Notes the file that an attribute names, if the node has the attribute.
    fn link(&mut self, node: Node, name: &str, root: &'static str) -> Option<String> {
        let attribute = node.attribute_node(name)?;
        let path = resolve(self.path, attribute.value());
        match self.reader.files().read(&path) {
            Ok(_) => _ = self.out.links.insert(path.clone(), root),
            Err(error) => self.error(
                attribute.range().start,
                format!("{}: {error}", attribute.value()),
            ),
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
        let size =
            path.and_then(|path| Some(Picture::read(self.reader.files(), &path).ok()?.size()));
        let frame = uvec2(number(node, "tilewidth"), number(node, "tileheight"));
        let (margin, spacing) = (number(node, "margin"), number(node, "spacing"));
        let sheet = TileSheet::new("", frame, 0).with_gaps(margin, spacing);
        let frames = size.map_or(UVec2::ZERO, |size| sheet.fit(size));
        attributes.insert("columns", frames.x.to_string());
        attributes.insert("tilecount", frames.element_product().to_string());
        self.totals.tiles += u64::from(frames.element_product());
        if image.is_some() && frame.min_element() == 0 {
            self.error(node.range().start, "a tile's size must not be 0");
        } else if self.totals.tiles > MAX_TILES {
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
        match Picture::read(self.reader.files(), &path).map(|picture| picture.size()) {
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

    /// Returns whether to keep the property.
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
            self.totals.extent = self.totals.extent.union(area);
        }
        // Memory is taken in chunks, however thin a strip of them is used.
        let was_within = self.totals.cells <= MAX_CELLS;
        self.totals.cells += size.max(IVec2::splat(16)).as_u64vec2().element_product();
        if self.totals.cells > MAX_CELLS {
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

//! Turns Tiled's JSON into the elements that its XML would have.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::element::{Element, Failure, MAX_DEPTH, too_deep};
use crate::common::parse_json;

/// A value that has not been parsed yet, and so still knows its place.
#[derive(Clone, Copy)]
pub(super) struct Json<'t> {
    text: &'t str,
    pub(super) at: usize,
}

type Fields<'t> = BTreeMap<String, Json<'t>>;

impl<'t> Json<'t> {
    pub(super) fn new(text: &'t str) -> Result<Self, Failure> {
        Ok(Self { text, at: 0 }.inner(parse_json(text)?))
    }

    fn inner(self, raw: &'t RawValue) -> Self {
        Self {
            text: raw.get(),
            at: self.at + raw.get().as_ptr().addr() - self.text.as_ptr().addr(),
        }
    }

    fn parse<T: Deserialize<'t>>(self) -> Result<T, Failure> {
        parse_json(self.text).map_err(|(_, cause)| (self.at, cause))
    }

    pub(super) fn fields(self) -> Result<Fields<'t>, Failure> {
        let raw: BTreeMap<String, &RawValue> = self.parse()?;
        Ok(raw
            .into_iter()
            .filter(|(_, value)| value.get() != "null")
            .map(|(name, value)| (name, self.inner(value)))
            .collect())
    }

    pub(super) fn items(self) -> Result<Vec<Self>, Failure> {
        Ok(self
            .parse::<Vec<&RawValue>>()?
            .into_iter()
            .map(|item| self.inner(item))
            .collect())
    }

    fn is_object(self) -> bool {
        self.text.starts_with('{')
    }

    /// A string's text, or else the value as it is written.
    pub(super) fn scalar(self) -> Result<Cow<'t, str>, Failure> {
        if self.text.starts_with('"') {
            self.parse::<String>().map(Cow::Owned)
        } else {
            Ok(self.text.into())
        }
    }
}

/// The outermost element of a file, which is named `usual` unless the file says otherwise.
pub(super) fn root<'t>(text: &'t str, usual: &'static str) -> Result<Element<'t>, Failure> {
    let json = Json::new(text)?;
    let fields = json.fields()?;
    let kind = fields.get("type").map(|kind| kind.scalar()).transpose()?;
    let name = ["map", "tileset", "template"]
        .into_iter()
        .find(|&name| kind.as_deref() == Some(name));
    convert(name.unwrap_or(usual), json.at, fields, 0)
}

fn element<'t>(name: &'static str, json: Json<'t>, depth: usize) -> Result<Element<'t>, Failure> {
    convert(name, json.at, json.fields()?, depth + 1)
}

fn convert<'t>(
    name: &'static str,
    at: usize,
    mut fields: Fields<'t>,
    depth: usize,
) -> Result<Element<'t>, Failure> {
    if depth > MAX_DEPTH {
        return Err(too_deep(at));
    }
    let mut own = Element::new(name, at);
    if !matches!(name, "object" | "tile") {
        fields.remove("type");
    }
    own.children.extend(data(&mut fields, depth)?);
    if let Some(source) = fields.remove("image") {
        let mut image = Element::new("image", source.at);
        for (name, value) in [
            ("source", Some(source)),
            ("trans", fields.remove("transparentcolor")),
        ] {
            if let Some(value) = value {
                image.set(name, value.scalar()?, value.at);
            }
        }
        own.children.push(image);
    }
    for (key, value) in fields {
        let each = |name| {
            value
                .items()?
                .into_iter()
                .map(|item| element(name, item, depth))
                .collect::<Result<Vec<_>, _>>()
        };
        let single = [
            "tileset",
            "object",
            "objectgroup",
            "grid",
            "tileoffset",
            "text",
        ]
        .into_iter()
        .find(|&name| name == key);
        let shape = ["ellipse", "capsule", "point", "polygon", "polyline"]
            .into_iter()
            .find(|&name| name == key);
        match (&*key, single, shape) {
            ("text", ..) if name == "text" => own.text = value.scalar()?,
            (_, Some(name), _) => own.children.push(element(name, value, depth)?),
            (.., Some(name)) => own.children.extend(outline(name, value)?),
            ("layers", ..) => own.children.extend(
                value
                    .items()?
                    .into_iter()
                    .map(|item| layer(item, depth))
                    .collect::<Result<Vec<_>, _>>()?,
            ),
            ("tilesets", ..) => own.children.extend(each("tileset")?),
            ("objects", ..) => own.children.extend(each("object")?),
            // Before Tiled 1.2, tiles and their properties were objects by ID.
            ("tiles" | "tileproperties", ..) if value.is_object() => {
                for (id, inner) in value.fields()? {
                    let mut tile = if key == "tiles" {
                        element("tile", inner, depth)?
                    } else {
                        Element {
                            children: vec![properties(inner, depth)?],
                            ..Element::new("tile", inner.at)
                        }
                    };
                    tile.set("id", id, inner.at);
                    own.children.push(tile);
                }
            }
            ("tiles", ..) => own.children.extend(each("tile")?),
            ("animation", ..) => own.children.push(Element {
                children: each("frame")?,
                ..Element::new("animation", value.at)
            }),
            ("properties", ..) => own.children.push(properties(value, depth)?),
            _ => {
                let text = match value.text {
                    "true" => "1".into(),
                    "false" => "0".into(),
                    _ => value.scalar()?,
                };
                own.set(key, text, value.at);
            }
        }
    }
    Ok(own)
}

fn layer(json: Json, depth: usize) -> Result<Element, Failure> {
    let fields = json.fields()?;
    let name = match fields
        .get("type")
        .map(|kind| kind.scalar())
        .transpose()?
        .as_deref()
    {
        Some("tilelayer") => "layer",
        Some("objectgroup") => "objectgroup",
        Some("imagelayer") => "imagelayer",
        Some("group") => "group",
        _ => {
            return Err((
                json.at,
                "a layer's `type` must be tilelayer, objectgroup, imagelayer or group".into(),
            ));
        }
    };
    convert(name, json.at, fields, depth + 1)
}

/// Takes the tiles out of a layer, or out of one of its chunks.
fn data<'t>(fields: &mut Fields<'t>, depth: usize) -> Result<Option<Element<'t>>, Failure> {
    let (tiles, chunks) = (fields.remove("data"), fields.remove("chunks"));
    let Some(either) = tiles.or(chunks) else {
        return Ok(None);
    };
    let mut data = Element::new("data", either.at);
    if let Some(tiles) = tiles {
        let list = tiles
            .text
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'));
        data.text = list.map_or_else(|| tiles.scalar(), |list| Ok(list.into()))?;
    }
    for chunk in chunks.map(Json::items).transpose()?.unwrap_or_default() {
        let mut chunk = element("chunk", chunk, depth)?;
        chunk.text = chunk.children.pop().unwrap_or_default().text;
        data.children.push(chunk);
    }
    let mut option = |name| fields.remove(name).map(Json::scalar).transpose();
    data.set(
        "encoding",
        option("encoding")?.unwrap_or("csv".into()),
        either.at,
    );
    data.set(
        "compression",
        option("compression")?.unwrap_or_default(),
        either.at,
    );
    Ok(Some(data))
}

fn outline<'t>(name: &'static str, json: Json<'t>) -> Result<Option<Element<'t>>, Failure> {
    #[derive(Deserialize)]
    struct Point {
        x: f64,
        y: f64,
    }
    let mut shape = Element::new(name, json.at);
    if name.starts_with("poly") {
        let points: Vec<_> = json
            .parse::<Vec<Point>>()?
            .iter()
            .map(|Point { x, y }| format!("{x},{y}"))
            .collect();
        shape.set("points", points.join(" "), json.at);
    }
    Ok((json.text != "false").then_some(shape))
}

/// A list of properties, or else the members of a class, whose values alone tell their types.
pub(super) fn properties(json: Json, depth: usize) -> Result<Element, Failure> {
    let mut all = Element::new("properties", json.at);
    if json.is_object() {
        for (name, value) in json.fields()? {
            let mut member = property(
                "property",
                value.at,
                Fields::from([("value".to_owned(), value)]),
                depth + 1,
            )?;
            member.set("name", name, value.at);
            all.children.push(member);
        }
    } else {
        for item in json.items()? {
            all.children
                .push(property("property", item.at, item.fields()?, depth + 1)?);
        }
    }
    Ok(all)
}

fn property<'t>(
    name: &'static str,
    at: usize,
    mut fields: Fields<'t>,
    depth: usize,
) -> Result<Element<'t>, Failure> {
    if depth > MAX_DEPTH {
        return Err(too_deep(at));
    }
    let (mut own, value) = (Element::new(name, at), fields.remove("value"));
    for (key, field) in fields {
        own.set(key.to_lowercase(), field.scalar()?, field.at);
    }
    let Some(value) = value else { return Ok(own) };
    let kind = match value.text.bytes().next() {
        Some(b'{') => {
            own.children.push(properties(value, depth + 1)?);
            "class"
        }
        Some(b'[') => {
            for item in value.items()? {
                own.children
                    .push(property("item", item.at, item.fields()?, depth + 1)?);
            }
            "list"
        }
        first => {
            own.set("value", value.scalar()?, value.at);
            match first {
                Some(b'"') => "string",
                Some(b't' | b'f') => "bool",
                _ if value.text.contains(['.', 'e', 'E']) => "float",
                _ => "int",
            }
        }
    };
    // One that is written comes first, and so counts.
    own.set("type", kind, at);
    Ok(own)
}

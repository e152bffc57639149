//! Reads objects and their templates.

use bevy::prelude::*;

use super::{Parser, class_of, pair};
use crate::tiled::data::Gid;
use crate::tiled::element::Element;
use crate::tiled::model::{Object, Shape, Tilesets};
use crate::tiled::properties::Properties;
use crate::tiled::{files, schema};

fn shape(object: &Element, tilesets: &Tilesets) -> Option<Shape> {
    let gid = Gid(object.number("gid"));
    if gid.number() != 0 {
        return Some(Shape::Tile(gid, tilesets.clone()));
    }
    object.children.iter().find_map(|child| {
        let points = || {
            child
                .get("points")
                .and_then(schema::points)
                .unwrap_or_default()
                .into()
        };
        Some(match child.name {
            "ellipse" => Shape::Ellipse,
            "capsule" => Shape::Capsule,
            "point" => Shape::Point,
            "polygon" => Shape::Polygon(points()),
            "polyline" => Shape::Polyline(points()),
            "text" => Shape::Text(
                child.text.to_string(),
                child
                    .get("color")
                    .and_then(schema::color)
                    .unwrap_or(Srgba::BLACK),
            ),
            _ => return None,
        })
    })
}

impl Parser<'_, '_> {
    pub(super) fn objects(&mut self, layer: &Element, tilesets: &Tilesets) -> Vec<Object> {
        let object = |element: &Element| {
            let template = match element
                .attribute("template")
                .map(|source| self.link(source))
            {
                None => None,
                Some(Ok(path)) => {
                    let (template, errors) = (
                        files::template(self.reader, &path, self.classes),
                        self.reader.error_count(),
                    );
                    if template.is_none() && errors == 0 {
                        self.error(
                            element.at,
                            "this template leads back to the file that uses it",
                        );
                    }
                    Some(template?)
                }
                Some(Err(missing)) => self.reader.accept(missing.place, Err(missing.cause))?,
            };
            self.digest = self
                .digest
                .wrapping_add(template.as_ref().map_or(0, |template| template.1));
            let mut object = self.object(
                element,
                tilesets,
                template.as_ref().map(|template| &template.0),
            );
            object.properties = self
                .classes
                .defaults(&object.class)
                .under(&object.properties);
            Some(object)
        };
        layer.all("object").filter_map(object).collect()
    }

    pub(in crate::tiled) fn template(&mut self, root: &Element) -> Option<(Object, u64)> {
        let tilesets = self.tilesets(root)?;
        let object = self.reader.accept(
            self.place(root.at),
            root.child("object").ok_or("a template needs an object"),
        )?;
        if object.get("template").is_some() {
            self.error(object.at, "a template cannot use another");
        }
        Some((self.object(object, &tilesets, None), self.digest))
    }

    fn object(&self, element: &Element, tilesets: &Tilesets, template: Option<&Object>) -> Object {
        let base = template.cloned().unwrap_or(Object {
            opacity: 1.0,
            is_visible: true,
            ..default()
        });
        let or_base = |own: String, base| if own.is_empty() { base } else { own };
        Object {
            place: self.place(element.at),
            id: element.number("id"),
            name: or_base(
                element.get("name").unwrap_or_default().to_owned(),
                base.name,
            ),
            class: or_base(class_of(element), base.class),
            position: pair(element, ["x", "y"], 0.0).into(),
            size: vec2(
                element.parsed("width").unwrap_or(base.size.x),
                element.parsed("height").unwrap_or(base.size.y),
            ),
            rotation: element.parsed("rotation").unwrap_or(base.rotation),
            opacity: element.parsed("opacity").unwrap_or(base.opacity),
            is_visible: element
                .parsed("visible")
                .map_or(base.is_visible, |flag: u8| flag == 1),
            shape: shape(element, tilesets).unwrap_or(base.shape),
            properties: base
                .properties
                .under(&Properties::read(element, self.classes)),
        }
    }
}

//! A scene's `actors`.

use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_cells::Layer;
use glyphstage_core::{ActorVariables, Persistent, Tags};
use glyphstage_motion::GridWalker;
use glyphstage_visual::{Character, Glyph, Renderable, SpriteAnimation, YSort};
use serde::Deserialize;

use crate::components::Part;
use crate::document::{Document, Entries, Piece};
use crate::loader::Loader;
use crate::names::NameKind;
use crate::reading::{Attachment, RuleOwner, RuleReader};
use crate::report::suggestion;
use crate::scene::SceneData;

/// The most actors that a scene or a prefab comes to, and how deep they nest.
pub(crate) const MAX_ACTORS: usize = 500_000;
const MAX_LEVELS: usize = 64;

#[derive(Default, Deserialize)]
#[serde(
    rename = "Actor",
    default,
    deny_unknown_fields,
    bound(deserialize = "'de: 'a")
)]
pub(crate) struct Authored<'a> {
    id: Option<Piece<'a>>,
    prefab: Option<Piece<'a>>,
    extends: Option<Piece<'a>>,
    at: Option<Piece<'a>>,
    tile: Option<Piece<'a>>,
    depth: Option<Piece<'a>>,
    rotation: Option<Piece<'a>>,
    scale: Option<Piece<'a>>,
    enabled: Option<bool>,
    tags: Vec<Piece<'a>>,
    variables: Entries<'a>,
    components: Vec<Piece<'a>>,
    without: Vec<Piece<'a>>,
    children: Vec<Piece<'a>>,
    rules: Vec<Piece<'a>>,
}

impl<'a> Authored<'a> {
    /// A component by itself stands for an actor that has only that.
    fn read(document: &mut Document, piece: Piece<'a>) -> Option<Self> {
        let actor = match piece.name() {
            "" | "Actor" => document.split(piece)?,
            _ => Self {
                components: vec![piece],
                ..default()
            },
        };
        if let Some(piece) = actor.extends {
            document.error(
                piece,
                "only a prefab `extends` another; an actor has a `prefab`",
            );
        }
        Some(actor)
    }

    pub(crate) fn read_prefab(document: &mut Document<'a, '_>) -> Option<(Piece<'a>, Self)> {
        let whole: Piece = document.parse(document.whole())?;
        if !matches!(whole.name(), "" | "Prefab") {
            document.error(whole, "expected `Prefab(…)`");
            return None;
        }
        let mut prefab: Self = document.parse(whole.after_name())?;
        if let Some(piece) = prefab.prefab {
            document.error(piece, "a prefab builds on another with `extends`");
        }
        if let Some(piece) = prefab.at.take().or(prefab.tile.take()) {
            document.error(piece, "a prefab has no place; each use of it gives one");
        }
        prefab.prefab = prefab.extends;
        Some((whole, prefab))
    }
}

#[derive(Clone, Default)]
pub(crate) struct ActorData {
    pub(crate) id: Option<String>,
    /// What tells it from other unnamed actors in the same place: its prefab, or a component.
    pub(crate) kind: String,
    pub(crate) transform: Transform,
    pub(crate) is_disabled: bool,
    /// Whether it and all below it are part of the UI, even those with no component.
    pub(crate) is_node: bool,
    pub(crate) is_hidden: bool,
    pub(crate) tags: Tags,
    pub(crate) variables: ActorVariables,
    pub(crate) components: Vec<Part>,
    pub(crate) rules: Vec<Arc<dyn Attachment>>,
    pub(crate) children: Vec<Arc<Self>>,
    /// How many actors are below it, and in how many levels.
    pub(crate) descendants: usize,
    pub(crate) levels: usize,
}

impl ActorData {
    pub(crate) fn has<C: Reflect>(&self) -> bool {
        self.components.iter().any(|part| part.is::<C>())
    }
}

pub(crate) fn position(document: &mut Document, piece: Option<Piece>) -> Option<Vec2> {
    document.field(
        piece,
        |at: &Vec2| at.is_finite(),
        "a position must be finite",
    )
}

fn is_drawn(part: &Part) -> bool {
    part.is::<Glyph>() || part.is::<Renderable>() || part.is::<Character>()
}

impl Loader<'_> {
    pub(crate) fn actors(
        &mut self,
        document: &mut Document,
        pieces: &[Piece<'_>],
        parent_depth: f32,
        scene: &mut SceneData,
    ) -> Vec<ActorData> {
        let mut actors = Vec::with_capacity(pieces.len());
        for &piece in pieces {
            let Some(authored) = Authored::read(document, piece) else {
                scene.lost_an_actor = true;
                continue;
            };
            actors.extend(self.actor(document, (piece, authored), parent_depth, scene));
        }
        actors
    }

    /// There is none if its prefab has faults.
    pub(crate) fn actor<'a>(
        &mut self,
        document: &mut Document,
        (piece, authored): (Piece<'a>, Authored<'a>),
        parent_depth: f32,
        scene: &mut SceneData,
    ) -> Option<ActorData> {
        let id = scene.claim_id(document, authored.id);
        let mut actor = match authored.prefab {
            Some(piece) => ActorData::clone(&*self.prefab_at(document, piece)?),
            None => ActorData::default(),
        };
        actor.id = id;
        actor.transform = transform(document, &authored, actor.transform, scene);
        actor.is_disabled = authored.enabled.map_or(actor.is_disabled, |it| !it);
        actor.tags.extend(self.tags(document, &authored.tags));
        for (name, value) in self.variables(document, &authored.variables, NameKind::ActorVariable)
        {
            actor.variables.set(&name, value);
        }
        self.components(document, &authored, &mut actor, scene);
        actor
            .rules
            .extend(self.rules(document, &authored.rules, RuleOwner::Actor, scene));

        if actor.has::<GridWalker>() && scene.lacks_a_floor() {
            let walker = authored
                .components
                .iter()
                .find(|it| it.name() == "GridWalker");
            document.error(
                *walker.unwrap_or(&piece),
                "a `GridWalker` needs the scene to have a map",
            );
        }
        if actor.has::<Persistent>() && scene.id.is_some() {
            match &actor.id {
                Some(id) => _ = self.names.persistent.insert(id.clone()),
                None => document.error(piece, "an actor that is `Persistent` needs an `id`"),
            }
        }
        let depth = parent_depth + actor.transform.translation.z;
        if Layer::of_sprites(depth).is_none() && actor.components.iter().any(is_drawn) {
            let cause = format!("its depth in the world is {depth}, and must be from 0 to 999");
            document.error(authored.depth.unwrap_or(piece), cause);
        }
        for child in self.actors(document, &authored.children, depth, scene) {
            actor.descendants = actor.descendants.saturating_add(child.descendants + 1);
            actor.levels = actor.levels.max(child.levels + 1);
            actor.children.push(Arc::new(child));
        }
        if actor.descendants >= MAX_ACTORS || actor.levels > MAX_LEVELS {
            let cause = format!(
                "with its prefabs it comes to more than the limit of {MAX_ACTORS} actors in {MAX_LEVELS} levels"
            );
            document.error(piece, cause);
            return None;
        }
        Some(actor)
    }

    fn components(
        &mut self,
        document: &mut Document,
        authored: &Authored<'_>,
        actor: &mut ActorData,
        scene: &SceneData,
    ) {
        let parts = &mut actor.components;
        for &piece in &authored.without {
            let name: String = document.parse(piece).unwrap_or_default();
            if let Some(index) = parts.iter().position(|part| part.name() == name) {
                parts.remove(index);
            } else {
                let hint = suggestion(&name, parts.iter().map(Part::name));
                document.error(piece, format!("its prefab has no `{name}`{hint}"));
            }
        }
        // What it inherits is checked again only if it may have been disturbed.
        let is_altered = !(authored.components.is_empty() && authored.without.is_empty());
        let inherited = authored
            .prefab
            .filter(|_| is_altered || authored.scale.is_some());
        let mut places = vec![inherited; parts.len()];
        let mut written = Vec::new();
        for &piece in &authored.components {
            let name = piece.name();
            let index = parts.iter().position(|part| part.name() == name);
            let base = index.and_then(|index| parts[index].text.clone());
            let Some(part) = self.known.catalogue.read(document, piece, base.as_deref()) else {
                continue;
            };
            let part = if scene.id.is_some() {
                part.without_text()
            } else {
                part
            };
            if written.contains(&name) {
                document.error(piece, format!("this actor has a `{name}` already"));
            } else if let Some(index) = index {
                (parts[index], places[index]) = (part, Some(piece));
            } else {
                parts.push(part);
                places.push(Some(piece));
            }
            written.push(name);
        }

        let is_look = |it: &&Part| is_drawn(it) || it.is::<SpriteAnimation>() || it.is::<YSort>();
        if let Some(part) = parts
            .iter()
            .find(|it| !is_look(it))
            .filter(|_| actor.kind.is_empty())
        {
            actor.kind = part.name().to_owned();
        }
        let mut context = self.context(scene);
        (context.siblings, context.transform) = (&*parts, actor.transform);
        let subject = |cause| match &actor.id {
            Some(id) => format!("actor `{id}`: {cause}"),
            None => cause,
        };
        for (part, place) in parts.iter().zip(places) {
            if let Some(place) = place {
                context.at(document, place, |it| it.check(&**part).map_err(subject));
            }
        }
    }

    pub(crate) fn tags(&mut self, document: &mut Document, pieces: &[Piece<'_>]) -> Vec<String> {
        let is_valid = |tag: &String| !tag.is_empty() && !tag.contains(['#', '.']);
        let rule = "a tag is a name with no `#` or `.` in it";
        let tags = pieces
            .iter()
            .filter_map(|&it| document.field(Some(it), is_valid, rule));
        tags.inspect(|tag| self.names.define(NameKind::Tag, tag))
            .collect()
    }

    pub(crate) fn variables(
        &mut self,
        document: &mut Document,
        entries: &Entries<'_>,
        kind: NameKind,
    ) -> Vec<(String, i64)> {
        let is_valid = |name: &String| !name.is_empty() && !name.contains('.');
        let mut variables = Vec::<(String, i64)>::new();
        for &(key, value) in &entries.0 {
            let name = document.field(Some(key), is_valid, "a variable's name has no `.` in it");
            let value = match value.0 {
                "true" => Some(1),
                "false" => Some(0),
                _ => document.parse(value),
            };
            if let Some((name, value)) = name.zip(value) {
                self.names.define(kind, &name);
                variables.push((name, value));
            }
        }
        variables
    }

    pub(crate) fn rules(
        &mut self,
        document: &mut Document,
        pieces: &[Piece<'_>],
        owner: RuleOwner,
        scene: &SceneData,
    ) -> Vec<Arc<dyn Attachment>> {
        let Some(&first) = pieces.first() else {
            return Vec::new();
        };
        let Some(&RuleReader(read)) = self.known.world.get_resource() else {
            document.error(first, "rules need the app to have `StoryPlugin`");
            return Vec::new();
        };
        let mut context = self.context(scene);
        let rules = pieces
            .iter()
            .map(|&it| read(document, it, owner, &mut context));
        rules.flatten().collect()
    }
}

fn transform(
    document: &mut Document,
    actor: &Authored<'_>,
    inherited: Transform,
    scene: &SceneData,
) -> Transform {
    let is_finite = |value: &f32| value.is_finite();
    let depth = document.field(actor.depth, is_finite, "a depth must be finite");
    let rotation = document.field(actor.rotation, is_finite, "a rotation must be finite");
    let scale = document.field(
        actor.scale,
        |scale: &Vec2| scale.is_finite(),
        "a scale must be finite",
    );
    let at = position(document, actor.at);
    let on_tile = actor.tile.and_then(|piece| {
        if actor.at.is_some() {
            document.error(piece, "an actor has either `at` or `tile`, not both");
        }
        tile_center(document, piece, scene)
    });
    Transform {
        translation: (at.or(on_tile).unwrap_or_default())
            .extend(depth.unwrap_or(inherited.translation.z)),
        rotation: rotation.map_or(inherited.rotation, rotation_about_z),
        scale: scale.map_or(inherited.scale, |scale| scale.extend(1.0)),
    }
}

/// The same on every platform, as `Quat::from_rotation_z` need not be.
pub fn rotation_about_z(radians: f32) -> Quat {
    let (sin, cos) = ops::sin_cos(radians / 2.0);
    Quat::from_xyzw(0.0, 0.0, sin + 0.0, cos)
}

fn tile_center(document: &mut Document, piece: Piece, scene: &SceneData) -> Option<Vec2> {
    let cell: UVec2 = document.parse(piece).filter(|_| !scene.lost_a_map)?;
    let Some((tiles, corner)) = scene.floor() else {
        document.error(piece, "`tile` needs the scene to have a map");
        return None;
    };
    if !tiles.contains(cell) {
        let (columns, rows) = tiles.size().into();
        document.error(
            piece,
            format!("this tile is outside the first map, which is {columns}×{rows}"),
        );
    }
    Some(tiles.layout(corner).center_of(cell))
}

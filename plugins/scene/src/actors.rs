//! A scene's `actors`.

use std::sync::Arc;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy::reflect::TypeRegistry;
use glyphstage_cells::Layer;
use glyphstage_core::{Actor, Off};
use glyphstage_motion::GridWalker;
use glyphstage_ui::Layout;
use glyphstage_visual::{Character, Glyph, Renderable};
use serde::Deserialize;

use crate::document::{Document, Piece};
use crate::scene::{Loader, SceneData};

#[derive(Default, Deserialize)]
#[serde(
    rename = "Actor",
    default,
    deny_unknown_fields,
    bound(deserialize = "'de: 'a")
)]
struct Authored<'a> {
    id: Option<Piece<'a>>,
    at: Option<Piece<'a>>,
    tile: Option<Piece<'a>>,
    depth: Option<Piece<'a>>,
    rotation: Option<Piece<'a>>,
    scale: Option<Piece<'a>>,
    enabled: Option<bool>,
    components: Vec<Piece<'a>>,
    children: Vec<Piece<'a>>,
}

impl<'a> Authored<'a> {
    /// A component by itself stands for an actor that has only that.
    fn read(document: &mut Document<'a, '_>, piece: Piece<'a>) -> Option<Self> {
        match piece.name() {
            "" | "Actor" => document.parse(piece),
            _ => Some(Self {
                components: vec![piece],
                ..default()
            }),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(
    rename = "Prefab",
    default,
    deny_unknown_fields,
    bound(deserialize = "'de: 'a")
)]
struct AuthoredPrefab<'a> {
    components: Vec<Piece<'a>>,
    children: Vec<Piece<'a>>,
}

#[derive(Default)]
pub(crate) struct ActorData {
    pub(crate) id: Option<String>,
    pub(crate) transform: Transform,
    pub(crate) is_disabled: bool,
    pub(crate) is_node: bool,
    /// Switches off the looks of its prefab too.
    pub(crate) is_hidden: bool,
    pub(crate) components: Vec<Box<dyn Reflect>>,
    pub(crate) children: Vec<Self>,
    /// Its components replace those of the same type, and its children are added.
    pub(crate) prefab: Option<Arc<Self>>,
}

impl ActorData {
    /// Makes it and all below it part of the UI, even those with no component.
    pub(crate) fn make_node(&mut self) {
        self.is_node = true;
        self.children.iter_mut().for_each(Self::make_node);
    }

    pub(crate) fn spawn(&self, world: &mut World, parent: Option<Entity>, registry: &TypeRegistry) {
        let actor = self.id.clone().map(Actor::new).unwrap_or_default();
        let mut entity = world.spawn((actor, self.transform));
        let parts = || [self].into_iter().chain(self.prefab.as_deref());
        for component in parts().flat_map(|part| &part.components) {
            if let Some(reflect) =
                registry.get_type_data::<ReflectComponent>(component.as_any().type_id())
            {
                reflect.insert(&mut entity, component.as_partial_reflect(), registry);
            }
        }
        if self.is_node {
            entity.insert_if_new(Layout::default());
        }
        if self.is_disabled {
            entity.insert(Disabled);
        }
        if let Some(parent) = parent {
            entity.insert(ChildOf(parent));
        }
        let entity = entity.id();
        for child in parts().flat_map(|part| &part.children) {
            child.spawn(world, Some(entity), registry);
        }
        if self.is_hidden {
            let mut entity = world.entity_mut(entity);
            entity.insert_recursive::<Children>(Off::<Glyph>::default());
            entity.insert_recursive::<Children>(Off::<Renderable>::default());
        }
    }
}

pub(crate) fn position<'a>(
    document: &mut Document<'a, '_>,
    piece: Option<Piece<'a>>,
) -> Option<Vec2> {
    document.field(
        piece,
        |at: &Vec2| at.is_finite(),
        "a position must be finite",
    )
}

impl Loader<'_> {
    pub(crate) fn actors<'a>(
        &mut self,
        document: &mut Document<'a, '_>,
        pieces: &[Piece<'a>],
        parent_depth: f32,
        scene: &mut SceneData,
    ) -> Vec<ActorData> {
        pieces
            .iter()
            .filter_map(|&piece| {
                let actor = Authored::read(document, piece)?;
                Some(self.actor(document, (piece, actor), parent_depth, scene))
            })
            .collect()
    }

    pub(crate) fn prefab(&mut self, document: &mut Document) -> Option<ActorData> {
        let prefab: AuthoredPrefab = document.parse(document.whole())?;
        let actor = Authored {
            components: prefab.components,
            children: prefab.children,
            ..default()
        };
        let mut scene = SceneData::for_prefab();
        Some(self.actor(document, (document.whole(), actor), 0.0, &mut scene))
    }

    fn actor<'a>(
        &mut self,
        document: &mut Document<'a, '_>,
        (piece, actor): (Piece<'a>, Authored<'a>),
        parent_depth: f32,
        scene: &mut SceneData,
    ) -> ActorData {
        let id = scene.claim_id(document, actor.id);
        let transform = transform(document, &actor, scene);

        let (mut components, mut places) = (Vec::<Box<dyn Reflect>>::new(), Vec::new());
        for piece in actor.components {
            let Some(component) = self.catalogue.read(document, piece) else {
                continue;
            };
            let name = component.reflect_short_type_path();
            if components
                .iter()
                .any(|earlier| earlier.reflect_short_type_path() == name)
            {
                document.error(piece, format!("this actor has a `{name}` already"));
            }
            components.push(component);
            places.push(piece);
        }
        for (component, piece) in components.iter().zip(places) {
            let mut actors = Vec::new();
            let floor = scene.floor().map(|(tiles, _)| tiles.size());
            let checked = self.check(&**component, &components, transform, floor, &mut actors);
            if let Err(cause) = checked {
                let subject = id.as_ref().map(|id| format!("actor `{id}`: "));
                document.error(piece, format!("{}{cause}", subject.unwrap_or_default()));
            }
            let offset = document.offset_of(piece);
            (scene.wanted_actors).extend(actors.into_iter().map(|id| (offset, id)));
            if component.is::<GridWalker>() && scene.lacks_a_floor() {
                document.error(piece, "a `GridWalker` needs the scene to have a map");
            }
        }
        let depth = parent_depth + transform.translation.z;
        let is_drawn = |part: &dyn Reflect| {
            part.is::<Glyph>() || part.is::<Renderable>() || part.is::<Character>()
        };
        if Layer::of_sprites(depth).is_none() && components.iter().any(|part| is_drawn(&**part)) {
            let cause = format!("its depth in the world is {depth}, and must be from 0 to 999");
            document.error(actor.depth.unwrap_or(piece), cause);
        }
        ActorData {
            id,
            transform,
            is_disabled: actor.enabled == Some(false),
            is_node: false,
            is_hidden: false,
            components,
            children: self.actors(document, &actor.children, depth, scene),
            prefab: None,
        }
    }
}

fn transform<'a>(
    document: &mut Document<'a, '_>,
    actor: &Authored<'a>,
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
        translation: at
            .or(on_tile)
            .unwrap_or_default()
            .extend(depth.unwrap_or(0.0)),
        rotation: rotation_about_z(rotation.unwrap_or(0.0)),
        scale: scale.unwrap_or(Vec2::ONE).extend(1.0),
    }
}

/// The same on every platform, as `Quat::from_rotation_z` need not be.
pub(crate) fn rotation_about_z(radians: f32) -> Quat {
    let (sin, cos) = ops::sin_cos(radians / 2.0);
    Quat::from_xyzw(0.0, 0.0, sin + 0.0, cos)
}

fn tile_center<'a>(
    document: &mut Document<'a, '_>,
    piece: Piece<'a>,
    scene: &SceneData,
) -> Option<Vec2> {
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

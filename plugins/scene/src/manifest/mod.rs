//! Lists the actors of a scene or a prefab, so that a save can find them again after an update.

mod matching;
mod outline;
mod relocation;
mod shift;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use glyphstage_core::hash_value;
use glyphstage_schema::{ActorDef, ComponentDef, SceneDef, Sketch, Span, SymbolKind, SyntaxNode};
use serde::{Deserialize, Serialize};

use crate::Game;
use crate::origin::Names;
use outline::Outline;
pub use relocation::Relocation;

/// The actors that one file writes, with enough of each to tell it from the others.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    editor_id: Option<String>,
    /// The area of each map.
    maps: Vec<Rect>,
    kinds: Vec<Kind>,
    /// A parent comes before its children.
    actors: Vec<Entry>,
}

/// All that is written of an actor but its ID and its place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Kind {
    /// Its prefab, or else its first component that is no look.
    name: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_prefab: bool,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    tags: BTreeSet<String>,
    digest: u64,
    sketch: Sketch,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Entry {
    name: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    has_id: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    editor_id: Option<String>,
    kind: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    parent: Option<usize>,
    at: Vec2,
    /// A map of tiles has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    outline: Option<Outline>,
}

#[derive(Default)]
struct Builder {
    manifest: Manifest,
    names: Names,
    kinds: HashMap<(String, u64), usize>,
    /// The instances of a prefab share its trees, which are so read once.
    trees: BTreeMap<(usize, Vec<Span>), (u64, Sketch)>,
}

impl Builder {
    fn add(&mut self, actor: &ActorDef, name: &str, parent: Option<usize>) -> (u64, Sketch) {
        let index = self.manifest.actors.len();
        let (has_id, at) = (actor.id.is_some(), actor.transform.translation.truncate());
        self.manifest.actors.push(Entry {
            name: name.to_owned(),
            has_id,
            editor_id: actor.editor_id.clone(),
            kind: 0,
            parent,
            at,
            outline: actor.inserted().map(Outline::of),
        });

        let (own, mut sketch) = self.describe_trees(actor);
        let mut digest = hash_value(&(own, &actor.tags, &actor.variables));
        let variables = actor.variables.iter().map(|(name, _)| name);
        for word in actor.tags.iter().map(String::as_str).chain(variables) {
            sketch.add_text(word);
        }
        for child in &actor.children {
            let child_name = self.names.of_actor(child, name);
            let (child_digest, child_sketch) = self.add(child, &child_name, Some(index));
            digest = digest.wrapping_add(hash_value(&(child_digest, &child.id)));
            sketch |= child_sketch;
        }
        let kinds = &mut self.manifest.kinds;
        self.manifest.actors[index].kind = *self
            .kinds
            .entry((actor.kind.clone(), digest))
            .or_insert_with(|| {
                let (is_prefab, tags) = (actor.prefab.is_some(), actor.tags.0.clone());
                kinds.push(Kind {
                    name: actor.kind.clone(),
                    is_prefab,
                    tags,
                    digest,
                    sketch,
                });
                kinds.len() - 1
            });
        (digest, sketch)
    }

    fn describe_trees(&mut self, actor: &ActorDef) -> (u64, Sketch) {
        let spans = actor.trees.iter().map(|tree| tree.span).collect();
        *self
            .trees
            .entry((Arc::as_ptr(&actor.components).addr(), spans))
            .or_insert_with(|| {
                let (mut digest, mut sketch) = (0_u64, Sketch::default());
                let written = actor.components.iter().filter_map(ComponentDef::tree);
                for tree in written.chain(actor.trees.iter().flat_map(SyntaxNode::one_or_many)) {
                    digest = digest.wrapping_add(tree.digest());
                    sketch |= Sketch::of(tree);
                }
                (digest, sketch)
            })
    }

    fn add_fixture(&mut self, actor: &ActorDef) {
        let name = self.names.of_fixture(actor);
        self.add(actor, &name, None);
    }
}

impl Manifest {
    fn of_scene(scene: &SceneDef) -> Self {
        let mut builder = Builder::default();
        builder.manifest.editor_id.clone_from(&scene.editor_id);
        for map in &scene.maps {
            builder.manifest.maps.push(map.bounds);
            builder.add_fixture(&map.actor);
        }
        for actor in &scene.actors {
            let name = builder.names.of_actor(actor, "");
            builder.add(actor, &name, None);
        }
        for camera in &scene.cameras {
            builder.add_fixture(camera);
        }
        builder.manifest
    }

    fn of_prefab(prefab: &ActorDef) -> Self {
        let mut builder = Builder::default();
        builder.add(prefab, "", None);
        builder.manifest
    }

    /// The ID that its scene has today, if that is a level which an editor knows by an ID of its own.
    pub fn level_in<'g>(&self, game: &'g Game) -> Option<&'g str> {
        let own = self.editor_id.as_ref()?;
        let mut scenes = game.definition.scenes.iter();
        scenes
            .find(|(_, scene)| scene.editor_id.as_ref() == Some(own))
            .map(|(id, _)| id.as_str())
    }

    /// The prefabs that its actors are made from.
    pub fn prefabs(&self) -> impl Iterator<Item = &str> {
        self.kinds
            .iter()
            .filter(|kind| kind.is_prefab)
            .map(|kind| kind.name.as_str())
    }

    /// A hash of all that is written of its first actor, which in a prefab is the whole.
    pub fn digest(&self) -> Option<u64> {
        Some(self.kinds.get(self.actors.first()?.kind)?.digest)
    }

    /// Whether its indices lead anywhere, which those from a file need not.
    fn is_sound(&self) -> bool {
        let is_sound = |(index, actor): (usize, &Entry)| {
            actor.kind < self.kinds.len() && actor.parent.is_none_or(|parent| parent < index)
        };
        self.actors.iter().enumerate().all(is_sound)
    }
}

/// The manifests that have been asked for so far.
#[derive(Default)]
pub(crate) struct Manifests(Mutex<BTreeMap<(SymbolKind, String), Arc<Manifest>>>);

impl Game {
    /// The manifest of a scene or a prefab. It is empty if there is no such file.
    pub fn manifest(&self, kind: SymbolKind, id: &str) -> Arc<Manifest> {
        let make = || match kind {
            SymbolKind::Scene => self
                .definition
                .scenes
                .get(id)
                .map(|scene| Manifest::of_scene(scene)),
            _ => self
                .definition
                .prefabs
                .get(id)
                .map(|prefab| Manifest::of_prefab(prefab)),
        };
        let mut known = self
            .manifests
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        known
            .entry((kind, id.to_owned()))
            .or_insert_with(|| Arc::new(make().unwrap_or_default()))
            .clone()
    }
}

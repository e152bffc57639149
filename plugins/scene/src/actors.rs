//! Reads actors, and merges them with their prefabs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_core::{Persistent, rotation_about_z};
use glyphstage_schema::{
    ActorDef, CheckContext, ComponentDef, ErrorMessage, Language, Reader, Role, SymbolKind,
    SyntaxNode, WrittenActor,
};

const MAX_LEVELS: usize = 64;
/// How long a chain of prefabs that extend or hold one another can be.
const MAX_CHAIN: usize = 32;
const OWN_FIELDS: [&str; 14] = [
    "id",
    "prefab",
    "extends",
    "at",
    "tile",
    "depth",
    "rotation",
    "scale",
    "enabled",
    "tags",
    "variables",
    "components",
    "without",
    "children",
];

/// What an actor has from its ancestors.
#[derive(Clone, Copy, Default)]
struct Ancestry {
    depth: f32,
    is_child: bool,
    /// Whether its top-level ancestor ends with the scene, and would take it along.
    ends_with_parent: bool,
}

pub(crate) struct ActorReader<'a, 'w> {
    pub(crate) reader: &'a mut Reader<'w>,
    pub(crate) language: &'w Language,
    fields: Vec<&'w str>,
    prefab_paths: BTreeMap<String, String>,
    /// The prefabs that have been read, with or without errors.
    read_prefabs: BTreeSet<String>,
    /// The prefabs that are being read, each for the sake of the one before.
    open_prefabs: Vec<String>,
}

impl<'a, 'w> ActorReader<'a, 'w> {
    pub(crate) fn new(
        reader: &'a mut Reader<'w>,
        language: &'w Language,
        prefab_paths: BTreeMap<String, String>,
    ) -> Self {
        let added = language.actor_fields().map(|(name, _)| name);
        Self {
            reader,
            language,
            fields: OWN_FIELDS.into_iter().chain(added).collect(),
            prefab_paths,
            read_prefabs: BTreeSet::new(),
            open_prefabs: Vec::new(),
        }
    }

    pub(crate) fn read_prefabs(&mut self) {
        for id in self.reader.game.prefab_ids.clone() {
            self.prefab(&id);
        }
    }

    /// A list of actors at a scene's top level.
    pub(crate) fn read_roots(&mut self, list: &SyntaxNode) -> Vec<ActorDef> {
        self.actors(Some(list), Ancestry::default())
    }

    /// Reads a prefab, unless it has been read. There is none if it has errors.
    fn prefab(&mut self, id: &str) -> Option<Arc<ActorDef>> {
        if self.read_prefabs.insert(id.to_owned()) {
            let errors = self.reader.error_count();
            self.open_prefabs.push(id.to_owned());
            let prefab = self.prefab_file(id);
            self.open_prefabs.pop();
            if let Some(mut prefab) = prefab
                && self.reader.error_count() == errors
            {
                id.clone_into(&mut prefab.kind);
                prefab.prefab = Some(id.into());
                self.reader
                    .game
                    .prefabs
                    .insert(id.to_owned(), Arc::new(prefab));
            }
        }
        self.reader.game.prefabs.get(id).cloned()
    }

    fn prefab_file(&mut self, id: &str) -> Option<ActorDef> {
        let node = self.reader.open_ron(self.prefab_paths.get(id)?)?;
        self.reader
            .symbol(node.span, SymbolKind::Prefab, id, Role::Define);
        self.reader.record(&node, "Prefab", &self.fields)?;
        if let Some(field) = node.get("prefab") {
            self.reader
                .error(field.span, "a prefab builds on another with `extends`");
        }
        if let Some(place) = node.get("at").or(node.get("tile")) {
            self.reader.error(
                place.span,
                "a prefab has no place; each use of it gives one",
            );
        }
        let components = self.reader.list(node.get("components"));
        self.actor(&node, node.get("extends"), components, Ancestry::default())
    }

    fn prefab_named_by(&mut self, node: &SyntaxNode) -> Option<Arc<ActorDef>> {
        let id: String = self.reader.value(node)?;
        let verdict = if let Some(first) = self.open_prefabs.iter().position(|open| *open == id) {
            let cycle = self.open_prefabs[first..].join(" → ");
            let cause = format!("prefabs cannot use each other in a circle: {cycle} → {id}");
            Err(ErrorMessage::new("cycle", cause))
        } else if self.open_prefabs.len() >= MAX_CHAIN {
            Err(ErrorMessage::new(
                "limit",
                format_args!("a chain of prefabs is limited to {MAX_CHAIN}"),
            ))
        } else {
            self.reader.require_prefab(node.span, &id)
        };
        self.reader.accept(node.span, verdict)?;
        self.prefab(&id)
    }

    fn actors(&mut self, list: Option<&SyntaxNode>, ancestry: Ancestry) -> Vec<ActorDef> {
        let nodes = self.reader.list(list);
        if let Some(excess) = nodes.get(ActorDef::MAX_COUNT) {
            let cause = format!("a scene is limited to {} actors", ActorDef::MAX_COUNT);
            self.reader
                .error(excess.span, ErrorMessage::new("limit", cause));
            self.reader.scene.lost_an_actor = true;
            return Vec::new();
        }
        let mut actors = Vec::with_capacity(nodes.len());
        for node in nodes {
            match self.listed_actor(node, ancestry) {
                Some(actor) => actors.push(actor),
                None => self.reader.scene.lost_an_actor = true,
            }
        }
        actors
    }

    fn listed_actor(&mut self, node: &SyntaxNode, ancestry: Ancestry) -> Option<ActorDef> {
        if self.reader.is_full() {
            return None;
        }
        if !matches!(node.name(), None | Some("Actor")) {
            // A component by itself stands for an actor that has only that.
            return self.actor(
                &SyntaxNode::unit(node.span),
                None,
                std::slice::from_ref(node),
                ancestry,
            );
        }
        self.reader.record(node, "Actor", &self.fields)?;
        if let Some(field) = node.get("extends") {
            self.reader.error(
                field.span,
                "only a prefab `extends` another; an actor has a `prefab`",
            );
        }
        let components = self.reader.list(node.get("components"));
        self.actor(node, node.get("prefab"), components, ancestry)
    }

    fn actor(
        &mut self,
        node: &SyntaxNode,
        prefab: Option<&SyntaxNode>,
        components: &[SyntaxNode],
        ancestry: Ancestry,
    ) -> Option<ActorDef> {
        let id = self.reader.claim_id(node.get("id"));
        let mut actor = match prefab {
            Some(name) => ActorDef::clone(&*self.prefab_named_by(name)?),
            None => ActorDef::default(),
        };
        actor.id = id;
        actor.spans.push(node.span);
        actor.transform = transform(self.reader, node, actor.transform);
        if let Some(is_enabled) = self.reader.optional::<bool>(node.get("enabled")) {
            actor.is_disabled = !is_enabled;
        }
        actor.tags.extend(self.reader.tags(node.get("tags")));
        let variables = self
            .reader
            .variables(node.get("variables"), SymbolKind::ActorVariable);
        actor.variables.overlay(&variables);
        // What comes from the prefab has been checked, unless this actor disturbs it.
        if !components.is_empty() || node.get("without").or(node.get("scale")).is_some() {
            self.components(node, prefab, components, &mut actor);
        }
        for (name, read) in self.language.actor_fields() {
            if let Some(field) = node.get(name) {
                read(self.reader, field, &mut actor);
                actor.trees.push(field.clone());
            }
        }

        let depth = ancestry.depth + actor.transform.translation.z;
        WrittenActor {
            actor: &actor,
            node,
            depth,
        }
        .check(self.reader);
        let persists = actor.component::<Persistent>().is_some();
        if persists {
            self.check_persistent(node, &actor, ancestry);
        }
        let is_top = self.open_prefabs.is_empty() && !ancestry.is_child;
        let below = Ancestry {
            depth,
            is_child: true,
            ends_with_parent: ancestry.ends_with_parent || (is_top && !persists),
        };
        for child in self.actors(node.get("children"), below) {
            actor.add_child(child);
        }
        if actor.descendants >= ActorDef::MAX_COUNT || actor.levels > MAX_LEVELS {
            let cause = format!(
                "with its prefabs it comes to more than the limit of {} actors in {MAX_LEVELS} levels",
                ActorDef::MAX_COUNT
            );
            self.reader
                .error(node.span, ErrorMessage::new("limit", cause));
            return None;
        }
        Some(actor)
    }

    fn check_persistent(&mut self, node: &SyntaxNode, actor: &ActorDef, ancestry: Ancestry) {
        let is_in_scene = self.reader.scene.id.is_some();
        if ancestry.ends_with_parent || (ancestry.is_child && !is_in_scene) {
            let cause = "a child ends with its parent, so it cannot be `Persistent`; put it at the top level, or make that `Persistent`";
            self.reader.error(node.span, cause);
        } else if let Some(id) = &actor.id {
            self.reader.game.persistent_ids.insert(id.clone());
        } else if is_in_scene {
            self.reader
                .error(node.span, "an actor that is `Persistent` needs an `id`");
        }
    }

    fn components(
        &mut self,
        node: &SyntaxNode,
        prefab: Option<&SyntaxNode>,
        written: &[SyntaxNode],
        actor: &mut ActorDef,
    ) {
        let components = Arc::make_mut(&mut actor.components);
        for item in self.reader.list(node.get("without")) {
            let name: Option<String> = self.reader.value(item);
            match (
                components
                    .iter()
                    .position(|own| Some(own.name()) == name.as_deref()),
                name,
            ) {
                (Some(index), _) => _ = components.remove(index),
                (None, Some(name)) => {
                    let message = ErrorMessage::new(
                        "unknown-component",
                        format_args!("its prefab has no `{name}`"),
                    );
                    self.reader.error(
                        item.span,
                        message.suggesting(&name, components.iter().map(ComponentDef::name)),
                    );
                }
                (None, None) => {}
            }
        }
        // Where each component is written here, if it is.
        let mut places: Vec<Option<&SyntaxNode>> = vec![None; components.len()];
        for item in written {
            let index = components
                .iter()
                .position(|own| Some(own.name()) == item.name());
            let is_repeat = index.is_some_and(|index| places[index].is_some());
            match (
                self.reader
                    .component(item, index.map(|index| &components[index])),
                index,
            ) {
                (None, _) => {}
                (Some(component), _) if is_repeat => {
                    let cause = format!("this actor has a `{}` already", component.name());
                    self.reader
                        .error(item.span, ErrorMessage::new("duplicate", cause));
                }
                (Some(component), Some(index)) => {
                    components[index] = component;
                    places[index] = Some(item);
                }
                (Some(component), None) => {
                    components.push(component);
                    places.push(Some(item));
                }
            }
        }

        if actor.kind.is_empty()
            && let Some(first) = components
                .iter()
                .find(|component| !self.language.is_look(&***component))
        {
            first.name().clone_into(&mut actor.kind);
        }
        for (component, place) in actor.components.iter().zip(places) {
            if let Some(place) = place.or(prefab) {
                CheckContext::new(self.reader, place, Some(actor)).check_component(&**component);
            }
        }
    }
}

fn transform(reader: &mut Reader, node: &SyntaxNode, inherited: Transform) -> Transform {
    let is_finite = |value: &f32| value.is_finite();
    let depth = reader.checked(node.get("depth"), is_finite, "a depth must be finite");
    let rotation = reader.checked(node.get("rotation"), is_finite, "a rotation must be finite");
    let scale = reader.checked(
        node.get("scale"),
        |scale: &Vec2| scale.is_finite(),
        "a scale must be finite",
    );
    let mut at = reader.position(node.get("at"));
    // A prefab's `tile` has been reported already.
    if let Some(tile) = node.get("tile")
        && reader.scene.id.is_some()
    {
        if node.get("at").is_some() {
            reader.error(tile.span, "an actor has either `at` or `tile`, not both");
        }
        at = tile_center(reader, tile);
    }
    Transform {
        translation: at
            .unwrap_or_default()
            .extend(depth.unwrap_or(inherited.translation.z)),
        rotation: rotation.map_or(inherited.rotation, rotation_about_z),
        scale: scale.map_or(inherited.scale, |scale| scale.extend(1.0)),
    }
}

fn tile_center(reader: &mut Reader, node: &SyntaxNode) -> Option<Vec2> {
    let cell: UVec2 = reader.value(node)?;
    let center = match reader.scene.floor() {
        _ if reader.scene.lost_a_map => return None,
        Some((tiles, corner)) if tiles.contains(cell) => Ok(tiles.layout(corner).center_of(cell)),
        Some((tiles, _)) => {
            let UVec2 { x, y } = tiles.size();
            Err(format!(
                "this tile is outside the first map, which is {x}×{y}"
            ))
        }
        None => Err("`tile` needs the scene to have a map".to_owned()),
    };
    reader.accept(node.span, center)
}

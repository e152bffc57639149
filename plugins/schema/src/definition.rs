//! Scenes and actors as they have been read, ready to spawn.

use std::any::Any;
use std::collections::BTreeSet;
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_core::{ActorVariables, Tags, TileGrid};

use crate::components::ComponentDef;
use crate::diagnostics::ErrorMessage;
use crate::syntax::{Span, SyntaxNode};

/// Data that each spawn of an actor is given, beyond components that RON can name.
pub trait Attachment: Any + Send + Sync {
    /// Gives the data to one spawn, after its components.
    fn attach(&self, entity: &mut EntityWorldMut);
}

struct Inserted<B>(B);

impl<B: Bundle + Clone> Attachment for Inserted<B> {
    fn attach(&self, entity: &mut EntityWorldMut) {
        entity.insert(self.0.clone());
    }
}

/// An actor with its prefab merged in. Clones are cheap.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct ActorDef {
    /// Unique in its scene.
    pub id: Option<String>,
    /// What tells it in a save from other actors with no ID in the same place, such as its prefab.
    pub kind: String,
    /// What the editor that it is imported from knows it by. A save follows this before all else.
    pub editor_id: Option<String>,
    /// The ID of the prefab that it is made from.
    pub prefab: Option<Arc<str>>,
    /// What else is written of it, such as its rules. With these a save tells it from its like.
    pub trees: Vec<SyntaxNode>,
    /// Where it is written: in each prefab that it is made from, and last in its own file.
    pub spans: Vec<Span>,
    /// Relative to its parent.
    pub transform: Transform,
    /// Whether it starts disabled.
    pub is_disabled: bool,
    /// The actor's tags.
    pub tags: Tags,
    /// The actor's variables.
    pub variables: ActorVariables,
    /// Inserted in this order, so a later one replaces an earlier one of its type.
    pub components: Arc<Vec<ComponentDef>>,
    /// Attached in this order.
    pub attachments: Vec<Arc<dyn Attachment>>,
    /// The actor's children.
    pub children: Vec<Arc<Self>>,
    /// How many actors are below it.
    pub descendants: usize,
    /// How many levels of actors are below it.
    pub levels: usize,
}

impl ActorDef {
    /// The most actors that a scene or a prefab may come to.
    pub const MAX_COUNT: usize = 500_000;

    /// An empty actor at the origin; see [`Self::kind`].
    pub fn of_kind(kind: impl Into<String>) -> Self {
        Self {
            kind: kind.into(),
            ..default()
        }
    }

    /// One of its components.
    pub fn component<C: Component + Reflect>(&self) -> Option<&C> {
        self.components
            .iter()
            .find_map(|component| component.downcast_ref())
    }

    /// Has every spawn of the actor get a copy of a bundle.
    pub fn insert<B: Bundle + Clone>(&mut self, bundle: B) {
        self.attachments.push(Arc::new(Inserted(bundle)));
    }

    /// The bundle of this type that [`Self::insert`] was given.
    pub fn inserted<B: Bundle + Clone>(&self) -> Option<&B> {
        let mut attachments = self
            .attachments
            .iter()
            .map(|attachment| &**attachment as &dyn Any);
        let Inserted(bundle) = attachments.find_map(<dyn Any>::downcast_ref)?;
        Some(bundle)
    }

    /// Adds a child after those that it has.
    pub fn add_child(&mut self, child: Self) {
        self.descendants = self.descendants.saturating_add(child.descendants + 1);
        self.levels = self.levels.max(child.levels + 1);
        self.children.push(Arc::new(child));
    }
}

/// A map, which is an actor whose position is its corner.
#[derive(Clone)]
pub struct MapDef {
    /// What is spawned.
    pub actor: ActorDef,
    /// The part of the world that the map covers.
    pub bounds: Rect,
}

impl MapDef {
    /// The map's tiles, if its actor has had a [`TileGrid`] [inserted](ActorDef::insert).
    pub fn tiles(&self) -> Option<&TileGrid> {
        self.actor.inserted()
    }

    /// The map's position.
    pub fn corner(&self) -> Vec2 {
        self.actor.transform.translation.truncate()
    }
}

/// What a scene's sections have come to. Its three lists are spawned in the order they stand here.
#[derive(Default)]
#[non_exhaustive]
pub struct SceneDef {
    /// The scene's ID. There is none while a prefab or `game.ron` is being read.
    pub id: Option<Arc<str>>,
    /// What an editor knows it by, if it is a level that takes its ID from there. A save follows this.
    pub editor_id: Option<String>,
    /// The scene's maps.
    pub maps: Vec<MapDef>,
    /// The scene's actors.
    pub actors: Vec<ActorDef>,
    /// Spawned once the player has arrived, so that they can start there.
    pub cameras: Vec<ActorDef>,
    /// The IDs of its maps and actors, at any level.
    pub ids: BTreeSet<String>,
    /// Those of `ids` that an importer has made up, which give way to one that the scene writes.
    pub provisional_ids: BTreeSet<String>,
    /// Whether a map was left out for its errors, so that what refers to it is not blamed too.
    pub lost_a_map: bool,
    /// The same, for an actor.
    pub lost_an_actor: bool,
}

impl SceneDef {
    /// Takes an ID for a map or an actor, and returns whether it was free or only provisional.
    pub fn claim_id(&mut self, id: &str) -> bool {
        if !self.provisional_ids.remove(id) {
            return self.ids.insert(id.to_owned());
        }
        for actor in self
            .maps
            .iter_mut()
            .map(|map| &mut map.actor)
            .chain(&mut self.actors)
        {
            actor.id.take_if(|own| own == id);
        }
        true
    }

    /// The first map of tiles, and its corner. Tiles and walkers are placed on it.
    pub fn floor(&self) -> Option<(&TileGrid, Vec2)> {
        self.maps
            .iter()
            .find_map(|map| Some((map.tiles()?, map.corner())))
    }

    /// The map with this ID.
    pub fn map(&self, id: &str) -> Result<&MapDef, ErrorMessage> {
        let found = self
            .maps
            .iter()
            .find(|map| map.actor.id.as_deref() == Some(id));
        found.ok_or_else(|| {
            let ids = self.maps.iter().filter_map(|map| map.actor.id.as_deref());
            ErrorMessage::new("unknown-map", format_args!("there is no map `{id}`"))
                .suggesting(id, ids)
        })
    }

    /// Fails if the scene has a first map, and a cell is not on it.
    pub fn require_cell(&self, cell: UVec2) -> Result<(), String> {
        match self.floor().map(|(tiles, _)| tiles.size()) {
            Some(size) if cell.cmpge(size).any() => Err(format!(
                "`Tile({}, {})` is outside the first map, which is {}×{}",
                cell.x, cell.y, size.x, size.y
            )),
            _ => Ok(()),
        }
    }
}

/// Something that a game's files put into the world for as long as they are its game.
pub trait Setting: Send + Sync + 'static {
    /// Runs when the game starts, and when it has been reloaded.
    fn apply(&self, world: &mut World);

    /// Runs before a reloaded game's settings are applied, in case they leave this one out.
    fn revert(&self, _world: &mut World) {}
}

impl<F: Fn(&mut World) + Send + Sync + 'static> Setting for F {
    fn apply(&self, world: &mut World) {
        self(world);
    }
}

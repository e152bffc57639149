//! How one type is hashed, copied and saved.

use bevy::ecs::component::Mutable;
use bevy::ecs::relationship::Relationship;
use bevy::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::checkpoint::{Copier, Undo};
use super::form::{Codec, Diff, MapFn, restore_link};
use super::hash::{HashRows, hash_rows};
use super::{StateClass, hash_value};
use crate::{Off, SpawnKey};

/// All that the kit needs to know of one type of state. Give it to [`StateApp`](super::StateApp).
///
/// ```
/// # use bevy::prelude::*;
/// # use glyphstage_core::*;
/// #[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
/// struct Hat(String);
///
/// App::new()
///     .add_plugins(CorePlugin)
///     .register_component_state(StateDef::<Hat>::look("hat"));
/// ```
#[must_use]
pub struct StateDef<T: Component> {
    pub(super) name: String,
    pub(super) copier: Copier<T>,
    pub(super) hash: Option<HashRows<T>>,
    pub(super) codec: Option<Codec<T>>,
    pub(super) diff: Option<Diff<T>>,
    pub(super) is_same: Option<fn(&T, &T) -> bool>,
    /// What an entity that lacks the component counts as having.
    pub(super) empty: Option<fn() -> T>,
    pub(super) map_entities: Option<MapFn<T>>,
    pub(super) put_back: Option<fn(&mut World, T)>,
    pub(super) undo: Undo<T>,
    pub(super) is_players: bool,
    can_be_off: bool,
}

/// Constructors for the types that can be cloned and changed in place.
impl<T: Component<Mutability = Mutable> + Clone> StateDef<T> {
    /// A [shared](StateClass::Shared) type.
    pub fn shared(name: &str) -> Self
    where
        T: Serialize + DeserializeOwned,
    {
        Self::look(name).hashed()
    }

    /// A [look](StateClass::Look).
    pub fn look(name: &str) -> Self
    where
        T: Serialize + DeserializeOwned,
    {
        Self::transient(name).saved().switchable()
    }

    /// A [transient](StateClass::Transient) type, unless it is then hashed or saved.
    pub fn transient(name: &str) -> Self {
        Self::new(name, Copier::in_place())
    }
}

impl<T: Component> StateDef<T> {
    fn new(name: &str, copier: Copier<T>) -> Self {
        Self {
            name: name.to_owned(),
            copier,
            hash: None,
            codec: None,
            diff: None,
            is_same: None,
            empty: None,
            map_entities: None,
            put_back: None,
            undo: Undo::Restore,
            is_players: false,
            can_be_off: false,
        }
    }

    /// A transient type that `copy` copies, and that is put back by inserting it.
    pub fn copied_by(name: &str, copy: fn(&T) -> T) -> Self {
        Self::new(name, Copier::inserting(move |value| Some(copy(value))))
    }

    pub(super) fn serialized(name: &str) -> Self
    where
        T: Serialize + DeserializeOwned,
    {
        let copy = |value: &T| serde_value::to_value(value).ok()?.deserialize_into().ok();
        let def = Self::new(name, Copier::inserting(copy));
        def.saved().hashed().switchable()
    }

    /// A component that holds no data. It is saved, and not hashed.
    pub fn marker(name: &str) -> Self
    where
        T: Default,
    {
        Self::copied_by(name, |_| T::default()).saved_as(
            |_, _, _| true,
            |entity, _| _ = entity.insert_if_new(T::default()),
        )
    }

    /// A relationship between entities that have a `SpawnKey`. It is saved, and not hashed.
    pub fn link(name: &str) -> Self
    where
        T: Relationship,
    {
        Self::copied_by(name, |link| <T as Relationship>::from(link.get()))
            .with_entities(|link, map| *link = <T as Relationship>::from(map(link.get())))
            .saved_as(
                |link, _, world| world.get::<SpawnKey>(link.get()).copied(),
                restore_link::<T>,
            )
    }

    /// Hashes the value.
    pub fn hashed(self) -> Self
    where
        T: Serialize,
    {
        self.hashed_by(hash_value)
    }

    /// Hashes what `hash` gives, which should be 0 for a value that play has not used.
    pub fn hashed_by(mut self, hash: impl Fn(&T) -> u64 + Send + Sync + 'static) -> Self {
        self.hash = Some(hash_rows(hash));
        self
    }

    /// Saves the value as it serialises.
    pub fn saved(mut self) -> Self
    where
        T: Serialize + DeserializeOwned,
    {
        self.codec = Some(Codec::plain());
        self
    }

    /// Saves a component as an `S`. `restore` runs once those that are simply inserted are back.
    pub fn saved_as<S: Serialize + DeserializeOwned + 'static>(
        mut self,
        store: fn(&T, Entity, &World) -> S,
        restore: fn(&mut EntityWorldMut, S),
    ) -> Self {
        self.codec = Some(Codec::custom(store, move |world, entity, saved| {
            restore(&mut world.entity_mut(entity), saved);
        }));
        self
    }

    /// Saves a resource as an `S`. `restore` runs once all components are back.
    pub fn resource_saved_as<S: Serialize + DeserializeOwned + 'static>(
        mut self,
        store: fn(&World) -> S,
        restore: fn(&mut World, S),
    ) -> Self {
        self.codec = Some(Codec::custom(
            move |_, _, world| store(world),
            move |world, _, saved| restore(world, saved),
        ));
        self
    }

    /// Saves the value as it serialises, with one more field for what serde skips, such as what an
    /// author must not write.
    pub fn saved_with<S>(
        mut self,
        field: &'static str,
        get: fn(&T) -> S,
        set: fn(&mut T, S),
    ) -> Self
    where
        T: Serialize + DeserializeOwned,
        S: Serialize + DeserializeOwned + Default + 'static,
    {
        self.codec = Some(Codec::with_field(field, get, set));
        self
    }

    /// Says what play has changed in a component's [baseline](super::Baseline), and how to make
    /// that change to another, where going field by field would be wrong.
    pub fn diffed_by(
        mut self,
        diff: fn(&T, &T, EntityRef) -> Option<Value>,
        patch: fn(&T, &Value, EntityRef) -> serde_json::Result<T>,
    ) -> Self {
        self.diff = Some(Diff { diff, patch });
        self
    }

    /// Has a save compare a large component with its baseline before it serialises either.
    pub fn compared(mut self) -> Self
    where
        T: PartialEq,
    {
        self.is_same = Some(T::eq);
        self
    }

    /// Says that to lack this component is to have its default, as with a set of tags.
    pub fn empty_by_default(mut self) -> Self
    where
        T: Default,
    {
        self.empty = Some(T::default);
        self
    }

    /// Has `map` replace each `Entity` in the value, since an actor that comes back has a new one.
    ///
    /// To save one, mark its field `#[serde(with = "entity_as_key")]`.
    pub fn with_entities(mut self, map: fn(&mut T, &mut dyn FnMut(Entity) -> Entity)) -> Self {
        self.map_entities = Some(map);
        self
    }

    /// Has `put_back` give a resource a checkpoint's copy, so that it can keep its local part.
    pub fn put_back_by(mut self, put_back: fn(&mut World, T)) -> Self {
        self.put_back = Some(put_back);
        self
    }

    /// Has an undo leave a resource as it is.
    pub fn left_by_undo(mut self) -> Self {
        self.undo = Undo::Leave;
        self
    }

    /// Has both an undo and the end of a game leave a resource as it is, as they do the settings.
    pub fn owned_by_player(mut self) -> Self {
        self.is_players = true;
        self.left_by_undo()
    }

    /// Has an undo give a resource its copy by `undo`, which can keep a part of it.
    pub fn undone_by(mut self, undo: fn(&mut World, T)) -> Self {
        self.undo = Undo::By(undo);
        self
    }

    /// Registers whether a component is [`Off`] too.
    pub fn switchable(mut self) -> Self {
        self.can_be_off = true;
        self
    }

    pub(super) fn class(&self) -> StateClass {
        match (&self.hash, &self.codec) {
            (Some(_), _) => StateClass::Shared,
            (None, Some(_)) => StateClass::Look,
            (None, None) => StateClass::Transient,
        }
    }

    pub(super) fn off_marker(&self) -> Option<StateDef<Off<T>>> {
        let marker = StateDef::marker(&format!("{}.off", self.name));
        self.can_be_off.then(|| match self.hash {
            Some(_) => marker.hashed_by(|_| 0),
            None => marker,
        })
    }
}

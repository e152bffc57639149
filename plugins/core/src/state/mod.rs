//! The registry of everything that makes up the simulation's state.
//!
//! A type is registered once, with its [class](StateClass). The hash, the checkpoint and the save
//! all come from that.

mod baseline;
mod checkpoint;
mod def;
mod form;
mod hash;
mod hasher;
pub mod json;
mod links;
mod reflected;
mod registry;
mod snapshot;
mod transform;
mod unsaveable;

use bevy::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use baseline::Baseline;
pub(crate) use checkpoint::note_step;
pub use checkpoint::{Checkpoint, Remains, Resimulating, is_restoring};
pub use def::StateDef;
pub use form::entity_as_key;
pub(crate) use form::{entities_to_keys, keys_to_entities};
pub use hash::{LookOnly, StateHash, has_shared_state, state_hash, state_hashes};
pub use hasher::hash_value;
pub(crate) use hasher::mix;
pub use links::AssetLinks;
pub use reflected::register_reflected;
pub use registry::{StateClass, saved_names, state_class, state_names};
pub use snapshot::{SavedEntity, Snapshot, StateError, changes, restore, snapshot};
pub(crate) use unsaveable::report_unsaveable;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<registry::Registry>()
        .add_plugins((checkpoint::plugin, unsaveable::plugin))
        .register_component_state(transform::def())
        .register_component_state(StateDef::<LookOnly>::marker("kit.look_only"))
        .register_component_state(StateDef::<Baseline>::transient("kit.baseline"))
        .register_unkept::<GlobalTransform>(StateClass::Derived)
        .register_unkept::<bevy::transform::components::TransformTreeChanged>(StateClass::Derived);
}

/// Adds a game's own types to the [hash](state_hash), to [checkpoints](Checkpoint) and to saves.
///
/// A type must serialise the same way in every run, so hold a [`SpawnKey`](crate::SpawnKey) rather
/// than an `Entity`. Its name identifies it in what players have stored: keep the name when you
/// rename the type. Names that begin with `kit.` are the kit's.
///
/// # Panics
///
/// Each method panics if the name or the type is registered already.
pub trait StateApp: crate::Sealed {
    /// Registers a [shared](StateClass::Shared) component, and whether it is [`Off`](crate::Off).
    ///
    /// A checkpoint copies it by way of serde. [`StateDef::shared`] clones it, which is faster.
    fn register_state<C>(&mut self, name: &str) -> &mut Self
    where
        C: Component + Serialize + DeserializeOwned,
    {
        self.register_component_state(StateDef::<C>::serialized(name))
    }

    /// Like [`Self::register_state`], for a resource.
    fn register_state_resource<R>(&mut self, name: &str) -> &mut Self
    where
        R: Resource + Serialize + DeserializeOwned,
    {
        self.register_resource_state(StateDef::<R>::serialized(name))
    }

    /// Registers a component of any class, on the entities that have a `SpawnKey`.
    fn register_component_state<C: Component>(&mut self, def: StateDef<C>) -> &mut Self;

    /// Registers a resource of any class.
    fn register_resource_state<R: Resource>(&mut self, def: StateDef<R>) -> &mut Self;

    /// Says that a component or a resource is [derived](StateClass::Derived) or
    /// [local](StateClass::Local), so that nothing copies it.
    fn register_unkept<T: Component>(&mut self, class: StateClass) -> &mut Self;
}

impl StateApp for App {
    fn register_component_state<C: Component>(&mut self, def: StateDef<C>) -> &mut Self {
        let off = def.off_marker();
        if !def.name.starts_with("kit.") {
            unsaveable::watch(self, &def);
        }
        registry::add_component(self.world_mut(), def);
        if let Some(off) = off {
            registry::add_component(self.world_mut(), off);
        }
        self
    }

    fn register_resource_state<R: Resource>(&mut self, def: StateDef<R>) -> &mut Self {
        registry::add_resource(self.world_mut(), def);
        self
    }

    fn register_unkept<T: Component>(&mut self, class: StateClass) -> &mut Self {
        registry::add_unkept::<T>(self.world_mut(), class);
        self
    }
}

//! Named counters, of the game and of its actors, and the tags that group actors.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// The game's named whole numbers, such as a score. One that was never set is 0.
#[derive(Resource, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Resource)]
pub struct Variables(BTreeMap<String, i64>);

impl Variables {
    /// The value of a variable.
    pub fn get(&self, name: &str) -> i64 {
        self.0.get(name).copied().unwrap_or(0)
    }

    /// Sets a variable.
    pub fn set(&mut self, name: &str, value: i64) {
        self.0.insert(name.to_owned(), value);
    }

    /// Adds to a variable, stopping at the ends of its range.
    pub fn add(&mut self, name: &str, amount: i64) {
        self.set(name, self.get(name).saturating_add(amount));
    }

    /// The variables that have been set, by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, i64)> {
        self.0.iter().map(|(name, &value)| (name.as_str(), value))
    }
}

/// An actor's own [`Variables`], such as its health. Texts and rules write `hero.health`.
#[derive(
    Component,
    Clone,
    Debug,
    Default,
    PartialEq,
    Eq,
    Deref,
    DerefMut,
    Serialize,
    Deserialize,
    Reflect,
)]
#[reflect(Component)]
pub struct ActorVariables(pub Variables);

impl ActorVariables {
    /// Sets a variable. Through `Deref` alone, `Reflect::set` would be found first.
    pub fn set(&mut self, name: &str, value: i64) {
        self.0.set(name, value);
    }
}

/// The groups that an actor is in. Rules write `#enemy` for all that have that tag.
#[derive(
    Component,
    Clone,
    Debug,
    Default,
    PartialEq,
    Eq,
    Deref,
    DerefMut,
    Serialize,
    Deserialize,
    Reflect,
)]
#[reflect(Component)]
pub struct Tags(pub BTreeSet<String>);

//! Named counters, of the game and of its actors, and the tags that group actors.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{StateApp, StateDef, hash_value};

pub(crate) fn plugin(app: &mut App) {
    let keep_profile = |world: &mut World, mut variables: Variables| {
        Profile::carry_over(world, &mut variables);
        world.insert_resource(variables);
    };
    let own = StateDef::<ActorVariables>::look("kit.actor_variables").hashed_by(|own| own.hash());
    let tags = StateDef::<Tags>::shared("kit.tags").diffed_by(Tags::diff, Tags::patch);
    let variables = StateDef::<Variables>::look("kit.variables").hashed_by(Variables::hash);
    app.init_resource::<Profile>()
        .register_component_state(own.empty_by_default())
        .register_component_state(tags.empty_by_default())
        .register_resource_state(variables.undone_by(keep_profile));
}

/// The [`Variables`] that belong to the player and not to a save, with their first values.
///
/// A new game, a load and an undo leave them as they are.
#[derive(Resource, Clone, Debug, Default, Deref, Reflect)]
#[reflect(Resource)]
pub struct Profile(pub Variables);

impl Profile {
    /// Copies the world's values of these variables into `variables`.
    pub fn carry_over(world: &World, variables: &mut Variables) {
        for (name, _) in world.resource::<Self>().iter() {
            variables.set(name, world.resource::<Variables>().get(name));
        }
    }
}

/// The game's named whole numbers, such as a score. One that was never set is 0.
#[derive(Resource, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Resource)]
pub struct Variables(BTreeMap<String, i64>);

impl Variables {
    /// A variable that is 0 counts for nothing, like one that was never set.
    fn hash(&self) -> u64 {
        let used = self.iter().filter(|&(_, value)| value != 0);
        used.map(|entry| hash_value(&entry))
            .fold(0, u64::wrapping_add)
    }

    /// The value of a variable.
    pub fn get(&self, name: &str) -> i64 {
        self.0.get(name).copied().unwrap_or(0)
    }

    /// Sets a variable.
    pub fn set(&mut self, name: &str, value: i64) {
        self.0.insert(name.to_owned(), value);
    }

    /// Whether a variable has been declared or set.
    pub fn contains(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Sets each variable that `other` has to its value there.
    pub fn overlay(&mut self, other: &Self) {
        self.0.extend(other.0.clone());
    }

    /// The variables that are not as `first` has them, so that laying them over it gives these.
    #[must_use]
    pub fn changed_from(&self, first: &Self) -> Self {
        let names = self.0.keys().chain(first.0.keys());
        let changed = names.filter(|name| self.0.get(*name) != first.0.get(*name));
        Self(changed.map(|name| (name.clone(), self.get(name))).collect())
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

impl Tags {
    /// Says of each tag that has come or gone whether it is there.
    fn diff(&self, new: &Self, _: EntityRef) -> Option<Value> {
        let changed = self.symmetric_difference(new);
        (self != new).then(|| changed.map(|tag| (tag, new.contains(tag))).collect())
    }

    fn patch(&self, changes: &Value, _: EntityRef) -> serde_json::Result<Self> {
        let mut tags = self.clone();
        for (tag, is_there) in BTreeMap::<String, bool>::deserialize(changes)? {
            if is_there {
                tags.insert(tag)
            } else {
                tags.remove(&tag)
            };
        }
        Ok(tags)
    }
}

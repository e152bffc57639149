//! Named values, of the game and of its actors, and the tags that group actors.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value as Json, json};

use crate::json::{diff, from_json, patch};
use crate::value::{Key, TextMap};
use crate::{StateApp, StateDef, Text, Value, hash_value};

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
        for (name, _) in world.resource::<Self>().values() {
            variables.set_value(name, world.resource::<Variables>().value(name).clone());
        }
    }
}

/// The game's named [`Value`]s, such as a score or a bag. One that was never set is 0.
///
/// ```
/// # use glyphstage_core::{Value, Variables};
/// let mut variables = Variables::default();
/// variables.add("score", 3);
/// variables.set_value("bag", Value::list(["herb"]));
/// assert_eq!(variables.get("score"), 3);
/// assert_eq!(variables.value("bag").as_list().unwrap().len(), 1);
/// ```
#[derive(Resource, Clone, Debug, Default, PartialEq, Eq, Deserialize, Reflect)]
#[reflect(opaque, Resource, Clone, Debug, Serialize, Deserialize)]
pub struct Variables(TextMap<Value>);

impl Serialize for Variables {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.values())
    }
}

impl Variables {
    /// A variable that is 0 counts for nothing, like one that was never set.
    fn hash(&self) -> u64 {
        let used = self.0.iter().filter(|&(_, value)| value != Value::ZERO);
        used.map(|(name, value)| hash_value(&(&**name, value.digest())))
            .fold(0, u64::wrapping_add)
    }

    /// A variable as a whole number. A decimal loses its fraction, and what is no number gives 0.
    pub fn get(&self, name: &str) -> i64 {
        match *self.value(name) {
            Value::Whole(number) => number,
            Value::Decimal(number) => number as i64,
            _ => 0,
        }
    }

    /// Sets a variable to a whole number.
    pub fn set(&mut self, name: &str, value: i64) {
        self.set_value(name, value);
    }

    /// A variable's value, of whatever kind.
    pub fn value(&self, name: &str) -> &Value {
        self.0.get(&Key(name)).unwrap_or(Value::ZERO)
    }

    /// Sets a variable to a value of any kind.
    pub fn set_value(&mut self, name: &str, value: impl Into<Value>) {
        match self.0.get_mut(&Key(name)) {
            Some(old) => *old = value.into(),
            None => _ = self.0.insert(name.into(), value.into()),
        }
    }

    /// The value of a variable that has been set. It is quicker than [`Self::value`] for a name
    /// that is used again and again.
    #[inline]
    pub fn find(&self, name: &Text) -> Option<&Value> {
        self.0.get(name)
    }

    /// Changes a variable in place.
    #[inline]
    pub fn change<T>(&mut self, name: &Text, change: impl FnOnce(&mut Value) -> T) -> T {
        change(match self.0.get_mut(name) {
            Some(value) => value,
            None => self.0.entry(name.clone()).or_default(),
        })
    }

    /// Whether a variable has been declared or set.
    pub fn contains(&self, name: &str) -> bool {
        self.0.contains_key(&Key(name))
    }

    /// Sets each variable that `other` has to its value there.
    pub fn overlay(&mut self, other: &Self) {
        self.0.extend(other.0.clone());
    }

    /// The variables that are not as `first` has them, so that laying them over it gives these.
    #[must_use]
    pub fn changed_from(&self, first: &Self) -> Self {
        let names = self.0.keys().chain(first.0.keys());
        let changed = names.filter(|name| self.find(name) != first.find(name));
        let entry = |name: &Text| (name.clone(), self.value(name).clone());
        Self(changed.map(entry).collect())
    }

    /// The variables that hold records.
    #[must_use]
    pub fn records(&self) -> Self {
        let records = self.0.iter().filter(|it| it.1.as_record().is_some());
        records.map(|it| (it.0.clone(), it.1.clone())).collect()
    }

    /// Follows an update of the first values from `old` to `new`. Of each variable in `old`, only
    /// the fields that play has changed stay, as in a save.
    pub fn rebase(&mut self, old: &Self, new: &Self) {
        for (name, old) in old.0.iter().filter(|it| Some(it.1) != new.find(it.0)) {
            let Some((value, new)) = self.0.get_mut(name).zip(new.find(name)) else {
                continue;
            };
            let mut rebased = json!(new);
            if let Some(changes) = diff(&json!(old), &json!(value)) {
                patch(&mut rebased, &changes);
            }
            if let Ok(rebased) = from_json(&rebased) {
                *value = rebased;
            }
        }
    }

    /// Adds to a number, stopping at the ends of its range. What is no number is left as it is.
    pub fn add(&mut self, name: &str, amount: i64) {
        match *self.value(name) {
            Value::Decimal(number) => self.set_value(name, number + amount as f64),
            Value::Whole(number) => self.set(name, number.saturating_add(amount)),
            _ => {}
        }
    }

    /// The variables that have been set, in order of name, each as [`Self::get`] gives it.
    pub fn iter(&self) -> impl Iterator<Item = (&str, i64)> {
        self.values().map(|(name, _)| (name, self.get(name)))
    }

    /// The variables that have been set, in order of name.
    pub fn values(&self) -> impl Iterator<Item = (&str, &Value)> {
        let mut all: Vec<_> = (self.0.iter())
            .map(|(name, value)| (&**name, value))
            .collect();
        all.sort_unstable_by_key(|&(name, _)| name);
        all.into_iter()
    }

    /// Whether no variable has been set.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Of two with one name, the later counts.
impl FromIterator<(Text, Value)> for Variables {
    fn from_iter<I: IntoIterator<Item = (Text, Value)>>(variables: I) -> Self {
        Self(variables.into_iter().collect())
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
    fn diff(&self, new: &Self, _: EntityRef) -> Option<Json> {
        let changed = self.symmetric_difference(new);
        (self != new).then(|| changed.map(|tag| (tag, new.contains(tag))).collect())
    }

    fn patch(&self, changes: &Json, _: EntityRef) -> serde_json::Result<Self> {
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

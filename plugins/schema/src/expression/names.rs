//! Every name that a game's files give a meaning to.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use glyphstage_core::{Text, Value};

use super::Kinds;

/// A variable that the game declares or writes.
#[derive(Clone)]
pub(super) struct Known {
    pub(super) name: Text,
    /// The kinds of its first values, which are none if it is not declared.
    pub(super) declared: Kinds,
    /// The kinds of all the values that the files give it.
    pub(super) kinds: Kinds,
}

/// The world keeps these, for the texts that Rust makes and for tests.
#[derive(Resource, Clone, Default)]
pub(crate) struct Names {
    pub(super) variables: BTreeMap<String, Known>,
    pub(super) actor_variables: BTreeMap<String, Known>,
    /// Fields that are set on what may be an actor or a record, as in `who.hp`.
    pub(super) set_fields: BTreeSet<String>,
    /// For each variable that rules set on actors, whose it is: an ID, or `None` if it could be anyone's.
    pub(super) holders: BTreeMap<String, BTreeSet<Option<String>>>,
    /// The variables of the game that are declared as lists of records.
    pub(super) record_lists: BTreeSet<String>,
    /// The fields of all the records that are written.
    pub(super) record_fields: BTreeSet<String>,
    pub(super) tables: BTreeMap<String, Value>,
    /// The IDs of the actors of all scenes.
    pub(super) ids: BTreeSet<String>,
    /// Whether Rust builds a scene, and so may give IDs that no file has.
    pub(super) has_more_ids: bool,
}

impl Known {
    /// The entry of a variable, which is added if it is new.
    pub(super) fn entry(all: &mut BTreeMap<String, Self>, name: Text) -> &mut Self {
        all.entry(name.to_string()).or_insert(Self {
            name,
            declared: Kinds::default(),
            kinds: Kinds::default(),
        })
    }

    /// A variable of which nothing is known can hold anything.
    pub(super) fn possible_kinds(&self) -> Kinds {
        if self.kinds == Kinds::default() {
            Kinds::ANY
        } else {
            self.kinds
        }
    }
}

impl Names {
    /// Notes that an actor's variable is given a value whose kind is not worked out.
    pub(crate) fn allow_any_kind(&mut self, name: &str) {
        self.set_fields.insert(name.to_owned());
    }
}

//! Where each name of a game is defined and used.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::syntax::Span;

/// What a name names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum SymbolKind {
    /// A scene.
    Scene,
    /// A prefab.
    Prefab,
    /// An actor or a map. Its ID is unique only within a [scene](Occurrence::scene).
    Actor,
    /// A variable of the game.
    Variable,
    /// A variable of an actor.
    ActorVariable,
    /// A signal, which is written by sending it and read by hearing it.
    Signal,
    /// A tag of an actor or a tile.
    Tag,
    /// A clip of an animation.
    Clip,
    /// One of the `tables`.
    Table,
    /// One of the `scripts`.
    Script,
}

/// What one place does with a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Declares it.
    Define,
    /// Sets it in play, which brings it into being too.
    Write,
    /// Needs it. Loading warns if nothing defines or writes it.
    Read,
    /// Reads what Rust may well supply, so loading warns only if another name is a near miss.
    ReadIfThere,
}

impl Role {
    /// Whether the name exists because of this place.
    pub fn provides(self) -> bool {
        matches!(self, Self::Define | Self::Write)
    }
}

/// One place where a name stands.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Occurrence {
    /// The value that holds the name. For a scene or a prefab's definition, its file's whole value.
    pub span: Span,
    /// What is done with the name.
    pub role: Role,
    /// The scene in which the name is meant. A prefab's names can be meant in any.
    pub scene: Option<Arc<str>>,
}

/// Every occurrence of every name in a game's files.
#[derive(Debug, Default)]
pub struct Symbols(BTreeMap<SymbolKind, BTreeMap<String, Vec<Occurrence>>>);

impl Symbols {
    pub(crate) fn add(&mut self, kind: SymbolKind, name: &str, occurrence: Occurrence) {
        let names = self.0.entry(kind).or_default();
        match names.get_mut(name) {
            Some(occurrences) => occurrences.push(occurrence),
            None => _ = names.insert(name.to_owned(), vec![occurrence]),
        }
    }

    /// Where a name stands, in the order that the places were read.
    pub fn occurrences(&self, kind: SymbolKind, name: &str) -> &[Occurrence] {
        let found = self.0.get(&kind).and_then(|names| names.get(name));
        found.map_or(&[], Vec::as_slice)
    }

    /// The names of one kind in sorted order, each with its occurrences.
    pub fn of_kind(&self, kind: SymbolKind) -> impl Iterator<Item = (&str, &[Occurrence])> {
        let names = self.0.get(&kind).into_iter().flatten();
        names.map(|(name, occurrences)| (name.as_str(), occurrences.as_slice()))
    }

    /// Whether some place declares a name.
    pub fn is_defined(&self, kind: SymbolKind, name: &str) -> bool {
        let mut occurrences = self.occurrences(kind, name).iter();
        occurrences.any(|occurrence| occurrence.role == Role::Define)
    }
}

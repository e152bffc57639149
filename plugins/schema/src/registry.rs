//! Names that the kit and a game can both register.

use std::collections::BTreeMap;

/// Who registered a name. Where names clash the earliest wins, so a new built-in never breaks a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Author {
    /// A game, or a plugin of someone else's.
    Game,
    /// One of the kit's crates.
    Kit,
    /// One of Bevy's crates.
    Bevy,
}

impl Author {
    /// Who defines a type, a function or a closure.
    pub fn of<T>() -> Self {
        Self::of_path(std::any::type_name::<T>())
    }

    /// Who defines the type with this full path.
    pub fn of_path(path: &str) -> Self {
        if path.starts_with("glyphstage_") {
            Self::Kit
        } else if path.starts_with("bevy_") {
            Self::Bevy
        } else {
            Self::Game
        }
    }
}

/// Values by name, where the order of registration does not decide between a game and the kit.
pub(crate) struct Registry<T>(BTreeMap<String, (Author, T)>);

impl<T> Default for Registry<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> Registry<T> {
    pub(crate) fn insert(&mut self, name: &str, author: Author, value: T) {
        if self
            .0
            .get(name)
            .is_none_or(|(earlier, _)| author <= *earlier)
        {
            self.0.insert(name.to_owned(), (author, value));
        }
    }

    pub(crate) fn get(&self, name: &str) -> Option<&T> {
        self.0.get(name).map(|(_, value)| value)
    }

    /// In order of name.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &T)> {
        self.0
            .iter()
            .map(|(name, (_, value))| (name.as_str(), value))
    }
}

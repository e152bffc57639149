//! A shared text that knows its hash, so that finding a variable or a field reads no characters.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use bevy::platform::collections::{Equivalent, HashMap};
use bevy::platform::hash::PassHash;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use xxhash_rust::xxh3::xxh3_64;

pub(crate) type TextMap<V> = HashMap<Text, V, PassHash>;

/// A text that is cheap to clone, and quick to look up by. It derefs to a `str`.
#[derive(Clone)]
pub struct Text(Arc<Hashed>);

struct Hashed {
    digest: u64,
    text: Box<str>,
}

/// Looks a [`Text`] up by a plain `str`.
pub(crate) struct Key<'a>(pub(crate) &'a str);

impl Text {
    /// The most bytes that rules and files can give a text.
    pub const MAX_BYTES: usize = 1 << 16;

    pub(super) fn digest(&self) -> u64 {
        self.0.digest
    }

    #[inline]
    pub(super) fn size(&self) -> usize {
        1 + self.len() / 16
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self(Arc::new(Hashed {
            digest: xxh3_64(text.as_bytes()),
            text: text.into(),
        }))
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl Deref for Text {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        &self.0.text
    }
}

impl PartialEq for Text {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || (self.0.digest == other.0.digest && **self == **other)
    }
}

impl Eq for Text {}

impl Hash for Text {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.digest);
    }
}

impl Hash for Key<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(xxh3_64(self.0.as_bytes()));
    }
}

impl Equivalent<Text> for Key<'_> {
    fn equivalent(&self, text: &Text) -> bool {
        self.0 == &**text
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(&**self, f)
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self)
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::from)
    }
}

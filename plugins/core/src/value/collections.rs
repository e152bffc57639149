//! Lists and records. Each keeps its size and its hash, so that a large one costs nothing while it
//! stays as it is.

use std::ops::Deref;
use std::sync::OnceLock;

use super::{Key, Text, TextMap, Value};
use crate::state::mix;

/// Values in order. It derefs to a slice.
#[derive(Clone, Debug, Default)]
pub struct List {
    items: Vec<Value>,
    size_of_items: usize,
    digest: OnceLock<u64>,
}

impl List {
    /// Adds an item at the end.
    pub fn push(&mut self, item: Value) {
        self.size_of_items = self.size_of_items.saturating_add(item.size());
        self.digest.take();
        self.items.push(item);
    }

    /// Changes an item in place, if there is one at this index.
    pub fn change<T>(&mut self, index: usize, change: impl FnOnce(&mut Value) -> T) -> Option<T> {
        self.digest.take();
        let item = self.items.get_mut(index)?;
        Some(resize(&mut self.size_of_items, item, change))
    }

    #[inline]
    pub(super) fn size(&self) -> usize {
        self.size_of_items.saturating_add(1)
    }

    pub(super) fn digest(&self) -> u64 {
        let add = |all: u64, item: &Value| mix(all.rotate_left(1), item.digest());
        *self.digest.get_or_init(|| self.iter().fold(0, add))
    }
}

/// Changes a part, and has the total follow its size.
fn resize<T>(total: &mut usize, part: &mut Value, change: impl FnOnce(&mut Value) -> T) -> T {
    let others = total.saturating_sub(part.size());
    let outcome = change(part);
    *total = others.saturating_add(part.size());
    outcome
}

impl Deref for List {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        &self.items
    }
}

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.items == other.items
    }
}

impl Extend<Value> for List {
    fn extend<I: IntoIterator<Item = Value>>(&mut self, items: I) {
        let items = items.into_iter();
        self.items.reserve(items.size_hint().0);
        items.for_each(|item| self.push(item));
    }
}

impl FromIterator<Value> for List {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Self {
        let mut list = Self::default();
        list.extend(items);
        list
    }
}

/// Values by name.
#[derive(Clone, Debug, Default)]
pub struct Record {
    fields: TextMap<Value>,
    size_of_fields: usize,
    digest: OnceLock<u64>,
}

impl Record {
    /// A field's value.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.fields.get(&Key(name))
    }

    /// Like [`Self::get`], and quicker for a name that is used again and again.
    #[inline]
    pub fn find(&self, name: &Text) -> Option<&Value> {
        self.fields.get(name)
    }

    /// How many fields it has.
    pub fn len(&self) -> usize {
        self.fields.len()
    }

    /// Whether it has no fields.
    pub fn is_empty(&self) -> bool {
        self.fields.is_empty()
    }

    /// The fields in order of name.
    pub fn iter(&self) -> impl Iterator<Item = (&Text, &Value)> {
        let mut fields: Vec<_> = self.fields.iter().collect();
        fields.sort_unstable_by(|a, b| a.0.cmp(b.0));
        fields.into_iter()
    }

    /// Changes a field in place. One that is not there begins as 0.
    pub fn change<T>(&mut self, name: &Text, change: impl FnOnce(&mut Value) -> T) -> T {
        self.digest.take();
        let field = self.fields.entry(name.clone()).or_insert_with(|| {
            self.size_of_fields = self.size_of_fields.saturating_add(name.size());
            Value::default()
        });
        resize(&mut self.size_of_fields, field, change)
    }

    pub(super) fn unordered(&self) -> impl Iterator<Item = &Value> {
        self.fields.values()
    }

    #[inline]
    pub(super) fn size(&self) -> usize {
        self.size_of_fields.saturating_add(1)
    }

    pub(super) fn digest(&self) -> u64 {
        let of_field = |(name, value): (&Text, &Value)| mix(name.digest(), value.digest());
        *self
            .digest
            .get_or_init(|| self.fields.iter().map(of_field).fold(0, u64::wrapping_add))
    }
}

impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.fields == other.fields
    }
}

impl Extend<(Text, Value)> for Record {
    fn extend<I: IntoIterator<Item = (Text, Value)>>(&mut self, fields: I) {
        for (name, value) in fields {
            self.change(&name, |field| *field = value);
        }
    }
}

impl FromIterator<(Text, Value)> for Record {
    fn from_iter<I: IntoIterator<Item = (Text, Value)>>(fields: I) -> Self {
        let mut record = Self::default();
        record.extend(fields);
        record
    }
}

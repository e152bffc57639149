//! Finds out which names could stand at a place, for an editor.

use std::cell::RefCell;
use std::collections::BTreeMap;

thread_local! {
    /// Suggestions are made far from any reader, and some only ever become text.
    static FOUND: RefCell<BTreeMap<String, &'static str>> = RefCell::default();
}

/// A name that no game has. Write it into a file and read the game, and whatever refuses it gives
/// away the names that it [would suggest](crate::ErrorMessage::suggesting) from.
pub struct Probe;

impl Probe {
    /// The name to write.
    pub const NAME: &str = "glyphstage_probe";

    /// Runs `read`, and also gives each name that could have stood in place of [`Self::NAME`], with the
    /// code of the error that knows of it.
    pub fn run<T>(read: impl FnOnce() -> T) -> (T, BTreeMap<String, &'static str>) {
        FOUND.take();
        (read(), FOUND.take())
    }

    pub(super) fn note<'k>(code: &'static str, known: impl IntoIterator<Item = &'k str>) {
        FOUND.with_borrow_mut(|found| {
            found.extend(known.into_iter().map(|name| (name.into(), code)));
        });
    }
}

//! A player's files in the browser's storage.

use std::collections::BTreeMap;
use std::io;

use glyphstage_core::{FileError, Storage};
use wasm_bindgen::JsValue;
use xxhash_rust::xxh3::xxh3_64;

use crate::host;

/// One game's part of `localStorage`.
///
/// Each file is one item, and none is kept in memory, so two tabs share them as two programs share a folder.
#[derive(Clone, Debug)]
pub struct BrowserStorage {
    prefix: String,
}

impl BrowserStorage {
    /// The files of the game that goes by this name.
    pub fn of_game(name: &str) -> Self {
        // The quotes keep one game's prefix from beginning another's.
        Self {
            prefix: format!("glyphstage:{}:", serde_json::Value::from(name)),
        }
    }

    fn key(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }
}

fn refusal(cause: JsValue) -> io::Error {
    io::Error::other(cause.as_string().unwrap_or_default())
}

impl Storage for BrowserStorage {
    fn read(&self, name: &str) -> Result<String, FileError> {
        host::read(&self.key(name))
            .map_err(refusal)?
            .ok_or(FileError::Missing)
    }

    fn write(&self, name: &str, text: &str) -> io::Result<()> {
        host::write(&self.key(name), Some(text)).map_err(refusal)
    }

    fn rename(&self, name: &str, new_name: &str) -> io::Result<()> {
        self.write(new_name, &self.read(name).map_err(io::Error::other)?)?;
        host::write(&self.key(name), None).map_err(refusal)
    }

    fn list(&self) -> BTreeMap<String, u64> {
        let keys = host::keys().unwrap_or_default();
        let names = keys.iter().filter_map(|key| key.strip_prefix(&self.prefix));
        names
            .filter_map(|name| Some((name.to_owned(), xxh3_64(self.read(name).ok()?.as_bytes()))))
            .collect()
    }
}

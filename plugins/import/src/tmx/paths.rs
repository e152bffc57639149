//! How Tiled's files name each other.

use std::path::Path;

/// The path in the game's folder of what `file` calls `relative`. A `..` that leaves the folder stays.
pub(super) fn resolve(file: &str, relative: &str) -> String {
    let mut parts: Vec<_> = file.split('/').collect();
    parts.pop();
    for part in relative.split('/').filter(|&part| part != ".") {
        if part == ".." && parts.last().is_some_and(|&last| last != "..") {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    parts.join("/")
}

/// Validated files name each other by absolute paths, which joining leaves as they are.
pub(super) fn path_in_game(absolute: &Path) -> String {
    let path = absolute.to_string_lossy();
    path.trim_start_matches('/').to_owned()
}

//! What the importers share.

mod levels;
mod looks;
mod scene;
mod walls;

pub(crate) use levels::{finish_level, level_area};
pub(crate) use looks::GlyphBaker;
pub(crate) use scene::{SceneBuilder, add_tag, hide};
pub(crate) use walls::SolidNames;

use bevy::prelude::*;

/// Turns an editor's pixels, with y down, into the world's units.
pub(crate) const Y_UP: Vec2 = vec2(1.0, -1.0);

/// Parses JSON, or gives the offset and the cause of its first error.
pub(crate) fn parse_json<'t, T: serde::Deserialize<'t>>(
    text: &'t str,
) -> Result<T, (usize, String)> {
    serde_json::from_str(text).map_err(|error| {
        let lines = text
            .split_inclusive('\n')
            .take(error.line().saturating_sub(1));
        let offset = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let message = error.to_string();
        let cause = message
            .rsplit_once(" at line ")
            .map_or(&*message, |(cause, _)| cause);
        let kind = if error.is_data() {
            ""
        } else {
            "this is not valid JSON: "
        };
        (offset, format!("{kind}{cause}"))
    })
}

/// A hash of a text that its white space does not change.
pub(crate) fn digest_of(text: &str) -> u64 {
    let dense: Vec<_> = text
        .bytes()
        .filter(|byte| !byte.is_ascii_whitespace())
        .collect();
    xxhash_rust::xxh3::xxh3_64(&dense)
}

//! The game's own font.

use ab_glyph::FontArc;
use glyphstage_core::GameFiles;

/// The TrueType or OpenType font at a path, or why it cannot be used. It is parsed only once.
pub fn read_font(files: &GameFiles, path: &str) -> Result<FontArc, String> {
    files.decoded(path, || {
        let bytes = files.read(path).map_err(|error| error.to_string())?;
        FontArc::try_from_vec(bytes.to_vec())
            .map_err(|_| "it is not a TrueType or OpenType font".to_owned())
    })
}

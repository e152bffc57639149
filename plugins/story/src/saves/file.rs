//! A save as text: a line of JSON that describes it, and then its state as JSON.

use std::time::Duration;

use glyphstage_core::MAX_FILE_BYTES;
use glyphstage_scene::reading::SavedScene;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::SaveStatus;

const FORMAT_VERSION: u32 = 1;

/// All that every later format must keep.
#[derive(Deserialize)]
struct Mark {
    glyphstage_save: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Header {
    glyphstage_save: u32,
    /// The game's own.
    pub(super) version: usize,
    pub(super) sequence: u64,
    pub(super) scene: String,
    pub(super) played: Duration,
    checksum: String,
}

impl Header {
    pub(super) fn new(version: usize, sequence: u64, scene: &str, played: Duration) -> Self {
        let scene = scene.to_owned();
        Self {
            glyphstage_save: FORMAT_VERSION,
            version,
            sequence,
            scene,
            played,
            checksum: String::new(),
        }
    }

    fn checksum_with(&self, body: &str) -> String {
        let Self {
            version,
            sequence,
            scene,
            played,
            ..
        } = self;
        let covered = format!(
            "{version} {sequence} {scene} {} {}",
            played.as_nanos(),
            body.trim()
        );
        format!("{:016x}", xxh3_64(covered.as_bytes()))
    }
}

pub(super) fn write(mut header: Header, scene: &SavedScene) -> Result<String, String> {
    let body = serde_json::to_string(scene).map_err(|error| error.to_string())?;
    header.checksum = header.checksum_with(&body);
    let header = serde_json::to_string(&header).map_err(|error| error.to_string())?;
    let text = format!("{header}\n{body}\n");
    if text.len() as u64 > MAX_FILE_BYTES {
        return Err(format!(
            "it would be larger than the limit of {} MiB",
            MAX_FILE_BYTES >> 20
        ));
    }
    Ok(text)
}

/// The header and the body of a save that a game of this version can load.
pub(super) fn open(text: &str, version: usize) -> Result<(Header, &str), SaveStatus> {
    let (header, body) = text
        .trim_start()
        .split_once('\n')
        .ok_or(SaveStatus::Damaged)?;
    let mark: Mark = serde_json::from_str(header).map_err(|_| SaveStatus::Damaged)?;
    if mark.glyphstage_save > FORMAT_VERSION {
        return Err(SaveStatus::Newer);
    }
    match serde_json::from_str::<Header>(header) {
        Ok(header) if header.checksum != header.checksum_with(body) => Err(SaveStatus::Damaged),
        Ok(header) if header.version > version => Err(SaveStatus::Newer),
        Ok(header) => Ok((header, body)),
        Err(_) => Err(SaveStatus::Damaged),
    }
}

//! A save as text: a line of JSON that describes it, and then its state as JSON.

use std::time::Duration;

use glyphstage_core::{FileFormat, FormatError};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::slot::SaveStatus;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Header {
    /// The one field that every format has.
    #[serde(rename = "glyphstage_save")]
    pub(crate) format: u32,
    /// The game's own version.
    pub(crate) version: usize,
    pub(crate) sequence: u64,
    pub(crate) scene: String,
    pub(crate) played: Duration,
    pub(crate) checksum: String,
}

pub(crate) struct SaveFile {
    pub(crate) header: Header,
    /// A `SavedScene` as JSON, which is parsed only when it is loaded.
    pub(crate) body: String,
}

impl SaveFile {
    /// Reads a save that a game of this version can load.
    pub(crate) fn open(text: &str, version: usize) -> Result<Self, SaveStatus> {
        match Self::decode(text) {
            Ok(file) if file.header.version <= version => Ok(file),
            Ok(_) | Err(FormatError::Newer { .. }) => Err(SaveStatus::Newer),
            Err(_) => Err(SaveStatus::Damaged),
        }
    }

    fn checksum(&self) -> String {
        let Header {
            version,
            sequence,
            scene,
            played,
            ..
        } = &self.header;
        let covered = format!(
            "{version} {sequence} {scene} {} {}",
            played.as_nanos(),
            self.body.trim()
        );
        format!("{:016x}", xxh3_64(covered.as_bytes()))
    }
}

fn split<H: DeserializeOwned>(text: &str) -> Result<(H, &str), FormatError> {
    let (header, body) = text.trim_start().split_once('\n').unwrap_or_default();
    let header =
        serde_json::from_str(header).map_err(|error| FormatError::Damaged(error.to_string()))?;
    Ok((header, body))
}

impl FileFormat for SaveFile {
    const VERSION: u32 = 2;

    fn version_of(text: &str) -> Result<u32, FormatError> {
        #[derive(Deserialize)]
        struct AnyHeader {
            glyphstage_save: u32,
        }
        split(text).map(|(AnyHeader { glyphstage_save }, _)| glyphstage_save)
    }

    fn decode_version(text: &str, _: u32) -> Result<Self, FormatError> {
        let (header, body) = split(text)?;
        let file = Self {
            header,
            body: body.to_owned(),
        };
        if file.header.checksum != file.checksum() {
            return Err(FormatError::Damaged("its checksum is wrong".into()));
        }
        Ok(file)
    }

    fn encode(&self) -> String {
        let header = Header {
            format: Self::VERSION,
            checksum: self.checksum(),
            ..self.header.clone()
        };
        let header = serde_json::to_string(&header).expect("a header is plain data");
        format!("{header}\n{}\n", self.body)
    }
}

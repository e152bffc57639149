//! A save as text: a line of JSON that describes it, and then its state as JSON.

use bevy::prelude::World;
use std::time::Duration;

use glyphstage_core::{FileFormat, FormatError};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::migrations::Migrations;
use crate::needs::Needs;
use crate::slot::{SaveInfo, SaveSlot, SaveStatus};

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
    /// The game's `id`, if it has one.
    #[serde(default)]
    pub(crate) game: Option<String>,
    /// The sequence of the first save since the new game that this one goes back to.
    #[serde(default)]
    pub(crate) playthrough: Option<u64>,
    #[serde(default)]
    pub(crate) needs: Needs,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) summary: String,
    pub(crate) checksum: String,
}

impl Header {
    /// Reads the first line of a save, which is all that a list of slots needs.
    pub(crate) fn read(start: &str) -> Result<Self, SaveStatus> {
        match SaveFile::version_of(start) {
            Ok(format) if format > SaveFile::VERSION => Err(SaveStatus::Newer),
            _ => split(start)
                .map(|(header, _)| header)
                .map_err(|_| SaveStatus::Damaged),
        }
    }

    /// A save of an older format stands for a playthrough of its own.
    pub(crate) fn playthrough(&self) -> u64 {
        self.playthrough.unwrap_or(self.sequence)
    }

    /// What a save is to the world's game.
    pub(crate) fn describe(
        header: Result<&Self, &SaveStatus>,
        slot: SaveSlot,
        world: &World,
    ) -> SaveInfo {
        let blank = Self::default();
        let known = header.unwrap_or(&blank);
        let game = world.get_resource().filter(|_| header.is_ok());
        let missing = game.map_or_else(Vec::new, |game| known.needs.missing(known, game));
        let status = match header {
            Err(&status) => status,
            Ok(header) if header.version > world.resource::<Migrations>().version() => {
                SaveStatus::Newer
            }
            Ok(_) if !missing.is_empty() => SaveStatus::Unfit,
            Ok(_) => SaveStatus::Usable,
        };
        SaveInfo {
            slot,
            status,
            scene: known.scene.clone(),
            played: known.played,
            sequence: known.sequence,
            missing,
            summary: known.summary.clone(),
        }
    }
}

pub(crate) struct SaveFile {
    pub(crate) header: Header,
    /// A `SavedScene` as JSON, which is parsed only when it is loaded.
    pub(crate) body: String,
}

impl SaveFile {
    /// Reads a whole save, and checks that it is what was written.
    pub(crate) fn open(text: &str) -> Result<Self, SaveStatus> {
        let mut file = Self::decode(text).map_err(|error| match error {
            FormatError::Newer { .. } => SaveStatus::Newer,
            _ => SaveStatus::Damaged,
        })?;
        if file.header.format < 3 {
            file.header.needs = Needs::of_old_save(&file.body);
        }
        Ok(file)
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
        let Header {
            game,
            playthrough,
            needs,
            ..
        } = &self.header;
        let added = playthrough.map(|_| serde_json::json!([game, playthrough, needs]).to_string());
        format!(
            "{:016x}",
            xxh3_64((covered + &added.unwrap_or_default() + &self.header.summary).as_bytes())
        )
    }
}

fn split<H: DeserializeOwned>(text: &str) -> Result<(H, &str), FormatError> {
    let (header, body) = text.trim_start().split_once('\n').unwrap_or_default();
    let header =
        serde_json::from_str(header).map_err(|error| FormatError::Damaged(error.to_string()))?;
    Ok((header, body))
}

impl FileFormat for SaveFile {
    const VERSION: u32 = 3;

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

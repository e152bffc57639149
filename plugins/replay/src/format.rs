//! The recording file.
//!
//! The file is a magic word, a format version, and then chunks, each with its length and checksum: a
//! JSON header, runs of ticks, and an empty chunk that marks a clean end.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use bevy::prelude::*;
use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use glyphstage_core::json::{from_json, to_json};
use glyphstage_core::{PlayerSettings, state_hash};
use glyphstage_input::InputFrame;
use glyphstage_save::Delivery;
use glyphstage_scene::{SceneChange, StateChange};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::ReplayError;

/// The version of the kit's rules. It rises when the same input would give other hashes.
pub const SIMULATION_VERSION: u32 = 5;

pub(crate) const MAGIC: [u8; 8] = *b"GLYPHREC";
pub(crate) const FORMAT_VERSION: u32 = 3;
/// Applies to the file, and to each chunk once it is inflated. The writer keeps to it too.
pub(crate) const MAX_BYTES: u64 = 1 << 30;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Header {
    pub(crate) simulation: u32,
    pub(crate) title: String,
    /// Absolute, or relative to the recording. A game that is part of its program has none.
    pub(crate) game: Option<PathBuf>,
    pub(crate) content_hash: u64,
    pub(crate) scene: String,
    pub(crate) seed: u64,
    /// Formats 1 and 2 give values in this order.
    #[serde(default, skip_serializing)]
    pub(crate) actions: Vec<String>,
    pub(crate) bindings: String,
    pub(crate) settings: PlayerSettings,
}

/// What the devices give a tick.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct TickInput {
    /// An action that is left out is idle.
    pub(crate) actions: BTreeMap<String, Vec2>,
    pub(crate) frame: InputFrame,
    pub(crate) delta: Duration,
}

/// How the host has paused the world.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Pause {
    By(BTreeSet<String>),
    /// An older format says only that the world was paused, which the game may have done itself.
    BySomeone,
}

/// All that has come from outside before one tick.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct TickEvents {
    /// The tick's index in its run.
    pub(crate) tick: usize,
    /// It holds until the next. The first tick of a run always has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) input: Option<TickInput>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) pause: Option<Pause>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) requested_steps: Option<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) scene_changes: Vec<SceneChange>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) states: Vec<StateChange>,
    /// What the game learnt of its saves, with any that it loaded.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) saves: Vec<Delivery>,
    /// How many of those it had learnt before the last change of state.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) saves_before_states: Option<usize>,
}

impl TickEvents {
    /// What the game learnt of its saves before the changes of state, and after.
    pub(crate) fn split_saves(&self) -> (&[Delivery], &[Delivery]) {
        self.saves
            .split_at(self.saves_before_states.unwrap_or(0).min(self.saves.len()))
    }

    pub(crate) fn is_empty(&self) -> bool {
        let Self {
            input,
            pause,
            requested_steps,
            scene_changes,
            states,
            saves,
            ..
        } = self;
        input.is_none()
            && pause.is_none()
            && requested_steps.is_none()
            && scene_changes.is_empty()
            && states.is_empty()
            && saves.is_empty()
    }
}

pub(crate) type ShortHash = [u8; 4];

/// The part of the state hash that is stored for each tick.
pub(crate) fn short_hash(world: &mut World) -> ShortHash {
    (state_hash(world).0 as u32).to_le_bytes()
}

/// Some ticks in a row. Their events stay deflated until they are played.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub(crate) hashes: Vec<ShortHash>,
    events: Vec<u8>,
}

/// Packs runs. Its state is large, so it is made once.
pub(crate) struct Packer(DeflateEncoder<Vec<u8>>);

impl Default for Packer {
    fn default() -> Self {
        Self(DeflateEncoder::new(Vec::new(), Compression::fast()))
    }
}

impl Packer {
    pub(crate) fn pack(
        &mut self,
        hashes: Vec<ShortHash>,
        events: &[TickEvents],
    ) -> io::Result<Run> {
        let json = serde_json::to_vec(&to_json(events)?)?;
        if json.len() as u64 > MAX_BYTES {
            return Err(io::Error::other(ReplayError::TooLarge));
        }
        self.0.write_all(&json)?;
        Ok(Run {
            hashes,
            events: self.0.reset(Vec::new())?,
        })
    }
}

pub(crate) fn inflate(deflated: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    let size = DeflateDecoder::new(deflated)
        .take(MAX_BYTES + 1)
        .read_to_end(&mut bytes)
        .ok()?;
    (size as u64 <= MAX_BYTES).then_some(bytes)
}

impl Run {
    pub(crate) fn parse(payload: &[u8]) -> Option<Self> {
        let (&count, rest) = payload.split_first_chunk()?;
        let (hashes, events) =
            rest.split_at_checked((u32::from_le_bytes(count) as usize).checked_mul(4)?)?;
        Some(Self {
            hashes: hashes.as_chunks().0.to_vec(),
            events: events.to_vec(),
        })
    }

    /// In the order of their ticks, unless they are damaged.
    pub(crate) fn events(&self) -> Option<Vec<TickEvents>> {
        let events: Vec<TickEvents> =
            from_json(&serde_json::from_slice(&inflate(&self.events)?).ok()?).ok()?;
        let mut inputs = events.iter().filter_map(|events| events.input.as_ref());
        let is_sound = events.is_sorted_by_key(|events| events.tick)
            && inputs.all(|input| input.delta <= Duration::from_hours(24));
        is_sound.then_some(events)
    }
}

fn checksum(payload: &[u8]) -> [u8; 4] {
    (xxh3_64(payload) as u32).to_le_bytes()
}

fn chunk(payload: &[u8]) -> Vec<u8> {
    [
        &(payload.len() as u32).to_le_bytes(),
        &checksum(payload),
        payload,
    ]
    .concat()
}

/// Takes the next chunk's payload, or `None` if the bytes run out first.
pub(crate) fn next_chunk<'a>(
    bytes: &mut &'a [u8],
    ticks_read: u64,
) -> Result<Option<&'a [u8]>, ReplayError> {
    let Some((&[l0, l1, l2, l3, ref stored @ ..], rest)) = bytes.split_first_chunk::<8>() else {
        return Ok(None);
    };
    let Some((payload, rest)) =
        rest.split_at_checked(u32::from_le_bytes([l0, l1, l2, l3]) as usize)
    else {
        return Ok(None);
    };
    if checksum(payload) != *stored {
        return Err(ReplayError::Damaged(ticks_read));
    }
    *bytes = rest;
    Ok(Some(payload))
}

/// Writes each chunk in one call, so that a killed game leaves whole chunks.
pub(crate) enum Sink {
    File(File),
    Memory(Vec<u8>),
}

pub(crate) struct Writer {
    sink: Sink,
    written: u64,
    packer: Packer,
}

impl Writer {
    pub(crate) fn create(path: &Path, header: &Header) -> Result<Self, ReplayError> {
        if path.is_file() {
            let mut start = Vec::new();
            File::open(path)?
                .take(MAGIC.len() as u64)
                .read_to_end(&mut start)?;
            if !start.is_empty() && start != MAGIC {
                return Err(ReplayError::WouldOverwrite);
            }
        }
        Self::new(Sink::File(File::create(path)?), header)
    }

    pub(crate) fn new(sink: Sink, header: &Header) -> Result<Self, ReplayError> {
        let header = chunk(&serde_json::to_vec(header).map_err(io::Error::from)?);
        let mut writer = Self {
            sink,
            written: 0,
            packer: default(),
        };
        writer.write(&[&MAGIC[..], &FORMAT_VERSION.to_le_bytes(), &header].concat())?;
        Ok(writer)
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.written += bytes.len() as u64;
        let limit = match self.sink {
            Sink::File(_) => MAX_BYTES,
            Sink::Memory(_) => MAX_BYTES / 16,
        };
        if self.written > limit {
            return Err(io::Error::other(format!(
                "it has reached the limit of {} MiB, and ends here",
                limit >> 20
            )));
        }
        match &mut self.sink {
            Sink::File(file) => file.write_all(bytes),
            Sink::Memory(kept) => kept.write_all(bytes),
        }
    }

    pub(crate) fn write_run(
        &mut self,
        hashes: Vec<ShortHash>,
        events: &[TickEvents],
    ) -> io::Result<()> {
        let Run { hashes, events } = self.packer.pack(hashes, events)?;
        self.write(&chunk(
            &[
                &(hashes.len() as u32).to_le_bytes(),
                hashes.as_flattened(),
                &events,
            ]
            .concat(),
        ))
    }

    pub(crate) fn close(mut self) -> io::Result<Sink> {
        self.write(&chunk(&[])).map(|()| self.sink)
    }
}

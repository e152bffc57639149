//! The recording file.
//!
//! The file is a magic word, a format version, and then chunks, each with its length and checksum: a JSON
//! header, deflated runs of ticks, and an empty chunk that marks a clean end.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use bevy::prelude::*;
use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use glyphstage_core::{PlayerSettings, state_hash};
use glyphstage_input::InputFrame;
use glyphstage_save::Delivery;
use glyphstage_scene::{GameSource, SceneChange};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use thiserror::Error;
use xxhash_rust::xxh3::xxh3_64;

/// The version of the kit's rules. It rises when the same input would give other hashes.
pub const SIMULATION_VERSION: u32 = 2;

const MAGIC: [u8; 8] = *b"GLYPHREC";
const FORMAT_VERSION: u32 = 2;
/// Applies to the file, and to its ticks once inflated: days of play.
const MAX_BYTES: u64 = 128 << 20;

/// Why a recording cannot be made, read or played.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// The system refused.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The file is something else.
    #[error("it is not a Glyphstage recording")]
    NotARecording,
    /// A later release wrote it.
    #[error("it has the newer format version {0}, and this program reads up to {FORMAT_VERSION}")]
    NewerFormat(u32),
    /// A later release made it, under other rules.
    #[error(
        "it was made with the newer simulation version {0}, and this program has version {SIMULATION_VERSION}"
    )]
    NewerSimulation(u32),
    /// The file stops in the middle of a chunk.
    #[error("it is truncated after tick {0}")]
    Truncated(u64),
    /// A chunk is not what was written.
    #[error("it is damaged after tick {0}")]
    Damaged(u64),
    /// The file is past the limit of size.
    #[error("it is larger than the limit of {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    /// The game's files are not the ones it was made with.
    #[error("the content of the game {0:?} has changed since it was recorded")]
    ChangedContent(String),
    /// The program defines other actions.
    #[error("it was made with other actions: {}", .0.join(", "))]
    ChangedActions(Vec<String>),
    /// There is no game, or it has already ticked.
    #[error("recording and playback must begin with a started game, before its first tick")]
    NotAtStart,
    /// The state after a tick is not the recorded one.
    #[error("the game diverges from the recording at tick {0}")]
    Diverged(u64),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Header {
    pub(crate) simulation: u32,
    pub(crate) title: String,
    /// Absolute, or relative to the recording. A game that is part of its program has none.
    pub(crate) game: Option<PathBuf>,
    pub(crate) content_hash: u64,
    pub(crate) scene: String,
    pub(crate) seed: u64,
    pub(crate) actions: Vec<String>,
    pub(crate) bindings: String,
    pub(crate) settings: PlayerSettings,
}

/// How the world was paused as a tick began.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Pause {
    By(BTreeSet<String>),
    /// Format 1 says only that it was.
    BySomeone,
}

impl Default for Pause {
    fn default() -> Self {
        Self::By(BTreeSet::new())
    }
}

impl From<bool> for Pause {
    fn from(is_paused: bool) -> Self {
        if is_paused {
            Self::BySomeone
        } else {
            Self::default()
        }
    }
}

/// All that a tick takes from outside, including what the host did between ticks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct TickInput<P = Pause> {
    pub(crate) input: InputFrame,
    pub(crate) delta: Duration,
    pub(crate) pause: P,
    pub(crate) requested_steps: u32,
    pub(crate) scene_changes: Vec<SceneChange>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Tick<P = Pause> {
    /// Left out when it is the same as in the tick before.
    pub(crate) outside: Option<Box<TickInput<P>>>,
    /// What the game learnt of its saves before it, with any that it loaded.
    pub(crate) saves: Vec<Delivery>,
    pub(crate) hash: [u8; 4],
}

impl<P: Into<Pause>> Tick<P> {
    fn in_latest_format(self) -> Tick {
        let convert = |old: Box<TickInput<P>>| TickInput {
            input: old.input,
            delta: old.delta,
            pause: old.pause.into(),
            requested_steps: old.requested_steps,
            scene_changes: old.scene_changes,
        };
        Tick {
            outside: self.outside.map(convert).map(Box::new),
            saves: self.saves,
            hash: self.hash,
        }
    }
}

/// The part of the state hash that is stored for each tick.
pub(crate) fn short_hash(world: &mut World) -> [u8; 4] {
    (state_hash(world).0 as u32).to_le_bytes()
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

/// Writes each chunk in one call, so that a killed game leaves whole chunks.
pub(crate) struct Writer {
    file: File,
    deflater: DeflateEncoder<Vec<u8>>,
}

impl Writer {
    pub(crate) fn create(path: &Path, header: &Header) -> io::Result<Self> {
        let header = chunk(&serde_json::to_vec(header)?);
        let mut file = File::create(path)?;
        file.write_all(&[&MAGIC[..], &FORMAT_VERSION.to_le_bytes(), &header].concat())?;
        let deflater = DeflateEncoder::new(Vec::new(), Compression::fast());
        Ok(Self { file, deflater })
    }

    pub(crate) fn write_ticks(&mut self, ticks: &[Tick]) -> io::Result<()> {
        self.deflater
            .write_all(&postcard::to_stdvec(ticks).map_err(io::Error::other)?)?;
        self.file
            .write_all(&chunk(&self.deflater.reset(Vec::new())?))
    }

    pub(crate) fn close(mut self) -> io::Result<()> {
        self.file.write_all(&chunk(&[]))
    }
}

/// How a recording ends. The ticks before the end can always be played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The recording was finished.
    Clean,
    /// The file stops at a flush: the game was killed, or is still running.
    Unfinished,
    /// The file stops in the middle of a chunk.
    Truncated,
}

/// A recording, read into memory.
#[derive(Clone, Debug)]
pub struct Recording {
    pub(crate) header: Header,
    pub(crate) ticks: Vec<Tick>,
    ending: Ending,
}

/// Takes the next chunk's payload, or `None` if the bytes run out first.
fn next_chunk<'a>(bytes: &mut &'a [u8], ticks_read: u64) -> Result<Option<&'a [u8]>, ReplayError> {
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

impl Recording {
    /// Reads a recording.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ReplayError> {
        let mut bytes = Vec::new();
        File::open(&path)?
            .take(MAX_BYTES + 1)
            .read_to_end(&mut bytes)?;
        let mut recording = Self::parse(&bytes)?;
        let folder = path.as_ref().parent().unwrap_or(Path::new(""));
        recording.header.game = recording.header.game.map(|game| folder.join(game));
        Ok(recording)
    }

    /// How many ticks it holds.
    pub fn ticks(&self) -> u64 {
        self.ticks.len() as u64
    }

    /// The [`SIMULATION_VERSION`] that it was made with.
    pub fn simulation_version(&self) -> u32 {
        self.header.simulation
    }

    /// Whether playback checks its hashes. With an older simulation version, only its input plays.
    pub fn has_comparable_hashes(&self) -> bool {
        self.header.simulation == SIMULATION_VERSION
    }

    /// How it ends.
    pub fn ending(&self) -> Ending {
        self.ending
    }

    /// Where the game was, unless it was part of its program.
    pub fn game_path(&self) -> Option<&Path> {
        self.header.game.as_deref()
    }

    /// Makes `source` start as the recorded game did: at its scene, and with its seed.
    pub fn prepare(&self, source: GameSource) -> GameSource {
        source
            .starting_at(&self.header.scene)
            .with_seed(self.header.seed)
    }

    fn parse(bytes: &[u8]) -> Result<Self, ReplayError> {
        #[derive(Deserialize)]
        struct Versioned {
            simulation: u32,
        }

        let Some(rest) = bytes.strip_prefix(&MAGIC) else {
            let is_cut_short = MAGIC.starts_with(bytes);
            return Err(if is_cut_short {
                ReplayError::Truncated(0)
            } else {
                ReplayError::NotARecording
            });
        };
        if bytes.len() as u64 > MAX_BYTES {
            return Err(ReplayError::TooLarge);
        }
        let (&version, mut rest) = rest.split_first_chunk().ok_or(ReplayError::Truncated(0))?;
        let version = u32::from_le_bytes(version);
        if version > FORMAT_VERSION {
            return Err(ReplayError::NewerFormat(version));
        }
        let header = next_chunk(&mut rest, 0)?.ok_or(ReplayError::Truncated(0))?;
        let Versioned { simulation } =
            serde_json::from_slice(header).map_err(|_| ReplayError::Damaged(0))?;
        if simulation > SIMULATION_VERSION {
            return Err(ReplayError::NewerSimulation(simulation));
        }
        let header = serde_json::from_slice(header).map_err(|_| ReplayError::Damaged(0))?;
        let (ticks, ending) = match version {
            1 => parse_ticks::<bool>(rest)?,
            _ => parse_ticks::<Pause>(rest)?,
        };
        Ok(Self {
            header,
            ticks,
            ending,
        })
    }
}

fn parse_ticks<P: DeserializeOwned + Into<Pause>>(
    mut bytes: &[u8],
) -> Result<(Vec<Tick>, Ending), ReplayError> {
    let (mut ticks, mut inflated, mut allowance) = (Vec::<Tick>::new(), Vec::new(), MAX_BYTES);
    loop {
        let read = ticks.len() as u64;
        let payload = match next_chunk(&mut bytes, read)? {
            Some([]) => return Ok((ticks, Ending::Clean)),
            None if bytes.is_empty() => return Ok((ticks, Ending::Unfinished)),
            None => return Ok((ticks, Ending::Truncated)),
            Some(payload) => payload,
        };
        inflated.clear();
        let mut decoder = DeflateDecoder::new(payload).take(allowance + 1);
        let size = decoder
            .read_to_end(&mut inflated)
            .map_err(|_| ReplayError::Damaged(read))?;
        allowance = allowance
            .checked_sub(size as u64)
            .ok_or(ReplayError::TooLarge)?;
        let run: Vec<Tick<P>> =
            postcard::from_bytes(&inflated).map_err(|_| ReplayError::Damaged(read))?;
        let mut outsides = run.iter().filter_map(|tick| tick.outside.as_ref());
        if outsides.any(|outside| outside.delta > Duration::from_hours(24)) {
            return Err(ReplayError::Damaged(read));
        }
        ticks.extend(run.into_iter().map(Tick::in_latest_format));
    }
}

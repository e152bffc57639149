//! A recording that has been read.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use glyphstage_scene::{Game, GameSource};

use crate::format::{FORMAT_VERSION, Header, MAGIC, MAX_BYTES, Run, next_chunk};
use crate::format_1::Upgrader;
use crate::{ReplayError, SIMULATION_VERSION};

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
    /// Each with the number of ticks before it.
    pub(crate) runs: Vec<(u64, Run)>,
    ticks: u64,
    ending: Ending,
}

impl Recording {
    /// Reads a recording.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ReplayError> {
        let (mut file, mut bytes) = (File::open(&path)?, Vec::new());
        file.by_ref()
            .take(MAGIC.len() as u64)
            .read_to_end(&mut bytes)?;
        if !MAGIC.starts_with(&bytes) {
            return Err(ReplayError::NotARecording);
        }
        if file.metadata()?.len() > MAX_BYTES {
            return Err(ReplayError::TooLarge);
        }
        file.take(MAX_BYTES).read_to_end(&mut bytes)?;
        let mut recording = Self::parse(bytes.get(MAGIC.len()..).unwrap_or_default())?;
        let folder = path.as_ref().parent().unwrap_or(Path::new(""));
        recording.header.game = recording.header.game.map(|game| folder.join(game));
        Ok(recording)
    }

    /// Reads the bytes of a recording's file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ReplayError> {
        Self::parse(
            bytes
                .strip_prefix(&MAGIC)
                .ok_or(ReplayError::NotARecording)?,
        )
    }

    /// Whether a file begins as a recording does.
    pub fn is_at(path: impl AsRef<Path>) -> bool {
        let mut start = [0; MAGIC.len()];
        path.as_ref().is_file()
            && File::open(path)
                .and_then(|mut file| file.read_exact(&mut start))
                .is_ok()
            && start == MAGIC
    }

    /// How many ticks it holds.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// Whether the game's RON and maps say something else than they did when it was made.
    pub fn is_of_other_content(&self, game: &Game) -> bool {
        self.header.content_hash != game.content_hash()
    }

    /// The [`SIMULATION_VERSION`] that it was made with.
    pub fn simulation_version(&self) -> u32 {
        self.header.simulation
    }

    /// Whether playback checks its hashes. With another simulation version, only its input plays.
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
        let (&version, mut rest) = bytes.split_first_chunk().ok_or(ReplayError::Truncated(0))?;
        let version = u32::from_le_bytes(version);
        if version > FORMAT_VERSION {
            return Err(ReplayError::NewerFormat(version));
        }
        let header = next_chunk(&mut rest, 0)?.ok_or(ReplayError::Truncated(0))?;
        let header: Header = serde_json::from_slice(header).map_err(|_| ReplayError::Damaged(0))?;
        let mut upgrader =
            (version < FORMAT_VERSION).then(|| Upgrader::new(version, &header.actions));
        let (mut runs, mut ticks) = (Vec::new(), 0);
        let ending = loop {
            let run = match (next_chunk(&mut rest, ticks)?, &mut upgrader) {
                (Some([]), _) => break Ending::Clean,
                (None, _) if rest.is_empty() => break Ending::Unfinished,
                (None, _) => break Ending::Truncated,
                (Some(payload), Some(upgrader)) => upgrader.run(payload),
                (Some(payload), None) => Run::parse(payload),
            };
            let run = run.ok_or(ReplayError::Damaged(ticks))?;
            let count = run.hashes.len() as u64;
            runs.push((ticks, run));
            ticks += count;
        };
        Ok(Self {
            header,
            runs,
            ticks,
            ending,
        })
    }
}

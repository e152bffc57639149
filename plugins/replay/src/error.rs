//! Why a recording cannot be made, read or played.

use std::io;

use thiserror::Error;

use crate::format::{FORMAT_VERSION, MAX_BYTES};

/// Why a recording cannot be made, read or played.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// The app could neither record nor play.
    #[error("a recording needs `ReplayPlugin`; add that to the app")]
    MissingPlugin,
    /// The system refused.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The file is something else.
    #[error("it is not a Glyphstage recording")]
    NotARecording,
    /// The file to record to holds something else.
    #[error("it is not a Glyphstage recording, so it is not written over")]
    WouldOverwrite,
    /// A later release wrote it.
    #[error("it has the newer format version {0}, and this program reads up to {FORMAT_VERSION}")]
    NewerFormat(u32),
    /// The file stops in the middle of a chunk.
    #[error("it is truncated after tick {0}")]
    Truncated(u64),
    /// A chunk is not what was written.
    #[error("it is damaged after tick {0}")]
    Damaged(u64),
    /// The file is past the limit of size.
    #[error("it is larger than the limit of {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    /// There is no game, or it has already ticked.
    #[error("recording and playback must begin with a started game, before its first tick")]
    NotAtStart,
    /// The state after a tick is not the recorded one.
    #[error("the game diverges from the recording at tick {0}")]
    Diverged(u64),
    /// A [sync test](crate::sync_test) has played a tick again, with another result.
    #[error(
        "tick {tick} gives another {what} when it is played again from tick {from}; something that it reads or changes is not registered state"
    )]
    OutOfSync {
        /// The tick that differs.
        tick: u64,
        /// How many ticks had been played at the checkpoint.
        from: u64,
        /// `hash` or `screen`.
        what: &'static str,
    },
}

//! A rule that is under way. Saves hold it.

use std::collections::BTreeSet;
use std::time::Duration;

use glyphstage_core::SpawnKey;
use serde::{Deserialize, Serialize};

/// Where a rule that has begun stands.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Run {
    /// The index of its next instruction.
    pub next: usize,
    /// The rule's second party.
    pub other: Option<SpawnKey>,
    /// What it waits for.
    pub wait: Option<Wait>,
    /// The index that the player last chose in a widget that it waited for.
    pub answer: Option<usize>,
    /// What it has taken, such as the camera, and gives back however it ends.
    pub holds: BTreeSet<String>,
    /// Where to go on instead, since an update to the game has moved commands that are due above
    /// the one that it waits at.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resume_at: Option<usize>,
    /// Instructions to skip, since they are no longer due where an update has put them.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub done: BTreeSet<usize>,
}

/// What keeps a rule from going on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Wait {
    /// This much more time.
    Time(Duration),
    /// The rule's latest command, which is asked on each tick whether it is done with these entities.
    Command(Vec<SpawnKey>),
}

//! A rule that is under way. Saves hold it.

use std::collections::{BTreeSet, VecDeque};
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
    /// Instructions to carry out before it goes on at the last of them, since an update to the game
    /// has moved them above the one that it waits at.
    #[serde(default, skip_serializing_if = "VecDeque::is_empty")]
    pub overdue: VecDeque<usize>,
    /// Instructions to skip, since it carried them out before an update moved them further down.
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

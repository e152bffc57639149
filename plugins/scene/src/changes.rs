//! Asking for a change of scene.

use std::collections::VecDeque;

use bevy::prelude::*;
use glyphstage_core::TransitionKind;
use serde::{Deserialize, Serialize};

use crate::stack::{Stack, Stacking};

const MAX_WAITING: usize = 64;

/// Where to go, and how.
#[derive(Clone, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SceneChange {
    /// The scene's ID.
    pub scene: String,
    /// The ID of the actor there on which the player and the persistent actors arrive.
    pub spawn_point: Option<String>,
    /// The old scene plays on until this has covered it. A cut by default.
    pub transition: TransitionKind,
    /// Whether to forget the variables, the persistent actors and all that rules remember.
    pub is_new_game: bool,
    /// The variables that a new game keeps, such as a best score.
    pub keep: Vec<String>,
    /// For a scene that lies next to this one. The players come along as they are, as the persistent
    /// actors do, and all are moved by this much.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shift: Option<IVec2>,
    /// Whether it comes from [`Scenes::push`] or [`Scenes::pop`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stacking: Option<Stacking>,
}

impl SceneChange {
    /// A cut to this scene.
    pub fn to(scene: impl Into<String>) -> Self {
        Self {
            scene: scene.into(),
            spawn_point: None,
            transition: TransitionKind::Cut,
            is_new_game: false,
            keep: Vec::new(),
            shift: None,
            stacking: None,
        }
    }

    /// Sets [`Self::spawn_point`].
    #[must_use]
    pub fn at(mut self, spawn_point: impl Into<String>) -> Self {
        self.spawn_point = Some(spawn_point.into());
        self
    }

    /// Sets [`Self::transition`].
    #[must_use]
    pub fn behind(mut self, transition: TransitionKind) -> Self {
        self.transition = transition;
        self
    }
}

impl From<&str> for SceneChange {
    fn from(scene: &str) -> Self {
        Self::to(scene)
    }
}

/// Triggered when a scene could not be prepared. The old one plays on.
#[derive(Event, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SceneChangeFailed {
    /// What was asked for.
    pub change: SceneChange,
    /// Why it failed.
    pub cause: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
pub(crate) enum Cover {
    #[default]
    Open,
    Closing,
    Closed,
}

/// Which scene is playing, and which are next.
#[derive(Resource, Debug, Default, Reflect, Serialize, Deserialize, Clone)]
#[reflect(Resource)]
pub struct Scenes {
    pub(crate) current: Option<String>,
    pub(crate) waiting: VecDeque<SceneChange>,
    pub(crate) cover: Cover,
    #[serde(default, skip_serializing_if = "Stack::is_unused")]
    pub(crate) stack: Stack,
}

impl Scenes {
    /// The ID of the scene that is playing.
    pub fn current(&self) -> Option<&str> {
        self.current.as_deref()
    }

    /// The changes that have yet to happen, in order.
    pub fn waiting(&self) -> impl Iterator<Item = &SceneChange> {
        self.waiting.iter()
    }

    /// Spawns a scene afresh at the start of a tick, after the changes that were asked for before.
    ///
    /// A request that equals one that waits is merged with it, and one past 64 is dropped. If the
    /// scene is unknown or cannot be built, that is shown and the old one plays on.
    pub fn go_to(&mut self, change: impl Into<SceneChange>) {
        let change = change.into();
        if self.waiting.len() < MAX_WAITING && !self.waiting.contains(&change) {
            self.waiting.push_back(change);
        }
    }
}

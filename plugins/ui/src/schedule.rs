//! The UI's schedule and system sets.

use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;

/// When the UI runs in a tick. Both sets run while the world is paused.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum UiSystems {
    /// In [`Phase::First`](glyphstage_core::Phase::First). The UI handles input here, and hides
    /// what it used from the game.
    Input,
    /// Just before [`Phase::Last`](glyphstage_core::Phase::Last). The UI applies the tick's changes
    /// to its layout and focus.
    #[doc(alias = "Layout", alias = "Update")]
    Settle,
}

/// The part of [`UiSystems::Input`] that hands keys and pointers to widgets.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct HandleInput;

/// The schedule that measures changed widgets, reports their values and lays the UI out.
///
/// The schedule runs in [`UiSystems::Settle`], and also around each key or press that the UI
/// handles, so it can run several times in a tick. It does not run while the game has no UI. The
/// kit's systems in it run one at a time, in a fixed order.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct UiUpdate;

/// The stages of [`UiUpdate`], in order. Commands are applied between stages, not within them.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum UiUpdateSystems {
    /// Presets and live texts update their own nodes.
    Prepare,
    /// Changed widgets are measured, and their new values reported.
    Widgets,
    /// Changed trees are laid out.
    Layout,
}

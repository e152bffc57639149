//! The system sets that order input within a tick.

use bevy::prelude::*;

/// Where input is handled in a tick.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ActionSystems {
    /// In [`BeforeTick`](glyphstage_core::BeforeTick): devices and sources become the
    /// [`InputFrame`](crate::InputFrame).
    Sample,
    /// In [`Phase::First`](glyphstage_core::Phase::First): the frame becomes
    /// [`Actions`](crate::Actions) and [`Pointer`](crate::Pointer).
    Apply,
    /// Just before [`Phase::Last`](glyphstage_core::Phase::Last): every action is released if the
    /// game has paused or resumed.
    Release,
}

/// Between the input phase and the world's step: clears the actions if the game has just paused or
/// resumed.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ClearOnPause;

//! Where the camera runs in a tick and in a frame.

use bevy::prelude::*;

/// The camera's systems: in [`Phase::Settled`](glyphstage_core::Phase::Settled) and
/// [`Phase::Last`](glyphstage_core::Phase::Last), and for a host's camera in `PostUpdate`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CameraSystems;

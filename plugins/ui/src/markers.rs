//! Marker components that change how a node takes input.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Layout;

/// Gives a control the focus when it is spawned, and whenever its modal opens.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Layout)]
pub struct AutoFocus;

/// Greys out a node and its descendants. They take no focus, and a press on them does nothing.
#[derive(Component, Clone, Copy, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Layout)]
#[doc(alias = "InteractionDisabled")]
pub struct InputDisabled;

/// Lets a control take the focus, but not be changed by the player.
#[derive(Component, Clone, Copy, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Layout)]
pub struct ReadOnly;

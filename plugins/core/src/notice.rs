//! Telling the player that something has happened, from a plugin that knows no UI.

use bevy::prelude::*;

/// Trigger it to tell the player something. The kit's UI shows it as a toast.
#[derive(Event, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Notice {
    /// A few words of plain text.
    pub title: String,
    /// Plain text, in which nothing is markup.
    pub text: String,
    /// How long it stays.
    pub seconds: f32,
}

impl Notice {
    /// A notice that stays for `seconds`.
    pub fn new(title: impl Into<String>, text: impl Into<String>, seconds: f32) -> Self {
        Self {
            title: title.into(),
            text: text.into(),
            seconds,
        }
    }
}

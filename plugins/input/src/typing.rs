//! Text and the keys that edit it, in the order that they came.

use std::collections::VecDeque;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

const MAX_QUEUED_BYTES: usize = 64 << 10;
const MAX_BYTES_PER_TICK: usize = 4096;
/// What a key counts as against those limits.
const KEY_BYTES: usize = 16;

/// A press, or a repeat, of a key that moves a caret or a focus.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EditKey {
    /// One of [`Self::KEYS`].
    pub key: KeyCode,
    /// Whether Shift is held.
    pub shift: bool,
    /// Whether Control is held.
    pub control: bool,
}

impl EditKey {
    /// The editing keys. An event for any other key is dropped.
    pub const KEYS: &[KeyCode] = {
        use KeyCode as K;
        &[
            K::ArrowUp,
            K::ArrowDown,
            K::ArrowLeft,
            K::ArrowRight,
            K::Home,
            K::End,
            K::PageUp,
            K::PageDown,
            K::Backspace,
            K::Delete,
            K::Tab,
            K::Enter,
            K::Escape,
        ]
    };

    /// A key with no modifier.
    pub fn new(key: KeyCode) -> Self {
        Self {
            key: if key == KeyCode::NumpadEnter {
                KeyCode::Enter
            } else {
                key
            },
            shift: false,
            control: false,
        }
    }

    /// Sets [`Self::shift`] and [`Self::control`].
    #[must_use]
    pub fn with_modifiers(mut self, shift: bool, control: bool) -> Self {
        self.shift = shift;
        self.control = control;
        self
    }
}

/// Something that the player typed.
#[derive(Clone, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Typed {
    /// Text that was typed or pasted, with no control characters but line feeds.
    Text(String),
    /// The text that an input method has not committed yet. Each such event replaces the one
    /// before.
    #[doc(alias = "preedit")]
    Composing(String),
    /// A key that edits.
    Key(EditKey),
}

impl Typed {
    fn bytes(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Composing(text) => text.len() + KEY_BYTES,
            Self::Key(_) => KEY_BYTES,
        }
    }
}

/// The typed input that no tick has taken yet.
#[derive(Debug, Default, Reflect)]
pub(crate) struct TypedQueue {
    items: VecDeque<Typed>,
    bytes: usize,
}

/// Normalises line ends and tabs, removes other control characters, and cuts the text to `budget`
/// bytes.
fn sanitize(text: &str, budget: usize) -> String {
    let text = text
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace('\t', " ");
    let mut text = text.replace(|c: char| c.is_control() && c != '\n', "");
    text.truncate(text.floor_char_boundary(budget));
    text
}

impl TypedQueue {
    pub(crate) fn push(&mut self, typed: Typed) {
        let budget = MAX_QUEUED_BYTES.saturating_sub(self.bytes);
        let typed = match typed {
            Typed::Text(text) => Typed::Text(sanitize(&text, budget)),
            Typed::Composing(text) => Typed::Composing(sanitize(&text, 1024).replace('\n', " ")),
            Typed::Key(key) if !EditKey::KEYS.contains(&key.key) => return,
            key @ Typed::Key(_) => key,
        };
        if !(1..=budget).contains(&typed.bytes()) {
            return;
        }
        self.bytes += typed.bytes();
        match (typed, self.items.back_mut()) {
            (Typed::Text(more), Some(Typed::Text(text))) => *text += &more,
            (typed, _) => self.items.push_back(typed),
        }
    }

    /// Moves one tick's share of the queue into `taken`. A long paste is split between ticks.
    pub(crate) fn take_for_tick(&mut self, taken: &mut Vec<Typed>) {
        let mut budget = MAX_BYTES_PER_TICK;
        taken.clear();
        while let Some(next) = self.items.pop_front_if(|next| next.bytes() <= budget) {
            budget -= next.bytes();
            taken.push(next);
        }
        if let Some(Typed::Text(text)) = self.items.front_mut() {
            let part: String = text.drain(..text.floor_char_boundary(budget)).collect();
            budget -= part.len();
            if !part.is_empty() {
                taken.push(Typed::Text(part));
            }
        }
        self.bytes -= MAX_BYTES_PER_TICK - budget;
    }
}

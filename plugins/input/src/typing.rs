//! Text and the keys that edit it, in the order that they came.

use std::collections::VecDeque;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

const MAX_QUEUED_BYTES: usize = 64 << 10;
const MAX_BYTES_PER_TICK: usize = 4096;
/// What a key counts as against those limits.
const KEY_BYTES: usize = 16;

/// A press, or a repeat, of a key that moves a caret or a focus.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    /// The keys that count. Any other is dropped.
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
        (self.shift, self.control) = (shift, control);
        self
    }
}

/// Something that the player typed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Typed {
    /// Text that was typed or pasted, with no control characters but line feeds.
    Text(String),
    /// What an input method has yet to settle on. It replaces the last such.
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

/// What no tick has taken yet.
#[derive(Debug, Default)]
pub(crate) struct TypedQueue {
    items: VecDeque<Typed>,
    bytes: usize,
}

fn cleaned(text: &str, room: usize) -> String {
    let text = text
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace('\t', " ");
    let mut text = text.replace(|c: char| c.is_control() && c != '\n', "");
    text.truncate(text.floor_char_boundary(room));
    text
}

impl TypedQueue {
    pub(crate) fn push(&mut self, typed: Typed) {
        let room = MAX_QUEUED_BYTES.saturating_sub(self.bytes);
        let typed = match typed {
            Typed::Text(text) => Typed::Text(cleaned(&text, room)),
            Typed::Composing(text) => Typed::Composing(cleaned(&text, 1024).replace('\n', " ")),
            Typed::Key(key) if !EditKey::KEYS.contains(&key.key) => return,
            key @ Typed::Key(_) => key,
        };
        if !(1..=room).contains(&typed.bytes()) {
            return;
        }
        self.bytes += typed.bytes();
        match (typed, self.items.back_mut()) {
            (Typed::Text(more), Some(Typed::Text(text))) => *text += &more,
            (typed, _) => self.items.push_back(typed),
        }
    }

    pub(crate) fn take_for_tick(&mut self, taken: &mut Vec<Typed>) {
        let mut room = MAX_BYTES_PER_TICK;
        taken.clear();
        while let Some(next) = self.items.pop_front_if(|next| next.bytes() <= room) {
            room -= next.bytes();
            taken.push(next);
        }
        if let Some(Typed::Text(text)) = self.items.front_mut() {
            let part: String = text.drain(..text.floor_char_boundary(room)).collect();
            room -= part.len();
            taken.extend((!part.is_empty()).then_some(Typed::Text(part)));
        }
        self.bytes -= MAX_BYTES_PER_TICK - room;
    }
}

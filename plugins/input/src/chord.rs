//! Controls that are held together.

use std::sync::{LazyLock, Mutex, PoisonError};

use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use thiserror::Error;

use crate::Control;

/// From two to four controls that count only while all are held, such as Ctrl with S.
///
/// A chord hides the controls that it is made of from other actions, unless the app has leafwing's
/// `ClashStrategy::PressAll`. Its last control stays hidden until that is released.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect, Serialize, Deserialize)]
#[reflect(opaque, Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
#[serde(try_from = "Vec<Control>", into = "Vec<Control>")]
#[doc(alias = "shortcut", alias = "key combination")]
pub struct Chord(Interned);

/// Each distinct chord is allocated once, so that a [`Control`] can be `Copy`.
type Interned = &'static [Control];

/// The controls do not make a [`Chord`].
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
#[error("a chord is from 2 to 4 different controls, none of which is a chord")]
pub struct ChordError;

impl Chord {
    /// The controls, in the order in which they are pressed.
    pub fn parts(self) -> &'static [Control] {
        self.0
    }

    /// Whether it is made of the whole of `control`, and more.
    pub(crate) fn extends(self, control: Control) -> bool {
        let has = |part: &Control| self.0.iter().any(|own| own.overlaps(*part));
        control.parts().len() < self.0.len() && control.parts().iter().all(has)
    }

    pub(crate) fn last(self) -> Control {
        self.0[self.0.len() - 1]
    }
}

impl TryFrom<Vec<Control>> for Chord {
    type Error = ChordError;

    fn try_from(parts: Vec<Control>) -> Result<Self, ChordError> {
        static CHORDS: LazyLock<Mutex<HashSet<Interned>>> = LazyLock::new(default);
        let is_wrong = |(index, part): (usize, &Control)| {
            matches!(part, Control::Chord(_)) || parts[..index].contains(part)
        };
        if !(2..=4).contains(&parts.len()) || parts.iter().enumerate().any(is_wrong) {
            return Err(ChordError);
        }
        let mut chords = CHORDS.lock().unwrap_or_else(PoisonError::into_inner);
        let known = chords.get(parts.as_slice()).copied();
        let interned = known.unwrap_or_else(|| parts.leak());
        chords.insert(interned);
        Ok(Self(interned))
    }
}

impl From<Chord> for Vec<Control> {
    fn from(chord: Chord) -> Self {
        chord.0.to_vec()
    }
}

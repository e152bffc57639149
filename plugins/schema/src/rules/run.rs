//! A rule that is under way. Saves hold it.

use std::collections::BTreeSet;
use std::mem::replace;
use std::time::Duration;

use glyphstage_core::{SpawnKey, Text, Value};
use serde::{Deserialize, Serialize};

use super::locals::Local;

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
    /// Where to go on instead, since an update to the game has moved commands that are due above
    /// the one that it waits at.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resume_at: Option<usize>,
    /// Instructions to skip, since they are no longer due where an update has put them.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub done: BTreeSet<usize>,
    /// The values of its locals, by slot. Those past the end are 0.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub locals: Vec<Value>,
    /// The script that its instructions and locals are those of, if they are not the rule's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub script: Option<Text>,
    /// Where it stood at each call of a script that has yet to end, the rule's own first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub callers: Vec<Frame>,
    /// The parameters that an update has added to those scripts, and that have no values yet. Each
    /// has the index of its call among the `callers`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub new_parameters: Vec<(usize, Text)>,
}

/// The part of a [`Run`] that belongs to one rule or script, and is put aside during a call.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Frame {
    script: Option<Text>,
    next: usize,
    resume_at: Option<usize>,
    done: BTreeSet<usize>,
    locals: Vec<Value>,
}

impl Run {
    /// Goes back to the start of its rule, and keeps only the room that its locals had.
    #[inline]
    pub fn restart(&mut self) {
        self.locals.clear();
        (self.next, self.other, self.answer, self.resume_at) = (0, None, None, None);
        let is_plain = self.wait.is_none()
            && self.script.is_none()
            && self.holds.is_empty()
            && self.done.is_empty();
        if !is_plain {
            *self = Self::default();
        }
    }

    /// A local's value.
    #[inline]
    pub fn local(&self, local: Local) -> &Value {
        self.locals.get(local.0).unwrap_or(Value::ZERO)
    }

    /// A local's value, to change.
    #[inline]
    pub fn local_mut(&mut self, local: Local) -> &mut Value {
        if local.0 >= self.locals.len() {
            self.locals.resize(local.0 + 1, Value::default());
        }
        &mut self.locals[local.0]
    }

    /// Puts its place aside, and goes to the start of a script with these locals.
    pub fn enter(&mut self, script: Text, locals: Vec<Value>) {
        let frame = Frame {
            script: Some(script),
            locals,
            ..Frame::default()
        };
        let caller = self.replace_frame(frame);
        self.callers.push(caller);
    }

    /// Goes back to the latest caller, and says whether there was one.
    pub fn leave(&mut self) -> bool {
        let caller = self.callers.pop();
        caller.map(|caller| self.replace_frame(caller)).is_some()
    }

    /// Puts it in another place, and gives the one that it was in.
    pub fn replace_frame(&mut self, frame: Frame) -> Frame {
        Frame {
            script: replace(&mut self.script, frame.script),
            next: replace(&mut self.next, frame.next),
            resume_at: replace(&mut self.resume_at, frame.resume_at),
            done: replace(&mut self.done, frame.done),
            locals: replace(&mut self.locals, frame.locals),
        }
    }
}

/// What keeps a rule from going on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Wait {
    /// This much more time.
    Time(Duration),
    /// The rule's latest command, which is asked on each tick whether it is done with these entities.
    Command(Vec<SpawnKey>),
}

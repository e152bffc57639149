//! The stack of suspended scenes.

use std::collections::VecDeque;

use bevy::prelude::*;
use glyphstage_core::{TransitionKind, Value};
use serde::{Deserialize, Serialize};

use crate::{SceneChange, Scenes};

/// What a [`SceneChange`] does to the stack.
#[derive(Clone, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
pub enum Stacking {
    /// It suspends the scene that is playing. The number tells one push from another.
    Push(i64),
    /// It goes back to the scene that was suspended last, with a result.
    Pop(Value),
}

/// Keeps the state of the scenes that are left, and brings it back. `SavePlugin` provides it.
#[derive(Resource, Clone, Copy, Reflect)]
#[reflect(opaque, Resource)]
pub struct SceneKeeper {
    /// Runs while the old scene still stands. An error cancels a push.
    pub keep: fn(&mut World, &SceneChange) -> Result<(), String>,
    /// Runs once the old scene has ended, and says whether it has brought the new one back.
    pub restore: fn(&mut World, &SceneChange) -> Result<bool, String>,
}

#[derive(Clone, Debug, Reflect, Serialize, Deserialize)]
struct Suspended {
    scene: String,
    push: i64,
    /// The changes that the scene had asked for after this one.
    waiting: VecDeque<SceneChange>,
}

#[derive(Clone, Debug, Default, Reflect, Serialize, Deserialize)]
pub(crate) struct Stack {
    suspended: Vec<Suspended>,
    pushes: i64,
    result: Value,
}

impl Stack {
    pub(crate) fn is_unused(&self) -> bool {
        self.pushes == 0
    }
}

impl Scenes {
    /// The most scenes that can be suspended.
    pub const MAX_SUSPENDED: usize = 32;

    /// Like [`Self::go_to`], but the scene that is playing is suspended until [`Self::pop`].
    ///
    /// Gives a number for [`Self::is_pushed`]. It needs `SavePlugin`.
    pub fn push(&mut self, change: impl Into<SceneChange>) -> i64 {
        self.stack.pushes += 1;
        self.go_to(SceneChange {
            stacking: Some(Stacking::Push(self.stack.pushes)),
            ..change.into()
        });
        self.stack.pushes
    }

    /// Ends the scene, and goes back to the one that was suspended last. With none, it does nothing.
    pub fn pop(&mut self, result: impl Into<Value>, transition: TransitionKind) {
        if !(self.stack.suspended.is_empty() || self.waiting.iter().any(SceneChange::is_pop)) {
            self.go_to(SceneChange {
                stacking: Some(Stacking::Pop(result.into())),
                ..SceneChange::to("").behind(transition)
            });
        }
    }

    /// The IDs of the suspended scenes, from the bottom.
    pub fn suspended(&self) -> impl ExactSizeIterator<Item = &str> {
        self.stack.suspended.iter().map(|it| it.scene.as_str())
    }

    /// Whether a [push](Self::push) has yet to be popped.
    pub fn is_pushed(&self, push: i64) -> bool {
        let suspended = || self.stack.suspended.iter();
        let mut waiting = suspended().flat_map(|it| &it.waiting).chain(&self.waiting);
        suspended().any(|it| it.push == push)
            || waiting.any(|it| it.stacking == Some(Stacking::Push(push)))
    }

    /// The result of the latest [pop](Self::pop), or 0 if a push has failed since.
    pub fn result(&self) -> &Value {
        &self.stack.result
    }

    /// Gives a pop its scene, unless a new game has emptied the stack since it was asked for.
    pub(crate) fn aim(&self, mut change: SceneChange) -> Option<SceneChange> {
        if change.is_pop() {
            self.suspended().last()?.clone_into(&mut change.scene);
        }
        Some(change)
    }

    pub(crate) fn forget_result(&mut self) {
        self.stack.result = default();
    }

    /// Does to the stack what a change that is under way asks.
    pub(crate) fn restack(&mut self, change: &SceneChange) {
        match &change.stacking {
            &Some(Stacking::Push(push)) => self.stack.suspended.push(Suspended {
                scene: self.current.clone().unwrap_or_default(),
                push,
                waiting: std::mem::take(&mut self.waiting),
            }),
            Some(Stacking::Pop(result)) => {
                self.stack.result = result.clone();
                let earlier = self
                    .stack
                    .suspended
                    .pop()
                    .into_iter()
                    .flat_map(|it| it.waiting);
                self.waiting = earlier.chain(self.waiting.drain(..)).collect();
            }
            None if change.is_new_game => self.stack.suspended.clear(),
            None => {}
        }
    }
}

impl SceneChange {
    /// Whether it suspends the scene that is playing.
    pub fn is_push(&self) -> bool {
        matches!(self.stacking, Some(Stacking::Push(_)))
    }

    /// Whether it goes back to a suspended scene.
    pub fn is_pop(&self) -> bool {
        matches!(self.stacking, Some(Stacking::Pop(_)))
    }
}

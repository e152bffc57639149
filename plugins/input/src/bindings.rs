//! Which controls set off which action.

use std::collections::BTreeMap;

use bevy::prelude::*;
use thiserror::Error;

use crate::definition::Lanes;
use crate::{ActionDef, Control, Lane};

/// One action's definition, and the controls that are bound to it now.
#[derive(Clone, Debug, Reflect)]
pub(crate) struct ActionBindings {
    pub(crate) definition: ActionDef,
    /// The definition's default controls, with the player's changes.
    pub(crate) live: Lanes,
}

/// The live controls of every action. Changes take effect on the next tick.
#[derive(Resource, Clone, Debug, Default, Reflect)]
#[reflect(Resource)]
pub struct Bindings {
    pub(crate) actions: BTreeMap<String, ActionBindings>,
    /// Stored bindings of actions that this version of the game lacks, kept for one that has them.
    pub(crate) foreign: BTreeMap<String, Lanes>,
    /// Whether the bindings have changed since they were last saved.
    pub(crate) unsaved: bool,
}

/// One control that sets off two things at once. Conflicts are reported, never forbidden.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conflict {
    /// The other action.
    pub action: String,
    /// The lane of that action which the control is bound to.
    pub lane: Lane,
    /// The control, as the other action binds it.
    pub control: Control,
}

/// There is no such action, or it has no such lane.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[error("there is no action {action:?} with a {lane:?} lane")]
pub struct RebindError {
    action: String,
    lane: Lane,
}

impl Bindings {
    /// The controls bound to a lane of an action.
    pub fn controls(&self, action: &str, lane: Lane) -> &[Control] {
        let controls = self.get(action).and_then(|bound| bound.live.get(&lane));
        controls.map_or(&[], Vec::as_slice)
    }

    /// The lanes that an action has.
    pub fn lanes(&self, action: &str) -> impl Iterator<Item = Lane> {
        self.get(action)
            .into_iter()
            .flat_map(|bound| bound.live.keys().copied())
    }

    /// The actions that a control sets off, in whatever context.
    pub fn actions_on(&self, control: Control) -> impl Iterator<Item = &str> {
        let has_control = move |bound: &ActionBindings| {
            bound
                .live
                .values()
                .flatten()
                .any(|other| other.overlaps(control))
        };
        self.all()
            .filter_map(move |(name, bound)| has_control(bound).then_some(name))
    }

    /// The keys that end a chord, on a US keyboard.
    pub fn chord_keys(&self) -> impl Iterator<Item = KeyCode> {
        let controls = self
            .all()
            .flat_map(|(_, bound)| bound.live.values().flatten());
        controls.filter_map(|control| match control.parts() {
            [_, .., Control::Key(key)] => Some(*key),
            [_, .., Control::Char(character)] => crate::Keystroke::typing(*character).key,
            _ => None,
        })
    }

    /// Replaces the controls of a lane, and returns what they now conflict with. An empty list
    /// unbinds the lane.
    pub fn rebind(
        &mut self,
        action: &str,
        lane: Lane,
        controls: impl IntoIterator<Item = Control>,
    ) -> Result<Vec<Conflict>, RebindError> {
        let bound = self.actions.get_mut(action);
        let live = bound
            .and_then(|bound| bound.live.get_mut(&lane))
            .ok_or_else(|| RebindError {
                action: action.to_owned(),
                lane,
            })?;
        live.clear();
        for control in controls {
            if !live.contains(&control) {
                live.push(control);
            }
        }
        self.unsaved = true;
        let controls = self.controls(action, lane).iter();
        Ok(controls
            .flat_map(|&control| self.conflicts(action, lane, control))
            .collect())
    }

    /// What else `control` would set off, if it were bound to this lane.
    ///
    /// Actions that share no context do not conflict, nor do those of two different gamepads.
    pub fn conflicts(&self, action: &str, lane: Lane, control: Control) -> Vec<Conflict> {
        let Some(own) = self.get(action) else {
            return Vec::new();
        };
        let competing = self
            .all()
            .filter(|(_, candidate)| own.definition.competes_with(&candidate.definition, control));
        let mut conflicts = Vec::new();
        for (name, candidate) in competing {
            let lanes = candidate
                .live
                .iter()
                .filter(|&(&other, _)| (name, other) != (action, lane));
            for (&lane, controls) in lanes {
                let shared = controls.iter().filter(|other| other.overlaps(control));
                conflicts.extend(shared.map(|&control| Conflict {
                    action: name.to_owned(),
                    lane,
                    control,
                }));
            }
        }
        conflicts
    }

    /// Gives one action its default controls.
    pub fn restore_default(&mut self, action: &str) {
        if let Some(bound) = self.actions.get_mut(action) {
            bound.live.clone_from(&bound.definition.lanes);
            self.unsaved = true;
        }
    }

    /// Gives every action its default controls.
    pub fn restore_all_defaults(&mut self) {
        for bound in self.actions.values_mut() {
            bound.live.clone_from(&bound.definition.lanes);
        }
        self.unsaved = true;
    }

    pub(crate) fn insert(&mut self, name: &str, definition: ActionDef) {
        // Reloading the game defines every action again, which must not undo the player's
        // rebinding.
        if self
            .get(name)
            .is_some_and(|old| old.definition == definition)
        {
            return;
        }
        let live = definition.lanes.clone();
        self.actions
            .insert(name.to_owned(), ActionBindings { definition, live });
    }

    pub(crate) fn get(&self, action: &str) -> Option<&ActionBindings> {
        self.actions.get(action)
    }

    /// Every action, sorted by name.
    pub(crate) fn all(&self) -> impl Iterator<Item = (&str, &ActionBindings)> {
        self.actions
            .iter()
            .map(|(name, bound)| (name.as_str(), bound))
    }
}

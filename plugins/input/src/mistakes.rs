//! Reports the actions that a game's Rust names wrongly.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use bevy::prelude::*;
use glyphstage_core::{Fault, Faults};
use glyphstage_schema::ErrorMessage;

use crate::Actions;

/// Bounds the memory of a game that makes up action names as it runs.
const MAX_NAMES: usize = 256;

/// The names that are not defined, or were read as buttons and are not.
///
/// The set is behind a lock because actions are read through `&self`, from parallel systems.
#[derive(Default, Clone)]
pub(crate) struct WrongNames(Arc<Mutex<BTreeSet<String>>>);

impl WrongNames {
    #[cold]
    pub(crate) fn insert(&self, name: &str) {
        let mut names = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if names.len() < MAX_NAMES && !names.contains(name) {
            names.insert(name.to_owned());
        }
    }
}

pub(crate) fn report(actions: Res<Actions>, mut faults: ResMut<Faults>) {
    let mut names = actions
        .wrong_names
        .0
        .lock()
        .unwrap_or_else(PoisonError::into_inner);
    for name in std::mem::take(&mut *names) {
        let subject = format!("action {name:?}");
        faults.report(if let Some(kind) = actions.kind(&name) {
            let cause = format!(
                "it is an {kind:?}, which is never pressed; read its `value` or `axis_pair`"
            );
            Fault::new("action-kind", subject, cause)
        } else {
            let known = actions.defined().map(|(known, _)| known);
            let message = ErrorMessage::from("it is not defined").suggesting(&name, known);
            Fault::new("unknown-action", subject, message.to_string())
        });
    }
}

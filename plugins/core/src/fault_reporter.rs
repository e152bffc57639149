//! Reports a fault under the name of the entity that has it.

use std::fmt;

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::{Actor, Fault, Faults, SpawnKey};

/// Reports a [`Fault`] under the name of the entity that has it.
#[derive(SystemParam)]
pub struct FaultReporter<'w, 's> {
    faults: ResMut<'w, Faults>,
    names: Query<
        'w,
        's,
        (
            Option<&'static Actor>,
            Option<&'static Name>,
            Option<&'static SpawnKey>,
        ),
        Allow<Disabled>,
    >,
}

impl FaultReporter<'_, '_> {
    /// Reports that `entity` has a fault of kind `code`.
    #[cold]
    pub fn report(&mut self, entity: Entity, code: &'static str, cause: impl fmt::Display) {
        let (actor, name, key) = self.names.get(entity).unwrap_or_default();
        let subject = match (actor.map(Actor::id), name, key) {
            (Some(Some(id)), ..) => format!("actor {id:?}"),
            (_, Some(name), _) => format!("entity {:?}", name.as_str()),
            (Some(None), _, Some(key)) => format!("unnamed actor {key}"),
            _ => format!("entity {entity}"),
        };
        self.faults
            .report(Fault::new(code, subject, cause.to_string()));
    }
}

//! Words that a game adds to the rules.

use std::collections::BTreeMap;

use bevy::ecs::system::SystemId;
use bevy::prelude::*;
use glyphstage_scene::reading::{Document, Piece};
use serde::de::DeserializeOwned;

use super::conditions::{Condition, holds};
use super::scope::{Scope, Step, step};

type Reader<T> = Box<dyn Fn(&mut Document, Piece) -> Option<T> + Send + Sync>;

#[derive(Resource, Default)]
pub(crate) struct Words {
    pub(crate) commands: BTreeMap<String, Reader<Step>>,
    pub(crate) conditions: BTreeMap<String, Reader<Condition>>,
}

/// What a game's own command or condition is given. It derefs to its arguments.
#[derive(Clone, Debug, Deref)]
#[non_exhaustive]
pub struct RuleCall<A> {
    /// What is written in the word's brackets.
    #[deref]
    pub arguments: A,
    /// The rule's `self`.
    pub owner: Entity,
    /// The rule's `other`, if it has one and that still exists.
    pub other: Option<Entity>,
}

/// Adds a game's own words to the rules. They take precedence over the kit's.
///
/// The arguments are any type that serde can read: a struct, a tuple such as `(i64,)`, or `()`.
///
/// ```
/// # use bevy::prelude::*;
/// # use glyphstage_story::*;
/// #[derive(Clone, serde::Deserialize)]
/// struct Grow {
///     by: f32,
/// }
///
/// /// In RON: `do: Grow(by: 2)`.
/// fn grow(In(call): In<RuleCall<Grow>>, mut transforms: Query<&mut Transform>) {
///     if let Ok(mut transform) = transforms.get_mut(call.owner) {
///         transform.scale *= call.by;
///     }
/// }
///
/// App::new().add_plugins(StoryPlugin).add_rule_command("Grow", grow);
/// ```
pub trait RuleApp: glyphstage_core::Sealed {
    /// Adds a word for `do` and `else`.
    fn add_rule_command<A: DeserializeOwned + Clone + Send + Sync + 'static, M>(
        &mut self,
        name: &str,
        command: impl IntoSystem<In<RuleCall<A>>, (), M> + 'static,
    ) -> &mut Self;

    /// Adds a word for `if`. It may be asked on every tick, so it should change nothing.
    fn add_rule_condition<A: DeserializeOwned + Clone + Send + Sync + 'static, M>(
        &mut self,
        name: &str,
        condition: impl IntoSystem<In<RuleCall<A>>, bool, M> + 'static,
    ) -> &mut Self;
}

impl RuleApp for App {
    fn add_rule_command<A: DeserializeOwned + Clone + Send + Sync + 'static, M>(
        &mut self,
        name: &str,
        command: impl IntoSystem<In<RuleCall<A>>, (), M> + 'static,
    ) -> &mut Self {
        let system = self.register_system(command);
        let read = move |document: &mut Document, piece: Piece| {
            let arguments: A = arguments(document, piece)?;
            Some(step(move |scope| {
                scope.has_stirred = true;
                call(scope, system, &arguments);
            }))
        };
        self.world_mut()
            .get_resource_or_init::<Words>()
            .commands
            .insert(name.into(), Box::new(read));
        self
    }

    fn add_rule_condition<A: DeserializeOwned + Clone + Send + Sync + 'static, M>(
        &mut self,
        name: &str,
        condition: impl IntoSystem<In<RuleCall<A>>, bool, M> + 'static,
    ) -> &mut Self {
        let system = self.register_system(condition);
        let read = move |document: &mut Document, piece: Piece| {
            let arguments: A = arguments(document, piece)?;
            Some(holds(move |scope| call(scope, system, &arguments)))
        };
        self.world_mut()
            .get_resource_or_init::<Words>()
            .conditions
            .insert(name.into(), Box::new(read));
        self
    }
}

fn arguments<A: DeserializeOwned>(document: &mut Document, piece: Piece) -> Option<A> {
    match piece.after_name() {
        Piece("") => document.parse_in_place_of(piece, "()"),
        arguments => document.parse(arguments),
    }
}

fn call<A: Clone + 'static, O: Default + 'static>(
    scope: &mut Scope,
    system: SystemId<In<RuleCall<A>>, O>,
    arguments: &A,
) -> O {
    let other = scope
        .other
        .filter(|&other| scope.world.get_entity(other).is_ok());
    let call = RuleCall {
        arguments: arguments.clone(),
        owner: scope.owner,
        other,
    };
    scope
        .world
        .run_system_with(system, call)
        .unwrap_or_else(|error| {
            scope.fault("rule-system", error.to_string());
            O::default()
        })
}

//! Words that are just a Bevy system.

use std::fmt;
use std::sync::Arc;

use bevy::ecs::system::SystemId;
use bevy::prelude::*;
use glyphstage_schema::{
    Arguments, Author, RuleCommand, RuleCondition, RuleContext, RuleResult, Statement, Words,
};
use serde::de::DeserializeOwned;

/// The steps that running a system counts as.
const SYSTEM_STEPS: u64 = 64;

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

/// Makes a system a word of the rules. A game's words take precedence over the kit's.
///
/// For a word that checks its arguments or waits, use [`WordApp`](glyphstage_schema::WordApp).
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
        Words::<Statement>::add(
            self,
            &format!("{name}(..)"),
            Author::Game,
            move |arguments| SystemCall::read(system, arguments).map(Statement::from),
        );
        self
    }

    fn add_rule_condition<A: DeserializeOwned + Clone + Send + Sync + 'static, M>(
        &mut self,
        name: &str,
        condition: impl IntoSystem<In<RuleCall<A>>, bool, M> + 'static,
    ) -> &mut Self {
        let system = self.register_system(condition);
        Words::<Arc<dyn RuleCondition>>::add(
            self,
            &format!("{name}(..)"),
            Author::Game,
            move |arguments| Some(Arc::new(SystemCall::read(system, arguments)?)),
        );
        self
    }
}

/// A game's system, and the arguments to give it.
struct SystemCall<A: 'static, O> {
    system: SystemId<In<RuleCall<A>>, O>,
    arguments: A,
}

impl<A, O> fmt::Debug for SystemCall<A, O> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.system.fmt(f)
    }
}

impl<A: DeserializeOwned + Clone, O: Default + 'static> SystemCall<A, O> {
    fn read(system: SystemId<In<RuleCall<A>>, O>, arguments: &mut Arguments) -> Option<Self> {
        let arguments = arguments.reader.value(&arguments.node.contents())?;
        Some(Self { system, arguments })
    }

    fn call(&self, context: &mut RuleContext) -> O {
        let call = RuleCall {
            arguments: self.arguments.clone(),
            owner: context.owner,
            other: context
                .other
                .filter(|&other| context.entity(other).is_some()),
        };
        let outcome = context.world().run_system_with(self.system, call);
        outcome.unwrap_or_else(|error| {
            context.fault("rule-system", error.to_string());
            O::default()
        })
    }
}

impl<A: DeserializeOwned + Clone + Send + Sync> RuleCommand for SystemCall<A, ()> {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        context.is_dirty = true;
        self.call(context);
        context.note_any_change();
        Ok(())
    }
}

impl<A: DeserializeOwned + Clone + Send + Sync> RuleCondition for SystemCall<A, bool> {
    fn holds(&self, context: &mut RuleContext) -> RuleResult<bool> {
        context.work().spend(SYSTEM_STEPS)?;
        Ok(self.call(context))
    }
}

//! The platformer's part of a game's files: its checks, and the words that work one.

use bevy::prelude::*;
use glyphstage_collision::{Collider, CollisionResponse};
use glyphstage_core::Player;
use glyphstage_input::{ActionKind, CheckActions};
use glyphstage_schema::{
    Arguments, CheckApp, CheckContext, Computed, Role, RuleCommand, RuleCondition, RuleContext,
    RuleResult, SymbolKind, Target, WordApp, ensure,
};

use crate::{Chase, GridWalker, Motion, Patrol, Platformer, PlatformerState, Wander};

pub(super) fn plugin(app: &mut App) {
    app.add_component_check(check)
        .add_command_word("Jump(who)", |arguments| Some(Jump(arguments.who())))
        .add_command_word("SetVelocity(who, x, y)", SetVelocity::read)
        .add_condition_word("OnGround(who)", |arguments| {
            Some(Stance(arguments.who(), PlatformerState::is_on_ground))
        })
        .add_condition_word("Climbing(who)", |arguments| {
            Some(Stance(arguments.who(), PlatformerState::is_climbing))
        })
        .add_condition_word("Falling(who)", |arguments| {
            Some(Stance(arguments.who(), |state| {
                state.is_in_air() && state.velocity().y <= 0.0
            }))
        });
}

fn check(platformer: &Platformer, context: &mut CheckContext) -> Result<(), String> {
    platformer.check()?;
    let collider = context.sibling::<Collider>();
    ensure(
        collider.is_none_or(|collider| collider.response == CollisionResponse::Solid),
        "a `Platformer` stands on walls, so its `Collider` needs `response: Solid`",
    )?;
    ensure(
        context.sibling::<GridWalker>().is_none(),
        "an actor cannot be both a `Platformer` and a `GridWalker`",
    )?;
    let motion = context.sibling::<Motion>();
    if motion.is_some_and(|motion| motion.speed != 0.0 && motion.speed != platformer.speed) {
        context.warn("a `Platformer` runs at its own `speed`, and not at its `Motion`'s");
    }
    let is_self_steered = platformer.turns()
        || motion.is_some_and(|motion| motion.direction != Vec2::ZERO)
        || context.sibling::<Chase>().is_some()
        || context.sibling::<Patrol>().is_some()
        || context.sibling::<Wander>().is_some();
    let action = platformer
        .action
        .as_deref()
        .unwrap_or(if is_self_steered { "" } else { "move" });
    if action.is_empty() {
        return Ok(());
    }
    context.symbol(SymbolKind::Tag, Player::TAG, Role::Define);
    context.require_action(action, Some(ActionKind::Axis2d))?;
    context.require_action(&platformer.jump, Some(ActionKind::Button))
}

/// Changes each platformer among `who`, and reports those actors that are none.
fn change_each(
    context: &mut RuleContext,
    who: &Target,
    word: &str,
    change: impl Fn(&mut PlatformerState),
) -> RuleResult {
    let mut has_other = false;
    context.for_each(who, |actor| match actor.get_mut::<PlatformerState>() {
        Some(mut state) => change(&mut state),
        None => has_other = true,
    })?;
    if has_other {
        context.fault(
            "no-platformer",
            format!("`{word}` needs an actor with a `Platformer`"),
        );
    }
    Ok(())
}

#[derive(Debug)]
struct Jump(Target);

impl RuleCommand for Jump {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        change_each(context, &self.0, "Jump", PlatformerState::jump)
    }
}

#[derive(Debug)]
struct SetVelocity {
    who: Target,
    x: Option<Computed<f32>>,
    y: Option<Computed<f32>>,
}

impl SetVelocity {
    fn read(arguments: &mut Arguments) -> Option<Self> {
        if arguments.optional_node("x").is_none() {
            arguments.node_of("y")?;
        }
        Some(Self {
            who: arguments.who(),
            x: arguments.optional("x", Arguments::number),
            y: arguments.optional("y", Arguments::number),
        })
    }
}

impl RuleCommand for SetVelocity {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        let x = context.get_optional(self.x.as_ref())?;
        let y = context.get_optional(self.y.as_ref())?;
        change_each(context, &self.who, "SetVelocity", |state| {
            let old = state.velocity();
            state.set_velocity(vec2(x.unwrap_or(old.x), y.unwrap_or(old.y)));
        })
    }
}

/// Holds if it does for one of the platformers.
#[derive(Debug)]
struct Stance(Target, fn(&PlatformerState) -> bool);

impl RuleCondition for Stance {
    fn holds(&self, context: &mut RuleContext) -> RuleResult<bool> {
        let actors = context.actors(&self.0)?.into_iter();
        Ok(actors
            .filter_map(|actor| context.component(actor))
            .any(self.1))
    }
}

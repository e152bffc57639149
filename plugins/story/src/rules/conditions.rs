//! The words of `if` that belong to no other plugin.

use bevy::prelude::*;
use glyphstage_collision::Collider;
use glyphstage_core::rand::RngExt;
use glyphstage_schema::{
    Arguments, Computed, Condition, Role, RuleCondition, RuleContext, RuleResult, Selector, Target,
    WordApp,
};

use super::neighbors::sharing;
use super::queries::RuleQueries;

pub(crate) fn plugin(app: &mut App) {
    app.add_condition_word("Is(variable)", |arguments| arguments.expression("variable"))
        .add_condition_word("Exists(who)", |arguments| {
            arguments.target("who").map(Test::Exists)
        })
        .add_condition_word("Tagged(who, tag)", |arguments| {
            Some(Test::Tagged(
                arguments.who(),
                arguments.tag("tag", Role::Read)?,
            ))
        })
        .add_condition_word("Touching(with, who)", |arguments| {
            let with = arguments.optional("with", Arguments::target_or_any);
            Some(Test::Touching {
                with: with.unwrap_or(Target::Any),
                who: arguments.who(),
            })
        })
        .add_condition_word("Near(target, distance, who)", |arguments| {
            let target = arguments.target("target");
            let distance = arguments.distance("distance");
            Some(Test::Near {
                who: arguments.who(),
                target: target?,
                distance: distance?,
            })
        })
        .add_condition_word("Chance(share)", |arguments| {
            let share = arguments.number_in("share", 0.0..=1.0, "a chance must be from 0 to 1");
            share.map(Test::Chance)
        })
        .add_condition_word("Not(conditions)", |arguments| {
            Some(OneIs(false, arguments.condition("conditions")))
        })
        .add_condition_word("All(conditions)", |arguments| {
            Some(arguments.condition("conditions"))
        })
        .add_condition_word("Any(conditions)", |arguments| {
            Some(OneIs(true, arguments.condition("conditions")))
        });
}

/// Holds if the truth of one of the conditions is this.
#[derive(Debug)]
struct OneIs(bool, Condition);

impl RuleCondition for OneIs {
    fn holds(&self, context: &mut RuleContext) -> RuleResult<bool> {
        Ok(self.1.first_that_is(self.0, context)?.is_some())
    }

    fn would_hold(&self, context: &mut RuleContext) -> RuleResult<Option<bool>> {
        self.1.would_one_be(self.0, context)
    }
}

#[derive(Debug)]
enum Test {
    Exists(Target),
    Tagged(Target, Computed<String>),
    Touching {
        who: Target,
        with: Target,
    },
    Near {
        who: Target,
        target: Target,
        distance: Computed<f32>,
    },
    Chance(Computed<f64>),
}

impl RuleCondition for Test {
    fn holds(&self, context: &mut RuleContext) -> RuleResult<bool> {
        Ok(match self {
            Self::Exists(who) => context.count(who)? > 0,
            Self::Tagged(who, tag) => {
                let (actors, tag) = (context.actors(who)?, context.get(tag)?);
                actors.into_iter().any(|actor| context.has_tag(actor, &tag))
            }
            Self::Touching { who, with } => is_any_touching(context, who, with)?,
            Self::Near {
                who,
                target,
                distance,
            } => {
                let distance = context.get(distance)?;
                context.any_pair_within([who, target], distance, |_, _| true)?
            }
            Self::Chance(share) => {
                let share = context.get(share)?;
                context.random().random_bool(share)
            }
        })
    }
}

fn is_any_touching(context: &mut RuleContext, who: &Target, with: &Target) -> RuleResult<bool> {
    let with = context.resolve(with)?;
    for actor in context.actors(who)? {
        let is_touching =
            if context.component::<Collider>(actor).is_some() && context.is_enabled(actor) {
                let question = (
                    actor,
                    with.clone().into_owned(),
                    context.owner,
                    context.other,
                );
                context
                    .world()
                    .run_system_cached_with(is_in_contact, question)
                    .unwrap_or(false)
            } else {
                !sharing(context, actor, &with)?.is_empty()
            };
        if is_touching {
            return Ok(true);
        }
    }
    Ok(false)
}

fn is_in_contact(
    In((actor, with, owner, other)): In<(Entity, Target, Entity, Option<Entity>)>,
    queries: RuleQueries,
) -> bool {
    !queries
        .touching(actor, Selector::new(&with, owner, other))
        .is_empty()
}

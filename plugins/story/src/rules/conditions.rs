//! The words of `if` that belong to no other plugin.

use bevy::prelude::*;
use glyphstage_core::rand::RngExt;
use glyphstage_schema::{
    Arguments, Condition, Operand, Role, RuleCondition, RuleContext, Selector, Target, Variable,
    WordApp, ensure,
};

use super::queries::RuleQueries;

pub(crate) fn plugin(app: &mut App) {
    for (signature, relation) in [
        ("Equal(variable, value)", Relation::Equal),
        ("Less(variable, value)", Relation::Less),
        ("More(variable, value)", Relation::More),
        ("AtLeast(variable, value)", Relation::AtLeast),
        ("AtMost(variable, value)", Relation::AtMost),
    ] {
        app.add_condition_word(signature, move |arguments| {
            let variable = arguments.variable("variable", Role::Read);
            let value = arguments.operand("value");
            Some(Test::Compare(variable?, relation, value?))
        });
    }
    app.add_condition_word("Is(variable)", |arguments| {
        arguments.variable("variable", Role::Read).map(Test::Is)
    })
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
        let with = arguments
            .optional("with", Arguments::filter)
            .unwrap_or(Target::Any);
        Some(Test::Touching {
            with,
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
        let share = arguments.checked("share", |share, _| {
            ensure((0.0..=1.0).contains(share), "a chance must be from 0 to 1")
        });
        share.map(Test::Chance)
    })
    .add_condition_word("Not(conditions)", |arguments| {
        Some(Test::Not(arguments.condition("conditions")))
    })
    .add_condition_word("All(conditions)", |arguments| {
        Some(arguments.condition("conditions"))
    })
    .add_condition_word("Any(conditions)", |arguments| {
        Some(Test::Any(arguments.condition("conditions")))
    });
}

#[derive(Clone, Copy, Debug)]
enum Relation {
    Equal,
    Less,
    More,
    AtLeast,
    AtMost,
}

#[derive(Debug)]
enum Test {
    Is(Variable),
    Compare(Variable, Relation, Operand),
    Exists(Target),
    Tagged(Target, String),
    Touching {
        who: Target,
        with: Target,
    },
    Near {
        who: Target,
        target: Target,
        distance: f32,
    },
    Chance(f64),
    Not(Condition),
    Any(Condition),
}

impl RuleCondition for Test {
    fn holds(&self, context: &mut RuleContext) -> bool {
        match self {
            Self::Is(variable) => context.variable(variable) != 0,
            Self::Compare(variable, relation, value) => {
                let order = context.variable(variable).cmp(&context.value(value));
                match relation {
                    Relation::Equal => order.is_eq(),
                    Relation::Less => order.is_lt(),
                    Relation::More => order.is_gt(),
                    Relation::AtLeast => order.is_ge(),
                    Relation::AtMost => order.is_le(),
                }
            }
            Self::Exists(who) => !context.enabled_actors(who).is_empty(),
            Self::Tagged(who, tag) => {
                let actors = context.actors(who);
                context.look_up(|lookup| actors.iter().any(|&actor| lookup.tags.has(actor, tag)))
            }
            Self::Touching { who, with } => {
                let question = (
                    context.actors(who),
                    with.clone(),
                    context.owner,
                    context.other,
                );
                context
                    .world
                    .run_system_cached_with(is_any_touching, question)
                    .unwrap_or(false)
            }
            Self::Near {
                who,
                target,
                distance,
            } => context
                .pairs_within(who, target, *distance)
                .next()
                .is_some(),
            Self::Chance(share) => context.is_dry_run || context.random().random_bool(*share),
            Self::Not(all) => !all.holds(context),
            Self::Any(any) => any.0.iter().any(|condition| condition.data.holds(context)),
        }
    }
}

fn is_any_touching(
    In((actors, with, owner, other)): In<(Vec<Entity>, Target, Entity, Option<Entity>)>,
    queries: RuleQueries,
) -> bool {
    let with = Selector::new(&with, owner, other);
    let mut occupancy = None;
    actors.into_iter().any(|actor| {
        let found = if queries.colliders.contains(actor) {
            queries.touching(actor, with)
        } else {
            queries.sharing(
                actor,
                with,
                occupancy.get_or_insert_with(|| queries.occupancy()),
            )
        };
        !found.is_empty()
    })
}

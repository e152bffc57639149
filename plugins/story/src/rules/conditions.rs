//! The words of `if`.

use bevy::prelude::*;
use glyphstage_core::Random;
use glyphstage_scene::reading::Piece;
use rand::RngExt;

use super::call::{Call, Word};
use super::custom::Words;
use super::scope::Scope;
use super::senses::Senses;
use super::subjects::{STREAM, Target};
use crate::Saves;

pub(crate) type Condition = Box<dyn Fn(&mut Scope) -> bool + Send + Sync>;

pub(crate) fn holds(test: impl Fn(&mut Scope) -> bool + Send + Sync + 'static) -> Condition {
    Box::new(test)
}

pub(crate) const WORDS: &[Word<Condition>] = &[
    Word("Is(variable)", |call| {
        let variable = call.variable(false);
        holds(move |scope| variable.get(scope) != 0)
    }),
    Word("Equal(variable, value)", |call| compare(call, i64::eq)),
    Word("Less(variable, value)", |call| compare(call, i64::lt)),
    Word("More(variable, value)", |call| compare(call, i64::gt)),
    Word("AtLeast(variable, value)", |call| compare(call, i64::ge)),
    Word("AtMost(variable, value)", |call| compare(call, i64::le)),
    Word("Exists(who)", |call| {
        let who = call.needed_target("who");
        holds(move |scope| !scope.enabled(&who).is_empty())
    }),
    Word("Tagged(who, tag)", |call| {
        let (who, tag) = (call.who(), call.tag(false));
        holds(move |scope| {
            let actors = scope.actors(&who);
            scope.sense(|senses, _| actors.iter().any(|&actor| senses.has_tag(actor, &tag)))
        })
    }),
    Word("Touching(with, who)", touching),
    Word("Near(target, distance, who)", |call| {
        let distance = call.needed("distance");
        let distance = call.distance(distance).unwrap_or_default();
        any_pair(call, distance, |_, _| true)
    }),
    Word("Sees(target, distance, who, mask)", |call| {
        let distance = call
            .distance(call.given("distance"))
            .unwrap_or(f32::INFINITY);
        let mask = call.optional("mask").unwrap_or(u32::MAX);
        any_pair(call, distance, move |senses, pair| {
            senses.is_in_sight(pair, mask)
        })
    }),
    Word("Chance(share)", |call| {
        let share = call.checked("share", |share: &f64, _| match share {
            0.0..=1.0 => Ok(()),
            _ => Err("a chance must be from 0 to 1".into()),
        });
        holds(move |scope| {
            scope.is_peeking
                || scope
                    .world
                    .resource_mut::<Random>()
                    .stream(STREAM)
                    .random_bool(share)
        })
    }),
    Word("Saved(slot)", |call| {
        let slot = call.slot();
        holds(move |scope| scope.world.resource::<Saves>().find(slot).is_some())
    }),
    Word("Not(conditions)", |call| {
        let piece = call.needed("conditions");
        let all = call.all_of(piece);
        holds(move |scope| !all(scope))
    }),
    Word("All(conditions)", |call| {
        let piece = call.needed("conditions");
        call.all_of(piece)
    }),
    Word("Any(conditions)", |call| {
        let piece = call.needed("conditions");
        let conditions = call.conditions(piece);
        holds(move |scope| conditions.iter().any(|it| it(scope)))
    }),
];

impl<'p> Call<'p, '_, '_, '_> {
    fn conditions(&mut self, piece: Option<Piece<'p>>) -> Vec<Condition> {
        let own = &self.context.world().resource::<Words>().conditions;
        let names: Vec<_> = own.keys().map(String::as_str).collect();
        let pieces = self.list(piece).into_iter();
        let read = |piece: Piece<'p>| match own.get(piece.name()) {
            Some(read) => read(self.document, piece),
            None => self.word(piece, ("condition", &names), WORDS.iter()),
        };
        pieces.filter_map(read).collect()
    }

    pub(crate) fn all_of(&mut self, piece: Option<Piece<'p>>) -> Condition {
        let conditions = self.conditions(piece);
        holds(move |scope| conditions.iter().all(|it| it(scope)))
    }
}

fn compare(call: &mut Call, relation: fn(&i64, &i64) -> bool) -> Condition {
    let (variable, value) = (call.variable(false), call.value(None));
    holds(move |scope| relation(&variable.get(scope), &value.get(scope)))
}

fn touching(call: &mut Call) -> Condition {
    let (with, who) = (call.filter("with").unwrap_or(Target::Any), call.who());
    holds(move |scope| {
        let (actors, other) = (scope.actors(&who), scope.other);
        scope.sense(|senses, owner| {
            let (question, mut occupancy) = (with.asked_by(owner, other), None);
            actors.into_iter().any(|actor| {
                let found = if senses.colliders.contains(actor) {
                    senses.touching(actor, question)
                } else {
                    senses.sharing(
                        actor,
                        question,
                        occupancy.get_or_insert_with(|| senses.occupancy()),
                    )
                };
                !found.is_empty()
            })
        })
    })
}

/// Whether one of `who` is within a distance of one of `target`, and the two pass a test.
fn any_pair(
    call: &mut Call,
    distance: f32,
    test: impl Fn(&Senses, [Entity; 2]) -> bool + Send + Sync + 'static,
) -> Condition {
    let (target, who) = (call.needed_target("target"), call.who());
    holds(move |scope| {
        let (actors, targets) = (scope.actors(&who), scope.enabled(&target));
        scope.sense(|senses, _| {
            let is_near = |[a, b]: [Entity; 2]| {
                let ends = senses.position(a).zip(senses.position(b));
                a != b && ends.is_some_and(|(a, b)| a.distance(b) <= distance)
            };
            let mut pairs = actors
                .iter()
                .flat_map(|&a| targets.iter().map(move |&b| [a, b]));
            pairs.any(|pair| is_near(pair) && test(senses, pair))
        })
    })
}

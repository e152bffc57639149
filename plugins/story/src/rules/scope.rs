//! What a condition or a command works on.

use bevy::ecs::system::SystemState;
use bevy::prelude::*;
use glyphstage_core::{Fault, Faults};

use super::call::Call;
use super::rule::Rule;
use super::senses::Senses;
use super::state::Run;
use super::subjects::{Place, Target};

pub(crate) type Step = Box<dyn Fn(&mut Scope) + Send + Sync>;
pub(crate) type SenseState = SystemState<Senses<'static, 'static>>;

pub(crate) struct Scope<'a> {
    pub(crate) world: &'a mut World,
    pub(crate) senses: &'a mut SenseState,
    pub(crate) rule: &'a Rule,
    pub(crate) owner: Entity,
    pub(crate) other: Option<Entity>,
    pub(crate) run: Run,
    /// It only asks whether the rule could run, so no random number is drawn.
    pub(crate) is_peeking: bool,
    /// It has done something that can set off more rules in this tick.
    pub(crate) has_stirred: bool,
    /// It has gone past a limit, and why.
    pub(crate) excess: Option<String>,
}

impl Scope<'_> {
    /// Asks the senses, on behalf of the rule's owner.
    pub(crate) fn sense<T: Default>(&mut self, ask: impl FnOnce(&Senses, Entity) -> T) -> T {
        let senses = self.senses.get(self.world);
        senses
            .map(|senses| ask(&senses, self.owner))
            .unwrap_or_default()
    }

    /// A tag stands only for those that are enabled.
    pub(crate) fn actors(&mut self, target: &Target) -> Vec<Entity> {
        let other = self.other;
        self.sense(|senses, owner| senses.actors(target.asked_by(owner, other)))
    }

    /// Disabled ones too.
    pub(crate) fn all(&mut self, target: &Target) -> Vec<Entity> {
        let other = self.other;
        self.sense(|senses, owner| senses.all(target.asked_by(owner, other)))
    }

    pub(crate) fn enabled(&mut self, target: &Target) -> Vec<Entity> {
        let mut actors = self.all(target);
        self.sense(|senses, _| actors.retain(|&actor| senses.is_enabled(actor)));
        actors
    }

    pub(crate) fn each(&mut self, target: &Target, change: impl FnMut(&mut EntityWorldMut)) {
        let actors = self.actors(target);
        self.each_of(actors, change);
    }

    pub(crate) fn each_of(
        &mut self,
        actors: Vec<Entity>,
        mut change: impl FnMut(&mut EntityWorldMut),
    ) {
        for actor in actors {
            if let Ok(mut actor) = self.world.get_entity_mut(actor) {
                change(&mut actor);
            }
            self.world.flush();
        }
    }

    pub(crate) fn position(&mut self, actor: Entity) -> Option<Vec2> {
        self.sense(|senses, _| senses.position(actor))
    }

    /// Of several actors, the one that is nearest to the rule's owner.
    pub(crate) fn nearest(&mut self, target: &Target) -> Option<(Entity, Vec2)> {
        let actors = self.actors(target);
        self.sense(|senses, owner| {
            let here = senses.position(owner).unwrap_or_default();
            let placed = actors
                .into_iter()
                .filter_map(|it| Some((it, senses.position(it)?)));
            placed.min_by(|a, b| {
                a.1.distance_squared(here)
                    .total_cmp(&b.1.distance_squared(here))
            })
        })
    }

    pub(crate) fn point(&mut self, place: &Place) -> Option<Vec2> {
        match place {
            Place::Actor(target) => self.nearest(target).map(|(_, at)| at),
            Place::Spot(spot) => self.sense(|senses, _| senses.point_of(*spot)),
        }
    }

    pub(crate) fn fault(&mut self, code: &'static str, cause: impl Into<String>) {
        self.world
            .resource_mut::<Faults>()
            .report(Fault::new(code, &self.rule.title, cause));
    }
}

impl Call<'_, '_, '_, '_> {
    /// Adds a step to the rule.
    pub(crate) fn step(&mut self, step: impl Fn(&mut Scope) + Send + Sync + 'static) {
        self.steps.push(Box::new(step));
    }
}

/// The step that ends a rule.
pub(crate) fn stop(scope: &mut Scope) {
    scope.run.next = usize::MAX;
}

/// Lets a closure that is written in place take any scope.
pub(crate) fn step(step: impl Fn(&mut Scope) + Send + Sync + 'static) -> Step {
    Box::new(step)
}

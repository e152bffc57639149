//! Plays turns, until the player must think or a rule waits.

use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::*;
use glyphstage_core::{Clock, Player, SpawnKey, Value};
use glyphstage_motion::{TurnState, Turns};

use super::activations::{self, RuleRef};
use super::interpreter::Interpreter;
use super::news::News;
use super::state::{RuleStates, Rules};
use super::triggers::Trigger;
use crate::inbox::{Inbox, MoveEvent};

/// The most rounds of steps and of turns in one tick. The rest wait for the next.
const MAX_ROUNDS: usize = 2048;

/// Whether a rule that holds its actor's turn open is under way.
fn is_busy(rules: &Rules, states: &RuleStates) -> bool {
    let mut all = rules.list.iter().zip(&states.0);
    all.any(|(rule, state)| {
        state.run.is_some()
            && matches!(
                rule.trigger,
                Trigger::Turn | Trigger::Move(MoveEvent::BumpedInto, _)
            )
    })
}

fn find_busy(takers: Query<(Entity, &TurnState, &Rules, &RuleStates)>) -> EntityHashSet {
    let busy = takers
        .iter()
        .filter(|(_, turn, rules, states)| turn.is_acting() && is_busy(rules, states));
    busy.map(|(actor, ..)| actor).collect()
}

impl Interpreter<'_> {
    /// `were_in_use` is as the tick's rules began, which may have asked for steps since.
    pub(crate) fn run_turns(&mut self, were_in_use: bool) {
        let world = self.context.world();
        if !(were_in_use || Turns::steps_asked(world) > 0)
            || !world
                .resource::<Inbox>()
                .has_stepped(world.resource::<Clock>())
        {
            return;
        }
        let (mut reads_input, mut has_begun_any) = (true, false);
        for _ in 0..MAX_ROUNDS {
            let world = self.context.world();
            let busy = world.run_system_cached(find_busy).unwrap_or_default();
            let has_orders = Turns::steps_asked(world) > 0;
            if Turns::act(world, &busy, reads_input) {
                // One key is one step, though the player's next turn comes in this tick.
                reads_input &= has_orders;
                self.hear_steps();
                continue;
            }
            // Nothing would stop a round with no player in it, so that goes at one turn a tick.
            if world.resource::<Clock>().is_paused() || (has_begun_any && !Turns::has_player(world))
            {
                break;
            }
            let due = Turns::next(world, &busy);
            if due.is_empty() {
                break;
            }
            (reads_input, has_begun_any) = (reads_input && self.are_players(&due), true);
            self.begin_turns(&due);
            self.run_chain();
        }
    }

    /// A key counts for a player's turn only if nobody else has had one since it was pressed.
    fn are_players(&self, due: &[Entity]) -> bool {
        due.iter().all(|&it| self.context.has_tag(it, Player::TAG))
    }

    fn hear_steps(&mut self) {
        self.context.note_any_change();
        let (due, news) = (
            self.context
                .world()
                .run_system_cached(activations::from_steps),
            News::default(),
        );
        let due = self.decide(due.unwrap_or_default(), &news);
        self.activate(due, &news);
        self.run_chain();
    }

    /// Those after one whose rule waits, other than for a step, stay due.
    fn begin_turns(&mut self, due: &[Entity]) {
        for &owner in due {
            if !(self.context.is_enabled(owner) && Turns::begin(self.context.world(), owner)) {
                continue;
            }
            let steps = Turns::steps_asked(self.context.world());
            let Some((rules, &key)) = self
                .context
                .component::<Rules>(owner)
                .cloned()
                .zip(self.context.component::<SpawnKey>(owner))
            else {
                continue;
            };
            for (index, rule) in rules
                .list
                .iter()
                .enumerate()
                .filter(|(_, it)| matches!(it.trigger, Trigger::Turn))
            {
                self.fire(
                    &RuleRef {
                        key,
                        owner,
                        index,
                        rule: rule.clone(),
                    },
                    None,
                    Value::default(),
                );
            }
            let waits = self
                .context
                .component(owner)
                .is_some_and(|states| is_busy(&rules, states));
            if waits && Turns::steps_asked(self.context.world()) == steps {
                return;
            }
        }
    }
}

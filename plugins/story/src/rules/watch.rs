//! Decides the triggers and the waits that need an expression, or a look at the tiles.
//!
//! All are decided before any rule of their round runs, so that the order of rules cannot matter.

use std::collections::BTreeSet;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_collision::Collider;
use glyphstage_core::{Clock, Roster, SpawnKey, TileGrid, Value, placement_of};
use glyphstage_schema::{RuleCondition, RuleResult, Target};
use glyphstage_ui::Layout;
use glyphstage_visual::{Glyph, Renderable};

use super::activations::{Activation, Due, Question, RuleRef, is_time};
use super::interpreter::Interpreter;
use super::neighbors::{add_bumpers, compare, sharing, tagged_tiles};
use super::news::News;
use super::triggers::Trigger;
use crate::inbox::Inbox;
use crate::memory::Arrivals;

/// A click on the world.
pub(super) struct Click {
    at: Vec2,
    /// The actors that are seen or felt there, the last to be spawned first.
    actors: Vec<Entity>,
}

impl Interpreter<'_> {
    /// Replaces each question with what its answer sets off.
    pub(super) fn decide(&mut self, due: Due, news: &News) -> Due {
        if !due
            .iter()
            .any(|(_, it)| matches!(it, Activation::Undecided(_)))
        {
            return due;
        }
        let (mut decided, mut answers) = (Due::new(), Vec::new());
        for (rule, activation) in due {
            let Activation::Undecided(question) = activation else {
                decided.push((rule, activation));
                continue;
            };
            self.begin(&rule, None);
            let outcome = match question {
                Question::IsDone => self
                    .is_done_waiting(&rule)
                    .map(|it| answers.extend(it.then_some(Activation::Resume))),
                _ if self.is_stopped(&rule) => Ok(()),
                Question::IsTriggered => {
                    let outcome = self.look_at_trigger(&rule, &mut answers);
                    outcome.or_else(|error| {
                        if self.lacks_first_value(&rule) {
                            Ok(())
                        } else {
                            Err(error)
                        }
                    })
                }
                Question::IsTriggeredWhenSettled => self.look_at_trigger(&rule, &mut answers),
                Question::WhoHasMoved(bumpers) => {
                    self.look_at_tile(&rule, &bumpers, news, &mut answers)
                }
            };
            self.end(&rule, outcome);
            decided.extend(answers.drain(..).map(|answer| (rule.clone(), answer)));
        }
        decided
    }

    fn lacks_first_value(&mut self, rule: &RuleRef) -> bool {
        matches!(rule.trigger, Trigger::Changed(_))
            && self.state(rule).is_some_and(|it| it.value.is_none())
    }

    /// An error ends the run.
    fn is_done_waiting(&mut self, rule: &RuleRef) -> RuleResult<bool> {
        if !self.take_run(rule) {
            return Ok(false);
        }
        let program = self.scripts.program(self.context.run.script.as_ref(), rule);
        let is_done = match program.and_then(|it| it.command_before(self.context.run.next)) {
            Some(command) => command.is_done(&mut self.context)?,
            None => true,
        };
        self.keep_run(rule);
        Ok(is_done)
    }

    fn look_at_trigger(&mut self, rule: &RuleRef, answers: &mut Vec<Activation>) -> RuleResult {
        let is_due = match &rule.trigger {
            Trigger::Changed(expression) => {
                let now = self.context.value(expression)?;
                let state = self
                    .state(rule)
                    .filter(|state| state.value.as_ref() != Some(&now));
                state
                    .and_then(|mut state| state.value.replace(now))
                    .is_some()
            }
            Trigger::Becomes(condition) => {
                let holds = condition.holds(&mut self.context)?;
                let held = self
                    .state(rule)
                    .map(|it| it.map_unchanged(|it| &mut it.has_fired));
                held.is_some_and(|mut held| held.set_if_neq(holds)) && holds
            }
            Trigger::After(period) | Trigger::Every(period) => {
                let period = self.context.get(period)?;
                let delta = self.context.world().resource::<Clock>().delta();
                self.state(rule)
                    .is_some_and(|mut state| is_time(rule, &mut state, period, delta))
            }
            Trigger::Clicked(who) => {
                self.look_at_clicks(rule, who, answers);
                false
            }
            _ => false,
        };
        answers.extend(is_due.then_some(Activation::Fire(None, Value::default())));
        Ok(())
    }

    fn look_at_tile(
        &mut self,
        rule: &RuleRef,
        bumpers: &[Entity],
        news: &News,
        answers: &mut Vec<Activation>,
    ) -> RuleResult {
        let Some((edge, target)) = rule.trigger.neighbor() else {
            return Ok(());
        };
        let present = sharing(&mut self.context, rule.owner, target)?;
        let is_either =
            |keys: &BTreeSet<_>, other| keys.contains(&rule.key) || keys.contains(&other);
        let (scripts, arrivals) = (self.scripts, self.context.world().resource::<Arrivals>());
        let mut arrived: Vec<_> = present.iter().map(|&((key, _), _)| key).collect();
        arrived.retain(|&other| {
            is_either(&arrivals.0, other)
                || (is_either(&news.teleported, other)
                    && scripts.can_reach(&rule.program, "Teleport"))
        });
        let keys = self.state(rule).map(|it| {
            it.neighbors
                .iter()
                .map(|it| it.0)
                .collect::<Vec<SpawnKey>>()
        });
        let roster = self.context.world().resource::<Roster>();
        let known: Vec<_> = keys
            .into_iter()
            .flatten()
            .map(|key| (key, roster.entity(key)))
            .collect();
        let find = |key| known[known.binary_search_by_key(&key, |it| it.0).ok()?].1;
        let Some(state) = self.state(rule) else {
            return Ok(());
        };
        let mut others = compare(
            edge,
            &present,
            state,
            |key| arrived.binary_search(&key).is_ok(),
            find,
        );
        add_bumpers(&mut others, bumpers);
        answers.extend(
            others
                .into_iter()
                .map(|other| Activation::Fire(other, Value::default())),
        );
        Ok(())
    }

    fn look_at_clicks(&mut self, rule: &RuleRef, who: &Target, answers: &mut Vec<Activation>) {
        let floor = self.context.floor();
        let clicks = self
            .clicks
            .take()
            .unwrap_or_else(|| find_clicks(self.context.world(), floor.inner_size()));
        for Click { at, actors } in &clicks {
            let on_actor = match who {
                Target::Own => Some(rule.owner)
                    .filter(|&it| covers(self.context.world(), it, *at, floor.inner_size())),
                _ => actors
                    .iter()
                    .copied()
                    .find(|&it| self.context.matches(who, it)),
            };
            let other = on_actor.or_else(|| self.map_at(who, *at));
            if other.is_some() || *who == Target::Any {
                let cell = floor.place_at(*at);
                let fields: [(_, Value); 4] = [
                    ("x", at.x.into()),
                    ("y", at.y.into()),
                    ("column", cell.x.into()),
                    ("row", cell.y.into()),
                ];
                answers.push(Activation::Fire(other, Value::record(fields)));
            }
        }
        self.clicks = Some(clicks);
    }

    /// The last of a target's maps that has a tile at a point. A tag is that of the tile.
    fn map_at(&mut self, who: &Target, at: Vec2) -> Option<Entity> {
        if let Target::Tag(tag) = who {
            return tagged_tiles(&mut self.context, at, tag)
                .pop()
                .map(|(_, map)| map);
        }
        let maps = self.context.maps().to_vec();
        maps.into_iter()
            .rfind(|&map| self.context.matches(who, map) && self.has_tile_at(map, at))
    }

    fn has_tile_at(&self, map: Entity, at: Vec2) -> bool {
        let placed = self
            .context
            .component::<TileGrid>(map)
            .zip(self.context.position(map));
        placed.is_some_and(|(tiles, corner)| {
            tiles
                .layout(corner)
                .cell_at(at)
                .and_then(|it| tiles.tile(it))
                .is_some()
        })
    }
}

fn find_clicks(world: &World, tile: Vec2) -> Vec<Click> {
    let is_there = |it: EntityRef| {
        (it.contains::<Collider>() || it.contains::<Glyph>() || it.contains::<Renderable>())
            && !it.contains::<Disabled>()
    };
    let click = |&at: &Vec2| {
        let all = world.resource::<Roster>().iter();
        let mut actors: Vec<_> = all
            .filter(|&it| is_there(world.entity(it)) && covers(world, it, at, tile))
            .collect();
        actors.reverse();
        Click { at, actors }
    };
    world.resource::<Inbox>().clicks.iter().map(click).collect()
}

/// Whether a point is in an actor's collider, or within a tile's size round its position.
fn covers(world: &World, actor: Entity, point: Vec2, tile: Vec2) -> bool {
    let is_placed = world.get::<Layout>(actor).is_none() && world.get::<TileGrid>(actor).is_none();
    placement_of(world, actor)
        .filter(|_| is_placed)
        .is_some_and(|to_world| {
            let offset = point - to_world.translation;
            let is_on_tile = (offset.cmpge(-tile / 2.0) & offset.cmplt(tile / 2.0)).all();
            let spot = Rect::from_center_size(point, Vec2::splat(0.01));
            is_on_tile
                || world
                    .get::<Collider>(actor)
                    .is_some_and(|it| it.touches(&to_world, spot))
        })
}

//! Whose turn it is.
//!
//! Each actor counts down to its next turn, and time jumps to whoever is due first.

mod act;

use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::*;
use glyphstage_core::{Off, SceneEnding, SpawnKey, StateApp, StateClass, StateDef, TagLookup};
use serde::{Deserialize, Serialize};

pub(crate) use act::{Moved, Order, Orders, Way};

/// The time that a cost of 1 takes at a speed of 1. Most speeds divide it, so their turns never drift.
const TIME_SCALE: u64 = 2_772_000;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Orders>()
        .init_resource::<act::Moved>()
        .register_type::<TakesTurns>()
        .register_component_state(StateDef::<TakesTurns>::shared("kit.takes_turns"))
        .register_component_state(StateDef::<TurnState>::shared("kit.turn"))
        .register_resource_state(StateDef::<Orders>::shared("kit.walk_orders"))
        .register_unkept::<act::Moved>(StateClass::Derived)
        .add_observer(|_: On<SceneEnding>, mut orders: ResMut<Orders>| orders.0.clear());
}

/// Has an actor act by turns. A [`GridWalker`](crate::GridWalker) then takes one step in each, as the
/// player or its behaviour asks. `StoryPlugin` runs the turns.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(SpawnKey, TurnState)]
#[non_exhaustive]
#[doc(alias = "Initiative", alias = "Energy")]
pub struct TakesTurns {
    /// 100 by default. At 200 it has twice as many turns, and at 0 none.
    pub speed: u32,
}

impl Default for TakesTurns {
    fn default() -> Self {
        Self::new(100)
    }
}

impl TakesTurns {
    /// What a step costs, and a turn in which nothing else is spent.
    pub const USUAL_COST: u32 = 100;

    /// An actor of this speed.
    pub fn new(speed: u32) -> Self {
        Self { speed }
    }
}

/// Where an actor stands in the order of turns.
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize,
)]
#[reflect(Component)]
pub struct TurnState {
    /// The time until its next turn.
    wait: u64,
    is_acting: bool,
    /// The cost of what it has done, which has yet to be turned into time.
    spent: u32,
    /// Whether it has used its turn with no step, which costs the usual unless a rule then spends.
    has_tried: bool,
}

impl TurnState {
    fn is_unused(&self) -> bool {
        self.spent == 0 && !self.has_tried
    }

    /// Whether it is this actor's turn.
    pub fn is_acting(&self) -> bool {
        self.is_acting
    }

    /// Ends its turn at this cost, or out of turn puts its next one off by as much.
    pub fn spend(&mut self, cost: u32) {
        self.spent = self.spent.saturating_add(cost);
    }
}

/// The parts of a round of turns, for whatever runs them. Those that are `busy` keep their turns.
pub struct Turns;

impl Turns {
    /// Whether there is any work for the others to do.
    pub fn are_in_use(world: &mut World) -> bool {
        let has_takers = any_with_component::<TakesTurns>;
        Self::steps_asked(world) > 0 || world.run_system_cached(has_takers).unwrap_or_default()
    }

    /// How many steps that rules have asked for have yet to be taken.
    pub fn steps_asked(world: &World) -> usize {
        world.resource::<Orders>().0.len()
    }

    /// Takes the steps that rules have asked for, or else those of the actors whose turn it is. Says
    /// whether there were any.
    pub fn act(world: &mut World, busy: &EntityHashSet, reads_input: bool) -> bool {
        let Ok(Some(moves)) = world.run_system_cached_with(act::plan, (busy, reads_input)) else {
            return false;
        };
        let _ = world.run_system_cached_with(crate::movement::apply_moves, moves);
        true
    }

    /// Ends the turns that are over. If that is all of them, gives those who are due next, in order.
    ///
    /// A player goes alone, and before any others who are due.
    pub fn next(world: &mut World, busy: &EntityHashSet) -> Vec<Entity> {
        world.run_system_cached_with(next, busy).unwrap_or_default()
    }

    /// Gives an actor that is due its turn.
    pub fn begin(world: &mut World, actor: Entity) -> bool {
        let state = world.get_mut::<TurnState>(actor).filter(|it| it.spent == 0);
        state.map(|mut it| it.is_acting = true).is_some()
    }

    /// Whether a player takes turns, and so will bring the round to a stop.
    pub fn has_player(world: &mut World) -> bool {
        let find = |takers: Query<&TakesTurns, Without<Off<TakesTurns>>>, tags: TagLookup| {
            takers.iter_many(tags.players()).any(|it| it.speed > 0)
        };
        world.run_system_cached(find).unwrap_or_default()
    }
}

fn next(
    InRef(busy): InRef<EntityHashSet>,
    mut takers: Query<(&SpawnKey, Entity, &TakesTurns, &mut TurnState), Without<Off<TakesTurns>>>,
    tags: TagLookup,
) -> Vec<Entity> {
    let (mut is_anyone_acting, mut least) = (false, u64::MAX);
    for (_, actor, taker, mut state) in takers.iter_mut().filter(|it| it.2.speed > 0) {
        if state.is_acting
            && (busy.contains(&actor) || (state.is_unused() && tags.is_player(actor)))
        {
            is_anyone_acting = true;
            continue;
        }
        if state.is_acting || state.spent > 0 {
            let cost = if state.spent == 0 {
                TakesTurns::USUAL_COST
            } else {
                state.spent
            };
            let time = (u64::from(cost) * TIME_SCALE / u64::from(taker.speed)).max(1);
            *state = TurnState {
                wait: state.wait.saturating_add(time),
                ..default()
            };
        }
        least = least.min(state.wait);
    }
    if is_anyone_acting {
        return Vec::new();
    }
    let mut due = Vec::new();
    for (&key, actor, _, mut state) in takers.iter_mut().filter(|it| it.2.speed > 0) {
        state.wait -= least;
        due.extend((state.wait == 0).then_some((key, actor)));
    }
    due.sort_unstable();
    match due.iter().find(|(_, actor)| tags.is_player(*actor)) {
        Some(&(_, player)) => vec![player],
        None => due.into_iter().map(|(_, actor)| actor).collect(),
    }
}

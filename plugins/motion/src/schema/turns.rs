//! The commands `Walk` and `Spend`, and the condition `HasTurn`.

use bevy::prelude::*;
use glyphstage_core::SpawnKey;
use glyphstage_schema::{
    Arguments, Computed, Expression, Kinds, Local, Place, RuleCommand, RuleCondition, RuleContext,
    RuleResult, Target, WordApp,
};

use crate::turns::{Moved, Order, Orders, Way};
use crate::{Facing, GridWalker, TakesTurns, TurnState};

pub(super) fn plugin(app: &mut App) {
    app.add_command_word("Walk(by, who, towards, cost, as)", Walk::read)
        .add_command_word("Spend(cost, who)", |arguments| {
            Some(Spend(arguments.who(), read_cost(arguments)))
        })
        .add_condition_word("HasTurn(who)", |arguments| Some(HasTurn(arguments.who())));
}

fn read_cost(arguments: &mut Arguments) -> Computed<f64> {
    let rule = "a cost must be from 1 to 1,000,000";
    let cost = arguments.optional("cost", |it, name| it.number_in(name, 1.0..=1e6, rule));
    cost.unwrap_or(f64::from(TakesTurns::USUAL_COST).into())
}

#[derive(Debug)]
enum Goal {
    Side(Facing),
    /// A record with `x` and `y`.
    By(Expression),
    Towards(Place),
}

#[derive(Debug)]
struct Walk {
    who: Target,
    goal: Goal,
    cost: Computed<f64>,
    has_moved: Option<Local>,
}

impl Walk {
    fn read(arguments: &mut Arguments) -> Option<Self> {
        let (who, cost) = (arguments.who(), read_cost(arguments));
        let goal = match (
            arguments.optional_node("by"),
            arguments.optional_node("towards"),
        ) {
            (Some(by), None) if by.name().is_some() => arguments.value("by").map(Goal::Side),
            (Some(_), None) => arguments.expression_of("by", Kinds::RECORD).map(Goal::By),
            (None, Some(_)) => arguments.place("towards").map(Goal::Towards),
            _ => {
                arguments
                    .reader
                    .error(arguments.node.span, "`Walk` needs either `by` or `towards`");
                None
            }
        };
        let has_moved = arguments.optional("as", Arguments::local);
        Some(Self {
            who,
            goal: goal?,
            cost,
            has_moved,
        })
    }

    /// There is none to an actor that has gone, or by nothing.
    fn way(&self, context: &mut RuleContext) -> RuleResult<Option<Way>> {
        Ok(match &self.goal {
            Goal::Side(side) => Some(Way::By(side.step())),
            Goal::Towards(place) => context.point(place)?.map(Way::Towards),
            Goal::By(way) => {
                let way = context.value(way)?;
                let sign = |name| {
                    let number = way.as_record()?.get(name)?.as_number()?;
                    Some(i32::from(number > 0.0) - i32::from(number < 0.0))
                };
                let (x, y) = sign("x")
                    .zip(sign("y"))
                    .ok_or("expected a direction such as `{x: 1, y: 0}`")?;
                (x != 0 || y != 0).then_some(Way::By(ivec2(x, -y)))
            }
        })
    }
}

impl RuleCommand for Walk {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        let (walkers, cost) = (context.actors(&self.who)?, context.get(&self.cost)? as u32);
        if let Some(local) = self.has_moved {
            *context.run.local_mut(local) = false.into();
        }
        let Some(way) = self.way(context)? else {
            return Ok(());
        };
        if walkers
            .iter()
            .any(|&it| context.component::<GridWalker>(it).is_none())
        {
            return Err("only an actor with a `GridWalker` can `Walk`".into());
        }
        let keys: Vec<SpawnKey> = walkers
            .iter()
            .filter_map(|&it| context.component(it).copied())
            .collect();
        if !keys.is_empty() {
            let orders = keys.into_iter().map(|walker| Order { walker, way, cost });
            context.world().resource_mut::<Orders>().0.extend(orders);
            context.wait_until_done(&walkers);
        }
        Ok(())
    }

    /// All orders are carried out together.
    fn is_done(&self, context: &mut RuleContext) -> RuleResult<bool> {
        if !context.world().resource::<Orders>().0.is_empty() {
            return Ok(false);
        }
        if let Some(local) = self.has_moved {
            let walkers = context.awaited().to_vec();
            let moved = &context.world().resource::<Moved>().0;
            *context.run.local_mut(local) = walkers.iter().any(|key| moved.contains(key)).into();
        }
        Ok(true)
    }
}

#[derive(Debug)]
struct Spend(Target, Computed<f64>);

impl RuleCommand for Spend {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        let cost = context.get(&self.1)? as u32;
        for actor in context.actors(&self.0)? {
            let state = context.component_mut::<TurnState>(actor);
            state
                .ok_or("only an actor with `TakesTurns` can `Spend`")?
                .spend(cost);
        }
        Ok(())
    }
}

#[derive(Debug)]
struct HasTurn(Target);

impl RuleCondition for HasTurn {
    fn holds(&self, context: &mut RuleContext) -> RuleResult<bool> {
        let actors = context.actors(&self.0)?;
        Ok(actors
            .into_iter()
            .any(|it| context.component(it).is_some_and(TurnState::is_acting)))
    }
}

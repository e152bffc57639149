//! Takes the steps of a turn, all at once, so that the obstacles are gathered just once.

use std::collections::BTreeSet;

use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::*;
use glyphstage_core::{Off, Random, Roster, SpawnKey, TagLookup};
use glyphstage_input::Actions;
use glyphstage_tilemap::LineOfSight;
use serde::{Deserialize, Serialize};

use super::{TakesTurns, TurnState};
use crate::move_context::MoveContext;
use crate::movement::{MoverData, PendingMoves, Targets, to_parent};
use crate::navigation::Navigation;
use crate::obstacles::{Mover, ObstacleQuery};
use crate::planner::Gait;
use crate::{ActionMovement, GridWalker, Obstacle, Stride};

/// How long a step is seen to glide. The next turn does not wait for that.
const GLIDE_SECONDS: f32 = 0.08;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Way {
    /// By columns and rows.
    By(IVec2),
    /// Along a path to a point.
    Towards(Vec2),
}

/// A step that a rule has asked for.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Order {
    pub(crate) walker: SpawnKey,
    pub(crate) way: Way,
    pub(crate) cost: u32,
}

/// In the order that they were given.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Orders(pub(crate) Vec<Order>);

/// The walkers that the latest orders have moved.
#[derive(Resource, Default)]
pub(crate) struct Moved(pub(crate) BTreeSet<SpawnKey>);

/// Each actor that is to act, its way unless its behaviour finds that, and the cost.
fn own_moves(
    (busy, actions): (&EntityHashSet, Option<&Actions>),
    takers: &Query<
        (&SpawnKey, Entity, &mut TurnState),
        (With<TakesTurns>, Without<Off<TakesTurns>>),
    >,
    steering: &Query<&ActionMovement, Without<Off<ActionMovement>>>,
    tags: &TagLookup,
) -> Vec<(SpawnKey, Option<Way>, u32)> {
    let mut acts = Vec::new();
    for (&key, actor, _) in takers
        .iter()
        .filter(|it| it.2.is_acting && it.2.is_unused() && !busy.contains(&it.1))
    {
        let pushed = actions
            .zip(steering.get(actor).ok())
            .map(|(actions, it)| actions.repeated_direction(&it.action));
        match pushed.filter(|&way| way != IVec2::ZERO) {
            Some(way) => acts.push((
                key,
                Some(Way::By(way * ivec2(1, -1))),
                TakesTurns::USUAL_COST,
            )),
            None if tags.is_player(actor) => {}
            None => acts.push((key, None, TakesTurns::USUAL_COST)),
        }
    }
    acts.sort_unstable_by_key(|it| it.0);
    acts
}

pub(super) fn plan(
    (InRef(busy), In(reads_input)): (InRef<EntityHashSet>, In<bool>),
    (roster, actions, tags, sight): (Res<Roster>, Res<Actions>, TagLookup, LineOfSight),
    mut takers: Query<
        (&SpawnKey, Entity, &mut TurnState),
        (With<TakesTurns>, Without<Off<TakesTurns>>),
    >,
    (mut movers, steering): (
        Query<MoverData>,
        Query<&ActionMovement, Without<Off<ActionMovement>>>,
    ),
    query: ObstacleQuery,
    (mut random, mut navigation): (ResMut<Random>, ResMut<Navigation>),
    (mut orders, mut moved): (ResMut<Orders>, ResMut<Moved>),
) -> Option<PendingMoves> {
    let are_own = orders.0.is_empty();
    let acts = if are_own {
        own_moves(
            (busy, reads_input.then_some(&actions)),
            &takers,
            &steering,
            &tags,
        )
    } else {
        orders
            .0
            .drain(..)
            .map(|it| (it.walker, Some(it.way), it.cost))
            .collect()
    };
    if acts.is_empty() {
        return None;
    }
    moved.0.clear();
    let (mut pending, mut obstacles) = (PendingMoves::default(), query.obstacles());
    let mut targets = Targets::new(&roster, &tags, &sight, &query);
    navigation.refresh(&obstacles);
    // Transforms are written only afterwards, and one walker can have several orders.
    let mut places = bevy::ecs::entity::EntityHashMap::new();
    for (key, way, cost) in acts {
        let Some(entity) = roster.entity(key) else {
            continue;
        };
        let mut is_free = false;
        if let Ok(mut actor) = movers.get_mut(entity)
            && let Some((&walker, mut stride)) =
                actor.walker.take().filter(|_| !actor.is_walker_off)
            && let Some(at) = places
                .get(&entity)
                .copied()
                .or(query.placements.to_world(entity).map(|it| it.translation))
            && let Some(cell) = obstacles.layout().cell_at(at)
        {
            let (start, mut scratch) = (obstacles.layout().center_of(cell), Stride::default());
            let mut context = MoveContext {
                obstacles: &mut obstacles,
                events: &mut pending.events,
                navigation: &mut navigation,
                gait: Gait::Grid {
                    diagonals: walker.diagonal_paths,
                },
                gives_way: true,
                bumped: None,
                mover: Mover {
                    entity,
                    key,
                    mask: walker.mask,
                },
                stride: Some(&mut scratch),
                facing: actor.facing.0.as_deref().copied().unwrap_or_default(),
                // A turn counts as a second, and its first step or bump uses all of that up.
                speed: 1e-3,
                here: start,
                time_left: 1.0,
                steps: GridWalker::MAX_STEPS - 1,
                is_turn: true,
            };
            match (way, &mut actor.behaviors) {
                (Some(Way::By(step)), _) => {
                    let obstacle = context.step_or_bump(step, walker);
                    is_free = tags.is_player(entity)
                        && matches!(obstacle, Some(Obstacle::Edge | Obstacle::Wall(_)));
                }
                (Some(Way::Towards(goal)), _) => context.step_towards(goal, &mut random),
                (None, Some(behaviors)) if !actor.is_stopped => {
                    behaviors.take_turn(&mut context, &mut random, &mut targets);
                }
                (None, _) => {}
            }
            if let (Some(mut facing), false) = actor.facing {
                facing.set_if_neq(context.facing);
            }
            if context.here != start {
                let back = stride.offset() + start - context.here;
                stride.begin_step(back, Some(GLIDE_SECONDS));
                pending.walkers.push((
                    entity,
                    Some(to_parent(&query.placements, entity, context.here)),
                    back,
                ));
                places.insert(entity, context.here);
                moved.0.insert(key);
            }
        }
        if let Ok((.., mut state)) = takers.get_mut(entity)
            && state.is_acting
            && !is_free
        {
            if are_own && !moved.0.contains(&key) {
                state.has_tried = true;
            } else {
                state.spend(cost);
            }
        }
    }
    Some(pending)
}

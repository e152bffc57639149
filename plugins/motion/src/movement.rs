//! Moves grid walkers, and steers what has a route or a behaviour, one by one in spawn order.

use bevy::ecs::query::QueryData;
use bevy::math::Affine2;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use glyphstage_collision::{BodyType, Collider, CollisionBody, CollisionResponse, Outline};
use glyphstage_core::{FaultReporter, Glide, Off, Placements, Random, Roster, SpawnKey, TagLookup};
use glyphstage_tilemap::LineOfSight;

use crate::move_context::{MoveContext, MoveEvent};
use crate::navigation::Navigation;
use crate::obstacles::{Mover, ObstacleQuery};
use crate::planner::Gait;
use crate::task::{Behavior, MoveTask};
use crate::{
    Chase, Facing, GridWalker, Halted, Motion, Patrol, Platformer, Route, Stride, TakesTurns,
    Wander,
};

/// A component, and whether it is switched off.
type Switchable<C> = (Option<&'static mut C>, Has<Off<C>>);

/// The component, unless it is absent or switched off.
fn enabled<'a, C>((component, is_off): &'a mut (Option<Mut<C>>, bool)) -> Option<&'a mut C> {
    if *is_off {
        None
    } else {
        component.as_deref_mut()
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Behaviors {
    move_task: &'static mut MoveTask,
    route: Switchable<Route>,
    chase: Switchable<Chase>,
    patrol: Switchable<Patrol>,
    wander: Switchable<Wander>,
    is_halted: Has<Halted>,
}

impl BehaviorsItem<'_, '_> {
    /// Gives a behaviour one turn. A route goes on in the world's own time.
    pub(crate) fn take_turn(
        &mut self,
        context: &mut MoveContext,
        random: &mut Random,
        targets: &mut Targets,
    ) {
        if enabled(&mut self.route).is_none() {
            // The target has moved since a chaser last planned.
            self.move_task
                .task
                .take_if(|(by, _)| *by == Behavior::Chase);
            self.update(context, random, targets);
        }
    }

    /// Runs the behaviour with the highest priority. Returns false if the actor has none.
    fn update(
        &mut self,
        context: &mut MoveContext,
        random: &mut Random,
        targets: &mut Targets,
    ) -> bool {
        if self.is_halted && enabled(&mut self.route).is_none() {
            return false;
        }
        // A task only carries on under the behaviour that gave it.
        let earlier = self.move_task.task.take();
        let task_of = |behavior| {
            earlier
                .filter(|(by, _)| *by == behavior)
                .map(|(_, task)| task)
        };
        let chase = enabled(&mut self.chase).and_then(|chase| {
            let target = targets.in_reach(chase, context.mover, context.here)?;
            Some((chase, target))
        });
        let behavior;
        let mut task;
        if let Some(route) = enabled(&mut self.route) {
            behavior = Behavior::Route;
            task = task_of(behavior);
            let MoveTask {
                leg,
                has_route_failed,
                was_route_knocked_off,
                ..
            } = &mut *self.move_task;
            context.run(&mut task, random, |last, planner| {
                route.next(leg, last, planner).map_err(|completed| {
                    (*leg, *has_route_failed) =
                        (None, std::mem::take(was_route_knocked_off) || !completed);
                    !*has_route_failed
                })
            });
        } else if let Some((chase, target)) = chase {
            behavior = Behavior::Chase;
            context.gives_way = false;
            task = task_of(behavior);
            context.run(&mut task, random, |last, planner| {
                Ok(chase.next(target, last, planner))
            });
        } else if let Some(patrol) = enabled(&mut self.patrol) {
            behavior = Behavior::Patrol;
            task = task_of(behavior);
            context.run(&mut task, random, |last, planner| {
                Ok(patrol.next(last, planner))
            });
        } else if let Some(wander) = enabled(&mut self.wander) {
            behavior = Behavior::Wander;
            task = task_of(behavior);
            context.run(&mut task, random, |last, planner| {
                Ok(wander.next(last, planner))
            });
        } else {
            return false;
        }
        self.move_task.task = task.map(|task| (behavior, task));
        true
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct MoverData {
    entity: Entity,
    key: &'static SpawnKey,
    motion: &'static mut Motion,
    pub(crate) is_stopped: Has<Off<Motion>>,
    pub(crate) facing: Switchable<Facing>,
    pub(crate) walker: Option<(&'static GridWalker, &'static mut Stride)>,
    pub(crate) is_walker_off: Has<Off<GridWalker>>,
    collider: Option<&'static Collider>,
    body: Option<&'static CollisionBody>,
    platformer: Option<&'static Platformer>,
    is_platformer_off: Has<Off<Platformer>>,
    pub(crate) behaviors: Option<Behaviors>,
    turns: (Has<TakesTurns>, Has<Off<TakesTurns>>),
}

impl MoverDataItem<'_, '_> {
    /// How the actor gets about, how fast, and the layers that block it.
    fn gait(&self, to_world: &Affine2) -> (Gait, f32, u32) {
        let mask = self.collider.map_or(u32::MAX, |collider| collider.mask);
        match (&self.walker, self.platformer) {
            (Some((walker, _)), _) if !self.is_walker_off => (
                Gait::Grid {
                    diagonals: walker.diagonal_paths,
                },
                self.motion.speed,
                walker.mask,
            ),
            (_, Some(platformer)) if !self.is_platformer_off => {
                (Gait::Sideways, platformer.speed, mask)
            }
            _ => {
                let upright = Affine2::from_mat2(to_world.matrix2);
                // Walls stop only a solid body, so nothing else needs a wider gap than a tile.
                let is_body = self
                    .body
                    .is_some_and(|body| body.motion == BodyType::Dynamic);
                let outline = self
                    .collider
                    .filter(|collider| is_body && collider.response == CollisionResponse::Solid)
                    .and_then(|collider| Outline::of(self.entity, collider, &upright));
                (
                    Gait::Free(outline.map(|outline| outline.bounds())),
                    self.motion.speed,
                    mask,
                )
            }
        }
    }
}

/// The results of [`plan_moves`], which reads transforms and so cannot write them.
#[derive(Default)]
pub(crate) struct PendingMoves {
    /// Each walker, its new position if it has stepped, and its glide.
    pub(crate) walkers: Vec<(Entity, Option<Vec2>, Vec2)>,
    pub(crate) events: Vec<MoveEvent>,
}

pub(crate) fn plan_moves(
    time: Res<Time>,
    roster: Res<Roster>,
    (tags, sight): (TagLookup, LineOfSight),
    mut movers: Query<MoverData, Or<(With<GridWalker>, With<MoveTask>)>>,
    obstacle_query: ObstacleQuery,
    (mut random, mut navigation): (ResMut<Random>, ResMut<Navigation>),
    mut faults: FaultReporter,
) -> PendingMoves {
    let mut pending = PendingMoves::default();
    if movers.is_empty() {
        return pending;
    }
    let placements = &obstacle_query.placements;
    let delta = time.delta_secs();
    let mut targets = Targets::new(&roster, &tags, &sight, &obstacle_query);
    let mut obstacles = obstacle_query.obstacles();
    navigation.refresh(&obstacles);
    for mut actor in movers.iter_mut().sort::<&SpawnKey>() {
        let entity = actor.entity;
        let key = *actor.key;
        let to_world = placements.to_world(entity).unwrap_or_default();
        let start = to_world.translation;
        if roster.is_newborn(key) || !start.is_finite() {
            continue;
        }
        let (gait, speed, mask) = actor.gait(&to_world);
        let (walker, stride) = if actor.is_walker_off {
            (None, None)
        } else {
            actor.walker.unzip()
        };
        let mut stride = stride.map(Mut::into_inner);
        let mut here = start;
        // Between its turns, a walker only glides or follows a route.
        let goes_by_turns = walker.is_some() && actor.turns == (true, false);
        if let Some(stride) = &mut stride {
            stride.begin_tick(
                actor.motion.direction * f32::from(!(actor.is_stopped || goes_by_turns)),
            );
            let layout = obstacles.layout();
            match layout.cell_at(start) {
                Some(cell) => here = layout.center_of(cell),
                None => faults.report(entity, "off-map", "a GridWalker must be on the first map"),
            }
        }
        let mut context = MoveContext {
            obstacles: &mut obstacles,
            events: &mut pending.events,
            navigation: &mut navigation,
            gait,
            gives_way: true,
            bumped: None,
            mover: Mover { entity, key, mask },
            stride,
            facing: actor.facing.0.as_deref().copied().unwrap_or_default(),
            speed,
            here,
            time_left: delta,
            steps: 0,
            is_turn: false,
        };
        let has_behavior = match &mut actor.behaviors {
            Some(behaviors) if !actor.is_stopped => {
                (!goes_by_turns || enabled(&mut behaviors.route).is_some())
                    && behaviors.update(&mut context, &mut random, &mut targets)
            }
            _ => false,
        };
        if !has_behavior && let Some(&walker) = walker {
            context.follow_input(walker);
        }

        if let Some(stride) = &mut context.stride {
            stride.end_tick();
        }
        if let (Some(mut facing), false) = actor.facing {
            facing.set_if_neq(context.facing);
        }
        let [from, to] = [start, context.here].map(|point| to_parent(placements, entity, point));
        if let Some(stride) = context.stride {
            let place = (context.here != start).then_some(to);
            pending.walkers.push((entity, place, stride.offset()));
        } else if has_behavior && let Some(mut behaviors) = actor.behaviors {
            // A free mover is only steered here. `free::integrate` moves it, like any other.
            let direction = (to - from) / (speed * delta);
            actor.motion.direction = if direction.is_finite() {
                direction
            } else {
                Vec2::ZERO
            };
            behaviors.move_task.has_steered = true;
        }
    }
    pending
}

/// Finds what chasers go after.
pub(crate) struct Targets<'a> {
    roster: &'a Roster,
    tags: &'a TagLookup<'a, 'a>,
    sight: &'a LineOfSight<'a, 'a>,
    query: &'a ObstacleQuery<'a, 'a>,
    /// Many chasers share a tag, which is looked up once.
    tagged: HashMap<String, Vec<(Entity, Vec2)>>,
}

impl<'a> Targets<'a> {
    pub(crate) fn new(
        roster: &'a Roster,
        tags: &'a TagLookup<'a, 'a>,
        sight: &'a LineOfSight<'a, 'a>,
        query: &'a ObstacleQuery<'a, 'a>,
    ) -> Self {
        Self {
            roster,
            tags,
            sight,
            query,
            tagged: HashMap::new(),
        }
    }

    /// Where a chaser's target is, if the chaser is to go after it now.
    fn in_reach(&mut self, chase: &Chase, chaser: Mover, from: Vec2) -> Option<Vec2> {
        let (target, at) = self.locate(&chase.target, chaser.entity, from)?;
        let is_seen = || {
            self.sight
                .is_clear([(chaser.entity, from), (target, at)], chaser.mask)
        };
        (at.distance(from) <= chase.range && (!chase.needs_sight || is_seen())).then_some(at)
    }

    /// The actor with an ID, or the nearest other one with a `#tag`, and its position.
    fn locate(&mut self, target: &str, chaser: Entity, from: Vec2) -> Option<(Entity, Vec2)> {
        let position = |actor| {
            let to_world = self.query.placements.to_world(actor)?;
            self.query
                .is_enabled(actor)
                .then_some((actor, to_world.translation))
        };
        let Some(tag) = target.strip_prefix('#') else {
            return position(self.roster.find(target)?);
        };
        let placed = self.tagged.entry_ref(tag).or_insert_with(|| {
            let actors = self.tags.find(tag).into_iter();
            actors.filter_map(position).collect()
        });
        let others = placed.iter().filter(|(actor, _)| *actor != chaser);
        others.copied().min_by(|(_, a), (_, b)| {
            a.distance_squared(from)
                .total_cmp(&b.distance_squared(from))
        })
    }
}

pub(crate) fn to_parent(placements: &Placements, entity: Entity, point: Vec2) -> Vec2 {
    let to_parent = placements.parent_to_world(entity).inverse();
    to_parent.transform_point2(point)
}

pub(crate) fn apply_moves(
    In(pending): In<PendingMoves>,
    mut walkers: Query<(&mut Transform, &mut Glide)>,
    mut commands: Commands,
) {
    for (entity, place, offset) in pending.walkers {
        if let Ok((mut transform, mut glide)) = walkers.get_mut(entity) {
            glide.set_if_neq(Glide(offset));
            if let Some(place) = place.filter(|place| place.is_finite()) {
                transform.translation = place.extend(transform.translation.z);
            }
        }
    }
    // Routes go first, so that any observer can give the mover a new one.
    for event in &pending.events {
        if let MoveEvent::RouteEnded(finished) = event {
            commands.entity(finished.entity).try_remove::<Route>();
        }
    }
    for event in pending.events {
        match event {
            MoveEvent::Stepped(event) => announce(&mut commands, event),
            MoveEvent::Bumped(event) => announce(&mut commands, event),
            MoveEvent::RouteEnded(event) => announce(&mut commands, event),
        }
    }
}

/// Sends an event as a message, and to observers.
pub(crate) fn announce<E>(commands: &mut Commands, event: E)
where
    E: Message + Copy + for<'a> Event<Trigger<'a>: Default>,
{
    commands.write_message(event);
    commands.trigger(event);
}

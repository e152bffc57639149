//! Moves grid walkers, and steers what has a route or a behaviour, one by one in spawn order.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use glyphstage_collision::Collider;
use glyphstage_core::{FaultReporter, Glide, Off, Placements, Random, Roster, SpawnKey};

use crate::errand::{Errand, Pilot, layout_of};
use crate::surroundings::{Mover, Survey};
use crate::trip::{News, Trip};
use crate::{Chase, Facing, GridWalker, Motion, Patrol, Route, Stride, Wander};

/// A component, and whether it is switched off.
type Switch<C> = (Option<&'static mut C>, Has<Off<C>>);

fn on<'a, C>((component, is_off): &'a mut (Option<Mut<C>>, bool)) -> Option<&'a mut C> {
    component.as_mut().filter(|_| !*is_off).map(|it| &mut **it)
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Pilots {
    errand: &'static mut Errand,
    route: Switch<Route>,
    chase: Switch<Chase>,
    patrol: Switch<Patrol>,
    wander: Switch<Wander>,
}

impl PilotsItem<'_, '_> {
    /// Lets the foremost pilot make the trip, and says whether there is one.
    fn fly(
        &mut self,
        trip: &mut Trip,
        random: &mut Random,
        locate: impl Fn(&str) -> Option<Vec2>,
    ) -> bool {
        let earlier = self.errand.task.take();
        let task_of = |pilot| earlier.filter(|(by, _)| *by == pilot).map(|(_, task)| task);
        let chase = on(&mut self.chase).and_then(|chase| {
            let target = locate(&chase.target)?;
            (target.distance(trip.here) <= chase.range).then_some((chase, target))
        });
        let (pilot, mut task);
        if let Some(route) = on(&mut self.route) {
            (pilot, task) = (Pilot::Route, task_of(Pilot::Route));
            trip.run(&mut task, random, |last, plan| route.next(last, plan));
        } else if let Some((chase, at)) = chase {
            (pilot, task) = (Pilot::Chase, task_of(Pilot::Chase));
            trip.run(&mut task, random, |last, plan| {
                Ok(chase.next(at, last, plan))
            });
        } else if let Some(patrol) = on(&mut self.patrol) {
            (pilot, task) = (Pilot::Patrol, task_of(Pilot::Patrol));
            trip.run(&mut task, random, |last, plan| Ok(patrol.next(last, plan)));
        } else if let Some(wander) = on(&mut self.wander) {
            (pilot, task) = (Pilot::Wander, task_of(Pilot::Wander));
            trip.run(&mut task, random, |last, plan| Ok(wander.next(last, plan)));
        } else {
            return false;
        }
        self.errand.task = task.map(|task| (pilot, task));
        true
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Traveller {
    entity: Entity,
    key: &'static SpawnKey,
    motion: &'static mut Motion,
    is_stopped: Has<Off<Motion>>,
    facing: Switch<Facing>,
    walker: Option<(&'static GridWalker, &'static mut Stride)>,
    is_walker_off: Has<Off<GridWalker>>,
    collider: Option<&'static Collider>,
    pilots: Option<Pilots>,
}

/// What is left to do once nothing reads the positions any more.
#[derive(Default)]
pub(crate) struct Arrivals {
    /// Each walker, its new place if it has one, and its glide.
    walkers: Vec<(Entity, Option<Vec2>, Vec2)>,
    news: Vec<News>,
}

pub(crate) fn travel(
    (time, roster): (Res<Time>, Res<Roster>),
    mut travellers: Query<Traveller, Or<(With<GridWalker>, With<Errand>)>>,
    survey: Survey,
    mut random: ResMut<Random>,
    mut faults: FaultReporter,
) -> Arrivals {
    let mut arrivals = Arrivals::default();
    if travellers.is_empty() {
        return arrivals;
    }
    let (placements, delta) = (&survey.placements, time.delta_secs());
    let locate = |id: &str| {
        let target = roster
            .find(id)
            .filter(|&target| survey.is_enabled(target))?;
        Some(placements.to_world(target)?.translation)
    };
    let mut surroundings = survey.surroundings();
    for mut it in travellers.iter_mut().sort::<&SpawnKey>() {
        let (entity, key) = (it.entity, *it.key);
        let start = placements.to_world(entity).unwrap_or_default().translation;
        if roster.is_newborn(key) || !start.is_finite() {
            continue;
        }
        let (walker, stride) = it.walker.filter(|_| !it.is_walker_off).unzip();
        let mut stride = stride.map(Mut::into_inner);
        let mut here = start;
        if let Some(stride) = &mut stride {
            stride.begin_tick(it.motion.direction * f32::from(!it.is_stopped));
            let layout = layout_of(&surroundings);
            match layout.cell_at(start) {
                Some(cell) => here = layout.center_of(cell),
                None => faults.report(entity, "off-map", "a GridWalker must be on the first map"),
            }
        }
        let masks = walker.map(|it| it.mask).or(it.collider.map(|it| it.mask));
        let mut trip = Trip {
            surroundings: &mut surroundings,
            news: &mut arrivals.news,
            entity,
            mover: Mover {
                key,
                mask: masks.unwrap_or(u32::MAX),
            },
            stride,
            facing: it.facing.0.as_deref().copied().unwrap_or_default(),
            speed: it.motion.speed,
            here,
            time: delta,
            steps: 0,
        };
        let pilots = it.pilots.as_mut().filter(|_| !it.is_stopped);
        let is_piloted = pilots.is_some_and(|it| it.fly(&mut trip, &mut random, locate));
        if let Some(&walker) = walker.filter(|_| !is_piloted) {
            trip.obey(walker);
        }

        if let (Some(mut facing), false) = it.facing {
            facing.set_if_neq(trip.facing);
        }
        let [from, to] = [start, trip.here].map(|point| to_parent(placements, entity, point));
        if let Some(stride) = trip.stride {
            let place = (trip.here != start).then_some(to);
            arrivals.walkers.push((entity, place, stride.offset()));
        } else if let Some(mut pilots) = it.pilots.filter(|_| is_piloted) {
            let direction = (to - from) / (it.motion.speed * delta);
            it.motion.direction = Some(direction)
                .filter(|it| it.is_finite())
                .unwrap_or_default();
            pilots.errand.has_steered = true;
        }
    }
    arrivals
}

fn to_parent(placements: &Placements, entity: Entity, point: Vec2) -> Vec2 {
    let to_parent = placements.parent_to_world(entity).inverse();
    to_parent.transform_point2(point)
}

pub(crate) fn arrive(
    In(arrivals): In<Arrivals>,
    mut walkers: Query<(&mut Transform, &mut Glide)>,
    mut commands: Commands,
) {
    fn announce<E>(commands: &mut Commands, event: E)
    where
        E: Message + Copy + for<'a> Event<Trigger<'a>: Default>,
    {
        commands.write_message(event);
        commands.trigger(event);
    }

    for (entity, place, offset) in arrivals.walkers {
        if let Ok((mut transform, mut glide)) = walkers.get_mut(entity) {
            glide.set_if_neq(Glide(offset));
            if let Some(place) = place.filter(|place| place.is_finite()) {
                transform.translation = place.extend(transform.translation.z);
            }
        }
    }
    // Routes go first, so that any observer can give the mover a new one.
    for news in &arrivals.news {
        if let News::RouteEnded(finished) = news {
            commands.entity(finished.entity).try_remove::<Route>();
        }
    }
    for news in arrivals.news {
        match news {
            News::Stepped(event) => announce(&mut commands, event),
            News::Bumped(event) => announce(&mut commands, event),
            News::RouteEnded(event) => announce(&mut commands, event),
        }
    }
}

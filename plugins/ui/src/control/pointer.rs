//! The mouse and fingers. A press keeps its target until it is released.

use std::collections::BTreeMap;

use bevy::prelude::*;
use glyphstage_core::{Clock, View};
use glyphstage_input::{InputFrame, PointerEvent, PointerKind, PointerPosition};

use super::focus::{can_focus, caret_of, is_reachable};
use super::world_pointer::tell;
use super::{PointerPhase, with_settled};
use crate::scroll::scroll_by;
use crate::tree::holds;
use crate::widget::{self, Input, Reply};
use crate::{Focus, Scroll, UiTree};

const MOUSE: u8 = 0;
/// The cells that a press moves before it is a drag.
const DRAG_THRESHOLD: f32 = 1.0;
/// The seconds over which a drag's speed is smoothed, and that it can rest and still be flung.
const SMOOTHING: f32 = 0.045;
const LONGEST_REST: f32 = 0.08;

#[derive(Clone, Copy)]
enum Target {
    World,
    /// It does nothing until it is released.
    Nothing,
    Node {
        entity: Entity,
        is_grabbed: bool,
    },
    Thumb {
        scroller: Entity,
        offset: f32,
    },
    Contents {
        scroller: Entity,
        axis: usize,
    },
}

#[derive(Clone, Copy)]
struct Press {
    target: Target,
    position: PointerPosition,
    /// Where it began, and where it has been followed to, in cells.
    start: Vec2,
    last: Vec2,
    /// How far it has scrolled in this tick, how fast, and for how long it has not.
    scrolled: f32,
    velocity: f32,
    rest: f32,
}

#[derive(Resource, Default)]
pub(crate) struct Presses {
    by_pointer: BTreeMap<u8, Press>,
    hovered: Option<Entity>,
    /// Whether the UI has had the mouse's button in this tick.
    has_mouse: bool,
    was_paused: bool,
}

impl Presses {
    pub(crate) fn hovered(&self) -> Option<Entity> {
        self.hovered
    }

    pub(crate) fn is_pressing(&self, node: Entity) -> bool {
        let mut targets = self.by_pointer.values().map(|press| press.target);
        targets.any(|target| matches!(target, Target::Node { entity, .. } if entity == node))
    }

    pub(super) fn has_mouse(&self) -> bool {
        self.has_mouse
    }

    fn note_mouse(&mut self) {
        let press = self.by_pointer.get(&MOUSE);
        self.has_mouse |= press.is_some_and(|press| !matches!(press.target, Target::World));
    }
}

fn in_cells(world: &World, position: PointerPosition) -> Vec2 {
    let view = world.resource::<View>();
    let cells = *position.locate(view).0 / view.cell_size.as_vec2();
    cells.max(Vec2::splat(-1e6)).min(Vec2::splat(1e6))
}

/// What a point is on, unless a modal is over it.
fn hit(world: &World, point: Vec2) -> Result<Option<Entity>, Entity> {
    let found = world
        .resource::<UiTree>()
        .hit(world, point.floor().as_ivec2());
    match world.resource::<Focus>().modal() {
        Some(modal) if found.is_none_or(|(_, root)| root != modal) => Err(modal),
        _ => Ok(found.map(|(node, _)| node)),
    }
}

fn within(world: &World, node: Entity, point: Vec2) -> IVec2 {
    let placed = world.resource::<UiTree>().place(world, node);
    point.floor().as_ivec2() - placed.map_or(IVec2::ZERO, |placed| placed.content().min)
}

/// Breaks off the presses whose targets have gone.
pub(super) fn begin_tick(world: &mut World) {
    let is_paused = world.resource::<Clock>().is_paused();
    let has_lost_focus = world.resource::<InputFrame>().focus_lost();
    let mut presses = world.resource_mut::<Presses>();
    let is_interrupted = std::mem::replace(&mut presses.was_paused, is_paused) != is_paused;
    presses.has_mouse = false;
    presses.note_mouse();
    for (pointer, press) in presses.by_pointer.clone() {
        let goes_on = match press.target {
            Target::Nothing => true,
            Target::World => world.resource::<Focus>().modal().is_none(),
            Target::Node { entity: node, .. }
            | Target::Thumb { scroller: node, .. }
            | Target::Contents { scroller: node, .. } => is_reachable(world, node),
        };
        if is_interrupted || has_lost_focus || !goes_on {
            cancel(world, pointer);
        }
    }
    if has_lost_focus {
        world.resource_mut::<Presses>().by_pointer.clear();
    }
}

pub(super) fn end_tick(world: &mut World) {
    let seconds = world.resource::<Time>().delta_secs();
    for press in world.resource_mut::<Presses>().by_pointer.values_mut() {
        press.take_speed(seconds);
    }
}

impl Press {
    fn take_speed(&mut self, seconds: f32) {
        let scrolled = std::mem::take(&mut self.scrolled);
        if seconds > 0.0 {
            let weight = -ops::exp_m1(-seconds / SMOOTHING);
            self.velocity = self.velocity.lerp(scrolled / seconds, weight);
        }
        self.rest = if scrolled == 0.0 {
            self.rest + seconds
        } else {
            0.0
        };
    }
}

pub(super) fn cancel_all(world: &mut World) {
    for pointer in world.resource::<Presses>().by_pointer.clone().into_keys() {
        cancel(world, pointer);
    }
}

fn cancel(world: &mut World, pointer: u8) {
    let mut presses = world.resource_mut::<Presses>();
    let Some(press) = presses.by_pointer.get_mut(&pointer) else {
        return;
    };
    match (
        std::mem::replace(&mut press.target, Target::Nothing),
        press.position,
    ) {
        (Target::World, at) => tell(world, pointer, PointerPhase::Cancel, at),
        (Target::Node { entity, .. }, _) => _ = widget::send(world, entity, Input::Abort),
        _ => {}
    }
}

pub(super) fn handle(world: &mut World, event: PointerEvent) {
    let (pointer, presses) = (event.pointer, world.resource::<Presses>());
    let last = presses.by_pointer.get(&pointer).map(|press| press.position);
    match (event.kind, event.position.or(last)) {
        (PointerKind::Move, position) => {
            hover(world, pointer, event.position);
            if let Some(position) = position {
                drag(world, pointer, position);
            }
        }
        (PointerKind::Down, Some(at)) => with_settled(world, |world| press(world, pointer, at)),
        (PointerKind::Up, Some(at)) => with_settled(world, |world| release(world, pointer, at)),
        (PointerKind::Wheel(cells), Some(at)) => wheel(world, at, cells),
        (PointerKind::Cancel, _) => {
            cancel(world, pointer);
            world.resource_mut::<Presses>().by_pointer.remove(&pointer);
        }
        _ => {}
    }
    world.resource_mut::<Presses>().note_mouse();
}

fn hover(world: &mut World, pointer: u8, position: Option<PointerPosition>) {
    if world
        .resource::<Presses>()
        .by_pointer
        .contains_key(&pointer)
        || pointer != MOUSE
    {
        return;
    }
    let under = position.map(|position| (position, hit(world, in_cells(world, position))));
    world.resource_mut::<Presses>().hovered = under.and_then(|(_, node)| node.ok()?);
    let view = world.resource::<View>();
    if let Some((position, Ok(None))) = under.filter(|(at, _)| view.shows(at.locate(view).0)) {
        tell(world, pointer, PointerPhase::Move, position);
    }
}

fn press(world: &mut World, pointer: u8, position: PointerPosition) {
    cancel(world, pointer);
    let point = in_cells(world, position);
    let view = world.resource::<View>();
    let is_in_view = view.shows(position.locate(view).0);
    let target = match hit(world, point) {
        Ok(Some(node)) if is_reachable(world, node) => press_node(world, node, point),
        Ok(None) if is_in_view => {
            world.resource_mut::<Focus>().set(None);
            tell(world, pointer, PointerPhase::Down, position);
            Target::World
        }
        Ok(_) => Target::Nothing,
        Err(modal) => {
            widget::send(world, modal, Input::Outside);
            Target::Nothing
        }
    };
    let press = Press {
        target,
        position,
        start: point,
        last: point,
        scrolled: 0.0,
        velocity: 0.0,
        rest: 0.0,
    };
    world
        .resource_mut::<Presses>()
        .by_pointer
        .insert(pointer, press);
}

fn press_node(world: &mut World, entity: Entity, point: Vec2) -> Target {
    let (tree, cell) = (world.resource::<UiTree>(), point.floor().as_ivec2());
    let scrollers: Vec<_> = tree.scrollers_over(entity).collect();
    if let Some(placed) = tree.place(world, entity)
        && let Some(bar) = placed.bar().filter(|bar| holds(bar.track, cell))
    {
        let (scroller, axis) = (entity, bar.axis);
        if holds(bar.thumb, cell) {
            let offset = (placed.inner().min - placed.content().min)[axis] as f32;
            return Target::Thumb { scroller, offset };
        }
        let page = (bar.track.size()[axis] as f32 * 0.9).max(1.0);
        let way = (cell - bar.thumb.min)[axis].signum() as f32;
        scroll_by(world, scroller, way * page);
        return Target::Nothing;
    }
    for (scroller, _) in scrollers {
        scroll_by(world, scroller, 0.0);
    }
    // A click on a button over the game must not take the keys from it.
    let needs_keys = world.resource::<Focus>().is_held() || caret_of(world, entity).is_some();
    let local = within(world, entity, point);
    if needs_keys && can_focus(world, entity) {
        world.resource_mut::<Focus>().set_in_place(entity);
    }
    let is_grabbed = widget::send(world, entity, Input::Press(local)) == Reply::Grab;
    Target::Node { entity, is_grabbed }
}

fn drag(world: &mut World, pointer: u8, position: PointerPosition) {
    let Some(mut press) = world
        .resource::<Presses>()
        .by_pointer
        .get(&pointer)
        .copied()
    else {
        return;
    };
    let point = in_cells(world, position);
    let has_moved = std::mem::replace(&mut press.position, position) != position;
    if let Target::Node {
        entity,
        is_grabbed: false,
    } = press.target
        && let Some((scroller, axis)) = claimant(world, entity, point - press.start)
    {
        widget::send(world, entity, Input::Abort);
        press.target = Target::Contents { scroller, axis };
    }
    match press.target {
        _ if !has_moved => {}
        Target::World => tell(world, pointer, PointerPhase::Move, position),
        Target::Nothing => {}
        Target::Node { entity, .. } => {
            widget::send(world, entity, Input::Drag(within(world, entity, point)));
        }
        Target::Thumb { scroller, offset } => {
            drag_thumb(world, scroller, offset, point - press.start);
        }
        Target::Contents { scroller, axis } => {
            let cells = (std::mem::replace(&mut press.last, point) - point)[axis];
            scroll_by(world, scroller, cells);
            press.scrolled += cells;
        }
    }
    world
        .resource_mut::<Presses>()
        .by_pointer
        .insert(pointer, press);
}

/// The deepest scroller that a press on a node has been dragged far enough to move.
fn claimant(world: &World, node: Entity, moved: Vec2) -> Option<(Entity, usize)> {
    let mut scrollers = world.resource::<UiTree>().scrollers_over(node);
    scrollers.find(|&(scroller, axis)| {
        moved[axis].abs() >= DRAG_THRESHOLD
            && world
                .get::<Scroll>(scroller)
                .is_some_and(|scroll| scroll.drag)
    })
}

fn drag_thumb(world: &mut World, scroller: Entity, from: f32, moved: Vec2) {
    let placed = world.resource::<UiTree>().place(world, scroller);
    let Some((slack, bar)) = placed.and_then(|it| Some((it.node.slack, it.bar()?))) else {
        return;
    };
    let travel = (bar.track.size() - bar.thumb.size())[bar.axis].max(1);
    let to = from + moved[bar.axis] * slack as f32 / travel as f32;
    let now = world
        .get::<Scroll>(scroller)
        .map_or(0.0, |it| it.within(slack));
    scroll_by(world, scroller, to - now);
}

fn release(world: &mut World, pointer: u8, position: PointerPosition) {
    drag(world, pointer, position);
    let Some(mut press) = world.resource_mut::<Presses>().by_pointer.remove(&pointer) else {
        return;
    };
    let point = in_cells(world, position);
    match press.target {
        Target::World => {
            tell(world, pointer, PointerPhase::Up, position);
            let view = world.resource::<View>();
            if view.shows(position.locate(view).0) && hit(world, point) == Ok(None) {
                tell(world, pointer, PointerPhase::Click, position);
            }
        }
        Target::Node { entity, .. } => {
            let is_inside = hit(world, point) == Ok(Some(entity));
            widget::send(world, entity, Input::Release);
            if is_inside {
                widget::send(world, entity, Input::Click(within(world, entity, point)));
            }
        }
        Target::Contents { scroller, .. } => {
            press.take_speed(world.resource::<Time>().delta_secs());
            if let Some(mut scroll) = world.get_mut::<Scroll>(scroller) {
                scroll.fling(press.velocity * f32::from(press.rest <= LONGEST_REST));
            }
        }
        Target::Nothing | Target::Thumb { .. } => {}
    }
}

/// The innermost scroller that can still move takes it. A plain wheel moves a sideways one too.
fn wheel(world: &mut World, position: PointerPosition, cells: Vec2) {
    let Ok(Some(node)) = hit(world, in_cells(world, position)) else {
        return;
    };
    let scrollers: Vec<_> = world.resource::<UiTree>().scrollers_over(node).collect();
    let along = [cells.x + cells.y, cells.y];
    (scrollers.into_iter()).any(|(scroller, axis)| scroll_by(world, scroller, along[axis]));
}

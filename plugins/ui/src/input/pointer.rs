//! The mouse and fingers. A press keeps its target until it is released.

use std::collections::BTreeMap;

use bevy::prelude::*;
use glyphstage_core::{Clock, StateDef, View};
use glyphstage_input::{InputFrame, PointerEvent, PointerKind, PointerPosition};

use super::world_pointer::{PointerPhase, emit_world_pointer};
use crate::focus::{can_focus, caret_of, is_reachable};
use crate::rect::contains_cell;
use crate::scrolling::scroll_by;
use crate::update::with_current_layout;
use crate::widget::{Response, WidgetInput};
use crate::{Focus, Scroll, UiTree, dispatch};

const MOUSE: u8 = 0;
/// How many cells a press must move to become a drag.
const DRAG_THRESHOLD: f32 = 1.0;
/// The time constant, in seconds, of the smoothing of a drag's velocity.
const SMOOTHING: f32 = 0.045;
/// A drag that has been still for more seconds than this is not flung on release.
const MAX_IDLE_SECONDS: f32 = 0.08;

/// What a press is acting on.
#[derive(Clone, Copy)]
enum PressTarget {
    World,
    /// The press has no further effect.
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
    target: PressTarget,
    position: PointerPosition,
    /// Where the press began, in cells.
    start: Vec2,
    /// The last point that has been turned into scrolling, in cells.
    last: Vec2,
    /// The cells that the press has scrolled in this tick.
    scrolled: f32,
    /// The smoothed speed of scrolling, in cells a second.
    velocity: f32,
    /// The seconds since the press last scrolled anything.
    idle_seconds: f32,
}

#[derive(Resource, Default, Clone)]
pub(crate) struct PointerState {
    by_pointer: BTreeMap<u8, Press>,
    hovered: Option<Entity>,
    /// Whether the UI has used the mouse's button in this tick, which hides it from the game.
    uses_mouse: bool,
    was_paused: bool,
}

impl PointerState {
    pub(super) fn state_def() -> StateDef<Self> {
        StateDef::<Self>::transient("kit.ui_pointers")
            .left_by_undo()
            .with_entities(|pointers, map| {
                pointers.hovered = pointers.hovered.map(&mut *map);
                for press in pointers.by_pointer.values_mut() {
                    if let PressTarget::Node { entity: node, .. }
                    | PressTarget::Thumb { scroller: node, .. }
                    | PressTarget::Contents { scroller: node, .. } = &mut press.target
                    {
                        *node = map(*node);
                    }
                }
            })
    }

    pub(crate) fn hovered(&self) -> Option<Entity> {
        self.hovered
    }

    pub(crate) fn is_pressing(&self, node: Entity) -> bool {
        let mut targets = self.by_pointer.values().map(|press| press.target);
        targets.any(|target| matches!(target, PressTarget::Node { entity, .. } if entity == node))
    }

    pub(super) fn uses_mouse(&self) -> bool {
        self.uses_mouse
    }

    fn update_mouse_use(&mut self) {
        let press = self.by_pointer.get(&MOUSE);
        self.uses_mouse |= press.is_some_and(|press| !matches!(press.target, PressTarget::World));
    }
}

fn is_over_world(world: &World, position: PointerPosition) -> bool {
    position.in_world(world.resource(), world.resource()).1
}

fn to_cells(world: &World, position: PointerPosition) -> Vec2 {
    let view = world.resource::<View>();
    let cells = *position.locate(view).0 / view.cell_size.as_vec2();
    cells.max(Vec2::splat(-1e6)).min(Vec2::splat(1e6))
}

/// The node under a point, or `None` for the world. Returns the topmost modal as the error if the
/// point is outside that modal.
fn hit_test(world: &World, point: Vec2) -> Result<Option<Entity>, Entity> {
    let found = world
        .resource::<UiTree>()
        .hit(world, point.floor().as_ivec2());
    match world.resource::<Focus>().modal() {
        Some(modal) if found.is_none_or(|(_, root)| root != modal) => Err(modal),
        _ => Ok(found.map(|(node, _)| node)),
    }
}

/// The cell of a point, relative to a node's contents.
fn to_local(world: &World, node: Entity, point: Vec2) -> IVec2 {
    let placed = world.resource::<UiTree>().place(world, node);
    point.floor().as_ivec2() - placed.map_or(IVec2::ZERO, |placed| placed.content().min)
}

/// Cancels the presses whose targets have gone, and all presses if the game was paused or resumed
/// or has lost the window's focus.
pub(super) fn begin_tick(world: &mut World) {
    let is_paused = world.resource::<Clock>().is_paused();
    let has_lost_focus = world.resource::<InputFrame>().focus_lost();
    let mut pointers = world.resource_mut::<PointerState>();
    let is_interrupted = std::mem::replace(&mut pointers.was_paused, is_paused) != is_paused;
    pointers.uses_mouse = false;
    pointers.update_mouse_use();
    for (pointer, press) in pointers.by_pointer.clone() {
        let is_valid = match press.target {
            PressTarget::Nothing => true,
            PressTarget::World => world.resource::<Focus>().modal().is_none(),
            PressTarget::Node { entity: node, .. }
            | PressTarget::Thumb { scroller: node, .. }
            | PressTarget::Contents { scroller: node, .. } => is_reachable(world, node),
        };
        if is_interrupted || has_lost_focus || !is_valid {
            cancel(world, pointer);
        }
    }
    if has_lost_focus {
        world.resource_mut::<PointerState>().by_pointer.clear();
    }
}

pub(super) fn end_tick(world: &mut World) {
    let seconds = world.resource::<Time>().delta_secs();
    for press in world.resource_mut::<PointerState>().by_pointer.values_mut() {
        press.update_velocity(seconds);
    }
}

impl Press {
    fn update_velocity(&mut self, seconds: f32) {
        let scrolled = std::mem::take(&mut self.scrolled);
        if seconds > 0.0 {
            let weight = -ops::exp_m1(-seconds / SMOOTHING);
            self.velocity = self.velocity.lerp(scrolled / seconds, weight);
        }
        self.idle_seconds = if scrolled == 0.0 {
            self.idle_seconds + seconds
        } else {
            0.0
        };
    }
}

pub(super) fn cancel_all(world: &mut World) {
    for pointer in world
        .resource::<PointerState>()
        .by_pointer
        .clone()
        .into_keys()
    {
        cancel(world, pointer);
    }
}

fn cancel(world: &mut World, pointer: u8) {
    let mut pointers = world.resource_mut::<PointerState>();
    let Some(press) = pointers.by_pointer.get_mut(&pointer) else {
        return;
    };
    let position = press.position;
    match std::mem::replace(&mut press.target, PressTarget::Nothing) {
        PressTarget::World => emit_world_pointer(world, pointer, PointerPhase::Cancel, position),
        PressTarget::Node { entity, .. } => _ = dispatch::send(world, entity, WidgetInput::Abort),
        _ => {}
    }
}

pub(super) fn handle(world: &mut World, event: PointerEvent) {
    let pointer = event.pointer;
    let pointers = world.resource::<PointerState>();
    let last = pointers
        .by_pointer
        .get(&pointer)
        .map(|press| press.position);
    match (event.kind, event.position.or(last)) {
        (PointerKind::Move, position) => {
            hover(world, pointer, event.position);
            if let Some(position) = position {
                drag(world, pointer, position);
            }
        }
        (PointerKind::Down, Some(at)) => {
            with_current_layout(world, |world| press(world, pointer, at));
        }
        (PointerKind::Up, Some(at)) => {
            with_current_layout(world, |world| release(world, pointer, at));
        }
        (PointerKind::Wheel(cells), Some(at)) => wheel(world, at, cells),
        (PointerKind::Cancel, _) => {
            cancel(world, pointer);
            world
                .resource_mut::<PointerState>()
                .by_pointer
                .remove(&pointer);
        }
        _ => {}
    }
    world.resource_mut::<PointerState>().update_mouse_use();
}

fn hover(world: &mut World, pointer: u8, position: Option<PointerPosition>) {
    let is_pressed = world
        .resource::<PointerState>()
        .by_pointer
        .contains_key(&pointer);
    if is_pressed || pointer != MOUSE {
        return;
    }
    let Some(position) = position else {
        world.resource_mut::<PointerState>().hovered = None;
        return;
    };
    let under = hit_test(world, to_cells(world, position));
    world.resource_mut::<PointerState>().hovered = under.ok().flatten();
    if under == Ok(None) && is_over_world(world, position) {
        emit_world_pointer(world, pointer, PointerPhase::Move, position);
    }
}

fn press(world: &mut World, pointer: u8, position: PointerPosition) {
    cancel(world, pointer);
    let point = to_cells(world, position);
    let is_in_view = is_over_world(world, position);
    let target = match hit_test(world, point) {
        Ok(Some(node)) if is_reachable(world, node) => press_node(world, node, point),
        Ok(None) if is_in_view => {
            world.resource_mut::<Focus>().set(None);
            emit_world_pointer(world, pointer, PointerPhase::Down, position);
            PressTarget::World
        }
        Ok(_) => PressTarget::Nothing,
        Err(modal) => {
            dispatch::send(world, modal, WidgetInput::Outside);
            let (point, _) = position.in_world(world.resource(), world.resource());
            crate::presets::click_candidate(world, modal, *point);
            PressTarget::Nothing
        }
    };
    let press = Press {
        target,
        position,
        start: point,
        last: point,
        scrolled: 0.0,
        velocity: 0.0,
        idle_seconds: 0.0,
    };
    world
        .resource_mut::<PointerState>()
        .by_pointer
        .insert(pointer, press);
}

fn press_node(world: &mut World, entity: Entity, point: Vec2) -> PressTarget {
    let tree = world.resource::<UiTree>();
    let cell = point.floor().as_ivec2();
    let scrollers: Vec<_> = tree.enclosing_scrollers(entity).collect();
    if let Some(placed) = tree.place(world, entity)
        && let Some(bar) = placed
            .scroll_bar()
            .filter(|bar| contains_cell(bar.track, cell))
    {
        let scroller = entity;
        let axis = bar.axis;
        if contains_cell(bar.thumb, cell) {
            let offset = (placed.inner().min - placed.content().min)[axis] as f32;
            return PressTarget::Thumb { scroller, offset };
        }
        let page = (bar.track.size()[axis] as f32 * 0.9).max(1.0);
        let direction = (cell - bar.thumb.min)[axis].signum() as f32;
        scroll_by(world, scroller, direction * page);
        return PressTarget::Nothing;
    }
    // A press stops any fling under it.
    for (scroller, _) in scrollers {
        scroll_by(world, scroller, 0.0);
    }
    // A click on a button over the game must not take the keyboard away from the game.
    let takes_focus = world.resource::<Focus>().is_held() || caret_of(world, entity).is_some();
    let local = to_local(world, entity, point);
    if takes_focus && can_focus(world, entity) {
        world.resource_mut::<Focus>().set_without_scrolling(entity);
    }
    let is_grabbed = dispatch::send(world, entity, WidgetInput::Press(local)) == Response::Grab;
    PressTarget::Node { entity, is_grabbed }
}

fn drag(world: &mut World, pointer: u8, position: PointerPosition) {
    let Some(mut press) = world
        .resource::<PointerState>()
        .by_pointer
        .get(&pointer)
        .copied()
    else {
        return;
    };
    let point = to_cells(world, position);
    let has_moved = std::mem::replace(&mut press.position, position) != position;
    if let PressTarget::Node {
        entity,
        is_grabbed: false,
    } = press.target
        && let Some((scroller, axis)) = scroller_for_drag(world, entity, point - press.start)
    {
        dispatch::send(world, entity, WidgetInput::Abort);
        press.target = PressTarget::Contents { scroller, axis };
    }
    match press.target {
        _ if !has_moved => {}
        PressTarget::World => emit_world_pointer(world, pointer, PointerPhase::Move, position),
        PressTarget::Nothing => {}
        PressTarget::Node { entity, .. } => {
            dispatch::send(
                world,
                entity,
                WidgetInput::Drag(to_local(world, entity, point)),
            );
        }
        PressTarget::Thumb { scroller, offset } => {
            drag_thumb(world, scroller, offset, point - press.start);
        }
        PressTarget::Contents { scroller, axis } => {
            let cells = (std::mem::replace(&mut press.last, point) - point)[axis];
            scroll_by(world, scroller, cells);
            press.scrolled += cells;
        }
    }
    world
        .resource_mut::<PointerState>()
        .by_pointer
        .insert(pointer, press);
}

/// The innermost scroller that takes over a press on a node, once the press has moved far enough.
fn scroller_for_drag(world: &World, node: Entity, moved: Vec2) -> Option<(Entity, usize)> {
    let mut scrollers = world.resource::<UiTree>().enclosing_scrollers(node);
    scrollers.find(|&(scroller, axis)| {
        moved[axis].abs() >= DRAG_THRESHOLD
            && world
                .get::<Scroll>(scroller)
                .is_some_and(|scroll| scroll.drag)
    })
}

fn drag_thumb(world: &mut World, scroller: Entity, from: f32, moved: Vec2) {
    let placed = world.resource::<UiTree>().place(world, scroller);
    let Some(placed) = placed else { return };
    let Some(bar) = placed.scroll_bar() else {
        return;
    };
    let max_scroll = placed.node.max_scroll;
    let travel = (bar.track.size() - bar.thumb.size())[bar.axis].max(1);
    let to = from + moved[bar.axis] * max_scroll as f32 / travel as f32;
    let now = world
        .get::<Scroll>(scroller)
        .map_or(0.0, |scroll| scroll.clamped_offset(max_scroll));
    scroll_by(world, scroller, to - now);
}

fn release(world: &mut World, pointer: u8, position: PointerPosition) {
    drag(world, pointer, position);
    let Some(mut press) = world
        .resource_mut::<PointerState>()
        .by_pointer
        .remove(&pointer)
    else {
        return;
    };
    let point = to_cells(world, position);
    match press.target {
        PressTarget::World => {
            emit_world_pointer(world, pointer, PointerPhase::Up, position);
            if is_over_world(world, position) && hit_test(world, point) == Ok(None) {
                emit_world_pointer(world, pointer, PointerPhase::Click, position);
            }
        }
        PressTarget::Node { entity, .. } => {
            let is_inside = hit_test(world, point) == Ok(Some(entity));
            dispatch::send(world, entity, WidgetInput::Release);
            if is_inside {
                dispatch::send(
                    world,
                    entity,
                    WidgetInput::Click(to_local(world, entity, point)),
                );
            }
        }
        PressTarget::Contents { scroller, .. } => {
            press.update_velocity(world.resource::<Time>().delta_secs());
            if let Some(mut scroll) = world.get_mut::<Scroll>(scroller) {
                scroll.fling(press.velocity * f32::from(press.idle_seconds <= MAX_IDLE_SECONDS));
            }
        }
        PressTarget::Nothing | PressTarget::Thumb { .. } => {}
    }
}

/// Scrolls the innermost scroller that can still move. A vertical wheel also moves a sideways one.
fn wheel(world: &mut World, position: PointerPosition, cells: Vec2) {
    let Ok(Some(node)) = hit_test(world, to_cells(world, position)) else {
        return;
    };
    let scrollers: Vec<_> = world
        .resource::<UiTree>()
        .enclosing_scrollers(node)
        .collect();
    let along = [cells.x + cells.y, cells.y];
    for (scroller, axis) in scrollers {
        if scroll_by(world, scroller, along[axis]) {
            break;
        }
    }
}

//! Keys and pads.
//!
//! The UI follows the actions `navigate`, `confirm` and `cancel`, so that it follows their bindings.
//! While a field has the focus, the keyboard sets off no action, and its keys come in the order typed.

use glyphstage_core::StateDef;
use std::collections::BTreeSet;

use bevy::prelude::*;
use glyphstage_input::{Actions, Bindings, Control, EditKey, Pointer, Typed};

use super::navigate::{self, NAVIGATE};
use super::pointer::PointerState;
use crate::update::with_current_layout;
use crate::widget::{Response, WidgetInput};
use crate::{Focus, HoldButton, ReadOnly, Transition, UiTree, dispatch, focus, scrolling};

pub(crate) const UI_ACTIONS: [&str; 3] = [NAVIGATE, "confirm", "cancel"];

/// What the handling of keys remembers between ticks.
#[derive(Resource, Default, Clone)]
pub(super) struct KeyState {
    /// The actions that the UI has used. They are hidden from the game until they are released.
    consumed: BTreeSet<String>,
    /// The control that `confirm` is holding down.
    confirming: Option<Entity>,
    /// The value of `navigate` in the last tick, to tell a new push from a repeat.
    last_navigate: Vec2,
}

impl KeyState {
    pub(super) fn state_def() -> StateDef<Self> {
        StateDef::<Self>::transient("kit.ui_keys")
            .with_entities(|keys, map| keys.confirming = keys.confirming.map(map))
            .left_by_undo()
    }
}

fn focused(world: &World) -> Option<Entity> {
    world.resource::<Focus>().get()
}

/// Sends input to the focused widget. Returns whether the widget used it.
fn send_to_focused(world: &mut World, input: WidgetInput) -> bool {
    focused(world).is_some_and(|node| dispatch::send(world, node, input) != Response::Ignored)
}

pub(super) fn is_typing(world: &World) -> bool {
    world.resource::<Actions>().typing().is_some()
}

/// Handles a tick's keys in the order typed, since any of them may move the focus into or out of a
/// field.
pub(super) fn handle(world: &mut World, typed: &[Typed], was_typing: bool) {
    use KeyCode::{ArrowDown, ArrowLeft, ArrowRight, ArrowUp, Enter, Escape};
    // Once a field has had the focus, this tick's keys set off no action.
    let mut is_muted = was_typing;
    // Actions are handled once: in place of the first key that could be bound to one, or else last.
    let mut actions_pending = true;
    for typed in typed {
        is_muted |= is_typing(world);
        match typed {
            Typed::Text(text) => handle_text(world, WidgetInput::Text(text)),
            Typed::Composing(text) => handle_text(world, WidgetInput::Composing(text)),
            Typed::Key(key) => match key.key {
                ArrowUp | ArrowDown | ArrowLeft | ArrowRight | Enter | Escape if !is_muted => {
                    if std::mem::take(&mut actions_pending) {
                        handle_actions(world, key.key != Enter);
                    }
                }
                _ => handle_key(world, *key),
            },
            _ => {}
        }
    }
    if actions_pending {
        handle_actions(world, true);
    }
}

fn handle_text(world: &mut World, input: WidgetInput) {
    if is_typing(world) {
        with_current_layout(world, |world| _ = send_to_focused(world, input));
    }
}

fn handle_key(world: &mut World, key: EditKey) {
    if !(world.resource::<Focus>().is_held() || key.key == KeyCode::Tab) {
        return;
    }
    with_current_layout(world, |world| match key.key {
        KeyCode::Tab => {
            let next = navigate::next_in_tab_order(world, key.shift);
            world.resource_mut::<Focus>().set(next);
        }
        KeyCode::Home | KeyCode::End | KeyCode::PageUp | KeyCode::PageDown => {
            handle_paging(world, key);
        }
        KeyCode::ArrowUp => handle_arrow(world, IVec2::NEG_Y),
        KeyCode::ArrowDown => handle_arrow(world, IVec2::Y),
        KeyCode::ArrowLeft if !is_typing(world) => handle_arrow(world, IVec2::NEG_X),
        KeyCode::ArrowRight if !is_typing(world) => handle_arrow(world, IVec2::X),
        KeyCode::Enter => confirm(world),
        KeyCode::Escape => cancel(world),
        _ => _ = send_to_focused(world, WidgetInput::Key(key)),
    });
}

fn handle_actions(world: &mut World, navigates_first: bool) {
    let actions = world.resource::<Actions>();
    let uses_mouse = world.resource::<PointerState>().uses_mouse();
    let direction = actions.repeated_direction(NAVIGATE);
    let is_confirm_down = actions.pressed("confirm");
    let push = actions.axis_pair(NAVIGATE);
    // Either action may be bound to the mouse button whose click the UI has just handled.
    let confirms = actions.just_pressed("confirm") && !uses_mouse;
    let cancels = actions.just_pressed("cancel") && !uses_mouse;
    let mut state = world.resource_mut::<KeyState>();
    // Only a new push comes before `confirm`: a repeat must not move the focus from under a press.
    let navigates_first =
        std::mem::replace(&mut state.last_navigate, push) != push && navigates_first;
    if !is_confirm_down && let Some(node) = state.confirming.take() {
        dispatch::send(world, node, WidgetInput::ConfirmReleased);
    }
    if !world.resource::<Focus>().is_held() {
        return;
    }
    // A hold button for `confirm` pushes that action itself, so the game must still see it.
    let button = focused(world).and_then(|node| world.get::<HoldButton>(node));
    if !(is_confirm_down && button.is_some_and(HoldButton::is_confirm)) {
        mark_consumed_actions(world);
    }
    if cancels {
        return with_current_layout(world, cancel);
    }
    if direction != IVec2::ZERO && (navigates_first || !confirms) {
        let direction = if direction.y == 0 {
            direction
        } else {
            ivec2(0, -direction.y)
        };
        with_current_layout(world, |world| handle_arrow(world, direction));
    }
    if confirms {
        with_current_layout(world, confirm);
    }
}

fn confirm(world: &mut World) {
    // A key that was meant for the last scene must not press what cannot be read yet.
    if world.resource::<Transition>().is_playing() {
        return;
    }
    let node = focused(world);
    let earlier = std::mem::replace(&mut world.resource_mut::<KeyState>().confirming, node);
    if let Some(earlier) = earlier {
        dispatch::send(world, earlier, WidgetInput::ConfirmReleased);
    }
    send_to_focused(world, WidgetInput::Confirm);
}

fn is_active(actions: &Actions, name: &str) -> bool {
    actions.axis_pair(name) != Vec2::ZERO
        || (actions.kind(name) == Some(glyphstage_input::ActionKind::Button)
            && actions.just_released(name))
}

/// Marks as consumed the UI's actions that are in use, and the game's that share their controls.
fn mark_consumed_actions(world: &mut World) {
    let actions = world.resource::<Actions>();
    let bindings = world.resource::<Bindings>();
    let mut names = Vec::new();
    for own in UI_ACTIONS {
        if !is_active(actions, own) {
            continue;
        }
        names.push(own.to_owned());
        for lane in bindings.lanes(own) {
            for &control in bindings.controls(own, lane) {
                names.extend(bindings.actions_on(control).map(str::to_owned));
            }
        }
    }
    world.resource_mut::<KeyState>().consumed.extend(names);
}

/// Hides from the game the actions and the mouse button that the UI has used.
pub(super) fn consume_used_actions(world: &mut World) {
    let mut names = std::mem::take(&mut world.resource_mut::<KeyState>().consumed);
    if world.resource::<PointerState>().uses_mouse() {
        let bindings = world.resource::<Bindings>();
        let on_mouse = bindings.actions_on(Control::Mouse(MouseButton::Left));
        names.extend(on_mouse.map(str::to_owned));
        world.resource_mut::<Pointer>().consume();
    }
    if !names.is_empty() {
        let mut actions = world.resource_mut::<Actions>();
        names.retain(|name| is_active(&actions, name));
        for name in &names {
            actions.consume(name);
        }
    }
    world.resource_mut::<KeyState>().consumed = names;
}

fn cancel(world: &mut World) {
    if !send_to_focused(world, WidgetInput::Cancel) {
        focus::dismiss(world);
    }
}

/// Offers an arrow to the focused widget, then to its own scrolling, and otherwise moves the focus.
fn handle_arrow(world: &mut World, direction: IVec2) {
    let Some(from) = focused(world) else {
        return;
    };
    if send_to_focused(world, WidgetInput::Arrow(direction)) {
        return;
    }
    let tree = world.resource::<UiTree>();
    let is_read_only = world.get::<ReadOnly>(from).is_some();
    // A scroller that the arrows do not otherwise operate scrolls to its end before the focus leaves.
    let scrolls = tree
        .node(from)
        .is_some_and(|node| (is_read_only || !node.is_control) && direction[node.scroll_axis] != 0);
    if scrolls && scrolling::scroll_by(world, from, direction.element_sum() as f32) {
        return;
    }
    if let Some(next) = navigate::nearest_in_direction(world, from, direction) {
        world.resource_mut::<Focus>().set(Some(next));
    }
}

/// Offers Home, End or a page key to the focused widget, and otherwise scrolls the nearest
/// scroller.
fn handle_paging(world: &mut World, key: EditKey) {
    let Some(from) = focused(world) else {
        return;
    };
    if send_to_focused(world, WidgetInput::Key(key)) {
        return;
    }
    let tree = world.resource::<UiTree>();
    let scroller = tree.enclosing_scrollers(from).next();
    if let Some(node) = scroller.and_then(|(scroller, _)| tree.node(scroller)) {
        let page = (node.inner.size()[node.scroll_axis] - 1).max(1);
        let cells = match key.key {
            KeyCode::Home => -node.max_scroll,
            KeyCode::End => node.max_scroll,
            KeyCode::PageUp => -page,
            _ => page,
        };
        scrolling::scroll_by(world, node.entity, cells as f32);
    }
}

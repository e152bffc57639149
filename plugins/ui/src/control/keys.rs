//! Keys and pads.
//!
//! The UI follows the actions `navigate`, `confirm` and `cancel`, so that it follows their bindings.
//! While a field has the focus, the keyboard sets off no action, and its keys come in the order typed.

use std::collections::BTreeSet;

use bevy::prelude::*;
use glyphstage_input::{Actions, Bindings, Control, EditKey, Pointer, Typed};

use super::{NAVIGATE, Presses, focus, navigate, with_settled};
use crate::widget::{self, Input, Reply};
use crate::{Focus, HoldButton, ReadOnly, Transition, UiTree, scroll};

const OWN_ACTIONS: [&str; 3] = [NAVIGATE, "confirm", "cancel"];

#[derive(Resource, Default)]
pub(super) struct HeldBack {
    /// The game does not see these until they have been let go.
    actions: BTreeSet<String>,
    /// The control that `confirm` is holding down.
    confirming: Option<Entity>,
    /// How `navigate` was pushed in the last tick.
    push: Vec2,
}

fn focused(world: &World) -> Option<Entity> {
    world.resource::<Focus>().get()
}

fn is_taken(world: &mut World, input: Input) -> bool {
    focused(world).is_some_and(|node| widget::send(world, node, input) != Reply::Ignored)
}

pub(super) fn is_typing(world: &World) -> bool {
    world.resource::<Actions>().typing().is_some()
}

/// Takes a tick's keys in the order that they came, as the focus goes in and out of fields.
pub(super) fn handle(world: &mut World, typed: &[Typed], was_typing: bool) {
    use KeyCode::{ArrowDown, ArrowLeft, ArrowRight, ArrowUp, Enter, Escape};
    // Once a field has had the focus, this tick's keys set off no action.
    let (mut is_muted, mut has_actions) = (was_typing, true);
    for typed in typed {
        is_muted |= is_typing(world);
        match typed {
            Typed::Text(text) => type_in(world, Input::Text(text)),
            Typed::Composing(text) => type_in(world, Input::Composing(text)),
            Typed::Key(key) => match key.key {
                ArrowUp | ArrowDown | ArrowLeft | ArrowRight | Enter | Escape if !is_muted => {
                    if std::mem::take(&mut has_actions) {
                        handle_actions(world, key.key != Enter);
                    }
                }
                _ => handle_key(world, *key),
            },
            _ => {}
        }
    }
    if has_actions {
        handle_actions(world, true);
    }
}

fn type_in(world: &mut World, input: Input) {
    if is_typing(world) {
        with_settled(world, |world| _ = is_taken(world, input));
    }
}

fn handle_key(world: &mut World, key: EditKey) {
    if !(world.resource::<Focus>().is_held() || key.key == KeyCode::Tab) {
        return;
    }
    with_settled(world, |world| match key.key {
        KeyCode::Tab => {
            let next = navigate::in_turn(world, key.shift);
            world.resource_mut::<Focus>().set(next);
        }
        KeyCode::Home | KeyCode::End | KeyCode::PageUp | KeyCode::PageDown => page(world, key),
        KeyCode::ArrowUp => steer(world, IVec2::NEG_Y),
        KeyCode::ArrowDown => steer(world, IVec2::Y),
        KeyCode::ArrowLeft if !is_typing(world) => steer(world, IVec2::NEG_X),
        KeyCode::ArrowRight if !is_typing(world) => steer(world, IVec2::X),
        KeyCode::Enter => confirm(world),
        KeyCode::Escape => cancel(world),
        _ => _ = is_taken(world, Input::Key(key)),
    });
}

fn handle_actions(world: &mut World, steers_first: bool) {
    let (actions, has_mouse) = (
        world.resource::<Actions>(),
        world.resource::<Presses>().has_mouse(),
    );
    let (way, is_down) = (
        actions.repeated_direction(NAVIGATE),
        actions.pressed("confirm"),
    );
    let push = actions.axis_pair(NAVIGATE);
    // Either may be bound to the button that has just clicked.
    let [confirms, cancels] =
        ["confirm", "cancel"].map(|it| actions.just_pressed(it) && !has_mouse);
    let mut held_back = world.resource_mut::<HeldBack>();
    // A repeat must not move the focus from under a press.
    let steers_first = std::mem::replace(&mut held_back.push, push) != push && steers_first;
    if let Some(node) = held_back.confirming.take_if(|_| !is_down) {
        widget::send(world, node, Input::ConfirmReleased);
    }
    if !world.resource::<Focus>().is_held() {
        return;
    }
    let button = focused(world).and_then(|node| world.get::<HoldButton>(node));
    if !(is_down && button.is_some_and(HoldButton::is_confirm)) {
        note_rivals(world);
    }
    if cancels {
        return with_settled(world, cancel);
    }
    if way != IVec2::ZERO && (steers_first || !confirms) {
        let way = if way.y == 0 { way } else { ivec2(0, -way.y) };
        with_settled(world, |world| steer(world, way));
    }
    if confirms {
        with_settled(world, confirm);
    }
}

fn confirm(world: &mut World) {
    // A key that was meant for the last scene must not press what cannot be read yet.
    if world.resource::<Transition>().is_playing() {
        return;
    }
    let node = focused(world);
    let earlier = std::mem::replace(&mut world.resource_mut::<HeldBack>().confirming, node);
    if let Some(earlier) = earlier {
        widget::send(world, earlier, Input::ConfirmReleased);
    }
    is_taken(world, Input::Confirm);
}

fn is_active(actions: &Actions, name: &str) -> bool {
    actions.axis_pair(name) != Vec2::ZERO || actions.just_released(name)
}

/// Notes the UI's own actions that are in use, and the game's that share their controls.
fn note_rivals(world: &mut World) {
    let (actions, bindings) = (world.resource::<Actions>(), world.resource::<Bindings>());
    let used = OWN_ACTIONS
        .into_iter()
        .filter(|own| is_active(actions, own));
    let controls = used.flat_map(|own| {
        bindings
            .lanes(own)
            .flat_map(|it| bindings.controls(own, it))
    });
    let rivals = controls.flat_map(|&control| bindings.actions_on(control));
    let own = OWN_ACTIONS
        .into_iter()
        .filter(|own| is_active(actions, own));
    let names: Vec<_> = own.chain(rivals).map(str::to_owned).collect();
    world.resource_mut::<HeldBack>().actions.extend(names);
}

/// Hides from the game what the UI has used.
pub(super) fn hold_back(world: &mut World) {
    let mut names = std::mem::take(&mut world.resource_mut::<HeldBack>().actions);
    if world.resource::<Presses>().has_mouse() {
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
    world.resource_mut::<HeldBack>().actions = names;
}

fn cancel(world: &mut World) {
    if !is_taken(world, Input::Cancel) {
        focus::dismiss(world);
    }
}

fn steer(world: &mut World, way: IVec2) {
    let Some(from) = focused(world) else {
        return;
    };
    if is_taken(world, Input::Arrow(way)) {
        return;
    }
    let tree = world.resource::<UiTree>();
    let is_read_only = world.get::<ReadOnly>(from).is_some();
    let own = tree
        .node(from)
        .filter(|node| (is_read_only || !node.is_control) && way[node.axis] != 0);
    if own.is_some() && scroll::scroll_by(world, from, way.element_sum() as f32) {
        return;
    }
    if let Some(next) = navigate::towards(world, from, way) {
        world.resource_mut::<Focus>().set(Some(next));
    }
}

fn page(world: &mut World, key: EditKey) {
    let Some(from) = focused(world) else {
        return;
    };
    if is_taken(world, Input::Key(key)) {
        return;
    }
    let tree = world.resource::<UiTree>();
    let scroller = tree.scrollers_over(from).next();
    if let Some(node) = scroller.and_then(|(scroller, _)| tree.node(scroller)) {
        let page = (node.inner.size()[node.axis] - 1).max(1);
        let cells = match key.key {
            KeyCode::Home => -node.slack,
            KeyCode::End => node.slack,
            KeyCode::PageUp => -page,
            _ => page,
        };
        scroll::scroll_by(world, node.entity, cells as f32);
    }
}

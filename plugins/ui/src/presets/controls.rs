//! The screen on which the player rebinds actions.

use bevy::prelude::*;
use glyphstage_input::{Actions, Bindings, Control, DeviceKind, Lane};

use super::screen::{add_button, centered, close};
use crate::input::NAVIGATE;
use crate::input::keys::UI_ACTIONS;
use crate::input::reach::{is_plain_key, is_unshared};
use crate::{Button, Committed, CrossAlign, Label, Layout, Modal, Panel, Scroll};

/// How many seconds the screen waits for a control. The limit lets a player with no Escape key back
/// out.
const CAPTURE_TIMEOUT: f32 = 5.0;
pub(super) const PROMPT: &str = "Choose an action to give it another control.";

fn panel() -> Panel {
    Panel::titled("Controls").with_help("{key:confirm} change  {key:cancel} back")
}

/// Fills its entity with a modal that lists the actions, and rebinds the one that is chosen.
///
/// A new key or mouse button replaces the action's others, and a pad's control those of the pad.
/// So that the menus stay within reach, `navigate` is not listed, and `confirm` and `cancel` take only a
/// key or a pad's control that the menus have no other use for.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Layout = centered().with_width(60).with_gap(0, 1), Panel = panel(), Modal)]
pub struct ControlsScreen;

/// The button of one lane of an action.
#[derive(Component, Clone)]
pub(crate) struct RebindButton {
    action: String,
    lane: Lane,
    /// The label that tells the player what is going on.
    pub(super) status: Entity,
    /// The seconds left to press a control, while this button is waiting for one.
    seconds_left: Option<f32>,
}

fn name_of(action: &str, lane: Lane) -> String {
    let mut name = action.replace(['_', '/'], " ").to_lowercase();
    if let Some(first) = name.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    match lane {
        Lane::Press => name,
        Lane::Negative => name + " -",
        Lane::Positive => name + " +",
        direction => format!("{name} {}", format!("{direction:?}").to_lowercase()),
    }
}

pub(super) fn build(
    added: On<Add, ControlsScreen>,
    actions: Res<Actions>,
    bindings: Res<Bindings>,
    mut commands: Commands,
) {
    let screen = added.entity;
    let list = commands.spawn((Scroll::default(), ChildOf(screen))).id();
    let status = commands
        .spawn((Label::literal(PROMPT).muted(), ChildOf(screen)))
        .id();
    for (action, _) in actions.defined().filter(|&(action, _)| action != NAVIGATE) {
        for lane in bindings.lanes(action) {
            let row = commands.spawn((Layout::row(), ChildOf(list))).id();
            let name = Label::literal(name_of(action, lane));
            commands.spawn((name, Layout::default().growing(), ChildOf(row)));
            let binding = RebindButton {
                action: action.to_owned(),
                lane,
                status,
                seconds_left: None,
            };
            let button = (Button::default(), Layout::default().with_width(34));
            commands
                .spawn((binding, button, ChildOf(row)))
                .observe(begin_capture);
        }
    }
    let mut buttons = Layout::row().with_gap(1, 0);
    buttons.wrap = true;
    buttons.align = CrossAlign::Start;
    let buttons = commands.spawn((buttons, ChildOf(screen))).id();
    add_button(&mut commands, [buttons, screen], "Back", close);
    add_button(
        &mut commands,
        [buttons, status],
        "Restore defaults",
        |commands, status| {
            commands
                .queue(|world: &mut World| world.resource_mut::<Bindings>().restore_all_defaults());
            commands
                .entity(status)
                .insert(Label::new("The default controls are back.").muted());
        },
    );
}

fn begin_capture(
    pressed: On<Committed>,
    mut buttons: Query<&mut RebindButton>,
    mut labels: Query<&mut Label>,
    mut actions: ResMut<Actions>,
) {
    if let Ok(mut binding) = buttons.get_mut(pressed.entity)
        && let Ok(mut status) = labels.get_mut(binding.status)
    {
        let name = name_of(&binding.action, binding.lane);
        status.text = format!("Press a control for {name}, or wait to keep it.");
        binding.seconds_left = Some(CAPTURE_TIMEOUT);
        actions.begin_capture();
    }
}

pub(super) fn finish_capture(
    time: Res<Time>,
    mut buttons: Query<&mut RebindButton>,
    mut labels: Query<&mut Label>,
    mut actions: ResMut<Actions>,
    mut bindings: ResMut<Bindings>,
) {
    for mut binding in &mut buttons {
        let Some(left) = binding.seconds_left.map(|left| left - time.delta_secs()) else {
            continue;
        };
        binding.seconds_left = (actions.is_capturing() && left > 0.0).then_some(left);
        if binding.seconds_left.is_some() {
            continue;
        }
        let captured = actions
            .captured()
            .filter(|&control| !cancels_capture(control, &binding.action));
        actions.clear();
        let outcome = captured.map(|control| rebind(&binding, control, &mut bindings));
        if let Ok(mut status) = labels.get_mut(binding.status) {
            status.text = outcome.unwrap_or_else(|| PROMPT.into());
        }
    }
}

/// Whether a control cancels the rebinding in place of being bound. Escape does, and so does a
/// second click that would take `confirm` or `cancel` off the keyboard.
fn cancels_capture(control: Control, action: &str) -> bool {
    match control {
        Control::Key(KeyCode::Escape) => action != "cancel",
        Control::Mouse(MouseButton::Left) => matches!(action, "confirm" | "cancel"),
        _ => false,
    }
}

/// Replaces the lane's controls on one device. Returns a message for the player.
fn rebind(binding: &RebindButton, control: Control, bindings: &mut Bindings) -> String {
    let RebindButton { action, lane, .. } = binding;
    let before = bindings.controls(action, *lane).to_vec();
    let mut controls = before.clone();
    controls.retain(|kept| kept.device() != control.device());
    controls.push(control);
    controls.sort_by_key(|control| control.device() as u8);
    let _ = bindings.rebind(action, *lane, controls);
    let can_work = is_unshared(bindings, control)
        && (control.device() == DeviceKind::Gamepad || is_plain_key(control));
    if UI_ACTIONS.contains(&action.as_str()) && !can_work {
        let _ = bindings.rebind(action, *lane, before);
        return format!("Menus would not work with {control} for that.");
    }
    match bindings.conflicts(action, *lane, control).first() {
        Some(other) => format!("{control} is also {}.", name_of(&other.action, other.lane)),
        None => format!("{} is now {control}.", name_of(action, *lane)),
    }
}

/// Lists controls for display. The pad's are set apart, since A, B, X and Y would pass for keys.
fn describe(controls: &[Control]) -> String {
    let list = |device| {
        let on_device = controls.iter().filter(|control| control.device() == device);
        on_device
            .map(Control::to_string)
            .collect::<Vec<_>>()
            .join(", ")
    };
    match (&*list(DeviceKind::Keyboard), &*list(DeviceKind::Gamepad)) {
        ("", "") => "unbound".into(),
        (keys, "") => keys.into(),
        ("", pad) => format!("pad {pad}"),
        (keys, pad) => format!("{keys} · pad {pad}"),
    }
}

pub(crate) fn show_bindings(
    bindings: Res<Bindings>,
    mut buttons: Query<(Ref<RebindButton>, &mut Button)>,
) {
    for (binding, mut button) in &mut buttons {
        if bindings.is_changed() || binding.is_changed() {
            let text = match binding.seconds_left {
                Some(left) => format!("… {}", left.ceil()),
                None => describe(bindings.controls(&binding.action, binding.lane)),
            };
            button.set_if_neq(Button::new(text));
        }
    }
}

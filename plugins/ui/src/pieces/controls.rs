//! Rebinding.

use bevy::prelude::*;
use glyphstage_input::{Actions, Bindings, Control, DeviceKind, Lane};

use super::{add_button, centered};
use crate::control::NAVIGATE;
use crate::{Button, Committed, CrossAlign, Label, Layout, Modal, Panel, Scroll};

/// The seconds that it waits for a control, which lets a player with no Escape key back out.
const PATIENCE: f32 = 5.0;
const INVITATION: &str = "Choose an action to give it another control.";

fn panel() -> Panel {
    Panel::titled("Controls").with_help("{key:confirm} change  {key:cancel} back")
}

/// Fills its entity with a modal that lists the actions, and rebinds the one that is chosen.
///
/// A new key or mouse button replaces the action's others, and a pad's control those of the pad.
/// `navigate` is not listed, so the menus stay within reach.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Layout = centered().with_width(60).with_gap(0, 1), Panel = panel(), Modal)]
pub struct ControlsScreen;

/// The button of one lane of an action.
#[derive(Component)]
pub(super) struct Binding {
    action: String,
    lane: Lane,
    /// The label that tells the player what is going on.
    status: Entity,
    /// For how much longer it waits for a control.
    waiting: Option<f32>,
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
        way => format!("{name} {}", format!("{way:?}").to_lowercase()),
    }
}

pub(super) fn build(
    added: On<Add, ControlsScreen>,
    (actions, bindings): (Res<Actions>, Res<Bindings>),
    mut commands: Commands,
) {
    let screen = added.entity;
    let list = commands.spawn((Scroll::default(), ChildOf(screen))).id();
    let status = commands
        .spawn((Label::literal(INVITATION).muted(), ChildOf(screen)))
        .id();
    for (action, _) in actions.defined().filter(|&(action, _)| action != NAVIGATE) {
        for lane in bindings.lanes(action) {
            let row = commands.spawn((Layout::row(), ChildOf(list))).id();
            let name = Label::literal(name_of(action, lane));
            commands.spawn((name, Layout::default().growing(), ChildOf(row)));
            let binding = Binding {
                action: action.to_owned(),
                lane,
                status,
                waiting: None,
            };
            let button = (Button::default(), Layout::default().with_width(34));
            commands
                .spawn((binding, button, ChildOf(row)))
                .observe(begin_capture);
        }
    }
    let mut buttons = Layout::row().with_gap(1, 0);
    (buttons.wrap, buttons.align) = (true, CrossAlign::Start);
    let buttons = commands.spawn((buttons, ChildOf(screen))).id();
    add_button(&mut commands, buttons, "Back", move |it| {
        it.entity(screen).despawn();
    });
    add_button(&mut commands, buttons, "Restore defaults", move |it| {
        it.queue(|world: &mut World| world.resource_mut::<Bindings>().restore_all_defaults());
        it.entity(status)
            .insert(Label::literal("The default controls are back.").muted());
    });
}

fn begin_capture(
    pressed: On<Committed>,
    mut buttons: Query<&mut Binding>,
    mut labels: Query<&mut Label>,
    mut actions: ResMut<Actions>,
) {
    if let Ok(mut binding) = buttons.get_mut(pressed.entity)
        && let Ok(mut status) = labels.get_mut(binding.status)
    {
        let name = name_of(&binding.action, binding.lane);
        status.text = format!("Press a control for {name}, or wait to keep it.");
        binding.waiting = Some(PATIENCE);
        actions.begin_capture();
    }
}

pub(super) fn finish_capture(
    time: Res<Time>,
    mut buttons: Query<&mut Binding>,
    mut labels: Query<&mut Label>,
    (mut actions, mut bindings): (ResMut<Actions>, ResMut<Bindings>),
) {
    for mut binding in &mut buttons {
        let Some(left) = binding.waiting.map(|left| left - time.delta_secs()) else {
            continue;
        };
        binding.waiting = (actions.is_capturing() && left > 0.0).then_some(left);
        if binding.waiting.is_some() {
            continue;
        }
        let captured = actions
            .captured()
            .filter(|&it| !backs_out(it, &binding.action));
        actions.clear();
        let news = captured.map(|control| rebind(&binding, control, &mut bindings));
        if let Ok(mut status) = labels.get_mut(binding.status) {
            status.text = news.unwrap_or_else(|| INVITATION.into());
        }
    }
}

/// A second click must not take `confirm` or `cancel` off the keyboard.
fn backs_out(control: Control, action: &str) -> bool {
    match control {
        Control::Key(KeyCode::Escape) => action != "cancel",
        Control::Mouse(MouseButton::Left) => matches!(action, "confirm" | "cancel"),
        _ => false,
    }
}

/// Says what came of it.
fn rebind(binding: &Binding, control: Control, bindings: &mut Bindings) -> String {
    let Binding { action, lane, .. } = binding;
    let mut controls = bindings.controls(action, *lane).to_vec();
    controls.retain(|kept| kept.device() != control.device());
    controls.push(control);
    controls.sort_by_key(|it| it.device() as u8);
    let _ = bindings.rebind(action, *lane, controls);
    match bindings.conflicts(action, *lane, control).first() {
        Some(other) => format!("{control} is also {}.", name_of(&other.action, other.lane)),
        None => format!("{} is now {control}.", name_of(action, *lane)),
    }
}

/// The pad's controls stand apart, since its A, B, X and Y would pass for keys.
fn describe(controls: &[Control]) -> String {
    let list = |device| {
        let on_it = controls.iter().filter(|it| it.device() == device);
        on_it.map(Control::to_string).collect::<Vec<_>>().join(", ")
    };
    match (&*list(DeviceKind::Keyboard), &*list(DeviceKind::Gamepad)) {
        ("", "") => "unbound".into(),
        (keys, "") => keys.into(),
        ("", pad) => format!("pad {pad}"),
        (keys, pad) => format!("{keys} · pad {pad}"),
    }
}

pub(super) fn show_bindings(
    bindings: Res<Bindings>,
    mut buttons: Query<(Ref<Binding>, &mut Button)>,
) {
    for (binding, mut button) in &mut buttons {
        if bindings.is_changed() || binding.is_changed() {
            let text = match binding.waiting {
                Some(left) => format!("… {}", left.ceil()),
                None => describe(bindings.controls(&binding.action, binding.lane)),
            };
            button.set_if_neq(Button::new(text));
        }
    }
}

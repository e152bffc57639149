//! Turns all that devices and sources did since the last tick into one [`InputFrame`].

use std::collections::{BTreeMap, VecDeque};

use bevy::prelude::*;
use glyphstage_core::{Fault, Faults};

use crate::bindings::ActionBindings;
use crate::held::{HeldControls, Mute};
use crate::latch::Latch;
use crate::{
    ActionKind, ActionSource, Actions, Bindings, Control, DeviceEvent, DeviceKind, Devices,
    InputFrame, Lane, PadSettings, PointerEvent, PointerKind, PointerPosition,
};

/// How many presses and releases of a button may wait for ticks.
const MAX_BUTTON_EDGES: u16 = 2048;
/// The same limit for an axis. It is low, so that a short tap still moves, but a stall does not
/// play stale movement back.
const MAX_AXIS_EDGES: u16 = 4;

/// The input of one action that is waiting for ticks.
#[derive(Default)]
struct ActionBuffer {
    latches: BTreeMap<Lane, Latch>,
    /// The value that each [`ActionSource`] has set.
    sources: Vec<(Entity, Vec2)>,
}

/// Whether an action is a direction of play, which a clearing interrupts and does not end.
fn goes_on(bound: &ActionBindings) -> bool {
    let contexts = &bound.definition.contexts;
    bound.definition.kind != ActionKind::Button
        && (contexts.is_empty() || contexts.iter().any(|context| context == Actions::FIELD))
}

/// How muted a control may be, and still work an action.
fn heard_by(bound: &ActionBindings, is_in_play: bool) -> Mute {
    if is_in_play && goes_on(bound) {
        Mute::Buttons
    } else {
        Mute::Nothing
    }
}

impl ActionBuffer {
    /// Brings the latches up to date with what is held.
    fn update_latches(
        &mut self,
        bound: &ActionBindings,
        held_controls: &HeldControls,
        heard: Mute,
        settings: PadSettings,
    ) {
        let is_button = bound.definition.kind == ActionKind::Button;
        for (&lane, controls) in &bound.live {
            let held = controls
                .iter()
                .filter(|&&control| is_button || !is_analogue(control))
                .any(|&control| {
                    held_controls.strength(control, bound.definition.pad, heard)
                        >= settings.threshold
                });
            let latch = self.latches.entry(lane).or_default();
            if is_button {
                let from_code = self.sources.iter().any(|(_, value)| value.x > 0.0);
                latch.set(held || from_code, MAX_BUTTON_EDGES);
            } else {
                latch.set(held, MAX_AXIS_EDGES);
            }
        }
    }

    /// Consumes one edge of each latch, and returns the action's value for the next tick.
    fn advance(
        &mut self,
        bound: &ActionBindings,
        held_controls: &HeldControls,
        heard: Mute,
    ) -> Vec2 {
        let is_button = bound.definition.kind == ActionKind::Button;
        let mut value = Vec2::ZERO;
        for (lane, controls) in &bound.live {
            let digital = self.latches.get_mut(lane).is_some_and(Latch::advance);
            let strongest = controls
                .iter()
                .filter(|&&control| !is_button && is_analogue(control))
                .map(|&control| held_controls.strength(control, bound.definition.pad, heard))
                .fold(digital.into(), f32::max);
            value += lane.direction() * strongest;
        }
        if !is_button {
            value += self.sources.iter().map(|(_, value)| value).sum::<Vec2>();
        }
        value.clamp(Vec2::NEG_ONE, Vec2::ONE)
    }
}

fn is_analogue(control: Control) -> bool {
    matches!(control, Control::PadPositive(_) | Control::PadNegative(_))
}

#[derive(Resource, Default)]
pub(crate) struct Sampler {
    held_controls: HeldControls,
    buffers: BTreeMap<String, ActionBuffer>,
    pointer: Option<PointerPosition>,
    /// Where the primary button went down and up, for the ticks that have yet to see it.
    clicks: VecDeque<(Option<PointerPosition>, bool)>,
    pointer_held: bool,
    /// Whether no menu, text field or capture has the keys.
    is_in_play: bool,
}

impl Sampler {
    fn clear(&mut self, bindings: &Bindings) {
        self.held_controls.mute(Mute::Buttons);
        self.buffers.retain(|name, buffer| {
            buffer.latches.clear();
            bindings.get(name).is_some_and(goes_on)
        });
        self.clicks.clear();
        self.pointer_held = false;
    }

    fn update_latches(&mut self, bindings: &Bindings, settings: PadSettings) {
        for (name, bound) in bindings.all() {
            if !self.buffers.contains_key(name) {
                self.buffers
                    .insert(name.to_owned(), ActionBuffer::default());
            }
            if let Some(buffer) = self.buffers.get_mut(name) {
                buffer.update_latches(
                    bound,
                    &self.held_controls,
                    heard_by(bound, self.is_in_play),
                    settings,
                );
            }
        }
    }

    /// Drops the pending taps of the actions that an unplugged pad could have pressed.
    fn drop_edges_from_pad(&mut self, slot: u8, bindings: &Bindings) {
        for (name, bound) in bindings.all() {
            let mut controls = bound.live.values().flatten();
            if bound.definition.pad.is_none_or(|own| own == slot)
                && controls.any(|control| control.device() == DeviceKind::Gamepad)
                && let Some(buffer) = self.buffers.get_mut(name)
            {
                buffer.latches.values_mut().for_each(Latch::skip_to_present);
            }
        }
    }

    /// Tracks the mouse, and returns the pointer event that a device event amounts to, if any.
    fn track_pointer(&mut self, event: &DeviceEvent) -> Option<PointerEvent> {
        let mut pointer = 0;
        let mut position = self.pointer;
        let kind = match *event {
            DeviceEvent::PointerMoved(to) => {
                self.pointer = to;
                position = to;
                PointerKind::Move
            }
            DeviceEvent::MouseDown(MouseButton::Left) => self.queue_click(PointerKind::Down),
            DeviceEvent::MouseUp(MouseButton::Left) => self.queue_click(PointerKind::Up),
            DeviceEvent::Wheel(cells) if cells.is_finite() => PointerKind::Wheel(cells),
            DeviceEvent::Touch(finger, kind, at) => {
                // Pointer 0 is the mouse.
                pointer = finger.saturating_add(1);
                position = Some(at);
                kind
            }
            _ => return None,
        };
        Some(PointerEvent {
            pointer,
            kind,
            position,
        })
    }

    fn queue_click(&mut self, kind: PointerKind) -> PointerKind {
        if self.clicks.len() >= MAX_BUTTON_EDGES.into() {
            // Dropping a press with its release keeps the state of the button right.
            self.clicks.drain(..2);
        }
        self.clicks
            .push_back((self.pointer, kind == PointerKind::Down));
        kind
    }

    fn take_device_events(
        &mut self,
        devices: &mut Devices,
        bindings: &Bindings,
        settings: PadSettings,
        actions: &Actions,
        frame: &mut InputFrame,
    ) {
        let mut capturing = actions.is_capturing();
        for event in devices.queue.drain(..) {
            // Keys belong to the text field while one has the focus.
            if matches!(event, DeviceEvent::KeyDown(_)) && actions.typing().is_some() && !capturing
            {
                devices.last_used = DeviceKind::Keyboard;
                continue;
            }
            let pressed = self.held_controls.apply(&event, settings);
            if let Some(control) = pressed {
                devices.last_used = control.device();
            }
            if event == DeviceEvent::FocusLost {
                self.clear(bindings);
                self.buffers.clear();
                self.held_controls.mute_and_forget_keys();
                frame.focus_lost = true;
                frame.pointer_events.clear();
            } else if capturing && pressed.is_some() {
                self.held_controls.mute(Mute::Everything);
                devices.typed = default();
                frame.captured = pressed;
                capturing = false;
            } else {
                frame.pointer_events.extend(self.track_pointer(&event));
                // Latching after every event, not once per tick, is what keeps a quick tap.
                self.update_latches(bindings, settings);
            }
            if let DeviceEvent::PadLost(slot) = event {
                self.drop_edges_from_pad(slot, bindings);
            }
        }
    }

    fn take_source_changes(
        &mut self,
        sources: &mut Query<(Entity, &mut ActionSource)>,
        bindings: &Bindings,
        settings: PadSettings,
        faults: &mut Faults,
    ) {
        for buffer in self.buffers.values_mut() {
            buffer
                .sources
                .retain(|&(source, _)| sources.contains(source));
        }
        self.update_latches(bindings, settings);
        for (entity, mut source) in sources {
            for (name, value) in source.bypass_change_detection().changes.drain(..) {
                let fault = |code, cause| Fault::new(code, format!("action {name:?}"), cause);
                let Some((bound, buffer)) = bindings.get(&name).zip(self.buffers.get_mut(&name))
                else {
                    faults.report(fault(
                        "unknown-action",
                        "a source set it, but it is not defined",
                    ));
                    continue;
                };
                if !value.is_finite() {
                    faults.report(fault("non-finite", "a source set it to a non-finite value"));
                    continue;
                }
                buffer.sources.retain(|&(source, _)| source != entity);
                buffer
                    .sources
                    .push((entity, value.clamp(Vec2::NEG_ONE, Vec2::ONE)));
                buffer.update_latches(
                    bound,
                    &self.held_controls,
                    heard_by(bound, self.is_in_play),
                    settings,
                );
            }
        }
    }
}

pub(crate) fn sample(
    mut sampler: ResMut<Sampler>,
    mut devices: ResMut<Devices>,
    mut actions: ResMut<Actions>,
    mut frame: ResMut<InputFrame>,
    mut faults: ResMut<Faults>,
    mut sources: Query<(Entity, &mut ActionSource)>,
    bindings: Res<Bindings>,
    settings: Res<PadSettings>,
) {
    let sampler = &mut *sampler;
    let frame = &mut *frame;
    if std::mem::take(&mut actions.cleared) {
        sampler.clear(&bindings);
    }
    sampler.is_in_play = actions.context() == Actions::FIELD
        && actions.typing().is_none()
        && !actions.is_capturing();
    frame.focus_lost = false;
    frame.captured = None;
    frame.pointer_events.clear();
    sampler.take_device_events(&mut devices, &bindings, *settings, &actions, frame);
    sampler.take_source_changes(&mut sources, &bindings, *settings, &mut faults);

    frame.values.clear();
    for ((_, bound), buffer) in bindings.all().zip(sampler.buffers.values_mut()) {
        frame.values.push(buffer.advance(
            bound,
            &sampler.held_controls,
            heard_by(bound, sampler.is_in_play),
        ));
    }
    // A tick sees one press or release, at the position where that happened.
    let click = sampler.clicks.pop_front();
    (frame.pointer, frame.pointer_held) = click.unwrap_or((sampler.pointer, sampler.pointer_held));
    sampler.pointer_held = frame.pointer_held;

    devices.typed.take_for_tick(&mut frame.typed);
    frame.device = devices.last_used;
    frame.grid = devices.display_size;
    frame.key_repeat_delay = devices.key_repeat_delay;
}

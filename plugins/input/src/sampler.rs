//! Turns all that devices and sources did since the last tick into one [`InputFrame`].

use std::collections::{BTreeMap, VecDeque};

use bevy::prelude::*;
use glyphstage_core::{Fault, Faults};

use crate::bindings::Bound;
use crate::holds::Holds;
use crate::latch::Latch;
use crate::{
    ActionKind, ActionSource, Actions, Bindings, Control, DeviceEvent, DeviceKind, Devices,
    InputFrame, Lane, PadSettings, PointerEvent, PointerKind, PointerPosition,
};

const MAX_BUTTON_EDGES: u16 = 2048;
/// A short tap still moves, but a stall does not play stale movement back.
const MAX_AXIS_EDGES: u16 = 4;

#[derive(Default)]
struct Channel {
    latches: BTreeMap<Lane, Latch>,
    sources: Vec<(Entity, Vec2)>,
}

impl Channel {
    /// Brings the latches up to date with what is held.
    fn follow(&mut self, bound: &Bound, holds: &Holds, settings: PadSettings) {
        let is_button = bound.definition.kind == ActionKind::Button;
        for (&lane, controls) in &bound.live {
            let held = controls
                .iter()
                .filter(|&&control| is_button || !is_analogue(control))
                .any(|&control| {
                    holds.strength(control, bound.definition.pad) >= settings.threshold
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

    /// The action's value for the next tick.
    fn advance(&mut self, bound: &Bound, holds: &Holds) -> Vec2 {
        let is_button = bound.definition.kind == ActionKind::Button;
        let mut value = Vec2::ZERO;
        for (lane, controls) in &bound.live {
            let digital = self.latches.get_mut(lane).is_some_and(Latch::advance);
            let strongest = controls
                .iter()
                .filter(|&&control| !is_button && is_analogue(control))
                .map(|&control| holds.strength(control, bound.definition.pad))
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
    holds: Holds,
    channels: BTreeMap<String, Channel>,
    pointer: Option<PointerPosition>,
    /// Where the primary button went down and up, for the ticks that have yet to see it.
    clicks: VecDeque<(Option<PointerPosition>, bool)>,
    pointer_held: bool,
}

impl Sampler {
    fn clear(&mut self) {
        self.holds.mute();
        self.channels.clear();
        self.clicks.clear();
        self.pointer_held = false;
    }

    fn follow(&mut self, bindings: &Bindings, settings: PadSettings) {
        for (name, bound) in bindings.all() {
            if !self.channels.contains_key(name) {
                self.channels.insert(name.to_owned(), Channel::default());
            }
            if let Some(channel) = self.channels.get_mut(name) {
                channel.follow(bound, &self.holds, settings);
            }
        }
    }

    fn drop_edges_from_pad(&mut self, slot: u8, bindings: &Bindings) {
        for (name, bound) in bindings.all() {
            let mut controls = bound.live.values().flatten();
            if bound.definition.pad.is_none_or(|own| own == slot)
                && controls.any(|control| control.device() == DeviceKind::Gamepad)
                && let Some(channel) = self.channels.get_mut(name)
            {
                channel
                    .latches
                    .values_mut()
                    .for_each(Latch::skip_to_present);
            }
        }
    }

    fn follow_pointer(&mut self, event: &DeviceEvent) -> Option<PointerEvent> {
        let (mut pointer, mut position) = (0, self.pointer);
        let kind = match *event {
            DeviceEvent::PointerMoved(to) => {
                (self.pointer, position) = (to, to);
                PointerKind::Move
            }
            DeviceEvent::MouseDown(MouseButton::Left) => self.click(PointerKind::Down),
            DeviceEvent::MouseUp(MouseButton::Left) => self.click(PointerKind::Up),
            DeviceEvent::Wheel(cells) if cells.is_finite() => PointerKind::Wheel(cells),
            DeviceEvent::Touch(finger, kind, at) => {
                (pointer, position) = (finger.saturating_add(1), Some(at));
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

    fn click(&mut self, kind: PointerKind) -> PointerKind {
        if self.clicks.len() >= MAX_BUTTON_EDGES.into() {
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
            if matches!(event, DeviceEvent::KeyDown(_)) && actions.typing().is_some() && !capturing
            {
                devices.last_used = DeviceKind::Keyboard;
                continue;
            }
            let pressed = self.holds.apply(&event, settings);
            if let Some(control) = pressed {
                devices.last_used = control.device();
            }
            if event == DeviceEvent::FocusLost {
                self.clear();
                self.holds.abandon();
                frame.focus_lost = true;
                frame.pointer_events.clear();
            } else if capturing && pressed.is_some() {
                self.holds.mute();
                devices.typed = default();
                frame.captured = pressed;
                capturing = false;
            } else {
                frame.pointer_events.extend(self.follow_pointer(&event));
                self.follow(bindings, settings);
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
        for channel in self.channels.values_mut() {
            channel
                .sources
                .retain(|&(source, _)| sources.contains(source));
        }
        self.follow(bindings, settings);
        for (entity, mut source) in sources {
            for (name, value) in source.bypass_change_detection().changes.drain(..) {
                let fault = |code, cause| Fault::new(code, format!("action {name:?}"), cause);
                let Some((bound, channel)) = bindings.get(&name).zip(self.channels.get_mut(&name))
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
                channel.sources.retain(|&(source, _)| source != entity);
                channel
                    .sources
                    .push((entity, value.clamp(Vec2::NEG_ONE, Vec2::ONE)));
                channel.follow(bound, &self.holds, settings);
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
    let (sampler, frame) = (&mut *sampler, &mut *frame);
    if std::mem::take(&mut actions.cleared) {
        sampler.clear();
    }
    frame.focus_lost = false;
    frame.captured = None;
    frame.pointer_events.clear();
    sampler.take_device_events(&mut devices, &bindings, *settings, &actions, frame);
    sampler.take_source_changes(&mut sources, &bindings, *settings, &mut faults);

    frame.values.clear();
    for ((_, bound), channel) in bindings.all().zip(sampler.channels.values_mut()) {
        frame.values.push(channel.advance(bound, &sampler.holds));
    }
    let click = sampler.clicks.pop_front();
    (frame.pointer, frame.pointer_held) = click.unwrap_or((sampler.pointer, sampler.pointer_held));
    sampler.pointer_held = frame.pointer_held;

    devices.typed.take_for_tick(&mut frame.typed);
    frame.device = devices.last_used;
    frame.grid = devices.room;
}

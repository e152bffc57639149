//! Turns all that devices and sources did since the last tick into one [`InputFrame`].

use std::collections::{BTreeMap, VecDeque};

use bevy::prelude::*;
use glyphstage_core::{Fault, Faults};
use leafwing_input_manager::prelude::ClashStrategy;

use crate::buffer::{ActionBuffer, DeviceState, MAX_BUTTON_EDGES, SourceValue};
use crate::held::Mute;
use crate::{
    ActionSource, Actions, Bindings, Control, DeviceEvent, DeviceKind, Devices, InputFrame,
    PadSettings, PointerEvent, PointerKind, PointerPosition,
};

#[derive(Resource, Default)]
pub(crate) struct Sampler {
    devices: DeviceState,
    buffers: BTreeMap<String, ActionBuffer>,
    pointer: Option<PointerPosition>,
    /// Where the primary button went down and up, for the ticks that have yet to see it.
    clicks: VecDeque<(Option<PointerPosition>, bool)>,
    pointer_held: bool,
}

impl Sampler {
    fn clear(&mut self, bindings: &Bindings, has_scene_ended: bool) {
        self.devices.held.mute(Mute::Buttons);
        self.buffers.retain(|name, buffer| {
            (bindings.get(name))
                .map(|bound| buffer.clear(bound, has_scene_ended))
                .is_some()
        });
        self.clicks.clear();
        self.pointer_held = false;
    }

    fn update_latches(&mut self, bindings: &Bindings) {
        for (name, bound) in bindings.all() {
            if !self.buffers.contains_key(name) {
                self.buffers
                    .insert(name.to_owned(), ActionBuffer::default());
            }
            if let Some(buffer) = self.buffers.get_mut(name) {
                buffer.update_latches(bound, &self.devices);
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
                buffer.skip_to_present();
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
        clashes: ClashStrategy,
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
            let held = &mut self.devices.held;
            let lone_modifier = held.lone_modifier_released_by(&event);
            let pressed = held.apply(&event, self.devices.settings);
            if let Some(control) = pressed {
                devices.last_used = control.device();
                if let DeviceEvent::PadButton(slot, ..) | DeviceEvent::PadAxis(slot, ..) = event {
                    devices.pad_family =
                        devices.pad_families.get(&slot).copied().unwrap_or_default();
                }
            }
            let captured = (pressed.filter(|control| capturing && control.modifier().is_none()))
                .map(|control| held.with_modifiers(control))
                .or(lone_modifier.filter(|_| capturing));
            if event == DeviceEvent::FocusLost {
                self.clear(bindings, false);
                self.buffers.clear();
                self.devices.held.mute_and_forget_keys();
                frame.focus_lost = true;
                frame.pointer_events.clear();
            } else if captured.is_some() {
                held.mute(Mute::Everything);
                devices.typed = default();
                frame.captured = captured;
                capturing = false;
            } else if !(capturing && pressed.is_some()) {
                frame.pointer_events.extend(self.track_pointer(&event));
                // Latching after every event, not once per tick, is what keeps a quick tap.
                loop {
                    let has_more = self.devices.held.turn_wheel();
                    if clashes != ClashStrategy::PressAll {
                        self.claim_chords(bindings, actions.context());
                    }
                    self.update_latches(bindings);
                    if !has_more {
                        break;
                    }
                }
            }
            if let DeviceEvent::PadLost(slot) = event {
                self.drop_edges_from_pad(slot, bindings);
            }
        }
    }

    fn claim_chords(&mut self, bindings: &Bindings, context: &str) {
        let working = bindings
            .all()
            .filter(|(_, bound)| bound.definition.can_clash && bound.definition.works_in(context));
        let chords = working.flat_map(|(_, bound)| {
            bound
                .live
                .values()
                .flatten()
                .filter_map(|control| match control {
                    Control::Chord(chord) => Some((*chord, bound.definition.pad)),
                    _ => None,
                })
        });
        self.devices.held.claim(chords);
    }

    fn take_source_changes(
        &mut self,
        sources: &mut Query<(Entity, &mut ActionSource)>,
        bindings: &Bindings,
        actions: &Actions,
        faults: &mut Faults,
    ) {
        for buffer in self.buffers.values_mut() {
            buffer.keep_sources(|source| sources.contains(source));
        }
        self.update_latches(bindings);
        for (entity, mut source) in sources {
            let outlasts_scenes = source.outlasts_scenes;
            for (name, value) in source.bypass_change_detection().changes.drain(..) {
                let Some((bound, buffer)) = bindings.get(&name).zip(self.buffers.get_mut(&name))
                else {
                    actions.wrong_names.insert(&name);
                    continue;
                };
                if !value.is_finite() {
                    let cause = "a source set it to a non-finite value";
                    faults.report(Fault::new("non-finite", format!("action {name:?}"), cause));
                    continue;
                }
                let value = value.clamp(Vec2::NEG_ONE, Vec2::ONE);
                buffer.set_source(
                    SourceValue {
                        source: entity,
                        value,
                        outlasts_scenes,
                    },
                    bound,
                    &self.devices,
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
    clashes: Option<Res<ClashStrategy>>,
    ticks: Res<glyphstage_core::Clock>,
) {
    let sampler = &mut *sampler;
    let frame = &mut *frame;
    let has_scene_ended = std::mem::take(&mut actions.has_scene_ended);
    if std::mem::take(&mut actions.cleared) {
        sampler.clear(&bindings, has_scene_ended);
    }
    sampler.devices.settings = *settings;
    sampler.devices.is_in_play = actions.context() == Actions::FIELD
        && actions.typing().is_none()
        && !actions.is_capturing();
    frame.focus_lost = false;
    frame.captured = None;
    frame.pointer_events.clear();
    let clashes = clashes.as_deref().copied().unwrap_or_default();
    sampler.take_device_events(&mut devices, &bindings, clashes, &actions, frame);
    sampler.take_source_changes(&mut sources, &bindings, &actions, &mut faults);

    // In a hit-stop presses wait in their buffers, since the world would not see them.
    if !ticks.is_hit_stopped() {
        frame.values.clear();
        for ((_, bound), buffer) in bindings.all().zip(sampler.buffers.values_mut()) {
            frame.values.push(buffer.advance(bound, &sampler.devices));
        }
    }
    // A tick sees one press or release, at the position where that happened.
    let click = sampler.clicks.pop_front();
    (frame.pointer, frame.pointer_held) = click.unwrap_or((sampler.pointer, sampler.pointer_held));
    sampler.pointer_held = frame.pointer_held;

    devices.typed.take_for_tick(&mut frame.typed);
    (frame.device, frame.pad_family) = (devices.last_used, devices.pad_family);
    frame.grid = devices.display_size;
    frame.key_repeat_delay = devices.key_repeat_delay;
}

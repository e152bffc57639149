//! Which controls are down right now.

use bevy::prelude::*;

use crate::{Control, DeviceEvent, Keystroke, PadSettings};

/// More keys than fingers means that releases are getting lost.
const MAX_KEYS_DOWN: usize = 32;

struct HeldPadControl {
    slot: u8,
    control: Control,
    strength: f32,
    /// Whether the control was held when input was cleared. It counts again only after a release.
    muted: bool,
}

#[derive(Default)]
pub(crate) struct HeldControls {
    keys: Vec<Keystroke>,
    /// Keys that were down when input was cleared.
    muted_keys: Vec<Keystroke>,
    mouse: Vec<MouseButton>,
    pads: Vec<HeldPadControl>,
}

impl HeldControls {
    /// Applies an event, and returns the control that the event newly pressed.
    pub(crate) fn apply(&mut self, event: &DeviceEvent, settings: PadSettings) -> Option<Control> {
        match *event {
            DeviceEvent::KeyDown(stroke) => return self.press_key(stroke),
            DeviceEvent::KeyUp(stroke) => {
                self.keys.retain(|held| !held.is_same_key(stroke));
                self.muted_keys.retain(|held| !held.is_same_key(stroke));
            }
            DeviceEvent::MouseDown(button) if !self.mouse.contains(&button) => {
                self.mouse.push(button);
                return Some(Control::Mouse(button));
            }
            DeviceEvent::MouseUp(button) => self.mouse.retain(|&held| held != button),
            DeviceEvent::PadButton(slot, button, value) => {
                let strength = f32::from(value >= settings.threshold);
                return self.set_pad_strength(slot, Control::Pad(button), strength, settings);
            }
            DeviceEvent::PadAxis(slot, axis, value) => {
                let [positive, negative] = [
                    (Control::PadPositive(axis), value),
                    (Control::PadNegative(axis), -value),
                ]
                .map(|(half, value)| {
                    self.set_pad_strength(slot, half, settings.strength(value), settings)
                });
                return positive.or(negative);
            }
            DeviceEvent::PadLost(slot) => self.pads.retain(|held| held.slot != slot),
            _ => {}
        }
        None
    }

    /// Ignores every control that is down until that control has been released.
    pub(crate) fn mute(&mut self) {
        self.muted_keys.append(&mut self.keys);
        self.mouse.clear();
        for held in &mut self.pads {
            held.muted = true;
        }
    }

    /// Like [`Self::mute`], for when the releases of the keys will never arrive.
    pub(crate) fn mute_and_forget_keys(&mut self) {
        self.mute();
        self.muted_keys.clear();
    }

    /// How far a control is pushed, from 0 to 1, on the pad in `slot` or on any.
    pub(crate) fn strength(&self, control: Control, slot: Option<u8>) -> f32 {
        match control {
            Control::Key(_) | Control::Char(_) => {
                let has_control = |held: &Keystroke| held.controls().contains(&Some(control));
                self.keys.iter().any(has_control).into()
            }
            Control::Mouse(button) => self.mouse.contains(&button).into(),
            Control::Pad(_) | Control::PadPositive(_) | Control::PadNegative(_) => self
                .pads
                .iter()
                .filter(|held| held.control == control && !held.muted)
                .filter(|held| slot.is_none_or(|slot| slot == held.slot))
                .fold(0.0, |strongest, held| held.strength.max(strongest)),
        }
    }

    fn press_key(&mut self, stroke: Keystroke) -> Option<Control> {
        if self
            .keys
            .iter()
            .chain(&self.muted_keys)
            .any(|held| held.is_same_key(stroke))
        {
            return None;
        }
        if self.keys.len() + self.muted_keys.len() == MAX_KEYS_DOWN {
            self.mute_and_forget_keys();
        }
        self.keys.push(stroke);
        stroke.controls().into_iter().flatten().next()
    }

    /// Sets the strength of a pad's control. Returns the control if this presses it.
    fn set_pad_strength(
        &mut self,
        slot: u8,
        control: Control,
        strength: f32,
        settings: PadSettings,
    ) -> Option<Control> {
        let before = self
            .pads
            .extract_if(.., |held| held.slot == slot && held.control == control)
            .next();
        let (old_strength, muted) = before.map_or((0.0, false), |held| (held.strength, held.muted));
        if strength > 0.0 {
            self.pads.push(HeldPadControl {
                slot,
                control,
                strength,
                muted,
            });
        }
        (!muted && old_strength < settings.threshold && strength >= settings.threshold)
            .then_some(control)
    }
}

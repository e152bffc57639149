//! Which controls are down right now.

use bevy::prelude::*;

use crate::{Control, DeviceEvent, Keystroke, PadSettings};

/// More keys than fingers means that releases are getting lost.
const MAX_KEYS_DOWN: usize = 32;

struct HeldPadControl {
    slot: u8,
    control: Control,
    strength: f32,
    muted: Mute,
}

/// What a control no longer works, until it has been released.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mute {
    Nothing,
    /// It was down when the actions were cleared, and works only the directions of play.
    Buttons,
    Everything,
}

#[derive(Default)]
pub(crate) struct HeldControls {
    keys: Vec<(Keystroke, Mute)>,
    mouse: Vec<MouseButton>,
    pads: Vec<HeldPadControl>,
}

impl HeldControls {
    /// Applies an event, and returns the control that the event newly pressed.
    pub(crate) fn apply(&mut self, event: &DeviceEvent, settings: PadSettings) -> Option<Control> {
        match *event {
            DeviceEvent::KeyDown(stroke) => return self.press_key(stroke),
            DeviceEvent::KeyHeld(stroke) => {
                if let (Some(_), Some((_, muted))) = (self.press_key(stroke), self.keys.last_mut())
                {
                    *muted = Mute::Buttons;
                }
            }
            DeviceEvent::KeyUp(stroke) => {
                self.keys.retain(|(held, _)| !held.is_same_key(stroke));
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

    /// Mutes every control that is down.
    pub(crate) fn mute(&mut self, mute: Mute) {
        self.mouse.clear();
        let keys = self.keys.iter_mut().map(|(_, muted)| muted);
        for muted in keys.chain(self.pads.iter_mut().map(|held| &mut held.muted)) {
            *muted = mute.max(*muted);
        }
    }

    /// Like [`Self::mute`], for when the releases of the keys will never arrive.
    pub(crate) fn mute_and_forget_keys(&mut self) {
        self.mute(Mute::Everything);
        self.keys.clear();
    }

    /// How far a control is pushed, from 0 to 1, on the pad in `slot` or on any. A control that is
    /// muted more than `heard` counts as released.
    pub(crate) fn strength(&self, control: Control, slot: Option<u8>, heard: Mute) -> f32 {
        match control {
            Control::Key(_) | Control::Char(_) => {
                let has_control = |(held, muted): &(Keystroke, Mute)| {
                    *muted <= heard && held.controls().contains(&Some(control))
                };
                self.keys.iter().any(has_control).into()
            }
            Control::Mouse(button) => self.mouse.contains(&button).into(),
            Control::Pad(_) | Control::PadPositive(_) | Control::PadNegative(_) => self
                .pads
                .iter()
                .filter(|held| held.control == control && held.muted <= heard)
                .filter(|held| slot.is_none_or(|slot| slot == held.slot))
                .fold(0.0, |strongest, held| held.strength.max(strongest)),
        }
    }

    fn press_key(&mut self, stroke: Keystroke) -> Option<Control> {
        if self.keys.iter().any(|(held, _)| held.is_same_key(stroke)) {
            return None;
        }
        if self.keys.len() == MAX_KEYS_DOWN {
            self.mute_and_forget_keys();
        }
        self.keys.push((stroke, Mute::Nothing));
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
        let (old_strength, muted) =
            before.map_or((0.0, Mute::Nothing), |held| (held.strength, held.muted));
        if strength > 0.0 {
            self.pads.push(HeldPadControl {
                slot,
                control,
                strength,
                muted,
            });
        }
        (muted == Mute::Nothing
            && old_strength < settings.threshold
            && strength >= settings.threshold)
            .then_some(control)
    }
}

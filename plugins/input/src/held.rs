//! Which controls are down right now.

use bevy::prelude::*;

use leafwing_input_manager::axislike::DualAxisDirection;

use crate::devices::quantized;
use crate::{Chord, Control, DeviceEvent, Keystroke, PadSettings, WHEEL_NOTCH};

/// More keys than fingers means that releases are getting lost.
const MAX_KEYS_DOWN: usize = 32;
/// The most notches of the wheel that one event counts as.
const MAX_NOTCHES: Vec2 = Vec2::splat(16.0);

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

/// Which of the held controls an action hears.
#[derive(Clone, Copy)]
pub(crate) struct Listener {
    /// The slot of its pad, or `None` for any.
    pub(crate) pad: Option<u8>,
    /// A control that is muted more than this counts as released.
    pub(crate) hears: Mute,
    pub(crate) can_clash: bool,
}

impl Listener {
    fn of_all(pad: Option<u8>) -> Self {
        Self {
            pad,
            hears: Mute::Everything,
            can_clash: false,
        }
    }

    fn hears_pad(self, slot: u8) -> bool {
        self.pad.is_none_or(|own| own == slot)
    }
}

#[derive(Default)]
pub(crate) struct HeldControls {
    keys: Vec<(Keystroke, Mute)>,
    mouse: Vec<MouseButton>,
    pads: Vec<HeldPadControl>,
    /// How far each half of a pad's axis is pushed, with no dead zone.
    axes: Vec<(u8, Control, f32)>,
    /// The notches to the right and up that have not been tapped yet.
    notches: Vec2,
    wheel: Option<DualAxisDirection>,
    /// The chords that have been held, and whose last control still is, with their actions' pads.
    claims: Vec<(Chord, Option<u8>)>,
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
                    self.axes
                        .retain(|&(other, control, _)| (other, control) != (slot, half));
                    self.axes.push((slot, half, quantized(value)));
                    self.set_pad_strength(slot, half, settings.strength(value), settings)
                });
                return positive.or(negative);
            }
            DeviceEvent::PadLost(slot) => {
                self.pads.retain(|held| held.slot != slot);
                self.axes.retain(|&(other, ..)| other != slot);
            }
            DeviceEvent::Wheel(cells) if cells.is_finite() => {
                self.notches = (self.notches + cells * vec2(1.0, -1.0) / WHEEL_NOTCH)
                    .clamp(-MAX_NOTCHES, MAX_NOTCHES);
            }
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

    /// Presses or releases the wheel's control for the next notch. Returns whether it is now held.
    pub(crate) fn turn_wheel(&mut self) -> bool {
        use DualAxisDirection::{Down, Left, Right, Up};
        let steps = [
            (Up, Vec2::Y),
            (Down, Vec2::NEG_Y),
            (Left, Vec2::NEG_X),
            (Right, Vec2::X),
        ];
        let next = steps
            .into_iter()
            .find(|(_, step)| self.notches.dot(*step) >= 1.0);
        let was_held = self.wheel.take().is_some();
        if let Some((direction, step)) = next.filter(|_| !was_held) {
            self.wheel = Some(direction);
            self.notches -= step;
        }
        next.is_some()
    }

    /// Lets those of the bound chords that are held hide their parts.
    pub(crate) fn claim(&mut self, chords: impl Iterator<Item = (Chord, Option<u8>)>) {
        let mut claims = std::mem::take(&mut self.claims);
        claims.retain(|&(chord, pad)| self.is_down(chord.last(), pad));
        for (chord, pad) in chords {
            if self.is_down(Control::Chord(chord), pad) && !claims.contains(&(chord, pad)) {
                claims.push((chord, pad));
            }
        }
        self.claims = claims;
    }

    /// The modifier key that an event releases, if it has been pressed since the last muting.
    pub(crate) fn lone_modifier_released_by(&self, event: &DeviceEvent) -> Option<Control> {
        let DeviceEvent::KeyUp(stroke) = *event else {
            return None;
        };
        let is_fresh = self
            .keys
            .iter()
            .any(|&(held, muted)| held.is_same_key(stroke) && muted == Mute::Nothing);
        (stroke.key.map(Control::Key)).filter(|key| is_fresh && key.modifier().is_some())
    }

    /// The chord of a control with the modifier keys that are down, or else the control.
    pub(crate) fn with_modifiers(&self, control: Control) -> Control {
        let keys = self
            .keys
            .iter()
            .filter(|(_, muted)| *muted == Mute::Nothing);
        let modifiers = keys.filter_map(|(held, _)| Control::Key(held.key?).modifier());
        Control::chord(modifiers.map(Control::Modifier).chain([control])).unwrap_or(control)
    }

    /// How far a control is pushed, from 0 to 1.
    pub(crate) fn strength(&self, control: Control, listener: Listener) -> f32 {
        if self.is_claimed(control, listener) {
            0.0
        } else {
            self.pushed(control, listener)
        }
    }

    /// Like [`Self::strength`] for half an axis, with no dead zone.
    pub(crate) fn raw_strength(&self, control: Control, listener: Listener) -> f32 {
        let Some((&half, others)) = control.parts().split_last() else {
            return 0.0;
        };
        let is_muted =
            self.pushed(half, listener) < self.pushed(half, Listener::of_all(listener.pad));
        if is_muted
            || !others
                .iter()
                .all(|&other| self.is_down(other, listener.pad))
        {
            return 0.0;
        }
        (self.axes.iter())
            .filter(|&&(slot, other, _)| other == half && listener.hears_pad(slot))
            .fold(0.0, |strongest, &(.., value)| value.max(strongest))
    }

    fn is_down(&self, control: Control, pad: Option<u8>) -> bool {
        self.pushed(control, Listener::of_all(pad)) > 0.0
    }

    fn is_claimed(&self, control: Control, listener: Listener) -> bool {
        let hides = |&(chord, pad): &(Chord, Option<u8>)| {
            let is_other_pad = control.device() == crate::DeviceKind::Gamepad
                && pad.is_some_and(|slot| !listener.hears_pad(slot));
            chord.extends(control) && !is_other_pad
        };
        listener.can_clash && self.claims.iter().any(hides)
    }

    fn pushed(&self, control: Control, listener: Listener) -> f32 {
        let has_key = |wanted: Control| {
            (self.keys.iter()).any(|(held, muted)| {
                *muted <= listener.hears && held.controls().contains(&Some(wanted))
            })
        };
        match control {
            Control::Key(_) | Control::Char(_) => has_key(control).into(),
            Control::Modifier(pair) => {
                (has_key(Control::Key(pair.left())) || has_key(Control::Key(pair.right()))).into()
            }
            Control::Mouse(button) => self.mouse.contains(&button).into(),
            Control::Wheel(direction) => (self.wheel == Some(direction)).into(),
            Control::Pad(_) | Control::PadPositive(_) | Control::PadNegative(_) => {
                (self.pads.iter())
                    .filter(|held| {
                        held.control == control
                            && held.muted <= listener.hears
                            && listener.hears_pad(held.slot)
                    })
                    .fold(0.0, |strongest, held| held.strength.max(strongest))
            }
            // Only the last part must be pressed afresh, so that Ctrl can stay down from one shortcut to the next.
            Control::Chord(chord)
                if chord
                    .parts()
                    .iter()
                    .all(|&part| self.is_down(part, listener.pad)) =>
            {
                self.pushed(chord.last(), listener)
            }
            Control::Chord(_) => 0.0,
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

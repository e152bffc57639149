//! Turns key reports into presses and releases, guessing the releases where it must.

use std::time::{Duration, Instant};

use glyphstage_input::{DeviceEvent, EditKey, Keystroke};

use crate::keys::{KeyPhase, KeyReport};

const fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// How long a key counts as held after it was last heard.
const HOLD: Duration = millis(110);
/// Keys closer together than this were bunched up on the way, since nothing repeats so fast.
const BUNCHED: Duration = millis(10);
/// No finger taps faster than this.
const SURELY_REPEAT: Duration = millis(55);
/// A gap this short is a repeat if it follows the pause that keyboards make before repeating.
const SLOW_REPEAT: Duration = millis(95);
const INITIAL_DELAY: std::ops::Range<Duration> = millis(200)..millis(800);

struct Heard {
    stroke: Keystroke,
    at: Instant,
    is_down: bool,
    follows_delay: bool,
    is_repeating: bool,
}

#[derive(Default)]
pub(crate) struct Keyboard {
    has_releases: bool,
    /// The keys heard lately, in a terminal with no releases.
    recent: Vec<Heard>,
}

impl Keyboard {
    pub(crate) fn trust_releases(&mut self) {
        self.has_releases = true;
    }

    pub(crate) fn handle(
        &mut self,
        key: KeyReport,
        at: Instant,
        send: &mut impl FnMut(DeviceEvent),
    ) {
        match key.phase {
            KeyPhase::Release => return send(DeviceEvent::KeyUp(key.stroke)),
            KeyPhase::Repeat => self
                .recent
                .retain(|heard| !heard.stroke.is_same_key(key.stroke)),
            KeyPhase::Press if self.has_releases => send(DeviceEvent::KeyDown(key.stroke)),
            KeyPhase::Press => self.guess(key.stroke, at, send),
        }
        let edit = key.stroke.key.map(EditKey::new);
        if let Some(edit) = edit.filter(|edit| EditKey::KEYS.contains(&edit.key)) {
            send(DeviceEvent::Edit(
                edit.with_modifiers(key.shift_held, key.control_held),
            ));
        }
        if let Some(character) = key.stroke.character.filter(|_| !key.control_held) {
            send(DeviceEvent::Text(character.into()));
        }
    }

    pub(crate) fn release_silent_keys(&mut self, now: Instant, send: &mut impl FnMut(DeviceEvent)) {
        self.recent.retain_mut(|heard| {
            let silence = now.saturating_duration_since(heard.at);
            if silence >= HOLD && std::mem::take(&mut heard.is_down) {
                send(DeviceEvent::KeyUp(heard.stroke));
            }
            silence < INITIAL_DELAY.end
        });
    }

    /// Decides whether a key that has been heard again is a new tap or a repeat.
    fn guess(&mut self, stroke: Keystroke, at: Instant, send: &mut impl FnMut(DeviceEvent)) {
        self.release_silent_keys(at, send);
        let last = self
            .recent
            .extract_if(.., |heard| heard.stroke.is_same_key(stroke))
            .next();
        let gap = last
            .as_ref()
            .map_or(Duration::MAX, |last| at.saturating_duration_since(last.at));
        let held = last.filter(|last| last.is_down);
        let is_repeating = held.as_ref().is_some_and(|last| {
            let longest = if last.follows_delay {
                SLOW_REPEAT
            } else {
                SURELY_REPEAT
            };
            last.is_repeating || (last.stroke == stroke && (BUNCHED..=longest).contains(&gap))
        });
        if !is_repeating {
            if let Some(last) = held {
                send(DeviceEvent::KeyUp(last.stroke));
            }
            send(DeviceEvent::KeyDown(stroke));
        }
        self.recent.push(Heard {
            stroke,
            at,
            is_down: true,
            follows_delay: INITIAL_DELAY.contains(&gap),
            is_repeating,
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// When the key goes down and up, in milliseconds, if it is heard at `times`.
    fn edges(times: impl IntoIterator<Item = u64>) -> Vec<u64> {
        let times: Vec<_> = times.into_iter().collect();
        let (mut keyboard, start, mut edges) = (Keyboard::default(), Instant::now(), Vec::new());
        for now in 0..times[times.len() - 1] + 500 {
            let mut note =
                |event| edges.extend((!matches!(event, DeviceEvent::Text(_))).then_some(now));
            for _ in times.iter().filter(|&&time| time == now) {
                keyboard.handle(KeyReport::from_char('d'), start + millis(now), &mut note);
            }
            keyboard.release_silent_keys(start + millis(now), &mut note);
        }
        edges
    }

    #[test]
    fn each_tap_is_one_press_at_any_human_speed_or_in_a_bunch() {
        for gap in [0, 70, 100, 150, 400] {
            assert_eq!(
                edges((0..10).map(|tap| tap * gap)).len(),
                20,
                "{gap} ms apart"
            );
        }
    }

    #[test]
    fn a_held_key_pauses_once_and_stops_soon_after_its_last_repeat() {
        for interval in [25, 33, 40, 84] {
            let repeats = (0..20).map(|repeat| 500 + repeat * interval);
            let last = 500 + 19 * interval;
            assert_eq!(
                edges([0].into_iter().chain(repeats)),
                [0, 110, 500, last + 110]
            );
        }
    }
}

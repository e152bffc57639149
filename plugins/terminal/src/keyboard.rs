//! Turns key reports into presses and releases, guessing the releases where it must.

use std::time::{Duration, Instant};

use bevy::prelude::KeyCode;
use glyphstage_input::{DeviceEvent, EditKey, Keystroke};

use crate::keys::{KeyPhase, KeyReport};

const fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// How long a key counts as held after it was last reported.
const HOLD_TIME: Duration = millis(110);
/// Reports closer together than this were batched in transit, since no keyboard repeats so fast.
const MIN_REPEAT_GAP: Duration = millis(10);
/// A gap this short is a repeat, since no finger taps so fast.
const FAST_REPEAT_GAP: Duration = millis(55);
/// A gap this short is a repeat if it follows the pause that keyboards make before repeating.
const SLOW_REPEAT_GAP: Duration = millis(95);
/// The range of the pause that keyboards make before they start to repeat.
const INITIAL_DELAY: std::ops::Range<Duration> = millis(200)..millis(800);

struct RecentKey {
    stroke: Keystroke,
    at: Instant,
    is_down: bool,
    /// The pause before this report, if it may have been the one before the first repeat.
    delay: Option<Duration>,
    is_repeating: bool,
    /// Whether the game has cleared its actions since, as it does when a dialogue closes.
    is_stale: bool,
}

#[derive(Default)]
pub(crate) struct Keyboard {
    has_releases: bool,
    /// The keys that were reported lately, in a terminal that reports no releases.
    recent: Vec<RecentKey>,
    /// The pause that this keyboard was last seen to make before it repeated a key.
    seen_delay: Option<Duration>,
    /// A report that is a new tap, or else the first repeat of a stale key. It waits to see which.
    doubtful: Option<(KeyReport, Instant)>,
    times_cleared: u64,
    /// Whether Shift and Control count as down, where they are reported only with other keys.
    modifiers: [bool; 2],
}

impl Keyboard {
    pub(crate) fn trust_releases(&mut self) {
        self.has_releases = true;
    }

    /// How long after its first report a held key is sure to be heard again, unless releases are real.
    pub(crate) fn repeat_delay(&self) -> Option<Duration> {
        /// The slowest of the usual defaults, which is X11's.
        const ASSUMED: Duration = millis(660);
        const JITTER: Duration = millis(60);
        (!self.has_releases).then(|| self.seen_delay.unwrap_or(ASSUMED) + JITTER)
    }

    /// Takes note of [`Actions::times_cleared`](glyphstage_input::Actions::times_cleared).
    pub(crate) fn follow_clearing(&mut self, times_cleared: u64) {
        if std::mem::replace(&mut self.times_cleared, times_cleared) != times_cleared {
            self.recent
                .iter_mut()
                .for_each(|recent| recent.is_stale = true);
        }
    }

    pub(crate) fn handle(
        &mut self,
        key: KeyReport,
        at: Instant,
        send: &mut impl FnMut(DeviceEvent),
    ) {
        if let Some((first, since)) = self.doubtful.take() {
            let is_held = first == key && at.saturating_duration_since(since) <= SLOW_REPEAT_GAP;
            if is_held {
                self.recent
                    .retain(|recent| !recent.stroke.is_same_key(key.stroke));
                self.recent.push(RecentKey {
                    stroke: key.stroke,
                    at,
                    is_down: true,
                    delay: None,
                    is_repeating: true,
                    is_stale: false,
                });
                return send(DeviceEvent::KeyHeld(key.stroke));
            }
            self.report(first, since, send);
        }
        let may_be_held = |recent: &RecentKey| {
            recent.is_stale
                && recent.stroke == key.stroke
                && INITIAL_DELAY.contains(&at.saturating_duration_since(recent.at))
        };
        if !self.has_releases
            && key.phase == KeyPhase::Press
            && self.recent.last().is_some_and(may_be_held)
        {
            self.doubtful = Some((key, at));
        } else {
            self.report(key, at, send);
        }
    }

    fn report(&mut self, key: KeyReport, at: Instant, send: &mut impl FnMut(DeviceEvent)) {
        match key.phase {
            KeyPhase::Release => return send(DeviceEvent::KeyUp(key.stroke)),
            KeyPhase::Repeat => self
                .recent
                .retain(|recent| !recent.stroke.is_same_key(key.stroke)),
            KeyPhase::Press if self.has_releases => send(DeviceEvent::KeyDown(key.stroke)),
            KeyPhase::Press => {
                self.release_silent_keys(at, send);
                let is_capital = key.stroke.character.is_some_and(char::is_uppercase);
                self.set_modifiers([key.shift_held || is_capital, key.control_held], send);
                self.infer_press(key.stroke, at, send);
            }
        }
        let edit = key.stroke.key.map(EditKey::new);
        if let Some(edit) = edit.filter(|edit| EditKey::KEYS.contains(&edit.key)) {
            send(DeviceEvent::Edit(
                edit.with_modifiers(key.shift_held, key.control_held),
            ));
        }
        if let Some(character) = key.stroke.character
            && key.types
            && !key.control_held
        {
            send(DeviceEvent::Text(character.into()));
        }
    }

    pub(crate) fn release_silent_keys(&mut self, now: Instant, send: &mut impl FnMut(DeviceEvent)) {
        if let Some((key, _)) = self
            .doubtful
            .take_if(|(_, at)| now.saturating_duration_since(*at) > SLOW_REPEAT_GAP)
        {
            self.report(key, now, send);
        }
        self.recent.retain_mut(|recent| {
            let silence = now.saturating_duration_since(recent.at);
            if silence >= HOLD_TIME && std::mem::take(&mut recent.is_down) {
                send(DeviceEvent::KeyUp(recent.stroke));
            }
            silence < INITIAL_DELAY.end
        });
        if !self.recent.iter().any(|recent| recent.is_down) {
            self.set_modifiers([false; 2], send);
        }
    }

    fn set_modifiers(&mut self, now: [bool; 2], send: &mut impl FnMut(DeviceEvent)) {
        let keys = [KeyCode::ShiftLeft, KeyCode::ControlLeft].map(Keystroke::key);
        let before = std::mem::replace(&mut self.modifiers, now);
        for ((key, was_down), is_down) in keys.into_iter().zip(before).zip(now) {
            match (was_down, is_down) {
                (false, true) => send(DeviceEvent::KeyDown(key)),
                (true, false) => send(DeviceEvent::KeyUp(key)),
                _ => {}
            }
        }
    }

    /// Decides whether a key that is reported again is a new tap or a repeat.
    fn infer_press(&mut self, stroke: Keystroke, at: Instant, send: &mut impl FnMut(DeviceEvent)) {
        let last = self
            .recent
            .extract_if(.., |recent| recent.stroke.is_same_key(stroke))
            .next();
        let gap = last
            .as_ref()
            .map_or(Duration::MAX, |last| at.saturating_duration_since(last.at));
        let held = last.filter(|last| last.is_down);
        let is_repeating = held.as_ref().is_some_and(|last| {
            let longest = if last.delay.is_some() {
                SLOW_REPEAT_GAP
            } else {
                FAST_REPEAT_GAP
            };
            last.is_repeating
                || (last.stroke == stroke && (MIN_REPEAT_GAP..=longest).contains(&gap))
        });
        if is_repeating {
            // Rounding keeps the jitter of each hold out of recordings.
            let delay = held.and_then(|last| last.delay);
            let delay = delay.map(|delay| millis((delay.as_millis() as u64).next_multiple_of(20)));
            self.seen_delay = delay.or(self.seen_delay);
        } else {
            // A keyboard stops repeating one key when another is pressed.
            for other in self.recent.iter_mut().filter(|other| other.is_repeating) {
                if std::mem::take(&mut other.is_down) {
                    send(DeviceEvent::KeyUp(other.stroke));
                }
            }
            if let Some(last) = held {
                send(DeviceEvent::KeyUp(last.stroke));
            }
            send(DeviceEvent::KeyDown(stroke));
        }
        self.recent.push(RecentKey {
            stroke,
            at,
            is_down: true,
            delay: Some(gap).filter(|gap| INITIAL_DELAY.contains(gap)),
            is_repeating,
            is_stale: false,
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
            let mut note = |event| {
                if !matches!(event, DeviceEvent::Text(_)) {
                    edges.push(now);
                }
            };
            for _ in times.iter().filter(|&&time| time == now) {
                keyboard.handle(KeyReport::from_char('d'), start + millis(now), &mut note);
            }
            keyboard.release_silent_keys(start + millis(now), &mut note);
        }
        edges
    }

    #[test]
    fn after_a_clearing_a_second_tap_is_a_press_and_a_hold_is_not() {
        for (times, expected) in [(&[0, 330][..], 2), (&[0, 330, 363, 396], 1)] {
            let (mut keyboard, start, mut presses) = (Keyboard::default(), Instant::now(), 0);
            for now in 0..1000 {
                let mut count =
                    |event| presses += i32::from(matches!(event, DeviceEvent::KeyDown(_)));
                if times.contains(&now) {
                    keyboard.handle(KeyReport::from_char(' '), start + millis(now), &mut count);
                }
                keyboard.follow_clearing((now > 20).into());
                keyboard.release_silent_keys(start + millis(now), &mut count);
            }
            assert_eq!(presses, expected, "{times:?}");
        }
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

//! The numbers that a slider or a number input can hold.

use bevy::prelude::*;

use crate::widget::Input;

#[derive(Clone, Copy)]
pub(super) struct Range {
    min: f64,
    max: f64,
    step: f64,
}

impl Range {
    /// Makes the best of limits that make no sense.
    pub(super) fn new(min: f64, max: f64, step: f64) -> Self {
        let finite = |number: f64, otherwise| {
            if number.is_finite() {
                number
            } else {
                otherwise
            }
        };
        let min = finite(min, 0.0);
        Self {
            min,
            max: finite(max, min).max(min),
            step: if step > 0.0 { finite(step, 1.0) } else { 1.0 },
        }
    }

    /// The nearest that is a whole number of steps from the least, or is the greatest.
    pub(super) fn snap(self, value: f64) -> f64 {
        let value = value.max(self.min).min(self.max);
        let stepped = self.min + ((value - self.min) / self.step).round() * self.step;
        if !(stepped <= self.max && (stepped - value).abs() < self.max - value) {
            return self.max;
        }
        // Three steps of 0.1 must be 0.3.
        self.text(stepped).parse().unwrap_or(stepped) + 0.0
    }

    pub(super) fn text(self, value: f64) -> String {
        let decimals = |number: f64| {
            number
                .to_string()
                .split_once('.')
                .map_or(0, |it| it.1.len())
        };
        let decimals = [self.min, self.max, self.step]
            .map(decimals)
            .into_iter()
            .max();
        format!("{value:.*}", decimals.unwrap_or(0).min(12))
    }

    /// The columns that any of its numbers fits in.
    pub(super) fn digits(self) -> i32 {
        self.text(self.min)
            .len()
            .max(self.text(self.max).len())
            .min(24) as i32
    }

    pub(super) fn share_of(self, value: f64) -> f64 {
        ((value - self.min) / (self.max - self.min)).max(0.0)
    }

    pub(super) fn at_share(self, share: f64) -> f64 {
        self.snap(self.min.lerp(self.max, share.clamp(0.0, 1.0)))
    }

    /// Where an arrow, a page key, Home or End takes a value.
    pub(super) fn moved(self, value: f64, input: Input) -> Option<f64> {
        let steps = match input {
            Input::Arrow(IVec2 { x, y: 0 }) => f64::from(x),
            Input::Key(key) => match key.key {
                KeyCode::ArrowLeft => -1.0,
                KeyCode::ArrowRight => 1.0,
                KeyCode::PageDown => -10.0,
                KeyCode::PageUp => 10.0,
                KeyCode::Home => return Some(self.min),
                KeyCode::End => return Some(self.max),
                _ => return None,
            },
            _ => return None,
        };
        // From a greatest that lies between steps, the first step down is to the one below it.
        let taken = ((value - self.min) / self.step - 1e-6).ceil();
        Some(self.snap(self.min + (taken + steps) * self.step))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_snap_from_the_least_and_the_greatest_stays_in_reach() {
        let range = Range::new(1.0, 10.0, 4.0);
        let snapped = [-5.0, 2.9, 3.1, 9.4, 9.6, 99.0, f64::NAN].map(|it| range.snap(it));
        assert_eq!(snapped, [1.0, 1.0, 5.0, 9.0, 10.0, 10.0, 1.0]);
        let arrow = |value, x| range.moved(value, Input::Arrow(ivec2(x, 0))).unwrap();
        assert_eq!(
            [arrow(9.0, 1), arrow(10.0, -1), arrow(10.0, 1)],
            [10.0, 9.0, 10.0]
        );
        assert_eq!(Range::new(0.0, 1.0, 0.1).snap(0.29), 0.3);
        assert_eq!(Range::new(5.0, f64::NAN, -1.0).snap(7.0), 5.0);
    }
}

//! The numbers that a slider or a number input can hold.

use bevy::prelude::*;

use crate::widget::WidgetInput;

#[derive(Clone, Copy)]
pub(super) struct NumberRange {
    min: f64,
    max: f64,
    step: f64,
}

impl NumberRange {
    /// Replaces limits that are not finite or out of order, and a step that is not positive.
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

    /// The nearest value that is a whole number of steps from `min`, or is `max`.
    pub(super) fn snap(self, value: f64) -> f64 {
        let value = value.max(self.min).min(self.max);
        let stepped = self.min + ((value - self.min) / self.step).round() * self.step;
        if !(stepped <= self.max && (stepped - value).abs() < self.max - value) {
            return self.max;
        }
        // Rounding through text makes three steps of 0.1 exactly 0.3. Adding 0 turns -0 into 0.
        self.text(stepped).parse().unwrap_or(stepped) + 0.0
    }

    pub(super) fn text(self, value: f64) -> String {
        let decimals = |number: f64| {
            number
                .to_string()
                .split_once('.')
                .map_or(0, |(_, digits)| digits.len())
        };
        let decimals = [self.min, self.max, self.step]
            .map(decimals)
            .into_iter()
            .max();
        format!("{value:.*}", decimals.unwrap_or(0).min(12))
    }

    /// How many columns the widest number in the range takes.
    pub(super) fn max_width(self) -> i32 {
        self.text(self.min)
            .len()
            .max(self.text(self.max).len())
            .min(24) as i32
    }

    pub(super) fn fraction_of(self, value: f64) -> f64 {
        ((value - self.min) / (self.max - self.min)).max(0.0)
    }

    pub(super) fn at_fraction(self, fraction: f64) -> f64 {
        self.snap(self.min.lerp(self.max, fraction.clamp(0.0, 1.0)))
    }

    /// Where an arrow, a page key, Home or End takes a value.
    pub(super) fn moved(self, value: f64, input: WidgetInput) -> Option<f64> {
        let steps = match input {
            WidgetInput::Arrow(IVec2 { x, y: 0 }) => f64::from(x),
            WidgetInput::Key(key) => match key.key {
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
        // `max` may lie between two steps. The first step down from it goes to the lower of them.
        let taken = ((value - self.min) / self.step - 1e-6).ceil();
        Some(self.snap(self.min + (taken + steps) * self.step))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_snap_from_the_least_and_the_greatest_stays_in_reach() {
        let range = NumberRange::new(1.0, 10.0, 4.0);
        let snapped = [-5.0, 2.9, 3.1, 9.4, 9.6, 99.0, f64::NAN].map(|value| range.snap(value));
        assert_eq!(snapped, [1.0, 1.0, 5.0, 9.0, 10.0, 10.0, 1.0]);
        let arrow = |value, x| range.moved(value, WidgetInput::Arrow(ivec2(x, 0))).unwrap();
        assert_eq!(
            [arrow(9.0, 1), arrow(10.0, -1), arrow(10.0, 1)],
            [10.0, 9.0, 10.0]
        );
        assert_eq!(NumberRange::new(0.0, 1.0, 0.1).snap(0.29), 0.3);
        assert_eq!(NumberRange::new(5.0, f64::NAN, -1.0).snap(7.0), 5.0);
    }
}

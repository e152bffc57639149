//! Takes a tween from one time to another, through every part that lies between.

use bevy::prelude::*;

use crate::Tween;

/// Times closer than this are the same, so that rounding never leaves a part short of its end.
pub(crate) const TIME_EPSILON: f64 = 1e-6;

/// An interval of a tween's own time.
#[derive(Clone, Copy)]
pub(crate) struct Interval {
    pub(crate) early: f64,
    pub(crate) late: f64,
    /// Whether the interval is crossed from `late` to `early`.
    pub(crate) is_backwards: bool,
}

impl Interval {
    /// The time at which the crossing ends.
    fn destination(self) -> f64 {
        if self.is_backwards {
            self.early
        } else {
            self.late
        }
    }

    fn map(self, convert: impl Fn(f64) -> f64) -> Self {
        Self {
            early: convert(self.early),
            late: convert(self.late),
            ..self
        }
    }
}

impl Tween {
    /// Plays the tween over an interval. Every part in the interval is applied in order, so that a
    /// long tick skips no part's final value.
    pub(crate) fn play_interval(
        &mut self,
        time: Interval,
        target: &mut EntityWorldMut,
    ) -> Result<(), String> {
        let delay = f64::from(self.delay);
        if time.late + TIME_EPSILON < delay || time.early > self.total_seconds() + TIME_EPSILON {
            return Ok(());
        }
        let length = self.run_time();
        let runs = self.runs();
        let speed = f64::from(self.speed);
        let time = time.map(|time| (time - delay).max(0.0) * speed);
        let run_at = |time: f64| match length {
            0.0 => runs - 1.0,
            _ => ((time + TIME_EPSILON) / length).floor().min(runs - 1.0),
        };
        // Whole runs between the first and the last would leave no trace.
        let mut crossed = vec![run_at(time.early), run_at(time.late)];
        crossed.dedup();
        if time.is_backwards {
            crossed.reverse();
        }
        for run in crossed {
            // An endless first run would otherwise give 0 × ∞, which is NaN.
            let start = if run == 0.0 { 0.0 } else { run * length };
            let mut within = time.map(|time| (time - start).clamp(0.0, length));
            if self.yoyo && run % 2.0 == 1.0 {
                within = Interval {
                    early: length - within.late,
                    late: length - within.early,
                    is_backwards: !within.is_backwards,
                };
            }
            self.play_within_run(within, target)?;
        }
        Ok(())
    }

    /// Plays an interval that lies within one run: first the parts, then the tween's own property.
    fn play_within_run(
        &mut self,
        time: Interval,
        target: &mut EntityWorldMut,
    ) -> Result<(), String> {
        let mut start = 0.0;
        let sequential = self.sequence.iter_mut().map(|part| {
            let own = start;
            start += part.total_seconds();
            (part, own)
        });
        let parallel = self.parallel.iter_mut().map(|part| (part, 0.0));
        let mut parts: Vec<_> = sequential.chain(parallel).collect();
        if time.is_backwards {
            parts.reverse();
        }
        for (part, start) in parts {
            part.play_interval(time.map(|time| time - start), target)?;
        }

        let Some((property, to)) = self.of.as_ref().zip(self.to) else {
            return Ok(());
        };
        let now = time.destination();
        let seconds = f64::from(self.seconds);
        property.update(target, |present| {
            let from = *self.from.get_or_insert(present);
            let (is_at_start, is_at_end) = (now <= TIME_EPSILON, now + TIME_EPSILON >= seconds);
            present.is_like(to).then(|| match (is_at_start, is_at_end) {
                (true, true) if time.is_backwards => from,
                (_, true) => to,
                (true, false) => from,
                _ => from.blend(to, self.ease.sample_clamped((now / seconds) as f32)),
            })
        })
    }
}

//! Takes a tween from one time to another, through every part that lies between.

use bevy::prelude::*;

use crate::Tween;

/// Times closer than this are the same, so that rounding never leaves a part short of its end.
pub(crate) const SLACK: f64 = 1e-6;

/// A stretch of a tween's own time.
#[derive(Clone, Copy)]
pub(crate) struct Stretch {
    pub(crate) early: f64,
    pub(crate) late: f64,
    /// Whether it is crossed from `late` to `early`.
    pub(crate) is_backwards: bool,
}

impl Stretch {
    fn end(self) -> f64 {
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
    pub(crate) fn sweep(
        &mut self,
        time: Stretch,
        target: &mut EntityWorldMut,
    ) -> Result<(), String> {
        let delay = f64::from(self.delay);
        if time.late + SLACK < delay || time.early > self.total_seconds() + SLACK {
            return Ok(());
        }
        let (length, runs, speed) = (self.run_time(), self.runs(), f64::from(self.speed));
        let time = time.map(|time| (time - delay).max(0.0) * speed);
        let run_at = |time: f64| match length {
            0.0 => runs - 1.0,
            _ => ((time + SLACK) / length).floor().min(runs - 1.0),
        };
        // Whole runs between the first and the last would leave no trace.
        let mut crossed = vec![run_at(time.early), run_at(time.late)];
        crossed.dedup();
        if time.is_backwards {
            crossed.reverse();
        }
        for run in crossed {
            let start = if run == 0.0 { 0.0 } else { run * length };
            let mut within = time.map(|time| (time - start).clamp(0.0, length));
            if self.yoyo && run % 2.0 == 1.0 {
                within = Stretch {
                    early: length - within.late,
                    late: length - within.early,
                    is_backwards: !within.is_backwards,
                };
            }
            self.sweep_run(within, target)?;
        }
        Ok(())
    }

    fn sweep_run(&mut self, time: Stretch, target: &mut EntityWorldMut) -> Result<(), String> {
        let mut start = 0.0;
        let in_turn = self.sequence.iter_mut().map(|part| {
            let own = start;
            start += part.total_seconds();
            (part, own)
        });
        let together = self.parallel.iter_mut().map(|part| (part, 0.0));
        let mut parts: Vec<_> = in_turn.chain(together).collect();
        if time.is_backwards {
            parts.reverse();
        }
        for (part, start) in parts {
            part.sweep(time.map(|time| time - start), target)?;
        }

        let Some((property, to)) = self.of.as_ref().zip(self.to) else {
            return Ok(());
        };
        let (now, seconds) = (time.end(), f64::from(self.seconds));
        property.update(target, |present| {
            let from = *self.from.get_or_insert(present);
            let (is_at_start, is_at_end) = (now <= SLACK, now + SLACK >= seconds);
            present.is_like(to).then(|| match (is_at_start, is_at_end) {
                (true, true) if time.is_backwards => from,
                (_, true) => to,
                (true, false) => from,
                _ => from.blend(to, self.ease.sample_clamped((now / seconds) as f32)),
            })
        })
    }
}

//! Draws less often while nothing happens, since composing a picture costs more than a tick.

/// How many frames must pass with no input and no change before any are skipped.
const FRAMES_UNTIL_IDLE: u32 = 60;
/// After that, one frame in this many is drawn.
const IDLE_INTERVAL: u32 = 3;

#[derive(Default)]
pub(crate) struct Pacing {
    idle_frames: u32,
}

impl Pacing {
    /// Returns whether this frame is to be drawn.
    pub(crate) fn begin_frame(&mut self) -> bool {
        self.idle_frames += 1;
        if self.idle_frames == FRAMES_UNTIL_IDLE + IDLE_INTERVAL {
            self.idle_frames = FRAMES_UNTIL_IDLE;
        }
        self.idle_frames <= FRAMES_UNTIL_IDLE
    }

    /// Notes input, or a change in the picture.
    pub(crate) fn wake(&mut self) {
        self.idle_frames = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(pacing: &mut Pacing, frames: usize) -> Vec<bool> {
        (0..frames).map(|_| pacing.begin_frame()).collect()
    }

    #[test]
    fn a_still_picture_is_drawn_every_third_frame_until_something_happens() {
        let mut pacing = Pacing::default();
        for _ in 0..2 {
            assert_eq!(drawn(&mut pacing, 60), [true; 60]);
            assert_eq!(drawn(&mut pacing, 300), [false, false, true].repeat(100));
            pacing.wake();
        }
    }
}

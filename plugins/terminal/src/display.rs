//! Writes frames on a thread of its own, so that a slow terminal drops frames and never ticks.

use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use bevy::prelude::*;
use glyphstage_cells::Screen;
use glyphstage_core::TracedFrame;

use crate::{FrameEncoder, Palette, session};

#[derive(PartialEq, Eq)]
pub(crate) struct Frame {
    pub(crate) screen: Screen,
    pub(crate) terminal: UVec2,
}

/// The work that waits for the writer thread. A newer frame replaces an older one.
#[derive(Default)]
struct Outbox {
    frame: Option<Arc<Frame>>,
    needs_full_redraw: bool,
    traced: Vec<TracedFrame>,
}

pub(crate) struct Display {
    outbox: Arc<Mutex<Outbox>>,
    wake_writer: SyncSender<()>,
    last_sent: Option<Arc<Frame>>,
}

impl Display {
    pub(crate) fn spawn() -> Self {
        let (wake_writer, wakeups) = mpsc::sync_channel(1);
        let outbox = Arc::<Mutex<Outbox>>::default();
        let inbox = outbox.clone();
        thread::spawn(move || {
            let mut encoder = FrameEncoder::new(Palette::detect());
            for () in wakeups {
                let work =
                    std::mem::take(&mut *inbox.lock().unwrap_or_else(PoisonError::into_inner));
                write(&mut encoder, work);
            }
        });
        Self {
            outbox,
            wake_writer,
            last_sent: None,
        }
    }

    /// Passes a frame to the writer, unless it equals the last and is not traced. Returns whether
    /// the frame was passed on.
    pub(crate) fn show(&mut self, frame: Frame, traced: Option<TracedFrame>) -> bool {
        if self.last_sent.as_deref() == Some(&frame) && traced.is_none() {
            return false;
        }
        let frame = Arc::new(frame);
        let mut outbox = self.outbox.lock().unwrap_or_else(PoisonError::into_inner);
        outbox.needs_full_redraw |= self.last_sent.replace(frame.clone()).is_none();
        outbox.frame = Some(frame);
        outbox.traced.extend(traced);
        drop(outbox);
        // If the channel is full, the writer is due to wake already, and will find this frame.
        let _ = self.wake_writer.try_send(());
        true
    }

    /// Makes the next frame a full redraw, for when something else has drawn on the screen.
    pub(crate) fn invalidate(&mut self) {
        self.last_sent = None;
    }
}

fn write(encoder: &mut FrameEncoder, work: Outbox) {
    if work.needs_full_redraw {
        encoder.forget();
    }
    if let Some(frame) = work.frame
        && session::write(encoder.encode(&frame.screen, frame.terminal)).is_err()
    {
        encoder.forget();
    }
    work.traced.into_iter().for_each(TracedFrame::written);
}

//! What a recorder has taken down. A panic hook shares it, to save the ticks that led to a crash.

use std::io;
use std::mem::take;
use std::path::PathBuf;
use std::sync::{Mutex, Weak};

use crate::format::{ShortHash, Sink, TickEvents, Writer};

#[derive(Default)]
pub(crate) struct Tape {
    pub(crate) writer: Option<Writer>,
    /// The ticks since the last flush, and the events of those that have any.
    pub(crate) hashes: Vec<ShortHash>,
    unflushed: Vec<TickEvents>,
    /// Those of the running tick, if one is.
    pub(crate) events: Option<TickEvents>,
}

impl Tape {
    pub(crate) fn end_tick(&mut self, hash: ShortHash) {
        let events = TickEvents {
            tick: self.hashes.len(),
            ..self.events.take().unwrap_or_default()
        };
        if !events.is_empty() {
            self.unflushed.push(events);
        }
        self.hashes.push(hash);
    }

    pub(crate) fn flush(&mut self) -> io::Result<()> {
        let (hashes, events) = (take(&mut self.hashes), take(&mut self.unflushed));
        if let Some(mut writer) = self.writer.take() {
            // After a failure the writer is gone, so nothing follows a chunk that may be partial.
            if !hashes.is_empty() {
                writer.write_run(hashes, &events)?;
            }
            self.writer = Some(writer);
        }
        Ok(())
    }

    pub(crate) fn close(&mut self) -> io::Result<Option<Sink>> {
        self.flush()?;
        self.writer.take().map(Writer::close).transpose()
    }
}

/// A way to a [`Recorder`](crate::Recorder)'s recording that needs no world, for a panic hook.
#[derive(Clone, Default)]
pub struct CrashRecording {
    pub(crate) tape: Weak<Mutex<Tape>>,
    pub(crate) path: Option<PathBuf>,
}

/// Where a finished recording is.
#[derive(Debug)]
pub enum FinishedRecording {
    /// In the file that it was being written to.
    File(PathBuf),
    /// Here, as a file would hold it.
    Bytes(Vec<u8>),
}

impl CrashRecording {
    /// Ends the recording with the input of the tick that is under way, so that playing it comes to
    /// the same crash. Gives `None` if it had ended already.
    pub fn finish(&self) -> Option<FinishedRecording> {
        let tape = self.tape.upgrade()?;
        let mut tape = tape.try_lock().ok()?;
        if tape
            .events
            .as_ref()
            .is_some_and(|events| events.input.is_some() || !tape.hashes.is_empty())
        {
            tape.end_tick(ShortHash::default());
        }
        match tape.close().ok()?? {
            Sink::File(_) => self.path.clone().map(FinishedRecording::File),
            Sink::Memory(bytes) => Some(FinishedRecording::Bytes(bytes)),
        }
    }
}

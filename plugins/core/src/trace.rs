//! The latency trace: when each input was read, ticked, composed and written.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use bevy::prelude::*;
use serde::Serialize;

use crate::{AfterTick, Clock, RendererError};

const VARIABLE: &str = "GLYPHSTAGE_TRACE";
/// About 12 MB of lines.
const MAX_INPUTS: u32 = 100_000;

/// One line of the file. Times are microseconds since the trace began.
#[derive(Debug, Default, Serialize)]
struct InputTimes {
    input: u32,
    kind: &'static str,
    tick: u64,
    read_us: u64,
    tick_us: u64,
    compose_us: u64,
    write_us: u64,
}

#[derive(Debug)]
struct Sink {
    file: File,
    began: Instant,
}

impl Sink {
    fn stamp(&self, at: Instant) -> u64 {
        at.saturating_duration_since(self.began).as_micros() as u64
    }
}

/// Follows each input to the frame that shows it. It exists only if `GLYPHSTAGE_TRACE` names a file.
///
/// A renderer calls [`Self::read`], then [`Self::composed`], then [`TracedFrame::written`].
#[derive(Resource, Debug)]
pub struct Trace {
    sink: Arc<Sink>,
    inputs: u32,
    unticked: Vec<InputTimes>,
    ticked: Vec<InputTimes>,
}

impl Trace {
    /// Starts the trace if the environment asks for one, and says whether it did.
    pub fn install(app: &mut App) -> Result<bool, RendererError> {
        let Some(path) = std::env::var_os(VARIABLE).filter(|path| !path.is_empty()) else {
            return Ok(false);
        };
        let file = File::create(&path).map_err(|error| {
            let path = Path::new(&path).display();
            RendererError::CannotStart(format!("{VARIABLE}: cannot write {path}: {error}"))
        })?;
        app.insert_resource(Self::to(file))
            .add_systems(AfterTick, note_tick);
        Ok(true)
    }

    /// Notes an input that the next tick will see. Only its `kind` is kept, never which key it was.
    pub fn read(&mut self, kind: &'static str, at: Instant) {
        if self.inputs < MAX_INPUTS {
            self.inputs += 1;
            self.unticked.push(InputTimes {
                input: self.inputs,
                kind,
                read_us: self.sink.stamp(at),
                ..default()
            });
        }
    }

    /// Notes that a picture has been composed. Returns the inputs that it is the first to show.
    pub fn composed(&mut self) -> Option<TracedFrame> {
        let now = self.sink.stamp(Instant::now());
        for passage in &mut self.ticked {
            passage.compose_us = now;
        }
        (!self.ticked.is_empty()).then(|| TracedFrame {
            sink: self.sink.clone(),
            passages: std::mem::take(&mut self.ticked),
        })
    }

    fn to(file: File) -> Self {
        let began = Instant::now();
        Self {
            sink: Arc::new(Sink { file, began }),
            inputs: 0,
            unticked: Vec::new(),
            ticked: Vec::new(),
        }
    }

    fn ticked(&mut self, tick: u64) {
        let tick_us = self.sink.stamp(Instant::now());
        let stamped = |passage| InputTimes {
            tick,
            tick_us,
            ..passage
        };
        self.ticked.extend(self.unticked.drain(..).map(stamped));
    }
}

fn note_tick(mut trace: ResMut<Trace>, clock: Res<Clock>) {
    trace.ticked(clock.tick());
}

/// The inputs that a composed frame shows, on their way to the display.
#[derive(Debug)]
pub struct TracedFrame {
    sink: Arc<Sink>,
    passages: Vec<InputTimes>,
}

impl TracedFrame {
    /// Notes that this frame, or a later one in its place, has gone to the display.
    pub fn written(self) {
        let write_us = self.sink.stamp(Instant::now());
        let lines = self.passages.into_iter().map(|passage| {
            let line = serde_json::to_string(&InputTimes {
                write_us,
                ..passage
            });
            line.unwrap_or_default() + "\n"
        });
        if let Err(error) = (&self.sink.file).write_all(lines.collect::<String>().as_bytes()) {
            bevy::log::error_once!("{VARIABLE}: cannot write the trace: {error}");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_input_waits_for_its_tick_and_the_file_is_bounded() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut trace = Trace::to(file.reopen().unwrap());
        for _ in 0..MAX_INPUTS + 10 {
            trace.read("key", Instant::now());
        }
        assert!(trace.composed().is_none());
        trace.ticked(7);
        trace.composed().unwrap().written();
        let text = std::fs::read_to_string(file.path()).unwrap();
        assert_eq!(text.lines().count(), MAX_INPUTS as usize);
        assert!(text.starts_with(r#"{"input":1,"kind":"key","tick":7,"read_us":"#));
    }
}

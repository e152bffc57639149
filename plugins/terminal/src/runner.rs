//! The main loop: read, tick, draw, sleep.

use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use glyphstage_cells::compose;
use glyphstage_core::{CellPoint, Faults, Trace, View};
use glyphstage_input::{DeviceEvent, Devices, PointerPosition};

use crate::decode::{Decoder, Report};
use crate::display::{Display, Frame};
use crate::encode::margin;
use crate::keyboard::Keyboard;
use crate::logging;
use crate::pacing::Pacing;
use crate::session::Session;
use crate::signals::Signals;

/// How many reads may wait for the main loop. After that the terminal itself holds the rest.
const QUEUED_READS: usize = 256;

const DEFAULT_SIZE: UVec2 = uvec2(80, 24);

pub(crate) fn run(mut app: App) -> AppExit {
    app.finish();
    app.cleanup();
    let exit = Terminal::open().and_then(|mut terminal| terminal.play(&mut app));
    // The terminal is restored now, so the faults that went to the log can be printed.
    for fault in app.world().resource::<Faults>().all() {
        logging::print_error(format_args!("error: {fault}"));
    }
    logging::print_log_path();
    exit.unwrap_or_else(|error| {
        logging::print_error(format_args!("error: the terminal failed: {error}"));
        AppExit::error()
    })
}

struct Terminal {
    session: Session,
    signals: Signals,
    display: Display,
    pacing: Pacing,
    reads: Receiver<(Instant, Vec<u8>)>,
    decoder: Decoder,
    keyboard: Keyboard,
    /// The columns and rows, or `None` until the terminal has reported them, which a serial line
    /// never does.
    size: Option<UVec2>,
    wants_to_quit: bool,
    wants_to_suspend: bool,
}

impl Terminal {
    fn open() -> io::Result<Self> {
        Ok(Self {
            signals: Signals::watch()?,
            session: Session::begin()?,
            display: Display::spawn(),
            pacing: Pacing::default(),
            reads: spawn_reader(),
            decoder: Decoder::default(),
            keyboard: Keyboard::default(),
            size: None,
            wants_to_quit: false,
            wants_to_suspend: false,
        })
    }

    fn play(&mut self, app: &mut App) -> io::Result<AppExit> {
        loop {
            if self.signals.take_redraw() {
                self.redraw();
            }
            let should_draw = self.pacing.begin_frame();
            if should_draw {
                self.update_size();
            }
            let size = self.size.unwrap_or(DEFAULT_SIZE);
            app.world_mut()
                .resource_mut::<Devices>()
                .set_room(Some(size));
            if self.wants_to_quit || self.signals.wants_to_quit() {
                app.world_mut().write_message(AppExit::Success);
            }
            let started = Instant::now();
            app.update();
            if let Some(exit) = app.should_exit() {
                return Ok(exit);
            }
            let world = app.world_mut();
            if should_draw {
                self.draw(world, size);
            }

            let fixed = world.resource::<Time<Fixed>>();
            // While a recording is paused or slowed, what is left of a tick says nothing of when it is due.
            let is_real_time = world.resource::<Time<Virtual>>().effective_speed() == 1.0;
            let deadline = started
                + fixed
                    .timestep()
                    .saturating_sub(fixed.overstep() * u32::from(is_real_time));
            self.read_input(world, margin(size, world.resource::<View>().grid), deadline);
            // `|` does not short-circuit, so both requests are cleared.
            if std::mem::take(&mut self.wants_to_suspend) | self.signals.take_suspend() {
                self.session.suspend(Signals::stop_process)?;
                self.redraw();
                world.resource_mut::<Devices>().send(DeviceEvent::FocusLost);
            }
        }
    }

    fn draw(&mut self, world: &mut World, terminal: UVec2) {
        let screen = compose(world).flatten();
        let trace = world.get_resource_mut::<Trace>();
        let traced = trace.and_then(|mut trace| trace.composed());
        if self.display.show(Frame { screen, terminal }, traced) {
            self.pacing.wake();
        }
    }

    fn redraw(&mut self) {
        self.display.invalidate();
        self.pacing.wake();
    }

    fn update_size(&mut self) {
        // On Unix, `size` takes 0×0 for a failure and runs `tput`.
        let reported = if cfg!(unix) {
            crossterm::terminal::window_size().map(|size| (size.columns, size.rows))
        } else {
            crossterm::terminal::size()
        };
        if let Ok((columns, rows)) = reported
            && (self.size.is_some() || columns > 0)
        {
            self.size = Some(uvec2(columns.into(), rows.into()));
        }
    }

    /// Forwards the terminal's input until `deadline`, when the next tick is due.
    fn read_input(&mut self, world: &mut World, corner: IVec2, deadline: Instant) {
        // Bounded, so that a flood of input cannot keep ticks from running.
        for _ in 0..QUEUED_READS {
            match self
                .reads
                .recv_timeout(deadline.saturating_duration_since(Instant::now()))
            {
                Ok((at, bytes)) => {
                    for report in self.decoder.feed(&bytes, at) {
                        self.handle(report, at, corner, world);
                    }
                }
                Err(RecvTimeoutError::Timeout) => break,
                Err(RecvTimeoutError::Disconnected) => {
                    self.wants_to_quit = true;
                    break;
                }
            }
        }
        let now = Instant::now();
        for report in self.decoder.flush_timed_out(now) {
            self.handle(report, now, corner, world);
        }
        let mut devices = world.resource_mut::<Devices>();
        devices.set_key_repeat_delay(self.keyboard.repeat_delay());
        self.keyboard
            .release_silent_keys(now, &mut |event| devices.send(event));
    }

    fn handle(&mut self, report: Report, at: Instant, corner: IVec2, world: &mut World) {
        self.pacing.wake();
        if let Some(mut trace) = world.get_resource_mut::<Trace>() {
            match report {
                Report::Key(_) => trace.read("key", at),
                Report::Event(DeviceEvent::MouseDown(_) | DeviceEvent::MouseUp(_)) => {
                    trace.read("mouse", at);
                }
                _ => {}
            }
        }
        let mut devices = world.resource_mut::<Devices>();
        match report {
            Report::Key(key) if key.is_control(KeyCode::KeyC) => self.wants_to_quit = true,
            Report::Key(key) if key.is_control(KeyCode::KeyZ) => self.wants_to_suspend = true,
            Report::Key(key) => self
                .keyboard
                .handle(key, at, &mut |event| devices.send(event)),
            Report::ReportsReleases => self.keyboard.trust_releases(),
            Report::Pointer(cell) => {
                let position = PointerPosition::Cell(CellPoint(cell.saturating_sub(corner)));
                devices.send(DeviceEvent::PointerMoved(Some(position)));
            }
            Report::Event(event) => devices.send(event),
        }
    }
}

/// Reads on a thread of its own, so that each read carries the time it really arrived.
fn spawn_reader() -> Receiver<(Instant, Vec<u8>)> {
    let (sender, receiver) = mpsc::sync_channel(QUEUED_READS);
    thread::spawn(move || {
        let mut buffer = [0; 8192];
        loop {
            match io::stdin().read(&mut buffer) {
                Ok(count @ 1..)
                    if sender
                        .send((Instant::now(), buffer[..count].to_vec()))
                        .is_ok() => {}
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    thread::sleep(Duration::from_millis(2));
                }
                _ => return,
            }
        }
    });
    receiver
}

//! The main loop: read, tick, draw, sleep.

use std::io;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Instant;

use bevy::prelude::*;
use glyphstage_cells::compose;
use glyphstage_core::{CellPoint, Faults, Trace, View};
use glyphstage_input::{Actions, DeviceEvent, Devices, PointerPosition};

use crate::decode::{Decoder, Report};
use crate::display::{Display, Frame};
use crate::encode::margin;
use crate::keyboard::Keyboard;
use crate::logging;
use crate::pacing::Pacing;
use crate::reader::{self, QUEUED_READS};
use crate::session::Session;
use crate::signals::Signals;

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
            reads: reader::spawn(),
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
            let is_by_key = std::mem::take(&mut self.wants_to_suspend);
            if (self.signals.take_suspend() || is_by_key) && Signals::can_stop() {
                let signals = &self.signals;
                self.session
                    .suspend(|| signals.stop(is_by_key).map(|()| !signals.wants_to_quit()))?;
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
        self.keyboard
            .follow_clearing(world.resource::<Actions>().times_cleared());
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
            Report::Focus(has_focus) => devices.set_focus(has_focus),
            Report::Event(event) => devices.send(event),
        }
    }
}

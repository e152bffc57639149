//! Says how far long work has come.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

/// Work that is done sooner says nothing.
const QUIET_TIME: Duration = Duration::from_secs(1);

/// A share on standard error. In a terminal it is rewritten in place, and erased at the end.
pub(super) struct Progress {
    what: &'static str,
    total: u64,
    due: Instant,
    is_terminal: bool,
    /// Whether it says anything to a file or a pipe.
    is_logged: bool,
    has_shown: bool,
}

impl Progress {
    /// Progress that only a terminal shows.
    pub(super) fn new(what: &'static str, total: u64) -> Self {
        Self {
            what,
            total,
            due: Instant::now() + QUIET_TIME,
            is_terminal: io::stderr().is_terminal(),
            is_logged: false,
            has_shown: false,
        }
    }

    /// Also writes a line now and then when standard error is no terminal.
    pub(super) fn logged(mut self) -> Self {
        self.is_logged = true;
        self
    }

    pub(super) fn show(&mut self, done: u64) {
        if !(self.is_terminal || self.is_logged) || Instant::now() < self.due {
            return;
        }
        let (wait, end) = if self.is_terminal {
            (200, '\r')
        } else {
            (5000, '\n')
        };
        let _ = write!(
            io::stderr(),
            "{}: {}%{end}",
            self.what,
            done * 100 / self.total.max(1)
        );
        (self.due, self.has_shown) = (Instant::now() + Duration::from_millis(wait), true);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.is_terminal && self.has_shown {
            let _ = write!(io::stderr(), "\x1b[K");
        }
    }
}

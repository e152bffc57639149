//! Signals that ask the game to quit, to stop for a while or to draw again.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
#[cfg(unix)]
use std::time::Duration;

#[cfg(unix)]
use rustix::{
    process::{Signal, getpgrp, getsid, kill_current_process_group},
    termios::tcgetpgrp,
};

#[derive(Default)]
pub(crate) struct Signals {
    quit: Arc<AtomicBool>,
    suspend: Arc<AtomicBool>,
    redraw: Arc<AtomicBool>,
}

impl Signals {
    pub(crate) fn wants_to_quit(&self) -> bool {
        self.quit.load(Ordering::Relaxed)
    }

    /// Whether the terminal was resized. Comparing sizes is not enough, because a terminal that
    /// shrinks and grows back between two frames has lost what it showed.
    pub(crate) fn take_redraw(&self) -> bool {
        self.redraw.swap(false, Ordering::Relaxed)
    }

    pub(crate) fn take_suspend(&self) -> bool {
        self.suspend.swap(false, Ordering::Relaxed)
    }
}

#[cfg(unix)]
impl Signals {
    pub(crate) fn watch() -> io::Result<Self> {
        use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGTSTP, SIGWINCH};
        use signal_hook::flag;

        let signals = Self::default();
        // A second signal ends a game that is too stuck to handle the first.
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, signals.quit.clone())?;
        }
        for signal in [SIGHUP, SIGINT, SIGTERM] {
            flag::register(signal, signals.quit.clone())?;
        }
        flag::register(SIGTSTP, signals.suspend.clone())?;
        flag::register(SIGWINCH, signals.redraw.clone())?;
        Ok(signals)
    }

    /// A group that has the session's leader is orphaned: no shell would ever bring it back.
    pub(crate) fn can_stop() -> bool {
        getsid(None).is_ok_and(|session| session != getpgrp())
    }

    /// Stops this process, and with `whole_job` the others of its group, as the terminal's own Ctrl-Z
    /// would. Returns once the job is in the foreground again, or has been told to quit.
    pub(crate) fn stop(&self, whole_job: bool) -> io::Result<()> {
        /// Another thread may be handling the signal that came with the order to go on.
        const HANDLER_TIME: Duration = Duration::from_millis(50);
        if whole_job {
            kill_current_process_group(Signal::TSTP)?;
        }
        loop {
            signal_hook::low_level::raise(signal_hook::consts::SIGSTOP)?;
            std::thread::sleep(HANDLER_TIME);
            if self.wants_to_quit() || tcgetpgrp(io::stdin())? == getpgrp() {
                self.take_suspend();
                return Ok(());
            }
        }
    }
}

#[cfg(not(unix))]
#[expect(
    clippy::unnecessary_wraps,
    clippy::unused_self,
    reason = "they match the Unix ones"
)]
impl Signals {
    pub(crate) fn watch() -> io::Result<Self> {
        Ok(Self::default())
    }

    pub(crate) fn can_stop() -> bool {
        false
    }

    pub(crate) fn stop(&self, _whole_job: bool) -> io::Result<()> {
        Ok(())
    }
}

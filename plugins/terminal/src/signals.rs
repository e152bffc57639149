//! Signals that ask the game to quit, to stop for a while or to draw again.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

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

    /// Returns once the shell has brought the game back.
    pub(crate) fn stop_process() -> io::Result<()> {
        signal_hook::low_level::raise(signal_hook::consts::SIGSTOP)
    }
}

#[cfg(not(unix))]
#[expect(clippy::unnecessary_wraps, reason = "they match the Unix ones")]
impl Signals {
    pub(crate) fn watch() -> io::Result<Self> {
        Ok(Self::default())
    }

    pub(crate) fn stop_process() -> io::Result<()> {
        Ok(())
    }
}

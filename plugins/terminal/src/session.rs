//! Takes over the terminal, and restores it however the game ends.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use crossterm::terminal::{disable_raw_mode, enable_raw_mode};

const ENTER_SEQUENCE: &str = concat!(
    "\x1b[?1049h",            // the alternate screen
    "\x1b[?25l\x1b[?7l",      // no cursor, no wrapping
    "\x1b[?1003h\x1b[?1006h", // the mouse
    "\x1b[?1004h\x1b[?2004h", // focus and pastes
    "\x1b[>31u\x1b[?u",       // the kitty keyboard protocol, and a question that nothing waits for
);
const RESTORE_SEQUENCE: &str = concat!(
    "\x1b[<u",
    "\x1b[?2004l\x1b[?1004l",
    "\x1b[?1006l\x1b[?1003l",
    "\x1b[0m\x1b[?7h\x1b[?25h",
    "\x1b[?1049l",
);

/// Whether the game has the terminal. This is global, because a panic on any thread must be able to
/// restore the terminal.
static IS_ACTIVE: AtomicBool = AtomicBool::new(false);

/// Holds the terminal until it is dropped.
pub(crate) struct Session(());

impl Session {
    pub(crate) fn begin() -> io::Result<Self> {
        let print_panic = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            print_panic(panic);
        }));
        let session = Self(());
        enter()?;
        Ok(session)
    }

    /// Restores the terminal for as long as `wait` takes.
    #[expect(clippy::unused_self, reason = "only the holder of the session may")]
    pub(crate) fn suspend(&mut self, wait: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        restore();
        wait()?;
        enter()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        restore();
    }
}

/// Writes to the screen, unless the terminal has been restored.
pub(crate) fn write(bytes: &[u8]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    if IS_ACTIVE.load(Ordering::SeqCst) {
        out.write_all(bytes)?;
    }
    out.flush()
}

fn enter() -> io::Result<()> {
    enable_raw_mode()?;
    IS_ACTIVE.store(true, Ordering::SeqCst);
    #[cfg(windows)]
    enable_virtual_terminal()?;
    write(ENTER_SEQUENCE.as_bytes())
}

fn restore() {
    if IS_ACTIVE.swap(false, Ordering::SeqCst) {
        // After a hangup there is no terminal left to restore.
        let mut out = io::stdout().lock();
        let _ = out
            .write_all(RESTORE_SEQUENCE.as_bytes())
            .and_then(|()| out.flush());
        let _ = disable_raw_mode();
    }
}

#[cfg(windows)]
fn enable_virtual_terminal() -> io::Result<()> {
    use crossterm_winapi::{ConsoleMode, Handle};

    const ENABLE_VIRTUAL_TERMINAL_INPUT: u32 = 0x200;
    crossterm::ansi_support::supports_ansi();
    let input = ConsoleMode::from(Handle::current_in_handle()?);
    input.set_mode(input.mode()? | ENABLE_VIRTUAL_TERMINAL_INPUT)
}

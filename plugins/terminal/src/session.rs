//! Takes over the terminal, and restores it however the game ends.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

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

/// Whether the terminal has stopped taking output, so that writing any more would hang.
static IS_BLOCKED: AtomicBool = AtomicBool::new(false);
const RESTORE_WAIT: Duration = Duration::from_secs(2);

pub(crate) fn is_active() -> bool {
    IS_ACTIVE.load(Ordering::SeqCst)
}

pub(crate) fn is_blocked() -> bool {
    IS_BLOCKED.load(Ordering::SeqCst)
}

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

    /// Restores the terminal for as long as `wait` takes, and takes it again if that gives true.
    #[expect(clippy::unused_self, reason = "only the holder of the session may")]
    pub(crate) fn suspend(&mut self, wait: impl FnOnce() -> io::Result<bool>) -> io::Result<()> {
        restore();
        if wait()? { enter() } else { Ok(()) }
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
    if is_active() {
        out.write_all(bytes)?;
    }
    out.flush()
}

fn enter() -> io::Result<()> {
    enable_raw_mode()?;
    IS_ACTIVE.store(true, Ordering::SeqCst);
    #[cfg(windows)]
    set_virtual_terminal_input(true)?;
    write(ENTER_SEQUENCE.as_bytes())
}

fn restore() {
    if !IS_ACTIVE.swap(false, Ordering::SeqCst) {
        return;
    }
    // A write can block for ever, so it has a thread that can be left behind.
    let (sender, written) = mpsc::channel();
    let _ = thread::Builder::new().spawn(move || {
        // After a hangup there is no terminal left to restore.
        let mut out = io::stdout().lock();
        let _ = sender.send(
            out.write_all(RESTORE_SEQUENCE.as_bytes())
                .and_then(|()| out.flush()),
        );
    });
    IS_BLOCKED.store(
        written.recv_timeout(RESTORE_WAIT).is_err(),
        Ordering::SeqCst,
    );
    #[cfg(windows)]
    let _ = set_virtual_terminal_input(false);
    let _ = disable_raw_mode();
}

#[cfg(windows)]
fn set_virtual_terminal_input(is_on: bool) -> io::Result<()> {
    use crossterm_winapi::{ConsoleMode, Handle};

    const FLAG: u32 = 0x200;
    /// Whether the console had the flag before the game set it.
    static WAS_ON: AtomicBool = AtomicBool::new(false);

    crossterm::ansi_support::supports_ansi();
    let input = ConsoleMode::from(Handle::current_in_handle()?);
    let mode = input.mode()?;
    if is_on {
        WAS_ON.store(mode & FLAG != 0, Ordering::SeqCst);
    }
    input.set_mode(if is_on || WAS_ON.load(Ordering::SeqCst) {
        mode | FLAG
    } else {
        mode & !FLAG
    })
}

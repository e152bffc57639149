//! Reads the terminal on a thread of its own, so that each read carries the time it really arrived.

use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use crate::session;

/// How many reads may wait for the main loop. After that the terminal itself holds the rest.
pub(crate) const QUEUED_READS: usize = 256;
const RETRY_WAIT: Duration = Duration::from_millis(2);

/// The channel closes when the terminal hangs up.
pub(crate) fn spawn() -> Receiver<(Instant, Vec<u8>)> {
    let (sender, receiver) = mpsc::sync_channel(QUEUED_READS);
    thread::spawn(move || {
        let mut buffer = [0; 8192];
        loop {
            // Reading while the shell has the terminal would stop the process, even as it tries to quit.
            wait_for_input();
            if !session::is_active() {
                thread::sleep(RETRY_WAIT);
                continue;
            }
            match io::stdin().read(&mut buffer) {
                // A Windows console gives Ctrl-Z as the end of the file.
                Ok(0) if cfg!(windows) => thread::sleep(RETRY_WAIT),
                Ok(count @ 1..)
                    if sender
                        .send((Instant::now(), buffer[..count].to_vec()))
                        .is_ok() => {}
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    thread::sleep(RETRY_WAIT);
                }
                _ => return,
            }
        }
    });
    receiver
}

#[cfg(unix)]
fn wait_for_input() {
    use rustix::event::{PollFd, PollFlags, poll};

    let _ =
        rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(&io::stdin(), PollFlags::IN)], None));
}

#[cfg(not(unix))]
fn wait_for_input() {}

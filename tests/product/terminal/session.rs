//! A program in a pseudo-terminal, seen through an emulator.

use std::ffi::OsStr;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::support::{PROGRAM, Run, fixture, wait_until};

pub(crate) struct Session {
    child: Box<dyn Child + Send + Sync>,
    pty: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    /// While it is locked, nothing reads the program's output.
    pub(super) emulator: Arc<Mutex<vt100::Parser>>,
}

fn size(cols: u16, rows: u16) -> PtySize {
    PtySize {
        rows,
        cols,
        ..PtySize::default()
    }
}

/// A command in the fixtures' folder, with an environment of its own.
pub(crate) fn command(program: impl AsRef<OsStr>, arguments: &str) -> CommandBuilder {
    let mut command = CommandBuilder::new(program);
    command.args(arguments.split_whitespace());
    command.cwd(fixture(""));
    command.env_clear();
    command.env("TERM", "xterm-256color");
    command.env("HOME", env!("CARGO_TARGET_TMPDIR"));
    command
}

impl Session {
    pub(crate) fn start(arguments: &str, file: Option<&Path>) -> Self {
        let mut command = command(PROGRAM, arguments);
        command.args(file);
        Self::of(command)
    }

    pub(crate) fn of(command: CommandBuilder) -> Self {
        let pair = native_pty_system().openpty(size(80, 24)).unwrap();
        let child = pair.slave.spawn_command(command).unwrap();
        let emulator = Arc::new(Mutex::new(vt100::Parser::default()));
        let (mut output, screen) = (pair.master.try_clone_reader().unwrap(), emulator.clone());
        std::thread::spawn(move || {
            let mut buffer = [0; 1 << 14];
            while let Ok(count @ 1..) = output.read(&mut buffer) {
                screen.lock().unwrap().process(&buffer[..count]);
            }
        });
        Self {
            child,
            keyboard: pair.master.take_writer().unwrap(),
            pty: pair.master,
            emulator,
        }
    }

    pub(crate) fn send(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    pub(super) fn signal(&self, name: &str) {
        let line = format!("kill -{name} {}", self.child.process_id().unwrap());
        Run::of(std::process::Command::new("sh").args(["-c", &line])).assert_ends(0, "");
    }

    /// The emulator keeps at least one cell.
    pub(super) fn resize(&self, columns: u16, rows: u16) {
        let [height, width] = [rows, columns].map(|side| side.max(1).try_into().unwrap());
        self.emulator.lock().unwrap().set_size(height, width);
        self.pty.resize(size(columns, rows)).unwrap();
    }

    pub(super) fn screen(&self) -> vt100::Screen {
        self.emulator.lock().unwrap().screen().clone()
    }

    pub(super) fn rows(&self) -> Vec<String> {
        let screen = self.screen();
        screen
            .rows(0, u16::MAX)
            .map(|row| row.trim_end().to_owned())
            .collect()
    }

    #[track_caller]
    pub(crate) fn wait_for(&self, text: &str) -> Vec<String> {
        wait_until(
            || self.rows(),
            |rows| rows.iter().any(|row| row.contains(text)),
        )
    }

    /// Waits for the program to end, and returns its status.
    pub(crate) fn finish(&mut self) -> u32 {
        wait_until(|| self.child.try_wait().unwrap(), Option::is_some)
            .unwrap()
            .exit_code()
    }

    #[track_caller]
    pub(super) fn assert_restored(&self) {
        let modes = || {
            let screen = self.screen();
            let settings = format!("{:?}", self.pty.get_termios().unwrap().local_flags);
            [
                screen.alternate_screen(),
                screen.hide_cursor(),
                screen.bracketed_paste(),
                screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None,
                !settings.contains("ICANON"),
            ]
        };
        wait_until(modes, |modes| *modes == [false; 5]);
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}

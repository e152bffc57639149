//! An X server, and pictures of what is on it.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use bevy::prelude::*;
use image::RgbImage;

pub(super) use crate::support::Owned;
use crate::support::program;

pub(super) const TEXT: [u8; 3] = glyphstage::cells::CellColor::DEFAULT_FOREGROUND;

pub(super) struct Desktop {
    pub(super) display: String,
    _server: Owned,
}

impl Desktop {
    pub(super) fn new(width: u32, height: u32) -> Self {
        let mut server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-screen", "0"])
            .args([&format!("{width}x{height}x24"), "-noreset"])
            .stdout(Stdio::piped())
            .spawn()
            .map(Owned)
            .expect("Xvfb is installed");
        let number = BufReader::new(server.0.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        Self {
            display: format!(":{number}"),
            _server: server,
        }
    }

    pub(super) fn program(&self, arguments: &str, file: &Path) -> Command {
        let mut command = program(arguments);
        command
            .arg(file)
            .env("DISPLAY", &self.display)
            .env("WINIT_X11_SCALE_FACTOR", "1");
        command
    }

    pub(super) fn tool(&self, line: &str) -> Vec<u8> {
        let mut words = line.split_whitespace();
        let mut command = Command::new(words.next().unwrap());
        let result = command
            .args(words)
            .env("DISPLAY", &self.display)
            .output()
            .unwrap();
        assert!(result.status.success(), "{line}: {result:?}");
        result.stdout
    }

    pub(super) fn picture(&self) -> Picture {
        Picture(
            image::load_from_memory(&self.tool("import -silent -window root png24:-"))
                .unwrap()
                .into(),
        )
    }
}

pub(super) struct Picture(pub(super) RgbImage);

impl Picture {
    pub(super) fn is(&self, x: u32, y: u32, color: [u8; 3]) -> bool {
        self.0
            .get_pixel(x, y)
            .0
            .iter()
            .zip(color)
            .all(|(actual, expected)| actual.abs_diff(expected) <= 1)
    }

    /// The box round every pixel of these colours.
    pub(super) fn bounds(&self, colors: &[[u8; 3]]) -> Option<URect> {
        let pixels = self
            .0
            .enumerate_pixels()
            .filter(|&(x, y, _)| colors.iter().any(|&color| self.is(x, y, color)));
        pixels
            .map(|(x, y, _)| URect::new(x, y, x + 1, y + 1))
            .reduce(|all, one| all.union(one))
    }

    /// Which pixels of an 8×16 cell are in the default text's colour, row by row.
    pub(super) fn ink(&self, corner: UVec2) -> Vec<bool> {
        let row = |y| (0..8).map(move |x| self.is(corner.x + x, corner.y + y, TEXT));
        (0..16).flat_map(row).collect()
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("unexpected.png");
        write!(
            f,
            "a picture saved as {}: {:?}",
            path.display(),
            self.0.save(&path)
        )
    }
}

pub(super) fn in_the_font(character: char) -> Vec<bool> {
    let glyph = unifont::get_glyph(character).unwrap();
    (0..16)
        .flat_map(|y| (0..8).map(move |x| glyph.get_pixel(x, y)))
        .collect()
}

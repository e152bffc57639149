//! A renderer of the game's own, which prints a few seconds of play as a strip of SVG frames.
//!
//! Run it with `cargo run --example custom_renderer -- --renderer svg > pond.svg`. Leave out the
//! flag to play the same game in a window or a terminal.

use std::io::{self, BufWriter, IsTerminal, Write};

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use glyphstage::cells::{CellColor, Screen, compose};
use glyphstage::core::{RendererApp, RendererError};
use glyphstage::prelude::*;

const GAME: &str = r#"Game(title: "Pond", grid: (48, 9), window_scale: 3)"#;

const SCENE: &str = r#"Scene(
    camera: (bounds: Map("pond")),
    maps: [(
        id: "pond",
        legend: {
            '~': (glyphs: ["<fg=cyan;bg=#16324f>~ ", "<fg=cyan;bg=#16324f> ~"], fps: 1, collision: Solid),
            '.': (glyph: "<bg=#16324f> "),
            '|': (glyphs: ["<fg=green;bg=#16324f>( ", "<fg=green;bg=#16324f> )"], fps: 1),
            '_': (glyph: "<fg=#8a7550>█", collision: Solid),
        },
        rows: [
            "~~~~~~~~~~~~~~~~~~~~~~~~",
            "........................",
            "........................",
            "..|.................|...",
            "..|.......|.........||..",
            ".||.......|.....|...||..",
            "________________________",
        ],
    )],
    actors: [
        (tile: (1, 5), components: [
            Glyph(text: "<fg=#ff8c95>V(••)V", anchor: Center),
            Motion(speed: 80),
            Patrol(points: [Tile(22, 5), Tile(1, 5)]),
        ]),
        (tile: (14, 2), components: [
            Character(speed: 96),
            GridWalker,
            Glyph(text: "<fg=yellow><(°°)>", anchor: Center),
        ]),
        HudText(place: Bottom, text: "<fg=gray>{key:move} swim"),
    ],
)"#;

const FRAMES: u32 = 4;
const TICKS_PER_FRAME: u32 = 60;
/// The size of a cell in the picture.
const CELL: UVec2 = uvec2(10, 20);

fn main() -> std::process::ExitCode {
    let files = [("game.ron", GAME), ("main.scene.ron", SCENE)];
    let files = GameFiles::from_memory(files.map(|(name, text)| (name, text.as_bytes())));
    glyphstage::run(files, |app: &mut App| {
        app.register_renderer("svg", install);
    })
}

/// Runs only if this renderer is chosen.
fn install(app: &mut App) -> Result<(), RendererError> {
    if io::stdout().is_terminal() {
        let advice = "SVG goes to standard output; add `> pond.svg` to save it";
        return Err(RendererError::CannotStart(advice.into()));
    }
    // Nobody is watching, so each update is one tick and waits for no clock.
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .set_runner(|app| match film(app) {
            Ok(()) => AppExit::Success,
            Err(error) => {
                error!("cannot write the SVG: {error}");
                AppExit::error()
            }
        });
    Ok(())
}

fn film(mut app: App) -> io::Result<()> {
    app.finish();
    app.cleanup();
    let mut out = BufWriter::new(io::stdout());
    let UVec2 { x, y } = app.world().resource::<View>().grid * CELL;
    let (height, paper) = (y * FRAMES, hex(CellColor::DEFAULT_BACKGROUND));
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{x}" height="{height}"
            font-family="monospace" font-size="17">
        <rect width="{x}" height="{height}" fill="{paper}"/>"#
    )?;
    for frame in 0..FRAMES {
        for _ in 0..TICKS_PER_FRAME {
            app.update();
        }
        // This is all that a renderer needs of the game: its picture, as a grid of cells.
        let screen = compose(app.world_mut()).flatten();
        draw(&mut out, &screen, uvec2(0, frame * y))?;
    }
    writeln!(out, "</svg>")?;
    out.flush()
}

fn draw(out: &mut impl Write, screen: &Screen, corner: UVec2) -> io::Result<()> {
    for (position, cell) in screen.cells() {
        let UVec2 { x, y } = corner + position * CELL;
        if let Some(paper) = cell.style.background.and_then(CellColor::rgb).map(hex) {
            let (width, height) = (CELL.x * cell.width() as u32, CELL.y);
            writeln!(
                out,
                r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{paper}"/>"#
            )?;
        }
        let ink = cell.style.foreground.rgb();
        let ink = hex(ink.unwrap_or(CellColor::DEFAULT_FOREGROUND));
        let text = cell.symbol().replace('&', "&amp;").replace('<', "&lt;");
        let y = y + CELL.y * 4 / 5;
        writeln!(out, r#"<text x="{x}" y="{y}" fill="{ink}">{text}</text>"#)?;
    }
    Ok(())
}

fn hex([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

//! What the window draws, pixel by pixel.

use std::path::Path;
use std::process::Command;

use bevy::prelude::*;
use bevy::winit::WinitPlugin;
use glyphstage::cells::CellColor;
use glyphstage::prelude::*;
use glyphstage::replay::{Ending, Recording};
use glyphstage::window::{GridOverlay, GridOverlayPlugin};
use x11rb::protocol::xproto::{ClientMessageEvent, ConnectionExt, EventMask};

use super::desktop::{Desktop, Owned, Picture, TEXT, in_the_font};
use crate::support::{fixture, wait_until};

const PAPER: [u8; 3] = CellColor::DEFAULT_BACKGROUND;
const BLACK: [u8; 3] = [0; 3];
const RED: [u8; 3] = [0xFF, 0, 0];
const MAGENTA: [u8; 3] = [0xFF, 0, 0xFF];
const BLUE: [u8; 3] = [0, 0, 0xFF];

pub(super) fn write_game(folder: &Path, settings: &str, scene: &str) {
    std::fs::write(
        folder.join("game.ron"),
        format!(r#"Game(title: "Test", {settings})"#),
    )
    .unwrap();
    std::fs::write(folder.join("main.scene.ron"), scene).unwrap();
    std::fs::copy(fixture("yard/hero.png"), folder.join("hero.png")).unwrap();
}

/// The camera shows world point (x, −y) at pixel (x, y). `hero.png` is red and then magenta.
pub(super) const GALLERY: &str = r##"Scene(
    camera: (at: (144, -80), viewport: (size: (36, 10))),
    maps: [(tile_size: (400, 400), legend: {'.': (glyph: "<bg=#000000> ")}, rows: ["."])],
    actors: [
        (at: (20, -20), components: [Renderable(source: Triangle, color: "#00ff00")]),
        (at: (60, -20), components: [Renderable(source: Hexagon, color: "#00ffff")]),
        (at: (110, -20), components: [Renderable(source: Circle, size: (50, 32), color: "#ffff00"), Glyph]),
        (at: (30, -70), components: [Renderable(source: Image("hero.png"), size: (48, 48), flip_x: true)]),
        (at: (100, -70), components: [Renderable(source: Image("hero.png"), size: (48, 48), fit: Stretch)]),
        (at: (150, -70), components: [Renderable(source: Sheet(image: "hero.png", rects: [(12, 0, 6, 10)]), anchor: Feet)]),
        (at: (180, -20), components: [Renderable(color: "#ffffff", opacity: 0.5)]),
        (at: (220, -20), components: [Renderable(visible: false), Glyph]),
        (at: (200, -70), depth: 1, components: [Renderable(size: (10, 10), color: "#ff8800")]),
        (at: (200, -70), components: [Renderable(size: (20, 20), color: "#008888")]),
        (at: (244, -72), components: [Glyph(text: "Ж")]),
        (at: (280, -150), depth: 999, components: [Renderable(size: (100, 60), color: "#0000ff")]),
        (components: [HudText(text: "R <bg=#ff8800> </>", offset: (30, 8))]),
    ],
)"##;

#[test]
#[ignore = "needs Xvfb"]
fn art_and_text_are_drawn_as_the_scene_says() {
    let (desktop, folder) = (Desktop::new(320, 192), tempfile::tempdir().unwrap());
    write_game(folder.path(), "grid: (40, 12), cell_size: (8, 16)", GALLERY);
    let _game = Owned(desktop.program("play", folder.path()).spawn().unwrap());
    let is_drawn =
        |it: &Picture| it.is(250, 150, BLUE) && it.is(252, 136, PAPER) && it.is(1, 150, BLACK);
    let picture = wait_until(|| desktop.picture(), is_drawn);
    for (what, x, y, color) in [
        ("the triangle's tip", 20, 8, [0, 255, 0]),
        ("beside the tip", 8, 8, BLACK),
        ("the triangle's base", 7, 34, [0, 255, 0]),
        ("the hexagon's side", 45, 14, [0, 255, 255]),
        ("the hexagon's shoulder", 46, 6, BLACK),
        ("the circle, with no glyph on it", 110, 20, [255, 255, 0]),
        ("beside the circle", 128, 20, BLACK),
        ("a flipped image", 7, 59, MAGENTA),
        ("its other end", 53, 81, RED),
        ("above a contained image", 7, 57, BLACK),
        ("a stretched image", 76, 46, RED),
        ("above the feet", 147, 60, MAGENTA),
        ("below the feet", 147, 70, BLACK),
        ("half of white, blended as in an editor", 180, 20, [128; 3]),
        ("hidden art", 220, 20, BLACK),
        ("the greater depth", 200, 70, [255, 0x88, 0]),
        ("the lesser depth", 192, 70, [0, 0x88, 0x88]),
        ("art inside the viewport", 287, 159, BLUE),
        ("art beside the viewport", 288, 159, PAPER),
        ("art below the viewport", 287, 160, PAPER),
        ("a coloured space", 260, 136, [255, 0x88, 0]),
    ] {
        assert!(picture.is(x, y, color), "{what} in {picture:?}");
    }
    assert_eq!(picture.ink(uvec2(240, 64)), in_the_font('Ж'));
    assert_eq!(picture.ink(uvec2(240, 128)), in_the_font('R'));
    assert_eq!(picture.bounds(&[TEXT]).unwrap().min.x / 8, 30);
}

/// A frame round the whole of a grid of 12×3 default cells.
const FRAMED: &str = r#"Scene(actors: [(components: [HudText(text: "Hello 世", border: Plain)])])"#;

/// Whether the frame is one unbroken line, in cells of this width and a grid from this corner.
fn has_frame(picture: &Picture, corner: UVec2, cell_width: u32) -> bool {
    let cell = uvec2(cell_width, 2 * cell_width);
    picture.bounds(&[TEXT]).is_some_and(|URect { min, max }| {
        let is_placed = min.cmpge(corner).all()
            && (min - corner).cmplt(cell).all()
            && (max - corner) / cell == uvec2(11, 2);
        is_placed
            && (min.x..max.x).all(|x| picture.is(x, min.y, TEXT) && picture.is(x, max.y - 1, TEXT))
            && (min.y..max.y).all(|y| picture.is(min.x, y, TEXT) && picture.is(max.x - 1, y, TEXT))
    })
}

#[test]
#[ignore = "needs Xvfb"]
fn text_stays_crisp_and_centred_at_every_size() {
    let (desktop, folder) = (Desktop::new(480, 240), tempfile::tempdir().unwrap());
    write_game(folder.path(), "grid: (12, 3)", FRAMED);
    let mut play = desktop.program("play", folder.path());
    let _game = Owned(play.env("WINIT_X11_SCALE_FACTOR", "2").spawn().unwrap());
    wait_until(|| desktop.picture(), |it| has_frame(it, UVec2::ZERO, 20));
    for (size, corner, cell_width) in [
        ("120 60", uvec2(0, 0), 10),
        ("163 201", uvec2(3, 61), 13),
        ("480 150", uvec2(90, 0), 25),
        ("85 45", uvec2(0, 1), 7),
    ] {
        desktop.tool(&format!(
            "xdotool search --name Test windowsize 1 1 windowsize {size}"
        ));
        let picture = wait_until(|| desktop.picture(), |it| has_frame(it, corner, cell_width));
        let is_crisp = |(x, y, _)| {
            [TEXT, PAPER, BLACK]
                .iter()
                .any(|&color| picture.is(x, y, color))
        };
        assert!(picture.0.enumerate_pixels().all(is_crisp), "{picture:?}");
    }
}

/// Does what a window manager does when the close button is pressed.
fn close_window(desktop: &Desktop) {
    let found = String::from_utf8(desktop.tool("xdotool search --name Test")).unwrap();
    let window = found.trim().parse().unwrap();
    let (server, _) = x11rb::connect(Some(&desktop.display)).unwrap();
    let atom = |name: &[u8]| {
        server
            .intern_atom(false, name)
            .unwrap()
            .reply()
            .unwrap()
            .atom
    };
    let request = [atom(b"WM_DELETE_WINDOW"), 0, 0, 0, 0];
    let event = ClientMessageEvent::new(32, window, atom(b"WM_PROTOCOLS"), request);
    let sent = server.send_event(false, window, EventMask::NO_EVENT, event);
    sent.unwrap().check().unwrap();
}

#[test]
#[ignore = "needs Xvfb"]
fn a_window_takes_a_screenshot_traces_its_key_and_closes_as_an_ordinary_quit() {
    let (desktop, folder) = (Desktop::new(120, 60), tempfile::tempdir().unwrap());
    let folder = folder.path();
    write_game(folder, r#"grid: (12, 3), font: "own.ttf""#, FRAMED);
    std::fs::write(folder.join("own.ttf"), epaint_default_fonts::HACK_REGULAR).unwrap();
    let mut play = desktop.program("play . --record", Path::new("run.replay"));
    play.current_dir(folder).env("GLYPHSTAGE_TRACE", "trace");
    let mut game = Owned(play.spawn().unwrap());
    let picture = wait_until(|| desktop.picture(), |it| has_frame(it, UVec2::ZERO, 10));
    let is_smoothed = |x| !picture.is(x, 30, TEXT) && !picture.is(x, 30, PAPER);
    assert!(
        (20..70).any(is_smoothed),
        "the game's font is not in {picture:?}"
    );

    desktop.tool("xdotool search --name Test windowfocus --sync key F12");
    let screenshot = || {
        let mut files = folder
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let file = files.find(|path| path.to_string_lossy().contains("screenshot-"))?;
        Some(Picture(image::open(file).ok()?.into()))
    };
    assert!(wait_until(screenshot, Option::is_some).unwrap().0 == picture.0);
    let trace = || std::fs::read_to_string(folder.join("trace")).unwrap();
    wait_until(trace, |lines| lines.contains(r#""kind":"key""#));

    close_window(&desktop);
    let status = wait_until(|| game.0.try_wait().unwrap(), Option::is_some);
    assert!(status.unwrap().success());
    assert_eq!(
        Recording::open(folder.join("run.replay")).unwrap().ending(),
        Ending::Clean
    );
}

const IS_HOST: &str = "PLAY_AS_HOST";

fn play_as_host() {
    let window = Window {
        resolution: (160, 64).into(),
        ..default()
    };
    let bevy = DefaultPlugins
        .set(WinitPlugin {
            run_on_any_thread: true,
        })
        .set(WindowPlugin {
            primary_window: Some(window),
            ..default()
        });
    let mut app = App::new();
    app.add_plugins((bevy, GridOverlayPlugin)).add_systems(
        Compose,
        |mut canvas: ResMut<Canvas>| {
            let text = StyledText::parse("R");
            canvas.layer(Layer::UI).print(CellPoint(ivec2(1, 1)), &text);
        },
    );
    let world = app.world_mut();
    let mut view = world.resource_mut::<View>();
    (view.grid, view.cell_size) = (uvec2(10, 4), uvec2(8, 16));
    let zoomed = Projection::Orthographic(OrthographicProjection {
        scale: 0.3,
        ..OrthographicProjection::default_2d()
    });
    let turned = Transform::from_xyz(500.5, 33.3, 0.0).with_rotation(Quat::from_rotation_z(0.4));
    world.spawn((GridOverlay, zoomed, turned));
    let backdrop = Sprite::from_color(Color::srgb(0.0, 0.0, 1.0), Vec2::splat(2000.0));
    world.spawn((backdrop, Transform::from_xyz(0.0, 0.0, 900.0)));
    app.run();
}

/// Runs itself again with a display, as a Bevy game that has its own camera.
#[test]
#[ignore = "needs Xvfb"]
fn the_grid_lies_over_a_hosts_own_camera() {
    if std::env::var_os(IS_HOST).is_some() {
        return play_as_host();
    }
    let desktop = Desktop::new(160, 64);
    let mut host = Command::new(std::env::current_exe().unwrap());
    host.args(["the_grid_lies_over", "--ignored"])
        .env_remove("WAYLAND_DISPLAY");
    host.envs([
        (IS_HOST, "1"),
        ("DISPLAY", &desktop.display),
        ("WINIT_X11_SCALE_FACTOR", "1"),
    ]);
    let _host = Owned(host.stdout(std::process::Stdio::null()).spawn().unwrap());
    let is_drawn = |it: &Picture| it.is(0, 0, BLUE) && it.bounds(&[TEXT]).is_some();
    let picture = wait_until(|| desktop.picture(), is_drawn);
    assert_eq!(picture.ink(uvec2(48, 16)), in_the_font('R'));
    assert_eq!(picture.bounds(&[PAPER]), Some(URect::new(48, 16, 56, 32)));
}

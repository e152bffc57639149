//! A component of the game's own, written in RON. Fields that a scene leaves out take their defaults.
//!
//! Run it with `cargo run --example custom_component`, and add `-- --renderer terminal` for glyphs.

use std::f32::consts::TAU;

use bevy::prelude::*;
use glyphstage::prelude::*;
use glyphstage::scene::CheckApp;
use serde::{Deserialize, Serialize};

const GAME: &str = r#"Game(title: "Orbits", grid: (80, 24), cell_size: (8, 16), window_scale: 2)"#;

const SCENE: &str = r#"Scene(camera: (at: (-136, 0)), actors: [
    (components: [
        Glyph(text: "<fg=yellow>▄██▄\n▀██▀", anchor: Center),
        Renderable(source: Circle, color: "yellow"),
    ]),
    (components: [
        Orbit,
        Glyph(text: "<fg=red>●"),
        Renderable(source: Circle, size: (10, 10), color: "red"),
    ]),
    (components: [
        Orbit(radius: 88, seconds: 7),
        Glyph(text: "<fg=green>●"),
        Renderable(source: Circle, size: (14, 14), color: "green"),
    ]),
    (
        components: [
            Orbit(radius: 140, seconds: 20, turn: 0.25),
            Glyph(text: "<fg=cyan>●"),
            Renderable(source: Circle, size: (18, 18), color: "cyan"),
        ],
        children: [(components: [
            Orbit(radius: 24),
            Glyph(text: "<fg=white>•"),
            Renderable(source: Circle, size: (6, 6), color: "white"),
        ])],
    ),
    HudText(offset: (1, 1), text: "<fg=red>●</> Orbit"),
    HudText(offset: (1, 2), text: "<fg=green>●</> Orbit(radius: 88, seconds: 7)"),
    HudText(offset: (1, 3), text: "<fg=cyan>●</> Orbit(radius: 140, seconds: 20,\n        turn: 0.25)"),
    HudText(offset: (1, 5), text: "<fg=white>•</> Orbit(radius: 24)"),
    HudText(place: BottomLeft, text: " <fg=gray>{key:confirm} pause"),
    PauseOn(action: "confirm"),
])"#;

fn main() -> std::process::ExitCode {
    let files = [("game.ron", GAME), ("main.scene.ron", SCENE)];
    let files = GameFiles::from_memory(files.map(|(name, text)| (name, text.as_bytes())));
    glyphstage::run(files, plugin)
}

fn plugin(app: &mut App) {
    // As state it is part of each tick's hash, so a replay notices if it ever differs.
    app.register_state::<Orbit>("orbit")
        // A scene that fails this is refused before it plays, with the line and column.
        .add_component_check::<Orbit>(|orbit, _| {
            if orbit.seconds > 0.0 {
                Ok(())
            } else {
                Err("an orbit's `seconds` must be greater than 0".into())
            }
        })
        .add_systems(Simulation, revolve.in_set(Phase::Integrate));
}

/// Circles the actor's parent, or else the origin.
///
/// `reflect(Component)` offers it to scenes, and `reflect(Default)` lets them leave fields out.
/// Serde is needed only for state.
#[derive(Component, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
struct Orbit {
    radius: f32,
    /// The time for one lap.
    seconds: f32,
    /// How far round it is, from 0 to 1.
    turn: f32,
}

impl Default for Orbit {
    fn default() -> Self {
        Self {
            radius: 48.0,
            seconds: 3.0,
            turn: 0.0,
        }
    }
}

fn revolve(time: Res<Time>, mut bodies: Query<(&mut Orbit, &mut Transform)>) {
    for (mut orbit, mut transform) in &mut bodies {
        orbit.turn = (orbit.turn + time.delta_secs() / orbit.seconds).fract();
        let position = Rot2::radians(orbit.turn * TAU) * Vec2::X * orbit.radius;
        transform.translation = position.extend(transform.translation.z);
    }
}

//! Lets a viewer pause, step, speed up and seek in a recording.

use std::time::Duration;

use bevy::prelude::*;
use glyphstage_cells::{Canvas, Layer, StyledText};
use glyphstage_core::CellPoint;
use glyphstage_input::{DeviceEvent, Devices, Keystroke};

use crate::Playback;

const TICKS_PER_SECOND: u64 = 60;
const SEEK_TICKS: u64 = 5 * TICKS_PER_SECOND;
/// A far seek is spread over frames, so that the bar moves and keys are heard.
const TICKS_PER_FRAME: u64 = 240;
const LINGER: Duration = Duration::from_secs(3);
const HELP: &str = " Space pause  ←→ seek  , . step  ↑↓ speed  0-9 jump  Q quit";

/// While this resource exists, the devices steer the [`Playback`], and a bar shows its place.
#[derive(Resource, Debug, Default, Reflect)]
#[reflect(Resource, Default)]
pub struct PlaybackControls {
    /// Where a seek that is under way is going.
    goal: Option<u64>,
    is_paused: bool,
    /// The speed is 2 to this power.
    speed: i32,
    /// The real time of the viewer's latest key.
    used_at: Option<Duration>,
}

impl PlaybackControls {
    /// Whether the viewer has pressed any of the keys, and so may want to stay at the end.
    pub fn is_used(&self) -> bool {
        self.used_at.is_some()
    }

    /// Says whether the viewer wants to quit.
    fn press(&mut self, key: Keystroke, position: u64, ticks: u64, now: Duration) -> bool {
        let from = self.goal.unwrap_or(position);
        match (key.key, key.character) {
            (Some(KeyCode::Escape | KeyCode::KeyQ), _) | (_, Some('q')) => return true,
            (Some(KeyCode::Space), _) => self.is_paused = !self.is_paused,
            (Some(KeyCode::ArrowLeft), _) => self.goal = Some(from.saturating_sub(SEEK_TICKS)),
            (Some(KeyCode::ArrowRight), _) => self.goal = Some(from + SEEK_TICKS),
            (Some(KeyCode::ArrowUp), _) => self.speed = (self.speed + 1).min(3),
            (Some(KeyCode::ArrowDown), _) => self.speed = (self.speed - 1).max(-3),
            (Some(KeyCode::Home), _) => self.goal = Some(0),
            (Some(KeyCode::End), _) => self.goal = Some(ticks),
            (_, Some(',')) => (self.goal, self.is_paused) = (Some(from.saturating_sub(1)), true),
            (_, Some('.')) => (self.goal, self.is_paused) = (Some(from + 1), true),
            (_, Some(digit @ '0'..='9')) => {
                self.goal = Some(ticks * u64::from(digit as u8 - b'0') / 10);
            }
            _ => return false,
        }
        self.goal = self.goal.map(|goal| goal.min(ticks).max(1));
        self.used_at = Some(now);
        false
    }
}

pub(crate) fn steer(world: &mut World) {
    let mut playback = world.resource_mut::<Playback>();
    let (position, ticks) = (
        playback.allow_seeking().position(),
        playback.recording().ticks(),
    );
    let now = world.get_resource_or_init::<Time<Real>>().elapsed();
    for event in world.resource_mut::<Devices>().take_events() {
        if let DeviceEvent::KeyDown(key) = event
            && world
                .resource_mut::<PlaybackControls>()
                .press(key, position, ticks, now)
        {
            world.write_message(AppExit::Success);
        }
    }
    if let Some(goal) = world.resource::<PlaybackControls>().goal {
        Playback::seek(world, goal, TICKS_PER_FRAME);
        let playback = world.resource::<Playback>();
        if playback.position() >= goal || playback.outcome().is_some() {
            world.resource_mut::<PlaybackControls>().goal = None;
        }
    }
    let &PlaybackControls {
        goal,
        is_paused,
        speed,
        ..
    } = world.resource();
    let is_still = is_paused || goal.is_some() || world.resource::<Playback>().outcome().is_some();
    let mut time = world.get_resource_or_init::<Time<Virtual>>();
    time.set_relative_speed(if is_still { 0.0 } else { 2_f32.powi(speed) });
}

pub(crate) fn draw_bar(
    playback: Res<Playback>,
    controls: Res<PlaybackControls>,
    real: Res<Time<Real>>,
    mut canvas: ResMut<Canvas>,
) {
    let (position, ticks, size) = (
        playback.position(),
        playback.recording().ticks(),
        canvas.size(),
    );
    let time = |ticks: u64| {
        format!(
            "{}:{:02}",
            ticks / TICKS_PER_SECOND / 60,
            ticks / TICKS_PER_SECOND % 60
        )
    };
    let pace = match controls.speed {
        _ if controls.is_paused || playback.outcome().is_some() => format!("tick {position}"),
        speed @ 0.. => format!("×{}", 1 << speed),
        speed => format!("×1/{}", 1 << -speed),
    };
    let differs = playback
        .divergence()
        .map(|tick| format!("differs from tick {tick} "))
        .unwrap_or_default();
    let (left, right) = (
        format!(" {} ", time(position)),
        format!(" {}  {pace:10} {differs}", time(ticks)),
    );
    let length = (size.x as usize).saturating_sub(left.len() + right.chars().count());
    let done = (length as u64 * position / ticks.max(1)) as usize;
    let bar = format!(
        "{left}<fg=bright-yellow>{}</><fg=gray>{}</>{right}",
        "━".repeat(done),
        "─".repeat(length - done)
    );

    // Until the viewer reaches for it, the bar lies under the game's own UI, whose layer's name sorts later.
    let is_in_use = controls.is_paused
        || controls
            .used_at
            .is_some_and(|at| real.elapsed() < at + LINGER);
    let shows_help = is_in_use || real.elapsed() < LINGER;
    let order = if is_in_use {
        Layer::TRANSITION.order() + 1
    } else {
        Layer::UI.order()
    };
    let rows = [
        Some(bar),
        shows_help.then(|| format!("{HELP:0$}", size.x as usize)),
    ];
    let mut painter = canvas.layer(Layer::new("playback", order));
    for (row, markup) in (0..size.y as i32).rev().zip(rows.into_iter().flatten()) {
        painter.print(
            CellPoint(ivec2(0, row)),
            &StyledText::parse(&format!("<fg=bright-white;bg=#1b1b24>{markup}")),
        );
    }
}

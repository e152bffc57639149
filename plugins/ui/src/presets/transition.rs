//! Covers the grid, and uncovers it again.

use bevy::prelude::*;
use glyphstage_cells::{Canvas, Cell, CellColor, CellStyle, Layer};
use glyphstage_core::{CellPoint, PlayerSettings, cells_of};
use serde::{Deserialize, Serialize};

/// Each way.
const SECONDS: f32 = 0.24;
const WIPE_STEPS: u32 = 24;

/// How a [`Transition`] looks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum TransitionKind {
    /// Nothing shows, and no time passes.
    Cut,
    /// Shades of black that grow denser.
    #[default]
    Fade,
    /// A black curtain from the left.
    Wipe,
}

/// Covers the grid in 240 ms, sends [`Covered`], and uncovers it in as long again.
///
/// It goes on while the world is paused. With reduced motion it is always a cut.
#[derive(Resource, Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Transition {
    kind: TransitionKind,
    is_covering: bool,
    /// From 0 to 1.
    cover: f32,
}

/// Sent, and triggered, when a [`Transition`] hides everything: the time to change what is behind it.
#[derive(Event, Message, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Covered;

impl Transition {
    /// Begins to cover the grid, from as much of it as is covered now.
    pub fn play(&mut self, kind: TransitionKind) {
        (self.kind, self.is_covering) = (kind, true);
    }

    /// Whether it is covering or uncovering.
    pub fn is_playing(&self) -> bool {
        self.is_covering || self.cover > 0.0
    }
}

pub(super) fn advance(
    (time, settings): (Res<Time>, Res<PlayerSettings>),
    mut transition: ResMut<Transition>,
    mut commands: Commands,
) {
    if !transition.is_playing() {
        return;
    }
    let is_cut = settings.reduced_motion || transition.kind == TransitionKind::Cut;
    let way = if transition.is_covering { 1.0 } else { -1.0 };
    let cover = (transition.cover + way * time.delta_secs() / SECONDS).clamp(0.0, 1.0);
    transition.cover = if is_cut { 0.0 } else { cover };
    if transition.is_covering && (is_cut || cover == 1.0) {
        transition.is_covering = false;
        commands.write_message(Covered);
        commands.trigger(Covered);
    }
}

pub(super) fn draw(transition: Res<Transition>, mut canvas: ResMut<Canvas>) {
    let (grid, cover) = (canvas.size(), transition.cover);
    if cover == 0.0 {
        return;
    }
    let black = CellStyle::colored(CellColor::Rgb([0; 3]));
    let solid = Cell::new("█", black.on(CellColor::Rgb([0; 3])));
    let mut painter = canvas.layer(Layer::TRANSITION.see_through());
    if transition.kind == TransitionKind::Wipe {
        let steps = WIPE_STEPS.min(grid.x).max(1);
        let columns = (grid.x * (cover * steps as f32).ceil() as u32).div_ceil(steps);
        return painter.fill(IRect::new(0, 0, columns as i32, grid.y as i32), solid);
    }
    let [light, medium, dark] = ["░", "▒", "▓"].map(|shade| Cell::new(shade, black));
    for at in cells_of(URect::from_corners(UVec2::ZERO, grid)) {
        // A shade replaces a terminal's glyph, so cells set out at different times, in no visible pattern.
        let lag = ((at.x * 49 + at.y * 37) % 65) as f32 / 65.0 * 1.5;
        let density = (cover * 5.5 - lag).ceil() as usize;
        if let Some(index) = density.checked_sub(1) {
            painter.put(
                CellPoint(at.as_ivec2()),
                [light, medium, dark, solid][index.min(3)],
            );
        }
    }
}

//! Text that is fixed to the grid.

use bevy::prelude::*;
use glyphstage_cells::{Align, Border, Canvas, CellStyle, GridPlace, Layer, StyledText};
use glyphstage_core::{CellPoint, Clock, DisplayPose, Off, SpawnKey};
use glyphstage_text::LiveText;
use serde::{Deserialize, Serialize};

/// As wide as the widest grid.
const MAX_WIDTH: u16 = 512;

/// Text in [`Layer::HUD`], which ignores the camera.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Reflect, Deserialize, Serialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(SpawnKey)]
#[non_exhaustive]
pub struct HudText {
    /// Text with markup. `{coins}` shows an expression, and `{key:confirm}` an action's control.
    pub text: String,
    /// The top left by default.
    pub place: GridPlace,
    /// Columns to the right of there, and rows down.
    pub offset: IVec2,
    /// Wraps it to this many columns, and pads it to them.
    pub width: Option<u16>,
    /// Where each row sits in that width, or in the width of the longest.
    pub align: Align,
    /// Puts a frame round it.
    pub border: Option<Border>,
    /// Shows it only while the game is paused.
    pub when_paused: bool,
}

impl HudText {
    /// Text at a place on the grid.
    pub fn new(text: impl Into<String>, place: GridPlace) -> Self {
        Self {
            text: text.into(),
            place,
            ..default()
        }
    }

    /// The text as it shows on a grid, and its top left.
    fn laid_out(&self, mut text: StyledText, grid: IVec2) -> (StyledText, IVec2) {
        let width = self.width.map(|width| width.min(MAX_WIDTH));
        if let Some(width) = width {
            text = text.wrapped(width);
        }
        let edge = self.border.map_or(IVec2::ZERO, |_| ivec2(4, 2));
        let mut size = text.size();
        if width.is_some() || self.align != Align::Left {
            size.x = width.map_or(size.x.min(MAX_WIDTH.into()), i32::from);
        }
        let corner = self
            .place
            .corner(size + edge, grid)
            .saturating_add(self.offset);
        // Padding costs the width times the rows, so rows that are off the grid are left out.
        let skipped = corner.y.saturating_neg().saturating_sub(1).clamp(0, size.y);
        let rows = text.rows().skip(skipped as usize).take(grid.y as usize + 2);
        text = StyledText::from_rows(rows.map(<[_]>::to_vec));
        if width.is_some() || self.align != Align::Left || self.border.is_some() {
            text = text.aligned(self.align, size.x.min(u16::MAX.into()) as u16);
        }
        if let Some(border) = self.border {
            text = text.framed(border, CellStyle::default());
        }
        (text, corner + ivec2(0, skipped))
    }
}

type Huds<'w, 's> =
    Query<'w, 's, (&'static SpawnKey, Entity, &'static HudText), Without<Off<HudText>>>;

pub(crate) fn draw_hud(huds: Huds, mut access: ParamSet<(&World, ResMut<Canvas>)>) {
    for (_, entity, hud) in huds.iter().sort::<&SpawnKey>() {
        let world = access.p0();
        if hud.when_paused && !world.resource::<Clock>().is_paused() {
            continue;
        }
        let opacity = world
            .get::<DisplayPose>(entity)
            .map_or(1.0, |pose| pose.opacity.min(1.0));
        if opacity <= 0.0 {
            continue;
        }
        let text = LiveText::of(world).on(entity).resolve(&hud.text);
        let mut canvas = access.p1();
        let (text, corner) = hud.laid_out(text, canvas.size().as_ivec2());
        canvas
            .layer(Layer::HUD)
            .print(CellPoint(corner), &text.faded(opacity));
    }
}

//! Text that is fixed to the grid.

use bevy::prelude::*;
use glyphstage_cells::{Align, Border, Canvas, CellStyle, GridPlace, Layer, StyledText};
use glyphstage_core::{CellPoint, Clock, Off, SpawnKey};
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

    fn laid_out(&self, mut text: StyledText) -> StyledText {
        if let Some(width) = self.width.map(|width| width.min(MAX_WIDTH)) {
            text = text.wrapped(width).aligned(self.align, width);
        } else if self.align != Align::Left {
            text = text.aligned(self.align, text.size().x.min(MAX_WIDTH.into()) as u16);
        }
        match self.border {
            Some(border) => text.framed(border, CellStyle::default()),
            None => text,
        }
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
        let text = hud.laid_out(LiveText::of(world).on(entity).resolve(&hud.text));
        let mut canvas = access.p1();
        let corner = hud.place.corner(text.size(), canvas.size().as_ivec2());
        canvas
            .layer(Layer::HUD)
            .print(CellPoint(corner.saturating_add(hud.offset)), &text);
    }
}

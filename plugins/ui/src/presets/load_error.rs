//! Shows why the game's files could not be read again, over the top of the grid.

use bevy::prelude::*;
use glyphstage_cells::{Border, Canvas, CellColor, CellStyle, Layer, StyledText};
use glyphstage_core::CellPoint;
use glyphstage_schema::{LoadError, Problem};

pub(super) fn draw(error: If<Res<LoadError>>, mut canvas: ResMut<Canvas>) {
    let width = canvas.size().x.saturating_sub(4).clamp(1, 508) as u16;
    let mut errors = error
        .problems()
        .iter()
        .filter(|problem| !problem.is_warning);
    let mut text = StyledText::parse("<fg=bright-white;bg=#5a1d24>");
    text.push_plain(&errors.next().map(Problem::to_string).unwrap_or_default());
    match errors.count() {
        0 => {}
        more => text.push_plain(&format!("\nand {more} more; `check` lists them all")),
    }
    let frame = CellStyle::colored(CellColor::Indexed(9));
    let text = text
        .wrapped(width)
        .aligned(default(), width)
        .framed(Border::Thick, frame);
    let layer = Layer::new("load error", Layer::TRANSITION.order() + 1);
    canvas.layer(layer).print(CellPoint(IVec2::ZERO), &text);
}

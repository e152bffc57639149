//! Actors as text.

use bevy::math::Affine2;
use bevy::prelude::*;
use glyphstage_cells::{Canvas, Cell, CellColor, CellStyle, DrawOrder, Painter, StyledText};
use glyphstage_core::{
    CellPoint, DisplayPose, GameFiles, Glide, Placements, SpawnKey, TagLookup, View, WorldPoint,
    planar,
};
use glyphstage_tilemap::{Fog, Parallaxes, Seen};
use serde::{Deserialize, Serialize};

use crate::impact::flash_text;
use crate::{Anchor, Looks, Renderable};

/// Shows an entity as text. Glyphs cover each other as [`Renderable`]s do.
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect, Deserialize, Serialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Transform, SpawnKey)]
#[non_exhaustive]
pub struct Glyph {
    /// Text with markup and fields in braces, of any number of rows: `@` by default.
    pub text: String,
    /// The part of the text that is in the cell of the entity's position: its first by default.
    pub anchor: Anchor,
}

impl Default for Glyph {
    fn default() -> Self {
        Self::new("@")
    }
}

impl Glyph {
    /// Text with markup.
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            anchor: Anchor::Corner,
        }
    }

    /// Sets [`Self::anchor`].
    #[must_use]
    pub fn with_anchor(mut self, anchor: Anchor) -> Self {
        self.anchor = anchor;
        self
    }
}

pub(crate) fn draw_actors(
    view: Res<View>,
    fog: Res<Fog>,
    files: Res<GameFiles>,
    actors: Query<(
        (Entity, &SpawnKey),
        &Transform,
        (Has<ChildOf>, Has<Glide>, Has<DisplayPose>),
        Looks,
    )>,
    (placements, parallaxes): (Placements, Parallaxes),
    tags: TagLookup,
    mut canvas: ResMut<Canvas>,
) {
    let in_view = Rect::from_center_size(view.center, view.extent());
    let cell_side = view.cell_extent().max_element();
    for ((entity, &key), local, (is_child, has_glide, has_pose), looks) in &actors {
        let mut to_world = planar(local);
        let mut opacity = 1.0;
        let mut position = local.translation;
        let mut glide = Vec2::ZERO;
        // Most actors have no parent, glide or display pose, and so need no look-ups.
        if is_child || has_glide || has_pose {
            (to_world, opacity) = placements.drawn(entity).unwrap_or((to_world, opacity));
            position = placements.position(entity).unwrap_or(position);
            glide = placements.glide(entity);
        }
        if is_child || looks.parallax().is_some() {
            to_world.translation += parallaxes.offset(entity, &view);
        }
        let flash = looks.apply_impact(&mut to_world, &mut opacity);
        let at = to_world.translation;
        if !at.is_finite() || opacity == 0.0 || fog.at(position.truncate()) != Seen::Now {
            continue;
        }
        // One cell of a tree would hide all of the player.
        let order = if tags.is_player(entity) {
            DrawOrder::of_player(key)
        } else {
            looks.order(position + glide.extend(0.0))
        };
        if let Some(glyph) = looks.glyph() {
            // Parsing is the expensive step, so cull first: no text takes more cells than it has
            // bytes.
            let reach = (glyph.text.len() + 3) as f32 * cell_side;
            if in_view.inflate(reach).contains(at) {
                let mut text = StyledText::parse(&glyph.text).faded(opacity);
                if let Some(color) = flash {
                    flash_text(&mut text, color);
                }
                let first = first_cell(&view, at, text.size(), glyph.anchor);
                canvas.in_order(order).print(first, &text);
            }
        } else if let Some(art) = looks.art() {
            let (area, image) = art
                .resolve(&files)
                .map_or((art.area(None), None), |art| (art.area, art.image));
            let color = image.map_or(Srgba::WHITE, |(picture, _)| {
                Srgba::from_u8_array_no_alpha(picture.mean_color())
            });
            if let Some(mut block) = block_for(art, color.with_alpha(color.alpha * opacity)) {
                block.style.foreground = flash.map_or(block.style.foreground, CellColor::Rgb);
                fill_art_area(&mut canvas.in_order(order), &view, area, to_world, block);
            }
        }
    }
}

/// The top left of `size` cells whose `anchor` is as near to `point` as cells allow.
pub(crate) fn first_cell(view: &View, point: Vec2, size: IVec2, anchor: Anchor) -> CellPoint {
    let to_first = (size - 1).as_vec2() * anchor.fraction() * view.cell_extent();
    view.world_to_cell(WorldPoint(point + to_first * vec2(-1.0, 1.0)))
}

/// The cell that stands in for art: a block in the art's colour, denser the more opaque the art is.
fn block_for(art: &Renderable, image_color: Srgba) -> Option<Cell> {
    let color = Srgba::from_vec4(art.tint().to_srgba().to_vec4() * image_color.to_vec4());
    let quarters = (color.alpha * 4.0).ceil() as usize;
    let shade = ["░", "▒", "▓", "█"].get(quarters.checked_sub(1)?)?;
    let style = CellStyle::colored(CellColor::Rgb(color.to_u8_array_no_alpha()));
    Some(Cell::new(shade, style))
}

/// Fills the cells under the bounding box of `area` with `block`.
fn fill_art_area(painter: &mut Painter, view: &View, area: Rect, to_world: Affine2, block: Cell) {
    // Small enough that the box's corners cannot overflow.
    const MAX_CELLS: IVec2 = IVec2::splat(1 << 24);
    let size = to_world.matrix2.abs() * area.size();
    if size.min_element() > 0.0 {
        let cells = (size / view.cell_extent()).round().as_ivec2();
        let cells = cells.clamp(IVec2::ONE, MAX_CELLS);
        let center = to_world.transform_point2(area.center());
        let min = *first_cell(view, center, cells, Anchor::Center);
        let max = min.saturating_add(cells);
        painter.fill(IRect { min, max }, block);
    }
}

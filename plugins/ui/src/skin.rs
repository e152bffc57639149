//! Nine-slices that take the place of lines and fills where art can be shown.

use bevy::prelude::*;
use glyphstage_cells::{Canvas, CellColor, CellSkin};
use glyphstage_core::PlayerSettings;
use serde::Deserialize;

use crate::Themes;
use crate::paint_context::PaintContext;

/// Draws panels, buttons and bars from an image, in a window and in a page. It goes with the theme
/// that the game starts in. A part that is `None` is drawn in cells.
#[derive(Resource, Clone, Debug, Default, PartialEq, Eq, Reflect, Deserialize)]
#[reflect(Resource, Default)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Skin {
    /// The image's path in the game's folder.
    pub image: String,
    /// A panel, with its border.
    pub panel: Option<NineSlice>,
    /// A button.
    pub button: Option<NineSlice>,
    /// A button that has the focus or is pressed.
    pub active_button: Option<NineSlice>,
    /// An empty bar.
    pub bar: Option<NineSlice>,
    /// The filled part of a bar, which the bar's own colour tints.
    pub bar_fill: Option<NineSlice>,
}

/// A part of an image whose border keeps its size while its middle stretches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Deserialize)]
#[serde(deny_unknown_fields)]
#[doc(alias = "NinePatch")]
pub struct NineSlice {
    /// Left, top, width and height, in pixels.
    pub rect: (u16, u16, u16, u16),
    /// The pixels along each edge that do not stretch across it.
    #[serde(default)]
    pub border: u16,
}

impl NineSlice {
    pub(crate) fn region(self) -> URect {
        let (left, top, width, height) = self.rect;
        let min = uvec2(left.into(), top.into());
        URect::from_corners(min, min + uvec2(width.into(), height.into()))
    }

    /// The part that stretches both ways, unless the border leaves none.
    pub(crate) fn center(self) -> Option<URect> {
        let (region, border) = (self.region(), u32::from(self.border));
        (region.size().min_element() > 2 * border)
            .then(|| URect::from_corners(region.min + border, region.max - border))
    }
}

impl Skin {
    pub(crate) fn parts(&self) -> [(&'static str, Option<NineSlice>); 5] {
        [
            ("panel", self.panel),
            ("button", self.button),
            ("active_button", self.active_button),
            ("bar", self.bar),
            ("bar_fill", self.bar_fill),
        ]
    }
}

/// The skin's share of painting one root of the UI.
pub(crate) struct SkinPainter {
    skin: Skin,
    drawn: Vec<CellSkin>,
    /// Cells that a nine-slice lies under, each with the background that gives way to it.
    covered: Vec<(IRect, CellColor)>,
}

impl SkinPainter {
    /// Gives `None` if the UI is to be drawn in cells.
    pub(crate) fn begin(world: &World, canvas: &mut Canvas) -> Option<Self> {
        let (skin, themes) = (world.resource::<Skin>(), world.resource::<Themes>());
        let suits_theme =
            themes.is_light(*world.resource::<PlayerSettings>()) == themes.starts_light;
        (suits_theme && !skin.image.is_empty() && canvas.skins_mut().is_some()).then(|| Self {
            skin: skin.clone(),
            drawn: Vec::new(),
            covered: Vec::new(),
        })
    }

    pub(crate) fn finish(self, canvas: &mut Canvas) {
        if let Some(all) = canvas.skins_mut() {
            all.extend(self.drawn);
        }
    }

    /// Whether a cell of the grid with this background lets a nine-slice show through.
    pub(crate) fn shows_through(&self, at: IVec2, background: Option<CellColor>) -> bool {
        let mut covered = self.covered.iter();
        covered.any(|&(area, own)| background == Some(own) && crate::rect::contains_cell(area, at))
    }

    fn draw(&mut self, part: NineSlice, cells: Rect, tint: [u8; 3]) {
        self.drawn.extend(part.center().map(|center| CellSkin {
            image: self.skin.image.clone(),
            region: part.region(),
            center,
            cells,
            tint,
        }));
    }
}

impl PaintContext<'_, '_> {
    /// Lays a part of the skin under some of the node's cells, in place of `background`. Returns
    /// false if they must be drawn in cells, since art can be neither clipped nor faded.
    pub(crate) fn lay_skin(
        &mut self,
        part: impl FnOnce(&Skin) -> Option<NineSlice>,
        cells: IRect,
        background: Option<CellColor>,
    ) -> bool {
        let cells = IRect::from_corners(self.area.min + cells.min, self.area.min + cells.max);
        let is_whole = self.opacity == 1.0
            && self.clip.intersect(cells) == cells
            && self.cutout.intersect(cells).is_empty();
        let Some(painter) = self.skin.as_mut().filter(|_| is_whole) else {
            return false;
        };
        let Some(part) = part(&painter.skin) else {
            return false;
        };
        painter.draw(part, cells.as_rect(), [u8::MAX; 3]);
        painter
            .covered
            .extend(background.map(|color| (cells, color)));
        self.painter.erase(cells);
        true
    }

    /// Draws a bar over some columns of the first row. Returns false if it must be drawn in cells.
    pub(crate) fn skin_bar(&mut self, track: IRect, share: f32, color: Option<CellColor>) -> bool {
        let fill = self.skin.as_ref().and_then(|painter| painter.skin.bar_fill);
        let is_laid = self.lay_skin(|skin| fill.and(skin.bar), track, None);
        if let Some((painter, fill)) = self
            .skin
            .as_mut()
            .zip(fill)
            .filter(|_| is_laid && share > 0.0)
        {
            let corner = (self.area.min + track.min).as_vec2();
            let size = track.size().as_vec2() * vec2(share, 1.0);
            let tint = color.and_then(CellColor::rgb).unwrap_or([u8::MAX; 3]);
            painter.draw(fill, Rect::from_corners(corner, corner + size), tint);
        }
        is_laid
    }
}

//! The layers that a picture is drawn in.

use std::collections::BTreeMap;

use bevy::prelude::*;
use glyphstage_core::{CellPoint, View};

use crate::{Cell, CellImage, CellSkin, DrawOrder, Layer, Painter, Screen};

/// The cells kept beyond the view's edge, since a window scrolls the world by parts of a cell.
const OVERSCAN: i32 = 2;

/// The picture, as what was written to each layer. An unwritten cell is transparent.
#[derive(Resource, Debug, Default, Reflect)]
#[reflect(Resource)]
pub struct Canvas {
    grid: IRect,
    view: IRect,
    layers: BTreeMap<Layer, LayerWrites>,
    #[reflect(ignore)]
    pub(crate) secondary: Vec<Canvas>,
    /// The images over the interface, unless the renderer shows none.
    #[reflect(ignore)]
    pub(crate) images: Option<Vec<CellImage>>,
    #[reflect(ignore)]
    skins: Vec<CellSkin>,
    /// The light on each cell of the view, row by row. In full light it is empty.
    light: Vec<[u8; 3]>,
}

/// The cells that were written to one layer, in the order of writing.
#[derive(Debug, Default, Reflect)]
struct LayerWrites {
    cells: Vec<(IVec2, Cell)>,
    /// The order of each painter, and the index of its first cell.
    starts: Vec<(DrawOrder, usize)>,
}

impl LayerWrites {
    /// The cells of each painter, from the back. The sort is stable, so of two painters with equal
    /// orders the later covers the earlier.
    fn sorted_runs(&self) -> impl Iterator<Item = (DrawOrder, &[(IVec2, Cell)])> {
        let starts = self.starts.iter().map(|&(_, start)| start);
        let ends = starts.skip(1).chain([self.cells.len()]);
        let mut runs: Vec<_> = self.starts.iter().zip(ends).collect();
        runs.sort_by_key(|((order, _), _)| order);
        runs.into_iter()
            .map(|(&(order, start), end)| (order, &self.cells[start..end]))
    }
}

impl Canvas {
    /// The images that a renderer with art draws over the interface.
    pub fn images(&self) -> &[CellImage] {
        self.images.as_deref().unwrap_or_default()
    }

    /// Like [`Self::images`], to add to. There is no list if the renderer shows only cells.
    pub fn images_mut(&mut self) -> Option<&mut Vec<CellImage>> {
        self.images.as_mut()
    }

    /// The nine-slices that a renderer with art draws under the interface's cells, from the back.
    pub fn skins(&self) -> &[CellSkin] {
        &self.skins
    }

    /// Like [`Self::skins`], to add to. There is no list if the renderer shows only cells.
    pub fn skins_mut(&mut self) -> Option<&mut Vec<CellSkin>> {
        self.images.is_some().then_some(&mut self.skins)
    }

    /// Multiplies the colours of all that is behind [`DrawOrder::LIGHT`]. `colors` has one for each of
    /// the view's [cells](View::cells), row by row.
    pub fn set_light(&mut self, colors: Vec<[u8; 3]>) {
        self.light = colors;
    }

    /// Columns and rows.
    pub fn size(&self) -> UVec2 {
        self.grid.max.as_uvec2()
    }

    /// Starts drawing in a layer.
    pub fn layer(&mut self, layer: Layer) -> Painter<'_> {
        self.painter(layer, DrawOrder::of_layer(layer))
    }

    /// Starts drawing a map or an actor, in the layer that its depth belongs to.
    ///
    /// The cells cover those of a lesser order, whichever were drawn first. Use this to draw a look
    /// of your own among the kit's maps and actors.
    pub fn in_order(&mut self, order: DrawOrder) -> Painter<'_> {
        self.painter(order.layer(), order)
    }

    fn painter(&mut self, layer: Layer, order: DrawOrder) -> Painter<'_> {
        let writes = self.layers.entry(layer).or_default();
        writes.starts.push((order, writes.cells.len()));
        Painter {
            bounds: if layer.is_world() {
                self.view.inflate(OVERSCAN)
            } else {
                self.grid
            },
            is_opaque: !layer.is_see_through(),
            writes: &mut writes.cells,
        }
    }

    /// The layers that have been written to, from the lowest.
    pub fn layers(&self) -> impl Iterator<Item = Layer> {
        let used = self
            .layers
            .iter()
            .filter(|(_, writes)| !writes.cells.is_empty());
        used.map(|(&layer, _)| layer)
    }

    /// The cells of a layer that have been written to so far, some of them more than once.
    pub fn written(&self, layer: Layer) -> impl Iterator<Item = CellPoint> {
        let writes = self.layers.get(&layer).into_iter();
        writes
            .flat_map(|writes| &writes.cells)
            .map(|&(at, _)| CellPoint(at))
    }

    /// All layers as one picture.
    pub fn flatten(&self) -> Screen {
        self.flatten_where(|_| true)
    }

    /// The layers for which `include` is true, as one picture of the whole grid.
    ///
    /// A renderer that draws art uses this to show the interface apart from the world.
    pub fn flatten_where(&self, include: impl Fn(Layer) -> bool) -> Screen {
        let mut screen = Screen::new(self.size());
        for (index, canvas) in self.views().enumerate() {
            if index > 0 {
                screen.erase(canvas.view.intersect(self.grid));
            }
            canvas.paint(&mut screen, self.grid, canvas.view, true, |layer| {
                layer.is_world() && include(layer)
            });
        }
        self.paint(&mut screen, self.grid, self.grid, false, |layer| {
            !layer.is_world() && include(layer)
        });
        screen
    }

    /// This canvas, and then one for each of the [`SecondaryViews`](glyphstage_core::SecondaryViews).
    pub fn views(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.secondary)
    }

    /// The world's layers for which `include` is true as one picture, with the cell at its top
    /// left.
    ///
    /// The picture reaches a little beyond the view, so that a renderer which scrolls by parts of a
    /// cell has no gap at the edge.
    pub fn flatten_world(&self, include: impl Fn(Layer) -> bool) -> (CellPoint, Screen) {
        let area = self.view.inflate(OVERSCAN);
        let mut screen = Screen::new(area.size().as_uvec2());
        self.paint(&mut screen, area, area, true, |layer| {
            layer.is_world() && include(layer)
        });
        (CellPoint(area.min), screen)
    }

    pub(crate) fn reset(&mut self, view: &View) {
        self.grid = IRect::from_corners(IVec2::ZERO, view.grid.as_ivec2());
        self.view = view.cells();
        self.skins.clear();
        self.light.clear();
        self.layers.retain(|_, writes| !writes.cells.is_empty());
        for writes in self.layers.values_mut() {
            writes.cells.clear();
            writes.starts.clear();
        }
    }

    /// Puts the cells of the chosen layers that are within `bounds` on a screen that covers `area`.
    fn paint(
        &self,
        screen: &mut Screen,
        area: IRect,
        bounds: IRect,
        mut needs_light: bool,
        include: impl Fn(Layer) -> bool,
    ) {
        for (_, writes) in self.layers.iter().filter(|(layer, _)| include(**layer)) {
            for (order, run) in writes.sorted_runs() {
                if order > DrawOrder::LIGHT && std::mem::take(&mut needs_light) {
                    self.apply_light(screen, area);
                }
                for (at, cell) in run.iter().filter(|(at, cell)| cell.fits(*at, bounds)) {
                    screen.put((at - area.min).as_uvec2(), *cell);
                }
            }
        }
        if needs_light {
            self.apply_light(screen, area);
        }
    }

    /// The view is always within the `area` that the screen covers.
    fn apply_light(&self, screen: &mut Screen, area: IRect) {
        let rows = self.light.chunks(self.view.width().max(1) as usize);
        for (y, row) in (self.view.min.y..self.view.max.y).zip(rows) {
            screen.light_row((self.view.min.with_y(y) - area.min).as_uvec2(), row);
        }
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::{CellColor, StyledText};

    pub(crate) fn canvas(columns: u32, rows: u32) -> Canvas {
        let (mut canvas, mut view) = (Canvas::default(), View::default());
        view.grid = uvec2(columns, rows);
        canvas.reset(&view);
        canvas
    }

    fn print(canvas: &mut Canvas, layer: Layer, column: i32, text: &str) {
        let at = CellPoint(ivec2(column, 0));
        canvas.layer(layer).print(at, &StyledText::parse(text));
    }

    #[test]
    fn covering_half_a_wide_glyph_blanks_the_other_half_until_it_is_uncovered() {
        let mut canvas = canvas(7, 1);
        print(&mut canvas, Layer::HUD, 1, "xy");
        print(&mut canvas, Layer::TERRAIN, 0, "世界世界");
        assert_eq!(canvas.flatten().rows(), [" xy 世 "]);
        assert_eq!(
            canvas.flatten_where(|layer| layer != Layer::HUD).rows(),
            ["世界世 "]
        );
    }

    #[test]
    fn layers_stack_in_their_order_whatever_order_they_are_drawn_in() {
        let stack = [
            Layer::TERRAIN,
            Layer::WORLD_TEXT,
            Layer::of_sprites(0.0).unwrap(),
            Layer::new("labels", 0),
            Layer::of_sprites(999.5).unwrap(),
            Layer::UI,
            Layer::HUD,
            Layer::MODAL,
            Layer::NOTIFICATIONS,
            Layer::TRANSITION,
        ];
        let mut canvas = canvas(10, 1);
        for (index, layer) in stack.into_iter().enumerate().rev() {
            let digits = index.to_string().repeat(10);
            print(&mut canvas, layer, index as i32, &digits);
        }
        assert_eq!(canvas.flatten().rows(), ["0123456789"]);
        for depth in [-0.5, 1000.0, f32::NAN] {
            assert_eq!(Layer::of_sprites(depth), None);
        }
    }

    #[test]
    fn text_hides_the_ground_and_a_sprite_stands_on_it() {
        let mut canvas = canvas(3, 1);
        print(&mut canvas, Layer::TERRAIN, 0, "<bg=green>...</>");
        print(&mut canvas, Layer::of_sprites(5.0).unwrap(), 0, "@@");
        print(&mut canvas, Layer::UI, 1, " ");
        let screen = canvas.flatten();
        assert_eq!(screen.rows(), ["@ ."]);
        let backgrounds = [0, 1].map(|x| screen.cell(uvec2(x, 0)).unwrap().style.background);
        assert_eq!(
            backgrounds,
            [CellColor::Indexed(2), CellColor::Default].map(Some)
        );
    }

    #[test]
    fn the_world_ends_at_the_viewport_and_the_interface_does_not() {
        let (mut canvas, mut view) = (Canvas::default(), View::default());
        (view.grid, view.viewport) = (uvec2(8, 1), Some(URect::new(3, 0, 6, 1)));
        canvas.reset(&view);
        print(&mut canvas, Layer::WORLD_TEXT, 0, "abcde界h");
        print(&mut canvas, Layer::HUD, 0, "H");
        assert_eq!(canvas.flatten().rows(), ["H  de   "]);
        let (corner, world) = canvas.flatten_world(|_| true);
        assert_eq!((*corner, &*world.rows()[2]), (ivec2(1, -2), "bcde界h"));
    }
}

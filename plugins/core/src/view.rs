//! The grid that the game shows on, and the three kinds of point.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Stage;

/// A point in the world: y up, one unit per logical pixel at zoom 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deref, Serialize, Deserialize, Reflect)]
pub struct WorldPoint(pub Vec2);

/// A point on the grid in logical pixels from its top-left corner: y down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deref, Serialize, Deserialize, Reflect)]
pub struct ScreenPoint(pub Vec2);

/// A cell of the grid as `(column, row)` from the top left. It may lie outside the grid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deref, Serialize, Deserialize, Reflect)]
pub struct CellPoint(pub IVec2);

/// How much of the world a viewport shows at zoom 1. Sizes are in world units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub enum Scaling {
    /// A unit to each logical pixel, so that a larger viewport shows more.
    #[default]
    Adaptive,
    /// All of this size, as large as it fits, with bars beside it.
    Fit(Vec2),
    /// As much of this size as fills the viewport, with the rest cropped.
    Fill(Vec2),
    /// Like `Fit`, but enlarged only by a whole number, or shrunk by one.
    Whole(Vec2),
}

impl Scaling {
    /// The logical pixels for each unit, and those that the picture takes of `room`.
    fn apply(self, room: Vec2) -> (f32, Vec2) {
        let (factor, size) = match self {
            Self::Adaptive => return (1.0, room),
            Self::Fit(size) => ((room / size).min_element(), size),
            Self::Fill(size) => ((room / size).max_element(), size),
            Self::Whole(size) => match (room / size).min_element() {
                fit @ 1.0.. => (fit.floor(), size),
                _ => ((size / room).max_element().ceil().recip(), size),
            },
        };
        if factor.is_normal() && size.min_element() > 0.0 {
            (factor, (size * factor).min(room))
        } else {
            (1.0, room)
        }
    }
}

/// The part of the world that is on the grid in this tick.
///
/// Cells lie on a lattice fixed to the world's origin, so a view made of cells moves in whole cells.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Resource)]
#[non_exhaustive]
pub struct View {
    /// The columns and rows in use: [`Stage::grid`], unless a terminal is smaller or the grid has grown.
    pub grid: UVec2,
    /// The size of a cell in logical pixels.
    pub cell_size: UVec2,
    /// The world point in the middle of [`Self::area`].
    pub center: Vec2,
    /// Enlarges the world on top of [`Self::scaling`].
    pub zoom: f32,
    /// The cells that the world may use, with an exclusive maximum. `None` is the whole grid.
    pub viewport: Option<URect>,
    /// The cells that the UI leaves to the world, which count in place of [`Self::viewport`].
    pub region: Option<URect>,
    /// How the world fits the viewport.
    pub scaling: Scaling,
    /// Counts the times that the view jumped. Renderers do not interpolate across one.
    pub cuts: u64,
}

/// The views that show over the main [`View`], each in its own viewport, for a split screen or a
/// minimap. A later one covers an earlier.
#[derive(Resource, Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Resource)]
pub struct SecondaryViews(pub Vec<View>);

impl SecondaryViews {
    /// How many can show at once.
    pub const MAX: usize = 8;

    /// The topmost of them that shows the world at a screen point.
    pub fn at(&self, point: ScreenPoint) -> Option<&View> {
        self.0.iter().rfind(|view| view.shows(point))
    }
}

impl Default for View {
    fn default() -> Self {
        Self::of(&Stage::default())
    }
}

impl View {
    /// Jumps to a checkpoint's view.
    pub(crate) fn put_back(world: &mut World, kept: Self) {
        let mut view = world.resource_mut::<Self>();
        *view = Self {
            cuts: view.cuts + 1,
            ..kept
        };
    }

    /// The whole of a stage, centred on the origin.
    pub fn of(stage: &Stage) -> Self {
        Self {
            grid: stage.grid,
            cell_size: stage.cell_size,
            center: Vec2::ZERO,
            zoom: 1.0,
            viewport: None,
            region: None,
            scaling: Scaling::Adaptive,
            cuts: 0,
        }
    }

    /// The size of the grid in logical pixels.
    pub fn screen_size(&self) -> Vec2 {
        self.grid.as_vec2() * self.cell_size.as_vec2()
    }

    /// Logical pixels per world unit.
    pub fn scale(&self) -> f32 {
        self.scaling.apply(self.room().size()).0 * self.zoom
    }

    /// Where the world shows, in logical pixels: the viewport without its bars.
    pub fn area(&self) -> Rect {
        let room = self.room();
        Rect::from_center_size(room.center(), self.scaling.apply(room.size()).1)
    }

    /// The cells whose centres are in [`Self::area`], with an exclusive maximum.
    pub fn cells(&self) -> IRect {
        let Rect { min, max } = self.area();
        let [min, max] =
            [min, max].map(|edge| (edge / self.cell_size.as_vec2() - 0.5).ceil().as_ivec2());
        IRect { min, max }
    }

    /// The size of [`Self::area`] in world units.
    pub fn extent(&self) -> Vec2 {
        self.area().size() / self.scale()
    }

    /// The size of a cell in world units.
    pub fn cell_extent(&self) -> Vec2 {
        self.cell_size.as_vec2() / self.scale()
    }

    /// The cell that shows a world point. A cell owns its top and left edges.
    pub fn world_to_cell(&self, point: WorldPoint) -> CellPoint {
        let cell = (point.0 / self.cell_step()).floor() - self.first_cell();
        CellPoint(cell.as_ivec2())
    }

    /// The world point in the middle of a cell.
    pub fn cell_to_world(&self, cell: CellPoint) -> WorldPoint {
        WorldPoint((cell.as_vec2() + self.first_cell() + 0.5) * self.cell_step())
    }

    /// Where a window shows a world point.
    pub fn world_to_screen(&self, point: WorldPoint) -> ScreenPoint {
        ScreenPoint((point.0 - self.center) * self.pixels_per_unit() + self.room().center())
    }

    /// The world point that a window shows at a screen point.
    pub fn screen_to_world(&self, point: ScreenPoint) -> WorldPoint {
        WorldPoint((point.0 - self.room().center()) / self.pixels_per_unit() + self.center)
    }

    /// The cell that holds a screen point.
    pub fn screen_to_cell(&self, point: ScreenPoint) -> CellPoint {
        CellPoint((point.0 / self.cell_size.as_vec2()).floor().as_ivec2())
    }

    /// The screen point in the middle of a cell.
    pub fn cell_to_screen(&self, cell: CellPoint) -> ScreenPoint {
        ScreenPoint((cell.as_vec2() + 0.5) * self.cell_size.as_vec2())
    }

    /// Whether a cell is on the grid.
    pub fn contains(&self, cell: CellPoint) -> bool {
        cell.cmpge(IVec2::ZERO).all() && cell.as_uvec2().cmplt(self.grid).all()
    }

    /// Whether the world shows at a screen point, and not a bar or what is outside the viewport.
    pub fn shows(&self, point: ScreenPoint) -> bool {
        let area = self.area();
        point.cmpge(area.min).all() && point.cmplt(area.max).all()
    }

    /// The part of the viewport that is on the grid, in logical pixels.
    fn room(&self) -> Rect {
        let cells =
            (self.region.or(self.viewport)).unwrap_or(URect::from_corners(UVec2::ZERO, self.grid));
        let [min, max] = [cells.min, cells.max.max(cells.min)]
            .map(|edge| edge.min(self.grid).as_vec2() * self.cell_size.as_vec2());
        Rect { min, max }
    }

    fn pixels_per_unit(&self) -> Vec2 {
        vec2(1.0, -1.0) * self.scale()
    }

    fn cell_step(&self) -> Vec2 {
        self.cell_size.as_vec2() / self.pixels_per_unit()
    }

    fn first_cell(&self) -> Vec2 {
        let middle = self.room().center() / self.cell_size.as_vec2();
        (self.center / self.cell_step()).floor() - middle.floor()
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::Random;

    #[test]
    fn conversions_round_trip() {
        let mut random = Random::new(1);
        let random = random.stream("views");
        for _ in 0..2000 {
            let mut pair = |from: f32, to: f32| {
                vec2(random.random_range(from..to), random.random_range(from..to))
            };
            let (center, size) = (pair(-5e3, 5e3), pair(100.0, 2000.0));
            let (cell, corner) = (CellPoint(pair(-9.0, 150.0).as_ivec2()), pair(0.0, 20.0));
            let view = View {
                center,
                viewport: Some(URect::from_corners(corner.as_uvec2(), uvec2(100, 30))),
                zoom: random.random_range(0.25..4.0),
                scaling: [
                    Scaling::Adaptive,
                    Scaling::Fit(size),
                    Scaling::Fill(size),
                    Scaling::Whole(size),
                ][random.random_range(0..4)],
                ..default()
            };
            let world = view.cell_to_world(cell);
            assert_eq!(view.world_to_cell(world), cell);
            let screen = view.world_to_screen(world);
            assert!(view.screen_to_world(screen).distance(*world) < 0.01);
            assert_eq!(view.screen_to_cell(view.cell_to_screen(cell)), cell);
            let apart = *view.screen_to_cell(screen) - *cell;
            assert!(apart.abs().max_element() <= 1, "the renderers disagree");
            let cells = view.cells();
            assert_eq!(
                view.shows(view.cell_to_screen(cell)),
                cell.cmpge(cells.min).all() && cell.cmplt(cells.max).all()
            );
        }
    }

    #[test]
    fn each_scaling_gives_its_scale_and_bars() {
        let size = vec2(300.0, 100.0);
        for (scaling, scale, area) in [
            (Scaling::Adaptive, 1.0, [0.0, 0.0, 750.0, 400.0]),
            (Scaling::Fit(size), 2.5, [0.0, 75.0, 750.0, 325.0]),
            (Scaling::Fill(size), 4.0, [0.0, 0.0, 750.0, 400.0]),
            (Scaling::Whole(size), 2.0, [75.0, 100.0, 675.0, 300.0]),
            (Scaling::Whole(size * 4.0), 0.5, [75.0, 100.0, 675.0, 300.0]),
            (Scaling::Fit(Vec2::ZERO), 1.0, [0.0, 0.0, 750.0, 400.0]),
        ] {
            let view = View {
                grid: uvec2(75, 20),
                scaling,
                ..default()
            };
            let [left, top, right, bottom] = area;
            assert_eq!(view.scale(), scale, "{scaling:?}");
            assert_eq!(view.area(), Rect::new(left, top, right, bottom));
            assert!(view.shows(ScreenPoint(vec2(left, top))));
            assert!(!view.shows(ScreenPoint(vec2(left, top - 0.5))));
        }
    }
}

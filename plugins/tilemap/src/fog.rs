//! What the player sees of the floor, and remembers.

use std::collections::BTreeMap;

use bevy::prelude::*;
use glyphstage_cells::{Cell, CellColor};
use glyphstage_core::{Off, SceneEnding, SpawnKey, TileLayout};
use serde::{Deserialize, Serialize};

use crate::line_of_sight::Occluder;
use crate::{Floor, FloorVersion, LineOfSight};

/// Turns the [`Fog`] on, and clears it as far as this entity can see.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Transform, SpawnKey)]
#[non_exhaustive]
#[doc(alias = "fov", alias = "vision", alias = "viewshed")]
pub struct Sight {
    /// In tiles: 8 by default, and at most [`MAX_SIGHT`](crate::MAX_SIGHT).
    pub radius: u32,
    /// The collision layers whose solid tiles and colliders block the view: all by default.
    pub mask: u32,
}

impl Default for Sight {
    fn default() -> Self {
        Self::new(8)
    }
}

impl Sight {
    /// Sees this many tiles far.
    pub fn new(radius: u32) -> Self {
        Self {
            radius,
            mask: u32::MAX,
        }
    }
}

/// What the player knows of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[doc(alias = "Visibility", alias = "explored")]
pub enum Seen {
    /// The cell has never been in view, and nothing shows there.
    Never,
    /// The cell has been in view before. Its tiles show dimly, and its actors do not show.
    Before,
    /// The cell is in view.
    Now,
}

impl Seen {
    /// How much of a tile's colour gives way to the background, from 0 to 1.
    ///
    /// A renderer of your own can use this to dim the fog as the kit's renderers do.
    pub fn dimming(self) -> f32 {
        match self {
            Self::Never => 1.0,
            Self::Before => 0.6,
            Self::Now => 0.0,
        }
    }
}

/// Cells as one bit each, in blocks of 8×8.
#[derive(Clone, Debug, Default, Reflect, Serialize, Deserialize)]
struct CellSet(BTreeMap<u64, u64>);

impl CellSet {
    fn block_and_bit(cell: UVec2) -> (u64, u64) {
        let block = u64::from(cell.y / 8) << 32 | u64::from(cell.x / 8);
        (block, 1 << (cell.y % 8 * 8 + cell.x % 8))
    }

    fn insert(&mut self, cell: UVec2) {
        let (block, bit) = Self::block_and_bit(cell);
        *self.0.entry(block).or_default() |= bit;
    }

    fn contains(&self, cell: UVec2) -> bool {
        let (block, bit) = Self::block_and_bit(cell);
        self.0.get(&block).is_some_and(|bits| bits & bit != 0)
    }
}

/// Hides the cells of the [`Floor`] that no [`Sight`] has in view.
///
/// The fog begins with the first `Sight`, is updated at the end of each tick, and is lifted when
/// the scene ends.
#[derive(Resource, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Resource)]
#[doc(alias = "FogOfWar")]
pub struct Fog {
    #[serde(rename = "is_down")]
    is_active: bool,
    remembered: CellSet,
    #[serde(skip)]
    in_view: CellSet,
    #[serde(skip)]
    #[reflect(ignore)]
    layout: Option<TileLayout>,
    /// All that `in_view` was worked out from, so that it is kept while none of that changes.
    #[serde(skip)]
    #[reflect(ignore)]
    basis: Option<(FloorVersion, Vec<Eye>)>,
}

/// All that decides what one viewer sees, apart from the floor.
#[derive(Clone, Debug, PartialEq)]
struct Eye {
    cell: UVec2,
    sight: Sight,
    /// The viewer's exact position, which matters only if there are occluders.
    position: Vec2,
    occluders: Vec<Occluder>,
}

impl Eye {
    fn of(viewer: Entity, sight: Sight, floor: &Floor, lines: &LineOfSight) -> Option<Self> {
        let position = lines.placements.to_world(viewer)?.translation;
        let cell = floor.layout().cell_at(position)?;
        let center = floor.layout().center_of(cell);
        let reach = floor.layout().tile_size() * (sight.radius.min(crate::MAX_SIGHT) + 1) as f32;
        let mut occluders = lines.occluders(
            Some(floor),
            Rect::from_center_half_size(center, reach),
            sight.mask,
        );
        occluders.retain(|solid| !solid.belongs_to(viewer));
        let position = if occluders.is_empty() {
            center
        } else {
            position
        };
        Some(Self {
            cell,
            sight,
            position,
            occluders,
        })
    }

    fn cells_in_view(&self, floor: &Floor) -> Vec<UVec2> {
        let layout = floor.layout();
        let mut cells = floor.field_of_view(self.cell, self.sight.radius, self.sight.mask);
        // A solid does not hide the cell that it stands in.
        let hides = |solid: &Occluder, cell| {
            solid.hides(self.position, layout.center_of(cell))
                && layout.cell_at(solid.position) != Some(cell)
        };
        cells.retain(|&cell| {
            cell == self.cell || !self.occluders.iter().any(|solid| hides(solid, cell))
        });
        cells
    }
}

impl Fog {
    /// Forgets all that has been seen, as for a new level.
    pub fn forget(&mut self) {
        *self = Self {
            is_active: self.is_active,
            layout: self.layout,
            ..default()
        };
    }

    /// A grid of rectangles that can each be drawn in one shade, unless there is no fog. Those are the
    /// floor's cells, or small parts of them if they have another shape.
    pub fn layout(&self) -> Option<TileLayout> {
        self.layout.map(|floor| {
            if floor.orientation().is_orthogonal() {
                return floor;
            }
            TileLayout::new(
                Vec2::ZERO,
                UVec2::ZERO,
                (floor.tile_size() / 16.0).ceil().max(Vec2::splat(2.0)),
            )
        })
    }

    /// What the player knows of a cell.
    pub fn of(&self, cell: UVec2) -> Seen {
        if !self.is_active || self.in_view.contains(cell) {
            Seen::Now
        } else if self.remembered.contains(cell) {
            Seen::Before
        } else {
            Seen::Never
        }
    }

    /// What the player knows of a point in the world.
    #[inline]
    pub fn at(&self, point: Vec2) -> Seen {
        self.layout.as_ref().map_or(Seen::Now, |layout| {
            let cell = layout.cell_at(point);
            cell.map_or(Seen::Never, |cell| self.of(cell))
        })
    }

    /// Remembers a cell as if it had been seen.
    pub fn remember(&mut self, cell: UVec2) {
        self.remembered.insert(cell);
    }

    /// Forgets every cell, and shows the whole map unless there is still a [`Sight`].
    pub fn lift(&mut self) {
        *self = Self::default();
    }

    /// Dims a tile's cell for a point in the world, or returns `None` if the fog hides it.
    #[inline]
    pub(crate) fn dim_cell(&self, point: Vec2, mut cell: Cell) -> Option<Cell> {
        let seen = self.at(point);
        cell.style = cell.style.faded(CellColor::Default, seen.dimming());
        (seen != Seen::Never).then_some(cell)
    }
}

pub(crate) fn update_fog(
    viewers: Query<(Entity, &Sight), Without<Off<Sight>>>,
    lines: LineOfSight,
    mut fog: ResMut<Fog>,
) {
    if viewers.is_empty() && !fog.is_active {
        return;
    }
    let floor = lines.ground.floor();
    let basis = floor.as_ref().map(|floor| {
        let eyes = viewers
            .iter()
            .filter_map(|(viewer, &sight)| Eye::of(viewer, sight, floor, &lines));
        (lines.ground.version(), eyes.collect::<Vec<_>>())
    });
    if basis.is_some() && basis == fog.basis {
        return;
    }
    fog.layout = floor.as_ref().map(Floor::layout);
    fog.in_view.0.clear();
    if let Some((floor, (_, eyes))) = floor.as_ref().zip(basis.as_ref()) {
        fog.is_active = true;
        for cell in eyes.iter().flat_map(|eye| eye.cells_in_view(floor)) {
            fog.in_view.insert(cell);
            fog.remembered.insert(cell);
        }
    }
    fog.basis = basis;
}

pub(crate) fn lift_when_scene_ends(_: On<SceneEnding>, mut fog: ResMut<Fog>) {
    fog.lift();
}

//! Where a node goes, and how it arranges its children.

use bevy::prelude::*;
use glyphstage_cells::GridPlace;
use glyphstage_core::Actor;
use glyphstage_tween::Presented;
use serde::{Deserialize, Serialize};

/// A width or a height, which includes the node's border and padding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, Deserialize, Serialize)]
#[non_exhaustive]
#[doc(alias = "Val", alias = "Dimension")]
pub enum Length {
    /// The size that the node's contents need, or that its parent stretches it to.
    #[default]
    Auto,
    /// A number of columns or rows.
    Cells(u16),
    /// A percentage of the room inside the parent, or of the grid for a root.
    Percent(f32),
}

impl From<u16> for Length {
    fn from(cells: u16) -> Self {
        Self::Cells(cells)
    }
}

/// How a node's children follow each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Deserialize, Serialize)]
#[non_exhaustive]
#[doc(alias = "FlexDirection")]
pub enum Flow {
    /// Downwards.
    #[default]
    Column,
    /// To the right.
    Row,
    /// Row by row, in this many columns of one width.
    Grid(u8),
}

/// Where children sit across the flow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Deserialize, Serialize)]
#[expect(missing_docs, reason = "the names say it all")]
#[non_exhaustive]
#[doc(alias = "AlignItems")]
pub enum CrossAlign {
    #[default]
    Stretch,
    Start,
    Center,
    End,
}

/// Where children sit along the flow, when there is room to spare.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Deserialize, Serialize)]
#[expect(missing_docs, reason = "the names say it all")]
#[non_exhaustive]
#[doc(alias = "JustifyContent")]
pub enum Justify {
    #[default]
    Start,
    Center,
    End,
    Between,
    Around,
}

/// Makes an entity a node of the UI. Every widget and panel has one.
///
/// The node's contents are those of its children that have a `Layout`, in their order. A node
/// is an actor, so it can have an ID and ends with the scene. Bevy's `Disabled` takes it out of
/// the UI.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect, Deserialize, Serialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Actor, Presented)]
#[non_exhaustive]
#[doc(alias = "Node", alias = "Style")]
pub struct Layout {
    /// How the children are arranged: in a column by default.
    pub flow: Flow,
    /// Whether children that do not fit start another row or column.
    pub wrap: bool,
    /// The width, which is `Auto` by default.
    pub width: Length,
    /// The height, which is `Auto` by default.
    pub height: Length,
    /// The smallest size, in columns and rows. This wins over [`Self::max`].
    pub min: Option<UVec2>,
    /// The largest size, in columns and rows.
    pub max: Option<UVec2>,
    /// The node's share of its parent's spare room: none by default.
    pub grow: f32,
    /// The node's share of the shrinking when its parent is too small: 1 by default.
    pub shrink: f32,
    /// Columns inside each side, and rows inside the top and the bottom.
    pub padding: UVec2,
    /// Columns and rows between children.
    pub gap: UVec2,
    /// Where children sit across the flow: stretched by default.
    pub align: CrossAlign,
    /// Where children sit along the flow: at the start by default.
    pub justify: Justify,
    /// Whether the node hides what reaches outside it, as a panel and a scroller always do.
    pub clip: bool,
    /// Whether the node is filled with the theme's surface colour, as a panel is.
    pub fill: bool,
    /// For a node with no parent, its place on the grid: the top left by default.
    pub place: GridPlace,
    /// For a node with no parent, columns to the right of its place and rows down, within the grid.
    pub offset: IVec2,
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            flow: Flow::Column,
            wrap: false,
            width: Length::Auto,
            height: Length::Auto,
            min: None,
            max: None,
            grow: 0.0,
            shrink: 1.0,
            padding: UVec2::ZERO,
            gap: UVec2::ZERO,
            align: CrossAlign::Stretch,
            justify: Justify::Start,
            clip: false,
            fill: false,
            place: GridPlace::TopLeft,
            offset: IVec2::ZERO,
        }
    }
}

impl Layout {
    /// A node with its children one below another.
    pub fn column() -> Self {
        Self::default()
    }

    /// A node with its children side by side.
    pub fn row() -> Self {
        Self {
            flow: Flow::Row,
            ..default()
        }
    }

    /// A node with its children in rows of this many columns.
    pub fn grid(columns: u8) -> Self {
        Self {
            flow: Flow::Grid(columns),
            ..default()
        }
    }

    /// Sets [`Self::width`].
    #[must_use]
    pub fn with_width(mut self, width: impl Into<Length>) -> Self {
        self.width = width.into();
        self
    }

    /// Sets [`Self::height`].
    #[must_use]
    pub fn with_height(mut self, height: impl Into<Length>) -> Self {
        self.height = height.into();
        self
    }

    /// Sets [`Self::padding`].
    #[must_use]
    pub fn with_padding(mut self, columns: u32, rows: u32) -> Self {
        self.padding = uvec2(columns, rows);
        self
    }

    /// Sets [`Self::gap`].
    #[must_use]
    pub fn with_gap(mut self, columns: u32, rows: u32) -> Self {
        self.gap = uvec2(columns, rows);
        self
    }

    /// Sets [`Self::grow`] to 1, so that the node fills its parent's spare room.
    #[must_use]
    pub fn growing(mut self) -> Self {
        self.grow = 1.0;
        self
    }

    /// Sets [`Self::place`].
    #[must_use]
    pub fn at(mut self, place: GridPlace) -> Self {
        self.place = place;
        self
    }
}

/// Makes the room inside this node the world's viewport. Of several, the topmost counts.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Layout)]
#[doc(alias = "Viewport")]
pub struct WorldView;

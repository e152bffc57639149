//! How each kind of tile on a map looks.

use std::collections::BTreeMap;
use std::time::Duration;

use bevy::prelude::*;
use glyphstage_core::TileId;
use serde::{Deserialize, Serialize};

use crate::autotile::Picker;
use crate::{Autotile, Light, RenderOrder, TileFace};

/// Forgives the rounding of a tick to whole nanoseconds.
const TIME_EPSILON: Duration = Duration::from_micros(1);

/// How one kind of tile looks: a face, or a loop of them.
#[derive(Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
pub struct TileLook {
    faces: Vec<TileFace>,
    /// When each face gives way to the next.
    ends: Vec<Duration>,
    pub(crate) is_tall: bool,
    /// Whether it is loose even if it fills just its cell.
    #[serde(default)]
    is_drawn_alone: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) light: Option<Light>,
}

impl From<TileFace> for TileLook {
    fn from(face: TileFace) -> Self {
        Self::animated([(face, Duration::ZERO)])
    }
}

impl TileLook {
    /// The most faces that a tile in a game's files may have.
    pub const MAX_FACES: usize = 256;

    /// Up to 256 faces that show in turn, each for its time, on the world's clock.
    pub fn animated(faces: impl IntoIterator<Item = (TileFace, Duration)>) -> Self {
        let mut end = Duration::ZERO;
        let timed = faces.into_iter().map(|(face, time)| {
            end = end.saturating_add(time);
            (face, end)
        });
        let (faces, ends) = timed.unzip();
        Self {
            faces,
            ends,
            is_tall: false,
            is_drawn_alone: false,
            light: None,
        }
    }

    /// Sorts the tile by y among the actors of its map's depth, as if it were one in its cell's
    /// centre.
    ///
    /// A glyph that is larger than the tile stands on it.
    #[must_use]
    pub fn tall(mut self) -> Self {
        self.is_tall = true;
        self
    }

    /// Has each tile of this kind give light.
    #[must_use]
    pub fn with_light(mut self, light: Light) -> Self {
        self.light = Some(light);
        self
    }

    /// The faces, in the order in which they show.
    pub fn faces(&self) -> &[TileFace] {
        &self.faces
    }

    /// The index of the face that shows at a time on the world's clock.
    #[inline]
    pub fn index_at(&self, time: Duration) -> usize {
        let [_, .., period] = self.ends[..] else {
            return 0;
        };
        let into_loop = (time + TIME_EPSILON)
            .as_nanos()
            .checked_rem(period.as_nanos());
        into_loop.map_or(0, |time| {
            self.ends.partition_point(|end| end.as_nanos() <= time)
        })
    }

    /// Whether the tile is tall, has art that leaves its cell, or is an autotile.
    ///
    /// A renderer skips such tiles when it draws the map, and draws them from
    /// [`Tileset::loose_tiles`] instead.
    #[inline]
    pub fn is_loose(&self) -> bool {
        self.is_tall || self.is_drawn_alone || self.art_areas().next().is_some()
    }

    fn art_areas(&self) -> impl Iterator<Item = Rect> {
        self.faces.iter().filter_map(|face| face.art()?.area)
    }
}

/// Gives the [`TileGrid`](glyphstage_core::TileGrid) on the same entity its looks. `Off<Tileset>` hides the map.
///
/// A map covers the maps and actors of a lesser depth, and lies under the actors of its own.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component)]
pub struct Tileset {
    looks: Vec<TileLook>,
    /// How far loose tiles can be from what they cover: in world units as art, and in cells as
    /// text.
    pub(crate) reach: Option<(Vec2, UVec2)>,
    #[serde(default)]
    pub(crate) render_order: RenderOrder,
    /// By the number of the tile whose look they replace.
    #[serde(default)]
    pub(crate) blobs: BTreeMap<u16, Picker>,
    #[serde(default)]
    pub(crate) duals: Vec<Picker>,
}

impl Tileset {
    /// The looks of `TileId(0)`, `TileId(1)` and so on.
    pub fn new(looks: impl IntoIterator<Item = impl Into<TileLook>>) -> Self {
        let mut tileset = Self {
            looks: looks.into_iter().map(Into::into).collect(),
            ..default()
        };
        tileset.measure(0..tileset.looks.len());
        tileset
    }

    /// Has tiles that overlap cover each other strictly in this order. Without it, those that leave
    /// their cells cover all that do not.
    #[must_use]
    pub fn in_order(mut self, order: RenderOrder) -> Self {
        self.render_order = order;
        if self
            .looks
            .iter()
            .any(|look| look.is_loose() && !look.is_tall)
        {
            self.looks
                .iter_mut()
                .for_each(|look| look.is_drawn_alone = true);
            self.measure(0..self.looks.len());
        }
        self
    }

    /// Has the neighbours of a kind of tile pick its looks, which take IDs after those it has.
    ///
    /// Fails if there is no such tile, or if there would be more than 65,536 looks.
    pub fn add_autotile(&mut self, tile: TileId, autotile: Autotile) -> Result<(), &'static str> {
        let Autotile {
            is_dual,
            cases,
            mut picker,
        } = autotile;
        let (own, first) = (usize::from(tile.0), self.looks.len());
        if own >= first || first + cases.iter().map(Vec::len).sum::<usize>() > 1 << 16 {
            return Err("a tileset is limited to 65536 looks, counting those of its autotiles");
        }
        picker.joins.push(tile);
        for looks in cases {
            let start = self.looks.len();
            self.looks.extend(looks.into_iter().map(|look| TileLook {
                is_drawn_alone: true,
                ..look
            }));
            picker.cases.push(
                (start..self.looks.len())
                    .map(|id| TileId(id as u16))
                    .collect(),
            );
        }
        if is_dual {
            self.duals.push(picker);
        } else {
            self.looks[own].is_drawn_alone = true;
            self.measure([own].into_iter().chain(first..self.looks.len()));
            self.blobs.insert(tile.0, picker);
        }
        Ok(())
    }

    /// Has `reach` take in these looks.
    fn measure(&mut self, indices: impl Iterator<Item = usize>) {
        for look in indices
            .map(|index| &self.looks[index])
            .filter(|look| look.is_loose())
        {
            let (art, glyph) = self.reach.unwrap_or_default();
            let arts = look.art_areas().map(|art| art.min.abs().max(art.max.abs()));
            let glyphs = look.faces.iter().filter_map(TileFace::glyph_size);
            self.reach = Some((arts.fold(art, Vec2::max), glyphs.fold(glyph, UVec2::max)));
        }
    }

    /// The looks, in the order of their IDs.
    pub fn looks(&self) -> &[TileLook] {
        &self.looks
    }

    /// How a kind of tile looks.
    #[inline]
    pub fn look(&self, tile: TileId) -> Option<&TileLook> {
        self.looks.get(usize::from(tile.0))
    }

    #[inline]
    pub(crate) fn has_loose_tiles(&self) -> bool {
        self.reach.is_some()
    }
}

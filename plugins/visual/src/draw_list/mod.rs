//! The one list of maps and sprites that every renderer of art draws.

mod interpolation;
mod maps;
mod overprint;
mod quads;
mod sprites;

use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::system::ScheduleSystem;
use bevy::prelude::*;
use glyphstage_cells::{Compose, ComposeSystems, DrawOrder};
use glyphstage_core::{
    AfterTick, Clock, SceneEnding, SecondaryViews, StateApp, StateClass, StepMode, Teleported, View,
};
use glyphstage_tilemap::{Fog, LightQuery, Lighting, LooseTile};

use crate::particles::{AdvanceParticles, Particles};

pub use interpolation::Interpolation;
pub use maps::{DrawnMap, MapContent};
pub use quads::{Quad, QuadBatch};
pub use sprites::DrawnSprite;

pub(crate) fn plugin(app: &mut App) {
    let is_current = |list: Res<DrawList>| list.follows_ticks && !list.views_now.is_empty();
    app.init_resource::<DrawList>()
        .register_unkept::<DrawList>(StateClass::Local)
        .add_systems(
            Compose,
            update().run_if(not(is_current)).in_set(ComposeSystems::Art),
        );
}

/// Updating the view clears the set of teleported entities, so all that moves comes before it.
fn update() -> impl IntoScheduleConfigs<ScheduleSystem, ()> {
    (
        sprites::update,
        maps::update,
        update_light,
        update_view,
        overprint::update,
    )
        .chain()
}

/// The maps and the actors of a picture, in their order.
///
/// [`compose_over_art`](glyphstage_cells::compose_over_art) brings it up to date. With the canvas, it
/// is all that a renderer needs to read.
#[derive(Resource, Default)]
#[doc(alias = "display list")]
pub struct DrawList {
    /// In the order of the actor query, so that a tick which spawns nothing needs no look-ups.
    sprites: Vec<DrawnSprite>,
    /// Indices of `sprites`, from the back of the picture to the front.
    ranking: Vec<u32>,
    /// The slots that sprites have given up.
    free_slots: Vec<u32>,
    slots: u32,
    revision: u64,
    /// How many sprites have a glyph and no art.
    glyph_count: usize,
    maps: Vec<DrawnMap>,
    quads: Vec<QuadBatch>,
    lighting: Option<Lighting>,
    /// What a renderer shows of the world besides the views.
    other_area: Option<Rect>,
    fog: Fog,
    views_before: Vec<View>,
    /// The main view and then the others. From the end of a scene to the next update there is none.
    views_now: Vec<View>,
    /// The entities that have teleported since the last tick ended. Their jump is not interpolated.
    teleported: EntityHashSet,
    follows_ticks: bool,
}

/// One thing to draw.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum DrawItem<'a> {
    /// A map, without its loose tiles.
    Map(&'a DrawnMap),
    /// A [loose tile](glyphstage_tilemap::Tileset::loose_tiles), with its map.
    Tile(&'a DrawnMap, LooseTile<'a>),
    /// An actor.
    Sprite(&'a DrawnSprite),
    /// Particles, or other plain quads.
    Quads(&'a QuadBatch),
    /// The light, which multiplies all that has been drawn.
    Light(&'a Lighting),
    /// The fog, which dims all that has been drawn.
    Fog(&'a Fog),
}

impl DrawItem<'_> {
    /// What it covers and is covered by. Text of the world sorts by [`DrawOrder::of_layer`].
    pub fn order(&self) -> DrawOrder {
        match self {
            Self::Map(map) => map.order(),
            Self::Tile(_, tile) => tile.order,
            Self::Sprite(sprite) => sprite.order,
            Self::Quads(batch) => batch.order(),
            Self::Light(_) => DrawOrder::LIGHT,
            Self::Fog(_) => DrawOrder::FOG,
        }
    }
}

impl DrawList {
    /// Has the list updated after every tick, so that it holds two ticks' poses to interpolate between.
    pub fn follow_ticks(app: &mut App) {
        app.world_mut().resource_mut::<Self>().follows_ticks = true;
        app.add_observer(|teleported: On<Teleported>, mut list: ResMut<Self>| {
            _ = list.teleported.insert(teleported.entity);
        })
        // The view must not slide from the old scene's position to the new one's.
        .add_observer(|_: On<SceneEnding>, mut list: ResMut<Self>| list.invalidate())
        .add_systems(PostStartup, update())
        .add_systems(AfterTick, update().after(AdvanceParticles));
    }

    /// Has the next picture read the world afresh and at rest, after it has changed outside a tick.
    pub fn invalidate(&mut self) {
        self.views_now.clear();
    }

    /// How far the present frame is from the last tick but one to the last.
    pub fn fraction(clock: &Clock, fixed: &Time<Fixed>) -> f32 {
        match clock.mode() {
            _ if clock.is_stopped() => 1.0,
            StepMode::Variable { .. } => 1.0,
            _ => fixed.overstep_fraction(),
        }
    }

    /// Everything from the back to the front, at a fraction of the way from the last tick but one to
    /// the last. Loose tiles that are out of view are left out.
    pub fn items(&self, fraction: f32) -> Vec<DrawItem<'_>> {
        self.items_in(&self.view(fraction), fraction)
    }

    /// Like [`Self::items`], for any of the [`Self::views`].
    pub fn items_in(&self, view: &View, fraction: f32) -> Vec<DrawItem<'_>> {
        let in_view = Rect::from_center_size(view.center, view.extent());
        let mut items: Vec<_> = self.quads.iter().map(DrawItem::Quads).collect();
        items.extend(self.maps.iter().map(DrawItem::Map));
        for map in &self.maps {
            if let MapContent::Tiles(tiles, tileset) = &map.content {
                let position = map.position_in(view, fraction).extend(map.depth);
                let loose = tileset.loose_tiles(
                    (tiles, position, map.key),
                    in_view,
                    view.cell_size.as_vec2(),
                );
                items.extend(loose.into_iter().map(|tile| DrawItem::Tile(map, tile)));
            }
        }
        items.extend(
            self.ranking
                .iter()
                .map(|&index| DrawItem::Sprite(&self.sprites[index as usize])),
        );
        items.extend(self.lighting().map(DrawItem::Light));
        items.extend(self.fog().map(DrawItem::Fog));
        items.sort_by_key(DrawItem::order);
        items
    }

    /// The main view at a fraction of the way from the last tick but one to the last.
    pub fn view(&self, fraction: f32) -> View {
        self.views(fraction).next().unwrap_or_default()
    }

    /// Like [`Self::view`], followed by the [`SecondaryViews`], each of which covers those before it.
    pub fn views(&self, fraction: f32) -> impl Iterator<Item = View> {
        self.views_now
            .iter()
            .enumerate()
            .map(move |(index, &(mut view))| {
                if let Some(before) = self.views_before.get(index)
                    && before.cuts == view.cuts
                {
                    view.center = before.center + (view.center - before.center) * fraction;
                    view.zoom = before.zoom + (view.zoom - before.zoom) * fraction;
                }
                view
            })
    }

    /// The actors that show, in no order; see [`DrawnSprite::rank`].
    pub fn sprites(&self) -> &[DrawnSprite] {
        &self.sprites
    }

    /// How many sprites are behind something of this order.
    pub fn sprites_behind(&self, order: DrawOrder) -> usize {
        self.ranking
            .partition_point(|&index| self.sprites[index as usize].order <= order)
    }

    /// Like [`Self::sprites_behind`], without a sprite of this very order.
    pub fn sprites_strictly_behind(&self, order: DrawOrder) -> usize {
        self.ranking
            .partition_point(|&index| self.sprites[index as usize].order < order)
    }

    /// A number that changes when a sprite comes, goes or changes its looks.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The maps, in no order.
    pub fn maps(&self) -> &[DrawnMap] {
        &self.maps
    }

    /// The batches of quads. Of two with one order, the later covers the earlier.
    pub fn quads(&self) -> &[QuadBatch] {
        &self.quads
    }

    /// The light, unless the scene is in full light.
    pub fn lighting(&self) -> Option<&Lighting> {
        self.lighting.as_ref()
    }

    /// Has the next update light an area of the world that is in none of the views.
    pub fn also_light(&mut self, area: Rect) {
        self.other_area = Some(self.other_area.unwrap_or(area).union(area));
    }

    /// The fog, if there is any.
    pub fn fog(&self) -> Option<&Fog> {
        self.fog.layout().map(|_| &self.fog)
    }
}

fn update_light(
    mut list: ResMut<DrawList>,
    (view, others): (Res<View>, Res<SecondaryViews>),
    mut lights: LightQuery,
) {
    // A frame's view lies between two ticks' views, so there is a margin.
    let area_of = |view: &View| Rect::from_center_size(view.center, view.extent() * 1.25);
    let areas = others.0.iter().map(area_of).chain(list.other_area.take());
    let mut lighting = lights.gather(areas.fold(area_of(&view), |all, area| all.union(area)));
    if let Some((now, before)) = lighting.as_mut().zip(list.lighting.as_ref()) {
        now.follow(before, |actor| {
            list.follows_ticks && !list.teleported.contains(&actor)
        });
    }
    list.lighting = lighting;
}

fn update_view(
    mut list: ResMut<DrawList>,
    view: Res<View>,
    others: Res<SecondaryViews>,
    fog: Res<Fog>,
    (particles, clock): (Res<Particles>, Res<Clock>),
) {
    let batches = particles.batches(&clock).cloned();
    list.quads = batches
        .map(|batch| QuadBatch(quads::Content::Particles(batch)))
        .collect();
    list.teleported.clear();
    list.views_before = std::mem::replace(&mut list.views_now, [&[*view], &others.0[..]].concat());
    if !list.follows_ticks || list.views_before.len() != list.views_now.len() {
        list.views_before.clear();
    }
    if fog.is_changed() {
        list.fog.clone_from(&fog);
    }
}

//! Levels that lie side by side, so that walking off one arrives on the next.

use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_collision::{Collider, CollisionResponse};
use glyphstage_core::{Off, Phase, Simulation, StateApp, StateDef, TagLookup};
use glyphstage_core::{Player, planar};
use glyphstage_motion::{ActionMovement, Bumped, GridWalker, Obstacle, Platformer};
use glyphstage_scene::{Game, SceneChange, Scenes};
use glyphstage_schema::{ActorDef, SceneDef};
use glyphstage_tilemap::{Ground, Legend};
use glyphstage_visual::Character;

pub(crate) fn plugin(app: &mut App) {
    let has_neighbors = || any_with_component::<Neighbors>.and_then(resource_exists::<Game>);
    app.register_component_state(StateDef::<Neighbors>::transient("kit.neighbors"))
        .add_observer(step_across.run_if(has_neighbors()))
        .add_systems(
            Simulation,
            move_across.run_if(has_neighbors()).in_set(Phase::Timers),
        );
}

/// Where a scene lies in a larger world.
#[derive(Clone, Debug)]
pub(crate) struct Level {
    /// The IDs of the scenes that show it. A player goes to the first that has one, or else to the first.
    pub(crate) scenes: Vec<String>,
    /// Where in that world their origin is.
    pub(crate) origin: Vec2,
    /// Its area in that world.
    pub(crate) area: Rect,
    /// Only levels on one plane are neighbours.
    pub(crate) plane: i64,
}

impl Level {
    /// As a cell does, it owns its top and left edges.
    fn holds(&self, point: Vec2) -> bool {
        self.area.contains(point) && point.x < self.area.max.x && point.y > self.area.min.y
    }
}

/// Takes a player who leaves this scene's level to the one that lies there.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(opaque, Component)]
pub(crate) struct Neighbors {
    levels: Arc<[Level]>,
    own: usize,
}

impl Neighbors {
    /// All of a world's levels, and which of them this scene is, if there is one of that index.
    pub(crate) fn new(levels: Arc<[Level]>, own: usize) -> Option<Self> {
        (own < levels.len()).then_some(Self { levels, own })
    }

    /// The other level that holds a point of this scene, and what to add to a point to have it there.
    pub(crate) fn beyond(&self, point: Vec2) -> Option<(&Level, Vec2)> {
        let own = &self.levels[self.own];
        let point = Some(point + own.origin).filter(|&point| !own.holds(point))?;
        let other = self
            .levels
            .iter()
            .find(|other| other.plane == own.plane && other.holds(point))?;
        Some((other, own.origin - other.origin))
    }

    /// The level after or before this one in its file, for a point that is off its right or its left.
    pub(crate) fn in_turn(&self, point: Vec2) -> Option<&Level> {
        let (own, x) = (
            &self.levels[self.own],
            point.x + self.levels[self.own].origin.x,
        );
        let step = isize::from(x > own.area.max.x) - isize::from(x < own.area.min.x);
        self.levels
            .get(self.own.checked_add_signed(step)?)
            .filter(|_| step != 0)
    }

    /// Asks for the level at `to`, for a player who is at `from`. Returns false if a wall is there.
    fn cross(&self, [from, to]: [Vec2; 2], game: &Game, scenes: &mut ResMut<Scenes>) -> bool {
        let Some((level, shift)) = self.beyond(to) else {
            return true;
        };
        let scenes_of_level = level
            .scenes
            .iter()
            .filter_map(|id| game.definition().scenes.get_key_value(id));
        let Some((id, scene)) =
            scenes_of_level.min_by_key(|(_, scene)| !scene.actors.iter().any(is_player))
        else {
            return true;
        };
        // Only a walker steps to a place that it is not in yet.
        if has_wall_at(scene, to + shift, from != to) {
            return false;
        }
        if scenes.waiting().next().is_none() {
            let mut change = SceneChange::to(id);
            change.shift = Some((shift + to - from).round().as_ivec2());
            scenes.go_to(change);
        }
        true
    }
}

pub(crate) fn is_player(actor: &ActorDef) -> bool {
    actor.tags.contains(Player::TAG)
        || actor.component::<Player>().is_some()
        || actor.component::<Character>().is_some()
        || actor.component::<ActionMovement>().is_some()
        || actor.component::<Platformer>().is_some()
}

/// Whether a scene begins with a wall at a point: a tile, or an imported object that is only that.
fn has_wall_at(scene: &SceneDef, point: Vec2, is_walker: bool) -> bool {
    let spot = Rect::from_center_size(point, Vec2::splat(0.01));
    let covers = |actor: &ActorDef, to_world| {
        let collider = actor
            .component::<Collider>()
            .filter(|it| it.response == CollisionResponse::Solid && it.one_way.is_none());
        collider.is_some_and(|collider| collider.touches(&to_world, spot))
    };
    let mut objects = scene
        .actors
        .iter()
        .filter(|actor| actor.editor_id.is_some() && actor.prefab.is_none());
    let mut rules = scene.maps.iter().filter_map(|map| {
        map.actor
            .inserted::<Legend>()?
            .rule_at(point - map.corner())
    });
    rules.any(|rule| {
        rule.response == CollisionResponse::Solid
            && rule.one_way.is_none()
            && (is_walker || rule.shape.is_none())
    }) || objects.any(|wall| {
        [wall]
            .into_iter()
            .chain(wall.children.iter().map(|part| &**part))
            .any(|part| covers(part, planar(&wall.transform)))
    })
}

/// A walker never leaves its map, and bumps into the edge instead.
fn step_across(
    bump: On<Bumped>,
    neighbors: Single<&Neighbors>,
    (tags, ground, transforms): (TagLookup, Ground, Query<&Transform>),
    (game, mut scenes): (Res<Game>, ResMut<Scenes>),
) {
    if bump.obstacle == Obstacle::Edge
        && tags.is_player(bump.entity)
        && let Some((floor, walker)) = ground.floor().zip(transforms.get(bump.entity).ok())
    {
        neighbors.cross(
            [
                walker.translation.xy(),
                floor.layout().center_of_place(bump.cell),
            ],
            &game,
            &mut scenes,
        );
    }
}

fn move_across(
    neighbors: Single<&Neighbors>,
    tags: TagLookup,
    mut movers: Query<
        &mut Transform,
        (
            Without<ChildOf>,
            Or<(Without<GridWalker>, With<Off<GridWalker>>)>,
        ),
    >,
    (game, mut scenes): (Res<Game>, ResMut<Scenes>),
) {
    for player in tags.players() {
        if let Ok(mut transform) = movers.get_mut(player)
            && !neighbors.cross([transform.translation.xy(); 2], &game, &mut scenes)
        {
            let Level { area, origin, .. } = neighbors.levels[neighbors.own];
            let inside = (transform.translation.xy() + origin)
                .min(area.max - 0.01)
                .max(area.min + 0.01)
                - origin;
            transform.translation = inside.extend(transform.translation.z);
        }
    }
}

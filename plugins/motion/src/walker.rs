//! Walking from tile to tile.

use bevy::prelude::*;
use glyphstage_core::{Glide, Off, Phase, SimulationMessageApp, StateApp, StateDef, Teleported};
use serde::{Deserialize, Serialize};

use crate::{Facing, Motion, Stride};

pub(crate) fn plugin(app: &mut App) {
    app.register_type::<GridWalker>()
        .register_component_state(StateDef::<GridWalker>::shared("kit.grid_walker"))
        .register_component_state(StateDef::<Stride>::shared("kit.stride"))
        .add_state_message::<Stepped>("kit.stepped", Phase::Integrate, |step, map| {
            step.entity = map(step.entity);
        })
        .add_state_message("kit.bumped", Phase::Integrate, Bumped::map_entities)
        .add_observer(|on: On<Teleported>, walkers: Walkers| halt(on.entity, walkers))
        .add_observer(|on: On<Remove, GridWalker>, walkers: Walkers| halt(on.entity, walkers))
        .add_observer(|on: On<Add, Off<GridWalker>>, walkers: Walkers| halt(on.entity, walkers));
}

/// Makes an entity's [`Motion`] in whole steps, between the cells of the scene's first map.
///
/// A step is taken at once, and the next one waits until the entity has been seen to glide the
/// distance. No other walker enters its cell.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Motion, Facing, Stride, Glide)]
#[non_exhaustive]
#[doc(alias = "GridMovement", alias = "TileMovement")]
pub struct GridWalker {
    /// Whether the walker steps diagonally, as by default. If not, a diagonal goes sideways unless
    /// that is blocked. A diagonal into a wall slides along it either way.
    pub diagonals: bool,
    /// The collision layers whose solid tiles and colliders block the walker: all by default.
    pub mask: u32,
    /// Whether the paths of its routes and behaviours go diagonally too. Not by default.
    pub diagonal_paths: bool,
}

impl Default for GridWalker {
    fn default() -> Self {
        Self {
            diagonals: true,
            mask: u32::MAX,
            diagonal_paths: false,
        }
    }
}

impl GridWalker {
    /// The most steps that a walker takes in one tick. Time for more is dropped.
    pub const MAX_STEPS: u32 = 8;
}

/// Sent, and triggered on a [`GridWalker`], once for each step. A diagonal is one step.
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stepped {
    /// The walker.
    #[serde(with = "glyphstage_core::entity_as_key")]
    pub entity: Entity,
    /// The cell that the walker left.
    pub from: UVec2,
    /// The cell that the walker entered.
    pub to: UVec2,
}

/// Sent, and triggered on a [`GridWalker`], when a step is refused. Pushing on sends no more.
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias = "Blocked")]
pub struct Bumped {
    /// The walker.
    #[serde(with = "glyphstage_core::entity_as_key")]
    pub entity: Entity,
    /// The cell that was not clear: the destination, or else one beside a diagonal.
    pub cell: IVec2,
    /// What was there.
    pub obstacle: Obstacle,
}

/// What a [`GridWalker`] bumped into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Obstacle {
    /// The edge of the map.
    Edge,
    /// A solid tile of this map.
    Wall(#[serde(with = "glyphstage_core::entity_as_key")] Entity),
    /// Another walker, or a solid collider.
    Actor(#[serde(with = "glyphstage_core::entity_as_key")] Entity),
    /// A shut [`Gate`](crate::Gate).
    Gate(#[serde(with = "glyphstage_core::entity_as_key")] Entity),
}

impl Bumped {
    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        self.entity = map(self.entity);
        if let Obstacle::Wall(entity) | Obstacle::Actor(entity) | Obstacle::Gate(entity) =
            &mut self.obstacle
        {
            *entity = map(*entity);
        }
    }
}

type Walkers<'w, 's> = Query<'w, 's, (&'static mut Stride, &'static mut Glide)>;

fn halt(entity: Entity, mut walkers: Walkers) {
    if let Ok((mut stride, mut glide)) = walkers.get_mut(entity) {
        stride.halt();
        glide.0 = Vec2::ZERO;
    }
}

//! The timing of a transition. Scene changes wait for it, and the UI draws it.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    FirstSystems, Phase, PlayerSettings, Simulation, SimulationMessageApp, StateApp, StateDef,
};

/// The time to cover the grid, and again to uncover it.
const SECONDS: f32 = 0.24;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Transition>()
        .register_resource_state(StateDef::<Transition>::look("kit.transition"))
        .add_state_message::<Covered>("kit.covered", Phase::First, |_, _| {})
        .add_systems(Simulation, advance.in_set(FirstSystems::Transition));
}

/// How a [`Transition`] looks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum TransitionKind {
    /// Nothing shows, and no time passes.
    Cut,
    /// Shades of black that grow denser.
    #[default]
    Fade,
    /// A black curtain from the left.
    Wipe,
}

/// Covers the grid in 240 ms, sends [`Covered`], and uncovers it in as long again.
///
/// A transition goes on while the world is paused. With reduced motion it is always a cut.
#[derive(Resource, Clone, Copy, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Resource)]
pub struct Transition {
    kind: TransitionKind,
    is_covering: bool,
    /// From 0 to 1.
    cover: f32,
}

/// Sent, and triggered, when a [`Transition`] hides everything: the time to change what is behind it.
#[derive(Event, Message, Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Covered;

impl Transition {
    /// Begins to cover the grid, from as much of it as is covered now.
    pub fn play(&mut self, kind: TransitionKind) {
        (self.kind, self.is_covering) = (kind, true);
    }

    /// How the transition looks.
    pub fn kind(&self) -> TransitionKind {
        self.kind
    }

    /// How much of the grid is covered, from 0 to 1.
    pub fn cover(&self) -> f32 {
        self.cover
    }

    /// Whether it is covering or uncovering.
    pub fn is_playing(&self) -> bool {
        self.is_covering || self.cover > 0.0
    }
}

fn advance(
    time: Res<Time>,
    settings: Res<PlayerSettings>,
    mut transition: ResMut<Transition>,
    mut commands: Commands,
) {
    if !transition.is_playing() {
        return;
    }
    let is_cut = settings.reduced_motion || transition.kind == TransitionKind::Cut;
    let way = if transition.is_covering { 1.0 } else { -1.0 };
    let cover = (transition.cover + way * time.delta_secs() / SECONDS).clamp(0.0, 1.0);
    transition.cover = if is_cut { 0.0 } else { cover };
    if transition.is_covering && (is_cut || cover == 1.0) {
        transition.is_covering = false;
        commands.write_message(Covered);
        commands.trigger(Covered);
    }
}

//! Running, jumping and climbing, seen from the side.

mod control;
mod ladders;
mod settings;
mod state;
mod step;
mod update;

use bevy::prelude::*;
use glyphstage_core::{Phase, SimulationMessageApp, StateApp, StateDef, is_restoring};

pub use settings::Platformer;
pub use state::{Jumped, Landed, PlatformerState};
pub(crate) use update::{apply_steps, plan_steps};

pub(crate) fn plugin(app: &mut App) {
    app.register_type::<Platformer>()
        .register_component_state(StateDef::<Platformer>::shared("kit.platformer"))
        .register_component_state(StateDef::<PlatformerState>::shared("kit.platformer_state"))
        .add_state_message::<Jumped>("kit.jumped", Phase::Integrate, |jumped, map| {
            jumped.entity = map(jumped.entity);
        })
        .add_state_message::<Landed>("kit.landed", Phase::Integrate, |landed, map| {
            (landed.entity, landed.on) = (map(landed.entity), map(landed.on));
        })
        .add_observer(control::assign_on_add.run_if(not(is_restoring)))
        .add_observer(control::assign_by_action.run_if(not(is_restoring)))
        .add_observer(control::withdraw_from_self_steered.run_if(not(is_restoring)))
        .add_observer(state::stop_after_teleport);
}

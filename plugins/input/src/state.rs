//! The input as state. A checkpoint has all of it, and a save or an undo only the contexts.

use bevy::prelude::*;
use glyphstage_core::{StateApp, StateClass, StateDef};

use crate::{ActionSource, Actions, Bindings, Controller, Devices, InputFrame, Pointer};

pub(crate) fn plugin(app: &mut App) {
    let actions = StateDef::<Actions>::transient("kit.contexts")
        .resource_saved_as(
            |world| world.resource::<Actions>().contexts.clone(),
            set_contexts,
        )
        .undone_by(|world, kept| set_contexts(world, kept.contexts));
    app.register_resource_state(actions)
        .register_resource_state(StateDef::<Bindings>::transient("kit.bindings").owned_by_player())
        .register_resource_state(
            StateDef::<InputFrame>::transient("kit.input_frame").left_by_undo(),
        )
        .register_resource_state(StateDef::<Pointer>::transient("kit.pointer").left_by_undo())
        .register_component_state(StateDef::<Controller>::look("kit.controller"))
        .register_unkept::<ActionSource>(StateClass::Local)
        .register_unkept::<Devices>(StateClass::Local)
        .register_unkept::<crate::sampler::Sampler>(StateClass::Local);
}

fn set_contexts(world: &mut World, contexts: Vec<String>) {
    let mut actions = world.resource_mut::<Actions>();
    if actions.contexts != contexts {
        actions.contexts = contexts;
        actions.clear();
    }
}

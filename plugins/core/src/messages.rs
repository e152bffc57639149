//! Messages that expire by world step.

use bevy::prelude::*;

#[derive(Resource, Default)]
pub(crate) struct Expiries(Vec<fn(&mut World)>);

/// Registers messages that are sent and read inside the simulation.
pub trait SimulationMessageApp: crate::Sealed {
    /// Like `App::add_message`, but a message lasts until the end of the next world step.
    ///
    /// Bevy expires messages by frame, which would lose them while the world is paused or waits
    /// for a manual step.
    fn add_simulation_message<M: Message>(&mut self) -> &mut Self;
}

impl SimulationMessageApp for App {
    fn add_simulation_message<M: Message>(&mut self) -> &mut Self {
        let world = self.world_mut();
        if !world.contains_resource::<Messages<M>>() {
            world.init_resource::<Messages<M>>();
            let mut expiries = world.get_resource_or_init::<Expiries>();
            expiries
                .0
                .push(|world| world.resource_mut::<Messages<M>>().update());
        }
        self
    }
}

pub(crate) fn expire(world: &mut World) {
    for index in 0..world.resource::<Expiries>().0.len() {
        let expire_one_type = world.resource::<Expiries>().0[index];
        expire_one_type(world);
    }
}

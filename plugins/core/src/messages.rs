//! Messages that expire by world step.

use bevy::prelude::*;

use crate::Sealed;

/// How many messages of one type pile up between two steps before the oldest begin to go.
const MAX_BACKLOG: usize = 4096;

struct Expiry {
    count: fn(&World) -> usize,
    /// Drops the older of Bevy's two buffers, and makes the newer one the older.
    rotate: fn(&mut World),
    /// How many there were when the latest step ended, or the backlog was last cut.
    baseline: usize,
    has_rotated_early: bool,
}

#[derive(Resource, Default)]
pub(crate) struct Expiries(Vec<Expiry>);

/// Registers messages that are sent and read inside the simulation.
pub trait SimulationMessageApp: Sealed {
    /// Like `App::add_message`, but a message lasts until the end of the next world step.
    ///
    /// Bevy expires messages by frame, which would lose them while the world is paused or waits
    /// for a manual step. Of those that are sent meanwhile, at least the latest 4,096 are kept.
    fn add_simulation_message<M: Message>(&mut self) -> &mut Self;
}

impl SimulationMessageApp for App {
    fn add_simulation_message<M: Message>(&mut self) -> &mut Self {
        let world = self.world_mut();
        if !world.contains_resource::<Messages<M>>() {
            world.init_resource::<Messages<M>>();
            world.get_resource_or_init::<Expiries>().0.push(Expiry {
                count: |world| world.resource::<Messages<M>>().len(),
                rotate: |world| world.resource_mut::<Messages<M>>().update(),
                baseline: 0,
                has_rotated_early: false,
            });
        }
        self
    }
}

fn for_each_type(world: &mut World, mut work: impl FnMut(&mut World, &mut Expiry)) {
    let mut expiries = std::mem::take(&mut world.resource_mut::<Expiries>().0);
    for expiry in &mut expiries {
        work(world, expiry);
    }
    world.resource_mut::<Expiries>().0 = expiries;
}

/// Drops the messages that have lasted through a whole step.
pub(crate) fn expire(world: &mut World) {
    for_each_type(world, |world, expiry| {
        // After an early rotation the older buffer holds messages that no step has seen.
        if !std::mem::take(&mut expiry.has_rotated_early) {
            (expiry.rotate)(world);
        }
    });
}

/// Keeps messages from piling up for ever while the world does not step.
pub(crate) fn limit_backlog(world: &mut World, has_stepped: bool) {
    for_each_type(world, |world, expiry| {
        if !has_stepped {
            if (expiry.count)(world) <= expiry.baseline + MAX_BACKLOG {
                return;
            }
            (expiry.rotate)(world);
            expiry.has_rotated_early = true;
        }
        expiry.baseline = (expiry.count)(world);
    });
}

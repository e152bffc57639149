//! Messages that expire by world step, and that a checkpoint or a save can hold.
//!
//! Bevy keeps each reader's place where nothing else can reach it. So messages that are put back are
//! shown only to the systems that had not read them yet: those before the phase that sends them.

use bevy::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::state::{entities_to_keys, keys_to_entities};
use crate::{Phase, Sealed, Simulation, StateApp, StateClass, StateDef, WorldStep};

/// How many messages of one type pile up between two steps before the oldest begin to go.
const MAX_BACKLOG: usize = 4096;

pub(crate) fn plugin(app: &mut App) {
    use Phase::{Contacts, Integrate, LateUpdate, Settled, Timers, Tweens, Update};

    let clear = |world: &mut World, _| clear_messages(world);
    app.init_resource::<Queues>()
        .init_resource::<Pending>()
        .register_unkept::<Queues>(StateClass::Derived)
        .register_resource_state(StateDef::<Pending>::transient("kit.messages").put_back_by(clear));
    let phases = [
        Update, Integrate, LateUpdate, Contacts, Tweens, Timers, Settled,
    ];
    for pair in phases.windows(2) {
        let (before, phase) = (pair[0], pair[1]);
        let withdraw = (move |world: &mut World| withdraw(world, phase))
            .run_if(|queues: Res<Queues>| queues.is_resending);
        app.add_systems(
            Simulation,
            withdraw.in_set(WorldStep).after(before).before(phase),
        );
    }
}

/// Changes with every tick, so that restoring any checkpoint clears the messages.
#[derive(Resource, Clone, Default)]
struct Pending;

/// One type of message, with the type erased.
struct Queue {
    count: fn(&World) -> usize,
    /// Drops the older of Bevy's two buffers, and makes the newer one the older.
    rotate: fn(&mut World),
    clear: fn(&mut World),
    kept: Option<Kept>,
    /// How many there were when the latest step ended, or the backlog was last cut.
    baseline: usize,
    has_rotated_early: bool,
}

/// The part of a [`Queue`] whose unread messages are state.
#[derive(Clone, Copy)]
struct Kept {
    sent_in: Phase,
    note: fn(&mut World, usize, bool),
    resend: fn(&mut World, bool) -> bool,
    withdraw: fn(&mut World),
    is_resent: bool,
}

#[derive(Resource, Default)]
struct Queues {
    all: Vec<Queue>,
    is_resending: bool,
}

/// The messages that the next step has yet to read.
#[derive(Resource, Clone)]
struct Unread<M> {
    batch: Batch<M>,
    /// They have been put back, and are not in Bevy's queue yet.
    must_resend: bool,
    map: fn(&mut M, &mut dyn FnMut(Entity) -> Entity),
}

#[derive(Clone, Serialize, Deserialize)]
struct Batch<M> {
    messages: Vec<M>,
    /// They were sent in the latest tick's step, so even [`Phase::Input`] has yet to read them.
    is_fresh: bool,
}

/// Registers messages that are sent and read inside the simulation.
pub trait SimulationMessageApp: Sealed {
    /// Like `App::add_message`, but a message lasts until the end of the next world step.
    ///
    /// Bevy expires messages by frame, which would lose them while the world is paused or waits
    /// for a manual step. Of those that are sent meanwhile, at least the latest 4,096 are kept.
    /// A load or a restored checkpoint drops them all.
    fn add_simulation_message<M: Message>(&mut self) -> &mut Self;

    /// Like [`Self::add_simulation_message`], but checkpoints and saves hold the unread ones.
    ///
    /// They reach the systems of the next step that come before the phase that they are `sent_in`.
    /// `map` replaces each `Entity` in one, as for [`StateDef::with_entities`].
    fn add_state_message<M: Message + Clone + Serialize + DeserializeOwned>(
        &mut self,
        name: &str,
        sent_in: Phase,
        map: fn(&mut M, &mut dyn FnMut(Entity) -> Entity),
    ) -> &mut Self;
}

fn add_queue<M: Message>(app: &mut App, clear: fn(&mut World), kept: Option<Kept>) {
    if app.world().contains_resource::<Messages<M>>() {
        return;
    }
    app.init_resource::<Messages<M>>()
        .register_unkept::<Messages<M>>(StateClass::Derived);
    app.world_mut()
        .get_resource_or_init::<Queues>()
        .all
        .push(Queue {
            count: |world| world.resource::<Messages<M>>().len(),
            rotate: |world| world.resource_mut::<Messages<M>>().update(),
            clear,
            kept,
            baseline: 0,
            has_rotated_early: false,
        });
}

impl SimulationMessageApp for App {
    fn add_simulation_message<M: Message>(&mut self) -> &mut Self {
        add_queue::<M>(
            self,
            |world| world.resource_mut::<Messages<M>>().clear(),
            None,
        );
        self
    }

    fn add_state_message<M: Message + Clone + Serialize + DeserializeOwned>(
        &mut self,
        name: &str,
        sent_in: Phase,
        map: fn(&mut M, &mut dyn FnMut(Entity) -> Entity),
    ) -> &mut Self {
        let kept = Kept {
            sent_in,
            note: Unread::<M>::note,
            resend: Unread::<M>::resend,
            withdraw: Unread::<M>::withdraw,
            is_resent: false,
        };
        add_queue::<M>(self, Unread::<M>::clear, Some(kept));
        let def = StateDef::<Unread<M>>::transient(name)
            .with_entities(|unread, map| unread.map_all(map))
            .put_back_by(|world, unread| {
                world.insert_resource(Unread {
                    must_resend: !unread.batch.messages.is_empty(),
                    ..unread
                });
            })
            .resource_saved_as(Unread::<M>::store, Unread::<M>::restore);
        self.insert_resource(Unread {
            batch: Batch {
                messages: Vec::new(),
                is_fresh: false,
            },
            must_resend: false,
            map,
        })
        .register_resource_state(def)
    }
}

impl<M: Message + Clone> Unread<M> {
    fn map_all(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        for message in &mut self.batch.messages {
            (self.map)(message, map);
        }
    }

    fn store(world: &World) -> Option<Batch<M>> {
        let mut unread = world.resource::<Self>().clone();
        unread.map_all(&mut entities_to_keys(world));
        Some(unread.batch).filter(|batch| !batch.messages.is_empty())
    }

    fn restore(world: &mut World, batch: Option<Batch<M>>) {
        let Some(batch) = batch else { return };
        let mut unread = Self {
            batch,
            must_resend: true,
            map: world.resource::<Self>().map,
        };
        unread.map_all(&mut keys_to_entities(world));
        world.insert_resource(unread);
    }

    fn clear(world: &mut World) {
        world.resource_mut::<Messages<M>>().clear();
        if !world.resource::<Self>().batch.messages.is_empty() {
            let mut unread = world.resource_mut::<Self>();
            unread.batch.messages.clear();
            unread.must_resend = false;
        }
    }

    /// Copies the latest `count` messages of the newer buffer.
    fn note(world: &mut World, count: usize, is_fresh: bool) {
        let (queue, unread) = (world.resource::<Messages<M>>(), world.resource::<Self>());
        let sent = queue.iter_current_update_messages();
        if unread.must_resend || (unread.batch.messages.is_empty() && sent.len().min(count) == 0) {
            return;
        }
        let older = sent.len().saturating_sub(count);
        let messages = sent.skip(older).cloned().collect();
        world.resource_mut::<Self>().batch = Batch { messages, is_fresh };
    }

    fn resend(world: &mut World, is_in_step: bool) -> bool {
        let unread = world.resource::<Self>();
        if !(unread.must_resend && (is_in_step || unread.batch.is_fresh)) {
            return false;
        }
        let mut unread = world.resource_mut::<Self>();
        unread.must_resend = false;
        let messages = std::mem::take(&mut unread.batch.messages);
        world
            .resource_mut::<Messages<M>>()
            .write_batch(messages)
            .len()
            > 0
    }

    /// Drops the older buffer, which holds what was sent again.
    fn withdraw(world: &mut World) {
        let mut queue = world.resource_mut::<Messages<M>>();
        let fresh: Vec<_> = queue.iter_current_update_messages().cloned().collect();
        queue.clear();
        queue.write_batch(fresh);
    }
}

fn for_each_queue(world: &mut World, mut work: impl FnMut(&mut World, &mut Queue)) {
    let mut all = std::mem::take(&mut world.resource_mut::<Queues>().all);
    for queue in &mut all {
        work(world, queue);
    }
    let mut queues = world.resource_mut::<Queues>();
    queues.is_resending = all
        .iter()
        .filter_map(|queue| queue.kept)
        .any(|kept| kept.is_resent);
    queues.all = all;
}

/// Drops every simulation message, as a load does.
pub fn clear_messages(world: &mut World) {
    world.resource_mut::<Pending>().set_changed();
    for_each_queue(world, |world, queue| {
        (queue.clear)(world);
        if let Some(kept) = &mut queue.kept {
            kept.is_resent = false;
        }
        (queue.baseline, queue.has_rotated_early) = (0, false);
    });
}

/// Sends the messages that were put back, if they are for the input phase too.
pub(crate) fn begin_tick(world: &mut World) {
    for_each_queue(world, |world, queue| {
        if let Some(kept) = &mut queue.kept {
            kept.is_resent |= (kept.resend)(world, false);
        }
    });
}

/// Drops the messages that have lasted through a whole step, and sends those that were put back.
pub(crate) fn begin_step(world: &mut World) {
    for_each_queue(world, |world, queue| {
        if let Some(kept) = &mut queue.kept {
            kept.is_resent |= (kept.resend)(world, true);
        }
        // After an early rotation the older buffer holds messages that no step has seen.
        if !std::mem::take(&mut queue.has_rotated_early) {
            (queue.rotate)(world);
        }
    });
}

fn withdraw(world: &mut World, phase: Phase) {
    for_each_queue(world, |world, queue| {
        if let Some(kept) = queue.kept.as_mut().filter(|kept| kept.sent_in == phase)
            && std::mem::take(&mut kept.is_resent)
        {
            (kept.withdraw)(world);
        }
    });
}

/// Notes what is unread, and keeps messages from piling up while the world does not step.
pub(crate) fn end_tick(world: &mut World, has_stepped: bool) {
    world.resource_mut::<Pending>().set_changed();
    for_each_queue(world, |world, queue| {
        if let Some(kept) = &mut queue.kept
            && has_stepped
            && std::mem::take(&mut kept.is_resent)
        {
            (kept.withdraw)(world);
        }
        if has_stepped || (queue.count)(world) > queue.baseline + MAX_BACKLOG {
            if !has_stepped {
                (queue.rotate)(world);
                queue.has_rotated_early = true;
            }
            queue.baseline = (queue.count)(world);
        }
        if let Some(kept) = queue.kept {
            // What is sent before the step is read in that very step, if there is one.
            let is_early = matches!(kept.sent_in, Phase::First | Phase::Input);
            let since_step = (queue.count)(world) - queue.baseline;
            (kept.note)(
                world,
                if is_early { since_step } else { usize::MAX },
                has_stepped && !is_early,
            );
        }
    });
}

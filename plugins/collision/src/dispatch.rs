//! Sends the events of a pass, as messages and to observers.

use bevy::prelude::*;
use glyphstage_core::SceneEnding;

use crate::contact_cache::EventKind;
use crate::listeners::{StayObservers, observers_of};
use crate::proxies::Status;
use crate::world::CollisionWorld;
use crate::{Contact, ContactEnter, ContactExit, ContactStay, Crushed};

/// A contact event for one participant, before it is sent.
#[derive(Clone, Copy)]
pub(crate) struct PendingEvent {
    kind: EventKind,
    slot: u32,
    entity: Entity,
    contact: Contact,
}

/// Visits the events to send: pair by pair in spawn order, then tile contacts.
fn for_each_event(
    collision: &CollisionWorld,
    stay: &StayObservers,
    mut visit: impl FnMut(PendingEvent),
) {
    let proxies = &collision.proxies;
    let mut emit = |kind, slot, contact| {
        let proxy = &proxies[slot];
        let entity = proxy.entity;
        if is_listening(kind, proxy.status)
            && (kind != EventKind::Stay || proxy.reports_stay || stay.includes(entity))
        {
            visit(PendingEvent {
                kind,
                slot,
                entity,
                contact,
            });
        }
    };
    for &(kind, pair, data) in &collision.caches.pairs.events {
        let (a, b) = pair.slots();
        emit(kind, a, Contact::with_collider(proxies[b].entity, data));
        emit(
            kind,
            b,
            Contact::with_collider(proxies[a].entity, data.reversed()),
        );
    }
    for &(kind, (slot, tile), data) in &collision.caches.tiles.events {
        emit(kind, slot, Contact::with_tile(tile, data));
    }
}

/// Whether a proxy gets this kind of event. An inactive one still gets its exits.
fn is_listening(kind: EventKind, status: Status) -> bool {
    status == Status::Active || (status == Status::Inactive && kind == EventKind::Exit)
}

pub(crate) fn write_messages(
    collision: Res<CollisionWorld>,
    stay_observers: Res<StayObservers>,
    mut enters: MessageWriter<ContactEnter>,
    mut stays: MessageWriter<ContactStay>,
    mut exits: MessageWriter<ContactExit>,
) {
    for_each_event(&collision, &stay_observers, |event| {
        let PendingEvent {
            kind,
            entity,
            contact,
            ..
        } = event;
        match kind {
            EventKind::Enter => _ = enters.write(ContactEnter { entity, contact }),
            EventKind::Stay => _ = stays.write(ContactStay { entity, contact }),
            EventKind::Exit => _ = exits.write(ContactExit { entity, contact }),
        }
    });
}

pub(crate) fn trigger_observers(world: &mut World, mut events: Local<Vec<PendingEvent>>) {
    let enter = observers_of::<ContactEnter>(world).is_some();
    let stay = observers_of::<ContactStay>(world).is_some();
    let exit = observers_of::<ContactExit>(world).is_some();
    if enter || stay || exit {
        for_each_event(world.resource(), world.resource(), |event| {
            events.push(event);
        });
    }
    for PendingEvent {
        kind,
        slot,
        entity,
        contact,
    } in events.drain(..)
    {
        // An earlier observer may have disabled or despawned this participant.
        if !is_listening(
            kind,
            world.resource::<CollisionWorld>().proxies[slot].status,
        ) {
            continue;
        }
        match kind {
            EventKind::Enter if enter => world.trigger(ContactEnter { entity, contact }),
            EventKind::Stay if stay => world.trigger(ContactStay { entity, contact }),
            EventKind::Exit if exit => world.trigger(ContactExit { entity, contact }),
            _ => continue,
        }
        world.flush();
    }
}

pub(crate) fn report_crushes(collision: Res<CollisionWorld>, mut commands: Commands) {
    for &(slot, crusher) in &collision.scratch.crushes {
        let crushed = Crushed {
            entity: collision.proxies[slot].entity,
            by: collision.identify(crusher.target).entity,
            normal: crusher.normal,
        };
        commands.write_message(crushed);
        commands.trigger(crushed);
    }
}

/// Drops all contacts when a scene ends, without exit events.
pub(crate) fn clear_contacts(_: On<SceneEnding>, mut world: ResMut<CollisionWorld>) {
    world.caches.clear();
    world.by_second_slot.take();
    // Colliders that outlive the scene must find their contacts again.
    for slot in 0..world.proxies.len() {
        let proxy = world.proxies[slot];
        if proxy.is_resting() {
            world.proxies.place(slot, proxy.shape);
        }
    }
}

//! A resource, in a checkpoint.

use std::sync::Arc;

use bevy::prelude::*;

use super::rows::Moment;
use super::{Part, Purpose, Restore};
use crate::state::StateDef;
use crate::state::form::Erased;

/// What an undo does with a resource.
pub(in crate::state) enum Undo<T> {
    Restore,
    Leave,
    By(fn(&mut World, T)),
}

pub(super) struct ResourcePart<R: Resource> {
    pub(super) def: Arc<StateDef<R>>,
    /// The next checkpoint shares this, unless the resource has changed since it was taken.
    pub(super) latest: Option<(Arc<R>, Moment)>,
}

impl<R: Resource> ResourcePart<R> {
    fn is_left_alone(&self, purpose: Purpose) -> bool {
        match purpose {
            Purpose::Replay => false,
            Purpose::Undo => matches!(self.def.undo, Undo::Leave),
            Purpose::NewGame => self.def.is_players,
        }
    }
}

impl<R: Resource> Part for ResourcePart<R> {
    fn take(&mut self, world: &World, now: Moment, purpose: Purpose) -> Option<Arc<Erased>> {
        if self.is_left_alone(purpose) {
            return None;
        }
        let latest = self.latest.take();
        let resource = world.get_resource_ref::<R>()?;
        let copy = match latest {
            Some((copy, at)) if !at.is_before(now)(resource.last_changed()) => copy,
            _ => Arc::new((self.def.copier.copy)(&resource)?),
        };
        self.latest = Some((copy.clone(), now));
        Some(copy)
    }

    fn restore(&mut self, world: &mut World, copy: Option<&Erased>, restore: &mut Restore) {
        let put_back = match self.def.undo {
            _ if self.is_left_alone(restore.purpose) => return,
            Undo::By(undo) if restore.purpose == Purpose::Undo => undo,
            _ => self.def.put_back.unwrap_or(World::insert_resource),
        };
        let Some(copy) = copy.and_then(|copy| copy.downcast_ref()) else {
            world.remove_resource::<R>();
            return;
        };
        let map = self
            .def
            .map_entities
            .filter(|_| !restore.successors.is_empty());
        let changed = world
            .get_resource_ref::<R>()
            .map(|resource| resource.last_changed());
        if (map.is_some() || changed.is_none_or(restore.is_new()))
            && let Some(mut value) = (self.def.copier.copy)(copy)
        {
            if let Some(map) = map {
                map(&mut value, &mut |entity| restore.map(entity));
            }
            put_back(world, value);
        }
    }
}

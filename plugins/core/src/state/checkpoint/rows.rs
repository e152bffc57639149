//! Reads one component of all keyed entities, and tells whether any has changed.

use std::slice;

use bevy::ecs::change_detection::{CheckChangeTicks, Tick};
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::ArchetypeFilter;
use bevy::prelude::*;

use crate::SpawnKey;

/// How often Bevy has moved old change ticks up, which it does before they would wrap round.
#[derive(Resource, Default)]
pub(super) struct Era(u32);

pub(super) fn count_era(_: On<CheckChangeTicks>, mut era: ResMut<Era>) {
    era.0 += 1;
}

/// A point in Bevy's change detection, which can be kept for any length of time.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::state) struct Moment {
    tick: Tick,
    era: u32,
}

impl Moment {
    pub(in crate::state) fn now(world: &mut World) -> Self {
        let era = world.get_resource::<Era>().map_or(0, |era| era.0);
        Self {
            tick: world.increment_change_tick(),
            era,
        }
    }

    /// A test of whether a change tick is later than this. Of a moment long ago, it always says so.
    #[inline]
    pub(super) fn is_before(self, now: Self) -> impl Fn(Tick) -> bool + Copy {
        let age = move |tick: Tick| now.tick.get().wrapping_sub(tick.get());
        let limit = if now.era - self.era > 1 {
            u32::MAX
        } else {
            age(self.tick)
        };
        // What has changed since `now` has the next tick.
        move |tick| age(tick).wrapping_add(1) <= limit
    }
}

/// `Has` lets disabled entities in, as `Allow` would if it worked with contiguous iteration.
type Row<C> = (Entity, &'static SpawnKey, Ref<'static, C>, Has<Disabled>);

pub(in crate::state) struct Rows<C: Component, F: ArchetypeFilter = ()>(QueryState<Row<C>, F>);

impl<C: Component, F: ArchetypeFilter> Rows<C, F> {
    pub(in crate::state) fn new(world: &mut World) -> Self {
        Self(QueryState::new(world))
    }

    pub(in crate::state) fn count(&mut self, world: &World) -> usize {
        self.0.query(world).count()
    }

    pub(in crate::state) fn any_changed(
        &mut self,
        world: &World,
        since: Moment,
        now: Moment,
    ) -> bool {
        let (rows, is_new) = (self.0.query(world), since.is_before(now));
        let Ok(mut tables) = rows.contiguous_iter() else {
            return rows
                .iter()
                .any(|(_, _, value, _)| is_new(value.last_changed()));
        };
        // Folding a block without an early exit lets the compiler compare many ticks at once.
        let any_new = |block: &[Tick]| block.iter().fold(false, |any, &tick| any | is_new(tick));
        tables.any(|(_, _, column, _)| column.changed_ticks_slice().chunks(256).any(any_new))
    }

    pub(in crate::state) fn for_each_table(
        &mut self,
        world: &World,
        mut visit: impl FnMut(&[Entity], &[SpawnKey], &[C]),
    ) {
        let rows = self.0.query(world);
        if let Ok(tables) = rows.contiguous_iter() {
            tables.for_each(|(entities, keys, values, _)| visit(entities, keys, &values));
        } else {
            for (entity, key, value, _) in &rows {
                visit(&[entity], slice::from_ref(key), slice::from_ref(&*value));
            }
        }
    }

    /// Each entity, with the tick at which its value last changed.
    pub(super) fn ticks(&mut self, world: &World) -> Vec<(Entity, Tick)> {
        self.0
            .iter(world)
            .map(|(entity, _, value, _)| (entity, value.last_changed()))
            .collect()
    }
}

//! One component of all keyed entities, in a checkpoint.

use std::sync::Arc;

use bevy::ecs::component::{ComponentId, Mutable};
use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;

use super::rows::{Moment, Rows};
use super::{Part, Purpose, Restore};
use crate::SpawnKey;
use crate::state::StateDef;
use crate::state::form::Erased;
use crate::state::links::map_entities;
use crate::state::reflected::duplicate;

pub(super) struct Column<T> {
    pub(super) entities: Vec<Entity>,
    pub(super) values: Vec<T>,
}

impl<T> Default for Column<T> {
    fn default() -> Self {
        Self {
            entities: Vec::new(),
            values: Vec::new(),
        }
    }
}

/// Overwrites the rows that have changed, and says whether the column's entities were the world's.
type Overwrite<T> = Box<dyn FnMut(&mut World, &Column<T>, &Restore) -> bool + Send + Sync>;

/// How a type's values are copied and put back.
pub(in crate::state) struct Copier<T> {
    pub(in crate::state) copy: Box<dyn Fn(&T) -> Option<T> + Send + Sync>,
    clone_all: Option<fn(&mut Vec<T>, &[T])>,
    overwrite: Option<fn(&mut World) -> Overwrite<T>>,
    write: fn(&mut EntityWorldMut, T),
}

impl<T: Component> Copier<T> {
    pub(in crate::state) fn inserting(
        copy: impl Fn(&T) -> Option<T> + Send + Sync + 'static,
    ) -> Self {
        Self {
            copy: Box::new(copy),
            clone_all: None,
            overwrite: None,
            write: |entity, value| _ = entity.insert(value),
        }
    }

    pub(in crate::state) fn in_place() -> Self
    where
        T: Component<Mutability = Mutable> + Clone,
    {
        Self {
            copy: Box::new(|value| Some(value.clone())),
            clone_all: Some(Vec::extend_from_slice),
            overwrite: Some(overwrite),
            write: |entity, value| match entity.get_mut() {
                Some(mut present) => *present = value,
                None => _ = entity.insert(value),
            },
        }
    }
}

fn overwrite<T: Component<Mutability = Mutable> + Clone>(world: &mut World) -> Overwrite<T> {
    let mut rows = world.query_filtered::<(Entity, &mut T, Has<Disabled>), With<SpawnKey>>();
    Box::new(move |world, column, restore| {
        let (is_new, mut saved) = (restore.is_new(), column.entities.iter().zip(&column.values));
        rows.iter_mut(world)
            .fold(true, |is_aligned, (entity, mut present, _)| {
                match saved.next() {
                    Some((&own, value)) if own == entity => {
                        if is_new(present.last_changed()) {
                            T::clone_from(&mut present, value);
                        }
                        is_aligned
                    }
                    _ => false,
                }
            })
    })
}

pub(super) struct ComponentPart<T: Component> {
    def: Arc<StateDef<T>>,
    rows: Rows<T>,
    overwrite: Option<Overwrite<T>>,
    /// The next checkpoint shares this, unless a value has changed since it was taken.
    latest: Option<(Arc<Column<T>>, Moment)>,
}

impl<T: Component> ComponentPart<T> {
    pub(super) fn new(world: &mut World, def: Arc<StateDef<T>>) -> Self {
        Self {
            rows: Rows::new(world),
            overwrite: def.copier.overwrite.map(|new| new(world)),
            def,
            latest: None,
        }
    }

    pub(super) fn column(&mut self, world: &World, now: Moment) -> Option<Arc<Column<T>>> {
        let count = self.rows.count(world);
        let is_current = |(column, at): &(Arc<Column<T>>, Moment)| {
            column.entities.len() == count && !self.rows.any_changed(world, *at, now)
        };
        let current = self
            .latest
            .take()
            .filter(is_current)
            .map(|(column, _)| column);
        let column =
            current.or_else(|| (count > 0).then(|| Arc::new(self.copy_all(world, count))))?;
        self.latest = Some((column.clone(), now));
        Some(column)
    }

    fn copy_all(&mut self, world: &World, count: usize) -> Column<T> {
        let mut column = Column {
            entities: Vec::with_capacity(count),
            values: Vec::with_capacity(count),
        };
        let copier = &self.def.copier;
        self.rows.for_each_table(world, |entities, _, values| {
            if let Some(clone_all) = copier.clone_all {
                column.entities.extend_from_slice(entities);
                return clone_all(&mut column.values, values);
            }
            for (&entity, value) in entities.iter().zip(values) {
                if let Some(copy) = (copier.copy)(value) {
                    column.entities.push(entity);
                    column.values.push(copy);
                }
            }
        });
        column
    }

    /// Whether the world's rows are just those of the checkpoint, since none has come, gone or changed.
    pub(super) fn is_untouched(
        &mut self,
        world: &World,
        count: usize,
        since: Moment,
        now: Moment,
    ) -> bool {
        self.rows.count(world) == count && (count == 0 || !self.rows.any_changed(world, since, now))
    }

    /// Looks each entity up, since components or entities have come or gone.
    fn rebuild(&mut self, world: &mut World, column: &Column<T>, restore: &mut Restore) {
        let mut present: EntityHashMap<_> = self.rows.ticks(world).into_iter().collect();
        let (is_new, must_map) = (restore.is_new(), self.must_map(restore));
        for (&entity, value) in column.entities.iter().zip(&column.values) {
            let entity = restore.map(entity);
            let changed = present.remove(&entity);
            if (must_map || changed.is_none_or(is_new))
                && let Ok(mut entity) = world.get_entity_mut(entity)
                && let Some(mut value) = (self.def.copier.copy)(value)
            {
                if let Some(map) = self.def.map_entities {
                    map(&mut value, &mut |entity| restore.map(entity));
                }
                restore.has_restructured |= changed.is_none();
                (self.def.copier.write)(&mut entity, value);
            }
        }
        for entity in present.into_keys() {
            if let Ok(mut entity) = world.get_entity_mut(entity) {
                restore.has_restructured = true;
                entity.remove::<T>();
            }
        }
    }

    fn must_map(&self, restore: &Restore) -> bool {
        self.def.map_entities.is_some() && !restore.successors.is_empty()
    }
}

impl<T: Component> Part for ComponentPart<T> {
    fn take(&mut self, world: &World, now: Moment, _: Purpose) -> Option<Arc<Erased>> {
        Some(self.column(world, now)?)
    }

    fn restore(&mut self, world: &mut World, copy: Option<&Erased>, restore: &mut Restore) {
        let empty = Column::default();
        let column = copy.and_then(|copy| copy.downcast_ref()).unwrap_or(&empty);
        let count = column.entities.len();
        if !self.must_map(restore) {
            if self.is_untouched(world, count, restore.since, restore.now) {
                return;
            }
            if self.rows.count(world) == count
                && self
                    .overwrite
                    .as_mut()
                    .is_some_and(|overwrite| overwrite(world, column, restore))
            {
                return;
            }
        }
        self.rebuild(world, column, restore);
    }
}

impl Restore {
    /// A copy of a value, if it names an entity that has come back as another.
    fn with_successors(&self, value: &dyn PartialReflect) -> Option<Box<dyn PartialReflect>> {
        if self.successors.is_empty() {
            return None;
        }
        let (mut copy, mut differs) = (duplicate(value), false);
        map_entities(&mut *copy, &mut |entity| {
            differs |= self.map(entity) != entity;
            self.map(entity)
        });
        differs.then_some(copy)
    }
}

/// A component that is known only by reflection.
pub(super) struct ReflectedPart {
    pub(super) component: ReflectComponent,
    pub(super) holders: QueryState<Entity, (With<SpawnKey>, Allow<Disabled>)>,
    pub(super) id: ComponentId,
}

impl Part for ReflectedPart {
    fn take(&mut self, world: &World, _: Moment, _: Purpose) -> Option<Arc<Erased>> {
        let copy = |entity| {
            Some((
                entity,
                duplicate(
                    self.component
                        .reflect(world.entity(entity))?
                        .as_partial_reflect(),
                ),
            ))
        };
        let (entities, values) = self.holders.iter(world).filter_map(copy).unzip();
        Some(Arc::new(Column::<Box<dyn PartialReflect>> {
            entities,
            values,
        }))
    }

    fn restore(&mut self, world: &mut World, copy: Option<&Erased>, restore: &mut Restore) {
        let empty = Column::<Box<dyn PartialReflect>>::default();
        let column = copy.and_then(|copy| copy.downcast_ref()).unwrap_or(&empty);
        let (types, is_new) = (
            world.resource::<AppTypeRegistry>().clone(),
            restore.is_new(),
        );
        let mut present: EntityHashSet = self.holders.iter(world).collect();
        for (&entity, value) in column.entities.iter().zip(&column.values) {
            let Ok(mut entity) = world.get_entity_mut(restore.map(entity)) else {
                continue;
            };
            present.remove(&entity.id());
            let mapped = restore.with_successors(&**value);
            if mapped.is_some()
                || entity
                    .get_change_ticks_by_id(self.id)
                    .is_none_or(|ticks| is_new(ticks.changed))
            {
                restore.has_restructured = true;
                // Applying a value would leave the extra items of a list, so it is inserted.
                self.component.insert(
                    &mut entity,
                    &**mapped.as_ref().unwrap_or(value),
                    &types.read(),
                );
            }
        }
        for entity in present {
            if let Ok(mut entity) = world.get_entity_mut(entity) {
                self.component.remove(&mut entity);
            }
        }
    }
}

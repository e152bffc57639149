//! Finds actors by tag, by distance and by cell, without a look at all the others.
//!
//! Each part is built when a tick's rules first ask for it, and then follows what they change.

use std::collections::BTreeMap;

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::{QueryFilter, ReadOnlyQueryData};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use glyphstage_core::{
    Actor, Player, Roster, SpawnKey, StateApp, StateClass, Tags, Teleported, TileGrid, TileLayout,
    Value, cells_of, placement_of,
};
use rstar::RTree;
use rstar::primitives::GeomWithData;

pub(super) fn plugin(app: &mut App) {
    type Indexed = (Tags, Player, Disabled, Actor);
    app.init_resource::<ActorChanges>()
        .register_unkept::<ActorChanges>(StateClass::Derived)
        .add_observer(note_change::<Insert, Indexed>)
        .add_observer(note_change::<Remove, Indexed>)
        .add_observer(note_change::<Teleported, ()>);
}

/// The entities that have come, gone, moved or changed their tags while rules run.
#[derive(Resource, Default)]
pub(super) struct ActorChanges {
    /// How many contexts are open. A rule that is cancelled has one inside another.
    pub(super) readers: usize,
    pub(super) log: Vec<(SpawnKey, Entity)>,
}

fn note_change<E: EntityEvent, B: Bundle>(
    event: On<E, B>,
    keys: Query<&SpawnKey, Allow<Disabled>>,
    mut changes: ResMut<ActorChanges>,
) {
    let entity = event.event_target();
    if changes.readers > 0
        && let Ok(&key) = keys.get(entity)
    {
        changes.log.push((key, entity));
    }
}

/// A query that can be made and run with only shared access to the world.
struct LazyQuery<D: ReadOnlyQueryData, F: QueryFilter>(Option<QueryState<D, F>>);

impl<D: ReadOnlyQueryData, F: QueryFilter> Default for LazyQuery<D, F> {
    fn default() -> Self {
        Self(None)
    }
}

impl<D: ReadOnlyQueryData, F: QueryFilter> LazyQuery<D, F> {
    fn iter<'w>(&mut self, world: &'w World) -> impl Iterator<Item = D::Item<'w, '_>> {
        if self.0.is_none() {
            self.0 = world.try_query_filtered();
        }
        self.0.iter_mut().flat_map(|query| query.iter(world))
    }
}

type Member = (&'static SpawnKey, Entity, Has<Disabled>);

#[derive(Default)]
pub(crate) struct ActorIndex {
    groups: HashMap<String, Group>,
    cells: Option<Cells>,
    maps: Option<Vec<Entity>>,
    /// How much of the log of changes the parts have taken in.
    seen: usize,
    tagged: LazyQuery<(Member, &'static Tags), Allow<Disabled>>,
    players: LazyQuery<Member, (With<Player>, Allow<Disabled>)>,
    actors: LazyQuery<
        (&'static SpawnKey, Entity, &'static Transform, Has<ChildOf>),
        (With<Actor>, Without<TileGrid>),
    >,
    grids: LazyQuery<(&'static SpawnKey, Entity), With<TileGrid>>,
}

/// The actors that have one tag.
#[derive(Default)]
struct Group {
    enabled: BTreeMap<SpawnKey, Entity>,
    disabled: BTreeMap<SpawnKey, Entity>,
    list: Option<Value>,
    placed: Option<Placed>,
}

type Point = GeomWithData<[f64; 2], (SpawnKey, Entity)>;

/// The enabled actors of a tag, by where they are.
pub(crate) struct Placed {
    tree: RTree<Point>,
    points: EntityHashMap<Point>,
}

/// The enabled actors in each cell of the first map.
struct Cells {
    floor: TileLayout,
    occupants: HashMap<IVec2, Vec<(SpawnKey, Entity)>>,
    cell_of: EntityHashMap<IVec2>,
}

/// The first map's layout. With no map, tiles count as 16 units from the origin.
pub(crate) fn floor_of(world: &World) -> TileLayout {
    // Maps are spawned first, so this seldom looks far.
    let mut actors = world.resource::<Roster>().iter();
    let is_map =
        |&it: &Entity| world.get::<TileGrid>(it).is_some() && world.get::<Disabled>(it).is_none();
    layout_of(world, actors.find(is_map))
}

fn layout_of(world: &World, map: Option<Entity>) -> TileLayout {
    match map.and_then(|map| Some((world.get::<TileGrid>(map)?, placement_of(world, map)?))) {
        Some((tiles, to_world)) => tiles.layout(to_world.translation),
        None => TileLayout::new(Vec2::ZERO, UVec2::ZERO, Vec2::splat(16.0)),
    }
}

pub(super) fn has_tag(entity: EntityRef, tag: &str) -> bool {
    (tag == Player::TAG && entity.contains::<Player>())
        || entity.get::<Tags>().is_some_and(|tags| tags.contains(tag))
}

fn point_of(world: &World, key: SpawnKey, entity: Entity) -> Option<Point> {
    let at = placement_of(world, entity)?.translation;
    at.is_finite()
        .then(|| Point::new(at.as_dvec2().into(), (key, entity)))
}

impl ActorIndex {
    /// Forgets all that has been built.
    pub(super) fn clear(&mut self) {
        self.groups.clear();
        (self.cells, self.maps, self.seen) = (None, None, 0);
    }

    fn catch_up(&mut self, world: &World) {
        let log = &world.resource::<ActorChanges>().log;
        let unseen = log.get(std::mem::replace(&mut self.seen, log.len())..);
        if self.groups.is_empty() && self.cells.is_none() && self.maps.is_none() {
            return;
        }
        for &(key, entity) in unseen.unwrap_or_default() {
            for (tag, group) in &mut self.groups {
                group.update(world, tag, key, entity);
            }
            let was_map = self
                .maps
                .as_ref()
                .is_some_and(|maps| maps.contains(&entity));
            if was_map || world.get::<TileGrid>(entity).is_some() {
                (self.cells, self.maps) = (None, None);
            } else if let Some(cells) = &mut self.cells {
                cells.update(world, key, entity);
            }
        }
    }

    fn group(&mut self, world: &World, tag: &str) -> &mut Group {
        self.catch_up(world);
        self.groups.entry_ref(tag).or_insert_with(|| {
            let tagged = self
                .tagged
                .iter(world)
                .filter(|(_, tags)| tags.contains(tag));
            let players = (tag == Player::TAG).then(|| self.players.iter(world));
            let members = tagged
                .map(|(member, _)| member)
                .chain(players.into_iter().flatten());
            let (disabled, enabled): (Vec<_>, Vec<_>) =
                members.partition(|&(.., is_disabled)| is_disabled);
            let by_key = |all: Vec<(&SpawnKey, Entity, bool)>| {
                all.into_iter().map(|(&key, it, _)| (key, it)).collect()
            };
            Group {
                enabled: by_key(enabled),
                disabled: by_key(disabled),
                ..default()
            }
        })
    }

    /// The enabled actors that have a tag, in spawn order.
    pub(crate) fn enabled(
        &mut self,
        world: &World,
        tag: &str,
    ) -> impl ExactSizeIterator<Item = Entity> + use<'_> {
        self.group(world, tag).enabled.values().copied()
    }

    /// Like [`Self::enabled`], with those that are disabled.
    pub(super) fn all(&mut self, world: &World, tag: &str) -> Vec<Entity> {
        let group = self.group(world, tag);
        let mut all: Vec<_> = group.enabled.iter().chain(&group.disabled).collect();
        all.sort();
        all.into_iter().map(|(_, &entity)| entity).collect()
    }

    /// Like [`Self::enabled`], as a value.
    pub(crate) fn list(&mut self, world: &World, tag: &str) -> Value {
        let group = self.group(world, tag);
        let list = || Value::list(group.enabled.keys().copied());
        group.list.get_or_insert_with(list).clone()
    }

    pub(crate) fn placed(&mut self, world: &World, tag: &str) -> &Placed {
        let group = self.group(world, tag);
        group.placed.get_or_insert_with(|| {
            let members = group.enabled.iter();
            Placed::of(
                members
                    .filter_map(|(&key, &it)| point_of(world, key, it))
                    .collect(),
            )
        })
    }

    /// The enabled maps of tiles, in spawn order.
    pub(crate) fn maps(&mut self, world: &World) -> &[Entity] {
        self.catch_up(world);
        self.maps.get_or_insert_with(|| {
            let mut maps: Vec<_> = self.grids.iter(world).collect();
            maps.sort_unstable();
            maps.into_iter().map(|(_, map)| map).collect()
        })
    }

    pub(crate) fn floor(&mut self, world: &World) -> TileLayout {
        layout_of(world, self.maps(world).first().copied())
    }

    /// The enabled actors, other than maps, whose centres are in a block of cells. They are in spawn order.
    pub(crate) fn in_block(&mut self, world: &World, first: IVec2, size: UVec2) -> Vec<Entity> {
        let occupants = &self.cells(world).occupants;
        let mut found: Vec<_> = if size.as_u64vec2().element_product() <= occupants.len() as u64 {
            let offsets = cells_of(URect::from_corners(UVec2::ZERO, size));
            let cells = offsets.filter_map(|it| occupants.get(&first.wrapping_add(it.as_ivec2())));
            cells.flatten().collect()
        } else {
            let is_inside = |cell: IVec2| {
                UVec2::try_from(cell.saturating_sub(first)).is_ok_and(|it| it.cmplt(size).all())
            };
            let cells = occupants.iter().filter(|(cell, _)| is_inside(**cell));
            cells.flat_map(|(_, actors)| actors).collect()
        };
        found.sort_unstable();
        found.into_iter().map(|&(_, entity)| entity).collect()
    }

    fn cells(&mut self, world: &World) -> &Cells {
        self.catch_up(world);
        let floor = match &self.cells {
            Some(cells) => cells.floor,
            None => self.floor(world),
        };
        self.cells.get_or_insert_with(|| {
            let mut cells = Cells {
                floor,
                occupants: default(),
                cell_of: default(),
            };
            for (&key, entity, transform, is_child) in self.actors.iter(world) {
                let in_world = is_child.then(|| placement_of(world, entity)).flatten();
                let at = in_world.map_or(transform.translation.truncate(), |it| it.translation);
                cells.add(key, entity, at);
            }
            cells
        })
    }
}

impl Group {
    fn update(&mut self, world: &World, tag: &str, key: SpawnKey, entity: Entity) {
        let member = world.get_entity(entity).ok().filter(|&it| has_tag(it, tag));
        let is_enabled = member.is_some_and(|it| !it.contains::<Disabled>());
        self.disabled.remove(&key);
        let was_enabled = if is_enabled {
            self.enabled.insert(key, entity).is_some()
        } else {
            self.disabled.extend(member.map(|_| (key, entity)));
            self.enabled.remove(&key).is_some()
        };
        if is_enabled != was_enabled {
            self.list = None;
        }
        if let Some(placed) = self.placed.as_mut().filter(|_| is_enabled || was_enabled) {
            placed.update(entity, point_of(world, key, entity).filter(|_| is_enabled));
        }
    }
}

impl Placed {
    fn of(points: Vec<Point>) -> Self {
        Self {
            points: points.iter().map(|&point| (point.data.1, point)).collect(),
            tree: RTree::bulk_load(points),
        }
    }

    fn update(&mut self, entity: Entity, point: Option<Point>) {
        if self.points.get(&entity) == point.as_ref() {
            return;
        }
        if let Some(old) = self.points.remove(&entity) {
            self.tree.remove(&old);
        }
        if let Some(point) = point {
            self.points.insert(entity, point);
            self.tree.insert(point);
        }
    }

    /// The nearest but for `except`. Of several at one distance, the first to be spawned.
    pub(crate) fn nearest(&self, from: Vec2, except: Option<Entity>) -> Option<(Entity, Vec2)> {
        let mut found = self
            .by_distance(from)
            .filter(|(it, _)| Some(it.data.1) != except);
        let (first, least) = found.next()?;
        let ties = found.take_while(|&(_, distance)| distance == least);
        let best = ties
            .map(|(it, _)| it)
            .chain([first])
            .min_by_key(|it| it.data)?;
        Some(unpack(best))
    }

    /// Those that are within a distance, the nearest first.
    pub(crate) fn within(&self, from: Vec2, distance: f32) -> impl Iterator<Item = (Entity, Vec2)> {
        let all = self.by_distance(from).map(|(point, _)| unpack(point));
        all.take_while(move |(_, at)| at.distance(from) <= distance)
    }

    fn by_distance(&self, from: Vec2) -> impl Iterator<Item = (&Point, f64)> {
        let search = || {
            self.tree
                .nearest_neighbor_iter_with_distance_2(from.as_dvec2().into())
        };
        from.is_finite().then(search).into_iter().flatten()
    }
}

fn unpack(point: &Point) -> (Entity, Vec2) {
    let [x, y] = *point.geom();
    (point.data.1, vec2(x as f32, y as f32))
}

impl Cells {
    fn add(&mut self, key: SpawnKey, entity: Entity, at: Vec2) {
        let cell = self.floor.place_at(at);
        self.occupants.entry(cell).or_default().push((key, entity));
        self.cell_of.insert(entity, cell);
    }

    fn update(&mut self, world: &World, key: SpawnKey, entity: Entity) {
        if let Some(old) = self.cell_of.remove(&entity) {
            self.occupants
                .entry(old)
                .or_default()
                .retain(|&(_, it)| it != entity);
        }
        let is_counted = |it: EntityRef| it.contains::<Actor>() && !it.contains::<Disabled>();
        if world.get_entity(entity).is_ok_and(is_counted)
            && let Some(to_world) = placement_of(world, entity)
        {
            self.add(key, entity, to_world.translation);
        }
    }
}

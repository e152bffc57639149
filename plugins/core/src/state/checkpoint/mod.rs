//! Typed copies of the state, which are restored in place.

mod column;
mod remains;
mod resource;
mod rows;

use std::sync::Arc;

use bevy::ecs::change_detection::Tick;
use bevy::ecs::component::ComponentId;
use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::observer::ObservedBy;
use bevy::prelude::*;

use super::form::Erased;
use super::{StateApp, StateClass, StateDef};
use crate::{Roster, SpawnKey};
pub(super) use column::Copier;
use column::{ComponentPart, ReflectedPart};
pub use remains::Remains;
use remains::{Census, DespawnLog, Despawned};
use resource::ResourcePart;
pub(super) use resource::Undo;
pub(super) use rows::{Moment, Rows};

/// A game's observers can answer a restore with changes, which a second pass undoes.
const MAX_PASSES: usize = 2;

pub(super) fn plugin(app: &mut App) {
    let world = app.world_mut();
    let census = ComponentPart::new(world, Arc::new(StateDef::transient("kit.key")));
    let children = ComponentPart::new(
        world,
        Arc::new(StateDef::copied_by("kit.children", copy_children)),
    );
    app.insert_resource(Structure { census, children })
        .init_resource::<DespawnLog>()
        .init_resource::<Progress>()
        .init_resource::<rows::Era>()
        .register_unkept::<Children>(StateClass::Derived)
        .register_unkept::<ObservedBy>(StateClass::Derived)
        .register_unkept::<SpawnKey>(StateClass::Derived)
        .register_unkept::<Roster>(StateClass::Derived)
        .register_unkept::<DespawnLog>(StateClass::Local)
        .register_unkept::<Parts>(StateClass::Local)
        .register_unkept::<Progress>(StateClass::Local)
        .register_unkept::<Structure>(StateClass::Local)
        .add_observer(remains::keep_remains)
        .add_observer(rows::count_era);
}

fn copy_children(children: &Children) -> Children {
    Children::from_collection_risky(children.to_vec())
}

/// What a checkpoint is for, which decides the resources that it leaves alone.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Replay,
    Undo,
    NewGame,
}

/// One registered type's share of taking and restoring checkpoints.
trait Part: Send + Sync {
    fn take(&mut self, world: &World, now: Moment, purpose: Purpose) -> Option<Arc<Erased>>;
    fn restore(&mut self, world: &mut World, copy: Option<&Erased>, restore: &mut Restore);
}

#[derive(Resource, Default)]
struct Parts {
    components: Vec<Box<dyn Part>>,
    resources: Vec<Box<dyn Part>>,
}

/// Which entities there are, and the order of their children.
#[derive(Resource)]
struct Structure {
    census: ComponentPart<SpawnKey>,
    children: ComponentPart<Children>,
}

/// What [`is_restoring`] reads.
#[derive(Resource, Default)]
pub struct Progress {
    is_restoring: bool,
    /// Systems of the world's step have seen every change before this.
    step_began: Moment,
}

pub(crate) fn note_step(world: &mut World) {
    world.resource_mut::<Progress>().step_began = Moment::now(world);
}

/// Whether a [`Checkpoint`] is being restored. As a run condition, it keeps an observer from taking
/// that for something that happens in the game.
pub fn is_restoring(progress: Res<Progress>) -> bool {
    progress.is_restoring
}

/// While this resource exists, the ticks that run have been played before, or are being skipped. So
/// they make no sound and write no file.
#[derive(Resource, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Resource)]
pub struct Resimulating;

pub(super) fn add_component<C: Component>(world: &mut World, def: &Arc<StateDef<C>>) {
    let part = Box::new(ComponentPart::new(world, def.clone()));
    world.get_resource_or_init::<Parts>().components.push(part);
}

pub(super) fn add_reflected(world: &mut World, id: ComponentId, component: ReflectComponent) {
    let holders = QueryBuilder::new(world).with_id(id).build();
    let part = Box::new(ReflectedPart {
        component,
        holders,
        id,
    });
    world.get_resource_or_init::<Parts>().components.push(part);
}

pub(super) fn add_resource<R: Resource>(world: &mut World, def: &Arc<StateDef<R>>) {
    let part = Box::new(ResourcePart {
        def: def.clone(),
        latest: None,
    });
    world.get_resource_or_init::<Parts>().resources.push(part);
}

struct Restore {
    /// What has changed since then is written, and so is seen as changed once more.
    since: Moment,
    now: Moment,
    /// The entities that have come back as others.
    successors: EntityHashMap<Entity>,
    purpose: Purpose,
    has_restructured: bool,
}

impl Restore {
    fn is_new(&self) -> impl Fn(Tick) -> bool + Copy + use<> {
        self.since.is_before(self.now)
    }

    fn map(&self, entity: Entity) -> Entity {
        *self.successors.get(&entity).unwrap_or(&entity)
    }
}

/// A copy in memory of all state but the [derived](StateClass::Derived) and the
/// [local](StateClass::Local). Take and restore one between ticks.
///
/// It shares what has not changed with the checkpoint before it, and clones are cheap.
///
/// ```
/// # use bevy::prelude::*;
/// # use glyphstage_core::*;
/// let mut app = App::new();
/// let world = app.add_plugins(CorePlugin).world_mut();
/// let hero = world.spawn(Actor::new("hero")).id();
///
/// let checkpoint = Checkpoint::take(world);
/// world.entity_mut(hero).insert(Transform::from_xyz(9.0, 0.0, 0.0));
/// checkpoint.restore(world);
/// assert_eq!(world.get::<Transform>(hero), Some(&Transform::IDENTITY));
/// ```
#[derive(Clone)]
pub struct Checkpoint(Arc<Contents>);

struct Contents {
    census: Arc<Census>,
    children: Option<Arc<column::Column<Children>>>,
    components: Vec<Option<Arc<Erased>>>,
    resources: Vec<Option<Arc<Erased>>>,
    latest_keys: [SpawnKey; 2],
    taken_at: Moment,
    step_began: Moment,
    purpose: Purpose,
}

fn census(world: &mut World) -> Arc<Census> {
    let now = Moment::now(world);
    let census = world
        .resource_scope(|world, mut structure: Mut<Structure>| structure.census.column(world, now));
    let census = census.unwrap_or_default();
    world.resource_mut::<DespawnLog>().watch(&census);
    census
}

impl Checkpoint {
    /// Copies the state, the input and the count of ticks included, to play the same ticks again.
    pub fn take(world: &mut World) -> Self {
        Self::new(world, Purpose::Replay)
    }

    /// Copies the state but for what an undo leaves alone: the input, the count of ticks, and the
    /// player's settings and profile.
    pub fn take_for_undo(world: &mut World) -> Self {
        Self::new(world, Purpose::Undo)
    }

    /// Copies the state but for what is [the player's](StateDef::owned_by_player), to begin again from.
    pub fn take_for_new_game(world: &mut World) -> Self {
        Self::new(world, Purpose::NewGame)
    }

    fn new(world: &mut World, purpose: Purpose) -> Self {
        world.flush();
        let (census, now) = (census(world), Moment::now(world));
        let children = world.resource_scope(|world, mut structure: Mut<Structure>| {
            structure.children.column(world, now)
        });
        let mut parts = std::mem::take(&mut *world.resource_mut::<Parts>());
        let take_all = |parts: &mut [Box<dyn Part>]| {
            parts
                .iter_mut()
                .map(|part| part.take(world, now, purpose))
                .collect()
        };
        let contents = Contents {
            census,
            children,
            components: take_all(&mut parts.components),
            resources: take_all(&mut parts.resources),
            latest_keys: world.resource::<Roster>().latest_keys(),
            taken_at: now,
            step_began: world.resource::<Progress>().step_began,
            purpose,
        };
        *world.resource_mut() = parts;
        Self(Arc::new(contents))
    }

    /// Puts the state back into the world that it was taken from.
    ///
    /// Entities that live on keep their `Entity`, later spawns go, and despawned ones come back with
    /// their observers. No scene ends or starts.
    pub fn restore(&self, world: &mut World) {
        world.flush();
        world.resource_mut::<Progress>().is_restoring = true;
        let mut parts = std::mem::take(&mut *world.resource_mut::<Parts>());
        let mut restore = Restore {
            since: self.0.step_began,
            now: self.0.taken_at,
            successors: default(),
            purpose: self.0.purpose,
            has_restructured: false,
        };
        for _ in 0..MAX_PASSES {
            restore.now = Moment::now(world);
            let revived = self.restore_entities(world, &mut restore);
            restore_parts(
                world,
                &mut parts.components,
                &self.0.components,
                &mut restore,
            );
            for (entity, remains) in revived {
                remains.give_to(world, entity);
            }
            if !std::mem::take(&mut restore.has_restructured) {
                break;
            }
            // The next pass looks only at what has changed in this one.
            restore.since = restore.now;
        }
        self.restore_order(world, &restore);
        world
            .resource_mut::<Roster>()
            .set_latest_keys(self.0.latest_keys);
        (restore.since, restore.now) = (self.0.step_began, Moment::now(world));
        restore_parts(world, &mut parts.resources, &self.0.resources, &mut restore);
        *world.resource_mut() = parts;
        world.resource_mut::<Progress>().is_restoring = false;
    }

    /// Gives each entity that has come back, with what is left of it beside its state.
    fn restore_entities(
        &self,
        world: &mut World,
        restore: &mut Restore,
    ) -> Vec<(Entity, Despawned)> {
        let (census, taken_at, now) = (&self.0.census, self.0.taken_at, restore.now);
        let is_untouched = |world: &mut World, mut structure: Mut<Structure>| {
            structure
                .census
                .is_untouched(world, census.entities.len(), taken_at, now)
        };
        if world.resource_scope(is_untouched) {
            return Vec::new();
        }
        let (mut keys, mut gone) = (Vec::new(), Vec::new());
        for (&entity, &key) in census.entities.iter().zip(&census.values) {
            let mut latest = world.resource::<DespawnLog>().latest(entity);
            if world.get::<SpawnKey>(latest).is_none() {
                let successor = world.spawn(SpawnKey::default()).id();
                gone.push((std::mem::replace(&mut latest, successor), successor));
            }
            if latest != entity {
                restore.successors.insert(entity, latest);
            }
            keys.push((latest, key));
        }
        let has_despawned =
            despawn_all_but(world, &keys.iter().map(|&(entity, _)| entity).collect());
        restore.has_restructured |= has_despawned || !gone.is_empty();
        Roster::set_keys(world, &keys);
        let mut log = world.resource_mut::<DespawnLog>();
        gone.into_iter()
            .map(|(entity, successor)| (successor, log.succeed(entity, successor)))
            .collect()
    }

    /// A child that has come back is the last of its siblings, and their order is the UI's.
    fn restore_order(&self, world: &mut World, restore: &Restore) {
        let Some(column) = &self.0.children else {
            return;
        };
        for (&parent, order) in column.entities.iter().zip(&column.values) {
            let order = || order.iter().map(|child| restore.map(child));
            if let Some(mut children) = world.get_mut::<Children>(restore.map(parent))
                && children.iter().ne(order())
            {
                let places: EntityHashMap<usize> = order().zip(0..).collect();
                children.sort_by_key(|child| places.get(child).copied().unwrap_or(usize::MAX));
            }
        }
    }
}

fn restore_parts(
    world: &mut World,
    parts: &mut [Box<dyn Part>],
    copies: &[Option<Arc<Erased>>],
    restore: &mut Restore,
) {
    for (index, part) in parts.iter_mut().enumerate() {
        part.restore(world, copies.get(index).and_then(Option::as_deref), restore);
    }
    world.flush();
}

/// Says whether there was any other keyed entity.
fn despawn_all_but(world: &mut World, kept: &EntityHashSet) -> bool {
    let find =
        |keyed: Query<Entity, (With<SpawnKey>, Allow<Disabled>)>| keyed.iter().collect::<Vec<_>>();
    let mut others = world.run_system_cached(find).unwrap_or_default();
    others.retain(|entity| !kept.contains(entity));
    for &entity in &others {
        let children = world
            .get::<Children>(entity)
            .map_or_else(Vec::new, |children| children.to_vec());
        for child in children.into_iter().filter(|child| kept.contains(child)) {
            world.entity_mut(child).remove::<ChildOf>();
        }
    }
    for &entity in &others {
        let _ = world.try_despawn(entity);
    }
    world.flush();
    !others.is_empty()
}

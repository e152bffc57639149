//! Collision, in an app that has nothing else of the kit.

mod contacts;
mod hosts;
mod limits;
mod moving_walls;
mod oracle;
mod polygons;
mod queries;
mod response;
mod rooms;
mod shapes;
mod sweeps;
mod terrain;

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use glyphstage::collision::{CollisionStats, Contact};
use glyphstage::prelude::*;

use crate::support::at;

const WALL: TileId = TileId(0);
const WATER: TileId = TileId(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Enter,
    Stay,
    Exit,
}

/// What one participant was told.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Told {
    kind: Kind,
    entity: Entity,
    contact: Contact,
}

#[derive(Resource, Default)]
struct Log(Vec<Told>);

fn log(
    mut exits: MessageReader<ContactExit>,
    mut enters: MessageReader<ContactEnter>,
    mut stays: MessageReader<ContactStay>,
    mut log: ResMut<Log>,
) {
    let told = |kind, entity, contact| Told {
        kind,
        entity,
        contact,
    };
    log.0
        .extend(exits.read().map(|m| told(Kind::Exit, m.entity, m.contact)));
    log.0.extend(
        enters
            .read()
            .map(|m| told(Kind::Enter, m.entity, m.contact)),
    );
    log.0
        .extend(stays.read().map(|m| told(Kind::Stay, m.entity, m.contact)));
}

#[derive(Deref, DerefMut)]
struct Arena(App);

impl Arena {
    fn new() -> Self {
        let mut app = App::new();
        app.add_plugins(CollisionPlugin::in_schedule(Update))
            .init_resource::<Log>()
            .add_systems(Update, log.after(CollisionSystems));
        Self(app)
    }

    fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.world_mut().entity_mut(entity)
    }

    /// A solid collider with a dynamic body of mass 1.
    fn body(&mut self, collider: Collider, position: impl Into<Vec2>) -> Entity {
        let Vec2 { x, y } = position.into();
        self.spawn((collider.solid(), CollisionBody::default(), at(x, y)))
    }

    /// A map of 16-unit tiles, where `#` is solid and `~` is a trigger.
    fn map(&mut self, corner: Vec2, rows: &[impl AsRef<str>]) -> Entity {
        let size = uvec2(rows[0].as_ref().len() as u32, rows.len() as u32);
        let tile = |cell: UVec2| match rows[cell.y as usize].as_ref().as_bytes()[cell.x as usize] {
            b'#' => Some(WALL),
            b'~' => Some(WATER),
            _ => None,
        };
        self.spawn((
            TileGrid::new(&Grid::generate(size, tile).unwrap(), Vec2::splat(16.0)),
            Terrain::default()
                .with_rule(WALL, TileRule::SOLID)
                .with_rule(WATER, TileRule::TRIGGER),
            at(corner.x, corner.y),
        ))
    }

    fn position(&self, entity: Entity) -> Vec2 {
        self.world()
            .get::<Transform>(entity)
            .unwrap()
            .translation
            .truncate()
    }

    fn shift(&mut self, entity: Entity, by: impl Into<Vec2>) -> &mut Self {
        self.entity(entity)
            .get_mut::<Transform>()
            .unwrap()
            .translation += by.into().extend(0.0);
        self
    }

    /// Runs a pass, and returns all that it told.
    fn pass(&mut self) -> Vec<Told> {
        self.update();
        std::mem::take(&mut self.world_mut().resource_mut::<Log>().0)
    }

    /// Runs a pass, and returns the kinds of thing that it told one entity.
    fn pass_for(&mut self, entity: Entity) -> Vec<Kind> {
        self.pass()
            .iter()
            .filter(|told| told.entity == entity)
            .map(|told| told.kind)
            .collect()
    }

    fn contacts(&mut self, entity: Entity) -> Vec<Contact> {
        let read = move |contacts: Contacts| contacts.of(entity).collect::<Vec<_>>();
        self.world_mut().run_system_once(read).unwrap()
    }

    fn ask<T: 'static>(
        &mut self,
        question: impl Fn(&SpatialQuery) -> T + Send + Sync + 'static,
    ) -> T {
        self.world_mut()
            .run_system_once(move |space: SpatialQuery| question(&space))
            .unwrap()
    }

    fn stats(&self) -> CollisionStats {
        *self.world().resource()
    }
}

//! Reports a game's state that no save could hold, in the tick that adds it.

use bevy::prelude::*;

use super::form::Stored;
use super::registry::Registry;
use super::{StateApp, StateClass, StateDef};
use crate::{Fault, Faults, SpawnKey};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Additions>()
        .register_unkept::<Additions>(StateClass::Derived);
}

/// They are looked at when the tick has ended, since an entity can be put together in steps.
#[derive(Resource, Default)]
struct Additions(Vec<(bevy::ecs::component::ComponentId, Entity)>);

pub(super) fn watch<C: Component>(app: &mut App, def: &StateDef<C>) {
    if def.codec.is_some() {
        let id = app.world_mut().register_component::<C>();
        app.add_observer(
            move |added: On<Add, C>, mut additions: If<ResMut<Additions>>| {
                additions.0.0.push((id, added.entity));
            },
        );
    }
}

pub(crate) fn report_unsaveable(world: &mut World) {
    if world.resource::<Additions>().0.is_empty() {
        return;
    }
    let mut tried = Vec::new();
    for (id, entity) in std::mem::take(&mut world.resource_mut::<Additions>().0) {
        let saved = world.resource::<Registry>().by_id[&id].clone();
        let cause = match world.get_entity(entity) {
            Ok(found) if found.contains_id(id) && !found.contains::<SpawnKey>() => {
                "it is on an entity with no `SpawnKey`, so it cannot be saved; add an `Actor`"
                    .to_owned()
            }
            // One of each type in a tick keeps a crowd cheap.
            Ok(_) if !tried.contains(&id) => {
                tried.push(id);
                let round_trip = saved
                    .form
                    .store(world, entity, None, false)
                    .and_then(|stored| match stored {
                        Some(Stored::Whole(value)) => saved.form.check(&value),
                        _ => Ok(()),
                    });
                let Err(error) = round_trip else { continue };
                format!("it cannot be saved: {error}")
            }
            _ => continue,
        };
        let fault = Fault::new("unsaveable-state", format!("state {:?}", saved.name), cause);
        world.resource_mut::<Faults>().report(fault);
    }
}

//! Does what the game has asked of its saves, and tells it what came of that.

use bevy::prelude::*;
use glyphstage_cells::StyledText;
use glyphstage_core::Clock;
use glyphstage_scene::Scenes;
use glyphstage_scene::reading::SavedScene;
use glyphstage_ui::{Toast, Toasts};

use super::file::{self, Header};
use super::store::Store;
use super::{
    Delivery, Migrations, Request, SaveEnded, SaveInfo, SaveSlot, SaveStatus, Saves, usable,
};

fn version(world: &World) -> usize {
    world.resource::<Migrations>().0.len()
}

fn explain(status: SaveStatus) -> &'static str {
    match status {
        SaveStatus::Newer => "it is from a newer version of the game",
        _ => "it is damaged",
    }
}

pub(super) fn serve(world: &mut World) {
    world.resource_scope(|world, mut saves: Mut<Saves>| {
        let Saves {
            store,
            requests,
            deliveries,
            ..
        } = &mut *saves;
        // Another copy of the game may have written since the last look.
        let mut listing = store.list(version(world));
        for request in requests.drain(..) {
            let resolve = |slot| usable(&listing, slot).map_or(slot, |found| found.slot);
            match request {
                Request::List => {}
                Request::Save(slot) => {
                    let slot = Some(resolve(slot))
                        .filter(|&it| it != SaveSlot::Latest)
                        .unwrap_or(SaveSlot::Quick);
                    let error = save(world, store, &listing, slot).err();
                    let error = error.map(|cause| format!("{}: {cause}", store.name(slot)));
                    deliveries.push(Delivery::Ended(SaveEnded {
                        slot,
                        was_load: false,
                        error,
                    }));
                    listing = store.list(version(world));
                }
                Request::Load(slot) => deliveries.push(fetch(store, &listing, resolve(slot))),
            }
        }
        // Whoever hears that a save has ended finds it listed.
        deliveries.retain(|it| !matches!(it, Delivery::Listing(_)));
        deliveries.insert(0, Delivery::Listing(listing));
    });
}

fn save(
    world: &mut World,
    store: &mut Store,
    listing: &[SaveInfo],
    slot: SaveSlot,
) -> Result<(), String> {
    if let Some(old) = listing
        .iter()
        .find(|it| it.slot == slot && it.status != SaveStatus::Usable)
    {
        return Err(format!("{}, and is left as it is", explain(old.status)));
    }
    let sequence = listing
        .iter()
        .map(|it| it.sequence)
        .max()
        .unwrap_or(0)
        .saturating_add(1);
    let scene = world.resource::<Scenes>().current().unwrap_or_default();
    let header = Header::new(
        version(world),
        sequence,
        scene,
        world.resource::<Clock>().elapsed(),
    );
    let text = file::write(header, &SavedScene::of(world)?)?;
    store.write(slot, text).map_err(|error| error.to_string())
}

fn fetch(store: &Store, listing: &[SaveInfo], slot: SaveSlot) -> Delivery {
    let blame = |cause: &str| format!("{}: {cause}", store.name(slot));
    let error = match listing
        .iter()
        .find(|it| it.slot == slot)
        .map(|it| it.status)
    {
        Some(SaveStatus::Usable) => match store.read(slot) {
            Ok(text) => return Delivery::Game(slot, text),
            Err(error) => blame(&error.to_string()),
        },
        Some(status) => blame(explain(status)),
        None => "There is no such save.".into(),
    };
    Delivery::Ended(SaveEnded {
        slot,
        was_load: true,
        error: Some(error),
    })
}

fn load(world: &mut World, text: &str) -> Result<(), String> {
    let (header, body) = file::open(text, version(world)).map_err(explain)?;
    let mut scene: SavedScene = serde_json::from_str(body).map_err(|error| error.to_string())?;
    for migrate in &world.resource::<Migrations>().0[header.version..] {
        let first_line = |error: BevyError| {
            error
                .to_string()
                .lines()
                .next()
                .unwrap_or_default()
                .to_owned()
        };
        migrate(scene.state_mut()).map_err(first_line)?;
    }
    scene.restore(world)
}

pub(super) fn deliver(world: &mut World) {
    for delivery in std::mem::take(&mut world.resource_mut::<Saves>().deliveries) {
        match delivery {
            Delivery::Listing(listing) => world.resource_mut::<Saves>().listing = listing,
            Delivery::Ended(ended) => announce(world, ended),
            Delivery::Game(slot, text) => {
                let error = load(world, &text)
                    .err()
                    .map(|cause| format!("{slot}: {cause}"));
                announce(
                    world,
                    SaveEnded {
                        slot,
                        was_load: true,
                        error,
                    },
                );
            }
        }
    }
}

fn announce(world: &mut World, ended: SaveEnded) {
    let toast = match &ended.error {
        Some(error) => {
            let title = if ended.was_load {
                "Cannot load"
            } else {
                "Cannot save"
            };
            warn!("{title}: {}", glyphstage_core::printable(error));
            Some(
                Toast::new(StyledText::escape(error))
                    .with_title(title)
                    .lasting(6.0),
            )
        }
        None if ended.was_load || ended.slot == SaveSlot::Auto => None,
        None => Some(
            Toast::new(ended.slot.to_string())
                .with_title("Saved")
                .lasting(1.5),
        ),
    };
    if let Some(toast) = toast {
        world.resource_mut::<Toasts>().show(toast);
    }
    world.trigger(ended);
    world.flush();
}

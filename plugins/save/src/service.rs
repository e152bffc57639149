//! Does what the game has asked of its saves, and tells it what came of that.

use bevy::prelude::*;
use glyphstage_core::{Clock, FileFormat, MAX_FILE_BYTES, Notice, printable};
use glyphstage_scene::Scenes;

use crate::file::{Header, SaveFile};
use crate::migrations::Migrations;
use crate::saved_scene::SavedScene;
use crate::saves::{Delivery, Request, SaveEnded, Saves};
use crate::slot::{SaveInfo, SaveSlot, SaveStatus, usable};
use crate::store::Store;

fn version(world: &World) -> usize {
    world.resource::<Migrations>().version()
}

fn explain(status: SaveStatus) -> &'static str {
    match status {
        SaveStatus::Newer => "it is from a newer version of the game",
        _ => "it is damaged",
    }
}

pub(crate) fn serve(world: &mut World) {
    world.resource_scope(|world, mut saves: Mut<Saves>| {
        let Saves {
            store: Some(store),
            requests,
            deliveries,
            ..
        } = &mut *saves
        else {
            return;
        };
        // Another copy of the game may have written since the last look.
        let mut listing = store.list(version(world));
        for request in requests.drain(..) {
            let resolve = |slot| usable(&listing, slot).map_or(slot, |found| found.slot);
            match request {
                Request::List => {}
                Request::Save(slot) => {
                    let slot = match resolve(slot) {
                        SaveSlot::Latest => SaveSlot::Quick,
                        slot => slot,
                    };
                    let error = save(world, store, &listing, slot).err();
                    let error = error.map(|cause| format!("{}: {cause}", store.display(slot)));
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
        deliveries.retain(|delivery| !matches!(delivery, Delivery::Listing(_)));
        deliveries.insert(0, Delivery::Listing(listing));
    });
}

fn save(
    world: &mut World,
    store: &mut Store,
    listing: &[SaveInfo],
    slot: SaveSlot,
) -> Result<(), String> {
    // The listing can be a moment old, which is not good enough for a file that is written over.
    if let Some(old) = store.inspect(slot, version(world))
        && old.status != SaveStatus::Usable
    {
        return Err(format!("{}, and is left as it is", explain(old.status)));
    }
    let latest = listing.iter().map(|save| save.sequence).max().unwrap_or(0);
    let header = Header {
        version: version(world),
        sequence: latest.saturating_add(1),
        scene: world
            .resource::<Scenes>()
            .current()
            .unwrap_or_default()
            .to_owned(),
        played: world.resource::<Clock>().elapsed(),
        ..default()
    };
    let body = serde_json::to_string(&SavedScene::of(world)?).map_err(|error| error.to_string())?;
    let text = SaveFile { header, body }.encode();
    if text.len() as u64 > MAX_FILE_BYTES {
        return Err(format!(
            "it would be larger than the limit of {} MiB",
            MAX_FILE_BYTES >> 20
        ));
    }
    store.write(slot, &text).map_err(|error| error.to_string())
}

fn fetch(store: &Store, listing: &[SaveInfo], slot: SaveSlot) -> Delivery {
    let blame = |cause: &str| format!("{}: {cause}", store.display(slot));
    let error = match listing
        .iter()
        .find(|save| save.slot == slot)
        .map(|save| save.status)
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
    let file = SaveFile::open(text, version(world)).map_err(explain)?;
    let mut scene: SavedScene =
        serde_json::from_str(&file.body).map_err(|error| error.to_string())?;
    world
        .resource::<Migrations>()
        .apply(&file.header, &mut scene.state, world)?;
    scene.restore(world)
}

pub(crate) fn deliver(world: &mut World) {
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
    match &ended.error {
        Some(error) => {
            let title = if ended.was_load {
                "Cannot load"
            } else {
                "Cannot save"
            };
            warn!("{title}: {}", printable(error));
            world.trigger(Notice::new(title, error, 6.0));
        }
        None if ended.was_load || ended.slot == SaveSlot::Auto => {}
        None => world.trigger(Notice::new("Saved", ended.slot.to_string(), 1.5)),
    }
    world.trigger(ended);
    world.flush();
}

//! Does what the game has asked of its saves, and tells it what came of that.

use bevy::prelude::*;
use glyphstage_core::{
    Clock, FileFormat, MAX_FILE_BYTES, Notice, Remains, Resimulating, Variables, printable,
};
use glyphstage_scene::Game;

use crate::file::{Header, SaveFile};
use crate::history::History;
use crate::kept::{self, KEPT};
use crate::load::load;
use crate::migrations::Migrations;
use crate::needs::Needs;
use crate::saved_scene::{CLOCK, SavedScene};
use crate::saves::{Delivery, Request, SaveEnded, Saves};
use crate::slot::{SaveSlot, SaveStatus, usable};
use crate::store::{Listed, Store};
use crate::{quit, summary};

pub(crate) fn serve(world: &mut World) {
    let is_resimulating = world.contains_resource::<Resimulating>();
    let is_stopped = world.resource::<Clock>().is_stopped();
    let mut saves = world.resource_mut::<Saves>();
    // A load waits for the state that starts the game.
    let waits = |request: &Request| is_stopped && matches!(request, Request::Load(_));
    let requests: Vec<_> = saves
        .requests
        .extract_if(.., |request| !waits(request))
        .collect();
    if requests.is_empty() {
        return;
    }
    let Some(mut store) = saves.store.take_if(|_| !is_resimulating) else {
        return;
    };
    // Another copy of the game may have written since the last look.
    let mut listing = store.list(world);
    for request in requests {
        let delivery = match request {
            Request::Open => Delivery::Profile(store.profile.read(world)),
            Request::Save(slot) => {
                let error = save(world, &mut store, &listing, slot).err();
                world.resource_mut::<Saves>().failure.clone_from(&error);
                listing = store.list(world);
                Delivery::Ended(SaveEnded {
                    slot,
                    was_load: false,
                    error,
                })
            }
            Request::Load(slot) => fetch(&mut store, &mut listing, slot, world),
        };
        // The profile comes before a save that is to be loaded, and a game with none needs no word of it.
        let deliveries = &mut world.resource_mut::<Saves>().into_inner().deliveries;
        match delivery {
            Delivery::Profile(values) if values == default() => {}
            Delivery::Profile(_) => deliveries.insert(0, delivery),
            _ => deliveries.push(delivery),
        }
    }
    let mut saves = world.resource_mut::<Saves>();
    saves.store = Some(store);
    // Whoever hears that a save has ended finds it listed.
    saves
        .deliveries
        .retain(|delivery| !matches!(delivery, Delivery::Listing(_)));
    saves.deliveries.insert(
        0,
        Delivery::Listing(listing.into_iter().map(|save| save.info).collect()),
    );
}

/// The text of a save of the world, with the sequence and the playthrough of `header`.
pub(crate) fn encode(world: &mut World, header: Header) -> Result<String, String> {
    let saved = SavedScene::of(world)?.with_start(world);
    let summary = summary::of(world);
    let mut needs = Needs::of(&saved, world);
    for kept in kept::headers(world) {
        needs.add_kept(kept.needs, world.resource());
    }
    write(
        world,
        &saved,
        Header {
            needs,
            summary,
            ..header
        },
    )
}

/// The text of a scene's start. The scenes under it stay as they are for as long as it plays, so it holds none.
pub(crate) fn encode_start(world: &mut World) -> Result<String, String> {
    let mut saved = SavedScene::of(world)?;
    kept::leave_out_suspended(&mut saved.state);
    write(world, &saved, default())
}

pub(crate) fn write(
    world: &mut World,
    saved: &SavedScene,
    header: Header,
) -> Result<String, String> {
    let header = Header {
        version: world.resource::<Migrations>().version(),
        scene: saved.scene.clone(),
        played: world.resource::<Clock>().elapsed(),
        game: world.resource::<Game>().id().map(String::from),
        playthrough: Some(header.playthrough()),
        ..header
    };
    let body = serde_json::to_string(saved).map_err(|error| error.to_string())?;
    let text = SaveFile { header, body }.encode();
    if text.len() as u64 > MAX_FILE_BYTES {
        return Err(format!(
            "it would be larger than the limit of {} MiB",
            MAX_FILE_BYTES >> 20
        ));
    }
    Ok(text)
}

fn save(
    world: &mut World,
    store: &mut Store,
    listing: &[Listed],
    slot: SaveSlot,
) -> Result<(), String> {
    let latest = listing
        .iter()
        .map(|save| save.info.sequence)
        .max()
        .unwrap_or(0);
    let sequence = latest.saturating_add(1);
    let playthrough = world.resource::<Saves>().playthrough.unwrap_or(sequence);
    let header = Header {
        sequence,
        playthrough: Some(playthrough),
        ..default()
    };
    let text = encode(world, header).map_err(|cause| format!("{slot}: {cause}"))?;
    let name = store.make_room(slot, playthrough, world)?;
    store
        .write(&name, &text)
        .map_err(|error| format!("{}: {error}", store.storage.display(&name)))?;
    world.resource_mut::<Saves>().playthrough = Some(playthrough);
    Ok(())
}

fn fetch(store: &mut Store, listing: &mut Vec<Listed>, slot: SaveSlot, world: &World) -> Delivery {
    let find = |listing: &[Listed]| {
        let fits = |save: &&Listed| save.info.slot == slot || slot == SaveSlot::Latest;
        let best = listing
            .iter()
            .filter(fits)
            .max_by_key(|save| (save.info.status == SaveStatus::Usable, save.info.sequence));
        best.map(|save| (save.name.clone(), save.info.clone()))
    };
    let mut read = || {
        let (name, _) = find(listing).ok_or("There is no such save.")?;
        let text = store.check(&name);
        *listing = store.describe(world);
        let info = listing
            .iter()
            .find(|save| save.name == name)
            .map(|save| &save.info)
            .ok_or("There is no such save.")?;
        let text = info
            .refusal()
            .map_or(text.map_err(|error| error.to_string()), Err);
        Ok(Delivery::Game(
            info.slot,
            text.map_err(|cause| format!("{}: {cause}", store.storage.display(&name)))?,
        ))
    };
    read().unwrap_or_else(|error| {
        Delivery::Ended(SaveEnded {
            slot,
            was_load: true,
            error: Some(error),
        })
    })
}

/// Reads a save that fits the world's game, and brings it to the latest format and version.
pub(crate) fn decode(world: &World, text: &str) -> Result<(Header, SavedScene), String> {
    decode_file(world, SaveFile::open(text))
}

fn decode_file(
    world: &World,
    file: Result<SaveFile, SaveStatus>,
) -> Result<(Header, SavedScene), String> {
    let info = Header::describe(
        file.as_ref().map(|file| &file.header),
        SaveSlot::Latest,
        world,
    );
    let (Ok(file), None) = (file, info.refusal()) else {
        return Err(info.refusal().unwrap_or_default());
    };
    let mut saved: SavedScene =
        serde_json::from_str(&file.body).map_err(|error| error.to_string())?;
    world
        .resource::<Migrations>()
        .apply(&file.header, &mut saved.state, world)?;
    Ok((file.header, saved))
}

fn load_text(world: &mut World, text: &str) -> Result<(), String> {
    let (header, mut saved) = decode(world, text)?;
    let start = saved.start.take();
    // What this run has kept is no part of a save that has no word of any.
    saved
        .state
        .resources
        .entry(KEPT.into())
        .or_insert(serde_json::json!({}));
    let remains = world
        .resource::<Saves>()
        .remains
        .get(&(header.sequence, header.played))
        .cloned();
    load(world, saved, remains.as_ref())?;
    world.resource_mut::<Saves>().playthrough = Some(header.playthrough());
    if let Some(mut history) = world.get_resource_mut::<History>() {
        history.resume(start);
    }
    Ok(())
}

/// Reads a scene that a save carries within it. What play has done without since, that can do without too.
pub(crate) fn decode_inner(world: &World, text: &str) -> Result<SavedScene, String> {
    let mut file = SaveFile::open(text);
    if let Ok(file) = &mut file {
        file.header.needs = default();
    }
    Ok(decode_file(world, file)?.1)
}

/// Goes back to the start of a scene that a save has brought, and leaves the count of ticks alone.
pub(crate) fn load_start(world: &mut World, text: &str) -> Result<(), String> {
    let mut saved = decode_inner(world, text)?;
    kept::add_suspended(&mut saved.state, world);
    if let Some(tick) = saved
        .state
        .resources
        .get_mut(CLOCK)
        .and_then(|clock| clock.get_mut("tick"))
    {
        *tick = world.resource::<Clock>().tick().into();
    }
    load(world, saved, None)
}

/// Tells the game of the waiting [`Delivery`]s, and loads a save that is among them.
///
/// That happens before each tick. A playback also calls this ahead of a change of state.
pub fn deliver(world: &mut World) {
    for delivery in std::mem::take(&mut world.resource_mut::<Saves>().deliveries) {
        match delivery {
            Delivery::Listing(listing) => world.resource_mut::<Saves>().listing = listing,
            Delivery::Profile(values) => world.resource_mut::<Variables>().overlay(&values),
            Delivery::QuitHeld(cause) => quit::ask(world, &cause),
            Delivery::Ended(ended) => {
                if !ended.was_load && ended.error.is_none() {
                    keep_remains(world, ended.slot);
                }
                announce(world, ended);
            }
            Delivery::Game(slot, text) => {
                let error = load_text(world, &text)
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

/// It goes by what is delivered, so that it does the same when a recording plays.
fn keep_remains(world: &mut World, slot: SaveSlot) {
    let remains = Remains::keep(world);
    let Saves {
        listing,
        remains: kept,
        ..
    } = world.resource_mut::<Saves>().into_inner();
    let slot = if matches!(slot, SaveSlot::Numbered(_) | SaveSlot::Quick) {
        slot
    } else {
        SaveSlot::Auto
    };
    kept.retain(|&id, _| {
        listing
            .iter()
            .any(|save| (save.sequence, save.played) == id)
    });
    kept.extend(usable(listing, slot).map(|save| ((save.sequence, save.played), remains)));
}

fn announce(world: &mut World, ended: SaveEnded) {
    match (&ended.error, ended.slot) {
        (Some(error), _) => {
            let title = if ended.was_load {
                "Cannot load"
            } else {
                "Cannot save"
            };
            warn!("{title}: {}", printable(error));
            world.trigger(Notice::new(title, error, 6.0));
        }
        (None, slot) if ended.was_load || slot == SaveSlot::Auto => {}
        (None, SaveSlot::Latest) => {
            world.trigger(Notice::new("Saved", SaveSlot::Auto.to_string(), 1.5));
        }
        (None, slot) => world.trigger(Notice::new("Saved", slot.to_string(), 1.5)),
    }
    world.trigger(ended);
    world.flush();
}

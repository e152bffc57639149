//! Saves, bindings and settings in a storage of a host's own.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bevy::prelude::*;
use glyphstage::core::{FileError, MemoryStorage, PlayerSettings, Storage, StoredFile};
use glyphstage::input::{Bindings, BindingsFile};
use glyphstage::prelude::*;

use crate::support::empty_game;

#[derive(Clone, Debug, Default)]
struct Counted(MemoryStorage, Arc<AtomicUsize>);

impl Storage for Counted {
    fn read(&self, name: &str) -> Result<String, FileError> {
        self.1.fetch_add(1, Ordering::Relaxed);
        self.0.read(name)
    }

    fn write(&self, name: &str, text: &str) -> std::io::Result<()> {
        self.0.write(name, text)
    }

    fn rename(&self, _: &str, _: &str) -> std::io::Result<()> {
        Err(std::io::ErrorKind::Unsupported.into())
    }

    fn list(&self) -> BTreeMap<String, u64> {
        self.0.list()
    }
}

fn playing(storage: &Counted) -> Harness {
    let mut game = empty_game();
    let world = game.world_mut();
    let bindings = StoredFile::new(storage.clone(), "bindings.ron");
    world
        .resource_mut::<Bindings>()
        .load(bindings.clone())
        .unwrap();
    world.insert_resource(BindingsFile(bindings));
    ui::SettingsFile::open(world, StoredFile::new(storage.clone(), "settings.ron")).unwrap();
    world.insert_resource(Saves::in_storage(storage.clone()));
    game
}

fn save(game: &mut Harness, slot: u8) {
    game.world_mut()
        .resource_mut::<Saves>()
        .save(SaveSlot::Numbered(slot));
    game.step(1);
}

#[test]
fn one_storage_keeps_all_three_for_the_next_run() {
    let storage = Counted::default();
    let mut first = playing(&storage);
    let world = first.world_mut();
    world.resource_mut::<PlayerSettings>().text_speed = 2.0;
    world
        .resource_mut::<Bindings>()
        .rebind("confirm", Lane::Press, [Control::Key(KeyCode::F5)])
        .unwrap();
    world.resource_mut::<Variables>().set("gold", 7);
    save(&mut first, 1);

    let mut second = playing(&storage);
    second
        .world_mut()
        .resource_mut::<Saves>()
        .load(SaveSlot::Latest);
    assert_eq!(second.step(1).variable("gold"), 7);
    assert_eq!(second.world().resource::<PlayerSettings>().text_speed, 2.0);
    assert!(
        second
            .world()
            .resource::<Bindings>()
            .export()
            .contains("F5")
    );
}

#[test]
fn saving_reads_only_its_own_slot_and_what_has_changed() {
    let storage = Counted::default();
    let mut game = playing(&storage);
    (1..=20).for_each(|slot| save(&mut game, slot));
    storage.1.store(0, Ordering::Relaxed);
    save(&mut game, 5);
    assert_eq!(
        storage.1.load(Ordering::Relaxed),
        2,
        "the slot before it is written over, and after"
    );

    storage
        .write("slot-9.save", "damaged by someone else")
        .unwrap();
    save(&mut game, 5);
    assert!(
        game.world()
            .resource::<Saves>()
            .find(SaveSlot::Numbered(9))
            .is_none()
    );
}

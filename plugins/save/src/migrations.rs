//! Brings an older save up to date.

use bevy::prelude::*;
use glyphstage_core::{Clock, Snapshot};
use serde_json::json;

use crate::file::Header;
use crate::format_2;
use crate::kept::SceneResources;
use crate::update::{SceneMemories, SceneMemory};

pub(crate) fn plugin(app: &mut App) {
    app.add_format_migration(1, give_the_pause_an_owner)
        .add_format_migration(2, format_2::migrate);
}

#[derive(Resource, Default)]
pub(crate) struct Migrations {
    /// Each with the format that it starts from, in order of that.
    of_format: Vec<(u32, fn(&mut Snapshot, &World))>,
    of_game: Vec<fn(&mut Snapshot) -> Result>,
}

impl Migrations {
    /// The version of the game's saves, which is how many migrations it has.
    pub(crate) fn version(&self) -> usize {
        self.of_game.len()
    }

    pub(crate) fn apply(
        &self,
        header: &Header,
        state: &mut Snapshot,
        world: &World,
    ) -> Result<(), String> {
        for (_, migrate) in self
            .of_format
            .iter()
            .filter(|(format, _)| *format >= header.format)
        {
            migrate(state, world);
        }
        // The lines after the first are a backtrace.
        let first_line = |error: BevyError| {
            error
                .to_string()
                .lines()
                .next()
                .unwrap_or_default()
                .to_owned()
        };
        (self.of_game.iter().skip(header.version))
            .try_for_each(|migrate| migrate(state).map_err(first_line))
    }
}

/// Keeps old saves working.
pub trait SaveApp: glyphstage_core::Sealed {
    /// Raises the version of the game's saves by one, and says how to get there from the last.
    ///
    /// An older save goes through each migration that was added since it was written, in order. Of a
    /// component that the game's RON writes, it holds only the fields that play has changed.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use glyphstage_save::*;
    /// App::new().add_plugins(SavePlugin).add_save_migration(|state| {
    ///     for components in state.entities.values_mut() {
    ///         let renamed = components.remove("hp");
    ///         components.extend(renamed.map(|value| ("health".to_owned(), value)));
    ///     }
    ///     Ok(())
    /// });
    /// ```
    fn add_save_migration(&mut self, migrate: fn(&mut Snapshot) -> Result) -> &mut Self;

    /// Says how a plugin of the kit brings its state from one `format` of the file to the next.
    ///
    /// These run before a game's own migrations, which so see only the latest format.
    fn add_format_migration(
        &mut self,
        format: u32,
        migrate: fn(&mut Snapshot, &World),
    ) -> &mut Self;

    /// Has a save list the actors of the scenes that some state speaks of, so that a load can tell it
    /// what an update has made of them.
    fn add_scene_memory(&mut self, memory: SceneMemory) -> &mut Self;

    /// Says that the resource which is registered under this name belongs to the scene, so that a
    /// suspended or remembered scene comes back with its own. Any other belongs to the game.
    fn keep_with_scene(&mut self, name: &str) -> &mut Self;
}

impl SaveApp for App {
    fn keep_with_scene(&mut self, name: &str) -> &mut Self {
        let mut names = self.world_mut().get_resource_or_init::<SceneResources>();
        names.0.push(name.to_owned());
        self
    }

    fn add_scene_memory(&mut self, memory: SceneMemory) -> &mut Self {
        self.world_mut()
            .get_resource_or_init::<SceneMemories>()
            .0
            .push(memory);
        self
    }

    fn add_save_migration(&mut self, migrate: fn(&mut Snapshot) -> Result) -> &mut Self {
        self.world_mut()
            .get_resource_or_init::<Migrations>()
            .of_game
            .push(migrate);
        self
    }

    fn add_format_migration(
        &mut self,
        format: u32,
        migrate: fn(&mut Snapshot, &World),
    ) -> &mut Self {
        let mut migrations = self.world_mut().get_resource_or_init::<Migrations>();
        migrations.of_format.push((format, migrate));
        migrations.of_format.sort_by_key(|&(format, _)| format);
        self
    }
}

/// In format 1 the pause is a flag. A modal's pause is left out, since an open modal takes it again.
fn give_the_pause_an_owner(state: &mut Snapshot, _: &World) {
    let by_modal =
        (state.resources.get("kit.focus")).is_some_and(|focus| focus["has_paused"] == true);
    if let Some(clock) = state
        .resources
        .get_mut("kit.clock")
        .and_then(|clock| clock.as_object_mut())
    {
        let is_paused = clock.remove("paused").is_some_and(|paused| paused == true);
        let owners = if is_paused && !by_modal {
            json!([Clock::GAME])
        } else {
            json!([])
        };
        clock.insert("pause_owners".into(), owners);
    }
}

//! `play`.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use bevy::prelude::*;

use super::arguments::PlayOptions;
use super::folders::own_folder;
use super::{Failure, Launcher, tell, tell_warnings};
use crate::core::Random;
use crate::player_files;
use crate::replay::Recorder;
use crate::save::Saves;
use crate::scene::{Game, GameSource};
use crate::visual::CollisionOverlay;

impl Launcher {
    pub(super) fn play(
        mut self,
        path: Option<&Path>,
        options: &PlayOptions,
    ) -> Result<(), Failure> {
        self.app
            .insert_resource(Random::new(RandomState::new().hash_one(())));
        let source = options
            .seed
            .into_iter()
            .fold(self.source(path)?, GameSource::with_seed);
        self.start(&options.scene.iter().fold(source, GameSource::starting_at))?;
        let world = self.app.world_mut();
        if let Some(folder) = own_folder(dirs::config_dir(), world.resource()) {
            for warning in player_files::load(world, |name| folder.join(name).into()) {
                tell(format!("warning: {warning}"));
            }
        }
        crate::ui::prefer_languages(world, sys_locale::get_locales());
        match own_folder(dirs::data_dir(), world.resource()) {
            Some(folder) => world.insert_resource(Saves::in_folder(folder)),
            None => {
                tell("warning: there is no data folder, so saves last only until the game quits");
            }
        }
        #[cfg(feature = "watch")]
        if let Err(error) = crate::scene::HotReload::start(world) {
            tell(format!(
                "warning: the game's files cannot be watched for changes: {error}"
            ));
        }
        if let Some(keeps_walking) = options.keep_walking {
            self.app
                .world_mut()
                .resource_mut::<crate::core::PlayerSettings>()
                .keeps_walking = keeps_walking;
        }
        self.install_renderer(options.renderer.as_deref())?;
        let world = self.app.world_mut();
        match &options.record {
            Some(file) => {
                Recorder::start(world, file).map_err(|error| Failure::in_file(file, error))?;
            }
            None => Recorder::start_in_memory(world)
                .map_err(|error| Failure::Other(error.to_string()))?,
        }
        crate::inspector::Inspector::start_if_wanted(world, !self.is_exported);
        if options.show_collision {
            self.app.insert_resource(CollisionOverlay);
        }
        self.run_app()
    }

    pub(super) fn start(&mut self, source: &GameSource) -> Result<(), Failure> {
        let game = Game::load(source, self.app.world())?;
        tell_warnings(&game);
        game.start(self.app.world_mut());
        Ok(())
    }

    pub(super) fn run_app(mut self) -> Result<(), Failure> {
        #[cfg(feature = "sound")]
        crate::core::RequirePlugin::require_plugin::<crate::audio::SpeakerPlugin>(&mut self.app);
        super::crash::log_panics(self.app.world());
        match self.app.run() {
            AppExit::Success => Ok(()),
            AppExit::Error(status) => Err(Failure::Status(status.get())),
        }
    }
}

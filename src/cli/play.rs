//! `play`.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use bevy::prelude::*;

use super::arguments::PlayOptions;
use super::folders::own_folder;
use super::{Failure, Launcher, tell, tell_warnings};
use crate::core::FormatError;
use crate::input::{Bindings, BindingsFile};
use crate::replay::Recorder;
use crate::save::Saves;
use crate::scene::{Game, GameSource};
use crate::ui::SettingsFile;
use crate::visual::CollisionOverlay;

impl Launcher {
    pub(super) fn play(
        mut self,
        path: Option<&Path>,
        options: &PlayOptions,
    ) -> Result<(), Failure> {
        let seed = options
            .seed
            .unwrap_or_else(|| RandomState::new().hash_one(()));
        let source = self.source(path)?.with_seed(seed);
        self.start(&options.scene.iter().fold(source, GameSource::starting_at))?;
        let world = self.app.world_mut();
        load_settings(world);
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
        if let Some(file) = &options.record {
            Recorder::start(self.app.world_mut(), file)
                .map_err(|error| Failure::in_file(file, error))?;
        }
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
        #[cfg(feature = "audio")]
        self.app.add_plugins(crate::audio::SpeakerPlugin);
        match self.app.run() {
            AppExit::Success => Ok(()),
            AppExit::Error(status) => Err(Failure::Status(status.get())),
        }
    }
}

/// A file that cannot be read is never saved over, as it may hold what a newer release wrote.
fn load_settings(world: &mut World) {
    let Some(folder) = own_folder(dirs::config_dir(), world.resource()) else {
        return;
    };
    let warn = |path: &Path, error: FormatError, what: &str| {
        tell(format!(
            "warning: {}: {error}; the default {what} are used, and changes are not saved",
            path.display()
        ));
    };
    let path = folder.join("bindings.ron");
    match world.resource_mut::<Bindings>().load(&path) {
        Ok(()) => world.insert_resource(BindingsFile(path.into())),
        Err(error) => warn(&path, error, "controls"),
    }
    let path = folder.join("settings.ron");
    if let Err(error) = SettingsFile::open(world, &path) {
        warn(&path, error, "settings");
    }
}

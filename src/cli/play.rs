//! `play` and `replay`.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use bevy::prelude::*;

use super::arguments::{PlayOptions, ReplayOptions};
use super::{Failure, Launcher, tell, tell_warnings};
use crate::Harness;
use crate::core::FormatError;
use crate::input::{Bindings, BindingsFile};
use crate::replay::{Ending, Playback, Recorder, Recording, ReplayError, SIMULATION_VERSION};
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
        match own_folder(dirs::data_dir(), world) {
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

    pub(super) fn replay(self, options: &ReplayOptions) -> Result<(), Failure> {
        let file = &options.file;
        let fail = |error| Failure::in_file(file, error);
        let recording = Recording::open(file).map_err(fail)?;
        let source = self.source(options.game.as_deref().or(recording.game_path()));
        let source = source
            .inspect_err(|_| tell("The recorded game is not there; name it with `--game`."))?;
        let (source, ending) = (recording.prepare(source), recording.ending());
        let has_comparable_hashes = recording.has_comparable_hashes();
        let version = recording.simulation_version();
        let outcome = if options.verify {
            Harness::start(self.app, &source)?.verify(recording)
        } else {
            match self.watch(&source, recording, options.renderer.as_deref())? {
                Some(outcome) => outcome,
                None => return Ok(()),
            }
        };
        let ticks = outcome.map_err(fail)?;
        if has_comparable_hashes {
            tell(format!("{}: all {ticks} ticks match", file.display()));
        } else {
            tell(format!(
                "{}: played the input of all {ticks} ticks; its hashes cannot be compared, since it has simulation version {version} and this program has {SIMULATION_VERSION}",
                file.display()
            ));
        }
        match ending {
            Ending::Truncated => return Err(fail(ReplayError::Truncated(ticks))),
            Ending::Unfinished => {
                tell("It has no end mark: the game was killed, or the file is truncated.");
            }
            _ => {}
        }
        Ok(())
    }

    /// Plays a recording in a renderer. There is no outcome if the viewer quits early.
    fn watch(
        mut self,
        source: &GameSource,
        recording: Recording,
        renderer: Option<&str>,
    ) -> Result<Option<Result<u64, ReplayError>>, Failure> {
        self.start(source)?;
        if let Err(error) = Playback::start(self.app.world_mut(), recording) {
            return Ok(Some(Err(error)));
        }
        // The runner consumes the app, so the outcome leaves by another way.
        let (sender, outcomes) = mpsc::channel();
        let quit_at_end = move |playback: Res<Playback>, mut exit: MessageWriter<AppExit>| {
            if playback
                .outcome()
                .is_some_and(|outcome| sender.send(outcome).is_ok())
            {
                exit.write(AppExit::Success);
            }
        };
        self.app.add_systems(Update, quit_at_end);
        self.install_renderer(renderer)?;
        self.run_app()?;
        Ok(outcomes.try_recv().ok())
    }

    fn start(&mut self, source: &GameSource) -> Result<(), Failure> {
        let game = Game::load(source, self.app.world())?;
        tell_warnings(&game);
        game.start(self.app.world_mut());
        Ok(())
    }

    fn run_app(mut self) -> Result<(), Failure> {
        #[cfg(feature = "audio")]
        self.app.add_plugins(crate::audio::SpeakerPlugin);
        match self.app.run() {
            AppExit::Success => Ok(()),
            AppExit::Error(status) => Err(Failure::Status(status.get())),
        }
    }
}

/// The game's folder within one of the user's, named after its title.
fn own_folder(users: Option<PathBuf>, world: &World) -> Option<PathBuf> {
    let folder: String = world
        .resource::<Game>()
        .title()
        .chars()
        .take(60)
        .map(|c| if c.is_alphanumeric() { c } else { '-' })
        .collect();
    Some(users?.join("glyphstage").join(folder.to_lowercase()))
}

/// A file that cannot be read is never saved over, as it may hold what a newer release wrote.
fn load_settings(world: &mut World) {
    let Some(folder) = own_folder(dirs::config_dir(), world) else {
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

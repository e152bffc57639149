//! `replay`.

use std::fs;
use std::path::Path;
use std::sync::mpsc;

use bevy::prelude::*;

use super::arguments::ReplayOptions;
use super::gif::film;
use super::{Failure, Launcher, ensure_replaceable, tell};
use crate::Harness;
use crate::replay::{
    Ending, Playback, PlaybackControls, Recorder, Recording, ReplayError, SIMULATION_VERSION,
};
use crate::scene::GameSource;

impl Launcher {
    pub(super) fn replay(self, options: &ReplayOptions) -> Result<(), Failure> {
        let file = &options.file;
        let fail = |error| Failure::in_file(file, error);
        let recording = Recording::open(file).map_err(fail)?;
        let source = self.source(options.game.as_deref().or(recording.game_path()));
        let source = source
            .inspect_err(|_| tell("The recorded game is not there; name it with `--game`."))?;
        let (source, ending) = (recording.prepare(source), recording.ending());
        let (has_comparable_hashes, version) = (
            recording.has_comparable_hashes(),
            recording.simulation_version(),
        );

        if options.update {
            let ticks =
                update(Harness::start(self.app, &source)?, recording, file).map_err(fail)?;
            tell(format!(
                "{}: wrote the hashes of all {ticks} ticks",
                file.display()
            ));
            return Ok(());
        }
        let outcome = if let Some(gif) = &options.gif {
            ensure_replaceable(gif, b"GIF8", "a GIF")?;
            film(Harness::start(self.app, &source)?, recording, gif)
                .map_err(|error| Failure::in_file(gif, error))?
        } else if options.verify || options.sync_test.is_some() {
            let mut game = Harness::start(self.app, &source)?;
            let has_changed = recording.is_of_other_content(game.world().resource());
            let outcome = match options.sync_test {
                Some(depth) => game.sync_test(recording, depth),
                None => game.verify(recording),
            };
            if has_changed && matches!(outcome, Err(ReplayError::Diverged(_))) {
                tell(
                    "The game has changed since it was recorded. If that is meant, use `--update`.",
                );
            }
            outcome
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
                "{}: played the input of all {ticks} ticks; its hashes cannot be compared, since it has simulation version {version} and this program has {SIMULATION_VERSION}; `--update` writes new ones",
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
        let world = self.app.world_mut();
        if let Err(error) = Playback::start(world, recording) {
            return Ok(Some(Err(error)));
        }
        world.resource_mut::<Playback>().play_past_divergence();
        // The runner consumes the app, so the outcome leaves by another way.
        let (sender, outcomes) = mpsc::sync_channel(1);
        let quit_at_end = move |playback: Res<Playback>,
                                controls: Res<PlaybackControls>,
                                mut exit: MessageWriter<AppExit>| {
            if let Some(outcome) = playback.outcome() {
                let _ = sender.try_send(outcome);
                if !controls.is_used() {
                    exit.write(AppExit::Success);
                }
            }
        };
        self.app
            .init_resource::<PlaybackControls>()
            .add_systems(Update, quit_at_end);
        self.install_renderer(renderer)?;
        self.run_app()?;
        Ok(outcomes.try_recv().ok())
    }
}

/// Records the playback beside the file, which it replaces only once it is whole.
fn update(mut game: Harness, recording: Recording, file: &Path) -> Result<u64, ReplayError> {
    let (ticks, file) = (recording.ticks(), file.canonicalize()?);
    let partial = file.with_added_extension("partial");
    Playback::start(game.world_mut(), recording)?;
    game.world_mut()
        .resource_mut::<Playback>()
        .play_past_divergence();
    Recorder::start(game.world_mut(), &partial)?;
    let played = match game.finish_playback() {
        Ok(_) | Err(ReplayError::Diverged(_)) => {
            Recorder::finish(game.world_mut()).map_err(Into::into)
        }
        Err(error) => Err(error),
    };
    let written = played
        .and_then(|()| Recording::open(&partial))
        .and_then(|new| match new.ending() {
            Ending::Clean if new.ticks() == ticks => Ok(fs::rename(&partial, &file)?),
            _ => Err(ReplayError::Truncated(new.ticks())),
        });
    written
        .map(|()| ticks)
        .inspect_err(|_| _ = fs::remove_file(&partial))
}

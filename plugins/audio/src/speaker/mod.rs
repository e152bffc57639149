//! Plays the cues on the system's device.

#[cfg(any(feature = "alsa", not(target_os = "linux")))]
mod device;
#[cfg(target_os = "linux")]
mod pulse;

use std::error::Error;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread;
use std::time::Duration;

use bevy::prelude::*;
use glyphstage_core::{Fault, Faults, GameFiles, RequirePlugin, Stage};

use crate::{CuePlugin, Cues, Mixer};

/// How long to wait before looking for a device again.
const RETRY_WAIT: Duration = Duration::from_secs(2);

type Outcome = Result<(), Box<dyn Error>>;

/// Plays each [`Sound`](crate::Sound) and the [`Music`](crate::Music) on the default device. While there is none, the game is silent.
#[derive(Default)]
pub struct SpeakerPlugin;

impl Plugin for SpeakerPlugin {
    fn build(&self, app: &mut App) {
        if app.is_repeat::<Self>() {
            return;
        }
        app.require_plugin::<CuePlugin>()
            .init_resource::<GameFiles>()
            .add_systems(Last, play_cues);
    }

    fn is_unique(&self) -> bool {
        false
    }
}

fn lock(mixer: &Mutex<Mixer>) -> MutexGuard<'_, Mixer> {
    mixer.lock().unwrap_or_else(PoisonError::into_inner)
}

fn play_cues(
    mut cues: ResMut<Cues>,
    mut mixer: Local<Option<Arc<Mutex<Mixer>>>>,
    (files, stage): (Res<GameFiles>, Res<Stage>),
    mut faults: ResMut<Faults>,
) {
    let mixer = mixer.get_or_insert_with(|| {
        let mixer = Arc::default();
        let (feed, title) = (Feed(Arc::downgrade(&mixer)), stage.title.clone());
        thread::spawn(move || feed.play_on_any_device(&title));
        mixer
    });
    for cue in cues.take() {
        if let Err((file, cause)) = lock(mixer).play(&cue, &files) {
            faults.report(Fault::new("sound", file, cause));
        }
    }
}

/// The mixer as a device sees it. It ends with the app.
#[derive(Clone)]
struct Feed(Weak<Mutex<Mixer>>);

impl Feed {
    fn is_alive(&self) -> bool {
        self.0.strong_count() > 0
    }

    fn frames(&self, count: usize, rate: u32) -> Vec<[f32; 2]> {
        let mut frames = vec![[0.0; 2]; count];
        self.0
            .upgrade()
            .inspect(|mixer| lock(mixer).fill(&mut frames, rate));
        frames
    }

    #[cfg_attr(
        not(target_os = "linux"),
        expect(unused_variables, reason = "only a sound server lists programs")
    )]
    fn play_on_any_device(&self, title: &str) {
        while self.is_alive() {
            #[cfg(target_os = "linux")]
            if let Err(error) = pulse::play(self, title) {
                debug!("there is no sound through a sound server: {error}");
            }
            #[cfg(any(feature = "alsa", not(target_os = "linux")))]
            if let Err(error) = device::play(self) {
                debug!("there is no sound on the default device: {error}");
                // ALSA prints its own complaints, which a second try would put over a terminal's picture.
                if cfg!(target_os = "linux") {
                    return;
                }
            }
            thread::sleep(RETRY_WAIT);
            self.0.upgrade().inspect(|mixer| lock(mixer).stop_effects());
        }
    }
}

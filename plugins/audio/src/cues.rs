//! Turns what the simulation asks for into what a device is to do.

use bevy::prelude::*;
use glyphstage_core::{PlayerSettings, Random, RequirePlugin, Resimulating, View};
use rand::RngExt;
use serde::Serialize;

use crate::{Music, Sound, SoundPlugin};

/// More than a frame's effects can be told apart, and a limit for when nothing takes the cues.
const MAX_WAITING: usize = 256;

/// An order to whatever plays sound.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub enum Cue {
    /// Play a file once.
    Effect {
        /// Its path in the game's folder.
        file: String,
        /// What the left and the right channel are multiplied by.
        gains: [f32; 2],
        /// What its speed is multiplied by.
        speed: f32,
    },
    /// Fade across to a file that loops, or to silence.
    Music {
        /// Its path in the game's folder.
        file: Option<String>,
        /// How long the fade takes.
        seconds: f32,
    },
    /// Multiply all music, and all effects, by these from now on.
    Volumes {
        /// From 0 to 1.
        music: f32,
        /// From 0 to 1.
        effects: f32,
    },
}

/// The cues that wait to be played. Take them after `PostUpdate`.
#[derive(Resource, Default)]
pub struct Cues {
    waiting: Vec<Cue>,
    music: Music,
    volumes: Option<Cue>,
    random: Random,
}

impl Cues {
    /// Takes them, oldest first.
    pub fn take(&mut self) -> Vec<Cue> {
        std::mem::take(&mut self.waiting)
    }
}

/// Fills the [`Cues`].
#[derive(Default)]
pub struct CuePlugin;

impl Plugin for CuePlugin {
    fn build(&self, app: &mut App) {
        if app.is_repeat::<Self>() {
            return;
        }
        app.require_plugin::<SoundPlugin>()
            .init_resource::<Cues>()
            .add_observer(cue_effect.run_if(not(resource_exists::<Resimulating>)))
            .add_systems(PostUpdate, cue_changes);
    }

    fn is_unique(&self) -> bool {
        false
    }
}

fn within(value: f32, least: f32, most: f32) -> f32 {
    if value.is_nan() {
        least
    } else {
        value.clamp(least, most)
    }
}

/// The gains for a point. It is silent from a view's width or height beyond the edge.
fn gains_at(point: Vec2, view: &View) -> [f32; 2] {
    /// How much the far ear loses of a sound at the view's edge.
    const SEPARATION: f32 = 0.7;
    let offset = (point - view.center) / (view.extent() / 2.0);
    let loudness = within(1.5 - offset.abs().max_element() / 2.0, 0.0, 1.0);
    [offset.x, -offset.x].map(|away| loudness * (1.0 - SEPARATION * within(away, 0.0, 1.0)))
}

fn cue_effect(sound: On<Sound>, view: Res<View>, mut cues: ResMut<Cues>) {
    let gains = sound.at.map_or([1.0; 2], |point| gains_at(point, &view));
    let gains = gains.map(|gain| gain * within(sound.volume, 0.0, 4.0));
    let shift = sound.vary * cues.random.stream("pitch").random_range(-1.0..=1.0);
    if gains != [0.0; 2] && cues.waiting.len() < MAX_WAITING {
        let speed = within(sound.pitch * (1.0 + shift), 0.1, 10.0);
        cues.waiting.push(Cue::Effect {
            file: sound.file.clone(),
            gains,
            speed,
        });
    }
}

fn cue_changes(music: Res<Music>, settings: Res<PlayerSettings>, mut cues: ResMut<Cues>) {
    const FADE_SECONDS: f32 = 1.0;
    // The ear hears the square of a setting as about that share of the loudness.
    let [music_gain, effects] =
        [settings.music_volume, settings.effects_volume].map(|it| within(it, 0.0, 1.0).powi(2));
    let volumes = Cue::Volumes {
        music: music_gain,
        effects,
    };
    if cues.volumes.as_ref() != Some(&volumes) {
        cues.waiting.insert(0, volumes.clone());
        cues.volumes = Some(volumes);
    }
    if cues.music != *music {
        // With nothing to fade from, music begins as it was written.
        let seconds = cues.music.playing().map_or(0.0, |_| FADE_SECONDS);
        cues.waiting.push(Cue::Music {
            file: music.playing().map(String::from),
            seconds,
        });
        cues.music = music.clone();
    }
}

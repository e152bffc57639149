//! Mixes effects and music into one stream of samples.

use std::sync::Arc;

use glyphstage_core::GameFiles;

use crate::Cue;
use crate::decode::Decoder;

/// With this many effects playing, a new one ends the oldest.
const MAX_EFFECTS: usize = 32;
/// The same for pieces of music, all but one of which are fading out.
const MAX_PIECES: usize = 4;

/// One file as it plays, resampled by linear interpolation.
struct Voice {
    decoder: Decoder,
    /// The file, if it loops.
    looped: Option<Arc<[u8]>>,
    /// The two frames that it is between, and how far it is from the first.
    frames: [Option<[f32; 2]>; 2],
    position: f32,
    /// The file's frames for each second of play.
    speed: f32,
    gains: [f32; 2],
    /// How far it has faded in, and by how much that changes in a second.
    level: f32,
    fade: f32,
}

impl Voice {
    fn open(files: &GameFiles, path: &str, is_looped: bool) -> Result<Self, String> {
        let bytes = files.read(path).map_err(|error| error.to_string())?;
        let decoder = Decoder::open(bytes.clone())?;
        let mut voice = Self {
            speed: decoder.rate as f32,
            decoder,
            looped: is_looped.then_some(bytes),
            frames: [None; 2],
            position: 0.0,
            gains: [1.0; 2],
            level: 1.0,
            fade: 0.0,
        };
        voice.frames = [voice.next_frame(), voice.next_frame()];
        Ok(voice)
    }

    fn next_frame(&mut self) -> Option<[f32; 2]> {
        self.decoder.next().or_else(|| {
            self.decoder = Decoder::open(self.looped.clone()?).ok()?;
            self.decoder.next()
        })
    }

    /// Adds itself to `output`, and says whether it has more to play.
    fn add_to(&mut self, output: &mut [[f32; 2]], rate: f32, volume: f32) -> bool {
        for frame in output {
            let Some(first) = self.frames[0] else { break };
            let second = self.frames[1].unwrap_or_default();
            self.level = (self.level + self.fade / rate).clamp(0.0, 1.0);
            for side in 0..2 {
                let sample = first[side] + (second[side] - first[side]) * self.position;
                frame[side] += sample * self.gains[side] * self.level * volume;
            }
            self.position += self.speed / rate;
            while self.position >= 1.0 {
                self.position -= 1.0;
                self.frames = [self.frames[1], self.next_frame()];
            }
        }
        self.frames[0].is_some() && (self.level > 0.0 || self.fade >= 0.0)
    }
}

/// Plays [`Cue`]s into a buffer, for a device or a test.
pub struct Mixer {
    effects: Vec<Voice>,
    music: Vec<Voice>,
    effects_volume: f32,
    music_volume: f32,
}

impl Default for Mixer {
    fn default() -> Self {
        Self {
            effects: Vec::new(),
            music: Vec::new(),
            effects_volume: 1.0,
            music_volume: 1.0,
        }
    }
}

impl Mixer {
    /// Does what a cue says. The error names the file that cannot be played, and gives the cause.
    pub fn play<'c>(&mut self, cue: &'c Cue, files: &GameFiles) -> Result<(), (&'c str, String)> {
        match cue {
            Cue::Effect { file, gains, speed } => {
                let mut voice =
                    Voice::open(files, file, false).map_err(|cause| (&**file, cause))?;
                (voice.gains, voice.speed) = (*gains, voice.speed * speed);
                self.effects
                    .drain(..self.effects.len().saturating_sub(MAX_EFFECTS - 1));
                self.effects.push(voice);
            }
            Cue::Music { file, seconds } => {
                let fade = seconds.recip().min(f32::MAX);
                self.music
                    .drain(..self.music.len().saturating_sub(MAX_PIECES - 1));
                self.music.iter_mut().for_each(|old| old.fade = -fade);
                if let Some(file) = file {
                    let voice = Voice::open(files, file, true).map_err(|cause| (&**file, cause))?;
                    self.music.push(Voice {
                        level: 0.0,
                        fade,
                        ..voice
                    });
                }
            }
            &Cue::Volumes { music, effects } => {
                (self.music_volume, self.effects_volume) = (music, effects);
            }
        }
        Ok(())
    }

    /// Writes the next frames, left and right and each from −1 to 1, for a device that plays `rate` in a second.
    pub fn fill(&mut self, output: &mut [[f32; 2]], rate: u32) {
        output.fill([0.0; 2]);
        self.effects
            .retain_mut(|voice| voice.add_to(output, rate as f32, self.effects_volume));
        self.music
            .retain_mut(|voice| voice.add_to(output, rate as f32, self.music_volume));
        for sample in output.as_flattened_mut() {
            *sample = sample.clamp(-1.0, 1.0);
        }
    }

    /// Ends every effect, so that a device which comes late does not play those that it missed.
    pub fn stop_effects(&mut self) {
        self.effects.clear();
    }
}

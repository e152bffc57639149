//! Plays clips on simulation time.

use std::collections::BTreeMap;
use std::time::Duration;

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use glyphstage_core::{Off, Roster, SpawnKey, StateDef};
use glyphstage_motion::{Facing, GridWalker, Motion, Platformer, PlatformerState, Stride};
use serde::{Deserialize, Serialize};

use crate::{Clip, Glyph, Renderable, Source};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
enum Progress {
    #[default]
    Playing,
    Paused,
    Stopped,
    Finished,
}

/// The names of the walk clip and the idle clip for a direction.
fn clips_for(facing: Facing) -> [&'static str; 2] {
    match facing {
        Facing::Up => ["walk_up", "idle_up"],
        Facing::Down => ["walk_down", "idle_down"],
        Facing::Left => ["walk_left", "idle_left"],
        Facing::Right => ["walk_right", "idle_right"],
    }
}

/// The clips for a platformer that is off the ground, with the best first.
fn platformer_clips(state: &PlatformerState, facing: Option<Facing>) -> &'static [&'static str] {
    let all = if facing == Some(Facing::Left) {
        &["slide_left", "fall_left", "jump_left"]
    } else {
        &["slide_right", "fall_right", "jump_right"]
    };
    if state.is_climbing() {
        &["climb"]
    } else if !state.is_in_air() {
        &[]
    } else if state.is_wall_sliding() {
        all
    } else if state.velocity().y <= 0.0 {
        &all[1..]
    } else {
        &all[2..]
    }
}

/// Whether a platformer's movement picks this clip, and so may also end it before it has finished.
fn is_platformer_clip(name: &str) -> bool {
    let verb = name.strip_suffix("_left").or(name.strip_suffix("_right"));
    matches!(verb, Some("jump" | "fall" | "slide"))
}

/// Sets the frame of the entity's [`Sheet`](crate::Sheet), and the text of its [`Glyph`].
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(SpawnKey)]
pub struct SpriteAnimation {
    pub(crate) clips: BTreeMap<String, Clip>,
    playing: String,
    follows_motion: bool,
    heading: Option<Facing>,
    progress: Progress,
    time: Duration,
}

impl SpriteAnimation {
    /// Adds a clip.
    #[must_use]
    pub fn with_clip(mut self, name: impl Into<String>, clip: Clip) -> Self {
        self.clips.insert(name.into(), clip);
        self
    }

    /// Chooses clips by the entity's [`Motion`]: `walk_up`, `walk_down`, `walk_left` or
    /// `walk_right` while it moves, and the `idle_` clip of the same direction when it stops.
    ///
    /// The direction is the entity's [`Facing`], if it has one. With no idle clip, the first frame
    /// of the walk shows. A clip that plays once, such as an attack, is left to finish.
    ///
    /// A [`Platformer`] also takes `jump_`, `fall_` and `slide_` with `left` or `right`, and `climb`.
    /// For a clip that it lacks, a slide takes the fall, a fall the jump, and the rest the walk.
    #[must_use]
    pub fn following_motion(mut self) -> Self {
        self.follows_motion = true;
        self
    }

    /// The clips, by name.
    pub fn clips(&self) -> impl Iterator<Item = (&str, &Clip)> {
        self.clips.iter().map(|(name, clip)| (name.as_str(), clip))
    }

    /// The clip that shows: the one last chosen, or else the first by name.
    pub fn playing(&self) -> &str {
        match self.clips.keys().next() {
            Some(first) if self.playing.is_empty() => first,
            _ => &self.playing,
        }
    }

    /// Starts a clip, unless it does not exist, or is playing or paused already.
    pub fn play(&mut self, clip: &str) {
        let has_ended = matches!(self.progress, Progress::Stopped | Progress::Finished);
        if (has_ended || self.playing() != clip) && self.clips.contains_key(clip) {
            clip.clone_into(&mut self.playing);
            self.restart();
        }
    }

    /// Plays the clip from its first frame.
    pub fn restart(&mut self) {
        self.progress = Progress::Playing;
        self.time = Duration::ZERO;
    }

    /// Holds the frame that shows.
    pub fn pause(&mut self) {
        if self.progress == Progress::Playing {
            self.progress = Progress::Paused;
        }
    }

    /// Continues after [`Self::pause`].
    pub fn resume(&mut self) {
        if self.progress == Progress::Paused {
            self.progress = Progress::Playing;
        }
    }

    /// Shows the clip's first frame and stays there. Stopping does not count as finishing.
    pub fn stop(&mut self) {
        self.progress = Progress::Stopped;
        self.time = Duration::ZERO;
    }

    /// Whether a clip that plays once has come to its end.
    pub fn is_finished(&self) -> bool {
        self.progress == Progress::Finished
    }

    fn clip(&self) -> Option<&Clip> {
        self.clips.get(self.playing())
    }

    /// Advances the clip's time. Returns true if this finishes the clip.
    fn advance(&mut self, delta: Duration) -> bool {
        if self.progress != Progress::Playing {
            return false;
        }
        self.time = self.time.saturating_add(delta);
        if self.clip().is_some_and(|clip| clip.is_over(self.time)) {
            self.progress = Progress::Finished;
        }
        self.is_finished()
    }

    /// Chooses the walk or idle clip that matches the entity's movement.
    fn follow_motion(
        &mut self,
        facing: Option<Facing>,
        is_moving: bool,
        platformer: Option<&PlatformerState>,
    ) {
        let chosen = || {
            let mut all = Facing::ALL.into_iter();
            all.find(|&facing| clips_for(facing).contains(&self.playing.as_str()))
        };
        let heading = facing.or_else(chosen).or(self.heading);
        let [walk, idle] = clips_for(heading.unwrap_or_default());
        self.heading = heading;
        let is_own = platformer.is_some() && is_platformer_clip(&self.playing);
        let is_one_shot =
            !self.playing.is_empty() && !is_own && self.clip().is_some_and(|clip| !clip.looping);
        if self.progress == Progress::Paused || (is_one_shot && self.progress == Progress::Playing)
        {
            return;
        }
        let special = platformer.map_or(&[][..], |state| platformer_clips(state, facing));
        if let Some(&clip) = special.iter().find(|&&clip| self.clips.contains_key(clip)) {
            // A jump that plays once holds its last frame.
            if self.playing != clip || self.progress == Progress::Stopped {
                self.play(clip);
            }
            if !is_moving {
                self.stop();
            }
        } else if is_moving {
            self.play(walk);
        } else if self.clips.contains_key(idle) {
            self.play(idle);
        } else if self.clips.contains_key(walk) {
            self.play(walk);
            self.stop();
        }
    }
}

pub(crate) fn state_def() -> StateDef<SpriteAnimation> {
    let restore = |entity: &mut EntityWorldMut, saved: SpriteAnimation| {
        // A save may name a clip that the game no longer has. The animation then stays as it is.
        if saved.playing.is_empty() || saved.clips.contains_key(&saved.playing) {
            entity.insert(saved);
        }
    };
    StateDef::look("kit.sprite_animation").saved_as(
        |animation: &SpriteAnimation, _, _| animation.clone(),
        restore,
    )
}

/// Sent, and triggered on the entity, when a clip that plays once has shown its last frame in full.
#[derive(EntityEvent, Message, Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClipFinished {
    /// The entity that has the [`SpriteAnimation`].
    #[serde(with = "glyphstage_core::entity_as_key")]
    pub entity: Entity,
    /// The clip's name.
    pub clip: String,
}

/// The components that tell how an entity is moving.
#[derive(QueryData)]
pub(crate) struct MovementQuery {
    facing: Option<&'static Facing>,
    motion: Option<&'static Motion>,
    is_motion_off: Has<Off<Motion>>,
    walker: Option<(&'static GridWalker, &'static Stride)>,
    is_walker_off: Has<Off<GridWalker>>,
    platformer: Option<(&'static Platformer, &'static PlatformerState)>,
    is_platformer_off: Has<Off<Platformer>>,
}

impl MovementQueryItem<'_, '_> {
    fn platformer(&self) -> Option<&PlatformerState> {
        let (_, state) = self.platformer?;
        (!self.is_platformer_off).then_some(state)
    }

    /// Which way the entity faces, if that is known, and whether it is moving.
    fn read(&self) -> (Option<Facing>, bool) {
        let heading = match self.motion {
            Some(motion) if !self.is_motion_off => Facing::of(motion.direction * motion.speed),
            _ => None,
        };
        let is_moving = match self.walker {
            Some((_, stride)) if !self.is_walker_off => stride.is_moving(),
            _ => self.platformer().map_or(heading.is_some(), |state| {
                state.is_in_air() || state.velocity() != Vec2::ZERO
            }),
        };
        (self.facing.copied().or(heading), is_moving)
    }
}

pub(crate) fn play(
    time: Res<Time>,
    roster: Res<Roster>,
    mut animated: Query<
        (
            (Entity, &SpawnKey, &mut SpriteAnimation),
            (Option<&mut Renderable>, Option<&mut Glyph>),
            MovementQuery,
        ),
        Without<Off<SpriteAnimation>>,
    >,
    mut commands: Commands,
) {
    // Events go out in spawn order, because the order of a query is not deterministic.
    let mut finished = BTreeMap::new();
    for ((entity, &key, mut animation), (art, glyph), movement) in &mut animated {
        if !roster.is_newborn(key) && animation.advance(time.delta()) {
            let clip = animation.playing().to_owned();
            finished.insert(key, ClipFinished { entity, clip });
        }
        if animation.follows_motion {
            let (facing, is_moving) = movement.read();
            animation.follow_motion(facing, is_moving, movement.platformer());
        }
        let shown = animation.clip().map(|clip| clip.shown_at(animation.time));
        let (frame, text) = shown.unwrap_or_default();
        // Comparing first avoids marking the art as changed while the frame stays the same.
        if let Some((mut art, frame)) = art.zip(frame)
            && matches!(&art.source, Source::Sheet(sheet) if sheet.frame != *frame)
            && let Source::Sheet(sheet) = &mut art.source
        {
            sheet.frame.clone_from(frame);
        }
        if let Some((glyph, text)) = glyph.zip(text) {
            glyph
                .map_unchanged(|glyph| &mut glyph.text)
                .clone_from_if_neq(text);
        }
    }
    for event in finished.into_values() {
        commands.write_message(event.clone());
        commands.trigger(event);
    }
}

//! Makes clips of an Aseprite file's tags.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::GameFiles;

use crate::{Clip, Renderable, Source, SpriteAnimation};

/// The clip of all the frames of a file that has no tags.
const UNTAGGED: &str = "default";

impl SpriteAnimation {
    /// The animation with a clip for each tag of its art, if the art is from Aseprite.
    ///
    /// A clip of a tag's name that has frames stays as it is, and one that has none takes the tag's.
    pub(crate) fn with_tags(&self, art: &Renderable, files: &GameFiles) -> Option<Self> {
        let Source::Sheet(sheet) = &art.source else {
            return None;
        };
        let (timeline, mut all) = (sheet.timeline(files)?, self.clone());
        let tags = timeline
            .tags
            .iter()
            .map(|tag| (&*tag.name, tag.steps(), tag.passes.is_none()));
        let untagged = (timeline.tags.is_empty() && self.clips.is_empty()).then(|| {
            (
                UNTAGGED,
                (0..timeline.durations.len() as u32).collect(),
                true,
            )
        });
        for (name, steps, loops) in tags.chain(untagged) {
            let clip: &mut Clip = all.clips.entry(name.to_owned()).or_default();
            if clip.frames.is_empty() {
                if clip.durations.is_empty() {
                    clip.durations = (steps.iter())
                        .map(|&frame| timeline.durations[frame as usize].max(1) as f32 / 1000.0)
                        .collect();
                }
                clip.frames = steps.into_iter().map(Into::into).collect();
                clip.looping &= loops;
            }
        }
        Some(all)
    }
}

pub(crate) fn add_clips(
    inserted: On<Insert, (SpriteAnimation, Renderable)>,
    mut animated: Query<(&mut SpriteAnimation, &Renderable), Allow<Disabled>>,
    files: Res<GameFiles>,
) {
    if let Ok((mut animation, art)) = animated.get_mut(inserted.entity)
        && let Some(whole) = animation.with_tags(art, &files)
    {
        animation.set_if_neq(whole);
    }
}

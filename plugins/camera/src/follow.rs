//! Makes a camera follow an entity.

use bevy::prelude::*;
use glyphstage_core::{Roster, SpawnKey, StateDef, Teleported};
use serde::{Deserialize, Serialize};

use crate::bounds::PositionLimits;

/// Keeps a [`StageCamera`](crate::StageCamera), or a host's `Camera2d`, on its target.
///
/// When the target is moved by [`Teleport`](glyphstage_core::Teleport), the camera cuts to it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component)]
#[require(Transform)]
#[cfg_attr(feature = "camera2d", require(crate::target_clock::TargetClock))]
pub struct CameraFollow {
    /// What to follow. If it is despawned, the camera stays where it is.
    pub target: Entity,
    /// 0 snaps. More closes the gap exponentially, at this rate per second.
    #[doc(alias = "smoothing", alias = "damping")]
    pub responsiveness: f32,
    /// The size of a box, in world units, that the target can roam without moving the camera.
    pub dead_zone: Vec2,
    /// How far ahead of the target the camera gets, across and up, as the target travels that way.
    pub look_ahead: Vec2,
    lead: Option<Lead>,
    /// The target of the last step, and the point that the camera was heading for.
    goal: Option<(Entity, Vec2)>,
    /// Whether the target has teleported, so that the next step jumps to it.
    must_cut: bool,
}

/// How far the camera is ahead of its target.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
struct Lead {
    offset: Vec2,
    /// Where the target was in the last step.
    target_at: Vec2,
}

impl CameraFollow {
    /// Snaps to `target`.
    pub fn new(target: Entity) -> Self {
        Self {
            target,
            responsiveness: 0.0,
            dead_zone: Vec2::ZERO,
            look_ahead: Vec2::ZERO,
            lead: None,
            goal: None,
            must_cut: false,
        }
    }

    /// Sets [`Self::responsiveness`].
    #[must_use]
    pub fn with_responsiveness(mut self, per_second: f32) -> Self {
        self.responsiveness = per_second;
        self
    }

    /// Sets [`Self::dead_zone`].
    #[must_use]
    pub fn with_dead_zone(mut self, size: Vec2) -> Self {
        self.dead_zone = size;
        self
    }

    /// Sets [`Self::look_ahead`].
    #[must_use]
    pub fn with_look_ahead(mut self, distance: Vec2) -> Self {
        self.look_ahead = distance;
        self
    }

    /// The point ahead of the target. It goes by distance, so a still target means a still camera.
    fn ahead_of(&mut self, target: Vec2, is_cut: bool) -> Vec2 {
        /// How much lead the camera gains for each unit that the target travels.
        const GAIN: f32 = 0.75;
        let limit = self.look_ahead.max(Vec2::ZERO);
        let offset = match self.lead {
            Some(lead) if !is_cut => {
                (lead.offset + (target - lead.target_at) * GAIN).clamp(-limit, limit)
            }
            _ => Vec2::ZERO,
        };
        self.lead = (limit != Vec2::ZERO).then_some(Lead {
            offset,
            target_at: target,
        });
        target + offset
    }

    /// Returns where a camera at `from` is `seconds` later, and whether it cut to there.
    pub(crate) fn advance(
        &mut self,
        from: Vec2,
        target: Vec2,
        limits: PositionLimits,
        seconds: f32,
    ) -> (Vec2, bool) {
        let is_cut = std::mem::take(&mut self.must_cut);
        let is_smooth = self.responsiveness > 0.0 && !is_cut;
        if is_smooth && seconds <= 0.0 {
            return (limits.clamp(from), false);
        }
        let last = self.goal.filter(|(followed, _)| *followed == self.target);
        let last_goal = last.map(|(_, goal)| goal);
        let target = self.ahead_of(target, is_cut || last.is_none());
        let half_zone = self.dead_zone.max(Vec2::ZERO) / 2.0;
        let held = if is_cut {
            target
        } else {
            last_goal.unwrap_or(from)
        };
        let goal = limits.clamp(held.max(target - half_zone).min(target + half_zone));
        self.goal = Some((self.target, goal));

        let decay = self.responsiveness * seconds;
        if !is_smooth || !decay.is_normal() {
            return (goal, is_cut);
        }
        // The exact lag behind a goal that moved steadily, so that the tick rate does not matter.
        let start = last_goal.unwrap_or(goal);
        let closed = -ops::exp_m1(-decay);
        let lag = (start - from) * (1.0 - closed) + (goal - start) * (closed / decay);
        (limits.clamp(goal - lag), false)
    }
}

pub(crate) fn cut_to_teleported_target(
    moved: On<Teleported>,
    mut follows: Query<&mut CameraFollow>,
) {
    for mut follow in &mut follows {
        if follow.target == moved.entity {
            follow.must_cut = true;
        }
    }
}

pub(crate) fn state_def() -> StateDef<CameraFollow> {
    StateDef::<CameraFollow>::transient("kit.camera_follow")
        .switchable()
        .saved_as(store, restore)
        .with_entities(|follow, map| {
            follow.target = map(follow.target);
            follow.goal = follow.goal.map(|(followed, goal)| (map(followed), goal));
        })
}

/// A [`CameraFollow`] with its target as a `SpawnKey`, since entity IDs do not survive a load.
#[derive(Serialize, Deserialize)]
struct SavedFollow {
    target: Option<SpawnKey>,
    responsiveness: f32,
    dead_zone: Vec2,
    #[serde(default)]
    look_ahead: Vec2,
    #[serde(default)]
    lead: Option<Lead>,
    goal: Option<Vec2>,
    must_cut: bool,
}

fn store(follow: &CameraFollow, _: Entity, world: &World) -> SavedFollow {
    let goal = follow
        .goal
        .filter(|(followed, _)| *followed == follow.target);
    SavedFollow {
        target: world.get(follow.target).copied(),
        responsiveness: follow.responsiveness,
        dead_zone: follow.dead_zone,
        look_ahead: follow.look_ahead,
        lead: follow.lead,
        goal: goal.map(|(_, goal)| goal),
        must_cut: follow.must_cut,
    }
}

fn restore(camera: &mut EntityWorldMut, saved: SavedFollow) {
    let Some(target) = (saved.target).and_then(|key| camera.resource::<Roster>().entity(key))
    else {
        return;
    };
    camera.insert(CameraFollow {
        target,
        responsiveness: saved.responsiveness,
        dead_zone: saved.dead_zone,
        look_ahead: saved.look_ahead,
        lead: saved.lead,
        goal: saved.goal.map(|goal| (target, goal)),
        must_cut: saved.must_cut,
    });
}

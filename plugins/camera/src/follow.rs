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
    /// The target of the last step, and the point that the camera was heading for.
    goal: Option<(Entity, Vec2)>,
    /// Whether the target has teleported, so that the next step jumps to it.
    must_cut: bool,
}

impl CameraFollow {
    /// Snaps to `target`.
    pub fn new(target: Entity) -> Self {
        Self {
            target,
            responsiveness: 0.0,
            dead_zone: Vec2::ZERO,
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
        goal: saved.goal.map(|goal| (target, goal)),
        must_cut: saved.must_cut,
    });
}

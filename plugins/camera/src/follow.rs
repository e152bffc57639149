//! Where a camera wants to be.

use bevy::prelude::*;
use glyphstage_core::{Off, Roster, SpawnKey, Teleported};
use serde::{Deserialize, Serialize};

/// The area that a camera's view stays inside. If the view is larger, the area is centred in it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CameraBounds(pub Rect);

/// The positions from which a camera sees nothing outside its bounds.
#[derive(Clone, Copy)]
pub(crate) struct Range(Option<Rect>);

impl Range {
    /// `seen` is what the camera shows, relative to its position.
    pub(crate) fn new(bounds: Option<&CameraBounds>, seen: Rect) -> Self {
        Self(bounds.map(|CameraBounds(bounds)| {
            let (min, max) = (bounds.min - seen.min, bounds.max - seen.max);
            let middle = min.midpoint(max);
            Rect {
                min: min.min(middle),
                max: max.max(middle),
            }
        }))
    }

    pub(crate) fn confine(self, point: Vec2) -> Vec2 {
        self.0
            .map_or(point, |range| point.max(range.min).min(range.max))
    }
}

/// Keeps a [`StageCamera`](crate::StageCamera), or a host's `Camera2d`, on its target.
///
/// When the target is moved by [`Teleport`](glyphstage_core::Teleport), the camera cuts to it.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(Transform)]
#[cfg_attr(feature = "camera2d", require(crate::host::Pace))]
pub struct CameraFollow {
    /// What to follow. If it is despawned, the camera stays where it is.
    pub target: Entity,
    /// 0 snaps. More closes the gap exponentially, at this rate per second.
    pub responsiveness: f32,
    /// The size of a box, in world units, that the target can roam without moving the camera.
    pub dead_zone: Vec2,
    /// Where the camera was heading, and after what.
    goal: Option<(Entity, Vec2)>,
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

    /// Where a camera at `from` is `seconds` later, and whether it cut to there.
    pub(crate) fn advance(
        &mut self,
        from: Vec2,
        target: Vec2,
        range: Range,
        seconds: f32,
    ) -> (Vec2, bool) {
        let is_cut = std::mem::take(&mut self.must_cut);
        let is_smooth = self.responsiveness > 0.0 && !is_cut;
        if is_smooth && seconds <= 0.0 {
            return (range.confine(from), false);
        }
        let last = self.goal.filter(|(after, _)| *after == self.target);
        let last_goal = last.map(|(_, goal)| goal);
        let slack = self.dead_zone.max(Vec2::ZERO) / 2.0;
        let held = if is_cut {
            target
        } else {
            last_goal.unwrap_or(from)
        };
        let goal = range.confine(held.max(target - slack).min(target + slack));
        self.goal = Some((self.target, goal));

        let decay = self.responsiveness * seconds;
        if !is_smooth || !decay.is_normal() {
            return (goal, is_cut);
        }
        // The exact lag behind a goal that moved steadily, so that the tick rate does not matter.
        let start = last_goal.unwrap_or(goal);
        let closed = -ops::exp_m1(-decay);
        let lag = (start - from) * (1.0 - closed) + (goal - start) * (closed / decay);
        (range.confine(goal - lag), false)
    }
}

pub(crate) fn catch_up_with_teleport(moved: On<Teleported>, mut follows: Query<&mut CameraFollow>) {
    for mut follow in &mut follows {
        if follow.target == moved.entity {
            follow.must_cut = true;
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Stored {
    target: Option<SpawnKey>,
    responsiveness: f32,
    dead_zone: Vec2,
    goal: Option<Vec2>,
    must_cut: bool,
    is_off: bool,
}

pub(crate) fn store(follow: &CameraFollow, camera: Entity, world: &World) -> Stored {
    let goal = follow.goal.filter(|(after, _)| *after == follow.target);
    Stored {
        target: world.get(follow.target).copied(),
        responsiveness: follow.responsiveness,
        dead_zone: follow.dead_zone,
        goal: goal.map(|(_, goal)| goal),
        must_cut: follow.must_cut,
        is_off: world.get::<Off<CameraFollow>>(camera).is_some(),
    }
}

pub(crate) fn restore(camera: &mut EntityWorldMut, stored: Option<Stored>) {
    let Some(stored) = stored else {
        camera.remove::<CameraFollow>();
        return;
    };
    let Some(target) = (stored.target).and_then(|key| camera.resource::<Roster>().entity(key))
    else {
        return;
    };
    camera.insert(CameraFollow {
        target,
        responsiveness: stored.responsiveness,
        dead_zone: stored.dead_zone,
        goal: stored.goal.map(|goal| (target, goal)),
        must_cut: stored.must_cut,
    });
    if stored.is_off {
        camera.insert(Off::<CameraFollow>::default());
    }
}

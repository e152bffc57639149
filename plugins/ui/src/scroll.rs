//! Contents that are larger than their node.

use bevy::prelude::*;
use glyphstage_core::StateDef;
use serde::{Deserialize, Serialize};

use crate::Layout;

/// The limits of a fling's speed, in cells a second.
const MAX_FLING_SPEED: f32 = 150.0;
const MIN_FLING_SPEED: f32 = 0.5;
/// The rate of a fling's exponential decay, per second.
const FRICTION: f32 = 8.0;

/// Lets a node's contents scroll: sideways in a row that does not wrap, and otherwise up and down.
///
/// A panel or a root node is given a `Scroll` automatically if its contents do not fit.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Layout)]
#[expect(
    clippy::struct_excessive_bools,
    reason = "each is an option of its own"
)]
#[doc(alias = "ScrollView")]
pub struct Scroll {
    /// How many cells have scrolled out of view. A value past the end counts as the end.
    pub offset: f32,
    /// Whether the pointer can drag the contents, as by default.
    pub drag: bool,
    /// Whether the contents keep moving after a drag, as by default.
    pub inertia: bool,
    /// Whether the view stays at the end as the contents grow, once it is there.
    pub follows_end: bool,
    #[serde(skip)]
    velocity: f32,
    /// Whether the layout added this component. Such a one must not affect the layout in turn.
    #[serde(skip)]
    pub(crate) is_implicit: bool,
}

impl Default for Scroll {
    fn default() -> Self {
        Self {
            offset: 0.0,
            drag: true,
            inertia: true,
            follows_end: false,
            velocity: 0.0,
            is_implicit: false,
        }
    }
}

impl Scroll {
    pub(crate) fn state_def() -> StateDef<Self> {
        StateDef::<Self>::look("kit.scroll").saved_with(
            "inner",
            |scroll| (scroll.velocity, scroll.is_implicit),
            |scroll, inner| (scroll.velocity, scroll.is_implicit) = inner,
        )
    }

    /// A scroller that starts at the end, and follows it.
    pub fn at_end() -> Self {
        Self {
            offset: f32::MAX,
            follows_end: true,
            ..default()
        }
    }

    pub(crate) fn implicit() -> Self {
        Self {
            is_implicit: true,
            ..default()
        }
    }

    /// The offset, limited to the range that can be scrolled.
    pub(crate) fn clamped_offset(&self, max_scroll: i32) -> f32 {
        self.offset.max(0.0).min(max_scroll as f32)
    }

    pub(crate) fn fling(&mut self, velocity: f32) {
        let is_fling = self.inertia && velocity.abs() >= MIN_FLING_SPEED;
        self.velocity = f32::from(is_fling) * velocity.clamp(-MAX_FLING_SPEED, MAX_FLING_SPEED);
    }

    pub(crate) fn is_coasting(&self) -> bool {
        self.velocity != 0.0
    }

    /// Continues a fling for some seconds. The fling ends when the contents reach either end.
    pub(crate) fn coast(&mut self, max_scroll: i32, seconds: f32) {
        let velocity = self.velocity;
        let decay = ops::exp(-FRICTION * seconds);
        // The integral of the decaying velocity, so the distance is the same at any tick rate.
        let has_moved = self.move_by(max_scroll, velocity * (1.0 - decay) / FRICTION);
        self.fling(velocity * decay * f32::from(has_moved));
    }

    /// Ends any fling, and moves the contents. Returns whether they moved.
    pub(crate) fn scroll_by(&mut self, max_scroll: i32, cells: f32) -> bool {
        self.velocity = 0.0;
        self.move_by(max_scroll, cells)
    }

    /// Returns whether the contents moved.
    fn move_by(&mut self, max_scroll: i32, cells: f32) -> bool {
        let from = self.clamped_offset(max_scroll);
        let to = (from + cells).clamp(0.0, max_scroll as f32);
        let is_following = self.follows_end && to == max_scroll as f32;
        // `f32::MAX` is still the end after the contents have grown.
        self.offset = if is_following { f32::MAX } else { to };
        to != from
    }
}

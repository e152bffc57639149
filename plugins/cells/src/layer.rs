//! The order that a picture is stacked in.

use bevy::reflect::Reflect;

/// A layer of the [`Canvas`](crate::Canvas). Higher layers cover lower ones.
///
/// Layers below [`Self::UI`] belong to the world: they scroll with it, and end at the view's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect)]
pub struct Layer {
    order: i32,
    name: &'static str,
    is_see_through: bool,
}

impl Layer {
    /// The glyphs of tiles, at −100.
    pub const TERRAIN: Self = Self::new("terrain", -100).see_through();
    /// Text that lies on the ground, under every sprite, at −50.
    pub const WORLD_TEXT: Self = Self::new("world text", -50);
    /// Panels and menus, at 1000.
    pub const UI: Self = Self::new("ui", 1000);
    /// The heads-up display, at 1010.
    pub const HUD: Self = Self::new("hud", 1010);
    /// Dialogues, at 1020.
    pub const MODAL: Self = Self::new("modal", 1020);
    /// Notifications, at 2000.
    pub const NOTIFICATIONS: Self = Self::new("notifications", 2000);
    /// What covers a change of scene, at 3000.
    pub const TRANSITION: Self = Self::new("transition", 3000);

    /// A layer of your own. Layers of equal order are stacked by name, over sprites of that depth.
    pub const fn new(name: &'static str, order: i32) -> Self {
        Self {
            order,
            name,
            is_see_through: false,
        }
    }

    /// The layer of the sprites at a depth, or `None` if the depth is outside 0 to 999.
    #[inline]
    pub fn of_sprites(depth: f32) -> Option<Self> {
        let is_in_range = (0.0..Self::UI.order as f32).contains(&depth);
        is_in_range.then(|| Self::new("", depth as i32).see_through())
    }

    /// Lets a cell that has no background of its own show the one beneath it.
    #[must_use]
    #[doc(alias = "transparent")]
    pub const fn see_through(mut self) -> Self {
        self.is_see_through = true;
        self
    }

    /// The layer's position in the stack.
    pub fn order(self) -> i32 {
        self.order
    }

    /// Whether the layer scrolls with the world, rather than being fixed to the grid.
    pub fn is_world(self) -> bool {
        self.order < Self::UI.order
    }

    pub(crate) fn is_see_through(self) -> bool {
        self.is_see_through
    }
}

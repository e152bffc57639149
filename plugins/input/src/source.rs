//! Input that code owns.

use bevy::prelude::*;

const MAX_PENDING_CHANGES: usize = 4096;

/// Sets actions from code: an AI, a touch control or a test.
///
/// A value joins the devices' input from the next tick on, and stays until it is changed. A button
/// is also let go when the actions are [cleared](crate::Actions::clear). Despawning or disabling the entity releases it.
///
/// ```
/// # use bevy::prelude::*;
/// # use glyphstage_input::ActionSource;
/// fn walk_east(mut autopilot: Single<&mut ActionSource>) {
///     autopilot.set_axis_pair("move", Vec2::X);
/// }
/// ```
#[derive(Component, Debug, Default, Reflect)]
#[reflect(Component)]
#[doc(alias = "virtual input")]
pub struct ActionSource {
    pub(crate) changes: Vec<(String, Vec2)>,
    pub(crate) outlasts_scenes: bool,
}

impl ActionSource {
    /// A source whose buttons stay held through a change of scene, with no new press.
    pub fn outlasting_scenes() -> Self {
        Self {
            outlasts_scenes: true,
            ..default()
        }
    }

    /// Holds a button.
    pub fn press(&mut self, action: &str) {
        self.set_value(action, 1.0);
    }

    /// Releases an action of any kind.
    pub fn release(&mut self, action: &str) {
        self.set_value(action, 0.0);
    }

    /// Presses a button and releases it. Each tap is a press of its own.
    pub fn tap(&mut self, action: &str) {
        self.press(action);
        self.release(action);
    }

    /// Pushes an axis, from −1 to 1.
    pub fn set_value(&mut self, action: &str, value: f32) {
        self.set_axis_pair(action, vec2(value, 0.0));
    }

    /// Pushes a 2D axis, from −1 to 1 each way.
    pub fn set_axis_pair(&mut self, action: &str, value: Vec2) {
        // While no tick runs, changes pile up. Past the limit, an action keeps only its latest
        // value.
        if self.changes.len() >= MAX_PENDING_CHANGES {
            self.changes.retain(|(changed, _)| changed != action);
        }
        self.changes.push((action.to_owned(), value));
    }
}

//! Brings the layout and the focus up to date with the UI's entities.

use crate::Focus;
use bevy::prelude::*;

use crate::focus::update_focus;
use crate::schedule::UiUpdate;
use crate::tree;

/// Lays out whatever has changed in the UI, and moves the focus if its node can no longer have it.
pub(crate) fn update_ui(world: &mut World) {
    if tree::is_in_use(world) || world.resource::<Focus>().is_held() {
        // The schedule is missing only while it runs, when one of its observers has called this.
        let _ = world.try_run_schedule(UiUpdate);
        update_focus(world);
    }
}

/// Updates the UI before and after `handle_input`, so that each of a tick's inputs sees the effect
/// of the one before: a click may land on a menu that the previous key opened.
pub(crate) fn with_current_layout(world: &mut World, handle_input: impl FnOnce(&mut World)) {
    update_ui(world);
    handle_input(world);
    update_ui(world);
}

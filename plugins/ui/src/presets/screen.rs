//! What the ready-made screens share.

use bevy::prelude::*;
use glyphstage_cells::GridPlace;

use crate::{Button, Committed, Layout};

/// The layout of a screen that lies in the middle of the grid.
pub(super) fn centered() -> Layout {
    Layout::column().at(GridPlace::Center).with_padding(0, 1)
}

/// Adds a button to a node, with what pressing it does.
pub(super) fn add_button(
    commands: &mut Commands,
    parent: Entity,
    text: &str,
    on_press: impl Fn(&mut Commands) + Send + Sync + 'static,
) {
    let mut button = commands.spawn((Button::new(text), ChildOf(parent)));
    button.observe(move |_: On<Committed>, mut commands: Commands| on_press(&mut commands));
}

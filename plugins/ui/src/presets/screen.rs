//! What the ready-made screens share.

use bevy::prelude::*;
use glyphstage_cells::GridPlace;

use crate::{Button, Committed, Layout};

/// The layout of a screen that lies in the middle of the grid.
pub(super) fn centered() -> Layout {
    Layout::column().at(GridPlace::Center).with_padding(0, 1)
}

/// What a button acts on. Its observer cannot hold that, since an undo can replace the entity.
#[derive(Component, Clone)]
pub(super) struct ButtonTarget(pub(super) Entity);

/// Adds a button that does something to `target` when it is pressed.
pub(super) fn add_button(
    commands: &mut Commands,
    [parent, target]: [Entity; 2],
    text: &str,
    on_press: impl Fn(&mut Commands, Entity) + Send + Sync + 'static,
) {
    let press =
        move |pressed: On<Committed>, targets: Query<&ButtonTarget>, mut commands: Commands| {
            if let Ok(&ButtonTarget(target)) = targets.get(pressed.entity) {
                on_press(&mut commands, target);
            }
        };
    commands
        .spawn((Button::new(text), ButtonTarget(target), ChildOf(parent)))
        .observe(press);
}

pub(super) fn close(commands: &mut Commands, screen: Entity) {
    commands.entity(screen).despawn();
}

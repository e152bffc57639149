//! Resume, settings, controls and quit.

use bevy::prelude::*;
use glyphstage_core::{Off, SpawnKey};
use glyphstage_input::Actions;
use serde::Deserialize;

use super::{add_button, centered};
use crate::{ControlsScreen, Focus, Modal, Panel, SettingsScreen, settle};

/// While this entity exists, a button pauses the game under a menu: resume, settings, controls and quit.
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(SpawnKey)]
#[non_exhaustive]
pub struct PauseMenu {
    /// `cancel` by default.
    pub action: String,
}

impl Default for PauseMenu {
    fn default() -> Self {
        Self {
            action: "cancel".into(),
        }
    }
}

#[derive(Component)]
pub(super) struct OpenMenu;

pub(super) fn open(
    (actions, focus): (Res<Actions>, Res<Focus>),
    switches: Query<&PauseMenu, Without<Off<PauseMenu>>>,
    menus: Query<Entity, With<OpenMenu>>,
    mut commands: Commands,
) {
    if !switches.iter().any(|it| actions.just_pressed(&it.action)) {
        return;
    }
    match focus.modal() {
        Some(menu) if menus.contains(menu) => commands.entity(menu).despawn(),
        Some(_) => return,
        None => spawn(&mut commands),
    }
    // The world must not take one more step.
    commands.queue(settle);
}

fn spawn(commands: &mut Commands) {
    let (panel, modal) = (Panel::titled("Paused"), Modal::default().pausing());
    let layout = centered().with_width(26).with_padding(1, 1);
    let menu = commands.spawn((OpenMenu, layout, panel, modal)).id();
    add_button(commands, menu, "Resume", move |it| {
        it.entity(menu).despawn();
    });
    add_button(commands, menu, "Settings", |it| {
        it.spawn(SettingsScreen);
    });
    add_button(commands, menu, "Controls", |it| {
        it.spawn(ControlsScreen);
    });
    add_button(commands, menu, "Quit", |it| {
        it.write_message(AppExit::Success);
    });
}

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
    /// Whether it also offers to save and to load, which needs `StoryPlugin`.
    pub saves: bool,
}

impl Default for PauseMenu {
    fn default() -> Self {
        Self {
            action: "cancel".into(),
            saves: false,
        }
    }
}

/// The player has asked for a screen that another plugin builds.
#[doc(hidden)]
#[derive(Event, Clone, Copy, Debug)]
pub enum SlotsWanted {
    ToSave,
    ToLoad,
}

#[derive(Component)]
pub(super) struct OpenMenu;

pub(super) fn open(
    (actions, focus): (Res<Actions>, Res<Focus>),
    switches: Query<&PauseMenu, Without<Off<PauseMenu>>>,
    menus: Query<Entity, With<OpenMenu>>,
    mut commands: Commands,
) {
    let pressed = switches
        .iter()
        .filter(|it| actions.just_pressed(&it.action));
    let Some(has_saves) = pressed.map(|it| it.saves).max() else {
        return;
    };
    match focus.modal() {
        Some(menu) if menus.contains(menu) => commands.entity(menu).despawn(),
        Some(_) => return,
        None => spawn(&mut commands, has_saves),
    }
    // The world must not take one more step.
    commands.queue(settle);
}

fn spawn(commands: &mut Commands, has_saves: bool) {
    let (panel, modal) = (Panel::titled("Paused"), Modal::default().pausing());
    let layout = centered().with_width(26).with_padding(1, 1);
    let menu = commands.spawn((OpenMenu, layout, panel, modal)).id();
    add_button(commands, menu, "Resume", move |it| {
        it.entity(menu).despawn();
    });
    if has_saves {
        add_button(commands, menu, "Save", |it| it.trigger(SlotsWanted::ToSave));
        add_button(commands, menu, "Load", |it| it.trigger(SlotsWanted::ToLoad));
    }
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

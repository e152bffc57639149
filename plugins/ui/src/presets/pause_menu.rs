//! The pause menu.

use bevy::prelude::*;
use glyphstage_core::{Off, SpawnKey};
use glyphstage_input::Actions;
use serde::{Deserialize, Serialize};

use super::screen::{add_button, centered, close};
use crate::screens::Screens;
use crate::update::update_ui;
use crate::{Focus, Modal, Panel};

/// While this entity exists, a button pauses the game under a menu: resume, settings, controls and quit.
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect, Deserialize, Serialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(SpawnKey)]
#[non_exhaustive]
pub struct PauseMenu {
    /// The action that opens and closes the menu: `cancel` by default.
    pub action: String,
    /// Whether the menu also offers to save and to load, which needs `SavePlugin`.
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

#[derive(Component, Clone)]
pub(super) struct OpenMenu;

pub(super) fn open(
    actions: Res<Actions>,
    focus: Res<Focus>,
    configs: Query<&PauseMenu, Without<Off<PauseMenu>>>,
    menus: Query<Entity, With<OpenMenu>>,
    mut commands: Commands,
) {
    let pressed = configs
        .iter()
        .filter(|config| actions.just_pressed(&config.action));
    let Some(has_saves) = pressed.map(|config| config.saves).max() else {
        return;
    };
    match focus.modal() {
        Some(menu) if menus.contains(menu) => commands.entity(menu).despawn(),
        Some(_) => return,
        None => spawn(&mut commands, has_saves),
    }
    // Update now, so that the pause takes effect before this tick's world step.
    commands.queue(update_ui);
}

fn spawn(commands: &mut Commands, has_saves: bool) {
    let panel = Panel::titled("Paused");
    let modal = Modal::default().pausing();
    let layout = centered().with_width(26).with_padding(1, 1);
    let menu = commands.spawn((OpenMenu, layout, panel, modal)).id();
    add_button(commands, [menu; 2], "Resume", close);
    let saves: &[_] = if has_saves { &["Save", "Load"] } else { &[] };
    for &name in saves.iter().chain(&["Settings", "Controls"]) {
        add_button(commands, [menu; 2], name, move |commands, _| {
            commands.queue(move |world: &mut World| Screens::open(name, &mut world.spawn_empty()));
        });
    }
    add_button(commands, [menu; 2], "Quit", |commands, _| {
        commands.write_message(AppExit::Success);
    });
}

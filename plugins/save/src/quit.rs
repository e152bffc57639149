//! Keeps a game from quitting while its player believes that it has saved.

use bevy::prelude::*;
use glyphstage_cells::GridPlace;
use glyphstage_core::printable;
use glyphstage_ui::{Button, Committed, Label, Layout, Modal, Panel};

use crate::saves::{Delivery, Saves};

/// Says that nobody is there to answer a question. A game that quits after a failed save then ends
/// with an error, where it would otherwise ask the player.
#[derive(Resource, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Resource)]
pub struct Unattended;

/// Whether the app was ending before the tick, as it is when its window has been closed.
#[derive(Resource, Default)]
pub(crate) struct WasExiting(bool);

pub(crate) fn note_exit(exits: Res<Messages<AppExit>>, mut was_exiting: ResMut<WasExiting>) {
    was_exiting.bypass_change_detection().0 = !exits.is_empty();
}

pub(crate) fn hold_exit(
    mut exits: ResMut<Messages<AppExit>>,
    was_exiting: Res<WasExiting>,
    unattended: Option<Res<Unattended>>,
    mut saves: ResMut<Saves>,
) {
    if exits.is_empty() || was_exiting.0 {
        return;
    }
    if saves.store.is_none() {
        // A recording goes on to its end, whatever the game did when it was made.
        return exits.clear();
    }
    match saves.failure.take() {
        Some(cause) if unattended.is_some() => {
            error!("Cannot save: {}", printable(&cause));
            exits.write(AppExit::error());
        }
        Some(cause) => {
            exits.clear();
            saves.deliveries.push(Delivery::QuitHeld(cause));
        }
        None => {}
    }
}

pub(crate) fn ask(world: &mut World, cause: &str) {
    let layout = Layout::column()
        .at(GridPlace::Center)
        .with_width(48)
        .with_padding(1, 1);
    let menu = world
        .spawn((
            layout,
            Panel::titled("Cannot save"),
            Modal::default().pausing(),
        ))
        .id();
    world.spawn((
        Label::literal(format!("The game has not been saved.\n{cause}\n ")),
        ChildOf(menu),
    ));
    for (text, quits) in [("Stay", false), ("Quit anyway", true)] {
        let press =
            move |pressed: On<Committed>, parents: Query<&ChildOf>, mut commands: Commands| {
                commands
                    .entity(parents.root_ancestor(pressed.entity))
                    .despawn();
                if quits {
                    commands.write_message(AppExit::Success);
                }
            };
        world
            .spawn((Button::new(text), ChildOf(menu)))
            .observe(press);
    }
    world.flush();
}

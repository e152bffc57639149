//! Actions, from the devices to the game.

mod bindings;
mod chords;
mod edges;
mod gamepads;
mod input_maps;
mod players;
mod scripts;

use bevy::input::ButtonState;
use bevy::input::keyboard::{Key, KeyboardInput, NativeKey};
use bevy::prelude::*;
use glyphstage::input::{ActionKind, DeviceEvent, Devices};
use glyphstage::prelude::*;

use crate::support::game_with;

/// Counts each button's presses in the variable `+name`, and its releases in `-name`.
fn count_edges(actions: Res<Actions>, mut variables: ResMut<Variables>) {
    for (name, _) in actions
        .defined()
        .filter(|(_, kind)| *kind == ActionKind::Button)
    {
        variables.add(&format!("+{name}"), actions.just_pressed(name).into());
        variables.add(&format!("-{name}"), actions.just_released(name).into());
    }
}

fn game_with_actions(actions: impl Into<Vec<(&'static str, ActionDef)>>) -> Harness {
    let actions = actions.into();
    game_with(move |app| {
        app.add_systems(Simulation, count_edges.in_set(Phase::Input));
        for (name, definition) in &actions {
            app.add_action(name, definition.clone());
        }
    })
}

fn key_button(key: KeyCode) -> ActionDef {
    ActionDef::button([Control::Key(key)])
}

/// What a test does to a game's devices.
trait Player {
    fn actions(&mut self) -> Mut<'_, Actions>;
    /// Sends the message that a window would.
    fn key(
        &mut self,
        key: KeyCode,
        typed: Option<char>,
        state: ButtonState,
        repeat: bool,
    ) -> &mut Self;
    fn send(&mut self, event: DeviceEvent) -> &mut Self;

    fn down(&mut self, key: KeyCode) -> &mut Self {
        self.key(key, None, ButtonState::Pressed, false)
    }

    fn up(&mut self, key: KeyCode) -> &mut Self {
        self.key(key, None, ButtonState::Released, false)
    }
}

impl Player for Harness {
    fn actions(&mut self) -> Mut<'_, Actions> {
        self.world_mut().resource_mut()
    }

    fn key(
        &mut self,
        key: KeyCode,
        typed: Option<char>,
        state: ButtonState,
        repeat: bool,
    ) -> &mut Self {
        let text = typed.map(|character| character.to_string().into());
        self.world_mut().write_message(KeyboardInput {
            key_code: key,
            logical_key: text
                .clone()
                .map_or(Key::Unidentified(NativeKey::Unidentified), Key::Character),
            state,
            text,
            repeat,
            window: Entity::PLACEHOLDER,
        });
        self
    }

    fn send(&mut self, event: DeviceEvent) -> &mut Self {
        self.world_mut().resource_mut::<Devices>().send(event);
        self
    }
}

//! Input that only a window has: the pointer's exact place, touches, input methods and the clipboard.

use bevy::input::InputSystems;
use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::input::touch::TouchPhase;
use bevy::prelude::*;
use bevy::window::PrimaryWindow;
use glyphstage_core::ScreenPoint;
use glyphstage_input::{Actions, DeviceEvent, Devices, PointerKind, PointerPosition};

use crate::lens::Lens;

pub(crate) fn plugin(app: &mut App) {
    // As one system, they are handed to a thread once.
    let forward = forward_pointer
        .pipe(forward_touches)
        .pipe(forward_composition);
    app.add_message::<TouchInput>()
        .add_message::<Ime>()
        .add_systems(PreUpdate, forward.before(InputSystems))
        .add_systems(Update, paste.run_if(on_message::<KeyboardInput>));
}

fn position_of(physical: Vec2, lens: &Lens) -> Option<PointerPosition> {
    let point = ((physical - lens.fit.corner) / lens.fit.scale).floor() + 0.5;
    (point.is_finite()).then_some(PointerPosition::Screen(ScreenPoint(point)))
}

fn forward_pointer(
    window: Single<&Window, With<PrimaryWindow>>,
    lens: Res<Lens>,
    mut last: Local<Option<PointerPosition>>,
    mut devices: ResMut<Devices>,
) {
    let position = window
        .physical_cursor_position()
        .and_then(|at| position_of(at, &lens));
    if std::mem::replace(&mut *last, position) != position {
        devices.send(DeviceEvent::PointerMoved(position));
    }
}

fn forward_touches(
    mut touches: MessageReader<TouchInput>,
    window: Single<&Window, With<PrimaryWindow>>,
    lens: Res<Lens>,
    mut fingers: Local<[Option<u64>; 10]>,
    mut devices: ResMut<Devices>,
) {
    for touch in touches.read() {
        let find = |wanted| fingers.iter().position(|&finger| finger == wanted);
        let slot = find(Some(touch.id)).or_else(|| find(None));
        let at = position_of(touch.position * window.scale_factor(), &lens);
        if let Some((slot, at)) = slot.zip(at) {
            let (kind, stays) = match touch.phase {
                TouchPhase::Started => (PointerKind::Down, true),
                TouchPhase::Moved => (PointerKind::Move, true),
                TouchPhase::Ended => (PointerKind::Up, false),
                TouchPhase::Canceled => (PointerKind::Cancel, false),
            };
            fingers[slot] = stays.then_some(touch.id);
            devices.send(DeviceEvent::Touch(slot as u8, kind, at));
        }
    }
}

/// The input method is on only while a field has the focus, so that it never eats the game's keys.
fn forward_composition(
    mut events: MessageReader<Ime>,
    mut window: Single<&mut Window, With<PrimaryWindow>>,
    (actions, lens): (Res<Actions>, Res<Lens>),
    mut was_typing: Local<bool>,
    mut devices: ResMut<Devices>,
) {
    for event in events.read() {
        match event {
            Ime::Preedit { value, .. } => devices.send(DeviceEvent::Composing(value.clone())),
            Ime::Commit { value, .. } => devices.send(DeviceEvent::Text(value.clone())),
            Ime::Disabled { .. } => devices.send(DeviceEvent::Composing(String::new())),
            Ime::Enabled { .. } => {}
        }
    }
    let caret = actions.typing();
    if std::mem::replace(&mut *was_typing, caret.is_some()) != caret.is_some() {
        window.ime_enabled = caret.is_some();
    }
    if let Some(caret) = caret {
        let below = (*caret + IVec2::Y).as_vec2() * lens.view.cell_size.as_vec2();
        let position = (lens.fit.corner + below * lens.fit.scale) / window.scale_factor();
        if window.ime_position != position {
            window.ime_position = position;
        }
    }
}

fn paste(
    mut keys: MessageReader<KeyboardInput>,
    (actions, held): (Res<Actions>, Res<ButtonInput<KeyCode>>),
    mut devices: ResMut<Devices>,
) {
    use KeyCode::{
        AltLeft, AltRight, ControlLeft, ControlRight, ShiftLeft, ShiftRight, SuperLeft, SuperRight,
    };
    // A quick chord can be over before the frame is.
    let has = |keys: &[KeyCode]| {
        keys.iter()
            .any(|&it| held.pressed(it) || held.just_released(it))
    };
    let is_command =
        has(&[ControlLeft, ControlRight, SuperLeft, SuperRight]) && !has(&[AltLeft, AltRight]);
    for key in keys
        .read()
        .filter(|key| key.state.is_pressed() && !key.repeat)
    {
        let is_paste = match &key.logical_key {
            Key::Character(letter) if letter.is_ascii() => {
                is_command && letter.eq_ignore_ascii_case("v")
            }
            Key::Insert => has(&[ShiftLeft, ShiftRight]),
            _ => is_command && key.key_code == KeyCode::KeyV,
        };
        if is_paste && actions.typing().is_some() {
            match arboard::Clipboard::new().and_then(|mut clipboard| clipboard.get_text()) {
                Ok(text) => devices.send(DeviceEvent::Text(text)),
                Err(error) => warn!("nothing was pasted: {error}"),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use glyphstage_core::{CellPoint, run_tick};
    use glyphstage_input::{ActionsPlugin, InputFrame, Typed};

    use super::*;

    #[test]
    fn touches_and_an_input_method_reach_the_frame() {
        let mut app = App::new();
        app.add_plugins((ActionsPlugin, plugin))
            .init_resource::<Lens>();
        let world = app.world_mut();
        world.resource_mut::<Lens>().fit.scale = 2.0;
        world
            .resource_mut::<Actions>()
            .set_typing(Some(CellPoint(IVec2::ZERO)));
        let window = world.spawn((Window::default(), PrimaryWindow)).id();
        for (id, phase) in [
            (70, TouchPhase::Started),
            (9, TouchPhase::Started),
            (70, TouchPhase::Ended),
        ] {
            let (position, force) = (vec2(40.0, 20.0), None);
            world.write_message(TouchInput {
                phase,
                position,
                window,
                force,
                id,
            });
        }
        world.write_message(Ime::Preedit {
            window,
            value: "に".into(),
            cursor: None,
        });
        world.write_message(Ime::Commit {
            window,
            value: "二".into(),
        });
        world.run_schedule(PreUpdate);
        run_tick(world, default());

        let frame = world.resource::<InputFrame>();
        let at = Some(PointerPosition::Screen(ScreenPoint(vec2(20.5, 10.5))));
        let touches = frame
            .pointer_events()
            .iter()
            .map(|it| (it.pointer, it.kind, it.position));
        assert_eq!(
            touches.collect::<Vec<_>>(),
            [
                (1, PointerKind::Down, at),
                (2, PointerKind::Down, at),
                (1, PointerKind::Up, at)
            ]
        );
        assert_eq!(
            frame.typed(),
            [Typed::Composing("に".into()), Typed::Text("二".into())]
        );
        assert!(world.get::<Window>(window).unwrap().ime_enabled);
    }
}

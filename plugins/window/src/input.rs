//! Input that only a window has: the pointer's exact position, touches and input methods.

use bevy::input::InputSystems;
use bevy::input::touch::TouchPhase;
use bevy::prelude::*;
use bevy::window::PrimaryWindow;
use glyphstage_core::ScreenPoint;
use glyphstage_input::{Actions, DeviceEvent, Devices, PointerKind, PointerPosition};

use crate::view_transform::ViewTransform;

pub(crate) fn plugin(app: &mut App) {
    // Piped into one system, these cost one hand-over to a thread, not three.
    let forward = forward_pointer
        .pipe(forward_touches)
        .pipe(forward_composition);
    app.add_message::<TouchInput>()
        .add_message::<Ime>()
        .add_systems(PreUpdate, forward.before(InputSystems));
}

/// Converts a physical pixel of the window to the centre of the grid's logical pixel under it.
fn position_of(physical: Vec2, view_transform: &ViewTransform) -> Option<PointerPosition> {
    let point = ((physical - view_transform.fit.corner) / view_transform.fit.scale).floor() + 0.5;
    point
        .is_finite()
        .then_some(PointerPosition::Screen(ScreenPoint(point)))
}

fn forward_pointer(
    window: Single<&Window, With<PrimaryWindow>>,
    view_transform: Res<ViewTransform>,
    mut last: Local<Option<PointerPosition>>,
    mut devices: ResMut<Devices>,
) {
    let position = window
        .physical_cursor_position()
        .and_then(|at| position_of(at, &view_transform));
    if std::mem::replace(&mut *last, position) != position {
        devices.send(DeviceEvent::PointerMoved(position));
    }
}

fn forward_touches(
    mut touches: MessageReader<TouchInput>,
    window: Single<&Window, With<PrimaryWindow>>,
    view_transform: Res<ViewTransform>,
    mut fingers: Local<[Option<u64>; 10]>,
    mut devices: ResMut<Devices>,
) {
    for touch in touches.read() {
        let find = |wanted| fingers.iter().position(|&finger| finger == wanted);
        let slot = find(Some(touch.id)).or_else(|| find(None));
        let at = position_of(touch.position * window.scale_factor(), &view_transform);
        if let Some((slot, at)) = slot.zip(at) {
            let (kind, is_touching) = match touch.phase {
                TouchPhase::Started => (PointerKind::Down, true),
                TouchPhase::Moved => (PointerKind::Move, true),
                TouchPhase::Ended => (PointerKind::Up, false),
                TouchPhase::Canceled => (PointerKind::Cancel, false),
            };
            fingers[slot] = is_touching.then_some(touch.id);
            devices.send(DeviceEvent::Touch(slot as u8, kind, at));
        }
    }
}

/// Forwards the input method's text, and puts its candidate window under the caret.
///
/// The input method is on only while a text field has the focus, so that it never swallows the
/// game's keys.
fn forward_composition(
    mut events: MessageReader<Ime>,
    mut window: Single<&mut Window, With<PrimaryWindow>>,
    actions: Res<Actions>,
    view_transform: Res<ViewTransform>,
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
        let below = (*caret + IVec2::Y).as_vec2() * view_transform.view.cell_size.as_vec2();
        let position =
            (view_transform.fit.corner + below * view_transform.fit.scale) / window.scale_factor();
        if window.ime_position != position {
            window.ime_position = position;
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
            .init_resource::<ViewTransform>();
        let world = app.world_mut();
        world.resource_mut::<ViewTransform>().fit.scale = 2.0;
        world
            .resource_mut::<Actions>()
            .set_typing(Some(CellPoint(IVec2::ZERO)));
        let window = world.spawn((Window::default(), PrimaryWindow)).id();
        for (id, phase) in [
            (70, TouchPhase::Started),
            (9, TouchPhase::Started),
            (70, TouchPhase::Ended),
        ] {
            world.write_message(TouchInput {
                phase,
                position: vec2(40.0, 20.0),
                window,
                force: None,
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
            .map(|event| (event.pointer, event.kind, event.position));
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

//! Forwards the mouse's exact position, and touches.

use bevy::camera::RenderTarget;
use bevy::ecs::system::SystemParam;
use bevy::input::InputSystems;
use bevy::input::touch::TouchPhase;
use bevy::prelude::*;
use bevy::window::PrimaryWindow;
use glyphstage_core::{ScreenPoint, WorldPoint};
use glyphstage_input::{DeviceEvent, Devices, PointerKind, PointerPosition};

use crate::fit::GridFit;
use crate::host_ui::{self, HostUi};

#[derive(Default)]
pub(crate) struct PointerPlugin;

impl Plugin for PointerPlugin {
    fn build(&self, app: &mut App) {
        // Piped into one system, these cost one hand-over to a thread, not four.
        let forward = (host_ui::survey.pipe(host_ui::share_keys))
            .pipe(forward_pointer)
            .pipe(forward_touches);
        app.add_message::<TouchInput>()
            .add_message::<bevy::input::mouse::MouseButtonInput>()
            .init_resource::<HostUi>()
            .add_systems(
                PreUpdate,
                forward
                    .run_if(resource_exists::<Devices>)
                    .before(InputSystems),
            );
    }
}

/// Where a camera shows the grid in its target, in physical pixels.
#[derive(Component, Default)]
pub(crate) struct PointerArea {
    pub(crate) fit: GridFit,
    pub(crate) viewport: Rect,
    /// The part of the world under the viewport, if the host aims the camera.
    pub(crate) world: Option<Rect>,
}

#[derive(SystemParam)]
pub(crate) struct PointerAreas<'w, 's> {
    cameras: Query<'w, 's, (&'static Camera, &'static RenderTarget, &'static PointerArea)>,
    primary: Query<'w, 's, Entity, With<PrimaryWindow>>,
}

impl PointerAreas<'_, '_> {
    /// The areas in the primary window, each with its camera's order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (isize, &PointerArea)> {
        let primary = self.primary.single().ok();
        self.cameras
            .iter()
            .filter_map(move |(camera, target, area)| match target {
                RenderTarget::Window(window)
                    if window.normalize(primary).map(|it| it.entity()) == primary =>
                {
                    Some((camera.order, area))
                }
                _ => None,
            })
    }

    /// Converts a physical pixel of the window to the centre of the grid's logical pixel under it.
    fn position_of(&self, physical: Vec2) -> Option<PointerPosition> {
        let under = self
            .iter()
            .filter(|(_, area)| area.viewport.contains(physical))
            .max_by_key(|(order, _)| *order);
        let (_, area) = under.or_else(|| self.iter().min_by_key(|(order, _)| *order))?;
        let point = ScreenPoint(((physical - area.fit.corner) / area.fit.scale).floor() + 0.5);
        let fraction = (physical - area.viewport.min) / area.viewport.size();
        point
            .is_finite()
            .then(|| match area.world.filter(|_| under.is_some()) {
                Some(world) => PointerPosition::Projected(
                    point,
                    WorldPoint(world.min + world.size() * fraction.with_y(1.0 - fraction.y)),
                ),
                None => PointerPosition::Screen(point),
            })
    }
}

fn forward_pointer(
    window: Single<&Window, With<PrimaryWindow>>,
    (areas, host_ui, buttons): (
        PointerAreas,
        Res<HostUi>,
        Option<Res<ButtonInput<MouseButton>>>,
    ),
    mut last: Local<(Option<PointerPosition>, bool)>,
    mut devices: ResMut<Devices>,
) {
    let (last_position, is_taken) = &mut *last;
    let cursor = window.physical_cursor_position();
    // A drag stays with whichever had its press.
    if buttons.is_none_or(|buttons| buttons.get_pressed().next().is_none()) {
        *is_taken = cursor.is_some_and(|at| host_ui.covers(at));
        devices.set_pointer_taken(*is_taken);
    }
    let position = cursor
        .filter(|_| !*is_taken)
        .and_then(|at| areas.position_of(at));
    if std::mem::replace(last_position, position) != position {
        devices.send(DeviceEvent::PointerMoved(position));
    }
}

fn forward_touches(
    mut touches: MessageReader<TouchInput>,
    window: Single<&Window, With<PrimaryWindow>>,
    (areas, host_ui): (PointerAreas, Res<HostUi>),
    mut fingers: Local<[Option<u64>; 10]>,
    mut devices: ResMut<Devices>,
) {
    for touch in touches.read() {
        let physical = touch.position * window.scale_factor();
        let find = |wanted| fingers.iter().position(|&finger| finger == wanted);
        let is_new = touch.phase == TouchPhase::Started && !host_ui.covers(physical);
        let slot = find(Some(touch.id)).or_else(|| find(None).filter(|_| is_new));
        if let Some((slot, at)) = slot.zip(areas.position_of(physical)) {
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

#[cfg(test)]
mod tests {
    use glyphstage_core::{CellPoint, run_tick};
    use glyphstage_input::{Actions, ActionsPlugin, InputFrame, Typed};

    use super::*;

    #[test]
    fn touches_and_an_input_method_reach_the_frame() {
        let mut app = App::new();
        app.add_plugins((ActionsPlugin, PointerPlugin, crate::ime::plugin));
        let world = app.world_mut();
        let mut area = PointerArea::default();
        area.fit.scale = 2.0;
        world.spawn((Camera::default(), area));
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

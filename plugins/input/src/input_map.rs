//! Reads a leafwing `InputMap` as definitions of actions.
//!
//! Leafwing has its types for pads only with a feature that needs system headers, so those are read
//! by reflection.

use bevy::prelude::*;
use bevy::reflect::ReflectRef;
use leafwing_input_manager::axislike::{AxisDirection, DualAxisDirection, DualAxisType};
use leafwing_input_manager::prelude::*;

use crate::processors::{Pipeline, Processor};
use crate::{ActionDef, Actions, Control, Lane};

/// One input of an `InputMap`.
struct Binding {
    controls: Vec<(Lane, Control)>,
    processors: Vec<Processor>,
}

/// The definition of each action in a map, or what is wrong with one.
pub(crate) fn definitions<A: Actionlike>(map: &InputMap<A>) -> Result<Vec<(A, ActionDef)>, String> {
    fn read<'a, A: Actionlike, I: Reflect + ?Sized + 'a>(
        actions: impl Iterator<Item = (&'a A, &'a Vec<Box<I>>)>,
        unbound: &ActionDef,
        binding_of: fn(&dyn Reflect) -> Option<Binding>,
    ) -> Result<Vec<(A, ActionDef)>, String> {
        let read_action = |(action, inputs): (&A, &Vec<Box<I>>)| {
            let mut definition = unbound.clone().in_context(Actions::FIELD);
            for input in inputs.iter().map(|input| I::as_reflect(input)) {
                let binding = binding_of(input).ok_or_else(|| {
                    let name = input.reflect_short_type_path();
                    format!("{action:?} is bound to a `{name}` that is not made of keys, buttons, sticks or the wheel")
                })?;
                definition = binding.add_to(definition);
            }
            Ok((action.clone(), definition))
        };
        actions.map(read_action).collect()
    }

    if let Some((action, _)) = map.iter_triple_axislike().next() {
        return Err(format!(
            "{action:?} has three axes, and an action can have two"
        ));
    }
    // In leafwing only buttons clash, and only a processor shortens a diagonal.
    let plain = |axis| ActionDef {
        can_clash: false,
        normalize: false,
        ..axis
    };
    let press = |input: &dyn Reflect| Binding::of([(Lane::Press, button(input)?)], Vec::new());
    let mut all = read(map.iter_buttonlike(), &ActionDef::button([]), press)?;
    all.extend(read(map.iter_axislike(), &plain(ActionDef::axis()), axis)?);
    all.extend(read(
        map.iter_dual_axislike(),
        &plain(ActionDef::axis_2d()),
        dual_axis,
    )?);
    // A map has no order of its own.
    all.sort_by_cached_key(|(action, _)| format!("{action:?}"));
    Ok(all)
}

impl Binding {
    #[expect(clippy::unnecessary_wraps, reason = "each caller returns it as it is")]
    fn of(controls: impl Into<Vec<(Lane, Control)>>, processors: Vec<Processor>) -> Option<Self> {
        Some(Self {
            controls: controls.into(),
            processors,
        })
    }

    fn while_held(mut self, held: Control) -> Option<Self> {
        for (_, control) in &mut self.controls {
            *control = Control::chord([held.parts(), control.parts()].concat()).ok()?;
        }
        Some(self)
    }

    fn add_to(self, mut definition: ActionDef) -> ActionDef {
        let controls = self.controls.iter().map(|&(_, control)| control);
        Pipeline::add(
            &mut definition.pipelines,
            controls.collect(),
            self.processors,
        );
        (self.controls.into_iter()).fold(definition, |definition, (lane, control)| {
            definition.with(lane, [control])
        })
    }
}

/// A field of an input, if the input's type has this name.
fn field<'a, T: Reflect>(input: &'a dyn Reflect, type_name: &str, name: &str) -> Option<&'a T> {
    match input.reflect_ref() {
        ReflectRef::Struct(fields) if input.reflect_short_type_path() == type_name => {
            fields.field(name)?.try_downcast_ref()
        }
        _ => None,
    }
}

fn part(input: &dyn Buttonlike) -> Option<Control> {
    button(input)
}

fn button(input: &dyn Reflect) -> Option<Control> {
    if input.is::<ButtonlikeChord>() {
        let parts = input.reflect_ref().as_tuple_struct().ok()?.field(0)?;
        let mut controls = Vec::new();
        for each in parts.try_downcast_ref::<Vec<Box<dyn Buttonlike>>>()? {
            controls.extend(part(&**each)?.parts());
        }
        // The last control is the one that sets a chord off.
        controls.sort_by_key(|control| {
            !matches!(control, Control::Modifier(_)) && control.modifier().is_none()
        });
        return if let [only] = controls[..] {
            Some(only)
        } else {
            Control::chord(controls).ok()
        };
    }
    if let Some(&axis) = field(input, "GamepadControlDirection", "axis") {
        return Some(
            match field(input, "GamepadControlDirection", "direction")? {
                AxisDirection::Negative => Control::PadNegative(axis),
                AxisDirection::Positive => Control::PadPositive(axis),
            },
        );
    }
    (input.downcast_ref().copied().map(Control::Key))
        .or(input.downcast_ref().copied().map(Control::Modifier))
        .or(input.downcast_ref().copied().map(Control::Mouse))
        .or(input.downcast_ref().copied().map(Control::Pad))
        .or(input
            .downcast_ref()
            .map(|wheel: &MouseScrollDirection| Control::Wheel(wheel.direction)))
}

fn axis(input: &dyn Reflect) -> Option<Binding> {
    let of = |negative, positive, processors: &Vec<AxisProcessor>| {
        let processors = processors.iter().cloned().map(Processor::Axis);
        Binding::of(
            [(Lane::Negative, negative), (Lane::Positive, positive)],
            processors.collect(),
        )
    };
    if let Some(keys) = input.downcast_ref::<VirtualAxis>() {
        of(
            part(&*keys.negative)?,
            part(&*keys.positive)?,
            &keys.processors,
        )
    } else if let Some(chord) = input.downcast_ref::<AxislikeChord>() {
        axis(&*chord.axis)?.while_held(part(&*chord.button)?)
    } else if let Some(wheel) = input.downcast_ref::<MouseScrollAxis>() {
        let [negative, positive] = match wheel.axis {
            DualAxisType::X => [DualAxisDirection::Left, DualAxisDirection::Right],
            DualAxisType::Y => [DualAxisDirection::Down, DualAxisDirection::Up],
        };
        of(
            Control::Wheel(negative),
            Control::Wheel(positive),
            &wheel.processors,
        )
    } else {
        let &stick = field(input, "GamepadControlAxis", "axis")?;
        let processors = field(input, "GamepadControlAxis", "processors")?;
        of(
            Control::PadNegative(stick),
            Control::PadPositive(stick),
            processors,
        )
    }
}

fn dual_axis(input: &dyn Reflect) -> Option<Binding> {
    let of = |controls: [Control; 4], processors: &Vec<DualAxisProcessor>| {
        let lanes = [Lane::Up, Lane::Down, Lane::Left, Lane::Right];
        let processors = processors.iter().cloned().map(Processor::DualAxis);
        Binding::of(
            lanes.into_iter().zip(controls).collect::<Vec<_>>(),
            processors.collect(),
        )
    };
    if let Some(pad) = input.downcast_ref::<VirtualDPad>() {
        of(
            [
                part(&*pad.up)?,
                part(&*pad.down)?,
                part(&*pad.left)?,
                part(&*pad.right)?,
            ],
            &pad.processors,
        )
    } else if let Some(chord) = input.downcast_ref::<DualAxislikeChord>() {
        dual_axis(&*chord.dual_axis)?.while_held(part(&*chord.button)?)
    } else if let Some(wheel) = input.downcast_ref::<MouseScroll>() {
        use DualAxisDirection::{Down, Left, Right, Up};
        of(
            [Up, Down, Left, Right].map(Control::Wheel),
            &wheel.processors,
        )
    } else {
        use Control::{PadNegative, PadPositive};
        let (&x, &y) = (
            field(input, "GamepadStick", "x")?,
            field(input, "GamepadStick", "y")?,
        );
        of(
            [
                PadPositive(y),
                PadNegative(y),
                PadNegative(x),
                PadPositive(x),
            ],
            field(input, "GamepadStick", "processors")?,
        )
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use glyphstage_core::run_tick;

    use super::*;
    use crate::{ActionApp, DeviceEvent, Devices};

    /// Has the fields of leafwing's own.
    #[derive(Reflect)]
    struct GamepadStick {
        x: GamepadAxis,
        y: GamepadAxis,
        processors: Vec<DualAxisProcessor>,
    }

    #[test]
    fn a_sticks_own_dead_zone_takes_the_place_of_the_kits() {
        let (x, y) = (GamepadAxis::LeftStickX, GamepadAxis::LeftStickY);
        let stick = GamepadStick {
            x,
            y,
            processors: vec![CircleDeadZone::new(0.5).into()],
        };
        let mut app = App::new();
        app.add_action(
            "aim",
            dual_axis(&stick).unwrap().add_to(ActionDef::axis_2d()),
        );
        for (push, expected) in [(0.375, 0.0), (0.75, 0.5), (-1.0, -1.0)] {
            app.world_mut()
                .resource_mut::<Devices>()
                .send(DeviceEvent::PadAxis(0, x, push));
            run_tick(app.world_mut(), Duration::from_millis(16));
            assert_eq!(
                app.world().resource::<Actions>().axis_pair("aim"),
                vec2(expected, 0.0)
            );
        }
    }
}

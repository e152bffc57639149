//! The input of one action that is waiting for ticks.

use std::collections::BTreeMap;

use bevy::prelude::*;

use crate::actions::HELD_ALREADY;
use crate::bindings::ActionBindings;
use crate::held::{HeldControls, Listener, Mute};
use crate::latch::Latch;
use crate::processors::Pipeline;
use crate::{ActionKind, Actions, Control, Lane, PadSettings};

/// How many presses and releases of a button may wait for ticks.
pub(crate) const MAX_BUTTON_EDGES: u16 = 2048;
/// The same limit for an axis. It is low, so that a short tap still moves, but a stall does not
/// play stale movement back.
const MAX_AXIS_EDGES: u16 = 4;
/// The same limit for an axis on the wheel, where every notch counts.
const MAX_WHEEL_EDGES: u16 = 128;

/// What an [`ActionSource`](crate::ActionSource) has set an action to.
pub(crate) struct SourceValue {
    pub(crate) source: Entity,
    pub(crate) value: Vec2,
    pub(crate) outlasts_scenes: bool,
}

/// How far a button has come that a source holds through a change of scene.
#[derive(Clone, Copy, PartialEq)]
enum Carried {
    Unreported,
    Reported,
}

#[derive(Default)]
pub(crate) struct ActionBuffer {
    /// By the index of the [`Pipeline`], and the lane.
    latches: BTreeMap<(usize, Lane), Latch>,
    sources: Vec<SourceValue>,
    carried: Option<Carried>,
}

/// What the devices are doing now.
#[derive(Default)]
pub(crate) struct DeviceState {
    pub(crate) held: HeldControls,
    pub(crate) settings: PadSettings,
    /// Whether no menu, text field or capture has the keys.
    pub(crate) is_in_play: bool,
}

impl DeviceState {
    fn listener(&self, bound: &ActionBindings) -> Listener {
        Listener {
            pad: bound.definition.pad,
            hears: if self.is_in_play && goes_on(bound) {
                Mute::Buttons
            } else {
                Mute::Nothing
            },
            can_clash: bound.definition.can_clash,
        }
    }
}

/// Whether an action is a direction of play, which a clearing interrupts and does not end.
fn goes_on(bound: &ActionBindings) -> bool {
    bound.definition.kind != ActionKind::Button && bound.definition.works_in(Actions::FIELD)
}

fn in_pipeline<'a>(
    bound: &'a ActionBindings,
    index: usize,
    controls: &'a [Control],
) -> impl Iterator<Item = Control> + 'a {
    let is_in =
        move |&control: &Control| Pipeline::index_of(&bound.definition.pipelines, control) == index;
    controls.iter().copied().filter(is_in)
}

impl ActionBuffer {
    /// Drops the pending edges, and what sources hold that does not go on.
    pub(crate) fn clear(&mut self, bound: &ActionBindings, has_scene_ended: bool) {
        self.latches.clear();
        if !goes_on(bound) {
            (self.sources)
                .retain(|it| has_scene_ended && it.outlasts_scenes && it.value != Vec2::ZERO);
            let is_carried =
                bound.definition.kind == ActionKind::Button && !self.sources.is_empty();
            self.carried = is_carried.then_some(Carried::Unreported);
        }
    }

    pub(crate) fn skip_to_present(&mut self) {
        self.latches.values_mut().for_each(Latch::skip_to_present);
    }

    pub(crate) fn keep_sources(&mut self, keep: impl Fn(Entity) -> bool) {
        self.sources.retain(|it| keep(it.source));
    }

    pub(crate) fn set_source(
        &mut self,
        new: SourceValue,
        bound: &ActionBindings,
        devices: &DeviceState,
    ) {
        self.keep_sources(|source| source != new.source);
        // Pressing a carried button again is a press of its own.
        match self.carried.take() {
            Some(Carried::Unreported) => self.latches.clear(),
            Some(Carried::Reported) => self.update_latches(bound, devices),
            None => {}
        }
        self.sources.push(new);
        self.update_latches(bound, devices);
    }

    /// Brings the latches up to date with what is held.
    pub(crate) fn update_latches(&mut self, bound: &ActionBindings, devices: &DeviceState) {
        let (is_button, listener) = (
            bound.definition.kind == ActionKind::Button,
            devices.listener(bound),
        );
        for index in 0..bound.definition.pipelines.len().max(1) {
            for (&lane, controls) in &bound.live {
                let held = in_pipeline(bound, index, controls)
                    .filter(|control| is_button || !control.is_analogue())
                    .any(|control| {
                        devices.held.strength(control, listener) >= devices.settings.threshold
                    });
                let latch = self.latches.entry((index, lane)).or_default();
                if is_button {
                    let from_code = self.sources.iter().any(|it| it.value.x > 0.0);
                    latch.set(held || from_code, MAX_BUTTON_EDGES);
                } else if controls
                    .iter()
                    .flat_map(Control::parts)
                    .any(|part| matches!(part, Control::Wheel(_)))
                {
                    latch.set(held, MAX_WHEEL_EDGES);
                } else {
                    latch.set(held, MAX_AXIS_EDGES);
                }
            }
        }
    }

    /// Consumes one edge of each latch, and returns the action's value for the next tick.
    pub(crate) fn advance(&mut self, bound: &ActionBindings, devices: &DeviceState) -> Vec2 {
        let (is_button, listener) = (
            bound.definition.kind == ActionKind::Button,
            devices.listener(bound),
        );
        let (mut plain, mut processed) = (Vec2::ZERO, Vec2::ZERO);
        for index in 0..bound.definition.pipelines.len().max(1) {
            let pipeline = bound
                .definition
                .pipelines
                .get(index)
                .filter(|it| it.has_processors());
            let mut value = Vec2::ZERO;
            for (&lane, controls) in &bound.live {
                let digital = self
                    .latches
                    .get_mut(&(index, lane))
                    .is_some_and(Latch::advance);
                let strongest = in_pipeline(bound, index, controls)
                    .filter(|control| !is_button && control.is_analogue())
                    .map(|control| match pipeline {
                        Some(_) => devices.held.raw_strength(control, listener),
                        None => devices.held.strength(control, listener),
                    })
                    .fold(digital.into(), f32::max);
                value += lane.direction() * strongest;
            }
            match pipeline {
                Some(pipeline) if value != Vec2::ZERO => processed += pipeline.process(value),
                _ => plain += value,
            }
        }
        if !is_button {
            plain += self.sources.iter().map(|it| it.value).sum::<Vec2>();
        } else if self.carried == Some(Carried::Unreported) && plain.x > 0.0 {
            self.carried = Some(Carried::Reported);
            return HELD_ALREADY;
        }
        plain.clamp(Vec2::NEG_ONE, Vec2::ONE) + processed
    }
}

//! Leafwing's processors, applied to what an action's controls give.

use bevy::prelude::*;
use leafwing_input_manager::prelude::{AxisProcessor, DualAxisProcessor};

use crate::Control;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Processor {
    Axis(AxisProcessor),
    DualAxis(DualAxisProcessor),
}

/// Some default controls of an action, and the processors that their value goes through.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pipeline {
    controls: Vec<Control>,
    processors: Vec<Processor>,
}

impl Pipeline {
    /// Controls with the same processors share a pipeline, so that two keys for one direction do not add up.
    pub(crate) fn add(all: &mut Vec<Self>, controls: Vec<Control>, processors: Vec<Processor>) {
        match all.iter_mut().find(|other| other.processors == processors) {
            Some(other) => other.controls.extend(controls),
            None => all.push(Self {
                controls,
                processors,
            }),
        }
    }

    /// The index of a control's pipeline. One that a player has bound joins the first of its sort.
    pub(crate) fn index_of(all: &[Self], control: Control) -> usize {
        let is_alike = |other: &Control| other.is_analogue() == control.is_analogue();
        (all.iter()
            .position(|pipeline| pipeline.controls.contains(&control)))
        .or_else(|| {
            all.iter()
                .position(|pipeline| pipeline.controls.iter().any(is_alike))
        })
        .unwrap_or(0)
    }

    pub(crate) fn has_processors(&self) -> bool {
        !self.processors.is_empty()
    }

    pub(crate) fn process(&self, value: Vec2) -> Vec2 {
        self.processors
            .iter()
            .fold(value, |value, processor| match processor {
                Processor::Axis(processor) => vec2(processor.process(value.x), 0.0),
                Processor::DualAxis(processor) => processor.process(value),
            })
    }
}

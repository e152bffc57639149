//! Telling the player which control does what.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::{Bindings, Control, DeviceKind, InputFrame, PadFamily};

/// Labels for actions, which follow the live bindings and the device last used.
#[derive(SystemParam)]
#[doc(alias = "prompts")]
pub struct Hints<'w> {
    bindings: Res<'w, Bindings>,
    frame: Res<'w, InputFrame>,
}

impl Hints<'_> {
    /// A label such as `Enter`, `WASD` or `Left stick`, unless the action is unbound.
    pub fn label(&self, action: &str) -> Option<String> {
        self.bindings.label_in(action, &self.frame)
    }
}

impl Bindings {
    /// As [`Hints::label`], for a device of your choice.
    pub fn label(&self, action: &str, device: DeviceKind) -> Option<String> {
        self.label_on(action, device, default())
    }

    /// As [`Hints::label`], for the device that a frame says was used last.
    pub fn label_in(&self, action: &str, frame: &InputFrame) -> Option<String> {
        self.label_on(action, frame.device(), frame.pad_family())
    }

    fn label_on(&self, action: &str, device: DeviceKind, family: PadFamily) -> Option<String> {
        let lanes = &self.get(action)?.live;
        let on_device = |control: &&Control| control.device() == device;
        let mut labels: Vec<String> = lanes
            .values()
            .filter_map(|controls| controls.iter().find(on_device).or(controls.first()))
            .map(|&control| family.label(control))
            .collect();
        labels.dedup();
        let all_short = labels.iter().all(|label| label.chars().count() == 1);
        (!labels.is_empty()).then(|| labels.join(if all_short { "" } else { "/" }))
    }
}

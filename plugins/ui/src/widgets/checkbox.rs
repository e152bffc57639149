//! On or off.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::brush::{Brush, GUTTER};
use crate::widget::{Context, Input, Measurer, Natural, Reply, Widget};
use crate::{Layout, UiValue};

/// Toggles on `confirm` or a click.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Layout)]
#[non_exhaustive]
pub struct Checkbox {
    /// Markup after the box.
    pub label: String,
    /// False by default.
    pub checked: bool,
}

impl Checkbox {
    /// A box with a label.
    pub fn new(label: impl Into<String>, checked: bool) -> Self {
        Self {
            label: label.into(),
            checked,
        }
    }
}

impl Widget for Checkbox {
    fn measure(&mut self, texts: &mut Measurer) -> Natural {
        Natural::control(&self.label, 3, texts)
    }

    fn paint(&self, brush: &mut Brush) {
        brush.begin_control("", 0);
        let mark = if self.checked { "[x]" } else { "[ ]" };
        brush.write(ivec2(GUTTER, 0), mark, brush.control());
        let room = brush.size().x - GUTTER - 4;
        brush.markup(ivec2(GUTTER + 4, 0), &self.label, brush.label(), room);
    }

    fn value(&self) -> UiValue {
        UiValue::Bool(self.checked)
    }

    fn handle(&mut self, input: Input, _: &mut Context) -> Reply {
        if !matches!(input, Input::Confirm | Input::Click(_)) {
            return Reply::Ignored;
        }
        self.checked = !self.checked;
        Reply::Commit
    }
}

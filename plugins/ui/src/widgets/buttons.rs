//! Buttons that are pressed, and buttons that are held.

use bevy::prelude::*;
use glyphstage_input::{ActionSource, Actions};
use serde::Deserialize;

use crate::Layout;
use crate::brush::{Brush, GUTTER};
use crate::widget::{Context, Input, Measurer, Natural, Reply, Widget};

/// Sends [`Committed`](crate::Committed) on `confirm`, or on a press and a release inside it.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Reflect, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Layout)]
#[non_exhaustive]
pub struct Button {
    /// Markup.
    pub text: String,
}

impl Button {
    /// A button that says this.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into() }
    }
}

fn measure(text: &str, texts: &mut Measurer) -> Natural {
    Natural::control("", texts.width(text) + 4, texts)
}

fn paint(text: &str, [left, right]: [&str; 2], brush: &mut Brush) {
    let (width, style) = (brush.size().x, brush.control());
    brush.begin_control("", 0);
    brush.rule(0, GUTTER..width, " ", style);
    brush.write(ivec2(GUTTER, 0), left, style);
    brush.write(ivec2(width - 1, 0), right, style);
    brush.centered(GUTTER + 1..width - 1, text, style);
}

impl Widget for Button {
    fn measure(&mut self, texts: &mut Measurer) -> Natural {
        measure(&self.text, texts)
    }

    fn paint(&self, brush: &mut Brush) {
        paint(&self.text, ["[", "]"], brush);
    }

    fn handle(&mut self, input: Input, _: &mut Context) -> Reply {
        match input {
            Input::Confirm | Input::Click(_) => Reply::Commit,
            _ => Reply::Ignored,
        }
    }
}

/// Pushes an action for as long as it is held, even if the pointer slides off it.
#[derive(Component, Clone, Debug, PartialEq, Reflect, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Layout, ActionSource)]
#[non_exhaustive]
pub struct HoldButton {
    /// Markup.
    pub text: String,
    /// `confirm` by default.
    pub action: String,
    /// How it pushes an axis: `(1, 0)` by default.
    pub value: Vec2,
    #[serde(skip)]
    pointers: u8,
    #[serde(skip)]
    has_key: bool,
}

impl Default for HoldButton {
    fn default() -> Self {
        Self::new("", "confirm")
    }
}

impl HoldButton {
    /// One that holds an action's button.
    pub fn new(text: impl Into<String>, action: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            action: action.into(),
            value: Vec2::X,
            pointers: 0,
            has_key: false,
        }
    }

    /// Sets [`value`](field@Self::value).
    #[must_use]
    pub fn towards(mut self, value: Vec2) -> Self {
        self.value = value;
        self
    }

    /// Such a one lets the player's own `confirm` through, since by pushing it, it would hold itself.
    pub(crate) fn is_confirm(&self) -> bool {
        self.action == "confirm"
    }

    /// Whether a key or a pointer is holding it.
    pub fn is_held(&self) -> bool {
        self.has_key || self.pointers > 0
    }
}

impl Widget for HoldButton {
    fn measure(&mut self, texts: &mut Measurer) -> Natural {
        measure(&self.text, texts)
    }

    fn paint(&self, brush: &mut Brush) {
        brush.standing.is_pressed = self.is_held();
        paint(&self.text, ["(", ")"], brush);
    }

    fn handle(&mut self, input: Input, context: &mut Context) -> Reply {
        let was_held = self.is_held();
        match input {
            Input::Confirm if !self.is_confirm() => self.has_key = true,
            Input::ConfirmReleased | Input::Blur { .. } => self.has_key = false,
            Input::Press(_) => self.pointers = self.pointers.saturating_add(1),
            Input::Release | Input::Abort => self.pointers = self.pointers.saturating_sub(1),
            _ => return Reply::Ignored,
        }
        if self.is_held() != was_held {
            let (entity, action) = (context.entity, self.action.clone());
            let value = self.value * f32::from(self.is_held());
            context.commands.push(move |world: &mut World| {
                world.resource_mut::<Actions>().admit(&action);
                if let Some(mut source) = world.get_mut::<ActionSource>(entity) {
                    source.set_axis_pair(&action, value);
                }
            });
        }
        Reply::Grab
    }
}

/// The UI's own context must not mute the actions that its buttons push.
pub(super) fn admit_held(buttons: Query<&HoldButton>, mut actions: ResMut<Actions>) {
    for button in buttons.iter().filter(|button| button.is_held()) {
        actions.admit(&button.action);
    }
}

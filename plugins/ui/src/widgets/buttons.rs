//! Buttons that are pressed, and buttons that are held.

use bevy::prelude::*;
use glyphstage_input::{ActionSource, Actions};
use serde::{Deserialize, Serialize};

use crate::paint_context::{GUTTER, PaintContext};
use crate::widget::{EventContext, IntrinsicSize, Response, TextMeasurer, Widget, WidgetInput};
use crate::{Layout, Skin};

/// Sends [`Committed`](crate::Committed) on `confirm`, or on a press and a release inside it.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Reflect, Deserialize, Serialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Layout)]
#[non_exhaustive]
pub struct Button {
    /// The button's caption, as markup.
    pub text: String,
}

impl Button {
    /// A button with this caption.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into() }
    }
}

fn measure(text: &str, texts: &mut TextMeasurer) -> IntrinsicSize {
    IntrinsicSize::of_control("", texts.width(text) + 4, texts)
}

fn paint(text: &str, [left, right]: [&str; 2], context: &mut PaintContext) {
    let width = context.size().x;
    let style = context.control_style();
    context.begin_control("", 0);
    let is_active = style.background == Some(context.theme.accent);
    let part = |skin: &Skin| {
        if is_active {
            skin.active_button
        } else {
            skin.button
        }
    };
    if !context.lay_skin(
        part,
        IRect::new(GUTTER, 0, width.max(GUTTER), 1),
        style.background,
    ) {
        context.fill_row(0, GUTTER..width, " ", style);
        context.print_plain(ivec2(GUTTER, 0), left, style);
        context.print_plain(ivec2(width - 1, 0), right, style);
    }
    context.print_centered(GUTTER + 1..width - 1, text, style);
}

impl Widget for Button {
    fn measure(&mut self, texts: &mut TextMeasurer) -> IntrinsicSize {
        measure(&self.text, texts)
    }

    fn paint(&self, context: &mut PaintContext) {
        paint(&self.text, ["[", "]"], context);
    }

    fn handle(&mut self, input: WidgetInput, _: &mut EventContext) -> Response {
        match input {
            WidgetInput::Confirm | WidgetInput::Click(_) => Response::Commit,
            _ => Response::Ignored,
        }
    }
}

/// Pushes an action for as long as it is held, even if the pointer slides off it.
#[derive(Component, Clone, Debug, PartialEq, Reflect, Deserialize, Serialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Layout, ActionSource)]
#[non_exhaustive]
pub struct HoldButton {
    /// The button's caption, as markup.
    pub text: String,
    /// The action that the button pushes: `confirm` by default.
    pub action: String,
    /// The value that the button gives an axis: `(1, 0)` by default.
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
    /// A button that presses an action while it is held.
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

    /// Whether the button pushes `confirm`. Such a button ignores that action and lets it through
    /// to the game, or it would hold itself down.
    pub(crate) fn is_confirm(&self) -> bool {
        self.action == "confirm"
    }

    /// Whether a key or a pointer is holding the button.
    pub fn is_held(&self) -> bool {
        self.has_key || self.pointers > 0
    }
}

impl Widget for HoldButton {
    fn measure(&mut self, texts: &mut TextMeasurer) -> IntrinsicSize {
        measure(&self.text, texts)
    }

    fn paint(&self, context: &mut PaintContext) {
        context.interaction.is_pressed = self.is_held();
        paint(&self.text, ["(", ")"], context);
    }

    fn handle(&mut self, input: WidgetInput, context: &mut EventContext) -> Response {
        let was_held = self.is_held();
        match input {
            WidgetInput::Confirm if !self.is_confirm() => self.has_key = true,
            WidgetInput::ConfirmReleased | WidgetInput::Blur { .. } => self.has_key = false,
            WidgetInput::Press(_) => self.pointers = self.pointers.saturating_add(1),
            WidgetInput::Release | WidgetInput::Abort => {
                self.pointers = self.pointers.saturating_sub(1);
            }
            _ => return Response::Ignored,
        }
        if self.is_held() != was_held {
            let entity = context.entity;
            let action = self.action.clone();
            let value = self.value * f32::from(self.is_held());
            context.commands.push(move |world: &mut World| {
                world.resource_mut::<Actions>().admit(&action);
                if let Some(mut source) = world.get_mut::<ActionSource>(entity) {
                    source.set_axis_pair(&action, value);
                }
            });
        }
        Response::Grab
    }
}

/// Lets the actions of held buttons work, although the UI's own context would mute them.
pub(crate) fn admit_held_actions(buttons: Query<&HoldButton>, mut actions: ResMut<Actions>) {
    for button in buttons.iter().filter(|button| button.is_held()) {
        actions.admit(&button.action);
    }
}

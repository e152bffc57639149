//! The trait that a widget implements, and the input that it receives.

use bevy::ecs::component::Mutable;
use bevy::ecs::world::CommandQueue;
use bevy::prelude::*;
use bevy::reflect::GetTypeRegistration;
use glyphstage_input::EditKey;

use super::measure::{IntrinsicSize, TextMeasurer};
use crate::UiValue;
use crate::paint_context::PaintContext;

/// A component that draws the contents of a node, and may respond to input.
pub(crate) trait Widget:
    Component<Mutability = Mutable> + Default + GetTypeRegistration
{
    /// Whether the widget takes the focus and presses.
    const IS_CONTROL: bool = true;

    /// Returns the room that the widget needs, and clamps its fields to their limits.
    fn measure(&mut self, texts: &mut TextMeasurer) -> IntrinsicSize;

    fn paint(&self, context: &mut PaintContext);

    fn value(&self) -> UiValue {
        UiValue::None
    }

    fn handle(&mut self, _: WidgetInput, _: &mut EventContext) -> Response {
        Response::Ignored
    }

    /// Drops any edit in progress, since the game has set the value. Returns whether there was one.
    fn abandon_edit(&mut self) -> bool {
        false
    }

    /// The column of the caret when the widget has this width, if the widget takes text.
    fn caret(&self, _width: i32) -> Option<i32> {
        None
    }
}

/// One input, addressed to one widget.
#[derive(Clone, Copy)]
pub(crate) enum WidgetInput<'a> {
    Confirm,
    ConfirmReleased,
    Cancel,
    /// A direction, with x to the right and y down.
    Arrow(IVec2),
    Key(EditKey),
    Text(&'a str),
    Composing(&'a str),
    /// A pointer went down. This and the next two carry a cell relative to the widget's contents.
    Press(IVec2),
    /// The pointer that pressed the widget moved.
    Drag(IVec2),
    /// That pointer was released inside the widget.
    Click(IVec2),
    /// The pointer was released, inside the widget or not. This comes before any `Click`.
    Release,
    /// The press ended without a release, for example because a scroller took it over.
    Abort,
    /// A press fell outside the modal that this widget is.
    Outside,
    /// The widget lost the focus. `by_player` is false if it was disabled or left the UI.
    Blur {
        by_player: bool,
    },
}

/// What a widget did with an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Response {
    Ignored,
    Handled,
    /// The widget keeps the press, and no scroller may take it over.
    Grab,
    Commit,
    Cancel,
}

/// What a widget is told along with an input, and what it can ask for in return.
pub(crate) struct EventContext<'a> {
    pub(crate) entity: Entity,
    /// The cells of the grid that the widget's contents cover.
    pub(crate) area: IRect,
    /// How many of the widget's rows can be seen at once.
    pub(crate) page: i32,
    /// Set by the widget: a row to scroll into view.
    pub(crate) reveal: Option<i32>,
    /// Set by the widget: whether to despawn it once its events have been sent.
    pub(crate) closes: bool,
    pub(crate) commands: &'a mut CommandQueue,
}

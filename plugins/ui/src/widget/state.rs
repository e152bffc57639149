//! What the UI keeps beside each widget, so that layout, painting and input need not know its type.

use bevy::prelude::*;
use glyphstage_cells::StyledText;

use super::interface::{EventContext, Response, Widget, WidgetInput};
use super::measure::IntrinsicSize;
use crate::UiValue;
use crate::paint_context::PaintContext;

/// A widget's functions, for code that knows only its entity.
#[derive(Clone, Copy)]
pub(crate) struct WidgetVTable {
    pub(crate) is_control: bool,
    pub(crate) paint: fn(EntityRef, &mut PaintContext),
    pub(crate) caret: fn(EntityRef, i32) -> Option<i32>,
    pub(crate) handle:
        fn(EntityWorldMut, WidgetInput, &mut EventContext) -> Option<(Response, UiValue)>,
}

impl WidgetVTable {
    pub(crate) fn of<W: Widget>() -> Self {
        Self {
            is_control: W::IS_CONTROL,
            paint: |entity, context| {
                if let Some(widget) = entity.get::<W>() {
                    widget.paint(context);
                }
            },
            caret: |entity, width| entity.get::<W>()?.caret(width),
            handle: |mut entity, input, context| {
                let mut widget = entity.get_mut::<W>()?;
                Some((widget.handle(input, context), widget.value()))
            },
        }
    }
}

/// What the UI has cached about the widget on this entity.
#[derive(Component, Clone)]
pub(crate) struct WidgetState {
    pub(crate) vtable: WidgetVTable,
    pub(crate) intrinsic: IntrinsicSize,
    /// The widget's text, wrapped to the width that the layout gave it.
    pub(crate) wrapped: Option<StyledText>,
    /// The last value that the game was sent, against which changes are detected.
    pub(crate) reported_value: UiValue,
}

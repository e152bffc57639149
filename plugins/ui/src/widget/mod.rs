//! What every widget has in common. The widgets themselves are in `widgets` and `presets`.

mod interface;
mod measure;
mod state;

pub(crate) use interface::{EventContext, Response, Widget, WidgetInput};
pub(crate) use measure::{IntrinsicSize, TextMeasurer};
pub(crate) use state::{WidgetState, WidgetVTable};

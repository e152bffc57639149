//! What is wrong with a game's files, and where.

mod message;
mod plugins;
mod probe;
mod problem;
mod report;
mod sources;
mod suggest;

pub use message::ErrorMessage;
pub(crate) use plugins::{require_plugin_of_field, require_plugin_of_type};
pub use probe::Probe;
pub use problem::{Problem, Suggestion};
pub use report::{LoadError, Report};
pub use sources::{Location, Source, Sources};
pub(crate) use suggest::NameIndex;

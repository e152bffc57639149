//! Turns a tree into Rust values: through serde, or through Bevy's reflection.

mod access;
mod error;
mod reflect;
mod serde;

pub use error::ValueError;
pub(crate) use reflect::ValueBuilder;
pub(crate) use serde::check_name;
pub use serde::from_node;

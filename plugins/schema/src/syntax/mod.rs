//! RON as a tree with spans.

mod lexer;
mod merge;
mod node;
mod pairing;
mod parser;
mod print;
mod sketch;
mod span;
#[cfg(test)]
mod tests;

pub use merge::{extend, merge};
pub use node::{Body, Field, Group, SyntaxNode, SyntaxValue};
pub use pairing::Pairing;
pub use parser::{Parsed, SyntaxError, parse};
pub use sketch::Sketch;
pub use span::{FileId, Span};

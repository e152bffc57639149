//! RON as a tree with spans.

mod lexer;
mod merge;
mod node;
mod parser;
mod print;
mod span;
#[cfg(test)]
mod tests;

pub use merge::merge;
pub use node::{Body, Field, Group, SyntaxNode, Value};
pub use parser::{Parsed, SyntaxError, parse};
pub use span::{FileId, Span};

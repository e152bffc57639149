//! The arguments of one use of a word, such as `Push("other", 24)`.

use serde::de::DeserializeOwned;

use crate::checks::CheckContext;
use crate::diagnostics::ErrorMessage;
use crate::reader::Reader;
use crate::syntax::SyntaxNode;

/// Whose rule is being read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleOwner {
    /// A scene's own, which has no `self`.
    Scene,
    /// An actor's or a prefab's.
    Actor,
}

/// Which actors the rule that is being read can name.
#[derive(Clone, Copy, Debug)]
pub struct RuleScope {
    /// Whose rule it is.
    pub owner: RuleOwner,
    /// Whether its trigger has a second party.
    pub has_other: bool,
}

/// Reads a word's arguments by the names in its signature.
///
/// A method that gives `None` has reported why, unless its name says that the argument is optional.
/// Read every argument before returning on one, so that all their errors are reported.
pub struct Arguments<'a, 'w> {
    /// The reader of the game.
    pub reader: &'a mut Reader<'w>,
    /// The rule that the word is in.
    pub scope: RuleScope,
    /// The word as it is written.
    pub node: &'a SyntaxNode,
    given: Vec<(&'a str, &'a SyntaxNode)>,
}

impl<'a, 'w> Arguments<'a, 'w> {
    pub(super) fn bind(
        reader: &'a mut Reader<'w>,
        scope: RuleScope,
        node: &'a SyntaxNode,
        signature: &'a str,
    ) -> Option<Self> {
        let list = signature
            .split_once('(')
            .map_or("", |(_, list)| list.trim_end_matches(')'));
        let parameters = list
            .split(',')
            .map(str::trim)
            .filter(|name| !name.is_empty());
        let mut given = Vec::new();
        if list != ".." {
            let items = node.items().unwrap_or_default();
            given.extend(parameters.clone().zip(items));
            if let Some(excess) = items.get(given.len()) {
                reader.error(
                    excess.span,
                    format!("this is more than `{signature}` takes"),
                );
            }
            for field in node.fields().unwrap_or_default() {
                if !parameters.clone().any(|name| name == &*field.name) {
                    let message = ErrorMessage::new(
                        "unknown-field",
                        format_args!("`{signature}` has no `{}`", field.name),
                    );
                    reader.error(field.name_span, message.suggesting(&field.name, parameters));
                    return None;
                }
                given.push((&field.name, &field.value));
            }
        }
        Some(Self {
            reader,
            scope,
            node,
            given,
        })
    }

    /// An argument as it is written, if it is given.
    pub fn optional_node(&self, name: &str) -> Option<&'a SyntaxNode> {
        let (_, node) = self
            .given
            .iter()
            .find(|(parameter, _)| *parameter == name)?;
        Some(node)
    }

    /// An argument as it is written.
    pub fn node_of(&mut self, name: &str) -> Option<&'a SyntaxNode> {
        let node = self.optional_node(name);
        if node.is_none() {
            let word = self.node.name().unwrap_or_default();
            let message =
                ErrorMessage::new("missing-field", format_args!("`{word}` needs its `{name}`"));
            self.reader.error(self.node.span, message);
        }
        node
    }

    /// Reads an argument with one of these methods only if it is given, as in
    /// `arguments.optional("to", Arguments::place)`.
    pub fn optional<T>(
        &mut self,
        name: &str,
        read: impl FnOnce(&mut Self, &str) -> Option<T>,
    ) -> Option<T> {
        self.optional_node(name)?;
        read(self, name)
    }

    /// An argument of any type that serde can read.
    pub fn value<T: DeserializeOwned>(&mut self, name: &str) -> Option<T> {
        let node = self.node_of(name)?;
        self.reader.value(node)
    }

    /// Like [`Self::value`], and reports the error of `check` at the argument.
    pub fn checked<T: DeserializeOwned>(
        &mut self,
        name: &str,
        check: impl FnOnce(&T, &mut CheckContext) -> Result<(), String>,
    ) -> Option<T> {
        let node = self.node_of(name)?;
        let value = self.reader.value(node)?;
        CheckContext::new(self.reader, node, None).run(|context| check(&value, context));
        Some(value)
    }
}

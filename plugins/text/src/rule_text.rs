//! A template that is an argument of a rule's word.

use glyphstage_schema::{Arguments, CheckContext, RuleContext, SyntaxNode, Variable};

use crate::checks::check_in;
use crate::template::fill;

/// A template in a rule.
#[derive(Clone, Debug, Default)]
pub struct RuleText(String);

impl RuleText {
    /// Reads and checks the argument of this name.
    pub fn read(arguments: &mut Arguments, name: &str) -> Option<Self> {
        let node = arguments.node_of(name)?;
        Self::read_node(arguments, node)
    }

    /// Like [`Self::read`], but empty if the argument is not given.
    pub fn read_or_empty(arguments: &mut Arguments, name: &str) -> Self {
        arguments.optional(name, Self::read).unwrap_or_default()
    }

    /// Reads and checks a part of an argument, such as one item of a list.
    pub fn read_node(arguments: &mut Arguments, node: &SyntaxNode) -> Option<Self> {
        let (template, scope) = (arguments.reader.value::<String>(node)?, arguments.scope);
        CheckContext::new(arguments.reader, node, None)
            .run(|context| check_in(scope, &template, context));
        Some(Self(template))
    }

    /// The markup, with the values that its variables have now.
    pub fn fill(&self, context: &mut RuleContext) -> String {
        fill(&self.0, |name| context.variable(&Variable::parse(name)))
    }
}

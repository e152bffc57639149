//! A template that is an argument of a rule's word.

use glyphstage_schema::{Arguments, CheckContext, RuleContext, RuleResult, SyntaxNode, Template};

use crate::checks::{check_keys, check_markup};
use crate::translation::{Translations, note_text};

/// A template of markup in a rule.
#[derive(Clone, Debug, Default)]
pub struct RuleText {
    written: String,
    template: Template,
}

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
        let text: String = arguments.reader.value(node)?;
        let template = Template::read(
            arguments.reader,
            arguments.scope,
            (node.span, &text),
            Template::is_key,
        );
        CheckContext::new(arguments.reader, node, None)
            .run(|context| check_markup(&text).and_then(|()| check_keys(&template, context)));
        note_text(arguments.reader, node.span, &text);
        Some(Self {
            written: text,
            template,
        })
    }

    /// The text as its file has it.
    pub fn written(&self) -> &str {
        &self.written
    }

    /// The markup, with the values that its fields have now. Controls stay as they are written, to
    /// follow the device in use.
    pub fn fill(&self, context: &mut RuleContext) -> RuleResult<String> {
        let Some(catalog) = Translations::in_use(context.world()).cloned() else {
            return context.markup(&self.template);
        };
        let markup = match catalog.text(None, &self.written) {
            Some(words) => context.markup(&self.template.reworded(words))?,
            None => context.markup(&self.template)?,
        };
        // An empty pair of tags keeps what shows it from translating it a second time.
        let guard = if catalog.text(None, &markup).is_some() {
            "<info></>"
        } else {
            ""
        };
        Ok(format!("{guard}{markup}"))
    }
}

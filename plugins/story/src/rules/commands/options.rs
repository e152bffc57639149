//! The options of `Choose`, which can be hidden, greyed out, or made from a list.

use glyphstage_core::Value;
use glyphstage_schema::{
    Arguments, Call, Condition, Expression, Kinds, Local, RuleCondition, RuleContext, RuleResult,
    Statement, SyntaxNode, SyntaxValue,
};
use glyphstage_text::RuleText;

use crate::rules::execute::items_of;

/// The most options that can show at once.
const MAX_SHOWN: usize = 1024;
const FIELDS: [&str; 5] = ["each", "in", "if", "enabled", "do"];

type Commands = Vec<Call<Statement>>;

/// What a `Choose` offers. The commands of each option are an arm of the statement, and those of
/// `cancel` are one more after them.
#[derive(Debug, Default)]
pub(super) struct Options {
    entries: Vec<Entry>,
    /// Keeps the entry and the item of each option that shows, unless each entry always shows once.
    shown: Option<Local>,
    pub(super) must_choose: bool,
    has_cancel_arm: bool,
}

#[derive(Debug)]
struct Entry {
    label: RuleText,
    /// The local and the list, if there is an option for each item.
    each: Option<(Local, Expression)>,
    shows_if: Condition,
    enabled_if: Condition,
}

/// An option as the player sees it.
pub(super) struct Offer {
    pub(super) label: String,
    pub(super) is_enabled: bool,
}

impl Options {
    pub(super) fn read(arguments: &mut Arguments) -> (Self, Vec<Commands>) {
        let map = arguments.node_of("options");
        if let Some(node) = map
            && matches!(&node.value, SyntaxValue::Map(entries) if entries.is_empty())
        {
            arguments
                .reader
                .error(node.span, "there is nothing to choose from");
        }
        let (mut options, mut arms) = (Self::default(), Vec::new());
        for (label, node) in arguments.reader.entries(map) {
            if let Some((entry, commands)) = arguments.in_block(|it| Entry::read(it, label, node)) {
                options.entries.push(entry);
                arms.push(commands);
            }
        }
        if options
            .entries
            .iter()
            .any(|it| it.each.is_some() || !it.shows_if.0.is_empty())
        {
            options.shown = arguments.hidden_local();
        }
        match arguments.optional_node("cancel").map(|node| &node.value) {
            Some(SyntaxValue::Bool(is_allowed)) => options.must_choose = !is_allowed,
            Some(_) => {
                options.has_cancel_arm = true;
                arms.push(arguments.commands("cancel"));
            }
            None => {}
        }
        (options, arms)
    }

    pub(super) fn are_computed(&self) -> bool {
        self.shown.is_some() || self.entries.iter().any(|it| !it.enabled_if.0.is_empty())
    }

    /// Works out the options that show now.
    pub(super) fn offer(&self, context: &mut RuleContext) -> RuleResult<Vec<Offer>> {
        let (mut offers, mut shown) = (Vec::new(), Vec::new());
        for (index, entry) in (0_i64..).zip(&self.entries) {
            for item in entry.items(context)? {
                context.work().spend(8)?;
                entry.name_item(context, &item);
                if entry.shows_if.holds(context)? {
                    offers.push(Offer {
                        label: entry.label.fill(context)?,
                        is_enabled: entry.enabled_if.holds(context)?,
                    });
                    shown.extend([index.into(), item]);
                }
                if offers.len() > MAX_SHOWN {
                    return Err(format!("a choice is limited to {MAX_SHOWN} options").into());
                }
            }
        }
        if let Some(local) = self.shown {
            *context.run.local_mut(local) = Value::list(shown);
        }
        Ok(offers)
    }

    /// Turns the run's answer from a place among the offers into an arm, and names that option's item.
    pub(super) fn take_answer(&self, context: &mut RuleContext) {
        if let Some(local) = self.shown {
            let shown = std::mem::take(context.run.local_mut(local));
            let mut pairs = shown.as_list().unwrap_or_default().chunks_exact(2);
            let chosen = context.run.answer.and_then(|answer| pairs.nth(answer));
            context.run.answer = chosen.and_then(|pair| {
                let index = usize::try_from(pair[0].as_whole()?).ok()?;
                self.entries.get(index)?.name_item(context, &pair[1]);
                Some(index)
            });
        }
        if self.has_cancel_arm {
            context.run.answer.get_or_insert(self.entries.len());
        }
    }
}

impl Entry {
    /// An option is just its commands, or else a record that has them as its `do`.
    fn read(
        arguments: &mut Arguments,
        label: &SyntaxNode,
        node: &SyntaxNode,
    ) -> Option<(Self, Commands)> {
        let (reader, scope) = (&mut *arguments.reader, arguments.scope);
        let is_record = node.name().is_none() && node.fields().is_some();
        if is_record {
            reader.record(node, "", &FIELDS);
        }
        let field = |name| node.get(name).filter(|_| is_record);
        let each = match (field("each"), field("in")) {
            (None, None) => None,
            (Some(name), Some(list)) => {
                let list = scope.expression(reader, list, Kinds::LIST | Kinds::RECORD);
                reader.new_local(name).zip(list)
            }
            _ => {
                reader.error(
                    node.span,
                    r#"options from a list need both, as in `each: "item", in: "bag"`"#,
                );
                return None;
            }
        };
        let shows_if = scope.condition(reader, field("if"));
        let enabled_if = scope.condition(reader, field("enabled"));
        let label = RuleText::read_node(arguments, label);
        let commands = scope.commands(
            arguments.reader,
            if is_record { field("do") } else { Some(node) },
        );
        let entry = Self {
            label: label?,
            each,
            shows_if,
            enabled_if,
        };
        Some((entry, commands))
    }

    fn items(&self, context: &mut RuleContext) -> RuleResult<Vec<Value>> {
        let Some((_, list)) = &self.each else {
            return Ok(vec![Value::default()]);
        };
        let list = items_of(context, list)?;
        Ok(list.as_list().unwrap_or_default().to_vec())
    }

    fn name_item(&self, context: &mut RuleContext, item: &Value) {
        if let Some((local, _)) = self.each {
            context.run.local_mut(local).clone_from(item);
        }
    }
}

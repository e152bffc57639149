//! The `scripts` of `game.ron`, and the commands `Call` and `Return`.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use glyphstage_core::{StateApp, StateClass, Text};
use glyphstage_schema::{
    Arguments, ErrorMessage, Kinds, Locals, Reader, Role, RuleOwner, RuleScope, SchemaApp,
    ScriptCall, Setting, Span, Statement, SymbolKind, SyntaxNode, SyntaxValue, WordApp,
};

use super::program::{Instruction, Program};
use super::rule::Rule;

/// A script's `self` and `other` are those of the rule that calls it.
const SCOPE: RuleScope = RuleScope {
    owner: RuleOwner::Actor,
    has_other: true,
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Scripts>()
        .register_unkept::<Scripts>(StateClass::Derived)
        .add_game_section("scripts", read_scripts)
        .add_command_word("Call(script, with, as)", read_call)
        .add_command_word("Return(value)", |arguments| {
            Some(Statement::Return(
                arguments.optional("value", Arguments::expression),
            ))
        });
}

pub(crate) struct Script {
    /// Their slots are the first of its locals, in this order.
    pub(crate) parameters: Vec<Text>,
    pub(crate) program: Program,
    /// Of its tree.
    pub(crate) digest: u64,
}

/// The game's scripts by name.
#[derive(Resource, Clone, Default, Deref)]
pub(crate) struct Scripts(Arc<HashMap<Text, Script>>);

impl Setting for Scripts {
    fn apply(&self, world: &mut World) {
        world.insert_resource(self.clone());
    }

    fn revert(&self, world: &mut World) {
        world.insert_resource(Self::default());
    }
}

impl Scripts {
    /// The program of a script, or with none the rule's own.
    pub(crate) fn program<'a>(
        &'a self,
        script: Option<&Text>,
        rule: &'a Rule,
    ) -> Option<&'a Program> {
        match script {
            Some(name) => self.get(name).map(|script| &script.program),
            None => Some(&rule.program),
        }
    }

    /// Whether a program has a word, or calls a script by name that has it.
    pub(crate) fn can_reach(&self, program: &Program, word: &str) -> bool {
        let (mut open, mut seen) = (vec![program], Vec::new());
        while let Some(program) = open.pop() {
            if program.words.values().any(|it| it.name() == word) {
                return true;
            }
            for instruction in &program.instructions {
                if let Instruction::Call(call) = instruction
                    && let Some(name) = call.script.fixed().filter(|it| !seen.contains(it))
                {
                    seen.push(name);
                    open.extend(self.get(name).map(|script| &script.program));
                }
            }
        }
        false
    }
}

/// The parameters of each script, which are known before any command is read.
#[derive(Default)]
struct Signatures(BTreeMap<String, Vec<String>>);

/// A script's `with` and `do`. One that takes nothing can be just its commands.
fn parts_of(node: &SyntaxNode) -> (&[SyntaxNode], Option<&SyntaxNode>) {
    if !is_record(node) {
        return (&[], Some(node));
    }
    (
        node.get("with").map_or(&[], SyntaxNode::one_or_many),
        node.get("do"),
    )
}

fn is_record(node: &SyntaxNode) -> bool {
    matches!(node.name(), None | Some("Script")) && node.fields().is_some()
}

fn read_scripts(reader: &mut Reader, map: &SyntaxNode) {
    let entries = reader.entries(Some(map));
    for (key, node) in entries {
        if let Some(name) = reader.value::<String>(key) {
            reader.symbol(key.span, SymbolKind::Script, &name, Role::Define);
            let parameters = parts_of(node).0.iter().filter_map(SyntaxNode::as_text);
            let parameters = parameters.map(String::from).collect();
            reader.data::<Signatures>().0.insert(name, parameters);
        }
    }
    let mut scripts = HashMap::new();
    for (key, node) in entries {
        if is_record(node) {
            reader.record(node, "Script", &["with", "do"]);
        }
        *reader.data() = Locals::default();
        let (with, commands) = parts_of(node);
        let declared = with.iter().filter_map(|name| {
            reader.new_local(name)?;
            Some(reader.intern(name.as_text()?))
        });
        let parameters = declared.collect();
        let commands = SCOPE.commands(reader, commands);
        let script = Script {
            parameters,
            program: Program::new(reader, node.span, commands, None),
            digest: node.digest(),
        };
        scripts.extend(key.as_text().map(|name| (reader.intern(name), script)));
    }
    reader
        .game
        .settings
        .push(Box::new(Scripts(Arc::new(scripts))));
}

/// The entries of `{"name": value}` or `(name: value)`, each with the place of its name.
pub(super) fn named_values<'n>(
    reader: &mut Reader,
    node: Option<&'n SyntaxNode>,
) -> Vec<(String, Span, &'n SyntaxNode)> {
    let fields = node.filter(|it| it.name().is_none() && !matches!(it.value, SyntaxValue::Map(_)));
    if let Some(fields) = fields.and_then(SyntaxNode::fields) {
        return fields
            .iter()
            .map(|it| (it.name.to_string(), it.name_span, &it.value))
            .collect();
    }
    let entries = reader.entries(node).iter();
    entries
        .filter_map(|(key, value)| Some((reader.value(key)?, key.span, value)))
        .collect()
}

fn read_call(arguments: &mut Arguments) -> Option<Statement> {
    let script = arguments.name("script", |name, context| {
        context.symbol(SymbolKind::Script, name, Role::Read);
        let is_lost = context.reader().game.lost_game_file;
        let Signatures(known) = context.reader().data();
        if is_lost || known.contains_key(name) {
            return Ok(());
        }
        let message = ErrorMessage::new(
            "unknown-script",
            format_args!("there is no script `{name}`"),
        );
        let message = message.suggesting(name, known.keys().map(String::as_str));
        Err(context.fail(message))
    });
    let with = arguments.optional_node("with");
    let given = named_values(arguments.reader, with);
    if let Some(name) = script.as_ref().and_then(|it| it.fixed()) {
        check_arguments(arguments, name, &given);
    }
    let mut values = Vec::new();
    for (name, _, node) in given {
        let value = arguments
            .scope
            .expression(arguments.reader, node, Kinds::ANY);
        values.extend(value.map(|value| (arguments.reader.intern(&name), value)));
    }
    Some(Statement::Call(ScriptCall {
        arguments: values,
        result: arguments.optional("as", Arguments::local),
        script: script?.map(Text::from),
    }))
}

fn check_arguments(arguments: &mut Arguments, script: &str, given: &[(String, Span, &SyntaxNode)]) {
    let Some(parameters) = arguments.reader.data::<Signatures>().0.get(script).cloned() else {
        return;
    };
    let errors = arguments.reader.error_count();
    for (name, at, _) in given.iter().filter(|(name, ..)| !parameters.contains(name)) {
        let message = ErrorMessage::new(
            "unknown-field",
            format_args!("the script `{script}` takes no `{name}`"),
        );
        let message = message.suggesting(name, parameters.iter().map(String::as_str));
        arguments.reader.error(*at, message);
    }
    let missing = parameters
        .iter()
        .find(|it| given.iter().all(|(name, ..)| name != *it));
    if let (Some(name), true) = (missing, arguments.reader.error_count() == errors) {
        let cause = format_args!("the script `{script}` needs its `{name}`");
        arguments.reader.error(
            arguments.node.span,
            ErrorMessage::new("missing-field", cause),
        );
    }
}

//! Reads the nouns of rules, and the lists of words that a word can hold.

use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_core::{Player, Text, Value};
use serde::Deserialize;

use super::arguments::{Arguments, RuleOwner, RuleScope};
use super::computed::Computed;
use super::operands::{Place, Target};
use super::statement::{Call, Condition, RuleCondition, Statement};
use super::words::Words;
use crate::checks::ensure;
use crate::diagnostics::ErrorMessage;
use crate::expression::{
    Assignment, Ast, Expression, Form, KITS, Kinds, Names, Operation, Operator, Usage, Variable,
};
use crate::reader::Reader;
use crate::registry::Author;
use crate::symbols::{Role, SymbolKind};
use crate::syntax::{Span, SyntaxNode, SyntaxValue};

const A_VARIABLE: &str = r#"a variable, such as "coins" or "self.health""#;
const TAG_RULE: &str = "a tag is a name with no `#` or `.` in it";

pub(super) fn plugin(app: &mut App) {
    Words::<Ast>::add(app, "Between(least, most)", Author::Kit, |arguments| {
        let ends = [arguments.ast("least"), arguments.ast("most")];
        let [least, most] = ends
            .each_ref()
            .map(|end| match end.as_ref().map(|it| &it.form) {
                Some(Form::Literal(number)) => number.as_number(),
                _ => None,
            });
        if least.zip(most).is_some_and(|(least, most)| most < least) {
            let at = arguments.node_of("most")?.span;
            arguments
                .reader
                .error(at, "`most` must not be less than `least`");
        }
        let ends = ends.into_iter().collect::<Option<_>>()?;
        Some(arguments.built_in_call("random", ends))
    });
    Words::<Ast>::add(app, "Count(who)", Author::Kit, |arguments| {
        let node = arguments.node_of("who")?;
        let text: String = arguments.reader.value(node)?;
        let who = match Target::parse(&text) {
            Target::Id(_) if text.contains(['.', '[', '(']) => arguments.ast("who")?,
            Target::Id(_) => Ast::new(node.span, Form::Name(text.into())),
            _ => Ast::new(node.span, Form::Literal(text.into())),
        };
        Some(arguments.built_in_call("count", vec![who]))
    });
    for (signature, operator) in [
        ("Equal(variable, value)", Operator::Equal),
        ("Less(variable, value)", Operator::Less),
        ("More(variable, value)", Operator::More),
        ("AtLeast(variable, value)", Operator::AtLeast),
        ("AtMost(variable, value)", Operator::AtMost),
    ] {
        Words::<Arc<dyn RuleCondition>>::add(app, signature, Author::Kit, move |arguments| {
            let (left, right) = (arguments.ast("variable"), arguments.ast("value"));
            let ast = Ast::new(
                arguments.node.span,
                Form::Binary(operator, Box::new([left?, right?])),
            );
            let site = arguments
                .scope
                .site(arguments.reader, Usage::Value, Kinds::ANY);
            Some(Arc::new(arguments.reader.defer(ast, site)))
        });
    }
}

#[derive(Deserialize)]
enum FixedPlace {
    Tile(u32, u32),
    At(f32, f32),
}

impl RuleScope {
    /// Reads a list of commands that may have been left out. One by itself needs no brackets.
    pub fn commands(self, reader: &mut Reader, node: Option<&SyntaxNode>) -> Vec<Call<Statement>> {
        let words = node.into_iter().flat_map(SyntaxNode::one_or_many);
        reader.in_block(|reader| {
            words
                .filter_map(|word| Words::read(reader, self, word, "command"))
                .collect()
        })
    }

    /// Like [`Self::commands`], for conditions. A string is an expression.
    pub fn condition(self, reader: &mut Reader, node: Option<&SyntaxNode>) -> Condition {
        let words = node.into_iter().flat_map(SyntaxNode::one_or_many);
        let read = |word: &SyntaxNode| match word.value {
            SyntaxValue::Text(_) | SyntaxValue::Bool(_) => Some(Call {
                node: word.clone(),
                data: Arc::new(self.expression(reader, word, Kinds::ANY)?)
                    as Arc<dyn RuleCondition>,
            }),
            _ => Words::read(reader, self, word, "condition"),
        };
        Condition(words.filter_map(read).collect())
    }

    /// Checks that this rule can name a target that is written at a place, and notes its symbol.
    pub fn check_target(self, reader: &mut Reader, at: Span, target: &Target) {
        let word = match target {
            Target::Id(id) => return reader.require_actor(at, id),
            Target::Tag(tag) => format!("#{tag}"),
            Target::Own => "self".into(),
            Target::Other => "other".into(),
            Target::Parent => "parent".into(),
            Target::Any => "any".into(),
            Target::Computed(_) | Target::Listed(_) => return,
        };
        self.require(reader, at, target);
        let scene = reader.scene.id.clone();
        reader.check_later(at, move |game| {
            game.check_not_an_id(scene.as_deref(), &word)
        });
    }

    fn require(self, reader: &mut Reader, at: Span, target: &Target) {
        match target {
            Target::Other if !self.has_other => {
                reader.error(
                    at,
                    "nothing is `other` here, since no second party sets this rule off",
                );
            }
            Target::Own | Target::Parent if self.owner == RuleOwner::Scene => {
                reader.error(
                    at,
                    "a scene's own rule has no `self` or `parent`; name an actor",
                );
            }
            Target::Tag(tag) => read_tag(reader, at, tag),
            _ => {}
        }
    }
}

/// Rust often makes the player, and walls need no tag, so neither is missed.
fn read_tag(reader: &mut Reader, at: Span, tag: &str) {
    if ![Player::TAG, Target::WALL].contains(&tag) {
        reader.symbol(at, SymbolKind::Tag, tag, Role::Read);
    }
}

/// Nouns.
impl Arguments<'_, '_> {
    fn ast(&mut self, name: &str) -> Option<Ast> {
        let node = self.node_of(name)?;
        self.scope.ast(self.reader, node)
    }

    fn built_in_call(&self, function: &str, arguments: Vec<Ast>) -> Ast {
        let at = self.node.span;
        Ast::new(
            at,
            Form::Call(format!("{KITS}{function}").into(), at, arguments),
        )
    }

    /// Actors that are named outright, as a trigger's are. `"any"` is allowed too.
    pub fn filter(&mut self, name: &str) -> Option<Target> {
        let node = self.node_of(name)?;
        let target = Target::parse(&self.reader.value::<String>(node)?);
        self.scope.check_target(self.reader, node.span, &target);
        Some(target)
    }

    /// Like [`Self::filter`], without `"any"`.
    pub fn fixed_target(&mut self, name: &str) -> Option<Target> {
        let target = self.filter(name)?;
        self.refuse_any(name, target)
    }

    fn refuse_any(&mut self, name: &str, target: Target) -> Option<Target> {
        if target == Target::Any {
            let at = self.optional_node(name)?.span;
            self.reader
                .error(at, "`any` only filters contacts; name an actor or a tag");
        }
        Some(target)
    }

    /// Like [`Self::target`], where `"any"` is allowed too.
    pub fn target_or_any(&mut self, name: &str) -> Option<Target> {
        self.target_of(name, Kinds::ACTORS)
    }

    fn target_of(&mut self, name: &str, kinds: Kinds) -> Option<Target> {
        let node = self.node_of(name)?;
        let text: String = self.reader.value(node)?;
        match Target::parse(&text) {
            Target::Id(_) => {}
            Target::Tag(tag) if tag.contains(['.', '[']) || tag.contains(" if ") => {}
            _ => return self.filter(name),
        }
        let ast = self.reader.parse_string(node.span, &text);
        let site = self.scope.site(self.reader, Usage::Actors, kinds);
        let expression: Expression = self.reader.defer(ast, site);
        Some(Target::Computed(expression))
    }

    /// Actors: an ID, a word such as `"self"`, a `"#tag"`, or an expression.
    pub fn target(&mut self, name: &str) -> Option<Target> {
        let target = self.target_or_any(name)?;
        self.refuse_any(name, target)
    }

    /// The argument `who`, which is `self` if it is not given.
    pub fn who(&mut self) -> Target {
        self.own_or("who", Self::target)
    }

    /// Reads actors with one of these methods, or gives `self` if they are not given.
    pub fn own_or(&mut self, name: &str, read: fn(&mut Self, &str) -> Option<Target>) -> Target {
        if self.optional_node(name).is_none() {
            self.scope
                .require(self.reader, self.node.span, &Target::Own);
        }
        self.optional(name, read).unwrap_or(Target::Own)
    }

    /// Actors, `Tile(3, 4)`, `At(56, -72)`, or an expression.
    pub fn place(&mut self, name: &str) -> Option<Place> {
        let node = self.node_of(name)?;
        if node.as_text().is_some() {
            let target = self.target_of(name, Kinds::PLACE)?;
            return self.refuse_any(name, target).map(Place::Actor);
        }
        let is_computed = |it: &SyntaxNode| it.as_text().is_some() || it.name().is_some();
        if let (Some(word @ ("Tile" | "At")), Some([a, b])) = (node.name(), node.items())
            && (is_computed(a) || is_computed(b))
        {
            let names = if word == "At" {
                ["x", "y"]
            } else {
                ["column", "row"]
            };
            return self.computed_place(names, [a, b]);
        }
        let verdict = match node.name().map(|_| self.reader.value(node)) {
            None => Err("expected a place: an actor, `Tile(3, 4)` or `At(56, -72)`".to_owned()),
            Some(None) => return None,
            Some(Some(FixedPlace::Tile(column, row))) => {
                let cell = uvec2(column, row);
                self.reader
                    .scene
                    .require_cell(cell)
                    .map(|()| Place::Tile(cell))
            }
            Some(Some(FixedPlace::At(x, y))) => {
                ensure(vec2(x, y).is_finite(), "a position must be finite")
                    .map(|()| Place::At(vec2(x, y)))
            }
        };
        self.reader.accept(node.span, verdict)
    }

    fn computed_place(
        &mut self,
        names: [&'static str; 2],
        nodes: [&SyntaxNode; 2],
    ) -> Option<Place> {
        let [a, b] = nodes.map(|node| self.scope.expression(self.reader, node, Kinds::NUMBER));
        let (a, b) = (a?, b?);
        Some(Place::Computed(Computed::with(move |context| {
            let numbers = [context.value(&a)?, context.value(&b)?];
            Ok(Value::record(names.into_iter().zip(numbers)))
        })))
    }

    /// A variable that the word sets.
    pub fn variable(&mut self, name: &str) -> Option<Variable> {
        let node = self.node_of(name)?;
        let text = self.variable_name(node)?;
        Some(self.scope.variable(self.reader, node.span, text))
    }

    fn variable_name<'n>(&mut self, node: &'n SyntaxNode) -> Option<&'n str> {
        let text = node
            .as_text()
            .filter(|text| !text.is_empty() && !text.ends_with('.'));
        self.reader.accept(
            node.span,
            text.ok_or_else(|| ErrorMessage::expected(A_VARIABLE)),
        )
    }

    /// A change to the argument `variable` by the argument `value`, which is 1 if it is not given.
    pub fn assignment(&mut self, operation: Operation) -> Option<Assignment> {
        let (node, value) = (self.node_of("variable")?, self.optional_node("value"));
        let text = self.variable_name(node)?;
        let value = self.scope.assigned_value(self.reader, node.span, value);
        self.scope
            .assignment(self.reader, (node.span, text), operation, value)
    }

    /// Like [`Self::assignment`], for the argument `name`, which becomes a local.
    pub fn local_assignment(&mut self) -> Option<Assignment> {
        let (node, value) = (self.node_of("name")?, self.node_of("value"));
        // The value is read first, so that it cannot name the local that it makes.
        let value = self.scope.assigned_value(self.reader, node.span, value);
        self.reader.local(node)?;
        self.scope.assignment(
            self.reader,
            (node.span, node.as_text()?),
            Operation::Set,
            value,
        )
    }

    /// A value that the word gives to an actor's variable, whose name is written at a place.
    pub fn actor_variable(
        &mut self,
        (at, name): (Span, &str),
        value: &SyntaxNode,
    ) -> Option<(Text, Expression)> {
        let value = self.scope.expression(self.reader, value, Kinds::ANY);
        let is_valid = !name.is_empty() && !name.contains('.');
        self.reader
            .accept(at, ensure(is_valid, "a variable's name has no `.` in it"))?;
        self.reader
            .symbol(at, SymbolKind::ActorVariable, name, Role::Write);
        self.reader.data::<Names>().allow_any_kind(name);
        Some((self.reader.intern(name), value?))
    }

    /// A tag that the word reads or gives, as `role` says, without any `#`. It computes in braces.
    pub fn tag(&mut self, name: &str, role: Role) -> Option<Computed<String>> {
        let is_valid = |tag: &str| !(tag.is_empty() || tag.contains(['#', '.']));
        let at = self.node_of(name)?.span;
        let tag = self.name(name, |text, context| {
            let tag = text.trim_start_matches('#');
            ensure(is_valid(tag), TAG_RULE)?;
            if role.provides() {
                context.reader().symbol(at, SymbolKind::Tag, tag, role);
            } else {
                read_tag(context.reader(), at, tag);
            }
            Ok(())
        })?;
        let tag = tag.map(|text| text.trim_start_matches('#').to_owned());
        if tag.fixed().is_some() {
            return Some(tag);
        }
        Some(Computed::with(move |context| {
            Ok(Some(context.get(&tag)?)
                .filter(|tag| is_valid(tag))
                .ok_or(TAG_RULE)?)
        }))
    }

    /// A list of commands, which is empty if it is not given.
    pub fn commands(&mut self, name: &str) -> Vec<Call<Statement>> {
        let node = self.optional_node(name);
        self.scope.commands(self.reader, node)
    }

    /// A list of conditions.
    pub fn condition(&mut self, name: &str) -> Condition {
        let node = self.node_of(name);
        self.scope.condition(self.reader, node)
    }
}

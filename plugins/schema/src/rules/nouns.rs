//! Reads the nouns of rules, and the lists of words that a word can hold.

use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_core::Player;
use serde::Deserialize;

use super::arguments::{Arguments, RuleOwner, RuleScope};
use super::operands::{Operand, Place, Target, Variable};
use super::statement::{Call, Condition, RuleCondition, Statement};
use super::words::Words;
use crate::checks::ensure;
use crate::diagnostics::ErrorMessage;
use crate::reader::Reader;
use crate::registry::Author;
use crate::symbols::{Role, SymbolKind};
use crate::syntax::{Span, SyntaxNode, Value};

const A_VARIABLE: &str = r#"a variable, such as "coins" or "self.health""#;

pub(crate) fn plugin(app: &mut App) {
    Words::<Operand>::add(app, "Between(least, most)", Author::Kit, |arguments| {
        let least = arguments.value("least");
        let most = arguments.checked("most", |&most, _| {
            ensure(
                least.is_none_or(|least| most >= least),
                "`most` must not be less than `least`",
            )
        });
        Some(Operand::Between(least?, most?))
    });
    Words::<Operand>::add(app, "Count(who)", Author::Kit, |arguments| {
        arguments.target("who").map(Operand::Count)
    });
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
        words
            .filter_map(|word| Words::read(reader, self, word, "command"))
            .collect()
    }

    /// Like [`Self::commands`], for conditions.
    pub fn condition(self, reader: &mut Reader, node: Option<&SyntaxNode>) -> Condition {
        let words = node.into_iter().flat_map(SyntaxNode::one_or_many);
        let read = |word| Words::<Arc<dyn RuleCondition>>::read(reader, self, word, "condition");
        Condition(words.filter_map(read).collect())
    }

    /// Checks a target that is spelt `text` at a place, and notes its symbol.
    fn target(self, reader: &mut Reader, at: Span, text: &str) -> Target {
        let target = Target::parse(text);
        if let Target::Id(id) = &target {
            reader.require_actor(at, id);
            return target;
        }
        self.require(reader, at, &target);
        let (scene, word) = (reader.scene.id.clone(), text.to_owned());
        reader.check_later(at, move |game| {
            game.check_not_an_id(scene.as_deref(), &word)
        });
        target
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

    /// Checks a variable that is spelt `text` at a place, and notes its symbol.
    pub fn variable(
        self,
        reader: &mut Reader,
        at: Span,
        text: &str,
        role: Role,
    ) -> Option<Variable> {
        let variable = Variable::parse(text);
        let kind = match text.rsplit_once('.') {
            Some((holder, _)) => {
                self.target(reader, at, holder);
                SymbolKind::ActorVariable
            }
            None => SymbolKind::Variable,
        };
        if variable.name.is_empty() || variable.holder == Some(Target::Any) {
            reader.error(at, ErrorMessage::expected(A_VARIABLE));
            return None;
        }
        reader.symbol(at, kind, &variable.name, role);
        Some(variable)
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
    /// Actors, where `"any"` is allowed too.
    pub fn filter(&mut self, name: &str) -> Option<Target> {
        let node = self.node_of(name)?;
        let text: String = self.reader.value(node)?;
        Some(self.scope.target(self.reader, node.span, &text))
    }

    /// Actors.
    pub fn target(&mut self, name: &str) -> Option<Target> {
        let target = self.filter(name)?;
        if target == Target::Any {
            let at = self.optional_node(name)?.span;
            self.reader
                .error(at, "`any` only filters contacts; name an actor or a tag");
        }
        Some(target)
    }

    /// The argument `who`, which is `self` if it is not given.
    pub fn who(&mut self) -> Target {
        if self.optional_node("who").is_none() {
            self.scope
                .require(self.reader, self.node.span, &Target::Own);
        }
        self.optional("who", Self::target).unwrap_or(Target::Own)
    }

    /// Actors, `Tile(3, 4)` or `At(56, -72)`.
    pub fn place(&mut self, name: &str) -> Option<Place> {
        let node = self.node_of(name)?;
        if node.as_text().is_some() {
            return self.target(name).map(Place::Actor);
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

    /// A variable that the word reads or writes, as `role` says.
    pub fn variable(&mut self, name: &str, role: Role) -> Option<Variable> {
        let node = self.node_of(name)?;
        let text = node
            .as_text()
            .ok_or_else(|| ErrorMessage::expected(A_VARIABLE));
        let text = self.reader.accept(node.span, text)?;
        self.scope.variable(self.reader, node.span, text, role)
    }

    /// A whole number, a boolean, a variable, or a word such as `Between(1, 6)`.
    pub fn operand(&mut self, name: &str) -> Option<Operand> {
        let node = self.node_of(name)?;
        match &node.value {
            Value::Bool(value) => Some(Operand::Number((*value).into())),
            Value::Text(_) => self.variable(name, Role::Read).map(Operand::Variable),
            _ if node.name().is_some() => {
                Words::read(self.reader, self.scope, node, "value").map(|call| call.data)
            }
            _ => self.value(name).map(Operand::Number),
        }
    }

    /// A tag that the word reads or gives, as `role` says, without any `#`.
    pub fn tag(&mut self, name: &str, role: Role) -> Option<String> {
        let node = self.node_of(name)?;
        let text: String = self.reader.value(node)?;
        let tag = text.trim_start_matches('#');
        if tag.is_empty() || tag.contains(['#', '.']) {
            self.reader
                .error(node.span, "a tag is a name with no `#` or `.` in it");
        } else if role.provides() {
            self.reader.symbol(node.span, SymbolKind::Tag, tag, role);
        } else {
            read_tag(self.reader, node.span, tag);
        }
        Some(tag.to_owned())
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

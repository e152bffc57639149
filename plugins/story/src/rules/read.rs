//! Reads the `rules` of scenes, actors and prefabs.

use std::any::Any;
use std::collections::BTreeSet;
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_schema::{
    ActorDef, Attachment, ErrorMessage, Locals, Reader, RuleOwner, RuleScope, SchemaApp,
    SectionOrder, SyntaxNode, Words,
};

use super::identity::Identity;
use super::program::Program;
use super::rule::Rule;
use super::state::{RuleStates, Rules};
use super::triggers::When;

const FIELDS: [&str; 8] = [
    "name",
    "when",
    "if",
    "do",
    "else",
    "once",
    "cooldown",
    "retrigger",
];

pub(crate) fn plugin(app: &mut App) {
    app.add_actor_field("rules", |reader, list, actor| {
        read_list(reader, list, RuleOwner::Actor, actor);
    })
    .add_scene_section("rules", SectionOrder::Actors, |reader, list| {
        // A scene's own rules run first, so an actor that is spawned first holds them.
        let mut holder = ActorDef::of_kind("rules");
        read_list(reader, list, RuleOwner::Scene, &mut holder);
        if !holder.attachments.is_empty() {
            reader.scene.actors.insert(0, holder);
        }
    });
}

/// The rules that one file gives an actor. They come after those of its prefab.
pub(crate) struct RuleList(pub(crate) Vec<Arc<Rule>>);

impl Attachment for RuleList {
    fn attach(&self, entity: &mut EntityWorldMut) {
        entity.insert_if_new((Rules::default(), RuleStates::default()));
        entity
            .entry::<RuleStates>()
            .and_modify(|mut states| states.0.extend(self.0.iter().map(|_| default())));
        entity.entry::<Rules>().and_modify(|mut rules| {
            rules.follow_rules |= self.0.iter().any(|rule| rule.trigger.follows_rules());
            rules.list.extend(self.0.iter().cloned());
        });
    }
}

fn read_list(reader: &mut Reader, list: &SyntaxNode, owner: RuleOwner, actor: &mut ActorDef) {
    let nodes = reader.list(Some(list)).iter();
    let rules: Vec<_> = nodes
        .filter_map(|node| read(reader, node, owner))
        .map(Arc::new)
        .collect();
    let inherited = actor
        .attachments
        .iter()
        .filter_map(|it| (&**it as &dyn Any).downcast_ref::<RuleList>());
    let mut names: BTreeSet<_> = inherited
        .flat_map(|list| &list.0)
        .filter_map(|rule| rule.once_name())
        .collect();
    for rule in &rules {
        if let Some(name) = rule.once_name().filter(|&name| !names.insert(name)) {
            let at = rule.node.get("name").unwrap_or(&rule.node).span;
            let cause = format!(
                "another `once` rule here is named `{name}` too, and a save could not tell them apart"
            );
            reader.error(at, ErrorMessage::new("duplicate", cause));
        }
    }
    if !rules.is_empty() {
        actor.attachments.push(Arc::new(RuleList(rules)));
    }
}

pub(super) fn read(reader: &mut Reader, node: &SyntaxNode, owner: RuleOwner) -> Option<Rule> {
    let errors = reader.error_count();
    reader.record(node, "Rule", &FIELDS)?;
    // A misspelt field has been reported, and may be the one that is missed here.
    if reader.error_count() == errors {
        if node.get("when").is_none() {
            reader.error(node.span, "a rule needs a `when`");
        }
        if let (Some(otherwise), None) = (node.get("else"), node.get("if")) {
            reader.error(otherwise.span, "an `else` needs an `if`");
        }
    }
    *reader.data() = Locals::default();
    let mut scope = RuleScope {
        owner,
        has_other: false,
    };
    let trigger = node
        .get("when")
        .and_then(|word| Words::<When>::read(reader, scope, word, "trigger"));
    scope.has_other = trigger
        .as_ref()
        .is_none_or(|trigger| trigger.data.0.has_other());
    let condition = scope.condition(reader, node.get("if"));
    let cooldown = node.get("cooldown").and_then(|it| scope.time(reader, it));
    let then = scope.commands(reader, node.get("do"));
    let otherwise = node
        .get("else")
        .map(|list| scope.commands(reader, Some(list)));
    let name: Option<String> = reader.optional(node.get("name"));

    let source = &reader.game.sources[node.span.file];
    let (line, _) = source.line_of(node.span.range().start);
    let title = match &name {
        Some(name) => format!("rule {name:?} at {}:{line}", source.name()),
        None => format!("rule at {}:{line}", source.name()),
    };
    let program = Program::new(reader, node.span, then, otherwise);
    let once = reader.optional(node.get("once")).unwrap_or(false);
    let retrigger = reader.optional(node.get("retrigger")).unwrap_or_default();
    let When(trigger, argument) = trigger?.data;
    Some(Rule {
        node: node.clone(),
        identity: Identity::of(node, name.clone(), &program),
        title,
        name,
        fingerprint: node.digest(),
        owner,
        condition,
        program,
        once,
        cooldown,
        retrigger,
        trigger,
        argument,
    })
}

//! What a component, a field, a word or a function is.

use std::collections::BTreeSet;
use std::sync::Arc;

use bevy::prelude::*;
use bevy::reflect::ReflectRef;
use bevy::reflect::enums::VariantField;
use glyphstage_schema::{
    ComponentRegistry, Descriptions, FileId, Functions, Probe, RuleCondition, Statement,
    SyntaxNode, Words, parse,
};
use serde_json::{Value, json};

use crate::Reference;
use crate::names;
use crate::project::Project;
use crate::text::{Context, context_at, range_of, word_at};

/// Says what names are, from an app's registries and the manual.
pub(crate) struct Explainer<'w> {
    world: &'w World,
    reference: &'w Reference,
    components: ComponentRegistry,
    /// The signatures of the commands and the conditions.
    words: Vec<&'w str>,
}

/// A value as RON writes it.
fn written(value: &dyn PartialReflect) -> String {
    fn listed<'a>(
        items: impl Iterator<Item = (Option<&'a str>, &'a dyn PartialReflect)>,
    ) -> String {
        let item = |(name, value): (Option<&str>, _)| match name {
            Some(name) => format!("{name}: {}", written(value)),
            None => written(value),
        };
        items.map(item).collect::<Vec<_>>().join(", ")
    }
    let is_vector = value.reflect_crate_name() == Some("glam");
    match value.reflect_ref() {
        ReflectRef::Struct(fields) => {
            let field = |index| {
                Some((
                    fields.name_at(index).filter(|_| !is_vector),
                    fields.field_at(index)?,
                ))
            };
            format!("({})", listed((0..fields.field_len()).filter_map(field)))
        }
        ReflectRef::TupleStruct(items) => {
            format!("({})", listed(items.iter_fields().map(|it| (None, it))))
        }
        ReflectRef::Tuple(items) => {
            format!("({})", listed(items.iter_fields().map(|it| (None, it))))
        }
        ReflectRef::List(items) => format!("[{}]", listed(items.iter().map(|it| (None, it)))),
        ReflectRef::Enum(variant) if variant.field_len() == 0 => variant.variant_name().to_owned(),
        ReflectRef::Enum(variant) => {
            let fields = listed(variant.iter_fields().map(|field| match field {
                VariantField::Struct(name, value) => (Some(name), value),
                VariantField::Tuple(value) => (None, value),
            }));
            match variant.variant_name() {
                "Some" => fields,
                name => format!("{name}({fields})"),
            }
        }
        _ => format!("{value:?}"),
    }
}

fn markdown(code: &str, text: Option<&str>) -> String {
    format!("```ron\n{code}\n```\n\n{}", text.unwrap_or_default())
        .trim_end()
        .to_owned()
}

impl<'w> Explainer<'w> {
    pub(crate) fn new(world: &'w World, reference: &'w Reference) -> Self {
        let commands = world
            .get_resource::<Words<Statement>>()
            .into_iter()
            .flat_map(Words::signatures);
        let conditions = world
            .get_resource::<Words<Arc<dyn RuleCondition>>>()
            .into_iter()
            .flat_map(Words::signatures);
        Self {
            world,
            reference,
            components: ComponentRegistry::new(&world.resource::<AppTypeRegistry>().read()),
            words: commands.chain(conditions).collect(),
        }
    }

    fn described(&self, name: &str) -> Option<&str> {
        self.world.get_resource::<Descriptions>()?.get(name)
    }

    fn default_of(&self, component: &str) -> Option<Box<dyn Reflect>> {
        let types = self.world.resource::<AppTypeRegistry>().read();
        let default = types.get_type_data::<ReflectDefault>(self.components.get(component)?)?;
        Some(default.default())
    }

    /// Whether a component is one of Bevy's own, which a scene seldom wants.
    pub(crate) fn is_bevys(&self, component: &str) -> bool {
        let types = self.world.resource::<AppTypeRegistry>().read();
        let info = self
            .components
            .get(component)
            .and_then(|it| types.get_type_info(it));
        info.is_some_and(|it| it.type_path().starts_with("bevy_"))
    }

    pub(crate) fn component(&self, name: &str) -> Option<String> {
        self.components.get(name)?;
        let fields = self
            .default_of(name)
            .map(|it| written(it.as_partial_reflect()));
        let fields = fields.filter(|it| it != "()").map_or_else(default, |it| {
            if it.starts_with('(') {
                it
            } else {
                format!("({it})")
            }
        });
        let text = self
            .described(name)
            .or_else(|| Some(self.reference.row(name, &self.words)?.1));
        Some(markdown(&format!("{name}{fields}"), text))
    }

    /// A command or a condition, or else what only the manual's tables tell apart: a trigger or a variant.
    pub(crate) fn word(&self, name: &str, is_trigger: bool) -> Option<String> {
        let registered = self
            .words
            .iter()
            .find(|it| it.split('(').next() == Some(name));
        let (code, text) = match registered.filter(|_| !is_trigger) {
            Some(&signature) => (signature, self.reference.of_signature(signature)),
            None => self
                .reference
                .row(name, &self.words)
                .map(|(code, text)| (code, Some(text)))?,
        };
        Some(markdown(code, self.described(name).or(text)))
    }

    pub(crate) fn function(&self, name: &str) -> Option<String> {
        let mut signatures = self.world.get_resource::<Functions>()?.signatures();
        let signature = signatures.find(|it| it.split('(').next() == Some(name))?;
        Some(markdown(
            signature,
            self.described(name)
                .or_else(|| self.reference.of_signature(signature)),
        ))
    }

    /// `owner` is the nearest name before a bracket round the field, and the fields from there to this one.
    pub(crate) fn field(
        &self,
        name: &str,
        owner: &(String, Vec<String>),
        siblings: &BTreeSet<&str>,
    ) -> Option<String> {
        let (owner, outer) = owner;
        let text = self
            .described(&format!("{owner}.{name}"))
            .or_else(|| self.reference.of_field(name, siblings));
        let path = outer
            .iter()
            .map(String::as_str)
            .chain([name])
            .collect::<Vec<_>>()
            .join(".");
        let whole = self.default_of(owner);
        if let Some(value) = whole
            .as_ref()
            .and_then(|it| (**it).reflect_path(path.as_str()).ok())
        {
            let about = format!(
                "A field of `{owner}`, which is `{}` by default.",
                written(value)
            );
            let code = format!("{name}: {}", value.reflect_short_type_path());
            return Some(markdown(
                &code,
                Some(
                    text.filter(|it| it.contains("Default: "))
                        .map_or_else(
                            || [text.unwrap_or_default(), &about].join("\n\n"),
                            String::from,
                        )
                        .trim(),
                ),
            ));
        }
        text.map(|text| markdown(name, Some(text)))
            .or_else(|| self.word(owner, false))
    }
}

/// The nearest name before a bracket round an offset, and the fields between that and the offset.
pub(crate) fn owner_at(text: &str, offset: usize) -> (String, Vec<String>) {
    let root = parse(FileId::default(), text).root;
    let (mut node, mut owner) = (&root, (String::new(), Vec::new()));
    let holds = |node: &SyntaxNode| node.span.range().contains(&offset);
    loop {
        if let Some(name) = node.name() {
            owner = (name.to_owned(), Vec::new());
        }
        let field = node
            .fields()
            .into_iter()
            .flatten()
            .find(|field| holds(&field.value));
        owner.1.extend(field.map(|field| field.name.to_string()));
        match node.children().find(|child| holds(child)) {
            Some(child) => node = child,
            None => return owner,
        }
    }
}

pub(crate) fn hover(
    project: &mut Project,
    explainer: &Explainer,
    path: &str,
    offset: usize,
) -> Option<Value> {
    let source = project.source(path);
    let (text, bytes) = (source.text(), word_at(source.text(), offset));
    let (word, next) = (
        &text[bytes.clone()],
        text[bytes.end..].trim_start().chars().next(),
    );
    let said = match context_at(text, offset) {
        _ if word.is_empty() => None,
        Context::Comment => None,
        Context::Text(_) => match names::at(project, path, offset) {
            Some(name) => Some(name.explain(project)),
            None => explainer.function(word).filter(|_| next == Some('(')),
        },
        Context::Code => {
            // What could stand in a name's place tells what kind of name it is.
            let probed = project.probe(
                path,
                [&text[..bytes.start], Probe::NAME, &text[bytes.end..]].concat(),
            );
            let others: BTreeSet<_> = probed.names.keys().map(String::as_str).collect();
            match probed.names.get(word) {
                _ if next == Some(':') => {
                    explainer.field(word, &owner_at(text, bytes.start), &others)
                }
                Some(&"unknown-component") => explainer.component(word),
                Some(&"unknown-word") => {
                    explainer.word(word, text[..bytes.start].trim_end().ends_with("when:"))
                }
                _ => explainer
                    .component(word)
                    .or_else(|| explainer.word(word, false)),
            }
        }
    };
    Some(
        json!({"contents": {"kind": "markdown", "value": said?}, "range": range_of(&source, bytes)}),
    )
}

//! What can be written at a place. The game is read with a [`Probe`] there, and says what it would take.

use glyphstage_core::GameFiles;
use std::collections::{BTreeMap, BTreeSet};

use glyphstage_schema::{Functions, Language, Probe, Role, SymbolKind};
use serde_json::{Value, json};

use crate::hover::{Explainer, owner_at};
use crate::names::KINDS;
use crate::project::{Probed, Project};
use crate::text::{Context, context_at, is_in_word, range_of, word_at};

/// The protocol's numbers for the kinds of item.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Function = 3,
    Field = 5,
    Variable = 6,
    Component = 7,
    Word = 14,
    File = 17,
    Name = 18,
    Variant = 20,
}

type Items = BTreeMap<String, Kind>;

pub(crate) fn complete(
    project: &Project,
    explainer: &Explainer,
    path: &str,
    offset: usize,
) -> Value {
    let source = project.source(path);
    let text: &str = source.text();
    let mut replaced = word_at(text, offset);
    let (before, after) = (&text[..replaced.start], &text[replaced.end..]);
    let context = context_at(text, offset);
    let items = match context {
        Context::Comment => Items::new(),
        Context::Code => in_code(project, path, before, after),
        Context::Text(start) => {
            let line = after.lines().next().unwrap_or_default();
            let closing = if line.contains('"') || text[start..offset].contains('\n') {
                ""
            } else {
                "\""
            };
            let rest = line.split('"').next().unwrap_or_default();
            let brackets = unclosed(&[&text[start..replaced.start], rest].concat());
            let probed = [before, Probe::NAME, &brackets, closing, after].concat();
            let items = in_text(project, path, probed, before.ends_with('.'));
            // A file or an ID can have more in it than a word can.
            let lead = &text[start..replaced.start];
            if !lead.is_empty() && items.keys().any(|name| name.starts_with(lead)) {
                replaced.start = start;
            }
            items
        }
    };
    let (owner, range) = (owner_at(text, offset), range_of(&source, replaced));
    let fields: BTreeSet<_> = items
        .iter()
        .filter(|it| *it.1 == Kind::Field)
        .map(|it| it.0.as_str())
        .collect();
    let is_trigger = before.trim_end().ends_with("when:");
    let item = |(name, &kind): (&String, &Kind)| {
        let said = match kind {
            Kind::Function => explainer.function(name),
            Kind::Field => explainer.field(name, &owner, &fields),
            Kind::Component => explainer.component(name),
            Kind::Word => explainer.word(name, is_trigger),
            _ => None,
        };
        let needs_colon = kind == Kind::Field && !after.trim_start().starts_with(':');
        let mut item = json!({
            "label": name,
            "kind": kind as u8,
            "textEdit": {"range": range, "newText": format!("{name}{}", if needs_colon { ": " } else { "" })},
        });
        if kind == Kind::Component && explainer.is_bevys(name) {
            item["sortText"] = format!("~{name}").into();
        }
        if let Some(said) = said {
            item["documentation"] = json!({"kind": "markdown", "value": said});
        }
        item
    };
    items.iter().map(item).collect()
}

/// The probe is tried as a field and as a value, each with what it takes to parse.
fn in_code(project: &Project, path: &str, before: &str, after: &str) -> Items {
    let next = after.trim_start().chars().next();
    let comma = if next.is_some_and(|it| ",)]}(:".contains(it)) {
        ""
    } else {
        ","
    };
    let is_value = before.trim_end().ends_with([':', '[']);
    let as_field = match next {
        Some(':') => Some(""),
        _ if is_value || next == Some('(') => None,
        _ => Some(": 0"),
    };
    let mut items = Items::new();
    for rest in as_field
        .into_iter()
        .chain((next != Some(':')).then_some(""))
    {
        let probed = project.probe(path, [before, Probe::NAME, rest, comma, after].concat());
        items.extend(probed.names.into_iter().map(|(name, code)| {
            let kind = match code {
                "unknown-field" => Kind::Field,
                "unknown-component" => Kind::Component,
                "unknown-word" => Kind::Word,
                _ => Kind::Variant,
            };
            (name, kind)
        }));
    }
    items
}

/// The brackets that would close those which a text leaves open.
fn unclosed(text: &str) -> String {
    let mut closers = Vec::new();
    for character in text.chars() {
        match character {
            '(' => closers.push(')'),
            '[' => closers.push(']'),
            '{' => closers.push('}'),
            _ => _ = closers.pop_if(|last| *last == character),
        }
    }
    closers.into_iter().rev().collect()
}

fn in_text(project: &Project, path: &str, text: String, is_field: bool) -> Items {
    let Probed { game, files, names } = project.probe(path, text);
    let mut is_operand = !is_field && names.values().any(|&code| code == "unknown-name");
    let mut scene = game
        .symbols
        .of_kind(SymbolKind::Scene)
        .find_map(|(name, all)| {
            let file = all.iter().find(|it| it.role == Role::Define)?.span.file;
            (project.path_of_name(game.sources[file].name())? == path).then_some(name)
        });
    let mut items: Items = names.into_keys().map(|name| (name, Kind::Name)).collect();
    let add_all = |items: &mut Items, kind: SymbolKind| {
        let is_variable = matches!(
            kind,
            SymbolKind::Variable | SymbolKind::ActorVariable | SymbolKind::Table
        );
        let is_there = |name: &str| {
            kind == SymbolKind::Signal
                || game
                    .symbols
                    .occurrences(kind, name)
                    .iter()
                    .any(|it| it.role.provides())
        };
        let names = game
            .symbols
            .of_kind(kind)
            .map(|(name, _)| name)
            .filter(|name| is_there(name));
        items.extend(names.map(|name| {
            (
                name.to_owned(),
                if is_variable {
                    Kind::Variable
                } else {
                    Kind::Name
                },
            )
        }));
    };
    let functions = project.world.get_resource::<Functions>();
    for (kind, _) in KINDS {
        let mut probes = game
            .symbols
            .of_kind(kind)
            .filter(|(name, _)| name.ends_with(Probe::NAME));
        let Some((_, [probe, ..])) = probes.next() else {
            continue;
        };
        if probe.role == Role::Define {
            continue;
        }
        // The game's own check has the IDs of just the right scene.
        if kind != SymbolKind::Actor || items.is_empty() {
            add_all(&mut items, kind);
        }
        if kind == SymbolKind::ActorVariable {
            items.extend(
                functions
                    .into_iter()
                    .flat_map(Functions::field_names)
                    .map(|name| (name.into(), Kind::Variable)),
            );
        } else if kind == SymbolKind::Variable && probe.role != Role::Write {
            (is_operand, scene) = (true, probe.scene.as_deref());
        }
    }
    if is_operand {
        // What is left then are the locals.
        items.retain(|name, _| !game.symbols.is_defined(SymbolKind::Actor, name));
        add_all(&mut items, SymbolKind::Variable);
        add_all(&mut items, SymbolKind::Table);
        let scenes = game.scenes_seen_from(scene).unwrap_or_default();
        let ids = scenes
            .into_iter()
            .flat_map(|scene| &scene.ids)
            .chain(&game.persistent_ids);
        items.extend(
            ids.filter(|id| id.chars().all(is_in_word))
                .map(|id| (id.clone(), Kind::Name)),
        );
        let signatures = functions.into_iter().flat_map(Functions::signatures);
        items.extend(
            signatures.filter_map(|it| Some((it.split('(').next()?.into(), Kind::Function))),
        );
    }
    if items.is_empty()
        && files
            .paths_in_use()
            .iter()
            .any(|path| path.contains(Probe::NAME))
    {
        items = paths(project, &files);
    }
    items.retain(|name, _| !name.contains(Probe::NAME));
    items
}

/// The files that a game can name.
fn paths(project: &Project, files: &GameFiles) -> Items {
    let suffixes = project.world.resource::<Language>().file_suffixes();
    let all = suffixes.iter().flat_map(|suffix| files.list(suffix));
    let is_found_by_name = |path: &String| {
        [".scene.ron", ".prefab.ron", "game.ron"]
            .iter()
            .any(|it| path.ends_with(it))
    };
    all.filter(|path| !is_found_by_name(path))
        .map(|path| (path, Kind::File))
        .collect()
}

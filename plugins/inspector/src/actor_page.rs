//! One actor's tags, variables, components and rules, each with where it is written.

use bevy::reflect::ReflectRef;
use std::fmt::{self, Write};

use bevy::prelude::*;
use glyphstage_core::{ActorVariables, Roster, SpawnKey, Tags, placement_of};
use glyphstage_scene::{Game, Origin};
use glyphstage_schema::{Author, GameDef, Role, Span, SymbolKind};
use glyphstage_story::RuleStatus;

use crate::pages::{Link, Row, Subject, name_of};

/// A component such as a map's tiles would take long to print whole.
const MAX_VALUE_BYTES: usize = 600;

pub(crate) fn line_of(game: &GameDef, span: Span) -> String {
    let source = &game.sources[span.file];
    format!("{}:{}", source.name(), source.line_of(span.range().start).0)
}

/// Takes text until it has enough, and then fails.
struct Excerpt(String);

impl Write for Excerpt {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > MAX_VALUE_BYTES {
            self.0.push('…');
            return Err(fmt::Error);
        }
        Ok(())
    }
}

/// A value as Rust prints it, without the paths of its types.
fn excerpt(value: &dyn Reflect) -> String {
    let mut text = Excerpt(String::new());
    let _ = match value.reflect_ref() {
        ReflectRef::Enum(_) => write!(text, "{}({value:?})", value.reflect_short_type_path()),
        _ => write!(text, "{value:?}"),
    };
    let is_in_name = |it: char| it.is_alphanumeric() || it == '_';
    let mut parts: Vec<_> = text.0.split("::").collect();
    let last = parts.pop().unwrap_or_default();
    parts
        .into_iter()
        .map(|part| part.trim_end_matches(is_in_name))
        .chain([last])
        .collect()
}

pub(crate) fn rows(world: &World, key: SpawnKey) -> Vec<Row> {
    let Some(actor) = world
        .resource::<Roster>()
        .entity(key)
        .map(|it| world.entity(it))
    else {
        return vec![Row::new(
            format!("The actor {key} is not there in this tick."),
            "",
        )];
    };
    let game = world.get_resource::<Game>().map(Game::definition);
    let written = game
        .zip(actor.get::<Origin>())
        .and_then(|(game, origin)| origin.definition(game));
    let place = |span: Option<Span>| {
        game.zip(span)
            .map_or_else(default, |(game, span)| line_of(game, span))
    };
    let spans = written.map_or(&[][..], |written| &written.spans);
    let place_of_name = |kind, name: &str| {
        let occurrences = game.map_or(&[][..], |game| game.symbols.occurrences(kind, name));
        let within = |own: &Span| {
            occurrences
                .iter()
                .find(|it| it.role == Role::Define && own.contains(it.span))
        };
        place(spans.iter().rev().find_map(within).map(|it| it.span))
    };

    let at = placement_of(world, actor.id())
        .unwrap_or_default()
        .translation;
    let title = format!("{} at ({}, {})", name_of(world, actor.id()), at.x, at.y);
    let mut rows = vec![Row::new(title, place(spans.last().copied()))];
    for tag in actor.get::<Tags>().into_iter().flat_map(|tags| tags.iter()) {
        rows.push(Row::new(
            format!("#{tag}"),
            place_of_name(SymbolKind::Tag, tag),
        ));
    }
    for (name, value) in actor
        .get::<ActorVariables>()
        .into_iter()
        .flat_map(|own| own.values())
    {
        let note = place_of_name(SymbolKind::ActorVariable, name);
        rows.push(Row::of_value(
            Subject::OfActor(key, name.into()),
            value,
            note,
        ));
    }

    let types = world.resource::<AppTypeRegistry>().read();
    let mut components = Vec::new();
    for info in world.inspect_entity(actor.id()).into_iter().flatten() {
        let registration = info.type_id().and_then(|id| types.get(id));
        let Some((registration, reflect)) =
            registration.and_then(|it| Some((it, it.data::<ReflectComponent>()?)))
        else {
            continue;
        };
        let author = Author::of_path(registration.type_info().type_path());
        let is_for_authors = author == Author::Game
            || (author == Author::Kit && registration.contains::<ReflectDefault>());
        if let Some(value) = reflect.reflect(actor).filter(|_| is_for_authors) {
            let mut own = written
                .into_iter()
                .flat_map(|written| written.components.iter());
            let tree = own
                .rfind(|it| it.component_type() == registration.type_id())
                .and_then(|it| it.tree());
            components.push(Row::new(excerpt(value), place(tree.map(|tree| tree.span))));
        }
    }
    components.sort_by(|a, b| a.text.cmp(&b.text));
    rows.extend(components);

    for rule in RuleStatus::of(world, actor.id()) {
        let name = rule.name.map_or_else(default, |name| format!(" {name:?}"));
        let wait = rule
            .waits_at
            .map_or_else(default, |(command, _)| format!(", waiting at {command}"));
        rows.push(Row::new(
            format!("rule{name} when {}{wait}", rule.trigger),
            rule.place,
        ));
    }
    if let Some(parent) = actor.get::<ChildOf>().map(ChildOf::parent)
        && let Some(&parent_key) = world.get(parent)
    {
        rows.push(
            Row::new(format!("child of {}", name_of(world, parent)), "")
                .linked(Link::Actor(parent_key)),
        );
    }
    rows
}

//! The rows of each page.

use bevy::prelude::*;
use glyphstage_core::{Actor, ActorVariables, Faults, Roster, SpawnKey, Tags, Value, Variables};
use glyphstage_scene::{Game, Origin, OriginFile};
use glyphstage_schema::SymbolKind;
use glyphstage_story::RuleStatus;

use crate::{Panel, actor_page, line, timing};

const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Page {
    #[default]
    Actors,
    Variables,
    Waiting,
    Trace,
    Faults,
    Time,
}

impl Page {
    pub(crate) const ALL: [Self; 6] = [
        Self::Actors,
        Self::Variables,
        Self::Waiting,
        Self::Trace,
        Self::Faults,
        Self::Time,
    ];

    pub(crate) fn turned(self, is_backwards: bool) -> Self {
        let step = if is_backwards { Self::ALL.len() - 1 } else { 1 };
        Self::ALL[(self as usize + step) % Self::ALL.len()]
    }

    /// What shows in place of no rows.
    pub(crate) fn when_empty(self) -> &'static str {
        match self {
            Self::Waiting => "No rule is waiting.",
            Self::Trace => {
                "No rule has run since the inspector opened. Step back to see earlier ticks."
            }
            Self::Faults => "There have been no faults.",
            Self::Time => "No tick has run yet.",
            Self::Actors | Self::Variables => "There are none.",
        }
    }
}

/// A value whose changes can be looked for.
#[derive(Clone)]
pub(crate) enum Subject {
    Variable(String),
    OfActor(SpawnKey, String),
    Watch(String),
}

impl Subject {
    pub(crate) fn name(&self) -> &str {
        let (Self::Variable(name) | Self::OfActor(_, name) | Self::Watch(name)) = self;
        name
    }

    pub(crate) fn value(&self, world: &World) -> Value {
        match self {
            Self::Variable(name) => world.resource::<Variables>().value(name).clone(),
            Self::OfActor(key, name) => {
                let actor = world.resource::<Roster>().entity(*key);
                let own = actor.and_then(|actor| world.get::<ActorVariables>(actor));
                own.map_or_else(default, |own| own.value(name).clone())
            }
            Self::Watch(text) => line::evaluate(world, text, None).unwrap_or_default(),
        }
    }
}

/// What Enter does on a row.
#[derive(Clone)]
pub(crate) enum Link {
    Actor(SpawnKey),
    Value(Subject),
}

#[derive(Clone, Default)]
pub(crate) struct Row {
    pub(crate) text: String,
    /// Where it is written, or another aside.
    pub(crate) note: String,
    pub(crate) link: Option<Link>,
}

impl Row {
    pub(crate) fn new(text: impl Into<String>, note: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            note: note.into(),
            link: None,
        }
    }

    pub(crate) fn linked(self, link: Link) -> Self {
        Self {
            link: Some(link),
            ..self
        }
    }

    pub(crate) fn of_value(subject: Subject, value: &Value, note: String) -> Self {
        Self::new(format!("{} = {}", subject.name(), line::show(value)), note)
            .linked(Link::Value(subject))
    }
}

pub(crate) fn rows(world: &World, panel: &Panel, watches: &[String]) -> Vec<Row> {
    let mut rows = match (panel.page, panel.actor) {
        (Page::Actors, Some(key)) => actor_page::rows(world, key),
        (Page::Actors, None) => tree(world),
        (Page::Variables, _) => variables(world, watches),
        (Page::Waiting, _) => waiting(world),
        (Page::Trace, _) => panel.trace.iter().map(|line| Row::new(line, "")).collect(),
        (Page::Faults, _) => {
            let faults = world.resource::<Faults>().all().iter();
            faults
                .map(|fault| Row::new(fault.to_string(), ""))
                .collect()
        }
        (Page::Time, _) => timing::rows(world),
    };
    let wanted = panel.search.to_lowercase();
    rows.retain(|row| {
        [&row.text, &row.note]
            .iter()
            .any(|it| it.to_lowercase().contains(&wanted))
    });
    rows
}

/// An actor's ID, or else what it is made from and its number.
pub(crate) fn name_of(world: &World, actor: Entity) -> String {
    if let Some(id) = world.get::<Actor>(actor).and_then(Actor::id) {
        return id.to_owned();
    }
    let kind = world
        .get::<Origin>(actor)
        .map_or("", |origin| match &origin.file {
            OriginFile::Prefab(id, _) if origin.name.is_empty() => id,
            _ => {
                let own = origin.name.rsplit('/').next().unwrap_or_default();
                own.split(['@', '#']).next().unwrap_or_default()
            }
        });
    let key = world.get::<SpawnKey>(actor).copied().unwrap_or_default();
    format!("{kind} {key}").trim().to_owned()
}

fn actors(world: &World) -> impl Iterator<Item = Entity> {
    let all = world.resource::<Roster>().iter();
    all.filter(|&entity| world.get::<Actor>(entity).is_some())
}

fn tree(world: &World) -> Vec<Row> {
    let is_actor = |entity| world.get::<Actor>(entity).is_some();
    let is_root = |&actor: &Entity| {
        world
            .get::<ChildOf>(actor)
            .is_none_or(|it| !is_actor(it.parent()))
    };
    let mut waiting: Vec<_> = actors(world)
        .filter(is_root)
        .map(|root| (root, 0))
        .collect();
    waiting.reverse();
    let mut rows = Vec::new();
    while let Some((actor, depth)) = waiting.pop() {
        let entity = world.entity(actor);
        let mut notes: Vec<_> = entity
            .get::<Tags>()
            .into_iter()
            .flat_map(|tags| tags.iter())
            .map(|tag| format!("#{tag}"))
            .collect();
        if entity.contains::<bevy::ecs::entity_disabling::Disabled>() {
            notes.push("disabled".into());
        }
        let row = Row::new("  ".repeat(depth) + &name_of(world, actor), notes.join(" "));
        rows.push(row.linked(Link::Actor(entity.get().copied().unwrap_or_default())));
        let children = entity
            .get::<Children>()
            .filter(|_| depth < MAX_DEPTH)
            .into_iter()
            .flatten();
        waiting.extend(
            children
                .rev()
                .filter(|&&child| is_actor(child))
                .map(|&child| (child, depth + 1)),
        );
    }
    rows
}

fn variables(world: &World, watches: &[String]) -> Vec<Row> {
    let first = watches
        .iter()
        .map(|text| match line::evaluate(world, text, None) {
            Ok(value) => Row::of_value(Subject::Watch(text.clone()), &value, "watched".into()),
            Err(cause) => Row::new(format!("{text}: {cause}"), "watched"),
        });
    let game = world.get_resource::<Game>().map(Game::definition);
    let own = world.resource::<Variables>().values().map(|(name, value)| {
        let place = game.and_then(|game| {
            let mut places = game.symbols.occurrences(SymbolKind::Variable, name).iter();
            Some(actor_page::line_of(
                game,
                places.find(|it| it.role.provides())?.span,
            ))
        });
        Row::of_value(
            Subject::Variable(name.into()),
            value,
            place.unwrap_or_default(),
        )
    });
    first.chain(own).collect()
}

fn waiting(world: &World) -> Vec<Row> {
    let mut rows = Vec::new();
    for actor in actors(world) {
        for rule in RuleStatus::of(world, actor) {
            if let Some((command, place)) = rule.waits_at {
                let text = format!(
                    "{}: {} waits at {command}",
                    name_of(world, actor),
                    rule.trigger
                );
                let key = world.get(actor).copied().unwrap_or_default();
                rows.push(Row::new(text, place).linked(Link::Actor(key)));
            }
        }
    }
    rows
}

//! The names that a game defines, and each place where one is written.

use std::collections::BTreeSet;
use std::ops::Range;

use glyphstage_schema::{GameDef, Occurrence, Role, SymbolKind};
use serde_json::{Value, json};

use crate::project::Project;
use crate::text::{range_of, whole_words};

/// Each kind of name, with what a sentence calls it.
pub(crate) const KINDS: [(SymbolKind, &str); 10] = [
    (SymbolKind::Scene, "scene"),
    (SymbolKind::Prefab, "prefab"),
    (SymbolKind::Actor, "actor"),
    (SymbolKind::Variable, "game's variable"),
    (SymbolKind::ActorVariable, "actors' variable"),
    (SymbolKind::Signal, "signal"),
    (SymbolKind::Tag, "tag"),
    (SymbolKind::Clip, "clip"),
    (SymbolKind::Table, "table"),
    (SymbolKind::Script, "script"),
];

/// One place where a name stands.
#[derive(Clone)]
pub(crate) struct Place {
    pub(crate) path: String,
    /// The name itself. It is empty for a file that is named after it.
    pub(crate) bytes: Range<usize>,
    pub(crate) role: Role,
}

pub(crate) struct Name {
    pub(crate) kind: SymbolKind,
    pub(crate) text: String,
    /// Where it was asked about.
    pub(crate) bytes: Range<usize>,
    pub(crate) places: Vec<Place>,
}

/// Where a name is spelt out in an occurrence, which can be a whole value.
pub(crate) fn spelling(
    game: &GameDef,
    kind: SymbolKind,
    name: &str,
    occurrence: &Occurrence,
) -> Option<Range<usize>> {
    let (text, start) = (
        game.sources.text(occurrence.span),
        occurrence.span.range().start,
    );
    if occurrence.role == Role::Define && matches!(kind, SymbolKind::Scene | SymbolKind::Prefab) {
        return Some(start..start);
    }
    let mut found = whole_words(text, name);
    // In `"boss.boss"`, the actor comes first and its variable last.
    let at = if kind == SymbolKind::ActorVariable {
        found.last()
    } else {
        found.next()
    };
    at.map(|at| start + at..start + at + name.len())
}

/// The name that is written at an offset.
pub(crate) fn at(project: &mut Project, path: &str, offset: usize) -> Option<Name> {
    let game = project.game();
    let path_of =
        |occurrence: &Occurrence| project.path_of_name(game.sources[occurrence.span.file].name());
    let mut candidates = Vec::new();
    for (kind, _) in KINDS {
        for (name, occurrences) in game.symbols.of_kind(kind) {
            let near = occurrences
                .iter()
                .filter(|it| (it.span.range().start..=it.span.range().end).contains(&offset));
            for occurrence in near.filter(|it| path_of(it).as_deref() == Some(path)) {
                let own = spelling(&game, kind, name, occurrence);
                let bytes = own.filter(|bytes| {
                    !bytes.is_empty() && (bytes.start..=bytes.end).contains(&offset)
                });
                candidates.extend(bytes.map(|bytes| (kind, name, occurrence, bytes)));
            }
        }
    }
    let (kind, name, own, bytes) = candidates
        .into_iter()
        .min_by_key(|(.., bytes)| bytes.len())?;

    let all = game.symbols.occurrences(kind, name);
    // Scenes can each have an actor of one ID, unless something that they share names it.
    let is_local = kind == SymbolKind::Actor
        && !game.persistent_ids.contains(name)
        && all.iter().all(|it| {
            it.scene
                .as_deref()
                .is_some_and(|scene| scene != GameDef::GAME_WIDE)
        });
    let mut scenes = BTreeSet::from([&own.scene]);
    // A file that several scenes include ties their actors of that ID together.
    while let Some(sharer) = all.iter().find(|it| {
        let shares = |other: &Occurrence| other.span == it.span && scenes.contains(&other.scene);
        is_local && !scenes.contains(&it.scene) && all.iter().any(shares)
    }) {
        scenes.insert(&sharer.scene);
    }
    let (mut places, mut seen) = (Vec::new(), BTreeSet::new());
    for occurrence in all
        .iter()
        .filter(|it| !is_local || scenes.contains(&it.scene))
    {
        if let Some(bytes) = spelling(&game, kind, name, occurrence)
            && let Some(path) =
                path_of(occurrence).filter(|path| seen.insert((path.clone(), bytes.start)))
        {
            places.push(Place {
                path,
                bytes,
                role: occurrence.role,
            });
        }
    }
    Some(Name {
        kind,
        text: name.to_owned(),
        bytes,
        places,
    })
}

fn locations<'a>(project: &Project, places: impl Iterator<Item = &'a Place>) -> Value {
    let location = |place: &Place| json!({"uri": project.uri(&place.path), "range": range_of(&project.source(&place.path), place.bytes.clone())});
    places.map(location).collect()
}

impl Name {
    /// Where it is declared, or else where it is set.
    fn origins(&self) -> impl Iterator<Item = &Place> {
        let is_declared = self.places.iter().any(|place| place.role == Role::Define);
        let wanted = if is_declared {
            Role::Define
        } else {
            Role::Write
        };
        self.places.iter().filter(move |place| place.role == wanted)
    }

    pub(crate) fn definitions(&self, project: &Project) -> Value {
        locations(project, self.origins())
    }

    pub(crate) fn references(&self, project: &Project, with_declarations: bool) -> Value {
        locations(
            project,
            self.places
                .iter()
                .filter(|place| with_declarations || place.role != Role::Define),
        )
    }

    /// Markdown that says what it is, with the line that brings it into being.
    pub(crate) fn explain(&self, project: &Project) -> String {
        let noun = KINDS
            .iter()
            .find(|(kind, _)| *kind == self.kind)
            .map_or("", |(_, noun)| noun);
        let origin = self.origins().next().map(|place| {
            let source = project.source(&place.path);
            let (number, start) = source.line_of(place.bytes.start.min(source.text().len()));
            let line = source.text()[start..]
                .lines()
                .next()
                .unwrap_or_default()
                .trim();
            format!(
                ", from {}:{number}\n\n```ron\n{}\n```",
                place.path,
                &line[..line.floor_char_boundary(200)]
            )
        });
        format!("The {noun} `{}`{}", self.text, origin.unwrap_or_default())
    }
}

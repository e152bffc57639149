//! Renames a name throughout a game, and tells old saves of it.

mod old_names;
mod unseen;

use std::collections::BTreeMap;
use std::ops::Range;

use glyphstage_schema::{GameDef, Problem, SymbolKind};
use serde_json::{Value, json};

use crate::names::{KINDS, Name};
use crate::project::{GAME_FILE, Project};
use crate::text::{is_in_word, range_of, whole_words};

/// A stretch of a file with the text that replaces it.
type Edit = (Range<usize>, String);
/// By path.
type Edits = BTreeMap<String, Vec<Edit>>;

fn edited(project: &Project, edits: &Edits) -> BTreeMap<String, String> {
    let apply = |(path, edits): (&String, &Vec<Edit>)| {
        let (mut text, mut edits) = (project.source(path).text().to_string(), edits.clone());
        edits.sort_by_key(|(bytes, _)| std::cmp::Reverse(bytes.start));
        for (bytes, new) in edits {
            text.replace_range(bytes, &new);
        }
        (path.clone(), text)
    };
    edits.iter().map(apply).collect()
}

/// The name where it stands in the fields of a translation's texts, such as `{gold}`.
fn in_fields(text: &str, name: &Name) -> Vec<Range<usize>> {
    let is_field = match name.kind {
        SymbolKind::ActorVariable => true,
        SymbolKind::Variable | SymbolKind::Actor | SymbolKind::Table => false,
        _ => return Vec::new(),
    };
    let is_meant = |&at: &usize| {
        let before = text[..at].rsplit('\n').next().unwrap_or_default();
        before
            .rfind('{')
            .filter(|&open| Some(open) > before.rfind('}'))
            .is_some_and(|open| {
                before.ends_with('.') == is_field
                    && before[open..].matches('\'').count().is_multiple_of(2)
            })
    };
    let found = whole_words(text, &name.text).filter(is_meant);
    found.map(|at| at..at + name.text.len()).collect()
}

/// How often each name stands in a game, with `old` counted as `new`.
fn census<'a>(
    game: &'a GameDef,
    old: &Name,
    new: &'a str,
) -> BTreeMap<(SymbolKind, &'a str), usize> {
    let mut counts = BTreeMap::new();
    for (kind, _) in KINDS {
        for (name, occurrences) in game.symbols.of_kind(kind) {
            let name = if kind == old.kind && name == old.text {
                new
            } else {
                name
            };
            *counts.entry((kind, name)).or_default() += occurrences.len();
        }
    }
    counts
}

/// Refuses a renamed game that has a new problem, or in which some word has come to mean another thing.
fn compare(game: &GameDef, renamed: &GameDef, name: &Name, new: &str) -> Result<(), String> {
    let (before, after) = (game.report.problems(), renamed.report.problems());
    let is_worse = renamed.report.has_errors() || after.len() > before.len();
    let is_new = |problem: &&Problem| before.iter().all(|old| old.cause != problem.cause);
    if let Some(problem) = after.iter().find(is_new).filter(|_| is_worse) {
        return Err(format!(
            "That would break {}: {}",
            problem.file,
            problem.message()
        ));
    }
    if census(game, name, new) != census(renamed, name, new) {
        return Err(format!(
            "`{new}` means something else in one of the game's expressions."
        ));
    }
    Ok(())
}

pub(crate) fn rename(project: &mut Project, name: &Name, new: &str) -> Result<Value, String> {
    let game = project.game();
    if game.report.has_errors() {
        return Err(
            "The game has errors, which may hide uses of the name. Mend them first.".into(),
        );
    }
    if new.is_empty() || !new.chars().all(|it| is_in_word(it) || it == '-') {
        return Err("A name has only letters, digits, `_` and `-`.".into());
    }
    let taken = game.symbols.occurrences(name.kind, new);
    if !taken.is_empty() && name.kind != SymbolKind::Actor {
        return Err(format!("The game has a `{new}` already."));
    }

    unseen::refuse(project, &game, name)?;

    let (mut edits, mut moved) = (Edits::new(), None);
    for place in &name.places {
        if place.bytes.is_empty() {
            let (folder, file) = place
                .path
                .split_at(place.path.rfind('/').map_or(0, |at| at + 1));
            moved = Some((
                place.path.clone(),
                format!("{folder}{}", file.replacen(&name.text, new, 1)),
            ));
        } else {
            edits
                .entry(place.path.clone())
                .or_default()
                .push((place.bytes.clone(), new.to_owned()));
        }
    }
    for path in project.list(".po") {
        for bytes in in_fields(project.source(&path).text(), name) {
            let list = edits.entry(path.clone()).or_default();
            if list.iter().all(|(known, _)| *known != bytes) {
                list.push((bytes, new.to_owned()));
            }
        }
    }
    for edit in old_names::edits(project.source(GAME_FILE).text(), name, new) {
        edits.entry(GAME_FILE.into()).or_default().push(edit);
    }

    let mut texts = edited(project, &edits);
    if let Some((from, to)) = &moved {
        let text = texts.get(from).cloned();
        texts.insert(
            to.clone(),
            text.unwrap_or_else(|| project.source(from).text().to_string()),
        );
    }
    let (renamed, _) = project.read_moved(texts, moved.as_ref().map(|(from, _)| from.as_str()));
    compare(&game, &renamed, name, new)?;

    let text_edits = edits.iter().map(|(path, edits)| {
        let source = project.source(path);
        let list = edits.iter().map(
            |(bytes, text)| json!({"range": range_of(&source, bytes.clone()), "newText": text}),
        );
        (project.uri(path), list.collect::<Value>())
    });
    let Some((from, to)) = &moved else {
        return Ok(json!({"changes": text_edits.collect::<Value>()}));
    };
    let changes = text_edits
        .map(|(uri, edits)| json!({"textDocument": {"uri": uri, "version": null}, "edits": edits}));
    let move_file =
        json!({"kind": "rename", "oldUri": project.uri(from), "newUri": project.uri(to)});
    Ok(json!({"documentChanges": changes.chain([move_file]).collect::<Value>()}))
}

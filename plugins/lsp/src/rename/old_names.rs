//! Keeps `renamed` in `game.ron` up to date, so that saves follow a rename.

use glyphstage_schema::{FileId, SymbolKind, SyntaxNode, SyntaxValue, parse};

use super::Edit;
use crate::names::Name;

/// The edits of `game.ron`, whose text this is.
pub(super) fn edits(text: &str, old: &Name, new: &str) -> Vec<Edit> {
    let list = match old.kind {
        SymbolKind::Scene => "scenes",
        SymbolKind::Prefab => "prefabs",
        SymbolKind::Actor => "actors",
        SymbolKind::Variable | SymbolKind::ActorVariable => "variables",
        _ => return Vec::new(),
    };
    let game = parse(FileId::default(), text).root;
    let entry = format!("{:?}: {new:?}", old.text);
    let first_in = |node: &SyntaxNode, bracket, addition: String| {
        let start = node.span.range().start;
        let inside = text[node.span.range()]
            .find(bracket)
            .map(|at| start + at + 1);
        Vec::from_iter(inside.map(|at| {
            let is_on_lines = text[at..].starts_with(['\r', '\n']);
            (
                at..at,
                if is_on_lines {
                    format!("\n    {addition},")
                } else {
                    format!("{addition}, ")
                },
            )
        }))
    };
    let Some(renamed) = game.get("renamed") else {
        return first_in(&game, '(', format!("renamed: ({list}: {{{entry}}})"));
    };
    let Some(
        map @ SyntaxNode {
            value: SyntaxValue::Map(entries),
            ..
        },
    ) = renamed.get(list)
    else {
        return first_in(renamed, '(', format!("{list}: {{{entry}}}"));
    };
    // A name that comes back is no longer an old one.
    let (returning, others): (Vec<_>, Vec<_>) = entries
        .iter()
        .partition(|(key, _)| key.as_text() == Some(new));
    let mut edits = match returning.first() {
        Some((key, value)) => vec![(key.span.range().start..value.span.range().end, entry)],
        None => first_in(map, '{', entry),
    };
    let outdated = others
        .iter()
        .filter(|(_, value)| value.as_text() == Some(&old.text));
    edits.extend(outdated.map(|(_, value)| (value.span.range(), format!("{new:?}"))));
    edits
}

//! Finds the texts that may come to stand for a name in play, which no check can follow.

use std::collections::BTreeSet;

use glyphstage_schema::{FileId, GameDef, SymbolKind, SyntaxNode, SyntaxValue, parse};

use crate::names::{KINDS, Name, spelling};
use crate::project::Project;
use crate::text::whole_words;

/// The fields whose texts are values, which a rule can use as a name.
const DATA: [&str; 3] = ["tables", "variables", "profile"];

/// Whether filling in a text's fields, as in `door{n}`, could give a name.
fn could_spell(template: &str, name: &str) -> bool {
    let ends = template.split_once('{').zip(template.rsplit_once('}'));
    ends.is_some_and(|((first, _), (_, last))| {
        let rest = name
            .strip_prefix(first)
            .and_then(|it| it.strip_suffix(last));
        !(first.is_empty() && last.is_empty()) && rest.is_some_and(|it| !it.is_empty())
    })
}

struct Search<'a> {
    name: &'a Name,
    text: &'a str,
    /// Where the names that the game's check has understood begin.
    understood: BTreeSet<usize>,
}

impl Search<'_> {
    /// The offset of the first such text in a value.
    fn find(&self, node: &SyntaxNode, is_data: bool) -> Option<usize> {
        if let Some(value) = node.as_text() {
            return self.find_in_text(value, node, is_data);
        }
        match (&node.value, node.fields()) {
            (SyntaxValue::Map(entries), _) => {
                entries.iter().find_map(|(_, it)| self.find(it, is_data))
            }
            (_, Some(fields)) => fields
                .iter()
                .find_map(|field| self.find(&field.value, is_data || DATA.contains(&&*field.name))),
            _ => node.children().find_map(|it| self.find(it, is_data)),
        }
    }

    fn find_in_text(&self, value: &str, node: &SyntaxNode, is_data: bool) -> Option<usize> {
        let (name, bytes) = (self.name.text.as_str(), node.span.range());
        let is_field = self.name.kind == SymbolKind::ActorVariable;
        if !is_field && could_spell(value, name) {
            return Some(bytes.start);
        }
        let mut found = whole_words(&self.text[bytes.clone()], name).map(|at| bytes.start + at);
        found.find(|&at| {
            let (before, after) = (&self.text[..at], &self.text[at + name.len()..]);
            let is_quoted = before.trim_end_matches('#').ends_with('\'') && after.starts_with('\'');
            let is_suspect = is_quoted
                || if is_field {
                    before.ends_with('.')
                } else {
                    is_data && value == name
                };
            is_suspect && !self.understood.contains(&at)
        })
    }
}

/// Fails, with the place, if the game has such a text for a name.
pub(super) fn refuse(project: &Project, game: &GameDef, name: &Name) -> Result<(), String> {
    // No text is ever taken for the name of one of these.
    if matches!(name.kind, SymbolKind::Variable | SymbolKind::Table) {
        return Ok(());
    }
    for path in project.list(".ron") {
        let source = project.source(&path);
        let places = KINDS.iter().flat_map(|&(kind, _)| {
            let all = game.symbols.occurrences(kind, &name.text).iter();
            let here = all.filter(|it| {
                project
                    .path_of_name(game.sources[it.span.file].name())
                    .as_ref()
                    == Some(&path)
            });
            here.filter_map(move |it| Some(spelling(game, kind, &name.text, it)?.start))
        });
        let search = Search {
            name,
            text: source.text(),
            understood: places.collect(),
        };
        if let Some(at) = search.find(&parse(FileId::default(), search.text).root, false) {
            let (line, _) = source.line_of(at);
            return Err(format!(
                "A text at {path}:{line} may stand for `{}` in play, so rename it by hand.",
                name.text
            ));
        }
    }
    Ok(())
}

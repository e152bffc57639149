//! A game's problems, and the quick fixes for them.

use std::collections::BTreeMap;
use std::ops::Range;

use glyphstage_schema::{Problem, Source};
use serde_json::{Value, json};

use crate::project::{GAME_FILE, Project};
use crate::text::range_of;

fn bytes_of(problem: &Problem) -> Range<usize> {
    problem
        .range
        .as_ref()
        .map_or(0..0, |range| range.bytes.clone())
}

fn diagnostic(problem: &Problem, source: &Source) -> Value {
    json!({
        "range": range_of(source, bytes_of(problem)),
        "severity": if problem.is_warning { 2 } else { 1 },
        "code": problem.code,
        "source": "glyphstage",
        "message": problem.message(),
    })
}

/// The diagnostics by URI. Each open file has a list, even if it is empty.
pub(crate) fn all(project: &mut Project) -> BTreeMap<String, Vec<Value>> {
    let game = project.game();
    let open = project.open.values();
    let mut all: BTreeMap<_, _> = open.map(|it| (it.uri.clone(), Vec::new())).collect();
    for of_file in game.report.problems().chunk_by(|a, b| a.file == b.file) {
        let path = project
            .path_of_name(&of_file[0].file)
            .unwrap_or(GAME_FILE.into());
        let source = project.source(&path);
        let list = all.entry(project.uri(&path)).or_default();
        list.extend(of_file.iter().map(|problem| diagnostic(problem, &source)));
    }
    all
}

pub(crate) fn quick_fixes(project: &mut Project, path: &str, bytes: Range<usize>) -> Value {
    let (game, source) = (project.game(), project.source(path));
    let fix = |problem: &Problem| {
        let (own, suggestion) = (bytes_of(problem), problem.suggestion.as_ref()?);
        let is_here = own.start <= bytes.end
            && bytes.start <= own.end
            && project.path_of_name(&problem.file)? == path;
        let replaced = suggestion.range.as_ref().filter(|_| is_here)?;
        let edit = json!({"range": range_of(&source, replaced.bytes.clone()), "newText": suggestion.replacement});
        Some(json!({
            "title": format!("Write `{}`", suggestion.replacement),
            "kind": "quickfix",
            "isPreferred": true,
            "diagnostics": [diagnostic(problem, &source)],
            "edit": {"changes": {project.uri(path): [edit]}},
        }))
    };
    game.report.problems().iter().filter_map(fix).collect()
}

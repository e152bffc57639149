//! `check` and `lsp`.

use std::io::{self, Write};
use std::path::Path;

use include_dir::{Dir, File, include_dir};
use serde_json::{Value, json};

use super::{Failure, Launcher, tell, tell_warnings};
use crate::lsp::{Reference, serve_stdio};
use crate::scene::{Game, Report};
use crate::schema::{Location, Problem};

/// What an editor shows of the kit's components, words and functions: the tables of the manual.
fn reference() -> Reference {
    static PAGES: Dir = include_dir!("$CARGO_MANIFEST_DIR/docs/reference");
    Reference::new(PAGES.files().filter_map(File::contents_utf8))
}

fn range_json(range: Option<&Location>) -> Option<Value> {
    let place = |(line, column)| json!({"line": line, "column": column});
    range.map(|range| json!({"start": place(range.start), "end": place(range.end)}))
}

fn problem_json(problem: &Problem) -> Value {
    let suggestion = problem.suggestion.as_ref();
    json!({
        "file": problem.file,
        "severity": if problem.is_warning { "warning" } else { "error" },
        "code": problem.code,
        "message": problem.message(),
        "range": range_json(problem.range.as_ref()),
        "suggestion": suggestion.map(|it| json!({"replacement": it.replacement, "range": range_json(it.range.as_ref())})),
    })
}

fn print_json(report: &Report) -> Result<(), Failure> {
    let problems: Value = report.problems().iter().map(problem_json).collect();
    writeln!(io::stdout(), "{problems}").map_err(|error| Failure::Other(error.to_string()))?;
    if report.has_errors() {
        Err(Failure::Status(1))
    } else {
        Ok(())
    }
}

impl Launcher {
    pub(super) fn check(self, path: Option<&Path>, as_json: bool) -> Result<(), Failure> {
        let game = self
            .source(path)
            .and_then(|source| Game::load(&source, self.app.world()));
        if as_json {
            return print_json(game.as_ref().map_or_else(|report| report, Game::warnings));
        }
        let game = game?;
        tell_warnings(&game);
        let scenes: Vec<_> = game.scene_ids().collect();
        tell(format!(
            "{}: no faults in {}",
            game.title(),
            scenes.join(", ")
        ));
        Ok(())
    }

    pub(super) fn serve_editor(self) -> Result<(), Failure> {
        serve_stdio(self.app.world(), &reference()).map_err(|error| {
            let message = error.to_string();
            Failure::Other(message.lines().next().unwrap_or_default().to_owned())
        })
    }
}

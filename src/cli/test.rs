//! `test`.

use std::process::Command;

use super::arguments::TestOptions;
use super::{Failure, Launcher, prepare_for, tell, tell_faults, tell_warnings};
use crate::core::GameFiles;
use crate::replay::{Script, ScriptStart};
use crate::save::Saves;
use crate::scene::{Game, GameSource};

const FOLDER: &str = "tests/";
const SUFFIX: &str = ".input";

impl Launcher {
    pub(super) fn test(self, options: &TestOptions) -> Result<(), Failure> {
        let source = self.source(options.path.as_deref())?;
        if let Some(name) = &options.only {
            let folder = source.files().display(FOLDER);
            self.play_test(source, name.strip_prefix(&folder).unwrap_or(name))?;
            tell(format!("ok      {name}"));
            return Ok(());
        }
        tell_warnings(&Game::load(&source, self.app.world())?);
        let paths = source.files().list(SUFFIX);
        let names: Vec<_> = paths
            .iter()
            .filter_map(|it| it.strip_prefix(FOLDER))
            .collect();
        if names.is_empty() {
            let folder = source.files().display(FOLDER);
            return Err(Failure::Other(format!(
                "there is no `*{SUFFIX}` script under {folder}"
            )));
        }
        let mut failures = 0;
        for name in &names {
            let (has_passed, messages) = play_apart(options, name)
                .map_err(|it| Failure::Other(format!("cannot run a test: {it}")))?;
            tell(format!(
                "{}  {name}",
                if has_passed { "ok    " } else { "FAILED" }
            ));
            if !has_passed {
                tell(messages);
                failures += 1;
            }
        }
        tell(format!(
            "{} passed, {failures} failed",
            names.len() - failures
        ));
        if failures == 0 {
            Ok(())
        } else {
            Err(Failure::Status(1))
        }
    }

    fn play_test(self, source: GameSource, name: &str) -> Result<(), Failure> {
        let (files, path) = (source.files().clone(), format!("{FOLDER}{name}"));
        let (shown, text) = (files.display(&path), read(&files, &path)?);
        let start = ScriptStart::parse(&shown, &text)?;
        let mut game = self.start_headless(&prepare_for(&start, source))?;
        let script = Script::parse(&shown, &text, game.world().resource())?;
        if let Some(save) = &start.save {
            let path = beside(&path, save);
            let refused = |error| Failure::Other(format!("{}: {error}", files.display(&path)));
            Saves::import(game.world_mut(), read(&files, &path)?).map_err(refused)?;
            Saves::deliver_now(game.world_mut());
        }
        let player = game.world_mut().spawn(script).id();
        while !Script::catch_up(game.world_mut(), player) && game.app_mut().should_exit().is_none()
        {
            game.step(1);
        }
        let script = game.world().get::<Script>(player);
        tell_faults(game.world(), script)?;
        if script.is_some_and(Script::has_checks) {
            return Err(Failure::Other(format!(
                "{shown}: the game quit before all that is expected had been checked"
            )));
        }
        Ok(())
    }
}

/// A game's own plugins can be added to only one app, so each script has a process of its own.
fn play_apart(options: &TestOptions, name: &str) -> std::io::Result<(bool, String)> {
    let output = Command::new(std::env::current_exe()?)
        .args(["test", &format!("--only={name}"), "--"])
        .args(&options.path)
        .output()?;
    Ok((
        output.status.success(),
        String::from_utf8_lossy(&output.stderr).into(),
    ))
}

fn read(files: &GameFiles, path: &str) -> Result<String, Failure> {
    let text = files.read_text(path);
    text.map_err(|error| Failure::Other(format!("{}: {error}", files.display(path))))
}

/// The game's path of a file that another names from its own folder.
fn beside(path: &str, name: &str) -> String {
    let mut parts: Vec<_> = path.split('/').collect();
    parts.pop();
    for part in name.split('/').filter(|part| *part != ".") {
        if part != ".." || parts.pop().is_none() {
            parts.push(part);
        }
    }
    parts.join("/")
}

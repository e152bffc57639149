//! `export` and `licenses`.

mod program;
mod site;
mod web_player;

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

use super::arguments::ExportOptions;
use super::{Failure, Launcher, tell, tell_warnings};
use crate::bundle::Bundle;
use crate::core::{GameFiles, printable};
use crate::scene::Game;
use crate::schema::Language;

/// Those of the kit, of its font and of the crates that it is built from. `.ci/notices` writes it.
const NOTICES: &str = include_str!("notices.txt");
/// Loading reads every such file that a game uses, so one that it has not read is no part of it.
const TEXT_SUFFIXES: [&str; 4] = [".ron", ".tmx", ".tsx", ".tx"];

impl Launcher {
    pub(super) fn export(self, options: &ExportOptions) -> Result<(), Failure> {
        let path = options.path.as_deref();
        if let Some(file) = path.filter(|it| it.is_file() && !it.ends_with("game.ron")) {
            return Err(Failure::in_file(
                file,
                "a game is exported by its folder, and not by one of its files",
            ));
        }
        let game = Game::load(&self.source(path)?, self.app.world())?;
        tell_warnings(&game);
        let bundle = self.bundle(game.files(), path.is_none(), &options.out)?;
        let bytes =
            postcard::to_stdvec(&bundle).map_err(|error| Failure::Other(error.to_string()))?;
        if options.web {
            let site = site::Site::at(&options.out, options.zip)?;
            let player = web_player::get(self.kit_source.as_ref())?;
            site.write(
                game.title(),
                &player,
                &bundle,
                &bytes,
                &licenses(game.files()),
            )
        } else {
            let out = program::write(&options.out, &bytes)?;
            tell(format!(
                "Wrote {}, which plays {} with nothing else.",
                out.display(),
                game.title()
            ));
            Ok(())
        }
    }

    /// Takes what loading has read, what a rule could name as it plays, and the licences.
    fn bundle(&self, files: &GameFiles, is_own: bool, out: &Path) -> Result<Bundle, Failure> {
        let mut paths: BTreeSet<_> = files
            .paths_in_use()
            .into_iter()
            .filter(|path| files.read(path).is_ok())
            .collect();
        // A game's own Rust can read any of its files.
        let takes_all = is_own && self.kit_source.is_none();
        let suffixes = self.app.world().resource::<Language>().file_suffixes();
        let can_be_named = |path: &str| {
            suffixes.iter().any(|it| {
                !TEXT_SUFFIXES.contains(&it.as_str()) && path.to_lowercase().ends_with(it)
            })
        };
        let out = out.canonicalize().ok();
        let is_output = |path: &str| {
            let full = files
                .folder()
                .and_then(|folder| folder.join(path).canonicalize().ok());
            full.zip(out.as_ref())
                .is_some_and(|(full, out)| full.starts_with(out))
        };
        let others =
            own_paths(files).filter(|path| !(path.starts_with("tests/") || is_output(path)));
        paths.extend(others.filter(|path| takes_all || can_be_named(path) || is_license(path)));
        let read = |path: String| match files.read(&path) {
            Ok(bytes) => Ok((path, bytes.to_vec())),
            Err(error) => Err(Failure::Other(format!("{}: {error}", files.display(&path)))),
        };
        Ok(Bundle {
            is_own,
            files: paths.into_iter().map(read).collect::<Result<_, _>>()?,
        })
    }
}

/// The visible files, without the sites that have been exported into the game's folder.
fn own_paths(files: &GameFiles) -> impl Iterator<Item = String> {
    let is_in_site = |path: &str| {
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        folders.any(|folder| {
            files
                .folder()
                .is_some_and(|root| root.join(folder).join(site::MARKER).exists())
        })
    };
    files
        .list("")
        .into_iter()
        .filter(move |path| !is_in_site(path))
}

fn is_license(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    let is_text = name
        .rsplit_once('.')
        .is_none_or(|(_, suffix)| ["txt", "md"].contains(&suffix));
    is_text
        && ["licen", "copying", "notice", "credits", "ofl"]
            .iter()
            .any(|start| name.starts_with(start))
}

/// The game's own licences, and then the kit's.
fn licenses(files: &GameFiles) -> String {
    let own = own_paths(files).filter(|path| is_license(path));
    let texts = own.filter_map(|path| {
        Some(format!(
            "==== {path}\n\n{}\n\n",
            String::from_utf8_lossy(&files.read(&path).ok()?).replace('\r', "")
        ))
    });
    texts.chain([NOTICES.into()]).collect()
}

pub(super) fn print_licenses(files: &GameFiles) -> Result<(), Failure> {
    match io::stdout().write_all(printable(&licenses(files).replace('\t', "    ")).as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Failure::Other(format!(
            "cannot write the licences: {error}"
        ))),
        _ => Ok(()),
    }
}

//! `translate`, and `sim --language`.

use std::fs;
use std::path::Path;

use bevy::prelude::*;

use super::{Failure, Launcher, tell};
use crate::core::{FileError, FolderStorage, LanguageTag, PlayerSettings, Storage};
use crate::scene::{Game, GameSource};
use crate::text::Translations;

impl Launcher {
    pub(super) fn translate(
        mut self,
        path: Option<&Path>,
        language: LanguageTag,
    ) -> Result<(), Failure> {
        let game = Game::load(
            &GameSource::open(path.unwrap_or(Path::new(".")))?,
            self.app.world(),
        )?;
        game.start(self.app.world_mut());
        let (game, translations) = (
            self.app.world().resource::<Game>(),
            self.app.world().resource::<Translations>(),
        );
        let name = translations.path_of(language);
        let folder = game
            .files()
            .folder()
            .ok_or(Failure::Usage("the game must be in a folder".into()))?;
        let file = folder.join(&name);
        let old = match game.files().read_text(&name) {
            Err(FileError::Missing) => String::new(),
            old => old.map_err(|error| Failure::in_file(&file, error))?,
        };
        let text = translations.updated_po(&old, language, game.title());
        let text = text.map_err(|error| Failure::in_file(&file, error))?;
        let (languages, name) = name.split_once('/').unwrap_or_default();
        fs::create_dir_all(folder.join(languages))
            .and_then(|()| FolderStorage(folder.join(languages)).write(name, &text))
            .map_err(|error| Failure::in_file(&file, error))?;
        tell(format!("Wrote {}", file.display()));
        Ok(())
    }
}

/// Shows the game in one of its languages.
pub(super) fn speak(world: &mut World, wanted: LanguageTag) -> Result<(), Failure> {
    let translations = world.resource::<Translations>();
    let Some(language) = translations.best_for([wanted]) else {
        let known: Vec<_> = translations.languages().map(String::from).collect();
        return Err(Failure::Usage(format!(
            "the game has no language `{wanted}` among: {}",
            known.join(", ")
        )));
    };
    world.resource_mut::<PlayerSettings>().language = Some(language);
    Ok(())
}

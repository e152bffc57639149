//! The words of `do`.

mod actors;
mod flow;
mod game;
mod show;
mod spawn;

use bevy::prelude::*;
use glyphstage_scene::reading::Piece;

use super::call::{Call, Word};
use super::custom::Words;

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((show::plugin, spawn::plugin));
}

pub(crate) fn words() -> impl Iterator<Item = &'static Word<()>> + Clone {
    [
        flow::WORDS,
        spawn::WORDS,
        actors::WORDS,
        show::WORDS,
        game::WORDS,
    ]
    .into_iter()
    .flatten()
}

impl<'p> Call<'p, '_, '_, '_> {
    /// Adds the steps of a list of commands.
    pub(crate) fn commands(&mut self, piece: Option<Piece<'p>>) {
        let own = &self.context.world().resource::<Words>().commands;
        let names: Vec<_> = own.keys().map(String::as_str).collect();
        for piece in self.list(piece) {
            match own.get(piece.name()) {
                Some(read) => self.steps.extend(read(self.document, piece)),
                None => _ = self.word(piece, ("command", &names), words()),
            }
        }
    }
}

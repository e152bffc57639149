//! Movement's part of a game's files.

mod checks;
mod platformer;
mod turns;
mod words;

use bevy::prelude::*;
use glyphstage_schema::SchemaApp;

use crate::Facing;

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((
        checks::plugin,
        platformer::plugin,
        turns::plugin,
        words::plugin,
    ))
    .keep_on_reload::<Facing>();
}

//! The words of `do` that belong to no other plugin, or need several.

mod actors;
mod ask;
mod cutscene;
mod dialogue;
mod flow;
mod levels;
mod options;
mod scatter;
mod spawn;

use bevy::prelude::*;

pub(super) use dialogue::{Say, Speeches};
pub(super) use flow::Flow;
pub(super) use spawn::Spawned;

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((
        actors::plugin,
        ask::plugin,
        levels::plugin,
        scatter::plugin,
        cutscene::plugin,
        dialogue::plugin,
        flow::plugin,
        spawn::plugin,
    ));
}

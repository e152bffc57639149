//! The UI's part of a game's files.

mod checks;
mod portraits;
mod theme;
mod words;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_schema::{ActorSpawned, Attachment, SchemaApp};

use crate::Layout;
pub use portraits::Portraits;

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((checks::plugin, words::plugin))
        .add_file_suffixes(glyphstage_pictures::Picture::SUFFIXES)
        .add_game_section("portraits", portraits::read)
        .add_game_section("theme", theme::read)
        .add_actor_section("ui", |root| {
            root.attachments.push(std::sync::Arc::new(RootNode));
        })
        .add_observer(make_children_nodes);
}

/// Makes an actor a node of the UI, even if it has no component of the UI's.
struct RootNode;

impl Attachment for RootNode {
    fn attach(&self, entity: &mut EntityWorldMut) {
        entity.insert_if_new(Layout::default());
    }
}

/// All that is written inside a node is a node.
fn make_children_nodes(
    spawned: On<ActorSpawned>,
    children: Query<&ChildOf, (Without<Layout>, Allow<Disabled>)>,
    nodes: Query<(), (With<Layout>, Allow<Disabled>)>,
    mut commands: Commands,
) {
    if children
        .get(spawned.entity)
        .is_ok_and(|child| nodes.contains(child.parent()))
    {
        commands
            .entity(spawned.entity)
            .try_insert_if_new(Layout::default());
    }
}

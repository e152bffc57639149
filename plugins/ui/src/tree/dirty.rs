//! Tracks the nodes that need a new layout.

use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;

use crate::widget::WidgetState;
use crate::{InputDisabled, Layout, Modal, Panel, Scroll, WorldView};

/// The components whose insertion or removal changes the tree.
pub(super) type Structural = (
    Layout,
    Panel,
    Scroll,
    Modal,
    WorldView,
    WidgetState,
    InputDisabled,
    Disabled,
    ChildOf,
);

/// The nodes that have changed since the last layout.
#[derive(Resource, Default, Clone)]
pub(crate) struct DirtyNodes(pub(crate) EntityHashSet);

pub(super) type MarkParams<'w, 's> = (
    Query<'w, 's, (), (With<Layout>, Allow<Disabled>)>,
    ResMut<'w, DirtyNodes>,
);

pub(super) fn mark_dirty(entity: Entity, (nodes, mut dirty): MarkParams) {
    if nodes.contains(entity) {
        dirty.0.insert(entity);
    }
}

pub(crate) fn mark_changed(
    nodes: Query<
        Entity,
        (
            With<Layout>,
            Or<(Changed<Layout>, Changed<Panel>, Changed<Children>)>,
        ),
    >,
    mut dirty: ResMut<DirtyNodes>,
) {
    dirty.0.extend(&nodes);
}

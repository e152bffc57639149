//! Layout: tracking changes, solving with taffy, and the resulting tree of nodes.

mod dirty;
mod hierarchy;
mod nodes;
mod placed;
mod relayout;
mod solve;
mod style;

use bevy::prelude::*;
use glyphstage_core::{StateApp, StateDef};

use dirty::{MarkParams, Structural, mark_dirty};

pub(crate) use dirty::{DirtyNodes, mark_changed};
pub use nodes::UiTree;
pub(crate) use nodes::{Node, Root};
pub(crate) use placed::PlacedNode;
pub(crate) use relayout::{is_in_use, lay_out};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<UiTree>()
        .init_resource::<DirtyNodes>()
        .register_type::<UiTree>()
        .register_resource_state(
            StateDef::<UiTree>::transient("kit.ui_tree").with_entities(UiTree::map_entities),
        )
        .register_resource_state(
            StateDef::<DirtyNodes>::transient("kit.dirty_nodes").with_entities(|dirty, map| {
                dirty.0 = dirty.0.iter().copied().map(map).collect();
            }),
        )
        .add_observer(|on: On<Insert, Structural>, params: MarkParams| {
            mark_dirty(on.entity, params);
        })
        .add_observer(|on: On<Remove, Structural>, params: MarkParams| {
            mark_dirty(on.entity, params);
        });
}

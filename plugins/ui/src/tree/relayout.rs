//! Lays out again the roots that contain a changed node, and leaves the others as they are.

use std::sync::Arc;

use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::*;
use glyphstage_core::{SpawnKey, View};

use super::dirty::DirtyNodes;
use super::hierarchy::root_of;
use super::nodes::{Root, UiTree};
use super::solve::solve;

/// Whether there is any UI to update. A game with none skips the update and its cost.
pub(crate) fn is_in_use(world: &World) -> bool {
    let tree = world.resource::<UiTree>();
    !(tree.roots.is_empty() && world.resource::<DirtyNodes>().0.is_empty())
}

pub(crate) fn lay_out(world: &mut World) {
    let grid = world.resource::<View>().grid;
    let dirty = std::mem::take(&mut world.resource_mut::<DirtyNodes>().0);
    if dirty.is_empty() && world.resource::<UiTree>().grid == grid {
        return;
    }
    world.resource_scope(|world, mut tree: Mut<UiTree>| {
        let is_resized = std::mem::replace(&mut tree.grid, grid) != grid;
        let mut stale: EntityHashSet = dirty
            .iter()
            .filter_map(|&entity| root_of(world, entity))
            .collect();
        // A dirty node may have moved to another tree, so its old root is stale as well as its new
        // one.
        let is_stale = |root: &mut Arc<Root>| {
            is_resized
                || stale.contains(&root.entity())
                || dirty.iter().any(|entity| root.indices.contains_key(entity))
        };
        let old: Vec<_> = tree.roots.extract_if(.., is_stale).collect();
        stale.extend(old.iter().filter_map(|root| root_of(world, root.entity())));
        tree.roots.retain(|root| !stale.contains(&root.entity()));

        let mut stale = Vec::from_iter(stale);
        // Solving can report faults, and their order must not depend on a hash set's.
        stale.sort_by_key(|&root| world.get::<SpawnKey>(root).copied());
        for root in stale {
            tree.roots.extend(solve(world, root, grid).map(Arc::new));
            tree.layouts += 1;
        }
    });
    // Solving inserts implicit scrollers. That marks their nodes, but changes no layout.
    world.resource_mut::<DirtyNodes>().0.clear();
}

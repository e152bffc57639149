//! Which entities are nodes of the UI, and which root each belongs to.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;

use crate::Layout;

/// The most levels in a tree. Deeper nodes are left out, which bounds the recursion.
pub(super) const MAX_DEPTH: usize = 64;

pub(super) fn is_node(world: &World, entity: Entity) -> bool {
    let found = world.get_entity(entity);
    found.is_ok_and(|entity| entity.contains::<Layout>() && !entity.contains::<Disabled>())
}

/// The root of an entity's tree. Returns `None` if the entity or an ancestor is out of the UI.
pub(super) fn root_of(world: &World, entity: Entity) -> Option<Entity> {
    let parent = |&child: &Entity| {
        let parent = world.get::<ChildOf>(child)?.parent();
        world.get::<Layout>(parent).map(|_| parent)
    };
    let mut ancestors = std::iter::successors(Some(entity), parent).take(MAX_DEPTH + 2);
    let root = ancestors.try_fold(entity, |_, next| is_node(world, next).then_some(next));
    root.filter(|root| parent(root).is_none())
}

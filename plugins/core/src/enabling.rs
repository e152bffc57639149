//! Switching off an actor with its children, or a single component.

use std::marker::PhantomData;

use bevy::ecs::component::Components;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;

use crate::{Actor, state};

pub(crate) fn plugin(app: &mut App) {
    app.add_observer(disable_children)
        .add_observer(enable_children)
        .add_observer(follow_new_parent)
        .add_observer(leave_parent);
    state::register_marker::<Disabled>(app, "kit.disabled");
    state::store_marker::<DisabledByParent>(app, "kit.disabled_by_parent");
}

/// Switches off the entity's `C` and keeps its value.
///
/// The kit's systems honour it. In your own, filter with `Without<Off<C>>`.
///
/// ```
/// # use bevy::prelude::*;
/// # use glyphstage_core::Off;
/// # #[derive(Component)] struct Patrol;
/// fn stand_still(mut commands: Commands, guard: Single<Entity, With<Patrol>>) {
///     commands.entity(*guard).insert(Off::<Patrol>::default());
/// }
/// ```
#[derive(Component)]
pub struct Off<C: Component>(PhantomData<C>);

impl<C: Component> Default for Off<C> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<C: Component> Clone for Off<C> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// Tells a child disabled along with its parent from one disabled in its own right.
#[derive(Component, Default)]
struct DisabledByParent;

/// A host's own hierarchies keep Bevy's behaviour.
type PassesItOn = (Or<(With<Actor>, With<DisabledByParent>)>, With<Disabled>);

fn disable_with_parent(mut child: EntityWorldMut) {
    if !child.contains::<Disabled>() {
        child.insert((Disabled, DisabledByParent));
    }
}

fn enable_with_parent(mut child: EntityWorldMut) {
    if child.contains::<DisabledByParent>() {
        child.remove::<(Disabled, DisabledByParent)>();
    }
}

fn disable_children(
    inserted: On<Insert, Disabled>,
    parents: Query<(Option<&Children>, Has<DisabledByParent>), PassesItOn>,
    components: &Components,
    mut commands: Commands,
) {
    let Ok((children, was_inherited)) = parents.get(inserted.entity) else {
        return;
    };
    let is_inherited = components
        .component_id::<DisabledByParent>()
        .is_some_and(|marker| inserted.trigger().components.contains(&marker));
    if was_inherited && !is_inherited {
        commands
            .entity(inserted.entity)
            .try_remove::<DisabledByParent>();
    }
    for &child in children.into_iter().flatten() {
        commands.entity(child).queue_silenced(disable_with_parent);
    }
}

fn enable_children(
    removed: On<Remove, Disabled>,
    parents: Query<&Children, With<Disabled>>,
    mut commands: Commands,
) {
    for &child in parents.get(removed.entity).into_iter().flatten() {
        commands.entity(child).queue_silenced(enable_with_parent);
    }
}

fn follow_new_parent(
    attached: On<Insert, ChildOf>,
    children: Query<&ChildOf, Allow<Disabled>>,
    disabled: Query<(), PassesItOn>,
    mut commands: Commands,
) {
    if let Ok(child_of) = children.get(attached.entity)
        && disabled.contains(child_of.parent())
    {
        commands
            .entity(attached.entity)
            .queue_silenced(disable_with_parent);
    }
}

fn leave_parent(
    detached: On<Discard, ChildOf>,
    inheritors: Query<(), (With<DisabledByParent>, With<Disabled>)>,
    mut commands: Commands,
) {
    if inheritors.contains(detached.entity) {
        commands
            .entity(detached.entity)
            .queue_silenced(enable_with_parent);
    }
}

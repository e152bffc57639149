//! Switching off an actor with its children.

use bevy::ecs::component::Components;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;

use crate::{Actor, StateApp, StateDef, is_restoring};

pub(crate) fn plugin(app: &mut App) {
    app.add_observer(disable_children.run_if(not(is_restoring)))
        .add_observer(enable_children.run_if(not(is_restoring)))
        .add_observer(follow_new_parent.run_if(not(is_restoring)))
        .add_observer(leave_parent.run_if(not(is_restoring)))
        .register_component_state(StateDef::<Disabled>::marker("kit.disabled").hashed_by(|_| 0))
        .register_component_state(StateDef::<DisabledByParent>::marker(
            "kit.disabled_by_parent",
        ))
        .register_component_state(StateDef::<PendingDespawn>::transient("kit.doomed").saved());
}

/// Tells a child disabled along with its parent from one disabled in its own right.
#[derive(Component, Default)]
struct DisabledByParent;

/// A host's own hierarchies keep Bevy's behaviour.
type DisablesChildren = (Or<(With<Actor>, With<DisabledByParent>)>, With<Disabled>);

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
    parents: Query<(Option<&Children>, Has<DisabledByParent>), DisablesChildren>,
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
    disabled: Query<(), DisablesChildren>,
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

/// An actor that goes once this tick's rules have run, so that they can all still read it.
///
/// If one of its own rules is then under way, the actor stays, disabled, until that has ended.
#[derive(Component, Clone, Copy, Debug, Reflect, serde::Serialize, serde::Deserialize)]
#[reflect(Component)]
pub struct PendingDespawn;

/// Switches an actor on, unless it is disabled only because it is [about to go](PendingDespawn).
pub fn enable(actor: &mut EntityWorldMut) {
    if !actor.contains::<PendingDespawn>() {
        actor.remove::<Disabled>();
    }
}

//! Which node has the focus, and the stack of modals that trap it.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{CellPoint, Clock, Roster, SpawnKey, StateDef, View, hash_value};
use glyphstage_input::Actions;
use serde::{Deserialize, Serialize};

use crate::events::emit;
use crate::widget::{WidgetInput, WidgetState};
use crate::{AutoFocus, Cancelled, Dismiss, Modal, ReadOnly, UiTree, dispatch, scrolling};

/// The node that receives keys and pad buttons.
///
/// While a node has the focus or a modal is open, the context of actions is [`Self::CONTEXT`].
#[derive(Resource, Clone, Debug, Default, Reflect)]
#[reflect(Resource, Default)]
#[doc(alias = "InputFocus")]
pub struct Focus {
    /// The node that should have the focus. The next update checks that it can.
    requested: Option<Entity>,
    /// The node that had the focus at the last update.
    focused: Option<Entity>,
    /// A node that gets the focus once it is visible, unless another node has it by then.
    deferred: Option<Entity>,
    /// The focused node's key, which stands for it in the state hash and in saves.
    #[reflect(ignore, clone)]
    key: Option<SpawnKey>,
    /// The open modals, from the lowest to the topmost.
    modals: Vec<OpenModal>,
    /// A node that a press has just focused. It is not scrolled into view, since that would move it
    /// from under the pointer.
    pressed: Option<Entity>,
    /// Whether the UI has pushed [`Self::CONTEXT`].
    has_context: bool,
}

#[derive(Clone, Copy, Debug, Reflect)]
struct OpenModal {
    entity: Entity,
    /// The node that gets the focus back when the modal closes.
    previous_focus: Option<Entity>,
}

impl Focus {
    /// The context of actions while the UI receives the keys.
    pub const CONTEXT: &str = "ui";

    /// The node that has the focus.
    pub fn get(&self) -> Option<Entity> {
        self.requested
    }

    /// Gives the focus to a node, if the node can take it. `None` gives the keys back to the game,
    /// unless a modal is open.
    pub fn set(&mut self, node: Option<Entity>) {
        self.requested = node;
        self.deferred = None;
    }

    /// The topmost open modal.
    pub fn modal(&self) -> Option<Entity> {
        self.modals.last().map(|modal| modal.entity)
    }

    /// Whether the UI receives the keys in place of the game.
    pub fn is_held(&self) -> bool {
        self.has_context
    }

    pub(crate) fn set_without_scrolling(&mut self, node: Entity) {
        self.requested = Some(node);
        self.pressed = Some(node);
    }

    /// Updates the stack to hold these modals. Returns whether the topmost one has changed.
    fn sync_modal_stack(&mut self, open: &[Entity]) -> bool {
        let top = self.modal();
        let is_closed = |modal: &OpenModal| !open.contains(&modal.entity);
        while let Some(index) = self.modals.iter().position(is_closed) {
            let closed = self.modals.remove(index);
            if let Some(above) = self.modals.get_mut(index) {
                // The modal above would have given the focus back to the one that has closed.
                above.previous_focus = closed.previous_focus;
            } else if self.requested == self.focused {
                // The game has not asked for another node, so the focus goes back.
                self.requested = closed.previous_focus;
                self.focused = None;
            }
        }
        for &entity in open {
            if self.modals.iter().all(|known| known.entity != entity) {
                let previous_focus = self.focused.or(self.requested);
                self.modals.push(OpenModal {
                    entity,
                    previous_focus,
                });
            }
        }
        self.modal() != top
    }
}

pub(crate) fn request_auto_focus(added: On<Add, AutoFocus>, mut focus: ResMut<Focus>) {
    focus.requested = Some(added.entity);
}

/// Whether a node is in the UI, enabled, and not behind a modal.
pub(crate) fn is_reachable(world: &World, entity: Entity) -> bool {
    let modal = world.resource::<Focus>().modal();
    let found = world.resource::<UiTree>().find(entity);
    found.is_some_and(|(root, index)| {
        modal.is_none_or(|modal| modal == root.entity())
            && !root.nodes[index].is_disabled
            && root.place(world, index).opacity > 0.0
    })
}

pub(crate) fn can_focus(world: &World, entity: Entity) -> bool {
    let node = world.resource::<UiTree>().node(entity);
    node.is_some_and(|node| node.is_focusable) && is_reachable(world, entity)
}

/// The cell of a node's caret, if it takes text now.
pub(crate) fn caret_of(world: &World, entity: Entity) -> Option<CellPoint> {
    let found = world.get_entity(entity).ok()?;
    if found.contains::<ReadOnly>() {
        return None;
    }
    let area = world.resource::<UiTree>().place(world, entity)?.content();
    let column = (found.get::<WidgetState>()?.vtable.caret)(found, area.width())?;
    Some(CellPoint(area.min + ivec2(column, 0)))
}

/// Backs out of the topmost modal, or clears the focus if there is no modal.
pub(crate) fn dismiss(world: &mut World) {
    let Some(entity) = world.resource::<Focus>().modal() else {
        return world.resource_mut::<Focus>().set(None);
    };
    emit(world, Cancelled { entity });
    if let Ok(mut modal) = world.get_entity_mut(entity) {
        match modal.get::<Modal>().map(|modal| modal.dismiss) {
            Some(Dismiss::Despawn) => modal.despawn(),
            Some(Dismiss::Hide) => _ = modal.insert(Disabled),
            Some(Dismiss::Never) | None => {}
        }
    }
}

/// Clears the focus when a scene ends, and ends any pause that its modals made.
pub(crate) fn reset(world: &mut World) {
    *world.resource_mut() = Focus::default();
    sync_pause(world, false);
    world.resource_mut::<Actions>().set_typing(None);
}

/// Updates the focus, the input context, the pause and the world's viewport to match the tree.
pub(crate) fn update_focus(world: &mut World) {
    let roots = world.resource::<UiTree>().roots().iter();
    let mut open: Vec<_> = roots.filter(|root| root.is_modal).collect();
    open.sort_by_key(|root| root.key);
    let open: Vec<_> = open.iter().map(|root| root.entity()).collect();

    let mut focus = world.resource_mut::<Focus>();
    let previous = focus.focused;
    let top_has_changed = focus.sync_modal_stack(&open);
    let stack: Vec<_> = focus.modals.iter().map(|modal| modal.entity).collect();
    world.resource_mut::<UiTree>().sort_roots(&stack);

    let next = resolve_focus(world);
    move_focus(world, previous, next);

    let needs_context = next.is_some() || !stack.is_empty();
    sync_input_context(world, top_has_changed, needs_context, next);
    let pauses = |&modal: &Entity| world.get::<Modal>(modal).is_some_and(|modal| modal.pauses);
    sync_pause(world, stack.iter().any(pauses));
    let region = world.resource::<UiTree>().world_region(world);
    world.resource_mut::<View>().region = region;
}

/// Records the focused node. If it has changed, blurs the old one and scrolls to the new one.
fn move_focus(world: &mut World, previous: Option<Entity>, next: Option<Entity>) {
    let focus = world.resource::<Focus>();
    let tree = world.resource::<UiTree>();
    // A control that is fading in cannot take the focus yet, so its request is kept for later.
    let is_focusable = |&entity: &Entity| tree.node(entity).is_some_and(|node| node.is_focusable);
    let deferred = match next {
        Some(_) => None,
        None => focus.requested.or(focus.deferred).filter(is_focusable),
    };
    let key = next.and_then(|next| world.get(next).copied());

    let mut focus = world.resource_mut::<Focus>();
    focus.deferred = deferred;
    focus.requested = next;
    focus.focused = next;
    focus.key = key;
    let pressed = focus.pressed.take();
    if previous == next {
        return;
    }
    if let Some(previous) = previous {
        let node = world.resource::<UiTree>().node(previous);
        let by_player = node.is_some_and(|node| !node.is_disabled);
        dispatch::send(world, previous, WidgetInput::Blur { by_player });
    }
    if next != pressed
        && let Some(next) = next
    {
        scrolling::reveal_node(world, next);
    }
}

/// Picks the node to focus: the requested one if possible, or else one in the topmost modal.
fn resolve_focus(world: &World) -> Option<Entity> {
    let focus = world.resource::<Focus>();
    // If the requested node cannot take the focus, the focus stays where it is.
    let candidates = [
        focus.requested,
        focus.requested.and(focus.focused),
        focus.deferred,
    ];
    let mut candidates = candidates.into_iter().flatten();
    if let Some(entity) = candidates.find(|&entity| can_focus(world, entity)) {
        return Some(entity);
    }
    let (modal, _) = world.resource::<UiTree>().find(focus.modal()?)?;
    let mut controls = modal
        .nodes
        .iter()
        .filter(|node| node.is_focusable)
        .map(|node| node.entity)
        .filter(|&entity| can_focus(world, entity));
    let preferred = controls
        .clone()
        .find(|&entity| world.get::<AutoFocus>(entity).is_some());
    preferred.or(controls.next())
}

fn sync_input_context(
    world: &mut World,
    top_has_changed: bool,
    is_needed: bool,
    node: Option<Entity>,
) {
    let caret = node.and_then(|node| caret_of(world, node));
    let had_context = std::mem::replace(&mut world.resource_mut::<Focus>().has_context, is_needed);
    let mut actions = world.resource_mut::<Actions>();
    actions.set_typing(caret);
    match (had_context, is_needed) {
        (false, true) => actions.push_context(Focus::CONTEXT),
        (true, false) => actions.remove_context(Focus::CONTEXT),
        // A key that is held from one modal must not act in the next.
        _ if top_has_changed => actions.clear(),
        _ => {}
    }
}

/// All modals together are one owner of the pause.
fn sync_pause(world: &mut World, is_needed: bool) {
    world
        .resource_mut::<Clock>()
        .set_paused_by("kit.modal", is_needed);
}

#[derive(Serialize, Deserialize)]
struct SavedFocus {
    #[serde(rename = "holder")]
    focused: Option<SpawnKey>,
    /// From the bottom up, each with the node that gets the focus back when it closes.
    #[serde(default)]
    modals: Vec<(SpawnKey, Option<SpawnKey>)>,
    #[serde(default)]
    has_context: bool,
}

impl Focus {
    pub(crate) fn state_def() -> StateDef<Self> {
        StateDef::<Self>::transient("kit.focus")
            .hashed_by(|focus| hash_value(&focus.key))
            .resource_saved_as(store, restore)
            .with_entities(|focus, map| {
                for modal in &mut focus.modals {
                    modal.entity = map(modal.entity);
                }
                let previous = focus
                    .modals
                    .iter_mut()
                    .map(|modal| &mut modal.previous_focus);
                for node in previous.chain([
                    &mut focus.requested,
                    &mut focus.focused,
                    &mut focus.deferred,
                    &mut focus.pressed,
                ]) {
                    *node = node.map(&mut *map);
                }
            })
    }
}

fn store(world: &World) -> SavedFocus {
    let focus = world.resource::<Focus>();
    let key = |node: Entity| world.get(node).copied();
    let modal = |modal: &OpenModal| Some((key(modal.entity)?, modal.previous_focus.and_then(key)));
    SavedFocus {
        focused: focus.key,
        modals: focus.modals.iter().filter_map(modal).collect(),
        has_context: focus.has_context,
    }
}

/// The next update closes the modals that the save does not hold, as if the player had.
fn restore(world: &mut World, saved: SavedFocus) {
    let node = |key| world.resource::<Roster>().entity(key);
    let modal = |(key, previous): (_, Option<_>)| OpenModal {
        entity: node(key).unwrap_or(Entity::PLACEHOLDER),
        previous_focus: previous.and_then(node),
    };
    let focused = saved.focused.and_then(node);
    let focus = Focus {
        requested: focused,
        focused,
        modals: saved.modals.into_iter().map(modal).collect(),
        has_context: saved.has_context,
        ..default()
    };
    world.insert_resource(focus);
    sync_pause(world, false);
}

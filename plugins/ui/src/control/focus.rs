//! Which node has the keys, and the modals that trap them.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{CellPoint, Clock, Roster, SpawnKey, View};
use glyphstage_input::Actions;
use serde::{Deserialize, Serialize};

use crate::events::announce;
use crate::widget::{self, Input, Slot};
use crate::{Cancelled, Layout, ReadOnly, UiTree, scroll};

/// What `cancel` does to a [`Modal`], after a [`Cancelled`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Deserialize)]
#[non_exhaustive]
pub enum Dismiss {
    /// It is despawned.
    #[default]
    Despawn,
    /// It is given Bevy's `Disabled`. Remove that to open it again.
    Hide,
    /// It stays.
    Never,
}

/// Puts a node with no parent over the rest, and gives it all input until it closes.
///
/// It takes the focus, keeps it, and then gives it back. The newest of several is on top.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Layout)]
#[non_exhaustive]
pub struct Modal {
    /// It is despawned by default.
    pub dismiss: Dismiss,
    /// Whether the world is paused while it is open.
    pub pauses: bool,
}

impl Modal {
    /// One that `cancel` does this to.
    pub fn new(dismiss: Dismiss) -> Self {
        Self {
            dismiss,
            pauses: false,
        }
    }

    /// Sets [`Self::pauses`].
    #[must_use]
    pub fn pausing(mut self) -> Self {
        self.pauses = true;
        self
    }
}

/// Gives a control the focus when it is spawned, and whenever its modal opens.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Layout)]
pub struct AutoFocus;

/// The node that has the keys. While there is one, or a modal, the game's context is [`Self::CONTEXT`].
#[derive(Resource, Debug, Default, Serialize, Deserialize)]
pub struct Focus {
    #[serde(skip)]
    wanted: Option<Entity>,
    /// The node that has been told that it has the focus.
    #[serde(skip)]
    holder: Option<Entity>,
    /// A node that is to have it once it can be seen, unless another has it by then.
    #[serde(skip)]
    unseen: Option<Entity>,
    /// The holder, for the state hash.
    key: Option<SpawnKey>,
    /// From the lowest, each with the focus to give back.
    #[serde(skip)]
    modals: Vec<(Entity, Option<Entity>)>,
    /// A node that was given the focus by a press, which scrolling to it would move off it.
    #[serde(skip)]
    pressed: Option<Entity>,
    #[serde(skip)]
    has_context: bool,
    #[serde(skip)]
    has_paused: bool,
}

impl Focus {
    /// The context of actions while the UI has the keys.
    pub const CONTEXT: &str = "ui";

    /// The node that has it.
    pub fn get(&self) -> Option<Entity> {
        self.wanted
    }

    /// Gives it to a node, if that can take it. `None` gives the keys back, unless a modal is open.
    pub fn set(&mut self, node: Option<Entity>) {
        (self.wanted, self.unseen) = (node, None);
    }

    /// The topmost open modal.
    pub fn modal(&self) -> Option<Entity> {
        self.modals.last().map(|&(modal, _)| modal)
    }

    /// Whether the UI has the keys.
    pub fn is_held(&self) -> bool {
        self.has_context
    }

    pub(super) fn set_in_place(&mut self, node: Entity) {
        (self.wanted, self.pressed) = (Some(node), Some(node));
    }

    /// Says whether another modal is on top now.
    fn follow_modals(&mut self, open: &[Entity]) -> bool {
        let top = self.modal();
        while let Some(index) = self.modals.iter().position(|it| !open.contains(&it.0)) {
            let (_, before) = self.modals.remove(index);
            match self.modals.get_mut(index) {
                Some((_, above)) => *above = before,
                None if self.wanted == self.holder => (self.wanted, self.holder) = (before, None),
                None => {}
            }
        }
        for &modal in open {
            if self.modals.iter().all(|&(known, _)| known != modal) {
                self.modals.push((modal, self.holder.or(self.wanted)));
            }
        }
        self.modal() != top
    }
}

pub(super) fn take_focus(added: On<Add, AutoFocus>, mut focus: ResMut<Focus>) {
    focus.wanted = Some(added.entity);
}

/// Whether a node is in the UI, enabled, and not behind a modal.
pub(super) fn is_reachable(world: &World, entity: Entity) -> bool {
    let modal = world.resource::<Focus>().modal();
    let found = world.resource::<UiTree>().find(entity);
    found.is_some_and(|(root, index)| {
        modal.is_none_or(|modal| modal == root.entity())
            && !root.nodes[index].is_disabled
            && root.place(world, index).opacity > 0.0
    })
}

pub(super) fn can_focus(world: &World, entity: Entity) -> bool {
    let node = world.resource::<UiTree>().node(entity);
    node.is_some_and(|node| node.is_focusable) && is_reachable(world, entity)
}

/// The cell of a node's caret, if it takes text now.
pub(super) fn caret_of(world: &World, entity: Entity) -> Option<CellPoint> {
    let found = world.get_entity(entity).ok();
    let found = found.filter(|found| !found.contains::<ReadOnly>())?;
    let area = world.resource::<UiTree>().place(world, entity)?.content();
    let column = (found.get::<Slot>()?.kind.caret)(found, area.width())?;
    Some(CellPoint(area.min + ivec2(column, 0)))
}

/// The player backs out of the modal, or else out of the UI.
pub(super) fn dismiss(world: &mut World) {
    let Some(entity) = world.resource::<Focus>().modal() else {
        return world.resource_mut::<Focus>().set(None);
    };
    announce(world, Cancelled { entity });
    if let Ok(mut modal) = world.get_entity_mut(entity) {
        match modal.get::<Modal>().map(|modal| modal.dismiss) {
            Some(Dismiss::Despawn) => modal.despawn(),
            Some(Dismiss::Hide) => _ = modal.insert(Disabled),
            Some(Dismiss::Never) | None => {}
        }
    }
}

/// Ends the pause that a modal of the old scene made.
pub(super) fn let_go(world: &mut World) {
    if std::mem::take(&mut *world.resource_mut::<Focus>()).has_paused {
        world.resource_mut::<Clock>().resume();
    }
    world.resource_mut::<Actions>().set_typing(None);
}

/// Brings the focus, the context and the pause into line with the tree.
pub(crate) fn settle_focus(world: &mut World) {
    let roots = world.resource::<UiTree>().roots().iter();
    let mut open: Vec<_> = roots.filter(|root| root.is_modal).collect();
    open.sort_by_key(|root| root.key);
    let open: Vec<_> = open.iter().map(|root| root.entity()).collect();
    let mut focus = world.resource_mut::<Focus>();
    let told = focus.holder;
    let has_switched = focus.follow_modals(&open);
    let stack: Vec<_> = focus.modals.iter().map(|&(modal, _)| modal).collect();
    world.resource_mut::<UiTree>().stack(&stack);

    let next = choose(world);
    let key = next.and_then(|next| world.get(next).copied());
    let (focus, tree) = (world.resource::<Focus>(), world.resource::<UiTree>());
    let is_waiting =
        |&it: &Entity| next.is_none() && tree.node(it).is_some_and(|it| it.is_focusable);
    let unseen = focus.wanted.or(focus.unseen).filter(is_waiting);
    let mut focus = world.resource_mut::<Focus>();
    focus.unseen = unseen;
    (focus.wanted, focus.holder, focus.key) = (next, next, key);
    let pressed = focus.pressed.take();
    if told != next {
        if let Some(old) = told {
            let by_player = world
                .resource::<UiTree>()
                .node(old)
                .is_some_and(|it| !it.is_disabled);
            widget::send(world, old, Input::Blur { by_player });
        }
        if let Some(next) = next.filter(|_| next != pressed) {
            scroll::reveal_node(world, next);
        }
    }
    hold_keys(
        world,
        has_switched,
        next.is_some() || !stack.is_empty(),
        next,
    );
    let pauses = |&modal: &Entity| world.get::<Modal>(modal).is_some_and(|modal| modal.pauses);
    hold_pause(world, stack.iter().any(pauses));
    let region = world.resource::<UiTree>().world_region(world);
    world.resource_mut::<View>().region = region;
}

fn choose(world: &World) -> Option<Entity> {
    let focus = world.resource::<Focus>();
    let candidates = [focus.wanted, focus.wanted.and(focus.holder), focus.unseen].into_iter();
    candidates
        .flatten()
        .find(|&it| can_focus(world, it))
        .or_else(|| {
            let (modal, _) = world.resource::<UiTree>().find(focus.modal()?)?;
            let nodes = modal.nodes.iter().filter(|node| node.is_focusable);
            let mut entities = nodes
                .map(|node| node.entity)
                .filter(|&it| can_focus(world, it));
            let chosen = entities
                .clone()
                .find(|&it| world.get::<AutoFocus>(it).is_some());
            chosen.or(entities.next())
        })
}

fn hold_keys(world: &mut World, has_switched: bool, is_wanted: bool, node: Option<Entity>) {
    let caret = node.and_then(|node| caret_of(world, node));
    let was_held = std::mem::replace(&mut world.resource_mut::<Focus>().has_context, is_wanted);
    let mut actions = world.resource_mut::<Actions>();
    actions.set_typing(caret);
    match (was_held, is_wanted) {
        (false, true) => actions.push_context(Focus::CONTEXT),
        (true, false) => actions.remove_context(Focus::CONTEXT),
        _ if has_switched => actions.clear(),
        _ => {}
    }
}

/// A pause that the game made itself is left to it.
fn hold_pause(world: &mut World, is_wanted: bool) {
    let has_paused = world.resource::<Focus>().has_paused;
    let mut clock = world.resource_mut::<Clock>();
    if is_wanted && !clock.is_paused() {
        clock.pause();
    } else if !is_wanted && has_paused {
        clock.resume();
    } else {
        return;
    }
    world.resource_mut::<Focus>().has_paused = is_wanted;
}

#[derive(Serialize, Deserialize)]
pub(super) struct Stored {
    holder: Option<SpawnKey>,
    has_paused: bool,
}

pub(super) fn store(world: &World) -> Stored {
    let focus = world.resource::<Focus>();
    Stored {
        holder: focus.key,
        has_paused: focus.has_paused,
    }
}

/// A modal that paused the game pauses it again, if it has been restored too.
pub(super) fn restore(world: &mut World, stored: Stored) {
    let holder = (stored.holder).and_then(|key| world.resource::<Roster>().entity(key));
    world.resource_mut::<Focus>().set(holder);
    if stored.has_paused {
        world.resource_mut::<Clock>().resume();
    }
}

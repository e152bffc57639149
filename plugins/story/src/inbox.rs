//! What has happened since rules last ran.

use std::collections::BTreeSet;

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_collision::Crushed;
use glyphstage_core::{Clock, SceneEnding, SpawnKey, StateApp, StateDef, Value};
use glyphstage_motion::{Bumped, Jumped, Landed, Obstacle};
use glyphstage_ui::{Cancelled, Committed, PointerPhase, UiValue, ValueChanged, WorldPointer};
use serde::{Deserialize, Serialize};

use crate::endings::Ending;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Inbox>()
        .register_resource_state(StateDef::<Inbox>::shared("kit.rule_inbox").undone_by(undo))
        .add_observer(note_signal)
        .add_observer(note_bump)
        .add_observer(|on: On<Jumped>, mut inbox: ResMut<Inbox>| {
            inbox.note_move(MoveEvent::Jumped, on.entity, None);
        })
        .add_observer(|on: On<Landed>, mut inbox: ResMut<Inbox>| {
            inbox.note_move(MoveEvent::Landed, on.entity, Some((on.on, on.cell)));
        })
        .add_observer(|on: On<Crushed>, mut inbox: ResMut<Inbox>| {
            inbox.note_move(MoveEvent::Crushed, on.entity, Some((on.by, None)));
        })
        .add_observer(|on: On<Committed>, keys: Keys, mut inbox: ResMut<Inbox>| {
            inbox.note_widget(WidgetEvent::Committed, keys.get(on.entity).ok(), &on.value);
        })
        .add_observer(|on: On<Cancelled>, keys: Keys, mut inbox: ResMut<Inbox>| {
            inbox.note_widget(
                WidgetEvent::Cancelled,
                keys.get(on.entity).ok(),
                &UiValue::None,
            );
        })
        .add_observer(
            |on: On<ValueChanged>, keys: Keys, mut inbox: ResMut<Inbox>| {
                let widget = keys.get(on.entity).ok().filter(|_| on.by_player);
                inbox.note_widget(WidgetEvent::ValueChanged, widget, &on.value);
            },
        )
        .add_observer(|on: On<WorldPointer>, mut inbox: ResMut<Inbox>| {
            if on.phase == PointerPhase::Click {
                inbox.clicks.push(*on.point);
            }
        })
        .add_observer(|_: On<SceneEnding>, mut inbox: ResMut<Inbox>| {
            inbox.clear();
            inbox.teleported.clear();
        });
}

/// What waited as a tick began is that tick's input, and to hear it again would redo what was undone.
fn undo(world: &mut World, mut kept: Inbox) {
    kept.clear();
    world.insert_resource(kept);
}

/// A named event that rules send and hear. Trigger it to send one, and observe it to hear them all.
#[derive(Event, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Signal {
    /// What rules know it by.
    pub name: String,
    /// The actor that sent it, which is `other` to a rule that hears it.
    pub sender: Option<Entity>,
    /// The only actor whose rules hear it. With none, all do.
    pub receiver: Option<Entity>,
    /// What it carries: 0 by default.
    pub value: Value,
}

impl Signal {
    /// A signal from no one to everyone.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            sender: None,
            receiver: None,
            value: Value::default(),
        }
    }

    /// Sets [`Self::value`].
    #[must_use]
    pub fn with_value(mut self, value: impl Into<Value>) -> Self {
        self.value = value.into();
        self
    }

    /// Sets [`Self::sender`].
    #[must_use]
    pub fn sent_by(mut self, sender: Entity) -> Self {
        self.sender = Some(sender);
        self
    }

    /// Sets [`Self::receiver`].
    #[must_use]
    pub fn sent_to(mut self, receiver: Entity) -> Self {
        self.receiver = Some(receiver);
        self
    }
}

#[derive(Serialize, Deserialize, Clone)]
pub(crate) struct SentSignal {
    pub(crate) name: String,
    pub(crate) sender: Option<SpawnKey>,
    pub(crate) receiver: Option<SpawnKey>,
    #[serde(default)]
    pub(crate) value: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum WidgetEvent {
    Committed,
    ValueChanged,
    Cancelled,
}

#[derive(Serialize, Deserialize, Clone)]
pub(crate) struct WidgetReport {
    pub(crate) event: WidgetEvent,
    pub(crate) widget: SpawnKey,
    pub(crate) value: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MoveEvent {
    Jumped,
    Landed,
    Crushed,
    /// A walker's step was refused. Both the walker and the obstacle are told.
    Bumped,
    /// The same, for the walker alone.
    BumpedInto,
}

/// Something that happened to a body as it moved. It never outlasts its tick, so it is not stored.
#[derive(Clone)]
pub(crate) struct MoveReport {
    pub(crate) event: MoveEvent,
    /// The other party, with the cell if that is a map.
    pub(crate) other: Option<(Entity, Option<UVec2>)>,
}

#[derive(Resource, Default, Serialize, Deserialize, Clone)]
pub(crate) struct Inbox {
    pub(crate) signals: Vec<SentSignal>,
    pub(crate) widgets: Vec<WidgetReport>,
    #[serde(default)]
    pub(crate) endings: Vec<Ending>,
    /// The actors that rules have teleported since collision last looked.
    #[serde(default)]
    pub(crate) teleported: BTreeSet<SpawnKey>,
    /// Those that they have teleported since the triggers that go by tiles last looked.
    #[serde(skip)]
    pub(crate) just_teleported: BTreeSet<SpawnKey>,
    /// Where the world has been clicked in this tick.
    #[serde(skip)]
    pub(crate) clicks: Vec<Vec2>,
    #[serde(skip)]
    pub(crate) moves: EntityHashMap<Vec<MoveReport>>,
    pub(crate) steps_seen: u64,
}

impl Inbox {
    /// Whether the world has stepped in this tick.
    pub(crate) fn has_stepped(&self, clock: &Clock) -> bool {
        self.steps_seen != clock.steps()
    }

    pub(crate) fn clear(&mut self) {
        self.signals.clear();
        self.widgets.clear();
        self.endings.clear();
        self.just_teleported.clear();
        self.clicks.clear();
        self.moves.clear();
    }

    fn note_move(
        &mut self,
        event: MoveEvent,
        body: Entity,
        other: Option<(Entity, Option<UVec2>)>,
    ) {
        self.moves
            .entry(body)
            .or_default()
            .push(MoveReport { event, other });
    }

    fn note_widget(&mut self, event: WidgetEvent, widget: Option<&SpawnKey>, value: &UiValue) {
        let value = value.to_value();
        self.widgets.extend(widget.map(|&widget| WidgetReport {
            event,
            widget,
            value,
        }));
    }
}

type Keys<'w, 's> = Query<'w, 's, &'static SpawnKey, Allow<Disabled>>;

fn note_signal(signal: On<Signal>, keys: Keys, mut inbox: ResMut<Inbox>) {
    let key = |entity: Option<Entity>| keys.get(entity?).ok().copied();
    let receiver = key(signal.receiver);
    if receiver.is_some() == signal.receiver.is_some() {
        let (name, sender) = (signal.name.clone(), key(signal.sender));
        inbox.signals.push(SentSignal {
            name,
            sender,
            receiver,
            value: signal.value.clone(),
        });
    }
}

fn note_bump(bump: On<Bumped>, mut inbox: ResMut<Inbox>) {
    let (obstacle, cell) = match bump.obstacle {
        Obstacle::Actor(obstacle) | Obstacle::Gate(obstacle) => (obstacle, None),
        Obstacle::Wall(map) => (map, Some(bump.cell.as_uvec2())),
        _ => return,
    };
    inbox.note_move(MoveEvent::BumpedInto, bump.entity, Some((obstacle, cell)));
    inbox.note_move(MoveEvent::Bumped, bump.entity, Some((obstacle, cell)));
    inbox.note_move(MoveEvent::Bumped, obstacle, Some((bump.entity, None)));
}

//! Notes for rules that a clip, a tween, a route or an actor has ended.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use glyphstage_core::{Actor, PendingDespawn, Player, SpawnKey, Tags, is_restoring};
use glyphstage_motion::RouteEnded;
use glyphstage_schema::{Setting, Target};
use glyphstage_tween::TweenEnded;
use glyphstage_visual::ClipFinished;
use serde::{Deserialize, Serialize};

use crate::inbox::Inbox;
use crate::memory::ChangingScene;

pub(crate) fn plugin(app: &mut App) {
    app.add_observer(|on: On<ClipFinished>, mut endings: Endings| {
        endings.note(EndingKind::Clip, on.entity, &on.clip);
    })
    .add_observer(|on: On<TweenEnded>, mut endings: Endings| {
        if on.completed {
            endings.note(EndingKind::Tween, on.entity, &on.name);
        }
    })
    .add_observer(|on: On<RouteEnded>, mut endings: Endings| {
        endings.note(EndingKind::Route, on.entity, "");
    })
    .add_observer(note_pending_despawn.run_if(not(is_restoring)))
    .add_observer(note_despawn.run_if(not(is_restoring)));
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum EndingKind {
    Clip,
    Tween,
    Route,
    Actor,
}

/// It holds what its actor is known by, since that may be gone before rules hear of it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Ending {
    pub(crate) kind: EndingKind,
    /// The clip's or the tween's.
    pub(crate) name: String,
    pub(crate) actor: SpawnKey,
    id: Option<String>,
    tags: Tags,
}

impl Ending {
    /// Whether its actor has an ID or a tag.
    pub(crate) fn is_of(&self, target: &Target) -> bool {
        match target {
            Target::Id(id) => self.id.as_ref() == Some(id),
            Target::Tag(tag) => self.tags.contains(tag),
            _ => false,
        }
    }
}

/// Exists while the game has a rule that waits for an ending. Other games note none.
#[derive(Resource, Clone, Copy)]
pub(crate) struct HearsEndings;

impl Setting for HearsEndings {
    fn apply(&self, world: &mut World) {
        world.insert_resource(Self);
    }

    fn revert(&self, world: &mut World) {
        world.remove_resource::<Self>();
    }
}

#[derive(SystemParam)]
struct Endings<'w, 's> {
    is_heard: Option<Res<'w, HearsEndings>>,
    is_changing_scene: Option<Res<'w, ChangingScene>>,
    actors: Query<
        'w,
        's,
        (
            &'static SpawnKey,
            &'static Actor,
            Option<&'static Tags>,
            Has<Player>,
        ),
        Allow<Disabled>,
    >,
    inbox: ResMut<'w, Inbox>,
}

impl Endings<'_, '_> {
    fn note(&mut self, kind: EndingKind, entity: Entity, name: &str) {
        if self.is_heard.is_some()
            && self.is_changing_scene.is_none()
            && let Ok((&key, actor, tags, is_player)) = self.actors.get(entity)
        {
            let mut tags = tags.cloned().unwrap_or_default();
            tags.extend(is_player.then(|| Player::TAG.to_owned()));
            self.inbox.endings.push(Ending {
                kind,
                name: name.to_owned(),
                actor: key,
                id: actor.id().map(String::from),
                tags,
            });
        }
    }
}

fn note_pending_despawn(added: On<Add, PendingDespawn>, mut endings: Endings) {
    endings.note(EndingKind::Actor, added.entity, "");
}

/// Rust's despawns, and those of children, come with no warning.
fn note_despawn(
    despawned: On<Despawn, Actor>,
    announced: Query<(), (With<PendingDespawn>, Allow<Disabled>)>,
    mut endings: Endings,
) {
    if !announced.contains(despawned.entity) {
        endings.note(EndingKind::Actor, despawned.entity, "");
    }
}

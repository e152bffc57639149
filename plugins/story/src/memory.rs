//! What a game carries from one scene to the next.

use crate::rules::identity::{self, Identity};
use crate::rules::rule::Rule;
use crate::rules::state::Rules;
use glyphstage_core::serde_json::Value;
use glyphstage_save::{SaveApp, SceneMemory, Translation};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{
    Actor, ActorVariables, Baseline, Persistent, SceneEnding, Snapshot, SpawnKey, StateApp,
    StateClass, StateDef, TagLookup, Variables, hash_value, is_restoring,
};
use glyphstage_scene::{Origin, SceneCause, SceneStarted};
use serde::{Deserialize, Serialize};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Arrivals>()
        .init_resource::<Memory>()
        .register_type::<Remembered>()
        .register_resource_state(StateDef::<Arrivals>::look("kit.arrivals"))
        .register_resource_state(StateDef::<Memory>::look("kit.memory").hashed_by(Memory::hash))
        .register_component_state(StateDef::<Remembered>::marker("kit.remembered"))
        .register_unkept::<ChangingScene>(StateClass::Derived)
        .keep_with_scene("kit.arrivals")
        .add_scene_memory(SceneMemory { scenes, translate })
        .add_observer(end_visit)
        .add_observer(note_loss.run_if(not(is_restoring)))
        .add_observer(begin_scene);
}

/// On later visits to its scene this actor has the variables that it had, or is gone if it was despawned.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Actor)]
pub struct Remembered;

/// What earlier visits have left, by [lasting names](Origin::lasting_name). A new game forgets it.
#[derive(Resource, Default, Serialize, Deserialize, Clone)]
pub(crate) struct Memory {
    gone: BTreeSet<String>,
    variables: BTreeMap<String, ActorVariables>,
    /// The first values of those that are records, by which an update's fields are told from play's.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    first_records: BTreeMap<String, Variables>,
    spent_rules: BTreeMap<String, SpentRules>,
}

/// An actor's rules as they were when one last ran for good, and the indices of those that have.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct SpentRules {
    pub(crate) rules: Vec<Identity>,
    pub(crate) spent: BTreeSet<usize>,
}

impl SpentRules {
    /// The indices among today's rules.
    fn among(&self, rules: &Rules) -> BTreeSet<usize> {
        let partners = identity::pair(&Vec::from_iter(&self.rules), &rules.list, |_| true);
        self.spent
            .iter()
            .filter_map(|&index| *partners.get(index)?)
            .collect()
    }

    fn is_of(&self, rules: &Rules) -> bool {
        self.rules
            .iter()
            .map(|rule| rule.fingerprint)
            .eq(rules.list.iter().map(|rule| rule.fingerprint))
    }
}

impl Memory {
    pub(crate) fn is_spent(&self, owner: &str, rules: &Rules, index: usize) -> bool {
        self.spent_rules.get(owner).is_some_and(|known| {
            let is_unchanged = known.rules.len() == rules.list.len()
                && known.rules[index].fingerprint == rules.list[index].fingerprint;
            if is_unchanged {
                known.spent.contains(&index)
            } else {
                known.among(rules).contains(&index)
            }
        })
    }

    pub(crate) fn spend(&mut self, owner: String, rules: &Rules, index: usize) {
        let known = self.spent_rules.entry(owner).or_default();
        if !known.is_of(rules) {
            let spent = known.among(rules);
            let describe = |(index, rule): (usize, &Arc<Rule>)| {
                if spent.contains(&index) {
                    rule.identity.clone()
                } else {
                    rule.identity.brief()
                }
            };
            *known = SpentRules {
                rules: rules.list.iter().enumerate().map(describe).collect(),
                spent,
            };
        }
        known.rules[index].clone_from(&rules.list[index].identity);
        known.spent.insert(index);
    }

    /// The wording of the rules is left out.
    fn hash(&self) -> u64 {
        let spent = self
            .spent_rules
            .iter()
            .map(|(owner, rules)| hash_value(&(owner, rules.spent.len())));
        spent.fold(
            hash_value(&(&self.gone, &self.variables)),
            u64::wrapping_add,
        )
    }
}

fn scenes(world: &World) -> BTreeSet<String> {
    let Memory {
        gone,
        variables,
        spent_rules,
        ..
    } = world.resource();
    let names = gone
        .iter()
        .chain(variables.keys())
        .chain(spent_rules.keys());
    names
        .filter_map(|name| Some(name.split_once('/')?.0.to_owned()))
        .collect()
}

fn translate(state: &mut Snapshot, translation: &Translation) {
    for components in state.entities.values_mut() {
        identity::rename_subjects(components.get_mut("kit.rules"), translation);
    }
    let Some(Value::Object(memory)) = state.resources.get_mut("kit.memory") else {
        return;
    };
    for (part, names) in memory {
        match names {
            Value::Array(gone) => {
                *gone = gone
                    .iter()
                    .filter_map(|name| translation.lasting_name(name.as_str()?))
                    .map(Value::from)
                    .collect();
            }
            Value::Object(entries) => {
                let rename = |(name, value): (String, Value)| {
                    Some((translation.lasting_name(&name)?, value))
                };
                *entries = std::mem::take(entries)
                    .into_iter()
                    .filter_map(rename)
                    .collect();
                for entry in entries.values_mut() {
                    if part == "variables" || part == "first_records" {
                        translation.actor_variables(entry);
                    } else {
                        identity::rename_subjects(entry.get_mut("rules"), translation);
                    }
                }
            }
            _ => {}
        }
    }
}

/// The actors that have been put into the scene since its last step. What they land on does not fire.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Arrivals(pub(crate) BTreeSet<SpawnKey>);

/// Exists between two scenes, when despawning is no event in the story.
#[derive(Resource)]
pub(crate) struct ChangingScene;

fn end_visit(
    _: On<SceneEnding>,
    remembered: Query<
        (&Origin, &ActorVariables, Option<&Baseline>),
        (With<Remembered>, Without<Persistent>, Allow<Disabled>),
    >,
    mut memory: ResMut<Memory>,
    mut commands: Commands,
) {
    for (origin, variables, baseline) in &remembered {
        // One that play has not changed follows the files.
        let first = baseline
            .and_then(Baseline::get::<ActorVariables>)
            .cloned()
            .unwrap_or_default();
        let changed = ActorVariables(variables.changed_from(&first));
        let Some(name) = origin.lasting_name() else {
            continue;
        };
        let records = first.records();
        if !records.is_empty() {
            memory.first_records.insert(name.clone(), records);
        }
        memory.variables.insert(name, changed);
    }
    commands.insert_resource(ChangingScene);
}

fn note_loss(
    despawned: On<Despawn, Remembered>,
    origins: Query<&Origin, Allow<Disabled>>,
    changing_scene: Option<Res<ChangingScene>>,
    mut memory: ResMut<Memory>,
) {
    let origin = origins
        .get(despawned.entity)
        .ok()
        .filter(|_| changing_scene.is_none());
    memory.gone.extend(origin.and_then(Origin::lasting_name));
}

fn begin_scene(
    started: On<SceneStarted>,
    remembered: Query<(&SpawnKey, Entity, &Origin), (With<Remembered>, Allow<Disabled>)>,
    actors: Query<(&SpawnKey, Entity, Has<Persistent>)>,
    tags: TagLookup,
    mut memory: ResMut<Memory>,
    mut arrivals: ResMut<Arrivals>,
    mut commands: Commands,
) {
    commands.remove_resource::<ChangingScene>();
    match started.cause {
        SceneCause::Load | SceneCause::Resume => return,
        SceneCause::Return => {
            let arrived = actors
                .iter()
                .filter(|&(_, actor, persists)| persists || tags.is_player(actor));
            arrivals.0 = arrived.map(|(&key, ..)| key).collect();
            return;
        }
        SceneCause::NewGame => *memory = Memory::default(),
        _ => {}
    }
    for (_, entity, origin) in remembered.iter().sort::<&SpawnKey>() {
        let (name, mut actor) = (
            origin.lasting_name().unwrap_or_default(),
            commands.entity(entity),
        );
        let kept = memory.variables.remove(&name);
        let first = memory.first_records.remove(&name).unwrap_or_default();
        if memory.gone.contains(&name) {
            actor.try_despawn();
        } else if let Some(mut kept) = kept {
            actor
                .entry::<ActorVariables>()
                .or_default()
                .and_modify(move |mut own| {
                    kept.rebase(&first, &own);
                    own.overlay(&kept);
                });
        }
    }
    let were_placed = started.spawn_point.is_some() || started.cause == SceneCause::Reload;
    let arrived = actors
        .iter()
        .filter(|&(_, actor, persists)| persists || (were_placed && tags.is_player(actor)));
    arrivals.0 = arrived.map(|(&key, ..)| key).collect();
}

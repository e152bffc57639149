//! Pickups, doors and pausing, each in one component.

use bevy::prelude::*;
use glyphstage_collision::{Collider, ContactEnter};
use glyphstage_core::{
    ActorVariables, Clock, FaultReporter, Off, PendingDespawn, Phase, Roster, Simulation, SpawnKey,
    StateApp, StateDef, TagLookup, TransitionKind, Variables,
};
use glyphstage_input::{ActionKind, Actions, CheckActions};
use glyphstage_scene::{SceneChange, Scenes};
use glyphstage_schema::{CheckApp, Role, SymbolKind, Target};
use serde::{Deserialize, Serialize};

use crate::memory::Arrivals;

pub(crate) fn plugin(app: &mut App) {
    app.register_type::<Door>()
        .register_type::<PauseOn>()
        .register_type::<Pickup>()
        .register_component_state(StateDef::<Door>::look("kit.door"))
        .register_component_state(StateDef::<PauseOn>::look("kit.pause_on"))
        .register_component_state(StateDef::<Pickup>::look("kit.pickup"))
        .add_component_check::<Door>(|door, context| {
            context.require_scene(&door.scene)?;
            if let Some(spawn_point) = &door.at {
                context.require_spawn_point(&door.scene, spawn_point);
            }
            Ok(())
        })
        .add_component_check::<PauseOn>(|pause, context| {
            context.require_action(&pause.action, Some(ActionKind::Button))
        })
        .add_component_check::<Pickup>(|pickup, context| {
            let Some((holder, name)) = pickup.variable.rsplit_once('.') else {
                context.symbol(SymbolKind::Variable, &pickup.variable, Role::Define);
                return Ok(());
            };
            match Target::parse(holder) {
                Target::Id(id) => context.require_actor(&id),
                Target::Other | Target::Tag(_) => {}
                _ => {
                    return Err(
                        "a pickup adds to a variable of the game, of `other`, of an ID or of a tag"
                            .into(),
                    );
                }
            }
            context.symbol(SymbolKind::ActorVariable, name, Role::Define);
            Ok(())
        })
        .add_systems(
            Simulation,
            (
                toggle_pause.in_set(Phase::Input),
                meet_player.in_set(Phase::Settled),
            ),
        );
}

/// When the player touches this actor, it adds to a variable and is despawned.
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect, Deserialize, Serialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Collider)]
#[non_exhaustive]
pub struct Pickup {
    /// `score` by default. `other.keys` is that of the player who takes it, and `hero.keys` the hero's.
    pub variable: String,
    /// 1 by default.
    pub amount: i64,
}

impl Default for Pickup {
    fn default() -> Self {
        Self {
            variable: "score".into(),
            amount: 1,
        }
    }
}

/// When the player touches this actor, the game goes to another scene.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Reflect, Deserialize, Serialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Collider)]
#[non_exhaustive]
pub struct Door {
    /// The scene's ID.
    pub scene: String,
    /// The ID of the actor there on which the player arrives.
    pub at: Option<String>,
    /// A cut unless it is given.
    pub transition: Option<TransitionKind>,
}

/// While this actor exists, a button pauses the game, and ends that pause.
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect, Deserialize, Serialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PauseOn {
    /// `cancel` by default.
    pub action: String,
}

impl PauseOn {
    /// The owner of the pause that the button holds.
    pub const OWNER: &str = "kit.pause_on";
}

impl Default for PauseOn {
    fn default() -> Self {
        Self {
            action: "cancel".into(),
        }
    }
}

fn toggle_pause(
    actions: Res<Actions>,
    switches: Query<&PauseOn, Without<Off<PauseOn>>>,
    mut clock: ResMut<Clock>,
) {
    let is_pressed = switches
        .iter()
        .any(|switch| actions.just_pressed(&switch.action));
    let was_paused = clock.is_paused_by(PauseOn::OWNER);
    // With no switch left, nothing could end the pause.
    let is_paused = was_paused != is_pressed && !switches.is_empty();
    clock.set_paused_by(PauseOn::OWNER, is_paused);
}

fn meet_player(
    mut contacts: MessageReader<ContactEnter>,
    keys: Query<&SpawnKey>,
    (tags, roster): (TagLookup, Res<Roster>),
    arrivals: Res<Arrivals>,
    pickups: Query<&Pickup, (Without<Off<Pickup>>, Without<PendingDespawn>)>,
    doors: Query<&Door, Without<Off<Door>>>,
    mut faults: FaultReporter,
    mut variables: ResMut<Variables>,
    mut scenes: ResMut<Scenes>,
    mut commands: Commands,
) {
    // Two players can reach one pickup in the same step.
    let mut taken = Vec::new();
    for contact in contacts.read() {
        let (true, Ok(player)) = (tags.is_player(contact.other), keys.get(contact.other)) else {
            continue;
        };
        if let Ok(pickup) = pickups.get(contact.entity)
            && !taken.contains(&contact.entity)
        {
            let amount = pickup.amount;
            if let Some((holder, name)) = pickup.variable.rsplit_once('.') {
                let holders = match Target::parse(holder) {
                    Target::Id(id) => Vec::from_iter(roster.find(&id)),
                    Target::Tag(tag) => tags.find(&tag),
                    _ => vec![contact.other],
                };
                for holder in holders {
                    let name = name.to_owned();
                    let mut holder = commands.entity(holder);
                    let mut own = holder.entry::<ActorVariables>();
                    own.or_default()
                        .and_modify(move |mut own| own.add(&name, amount));
                }
            } else {
                if variables.value(&pickup.variable).as_number().is_none() {
                    let cause = format_args!(
                        "a pickup adds to a number, and `{}` is none",
                        pickup.variable
                    );
                    faults.report(contact.entity, "wrong-type", cause);
                }
                variables.add(&pickup.variable, amount);
            }
            commands.entity(contact.entity).try_insert(PendingDespawn);
            taken.push(contact.entity);
        }
        if let Ok(door) = doors.get(contact.entity)
            && !arrivals.0.contains(player)
        {
            let transition = door.transition.unwrap_or(TransitionKind::Cut);
            let mut change = SceneChange::to(&door.scene).behind(transition);
            change.spawn_point.clone_from(&door.at);
            scenes.go_to(change);
        }
    }
}

//! Actions as a game's own leafwing enum.

use std::collections::BTreeSet;

use bevy::prelude::*;
use glyphstage_core::{Fault, Faults, Phase, Simulation, WorldStep};
use glyphstage_schema::ErrorMessage;
use leafwing_input_manager::Actionlike;
use leafwing_input_manager::action_state::{ActionData, ActionState};
use serde::{Deserialize, Serialize};

use crate::Actions;
use crate::sets::ClearOnPause;

/// Gives this entity a leafwing `ActionState`, and fills it from the controller of this name on every tick.
///
/// ```
/// # use bevy::prelude::*;
/// # use glyphstage_input::*;
/// use leafwing_input_manager::prelude::*;
///
/// #[derive(Actionlike, Clone, Debug, PartialEq, Eq, Hash, Reflect)]
/// enum Duel {
///     Fire,
/// }
///
/// let fire_on = |key| [(Duel::Fire, ActionDef::button([Control::Key(key)]))];
/// let mut app = App::new();
/// app.add_controller("left", fire_on(KeyCode::KeyF))
///     .add_controller("right", fire_on(KeyCode::KeyJ));
/// app.world_mut().spawn(Controller::new("left"));
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub struct Controller(String);

impl Controller {
    /// The controller that [`add_controller`](crate::ActionApp::add_controller) gave this name.
    pub fn new(name: impl Into<String>) -> Self {
        Self(name.into())
    }
}

/// Ties one variant of a game's enum, for one controller, to the named action that drives it.
struct Link<A> {
    controller: Controller,
    action: A,
    name: String,
}

#[derive(Resource)]
struct Links<A: Actionlike>(Vec<Link<A>>);

#[derive(Resource, Default)]
pub(crate) struct ControllerNames(BTreeSet<String>);

pub(crate) fn report_unknown(
    controllers: Query<&Controller, Changed<Controller>>,
    names: Res<ControllerNames>,
    mut faults: ResMut<Faults>,
) {
    for Controller(name) in controllers.iter().filter(|it| !names.0.contains(&it.0)) {
        let message = ErrorMessage::from("it is not defined")
            .suggesting(name, names.0.iter().map(String::as_str));
        faults.report(Fault::new(
            "unknown-controller",
            format!("controller {name:?}"),
            message.to_string(),
        ));
    }
}

pub(crate) fn link_action<A: Actionlike>(app: &mut App, controller: &str, action: A, name: String) {
    app.world_mut()
        .resource_mut::<ControllerNames>()
        .0
        .insert(controller.to_owned());
    if !app.world().contains_resource::<Links<A>>() {
        app.insert_resource(Links::<A>(Vec::new())).add_systems(
            Simulation,
            (
                (add_action_state::<A>, copy_action_state::<A>)
                    .chain()
                    .after(Phase::First)
                    .before(Phase::Input),
                // Again, in case the input phase cleared the actions.
                copy_action_state::<A>.after(ClearOnPause).before(WorldStep),
            ),
        );
    }
    app.world_mut().resource_mut::<Links<A>>().0.push(Link {
        controller: Controller::new(controller),
        action,
        name,
    });
}

fn add_action_state<A: Actionlike>(
    links: Res<Links<A>>,
    controlled: Query<(Entity, &Controller), Without<ActionState<A>>>,
    mut commands: Commands,
) {
    for (entity, controller) in &controlled {
        if links.0.iter().any(|link| link.controller == *controller) {
            commands
                .entity(entity)
                .try_insert(ActionState::<A>::default());
        }
    }
}

/// Copies the state of the named actions into each controlled entity's `ActionState`.
fn copy_action_state<A: Actionlike>(
    actions: Res<Actions>,
    links: Res<Links<A>>,
    mut controlled: Query<(&Controller, &mut ActionState<A>)>,
) {
    for (controller, mut state) in &mut controlled {
        for link in links.0.iter().filter(|link| link.controller == *controller) {
            let kind = link.action.input_control_kind();
            // A game's data may have redefined the action as another kind.
            let data = match actions.id(&link.name) {
                Some(id) if id.input_control_kind() == kind => actions.state.action_data(id),
                _ => None,
            };
            state.action_data_mut_or_default(&link.action).kind_data = data
                .map_or_else(|| ActionData::from_kind(kind), Clone::clone)
                .kind_data;
        }
    }
}

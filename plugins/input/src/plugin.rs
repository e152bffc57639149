//! Adds the crate's resources and systems to an app.

use bevy::prelude::*;
use glyphstage_core::{
    BeforeTick, CorePlugin, FirstSystems, Phase, RequirePlugin, Simulation, WorldStep,
};

use crate::sets::ClearOnPause;
use crate::{
    ActionDef, ActionSystems, Actions, Bindings, Control, Devices, InputFrame, PadSettings,
    Pointer, actions, bevy_devices, bindings_file, controller, frame, mistakes, sampler,
};

/// Turns devices into [`Actions`], and defines the standard ones: `move`, `confirm` and `cancel`.
#[derive(Default)]
pub struct ActionsPlugin;

impl Plugin for ActionsPlugin {
    fn build(&self, app: &mut App) {
        if app.is_repeat::<Self>() {
            return;
        }
        app.add_plugins((
            CorePlugin,
            bevy_devices::plugin,
            crate::schema::plugin,
            crate::state::plugin,
        ))
        .init_resource::<Actions>()
        .init_resource::<Bindings>()
        .init_resource::<controller::ControllerNames>()
        .init_resource::<Devices>()
        .init_resource::<InputFrame>()
        .init_resource::<PadSettings>()
        .init_resource::<Pointer>()
        .init_resource::<sampler::Sampler>()
        .configure_sets(
            Simulation,
            ActionSystems::Apply.in_set(FirstSystems::Actions),
        )
        .add_systems(BeforeTick, sampler::sample.in_set(ActionSystems::Sample))
        .add_systems(
            Simulation,
            (
                (actions::apply_frame, frame::apply_to_view_and_pointer)
                    .chain()
                    .in_set(ActionSystems::Apply),
                // The press that resumes the game must not also act in it.
                actions::clear_when_pause_changes
                    .in_set(ClearOnPause)
                    .after(Phase::Input)
                    .before(WorldStep),
                actions::clear_when_pause_changes
                    .in_set(ActionSystems::Release)
                    .after(WorldStep)
                    .before(Phase::Last),
            ),
        )
        .register_type::<crate::Controller>()
        .add_systems(
            Last,
            bindings_file::save_changes
                .pipe(mistakes::report)
                .pipe(controller::report_unknown),
        )
        .add_observer(actions::clear_when_scene_ends);
        for (name, definition) in standard_actions() {
            Actions::define(app.world_mut(), name, definition);
        }
    }

    fn is_unique(&self) -> bool {
        false
    }
}

fn standard_actions() -> [(&'static str, ActionDef); 3] {
    use Control::{Key, Pad};
    use GamepadButton::{East, South};

    let movement = ActionDef::directions().in_context(Actions::FIELD);
    let confirm = ActionDef::button([Key(KeyCode::Enter), Key(KeyCode::Space), Pad(South)]);
    let cancel = ActionDef::button([Key(KeyCode::Escape), Pad(East)]);
    [("move", movement), ("confirm", confirm), ("cancel", cancel)]
}

//! Defining actions on an `App`.

use bevy::prelude::*;
use glyphstage_core::RequirePlugin;
use leafwing_input_manager::prelude::{Actionlike, InputMap};

use crate::controller::link_action;
use crate::{ActionDef, Actions, ActionsPlugin};

/// Defines actions from Rust.
pub trait ActionApp: glyphstage_core::Sealed {
    /// Defines an action, or replaces the one of that name.
    fn add_action(&mut self, name: &str, definition: ActionDef) -> &mut Self;

    /// Defines one player's actions from a leafwing [`Actionlike`] enum; see [`Controller`].
    ///
    /// Each action is named `controller/Variant`, for bindings, hints and input scripts.
    ///
    /// # Panics
    /// If a definition is not of the kind that the enum gives its action.
    ///
    /// [`Controller`]: crate::Controller
    fn add_controller<A: Actionlike>(
        &mut self,
        controller: &str,
        actions: impl IntoIterator<Item = (A, ActionDef)>,
    ) -> &mut Self;

    /// Like [`Self::add_controller`], with the default bindings from a leafwing [`InputMap`], for the
    /// pad in one slot or for any. The actions work in the context [`Actions::FIELD`].
    ///
    /// # Panics
    /// If the map has a triple axis, the mouse's motion, a chord of more than four, or a kind of input
    /// that is not leafwing's own.
    fn add_input_map<A: Actionlike>(
        &mut self,
        controller: &str,
        map: &InputMap<A>,
        pad: Option<u8>,
    ) -> &mut Self;
}

impl ActionApp for App {
    fn add_action(&mut self, name: &str, definition: ActionDef) -> &mut Self {
        self.require_plugin::<ActionsPlugin>();
        Actions::define(self.world_mut(), name, definition);
        self
    }

    #[track_caller]
    fn add_controller<A: Actionlike>(
        &mut self,
        controller: &str,
        actions: impl IntoIterator<Item = (A, ActionDef)>,
    ) -> &mut Self {
        for (action, definition) in actions {
            let name = format!("{controller}/{action:?}");
            assert!(
                action.input_control_kind() == definition.kind.into(),
                "{name} is defined as a {:?}, but its enum makes it a {:?}",
                definition.kind,
                action.input_control_kind(),
            );
            self.add_action(&name, definition);
            link_action(self, controller, action, name);
        }
        self
    }

    #[track_caller]
    fn add_input_map<A: Actionlike>(
        &mut self,
        controller: &str,
        map: &InputMap<A>,
        pad: Option<u8>,
    ) -> &mut Self {
        let on_pad = |(action, definition)| (action, ActionDef { pad, ..definition });
        match crate::input_map::definitions(map) {
            Ok(actions) => self.add_controller(controller, actions.into_iter().map(on_pad)),
            Err(cause) => panic!("the input map of {controller:?} cannot be used: {cause}"),
        }
    }
}

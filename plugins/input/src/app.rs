//! Defining actions on an `App`.

use bevy::prelude::*;
use glyphstage_core::RequirePlugin;
use leafwing_input_manager::Actionlike;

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
}

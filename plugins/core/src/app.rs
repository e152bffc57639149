//! What every plugin of the kit needs of an app.

use bevy::prelude::*;

/// Lets a plugin bring in the plugins it depends on.
pub trait RequirePlugin: Sealed {
    /// Adds `P` with its default settings, unless the app has it already.
    fn require_plugin<P: Plugin + Default>(&mut self) -> &mut Self;
}

impl RequirePlugin for App {
    fn require_plugin<P: Plugin + Default>(&mut self) -> &mut Self {
        if !self.is_plugin_added::<P>() {
            self.add_plugins(P::default());
        }
        self
    }
}

/// Keeps the kit's extension traits its own, so that they can gain methods.
#[doc(hidden)]
pub trait Sealed {}

impl Sealed for App {}
impl Sealed for Commands<'_, '_> {}

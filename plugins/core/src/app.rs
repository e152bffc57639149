//! What every plugin of the kit needs of an app.

use std::any::type_name;
use std::collections::BTreeSet;

use bevy::prelude::*;

use crate::Fault;

/// Lets a plugin bring in the plugins it depends on, in whatever order the app adds them.
pub trait RequirePlugin: Sealed {
    /// Adds `P` with its default settings, unless the app has it already.
    fn require_plugin<P: Plugin + Default>(&mut self) -> &mut Self;

    /// Notes `P` in the [`AddedPlugins`], and says whether it was there already.
    ///
    /// A plugin that others may require is not unique, and returns from `build` if this is true.
    fn is_repeat<P: Plugin>(&mut self) -> bool;
}

impl RequirePlugin for App {
    fn require_plugin<P: Plugin + Default>(&mut self) -> &mut Self {
        if !self.is_plugin_added::<P>() {
            self.add_plugins(P::default());
        }
        self
    }

    fn is_repeat<P: Plugin>(&mut self) -> bool {
        let name = type_name::<P>().rsplit("::").next().unwrap_or_default();
        let mut added = self.world_mut().get_resource_or_init::<AddedPlugins>();
        !added.0.insert(name)
    }
}

/// The kit's plugins that an app has, for code that has only its world.
#[derive(Resource, Default)]
pub struct AddedPlugins(BTreeSet<&'static str>);

impl AddedPlugins {
    /// Fails unless the world's app has the plugin of this short name, which `user` needs.
    pub fn require(world: &World, plugin: &str, user: &str) -> Result<(), Fault> {
        match world.get_resource::<Self>() {
            Some(Self(names)) if names.contains(plugin) => Ok(()),
            _ => Err(Fault::missing_plugin(plugin, user)),
        }
    }
}

/// Keeps the kit's extension traits its own, so that they can gain methods.
#[doc(hidden)]
pub trait Sealed {}

impl Sealed for App {}
impl Sealed for Commands<'_, '_> {}

//! Screens that can be opened by name.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_core::Sealed;

#[derive(Resource, Default)]
pub(crate) struct Screens(BTreeMap<String, Arc<dyn Fn(&mut EntityWorldMut) + Send + Sync>>);

impl Screens {
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Makes an entity the screen of this name, if there is one.
    pub(crate) fn open(name: &str, entity: &mut EntityWorldMut) {
        if let Some(insert) = entity.resource::<Self>().0.get(name).cloned() {
            insert(entity);
        }
    }
}

/// Offers screens to the rule `Open`, and to the [`PauseMenu`](crate::PauseMenu).
pub trait ScreenApp: Sealed {
    /// Has `Open(Name)` spawn a copy of `screen`. A pause menu opens `Save`, `Load`, `Settings` and
    /// `Controls`, so adding one of those again replaces the kit's.
    fn add_screen(&mut self, name: &str, screen: impl Bundle + Clone) -> &mut Self;

    /// Like [`Self::add_screen`], unless there is a screen of that name.
    fn init_screen(&mut self, name: &str, screen: impl Bundle + Clone) -> &mut Self;
}

impl ScreenApp for App {
    fn add_screen(&mut self, name: &str, screen: impl Bundle + Clone) -> &mut Self {
        let insert = move |entity: &mut EntityWorldMut| _ = entity.insert(screen.clone());
        let mut screens = self.world_mut().get_resource_or_init::<Screens>();
        screens.0.insert(name.to_owned(), Arc::new(insert));
        self
    }

    fn init_screen(&mut self, name: &str, screen: impl Bundle + Clone) -> &mut Self {
        if !self
            .world_mut()
            .get_resource_or_init::<Screens>()
            .0
            .contains_key(name)
        {
            self.add_screen(name, screen);
        }
        self
    }
}

//! Switching off a single component.

use std::marker::PhantomData;

use bevy::prelude::*;

/// Switches off the entity's `C` and keeps its value.
///
/// The kit's systems honour this marker. In your own, filter with `Without<Off<C>>`.
///
/// ```
/// # use bevy::prelude::*;
/// # use glyphstage_core::Off;
/// # #[derive(Component)] struct Patrol;
/// fn stand_still(mut commands: Commands, guard: Single<Entity, With<Patrol>>) {
///     commands.entity(*guard).insert(Off::<Patrol>::default());
/// }
/// ```
#[derive(Component, Reflect)]
#[doc(alias = "DisabledComponent")]
pub struct Off<C: Component>(#[reflect(ignore)] PhantomData<C>);

impl<C: Component> Default for Off<C> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<C: Component> Clone for Off<C> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

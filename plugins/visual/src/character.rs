//! A player's character in one component.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::Actor;
use glyphstage_motion::{ActionMovement, Motion};
use glyphstage_schema::SyntaxNode;
use serde::Deserialize;

use crate::Glyph;

/// A preset for an actor that the player walks about.
///
/// The preset replaces itself with a [`Glyph`], a [`Motion`] and an [`ActionMovement`], and keeps any of
/// those that the entity has already.
#[derive(Component, Clone, Debug, PartialEq, Reflect, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Actor)]
#[non_exhaustive]
pub struct Character {
    /// Units per second: 180 by default.
    pub speed: f32,
    /// The 2D action that steers it: `move` by default.
    pub action: String,
}

impl Default for Character {
    fn default() -> Self {
        Self::new(180.0)
    }
}

impl Character {
    /// A character steered by `move`.
    pub fn new(speed: f32) -> Self {
        Self {
            speed,
            action: "move".into(),
        }
    }
}

pub(crate) fn expand(
    added: On<Add, Character>,
    mut presets: Query<(&Character, Option<&mut Motion>), Allow<Disabled>>,
    mut commands: Commands,
) {
    if let Ok((Character { speed, action }, motion)) = presets.get_mut(added.entity) {
        // A blank one is there only because another component requires it.
        if let Some(mut motion) = motion.filter(|motion| **motion == Motion::default()) {
            motion.speed = *speed;
        }
        let parts = (
            Glyph::default(),
            Motion::new(Vec2::ZERO, *speed),
            ActionMovement::new(action),
        );
        commands
            .entity(added.entity)
            .try_insert_if_new(parts)
            .try_remove::<Character>();
    }
}

/// The preset is gone by the time it is edited, so the fields go to the components that it became.
pub(crate) fn apply_edit(character: &Character, edit: &SyntaxNode, actor: &mut EntityWorldMut) {
    if let (Some(_), Some(mut motion)) = (edit.get("speed"), actor.get_mut::<Motion>()) {
        motion.speed = character.speed;
    }
    if let (Some(_), Some(mut movement)) = (edit.get("action"), actor.get_mut::<ActionMovement>()) {
        movement.action.clone_from(&character.action);
    }
}

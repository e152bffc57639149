//! What a component in a scene must satisfy, beyond parsing.

use std::any::TypeId;
use std::collections::BTreeMap;

use bevy::prelude::*;
use glyphstage_collision::{Collider, CollisionBody};
use glyphstage_core::GameFiles;
use glyphstage_input::ActionKind;
use glyphstage_visual::Pictures;

use crate::report::suggestion;
use crate::scene::Loader;

type Check = dyn Fn(&dyn Reflect, &mut CheckContext) -> Result<(), String> + Send + Sync;

#[derive(Resource, Default)]
pub(crate) struct Checks(BTreeMap<TypeId, Box<Check>>);

/// Lets a plugin check its components as scenes load.
pub trait CheckApp {
    /// Runs `check` on every `C` in a scene. Its error is reported at the component's place.
    fn add_component_check<C: Component + Reflect>(
        &mut self,
        check: fn(&C, &mut CheckContext) -> Result<(), String>,
    ) -> &mut Self;
}

impl CheckApp for App {
    fn add_component_check<C: Component + Reflect>(
        &mut self,
        check: fn(&C, &mut CheckContext) -> Result<(), String>,
    ) -> &mut Self {
        let erased = move |value: &dyn Reflect, context: &mut CheckContext| {
            value
                .downcast_ref()
                .map_or(Ok(()), |component| check(component, context))
        };
        let mut checks = self.world_mut().get_resource_or_init::<Checks>();
        checks.0.insert(TypeId::of::<C>(), Box::new(erased));
        self
    }
}

/// What a check can ask about the actor and the game.
pub struct CheckContext<'a> {
    pub(crate) siblings: &'a [Box<dyn Reflect>],
    transform: Transform,
    pub(crate) files: &'a GameFiles,
    pub(crate) pictures: &'a mut Pictures,
    scene_ids: &'a [String],
    actions: Option<&'a BTreeMap<&'a str, ActionKind>>,
    wanted_actors: &'a mut Vec<String>,
    /// The columns and rows of the scene's first map, if that is known.
    pub(crate) floor_size: Option<UVec2>,
}

impl<'a> CheckContext<'a> {
    /// Another component that is written on the same actor.
    pub fn sibling<C: Component + Reflect>(&self) -> Option<&'a C> {
        self.siblings
            .iter()
            .find_map(|sibling| sibling.downcast_ref())
    }

    /// Reports a fault, once the whole scene has been read, unless it has an actor with this ID.
    pub fn require_actor(&mut self, id: &str) {
        self.wanted_actors.push(id.to_owned());
    }

    /// Fails unless the game has this scene.
    pub fn require_scene(&self, id: &str) -> Result<(), String> {
        let mut ids = self.scene_ids.iter().map(String::as_str);
        if ids.clone().any(|known| known == id) {
            return Ok(());
        }
        Err(format!(
            "there is no scene `{id}`{}",
            suggestion(id, &mut ids)
        ))
    }

    /// Fails unless the game has this action, and of this kind if one is given.
    pub fn require_action(&self, name: &str, kind: Option<ActionKind>) -> Result<(), String> {
        let Some(actions) = self.actions else {
            return Ok(());
        };
        match (actions.get(name), kind) {
            (None, _) => Err(format!(
                "there is no action `{name}`{}",
                suggestion(name, actions.keys().copied())
            )),
            (Some(&actual), Some(wanted)) if actual != wanted => Err(format!(
                "the action `{name}` is of the kind {actual:?}, but {wanted:?} is needed"
            )),
            _ => Ok(()),
        }
    }
}

impl Loader<'_> {
    pub(crate) fn check(
        &mut self,
        component: &dyn Reflect,
        siblings: &[Box<dyn Reflect>],
        transform: Transform,
        floor_size: Option<UVec2>,
        wanted_actors: &mut Vec<String>,
    ) -> Result<(), String> {
        let mut context = CheckContext {
            siblings,
            transform,
            files: self.files,
            pictures: &mut self.pictures,
            scene_ids: self.scene_ids,
            actions: self.actions.as_ref(),
            wanted_actors,
            floor_size,
        };
        let check = self.checks.0.get(&component.as_any().type_id());
        check.map_or(Ok(()), |check| check(component, &mut context))
    }
}

pub(crate) fn ensure(holds: bool, rule: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(rule.to_owned()) }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_component_check::<Collider>(|collider, context| {
        collider
            .check(&context.transform)
            .map_err(|error| error.to_string())
    })
    .add_component_check::<CollisionBody>(|body, _| {
        body.inverse_mass()
            .map(drop)
            .map_err(|error| error.to_string())
    });
}

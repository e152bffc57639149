//! What a component in a scene must satisfy, beyond parsing.

use std::any::TypeId;
use std::cell::Cell;
use std::collections::BTreeMap;

use bevy::prelude::*;
use glyphstage_collision::{Collider, CollisionBody};
use glyphstage_core::GameFiles;
use glyphstage_input::ActionKind;
use glyphstage_visual::Pictures;

use crate::components::Part;
use crate::document::{Document, Piece};
use crate::loader::{Known, Loader};
use crate::names::{NameKind, Names, Site, Want};
use crate::report::suggestion;
use crate::scene::SceneData;

type Check = dyn Fn(&dyn Reflect, &mut CheckContext) -> Result<(), String> + Send + Sync;

#[derive(Resource, Default)]
pub(crate) struct Checks(BTreeMap<TypeId, Box<Check>>);

/// Lets a plugin check its components as scenes load.
pub trait CheckApp: glyphstage_core::Sealed {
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
    pub(crate) siblings: &'a [Part],
    /// Whether the latest check's verdict depends on them.
    pub(crate) has_asked_for_a_sibling: Cell<bool>,
    pub(crate) transform: Transform,
    pub(crate) files: &'a GameFiles,
    pub(crate) known: &'a Known<'a>,
    pub(crate) pictures: &'a mut Pictures,
    /// The columns and rows of the scene's first map, if that is known.
    pub(crate) floor_size: Option<UVec2>,
    names: &'a mut Names,
    scene: Option<&'a String>,
    wanted: Vec<Want>,
}

fn require_among<'k>(
    kind: &str,
    id: &str,
    known: impl Iterator<Item = &'k String> + Clone,
) -> Result<(), String> {
    if known.clone().any(|known| known == id) {
        return Ok(());
    }
    let hint = suggestion(id, known.map(String::as_str));
    Err(format!("there is no {kind} `{id}`{hint}"))
}

impl<'a> CheckContext<'a> {
    /// Another component that is written on the same actor.
    pub fn sibling<C: Component + Reflect>(&self) -> Option<&'a C> {
        self.has_asked_for_a_sibling.set(true);
        self.siblings
            .iter()
            .find_map(|sibling| sibling.downcast_ref())
    }

    /// The game's files.
    pub fn files(&self) -> &'a GameFiles {
        self.files
    }

    /// Reports a fault, once the whole game has been read, unless this scene has an actor with this
    /// ID or one persists. For a prefab, any scene will do.
    pub fn require_actor(&mut self, id: &str) {
        self.wanted.push(Want::Actor(id.to_owned()));
    }

    /// Reports a fault, once the whole game has been read, unless that scene has this actor.
    pub fn require_spawn_point(&mut self, scene: &str, id: &str) {
        let (scene, id) = (scene.to_owned(), id.to_owned());
        self.wanted.push(Want::SpawnPoint { scene, id });
    }

    /// Fails unless the game has this scene.
    pub fn require_scene(&self, id: &str) -> Result<(), String> {
        require_among("scene", id, self.known.scene_ids.iter())
            .map_err(|cause| cause + &self.misnamed("scene", id))
    }

    /// Fails unless the game has this prefab.
    pub fn require_prefab(&self, id: &str) -> Result<(), String> {
        require_among("prefab", id, self.known.prefab_paths.keys())
            .map_err(|cause| cause + &self.misnamed("prefab", id))
    }

    fn misnamed(&self, kind: &str, id: &str) -> String {
        let found = self.files.read(&format!("{id}.ron"));
        found.map_or_else(
            |_| String::new(),
            |_| format!("; rename `{id}.ron` to `{id}.{kind}.ron`"),
        )
    }

    pub(crate) fn warn(&mut self, cause: &'static str) {
        self.wanted.push(Want::Doubt(cause));
    }

    /// Fails unless the game has this action, and of this kind if one is given.
    pub fn require_action(&self, name: &str, kind: Option<ActionKind>) -> Result<(), String> {
        let Some(actions) = &self.known.actions else {
            return Ok(());
        };
        require_among("action", name, actions.keys())?;
        match (actions[name], kind) {
            (actual, Some(wanted)) if actual != wanted => Err(format!(
                "the action `{name}` is of the kind {actual:?}, but {wanted:?} is needed"
            )),
            _ => Ok(()),
        }
    }

    /// Like [`Self::check`], but what the component wants is forgotten.
    pub(crate) fn probe(&mut self, component: &dyn Reflect) -> Result<(), String> {
        let verdict = self.check(component);
        self.wanted.clear();
        verdict
    }

    pub(crate) fn check(&mut self, component: &dyn Reflect) -> Result<(), String> {
        let checks: &Checks = self.known.world.resource();
        let check = checks.0.get(&component.as_any().type_id());
        check.map_or(Ok(()), |check| check(component, self))
    }
}

/// For the reader of rules.
#[doc(hidden)]
impl<'a> CheckContext<'a> {
    pub fn world(&self) -> &'a World {
        self.known.world
    }

    /// Runs a check, and reports at `piece` its error and whatever it wants that is not there.
    pub fn at(
        &mut self,
        document: &mut Document,
        piece: Piece,
        check: impl FnOnce(&mut Self) -> Result<(), String>,
    ) {
        if let Err(cause) = check(self) {
            document.error(piece, cause);
        }
        for want in self.wanted.drain(..) {
            let site = Site {
                file: document.name.clone(),
                offset: document.offset_of(piece),
                scene: self.scene.cloned(),
            };
            self.names.wanted.push((site, want));
        }
    }

    pub fn define(&mut self, kind: NameKind, name: &str) {
        self.names.define(kind, name);
    }

    /// Defines a name, and warns if nothing else mentions it and another is a near miss.
    pub fn write(&mut self, kind: NameKind, name: &str) {
        self.names.write(kind, name);
        self.wanted.push(Want::Reader {
            kind,
            name: name.to_owned(),
        });
    }

    /// Warns unless the name is defined: always, or if `lenient` only when another is a near miss.
    pub fn mention(&mut self, kind: NameKind, name: &str, lenient: bool) {
        let name = name.to_owned();
        self.names.known.insert((kind, name.clone()));
        self.wanted.push(Want::Name {
            kind,
            name,
            lenient,
        });
    }

    pub fn require_tile(&mut self, map: Option<String>, cell: Option<UVec2>, symbol: char) {
        self.wanted.push(Want::Tile { map, cell, symbol });
    }

    pub fn require_text(&mut self, markup: &str) -> Result<(), String> {
        crate::look_checks::check_live_text(markup, self)
    }

    pub fn require_spot(&self, spot: glyphstage_motion::Spot) -> Result<(), String> {
        crate::motion_checks::check_spots([spot], self)
    }
}

impl Loader<'_> {
    pub(crate) fn context<'c>(&'c mut self, scene: &'c SceneData) -> CheckContext<'c> {
        CheckContext {
            siblings: &[],
            has_asked_for_a_sibling: Cell::new(false),
            transform: Transform::IDENTITY,
            files: self.files,
            known: &self.known,
            pictures: &mut self.pictures,
            floor_size: scene.floor().map(|(tiles, _)| tiles.size()),
            names: &mut self.names,
            scene: scene.id.as_ref(),
            wanted: Vec::new(),
        }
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

//! Fields that name an actor to get its `Entity`, or a file to get its `Handle`.
//!
//! Reading a component only notes what it names. Each spawn builds it again, with the real values.

mod actors;
mod assets;

use std::cell::RefCell;
use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy::reflect::TypeRegistration;
use glyphstage_core::{AssetLinks, StateApp, StateClass};

use crate::diagnostics::ErrorMessage;
use crate::reader::Reader;
use crate::syntax::Span;
pub use actors::ReservedActors;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<ReservedActors>()
        .init_resource::<assets::AssetNames>()
        .register_unkept::<ReservedActors>(StateClass::Derived)
        .insert_resource(AssetLinks {
            name_of: assets::name_of,
            handle_to: assets::handle_to,
        });
}

/// A name in a component, and where it is written.
#[derive(Clone)]
pub(crate) enum Reference {
    Actor(String, Span),
    Asset(String, Span),
}

/// Gives the values that names stand for.
pub(crate) trait Linker {
    fn actor(&self, id: &str, at: Span) -> Entity;
    fn asset(
        &self,
        handle_type: &TypeRegistration,
        path: &str,
        at: Span,
    ) -> Option<Box<dyn PartialReflect>>;
}

/// Notes each name, and gives a placeholder for it.
#[derive(Default)]
pub(crate) struct Collector(RefCell<Vec<Reference>>);

impl Collector {
    pub(crate) fn into_references(self) -> Vec<Reference> {
        self.0.into_inner()
    }
}

impl Linker for Collector {
    fn actor(&self, id: &str, at: Span) -> Entity {
        self.0
            .borrow_mut()
            .push(Reference::Actor(id.to_owned(), at));
        Entity::PLACEHOLDER
    }

    fn asset(
        &self,
        handle_type: &TypeRegistration,
        path: &str,
        at: Span,
    ) -> Option<Box<dyn PartialReflect>> {
        self.0
            .borrow_mut()
            .push(Reference::Asset(path.to_owned(), at));
        assets::placeholder(handle_type, path)
    }
}

/// Gives the entities and handles of a world.
pub(crate) struct WorldLinker<'a> {
    world: &'a World,
    actors: BTreeMap<&'a str, Entity>,
}

impl<'a> WorldLinker<'a> {
    pub(crate) fn new(world: &'a mut World, references: &'a [Reference]) -> Self {
        let mut actors = BTreeMap::new();
        for reference in references {
            if let Reference::Actor(id, _) = reference {
                actors.insert(id.as_str(), ReservedActors::find_or_reserve(world, id));
            }
        }
        Self { world, actors }
    }
}

impl Linker for WorldLinker<'_> {
    fn actor(&self, id: &str, _: Span) -> Entity {
        *self.actors.get(id).unwrap_or(&Entity::PLACEHOLDER)
    }

    fn asset(
        &self,
        handle_type: &TypeRegistration,
        path: &str,
        _: Span,
    ) -> Option<Box<dyn PartialReflect>> {
        assets::handle_to(self.world, handle_type, path)
    }
}

impl Reader<'_> {
    /// Reports each name that stands for nothing.
    pub(crate) fn check_references(&mut self, references: &[Reference]) {
        for reference in references {
            match reference {
                Reference::Actor(id, at) => self.require_actor(*at, id),
                Reference::Asset(path, at) => {
                    let verdict = self.require_asset(assets::file_of(path));
                    self.accept(*at, verdict);
                }
            }
        }
    }

    fn require_asset(&self, file: &str) -> Result<(), ErrorMessage> {
        self.files().read(file).map(drop).map_err(|error| {
            let known = self
                .files()
                .list(file.rsplit('.').next().unwrap_or_default());
            ErrorMessage::new("file", format_args!("{file}: {error}"))
                .suggesting(file, known.iter().map(String::as_str))
        })
    }
}

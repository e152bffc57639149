//! What a component must satisfy, beyond parsing.

use std::any::{Any, TypeId};
use std::cell::Cell;
use std::collections::BTreeMap;

use bevy::prelude::*;
use glyphstage_core::{GameFiles, Sealed};

use crate::definition::ActorDef;
use crate::diagnostics::ErrorMessage;
use crate::reader::Reader;
use crate::symbols::{Role, SymbolKind};
use crate::syntax::{Span, SyntaxNode};

type ComponentCheck = dyn Fn(&dyn Reflect, &mut CheckContext) -> Result<(), String> + Send + Sync;
type Expansion = dyn Fn(&ActorDef) -> Option<Box<dyn Any>> + Send + Sync;
type ActorCheck = fn(&mut Reader, &WrittenActor);

#[derive(Resource, Default)]
struct Checks {
    components: BTreeMap<TypeId, Vec<Box<ComponentCheck>>>,
    actors: Vec<ActorCheck>,
    /// By the type that a preset stands for.
    presets: BTreeMap<TypeId, Vec<Box<Expansion>>>,
}

/// Lets a plugin check its components as scenes load.
pub trait CheckApp: Sealed {
    /// Runs `check` on every `C` that is written. Its error is reported at the component's place.
    fn add_component_check<C: Component + Reflect>(
        &mut self,
        check: fn(&C, &mut CheckContext) -> Result<(), String>,
    ) -> &mut Self;

    /// Runs `check` on every actor and prefab, for what depends on where it stands.
    fn add_actor_check(&mut self, check: fn(&mut Reader, &WrittenActor)) -> &mut Self;

    /// Tells checks that a preset `P` gives its actor a `C`; see [`CheckContext::implied`].
    fn add_implied_component<P: Component + Reflect, C: Component>(
        &mut self,
        expand: fn(&P) -> C,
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
        let of_type = checks.components.entry(TypeId::of::<C>()).or_default();
        of_type.push(Box::new(erased));
        self
    }

    fn add_implied_component<P: Component + Reflect, C: Component>(
        &mut self,
        expand: fn(&P) -> C,
    ) -> &mut Self {
        let erased =
            move |actor: &ActorDef| Some(Box::new(expand(actor.component()?)) as Box<dyn Any>);
        let mut checks = self.world_mut().get_resource_or_init::<Checks>();
        checks
            .presets
            .entry(TypeId::of::<C>())
            .or_default()
            .push(Box::new(erased));
        self
    }

    fn add_actor_check(&mut self, check: ActorCheck) -> &mut Self {
        self.world_mut()
            .get_resource_or_init::<Checks>()
            .actors
            .push(check);
        self
    }
}

/// Fails with `rule` unless it `holds`.
pub fn ensure(holds: bool, rule: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(rule.to_owned()) }
}

/// An actor that has been read, apart from its children.
pub struct WrittenActor<'a> {
    /// The actor, with its prefab merged in.
    pub actor: &'a ActorDef,
    /// The actor as it is written.
    pub node: &'a SyntaxNode,
    /// The sum of its own depth and its ancestors'.
    pub depth: f32,
}

impl WrittenActor<'_> {
    /// Runs the checks that plugins have [added](CheckApp::add_actor_check).
    pub fn check(&self, reader: &mut Reader) {
        if let Some(checks) = reader.world().get_resource::<Checks>() {
            for check in &checks.actors {
                check(reader, self);
            }
        }
    }

    /// Where to report a problem with one of the actor's fields or components, by its name.
    pub fn span_of(&self, name: &str) -> Span {
        let components = self.node.get("components").map(SyntaxNode::one_or_many);
        let component = || components?.iter().find(|node| node.name() == Some(name));
        self.node
            .get(name)
            .or_else(component)
            .unwrap_or(self.node)
            .span
    }
}

/// What a check can ask about the actor and the game.
pub struct CheckContext<'a, 'w> {
    reader: &'a mut Reader<'w>,
    node: &'a SyntaxNode,
    actor: Option<&'a ActorDef>,
    /// Whether the verdict depends on the rest of the actor.
    has_asked_for_the_actor: Cell<bool>,
    /// A trial of a value that nobody wrote leaves no symbols or warnings.
    pub(crate) is_trial: bool,
    /// The texts that the component has said that it shows.
    pub(crate) shown_texts: Vec<String>,
    /// A check fails with text, so the code and the suggestion wait here; see [`Self::fail`].
    failure: Option<ErrorMessage>,
}

impl<'a, 'w> CheckContext<'a, 'w> {
    /// A context for checking what is written at `node`, on an `actor` if that is known.
    pub fn new(
        reader: &'a mut Reader<'w>,
        node: &'a SyntaxNode,
        actor: Option<&'a ActorDef>,
    ) -> Self {
        Self {
            reader,
            node,
            actor,
            has_asked_for_the_actor: Cell::new(false),
            is_trial: false,
            shown_texts: Vec::new(),
            failure: None,
        }
    }

    /// Runs any check, and reports its error at the node.
    pub fn run(mut self, check: impl FnOnce(&mut Self) -> Result<(), String>) {
        if let Err(cause) = check(&mut self) {
            let message = self.message(cause);
            self.reader.error(self.node.span, message);
        }
    }

    /// Runs the checks of a component's type, and reports the first error at the node.
    pub fn check_component(self, component: &dyn Reflect) {
        self.run(|context| context.verdict(component));
    }

    /// The error that a change brings to a component, as far as can be told without its actor.
    pub(crate) fn check_change(
        mut self,
        before: Option<&dyn Reflect>,
        after: &dyn Reflect,
    ) -> Result<(), ErrorMessage> {
        self.is_trial = true;
        let earlier = before.and_then(|before| self.verdict(before).err());
        self.is_trial = false;
        self.has_asked_for_the_actor.set(false);
        match self.verdict(after) {
            Err(cause)
                if Some(&cause) != earlier.as_ref() && !self.has_asked_for_the_actor.get() =>
            {
                Err(self.message(cause))
            }
            _ => Ok(()),
        }
    }

    /// The texts that a component shows, and so works out in every picture.
    pub(crate) fn texts_shown_by(mut self, component: &dyn Reflect) -> Vec<String> {
        self.is_trial = true;
        let _ = self.verdict(component);
        self.shown_texts
    }

    fn verdict(&mut self, component: &dyn Reflect) -> Result<(), String> {
        let checks = self.reader.world().get_resource::<Checks>();
        let checks = checks.and_then(|checks| checks.components.get(&component.as_any().type_id()));
        checks
            .into_iter()
            .flatten()
            .try_for_each(|check| check(component, self))
    }

    fn message(&mut self, cause: String) -> ErrorMessage {
        let failure = self
            .failure
            .take()
            .filter(|failure| failure.to_string() == cause);
        let mut message = failure.unwrap_or_else(|| cause.into());
        if let Some(id) = self.actor.and_then(|actor| actor.id.as_ref()) {
            message.cause = format!("actor `{id}`: {}", message.cause);
        }
        message
    }

    /// An error for the check to return, whose code and suggestion the report keeps as data.
    pub fn fail(&mut self, message: ErrorMessage) -> String {
        self.failure.insert(message).to_string()
    }

    /// Reports something that is legal, but seldom meant.
    pub fn warn(&mut self, message: impl Into<ErrorMessage>) {
        if !self.is_trial {
            self.reader.warn(self.node.span, message);
        }
    }

    /// The reader, for all else.
    pub fn reader(&mut self) -> &mut Reader<'w> {
        self.reader
    }

    /// The game's files.
    pub fn files(&self) -> &GameFiles {
        self.reader.files()
    }

    /// The actor that the component is written on. It is not known for an `Edit`.
    pub fn actor(&self) -> Option<&'a ActorDef> {
        self.has_asked_for_the_actor.set(true);
        self.actor
    }

    /// The actor's transform, or the identity if the actor is not known.
    pub fn transform(&self) -> Transform {
        self.actor
            .map_or(Transform::IDENTITY, |actor| actor.transform)
    }

    /// Another component that is written on the same actor.
    pub fn sibling<C: Component + Reflect>(&self) -> Option<&'a C> {
        self.actor()?.component()
    }

    /// A component that a preset on the same actor [stands for](CheckApp::add_implied_component).
    pub fn implied<C: Component>(&self) -> Option<C> {
        let actor = self.actor()?;
        let presets = self
            .reader
            .world()
            .get_resource::<Checks>()?
            .presets
            .get(&TypeId::of::<C>())?;
        presets
            .iter()
            .find_map(|expand| Some(*expand(actor)?.downcast().ok()?))
    }

    /// The text within the node that holds a name, or else the node.
    pub fn span_of(&self, name: &str) -> Span {
        /// Bounds the search, since a long list of texts may ask for each of its names.
        const MAX_VISITS: usize = 64;
        fn search(node: &SyntaxNode, name: &str, visits: &mut usize) -> Option<Span> {
            *visits = visits.checked_sub(1)?;
            if node.as_text().is_some_and(|text| text.contains(name)) {
                return Some(node.span);
            }
            let mut children = node.children().take(*visits);
            children.find_map(|child| search(child, name, visits))
        }
        search(self.node, name, &mut { MAX_VISITS }).unwrap_or(self.node.span)
    }

    /// Notes that the component defines or uses a name.
    pub fn symbol(&mut self, kind: SymbolKind, name: &str, role: Role) {
        if !self.is_trial {
            self.reader.symbol(self.span_of(name), kind, name, role);
        }
    }

    /// See [`Reader::require_actor`].
    pub fn require_actor(&mut self, id: &str) {
        if !self.is_trial {
            self.reader.require_actor(self.span_of(id), id);
        }
    }

    /// See [`Reader::require_spawn_point`].
    pub fn require_spawn_point(&mut self, scene: &str, id: &str) {
        if !self.is_trial {
            self.reader.require_spawn_point(self.span_of(id), scene, id);
        }
    }

    /// Fails unless the game has this scene.
    pub fn require_scene(&mut self, id: &str) -> Result<(), String> {
        let verdict = self.reader.require_scene(self.span_of(id), id);
        verdict.map_err(|message| self.fail(message))
    }

    /// Fails unless the game has this prefab.
    pub fn require_prefab(&mut self, id: &str) -> Result<(), String> {
        let verdict = self.reader.require_prefab(self.span_of(id), id);
        verdict.map_err(|message| self.fail(message))
    }
}

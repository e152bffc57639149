//! The parts of a game's files that plugins own.

use std::any::TypeId;
use std::collections::BTreeSet;

use bevy::prelude::*;
use glyphstage_core::Sealed;

use crate::definition::ActorDef;
use crate::importer::{FileFormat, Import, Importer};
use crate::reader::Reader;
use crate::registry::{Author, Registry};
use crate::syntax::SyntaxNode;

type ReadNode = dyn Fn(&mut Reader, &SyntaxNode) + Send + Sync;
type ReadActorField = dyn Fn(&mut Reader, &SyntaxNode, &mut ActorDef) + Send + Sync;
/// Puts a component back on the entity that stands for the one it was copied from.
pub type KeptComponent = Box<dyn Fn(&mut EntityWorldMut)>;

/// When a scene's section is read. Sections of one order go by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum SectionOrder {
    /// With other programs' files, which come first.
    Imports,
    /// With the maps, before anything is placed on them.
    Maps,
    /// With the actors.
    Actors,
    /// Once all maps and actors are known.
    Last,
}

/// How a section of a scene is read.
pub enum Section {
    /// By this function, which adds to [`Reader::scene`].
    Custom(Box<ReadNode>),
    /// As a list of actors, each of which this function then adjusts.
    Actors(Box<dyn Fn(&mut ActorDef) + Send + Sync>),
    /// As a file for the importer that has the section's name.
    Import,
}

/// What an app's plugins have added with [`SchemaApp`]. The loader knows nothing else of them.
#[derive(Resource, Default)]
pub struct Language {
    scene_sections: Registry<(SectionOrder, Section)>,
    game_sections: Registry<Box<ReadNode>>,
    actor_fields: Registry<Box<ReadActorField>>,
    importers: Registry<Importer>,
    file_suffixes: BTreeSet<String>,
    looks: BTreeSet<TypeId>,
    pub(crate) last_passes: Vec<fn(&mut Reader)>,
    kept_on_reload: Vec<fn(EntityRef) -> Option<KeptComponent>>,
}

impl Language {
    /// A scene's sections by name, in the order to read them.
    pub fn scene_sections(&self) -> Vec<(&str, &Section)> {
        let mut sections: Vec<_> = self.scene_sections.iter().collect();
        sections.sort_by_key(|(_, (order, _))| *order);
        sections
            .into_iter()
            .map(|(name, (_, section))| (name, section))
            .collect()
    }

    /// The fields that plugins have added to `game.ron`, by name.
    pub fn game_sections(&self) -> impl Iterator<Item = (&str, &ReadNode)> {
        self.game_sections
            .iter()
            .map(|(name, read)| (name, &**read))
    }

    /// The fields that plugins have added to actors and prefabs, by name.
    pub fn actor_fields(&self) -> impl Iterator<Item = (&str, &ReadActorField)> {
        self.actor_fields.iter().map(|(name, read)| (name, &**read))
    }

    /// The importers, by their sections.
    pub fn importers(&self) -> impl Iterator<Item = (&str, &Importer)> {
        self.importers.iter()
    }

    /// The suffixes, in lower case, of the files that a game can read.
    pub fn file_suffixes(&self) -> &BTreeSet<String> {
        &self.file_suffixes
    }

    /// Whether a component was [marked as a look](SchemaApp::mark_as_look).
    pub fn is_look(&self, component: &dyn Reflect) -> bool {
        self.looks.contains(&component.as_any().type_id())
    }

    /// Copies those of an entity's components that are [kept on reload](SchemaApp::keep_on_reload).
    pub fn kept_on_reload(&self, entity: EntityRef) -> Vec<KeptComponent> {
        self.kept_on_reload
            .iter()
            .filter_map(|copy| copy(entity))
            .collect()
    }
}

/// Adds to what a game's files can hold. A game's own names take precedence over the kit's.
///
/// ```
/// # use bevy::prelude::*;
/// # use glyphstage_schema::*;
/// #[derive(Component, Clone, serde::Deserialize)]
/// struct Wind(f32);
///
/// // In RON: `Scene(wind: 3.5)`.
/// App::new().add_scene_section("wind", SectionOrder::Actors, |reader, node| {
///     if let Some(wind) = reader.value::<Wind>(node) {
///         let mut actor = ActorDef::of_kind("wind");
///         actor.insert(wind);
///         reader.scene.actors.push(actor);
///     }
/// });
/// ```
pub trait SchemaApp: Sealed {
    /// Adds a field to `Scene(…)`. `read` is given its value, and adds to [`Reader::scene`].
    fn add_scene_section(
        &mut self,
        name: &str,
        order: SectionOrder,
        read: impl Fn(&mut Reader, &SyntaxNode) + Send + Sync + 'static,
    ) -> &mut Self;

    /// Adds a field to `Scene(…)` that lists actors, and has `adjust` change each one at its top level.
    fn add_actor_section(
        &mut self,
        name: &str,
        adjust: impl Fn(&mut ActorDef) + Send + Sync + 'static,
    ) -> &mut Self;

    /// Adds a field to `Game(…)`. `read` is given its value, and adds to the game's settings.
    fn add_game_section(
        &mut self,
        name: &str,
        read: impl Fn(&mut Reader, &SyntaxNode) + Send + Sync + 'static,
    ) -> &mut Self;

    /// Adds a field to actors and prefabs. The actor that `read` is given has what its prefab had.
    fn add_actor_field(
        &mut self,
        name: &str,
        read: impl Fn(&mut Reader, &SyntaxNode, &mut ActorDef) + Send + Sync + 'static,
    ) -> &mut Self;

    /// Lets `Scene(section: "path")` or `Scene(section: (file: "path"))` bring in a text file of
    /// another format, and lets such a file be played by itself.
    ///
    /// `import` gives a hash of what the file says, for the game's content hash.
    fn add_importer(
        &mut self,
        section: &str,
        format: impl Into<FileFormat>,
        import: impl Fn(&mut Reader, &Import) -> u64 + Send + Sync + 'static,
    ) -> &mut Self;

    /// Has `read` run for every game, once its scenes and prefabs have been read.
    fn add_last_pass(&mut self, read: fn(&mut Reader)) -> &mut Self;

    /// Has a game that comes through Bevy's asset system fetch the files with these suffixes.
    fn add_file_suffixes(&mut self, suffixes: &[&str]) -> &mut Self;

    /// Says that a component is only how an actor looks, so that adding it does not change which
    /// actor a save takes it for; see [`ActorDef::kind`].
    fn mark_as_look<C: Component>(&mut self) -> &mut Self;

    /// Has a hot reload keep this component of the player and of the persistent actors.
    fn keep_on_reload<C: Component + Clone>(&mut self) -> &mut Self;
}

fn language(app: &mut App) -> Mut<'_, Language> {
    app.world_mut().get_resource_or_init()
}

fn author_of<F>(_: &F) -> Author {
    Author::of::<F>()
}

impl SchemaApp for App {
    fn add_scene_section(
        &mut self,
        name: &str,
        order: SectionOrder,
        read: impl Fn(&mut Reader, &SyntaxNode) + Send + Sync + 'static,
    ) -> &mut Self {
        let author = author_of(&read);
        let section = (order, Section::Custom(Box::new(read)));
        language(self).scene_sections.insert(name, author, section);
        self
    }

    fn add_actor_section(
        &mut self,
        name: &str,
        adjust: impl Fn(&mut ActorDef) + Send + Sync + 'static,
    ) -> &mut Self {
        let author = author_of(&adjust);
        let section = (SectionOrder::Actors, Section::Actors(Box::new(adjust)));
        language(self).scene_sections.insert(name, author, section);
        self
    }

    fn add_game_section(
        &mut self,
        name: &str,
        read: impl Fn(&mut Reader, &SyntaxNode) + Send + Sync + 'static,
    ) -> &mut Self {
        language(self)
            .game_sections
            .insert(name, author_of(&read), Box::new(read));
        self
    }

    fn add_actor_field(
        &mut self,
        name: &str,
        read: impl Fn(&mut Reader, &SyntaxNode, &mut ActorDef) + Send + Sync + 'static,
    ) -> &mut Self {
        language(self)
            .actor_fields
            .insert(name, author_of(&read), Box::new(read));
        self
    }

    fn add_importer(
        &mut self,
        section: &str,
        format: impl Into<FileFormat>,
        import: impl Fn(&mut Reader, &Import) -> u64 + Send + Sync + 'static,
    ) -> &mut Self {
        let (author, format) = (author_of(&import), format.into());
        let read = move |reader: &mut Reader, file: &Import| {
            let digest = import(reader, file);
            reader.add_content(file.path, digest);
        };
        let mut language = language(self);
        language
            .file_suffixes
            .extend(format.suffixes.iter().cloned());
        language.importers.insert(
            section,
            author,
            Importer {
                format,
                read: Box::new(read),
            },
        );
        let by_path = (SectionOrder::Imports, Section::Import);
        language.scene_sections.insert(section, author, by_path);
        self
    }

    fn add_last_pass(&mut self, read: fn(&mut Reader)) -> &mut Self {
        language(self).last_passes.push(read);
        self
    }

    fn add_file_suffixes(&mut self, suffixes: &[&str]) -> &mut Self {
        let suffixes = suffixes.iter().map(|suffix| suffix.to_lowercase());
        language(self).file_suffixes.extend(suffixes);
        self
    }

    fn mark_as_look<C: Component>(&mut self) -> &mut Self {
        language(self).looks.insert(TypeId::of::<C>());
        self
    }

    fn keep_on_reload<C: Component + Clone>(&mut self) -> &mut Self {
        language(self).kept_on_reload.push(|entity| {
            let kept = entity.get::<C>()?.clone();
            Some(Box::new(move |entity| _ = entity.insert(kept.clone())))
        });
        self
    }
}

/// Triggered on each actor that comes from a game's files, once it has its components and its
/// parent, and before its children are spawned.
#[derive(EntityEvent, Clone, Copy, Debug)]
pub struct ActorSpawned {
    /// The actor.
    pub entity: Entity,
}

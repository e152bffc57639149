//! What every part of the language is read with.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::prelude::*;
use bevy::reflect::TypeRegistry;
use glyphstage_core::{FileError, GameFiles};
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::components::{ComponentDef, ComponentRegistry};
use crate::de::{check_name, from_node};
use crate::definition::{ActorDef, SceneDef};
use crate::diagnostics::{
    ErrorMessage, Problem, Source, require_plugin_of_field, require_plugin_of_type,
};
use crate::expression::resolve_all;
use crate::game::GameDef;
use crate::language::Language;
use crate::lints;
use crate::symbols::{Occurrence, Role, SymbolKind};
use crate::syntax::{FileId, Span, SyntaxNode, SyntaxValue, parse};

type LateCheck = Box<dyn FnOnce(&GameDef) -> Result<(), ErrorMessage>>;

/// Reads a game's files, and gathers what they define and what is wrong with them.
///
/// A method that gives `None` has reported why. Carry on with the rest, so that one error does not
/// hide the next: a game with an error never runs.
pub struct Reader<'w> {
    /// The game so far.
    pub game: GameDef,
    /// The scene that is being read.
    pub scene: SceneDef,
    world: &'w World,
    types: &'w TypeRegistry,
    components: ComponentRegistry,
    files: GameFiles,
    texts: BTreeMap<String, FileId>,
    trees: BTreeMap<String, Option<SyntaxNode>>,
    /// Text that the parser has reported, where more errors would only repeat that.
    damage: BTreeMap<FileId, Vec<Span>>,
    late_checks: Vec<(Span, LateCheck)>,
    late_lints: Vec<(Span, LateCheck)>,
    /// What needs both the whole game and the reader.
    pub(crate) last_passes: Vec<fn(&mut Reader)>,
    data: BTreeMap<TypeId, Box<dyn Any>>,
}

impl<'w> Reader<'w> {
    /// A reader of `files`, in the language that `world`'s plugins have registered.
    pub fn new(files: GameFiles, world: &'w World, types: &'w TypeRegistry) -> Self {
        Self {
            game: GameDef::default(),
            scene: SceneDef::default(),
            world,
            types,
            components: ComponentRegistry::new(types),
            files,
            texts: BTreeMap::new(),
            trees: BTreeMap::new(),
            damage: BTreeMap::new(),
            late_checks: Vec::new(),
            late_lints: Vec::new(),
            last_passes: Vec::new(),
            data: BTreeMap::new(),
        }
    }

    /// Runs the checks that need the whole game, and gives the game.
    pub fn finish(mut self) -> GameDef {
        for pass in std::mem::take(&mut self.last_passes) {
            pass(&mut self);
        }
        for pass in self
            .world
            .get_resource::<Language>()
            .into_iter()
            .flat_map(|it| &it.last_passes)
        {
            pass(&mut self);
        }
        resolve_all(&mut self);
        // What a file with errors would have defined is not known.
        let is_whole = !self.game.report.has_errors();
        for (span, check) in std::mem::take(&mut self.late_checks) {
            if !self.is_full() {
                let verdict = check(&self.game);
                self.accept(span, verdict);
            }
        }
        if is_whole {
            for (span, lint) in std::mem::take(&mut self.late_lints) {
                if let Err(message) = lint(&self.game) {
                    self.warn(span, message);
                }
            }
            for (span, message) in lints::unmatched_names(&self.game.symbols) {
                self.warn(span, message);
            }
        }
        self.game.report.sort();
        self.game
    }

    /// The world that the game is being loaded for. Loading never changes it.
    pub fn world(&self) -> &'w World {
        self.world
    }

    /// The world's reflected types.
    pub fn types(&self) -> &'w TypeRegistry {
        self.types
    }

    /// The game's files.
    pub fn files(&self) -> &GameFiles {
        &self.files
    }

    /// A plugin's own data, which lasts until this game has been read.
    #[expect(
        clippy::missing_panics_doc,
        reason = "each value is kept under its own type"
    )]
    pub fn data<T: Default + 'static>(&mut self) -> &mut T {
        let data = self.data.entry(TypeId::of::<T>());
        let data = data.or_insert_with(|| Box::new(T::default()));
        data.downcast_mut().expect("the type is the key's")
    }
}

/// Files.
impl Reader<'_> {
    /// Reads a text file into the game's sources. Follow it with [`Self::add_content`].
    pub fn open_text(&mut self, path: &str) -> Result<FileId, FileError> {
        if let Some(&file) = self.texts.get(path) {
            return Ok(file);
        }
        let source = Source::new(self.files.display(path), self.files.read_text(path)?);
        Ok(*self
            .texts
            .entry(path.to_owned())
            .or_insert(self.game.sources.add(source)))
    }

    /// Adds a hash of what a file says to the game's content hash. The file's folder does not count.
    pub fn add_content(&mut self, path: &str, digest: u64) {
        let name = path.rsplit('/').next().unwrap_or(path);
        let hash = xxh3_64_with_seed(name.as_bytes(), digest);
        self.game.content_hash = self.game.content_hash.wrapping_add(hash);
    }

    /// The tree of a RON file, which is parsed only the first time.
    pub fn open_ron(&mut self, path: &str) -> Option<SyntaxNode> {
        if let Some(tree) = self.trees.get(path) {
            return tree.clone();
        }
        let tree = self.parse_file(path);
        self.trees.insert(path.to_owned(), tree.clone());
        tree
    }

    fn parse_file(&mut self, path: &str) -> Option<SyntaxNode> {
        let file = self.open_text(path);
        let file = file.map_err(|error| self.file_error(path, error)).ok()?;
        let text = self.game.sources[file].text();
        if text.trim().is_empty() {
            self.file_error(path, "the file is empty");
            return None;
        }
        let parsed = parse(file, text);
        for error in &parsed.errors {
            self.error(error.span, ErrorMessage::new(error.code, &error.cause));
        }
        if !parsed.errors.is_empty() {
            let reported = parsed.errors.iter().map(|error| error.span);
            self.damage
                .insert(file, reported.chain(parsed.unclosed).collect());
        }
        self.add_content(path, parsed.root.digest());
        (!matches!(parsed.root.value, SyntaxValue::Invalid)).then_some(parsed.root)
    }

    pub(crate) fn has_damage(&self) -> bool {
        !self.damage.is_empty()
    }

    /// Whether a file has syntax errors, so that its tree may lack something.
    pub fn is_damaged(&self, file: FileId) -> bool {
        self.damage.contains_key(&file)
    }
}

/// Problems.
impl Reader<'_> {
    /// Whether the report has no room for more, so that reading on is wasted.
    pub fn is_full(&self) -> bool {
        self.game.report.is_full()
    }

    /// How many errors there have been.
    pub fn error_count(&self) -> usize {
        self.game.report.error_count()
    }

    /// Reports an error.
    pub fn error(&mut self, at: Span, message: impl Into<ErrorMessage>) {
        let GameDef {
            report, sources, ..
        } = &mut self.game;
        let mut damage = self.damage.get(&at.file).into_iter().flatten();
        if !damage.any(|damage| damage.contains(at)) {
            report.add_error(|| Problem::at(&sources[at.file], at.range(), message));
        }
    }

    /// Reports an error that concerns a whole file.
    pub fn file_error(&mut self, path: &str, cause: impl std::fmt::Display) {
        let problem =
            || Problem::in_file(self.files.display(path), ErrorMessage::new("file", cause));
        self.game.report.add_error(problem);
    }

    /// Reports something that does not stop the game from running.
    pub fn warn(&mut self, at: Span, message: impl Into<ErrorMessage>) {
        let GameDef {
            report, sources, ..
        } = &mut self.game;
        report.add_warning(|| Problem::at(&sources[at.file], at.range(), message));
    }

    /// The value of a result, or else reports its error.
    pub fn accept<T>(&mut self, at: Span, result: Result<T, impl Into<ErrorMessage>>) -> Option<T> {
        result.map_err(|message| self.error(at, message)).ok()
    }

    /// Runs `check` once the whole game has been read, and reports its error.
    pub fn check_later(
        &mut self,
        at: Span,
        check: impl FnOnce(&GameDef) -> Result<(), ErrorMessage> + 'static,
    ) {
        self.late_checks.push((at, Box::new(check)));
    }

    /// Like [`Self::check_later`], for a warning. It is not run if the game has errors.
    pub fn lint_later(
        &mut self,
        at: Span,
        lint: impl FnOnce(&GameDef) -> Result<(), ErrorMessage> + 'static,
    ) {
        self.late_lints.push((at, Box::new(lint)));
    }
}

/// Values.
impl Reader<'_> {
    /// Reads a node as any type that serde can read.
    pub fn value<T: DeserializeOwned>(&mut self, node: &SyntaxNode) -> Option<T> {
        from_node(node)
            .map_err(|error| self.error(error.span, error.message))
            .ok()
    }

    /// Reads a field that may have been left out.
    pub fn optional<T: DeserializeOwned>(&mut self, node: Option<&SyntaxNode>) -> Option<T> {
        self.value(node?)
    }

    /// Like [`Self::optional`], and reports `rule` for a value that is not valid.
    pub fn checked<T: DeserializeOwned>(
        &mut self,
        node: Option<&SyntaxNode>,
        is_valid: impl FnOnce(&T) -> bool,
        rule: &str,
    ) -> Option<T> {
        let value = self.value(node?)?;
        if !is_valid(&value) {
            self.error(node?.span, rule);
            return None;
        }
        Some(value)
    }

    /// Reads a position that may have been left out.
    pub fn position(&mut self, node: Option<&SyntaxNode>) -> Option<Vec2> {
        self.checked(
            node,
            |at: &Vec2| at.is_finite(),
            "a position must be finite",
        )
    }

    /// Sees that a node is `(…)` or `name(…)`, and reports each field that is not `known`.
    pub fn record(&mut self, node: &SyntaxNode, name: &str, known: &[&str]) -> Option<()> {
        let fields = node.fields().ok_or_else(|| {
            ErrorMessage::expected(format_args!("named fields, as in `{name}(name: value)`"))
        });
        let fields = self.accept(node.span, fields)?;
        self.accept(node.span, check_name(node, name))?;
        for field in fields {
            if !(known.contains(&&*field.name) || self.is_full()) {
                let is_of_plugins = matches!(name, "Game" | "Scene" | "Actor" | "Prefab");
                let message = match require_plugin_of_field(self.world, &field.name) {
                    Err(missing) if is_of_plugins => missing,
                    _ => ErrorMessage::unknown("unknown-field", "field", &field.name, known),
                };
                self.error(field.name_span, message);
            }
        }
        Some(())
    }

    /// The items of a list that may have been left out.
    pub fn list<'n>(&mut self, node: Option<&'n SyntaxNode>) -> &'n [SyntaxNode] {
        match node.map(|node| (&node.value, node.span)) {
            Some((SyntaxValue::List(items), _)) => return items,
            Some((_, span)) => {
                self.error(span, ErrorMessage::expected("a list in square brackets"));
            }
            None => {}
        }
        &[]
    }

    /// The entries of a map that may have been left out.
    pub fn entries<'n>(&mut self, node: Option<&'n SyntaxNode>) -> &'n [(SyntaxNode, SyntaxNode)] {
        match node.map(|node| (&node.value, node.span)) {
            Some((SyntaxValue::Map(entries), _)) => return entries,
            Some((_, span)) => {
                self.error(span, ErrorMessage::expected("a map, as in `{key: value}`"));
            }
            None => {}
        }
        &[]
    }

    pub(crate) fn component_type(&mut self, node: &SyntaxNode) -> Option<TypeId> {
        if self.is_full() {
            return None;
        }
        let found = self.components.find(node);
        let type_id = self.accept(node.span, found)?;
        let verdict = require_plugin_of_type(self.world, self.types.get_type_info(type_id)?);
        self.accept(node.span, verdict).map(|()| type_id)
    }

    /// Reads a component, merged over `base` if it overrides one.
    pub fn component(
        &mut self,
        node: &SyntaxNode,
        base: Option<&ComponentDef>,
    ) -> Option<ComponentDef> {
        let type_id = self.component_type(node)?;
        let component = ComponentDef::read(self.types, type_id, node, base);
        let component = component
            .map_err(|error| self.error(error.span, error.message))
            .ok()?;
        self.check_references(component.references());
        Some(component)
    }
}

/// Names.
impl Reader<'_> {
    /// Notes that a name stands at a place in the scene that is being read.
    pub fn symbol(&mut self, at: Span, kind: SymbolKind, name: &str, role: Role) {
        let occurrence = Occurrence {
            span: at,
            role,
            scene: self.scene.id.clone(),
        };
        self.game.symbols.add(kind, name, occurrence);
    }

    /// Reads the ID of a map or an actor, and sees that it is the only one in its scene.
    pub fn claim_id(&mut self, node: Option<&SyntaxNode>) -> Option<String> {
        let id: String = self.checked(
            node,
            |id: &String| !id.is_empty(),
            "an ID must not be empty",
        )?;
        let at = node?.span;
        if self.scene.id.is_none() {
            self.error(at, "a prefab can be used many times, so it has no IDs");
        } else if !self.scene.claim_id(&id) {
            self.error(
                at,
                ErrorMessage::new(
                    "duplicate",
                    format_args!("the ID `{id}` is used twice in this scene"),
                ),
            );
        }
        self.symbol(at, SymbolKind::Actor, &id, Role::Define);
        Some(id)
    }

    /// Reads a list of tags that may have been left out, and defines them.
    pub fn tags(&mut self, node: Option<&SyntaxNode>) -> Vec<String> {
        let is_valid = |tag: &String| !tag.is_empty() && !tag.contains(['#', '.']);
        let mut tags = Vec::new();
        for item in self.list(node) {
            if let Some(tag) = self.checked(
                Some(item),
                is_valid,
                "a tag is a name with no `#` or `.` in it",
            ) {
                self.symbol(item.span, SymbolKind::Tag, &tag, Role::Define);
                tags.push(tag);
            }
        }
        tags
    }

    /// Reports an error, once the whole game has been read, unless this scene has an actor with this
    /// ID or one persists. For a prefab, any scene will do.
    pub fn require_actor(&mut self, at: Span, id: &str) {
        self.symbol(at, SymbolKind::Actor, id, Role::Read);
        let (scene, id) = (self.scene.id.clone(), id.to_owned());
        self.check_later(at, move |game| game.check_actor(scene.as_deref(), &id));
    }

    /// Reports an error, once the whole game has been read, unless that scene has this actor.
    pub fn require_spawn_point(&mut self, at: Span, scene: &str, id: &str) {
        let occurrence = Occurrence {
            span: at,
            role: Role::Read,
            scene: Some(scene.into()),
        };
        self.game.symbols.add(SymbolKind::Actor, id, occurrence);
        let (scene, id) = (scene.to_owned(), id.to_owned());
        self.check_later(at, move |game| game.check_spawn_point(&scene, &id));
    }

    /// Fails unless the game has this scene.
    pub fn require_scene(&mut self, at: Span, id: &str) -> Result<(), ErrorMessage> {
        self.symbol(at, SymbolKind::Scene, id, Role::Read);
        self.require_file(("unknown-scene", "scene"), id, &self.game.scene_ids)
    }

    /// Fails unless the game has this prefab.
    pub fn require_prefab(&mut self, at: Span, id: &str) -> Result<(), ErrorMessage> {
        self.symbol(at, SymbolKind::Prefab, id, Role::Read);
        self.require_file(("unknown-prefab", "prefab"), id, &self.game.prefab_ids)
    }

    fn require_file(
        &self,
        (code, kind): (&'static str, &str),
        id: &str,
        known: &std::collections::BTreeSet<String>,
    ) -> Result<(), ErrorMessage> {
        if known.contains(id) {
            return Ok(());
        }
        let cause = format!("there is no {kind} `{id}`");
        if self.is_full() {
            return Err(ErrorMessage::new(code, cause));
        }
        Err(match self.files.read(&format!("{id}.ron")) {
            Ok(_) => ErrorMessage::new(
                code,
                format_args!("{cause}; rename `{id}.ron` to `{id}.{kind}.ron`"),
            ),
            Err(_) => {
                ErrorMessage::new(code, cause).suggesting(id, known.iter().map(String::as_str))
            }
        })
    }

    /// The prefab whose ID a node holds, for a scene's section to place.
    pub fn prefab(&mut self, node: &SyntaxNode) -> Option<Arc<ActorDef>> {
        let id: String = self.value(node)?;
        let verdict = self.require_prefab(node.span, &id);
        self.accept(node.span, verdict)?;
        self.game.prefabs.get(&id).cloned()
    }
}

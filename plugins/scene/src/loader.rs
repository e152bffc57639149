//! Reads a game's files, and keeps what they are checked against.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bevy::prelude::*;
use bevy::reflect::TypeRegistry;
use glyphstage_core::{FileError, GameFiles};
use glyphstage_input::ActionKind;
use glyphstage_visual::Pictures;
use xxhash_rust::xxh3::Xxh3;

use crate::actors::ActorData;
use crate::components::Catalogue;
use crate::document::Document;
use crate::names::Names;
use crate::source::scene_id;
use crate::{Problem, Report};

/// What is settled before any scene is read.
pub(crate) struct Known<'a> {
    pub(crate) world: &'a World,
    pub(crate) catalogue: Catalogue<'a>,
    pub(crate) scene_ids: Vec<String>,
    pub(crate) prefab_paths: BTreeMap<String, String>,
    /// `None` if `game.ron` could not be read.
    pub(crate) actions: Option<BTreeMap<String, ActionKind>>,
}

pub(crate) struct Loader<'a> {
    pub(crate) known: Known<'a>,
    pub(crate) files: &'a GameFiles,
    pub(crate) pictures: Pictures,
    pub(crate) cell_size: Option<UVec2>,
    pub(crate) names: Names,
    pub(crate) prefabs: BTreeMap<String, Arc<ActorData>>,
    pub(crate) faulty_prefabs: BTreeSet<String>,
    /// The prefabs that are being read, each for the sake of the one before.
    pub(crate) open_prefabs: Vec<String>,
    /// The text files that have been read, and a hash of them.
    pub(crate) paths: BTreeSet<String>,
    pub(crate) content: Xxh3,
}

impl<'a> Loader<'a> {
    pub(crate) fn new(files: &'a GameFiles, world: &'a World, registry: &'a TypeRegistry) -> Self {
        Self {
            known: Known {
                world,
                catalogue: Catalogue::new(registry),
                scene_ids: Vec::new(),
                prefab_paths: BTreeMap::new(),
                actions: None,
            },
            files,
            pictures: default(),
            cell_size: None,
            names: default(),
            prefabs: default(),
            faulty_prefabs: default(),
            open_prefabs: Vec::new(),
            paths: default(),
            content: Xxh3::new(),
        }
    }

    pub(crate) fn read_import(&mut self, path: &str) -> Result<String, FileError> {
        let text = self.files.read_text(path)?;
        self.paths.insert(path.to_owned());
        for part in [scene_id(path), "\0", &text, "\0"] {
            self.content.update(part.as_bytes());
        }
        Ok(text)
    }

    pub(crate) fn read<T>(
        &mut self,
        path: &str,
        report: &mut Report,
        parse: impl FnOnce(&mut Self, &mut Document) -> Option<T>,
    ) -> Option<T> {
        let name = self.files.display(path);
        let text = match self.read_import(path) {
            Ok(text) if text.trim().is_empty() => Err("the file is empty".to_owned()),
            read => read.map_err(|error| error.to_string()),
        };
        let text = text.map_err(|cause| report.add(|| Problem::in_file(&name, cause)));
        let text = text.ok()?;
        let parsed = parse(self, &mut Document::new(name.clone(), &text, report));
        self.names.texts.insert(name, text);
        parsed
    }

    /// The paths of files of one kind, by their IDs.
    pub(crate) fn by_id(
        &self,
        paths: Vec<String>,
        kind: &str,
        report: &mut Report,
    ) -> BTreeMap<String, String> {
        let mut all = BTreeMap::new();
        for path in paths {
            let id = scene_id(&path);
            if *all.entry(id.to_owned()).or_insert_with(|| path.clone()) != path {
                let cause = format!("another {kind} file has the ID `{id}` too");
                report.add(|| Problem::in_file(self.files.display(&path), cause));
            }
        }
        all
    }
}

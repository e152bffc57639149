//! Names that one place mentions and another must define. They are compared once all is read.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bevy::prelude::*;

use crate::report::suggestion;
use crate::scene::SceneData;
use crate::{Problem, Report};

/// A kind of name that Rust could define too, so that a missing one is only a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameKind {
    /// Of an actor or a tile.
    Tag,
    /// Of the game.
    Variable,
    /// Of an actor.
    ActorVariable,
    /// That something sends.
    Signal,
    /// That something hears.
    HeardSignal,
    /// Of a `SpriteAnimation`.
    Clip,
}

impl NameKind {
    fn lack(self, name: &str) -> String {
        match self {
            Self::Tag => format!("nothing has the tag `{name}`"),
            Self::Variable => format!("no rule sets `{name}`, and `game.ron` does not declare it"),
            Self::ActorVariable => format!("no actor has a variable `{name}`"),
            Self::Signal => format!("no rule sends the signal `{name}`"),
            Self::HeardSignal => format!("no rule hears the signal `{name}`"),
            Self::Clip => format!("no animation has a clip `{name}`"),
        }
    }
}

pub(crate) enum Want {
    /// In the scene that wants it, or else one that persists.
    Actor(String),
    SpawnPoint {
        scene: String,
        id: String,
    },
    Tile {
        map: Option<String>,
        cell: Option<UVec2>,
        symbol: char,
    },
    /// One that is `lenient` is reported only if another is a near miss.
    Name {
        kind: NameKind,
        name: String,
        lenient: bool,
    },
    /// Nothing can meet it: it is only a warning.
    Doubt(&'static str),
    /// Something that declares or reads a name that a rule writes.
    Reader {
        kind: NameKind,
        name: String,
    },
}

/// Where something is wanted. A prefab has no scene.
#[derive(Clone, Default)]
pub(crate) struct Site {
    pub(crate) file: String,
    pub(crate) offset: usize,
    pub(crate) scene: Option<String>,
}

#[derive(Default)]
pub(crate) struct Names {
    pub(crate) defined: BTreeMap<NameKind, BTreeSet<String>>,
    /// Those that something declares or reads.
    pub(crate) known: BTreeSet<(NameKind, String)>,
    declared: BTreeSet<(NameKind, String)>,
    pub(crate) persistent: BTreeSet<String>,
    pub(crate) wanted: Vec<(Site, Want)>,
    /// Each file's text, by the name that messages give it.
    pub(crate) texts: BTreeMap<String, String>,
    /// The scenes that Rust adds to, whose actors cannot be known.
    pub(crate) built: BTreeSet<String>,
}

type AllScenes = BTreeMap<String, Arc<SceneData>>;

impl Names {
    pub(crate) fn define(&mut self, kind: NameKind, name: &str) {
        self.known.insert((kind, name.to_owned()));
        self.declared.insert((kind, name.to_owned()));
        self.write(kind, name);
    }

    pub(crate) fn write(&mut self, kind: NameKind, name: &str) {
        let names = self.defined.entry(kind).or_default();
        if !names.contains(name) {
            names.insert(name.to_owned());
        }
    }

    fn is_declared(&self, kind: NameKind, name: &str) -> bool {
        self.declared.contains(&(kind, name.to_owned()))
    }

    pub(crate) fn report(&self, scenes: &AllScenes, report: &mut Report) {
        // What a file that could not be read defines is not known.
        let is_whole = !report.has_errors();
        let mut warned = BTreeSet::new();
        for (site, want) in &self.wanted {
            let is_warning = matches!(
                want,
                Want::Name { .. } | Want::Reader { .. } | Want::Doubt(_)
            );
            if report.is_full() || (!is_whole && is_warning) {
                continue;
            }
            if let Want::Name {
                kind,
                name,
                lenient,
            } = want
                && !warned.insert((kind, name, lenient))
            {
                continue;
            }
            let text = self.texts.get(&site.file).map_or("", String::as_str);
            if let Some(cause) = self.fault(site, want, scenes) {
                report.add(|| {
                    let mut problem = Problem::at(&site.file, text, site.offset, cause);
                    problem.is_warning = is_warning;
                    problem
                });
            }
        }
    }

    /// The scenes in which a want could be met, unless some of their content is not known.
    fn searched<'s>(
        &self,
        scene: Option<&String>,
        all: &'s AllScenes,
    ) -> Option<Vec<&'s SceneData>> {
        let scenes: Vec<&SceneData> = match scene {
            Some(id) if self.built.contains(id) => return None,
            Some(id) => vec![all.get(id)?],
            None if self.built.is_empty() => all.values().map(|it| &**it).collect(),
            None => return None,
        };
        scenes
            .iter()
            .all(|it| !(it.lost_a_map || it.lost_an_actor))
            .then_some(scenes)
    }

    fn fault(&self, site: &Site, want: &Want, all: &AllScenes) -> Option<String> {
        match want {
            Want::Actor(id) if self.persistent.contains(id) => None,
            Want::Actor(id) => {
                let scenes = self.searched(site.scene.as_ref(), all)?;
                let ids = scenes.iter().flat_map(|it| &it.ids).chain(&self.persistent);
                let is_there = scenes.iter().any(|scene| scene.ids.contains(id));
                let tag = self
                    .is_declared(NameKind::Tag, id)
                    .then(|| format!("; did you mean `#{id}`?"));
                let hint = || tag.unwrap_or_else(|| suggestion(id, ids.map(String::as_str)));
                (!is_there).then(|| format!("there is no actor `{id}`{}", hint()))
            }
            Want::SpawnPoint { scene, id } => {
                let ids = &self.searched(Some(scene), all)?[0].ids;
                let hint = || suggestion(id, ids.iter().map(String::as_str));
                (!ids.contains(id))
                    .then(|| format!("the scene `{scene}` has no spawn point `{id}`{}", hint()))
            }
            Want::Tile { map, cell, symbol } => {
                let scenes = self.searched(site.scene.as_ref(), all)?;
                let mut faults = scenes
                    .iter()
                    .map(|it| it.check_tile(map.as_ref(), *cell, *symbol));
                faults.try_fold(None, |first, next| next.err().map(|it| first.or(Some(it))))?
            }
            Want::Doubt(cause) => Some((*cause).to_owned()),
            Want::Reader {
                kind: NameKind::Variable,
                name,
            } if self.is_declared(NameKind::ActorVariable, name)
                && !self.is_declared(NameKind::Variable, name) =>
            {
                Some(format!(
                    "`game.ron` does not declare `{name}`, and an actor's own is written `self.{name}`"
                ))
            }
            Want::Reader { kind, name } if self.known.contains(&(*kind, name.clone())) => None,
            Want::Reader { kind, name } => {
                let others = self.known.iter().filter(|it| it.0 == *kind);
                let hint = suggestion(name, others.map(|it| it.1.as_str()));
                (!hint.is_empty()).then(|| format!("nothing reads `{name}`{hint}"))
            }
            Want::Name {
                kind,
                name,
                lenient,
            } => {
                let known = self.defined.get(kind);
                if known.is_some_and(|known| known.contains(name)) {
                    return None;
                }
                let hint = suggestion(name, known.into_iter().flatten().map(String::as_str));
                (!(*lenient && hint.is_empty())).then(|| kind.lack(name) + &hint)
            }
        }
    }
}

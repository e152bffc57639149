//! The names that an update to the game has changed, so that older saves still fit.

use std::collections::BTreeMap;

use glyphstage_schema::{ErrorMessage, GameDef, Reader, SymbolKind, SyntaxNode};

use crate::Game;

const LISTS: [(&str, SymbolKind); 4] = [
    ("scenes", SymbolKind::Scene),
    ("prefabs", SymbolKind::Prefab),
    ("actors", SymbolKind::Actor),
    ("variables", SymbolKind::Variable),
];

/// The new name for each old one. An empty one says that a prefab or an actor is meant to be gone.
#[derive(Clone, Default)]
pub(crate) struct Renamed(BTreeMap<SymbolKind, BTreeMap<String, String>>);

fn exists(game: &GameDef, kind: SymbolKind, name: &str) -> bool {
    match kind {
        SymbolKind::Scene => game.scene_ids.contains(name),
        SymbolKind::Prefab => game.prefab_ids.contains(name),
        SymbolKind::Actor => game.scenes.values().any(|scene| scene.ids.contains(name)),
        _ => !game.symbols.occurrences(kind, name).is_empty(),
    }
}

impl Renamed {
    pub(crate) fn read(reader: &mut Reader, node: Option<&SyntaxNode>) -> Self {
        let Some(node) = node.filter(|node| {
            reader
                .record(node, "Renamed", &LISTS.map(|(name, _)| name))
                .is_some()
        }) else {
            return Self::default();
        };
        let (mut renamed, mut entries) = (Self::default(), Vec::new());
        for (list, kind) in LISTS {
            for (key, value) in reader.entries(node.get(list)) {
                if let (Some(old), Some(new)) = (reader.value::<String>(key), reader.value(value)) {
                    renamed.0.entry(kind).or_default().insert(old.clone(), new);
                    entries.push((value.span, kind, old));
                }
            }
        }
        let shared = std::sync::Arc::new(renamed.clone());
        for (span, kind, old) in entries {
            let renamed = shared.clone();
            reader.check_later(span, move |game| renamed.check(game, kind, &old));
        }
        renamed
    }

    /// An old name, and each that it has had since.
    fn chain<'a>(&'a self, kind: SymbolKind, name: &'a str) -> impl Iterator<Item = &'a str> {
        let list = self.0.get(&if kind == SymbolKind::ActorVariable {
            SymbolKind::Variable
        } else {
            kind
        });
        let next = move |name: &&str| list?.get(*name).map(String::as_str);
        std::iter::successors(Some(name), next).take(list.map_or(0, BTreeMap::len) + 1)
    }

    /// The first of a thing's names that is there today.
    pub(crate) fn follow<'a>(
        &'a self,
        kind: SymbolKind,
        name: &'a str,
        is_there: impl Fn(&str) -> bool,
    ) -> Option<&'a str> {
        self.chain(kind, name).find(|name| is_there(name))
    }

    fn check(&self, game: &GameDef, kind: SymbolKind, old: &str) -> Result<(), ErrorMessage> {
        let (what, kinds) = match kind {
            SymbolKind::Scene => ("scene", &[kind][..]),
            SymbolKind::Prefab => ("prefab", &[kind][..]),
            SymbolKind::Actor => ("actor", &[kind][..]),
            _ => (
                "variable",
                &[SymbolKind::Variable, SymbolKind::ActorVariable][..],
            ),
        };
        let is_there = |name: &str| kinds.iter().any(|&kind| exists(game, kind, name));
        let later = || self.chain(kind, old).skip(1);
        let last = later().last().unwrap_or_default();
        let Some(new) = later().find(|name| is_there(name)) else {
            let is_unknowable = kind == SymbolKind::Actor && game.scenes_seen_from(None).is_none();
            if is_unknowable
                || (last.is_empty() && matches!(kind, SymbolKind::Prefab | SymbolKind::Actor))
            {
                return Ok(());
            }
            let known = kinds
                .iter()
                .flat_map(|&kind| game.symbols.of_kind(kind))
                .map(|(name, _)| name);
            let cause =
                format!("`{old}` cannot be renamed to `{last}`, since there is no such {what}");
            return Err(ErrorMessage::new("renamed", cause).suggesting(last, known));
        };
        let applies = match kind {
            SymbolKind::Actor => game
                .scenes
                .values()
                .any(|scene| scene.ids.contains(new) && !scene.ids.contains(old)),
            _ => kinds
                .iter()
                .any(|&kind| exists(game, kind, new) && !exists(game, kind, old)),
        };
        let cause =
            || format!("the game still has the {what} `{old}`, so a save could mean either");
        if applies {
            Ok(())
        } else {
            Err(ErrorMessage::new("renamed", cause()))
        }
    }
}

impl Game {
    /// What a name in an older save is today, going by `renamed`, unless the game has no such thing.
    pub fn current_name<'a>(&'a self, kind: SymbolKind, old: &'a str) -> Option<&'a str> {
        if (kind, old) == (SymbolKind::Scene, GameDef::GAME_WIDE) {
            return Some(old);
        }
        self.renamed
            .follow(kind, old, |name| exists(&self.definition, kind, name))
    }

    /// Whether `renamed` says that a prefab or an actor is meant to be gone.
    pub fn has_removed(&self, kind: SymbolKind, old: &str) -> bool {
        self.renamed.chain(kind, old).skip(1).any(str::is_empty)
    }
}

//! Translates the names in a save to those of today's game.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use glyphstage_core::json::{from_json, patch};
use glyphstage_core::{Profile, SavedEntity, Snapshot, Variables};
use glyphstage_scene::{Game, Manifest, Origin, OriginFile, Relocation};
use glyphstage_schema::SymbolKind;
use serde_json::{Value, json};

use crate::saved_scene::{CLOCK, ORIGIN, SavedScene, VARIABLES, origin_of};

/// State that speaks of the actors of scenes that are not playing; see
/// [`SaveApp::add_scene_memory`](crate::SaveApp::add_scene_memory).
#[derive(Clone, Copy)]
pub struct SceneMemory {
    /// The scenes that it speaks of.
    pub scenes: fn(&World) -> BTreeSet<String>,
    /// Gives its saved form today's names.
    pub translate: fn(&mut Snapshot, &Translation),
}

#[derive(Resource, Default)]
pub(crate) struct SceneMemories(pub(crate) Vec<SceneMemory>);

impl SceneMemories {
    pub(crate) fn scenes(&self, world: &World) -> BTreeSet<String> {
        self.0
            .iter()
            .flat_map(|memory| (memory.scenes)(world))
            .collect()
    }
}

/// Today's name for each actor of one old file, or `None` if it is no longer written.
type NameMap = BTreeMap<String, Option<String>>;

/// What the names in a save have become.
pub struct Translation<'a> {
    game: &'a Game,
    /// Today's IDs of the scenes that an editor knows by IDs of its own.
    levels: BTreeMap<String, &'a str>,
    scenes: BTreeMap<String, NameMap>,
    prefabs: BTreeMap<String, NameMap>,
    /// For the actors that are now written in another scene, by their old scene and name.
    moved: BTreeMap<(String, String), Option<Origin>>,
}

/// What the game was like when a save was made.
#[derive(Default)]
pub(crate) struct Known {
    /// How the scene's places have moved since.
    pub(crate) relocation: Option<Relocation>,
    /// The origins that it had, in today's names.
    pub(crate) names: BTreeMap<(SymbolKind, String), BTreeSet<String>>,
}

impl<'a> Translation<'a> {
    fn new(saved: &SavedScene, game: &'a Game) -> Self {
        let levels = saved
            .scenes
            .iter()
            .filter_map(|(id, old)| Some((id.clone(), old.level_in(game)?)));
        let mut translation = Self {
            game,
            levels: levels.collect(),
            scenes: BTreeMap::new(),
            prefabs: BTreeMap::new(),
            moved: BTreeMap::new(),
        };
        let maps = |kind, manifests: &BTreeMap<String, Manifest>| {
            let map = |(id, old): (&String, &Manifest)| {
                Some((
                    id.clone(),
                    old.names_in(
                        &game.manifest(kind, translation.current_name(kind, id)?),
                        game,
                    ),
                ))
            };
            manifests.iter().filter_map(map).collect()
        };
        (translation.scenes, translation.prefabs) = (
            maps(SymbolKind::Scene, &saved.scenes),
            maps(SymbolKind::Prefab, &saved.prefabs),
        );
        translation
    }

    fn current_name<'n>(&self, kind: SymbolKind, old: &'n str) -> Option<&'n str>
    where
        'a: 'n,
    {
        let level = self
            .levels
            .get(old)
            .copied()
            .filter(|_| kind == SymbolKind::Scene);
        level.or_else(|| self.game.current_name(kind, old))
    }

    fn name(&self, map: Option<&NameMap>, old: &str) -> Option<String> {
        let (written, made_in_rust) = Origin::split_name(old);
        let new = match map.and_then(|map| map.get(written)) {
            Some(new) => new.clone()?,
            None => self.name_by_spelling(written),
        };
        Some(new + made_in_rust)
    }

    /// A save with no manifest has only the name to go by, as in `hero/coin@8,-8`.
    fn name_by_spelling(&self, old: &str) -> String {
        let part = |(index, part): (usize, &str)| match part.split_once('@') {
            Some((kind, place)) => format!(
                "{}@{place}",
                self.game
                    .current_name(SymbolKind::Prefab, kind)
                    .unwrap_or(kind)
            ),
            None if index == 0 => self
                .game
                .current_name(SymbolKind::Actor, part)
                .unwrap_or(part)
                .to_owned(),
            None => part.to_owned(),
        };
        old.split('/')
            .enumerate()
            .map(part)
            .collect::<Vec<_>>()
            .join("/")
    }

    fn origin(&self, old: &Origin) -> Option<Origin> {
        let (file, map) = match &old.file {
            OriginFile::Scene(id) => {
                if let Some(moved) = self.moved.get(&(id.clone(), old.name.clone())) {
                    return moved.clone();
                }
                (
                    OriginFile::Scene(self.current_name(SymbolKind::Scene, id)?.to_owned()),
                    self.scenes.get(id),
                )
            }
            OriginFile::Prefab(id, serial) => (
                OriginFile::Prefab(
                    self.game.current_name(SymbolKind::Prefab, id)?.to_owned(),
                    *serial,
                ),
                self.prefabs.get(id),
            ),
            _ => return Some(old.clone()),
        };
        Some(Origin {
            file,
            name: self.name(map, &old.name)?,
        })
    }

    /// Today's [lasting name](Origin::lasting_name) for an old one, unless its actor is no longer
    /// written. One from a scene that has gone stays as it is.
    pub fn lasting_name(&self, old: &str) -> Option<String> {
        let (scene, name) = old.split_once('/')?;
        if self.current_name(SymbolKind::Scene, scene).is_none()
            && !self
                .moved
                .contains_key(&(scene.to_owned(), name.to_owned()))
        {
            return Some(old.to_owned());
        }
        self.origin(&Origin {
            file: OriginFile::Scene(scene.to_owned()),
            name: name.to_owned(),
        })?
        .lasting_name()
    }

    /// Today's name of a variable, be it the game's or an actor's, or of a prefab.
    pub fn variable_or_prefab(&self, old: &str) -> String {
        let kinds = [
            SymbolKind::Variable,
            SymbolKind::ActorVariable,
            SymbolKind::Prefab,
        ];
        let new = kinds.iter().find_map(|&kind| self.current_name(kind, old));
        new.unwrap_or(old).to_owned()
    }

    /// Renames what an `Edit` has written into a component: by the field's name, and in a text's braces.
    fn edited_fields(&self, component: &mut Value) {
        for (field, value) in component.as_object_mut().into_iter().flatten() {
            let Value::String(text) = value else {
                self.edited_fields(value);
                continue;
            };
            let rename = |kind| self.current_name(kind, text).unwrap_or(text).to_owned();
            *text = match field.as_str() {
                "scene" => rename(SymbolKind::Scene),
                "prefab" => rename(SymbolKind::Prefab),
                "at" | "target" => rename(SymbolKind::Actor),
                "variable" | "max_variable" => self.expression(text),
                "text" => {
                    let part = |part: &str| match part.split_once('}') {
                        Some((path, rest)) => format!("{}}}{rest}", self.expression(path)),
                        None => part.to_owned(),
                    };
                    text.split_inclusive('{').map(part).collect()
                }
                _ => continue,
            };
        }
    }

    /// Renames each variable in an expression, which may be just one name with a hyphen in it.
    fn expression(&self, old: &str) -> String {
        let is_in_path = |c: char| c.is_alphanumeric() || "_.".contains(c);
        let rename = |(index, code): (usize, &str)| match index % 2 {
            0 => code
                .split_inclusive(|c| !is_in_path(c))
                .map(|part| {
                    let path = part.trim_end_matches(|c| !is_in_path(c));
                    self.variable_path(path) + &part[path.len()..]
                })
                .collect(),
            _ => code.to_owned(),
        };
        let whole = self.variable_path(old);
        if whole != old {
            return whole;
        }
        old.split('\'')
            .enumerate()
            .map(rename)
            .collect::<Vec<String>>()
            .join("'")
    }

    /// Renames both parts of `coins` or `hero.health`.
    fn variable_path(&self, old: &str) -> String {
        let rename = |kind, name| self.current_name(kind, name).unwrap_or(name);
        match old.rsplit_once('.') {
            Some((holder, name)) => format!(
                "{}.{}",
                rename(SymbolKind::Actor, holder),
                rename(SymbolKind::ActorVariable, name)
            ),
            None => rename(SymbolKind::Variable, old).to_owned(),
        }
    }

    /// Renames the keys of a JSON object of an actor's variables.
    pub fn actor_variables(&self, variables: &mut Value) {
        self.variables(SymbolKind::ActorVariable, variables);
    }

    fn variables(&self, kind: SymbolKind, variables: &mut Value) {
        if let Value::Object(variables) = variables {
            // A save from between a rename and its entry in `renamed` can have both. The new name's counts.
            for (old, value) in std::mem::take(variables) {
                match self.current_name(kind, &old).filter(|new| *new != old) {
                    Some(new) => _ = variables.entry(new).or_insert(value),
                    None => _ = variables.insert(old, value),
                }
            }
        }
    }

    /// Finds a home for each persistent actor that its own scene no longer writes, by its ID.
    fn rehome(&mut self, saved: &SavedScene, playing: &str, known: &mut Known) {
        let origins: Vec<_> = saved
            .state
            .entities
            .values()
            .filter_map(origin_of)
            .collect();
        let scenes = &self.game.definition().scenes;
        for root in &origins {
            let Some(old_scene) = root
                .scene()
                .filter(|&scene| scene != saved.scene && !root.is_made_in_rust())
            else {
                continue;
            };
            let Some(id) = self.game.current_name(SymbolKind::Actor, &root.name) else {
                continue;
            };
            let has_it = |scene: &&str| {
                scenes
                    .get(*scene)
                    .is_some_and(|scene| scene.ids.contains(id))
            };
            if self
                .current_name(SymbolKind::Scene, old_scene)
                .is_some_and(|scene| has_it(&scene))
            {
                continue;
            }
            let Some(scene) = std::iter::once(playing)
                .chain(scenes.keys().map(String::as_str))
                .find(has_it)
            else {
                continue;
            };
            let today = self.game.manifest(SymbolKind::Scene, scene);
            let map = saved
                .scenes
                .get(old_scene)
                .map(|old| old.names_in(&today, self.game));
            let is_below = |name: &str| {
                name.strip_prefix(&root.name)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            };
            let listed = map.iter().flatten().map(|(name, _)| name);
            let saved_names = origins
                .iter()
                .filter(|origin| origin.file == root.file)
                .map(|origin| &origin.name);
            for old in listed.chain(saved_names).filter(|name| is_below(name)) {
                let name = self.name(map.as_ref(), old);
                known
                    .names
                    .entry((SymbolKind::Scene, scene.to_owned()))
                    .or_default()
                    .extend(name.clone());
                let origin = name.map(|name| Origin {
                    file: OriginFile::Scene(scene.to_owned()),
                    name,
                });
                self.moved
                    .insert((old_scene.to_owned(), old.clone()), origin);
            }
        }
    }

    /// Says whether the entity is still in the game.
    fn entity(&self, values: &mut SavedEntity) -> bool {
        if let Some(variables) = values.get_mut("kit.actor_variables") {
            self.actor_variables(variables);
        }
        if values.contains_key("kit.edits") {
            for component in values.values_mut() {
                self.edited_fields(component);
            }
        }
        let Some(old) = origin_of(values) else {
            return true;
        };
        let Some(new) = self.origin(&old) else {
            return false;
        };
        // The files have the last word on an ID, which formats 1 and 2 hold too.
        if let Some(actor) = values
            .get_mut("kit.actor")
            .filter(|actor| actor["id"] == old.name)
        {
            actor["id"] = new.name.clone().into();
        }
        values.insert(ORIGIN.into(), json!(new));
        true
    }

    fn scene_changes(&self, scenes: &mut Value) {
        let rename = |kind, name: Option<&mut Value>| {
            if let Some(Value::String(name)) = name {
                *name = self.current_name(kind, name).unwrap_or(name).to_owned();
            }
        };
        rename(SymbolKind::Scene, scenes.get_mut("current"));
        let suspended = scenes
            .pointer_mut("/stack/suspended")
            .and_then(Value::as_array_mut);
        for scene in suspended.into_iter().flatten() {
            rename(SymbolKind::Scene, scene.get_mut("scene"));
            self.scene_changes(scene);
        }
        for change in scenes
            .get_mut("waiting")
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten()
        {
            rename(SymbolKind::Scene, change.get_mut("scene"));
            rename(SymbolKind::Actor, change.get_mut("spawn_point"));
        }
    }

    /// Today's first values, with the save's patches. A record keeps the fields that play left alone.
    fn patched_variables(&self, mut patches: Value) -> Result<Variables, String> {
        self.variables(SymbolKind::Variable, &mut patches);
        let mut variables = self.game.first_variables().clone();
        for (name, changes) in patches.as_object().into_iter().flatten() {
            let mut value = json!(variables.value(name));
            patch(&mut value, changes);
            let value =
                from_json::<glyphstage_core::Value>(&value).map_err(|error| error.to_string())?;
            variables.set_value(name, value);
        }
        Ok(variables)
    }

    /// Today's first values, with those that the save has in their place.
    fn whole_variables(&self, mut changed: Value) -> Result<Variables, String> {
        self.variables(SymbolKind::Variable, &mut changed);
        let mut variables = self.game.first_variables().clone();
        variables.overlay(&from_json(&changed).map_err(|error| error.to_string())?);
        Ok(variables)
    }
}

impl SavedScene {
    /// Gives everything today's name, drops what is no longer written, and fills in what the files say.
    pub(crate) fn translate(&mut self, world: &World) -> Result<Known, String> {
        let game = world.get_resource::<Game>().ok_or("there is no game")?;
        let (mut translation, mut known) = (Translation::new(self, game), Known::default());
        let playing = translation
            .current_name(SymbolKind::Scene, &self.scene)
            .ok_or_else(|| format!("the game has no scene {:?}", self.scene))?
            .to_owned();
        known.relocation = self.relocate(&playing, game);
        for (kind, maps) in [
            (SymbolKind::Scene, &translation.scenes),
            (SymbolKind::Prefab, &translation.prefabs),
        ] {
            for (id, map) in maps {
                let id = translation.current_name(kind, id).unwrap_or(id).to_owned();
                known
                    .names
                    .entry((kind, id))
                    .or_default()
                    .extend(map.values().flatten().cloned());
            }
        }
        translation.rehome(self, &playing, &mut known);

        self.state
            .entities
            .retain(|_, values| translation.entity(values));
        self.removed = self
            .removed
            .iter()
            .filter_map(|origin| translation.origin(origin))
            .collect();
        self.scenes
            .retain(|id, _| translation.current_name(SymbolKind::Scene, id).is_none());
        self.scene = playing;
        if let Some(inputs) = &mut self.build_inputs {
            inputs.1 = translation.whole_variables(json!(inputs.1))?;
        }
        let resources = &mut self.state.resources;
        let mut variables =
            translation.patched_variables(resources.remove(VARIABLES).unwrap_or(json!({})))?;
        // A variable that an update has moved to the profile starts there with its saved value.
        for (name, first) in world.resource::<Profile>().values() {
            let own = world.resource::<Variables>().value(name);
            if own != first {
                variables.set_value(name, own.clone());
            }
        }
        resources.insert(VARIABLES.into(), json!(variables));
        if let Some(Value::Object(clock)) = resources.get_mut(CLOCK) {
            clock.entry("mode").or_insert(json!(game.step_mode()));
        }
        if let Some(scenes) = resources.get_mut("kit.scenes") {
            translation.scene_changes(scenes);
        }
        for memory in &world.resource::<SceneMemories>().0 {
            (memory.translate)(&mut self.state, &translation);
        }
        Ok(known)
    }
}

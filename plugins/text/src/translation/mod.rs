//! A game's texts in other languages, from gettext's PO files.

mod catalog;
mod extract;
mod languages;
mod plural;
mod po;
mod read;
mod update;

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use glyphstage_core::{LanguageTag, PlayerSettings, Sealed, StateApp, StateClass};
use glyphstage_schema::{FunctionApp, FunctionCall, SchemaApp};

use catalog::Catalog;
pub(crate) use extract::note_text;
use extract::{Message, RustTexts};
pub use po::PoError;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Translations>()
        .init_resource::<RustTexts>()
        .register_unkept::<Translations>(StateClass::Derived)
        .add_file_suffixes(&[".po"])
        .add_game_section("language", read::language)
        .add_game_section("translated", extract::table_fields)
        .add_last_pass(read::catalogs)
        .add_rule_function("translate(text: text, context?: text) -> text", |call| {
            let (text, context) = (call.text(0)?, call.optional(1, FunctionCall::text)?);
            let words = Translations::in_use(call.world())
                .and_then(|it| it.text(context.as_deref(), &text));
            Ok(words.unwrap_or(&text).into())
        })
        .add_rule_function(
            "plural(count: number, one: text, many: text) -> text",
            |call| {
                let (count, one, many) =
                    (call.whole(0)?.unsigned_abs(), call.text(1)?, call.text(2)?);
                let words =
                    Translations::in_use(call.world()).and_then(|it| it.plural(&one, count));
                Ok(words
                    .unwrap_or(if count == 1 { &one } else { &many })
                    .into())
            },
        );
}

/// The game's languages. [`PlayerSettings::language`] says which is in use.
#[derive(Resource, Clone, Default, Reflect)]
#[reflect(opaque, Resource)]
pub struct Translations {
    source: LanguageTag,
    catalogs: BTreeMap<LanguageTag, Arc<Catalog>>,
    /// All that there is to translate, in the order of the files.
    messages: Arc<[Message]>,
}

impl Translations {
    /// The language that the game is written in, and then the others.
    pub fn languages(&self) -> impl Iterator<Item = LanguageTag> {
        let others = self
            .catalogs
            .keys()
            .copied()
            .filter(|&tag| tag != self.source);
        [self.source].into_iter().chain(others)
    }

    /// Whether the game has any translation.
    pub fn has_any(&self) -> bool {
        !self.catalogs.is_empty()
    }

    /// What its speakers call a language, or else its tag.
    pub fn name_of(tag: LanguageTag) -> String {
        match languages::name(tag) {
            Some(name) if tag.as_str() == tag.primary() => name.to_owned(),
            Some(name) => format!("{name} ({})", &tag.as_str()[tag.primary().len() + 1..]),
            None => tag.to_string(),
        }
    }

    /// The game's language that best suits a player who prefers these, the best first.
    pub fn best_for(
        &self,
        preferred: impl IntoIterator<Item = LanguageTag>,
    ) -> Option<LanguageTag> {
        preferred.into_iter().find_map(|wanted| {
            let related = self
                .languages()
                .filter(|it| it.primary() == wanted.primary());
            related.min_by_key(|it| (*it != wanted, it.as_str().len()))
        })
    }

    /// The path of a language's PO file in the game's folder.
    pub fn path_of(&self, tag: LanguageTag) -> String {
        let known = self.catalogs.get(&tag).map(|it| it.path.clone());
        known.unwrap_or_else(|| format!("{}/{tag}.po", read::FOLDER))
    }

    pub(crate) fn in_use(world: &World) -> Option<&Arc<Catalog>> {
        let tag = world.resource::<PlayerSettings>().language?;
        world.resource::<Self>().catalogs.get(&tag)
    }
}

/// Translates the words that a system puts together. A widget's whole text needs none of this.
#[derive(SystemParam)]
pub struct Words<'w> {
    translations: Res<'w, Translations>,
    settings: Res<'w, PlayerSettings>,
}

impl Words<'_> {
    /// A text in the player's language, or else as it is.
    pub fn get<'a>(&'a self, text: &'a str) -> &'a str {
        let catalog = self
            .settings
            .language
            .and_then(|tag| self.translations.catalogs.get(&tag));
        catalog.and_then(|it| it.text(None, text)).unwrap_or(text)
    }
}

/// Offers texts for translation.
pub trait TranslationApp: Sealed {
    /// Puts texts that Rust shows into the game's PO files.
    fn add_texts(&mut self, texts: &[&'static str]) -> &mut Self;
}

impl TranslationApp for App {
    fn add_texts(&mut self, texts: &[&'static str]) -> &mut Self {
        self.world_mut()
            .get_resource_or_init::<RustTexts>()
            .0
            .extend(texts);
        self
    }
}

//! Writes a PO file, or brings one up to date with the game.

use std::collections::BTreeMap;

use bevy::prelude::*;
use glyphstage_core::LanguageTag;

use super::catalog::key;
use super::plural::PluralForms;
use super::po::{self, Entry, PoError};
use super::{Translations, languages};

fn new_header(tag: LanguageTag, project: &str) -> Entry {
    let fields = [
        (
            "Project-Id-Version",
            project.lines().next().unwrap_or_default(),
        ),
        ("PO-Revision-Date", ""),
        ("Last-Translator", ""),
        ("Language-Team", ""),
        ("Language", &tag.as_str().replace('-', "_")),
        ("MIME-Version", "1.0"),
        ("Content-Type", "text/plain; charset=UTF-8"),
        ("Content-Transfer-Encoding", "8bit"),
        ("Plural-Forms", languages::plural_forms(tag)),
    ];
    Entry {
        translations: vec![
            fields
                .map(|(name, value)| format!("{name}: {value}\n"))
                .concat(),
        ],
        ..default()
    }
}

impl Translations {
    /// The text of a PO file with all of the game's texts, and all the work that is in `old`.
    ///
    /// The translation of a text that the game no longer has is kept at the end, commented out.
    pub fn updated_po(
        &self,
        old: &str,
        tag: LanguageTag,
        project: &str,
    ) -> Result<String, PoError> {
        let mut old = po::parse(old)?;
        let mut header = match old.iter().position(Entry::is_header) {
            Some(index) => old.remove(index),
            None => new_header(tag, project),
        };
        if header.field("Plural-Forms").is_none() {
            header.translations[0].insert_str(
                0,
                &format!("Plural-Forms: {}\n", languages::plural_forms(tag)),
            );
        }
        let forms = header
            .field("Plural-Forms")
            .and_then(PluralForms::parse)
            .map_or(2, |it| it.count);
        old.sort_by_key(|entry| !entry.is_obsolete);
        let mut old: BTreeMap<_, _> = old
            .into_iter()
            .map(|it| (key(it.context.as_deref(), &it.id), it))
            .collect();
        let mut entries = vec![header];
        for message in self.messages.iter() {
            let mut entry = old
                .remove(&key(message.context.as_deref(), &message.id))
                .unwrap_or_default();
            let has_work = entry.translations.iter().any(|it| !it.is_empty());
            if has_work && entry.plural != message.plural && !entry.is_fuzzy() {
                entry.comments.push("#, fuzzy".into());
            }
            entry
                .translations
                .resize(message.plural.as_ref().map_or(1, |_| forms), String::new());
            entry
                .comments
                .retain(|it| !(it.starts_with("#:") || it.starts_with("#~")));
            let places = message
                .places
                .iter()
                .map(|(file, line)| format!("#: {file}:{line}"));
            entry.comments.extend(places);
            // gettext's order: the translator's notes, places, flags, and then the earlier text.
            entry
                .comments
                .sort_by_key(|it| it[1..].chars().next().and_then(|mark| ".:,|".find(mark)));
            entries.push(Entry {
                context: message.context.clone(),
                id: message.id.clone(),
                plural: message.plural.clone(),
                is_obsolete: false,
                ..entry
            });
        }
        for mut entry in old
            .into_values()
            .filter(|it| it.translations.iter().any(|it| !it.is_empty()))
        {
            entry
                .comments
                .retain(|it| !(it.starts_with("#:") || it.starts_with("#|")));
            entries.push(Entry {
                is_obsolete: true,
                ..entry
            });
        }
        Ok(entries
            .iter()
            .map(Entry::to_string)
            .collect::<Vec<_>>()
            .join("\n"))
    }
}

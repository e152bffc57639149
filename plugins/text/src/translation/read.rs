//! Reads and checks a game's PO files.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use glyphstage_core::{LanguageTag, hash_value};
use glyphstage_schema::{ErrorMessage, FileId, Reader, Span, SyntaxNode};

use super::catalog::{Catalog, key};
use super::extract::{self, Message};
use super::plural::PluralForms;
use super::po::{self, Entry};
use super::{Translations, languages};
use crate::check_markup;

pub(super) const FOLDER: &str = "languages";

#[derive(Default)]
struct SourceLanguage(LanguageTag);

pub(super) fn language(reader: &mut Reader, node: &SyntaxNode) {
    if let Some(tag) = reader.value(node) {
        *reader.data() = SourceLanguage(tag);
    }
}

pub(super) fn catalogs(reader: &mut Reader) {
    let messages = extract::messages(reader);
    let mut catalogs = BTreeMap::new();
    for path in reader.files().list_in(FOLDER, ".po") {
        let name = &path[FOLDER.len() + 1..path.len() - ".po".len()];
        match (name.parse::<LanguageTag>(), reader.open_text(&path)) {
            (Err(error), _) => reader.file_error(&path, error),
            (_, Err(error)) => reader.file_error(&path, error),
            (Ok(tag), _) if catalogs.contains_key(&tag) => {
                reader.file_error(
                    &path,
                    format_args!("another file has the language `{tag}` too"),
                );
            }
            (Ok(tag), Ok(file)) => {
                catalogs.extend(
                    catalog(reader, (&path, file), tag, &messages).map(|it| (tag, Arc::new(it))),
                );
            }
        }
    }
    let translations = Translations {
        source: reader.data::<SourceLanguage>().0,
        catalogs,
        messages: messages.into(),
    };
    reader
        .game
        .settings
        .push(Box::new(move |world: &mut World| {
            world.insert_resource(translations.clone());
        }));
}

fn error(reader: &mut Reader, at: Span, cause: impl std::fmt::Display) {
    reader.error(at, ErrorMessage::new("translation", cause));
}

fn catalog(
    reader: &mut Reader,
    (path, file): (&str, FileId),
    tag: LanguageTag,
    messages: &[Message],
) -> Option<Catalog> {
    let entries = po::parse(reader.game.sources[file].text());
    let mut entries = entries
        .map_err(|it| error(reader, Span::new(file, it.bytes), it.cause))
        .ok()?;
    entries.retain(|entry| !entry.is_obsolete);
    let header = entries.iter().find(|entry| entry.is_header());
    let top = Span::new(file, header.map_or(0..0, |it| it.bytes.clone()));
    let forms = header.and_then(|it| it.field("Plural-Forms"));
    let Some(forms) = PluralForms::parse(forms.unwrap_or(languages::plural_forms(tag))) else {
        error(
            reader,
            top,
            format_args!(
                "expected `Plural-Forms` such as `{}`",
                languages::plural_forms(tag)
            ),
        );
        return None;
    };
    let mut by_key = HashMap::new();
    for entry in &entries {
        if by_key
            .insert(key(entry.context.as_deref(), &entry.id), entry)
            .is_some()
        {
            error(
                reader,
                Span::new(file, entry.bytes.clone()),
                format_args!("{:?} is translated twice", entry.id),
            );
        }
    }
    let (mut texts, mut digest) = (HashMap::new(), 0_u64);
    for message in messages {
        let key = key(message.context.as_deref(), &message.id);
        let is_done = |entry: &&&Entry| {
            !entry.is_fuzzy()
                && entry.plural.is_some() == message.plural.is_some()
                && entry.translations.iter().all(|it| !it.is_empty())
        };
        if let Some(entry) = by_key.get(&key).filter(is_done) {
            if let Err(cause) = check(entry, &forms) {
                error(reader, Span::new(file, entry.bytes.clone()), cause);
            }
            digest = digest.wrapping_add(hash_value(&(&key, &entry.translations)));
            texts.insert(key, entry.translations.clone());
        }
    }
    if texts.len() < messages.len() {
        let cause = format_args!(
            "{} of {} texts are not translated",
            messages.len() - texts.len(),
            messages.len()
        );
        reader.warn(top, ErrorMessage::new("untranslated", cause));
    }
    reader.add_content(path, digest);
    Some(Catalog {
        path: path.to_owned(),
        forms,
        texts,
    })
}

fn check(entry: &Entry, forms: &PluralForms) -> Result<(), String> {
    if entry.plural.is_some() && entry.translations.len() != forms.count {
        return Err(format!(
            "this has {} plural forms, and the language has {}",
            entry.translations.len(),
            forms.count
        ));
    }
    let wanted = extract::split(&entry.id).0;
    for translation in &entry.translations {
        let found = extract::split(translation).0;
        let count = |marks: &[&str], mark: &str| marks.iter().filter(|it| **it == mark).count();
        let lacking = |more: &[&str], fewer: &[&str]| {
            more.iter()
                .find(|it| count(more, it) > count(fewer, it))
                .map(ToString::to_string)
        };
        if let Some(mark) = lacking(&wanted, &found) {
            return Err(format!(
                "the translation lacks `{mark}`, which {:?} has",
                entry.id
            ));
        }
        if let Some(mark) = lacking(&found, &wanted) {
            return Err(format!(
                "the translation has `{mark}`, which {:?} lacks",
                entry.id
            ));
        }
        check_markup(translation)?;
    }
    Ok(())
}

//! What the manual's tables say of each name and each field.

use std::collections::{BTreeMap, BTreeSet};

use crate::text::is_in_word;

/// The rows of the manual's tables, by the names in their first cells.
#[derive(Default)]
pub struct Reference {
    /// For each name, every row that has it: the code that it stands in, and the row's text.
    names: BTreeMap<String, Vec<(String, String)>>,
    field_tables: Vec<BTreeMap<String, String>>,
}

fn cells(row: &str) -> Vec<String> {
    let inside = row.trim().trim_start_matches('|').trim_end_matches('|');
    let escaped = inside.replace("\\|", "\0");
    escaped
        .split('|')
        .map(|cell| without_links(cell.trim()).replace('\0', "|"))
        .collect()
}

/// An editor could not follow the manual's relative links.
fn without_links(mut text: &str) -> String {
    let mut plain = String::new();
    while let Some((before, after)) = text.split_once("](")
        && let Some((lead, label)) = before.rsplit_once('[')
        && let Some((_, rest)) = after.split_once(')')
    {
        plain.extend([lead, label]);
        text = rest;
    }
    plain + text
}

impl Reference {
    /// Reads pages of Markdown. A table whose first heading has the word "field" is one of fields.
    pub fn new<'a>(pages: impl IntoIterator<Item = &'a str>) -> Self {
        let mut reference = Self::default();
        for page in pages {
            let lines: Vec<_> = page.lines().collect();
            for table in lines.split(|line| !line.starts_with('|')) {
                if let [headings, _, rows @ ..] = table {
                    reference.add_table(&cells(headings), rows);
                }
            }
        }
        reference
    }

    fn add_table(&mut self, headings: &[String], rows: &[&str]) {
        let is_of_fields = headings[0].to_lowercase().contains("field");
        let mut fields = BTreeMap::new();
        for row in rows.iter().map(|row| cells(row)) {
            let said = headings
                .iter()
                .zip(&row)
                .skip(1)
                .filter(|(_, cell)| !cell.is_empty());
            let mut parts: Vec<_> = said
                .map(|(heading, cell)| (heading == "Default", cell))
                .collect();
            parts.sort_by_key(|&(is_default, _)| is_default);
            let parts = parts.iter().map(|&(is_default, cell)| {
                format!("{}{cell}", if is_default { "Default: " } else { "" })
            });
            let text = parts.collect::<Vec<_>>().join("\n\n");
            for code in row[0].split('`').skip(1).step_by(2) {
                let name = &code[..code.find(|it| !is_in_word(it)).unwrap_or(code.len())];
                if is_of_fields {
                    fields.insert(name.to_owned(), text.clone());
                } else {
                    self.names
                        .entry(name.to_owned())
                        .or_default()
                        .push((code.to_owned(), text.clone()));
                }
            }
        }
        if is_of_fields {
            self.field_tables.push(fields);
        }
    }

    /// What is said of a word or a function, in the row that writes it so, or else the first that names it.
    pub fn of_signature(&self, signature: &str) -> Option<&str> {
        let rows = self.names.get(signature.split('(').next()?)?;
        let row = rows
            .iter()
            .find(|(code, _)| code == signature)
            .or(rows.first());
        row.map(|(_, text)| text.as_str())
    }

    /// The code and the text of the first row that has a name, other than in one of these signatures.
    pub fn row(&self, name: &str, excluded: &[&str]) -> Option<(&str, &str)> {
        let mut rows = self.names.get(name)?.iter();
        let (code, text) = rows.find(|(code, _)| !excluded.contains(&code.as_str()))?;
        Some((code, text))
    }

    /// What is said of a field, in the table that has most of its `siblings`.
    pub(crate) fn of_field(&self, name: &str, siblings: &BTreeSet<&str>) -> Option<&str> {
        let shared = |table: &BTreeMap<String, String>| {
            table
                .keys()
                .filter(|it| siblings.contains(it.as_str()))
                .count()
        };
        let tables = self
            .field_tables
            .iter()
            .filter(|table| table.contains_key(name));
        let alike = tables.filter(|table| {
            2 * shared(table) > table.len() && shared(table) >= siblings.len().min(2)
        });
        alike
            .max_by_key(|table| shared(table))?
            .get(name)
            .map(String::as_str)
    }
}

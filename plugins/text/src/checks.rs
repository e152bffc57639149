//! What a text must satisfy when a game loads.

use glyphstage_cells::StyledText;
use glyphstage_input::CheckActions;
use glyphstage_schema::{CheckContext, Part, Template, TextUse};

use crate::translation::note_text;

/// Fails unless every tag of some markup is valid.
pub fn check_markup(markup: &str) -> Result<(), String> {
    StyledText::check(markup).map_err(|error| error.to_string())
}

/// Checks a component's template: its markup, its expressions, and the actions that it names.
pub fn check_template(text: &str, context: &mut CheckContext) -> Result<(), String> {
    check_as(TextUse::Words, text, context)
}

/// Like [`check_template`], for a glyph, in which braces that name nothing are art.
pub fn check_glyph(text: &str, context: &mut CheckContext) -> Result<(), String> {
    check_as(TextUse::Glyph, text, context)
}

/// Like [`check_template`], for the rows of a list, which can name their `item` and `index`.
pub fn check_row(text: &str, context: &mut CheckContext) -> Result<(), String> {
    check_as(TextUse::RowWords, text, context)
}

/// Checks an expression whose number a component shows.
pub fn check_number(expression: &str, context: &mut CheckContext) {
    context.template(expression, TextUse::Number);
}

fn check_as(purpose: TextUse, text: &str, context: &mut CheckContext) -> Result<(), String> {
    let template = context.template(text, purpose);
    check_markup(text)?;
    if purpose != TextUse::Glyph {
        let at = context.span_of(text);
        note_text(context.reader(), at, text);
    }
    template.map_or(Ok(()), |template| check_keys(&template, context))
}

pub(crate) fn check_keys(template: &Template, context: &mut CheckContext) -> Result<(), String> {
    template.parts().iter().try_for_each(|part| match part {
        Part::Reserved(field) => context.require_action(action_of(field), None),
        _ => Ok(()),
    })
}

/// The action of `key:confirm`.
pub(crate) fn action_of(field: &str) -> &str {
    field.split_once(':').map_or(field, |(_, action)| action)
}

//! One line of text as it is edited, grapheme by grapheme.

use std::ops::Range;

use bevy::prelude::*;
use glyphstage_cells::{Cell, CellStyle, Modifier, StyledText};
use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;

use crate::paint_context::{PaintContext, cells_width, first_row};
use crate::widget::WidgetInput;

/// Bounds a flood of combining marks, which add no grapheme.
const MAX_GRAPHEME_BYTES: usize = 32;

/// The state of an edit. Methods take the widget's accepted text, which stands in until there is a
/// draft.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Editor {
    draft: Option<String>,
    /// The caret, as the number of bytes after it, so that the default is the end of any text.
    tail: usize,
    /// The fixed end of the selection, as the number of bytes after it.
    anchor: Option<usize>,
    /// Text that an input method is still composing.
    composing: String,
}

fn width_of(text: &str) -> i32 {
    cells_width(first_row(&StyledText::plain(text)))
}

/// The first grapheme boundary that has at most `tail` bytes after it.
fn boundary(text: &str, tail: usize) -> usize {
    let wanted = text.len().saturating_sub(tail);
    let mut starts = text.grapheme_indices(true).map(|(start, _)| start);
    starts.find(|&start| start >= wanted).unwrap_or(text.len())
}

impl Editor {
    pub(super) fn draft(&self) -> Option<&str> {
        self.draft.as_deref()
    }

    pub(super) fn is_composing(&self) -> bool {
        !self.composing.is_empty()
    }

    /// Ends the edit, and returns its draft if there is one.
    pub(super) fn take(&mut self) -> Option<String> {
        std::mem::take(self).draft
    }

    /// The text before the caret and after it.
    fn split_at_caret<'a>(&'a self, accepted: &'a str) -> (&'a str, &'a str) {
        let text = self.draft().unwrap_or(accepted);
        text.split_at(boundary(text, self.tail))
    }

    fn selection(&self, accepted: &str) -> Range<usize> {
        let text = self.draft().unwrap_or(accepted);
        let [caret, anchor] =
            [self.tail, self.anchor.unwrap_or(self.tail)].map(|tail| boundary(text, tail));
        caret.min(anchor)..caret.max(anchor)
    }

    /// Deletes the selected text. Returns whether there was any.
    fn erase_selection(&mut self, accepted: &str) -> bool {
        let text = self.draft().unwrap_or(accepted);
        let selection = self.selection(accepted);
        let (before, after) = (&text[..selection.start], &text[selection.end..]);
        if !selection.is_empty() {
            let draft = [before, after].concat();
            self.tail = after.len();
            self.draft = Some(draft);
        }
        self.anchor = None;
        !selection.is_empty()
    }

    /// Applies an input to the text. Returns whether the editor used it.
    pub(super) fn handle(&mut self, accepted: &str, input: WidgetInput, max_length: usize) -> bool {
        let (key, by_word) = match input {
            WidgetInput::Text(text) => {
                self.erase_selection(accepted);
                self.insert(accepted, text, max_length);
                return true;
            }
            WidgetInput::Composing(text) => {
                text.clone_into(&mut self.composing);
                return true;
            }
            WidgetInput::Arrow(IVec2 { x: -1, y: 0 }) => (KeyCode::ArrowLeft, false),
            WidgetInput::Arrow(IVec2 { x: 1, y: 0 }) => (KeyCode::ArrowRight, false),
            WidgetInput::Key(key) => (key.key, key.control),
            _ => return false,
        };
        let erases = matches!(key, KeyCode::Backspace | KeyCode::Delete);
        if erases && self.erase_selection(accepted) {
            return true;
        }
        let (before, after) = self.split_at_caret(accepted);
        let (backward, forward) = if by_word {
            let last = before.unicode_word_indices().next_back();
            let next = after.unicode_word_indices().next();
            (
                before.len() - last.map_or(0, |(start, _)| start),
                next.map_or(after.len(), |(start, word)| start + word.len()),
            )
        } else {
            let last = before.graphemes(true).next_back();
            let next = after.graphemes(true).next();
            (last.map_or(0, str::len), next.map_or(0, str::len))
        };
        let (tail, edited) = match key {
            KeyCode::ArrowLeft => (after.len() + backward, None),
            KeyCode::ArrowRight => (after.len() - forward, None),
            KeyCode::Home => (before.len() + after.len(), None),
            KeyCode::End => (0, None),
            KeyCode::Backspace => (
                after.len(),
                Some([&before[..before.len() - backward], after].concat()),
            ),
            KeyCode::Delete => (
                after.len() - forward,
                Some([before, &after[forward..]].concat()),
            ),
            _ => return false,
        };
        let selects = !erases && matches!(input, WidgetInput::Key(key) if key.shift);
        self.anchor = selects.then_some(self.anchor.unwrap_or(self.tail));
        self.tail = tail;
        self.draft = edited.or(self.draft.take());
        true
    }

    /// Inserts text at the caret, and drops whatever exceeds `max_length` graphemes.
    fn insert(&mut self, accepted: &str, text: &str, max_length: usize) {
        let (before, after) = self.split_at_caret(accepted);
        let mut typed = before.to_owned() + &text.replace('\n', " ");
        let room = max_length.saturating_sub(after.graphemes(true).count());
        let limit = typed
            .grapheme_indices(true)
            .nth(room)
            .map_or(typed.len(), |(start, _)| start);
        let limit = typed.floor_char_boundary(limit.min(max_length * MAX_GRAPHEME_BYTES));
        typed.truncate(limit.max(before.len()));
        let draft = typed + after;
        self.tail = after.len();
        self.draft = Some(draft);
        self.composing.clear();
    }

    /// The columns that have scrolled out of a field of this width, and the caret's column in it.
    pub(super) fn caret(&self, accepted: &str, width: i32) -> (i32, i32) {
        let (before, after) = self.split_at_caret(accepted);
        let column = width_of(before) + width_of(&self.composing);
        let under = after.graphemes(true).next().map_or(1, width_of);
        let hidden = (column + under - width).max(0);
        (hidden, column - hidden)
    }

    /// Puts the caret before the grapheme at a column of the field.
    pub(super) fn move_caret_to(&mut self, accepted: &str, column: i32, width: i32) {
        let text = self.draft().unwrap_or(accepted);
        let mut left = column + self.caret(accepted, width).0;
        let under = text.grapheme_indices(true).find(|(_, grapheme)| {
            left -= width_of(grapheme);
            left < 0
        });
        self.tail = under.map_or(0, |(start, _)| text.len() - start);
        self.anchor = None;
    }

    pub(super) fn paint(
        &self,
        context: &mut PaintContext,
        field: Range<i32>,
        accepted: &str,
        placeholder: &str,
    ) {
        let theme = context.theme;
        let interaction = context.interaction;
        let width = field.len() as i32;
        let is_editable = !(interaction.is_read_only || interaction.is_disabled);
        let mut style = context.control_style();
        if is_editable {
            style = CellStyle::colored(theme.text).on(theme.control);
            style.modifiers = Modifier::UNDERLINED;
        }
        context.fill_row(0, field.clone(), " ", style);
        let (before, after) = self.split_at_caret(accepted);
        let start = ivec2(field.start, 0);
        let text = StyledText::plain(&[before, &self.composing, after].concat());
        let mut hint = style;
        hint.foreground = theme.muted;
        if first_row(&text).is_empty() && !interaction.is_focused {
            context.print_markup(start, placeholder, hint, width);
        } else if !(interaction.is_focused && is_editable) {
            context.print_cells(start, first_row(&text), style, width);
        } else {
            let (hidden, caret) = self.caret(accepted, width);
            let composed = caret - width_of(&self.composing)..caret;
            let whole = self.draft().unwrap_or(accepted);
            let selection = self.selection(accepted);
            let column_at = |byte| width_of(&whole[..byte]) - hidden;
            let selected = column_at(selection.start)..column_at(selection.end);
            let mut column = -hidden;
            for &(mut cell) in first_row(&text).iter().chain([&Cell::default()]) {
                cell.style = style;
                if column == caret {
                    cell.style.foreground = theme.accent;
                    cell.style.modifiers = Modifier::REVERSED;
                } else if selected.contains(&column) {
                    cell.style.modifiers = Modifier::REVERSED;
                } else if composed.contains(&column) {
                    cell.style.foreground = theme.accent;
                }
                if column >= 0 && column + cell.width() as i32 <= width {
                    context.put(start + ivec2(column, 0), cell);
                }
                column += cell.width() as i32;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use glyphstage_core::Random;
    use glyphstage_input::EditKey;
    use rand::RngExt;

    use super::*;

    #[test]
    fn shift_selects_and_the_next_edit_replaces_that() {
        let key =
            |code, control| WidgetInput::Key(EditKey::new(code).with_modifiers(true, control));
        let mut editor = Editor::default();
        let mut edit = |inputs: &[WidgetInput]| {
            for &input in inputs {
                editor.handle("café au lait", input, 20);
            }
            editor.draft().unwrap().to_owned()
        };
        let word = key(KeyCode::ArrowLeft, true);
        assert_eq!(edit(&[word, word, WidgetInput::Text("noir")]), "café noir");
        assert_eq!(
            edit(&[key(KeyCode::Home, false), key(KeyCode::Delete, false)]),
            ""
        );
    }

    #[test]
    fn any_edit_keeps_within_the_length_and_the_caret_in_the_field() {
        use KeyCode::{ArrowLeft, ArrowRight, Backspace, Delete, End, Home};
        let texts = [
            "a",
            " ",
            "界",
            "\u{301}",
            "👨‍👩‍👧",
            "🇳",
            "\u{200D}",
            "one two\nthree",
        ];
        let mut random = Random::new(7);
        let (random, mut editor) = (random.stream("edits"), Editor::default());
        for _ in 0..5000 {
            let code =
                [ArrowLeft, ArrowRight, Home, End, Backspace, Delete][random.random_range(0..6)];
            let mut key = EditKey::new(code);
            (key.control, key.shift) = (random.random_bool(0.1), random.random_bool(0.3));
            let text = texts[random.random_range(0..texts.len())];
            let input = [WidgetInput::Key(key), WidgetInput::Text(text)][random.random_range(0..2)];
            assert!(editor.handle("é", input, 12));
            // Taking out one half of a flag can split the pairs after it anew.
            assert!(editor.draft().unwrap_or_default().graphemes(true).count() <= 14);
            assert!((0..6).contains(&editor.caret("é", 6).1));
        }
    }
}

//! One line of text as it is edited, grapheme by grapheme.

use std::ops::Range;

use bevy::prelude::*;
use glyphstage_cells::{Cell, CellStyle, Modifier, StyledText};
use unicode_segmentation::UnicodeSegmentation;

use crate::brush::{Brush, columns, first_row};
use crate::widget::Input;

/// Bounds a flood of combining marks, which add no grapheme.
const MAX_GRAPHEME_BYTES: usize = 32;

/// Each method takes the text that has been accepted, which shows until there is a draft.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Editor {
    draft: Option<String>,
    /// The bytes after the caret.
    tail: usize,
    /// The bytes after the other end of what is selected.
    mark: Option<usize>,
    /// What an input method has yet to settle on.
    composing: String,
}

fn width_of(text: &str) -> i32 {
    columns(first_row(&StyledText::plain(text)))
}

/// Where the last `tail` bytes begin, or else the next grapheme does.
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

    /// Ends the edit.
    pub(super) fn take(&mut self) -> Option<String> {
        std::mem::take(self).draft
    }

    /// The text before the caret and after it.
    fn halves<'a>(&'a self, accepted: &'a str) -> (&'a str, &'a str) {
        let text = self.draft().unwrap_or(accepted);
        text.split_at(boundary(text, self.tail))
    }

    fn selection(&self, accepted: &str) -> Range<usize> {
        let text = self.draft().unwrap_or(accepted);
        let [caret, mark] =
            [self.tail, self.mark.unwrap_or(self.tail)].map(|it| boundary(text, it));
        caret.min(mark)..caret.max(mark)
    }

    /// Says whether there was one.
    fn erase_selection(&mut self, accepted: &str) -> bool {
        let (text, selection) = (self.draft().unwrap_or(accepted), self.selection(accepted));
        let (before, after) = (&text[..selection.start], &text[selection.end..]);
        if !selection.is_empty() {
            (self.tail, self.draft) = (after.len(), Some([before, after].concat()));
        }
        self.mark = None;
        !selection.is_empty()
    }

    /// Says whether the input was for it.
    pub(super) fn handle(&mut self, accepted: &str, input: Input, max_length: usize) -> bool {
        let (key, by_word) = match input {
            Input::Text(text) => {
                self.erase_selection(accepted);
                self.insert(accepted, text, max_length);
                return true;
            }
            Input::Composing(text) => {
                text.clone_into(&mut self.composing);
                return true;
            }
            Input::Arrow(IVec2 { x: -1, y: 0 }) => (KeyCode::ArrowLeft, false),
            Input::Arrow(IVec2 { x: 1, y: 0 }) => (KeyCode::ArrowRight, false),
            Input::Key(key) => (key.key, key.control),
            _ => return false,
        };
        let erases = matches!(key, KeyCode::Backspace | KeyCode::Delete);
        if erases && self.erase_selection(accepted) {
            return true;
        }
        let (before, after) = self.halves(accepted);
        let (back, forth) = if by_word {
            let last = before.unicode_word_indices().next_back();
            let next = after.unicode_word_indices().next();
            (
                before.len() - last.map_or(0, |(start, _)| start),
                next.map_or(after.len(), |(start, word)| start + word.len()),
            )
        } else {
            let (last, next) = (
                before.graphemes(true).next_back(),
                after.graphemes(true).next(),
            );
            (last.map_or(0, str::len), next.map_or(0, str::len))
        };
        let (tail, edited) = match key {
            KeyCode::ArrowLeft => (after.len() + back, None),
            KeyCode::ArrowRight => (after.len() - forth, None),
            KeyCode::Home => (before.len() + after.len(), None),
            KeyCode::End => (0, None),
            KeyCode::Backspace => (
                after.len(),
                Some([&before[..before.len() - back], after].concat()),
            ),
            KeyCode::Delete => (
                after.len() - forth,
                Some([before, &after[forth..]].concat()),
            ),
            _ => return false,
        };
        let selects = !erases && matches!(input, Input::Key(key) if key.shift);
        self.mark = selects.then_some(self.mark.unwrap_or(self.tail));
        self.tail = tail;
        self.draft = edited.or(self.draft.take());
        true
    }

    /// What does not fit is dropped.
    fn insert(&mut self, accepted: &str, text: &str, max_length: usize) {
        let (before, after) = self.halves(accepted);
        let mut typed = before.to_owned() + &text.replace('\n', " ");
        let room = max_length.saturating_sub(after.graphemes(true).count());
        let most = typed
            .grapheme_indices(true)
            .nth(room)
            .map_or(typed.len(), |it| it.0);
        let most = typed.floor_char_boundary(most.min(max_length * MAX_GRAPHEME_BYTES));
        typed.truncate(most.max(before.len()));
        (self.tail, self.draft) = (after.len(), Some(typed + after));
        self.composing.clear();
    }

    /// The columns that have scrolled out of a field of this width, and the caret's column in it.
    pub(super) fn caret(&self, accepted: &str, width: i32) -> (i32, i32) {
        let (before, after) = self.halves(accepted);
        let column = width_of(before) + width_of(&self.composing);
        let under = after.graphemes(true).next().map_or(1, width_of);
        let hidden = (column + under - width).max(0);
        (hidden, column - hidden)
    }

    /// Puts the caret before the grapheme at a column of the field.
    pub(super) fn point_at(&mut self, accepted: &str, column: i32, width: i32) {
        let text = self.draft().unwrap_or(accepted);
        let mut left = column + self.caret(accepted, width).0;
        let under = text.grapheme_indices(true).find(|(_, grapheme)| {
            left -= width_of(grapheme);
            left < 0
        });
        self.tail = under.map_or(0, |(start, _)| text.len() - start);
        self.mark = None;
    }

    pub(super) fn paint(
        &self,
        brush: &mut Brush,
        field: Range<i32>,
        accepted: &str,
        placeholder: &str,
    ) {
        let (theme, standing, width) = (brush.theme, brush.standing, field.len() as i32);
        let is_editable = !(standing.is_read_only || standing.is_disabled);
        let mut style = brush.control();
        if is_editable {
            style = CellStyle::colored(theme.text).on(theme.control);
            style.modifiers = Modifier::UNDERLINED;
        }
        brush.rule(0, field.clone(), " ", style);
        let ((before, after), start) = (self.halves(accepted), ivec2(field.start, 0));
        let text = StyledText::plain(&[before, &self.composing, after].concat());
        let mut hint = style;
        hint.foreground = theme.muted;
        if first_row(&text).is_empty() && !standing.is_focused {
            brush.markup(start, placeholder, hint, width);
        } else if !(standing.is_focused && is_editable) {
            brush.line(start, first_row(&text), style, width);
        } else {
            let (hidden, caret) = self.caret(accepted, width);
            let composed = caret - width_of(&self.composing)..caret;
            let (whole, selection) = (self.draft().unwrap_or(accepted), self.selection(accepted));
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
                    brush.put(start + ivec2(column, 0), cell);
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
        let key = |code, control| Input::Key(EditKey::new(code).with_modifiers(true, control));
        let mut editor = Editor::default();
        let mut edit = |inputs: &[Input]| {
            for &input in inputs {
                editor.handle("café au lait", input, 20);
            }
            editor.draft().unwrap().to_owned()
        };
        let word = key(KeyCode::ArrowLeft, true);
        assert_eq!(edit(&[word, word, Input::Text("noir")]), "café noir");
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
            let input = [Input::Key(key), Input::Text(text)][random.random_range(0..2)];
            assert!(editor.handle("é", input, 12));
            // Taking out one half of a flag can split the pairs after it anew.
            assert!(editor.draft().unwrap_or_default().graphemes(true).count() <= 14);
            assert!((0..6).contains(&editor.caret("é", 6).1));
        }
    }
}

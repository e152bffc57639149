//! Finds where in a file a part of a string is, through the string's escapes.

use std::ops::Range;

use crate::syntax::Span;

#[derive(Clone)]
pub(super) struct SourceMap {
    whole: Span,
    /// Offsets in the text and in the file from which the two run together. There are none if the
    /// file does not hold the text as a string, and every part is then at the whole.
    anchors: std::rc::Rc<[(usize, usize)]>,
    /// Where the part of the text that is being parsed begins.
    shift: usize,
}

impl SourceMap {
    /// For a text that stands in its file as it is.
    pub(super) fn plain(span: Span) -> Self {
        Self {
            whole: span,
            anchors: [(0, span.range().start)].into(),
            shift: 0,
        }
    }

    /// For `text`, which the file has as the RON string `written`.
    pub(super) fn of_string(span: Span, written: &str, text: &str) -> Self {
        let anchors = anchors(written, text).unwrap_or_default();
        let in_file = |(decoded, raw)| (decoded, span.range().start + raw);
        Self {
            whole: span,
            anchors: anchors.into_iter().map(in_file).collect(),
            shift: 0,
        }
    }

    /// The map of the text from an offset on.
    pub(super) fn after(&self, offset: usize) -> Self {
        Self {
            shift: self.shift + offset,
            ..self.clone()
        }
    }

    pub(super) fn span(&self, bytes: Range<usize>) -> Span {
        let in_file = |offset: usize| {
            let offset = offset + self.shift;
            let count = self.anchors.partition_point(|anchor| anchor.0 <= offset);
            let (decoded, raw) = self.anchors[count.checked_sub(1)?];
            Some(raw + offset - decoded)
        };
        match in_file(bytes.start).zip(in_file(bytes.end)) {
            Some((start, end)) => Span::new(self.whole.file, start..end),
            None => self.whole,
        }
    }
}

fn anchors(written: &str, text: &str) -> Option<Vec<(usize, usize)>> {
    let start = written.find('"')? + 1;
    let inside = written.get(start..written.rfind('"')?)?;
    let mut anchors = vec![(0, start)];
    if written.starts_with('r') {
        return (inside == text).then_some(anchors);
    }
    let (mut decoded, mut raw) = (0, 0);
    while let Some(plain) = inside.get(raw..)?.find('\\') {
        decoded += plain;
        raw += plain;
        let escape = &inside[raw + 1..];
        let (length, bytes) = match escape.bytes().next()? {
            b'\n' => (escape.len() - escape.trim_ascii_start().len(), 0),
            b'x' => (3, 1),
            b'u' => (
                escape.find('}')? + 1,
                text.get(decoded..)?.chars().next()?.len_utf8(),
            ),
            _ => (1, 1),
        };
        decoded += bytes;
        raw += 1 + length;
        anchors.push((decoded, start + raw));
    }
    (start == 1 && text.get(decoded..)? == &inside[raw..]).then_some(anchors)
}
